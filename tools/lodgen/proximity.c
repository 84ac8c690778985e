/* A box tree over triangles, searched outward from the leaf that the last query found. */
#include "tools/lodgen/proximity.h"

#include "runtime/core/box_tree.h"
#include "runtime/core/triangle.h"

#define LEAST_FACING_COSINE 0.5f /* within 60 degrees a triangle faces roughly the same way */

sp_proximity sp_proximity_new(const sp_proximity_triangle *triangles, uint32_t count,
                              sp_arena *arena)
{
    uint32_t width = sp_box_tree_width(count);
    sp_proximity surface = {.triangles = triangles,
                            .count = count,
                            .width = width,
                            .tree = SP_NEW(arena, sp_box, 2 * (size_t)width),
                            .leaves = SP_NEW(arena, uint32_t, count)};
    /* The inner nodes have room for the boxes until they are in order. */
    for (uint32_t i = 0; i < count; i++)
        surface.tree[i] = sp_triangle_box(triangles[i].corners);
    sp_sort_pair *order = SP_NEW(arena, sp_sort_pair, 2 * (size_t)count);
    surface.count = sp_box_tree_order(surface.tree, count, order, order + count);
    for (uint32_t i = 0; i < surface.count; i++) {
        surface.leaves[i] = order[i].value;
        surface.tree[width + i] = surface.tree[order[i].value];
    }
    for (uint32_t i = surface.count; i < width; i++)
        surface.tree[width + i] = sp_box_empty();
    sp_box_tree_fit(surface.tree, width);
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
    if (query->front && sp_v3_dot(sp_triangle_normal(corners), *query->front) < LEAST_FACING_COSINE)
        return false;
    sp_vec3 offset = sp_v3_sub(sp_triangle_closest(corners, query->point, NULL), query->point);
    float distance = sp_v3_dot(offset, offset);
    if (!(distance < query->best))
        return false;
    query->best = distance;
    query->leaf = leaf;
    return distance <= query->enough;
}

static bool search_subtree(const sp_proximity *surface, search *query, uint32_t root)
{
    uint32_t end = sp_box_tree_skip(root);
    uint32_t node = root;
    do {
        sp_box box = surface->tree[node];
        sp_vec3 nearest = sp_v3_min(sp_v3_max(query->point, box.low), box.high);
        sp_vec3 offset = sp_v3_sub(nearest, query->point);
        bool near = sp_v3_dot(offset, offset) < query->best; /* never so for an empty box */
        if (near && node < surface->width) {
            node *= 2;
            continue;
        }
        if (near && try_leaf(surface, query, node - surface->width))
            return true;
        node = sp_box_tree_skip(node);
    } while (node != end);
    return false;
}

static bool run(sp_proximity *surface, search *query)
{
    query->leaf = SP_NONE;
    uint32_t node = surface->width + surface->last_leaf;
    bool over = search_subtree(surface, query, node);
    for (; node > 1 && !over; node /= 2)
        over = search_subtree(surface, query, node ^ 1);
    if (query->leaf == SP_NONE)
        return false;
    surface->last_leaf = query->leaf;
    return true;
}

/* Most points are within `least`, and asking only that prunes far more of the tree. */
float sp_proximity_reach(sp_proximity *surface, sp_vec3 point, float least)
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
