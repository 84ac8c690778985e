/* Opens a context in a window that is never shown, since Windows has none without a window. */
#include "tools/sceneview/offscreen.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

const char *sp_offscreen_open(sp_offscreen *offscreen)
{
    *offscreen = (sp_offscreen){0};
    if (!glfwInit())
        return "there is no desktop to open a window on";
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    offscreen->context = glfwCreateWindow(1, 1, "sceneview", NULL, NULL);
    if (!offscreen->context)
        return "the driver refuses a 3.3 core context";
    glfwMakeContextCurrent(offscreen->context);
    return NULL;
}

/* GLFW stays loaded; see window.c. */
void sp_offscreen_close(sp_offscreen *offscreen)
{
    if (offscreen->context)
        glfwDestroyWindow(offscreen->context);
    *offscreen = (sp_offscreen){0};
}

sp_gl_function sp_offscreen_function(const char *name)
{
    return glfwGetProcAddress(name);
}
