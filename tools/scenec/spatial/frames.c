/* Each of these is a few passes over the points. */
#include "tools/scenec/spatial/frames.h"

sp_projection sp_project_points(sp_point_set of, sp_vec3 axis)
{
    sp_projection found = {FLT_MAX, -FLT_MAX, 0, 0};
    for (uint32_t i = 0; i < of.count; i++) {
        float along = sp_v3_dot(of.points[i], axis);
        if (along < found.low) {
            found.low = along;
            found.lowest = i;
        }
        if (along > found.high) {
            found.high = along;
            found.highest = i;
        }
    }
    return found;
}

sp_vec3 sp_farthest_point(sp_point_set of, sp_vec3 origin, sp_vec3 ignored)
{
    sp_vec3 found = of.points[0];
    float most = 0;
    for (uint32_t i = 0; i < of.count; i++) {
        sp_vec3 offset = sp_v3_sub(of.points[i], origin);
        offset = sp_v3_add_scaled(offset, ignored, -sp_v3_dot(offset, ignored));
        if (sp_v3_dot(offset, offset) > most) {
            most = sp_v3_dot(offset, offset);
            found = of.points[i];
        }
    }
    return found;
}

sp_frame sp_fit_frame(sp_point_set of, sp_vec3 edge, sp_vec3 other)
{
    sp_frame fitted = {.axes = {sp_v3_normalize(edge)}};
    if (sp_v3_length(fitted.axes[0]) == 0)
        fitted.axes[0] = sp_v3(1, 0, 0);
    sp_vec3 across = sp_v3_normalize(sp_v3_cross(fitted.axes[0], other));
    fitted.axes[1] = sp_v3_normalize(sp_v3_cross(across, fitted.axes[0]));
    if (sp_v3_length(fitted.axes[1]) == 0)
        fitted.axes[1] = sp_v3_perpendicular(fitted.axes[0]);
    fitted.axes[2] = sp_v3_cross(fitted.axes[0], fitted.axes[1]);
    for (int i = 0; i < 3; i++) {
        sp_projection along = sp_project_points(of, fitted.axes[i]);
        fitted.half[i] = (along.high - along.low) / 2;
        fitted.center = sp_v3_add_scaled(fitted.center, fitted.axes[i], along.low + fitted.half[i]);
    }
    return fitted;
}

float sp_frame_area(const sp_frame *box)
{
    return box->half[0] * box->half[1] + box->half[1] * box->half[2] + box->half[2] * box->half[0];
}

float sp_radius_about(sp_point_set of, sp_vec3 center)
{
    return sp_v3_distance(sp_farthest_point(of, center, sp_v3_splat(0)), center);
}

sp_frame sp_fit_frame_to_diameter(sp_point_set of)
{
    sp_vec3 a = sp_farthest_point(of, of.points[0], sp_v3_splat(0));
    sp_vec3 edge = sp_v3_sub(sp_farthest_point(of, a, sp_v3_splat(0)), a);
    return sp_fit_frame(of, edge, sp_v3_sub(sp_farthest_point(of, a, sp_v3_normalize(edge)), a));
}
