/* Opens a GLFW window, turns its events into the viewer's commands, and shows the frames. */
#include "tools/sceneview/window.h"

#include "tools/sceneview/keys.h"
#include "tools/sceneview/picture.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#include <math.h>
#include <string.h>

#define IDLE_SECONDS 0.1 /* the longest wait for an event, after which files are checked */
#define CLICK_POINTS 4.0 /* a press that strays no further is a click and not a drag */
#define RADIANS_PER_POINT 0.005
enum { MIN_SIDE = 64 };

typedef struct window {
    GLFWwindow *glfw;
    sp_viewer viewer;
    bool held[GLFW_KEY_LAST + 1];
    int button;  /* that is being dragged with, or -1 */
    double x, y; /* the pointer, in pixels */
    double drag_distance;
    int windowed[4]; /* where it was before it filled the screen: x, y, width and height */
} window;

/* ---- Events ---- */

static void on_key(GLFWwindow *glfw, int key, int scancode, int action, int modifiers)
{
    (void)scancode;
    window *self = glfwGetWindowUserPointer(glfw);
    if (key < 0 || key > GLFW_KEY_LAST)
        return;
    self->held[key] = action != GLFW_RELEASE;
    if (action != GLFW_RELEASE && !(modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_ALT | GLFW_MOD_SUPER)))
        sp_keys_press(&self->viewer, key, modifiers & GLFW_MOD_SHIFT, action == GLFW_REPEAT);
}

/* GLFW reports the pointer in screen coordinates, which on some systems are larger than pixels. */
static void on_move(GLFWwindow *glfw, double x, double y)
{
    window *self = glfwGetWindowUserPointer(glfw);
    sp_viewer *viewer = &self->viewer;
    int width, height;
    glfwGetWindowSize(glfw, &width, &height);
    if (width == 0 || height == 0)
        return;
    x *= (double)viewer->width / width;
    y *= (double)viewer->height / height;
    double right = x - self->x;
    double down = y - self->y;
    self->x = x;
    self->y = y;
    if (self->button < 0) {
        sp_viewer_point(viewer, x, y);
        return;
    }

    self->drag_distance += hypot(right, down) / viewer->scale;
    if (self->drag_distance <= CLICK_POINTS)
        return;
    sp_rig *rig = &viewer->active->rig;
    double turn = RADIANS_PER_POINT / viewer->scale;
    double pane_height = fmax(viewer->active->frame.area.height, 1);
    if (self->button == GLFW_MOUSE_BUTTON_LEFT)
        sp_rig_turn(rig, (float)(right * turn), (float)(down * turn));
    else
        sp_rig_pan(rig, (float)(right / pane_height), (float)(down / pane_height));
    viewer->dirty = true;
}

static void on_button(GLFWwindow *glfw, int button, int action, int modifiers)
{
    window *self = glfwGetWindowUserPointer(glfw);
    if (action == GLFW_PRESS) {
        self->button = button;
        self->drag_distance = 0;
        return;
    }
    if (self->button == GLFW_MOUSE_BUTTON_LEFT && self->drag_distance <= CLICK_POINTS)
        sp_viewer_pick(&self->viewer, self->x, self->y, !(modifiers & GLFW_MOD_SHIFT));
    self->button = -1;
}

static void on_wheel(GLFWwindow *glfw, double sideways, double notches)
{
    (void)sideways;
    window *self = glfwGetWindowUserPointer(glfw);
    sp_rig_zoom(&self->viewer.active->rig, (float)notches);
    self->viewer.dirty = true;
}

static void on_damage(GLFWwindow *glfw)
{
    window *self = glfwGetWindowUserPointer(glfw);
    self->viewer.dirty = true;
}

static void listen_to_events(window *self)
{
    glfwSetWindowUserPointer(self->glfw, self);
    glfwSetKeyCallback(self->glfw, on_key);
    glfwSetCursorPosCallback(self->glfw, on_move);
    glfwSetMouseButtonCallback(self->glfw, on_button);
    glfwSetScrollCallback(self->glfw, on_wheel);
    glfwSetWindowRefreshCallback(self->glfw, on_damage);
    double x, y;
    glfwGetCursorPos(self->glfw, &x, &y);
    on_move(self->glfw, x, y);
}

/* ---- Keeping the window and the viewer in step ---- */

/* False while the window has no area, as when it is an icon. */
static bool follow_size(window *self)
{
    sp_viewer *viewer = &self->viewer;
    int width, height;
    float scale;
    glfwGetFramebufferSize(self->glfw, &width, &height);
    glfwGetWindowContentScale(self->glfw, NULL, &scale);
    if (width < 2 || height < 2)
        return false;
    viewer->dirty |= width != viewer->width || height != viewer->height || scale != viewer->scale;
    viewer->width = width;
    viewer->height = height;
    viewer->scale = scale;
    return true;
}

static void follow_full_screen(window *self)
{
    int *place = self->windowed;
    GLFWmonitor *monitor = glfwGetPrimaryMonitor();
    if (!monitor || self->viewer.wants_full_screen == (glfwGetWindowMonitor(self->glfw) != NULL))
        return;
    if (!self->viewer.wants_full_screen) {
        glfwSetWindowMonitor(self->glfw, NULL, place[0], place[1], place[2], place[3], 0);
        return;
    }
    const GLFWvidmode *mode = glfwGetVideoMode(monitor);
    glfwGetWindowPos(self->glfw, &place[0], &place[1]);
    glfwGetWindowSize(self->glfw, &place[2], &place[3]);
    glfwSetWindowMonitor(self->glfw, monitor, 0, 0, mode->width, mode->height, mode->refreshRate);
}

/* Under the first name that is free. A failure is reported, and the viewer goes on. */
static void save_screenshot(sp_viewer *viewer)
{
    sp_build *build = viewer->set->build;
    const char *path;
    int number = 1;
    do
        path = sp_arena_format(&build->scratch, "sceneview-%d.png", number++);
    while (sp_os_file_facts(path).kind != SP_FILE_MISSING);
    bool saved = sp_picture_save(build, viewer->device, path) == SP_DONE;
    sp_viewer_notice(viewer, saved ? "Saved %s" : "Cannot save %s", path);
    viewer->wants_screenshot = false;
}

static sp_result show_frame(window *self)
{
    sp_viewer *viewer = &self->viewer;
    const GladGLContext *gl = &viewer->device->gl;
    double started = sp_os_seconds();
    SP_TRY(sp_viewer_draw(viewer));
    if (viewer->wants_screenshot) {
        save_screenshot(viewer);
        return SP_DONE;
    }
    sp_target_present(gl, &viewer->device->target);
    /* The frame's own time, without the wait for the screen. */
    if (viewer->show_stats || viewer->budget_kind == SP_BUDGET_MILLISECONDS)
        gl->Finish();
    sp_viewer_account(viewer, sp_os_seconds() - started);
    glfwSwapBuffers(self->glfw);
    return SP_DONE;
}

static sp_result loop(window *self)
{
    sp_viewer *viewer = &self->viewer;
    sp_arena *scratch = &viewer->set->build->scratch;
    double last = sp_os_seconds();
    bool busy = true;
    while (!viewer->wants_to_quit && !glfwWindowShouldClose(self->glfw)) {
        sp_arena_mark mark = sp_arena_save(scratch);
        /* The time that has passed belongs to the keys that were held during it. It is spent before
         * new events are heard, or a last step would carry the camera off from where Home put it.
         */
        sp_move_input input = sp_keys_move_input(self->held);
        if (!busy)
            glfwWaitEventsTimeout(IDLE_SECONDS);
        double now = sp_os_seconds();
        sp_viewer_advance(viewer, input, now - last);
        last = now;
        glfwPollEvents();

        follow_full_screen(self);
        bool drawing = follow_size(self) && viewer->dirty;
        if (drawing)
            SP_TRY(show_frame(self));
        sp_vec3 move = sp_keys_move_input(self->held).move;
        busy = drawing || move.x != 0 || move.y != 0 || move.z != 0;
        sp_arena_rewind(scratch, mark);
    }
    return SP_DONE;
}

/* ---- Opening ---- */

static const char *glfw_problem(void)
{
    const char *description = NULL;
    glfwGetError(&description);
    return description ? description : "no reason is given";
}

static sp_result open_window(sp_build *build, const sp_pack_set *set, const sp_shot *shot,
                             window *self)
{
    if (!glfwInit())
        return sp_fail(build, SP_BAD_INPUT, "no-display",
                       "cannot open a window (%s); without a display, use --screenshot a.png",
                       glfw_problem());
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
    glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0); /* the render target has its own */
    glfwWindowHint(GLFW_STENCIL_BITS, 0);

    const char *title = sp_arena_format(&build->arena, "%s%s - sceneview",
                                        sp_text_printable(&build->arena, set->packs[0].path),
                                        set->named_count > 1 ? " and others" : "");
    self->glfw = glfwCreateWindow((int)shot->size[0], (int)shot->size[1], title, NULL, NULL);
    if (!self->glfw)
        return sp_device_fail(
            build, sp_arena_format(&build->arena, "the driver refuses it (%s)", glfw_problem()));
    glfwSetWindowSizeLimits(self->glfw, MIN_SIDE, MIN_SIDE, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(self->glfw);
    glfwSwapInterval(1);
    return SP_DONE;
}

static sp_result show(sp_command *command, sp_pack_set *set, const sp_shot *shot, sp_device *device)
{
    window self = {.button = -1};
    SP_TRY(open_window(&command->build, set, shot, &self));
    SP_TRY(sp_device_open(&command->build, glfwGetProcAddress, device));
    SP_TRY(sp_pack_set_upload(set, device->renderer));
    sp_result result = sp_viewer_start(&self.viewer, command, set, device, shot);
    if (result == SP_DONE) {
        listen_to_events(&self);
        result = loop(&self);
    }
    sp_viewer_stop(&self.viewer);
    return result;
}

sp_result sp_window_run(sp_command *command, sp_pack_set *set, const sp_shot *shot)
{
    sp_device device = {0};
    sp_result result = show(command, set, shot, &device);
    sp_pack_set_close(set);
    sp_device_close(&device);
    /* No glfwTerminate: under Wine it unloads DirectInput while a thread is still running there. */
    return result;
}
