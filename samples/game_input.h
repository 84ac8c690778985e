/* Where the sample game's input comes from: the keys and the mouse, or a script. */
#ifndef SAMPLES_GAME_INPUT_H
#define SAMPLES_GAME_INPUT_H

#include "gl_window.h"

#define WALKING_SPEED 3.0f

typedef struct game_input {
    sp_vec3 velocity;
    float yaw, pitch; /* degrees from looking along -Z */
    bool jump, crouch;
    bool use, throw_crate; /* for one tick each */
    bool use_is_held, throw_is_held;
} game_input;

static inline sp_vec3 turned(sp_vec3 vector, float yaw, float pitch)
{
    sp_quaternion turn = sp_quaternion_multiply(sp_quaternion_make((sp_vec3){0, 1, 0}, yaw),
                                                sp_quaternion_make((sp_vec3){1, 0, 0}, pitch));
    sp_transform transform = sp_transform_compose((sp_vec3){0, 0, 0}, turn, (sp_vec3){1, 1, 1});
    return sp_transform_apply_vector(&transform, vector);
}

static inline sp_vec3 aim_of(const game_input *input)
{
    return turned((sp_vec3){0, 0, -1}, input->yaw, input->pitch);
}

/* False once the player has had enough. */
static inline bool read_keys(GLFWwindow *window, game_input *input)
{
    const float degrees_a_pixel = 0.15f;
    double x, y;
    if (glfwGetInputMode(window, GLFW_CURSOR) == GLFW_CURSOR_DISABLED) {
        glfwGetCursorPos(window, &x, &y);
        input->yaw -= (float)x * degrees_a_pixel;
        input->pitch = fmaxf(-89, fminf(input->pitch - (float)y * degrees_a_pixel, 89));
    } else {
        glfwSetInputMode(window, GLFW_CURSOR, GLFW_CURSOR_DISABLED);
    }
    glfwSetCursorPos(window, 0, 0);

    float right = (float)(glfwGetKey(window, GLFW_KEY_D) - glfwGetKey(window, GLFW_KEY_A));
    float back = (float)(glfwGetKey(window, GLFW_KEY_S) - glfwGetKey(window, GLFW_KEY_W));
    float speed = WALKING_SPEED / fmaxf(hypotf(right, back), 1);
    input->velocity = turned((sp_vec3){right * speed, 0, back * speed}, input->yaw, 0);
    input->jump = glfwGetKey(window, GLFW_KEY_SPACE);
    input->crouch = glfwGetKey(window, GLFW_KEY_C);
    bool uses = glfwGetKey(window, GLFW_KEY_E), throws = glfwGetKey(window, GLFW_KEY_F);
    input->use = uses && !input->use_is_held;
    input->throw_crate = throws && !input->throw_is_held;
    input->use_is_held = uses;
    input->throw_is_held = throws;
    return !glfwWindowShouldClose(window) && !glfwGetKey(window, GLFW_KEY_ESCAPE);
}

/* Start from zero. */
typedef struct game_script {
    size_t step;
    int ticks; /* of that step */
} game_script;

/* Plays the game through. False at the end. */
static inline bool read_script(game_script *script, sp_vec3 feet, game_input *input)
{
    /* Each step has so many ticks to walk to a place and face a way. It presses its key last. */
    static const struct {
        float x, z, yaw;
        int ticks;
        char key;
    } steps[] = {
        {7.5f, 3.6f, -90, 130, 0}, {7.4f, 1.6f, -90, 50, 'E'}, {7.4f, 1.6f, -90, 45, 0},
        {9, 1.7f, -90, 40, 0},     {9, 2.4f, -180, 30, 'E'},   {9, 1.8f, -150, 40, 0},
        {9, 2.4f, -180, 30, 'E'},  {8.8f, 1.7f, -270, 30, 0},  {7.4f, 1.7f, -270, 30, 0},
        {7.4f, 3.6f, -270, 45, 0}, {3, 3.5f, -300, 100, 'F'},  {3, 3.5f, -300, 60, 0},
        {-11, 3.5f, -270, 300, 0}, {-1.55f, 6, -100, 400, 0},  {2, 6, -260, 90, 0},
    };
    if (script->step == sizeof steps / sizeof *steps)
        return false;
    const size_t now = script->step;
    float x = steps[now].x - feet.x, z = steps[now].z - feet.z;
    float rate = fminf(WALKING_SPEED / hypotf(x, z), 30);
    input->velocity = (sp_vec3){x * rate, 0, z * rate};
    input->yaw += (steps[now].yaw - input->yaw) / 6;
    bool is_last = ++script->ticks == steps[now].ticks;
    input->use = is_last && steps[now].key == 'E';
    input->throw_crate = is_last && steps[now].key == 'F';
    if (is_last)
        *script = (game_script){now + 1, 0};
    return true;
}

#endif
