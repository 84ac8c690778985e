/* One wall on one floor. The *floor* is any lightmapped triangle, and the *wall* any opaque one
 * that passes through it or rests on it; both may face any way. */
#ifndef SP_UNWRAP_WALL_SECTION_H
#define SP_UNWRAP_WALL_SECTION_H

#include "tools/scenec/unwrap/footings.h"

/* A face within 20 degrees of the floor lies on it, rather than stands on it. */
#define SP_MIN_WALL_SINE 0.34f

static inline uint32_t sp_group_of_face(const sp_placed_face *face)
{
    return face->instance->mesh->groups.of_triangle[face->triangle];
}

static inline bool sp_is_same_surface(const sp_placed_face *a, const sp_placed_face *b)
{
    return a->instance == b->instance && sp_group_of_face(a) == sp_group_of_face(b);
}

typedef struct sp_floor_face {
    sp_placed_face face;
    float texel, tolerance, height; /* metres; `height` is the cross-section's */
} sp_floor_face;

/* In metres, for texels that are `texel` metres wide. */
float sp_min_wall_length(float texel);

/* In metres: about how far the wall's smoothing group rises above the floor. */
float sp_wall_height(const sp_floor_face *floor, const sp_placed_face *wall);

/* Places the wall, and finds the segment along which it stands on the floor. False if it does not,
 * or is too low to matter. */
bool sp_wall_meets_floor(const sp_floor_face *floor, sp_placed_face *wall, sp_vec3 ends[2]);

/* False if that segment needs no cut. Leaves the footing's `worth` at 0. */
bool sp_footing_of_wall(const sp_scene_index *index, const sp_floor_face *floor,
                        const sp_placed_face *wall, const sp_vec3 ends[2], sp_footing *footing);

#endif
