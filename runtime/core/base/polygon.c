/* Sutherland-Hodgman clipping ("Reentrant Polygon Clipping", 1974), one plane at a time. */
#include "runtime/core/base/polygon.h"

/* Always measured from the end that is kept, so that the edge's direction makes no difference. */
static sp_vec3 crossing_of_edge(sp_vec3 kept, float height, sp_vec3 lost, float lost_height)
{
    return sp_v3_lerp(kept, lost, height / (height - lost_height));
}

void sp_polygon_clip(sp_polygon *polygon, sp_plane plane)
{
    float heights[SP_POLYGON_CAPACITY] = {0};
    bool whole = true;
    for (uint32_t i = 0; i < polygon->count; i++) {
        heights[i] = sp_v3_dot(plane.normal, polygon->corners[i]) + plane.offset;
        whole &= heights[i] >= 0;
    }
    if (whole)
        return;

    const sp_polygon old = *polygon;
    polygon->count = 0;
    for (uint32_t i = 0, last = old.count - 1; i < old.count; last = i++) {
        bool keep = heights[i] >= 0;
        if (keep != (heights[last] >= 0) && polygon->count < SP_POLYGON_CAPACITY) {
            uint32_t kept = keep ? i : last;
            uint32_t lost = keep ? last : i;
            polygon->corners[polygon->count++] = crossing_of_edge(old.corners[kept], heights[kept],
                                                                  old.corners[lost], heights[lost]);
        }
        if (keep && polygon->count < SP_POLYGON_CAPACITY)
            polygon->corners[polygon->count++] = old.corners[i];
    }
}
