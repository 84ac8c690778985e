/* Rays, sweeps, overlaps and closest points, through the BVH. */
#ifndef SCENEPACK_COLLIDE_H
#define SCENEPACK_COLLIDE_H

#include "scenepack/pack.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- What a query sees, and what it finds ---- */

/* A point on a level-0 triangle, in world space. Nothing was found if `triangle` is SP_NONE. */
typedef struct sp_hit {
    float distance;
    uint32_t triangle; /* in SP_GEOMETRY_BASE, or in the terrain */
    uint32_t instance; /* or SP_TERRAIN */
    uint32_t traits;   /* SP_TRAIT_* */
    float u, v;        /* the weights of its second and third corners; the first has 1 - u - v */
    bool back;         /* the query met it from behind */
    uint8_t reserved_bytes[3];
    /* SP_QUERY_BRIEF leaves the rest unset. */
    uint32_t node; /* the one it came from, merged or not */
    uint32_t material;
    uint32_t layers;
    const char *surface; /* the surface type, such as "gravel"; "" if it has none */
    sp_vec3 position;
    sp_vec3 normal;            /* of the triangle's front, whichever side was met; of unit length */
    sp_placement_id placement; /* in a world; set even with SP_QUERY_BRIEF */
    uint32_t reserved[4];
} sp_hit;

/* Returns false to let the query pass through a triangle, say at a hole in a cut-out. It is asked
 * about a triangle at most once a query, in no fixed order, and may start queries of its own. */
typedef bool sp_hit_filter(void *context, const sp_hit *hit);

#define SP_QUERY_SKIP_BACKS 1u
#define SP_QUERY_SKIP_FRONTS 2u
#define SP_QUERY_AS_DRAWN 4u /* skip a back unless its triangle has SP_TRAIT_TWO_SIDED */
#define SP_QUERY_BRIEF 8u    /* hits, the filter's too, get only their first fields */

/* The defaults see both sides of whatever collides, in every layer, as compiled. */
typedef struct sp_query_options {
    uint32_t size;
    uint32_t flags;         /* SP_QUERY_* */
    uint32_t traits;        /* a triangle needs all of these SP_TRAIT_*; 0 lets every one in */
    uint32_t skip_traits;   /* and none of these */
    uint32_t layers;        /* and one of these layers; with every bit set, layers are ignored */
    uint32_t skip_instance; /* such as the asker's own body; or SP_NONE */
    const sp_state *state;  /* which nodes have moved or are off; may be NULL */
    sp_hit_filter *filter;  /* may be NULL */
    void *filter_context;
    /* In a world: a placement to pass through, or with `skip_instance` just that part of it. */
    sp_placement_id skip_placement;
    uint32_t reserved[6];
} sp_query_options;

SP_API sp_query_options sp_query_defaults(void);

/* ---- Rays ----
 * Rays are watertight: none slips between triangles of one instance that share corners. Every
 * processor gives the same hits. A miss is SP_OK. A ray that is not finite, or has no direction, is
 * SP_ERR_ARGUMENT. */

/* Distances count lengths of `direction`, so they are metres if it is of unit length. */
typedef struct sp_ray {
    sp_vec3 origin;
    sp_vec3 direction;
    float max_distance; /* may be INFINITY */
    float min_distance; /* 0 or more */
} sp_ray;

/* The segment between two points, as a ray whose distances are metres. */
SP_API sp_ray sp_ray_between(sp_vec3 from, sp_vec3 to);

/* Finds the nearest triangle along `ray`. Of several equally near, the lowest-numbered wins. */
SP_API sp_status sp_raycast(const sp_pack *pack, const sp_ray *ray, const sp_query_options *options,
                            sp_hit *hit);

/* Finds whether anything lies along `ray`, stopping at the first triangle it comes across. */
SP_API sp_status sp_raycast_any(const sp_pack *pack, const sp_ray *ray,
                                const sp_query_options *options, bool *blocked);

/* These give each of `count` rays the answer that the call for one ray would, and are quicker from
 * a few dozen rays up. The rays need have nothing in common. A ray that fails gets a miss, the rest
 * are still cast, and the status is that of the first to fail. The filter is not told which ray it
 * is asked for, and may be asked twice about one triangle. They use about 40 KB of stack. */
SP_API sp_status sp_raycast_batch(const sp_pack *pack, const sp_ray *rays, uint32_t count,
                                  const sp_query_options *options, sp_hit *hits);
SP_API sp_status sp_raycast_any_batch(const sp_pack *pack, const sp_ray *rays, uint32_t count,
                                      const sp_query_options *options, bool *blocked);

/* Lists every triangle along `ray`, the nearest first; a ray exactly through an edge meets each
 * triangle there. With SP_ERR_FULL, `hits` has the nearest ones and `count` the number needed. */
SP_API sp_status sp_raycast_all(const sp_pack *pack, const sp_ray *ray,
                                const sp_query_options *options, sp_hit *hits, uint32_t capacity,
                                uint32_t *count);

/* Finds the point of any triangle that is nearest to `point`, within `max_distance`, which may be
 * INFINITY. */
SP_API sp_status sp_closest_point(const sp_pack *pack, sp_vec3 point, float max_distance,
                                  const sp_query_options *options, sp_hit *hit);

/* ---- Sweeps and overlaps ----
 * Shapes meet surfaces, not volumes: one wholly within a closed mesh touches nothing. */

typedef enum sp_shape_kind {
    SP_SHAPE_SPHERE = 0,
    SP_SHAPE_CAPSULE = 1,
    SP_SHAPE_BOX = 2
} sp_shape_kind;

/* Make one with the calls below, and move it by changing `center`. */
typedef struct sp_shape {
    uint32_t kind; /* an sp_shape_kind */
    float radius;  /* of a sphere or a capsule */
    sp_vec3 center;
    sp_vec3 half_axes[3]; /* from the centre to a box's faces; the first, to a capsule's end */
    uint32_t reserved[2];
} sp_shape;

SP_API sp_shape sp_shape_sphere(sp_vec3 center, float radius);

/* `a` and `b` are the centres of its round ends. */
SP_API sp_shape sp_shape_capsule(sp_vec3 a, sp_vec3 b, float radius);

/* `box`, turned, scaled and moved by `transform`, which may be NULL. */
SP_API sp_shape sp_shape_box(sp_box box, const sp_transform *transform);

/* Where a shape touches a triangle. It touches none if hit.triangle is SP_NONE. */
typedef struct sp_contact {
    sp_hit hit;     /* the point of contact; its distance is how far a sweep went, in metres */
    sp_vec3 normal; /* the way to push the shape off; unlike hit.normal it rounds edges */
    float fraction; /* of a sweep's move; 1 if nothing was met */
    float depth;    /* how far along `normal` the shape must go to leave this triangle */
    uint32_t reserved[5];
} sp_contact;

/* Moves `shape` by `move`, however far, and finds the first triangle in its way. A shape that
 * starts in overlap gets fraction 0 and the deepest contact. One that only rests on a surface, to
 * within rounding, slides along it or leaves it freely, across seams and inner edges. */
SP_API sp_status sp_sweep(const sp_pack *pack, const sp_shape *shape, sp_vec3 move,
                          const sp_query_options *options, sp_contact *contact);

/* Lists the triangles that `shape` overlaps, the deepest first. With SP_ERR_FULL, `contacts` has
 * the deepest ones and `count` the number needed. */
SP_API sp_status sp_overlap(const sp_pack *pack, const sp_shape *shape,
                            const sp_query_options *options, sp_contact *contacts,
                            uint32_t capacity, uint32_t *count);

/* ---- Triangles for your own physics ---- */

typedef struct sp_triangle {
    sp_vec3 corners[3]; /* in world space, counter-clockwise from the front even when mirrored */
    uint32_t triangle;
    uint32_t instance;
    uint32_t node;
    uint32_t material;
    uint32_t traits; /* SP_TRAIT_* */
    uint32_t layers;
    uint32_t mirrored; /* 1 if the last two corners are swapped: a hit's u then weighs the last */
    sp_placement_id placement; /* in a world */
    const char *surface;
} sp_triangle;

/* Lists, once each, the triangles that touch `box`, and perhaps others whose bounds do. Sides and
 * the filter do not apply. With SP_ERR_FULL, `count` is the number needed. */
SP_API sp_status sp_collect_triangles(const sp_pack *pack, sp_box box,
                                      const sp_query_options *options, sp_triangle *triangles,
                                      uint32_t capacity, uint32_t *count);

#ifdef __cplusplus
}
#endif

#endif
