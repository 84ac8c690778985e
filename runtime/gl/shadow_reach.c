/* Bounds each mover's shadow by a frustum, and sorts triangles by whether they meet any. */
#include "runtime/gl/shadow_reach.h"

#include "runtime/core/base/vec.h"
#include "runtime/gl/shadows.h"

/* Triangles are tested this many at a time first. */
#define GROUP_SIZE 16u

/* A lookup, with its lift and its filter, reaches about four texels. In layers' texels that is this
 * much of its distance: from the lamp on a cube's face, and from the eye in a cascade. */
#define FILTER_REACH 24.0f

bool sp_gl_is_software(const GladGLContext *gl)
{
    static const char *const names[] = {"llvmpipe", "softpipe", "SwiftShader"};
    const char *renderer = (const char *)gl->GetString(GL_RENDERER);
    for (size_t i = 0; renderer && i < sizeof names / sizeof *names; i++)
        if (strstr(renderer, names[i]))
            return true;
    return false;
}

static sp_plane plane_about(sp_vec3 origin, sp_vec3 normal, float offset)
{
    return (sp_plane){normal, offset - sp_v3_dot(normal, origin)};
}

void sp_gl_reach_add(sp_gl_shadow_reach *reach, sp_vec3 lamp, bool is_sun, sp_box box, sp_vec3 eye,
                     float texel)
{
    reach->bounded &= reach->count < SP_GL_MAX_SHADOW_VOLUMES;
    if (!reach->bounded)
        return;
    sp_vec3 center = sp_box_center(box);
    sp_vec3 origin = is_sun ? center : lamp;
    float distance =
        sp_v3_length(sp_box_extent(box)) +
        (is_sun ? sp_v3_distance(center, eye) + SP_GL_FIRST_CASCADE : sp_v3_distance(center, lamp));
    box = sp_box_grow(box, FILTER_REACH * texel * distance);
    sp_vec3 forward = is_sun ? sp_v3_negate(lamp) : sp_v3_normalize(sp_v3_sub(center, lamp));
    sp_vec3 up = sp_v3_perpendicular(forward);
    const sp_vec3 axes[2] = {sp_v3_cross(forward, up), up};

    /* Across and up, as slopes for a lamp; and along the light. */
    sp_box seen = sp_box_empty();
    for (int i = 0; i < 8; i++) {
        sp_vec3 corner = sp_v3(i & 1 ? box.high.x : box.low.x, i & 2 ? box.high.y : box.low.y,
                               i & 4 ? box.high.z : box.low.z);
        corner = sp_v3_sub(corner, origin);
        float depth = sp_v3_dot(corner, forward);
        reach->bounded &= is_sun || depth > 0;
        float scale = is_sun || !(depth > 0) ? 1 : 1 / depth;
        seen = sp_box_add_point(seen, sp_v3(sp_v3_dot(corner, axes[0]) * scale,
                                            sp_v3_dot(corner, axes[1]) * scale, depth));
    }
    sp_plane *planes = reach->volumes[reach->count++].planes;
    for (int i = 0; i < 4; i++) {
        sp_vec3 inward = i % 2 ? sp_v3_negate(axes[i / 2]) : axes[i / 2];
        float edge = i % 2 ? -sp_v3_axis(seen.high, i / 2) : sp_v3_axis(seen.low, i / 2);
        planes[i] = is_sun ? plane_about(origin, inward, -edge)
                           : plane_about(origin, sp_v3_add_scaled(inward, forward, -edge), 0);
    }
    planes[4] = plane_about(origin, forward, -seen.low.z);
}

/* A bit for each volume. */
static uint64_t volumes_meeting(const sp_gl_shadow_reach *reach, sp_box box)
{
    sp_vec3 center = sp_box_center(box);
    sp_vec3 half = sp_v3_scale(sp_box_extent(box), 0.5f);
    uint64_t met = 0;
    for (uint32_t i = 0; i < reach->count; i++) {
        bool outside = false;
        for (int k = 0; k < SP_GL_VOLUME_PLANES && !outside; k++) {
            const sp_plane *plane = &reach->volumes[i].planes[k];
            outside = sp_v3_dot(plane->normal, center) + plane->offset <
                      -sp_v3_dot(sp_v3_abs(plane->normal), half);
        }
        met |= (uint64_t)!outside << i;
    }
    return met;
}

bool sp_gl_reach_meets_box(const sp_gl_shadow_reach *reach, sp_box box)
{
    return volumes_meeting(reach, box) != 0;
}

static bool meets_triangle(const sp_gl_shadow_reach *reach, uint64_t volumes,
                           const sp_vec3 corners[3])
{
    for (uint32_t i = 0; i < reach->count; i++) {
        bool outside = !(volumes >> i & 1);
        for (int k = 0; k < SP_GL_VOLUME_PLANES && !outside; k++) {
            const sp_plane *plane = &reach->volumes[i].planes[k];
            outside = sp_v3_dot(plane->normal, corners[0]) < -plane->offset &&
                      sp_v3_dot(plane->normal, corners[1]) < -plane->offset &&
                      sp_v3_dot(plane->normal, corners[2]) < -plane->offset;
        }
        if (!outside)
            return true;
    }
    return false;
}

static bool add_range(sp_gl_renderer *renderer, sp_gl_range_list *list, uint32_t first,
                      uint32_t count)
{
    sp_draw_range *last = list->count > 0 ? &list->items[list->count - 1] : NULL;
    if (last && last->first_triangle + last->triangle_count == first) {
        last->triangle_count += count;
        return true;
    }
    if (!SP_GL_RESERVE(renderer, list->items, list->capacity, list->count + 1))
        return false;
    list->items[list->count++] = (sp_draw_range){first, count};
    return true;
}

static bool split_group(sp_gl_renderer *renderer, sp_gl_shadow_reach *reach,
                        const sp_geometry *geometry, const sp_transform *transform,
                        sp_draw_range group)
{
    sp_vec3 corners[3 * GROUP_SIZE];
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < 3 * group.triangle_count; i++) {
        size_t vertex = geometry->indices[3 * (size_t)group.first_triangle + i];
        corners[i] = sp_v3_load(&geometry->positions[3 * vertex]);
        bounds = sp_box_add_point(bounds, corners[i]);
    }
    uint64_t volumes = volumes_meeting(reach, sp_transform_box(transform, bounds));
    if (volumes == 0)
        return add_range(renderer, &reach->parts[0], group.first_triangle, group.triangle_count);
    for (uint32_t i = 0; i < 3 * group.triangle_count; i++)
        corners[i] = sp_transform_point(transform, corners[i]);
    for (uint32_t i = 0; i < group.triangle_count; i++)
        if (!add_range(renderer, &reach->parts[meets_triangle(reach, volumes, &corners[3 * i])],
                       group.first_triangle + i, 1))
            return false;
    return true;
}

bool sp_gl_reach_split(sp_gl_renderer *renderer, sp_gl_shadow_reach *reach,
                       const sp_geometry *geometry, const sp_draw_list *list, const sp_batch *batch)
{
    reach->parts[0].count = reach->parts[1].count = 0;
    const sp_transform *transform = &list->instances[batch->first_instance].transform;
    for (uint32_t i = 0; i < batch->range_count; i++) {
        sp_draw_range range = list->ranges[batch->first_range + i];
        for (uint32_t done = 0; done < range.triangle_count; done += GROUP_SIZE) {
            sp_draw_range group = {range.first_triangle + done,
                                   sp_min_u32(range.triangle_count - done, GROUP_SIZE)};
            if (!split_group(renderer, reach, geometry, transform, group))
                return false;
        }
    }
    return true;
}
