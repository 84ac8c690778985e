/* Draws each reflection probe as a small globe, inside its box. */
#include "tools/sceneview/overlay.h"

#include "runtime/core/base/vec.h"

/* Metres. An open side of a box is drawn no further off than this. */
#define OPEN_SIDE 25.0f
#define GLOBE_RADIUS 0.15f

enum { GLOBE_SIDES = 16 };

static void add_globe(sp_debug_list *lines, sp_vec3 center, const sp_vec3 axes[3], sp_color color)
{
    for (int ring = 0; ring < 3; ring++)
        for (int end = 0; end < 2 * GLOBE_SIDES; end++) {
            int corner = (end + 1) / 2;
            float angle = 2 * SP_PI * (float)corner / GLOBE_SIDES;
            sp_vec3 point = sp_v3_add_scaled(center, axes[ring], GLOBE_RADIUS * cosf(angle));
            sp_debug_point(
                lines, sp_v3_add_scaled(point, axes[(ring + 1) % 3], GLOBE_RADIUS * sinf(angle)),
                color);
        }
}

void sp_overlay_reflection_probe(sp_debug_list *lines, const sp_reflection_probe *probe,
                                 sp_color color)
{
    const sp_vec3 axes[3] = {probe->axis_x, probe->axis_y,
                             sp_v3_cross(probe->axis_x, probe->axis_y)};
    add_globe(lines, probe->position, axes, color);
    sp_vec3 corners[8];
    for (int i = 0; i < 8; i++) {
        corners[i] = probe->position;
        for (int axis = 0; axis < 3; axis++) {
            float side = sp_v3_axis(i >> axis & 1 ? probe->high : probe->low, axis);
            bool open = fabsf(side) > SP_REFLECTION_OPEN_SIDE / 2;
            corners[i] =
                sp_v3_add_scaled(corners[i], axes[axis], open ? copysignf(OPEN_SIDE, side) : side);
        }
    }
    sp_debug_corners(lines, corners, color);
}
