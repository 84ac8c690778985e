/* Draws the world for the window and for pictures.
 *
 * Depth is reversed-Z, in a float buffer. With clip control that is precise at every distance;
 * without it, the near plane is kept as far out as the nearest surface allows. */
#include "tools/sceneview/device.h"

#include "runtime/core/base/vec.h"

/* Metres. */
#define MIN_NEAR_DISTANCE 0.001f
/* Metres. Culling wants the near plane's corners close to the eye. */
#define NEAR_LIMIT_INDOORS 0.1f
/* Pixels: an instance fades out between these two widths. */
#define HIDDEN_WIDTH 1.0f
#define SHOWN_WIDTH 3.0f

sp_result sp_device_fail(sp_build *build, const char *reason)
{
    return sp_fail(build, SP_BAD_INPUT, "no-opengl",
                   "OpenGL 3.3 is needed, and %s; update the graphics driver, or install Mesa "
                   "(libgl1-mesa-dri on Debian), which also draws without a GPU",
                   reason);
}

sp_result sp_device_open(sp_build *build, sp_gl_loader *loader, sp_device *device)
{
    *device = (sp_device){0};
    if (sp_gl_renderer_create(loader, &device->renderer) != SP_OK)
        return sp_device_fail(build, "the driver offers an older version");
    const GladGLContext *gl = &device->gl;
    sp_gl_load(&device->gl, loader);
    const char *name = (const char *)gl->GetString(GL_RENDERER);
    device->software = name && (strstr(name, "llvmpipe") || strstr(name, "softpipe"));
    if (gl->ARB_clip_control)
        gl->ClipControl(GL_LOWER_LEFT, GL_ZERO_TO_ONE);
    gl->ClearDepth(0);
    return SP_DONE;
}

void sp_device_close(sp_device *device)
{
    if (!device->renderer)
        return;
    sp_debug_renderer_free(&device->gl, &device->debug);
    sp_target_free(&device->gl, &device->target);
    sp_target_free(&device->gl, &device->meter);
    sp_gl_renderer_destroy(device->renderer);
    device->renderer = NULL;
}

sp_result sp_device_begin(sp_build *build, sp_device *device, sp_render_target *target,
                          sp_target_format format)
{
    if (sp_target_begin(&device->gl, target, format))
        return SP_DONE;
    return sp_fail(build, SP_BAD_INPUT, "graphics",
                   "the driver cannot make a picture of %dx%d; ask for a smaller one", format.width,
                   format.height);
}

void sp_device_fit_depth(const sp_device *device, const sp_pack_set *set, sp_view *view)
{
    float radius = sp_v3_length(sp_box_extent(set->bounds)) / 2;
    if (view->orthographic) {
        view->far_distance = sp_v3_distance(view->eye, sp_box_center(set->bounds)) + 2 * radius;
        return;
    }
    view->near_distance = sp_min(MIN_NEAR_DISTANCE, radius / 1000);
    if (device->gl.ARB_clip_control)
        return;
    float corner = sp_v3_length(sp_v3(view->right, view->top, 1));
    float clearance = sp_pack_set_clearance(set, view->eye, FLT_MAX);
    float limit = sp_max(NEAR_LIMIT_INDOORS, radius / 1000);
    view->near_distance = sp_clamp(clearance / 2 / corner, view->near_distance, limit);
}

uint32_t sp_culling_methods(uint32_t culling)
{
    static const uint32_t methods[] = {
        [SP_CULLING_NONE] = 0,
        [SP_CULLING_FRUSTUM] = SP_CULL_FRUSTUM,
        [SP_CULLING_PVS] = SP_CULL_FRUSTUM | SP_CULL_PVS,
        [SP_CULLING_PORTALS] = SP_CULL_FRUSTUM | SP_CULL_PORTALS,
        [SP_CULLING_ALL] = SP_CULL_ALL,
    };
    return methods[culling];
}

sp_ray sp_view_ray_at(const sp_view *view, float across, float above)
{
    sp_vec3 aside =
        sp_v3_add(sp_v3_scale(sp_v3_cross(view->forward, view->up),
                              view->left + across * (view->right - view->left)),
                  sp_v3_scale(view->up, view->bottom + above * (view->top - view->bottom)));
    if (view->orthographic)
        return (sp_ray){sp_v3_add(view->eye, aside), view->forward, INFINITY, 0};
    return (sp_ray){view->eye, sp_v3_normalize(sp_v3_add(view->forward, aside)), INFINITY, 0};
}

sp_view sp_view_in_pack(sp_view view, const sp_loaded_pack *pack)
{
    view.eye = sp_v3_sub(view.eye, pack->offset);
    return view;
}

sp_lod_view sp_frame_lod(const sp_frame *frame)
{
    const sp_render_settings *settings = &frame->settings;
    sp_lod_view lod = sp_view_lod(&frame->culling_view);
    lod.pixel_error = (float)settings->lod_error;
    lod.forced_level = settings->lod < 0 ? SP_NONE : (uint32_t)settings->lod;
    if (frame->fades) {
        lod.hide_pixels = HIDDEN_WIDTH;
        lod.show_pixels = SHOWN_WIDTH;
    }
    return lod;
}

static sp_lod_history *history_of(sp_loaded_pack *pack, int pane)
{
    size_t size = sp_lod_history_size(pack->pack);
    if (!pack->histories[pane])
        sp_lod_history_init(pack->pack, sp_arena_alloc(&pack->arena, size, 1), size,
                            &pack->histories[pane]);
    return pack->histories[pane];
}

static void set_detail(const sp_pack_set *set, const sp_frame *frame, size_t index)
{
    sp_loaded_pack *pack = &set->packs[index];
    bool is_progressive = frame->settings.progressive >= 0;
    if (is_progressive)
        sp_loaded_pack_set_progressive(pack, frame->settings.progressive);
    sp_gl_scene_set_progressive(pack->scene, is_progressive ? pack->progressive : NULL);
    sp_gl_scene_set_terrain_method(pack->scene, frame->settings.terrain);
    sp_placement placement;
    sp_world_get(set->world, pack->placement, &placement);
    placement.history = frame->fades ? history_of(pack, frame->pane) : NULL;
    sp_world_set(set->world, pack->placement, &placement);
}

static sp_status prepare(const sp_pack_set *set, const sp_frame *frame)
{
    const sp_render_settings *settings = &frame->settings;
    for (size_t i = 0; i < set->pack_count; i++)
        set_detail(set, frame, i);
    sp_lod_view lod = sp_frame_lod(frame);
    sp_cull_options options = sp_cull_defaults();
    options.methods = sp_culling_methods(settings->culling);
    options.terrain_triangles = (uint32_t)settings->terrain_triangles;
    if (settings->progressive >= 0)
        options.methods &= ~SP_CULL_CONES;
    else
        options.lod = &lod;
    return sp_gl_world_prepare(set->gl_world, &frame->culling_view, &options);
}

static sp_gl_options draw_options(const sp_device *device, const sp_frame *frame)
{
    sp_gl_options options = sp_gl_defaults();
    options.mode = frame->settings.mode;
    options.flags = SP_GL_REVERSED_DEPTH | (frame->linear ? 0 : SP_GL_TONE_MAP) |
                    (frame->settings.overlay == SP_OVERLAY_WIREFRAME ? SP_GL_WIREFRAME : 0);
    options.exposure = frame->linear ? 1 : (float)frame->settings.exposure;
    if (frame->linear)
        options.fill = 0;
    options.anisotropy = device->software ? 1 : 8;
    options.seconds = frame->settings.seconds;
    return options;
}

sp_result sp_render_frame(sp_device *device, const sp_pack_set *set, sp_frame *frame)
{
    double started = sp_os_seconds();
    sp_pack_set_apply_light(set);
    sp_status status = prepare(set, frame);
    if (status != SP_OK)
        return sp_pack_set_fail(set, set->packs, status);
    frame->cull_seconds = sp_os_seconds() - started;

    const GladGLContext *gl = &device->gl;
    sp_area area = frame->area;
    gl->Viewport(area.x, area.y, area.width, area.height);
    gl->Scissor(area.x, area.y, area.width, area.height);
    gl->Enable(GL_SCISSOR_TEST);
    gl->DepthMask(GL_TRUE);
    gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    sp_gl_options options = draw_options(device, frame);
    status = sp_gl_world_draw(set->gl_world, &frame->view, &options);
    frame->stats = sp_gl_world_stats(set->gl_world);
    return status == SP_OK ? SP_DONE : sp_pack_set_fail(set, set->packs, status);
}
