/* The viewer's frame with terrain as patches, under a budget and by rays, on a small map and a
 * large one of the same ground. */
#include "bench/hills.h"
#include "bench/viewer.h"

#include <stdlib.h>

enum { WIDTH = 640, HEIGHT = 360, EYES = 4, BUDGET = 50000 };

#define MAX_WRONG 0.005 /* the share of pixels at which rays may differ from full detail */

typedef struct method {
    const char *name;
    sp_render_settings settings;
} method;

/* The last two must give the same picture. */
static const method methods[] = {
    {"patches at 1 pixel", {.lod_error = 1}},
    {"patches under a budget", {.terrain_triangles = BUDGET}},
    {"patches at 0.1 pixel", {.lod_error = 0.1}},
    {"rays", {.terrain = SP_GL_TERRAIN_RAYS}},
};
enum { METHOD_COUNT = sizeof methods / sizeof *methods };

/* From around the middle, in turn at a walker's height and a pilot's. */
static sp_view view_from(const sp_terrain *terrain, int index)
{
    sp_vec3 middle = sp_box_center(terrain->bounds);
    float angle = 2 * SP_PI * (float)index / EYES;
    sp_vec3 eye = sp_v3_add_scaled(middle, sp_v3(cosf(angle), 0, sinf(angle)), 3000);
    eye = sp_v3_add(sp_terrain_ground(terrain, eye, NULL), sp_v3(0, index % 2 ? 2 : 500, 0));
    return sp_view_perspective(eye, middle, sp_v3(0, 1, 0), 60, WIDTH, HEIGHT);
}

static bool looks_different(uint32_t a, uint32_t b)
{
    const int tolerance = 16;
    return abs((int)(a >> 8 & 255) - (int)(b >> 8 & 255)) > tolerance;
}

static sp_result compare(bench *self, sp_device *device, sp_pack_set *set)
{
    sp_terrain terrain;
    sp_terrain_get(set->packs[0].pack, &terrain);
    SP_TRY(sp_pack_set_upload(set, device->renderer));
    /* Shadow maps are kept between frames, so the first method at each eye would pay for all. */
    sp_gl_shadow_options no_shadows = sp_gl_shadow_defaults();
    no_shadows.side = 0;
    sp_gl_scene_set_shadows(set->packs[0].scene, &no_shadows);
    SP_TRY(sp_device_begin(set->build, device, &device->target,
                           (sp_target_format){WIDTH, HEIGHT, 1, false}));
    uint32_t *pictures[2] = {SP_NEW(&self->arena, uint32_t, WIDTH * HEIGHT),
                             SP_NEW(&self->arena, uint32_t, WIDTH * HEIGHT)};
    double seconds[METHOD_COUNT] = {0};
    double triangles[METHOD_COUNT] = {0};
    double wrong = 0;
    for (int eye = -1; eye < EYES; eye++) { /* the first round compiles the shaders */
        for (int i = 0; i < METHOD_COUNT; i++) {
            sp_frame frame = {.area = {0, 0, WIDTH, HEIGHT},
                              .view = view_from(&terrain, abs(eye)),
                              .settings = methods[i].settings};
            frame.settings.culling = SP_CULLING_FRUSTUM;
            frame.settings.lod = frame.settings.progressive = -1;
            sp_device_fit_depth(device, set, &frame.view);
            frame.culling_view = frame.view;
            double started = bench_seconds();
            SP_TRY(sp_render_frame(device, set, &frame));
            device->gl.Finish();
            seconds[i] += eye < 0 ? 0 : bench_seconds() - started;
            triangles[i] += eye < 0 ? 0 : (double)frame.stats.triangles;
            sp_target_read(&device->gl, &device->target, pictures[i % 2]);
        }
        for (int pixel = 0; eye >= 0 && pixel < WIDTH * HEIGHT; pixel++)
            wrong += looks_different(pictures[0][pixel], pictures[1][pixel]);
    }
    if (wrong > MAX_WRONG * EYES * WIDTH * HEIGHT)
        bench_fail(self, "rays and patches differ at %.0f pixels", wrong);

    bench_remark("%u x %u samples, %dx%d on %s", terrain.columns, terrain.rows, WIDTH, HEIGHT,
                 (const char *)device->gl.GetString(GL_RENDERER));
    for (int i = 0; i < METHOD_COUNT; i++) {
        bench_figure(methods[i].name, 1000 * seconds[i] / EYES, "ms");
        bench_figure("  its triangles", triangles[i] / EYES, "");
    }
    return SP_DONE;
}

static void measure(bench *self, const char *scene)
{
    bench_view(self, scene, BENCH_GEOMETRY_ONLY, compare);
}

int main(int argc, char **argv)
{
    (void)argc;
    bench self = bench_begin(argv[0], "Drawing terrain");
    bench_scene(&self, bench_write_hills(&self, 513), measure);
    bench_scene(&self, bench_write_hills(&self, 4097), measure);
    return bench_end(&self);
}
