/* The back-face test that lightmappers use to find invalid texels. Meshes need not be closed: a
 * kit's floor has no underside, so a point below it sees the sky, but it also sees the floor's
 * back. */
#include "tools/scenec/light/backface_test.h"

#define RAY_COUNT 16u

/* Solids overlap, so a point inside one may see the fronts of others with many of its rays. */
#define MIN_SHELL_BACKS 6u

/* Even from the corner of a room, this many rays go far. */
#define MIN_ROOMY_RAYS 3u

/* `seen` counts the hits of all the rays by class. */
static bool shows_a_solid(const uint32_t seen[SP_HIT_CLASS_COUNT])
{
    const uint32_t quarter = RAY_COUNT / 4;
    /* In a corner or a groove of a solid, the fronts beside it may fill most of its view. */
    if (seen[SP_SEES_BACK] > SP_MAX_STRAY_BACKS && seen[SP_SEES_OPEN] < 2)
        return true;
    /* Behind a lone one-sided wall half the rays meet backs, so a solid must show far fewer of
     * anything else. The corner of a two-sided room shows near backs too, but also the room. */
    uint32_t back_count =
        seen[SP_SEES_BACK] + (seen[SP_SEES_OPEN] == 0 ? seen[SP_SEES_NEAR_BACK] : 0);
    return seen[SP_SEES_OPEN] + seen[SP_SEES_NEAR] <= quarter && back_count >= quarter;
}

/* Where blocks are stacked, the front of one lies on the back of the next, and a ray from inside
 * may meet either. Counts the rays that met such a front. */
static uint32_t count_masked_backs(const sp_tracer *tracer, const sp_ray *rays, uint32_t count)
{
    sp_query_options backs = tracer->solids;
    backs.flags |= SP_QUERY_SKIP_FRONTS;
    uint32_t masked_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool blocked = false;
        masked_count +=
            sp_raycast_any(tracer->pack, &rays[i], &backs, &blocked) == SP_OK && blocked;
    }
    return masked_count;
}

sp_backface_view sp_backface_test(const sp_tracer *tracer, sp_vec3 eye, sp_vec3 normal)
{
    sp_frame frame = sp_frame_around(normal);
    uint32_t seen[SP_HIT_CLASS_COUNT] = {0};
    uint32_t any_back_count = 0;
    sp_ray past_fronts[RAY_COUNT]; /* each ends just behind a two-sided front */
    uint32_t front_count = 0;
    float offset = sp_ray_offset(&tracer->surfaces, eye);
    /* Every second ray goes first, which settles the plain cases. */
    for (uint32_t half = 0; half < 2; half++) {
        for (uint32_t i = half; i < RAY_COUNT; i += 2) {
            sp_vec3 direction = sp_on_hemisphere(&frame, sp_fibonacci_point(i, RAY_COUNT));
            sp_hit hit = sp_find_solid(tracer, eye, direction, INFINITY);
            seen[sp_classify_hit(tracer, &hit, direction)]++;
            any_back_count += hit.triangle != SP_NONE && hit.back;
            if (hit.triangle != SP_NONE && !hit.back && (hit.traits & SP_TRAIT_TWO_SIDED))
                past_fronts[front_count++] = (sp_ray){eye, direction, hit.distance + offset, 0};
        }
        if (any_back_count == 0)
            return (sp_backface_view){0};
        if (half == 0 && seen[SP_SEES_BACK] >= RAY_COUNT / 2 - 1)
            return (sp_backface_view){2 * seen[SP_SEES_BACK], true, true, true};
    }
    if (any_back_count < MIN_SHELL_BACKS)
        any_back_count += count_masked_backs(tracer, past_fronts, front_count);
    return (sp_backface_view){seen[SP_SEES_BACK], any_back_count >= MIN_SHELL_BACKS,
                              seen[SP_SEES_OPEN] < MIN_ROOMY_RAYS, shows_a_solid(seen)};
}

size_t sp_choose_unhidden(const sp_tracer *tracer, const sp_viewpoint *places, size_t count)
{
    size_t best = 0;
    uint32_t fewest = UINT32_MAX; /* until the first place has had to be tested */
    for (size_t i = 1; i < count && fewest > SP_MAX_STRAY_BACKS; i++) {
        if (sp_is_in_sight(tracer, places[0].eye, places[i].eye))
            continue;
        if (fewest == UINT32_MAX)
            fewest = sp_backface_test(tracer, places[0].eye, places[0].normal).back_count;
        if (fewest <= SP_MAX_STRAY_BACKS)
            break;
        uint32_t back_count = sp_backface_test(tracer, places[i].eye, places[i].normal).back_count;
        if (2 * back_count <= fewest) {
            fewest = back_count;
            best = i;
        }
    }
    return best;
}
