/* Which texels a bilinear lookup can touch from within a triangle. The unwrapper reserves exactly
 * these and the baker fills exactly these, so both ask here. */
#ifndef SP_COMMON_FOOTPRINT_H
#define SP_COMMON_FOOTPRINT_H

#include "tools/common/geometry/corners.h"

typedef struct sp_vec2 {
    float x, y;
} sp_vec2;

/* Twice the area; positive if the corners turn from +x towards +y. */
static inline float sp_flat_cross(sp_vec2 a, sp_vec2 b, sp_vec2 c)
{
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

static inline float sp_flat_distance(sp_vec2 a, sp_vec2 b)
{
    return sp_v3_length(sp_v3(b.x - a.x, b.y - a.y, 0));
}

static inline sp_vec2 sp_flat_blend(const sp_vec2 corners[3], const float weights[3])
{
    sp_vec2 sum = {0, 0};
    for (int i = 0; i < 3; i++)
        sum = (sp_vec2){sum.x + corners[i].x * weights[i], sum.y + corners[i].y * weights[i]};
    return sum;
}

/* From `first` up to but not including `end`. */
typedef struct sp_interval {
    uint32_t first, end;
} sp_interval;

/* Corners are in texels, with centres at halves. Results are cut to the image's size. */
sp_interval sp_footprint_rows(const sp_vec2 corners[3], uint32_t height);
sp_interval sp_footprint_columns(const sp_vec2 corners[3], uint32_t row, uint32_t width);

/* The barycentric weights of the triangle's point nearest to `point`. Returns the squared distance
 * between the two. The triangle may be degenerate. */
float sp_flat_nearest(const sp_vec2 corners[3], sp_vec2 point, float weights[3]);

#endif
