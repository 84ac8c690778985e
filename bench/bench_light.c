/* The unwrapper, the baker and the probes. `make bench-cycles` sets the baker beside Cycles. */
#include "bench/harness.h"

#include "tools/common/base/os.h"
#include "tools/scenec/light/path.h"

#include <cjson/cJSON.h>

#define PATH_COUNT 300000u
#define PATHS_PER_POINT 16u
#define POINT_COUNT 20000u
#define ROUNDS 3

#define ERROR_TEXEL_BUDGET 400000u
#define CONVERGED "-j 2 --set light.samples=4096 --set light.denoise=false"
#define DARK_SHARE 0.05f /* of the typical light */

typedef struct timed_bake {
    bench_pack compiled;
    double unwrap_seconds, light_seconds; /* by the clock on the wall */
} timed_bake;

static bool run_bake(bench *self, const char *scene, const char *flags, timed_bake *out)
{
    *out = (timed_bake){0};
    const char *path = sp_arena_format(&self->arena, "%s/report.json", self->folder);
    flags = sp_arena_format(&self->arena, "--no-vis --no-lod --report %s %s", path, flags);
    sp_bytes text = {0};
    if (!bench_compile(self, scene, flags, &out->compiled))
        return false;
    sp_os_read(&self->arena, path, &text);
    cJSON *report = cJSON_ParseWithLength((const char *)text.data, text.size);
    const cJSON *asset = cJSON_GetArrayItem(cJSON_GetObjectItem(report, "assets"), 0);
    const cJSON *stages = cJSON_GetObjectItem(asset, "stages");
    for (const cJSON *stage = stages ? stages->child : NULL; stage; stage = stage->next) {
        const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(stage, "name"));
        double seconds = cJSON_GetNumberValue(cJSON_GetObjectItem(stage, "seconds"));
        if (strcmp(name, "unwrap") == 0)
            out->unwrap_seconds = seconds;
        if (strcmp(name, "light") == 0)
            out->light_seconds = seconds;
    }
    cJSON_Delete(report);
    return true;
}

typedef struct workload {
    sp_tracer tracer;
    sp_shading_point *points;
    float sum; /* keeps the work from being optimised away */
} workload;

static void trace_whole_paths(void *context)
{
    workload *work = context;
    sp_path_rules rules = {.tracer = &work->tracer, .bounces = 4};
    for (uint32_t i = 0; i < PATH_COUNT / PATHS_PER_POINT; i++) {
        const sp_shading_point *point = &work->points[i];
        sp_frame frame = sp_frame_around(point->normal);
        sp_sampler sampler = sp_sampler_seeded(i);
        for (; sampler.index < PATHS_PER_POINT; sampler.index++) {
            sp_ray ray = {point->position,
                          sp_on_hemisphere(&frame, sp_sampler_2d(&sampler, SP_DIM_DIRECTION)),
                          INFINITY, 0};
            sp_hit hit;
            sp_paths_cast(&work->tracer, &ray, 1, &hit);
            work->sum +=
                sp_path_follow(&rules, point, 1, ray.direction, &hit, SP_NONE, &sampler).radiance.y;
        }
    }
}

static void ask_probes(void *context)
{
    workload *work = context;
    for (uint32_t i = 0; i < POINT_COUNT; i++) {
        sp_harmonics light;
        const sp_shading_point *point = &work->points[i];
        sp_light_at_point(work->tracer.pack, sp_v3_add_scaled(point->position, point->normal, 0.3f),
                          SP_NONE, &light);
        work->sum += light.terms[0][1];
    }
}

static void measure_queries(bench *self, const sp_pack *pack)
{
    bench_soup soup;
    if (!bench_expand(self, pack, SP_TRAIT_DRAW, &soup))
        return;
    sp_build build = {0};
    workload work = {.points = SP_NEW(&self->arena, sp_shading_point, POINT_COUNT)};
    sp_tracer_init(&build, &self->arena, pack, NULL, &work.tracer);
    for (uint32_t i = 0; i < POINT_COUNT; i++) {
        sp_shading_point *point = &work.points[i];
        sp_vec3 position = bench_surface_point(self, &soup, &point->normal);
        point->position = sp_v3_add_scaled(position, point->normal,
                                           sp_ray_offset(&work.tracer.surfaces, position));
    }
    bench_runner runners[] = {{trace_whole_paths, &work, 0}, {ask_probes, &work, 0}};
    bench_race(runners, SP_LENGTH(runners), ROUNDS);
    if (!isfinite(work.sum))
        bench_fail(self, "some light is not a number");
    bench_figure("whole paths of 4 bounces, untextured", PATH_COUNT / runners[0].seconds,
                 "a second");
    bench_figure("sp_light_at_point", runners[1].seconds / POINT_COUNT * 1e6, "us");
    sp_build_free(&build);
}

/* One thread and two take turns, so that a change in the machine's pace meets both. */
static bool measure_draft(bench *self, const char *scene)
{
    static const char *const flags[2] = {"--preset draft", "--preset draft -j 2"};
    double best[2] = {INFINITY, INFINITY};
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        timed_bake bake;
        if (!run_bake(self, scene, flags[turn % 2], &bake))
            return false;
        sp_pack_unmap(&bake.compiled.pack);
        best[turn % 2] = fmin(bake.light_seconds, best[turn % 2]);
    }
    bench_at_most("draft: light stage, two threads", best[1], "s", 10);
    bench_at_least("  against one thread", best[0] / best[1], "times", 1.8);
    return true;
}

/* ---- Error against a converged bake ---- */

static bool bake_coarsely(bench *self, const char *scene, const char *more, timed_bake *bake)
{
    return run_bake(self, scene,
                    sp_arena_format(&self->arena,
                                    "--set light.texel_budget=%u --set light.probe_budget=128 %s",
                                    ERROR_TEXEL_BUDGET, more),
                    bake);
}

/* The luminance that is drawn at each ray's end, or -1 where there is none. */
static float *read_light(bench *self, const sp_pack *pack, const sp_ray *rays)
{
    float *lux = SP_NEW(&self->arena, float, POINT_COUNT);
    sp_query_options drawn = sp_query_defaults();
    drawn.flags = SP_QUERY_AS_DRAWN;
    drawn.traits = SP_TRAIT_DRAW | SP_TRAIT_LIGHTMAP;
    for (uint32_t i = 0; i < POINT_COUNT; i++) {
        sp_hit hit;
        float color[3];
        bool found = sp_raycast(pack, &rays[i], &drawn, &hit) == SP_OK && hit.triangle != SP_NONE &&
                     sp_light_on_surface(pack, &hit, color) == SP_OK;
        lux[i] = found ? sp_luminance(sp_v3_load(color)) : -1;
    }
    return lux;
}

/* The mean relative error in percent. `dark` keeps black corners from deciding it. */
static double mean_error(const float *lux, const float *truth, float dark)
{
    double sum = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < POINT_COUNT; i++) {
        if (truth[i] > 0 && lux[i] >= 0) {
            sum += fabsf(lux[i] - truth[i]) / (truth[i] + dark);
            count++;
        }
    }
    return 100 * sum / sp_max_u32(count, 1);
}

/* A converged bake at full density would take an hour, so all of these are coarse. The rows pair
 * each error with its processor time, and two bakers compare at the rows of equal time. */
static void measure_error(bench *self, const char *scene)
{
    timed_bake bake;
    bench_soup soup;
    if (!bake_coarsely(self, scene, CONVERGED, &bake))
        return;
    sp_lightmap map;
    if (sp_lightmap_get(&bake.compiled.pack, &map) != SP_OK ||
        !bench_expand(self, &bake.compiled.pack, SP_TRAIT_DRAW | SP_TRAIT_LIGHTMAP, &soup)) {
        sp_pack_unmap(&bake.compiled.pack);
        return;
    }
    sp_ray *rays = SP_NEW(&self->arena, sp_ray, POINT_COUNT);
    for (uint32_t i = 0; i < POINT_COUNT; i++) {
        const float height = 0.002f; /* metres */
        sp_vec3 normal;
        sp_vec3 point = bench_surface_point(self, &soup, &normal);
        rays[i] =
            (sp_ray){sp_v3_add_scaled(point, normal, height), sp_v3_negate(normal), 2 * height, 0};
    }
    const float *truth = read_light(self, &bake.compiled.pack, rays);
    bench_figure("coarse and converged: processor time", bake.compiled.seconds, "s");
    sp_pack_unmap(&bake.compiled.pack);

    static const char *const rungs[] = {"samples=16", "samples=128", "denoise=false",
                                        "samples=512"};
    double errors[SP_LENGTH(rungs)];
    for (size_t i = 0; i < SP_LENGTH(rungs); i++) {
        if (!bake_coarsely(self, scene, sp_arena_format(&self->arena, "--set light.%s", rungs[i]),
                           &bake))
            return;
        errors[i] = mean_error(read_light(self, &bake.compiled.pack, rays), truth,
                               DARK_SHARE * map.typical);
        bench_figure(sp_arena_format(&self->arena, "  %s: processor time", rungs[i]),
                     bake.compiled.seconds, "s");
        bench_figure("    mean error", errors[i], "%");
        sp_pack_unmap(&bake.compiled.pack);
    }
    bench_at_most("  default error with the denoiser, over without",
                  errors[1] / fmax(errors[2], 1e-9), "times", 1);
}

static void measure(bench *self, const char *scene)
{
    timed_bake two;
    if (!measure_draft(self, scene) || !run_bake(self, scene, "-j 2", &two))
        return;
    bench_at_most("default: light stage, two threads", two.light_seconds, "s", 120);
    bench_figure("  processor time of the whole compile", two.compiled.seconds, "s");
    bench_figure("  peak memory", two.compiled.memory / 1e6, "MB");
    bench_figure("  unwrapping and packing", two.unwrap_seconds, "s");
    sp_lightmap lightmap;
    if (sp_lightmap_get(&two.compiled.pack, &lightmap) == SP_OK) {
        bench_figure("  texels a metre", lightmap.texels_per_metre, "");
        bench_figure("  atlas coverage", 100 * lightmap.coverage, "%");
    }
    measure_queries(self, &two.compiled.pack);
    sp_pack_unmap(&two.compiled.pack);
    measure_error(self, scene);
}

int main(int argc, char **argv)
{
    return bench_main(argc, argv, "Baked light", measure);
}
