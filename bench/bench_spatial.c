/* What the trees cost to store, and how fast the frustum, ranges, solids and the
 * broad phase are. Ranges are checked against the BVH. */
#include "bench/harness.h"
#include "runtime/core/base/triangle.h"
#include "scenepack/cull.h"
#include "scenepack/spatial.h"

#define VIEWS 200
#define POINTS 2000
#define LIST_ROOM (1u << 18)
#define RANGE_RADIUS 0.5f
#define CROWD 10000

typedef struct trial {
    bench *owner;
    const sp_pack *pack;
    sp_vec3 points[POINTS];
    sp_view views[VIEWS];
    void *scratch;
    sp_draw_list list;
    sp_box *boxes;
    uint64_t total; /* of whatever the last round counted */
} trial;

/* Near a corner of a random triangle of a random instance. */
static sp_vec3 point_near_geometry(bench *self, const sp_pack *pack)
{
    for (;;) {
        uint32_t count = SP_COUNT(pack, INSTANCES);
        const sp_disk_instance *instance =
            &SP_ARRAY(pack, INSTANCES)[(uint32_t)bench_uniform(self, 0, (float)count) % count];
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[instance->mesh];
        uint32_t triangle = (uint32_t)bench_uniform(self, 0, (float)mesh->triangle_count);
        sp_vec3 corners[3];
        if (triangle >= mesh->triangle_count ||
            !sp_pack_triangle_corners(pack, mesh->first_triangle + triangle, corners))
            continue;
        sp_transform transform = sp_transform_load(instance->transform);
        return sp_v3_add_scaled(sp_transform_point(&transform, corners[0]), bench_direction(self),
                                RANGE_RADIUS / 2);
    }
}

static void run_culls(void *context)
{
    trial *t = context;
    size_t size = sp_cull_scratch_size(t->pack);
    for (int i = 0; i < VIEWS; i++) {
        sp_lod_view lod = sp_view_lod(&t->views[i]);
        sp_cull_options options = sp_cull_defaults();
        options.lod = &lod;
        if (sp_cull(t->pack, NULL, &t->views[i], &options, t->scratch, size, &t->list) != SP_OK)
            bench_fail(t->owner, "a cull failed");
        t->total += t->list.instance_count;
    }
}

static void run_ranges(void *context)
{
    trial *t = context;
    for (int i = 0; i < POINTS; i++) {
        uint32_t count;
        sp_range_sphere(t->pack, t->points[i], RANGE_RADIUS, NULL, NULL, 0, &count);
        t->total += count;
    }
}

static void run_solids(void *context)
{
    trial *t = context;
    for (int i = 0; i < POINTS; i++) {
        uint32_t node;
        sp_solid_at(t->pack, t->points[i], NULL, &node);
        t->total += node != SP_NONE;
    }
}

static void run_broad_phase(void *context)
{
    trial *t = context;
    uint32_t count;
    sp_broad_phase(t->boxes, CROWD, t->scratch, sp_broad_phase_scratch_size(CROWD), NULL, 0,
                   &count);
    t->total = count;
}

static double best_seconds(void (*run)(void *), trial *t)
{
    bench_runner runner = {run, t, 0};
    bench_race(&runner, 1, 5);
    t->total = 0;
    run(t);
    return runner.seconds;
}

static uint64_t count_through_bvh(trial *t)
{
    sp_triangle *found = SP_NEW(&t->owner->arena, sp_triangle, LIST_ROOM);
    uint64_t total = 0;
    for (int i = 0; i < POINTS; i++) {
        sp_vec3 point = t->points[i];
        uint32_t count;
        sp_collect_triangles(t->pack, sp_box_grow((sp_box){point, point}, RANGE_RADIUS), NULL,
                             found, LIST_ROOM, &count);
        for (uint32_t k = 0; k < sp_min_u32(count, LIST_ROOM); k++)
            total += sp_v3_distance(sp_triangle_closest(found[k].corners, point, NULL), point) <=
                     RANGE_RADIUS;
    }
    return total;
}

static void measure_queries(bench *self, trial *t)
{
    for (int i = 0; i < POINTS; i++)
        t->points[i] = point_near_geometry(self, t->pack);
    for (int i = 0; i < VIEWS; i++) {
        sp_vec3 target =
            sp_v3_add(t->points[i], sp_v3_mul(bench_direction(self), sp_v3(1, 0.2f, 1)));
        t->views[i] = sp_view_perspective(t->points[i], target, sp_v3(0, 1, 0), 60, 1920, 1080);
    }
    t->scratch = sp_arena_alloc(&self->arena, sp_cull_scratch_size(t->pack), 1);
    t->list = (sp_draw_list){.batches = SP_NEW(&self->arena, sp_batch, LIST_ROOM),
                             .ranges = SP_NEW(&self->arena, sp_draw_range, LIST_ROOM),
                             .instances = SP_NEW(&self->arena, sp_draw_instance, LIST_ROOM),
                             .batch_capacity = LIST_ROOM,
                             .range_capacity = LIST_ROOM,
                             .instance_capacity = LIST_ROOM};
    bench_figure("cull into batches", best_seconds(run_culls, t) / VIEWS * 1e3, "ms");
    bench_figure("  instances kept", (double)t->total / VIEWS, "");
    bench_figure("sphere range of 0.5 m", best_seconds(run_ranges, t) / POINTS * 1e6, "us");
    bench_figure("  triangles found", (double)t->total / POINTS, "");
    /* A mirrored triangle's corners come in another order, which rounds a few borderline cases. */
    if (fabs((double)count_through_bvh(t) - (double)t->total) > 1e-4 * (double)t->total)
        bench_fail(self, "the octree and the BVH find different triangles");
    bench_figure("inside or outside", best_seconds(run_solids, t) / POINTS * 1e6, "us");

    t->boxes = SP_NEW(&self->arena, sp_box, CROWD);
    for (int i = 0; i < CROWD; i++) {
        sp_vec3 center = {bench_uniform(self, 0, 100), bench_uniform(self, 0, 4),
                          bench_uniform(self, 0, 100)};
        t->boxes[i] = sp_box_grow((sp_box){center, center}, bench_uniform(self, 0.2f, 0.8f));
    }
    t->scratch = sp_arena_alloc(&self->arena, sp_broad_phase_scratch_size(CROWD), 1);
    bench_figure("broad phase, 10,000 boxes", best_seconds(run_broad_phase, t) * 1e3, "ms");
    bench_figure("  pairs found", (double)t->total, "");
}

static void measure(bench *self, const char *scene)
{
    bench_pack compiled;
    if (!bench_compile(self, scene, BENCH_GEOMETRY_ONLY, &compiled))
        return;
    double size = 0;
    for (uint32_t kind = SP_SECTION_SORTED_CORNERS; kind <= SP_SECTION_SOLID_NODES; kind++)
        size += (double)compiled.pack.private_count[kind] * sp_section_stride(kind);
    bench_figure("volumes, octrees and BSP trees", size / 1e3, "kB");

    trial *t = SP_NEW(&self->arena, trial, 1);
    t->owner = self;
    t->pack = &compiled.pack;
    if (SP_COUNT(t->pack, CORNERS))
        measure_queries(self, t);
    sp_pack_unmap(&compiled.pack);
}

int main(int argc, char **argv)
{
    return bench_main(argc, argv, "Culling and spatial queries", measure);
}
