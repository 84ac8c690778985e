/* Makes views. */
#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"
#include "scenepack/cull.h"

#define VIEW_NEAR_DISTANCE 0.05f

/* Looking straight along `up`, or at the eye itself, still gives a valid frame. */
static sp_view look_at(sp_vec3 eye, sp_vec3 target, sp_vec3 up, float top, float width,
                       float height)
{
    sp_vec3 forward = sp_v3_normalize(sp_v3_sub(target, eye));
    if (sp_v3_dot(forward, forward) == 0)
        forward = sp_v3(0, 0, -1);
    sp_vec3 right = sp_v3_normalize(sp_v3_cross(forward, up));
    sp_vec3 upright = sp_v3_normalize(sp_v3_cross(right, forward));
    if (sp_v3_dot(upright, upright) == 0)
        upright = sp_v3_perpendicular(forward);
    float half_width = top * width / height;
    return (sp_view){.eye = eye,
                     .forward = forward,
                     .up = upright,
                     .left = -half_width,
                     .right = half_width,
                     .bottom = -top,
                     .top = top,
                     .pixel_height = height};
}

sp_view sp_view_perspective(sp_vec3 eye, sp_vec3 target, sp_vec3 up, float fov, float width,
                            float height)
{
    sp_view view = look_at(eye, target, up, sp_tanf(sp_radians(fov) / 2), width, height);
    view.near_distance = VIEW_NEAR_DISTANCE;
    return view;
}

sp_view sp_view_orthographic(sp_vec3 eye, sp_vec3 target, sp_vec3 up, float metres, float width,
                             float height)
{
    sp_view view = look_at(eye, target, up, metres / 2, width, height);
    view.orthographic = 1;
    return view;
}

sp_lod_view sp_view_lod(const sp_view *view)
{
    sp_lod_view lod = sp_lod_view_defaults();
    lod.eye = view->eye;
    lod.pixel_scale = view->pixel_height / (view->top - view->bottom);
    lod.orthographic = view->orthographic;
    return lod;
}
