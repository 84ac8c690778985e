/* Convex hulls in three dimensions, from Qhull. */
#ifndef SP_SCENEC_HULL_H
#define SP_SCENEC_HULL_H

#include "runtime/core/base/vec.h"
#include "scenepack/cull.h"
#include "tools/common/base/arena.h"

typedef struct sp_hull_face {
    uint32_t corners[3]; /* among the given points, counter-clockwise from outside */
    sp_plane plane;      /* its unit normal points out; the triangles of a flat side share it */
} sp_hull_face;

typedef struct sp_hull {
    sp_hull_face *faces;
    uint32_t *vertices; /* among the given points */
    uint32_t face_count;
    uint32_t vertex_count;
} sp_hull;

/* False if the points do not span a volume. */
bool sp_hull_build(sp_arena *arena, const sp_vec3 *points, uint32_t count, sp_hull *hull);

#endif
