/* Greedy simplification by half-edge collapse: a point moves onto a neighbour, and the triangles
 * between them vanish. Points are welded by position, so no collapse can open a crack.
 *
 * A collapse's cost estimates the largest visible error that it leaves, as a length. It is the
 * largest of what the quadrics say, what attributes suffer (fan.c), and the old point's true
 * distance from the new triangles, which catches the tips and rods that quadrics miss. Changes of
 * topology are priced rather than forbidden, so small holes close and small parts vanish.
 *
 * The queue holds the quadrics' part, which is a quick lower bound. A point is priced in full when
 * it comes to the front, and goes back if it turns out dearer than the next. */
#include "tools/lodgen/collapse.h"

#include "runtime/core/base/triangle.h"
#include "tools/common/base/heap.h"
#include "tools/lodgen/foliage.h"
#include "tools/lodgen/web.h"

/* Quadrics give a mean; on scans the largest error is about this many times that. */
#define PEAK_OVER_RMS 3.0f

#define LENGTH_WEIGHT 1e-3f /* of the edge; among free collapses the short ones go first */
#define TEAR_WEIGHT 0.25f   /* of the length of a thin part that vanishes */
#define ORDER_SLACK 1.05f   /* a collapse this much dearer than the next is not worth requeueing */

/* A face may turn by 75 degrees in one collapse and by 80 in all, and must stay within 55 of some
 * level-0 face nearby. The last stops a sliver from standing up on a curved surface. */
#define MIN_STEP_COSINE 0.25f
#define MIN_TOTAL_COSINE 0.17f
#define MIN_NEARBY_COSINE 0.57f

/* With fewer free points than this share of the pinned ones, it is the pinned ones that decide the
 * triangle count, and more collapses would wreck the shape for nothing. */
#define MIN_FREE_SHARE 0.125f

typedef struct collapser {
    sp_web web;
    sp_heap queue;
    uint32_t mark; /* the last value given to points' marks */
    sp_fan fan;    /* of the point being looked at */
} collapser;

typedef struct candidate {
    uint32_t target;
    float cost;
    float carried; /* what the target would inherit */
} candidate;

static float squared(float x)
{
    return x * x;
}

static inline float quadric_cost(const sp_web *web, uint32_t point, uint32_t target)
{
    sp_vec3 position = web->points[target].position;
    sp_vec3 edge = sp_v3_sub(position, web->points[point].position);
    float sum = squared(PEAK_OVER_RMS) * sp_quadric_mean(&web->faces[point], position) +
                squared(LENGTH_WEIGHT) * sp_v3_dot(edge, edge);
    if (web->points[point].on_line)
        sum += sp_quadric_mean(&web->lines[point], position);
    return sqrtf(sum);
}

static bool can_move(const sp_web *web, uint32_t point)
{
    uint32_t count = web->points[point].corner_count;
    return !web->patch->pinned[point] && count > 0 && count <= SP_MAX_BLADES;
}

/* Lists a movable point's neighbours with their quadric costs, and updates its floor. */
static uint32_t list_candidates(collapser *self, uint32_t point, candidate *candidates)
{
    sp_web *web = &self->web;
    uint32_t mark = ++self->mark;
    uint32_t count = 0;
    float floor = INFINITY;
    for (uint32_t c = web->points[point].first_corner; c != SP_NONE; c = web->corners[c].next) {
        for (uint32_t k = 1; k < 3; k++) {
            uint32_t target = web->corners[sp_corner_turn(c, k)].point;
            if (web->points[target].mark == mark)
                continue;
            web->points[target].mark = mark;
            candidates[count] = (candidate){target, quadric_cost(web, point, target), 0};
            floor = sp_min(candidates[count++].cost, floor);
        }
    }
    web->points[point].floor = floor;
    return count;
}

static bool faces_as_any(const sp_web *web, const sp_fan *fan, sp_vec3 normal)
{
    for (const sp_blade *blade = fan->blades; blade < fan->blades + fan->count; blade++)
        if (sp_v3_dot(normal, web->fronts[blade->corner / 3]) >= MIN_NEARBY_COSINE)
            return true;
    return false;
}

/* Moves a staying triangle's first corner to `position` and sets its weights. False if it would
 * flip or become a sliver. Lowers `gap` to the old point's distance if the triangle covers it. */
static bool move_blade(const sp_web *web, const sp_fan *fan, sp_blade *blade, sp_vec3 position,
                       float *gap)
{
    sp_vec3 first = sp_v3_sub(blade->positions[1], position);
    sp_vec3 second = sp_v3_sub(blade->positions[2], position);
    sp_vec3 cross = sp_v3_cross(first, second);
    float area = sp_v3_length(cross);
    sp_vec3 front = web->fronts[blade->corner / 3];
    bool was_sliver = sp_v3_equal(front, sp_v3_splat(0));
    if (!(area > SP_SLIVER * sp_max(sp_v3_dot(first, first), sp_v3_dot(second, second)))) {
        blade->weights[0] = 1;
        blade->weights[1] = blade->weights[2] = 0;
        return was_sliver;
    }

    sp_vec3 normal = sp_v3_scale(cross, 1 / area);
    sp_vec3 before = sp_triangle_cross(blade->positions);
    float cosine = sp_v3_dot(normal, front);
    if (sp_v3_dot(normal, before) < MIN_STEP_COSINE * sp_v3_length(before) ||
        (!was_sliver && cosine < MIN_TOTAL_COSINE) ||
        (cosine < MIN_NEARBY_COSINE && !faces_as_any(web, fan, normal)))
        return false;

    sp_vec3 old = sp_v3_sub(blade->positions[0], position);
    sp_vec3 across = sp_v3_scale(sp_v3_cross(normal, old), 1 / area);
    blade->weights[1] = sp_v3_dot(across, second);
    blade->weights[2] = -sp_v3_dot(across, first);
    blade->weights[0] = 1 - blade->weights[1] - blade->weights[2];
    if (blade->weights[0] >= 0 && blade->weights[1] >= 0 && blade->weights[2] >= 0)
        *gap = sp_min(fabsf(sp_v3_dot(normal, old)), *gap);
    return true;
}

/* Aims the fan at `target`. Returns the old point's distance from the moved triangles, or any
 * bound on it that is below `enough`; infinity if the move is not allowed. */
static float move_fan(const sp_web *web, sp_fan *fan, uint32_t target, float enough)
{
    sp_vec3 position = web->points[target].position;
    sp_vec3 old = fan->blades[0].positions[0];
    float gap = sp_v3_distance(old, position);
    for (sp_blade *blade = fan->blades; blade < fan->blades + fan->count; blade++) {
        blade->target_at = blade->points[1] == target ? 1 : blade->points[2] == target ? 2 : 0;
        if (!blade->target_at && !move_blade(web, fan, blade, position, &gap))
            return INFINITY;
    }
    for (sp_blade *blade = fan->blades; blade < fan->blades + fan->count && gap > enough; blade++) {
        if (blade->target_at)
            continue;
        const sp_vec3 moved[3] = {position, blade->positions[1], blade->positions[2]};
        gap = sp_min(sp_v3_distance(old, sp_triangle_closest(moved, old, NULL)), gap);
    }
    return gap;
}

/* The price of joining sheets that were apart, and of losing the last triangle along an edge. */
static float topology_cost(collapser *self, uint32_t target, float length)
{
    sp_web *web = &self->web;
    const sp_fan *fan = &self->fan;
    const sp_blade *end = fan->blades + fan->count;
    uint32_t point = fan->blades[0].points[0];
    uint32_t beside_target = ++self->mark;
    uint32_t bare_apex = ++self->mark;
    uint32_t held_apex = ++self->mark;

    for (uint32_t c = web->points[target].first_corner; c != SP_NONE; c = web->corners[c].next) {
        uint32_t first = web->corners[sp_corner_turn(c, 1)].point;
        uint32_t second = web->corners[sp_corner_turn(c, 2)].point;
        if (first != point && second != point)
            web->points[first].mark = web->points[second].mark = beside_target;
    }
    for (const sp_blade *blade = fan->blades; blade < end; blade++) {
        if (!blade->target_at)
            continue;
        uint32_t *mark = &web->points[blade->points[3 - blade->target_at]].mark;
        *mark = *mark == beside_target || *mark == held_apex ? held_apex : bare_apex;
    }

    float cost = 0;
    for (const sp_blade *blade = fan->blades; blade < end; blade++) {
        for (uint32_t k = 1; k < 3 && !blade->target_at; k++) {
            uint32_t *mark = &web->points[blade->points[k]].mark;
            cost = *mark == beside_target ? length : cost;
            *mark = *mark == bare_apex ? held_apex : *mark;
        }
    }
    for (const sp_blade *blade = fan->blades; blade < end; blade++) {
        uint32_t apex = 3 - blade->target_at;
        if (blade->target_at && web->points[blade->points[apex]].mark == bare_apex) {
            float torn = sp_v3_distance(blade->positions[apex], blade->positions[blade->target_at]);
            cost = sp_max(TEAR_WEIGHT * torn, cost);
        }
    }
    return cost;
}

/* Raises a candidate's quadric cost to its full cost, and leaves the fan ready for its collapse. */
static candidate price(collapser *self, candidate quick)
{
    const sp_web *web = &self->web;
    const sp_web_point *point = &web->points[self->fan.blades[0].points[0]];
    float gap = move_fan(web, &self->fan, quick.target, quick.cost);
    if (gap == INFINITY)
        return (candidate){quick.target, INFINITY, 0};

    float length = sp_v3_distance(point->position, web->points[quick.target].position);
    float slide = sp_fan_carry_attributes(web->patch, &self->fan, length);
    /* Slides go in all directions and partly cancel; a shrinking tip keeps going one way. */
    float carried = sqrtf(squared(point->carried) + squared(slide));
    if (gap > quick.cost)
        carried = sp_max(point->carried + gap, carried);
    float cost = sp_max(sp_max(quick.cost, carried), topology_cost(self, quick.target, length));
    return (candidate){quick.target, cost, carried};
}

/* The cheapest collapse of a movable point, or the first found that costs at most `enough`; in
 * that case the fan is ready for it. The cost is infinite if there is none. */
static candidate best_collapse(collapser *self, uint32_t point, float enough)
{
    candidate candidates[2 * SP_MAX_BLADES];
    sp_web_gather(&self->web, point, &self->fan);
    uint32_t count = list_candidates(self, point, candidates);
    candidate best = {SP_NONE, INFINITY, 0};
    while (count > 0 && best.cost > enough) {
        uint32_t next = 0;
        for (uint32_t i = 1; i < count; i++)
            next = candidates[i].cost < candidates[next].cost ? i : next;
        if (!(candidates[next].cost < best.cost))
            break;
        candidate priced = price(self, candidates[next]);
        best = priced.cost < best.cost ? priced : best;
        candidates[next] = candidates[--count];
    }
    return best;
}

static void enqueue(collapser *self, uint32_t point)
{
    if (!can_move(&self->web, point))
        return;
    candidate candidates[2 * SP_MAX_BLADES];
    list_candidates(self, point, candidates);
    sp_heap_set(&self->queue, point, self->web.points[point].floor);
}

/* The old point's neighbours have a new neighbour, and what held them back may have gone. */
static void collapse(collapser *self, candidate chosen)
{
    sp_web *web = &self->web;
    sp_web_collapse(web, &self->fan, chosen.target);
    sp_patch_end_step(web->patch, chosen.cost);
    sp_web_point *target = &web->points[chosen.target];
    target->carried = sp_max(chosen.carried, target->carried);

    uint32_t mark = target->mark = ++self->mark;
    for (uint32_t i = 0; i < self->fan.count; i++) {
        for (uint32_t k = 1; k < 3; k++) {
            uint32_t index = self->fan.blades[i].points[k];
            sp_web_point *neighbour = &web->points[index];
            if (neighbour->mark == mark || !can_move(web, index))
                continue;
            neighbour->mark = mark;
            neighbour->floor = sp_min(quadric_cost(web, index, chosen.target), neighbour->floor);
            sp_heap_lower(&self->queue, index, neighbour->floor);
        }
    }
    enqueue(self, chosen.target);
}

void sp_patch_simplify(sp_patch *patch, float limit, sp_arena *scratch)
{
    bool *in_card = SP_NEW(scratch, bool, patch->triangle_count);
    sp_foliage *foliage = sp_foliage_find(patch, in_card, scratch);
    collapser *self = SP_NEW(scratch, collapser, 1);
    self->web = sp_web_new(patch, in_card, scratch);
    self->queue = sp_heap_new(scratch, patch->point_count);

    uint32_t pinned_count = 0;
    uint32_t free_count = 0;
    for (uint32_t point = 0; point < patch->point_count; point++) {
        if (self->web.points[point].corner_count > 0)
            ++*(patch->pinned[point] ? &pinned_count : &free_count);
        enqueue(self, point);
    }

    /* Points of triangles that may not be simplified cost nothing against the target. */
    uint32_t fixed_points =
        sp_min_u32(3 * (patch->triangle_count - patch->free_count), pinned_count);
    uint32_t least_free = (uint32_t)(MIN_FREE_SHARE * (float)(pinned_count - fixed_points));
    while (free_count > least_free && self->queue.count > 0 && sp_heap_min(&self->queue) <= limit) {
        uint32_t point = sp_heap_pop(&self->queue);
        if (!can_move(&self->web, point))
            continue;
        float reached = patch->steps.items[patch->steps.count - 1].estimate;
        float enough = sp_min(sp_max(sp_heap_min(&self->queue), reached) * ORDER_SLACK, limit);
        candidate best = best_collapse(self, point, enough);
        if (best.cost <= enough) {
            sp_foliage_thin(foliage, best.cost);
            collapse(self, best);
            free_count--;
        } else if (best.cost <= limit) {
            sp_heap_set(&self->queue, point, best.cost);
        }
    }
    sp_foliage_thin(foliage, limit);
    patch->stopped_by =
        pinned_count > free_count ? SP_DISK_LOD_STOPPED_BY_BORDERS : SP_DISK_LOD_STOPPED_BY_SHAPE;
}
