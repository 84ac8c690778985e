/* The viewer's frame: one update, then each pane metered, culled and drawn on its own.
 *
 * Frames are drawn only while something changes, so an idle viewer costs nothing. Whatever is still
 * on its way (a transition, a fade, the eye's adaptation) keeps `dirty` set. */
#include "tools/sceneview/viewer.h"
#include "tools/sceneview/overview.h"

#include "runtime/core/base/vec.h"
#include "tools/sceneview/exposure.h"
#include "tools/sceneview/hud.h"
#include "tools/sceneview/overlay.h"
#include "tools/sceneview/report.h"
#include "tools/sceneview/streaming.h"
#include "tools/sceneview/switches.h"

#define NOTICE_SECONDS 3.0
#define FILE_CHECK_SECONDS 0.25
#define METER_SECONDS 0.4
#define ADAPTATION_SECONDS 0.35
#define ADAPTED 0.02 /* an exposure within this share of the metered one has arrived */
/* A longer frame moves things no further, so that a stall throws nobody through a wall. */
#define MAX_STEP_SECONDS 0.25
/* After a rest, most of the time that has passed came before whatever ended it. */
#define FIRST_STEP_SECONDS (1.0 / 60)
#define LOADING_SECONDS 0.004 /* of a frame, after which it begins to load no more tiles */
#define BODY_REACH                                                                                 \
    5.0f /* metres around a camera, in which the tiles are loaded whatever it sees                 \
          */
#define ORIGIN_REACH 2000.0f /* metres from the origin, at which it is moved to the camera */

void sp_viewer_notice(sp_viewer *viewer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = sp_arena_vformat(&viewer->set->build->scratch, format, arguments);
    va_end(arguments);
    snprintf(viewer->notice, sizeof viewer->notice, "%s", text);
    viewer->notice_until = viewer->clock + NOTICE_SECONDS;
    viewer->dirty = true;
}

static void meter_again(sp_viewer *viewer)
{
    for (int i = 0; i < viewer->pane_count; i++)
        viewer->panes[i].meter_stale = true;
}

/* New panes look at the whole world: from a corner, from above, and from the side. */
void sp_viewer_split(sp_viewer *viewer, int pane_count)
{
    static const sp_vec3 directions[SP_MAX_PANES] = {
        [1] = {-0.5f, -0.7f, -0.5f}, [2] = {0, -1, -0.01f}, [3] = {-1, -0.15f, 0}};
    float aspect = (float)viewer->width / (float)viewer->height / 2;
    for (int i = viewer->pane_count; i < pane_count; i++) {
        sp_viewpoint outside = sp_overview_framing(
            viewer->set->bounds, sp_v3_normalize(directions[i]), SP_DEFAULT_FOV, aspect);
        viewer->panes[i] = (sp_pane){0};
        sp_rig_start(&viewer->panes[i].rig, &outside, SP_RIG_ORBIT);
    }
    viewer->pane_count = pane_count;
    viewer->active = viewer->panes;
    meter_again(viewer);
}

void sp_viewer_set_budget(sp_viewer *viewer, sp_budget_kind kind, float target)
{
    viewer->budget_kind = kind;
    viewer->budget = sp_lod_budget_defaults();
    viewer->budget.target = target;
    viewer->settings.lod_error = viewer->budget.min_error;
}

static sp_result read_budget(sp_viewer *viewer, const char *flag, sp_budget_kind kind)
{
    double target = 0;
    SP_TRY(sp_command_number(viewer->command, flag, 1, 1e12, &target));
    if (target > 0)
        sp_viewer_set_budget(viewer, kind, (float)target);
    return SP_DONE;
}

sp_result sp_viewer_start(sp_viewer *viewer, sp_command *command, sp_pack_set *set,
                          sp_device *device, const sp_shot *shot)
{
    *viewer = (sp_viewer){.command = command,
                          .set = set,
                          .device = device,
                          .width = (int)shot->size[0],
                          .height = (int)shot->size[1],
                          .scale = 1,
                          .pane_count = 1,
                          .active = viewer->panes,
                          .settings = shot->settings,
                          .camera = SP_NONE};
    if (viewer->settings.samples == 0)
        viewer->settings.samples = device->software ? 1 : 4;
    SP_TRY(read_budget(viewer, "--budget-triangles", SP_BUDGET_TRIANGLES));
    SP_TRY(read_budget(viewer, "--budget-ms", SP_BUDGET_MILLISECONDS));
    SP_TRY(sp_pack_set_spawn(set, shot->spawns));
    SP_TRY(sp_shot_choose_light(set, shot));
    SP_TRY(sp_shot_viewpoint(set, shot, &viewer->home));

    /* From within the world, or from over it, an orbit would swing through walls and hills. */
    sp_vec3 eye = viewer->home.eye;
    bool inside = sp_box_holds(set->bounds, sp_v3(eye.x, sp_min(eye.y, set->bounds.high.y), eye.z));
    sp_rig_start(&viewer->active->rig, &viewer->home, inside ? SP_RIG_FLY : SP_RIG_ORBIT);
    meter_again(viewer);
    sp_viewer_notice(viewer, "Press H for help");
    return SP_DONE;
}

void sp_viewer_stop(sp_viewer *viewer)
{
    sp_font_free(&viewer->device->gl, &viewer->font);
}

/* ---- Updating ---- */

void sp_viewer_reload(sp_viewer *viewer, sp_loaded_pack *pack)
{
    if (sp_pack_set_reload(viewer->set, pack) != SP_DONE) {
        sp_viewer_notice(viewer, "Cannot reload %s; showing the old one", pack->path);
        return;
    }
    viewer->picked = (sp_pack_set_hit){0};
    viewer->camera = SP_NONE;
    meter_again(viewer);
    sp_viewer_notice(viewer, "Reloaded %s", pack->path);
    sp_command_print(viewer->command, "reloaded %s", pack->path);
}

static void reload_changed(sp_viewer *viewer)
{
    if (viewer->clock < viewer->files_checked_at + FILE_CHECK_SECONDS)
        return;
    viewer->files_checked_at = viewer->clock;
    for (size_t i = 0; i < viewer->set->named_count; i++)
        if (sp_loaded_pack_poll(&viewer->set->packs[i]))
            sp_viewer_reload(viewer, &viewer->set->packs[i]);
}

/* Returns whether the exposure has further to go. */
static bool adapt(sp_pane *pane, double seconds)
{
    if (pane->exposure == 0)
        return true;
    double gap = log(pane->metered / pane->exposure);
    if (fabs(gap) < ADAPTED)
        return false;
    pane->exposure *= exp(gap * (1 - exp(-seconds / ADAPTATION_SECONDS)));
    return true;
}

void sp_viewer_advance(sp_viewer *viewer, sp_move_input input, double seconds)
{
    viewer->clock += seconds;
    if (!viewer->paused) {
        viewer->settings.seconds += seconds;
        viewer->dirty |= viewer->settings.mode == SP_GL_LIT && sp_pack_set_is_animated(viewer->set);
    }
    reload_changed(viewer);
    if (viewer->notice[0] && viewer->clock > viewer->notice_until) {
        viewer->notice[0] = '\0';
        viewer->dirty = true;
    }

    float step = (float)fmin(seconds, viewer->resting ? FIRST_STEP_SECONDS : MAX_STEP_SECONDS);
    for (sp_pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++) {
        sp_move_input own = pane == viewer->active ? input : (sp_move_input){0};
        viewer->dirty |= sp_rig_advance(&pane->rig, viewer->set, own, step);
        viewer->dirty |= adapt(pane, seconds);
        viewer->dirty |= pane->meter_stale && viewer->clock > pane->metered_at + METER_SECONDS;
        for (size_t i = 0; i < viewer->set->pack_count; i++) {
            sp_lod_history *history = viewer->set->packs[i].histories[pane->frame.pane];
            viewer->dirty |= history && sp_lod_history_advance(history, step);
        }
    }
    viewer->resting = !viewer->dirty;
}

void sp_viewer_account(sp_viewer *viewer, double frame_seconds)
{
    viewer->frame_seconds = frame_seconds;
    if (viewer->budget_kind == SP_BUDGET_NONE)
        return;
    uint64_t triangles = 0;
    for (int i = 0; i < viewer->pane_count; i++)
        triangles += viewer->panes[i].frame.stats.triangles;
    double cost =
        viewer->budget_kind == SP_BUDGET_TRIANGLES ? (double)triangles : 1000 * frame_seconds;
    double error = sp_lod_budget_update(&viewer->budget, (float)cost);
    viewer->dirty |= error != viewer->settings.lod_error;
    viewer->settings.lod_error = error;
}

/* ---- Drawing ---- */

/* Two panes stand side by side, and four in a square. */
static sp_area area_of(const sp_viewer *viewer, int index)
{
    int columns = viewer->pane_count > 1 ? 2 : 1;
    int rows = viewer->pane_count > 2 ? 2 : 1;
    int column = index % 2;
    int row = rows - 1 - index / 2;
    int x = viewer->width * column / columns;
    int y = viewer->height * row / rows;
    return (sp_area){x, y, viewer->width * (column + 1) / columns - x,
                     viewer->height * (row + 1) / rows - y};
}

static void update_view(sp_viewer *viewer, sp_pane *pane, sp_area area)
{
    sp_frame *frame = &pane->frame;
    sp_viewpoint viewpoint = sp_rig_viewpoint(&pane->rig);
    sp_view view = sp_viewpoint_view(&viewpoint, area.width, area.height);
    sp_device_fit_depth(viewer->device, viewer->set, &view);
    if (frame->settings.mode != viewer->settings.mode)
        pane->exposure = 0;
    pane->meter_stale |=
        !sp_v3_equal(view.eye, frame->view.eye) || !sp_v3_equal(view.forward, frame->view.forward);
    frame->area = area;
    frame->fades = true;
    frame->pane = (int)(pane - viewer->panes);
    frame->settings = viewer->settings;
    frame->view = view;
    if (!pane->frozen || !pane->was_frozen)
        frame->culling_view = view;
    pane->was_frozen = pane->frozen;
}

/* The meter reads now and then while the view changes, and once more when it has stopped. */
static sp_result update_exposure(sp_viewer *viewer, sp_pane *pane)
{
    sp_frame *frame = &pane->frame;
    bool due = pane->meter_stale && viewer->clock > pane->metered_at + METER_SECONDS;
    if (due || pane->exposure == 0) {
        pane->metered = viewer->settings.exposure;
        if (pane->metered == 0)
            SP_TRY(sp_meter_exposure(viewer->device, viewer->set, frame, &pane->metered));
        pane->metered_at = viewer->clock;
        pane->meter_stale = false;
    }
    if (pane->exposure == 0)
        pane->exposure = pane->metered;
    frame->settings.exposure = pane->exposure * exp2f(viewer->brightness);
    return SP_DONE;
}

static void keep_origin_near(sp_viewer *viewer)
{
    sp_vec3 eye = viewer->active->rig.goal.eye;
    if (sp_v3_length(eye) < ORIGIN_REACH)
        return;
    const double *old = viewer->set->origin;
    sp_pack_set_move_origin(viewer->set,
                            (double[3]){old[0] + eye.x, old[1] + eye.y, old[2] + eye.z});
    viewer->home.eye = sp_v3_sub(viewer->home.eye, eye);
    viewer->home.target = sp_v3_sub(viewer->home.target, eye);
    viewer->picked = (sp_pack_set_hit){0};
    for (sp_pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++) {
        sp_rig_shift(&pane->rig, sp_v3_scale(eye, -1));
        pane->frame.culling_view.eye = sp_v3_sub(pane->frame.culling_view.eye, eye);
    }
}

static void stream_tiles(sp_viewer *viewer)
{
    sp_lod_view eyes[SP_MAX_PANES];
    sp_box bodies[SP_MAX_PANES];
    for (int i = 0; i < viewer->pane_count; i++) {
        const sp_rig *rig = &viewer->panes[i].rig;
        sp_vec3 place = rig->mode == SP_RIG_FOLLOW ? rig->body.position : rig->goal.eye;
        eyes[i] = sp_frame_lod(&viewer->panes[i].frame);
        bodies[i] = sp_box_grow((sp_box){place, place}, BODY_REACH);
    }
    sp_stream_options options = sp_stream_defaults();
    options.eyes = eyes;
    options.bodies = bodies;
    options.eye_count = options.body_count = (uint32_t)viewer->pane_count;
    bool changed = false;
    if (sp_streaming_update(viewer->set, options, LOADING_SECONDS, &changed) != SP_DONE)
        sp_viewer_notice(viewer, "Cannot load a tile");
    viewer->dirty |= changed || sp_streaming_is_reading(viewer->set);
    if (!changed)
        return;
    meter_again(viewer);
    sp_placement placement;
    bool is_there =
        viewer->picked.pack &&
        sp_world_get(viewer->set->world, viewer->picked.hit.placement, &placement) == SP_OK;
    viewer->picked.pack = is_there && placement.pack ? placement.user_data : NULL;
}

static void draw_markers(sp_viewer *viewer, const sp_pane *pane)
{
    sp_debug_list lines = {.arena = &viewer->set->build->scratch};
    for (const sp_pane *other = viewer->panes; other < viewer->panes + viewer->pane_count;
         other++) {
        sp_rig_mode mode = other->rig.mode;
        if (mode == SP_RIG_FOLLOW || (mode == SP_RIG_WALK && other != pane))
            sp_overlay_walker(&lines, other->rig.body.position);
        if (other->frozen && !sp_v3_equal(other->frame.culling_view.eye, pane->frame.view.eye))
            sp_overlay_frustum(&lines, viewer->set, &other->frame.culling_view);
    }
    if (viewer->show_groups)
        sp_switches_mark_lamps(&lines, viewer->set, &pane->frame.view);
    if (viewer->picked.pack)
        sp_overlay_pick(&lines, &viewer->picked, &pane->frame.view);
    sp_overlay_draw_lines(viewer->device, &lines, &pane->frame.view);
}

sp_result sp_viewer_draw(sp_viewer *viewer)
{
    sp_device *device = viewer->device;
    viewer->dirty = false;
    if (sp_pack_set_is_tiled(viewer->set))
        keep_origin_near(viewer);
    for (int i = 0; i < viewer->pane_count; i++)
        update_view(viewer, &viewer->panes[i], area_of(viewer, i));
    stream_tiles(viewer);
    for (int i = 0; i < viewer->pane_count; i++)
        SP_TRY(update_exposure(viewer, &viewer->panes[i]));

    sp_target_format format = {
        .width = viewer->width, .height = viewer->height, .samples = (int)viewer->settings.samples};
    SP_TRY(sp_device_begin(viewer->set->build, device, &device->target, format));
    for (sp_pane *pane = viewer->panes; pane < viewer->panes + viewer->pane_count; pane++) {
        SP_TRY(sp_render_frame(device, viewer->set, &pane->frame));
        sp_overlay_draw(device, viewer->set, &pane->frame);
        draw_markers(viewer, pane);
    }
    if (!viewer->wants_screenshot)
        sp_hud_draw(viewer);
    return SP_DONE;
}

/* ---- The mouse ---- */

void sp_viewer_point(sp_viewer *viewer, double x, double y)
{
    int index = (viewer->pane_count > 1 && x >= viewer->width / 2.0) +
                2 * (viewer->pane_count > 2 && y >= viewer->height / 2.0);
    viewer->dirty |= viewer->active != &viewer->panes[index];
    viewer->active = &viewer->panes[index];
}

void sp_viewer_pick(sp_viewer *viewer, double x, double y, bool switches)
{
    const sp_view *view = &viewer->active->frame.view;
    sp_area area = viewer->active->frame.area;
    if (area.width == 0 || area.height == 0)
        return;
    float across = (float)(x - area.x) / (float)area.width;
    float above = (float)(viewer->height - y - area.y) / (float)area.height;
    sp_ray ray = sp_view_ray_at(view, across, above);
    viewer->picked = sp_pack_set_raycast(viewer->set, ray, SP_TRAIT_DRAW, SP_QUERY_AS_DRAWN);
    viewer->dirty = true;
    sp_report_pick(viewer->set, &viewer->picked);
    /* A switch's box and panel would hide the very light that it was clicked to show. */
    if (switches && sp_switches_click(viewer, ray))
        viewer->picked = (sp_pack_set_hit){0};
}
