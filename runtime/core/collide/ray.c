/* Closest, any and all hits along a ray, by Woop, Benthin and Wald's "Watertight Ray/Triangle
 * Intersection" (2013).
 *
 * Corners are sheared into the ray's frame, where a shared corner has the same coordinates in every
 * triangle, and the ray is inside if the three edge functions agree in sign. The traversal culls by
 * this test in floats. The few triangles that pass are judged here in doubles, where the signs are
 * exact and a sliver's distance is sound. */
#include "runtime/core/collide/ray_steps.h"

#include "runtime/core/base/top_k.h"
#include "runtime/core/base/triangle.h"

/* A shorter direction's parts could not be told from the slab test's stand-in for zero. */
#define RAY_MIN_DIRECTION 1e-20f

/* A triangle as seen along the ray, by the same arithmetic as the traversal's. */
SP_INLINE void shear_corners(const sp_shear *shear, sp_leaf leaf, uint32_t lane,
                             sp_dvec3 corners[3])
{
    sp_corner_layout layout = sp_leaf_find_corners(leaf, lane);
    const uint32_t *xs = layout.first_row + shear->axes[0] * layout.row_stride;
    const uint32_t *ys = layout.first_row + shear->axes[1] * layout.row_stride;
    const uint32_t *zs = layout.first_row + shear->axes[2] * layout.row_stride;
    SP_UNROLL
    for (int i = 0; i < 3; i++) {
        float x = sp_simd1_load(xs + layout.columns[i]) - shear->origin[0];
        float y = sp_simd1_load(ys + layout.columns[i]) - shear->origin[1];
        float z = sp_simd1_load(zs + layout.columns[i]) - shear->origin[2];
        corners[i] = (sp_dvec3){x - z * shear->slopes[0], y - z * shear->slopes[1], z};
    }
}

SP_NO_INLINE static bool intersect_triangle(sp_traversal *traversal, sp_leaf leaf, uint32_t lane,
                                            sp_intersection *found)
{
    sp_dvec3 corners[3];
    shear_corners(&traversal->shear, leaf, lane, corners);
    return sp_ray_intersect(traversal, leaf, lane, corners, found);
}

static void describe_intersection(const sp_traversal *traversal, const sp_intersection *found,
                                  sp_hit *hit)
{
    if (traversal->options->flags & SP_QUERY_BRIEF) {
        hit->triangle = found->triangle;
        hit->instance = found->instance;
        hit->traits = found->traits->flags;
        memset(hit->reserved_bytes, 0, sizeof hit->reserved_bytes);
    } else {
        sp_face face = {.triangle = found->triangle,
                        .instance = found->instance,
                        .node = found->node,
                        .traits = found->traits};
        sp_hit_identify(traversal->pack, &face, hit);
        sp_leaf_corners(found->leaf, found->lane, face.corners);
        hit->position =
            sp_v3_add_scaled(traversal->path.origin, traversal->path.direction, found->distance);
        hit->normal = sp_triangle_normal(face.corners);
        if (found->inverse) {
            sp_transform inverse = sp_transform_load(found->inverse);
            hit->normal = sp_v3_normalize(sp_transform_normal(&inverse, hit->normal));
        }
    }
    hit->placement = traversal->placement;
    hit->distance = fabsf(found->distance); /* never -0 */
    hit->u = (float)(found->weights[0] / found->weight_sum);
    hit->v = (float)(found->weights[1] / found->weight_sum);
    hit->back = found->back;
}

/* ---- Closest and any ---- */

static bool filter_accepts(const sp_traversal *traversal, const sp_intersection *found)
{
    sp_hit hit;
    describe_intersection(traversal, found, &hit);
    return traversal->options->filter(traversal->options->filter_context, &hit);
}

static bool keep_intersection(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes)
{
    sp_ray_query *query = (sp_ray_query *)traversal;
    for (; lanes; lanes &= lanes - 1) {
        sp_intersection found;
        if (!intersect_triangle(traversal, leaf, sp_lowest_bit(lanes), &found) ||
            !sp_ray_query_prefers(query, &found) ||
            (traversal->options->filter && !filter_accepts(traversal, &found)))
            continue;
        sp_ray_query_keep(query, &found);
        if (traversal->any_order)
            return false;
        if (traversal->frame.traits)
            query->found.leaf.words = memcpy(query->cell, leaf.words, sizeof query->cell);
    }
    return true;
}

SP_INLINE bool ray_is_sound(const sp_ray *ray)
{
#ifdef SP_HAS_SIMD4
    /* The origin and the direction's x, and then the direction and the maximum distance. */
    sp_simd4 first = sp_simd4_abs(sp_simd4_load(ray));
    sp_simd4 second = sp_simd4_abs(sp_simd4_load((const char *)ray + offsetof(sp_ray, direction)));
    const sp_simd4 largest = {FLT_MAX, FLT_MAX, FLT_MAX, INFINITY};
    return sp_simd4_bits((first <= largest) & (second <= largest)) == 15 &&
           (sp_simd4_at_most(sp_simd4_splat(RAY_MIN_DIRECTION), second) & 7) &&
           ray->min_distance >= 0;
#else
    return sp_v3_finite(ray->origin) && sp_v3_finite(ray->direction) &&
           sp_v3_largest(sp_v3_abs(ray->direction)) >= RAY_MIN_DIRECTION &&
           ray->min_distance >= 0 && !isnan(ray->max_distance);
#endif
}

SP_INLINE bool begin_query(sp_ray_query *query, const sp_pack *pack, const sp_ray *ray,
                           const sp_query_options *options, bool any)
{
    query->found.instance = SP_NONE;
    query->found.triangle = SP_NONE;
    if (!options || !ray_is_sound(ray))
        return false;
    sp_traversal *traversal = &query->traversal;
    query->found_placement = 0;
    traversal->pack = pack;
    traversal->scope = NULL;
    traversal->placement = (sp_placement_id){0};
    traversal->options = options;
    traversal->visit = keep_intersection;
    traversal->path = (sp_swept_box){.origin = ray->origin, .direction = ray->direction};
    traversal->t_min = fabsf(ray->min_distance);
    traversal->t_max = sp_min(ray->max_distance, FLT_MAX);
    traversal->capsule = NULL;
    traversal->cull = NULL;
    traversal->any_order = any;
    traversal->may_repeat = !options->filter;
    traversal->status = SP_OK;
    traversal->frame = (sp_mesh_frame){.node = SP_NONE};
    return true;
}

bool sp_ray_query_begin(sp_ray_query *query, const sp_pack *pack, const sp_ray *ray,
                        const sp_query_options *options, bool any)
{
    return begin_query(query, pack, ray, options, any);
}

void sp_ray_query_describe(const sp_ray_query *query, sp_hit *hit)
{
    if (query->found.triangle != SP_NONE)
        describe_intersection(&query->traversal, &query->found, hit);
    else
        *hit = sp_hit_none();
}

static sp_status cast_ray(sp_ray_query *query, const sp_pack *pack, const sp_ray *ray,
                          const sp_query_options *options, bool any)
{
    options = sp_query_resolve(options);
    if (!begin_query(query, pack, ray, options, any))
        return SP_ERR_ARGUMENT;
    /* Often there is only the merged geometry, whose frame the query starts in. */
    sp_ray_descent *descend = sp_ray_descent_for(pack);
    if (descend && SP_COUNT(pack, INSTANCES) == 1 && sp_bvh_is_split(pack) &&
        !SP_COUNT(pack, TERRAIN) && !options->state && !options->filter &&
        options->skip_instance != 0)
        descend(&query->traversal, SP_ARRAY(pack, SBVH_TREES), &query->traversal.path);
    else
        sp_traverse_pack(&query->traversal);
    return query->traversal.status;
}

sp_status sp_raycast(const sp_pack *pack, const sp_ray *ray, const sp_query_options *options,
                     sp_hit *hit)
{
    sp_ray_query query;
    sp_status status = cast_ray(&query, pack, ray, options, false);
    if (status != SP_OK)
        query.found.triangle = SP_NONE;
    sp_ray_query_describe(&query, hit);
    return status;
}

sp_status sp_raycast_any(const sp_pack *pack, const sp_ray *ray, const sp_query_options *options,
                         bool *blocked)
{
    sp_ray_query query;
    sp_status status = cast_ray(&query, pack, ray, options, true);
    *blocked = query.found.triangle != SP_NONE;
    return status;
}

sp_ray sp_ray_between(sp_vec3 from, sp_vec3 to)
{
    sp_vec3 step = sp_v3_sub(to, from);
    float length = sp_v3_length(step);
    /* Between equal points any direction will do. */
    sp_vec3 direction = length == 0 ? sp_v3(0, -1, 0) : sp_v3_normalize(step);
    return (sp_ray){.origin = from, .direction = direction, .max_distance = length};
}

/* ---- All ---- */

typedef struct ray_listing {
    sp_ray_query query;
    sp_top_k hits;
} ray_listing;

static bool hit_is_nearer(const void *a, const void *b)
{
    const sp_hit *first = a;
    const sp_hit *second = b;
    return first->distance != second->distance ? first->distance < second->distance
                                               : sp_hit_numbered_before(first, second);
}

static bool list_intersections(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        uint32_t lane = sp_lowest_bit(lanes);
        sp_intersection found;
        if (!intersect_triangle(traversal, leaf, lane, &found))
            continue;
        sp_hit hit = sp_hit_none();
        describe_intersection(traversal, &found, &hit);
        if (sp_query_accepts(traversal->options, &hit))
            sp_top_k_offer(&((ray_listing *)traversal)->hits, &hit);
    }
    return true;
}

sp_status sp_raycast_all_in(const sp_pack *pack, sp_scope *scope, const sp_ray *ray,
                            const sp_query_options *options, sp_hit *hits, uint32_t capacity,
                            uint32_t *count)
{
    *count = 0;
    ray_listing listing = {.hits = {hits, sizeof *hits, hit_is_nearer, capacity, 0}};
    if (!sp_ray_query_begin(&listing.query, pack, ray, sp_query_resolve(options), false))
        return SP_ERR_ARGUMENT;
    listing.query.traversal.scope = scope;
    listing.query.traversal.visit = list_intersections;
    listing.query.traversal.may_repeat = false;
    sp_status status = sp_traverse_scene(&listing.query.traversal);
    sp_top_k_sort(&listing.hits);
    *count = listing.hits.count;
    return status == SP_OK && *count > capacity ? SP_ERR_FULL : status;
}

sp_status sp_raycast_all(const sp_pack *pack, const sp_ray *ray, const sp_query_options *options,
                         sp_hit *hits, uint32_t capacity, uint32_t *count)
{
    return sp_raycast_all_in(pack, NULL, ray, options, hits, capacity, count);
}
