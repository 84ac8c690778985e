/* The renderer inside a host's own window.
 *
 *     gl_host level.spk [FRAMES]
 *
 * The host draws a marker of its own between the scene's solid and blended passes. It sets its
 * program and vertex array once, before the loop: the renderer leaves OpenGL's state as it was. */
#include "gl_window.h"

static const char marker_vertex[] = "uniform mat4 matrix;\n"
                                    "uniform vec3 place;\n"
                                    "void main() { gl_Position = matrix * vec4(place, 1); }\n";
static const char marker_fragment[] = "out vec4 pixel;\n"
                                      "void main() { pixel = vec4(1, 0, 1, 1); }\n";

int main(int argc, char **argv)
{
    require(argc >= 2 ? SP_OK : SP_ERR_ARGUMENT, "usage: gl_host PACK [FRAMES]");
    sp_pack pack;
    sp_pack_info info;
    require(sp_pack_map(&pack, argv[1]), argv[1]);
    require(sp_pack_get_info(&pack, &info), argv[1]);

    GLFWwindow *window = open_window("A host with a pack in it", 640, 400, true);
    GLuint program = make_program(marker_vertex, marker_fragment);
    GLuint vertex_array;
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glUseProgram(program);
    glEnable(GL_DEPTH_TEST);
    glPointSize(16);
    glUniform3f(glGetUniformLocation(program, "place"), info.bounds.high.x, info.bounds.high.y,
                info.bounds.high.z);

    sp_gl_renderer *renderer;
    sp_gl_scene *scene;
    require(sp_gl_renderer_create(glfwGetProcAddress, &renderer), "the renderer");
    require(sp_gl_scene_create(renderer, &pack, &scene), argv[1]);

    long frame = 0;
    do {
        sp_view view = begin_frame(window, info.bounds, frame);
        sp_lod_view lod = sp_view_lod(&view);
        sp_cull_options culling = sp_cull_defaults();
        culling.lod = &lod;
        require(sp_gl_prepare(scene, NULL, &view, &culling), "culling");

        sp_gl_options options = sp_gl_defaults();
        options.seconds = glfwGetTime();
        options.passes = SP_GL_PASS_SOLID | SP_GL_PASS_SKY;
        require(sp_gl_draw(scene, &view, &options), sp_gl_renderer_problem(renderer));

        float matrix[16];
        sp_gl_view_matrix(&view, options.flags, matrix);
        glUniformMatrix4fv(glGetUniformLocation(program, "matrix"), 1, GL_FALSE, matrix);
        glDrawArrays(GL_POINTS, 0, 1);

        options.passes = SP_GL_PASS_BLENDED;
        require(sp_gl_draw(scene, &view, &options), sp_gl_renderer_problem(renderer));
    } while (end_frame(window, frame++, argv[2]));

    sp_gl_scene_destroy(scene);
    sp_gl_renderer_destroy(renderer);
    glfwTerminate();
    sp_pack_unmap(&pack);
    return 0;
}
