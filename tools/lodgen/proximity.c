/* Closest-point queries on an implicit four-wide linear BVH (Lauterbach et al. 2009). A search
 * starts at the leaf where the last one ended and climbs, so coherent queries visit few nodes. */
#include "tools/lodgen/proximity.h"

#include "runtime/core/base/simd.h"
#include "runtime/core/base/triangle.h"
#include "runtime/core/scene/lbvh.h"

#define MIN_FACING_COSINE 0.5f /* within 60 degrees a triangle faces roughly the same way */

typedef struct sp_proximity_node {
    float low[3][4], high[3][4];
} node;

/* Groups `boxes` in fours, and replaces the first of them with those of the groups. */
static node *make_row(sp_box *boxes, uint32_t count, uint32_t node_count, sp_arena *arena)
{
    node *nodes = SP_NEW(arena, node, node_count);
    for (uint32_t i = 0; i < node_count; i++) {
        sp_box all = sp_box_empty();
        for (uint32_t k = 0; k < 4; k++) {
            sp_box box = 4 * i + k < count ? boxes[4 * i + k] : sp_box_empty();
            SP_UNROLL
            for (int axis = 0; axis < 3; axis++) {
                nodes[i].low[axis][k] = sp_v3_axis(box.low, axis);
                nodes[i].high[axis][k] = sp_v3_axis(box.high, axis);
            }
            all = sp_box_union(all, box);
        }
        boxes[i] = all;
    }
    return nodes;
}

sp_proximity sp_proximity_new(const sp_proximity_triangle *triangles, uint32_t count,
                              sp_arena *arena)
{
    sp_proximity surface = {.triangles = triangles, .leaves = SP_NEW(arena, uint32_t, count)};
    sp_box *boxes = SP_NEW(arena, sp_box, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++)
        boxes[i] = sp_triangle_box(triangles[i].corners);
    sp_sort_pair *order = SP_NEW(arena, sp_sort_pair, 2 * (size_t)count);
    surface.count = sp_lbvh_order(boxes, count, order, order + count);
    for (uint32_t i = 0; i < surface.count; i++) {
        surface.leaves[i] = order[i].value;
        boxes[i] = sp_triangle_box(triangles[order[i].value].corners);
    }
    uint32_t below = surface.count;
    do {
        uint32_t node_count = sp_max_u32((below + 3) / 4, 1);
        surface.rows[surface.height++] = make_row(boxes, below, node_count, arena);
        below = node_count;
    } while (below > 1);
    surface.bounds = boxes[0];
    return surface;
}

/* Distances are squared. */
typedef struct search {
    sp_vec3 point;
    const sp_vec3 *front; /* NULL for any triangle */
    float best;           /* only nearer triangles count */
    float enough;         /* one that is as near as this ends the search */
    bool rough;           /* only a triangle that the point lies over counts, and ends the search */
    uint32_t leaf;        /* of the best, or SP_NONE */
} search;

/* Whether the point lies over the triangle and within a squared distance of it. It settles most of
 * a measurement's queries, at a fraction of the cost of finding the nearest point. */
static bool lies_over(const sp_vec3 corners[3], sp_vec3 point, float distance)
{
    sp_vec3 first = sp_v3_sub(corners[1], corners[0]);
    sp_vec3 second = sp_v3_sub(corners[2], corners[0]);
    sp_vec3 offset = sp_v3_sub(point, corners[0]);
    sp_vec3 cross = sp_v3_cross(first, second);
    sp_vec3 across = sp_v3_cross(cross, offset);
    float whole = sp_v3_dot(cross, cross);
    float height = sp_v3_dot(cross, offset);
    float u = sp_v3_dot(across, second);
    float v = -sp_v3_dot(across, first);
    return (sp_min(u, v) >= 0) & (u + v <= whole) & (height * height < distance * whole);
}

/* True if the search is over. */
static bool try_leaf(const sp_proximity *surface, search *query, uint32_t leaf)
{
    const sp_vec3 *corners = surface->triangles[surface->leaves[leaf]].corners;
    if (query->rough) {
        query->leaf = lies_over(corners, query->point, query->best) ? leaf : SP_NONE;
        return query->leaf != SP_NONE;
    }
    if (query->front && sp_v3_dot(sp_triangle_normal(corners), *query->front) < MIN_FACING_COSINE)
        return false;
    sp_vec3 offset = sp_v3_sub(sp_triangle_closest(corners, query->point, NULL), query->point);
    float distance = sp_v3_dot(offset, offset);
    if (!(distance < query->best))
        return false;
    query->best = distance;
    query->leaf = leaf;
    return distance <= query->enough;
}

/* A bit for each of a node's boxes that is as near as the best, which an empty one never is. */
static uint32_t near_children(const node *parent, const search *query)
{
    sp_floats best = SP_FLOATS(splat)(sp_min(query->best, FLT_MAX));
    uint32_t near = 0;
    for (uint32_t k = 0; k < 4; k += SP_FLOATS_AT_ONCE) {
        sp_floats distance = SP_FLOATS(splat)(0);
        SP_UNROLL
        for (int axis = 0; axis < 3; axis++)
            distance += sp_floats_gap_squared(sp_v3_axis(query->point, axis),
                                              SP_FLOATS(load)(&parent->low[axis][k]),
                                              SP_FLOATS(load)(&parent->high[axis][k]));
        near |= SP_FLOATS(at_most)(distance, best) << k;
    }
    return near;
}

/* Climbs from the last leaf, and at each row searches the children that it did not come from. */
static bool run(sp_proximity *surface, search *query)
{
    query->leaf = SP_NONE;
    if (!sp_v3_finite(query->point))
        return false;
    uint32_t waiting[SP_PROXIMITY_MAX_HEIGHT];
    uint32_t index = surface->last_leaf / 4;
    uint32_t row = 0;
    uint32_t top = 0;
    waiting[0] = near_children(&surface->rows[0][index], query);
    for (;;) {
        if (waiting[row]) {
            uint32_t child = 4 * index + sp_lowest_bit(waiting[row]);
            waiting[row] &= waiting[row] - 1;
            if (row > 0) {
                index = child;
                row--;
                waiting[row] = near_children(&surface->rows[row][index], query);
            } else if (try_leaf(surface, query, child)) {
                break;
            }
            continue;
        }
        if (++row == surface->height)
            break;
        uint32_t searched = 1u << index % 4;
        index /= 4;
        if (row > top) {
            top = row;
            waiting[row] = near_children(&surface->rows[row][index], query) & ~searched;
        }
    }
    if (query->leaf == SP_NONE)
        return false;
    surface->last_leaf = query->leaf;
    return true;
}

/* Most points are within `least`, and asking only that prunes far more of the tree. */
float sp_proximity_max_distance(sp_proximity *surface, sp_vec3 point, float least)
{
    search query = {.point = point, .best = least * least, .enough = least * least, .rough = true};
    if (run(surface, &query))
        return least;
    query.rough = false;
    if (run(surface, &query))
        return least;
    query.best = INFINITY;
    return run(surface, &query) ? sp_max(sqrtf(query.best), least) : least;
}

uint32_t sp_proximity_nearest(sp_proximity *surface, sp_vec3 point, sp_vec3 front)
{
    search query = {.point = point, .front = &front, .best = INFINITY};
    if (!run(surface, &query)) {
        query.front = NULL;
        run(surface, &query);
    }
    return surface->leaves[surface->last_leaf];
}
