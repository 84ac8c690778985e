/* The keyboard: a function for each command, and the table that binds them. */
#include "tools/sceneview/keys.h"
#include "tools/sceneview/overview.h"

#include "runtime/core/base/vec.h"
#include "tools/sceneview/report.h"
#include "tools/sceneview/switches.h"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

#define MIN_LOD_ERROR 0.25 /* pixels; the next step down is full detail */
#define MAX_LOD_ERROR 1024.0
#define PROGRESSIVE_STEP 1.15
#define MIN_PROGRESSIVE 0.001
#define FRAME_BUDGET_MILLISECONDS 33.0f
enum { FORCED_LEVELS = 5 };

/* `step` is 1 or -1, or the key's place among those that share the command. */
typedef void action(sp_viewer *viewer, int step);

/* Steps through a list such as SP_MODE_NAMES, and says where it has come to. */
static void cycle(sp_viewer *viewer, const char *what, const char *list, uint32_t *choice, int step)
{
    sp_names names = sp_text_split(&viewer->set->build->scratch, list, '|');
    *choice = (uint32_t)((int)*choice + step + (int)names.count) % (uint32_t)names.count;
    sp_viewer_notice(viewer, "%s: %s", what, names.items[*choice]);
}

/* ---- Cameras ---- */

static void set_camera_mode(sp_viewer *viewer, int mode)
{
    if (sp_rig_set_mode(&viewer->active->rig, viewer->set, (sp_rig_mode)mode))
        sp_viewer_notice(
            viewer, "Camera: %s",
            sp_choice_name(&viewer->set->build->scratch, SP_RIG_NAMES, (uint32_t)mode));
    else
        sp_viewer_notice(viewer, "There is no ground to stand on");
}

static void go_home(sp_viewer *viewer, int step)
{
    (void)step;
    sp_rig_go_to(&viewer->active->rig, &viewer->home);
}

static void next_camera(sp_viewer *viewer, int step)
{
    uint32_t count = sp_viewpoint_camera_count(viewer->set);
    if (count == 0) {
        sp_viewer_notice(viewer, "The pack has no cameras");
        return;
    }
    if (viewer->camera == SP_NONE)
        viewer->camera = step > 0 ? count - 1 : 0;
    viewer->camera = (viewer->camera + (step > 0 ? 1 : count - 1)) % count;
    sp_viewpoint viewpoint = sp_viewpoint_of_camera(viewer->set, viewer->camera);
    sp_rig_go_to(&viewer->active->rig, &viewpoint);
    sp_viewer_notice(viewer, "Camera %u of %u: %s", viewer->camera + 1, count,
                     viewpoint.name ? viewpoint.name : "");
}

static void frame_picked(sp_viewer *viewer, int step)
{
    (void)step;
    sp_pane *pane = viewer->active;
    const sp_view *view = &pane->frame.view;
    sp_box box = viewer->picked.bounds;
    sp_viewpoint framing =
        sp_overview_framing(sp_box_is_empty(box) ? viewer->set->bounds : box, view->forward,
                            pane->rig.goal.fov, view->right / view->top);
    sp_rig_go_to(&pane->rig, &framing);
    pane->rig.mode = SP_RIG_ORBIT;
}

static void split(sp_viewer *viewer, int step)
{
    (void)step;
    sp_viewer_split(viewer, viewer->pane_count == SP_MAX_PANES ? 1 : 2 * viewer->pane_count);
}

/* ---- What is shown ---- */

static void next_mode(sp_viewer *viewer, int step)
{
    cycle(viewer, "Showing", SP_MODE_NAMES, &viewer->settings.mode, step);
}

static void next_overlay(sp_viewer *viewer, int step)
{
    cycle(viewer, "Overlay", SP_OVERLAY_NAMES, &viewer->settings.overlay, step);
}

static void change_brightness(sp_viewer *viewer, int brighter)
{
    viewer->brightness = sp_clamp(viewer->brightness + (brighter ? 0.5f : -0.5f), -20, 20);
    sp_viewer_notice(viewer, "Exposure: %+.1f stops", viewer->brightness);
}

static void toggle_anti_aliasing(sp_viewer *viewer, int step)
{
    (void)step;
    viewer->settings.samples = viewer->settings.samples > 1 ? 1 : 4;
    sp_viewer_notice(viewer, "Anti-aliasing: %s", viewer->settings.samples > 1 ? "on" : "off");
}

/* ---- Visibility ---- */

static void next_culling(sp_viewer *viewer, int step)
{
    cycle(viewer, "Culling", SP_CULLING_NAMES, &viewer->settings.culling, step);
}

static void freeze(sp_viewer *viewer, int step)
{
    (void)step;
    viewer->active->frozen = !viewer->active->frozen;
    sp_viewer_notice(viewer, viewer->active->frozen ? "Culling is frozen: fly out and look"
                                                    : "Culling follows the camera");
}

/* Opens them all, unless all are open already. */
static void toggle_doors(sp_viewer *viewer, int step)
{
    (void)step;
    sp_pack_set *set = viewer->set;
    size_t count = 0;
    bool open = false;
    for (sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++)
        for (size_t i = 0; i < pack->doors.count; i++, count++)
            open |= !sp_loaded_pack_door_is_open(pack, pack->doors.items[i]);
    for (sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++)
        for (size_t i = 0; i < pack->doors.count; i++)
            sp_loaded_pack_set_door(pack, pack->doors.items[i], open);
    if (count > 0) {
        set->tiles_are_open = open;
        set->other_doors.count = 0;
    }
    viewer->active->meter_stale = true;
    sp_viewer_notice(viewer, count == 0 ? "The pack has no doors"
                             : open     ? "Doors: open"
                                        : "Doors: closed");
}

/* ---- Levels of detail ---- */

static void change_lod_error(sp_viewer *viewer, int coarser)
{
    double *error = &viewer->settings.lod_error;
    if (coarser)
        *error = fmin(fmax(2 * *error, MIN_LOD_ERROR), MAX_LOD_ERROR);
    else
        *error = *error <= MIN_LOD_ERROR ? 0 : *error / 2;
    viewer->budget_kind = SP_BUDGET_NONE;
    sp_viewer_notice(viewer, "Level of detail: errors up to %.3g pixels", *error);
}

static void force_level(sp_viewer *viewer, int step)
{
    int level =
        ((int)viewer->settings.lod + 1 + step + FORCED_LEVELS + 1) % (FORCED_LEVELS + 1) - 1;
    viewer->settings.lod = level;
    if (level < 0)
        sp_viewer_notice(viewer, "Level of detail: by distance");
    else
        sp_viewer_notice(viewer, "Level of detail: %d, or the coarsest", level);
}

static void toggle_budget(sp_viewer *viewer, int step)
{
    (void)step;
    bool on = viewer->budget_kind == SP_BUDGET_NONE;
    sp_viewer_set_budget(viewer, on ? SP_BUDGET_MILLISECONDS : SP_BUDGET_NONE,
                         FRAME_BUDGET_MILLISECONDS);
    sp_viewer_notice(viewer, "Level of detail: %s",
                     on ? "whatever keeps 30 frames a second" : "by distance");
}

static void scrub(sp_viewer *viewer, int finer)
{
    if (!sp_pack_set_has_progressive(viewer->set)) {
        sp_viewer_notice(viewer, "No progressive meshes: compile with --set lod.progressive=true");
        return;
    }
    double share = viewer->settings.progressive < 0 ? 1 : viewer->settings.progressive;
    share = finer ? fmax(share, MIN_PROGRESSIVE) * PROGRESSIVE_STEP
                  : fmax(share / PROGRESSIVE_STEP, MIN_PROGRESSIVE);
    viewer->settings.progressive = share > 1 ? -1 : share;
    if (share > 1)
        sp_viewer_notice(viewer, "Level of detail: by distance");
    else
        sp_viewer_notice(viewer, "Progressive meshes: %.3g%% of their triangles", 100 * share);
}

/* ---- The rest ---- */

static void print_view(sp_viewer *viewer, int step)
{
    (void)step;
    sp_viewpoint viewpoint = sp_rig_viewpoint(&viewer->active->rig);
    sp_report_view(viewer->set, &viewpoint, viewer->active->frame.area, &viewer->settings);
    sp_viewer_notice(viewer, "Printed this view as a line for --views");
}

static void reload(sp_viewer *viewer, int step)
{
    (void)step;
    for (size_t i = 0; i < viewer->set->named_count; i++)
        sp_viewer_reload(viewer, &viewer->set->packs[i]);
}

typedef struct binding {
    const char *name, *help;
    int keys[4];
    action *act;
    size_t flag; /* without an action, the place in sp_viewer of a bool to turn over; or 0 */
} binding;

#define FLAG(member) .flag = offsetof(sp_viewer, member)
static const binding bindings[] = {
    {"drag", "turn; with the right button, pan", .act = NULL},
    {"wheel", "zoom, or set the speed of flight", .act = NULL},
    {"click", "pick; switch a lamp or a door", .act = NULL},
    {"W A S D", "move; Shift is faster", .act = NULL},
    {"Q E, Space", "down and up; jump", .act = NULL},
    {"1 2 3 4", "orbit, fly, walk, follow", {'1', '2', '3', '4'}, .act = set_camera_mode},
    {"Home", "back to the first view", {GLFW_KEY_HOME}, .act = go_home},
    {"Tab", "the pack's next camera", {GLFW_KEY_TAB}, .act = next_camera},
    {"F", "frame what is picked, or everything", {'F'}, .act = frame_picked},
    {"X", "one, two or four views", {'X'}, .act = split},
    {"M", "lit, albedo, light, depth, normals...", {'M'}, .act = next_mode},
    {"V", "wireframe, cells, portals, trees, probes", {'V'}, .act = next_overlay},
    {"[ ]", "darker, brighter", {'[', ']'}, .act = change_brightness},
    {"N", "anti-aliasing", {'N'}, .act = toggle_anti_aliasing},
    {"C", "the next method of culling", {'C'}, .act = next_culling},
    {"Z", "freeze the culling", {'Z'}, .act = freeze},
    {"O", "open or close the doors", {'O'}, .act = toggle_doors},
    {"G", "list the light groups", {'G'}, FLAG(show_groups)},
    {"J K", "choose a group", {'J', 'K'}, .act = sp_switches_choose},
    {"9 0", "dim it, brighten it", {'9', '0'}, .act = sp_switches_dim},
    {"Enter", "switch it", {GLFW_KEY_ENTER}, .act = sp_switches_toggle},
    {"; '", "earlier, later in the day", {';', '\''}, .act = sp_switches_change_hour},
    {"- =", "finer, coarser levels of detail", {'-', '='}, .act = change_lod_error},
    {"L", "force each level in turn", {'L'}, .act = force_level},
    {"B", "trade detail for 30 frames a second", {'B'}, .act = toggle_budget},
    {", .", "scrub progressive meshes", {',', '.'}, .act = scrub},
    {"P", "print this view for --views", {'P'}, .act = print_view},
    {"R", "reload; a changed pack does so itself", {'R'}, .act = reload},
    {"T", "stop or start time", {'T'}, FLAG(paused)},
    {"I", "statistics", {'I'}, FLAG(show_stats)},
    {"H, F1", "this help", {'H', GLFW_KEY_F1}, FLAG(show_help)},
    {"F11", "full screen", {GLFW_KEY_F11}, FLAG(wants_full_screen)},
    {"F12", "save a screenshot", {GLFW_KEY_F12}, FLAG(wants_screenshot)},
    {"Esc", "quit", {GLFW_KEY_ESCAPE}, FLAG(wants_to_quit)},
};

void sp_keys_press(sp_viewer *viewer, int key, bool shift, bool repeat)
{
    for (const binding *bound = bindings; bound < bindings + SP_LENGTH(bindings); bound++)
        for (int i = 0; i < (int)SP_LENGTH(bound->keys) && bound->keys[i]; i++) {
            /* Only a pair of keys that turns something up and down repeats while it is held. */
            bool repeats = bound->act && bound->keys[1] && !bound->keys[2];
            if (bound->keys[i] != key || (repeat && !repeats))
                continue;
            if (bound->act)
                bound->act(viewer, bound->keys[1] ? i : shift ? -1 : 1);
            else
                *(bool *)((char *)viewer + bound->flag) ^= true;
            viewer->dirty = true;
        }
}

static float axis(bool forward, bool back)
{
    return (float)forward - (float)back;
}

sp_move_input sp_keys_move_input(const bool *held)
{
    return (sp_move_input){
        .move = {axis(held['D'] || held[GLFW_KEY_RIGHT], held['A'] || held[GLFW_KEY_LEFT]),
                 axis(held['E'] || held[GLFW_KEY_SPACE], held['Q']),
                 axis(held['W'] || held[GLFW_KEY_UP], held['S'] || held[GLFW_KEY_DOWN])},
        .fast = held[GLFW_KEY_LEFT_SHIFT] || held[GLFW_KEY_RIGHT_SHIFT]};
}

void sp_keys_help(sp_arena *arena, sp_text *text)
{
    for (size_t i = 0; i < SP_LENGTH(bindings); i++)
        sp_text_format(arena, text, "%s\t%s\n", bindings[i].name, bindings[i].help);
}
