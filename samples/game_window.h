/* Shows the sample game's world in a window. */
#ifndef SAMPLES_GAME_WINDOW_H
#define SAMPLES_GAME_WINDOW_H

#include "gl_window.h"

typedef struct game_window {
    GLFWwindow *glfw;
    sp_gl_renderer *renderer;
    sp_gl_scene *house, *pavilion; /* the crates are drawn from the house's */
    const sp_world *shown;
    sp_gl_world *world;
    float exposure;
    double game_time; /* seconds, on GLFW's clock */
} game_window;

/* Returns the lighting that the house is drawn with. */
static inline sp_lighting *open_game_window(game_window *window, const sp_world *world,
                                            const sp_pack *house)
{
    window->glfw = open_window("Scenepack", 960, 540, true);
    require(sp_gl_renderer_create(glfwGetProcAddress, &window->renderer), "the renderer");
    require(sp_gl_scene_create(window->renderer, house, &window->house), "the house");
    require(sp_gl_world_create(window->renderer, world, &window->world), "the world");
    window->shown = world;
    window->exposure = sp_gl_scene_exposure(window->house);
    window->game_time = glfwGetTime();
    return sp_gl_scene_lighting(window->house);
}

/* The house's own exposure suits its rooms. In daylight the eye closes down. */
static inline void adapt_eye(game_window *window, sp_vec3 eye)
{
    sp_harmonics light;
    require(sp_world_light_at_point(window->shown, eye, &light), "the light");
    float mean_lux = light.terms[0][1];
    float wanted = fminf(sp_gl_scene_exposure(window->house), 2 / mean_lux);
    window->exposure *= powf(wanted / window->exposure, 0.05f);
}

static inline void draw_game(game_window *window, sp_vec3 eye, sp_vec3 aim)
{
    int width, height;
    glfwGetFramebufferSize(window->glfw, &width, &height);
    if (width == 0 || height == 0)
        return;
    glViewport(0, 0, width, height);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    sp_vec3 target = {eye.x + aim.x, eye.y + aim.y, eye.z + aim.z};
    sp_view view =
        sp_view_perspective(eye, target, (sp_vec3){0, 1, 0}, 65, (float)width, (float)height);
    sp_lod_view lod = sp_view_lod(&view);
    sp_cull_options culling = sp_cull_defaults();
    culling.lod = &lod;
    require(sp_gl_world_prepare(window->world, &view, &culling), "culling");
    sp_gl_options options = sp_gl_defaults();
    options.exposure = window->exposure;
    require(sp_gl_world_draw(window->world, &view, &options),
            sp_gl_renderer_problem(window->renderer));
    glfwSwapBuffers(window->glfw);
}

/* Keeps the game in step with the clock: it draws and waits when the game is ahead, and lets a slow
 * machine tick several times for each frame. `pavilion` is NULL until it is in the world. */
static inline void show_tick(game_window *window, const sp_pack *pavilion, sp_vec3 eye, sp_vec3 aim,
                             double seconds)
{
    const double max_lag = 0.5;
    if (pavilion && !window->pavilion)
        require(sp_gl_scene_create(window->renderer, pavilion, &window->pavilion), "the pavilion");
    adapt_eye(window, eye);
    window->game_time += seconds;
    if (window->game_time < glfwGetTime())
        return;
    draw_game(window, eye, aim);
    glfwPollEvents();
    for (double wait; (wait = window->game_time - glfwGetTime()) > 0;)
        glfwWaitEventsTimeout(wait);
    window->game_time = fmax(window->game_time, glfwGetTime() - max_lag);
}

static inline void close_game_window(game_window *window)
{
    sp_gl_world_destroy(window->world);
    sp_gl_scene_destroy(window->pavilion);
    sp_gl_scene_destroy(window->house);
    sp_gl_renderer_destroy(window->renderer);
    glfwTerminate();
}

#endif
