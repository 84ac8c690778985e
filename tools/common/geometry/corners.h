/* Going round a triangle's corners, and blending what they hold. In a mesh, corner k of triangle t
 * has the number 3 * t + k, and so has the edge that runs from it to the next. */
#ifndef SP_COMMON_CORNERS_H
#define SP_COMMON_CORNERS_H

#include "runtime/core/base/triangle.h"
#include "tools/common/model/welded.h"

/* The corner that is `turns`, at most 2, further round the same triangle. */
static inline uint32_t sp_corner_turn(uint32_t corner, uint32_t turns)
{
    return corner % 3 + turns < 3 ? corner + turns : corner + turns - 3;
}

static inline float sp_triangle_perimeter(const sp_vec3 corners[3])
{
    return sp_v3_distance(corners[0], corners[1]) + sp_v3_distance(corners[1], corners[2]) +
           sp_v3_distance(corners[2], corners[0]);
}

static inline sp_vec3 sp_v3_blend(const sp_vec3 corners[3], const float weights[3])
{
    /* Taken from the first corner, so that a coordinate which all three share comes out exact. */
    sp_vec3 sum = sp_v3_scale(sp_v3_sub(corners[1], corners[0]), weights[1]);
    sum = sp_v3_add_scaled(sum, sp_v3_sub(corners[2], corners[0]), weights[2]);
    return sp_v3_add(corners[0], sum);
}

/* The share of each corner in the triangle's point that is nearest to `point`. */
static inline void sp_nearest_weights(const sp_vec3 corners[3], sp_vec3 point, float weights[3])
{
    sp_triangle_closest(corners, point, weights + 1);
    weights[0] = 1 - weights[1] - weights[2];
}

/* Texels of single vertices cannot be blended, so there the nearest corner's is taken. */
static inline sp_disk_light_vertex sp_light_vertex_blend(const sp_disk_light_vertex corners[3],
                                                         const float weights[3])
{
    sp_disk_light_vertex made = corners[sp_v3_largest_axis(sp_v3_load(weights))];
    for (int axis = 0; axis < 2 && made.mode == SP_DISK_LIT_BY_TEXEL; axis++) {
        made.texel[axis] = 0;
        for (int i = 0; i < 3; i++)
            made.texel[axis] += corners[i].texel[axis] * weights[i];
    }
    return made;
}

/* ---- In a welded mesh ---- */

static inline const sp_welded_vertex *sp_welded_corner(const sp_welded_mesh *mesh, size_t corner)
{
    return &mesh->vertices[mesh->triangles[corner / 3].vertex[corner % 3]];
}

static inline void sp_welded_triangle_points(const sp_welded_mesh *mesh, size_t triangle,
                                             sp_vec3 points[3])
{
    for (int k = 0; k < 3; k++)
        points[k] = sp_v3_load(mesh->vertices[mesh->triangles[triangle].vertex[k]].position.xyz);
}

static inline sp_box sp_welded_triangle_box(const sp_welded_mesh *mesh, size_t triangle)
{
    sp_vec3 points[3];
    sp_welded_triangle_points(mesh, triangle, points);
    return sp_triangle_box(points);
}

#endif
