/* Greedy simplification by half-edge collapse (Kobbelt, Campagna and Seidel 1998, "A General
 * Framework for Mesh Decimation"), ordered by quadric error (quadric.h).
 *
 * A point moves onto a neighbour, the collapse target, and the triangles between them are removed.
 * Points are welded by position, so no collapse can open a crack, and locked points never move.
 *
 * A collapse's cost estimates the visible error that it leaves (SP_VISIBLE_SHARE). It is the
 * largest of the root mean square quadric error; the old point's true distance from the new
 * triangles, which catches the tips that quadrics miss; the loss of coverage; the attribute error
 * (one_ring.c); and the cost of any contact that breaks (constraints.c). Changes of topology have a
 * cost but are allowed, so small holes close and small parts vanish.
 *
 * Evaluation is lazy. The queue holds the quadric error, a quick lower bound. A point gets its full
 * cost when it reaches the front, and is queued again if that is above the next point's. */
#include "tools/lodgen/collapse.h"

#include "runtime/core/base/triangle.h"
#include "tools/common/base/heap.h"
#include "tools/lodgen/constraints.h"
#include "tools/lodgen/foliage.h"
#include "tools/lodgen/parts.h"

#define LENGTH_WEIGHT 3e-4f /* of the edge; among free collapses the short ones go first */
#define TEAR_WEIGHT 0.15f   /* of the length of a thin part that vanishes or fades */
#define ORDER_SLACK 1.05f   /* a collapse this much dearer than the next is not worth requeueing */

/* A collapse's distance counts for more once the surface around it has lost SLIGHT_LOSS of its
 * area, and for COVERAGE_WEIGHT times as much at SEVERE_LOSS. A round bar reaches the first with
 * three sides left, and the second when it goes flat. */
#define SLIGHT_LOSS 0.17f
#define SEVERE_LOSS 0.25f
#define COVERAGE_WEIGHT 12.0f

/* A face may turn by 75 degrees in one collapse and by 80 in all, and must stay within 55 of some
 * level-0 face nearby. The last stops a sliver from standing up on a curved surface. */
#define MIN_STEP_COSINE 0.25f
#define MIN_TOTAL_COSINE 0.17f
#define MIN_NEARBY_COSINE 0.57f

/* With fewer free points than this share of the locked ones, it is the locked ones that decide the
 * triangle count, and more collapses would wreck the shape for nothing. */
#define MIN_FREE_SHARE 0.125f

typedef struct collapser {
    sp_adjacency adjacency;
    sp_constraints constraints;
    const float *lattice_spans;
    sp_heap queue;
    uint32_t mark;    /* the last value given to points' marks */
    sp_one_ring ring; /* of the point being looked at */
} collapser;

typedef struct candidate {
    uint32_t target;
    float cost;
    float carried;   /* what the target would inherit, */
    float lost_area; /* and the area that the collapse would take */
} candidate;

static float squared(float x)
{
    return x * x;
}

static inline float quadric_cost(const sp_adjacency *adjacency, uint32_t point, uint32_t target)
{
    sp_vec3 position = adjacency->points[target].position;
    sp_vec3 edge = sp_v3_sub(position, adjacency->points[point].position);
    float sum = sp_quadric_mean(&adjacency->faces[point], position) +
                squared(LENGTH_WEIGHT) * sp_v3_dot(edge, edge);
    if (adjacency->points[point].on_line)
        sum += squared(SP_VISIBLE_SHARE) * sp_quadric_mean(&adjacency->lines[point], position);
    return sqrtf(sum);
}

static bool can_move(const sp_adjacency *adjacency, uint32_t point)
{
    uint32_t count = adjacency->points[point].corner_count;
    return !adjacency->log->locked[point] && count > 0 && count <= SP_MAX_VALENCE;
}

/* Lists a movable point's neighbours with their quadric costs, and updates its min_cost. */
static uint32_t list_candidates(collapser *self, uint32_t point, candidate *candidates)
{
    sp_adjacency *adjacency = &self->adjacency;
    uint32_t mark = ++self->mark;
    uint32_t count = 0;
    float min_cost = INFINITY;
    for (uint32_t c = adjacency->points[point].first_corner; c != SP_NONE;
         c = adjacency->corners[c].next) {
        for (uint32_t k = 1; k < 3; k++) {
            uint32_t target = adjacency->corners[sp_corner_turn(c, k)].point;
            if (adjacency->points[target].mark == mark)
                continue;
            adjacency->points[target].mark = mark;
            candidates[count] = (candidate){target, quadric_cost(adjacency, point, target), 0, 0};
            min_cost = sp_min(candidates[count++].cost, min_cost);
        }
    }
    adjacency->points[point].min_cost = min_cost;
    return count;
}

static bool faces_as_any(const sp_adjacency *adjacency, const sp_one_ring *ring, sp_vec3 normal)
{
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++)
        if (sp_v3_dot(normal, adjacency->normals[face->corner / 3]) >= MIN_NEARBY_COSINE)
            return true;
    return false;
}

/* Moves a staying triangle's first corner to `position` and sets its weights. False if it would
 * flip or become a sliver. Lowers `gap` to the old point's distance if the triangle covers it. */
static bool move_triangle(const sp_adjacency *adjacency, const sp_one_ring *ring,
                          sp_ring_triangle *face, sp_vec3 position, float *gap)
{
    sp_vec3 first = sp_v3_sub(face->positions[1], position);
    sp_vec3 second = sp_v3_sub(face->positions[2], position);
    sp_vec3 cross = sp_v3_cross(first, second);
    float area = sp_v3_length(cross);
    face->moved_area = area / 2;
    sp_vec3 front = adjacency->normals[face->corner / 3];
    bool was_sliver = sp_v3_equal(front, sp_v3_splat(0));
    if (!(area > SP_SLIVER * sp_max(sp_v3_dot(first, first), sp_v3_dot(second, second)))) {
        face->weights[0] = 1;
        face->weights[1] = face->weights[2] = 0;
        return was_sliver;
    }

    sp_vec3 normal = sp_v3_scale(cross, 1 / area);

    float cosine = sp_v3_dot(normal, front);
    if (sp_v3_dot(normal, face->cross) < MIN_STEP_COSINE * 2 * face->area ||
        (!was_sliver && cosine < MIN_TOTAL_COSINE) ||
        (cosine < MIN_NEARBY_COSINE && !faces_as_any(adjacency, ring, normal)))
        return false;

    sp_vec3 old = sp_v3_sub(face->positions[0], position);
    sp_vec3 across = sp_v3_scale(sp_v3_cross(normal, old), 1 / area);
    face->weights[1] = sp_v3_dot(across, second);
    face->weights[2] = -sp_v3_dot(across, first);
    face->weights[0] = 1 - face->weights[1] - face->weights[2];
    if (face->weights[0] >= 0 && face->weights[1] >= 0 && face->weights[2] >= 0)
        *gap = sp_min(fabsf(sp_v3_dot(normal, old)), *gap);
    return true;
}

/* Aims the ring at `target`. Returns the old point's distance from the moved triangles, or any
 * bound on it that is below `enough`; infinity if the move is not allowed. */
static float move_ring(const sp_adjacency *adjacency, sp_one_ring *ring, uint32_t target,
                       float enough)
{
    sp_vec3 position = adjacency->points[target].position;
    sp_vec3 old = ring->triangles[0].positions[0];
    float gap = sp_v3_distance(old, position);
    for (sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count; face++) {
        face->target_at = face->points[1] == target ? 1 : face->points[2] == target ? 2 : 0;
        if (!face->target_at && !move_triangle(adjacency, ring, face, position, &gap))
            return INFINITY;
    }
    for (sp_ring_triangle *face = ring->triangles;
         face < ring->triangles + ring->count && gap > enough; face++) {
        if (face->target_at)
            continue;
        const sp_vec3 moved[3] = {position, face->positions[1], face->positions[2]};
        gap = sp_min(sp_v3_distance(old, sp_triangle_closest(moved, old, NULL)), gap);
    }
    return gap;
}

/* The cost of joining sheets that were apart, and of losing the last triangle along an edge. */
static float topology_cost(collapser *self, uint32_t target, float length)
{
    sp_adjacency *adjacency = &self->adjacency;
    const sp_one_ring *ring = &self->ring;
    const sp_ring_triangle *end = ring->triangles + ring->count;
    uint32_t point = ring->triangles[0].points[0];
    uint32_t beside_target = ++self->mark;
    uint32_t bare_apex = ++self->mark;
    uint32_t held_apex = ++self->mark;

    for (uint32_t c = adjacency->points[target].first_corner; c != SP_NONE;
         c = adjacency->corners[c].next) {
        uint32_t first = adjacency->corners[sp_corner_turn(c, 1)].point;
        uint32_t second = adjacency->corners[sp_corner_turn(c, 2)].point;
        if (first != point && second != point)
            adjacency->points[first].mark = adjacency->points[second].mark = beside_target;
    }
    for (const sp_ring_triangle *face = ring->triangles; face < end; face++) {
        if (!face->target_at)
            continue;
        uint32_t *mark = &adjacency->points[face->points[3 - face->target_at]].mark;
        *mark = *mark == beside_target || *mark == held_apex ? held_apex : bare_apex;
    }

    float cost = 0;
    for (const sp_ring_triangle *face = ring->triangles; face < end; face++) {
        for (uint32_t k = 1; k < 3 && !face->target_at; k++) {
            uint32_t *mark = &adjacency->points[face->points[k]].mark;
            cost = *mark == beside_target ? SP_VISIBLE_SHARE * length : cost;
            *mark = *mark == bare_apex ? held_apex : *mark;
        }
    }
    for (const sp_ring_triangle *face = ring->triangles; face < end; face++) {
        uint32_t apex = 3 - face->target_at;
        if (face->target_at && adjacency->points[face->points[apex]].mark == bare_apex) {
            float torn = sp_v3_distance(face->positions[apex], face->positions[face->target_at]);
            cost = sp_max(TEAR_WEIGHT * torn, cost);
        }
    }
    return cost;
}

/* A bar or a wire is seen by the share of each pixel that it covers, long after it is thinner than
 * one. That share follows its area (Cauchy's formula), so where a collapse leaves the surface with
 * much less, its `distance` counts several times over. Adds the area that it takes to `loss`. */
static float coverage_cost(const collapser *self, float distance, float *loss)
{
    const sp_one_ring *ring = &self->ring;
    const sp_adjacency_point *points = self->adjacency.points;
    float area = points[ring->triangles[0].points[0]].area;
    float lost_area = points[ring->triangles[0].points[0]].lost_area;
    float longest = 0;
    for (const sp_ring_triangle *face = ring->triangles; face < ring->triangles + ring->count;
         face++) {
        sp_vec3 spoke = sp_v3_sub(face->positions[1], face->positions[0]);
        longest = sp_max(sp_v3_dot(spoke, spoke), longest);
        *loss += face->area - (face->target_at ? 0 : face->moved_area);
        area += (points[face->points[1]].area + points[face->points[2]].area) / 2;
        lost_area += (points[face->points[1]].lost_area + points[face->points[2]].lost_area) / 2;
    }
    float severity = ((lost_area + *loss) / area - SLIGHT_LOSS) / (SEVERE_LOSS - SLIGHT_LOSS);
    /* The wires of a net are short, but they all fade together. */
    float length = sp_max(sqrtf(longest), self->lattice_spans[ring->triangles[0].points[0]]);
    return sp_min(COVERAGE_WEIGHT * sp_clamp(severity, 0, 1) * distance, TEAR_WEIGHT * length);
}

/* Raises a candidate's quadric cost to its full cost, and leaves the ring ready for its collapse.
 * It gives up, with a cost of at least `bound`, once that is certain. */
static candidate full_cost(collapser *self, candidate quick, float bound)
{
    const sp_adjacency *adjacency = &self->adjacency;
    const sp_adjacency_point *point = &adjacency->points[self->ring.triangles[0].points[0]];
    float gap = SP_VISIBLE_SHARE *
                move_ring(adjacency, &self->ring, quick.target, quick.cost / SP_VISIBLE_SHARE);
    /* A shrinking tip keeps going one way, so its errors add up. */
    candidate full = {quick.target, .carried = point->carried + (gap > quick.cost ? gap : 0)};
    full.cost = sp_max(quick.cost, full.carried);
    if (full.cost >= bound)
        return full;

    sp_vec3 target = adjacency->points[quick.target].position;
    float length = sp_v3_distance(point->position, target);
    full.cost = sp_max(coverage_cost(self, sp_max(quick.cost, gap), &full.lost_area), full.cost);
    full.cost = sp_max(topology_cost(self, quick.target, length), full.cost);
    if (full.cost >= bound)
        return full;

    /* Slides go in all directions, and partly cancel. */
    float slide = sp_one_ring_move_attributes(adjacency->log, &self->ring, target, length);
    full.carried = sp_max(sqrtf(squared(point->carried) + squared(slide)), full.carried);
    full.cost = sp_max(full.carried, full.cost);
    full.cost = sp_max(sp_one_ring_light_drift(adjacency->log, &self->ring, target), full.cost);
    if (full.cost < bound)
        full.cost =
            sp_max(sp_constraints_cost(&self->constraints, &self->ring, quick.target), full.cost);
    return full;
}

/* The cheapest collapse of a movable point, or the first found that costs at most `enough`; in
 * that case the ring is ready for it. The cost is infinite if there is none. */
static candidate best_collapse(collapser *self, uint32_t point, float enough)
{
    candidate candidates[2 * SP_MAX_VALENCE];
    sp_adjacency_one_ring(&self->adjacency, point, &self->ring);
    uint32_t count = list_candidates(self, point, candidates);
    candidate best = {SP_NONE, INFINITY, 0, 0};
    while (count > 0 && best.cost > enough) {
        uint32_t next = 0;
        for (uint32_t i = 1; i < count; i++)
            next = candidates[i].cost < candidates[next].cost ? i : next;
        if (!(candidates[next].cost < best.cost))
            break;
        candidate evaluated = full_cost(self, candidates[next], best.cost);
        best = evaluated.cost < best.cost ? evaluated : best;
        candidates[next] = candidates[--count];
    }
    return best;
}

static void enqueue(collapser *self, uint32_t point)
{
    if (!can_move(&self->adjacency, point))
        return;
    candidate candidates[2 * SP_MAX_VALENCE];
    list_candidates(self, point, candidates);
    sp_heap_set(&self->queue, point, self->adjacency.points[point].min_cost);
}

/* The old point's neighbours have a new neighbour, and what held them back may have gone. */
static void collapse(collapser *self, candidate chosen)
{
    sp_adjacency *adjacency = &self->adjacency;
    sp_constraints_collapse(&self->constraints, &self->ring, chosen.target);
    sp_adjacency_collapse(adjacency, &self->ring, chosen.target);
    sp_log_end_step(adjacency->log, chosen.cost);
    sp_adjacency_point *target = &adjacency->points[chosen.target];
    target->carried = sp_max(chosen.carried, target->carried);
    target->lost_area += chosen.lost_area;

    uint32_t mark = target->mark = ++self->mark;
    for (uint32_t i = 0; i < self->ring.count; i++) {
        for (uint32_t k = 1; k < 3; k++) {
            uint32_t index = self->ring.triangles[i].points[k];
            sp_adjacency_point *neighbour = &adjacency->points[index];
            if (neighbour->mark == mark || !can_move(adjacency, index))
                continue;
            neighbour->mark = mark;
            neighbour->min_cost =
                sp_min(quadric_cost(adjacency, index, chosen.target), neighbour->min_cost);
            sp_heap_lower(&self->queue, index, neighbour->min_cost);
        }
    }
    enqueue(self, chosen.target);
}

void sp_simplify(sp_collapse_log *log, sp_lod_contacts contacts, float limit, sp_arena *scratch)
{
    bool *in_card = SP_NEW(scratch, bool, log->triangle_count);
    sp_foliage *foliage = sp_foliage_find(log, in_card, scratch);
    collapser *self = SP_NEW(scratch, collapser, 1);
    self->adjacency = sp_adjacency_new(log, in_card, scratch);
    self->constraints = sp_constraints_new(&self->adjacency, contacts, scratch);
    self->lattice_spans = sp_find_lattice_spans(log, scratch);
    self->queue = sp_heap_new(scratch, log->point_count);

    uint32_t locked_count = 0;
    uint32_t free_count = 0;
    for (uint32_t point = 0; point < log->point_count; point++) {
        if (self->adjacency.points[point].corner_count > 0)
            ++*(log->locked[point] ? &locked_count : &free_count);
        enqueue(self, point);
    }

    /* Points of triangles that may not be simplified cost nothing against the target. */
    uint32_t fixed_points = sp_min_u32(3 * (log->triangle_count - log->free_count), locked_count);
    uint32_t min_free = (uint32_t)(MIN_FREE_SHARE * (float)(locked_count - fixed_points));
    while (free_count > min_free && self->queue.count > 0 && sp_heap_min(&self->queue) <= limit) {
        uint32_t point = sp_heap_pop(&self->queue);
        if (!can_move(&self->adjacency, point))
            continue;
        float reached = log->steps.items[log->steps.count - 1].estimate;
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
    log->stopped_by =
        locked_count > free_count ? SP_DISK_LOD_STOPPED_BY_BORDERS : SP_DISK_LOD_STOPPED_BY_SHAPE;
}
