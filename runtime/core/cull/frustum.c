/* Makes a view's planes, and tests boxes against them. */
#include "runtime/core/cull/frustum.h"
#include "runtime/core/base/argument_checks.h"

static bool view_is_usable(const sp_view *view)
{
    sp_vec3 right = sp_v3_cross(view->forward, view->up);
    return sp_v3_finite(view->eye) && sp_v3_finite(right) && sp_v3_dot(right, right) > 0 &&
           view->left < view->right && view->bottom < view->top &&
           isfinite(view->right - view->left + view->top - view->bottom) &&
           isfinite(view->near_distance) && view->far_distance >= 0;
}

static void add_frustum_plane(sp_frustum *frustum, sp_vec3 normal, float offset)
{
    frustum->planes[frustum->plane_count++] = (sp_plane){normal, offset};
}

/* Keeps what lies beyond `edge` along `inward`. */
static void add_frustum_side(sp_frustum *frustum, const sp_view *view, sp_vec3 inward, float edge)
{
    if (view->orthographic)
        add_frustum_plane(frustum, inward, -edge);
    else
        add_frustum_plane(frustum, sp_v3_add_scaled(inward, view->forward, -edge), 0);
}

sp_status sp_frustum_make(const sp_view *view, const sp_cull_options *options,
                          sp_cull_options *resolved, sp_frustum *frustum)
{
    if (!SP_OPTIONS_SUIT(options))
        return SP_ERR_ARGUMENT;
    *resolved = options ? *options : sp_cull_defaults();
    if (!view || !view_is_usable(view) || !SP_OPTIONS_SUIT(resolved->lod) ||
        resolved->clip_plane_count > SP_MAX_CLIP_PLANES)
        return SP_ERR_ARGUMENT;

    frustum->eye = view->eye;
    frustum->plane_count = 0;
    if (resolved->methods & SP_CULL_FRUSTUM) {
        sp_vec3 right = sp_v3_cross(view->forward, view->up);
        add_frustum_side(frustum, view, right, view->left);
        add_frustum_side(frustum, view, sp_v3_negate(right), -view->right);
        add_frustum_side(frustum, view, view->up, view->bottom);
        add_frustum_side(frustum, view, sp_v3_negate(view->up), -view->top);
        add_frustum_plane(frustum, view->forward, -view->near_distance);
        if (view->far_distance > 0)
            add_frustum_plane(frustum, sp_v3_negate(view->forward), view->far_distance);
    }
    for (uint32_t i = 0; i < resolved->clip_plane_count; i++) {
        sp_plane plane = resolved->clip_planes[i];
        add_frustum_plane(frustum, plane.normal, plane.offset + sp_v3_dot(plane.normal, view->eye));
    }
    return SP_OK;
}

bool sp_frustum_excludes(const sp_frustum *frustum, sp_box box, uint32_t *mask)
{
    sp_vec3 half = sp_v3_scale(sp_box_extent(box), 0.5f);
    sp_vec3 center = sp_v3_add(sp_v3_sub(box.low, frustum->eye), half);
    for (uint32_t left = *mask; left; left &= left - 1) {
        int index = __builtin_ctz(left);
        const sp_plane *plane = &frustum->planes[index];
        float distance = sp_v3_dot(plane->normal, center) + plane->offset;
        float radius = sp_v3_dot(sp_v3_abs(plane->normal), half);
        if (distance < -radius)
            return true;
        *mask &= ~((uint32_t)(distance >= radius) << index);
    }
    return false;
}
