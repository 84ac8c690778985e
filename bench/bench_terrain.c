/* Compiling terrain, choosing its patches, and rays: on 4097 x 4097 generated samples that are
 * rough at every scale, and on any scene file that has terrain. */
#include "bench/harness.h"
#include "bench/hills.h"

#include "scenepack/terrain.h"
#include "tools/common/base/text.h"

enum { SIDE = 4097, VIEW_COUNT = 200, RAY_COUNT = 200000, MAX_PATCHES = 1 << 16 };

static sp_vec3 point_over(bench *self, const sp_terrain *terrain, float clearance)
{
    float x = bench_uniform(self, terrain->bounds.low.x, terrain->bounds.high.x);
    float z = bench_uniform(self, terrain->bounds.low.z, terrain->bounds.high.z);
    return sp_v3_add(sp_terrain_ground(terrain, sp_v3(x, 0, z), NULL), sp_v3(0, clearance, 0));
}

static void measure_selection(bench *self, const sp_pack *pack, const sp_terrain *terrain)
{
    sp_terrain_patch *patches = SP_NEW(&self->arena, sp_terrain_patch, MAX_PATCHES);
    double total = 0;
    double slowest = 0;
    double patch_count = 0;
    for (int i = 0; i < VIEW_COUNT; i++) {
        sp_view view =
            sp_view_perspective(point_over(self, terrain, i % 2 ? 2 : 500),
                                sp_box_center(terrain->bounds), sp_v3(0, 1, 0), 60, 1920, 1080);
        sp_lod_view lod = sp_view_lod(&view);
        sp_cull_options options = sp_cull_defaults();
        options.lod = &lod;
        uint32_t count = 0;
        double best = INFINITY;
        for (int round = 0; round < 3; round++) {
            double started = bench_seconds();
            if (sp_terrain_select(pack, &view, &options, patches, MAX_PATCHES, &count) != SP_OK)
                bench_fail(self, "the patches do not fit");
            best = fmin(best, bench_seconds() - started);
        }
        total += best;
        slowest = fmax(slowest, best);
        patch_count += count;
    }
    bench_figure("patches at 1080p and 1 pixel", patch_count / VIEW_COUNT, "");
    bench_at_most("choosing them, mean", 1e3 * total / VIEW_COUNT, "ms", 0.3);
    bench_figure("choosing them, slowest view", 1e3 * slowest, "ms");
}

static void measure_rays(bench *self, const sp_pack *pack, const sp_terrain *terrain)
{
    sp_ray *rays = SP_NEW(&self->arena, sp_ray, RAY_COUNT);
    for (int i = 0; i < RAY_COUNT; i++) {
        rays[i] = (sp_ray){.origin = point_over(self, terrain, 2), .max_distance = INFINITY};
        rays[i].direction = bench_direction(self);
    }
    double started = bench_seconds();
    for (int i = 0; i < RAY_COUNT; i++) {
        sp_hit hit;
        sp_raycast(pack, &rays[i], NULL, &hit);
        if (hit.triangle != SP_NONE &&
            sp_v3_distance(hit.position, sp_terrain_ground(terrain, hit.position, NULL)) > 0.1f)
            bench_fail(self, "ray %d stops off the ground", i);
    }
    bench_figure("random rays from 2 m up", RAY_COUNT / (bench_seconds() - started) / 1e6, "M/s");
}

static void measure(bench *self, const char *scene)
{
    bench_pack compiled;
    sp_terrain terrain;
    if (!bench_compile(self, scene, BENCH_GEOMETRY_ONLY, &compiled))
        return;
    if (sp_terrain_get(&compiled.pack, &terrain) == SP_OK) {
        bench_figure("compiling", compiled.seconds, "s");
        bench_at_most("size", (double)compiled.pack.private_size / terrain.columns / terrain.rows,
                      "bytes a sample", 6);
        measure_selection(self, &compiled.pack, &terrain);
        measure_rays(self, &compiled.pack, &terrain);
    }
    sp_pack_unmap(&compiled.pack);
}

int main(int argc, char **argv)
{

    bench self = bench_begin(argv[0], "Terrain");
    bench_scene(&self, bench_write_hills(&self, SIDE), measure);
    for (int i = 1; i < argc; i++)
        if (sp_text_ends_with(argv[i], ".json"))
            bench_scene(&self, argv[i], measure);
    return bench_end(&self);
}
