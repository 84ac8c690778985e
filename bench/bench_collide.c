/* Rays, sweeps and overlaps, on the given scenes and one of a million triangles. Rays are measured
 * beside Embree, and shapes beside Bullet and the baseline, if there is one.
 *
 * Rays start just in front of points spread evenly over the surface. Closest-hit rays go in any
 * direction, and any-hit rays to another such point. Swept capsules start clear of everything, a
 * little above a floor, and move half a metre in any direction. Overlaps are of a sphere and a
 * capsule of 20 cm radius, at the rays' origins, with room for 256 contacts. All use the default
 * options. */
#include "bench/peer_baseline.h"
#include "bench/peers.h"
#include "runtime/core/collide/query.h"

#define RAY_COUNT 102400u
#define BATCH_SIZE 256u /* it divides RAY_COUNT */
#define SWEEP_COUNT 5000u
#define SWEEP_LENGTH 0.5f
#define WALK_TICKS 20
#define OVERLAP_COUNT 2000u
#define OVERLAP_RADIUS 0.2f
#define MAX_CONTACTS 256u
#define ROUNDS 7

/* Metres, and the more for each metre of the scene's size, where floats get coarse. A peer's ray
 * differs by more only where it slips through an edge, which may happen to this share of them. */
#define AGREEMENT 0.005f
#define AGREEMENT_PER_METRE 1e-5f
#define RAYS_THAT_MAY_DIFFER 0.002

/* The same questions, for whoever runs them. */
typedef struct job {
    sp_pack pack;
    runtime_calls calls;
    float size; /* across the scene */
    float tolerance;
    const embree_scene *embree, *plain_embree; /* robust, and not */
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

static float sweep_fraction(const job *self, uint32_t i)
{
    sp_contact contact;
    sp_status status =
        self->calls.sweep(&self->pack, &self->shapes[i], self->rays[i].direction, NULL, &contact);
    return status == SP_OK ? contact.fraction : NAN;
}

static float count_contacts(const job *self, uint32_t i)
{
    sp_contact contacts[MAX_CONTACTS];
    uint32_t count;
    sp_status status =
        self->calls.overlap(&self->pack, &self->shapes[i], NULL, contacts, MAX_CONTACTS, &count);
    return status == SP_OK || status == SP_ERR_FULL ? (float)count : NAN;
}

static float height_after_walk(const job *self, uint32_t i)
{
    const sp_shape *shape = &self->shapes[i];
    sp_character character = {.position = shape->center};
    character.position.y -= shape->half_axes[0].y + shape->radius;
    for (int tick = 0; tick < WALK_TICKS; tick++)
        self->calls.character_move(&self->pack, &character,
                                   sp_v3_scale(self->rays[i].direction, 10), 1.0f / 60, NULL);
    return character.position.y;
}

RUNNER(run_closest, our_raycast(&self->pack, &self->rays[i]))
RUNNER(run_closest_embree, embree_raycast(self->embree, &self->rays[i]))
RUNNER(run_any, our_raycast_any(&self->pack, &self->rays[i]))
RUNNER(run_any_embree, embree_raycast_any(self->embree, &self->rays[i]))
RUNNER(run_sweep, sweep_fraction(self, i))
RUNNER(run_sweep_bullet, bullet_sweep(self->bullet, &self->shapes[i], self->rays[i].direction))
RUNNER(run_overlap, count_contacts(self, i))
RUNNER(run_walk, height_after_walk(self, i))

static void run_closest_batches(void *context)
{
    const job *self = context;
    for (uint32_t first = 0; first < self->count; first += BATCH_SIZE) {
        sp_hit hits[BATCH_SIZE];
        sp_raycast_batch(&self->pack, self->rays + first, BATCH_SIZE, NULL, hits);
        for (uint32_t i = 0; i < BATCH_SIZE; i++)
            self->answers[first + i] = hits[i].triangle == SP_NONE ? INFINITY : hits[i].distance;
    }
}

static void run_any_batches(void *context)
{
    const job *self = context;
    for (uint32_t first = 0; first < self->count; first += BATCH_SIZE) {
        bool blocked[BATCH_SIZE];
        sp_raycast_any_batch(&self->pack, self->rays + first, BATCH_SIZE, NULL, blocked);
        for (uint32_t i = 0; i < BATCH_SIZE; i++)
            self->answers[first + i] = blocked[i];
    }
}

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

/* One kind of ray, and the rate that it should have beside robust Embree. */
typedef struct ray_kind {
    const char *name;
    void (*alone)(void *), (*in_batches)(void *), (*embree)(void *);
    double target;
} ray_kind;

static void measure_rays(bench *self, const job *shared, ray_kind kind)
{
    enum { ALONE, EMBREE, BATCHES, PLAIN_EMBREE, FOUR_LANES };
    bench_runner runners[] = {enter(self, kind.alone, shared, RAY_COUNT),
                              enter(self, kind.embree, shared, RAY_COUNT),
                              enter(self, kind.in_batches, shared, RAY_COUNT),
                              enter(self, kind.embree, shared, RAY_COUNT),
                              enter(self, kind.alone, shared, RAY_COUNT / 4)};
    ((job *)runners[PLAIN_EMBREE].context)->embree = shared->plain_embree;
    ((job *)runners[FOUR_LANES].context)->pack.private_features &= SP_FEATURE_SIMD4;
    bench_race(runners, SP_LENGTH(runners), ROUNDS);

    const bench_runner *ours = &runners[ALONE];
    double embree = rate(&runners[EMBREE]);
    bench_figure(kind.name, rate(ours), "million/s");
    bench_at_least("  against Embree (high quality, robust)", rate(ours) / embree, "times",
                   kind.target);
    bench_at_least("  in batches, against the same", rate(&runners[BATCHES]) / embree, "times",
                   1.5);
    bench_figure("  Embree without its robust flag, likewise",
                 rate(&runners[PLAIN_EMBREE]) / embree, "times");
    bench_figure("  on the four-lane path", rate(&runners[FOUR_LANES]), "million/s");
    compare(self, "Embree's", ours, &runners[EMBREE], shared->tolerance, RAYS_THAT_MAY_DIFFER);
    compare(self, "a batch's", ours, &runners[BATCHES], 0, 0);
    compare(self, "the four-lane path's", ours, &runners[FOUR_LANES], 0, 0);
}

static void measure_closest_and_any(bench *self, job *shared, const bench_soup *soup, double target)
{
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        shared->rays[i] =
            (sp_ray){.origin = point_in_front(self, soup), .max_distance = shared->size + 1};
        shared->rays[i].direction = bench_direction(self);
    }
    measure_rays(self, shared,
                 (ray_kind){"closest-hit rays", run_closest, run_closest_batches,
                            run_closest_embree, target});
    for (uint32_t i = 0; i < RAY_COUNT; i++)
        shared->rays[i] = sp_ray_between(shared->rays[i].origin, point_in_front(self, soup));
    measure_rays(self, shared,
                 (ray_kind){"any-hit rays", run_any, run_any_batches, run_any_embree, 0.95});
}

/* `baseline` is NULL if there is none. */
static void measure_overlaps(bench *self, const job *shared, const job *baseline, sp_shape shape,
                             const char *label)
{
    for (uint32_t i = 0; i < OVERLAP_COUNT; i++) {
        shared->shapes[i] = shape;
        shared->shapes[i].center = shared->rays[i].origin;
    }
    bench_runner runners[] = {
        enter(self, run_overlap, shared, OVERLAP_COUNT),
        enter(self, run_overlap, baseline ? baseline : shared, OVERLAP_COUNT)};
    bench_race(runners, baseline ? 2 : 1, ROUNDS);
    double contact_count = 0;
    for (uint32_t i = 0; i < OVERLAP_COUNT; i++)
        contact_count += ((const job *)runners[0].context)->answers[i];
    bench_figure(label, 1 / rate(&runners[0]), "us");
    bench_figure("  contacts, on average", contact_count / OVERLAP_COUNT, "");
    if (baseline) {
        bench_figure("  against the baseline", rate(&runners[0]) / rate(&runners[1]), "times");
        compare(self, "the baseline's", &runners[0], &runners[1], 0.5f, RAYS_THAT_MAY_DIFFER);
    }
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

static void measure_sweeps(bench *self, job *shared, const job *baseline, const bench_soup *soup)
{
    uint32_t count = place_capsules(self, shared, soup);
    if (count == 0) {
        bench_remark("no floor has room for a capsule");
        return;
    }
    bench_runner runners[] = {
        enter(self, run_sweep, shared, count), enter(self, run_sweep_bullet, shared, count),
        enter(self, run_walk, shared, (count + 9) / 10),
        enter(self, run_sweep, baseline ? baseline : shared, count),
        enter(self, run_walk, baseline ? baseline : shared, (count + 9) / 10)};
    enum { SWEEP, BULLET, WALK, BASELINE_SWEEP, BASELINE_WALK };
    bench_race(runners, baseline ? SP_LENGTH(runners) : BASELINE_SWEEP, ROUNDS);
    bench_figure("half-metre capsule sweep", 1 / rate(&runners[SWEEP]), "us");
    if (baseline)
        bench_at_least("  against the baseline",
                       rate(&runners[SWEEP]) / rate(&runners[BASELINE_SWEEP]), "times", 1);
    bench_figure("  against Bullet", rate(&runners[SWEEP]) / rate(&runners[BULLET]), "times");
    referee_sweeps(self, runners[SWEEP].context, runners[BULLET].context);
    bench_figure("one tick of the character", 1 / rate(&runners[WALK]) / WALK_TICKS, "us");
    if (baseline)
        bench_figure("  against the baseline", rate(&runners[WALK]) / rate(&runners[BASELINE_WALK]),
                     "times");
}

static void measure_size(const sp_pack *pack)
{
    static const uint32_t kinds[] = {SP_QUERY_READS};
    double size = 0;
    for (size_t i = 0; i < SP_LENGTH(kinds); i++)
        size += (double)pack->private_count[kinds[i]] * sp_section_stride(kinds[i]);
    bench_figure("stored triangles", SP_COUNT(pack, TRIANGLES), "");
    bench_at_most("the BVH and all that it reads", size / SP_COUNT(pack, TRIANGLES), "bytes each",
                  40);
}

/* The peers are given only the meshes. */
static sp_pack without_terrain(sp_pack pack)
{
    pack.private_count[SP_SECTION_TERRAIN] = 0;
    pack.private_count[SP_SECTION_TERRAIN_HEIGHTS] = 0;
    pack.private_count[SP_SECTION_TERRAIN_NODES] = 0;
    return pack;
}

static void measure_shapes(bench *self, const char *scene, job *shared, const bench_soup *soup)
{
    bench_pack old;
    job baseline = *shared;
    bool has_baseline = baseline_open(self, scene, &baseline.calls, &old);
    if (has_baseline)
        baseline.pack = without_terrain(old.pack);
    const job *rival = has_baseline ? &baseline : NULL;
    const sp_vec3 end = {0, OVERLAP_RADIUS, 0};
    measure_overlaps(self, shared, rival, sp_shape_sphere(end, OVERLAP_RADIUS), "sphere overlap");
    measure_overlaps(self, shared, rival, sp_shape_capsule(sp_v3_negate(end), end, OVERLAP_RADIUS),
                     "capsule overlap");
    measure_sweeps(self, shared, rival, soup);
    if (has_baseline)
        sp_pack_unmap(&old.pack);
}

static void measure_with_target(bench *self, const char *scene, double closest_target)
{
    bench_pack compiled;
    bench_soup soup;
    if (!bench_compile(self, scene, BENCH_GEOMETRY_ONLY, &compiled))
        return;
    if (bench_expand(self, &compiled.pack, SP_TRAIT_COLLIDE, &soup)) {
        embree_scene *embree =
            embree_from_corners(soup.triangles[0], soup.count, EMBREE_HIGH_QUALITY_ROBUST);
        embree_scene *plain =
            embree_from_corners(soup.triangles[0], soup.count, EMBREE_HIGH_QUALITY);
        bullet_scene *bullet = bullet_from_corners(soup.triangles[0], soup.count);
        sp_pack_info info;
        sp_pack_get_info(&compiled.pack, &info);
        float size = sp_v3_length(sp_box_extent(info.bounds));
        job shared = {.pack = without_terrain(compiled.pack),
                      .calls = {sp_sweep, sp_overlap, sp_character_move},
                      .size = size,
                      .tolerance = AGREEMENT + AGREEMENT_PER_METRE * size,
                      .embree = embree,
                      .plain_embree = plain,
                      .bullet = bullet,
                      .rays = SP_NEW(&self->arena, sp_ray, RAY_COUNT),
                      .shapes = SP_NEW(&self->arena, sp_shape, SWEEP_COUNT + OVERLAP_COUNT)};
        measure_size(&shared.pack);
        measure_closest_and_any(self, &shared, &soup, closest_target);
        measure_shapes(self, scene, &shared, &soup);
        bullet_free(bullet);
        embree_free(plain);
        embree_free(embree);
    }
    sp_pack_unmap(&compiled.pack);
}

static void measure(bench *self, const char *scene)
{
    measure_with_target(self, scene, 1.2);
}

/* Its triangles are all small, so spatial splits gain nothing. */
static void measure_hall(bench *self, const char *scene)
{
    measure_with_target(self, scene, 0.9);
}

int main(int argc, char **argv)
{
    bench self = bench_begin(argv[0], "Rays, sweeps and overlaps");
    for (int i = 1; i < argc; i++)
        bench_scene(&self, argv[i], measure);
    bench_scene(&self, bench_generate(&self, 1000000), measure_hall);
    return bench_end(&self);
}
