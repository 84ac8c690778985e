/* Opens an EGL context without a surface. Mesa offers that as a platform of its own; other drivers
 * offer it on a device. EGL's default display is never tried, since it wants an X server. */
#include "tools/sceneview/offscreen.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

enum { MAX_DEVICES = 8 };

static const char no_driver[] = "EGL finds no driver that works without a display";

static const char *open_on(sp_offscreen *offscreen, EGLenum platform, void *device)
{
    static const EGLint wanted[] = {EGL_CONTEXT_MAJOR_VERSION,
                                    3,
                                    EGL_CONTEXT_MINOR_VERSION,
                                    3,
                                    EGL_CONTEXT_OPENGL_PROFILE_MASK,
                                    EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
                                    EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(platform, device, NULL);
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL))
        return no_driver;

    offscreen->display = display;
    if (eglBindAPI(EGL_OPENGL_API))
        offscreen->context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted);
    if (offscreen->context &&
        eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, offscreen->context))
        return NULL;
    sp_offscreen_close(offscreen);
    return "the driver refuses a 3.3 core context";
}

const char *sp_offscreen_open(sp_offscreen *offscreen)
{
    *offscreen = (sp_offscreen){0};
    const char *problem = open_on(offscreen, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY);
    if (!problem)
        return NULL;

    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    PFNEGLQUERYDEVICESEXTPROC query_devices =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    if (!query_devices || !query_devices(MAX_DEVICES, devices, &count))
        return problem;
    for (EGLint i = 0; i < count; i++)
        if (!open_on(offscreen, EGL_PLATFORM_DEVICE_EXT, devices[i]))
            return NULL;
    return problem;
}

/* The display is the whole process's, so it stays. Terminating it would also unload the driver,
 * whose own memory a leak checker would then lay at our door. */
void sp_offscreen_close(sp_offscreen *offscreen)
{
    if (offscreen->context) {
        eglMakeCurrent(offscreen->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(offscreen->display, offscreen->context);
    }
    *offscreen = (sp_offscreen){0};
}

sp_gl_function sp_offscreen_function(const char *name)
{
    return eglGetProcAddress(name);
}
