/* Conservative rasterisation for bilinear filtering. A lookup touches a texel when it is less than
 * one texel from the texel's centre along both axes. So a row's share of a footprint is the
 * triangle clipped to a band two texels high, and widened by one. */
#include "tools/common/geometry/footprint.h"

/* The texels whose centres are less than 1 from the range. */
static sp_interval within_reach(double low, double high, uint32_t limit)
{
    double first = fmax(floor(low - 0.5), 0);
    double end = fmin(ceil(high + 0.5), limit);
    return first < end ? (sp_interval){(uint32_t)first, (uint32_t)end} : (sp_interval){0, 0};
}

sp_interval sp_footprint_rows(const sp_vec2 corners[3], uint32_t height)
{
    return within_reach(sp_min(corners[0].y, sp_min(corners[1].y, corners[2].y)),
                        sp_max(corners[0].y, sp_max(corners[1].y, corners[2].y)), height);
}

sp_interval sp_footprint_columns(const sp_vec2 corners[3], uint32_t row, uint32_t width)
{
    const double band[2] = {row - 0.5, row + 1.5};
    double low = DBL_MAX;
    double high = -DBL_MAX;
    for (int i = 0; i < 3; i++) {
        sp_vec2 a = corners[i];
        sp_vec2 b = corners[(i + 1) % 3];
        if (a.y >= band[0] && a.y <= band[1]) {
            low = a.x < low ? a.x : low;
            high = a.x > high ? a.x : high;
        }
        for (int side = 0; side < 2; side++) {
            if ((a.y < band[side]) == (b.y < band[side]))
                continue;
            double x = a.x + ((double)b.x - a.x) * (band[side] - a.y) / ((double)b.y - a.y);
            low = x < low ? x : low;
            high = x > high ? x : high;
        }
    }
    return within_reach(low, high, width);
}

float sp_flat_nearest(const sp_vec2 corners[3], sp_vec2 point, float weights[3])
{
    float sum = 0;
    for (int i = 0; i < 3; i++) {
        weights[i] = sp_flat_cross(point, corners[(i + 1) % 3], corners[(i + 2) % 3]);
        sum += weights[i];
    }
    if (sum != 0 && weights[0] * sum >= 0 && weights[1] * sum >= 0 && weights[2] * sum >= 0) {
        for (int i = 0; i < 3; i++)
            weights[i] /= sum;
        return 0;
    }

    float nearest = FLT_MAX;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        sp_vec2 edge = {corners[next].x - corners[i].x, corners[next].y - corners[i].y};
        sp_vec2 offset = {point.x - corners[i].x, point.y - corners[i].y};
        float length = edge.x * edge.x + edge.y * edge.y;
        float along =
            length > 0 ? sp_clamp((offset.x * edge.x + offset.y * edge.y) / length, 0, 1) : 0;
        sp_vec2 gap = {offset.x - edge.x * along, offset.y - edge.y * along};
        float distance = gap.x * gap.x + gap.y * gap.y;
        if (distance < nearest) {
            nearest = distance;
            weights[i] = 1 - along;
            weights[next] = along;
            weights[(i + 2) % 3] = 0;
        }
    }
    return nearest;
}
