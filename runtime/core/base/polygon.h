/* Clips convex polygons by planes. */
#ifndef SP_CORE_POLYGON_H
#define SP_CORE_POLYGON_H

#include "runtime/core/base/vec.h"
#include "scenepack/cull.h"

/* Enough for a quadrilateral and six planes. */
#define SP_POLYGON_CAPACITY 10

typedef struct sp_polygon {
    sp_vec3 corners[SP_POLYGON_CAPACITY];
    uint32_t count;
} sp_polygon;

/* Keeps what lies on or in front of `plane`. Two polygons that share an edge get the same point on
 * it, to the bit. */
void sp_polygon_clip(sp_polygon *polygon, sp_plane plane);

#endif
