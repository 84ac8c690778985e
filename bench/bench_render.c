/* The viewer's whole frame, with every method of culling and with the frustum alone.
 *
 * Eyes stand on random floors, indoors if the scene has an indoors. */
#include "bench/viewer.h"

#include "tools/sceneview/viewpoint.h"

enum { WIDTH = 1280, HEIGHT = 720, EYES = 12, TRIES = 2000 };

#define EYE_HEIGHT 1.65f  /* metres */
#define MAX_CHANGED 0.001 /* the share of pixels that culling may change */

typedef struct totals {
    double seconds, triangles, draws;
} totals;

static sp_viewpoint random_viewpoint(bench *self, const sp_pack_set *set)
{
    sp_viewpoint found = sp_viewpoint_suggest(set, 0, SP_DEFAULT_FOV, (float)WIDTH / HEIGHT);
    sp_vec3 up = sp_v3(0, 1, 0);
    for (int i = 0; i < TRIES; i++) {
        sp_vec3 share =
            sp_v3(bench_uniform(self, 0, 1), bench_uniform(self, 0, 1), bench_uniform(self, 0, 1));
        sp_vec3 point = sp_v3_add(set->bounds.low, sp_v3_mul(share, sp_box_extent(set->bounds)));
        sp_pack_set_hit floor = sp_pack_set_raycast(
            set, (sp_ray){point, sp_v3_negate(up), INFINITY, 0}, SP_TRAIT_DRAW, 0);
        sp_pack_set_hit ceiling =
            sp_pack_set_raycast(set, (sp_ray){point, up, INFINITY, 0}, SP_TRAIT_DRAW, 0);
        if (!floor.pack || floor.hit.back || !ceiling.pack || ceiling.hit.back ||
            floor.hit.distance + ceiling.hit.distance < 1.2f * EYE_HEIGHT)
            continue;
        float heading = bench_uniform(self, 0, 2 * SP_PI);
        found.eye = sp_v3_add_scaled(floor.hit.position, up, EYE_HEIGHT);
        found.target = sp_v3_add(found.eye, sp_v3(sinf(heading), 0, cosf(heading)));
        found.up = up;
        break;
    }
    return found;
}

static sp_result draw(sp_device *device, const sp_pack_set *set, const sp_viewpoint *viewpoint,
                      sp_culling culling, uint32_t *pixels, totals *sum)
{
    sp_frame frame = {
        .area = {0, 0, WIDTH, HEIGHT},
        .view = sp_viewpoint_view(viewpoint, WIDTH, HEIGHT),
        .settings = {.culling = culling, .lod_error = 1, .lod = -1, .progressive = -1}};
    sp_device_fit_depth(device, set, &frame.view);
    frame.culling_view = frame.view;

    double started = bench_seconds();
    SP_TRY(sp_render_frame(device, set, &frame));
    device->gl.Finish();
    sum->seconds += bench_seconds() - started;
    sp_target_read(&device->gl, &device->target, pixels);
    sum->triangles += (double)frame.stats.triangles;
    sum->draws += frame.stats.draws;
    return SP_DONE;
}

static sp_result compare(bench *self, sp_device *device, sp_pack_set *set)
{
    double started = bench_seconds();
    SP_TRY(sp_pack_set_upload(set, device->renderer));
    bench_figure("upload", 1000 * (bench_seconds() - started), "ms");
    SP_TRY(sp_device_begin(set->build, device, &device->target,
                           (sp_target_format){WIDTH, HEIGHT, 1, false}));

    uint32_t *whole = SP_NEW(&self->arena, uint32_t, WIDTH * HEIGHT);
    uint32_t *culled = SP_NEW(&self->arena, uint32_t, WIDTH * HEIGHT);
    totals warming = {0};
    totals frustum = {0};
    totals all = {0};
    double changed = 0;
    for (int i = 0; i < EYES; i++) {
        sp_viewpoint viewpoint = random_viewpoint(self, set);
        SP_TRY(draw(device, set, &viewpoint, SP_CULLING_ALL, culled, &warming));
        SP_TRY(draw(device, set, &viewpoint, SP_CULLING_FRUSTUM, whole, &frustum));
        SP_TRY(draw(device, set, &viewpoint, SP_CULLING_ALL, culled, &all));
        for (int pixel = 0; pixel < WIDTH * HEIGHT; pixel++)
            changed += whole[pixel] != culled[pixel];
    }
    if (changed > MAX_CHANGED * EYES * WIDTH * HEIGHT)
        bench_fail(self, "culling changes %.0f pixels", changed);

    bench_remark("1280x720 on %s", (const char *)device->gl.GetString(GL_RENDERER));
    bench_figure("triangles, frustum alone", frustum.triangles / EYES, "");
    bench_figure("triangles, all methods", all.triangles / EYES, "");
    bench_figure("draw calls, all methods", all.draws / EYES, "");
    bench_figure("frame, frustum alone", 1000 * frustum.seconds / EYES, "ms");
    bench_figure("frame, all methods", 1000 * all.seconds / EYES, "ms");
    bench_figure("faster than the frustum alone", frustum.seconds / all.seconds, "times");
    return SP_DONE;
}

static void measure(bench *self, const char *scene)
{
    bench_view(self, scene, "--no-light", compare);
}

int main(int argc, char **argv)
{
    return bench_main(argc, argv, "Rendering", measure);
}
