/* A light switch and a flickering torch, both baked, with their shadows and bounce.
 *
 *     make build/demo/house.spk
 *     gl_light_switch build/demo/house.spk [FRAMES]
 *
 * Space switches the light group "hall", and the group "torch" flickers. The pack is seen through
 * its first camera, at night if it has a time of day. */
#include "gl_window.h"

#define EXPOSURE 0.03f /* for about 60 lux. It is fixed, so that the dark looks dark */

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers)
{
    (void)scancode;
    (void)modifiers;
    if (key == GLFW_KEY_SPACE && action == GLFW_PRESS)
        *(bool *)glfwGetWindowUserPointer(window) ^= true;
}

/* Waves that never fall into step. A flame reddens as it sinks. */
static void flicker(sp_lighting *lighting, uint32_t group, double seconds)
{
    float level = (float)(0.85 + 0.12 * sin(7.3 * seconds) + 0.08 * sin(12.9 * seconds + 1) +
                          0.05 * sin(23.7 * seconds + 2));
    const float factor[3] = {level, powf(level, 1.3f), powf(level, 1.8f)};
    require(sp_lighting_set_group(lighting, group, factor), "the group \"torch\"");
}

int main(int argc, char **argv)
{
    require(argc >= 2 ? SP_OK : SP_ERR_ARGUMENT, "usage: gl_light_switch PACK [FRAMES]");
    sp_pack pack;
    sp_camera camera;
    require(sp_pack_map(&pack, argv[1]), argv[1]);
    require(sp_camera_get(&pack, 0, &camera), "the first camera");
    uint32_t hall = sp_light_group_find(&pack, "hall");
    uint32_t torch = sp_light_group_find(&pack, "torch");

    bool is_on = false;
    GLFWwindow *window = open_window("Space switches the light", 640, 400, true);
    glfwSetWindowUserPointer(window, &is_on);
    glfwSetKeyCallback(window, on_key);
    sp_gl_renderer *renderer;
    sp_gl_scene *scene;
    require(sp_gl_renderer_create(glfwGetProcAddress, &renderer), "the renderer");
    require(sp_gl_scene_create(renderer, &pack, &scene), argv[1]);
    sp_lighting *lighting = sp_gl_scene_lighting(scene);
    sp_lighting_set_hour(lighting, 23);

    long frame = 0;
    do {
        float on = is_on ? 1 : 0;
        require(sp_lighting_set_group(lighting, hall, (float[]){on, on, on}), "the group \"hall\"");
        flicker(lighting, torch, glfwGetTime());

        sp_vec3 eye = camera.position;
        sp_vec3 target = {eye.x + camera.direction.x, eye.y + camera.direction.y,
                          eye.z + camera.direction.z};
        sp_view view = clear_window(window, eye, target, camera.up, 60);

        /* This sums again, and uploads, only the texels that the changed groups reach. */
        require(sp_gl_prepare(scene, NULL, &view, NULL), "preparing");
        sp_gl_options options = sp_gl_defaults();
        options.exposure = EXPOSURE;
        require(sp_gl_draw(scene, &view, &options), sp_gl_renderer_problem(renderer));
    } while (end_frame(window, frame++, argv[2]));

    sp_gl_scene_destroy(scene);
    sp_gl_renderer_destroy(renderer);
    glfwTerminate();
    sp_pack_unmap(&pack);
    return 0;
}
