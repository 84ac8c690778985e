/* Levels of detail: their error and build time beside meshopt_simplify's, and the speed of vertex
 * splits. The peer gets the whole mesh, welded by position, with no attribute to hold it back. */
#include "bench/harness.h"
#include "scenepack/lod.h"
#include "tools/lodgen/lod.h"
#include "tools/lodgen/proximity.h"
#include "tools/scenedump/detail.h"

#include <meshoptimizer.h>

#define ERROR_SAMPLES 50000
#define ROUNDS 5
#define LARGE_COUNT 1000000

/* The merged geometry of a scene, for both simplifiers. */
typedef struct subject {
    sp_build input; /* holds `model` */
    sp_model model;
    sp_build output; /* holds `simplified`, and so `pack` */
    sp_model simplified;
    sp_pack pack;
    sp_lod_settings settings;

    sp_proximity_triangle *triangles;
    uint32_t triangle_count;
    sp_vec3 *points;
    size_t point_count;
    uint32_t *indices;
    uint32_t *peer_indices;
    size_t peer_count; /* of triangles: what to aim for, and then what it reached */
} subject;

static void run_stage(void *context)
{
    subject *self = context;
    sp_build_free(&self->output);
    self->output = (sp_build){0};
    self->simplified = (sp_model){0};
    for (size_t i = 0; i < self->model.sections.count; i++)
        sp_model_put_section(&self->output, &self->simplified, &self->model.sections.items[i]);
    sp_lod_stage(&self->output, &self->settings, &self->simplified);
    sp_model_view(&self->simplified, &self->pack);
}

static void run_peer(void *context)
{
    subject *self = context;
    self->peer_count =
        meshopt_simplify(self->peer_indices, self->indices, 3 * (size_t)self->triangle_count,
                         &self->points->x, self->point_count, sizeof(sp_vec3), 3 * self->peer_count,
                         1, 0, NULL) /
        3;
}

static void run_peer_to_a_tenth(void *context)
{
    subject *self = context;
    self->peer_count = self->triangle_count / 10;
    run_peer(self);
}

static sp_proximity_triangle *gather_level(bench *self, const sp_pack *pack, uint32_t level,
                                           uint32_t *count)
{
    SP_LIST(sp_proximity_triangle) all = {0};
    for (uint32_t chunk = 0; chunk < SP_ARRAY(pack, MESHES)[0].chunk_count; chunk++) {
        sp_detail_triangles found =
            sp_detail_gather(pack, 0, chunk, (sp_detail){.level = level}, &self->arena);
        sp_geometry geometry;
        sp_geometry_get(pack, found.geometry, &geometry);
        for (uint32_t i = 0; i < found.count; i++) {
            sp_proximity_triangle *triangle = SP_PUSH(&self->arena, all);
            for (int k = 0; k < 3; k++)
                triangle->corners[k] =
                    sp_v3_load(geometry.positions + 3 * found.items[i].vertex[k]);
        }
    }
    *count = (uint32_t)all.count;
    return all.items;
}

static bool load_subject(bench *self, const char *scene, subject *out)
{
    bench_pack compiled;
    if (!bench_compile(self, scene, BENCH_GEOMETRY_ONLY, &compiled))
        return false;
    sp_pack_unmap(&compiled.pack);
    if (sp_model_load(&out->input, compiled.path, &out->model) != SP_DONE) {
        bench_fail(self, "cannot load %s", compiled.path);
        return false;
    }
    sp_model_drop_stage(&out->input, &out->model, SP_DISK_STAGE_LOD);
    sp_model_view(&out->model, &out->pack);
    sp_settings defaults;
    sp_settings_defaults(&self->arena, &defaults);
    out->settings = defaults.lod;
    out->settings.progressive = true;

    out->triangles = gather_level(self, &out->pack, 0, &out->triangle_count);
    if (out->triangle_count < 100) {
        bench_remark("too little merged geometry to simplify");
        return false;
    }
    size_t corner_count = 3 * (size_t)out->triangle_count;
    out->indices = SP_NEW(&self->arena, uint32_t, corner_count);
    out->peer_indices = SP_NEW(&self->arena, uint32_t, corner_count);
    out->point_count = meshopt_generateVertexRemap(out->indices, NULL, corner_count, out->triangles,
                                                   corner_count, sizeof(sp_vec3));
    out->points = SP_NEW(&self->arena, sp_vec3, out->point_count);
    meshopt_remapVertexBuffer(out->points, out->triangles, corner_count, sizeof(sp_vec3),
                              out->indices);
    return true;
}

/* The mean squared distance to `to` from points spread evenly over `from`. */
static double mean_square(bench *self, const sp_proximity *from, sp_proximity *to)
{
    double total = 0;
    for (uint32_t i = 0; i < from->count; i++)
        total += sp_v3_length(sp_triangle_cross(from->triangles[i].corners));
    double sum = 0;
    double owed = 0;
    for (uint32_t i = 0; i < from->count; i++) {
        const sp_vec3 *corners = from->triangles[i].corners;
        owed += ERROR_SAMPLES * sp_v3_length(sp_triangle_cross(corners)) / total;
        while (owed >= 1) {
            sp_vec3 on_edge = sp_v3_lerp(corners[1], corners[2], bench_uniform(self, 0, 1));
            sp_vec3 point = sp_v3_lerp(corners[0], on_edge, sqrtf(bench_uniform(self, 0, 1)));
            double distance = sp_proximity_max_distance(to, point, 0);
            sum += distance * distance;
            owed--;
        }
    }
    return sum / ERROR_SAMPLES;
}

static double rms_error(bench *self, sp_proximity *original, const sp_proximity_triangle *triangles,
                        uint32_t count)
{
    sp_proximity level = sp_proximity_new(triangles, count, &self->arena);
    return sqrt((mean_square(self, original, &level) + mean_square(self, &level, original)) / 2);
}

static void measure_errors(bench *self, subject *mesh)
{
    sp_proximity original = sp_proximity_new(mesh->triangles, mesh->triangle_count, &self->arena);
    for (uint32_t level = 1; level <= mesh->settings.ratios.count; level++) {
        uint32_t count;
        sp_proximity_triangle *triangles = gather_level(self, &mesh->pack, level, &count);
        double ours = rms_error(self, &original, triangles, count);

        mesh->peer_count = count;
        run_peer(mesh);
        triangles = SP_NEW(&self->arena, sp_proximity_triangle, mesh->peer_count);
        for (size_t i = 0; i < 3 * mesh->peer_count; i++)
            triangles[i / 3].corners[i % 3] = mesh->points[mesh->peer_indices[i]];
        double theirs = rms_error(self, &original, triangles, (uint32_t)mesh->peer_count);

        bench_figure(sp_arena_format(&self->arena, "RMS error with %.1f%% of the triangles",
                                     100.0 * count / mesh->triangle_count),
                     1000 * ours, "mm");
        bench_at_most("  against meshopt_simplify", ours / theirs, "times", 1.5);
    }
}

/* Refines every chunk from its base mesh to level 0, one after another. */
static void measure_splits(bench *self, const sp_pack *pack)
{
    uint32_t chunk_count = SP_COUNT(pack, CHUNKS);
    sp_progressive **meshes = SP_NEW(&self->arena, sp_progressive *, chunk_count);
    uint32_t count = 0;
    for (uint32_t chunk = 0; chunk < chunk_count; chunk++) {
        size_t size = sp_progressive_size(pack, chunk);
        if (size > 0)
            sp_progressive_init(pack, chunk, sp_arena_alloc(&self->arena, size, 1), size,
                                &meshes[count++]);
    }

    double best = 0;
    for (int round = 0; round < ROUNDS && count > 0; round++) {
        double split_count = 0;
        double start = bench_seconds();
        for (uint32_t i = 0; i < count; i++) {
            sp_progressive_info info;
            sp_progressive_set_error(meshes[i], 0);
            sp_progressive_get_info(meshes[i], &info);
            split_count += info.split_count;
            if (info.triangle_count != info.max_triangles)
                bench_fail(self, "a progressive mesh stops short of level 0");
        }
        best = fmax(split_count / (bench_seconds() - start), best);
        for (uint32_t i = 0; i < count; i++)
            sp_progressive_set_triangles(meshes[i], 0);
    }
    bench_at_least("vertex splits", best / 1e6, "million/s", 5);
}

/* `tenth` is a smaller mesh of the same kind, or NULL. The two take turns, so that a change in the
 * machine's pace does not pass for a difference between them. */
static void measure_stage(bench *self, subject *mesh, subject *tenth)
{
    bench_runner runners[] = {
        {run_stage, mesh, 0}, {run_peer_to_a_tenth, mesh, 0}, {run_stage, tenth, 0}};
    bench_race(runners, tenth ? 3 : 2, ROUNDS);
    bench_figure("triangles", mesh->triangle_count, "");
    bench_figure("levels and progressive meshes", runners[0].seconds, "s");
    const char *label = "  against meshopt_simplify to 10%";
    double times = runners[0].seconds / runners[1].seconds;
    if (mesh->triangle_count >= LARGE_COUNT)
        bench_at_most(label, times, "times", 4);
    else
        bench_figure(label, times, "times");
    if (tenth)
        bench_at_most("  against a tenth of the triangles", runners[0].seconds / runners[2].seconds,
                      "times", 14);
    measure_errors(self, mesh);
    measure_splits(self, &mesh->pack);
}

static void free_subject(subject *mesh)
{
    sp_build_free(&mesh->output);
    sp_build_free(&mesh->input);
}

static void measure(bench *self, const char *scene)
{
    subject mesh = {0};
    if (load_subject(self, scene, &mesh))
        measure_stage(self, &mesh, NULL);
    free_subject(&mesh);
}

static void measure_with_scaling(bench *self, const char *scene)
{
    subject mesh = {0};
    subject tenth = {0};
    if (load_subject(self, scene, &mesh) &&
        load_subject(self, bench_generate(self, LARGE_COUNT / 10), &tenth))
        measure_stage(self, &mesh, &tenth);
    free_subject(&mesh);
    free_subject(&tenth);
}

int main(int argc, char **argv)
{
    bench self = bench_begin(argv[0], "Levels of detail");
    for (int i = 1; i < argc; i++)
        bench_scene(&self, argv[i], measure);
    bench_scene(&self, bench_generate(&self, LARGE_COUNT), measure_with_scaling);
    return bench_end(&self);
}
