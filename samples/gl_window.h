/* What the OpenGL samples share, none of it to do with packs: a window, shaders and a camera path.
 *
 * They link to libGL directly, as Linux allows. Elsewhere, include your own loader here. */
#ifndef SAMPLES_GL_WINDOW_H
#define SAMPLES_GL_WINDOW_H

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>
#include <scenepack_gl.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A sample has nothing better to do about a failure than to stop. */
static inline void require(sp_status status, const char *what)
{
    if (status == SP_OK)
        return;
    fprintf(stderr, "%s: %s\n", what, sp_status_text(status));
    exit(1);
}

/* Makes a 3.3 core context current. */
static inline GLFWwindow *open_window(const char *title, int width, int height, bool visible)
{
    require(glfwInit() ? SP_OK : SP_ERR_GRAPHICS, "no display");
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_VISIBLE, visible);
    GLFWwindow *window = glfwCreateWindow(width, height, title, NULL, NULL);
    require(window ? SP_OK : SP_ERR_GRAPHICS, "no window");
    glfwMakeContextCurrent(window);
    return window;
}

static inline GLuint make_program(const char *vertex, const char *fragment)
{
    GLuint program = glCreateProgram();
    for (int i = 0; i < 2; i++) {
        GLuint shader = glCreateShader(i == 0 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        const char *parts[] = {"#version 330 core\n", i == 0 ? vertex : fragment};
        glShaderSource(shader, 2, parts, NULL);
        glCompileShader(shader);
        glAttachShader(program, shader);
        glDeleteShader(shader);
    }
    glLinkProgram(program);
    GLint linked;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    require(linked ? SP_OK : SP_ERR_GRAPHICS, "a shader");
    return program;
}

/* Clears the window, and gives a view that fills it. */
static inline sp_view clear_window(GLFWwindow *window, sp_vec3 eye, sp_vec3 target, sp_vec3 up,
                                   float fov)
{
    int width, height;
    glfwGetFramebufferSize(window, &width, &height);
    glViewport(0, 0, width, height);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    return sp_view_perspective(eye, target, up, fov, (float)width, (float)height);
}

/* The same for a view that circles `bounds`. */
static inline sp_view begin_frame(GLFWwindow *window, sp_box bounds, long frame)
{
    sp_vec3 low = bounds.low;
    sp_vec3 high = bounds.high;
    sp_vec3 middle = {(low.x + high.x) / 2, (low.y + high.y) / 2, (low.z + high.z) / 2};
    float size = hypotf(hypotf(high.x - low.x, high.y - low.y), high.z - low.z);
    float angle = 0.5f + 0.005f * (float)frame;
    sp_vec3 eye = {middle.x + size * sinf(angle), middle.y + size / 2,
                   middle.z + size * cosf(angle)};
    sp_view view = clear_window(window, eye, middle, (sp_vec3){0, 1, 0}, 50);
    view.near_distance = size / 100;
    return view;
}

/* Shows the frame. False once the window is closed, or after the number of frames in `limit` if
 * that is not NULL; the last frame's middle pixel is then printed, for a test to check. */
static inline bool end_frame(GLFWwindow *window, long frame, const char *limit)
{
    if (limit && frame + 1 >= strtol(limit, NULL, 10)) {
        int width, height;
        unsigned char pixel[4];
        glfwGetFramebufferSize(window, &width, &height);
        glReadPixels(width / 2, height / 2, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
        printf("middle pixel: %d %d %d\n", pixel[0], pixel[1], pixel[2]);
        require(glGetError() == GL_NO_ERROR ? SP_OK : SP_ERR_GRAPHICS, "drawing");
        return false;
    }
    glfwSwapBuffers(window);
    glfwPollEvents();
    return !glfwWindowShouldClose(window);
}

#endif
