/* Box and ray queries over the static scene, before the pack has its BVH. */
#ifndef SP_UNWRAP_SCENE_INDEX_H
#define SP_UNWRAP_SCENE_INDEX_H

#include "tools/common/geometry/box_tree.h"
#include "tools/scenec/unwrap/static_scene.h"

typedef struct sp_scene_index {
    const sp_static_scene *scene;
    float min_group_area; /* square metres; smaller smoothing groups are left out */
    float *stretches;     /* for each mesh, the most that an instance enlarges it */
    sp_box_tree *meshes;  /* over each one's triangles */
    sp_box_tree instances;
} sp_scene_index;

/* The result is in build->scratch. */
sp_scene_index sp_scene_index_make(sp_build *build, const sp_static_scene *scene,
                                   float min_group_area);

typedef struct sp_placed_face {
    const sp_static_instance *instance;
    uint32_t triangle;
    sp_vec3 corners[3]; /* set by sp_place_face, like the normal */
    sp_vec3 normal;
} sp_placed_face;

static inline void sp_place_face(sp_placed_face *face)
{
    face->normal =
        sp_v3_normalize(sp_static_corners(face->instance, face->triangle, face->corners));
}

static inline uint32_t sp_placed_face_flags(const sp_scene_index *index, const sp_placed_face *face)
{
    const uint32_t passes_light = SP_DISK_TRAIT_SHADOWLESS | SP_DISK_TRAIT_SKY;
    uint32_t flags = sp_static_traits(index->scene, face->instance->mesh, face->triangle)->flags;
    bool is_leaf = face->instance->is_door &&
                   (flags & (SP_DISK_TRAIT_DRAW | passes_light)) == SP_DISK_TRAIT_DRAW;
    return is_leaf ? flags | SP_DISK_TRAIT_SHADOW : flags;
}

static inline bool sp_stops_light(uint32_t flags)
{
    return (flags & (SP_DISK_TRAIT_SHADOW | SP_DISK_TRAIT_CUT_OUT | SP_DISK_TRAIT_BLENDED)) ==
           SP_DISK_TRAIT_SHADOW;
}

/* Visits the faces whose bounds a box touches as it moves. */
typedef struct sp_face_query {
    const sp_scene_index *index;
    sp_vec3 motion;
    sp_box_query instances, triangles;
    const sp_static_instance *instance;
} sp_face_query;

sp_face_query sp_query_faces(const sp_scene_index *index, sp_box box, sp_vec3 motion);

/* Does not place the face, since most are turned down before that is needed. */
bool sp_next_face(sp_face_query *query, sp_placed_face *face);

typedef struct sp_wide_ray {
    sp_vec3 origin;
    sp_vec3 direction; /* of unit length */
    float reach;
    float margin; /* it may pass this far outside a face, so that it cannot slip between two */
} sp_wide_ray;

sp_face_query sp_query_faces_along(const sp_scene_index *index, const sp_wide_ray *ray);

/* Places a face, and returns how far along the ray meets it, or infinity. */
float sp_distance_to_face(const sp_wide_ray *ray, sp_placed_face *face);

typedef struct sp_face_hit {
    float distance; /* infinity for none */
    sp_vec3 normal;
    bool back, two_sided;
} sp_face_hit;

/* The first face that stops light. Fronts within twice the margin of the origin do not count, and a
 * back wins over a front in the same place. So a ray that starts just before a wall finds where it
 * leaves that wall. */
sp_face_hit sp_first_opaque_face(const sp_scene_index *index, const sp_wide_ray *ray);

/* Metres within which a float near `box` may have been rounded, with a wide margin. */
static inline float sp_rounding_near(sp_box box)
{
    return 0x1p-20f * sp_v3_largest(sp_v3_max(sp_v3_abs(box.low), sp_v3_abs(box.high)));
}

#endif
