/* Rays and sweeps beside Embree and Bullet, on the given scenes and one of a million triangles.
 *
 * Rays start just in front of points spread evenly over the surface. Closest-hit rays go in any
 * direction, and any-hit rays to another such point. Capsules start clear of everything, a little
 * above a floor, and move half a metre in any direction. Every query uses the default options. */
#include "bench/harness.h"
#include "bench/peers.h"
#include "runtime/core/collide/query.h"

#define RAY_COUNT 200000u
#define BULLET_RAY_COUNT 20000u
#define SWEEP_COUNT 5000u
#define SWEEP_LENGTH 0.5f
#define WALK_TICKS 20
#define ROUNDS 5

/* Metres, and the more for each metre of the scene's size, where floats get coarse. A peer's ray
 * differs by more only where it slips through an edge, which may happen to this share of them. */
#define AGREEMENT 0.005f
#define AGREEMENT_PER_METRE 1e-5f
#define RAYS_THAT_MAY_DIFFER 0.002

/* The same questions, for whoever runs them. */
typedef struct job {
    sp_pack pack;
    float size; /* across the scene */
    float tolerance;
    const embree_scene *embree;
    const bullet_scene *bullet;
    sp_ray *rays; /* a sweep's move is its ray's direction */
    sp_shape *shapes;
    float *answers;
    uint32_t count;
} job;

/* Defines a runner that answers each question, as `self->rays[i]`, with `answer`. */
#define RUNNER(name, answer)                                                                       \
    static void name(void *context)                                                                \
    {                                                                                              \
        const job *self = context;                                                                 \
        for (uint32_t i = 0; i < self->count; i++)                                                 \
            self->answers[i] = (answer);                                                           \
    }

static float our_raycast(const sp_pack *pack, const sp_ray *ray)
{
    sp_hit hit;
    sp_status status = sp_raycast(pack, ray, NULL, &hit);
    return status != SP_OK ? NAN : hit.triangle == SP_NONE ? INFINITY : hit.distance;
}

static float our_raycast_any(const sp_pack *pack, const sp_ray *ray)
{
    bool blocked;
    return sp_raycast_any(pack, ray, NULL, &blocked) == SP_OK ? (float)blocked : NAN;
}

static float our_sweep(const sp_pack *pack, const sp_shape *shape, sp_vec3 move)
{
    sp_contact contact;
    return sp_sweep(pack, shape, move, NULL, &contact) == SP_OK ? contact.fraction : NAN;
}

static float our_walk(const sp_pack *pack, const sp_shape *shape, sp_vec3 move)
{
    sp_character character = {.position = shape->center};
    character.position.y -= shape->half_axes[0].y + shape->radius;
    for (int tick = 0; tick < WALK_TICKS; tick++)
        sp_character_move(pack, &character, sp_v3_scale(move, 10), 1.0f / 60, NULL);
    return character.position.y;
}

RUNNER(run_closest, our_raycast(&self->pack, &self->rays[i]))
RUNNER(run_closest_embree, embree_raycast(self->embree, &self->rays[i]))
RUNNER(run_closest_bullet, bullet_raycast(self->bullet, &self->rays[i]))
RUNNER(run_any, our_raycast_any(&self->pack, &self->rays[i]))
RUNNER(run_any_embree, embree_raycast_any(self->embree, &self->rays[i]))
RUNNER(run_sweep, our_sweep(&self->pack, &self->shapes[i], self->rays[i].direction))
RUNNER(run_sweep_bullet, bullet_sweep(self->bullet, &self->shapes[i], self->rays[i].direction))
RUNNER(run_walk, our_walk(&self->pack, &self->shapes[i], self->rays[i].direction))

/* A runner with its own copy of the job, and its own answers. */
static bench_runner enter(bench *self, void (*run)(void *), const job *shared, uint32_t count)
{
    job *own = sp_arena_copy(&self->arena, shared, 1, sizeof *shared);
    own->answers = SP_NEW(&self->arena, float, count);
    own->count = count;
    return (bench_runner){.run = run, .context = own};
}

/* In millions a second. */
static double rate(const bench_runner *runner)
{
    return ((const job *)runner->context)->count / runner->seconds / 1e6;
}

static void compare(bench *self, const char *peer, const bench_runner *ours,
                    const bench_runner *theirs, float tolerance, double allowed_share)
{
    const job *a = ours->context;
    const job *b = theirs->context;
    uint32_t differing = 0;
    for (uint32_t i = 0; i < b->count; i++)
        differing +=
            a->answers[i] != b->answers[i] && !(fabsf(a->answers[i] - b->answers[i]) <= tolerance);
    if (differing > allowed_share * b->count)
        bench_fail(self, "%u of %u answers differ from %s", differing, b->count, peer);
    else if (tolerance > 0)
        bench_remark("  %u of %u answers differ from %s", differing, b->count, peer);
}

static sp_vec3 point_in_front(bench *self, const bench_soup *soup)
{
    sp_vec3 normal;
    sp_vec3 point = bench_surface_point(self, soup, &normal);
    return sp_v3_add_scaled(point, normal, bench_uniform(self, 0.01f, 0.5f));
}

static void measure_closest(bench *self, job *shared, const bench_soup *soup)
{
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        shared->rays[i] =
            (sp_ray){.origin = point_in_front(self, soup), .max_distance = shared->size + 1};
        shared->rays[i].direction = bench_direction(self);
    }
    enum { OURS, EMBREE, FOUR_LANES, ONE_LANE, BULLET };
    bench_runner runners[] = {enter(self, run_closest, shared, RAY_COUNT),
                              enter(self, run_closest_embree, shared, RAY_COUNT),
                              enter(self, run_closest, shared, RAY_COUNT),
                              enter(self, run_closest, shared, RAY_COUNT),
                              enter(self, run_closest_bullet, shared, BULLET_RAY_COUNT)};
    ((job *)runners[FOUR_LANES].context)->pack.private_features &= SP_FEATURE_SIMD4;
    ((job *)runners[ONE_LANE].context)->pack.private_features = 0;
    bench_race(runners, SP_LENGTH(runners), ROUNDS);

    const bench_runner *ours = &runners[OURS];
    bench_figure("closest-hit rays", rate(ours), "million/s");
    bench_figure("  on the four-lane path", rate(&runners[FOUR_LANES]), "million/s");
    compare(self, "the four-lane path's", ours, &runners[FOUR_LANES], 0, 0);
    bench_figure("  on the scalar path", rate(&runners[ONE_LANE]), "million/s");
    compare(self, "the scalar path's", ours, &runners[ONE_LANE], 0, 0);
    bench_at_least("  against Embree (high quality, robust)", rate(ours) / rate(&runners[EMBREE]),
                   "times", 0.8);
    compare(self, "Embree's", ours, &runners[EMBREE], shared->tolerance, RAYS_THAT_MAY_DIFFER);
    bench_at_least("  against Bullet", rate(ours) / rate(&runners[BULLET]), "times", 8);
    compare(self, "Bullet's", ours, &runners[BULLET], shared->tolerance, RAYS_THAT_MAY_DIFFER);
}

static void measure_any(bench *self, job *shared, const bench_soup *soup)
{
    for (uint32_t i = 0; i < RAY_COUNT; i++)
        shared->rays[i] = sp_ray_between(shared->rays[i].origin, point_in_front(self, soup));
    bench_runner runners[] = {enter(self, run_any, shared, RAY_COUNT),
                              enter(self, run_any_embree, shared, RAY_COUNT)};
    bench_race(runners, SP_LENGTH(runners), ROUNDS);
    bench_figure("any-hit rays", rate(&runners[0]), "million/s");
    bench_at_least("  against Embree (high quality, robust)", rate(&runners[0]) / rate(&runners[1]),
                   "times", 0.7);
    compare(self, "Embree's", &runners[0], &runners[1], shared->tolerance, RAYS_THAT_MAY_DIFFER);
}

/* Returns how many capsules there was room for. */
static uint32_t place_capsules(bench *self, job *shared, const bench_soup *soup)
{
    const sp_character_options person = sp_character_defaults();
    uint32_t count = 0;
    for (uint32_t tries = 0; tries < 100 * SWEEP_COUNT && count < SWEEP_COUNT; tries++) {
        sp_vec3 normal;
        sp_vec3 feet = bench_surface_point(self, soup, &normal);
        if (normal.y < cosf(sp_radians(person.max_slope)))
            continue;
        feet.y += bench_uniform(self, 0.02f, 0.2f);
        sp_shape capsule = sp_shape_capsule(
            sp_v3(feet.x, feet.y + person.radius, feet.z),
            sp_v3(feet.x, feet.y + person.height - person.radius, feet.z), person.radius);
        uint32_t overlaps;
        if (sp_overlap(&shared->pack, &capsule, NULL, NULL, 0, &overlaps) != SP_OK)
            continue;
        shared->shapes[count] = capsule;
        shared->rays[count++].direction = sp_v3_scale(bench_direction(self), SWEEP_LENGTH);
    }
    return count;
}

/* The room around a capsule part of the way through its move, by closest points along its axis. */
static float capsule_gap(const job *sweeps, uint32_t index, float fraction)
{
    const sp_shape *capsule = &sweeps->shapes[index];
    sp_vec3 center = sp_v3_add_scaled(capsule->center, sweeps->rays[index].direction, fraction);
    float gap = INFINITY;
    for (int i = -20; i <= 20; i++) {
        sp_hit nearest;
        sp_closest_point(&sweeps->pack,
                         sp_v3_add_scaled(center, capsule->half_axes[0], (float)i / 20), INFINITY,
                         NULL, &nearest);
        gap = sp_min(gap, nearest.distance - capsule->radius);
    }
    return gap;
}

/* Bullet stops short of a graze and sinks into very large triangles, so where it differs the gap
 * is measured: ours must be clear at either fraction up to its own, and touch there. */
static void referee_sweeps(bench *self, const job *ours, const job *theirs)
{
    float tolerance = AGREEMENT + FLT_EPSILON * ours->size;
    uint32_t differing = 0;
    uint32_t wrong = 0;
    for (uint32_t i = 0; i < ours->count; i++) {
        float fraction = ours->answers[i];
        if (fabsf(fraction - theirs->answers[i]) * SWEEP_LENGTH <= tolerance)
            continue;
        float gap = capsule_gap(ours, i, fraction);
        float earlier_gap = capsule_gap(ours, i, sp_min(fraction, theirs->answers[i]));
        differing++;
        wrong += !(sp_min(gap, earlier_gap) >= -tolerance && (fraction == 1 || gap <= tolerance));
    }
    if (wrong)
        bench_fail(self, "%u of %u sweeps end in a surface, or short of one", wrong, ours->count);
    else
        bench_remark("  %u of %u answers differ from Bullet's; closest points bear ours out",
                     differing, ours->count);
}

static void measure_sweeps(bench *self, job *shared, const bench_soup *soup)
{
    uint32_t count = place_capsules(self, shared, soup);
    if (count == 0) {
        bench_remark("no floor has room for a capsule");
        return;
    }
    bench_runner runners[] = {enter(self, run_sweep, shared, count),
                              enter(self, run_sweep_bullet, shared, count),
                              enter(self, run_walk, shared, (count + 9) / 10)};
    bench_race(runners, SP_LENGTH(runners), ROUNDS);
    bench_figure("half-metre capsule sweep", 1 / rate(&runners[0]), "us");
    bench_at_least("  against Bullet", rate(&runners[0]) / rate(&runners[1]), "times", 6);
    referee_sweeps(self, runners[0].context, runners[1].context);
    bench_figure("one tick of the character", 1 / rate(&runners[2]) / WALK_TICKS, "us");
}

static void measure_size(const sp_pack *pack)
{
    static const uint32_t kinds[] = {SP_QUERY_READS};
    double size = 0;
    for (size_t i = 0; i < SP_LENGTH(kinds); i++)
        size += (double)pack->private_count[kinds[i]] * sp_section_stride(kinds[i]);
    bench_figure("stored triangles", SP_COUNT(pack, TRIANGLES), "");
    bench_at_most("the BVH and all that it reads", size / SP_COUNT(pack, TRIANGLES), "bytes each",
                  64);
}

static void measure(bench *self, const char *scene)
{
    bench_pack compiled;
    bench_soup soup;
    if (!bench_compile(self, scene, BENCH_GEOMETRY_ONLY, &compiled))
        return;
    if (bench_expand(self, &compiled.pack, SP_TRAIT_COLLIDE, &soup)) {
        embree_scene *embree =
            embree_from_corners(soup.triangles[0], soup.count, EMBREE_HIGH_QUALITY_ROBUST);
        bullet_scene *bullet = bullet_from_corners(soup.triangles[0], soup.count);
        sp_pack_info info;
        sp_pack_get_info(&compiled.pack, &info);
        float size = sp_v3_length(sp_box_extent(info.bounds));
        job shared = {.pack = compiled.pack,
                      .size = size,
                      .tolerance = AGREEMENT + AGREEMENT_PER_METRE * size,
                      .embree = embree,
                      .bullet = bullet,
                      .rays = SP_NEW(&self->arena, sp_ray, RAY_COUNT),
                      .shapes = SP_NEW(&self->arena, sp_shape, SWEEP_COUNT)};
        /* The peers are given only the meshes. */
        shared.pack.private_count[SP_SECTION_TERRAIN] = 0;
        shared.pack.private_count[SP_SECTION_TERRAIN_HEIGHTS] = 0;
        shared.pack.private_count[SP_SECTION_TERRAIN_NODES] = 0;
        measure_size(&shared.pack);
        measure_closest(self, &shared, &soup);
        measure_any(self, &shared, &soup);
        measure_sweeps(self, &shared, &soup);
        bullet_free(bullet);
        embree_free(embree);
    }
    sp_pack_unmap(&compiled.pack);
}

int main(int argc, char **argv)
{
    bench self = bench_begin(argv[0], "Rays and sweeps");
    for (int i = 1; i < argc; i++)
        bench_scene(&self, argv[i], measure);
    bench_scene(&self, bench_generate(&self, 1000000), measure);
    return bench_end(&self);
}
