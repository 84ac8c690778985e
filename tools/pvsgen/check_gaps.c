/* Aims rays through narrow gaps, which random rays would seldom find.
 *
 * Each line passes just outside a rim that has another surface near it, in a direction that the
 * baker has not tried: anywhere between the rim's two sides, and slanted along the rim. An eye is
 * put on the line before the rim, and what the line meets beyond it must be kept. The lattice plays
 * no part in choosing them. */
#include "tools/pvsgen/check.h"

#include "runtime/core/vis/cells.h"
#include "runtime/core/vis/vis.h"
#include "scenepack/terrain.h"
#include "tools/pvsgen/rims.h"
#include "tools/pvsgen/viewpoints.h"

#define RIMS_PER_JOB 256u
#define LINES_PER_PLACE 4
#define MAX_PLACES_PER_STRETCH 4

/* In metres: the widest opening that counts as a gap, the length of rim for each place, and how far
 * an eye may be from the gap. */
#define MAX_GAP 0.25f
#define PLACE_SPACING 2.0f
#define MAX_EYE_DISTANCE 6.0f

/* In metres: an eye keeps this far from every wall, as a camera's near plane makes it. */
#define MIN_EYE_CLEARANCE 0.05f

/* The depth buffer is slow to fill, so only one line in this many is tried with it, in a wide view.
 * The rest have a view of this slope, in which the portals keep the least. */
#define LINES_PER_WIDE_VIEW 16u
#define NARROW_VIEW 0.001f

typedef struct gap_result {
    uint64_t ray_count;
    sp_sightings missed;
} gap_result;

typedef struct gap_checker {
    const sp_pack *pack;
    sp_rims rims;
    uint64_t rim_count; /* of those that are tried */
    const sp_state *without_doors;
    void **sights;       /* memory for each worker */
    gap_result *results; /* for each job */
} gap_checker;

/* One job's work. */
typedef struct aim {
    const gap_checker *checker;
    sp_worker *worker;
    sp_random random;
    gap_result *result;
} aim;

static bool is_near_a_wall(const sp_pack *pack, sp_vec3 point, float distance)
{
    sp_query_options options = sp_blocker_query(NULL, 0);
    sp_hit hit;
    return sp_closest_point(pack, point, distance, &options, &hit) == SP_OK &&
           hit.triangle != SP_NONE;
}

static bool is_culled(const aim *a, const sp_state *state, sp_vec3 direction, const sp_sighting *it)
{
    const gap_checker *c = a->checker;
    bool is_wide = a->result->ray_count % LINES_PER_WIDE_VIEW == 0;
    float slope = is_wide ? 0.5f : NARROW_VIEW;
    sp_view view = {.eye = it->eye,
                    .forward = direction,
                    .up = sp_v3_perpendicular(direction),
                    .left = -slope,
                    .right = slope,
                    .bottom = -slope,
                    .top = slope};
    sp_sight *sight;
    return sp_sight_from_view(
               c->pack, state, &view, is_wide ? SP_CULL_ALL : SP_CULL_PVS | SP_CULL_PORTALS,
               c->sights[a->worker->index], sp_sight_size(c->pack), &sight) == SP_OK &&
           sp_sighting_is_culled(sight, c->rims.faces->items, it);
}

/* A loss counts if a camera could be there, and the line passes no crack that is too fine to
 * matter. */
static bool is_a_loss(aim *a, const sp_gap_tracer *tracer, const sp_sighting *it)
{
    sp_query_options options = sp_blocker_query(tracer->state, SP_QUERY_AS_DRAWN);
    sp_shape ball = sp_shape_sphere(it->eye, SP_DEFAULT_GAP * 0.49f);
    sp_vec3 move = sp_v3_sub(it->point, it->eye);
    sp_contact contact;
    return sp_sweep(tracer->pack, &ball, move, &options, &contact) == SP_OK &&
           (1 - contact.fraction) * sp_v3_length(move) < 4 * SP_DEFAULT_GAP &&
           !is_near_a_wall(tracer->pack, it->eye, MIN_EYE_CLEARANCE) &&
           sp_surroundings_of(tracer->pack, it->eye, &a->random) != SP_FACING_BACKS;
}

static void check_line(aim *a, sp_gap_tracer *tracer, sp_vec3 point, sp_vec3 direction)
{
    sp_hit hit;
    sp_ray back = {point, sp_v3_negate(direction), MAX_EYE_DISTANCE, 0};
    float room = sp_gap_trace(tracer, back, SP_QUERY_BRIEF, &hit) ? hit.distance : MAX_EYE_DISTANCE;
    sp_query_options options = sp_blocker_query(tracer->state, SP_QUERY_AS_DRAWN);
    options.traits = SP_TRAIT_DRAW;
    if (room < 4 * MIN_EYE_CLEARANCE ||
        sp_raycast(tracer->pack, &(sp_ray){point, direction, INFINITY, 0}, &options, &hit) !=
            SP_OK ||
        hit.triangle == SP_NONE || hit.instance == SP_TERRAIN || hit.distance < MAX_GAP)
        return;
    float distance = room * (0.2f + 0.6f * sp_random_unit(&a->random));
    sp_sighting it = {sp_v3_add_scaled(point, direction, -distance),
                      sp_v3_add_scaled(point, direction, hit.distance), hit.instance,
                      sp_item_of_hit(tracer->pack, &hit), tracer->state != NULL};
    a->result->ray_count++;
    if (is_culled(a, tracer->state, direction, &it) && is_a_loss(a, tracer, &it)) {
        *SP_PUSH(&a->worker->results, a->result->missed) = it;
    }
}

static void check_place(aim *a, sp_gap_tracer *tracer, const sp_rim *rim, float share)
{
    sp_rim_side sides[2];
    if (!sp_rim_go_round(tracer, rim, share, sides))
        return;
    sp_vec3 point = sp_v3_lerp(rim->start, rim->end, share);
    sp_vec3 along = sp_v3_normalize(sp_v3_sub(rim->end, rim->start));
    sp_vec3 outward = sp_v3_normalize(sp_v3_sub(sp_v3_add(sides[0].normal, sides[1].normal),
                                                sp_v3_add(sides[0].inward, sides[1].inward)));
    if (!is_near_a_wall(tracer->pack, sp_v3_add_scaled(point, outward, MAX_GAP), 0.99f * MAX_GAP))
        return;
    for (int i = 0; i < LINES_PER_PLACE; i++) {
        /* Along the far side, as through a slit, or else anywhere between the two sides. */
        float turn = 2 * sp_random_unit(&a->random);
        sp_vec3 aside = i < 2 ? sides[1].normal
                              : sp_v3_normalize(sp_v3_lerp(outward, sides[turn > 1].normal,
                                                           turn > 1 ? turn - 1 : turn));
        float slant = i % 2 ? 4 * sp_random_unit(&a->random) - 2 : 0;
        sp_vec3 direction = sp_v3_add_scaled(sp_v3_cross(along, aside), along, slant);
        check_line(a, tracer, sp_v3_add_scaled(point, aside, SP_DEFAULT_GAP / 2),
                   sp_v3_normalize(direction));
    }
}

static void check_rim(aim *a, const sp_rim *rim)
{
    sp_gap_tracer tracer = sp_gap_tracer_make(a->checker->pack, rim, SP_DEFAULT_GAP);
    sp_rim_breaks breaks = sp_rim_find_breaks(&tracer, rim, &a->worker->scratch);
    if (!rim->is_door && sp_random_bits(&a->random) % 2)
        tracer.state = a->checker->without_doors;
    sp_rim reversed = sp_rim_reversed(*rim);
    for (size_t i = 0; i + 1 < breaks.count; i++) {
        float width = breaks.items[i + 1] - breaks.items[i];
        float count = width * sp_v3_distance(rim->start, rim->end) / PLACE_SPACING;
        for (int k = 0; k < MAX_PLACES_PER_STRETCH && (float)k < count; k++) {
            float share = breaks.items[i] + width * (k == 0 ? 0.5f : sp_random_unit(&a->random));
            check_place(a, &tracer, rim, share);
            if (rim->is_two_way)
                check_place(a, &tracer, &reversed, 1 - share);
        }
    }
}

static void check_rims(void *context, size_t index, sp_worker *worker)
{
    const gap_checker *c = context;
    aim a = {c, worker, {index}, &c->results[index]};
    for (uint64_t i = index * RIMS_PER_JOB; i < (index + 1) * RIMS_PER_JOB && i < c->rim_count;
         i++) {
        sp_rim rim = sp_rims_get(&c->rims, (size_t)(i * c->rims.list.count / c->rim_count));
        check_rim(&a, &rim);
    }
}

sp_gap_score sp_check_gaps(sp_build *build, const sp_pack *pack, const sp_rims *rims,
                           uint64_t rim_count, sp_sightings *missed, sp_arena *arena)
{
    gap_checker c = {.pack = pack,
                     .rims = *rims,
                     .without_doors = sp_state_without_doors(pack, arena),
                     .sights = sp_memory_for_workers(build, sp_sight_size(pack), arena)};
    c.rim_count = rim_count < c.rims.list.count ? rim_count : c.rims.list.count;
    size_t job_count = (size_t)(c.rim_count + RIMS_PER_JOB - 1) / RIMS_PER_JOB;
    c.results = SP_NEW(arena, gap_result, job_count);
    sp_jobs_run(build, "checking gaps", job_count, check_rims, &c, arena);

    sp_gap_score score = {0};
    for (const gap_result *result = c.results; result < c.results + job_count; result++) {
        score.ray_count += result->ray_count;
        for (size_t i = 0; i < result->missed.count; i++) {
            const sp_sighting *it = &result->missed.items[i];
            *SP_PUSH(arena, *missed) = *it;
            if (score.lost_count++ == 0) {
                score.eye = it->eye;
                score.target = it->point;
            }
        }
    }
    return score;
}
