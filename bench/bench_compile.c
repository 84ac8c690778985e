/* What a pack saves at start-up, and what it costs to compile, beside Assimp and Embree. */
#include "bench/peer_baseline.h"
#include "bench/peers.h"

#define ROUNDS 3
#define OPENINGS 50
#define LARGE 1000000u

/* The best time to import and build; 0, with a remark, if the scene is not a model. */
static double time_peers(const char *scene, embree_build build)
{
    double best = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double seconds;
        embree_scene *embree = embree_from_model(scene, build, &seconds);
        if (!embree) {
            bench_remark("no comparison: Assimp reads only model files");
            return 0;
        }
        embree_free(embree);
        best = fmin(best, seconds);
    }
    return best;
}

typedef struct opening {
    const char *path;
    sp_ray ray;
    sp_hit hit;
} opening;

/* Each mapping is new, so the ray pays for every page that it touches. */
static void open_and_cast(void *context)
{
    opening *self = context;
    for (int i = 0; i < OPENINGS; i++) {
        sp_pack pack;
        sp_pack_map(&pack, self->path);
        sp_raycast(&pack, &self->ray, NULL, &self->hit);
        sp_pack_unmap(&pack);
    }
}

static void measure_start(bench *self, const char *scene)
{
    bench_pack compiled;
    bench_soup soup;
    if (!bench_compile(self, scene, BENCH_GEOMETRY_ONLY, &compiled))
        return;
    bool expanded = bench_expand(self, &compiled.pack, SP_TRAIT_COLLIDE, &soup);
    sp_pack_unmap(&compiled.pack);
    if (!expanded)
        return;
    sp_vec3 normal;
    sp_vec3 target = bench_surface_point(self, &soup, &normal);
    opening task = {.path = compiled.path,
                    .ray = sp_ray_between(sp_v3_add(target, normal), sp_v3_sub(target, normal))};
    bench_runner runner = {.run = open_and_cast, .context = &task};
    bench_race(&runner, 1, ROUNDS);
    if (task.hit.triangle == SP_NONE)
        bench_fail(self, "a ray aimed at a triangle missed");
    double seconds = runner.seconds / OPENINGS;
    bench_figure("map, cast one ray and unmap, warm", seconds * 1e6, "us");
    double peers = time_peers(scene, EMBREE_DEFAULT);
    if (peers > 0)
        bench_at_least("  faster than Assimp and Embree's default build", peers / seconds, "times",
                       200);
}

/* Compiles `repeats` times more, and keeps the quickest mean in `best`, which starts as zeros. */
static bool time_compiler(bench *self, const char *scene, int repeats, bench_pack *best,
                          double *triangle_count)
{
    bench_pack compiled = {0};
    double seconds = 0;
    for (int i = 0; i < repeats; i++) {
        if (!bench_compile(self, scene, BENCH_GEOMETRY_ONLY, &compiled))
            return false;
        seconds += compiled.seconds;
        *triangle_count = SP_COUNT(&compiled.pack, TRIANGLES);
        sp_pack_unmap(&compiled.pack);
    }
    compiled.seconds = seconds / repeats;
    if (best->seconds == 0 || compiled.seconds < best->seconds)
        *best = compiled;
    return true;
}

static void measure_compile(bench *self, const char *scene)
{
    const char *tenth = bench_generate(self, LARGE / 10);
    double large_count = 0;
    double small_count = 0;
    bench_pack large = {0};
    bench_pack small = {0};
    /* In turn, and in rounds of about the same length, so that a machine whose speed drifts favours
     * neither. */
    for (int round = 0; round < ROUNDS; round++)
        if (!time_compiler(self, scene, 1, &large, &large_count) ||
            !time_compiler(self, tenth, 10, &small, &small_count))
            return;
    bench_figure("triangles", large_count, "");
    bench_figure("compile, geometry only, one thread", large.seconds, "s");
    bench_at_most("  against Assimp and Embree's high-quality build",
                  large.seconds / time_peers(scene, EMBREE_HIGH_QUALITY), "times", 3);
    bench_pack baseline;
    if (baseline_compile(self, scene, &baseline)) {
        bench_at_most("  against the baseline", large.seconds / baseline.seconds, "times", 2);
        sp_pack_unmap(&baseline.pack);
    }
    bench_at_most("  against a tenth of the triangles", large.seconds / small.seconds, "times", 13);
    bench_at_most("  peak memory", large.memory / large_count, "bytes each", 600);
}

int main(int argc, char **argv)
{
    bench self = bench_begin(argv[0], "Compiling and opening");
    /* First, while this program is small: a child's peak memory starts from its parent's. */
    const char *large = bench_generate(&self, LARGE);
    bench_scene(&self, large, measure_compile);
    for (int i = 1; i < argc; i++)
        bench_scene(&self, argv[i], measure_start);
    if (argc == 1)
        bench_scene(&self, large, measure_start);
    return bench_end(&self);
}
