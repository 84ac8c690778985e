/* Closest, any and all hits along a ray.
 *
 * The test is Woop, Benthin and Wald's watertight one: corners are sheared into the ray's frame,
 * where a shared corner has the same coordinates in every triangle, and the ray is inside if the
 * three edges agree in sign. The traversal does this in float lanes, as a sieve. The few triangles
 * that pass are judged here, in doubles, where the signs are exact and a sliver's distance is
 * sound. */
#include "runtime/core/base/top_k.h"
#include "runtime/core/base/triangle.h"
#include "runtime/core/collide/bvh.h"

/* A shorter direction's parts could not be told from the slab test's stand-in for zero. */
#define RAY_MIN_DIRECTION 1e-20f

/* Where the ray passes through a triangle. */
typedef struct intersection {
    sp_face face;         /* with its corners in its mesh's space */
    const float *inverse; /* of its instance's transform, or NULL */
    float distance;
    double weights[2], whole; /* the second and third corners' shares, not yet divided */
    bool back;
} intersection;

typedef struct ray_traversal {
    sp_traversal traversal;
    intersection
        intersections[2]; /* the nearest and the one on trial, which swap roles to save a copy */
    uint32_t nearest;     /* its index */
    bool blocked;         /* for sp_raycast_any */
    sp_top_k hits;        /* for sp_raycast_all */
} ray_traversal;

SP_INLINE void shear_corner(const sp_shear *shear, sp_leaf leaf, uint32_t lane, uint32_t corner,
                            double sheared[3])
{
    float x = sp_leaf_value(leaf, 3 * corner + shear->axes[0], lane) - shear->origin[0];
    float y = sp_leaf_value(leaf, 3 * corner + shear->axes[1], lane) - shear->origin[1];
    float z = sp_leaf_value(leaf, 3 * corner + shear->axes[2], lane) - shear->origin[2];
    sheared[0] = x - z * shear->slopes[0];
    sheared[1] = y - z * shear->slopes[1];
    sheared[2] = z;
}

/* Whether the ray passes through the triangle, in range, and the options admit it. */
static bool intersect_triangle(sp_traversal *traversal, sp_leaf leaf, uint32_t lane,
                               intersection *found)
{
    double a[3];
    double b[3];
    double c[3];
    shear_corner(&traversal->shear, leaf, lane, 0, a);
    shear_corner(&traversal->shear, leaf, lane, 1, b);
    shear_corner(&traversal->shear, leaf, lane, 2, c);
    double first = b[0] * c[1] - b[1] * c[0];
    double second = c[0] * a[1] - c[1] * a[0];
    double third = a[0] * b[1] - a[1] * b[0];
    double whole = first + second + third;
    double facing = whole * traversal->shear.pace;
    /* Edge on, this is 0 / 0, and the NaN fails the comparisons. */
    float distance = (float)((first * a[2] + second * b[2] + third * c[2]) / facing);
    if (!(distance >= traversal->t_min && distance <= traversal->t_max) || first * whole < 0 ||
        second * whole < 0 || third * whole < 0 ||
        !sp_traversal_identify(traversal, leaf, lane, &found->face))
        return false;
    sp_leaf_corners(leaf, lane, found->face.corners);
    found->inverse = traversal->placement.inverse;
    found->distance = distance;
    found->weights[0] = second;
    found->weights[1] = third;
    found->whole = whole;
    found->back = facing > 0;
    return true;
}

static void describe_intersection(const sp_traversal *traversal, const intersection *found,
                                  sp_hit *hit)
{
    if (traversal->options->flags & SP_QUERY_BRIEF) {
        hit->triangle = found->face.triangle;
        hit->instance = found->face.instance;
        hit->traits = found->face.traits->flags;
        memset(hit->reserved_bytes, 0, sizeof hit->reserved_bytes);
    } else {
        sp_hit_identify(traversal->pack, &found->face, hit);
        hit->position =
            sp_v3_add_scaled(traversal->path.origin, traversal->path.direction, found->distance);
        hit->normal = sp_triangle_normal(found->face.corners);
        if (found->inverse) {
            sp_transform inverse = sp_transform_load(found->inverse);
            hit->normal = sp_v3_normalize(sp_transform_normal(&inverse, hit->normal));
        }
    }
    hit->distance = fabsf(found->distance); /* never -0 */
    hit->u = (float)(found->weights[0] / found->whole);
    hit->v = (float)(found->weights[1] / found->whole);
    hit->back = found->back;
}

static bool intersection_accepted(const sp_traversal *traversal, const intersection *found)
{
    const sp_query_options *options = traversal->options;
    if (options->flags && !sp_query_admits_side(options, found->face.traits->flags, found->back))
        return false;
    if (!options->filter)
        return true;
    sp_hit hit;
    describe_intersection(traversal, found, &hit);
    return options->filter(options->filter_context, &hit);
}

/* ---- Visitors ---- */

static bool keep_nearest_intersection(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes)
{
    ray_traversal *state = (ray_traversal *)traversal;
    for (; lanes; lanes &= lanes - 1) {
        const intersection *nearest = &state->intersections[state->nearest];
        intersection *found = &state->intersections[!state->nearest];
        if (!intersect_triangle(traversal, leaf, sp_lowest_bit(lanes), found))
            continue;
        if (found->distance == traversal->t_max &&
            !sp_face_numbered_before(&found->face, &nearest->face))
            continue;
        if (intersection_accepted(traversal, found)) {
            state->nearest = !state->nearest;
            traversal->t_max = found->distance;
        }
    }
    return true;
}

static bool stop_at_intersection(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        intersection found;
        if (intersect_triangle(traversal, leaf, sp_lowest_bit(lanes), &found) &&
            intersection_accepted(traversal, &found)) {
            ((ray_traversal *)traversal)->blocked = true;
            return false;
        }
    }
    return true;
}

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
        intersection found;
        if (!intersect_triangle(traversal, leaf, sp_lowest_bit(lanes), &found) ||
            !intersection_accepted(traversal, &found))
            continue;
        sp_hit hit = sp_hit_none();
        describe_intersection(traversal, &found, &hit);
        sp_top_k_offer(&((ray_traversal *)traversal)->hits, &hit);
    }
    return true;
}

/* ---- The queries ---- */

static sp_status cast_ray(ray_traversal *state, const sp_pack *pack, const sp_ray *ray,
                          const sp_query_options *options, sp_leaf_visitor *visit)
{
    sp_traversal *traversal = &state->traversal;
    traversal->options = sp_query_resolve(options);
    if (!traversal->options || !sp_v3_finite(ray->origin) || !sp_v3_finite(ray->direction) ||
        sp_v3_largest(sp_v3_abs(ray->direction)) < RAY_MIN_DIRECTION || !(ray->min_distance >= 0) ||
        isnan(ray->max_distance))
        return SP_ERR_ARGUMENT;
    traversal->pack = pack;
    traversal->visit = visit;
    traversal->path = (sp_swept_box){.origin = ray->origin, .direction = ray->direction};
    traversal->t_min = fabsf(ray->min_distance);
    traversal->t_max = sp_min(ray->max_distance, FLT_MAX);
    traversal->is_ray = true;
    traversal->any_order = visit == stop_at_intersection;
    return sp_traverse_scene(traversal);
}

sp_ray sp_ray_between(sp_vec3 from, sp_vec3 to)
{
    sp_vec3 step = sp_v3_sub(to, from);
    float length = sp_v3_length(step);
    /* Between equal points any direction will do. */
    sp_vec3 direction = length == 0 ? sp_v3(0, -1, 0) : sp_v3_normalize(step);
    return (sp_ray){.origin = from, .direction = direction, .max_distance = length};
}

sp_status sp_raycast(const sp_pack *pack, const sp_ray *ray, const sp_query_options *options,
                     sp_hit *hit)
{
    ray_traversal state;
    state.nearest = 0;
    state.intersections[0].face.instance = SP_NONE;
    state.intersections[0].face.triangle = SP_NONE;
    sp_status status = cast_ray(&state, pack, ray, options, keep_nearest_intersection);
    const intersection *nearest = &state.intersections[state.nearest];
    if (status == SP_OK && nearest->face.triangle != SP_NONE)
        describe_intersection(&state.traversal, nearest, hit);
    else
        *hit = sp_hit_none();
    return status;
}

sp_status sp_raycast_any(const sp_pack *pack, const sp_ray *ray, const sp_query_options *options,
                         bool *blocked)
{
    ray_traversal state;
    state.blocked = false;
    sp_status status = cast_ray(&state, pack, ray, options, stop_at_intersection);
    *blocked = state.blocked;
    return status;
}

sp_status sp_raycast_all(const sp_pack *pack, const sp_ray *ray, const sp_query_options *options,
                         sp_hit *hits, uint32_t capacity, uint32_t *count)
{
    ray_traversal state = {.hits = {hits, sizeof *hits, hit_is_nearer, capacity, 0}};
    sp_status status = cast_ray(&state, pack, ray, options, list_intersections);
    sp_top_k_sort(&state.hits);
    *count = state.hits.count;
    return status == SP_OK && *count > capacity ? SP_ERR_FULL : status;
}
