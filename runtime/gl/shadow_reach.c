/* Bounds each mover's shadow by a frustum, and sorts triangles by whether they meet any. */
#include "runtime/gl/shadow_reach.h"

#include "runtime/core/base/vec.h"
#include "runtime/gl/shadows.h"

/* Triangles are tested this many at a time first. */
#define GROUP_SIZE 16u

/* A triangle takes about as long to draw four times more as this many pixels take to look up. */
#define PIXELS_PER_TRIANGLE 40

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

/* Sutherland and Hodgman's clipping. `kept` has room for twice `count`. */
static uint32_t clip_polygon(const sp_plane *plane, const sp_vec3 *corners, uint32_t count,
                             sp_vec3 *kept)
{
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        sp_vec3 next = corners[(i + 1) % count];
        float from = sp_v3_dot(plane->normal, corners[i]) + plane->offset;
        float to = sp_v3_dot(plane->normal, next) + plane->offset;
        if (from >= 0)
            kept[kept_count++] = corners[i];
        if ((from >= 0) != (to >= 0))
            kept[kept_count++] = sp_v3_lerp(corners[i], next, from / (from - to));
    }
    return kept_count;
}

/* Adds what the picture shows of a triangle's part within a volume to reach->shaded. False if it
 * shows none. */
static bool shade_triangle(sp_gl_shadow_reach *reach, const sp_gl_shadow_volume *volume,
                           const sp_vec3 triangle[3])
{
    /* In x, y and w. */
    static const sp_plane picture[4] = {
        {{1, 0, 1}, 0}, {{-1, 0, 1}, 0}, {{0, 1, 1}, 0}, {{0, -1, 1}, 0}};
    enum { PLANES = SP_GL_VOLUME_PLANES + 4, MAX_CORNERS = 3 + PLANES };
    sp_vec3 polygons[2][2 * MAX_CORNERS];
    memcpy(polygons[0], triangle, 3 * sizeof *triangle);
    uint32_t count = 3;
    for (int k = 0; k < PLANES && count > 0; k++) {
        sp_vec3 *corners = polygons[k % 2];
        for (uint32_t i = 0; k == SP_GL_VOLUME_PLANES && i < count; i++)
            corners[i] = sp_transform_point(&reach->clip_rows, corners[i]);
        const sp_plane *plane =
            k < SP_GL_VOLUME_PLANES ? &volume->planes[k] : &picture[k - SP_GL_VOLUME_PLANES];
        count = sp_min_u32(clip_polygon(plane, corners, count, polygons[1 - k % 2]), MAX_CORNERS);
    }
    for (uint32_t i = 0; i < count; i++) {
        sp_vec3 corner = polygons[PLANES % 2][i];
        reach->shaded =
            sp_box_add_point(reach->shaded, sp_v3_scale(corner, 1 / sp_max(corner.z, FLT_MIN)));
    }
    return count > 0;
}

static bool meets_triangle(sp_gl_shadow_reach *reach, uint64_t volumes, const sp_vec3 corners[3])
{
    bool met = false;
    for (uint32_t i = 0; i < reach->count; i++)
        met |= (volumes >> i & 1) && shade_triangle(reach, &reach->volumes[i], corners);
    return met;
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
    reach->shaded = sp_box_empty();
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

/* `edges` are the left, bottom, right and top ones. */
static void set_rectangle(GLint rectangle[4], const GLint edges[4])
{
    for (int axis = 0; axis < 2; axis++) {
        rectangle[axis] = edges[axis];
        rectangle[2 + axis] = edges[2 + axis] > edges[axis] ? edges[2 + axis] - edges[axis] : 0;
    }
}

bool sp_gl_reach_scissors(const GladGLContext *gl, const sp_gl_shadow_reach *reach,
                          sp_gl_scissors *scissors)
{
    GLint viewport[4];
    GLint origin = GL_LOWER_LEFT;
    gl->GetIntegerv(GL_VIEWPORT, viewport);
    gl->GetIntegerv(GL_SCISSOR_BOX, scissors->host);
    scissors->host_enabled = gl->IsEnabled(GL_SCISSOR_TEST);
    if (gl->ARB_clip_control)
        gl->GetIntegerv(GL_CLIP_ORIGIN, &origin);
    if (origin != GL_LOWER_LEFT || sp_box_is_empty(reach->shaded))
        return false;

    const GLint *whole = scissors->host_enabled ? scissors->host : viewport;
    GLint out[4];
    GLint in[4];
    for (int i = 0; i < 4; i++) {
        int axis = i % 2;
        float edge = sp_v3_axis(i < 2 ? reach->shaded.low : reach->shaded.high, axis);
        float pixel = (float)viewport[axis] + (edge + 1) / 2 * (float)viewport[2 + axis];
        out[i] = whole[axis] + (i < 2 ? 0 : whole[2 + axis]);
        in[i] = (GLint)sp_clamp(pixel + (i < 2 ? -1.0f : 2.0f), (float)whole[axis],
                                (float)(whole[axis] + whole[2 + axis]));
    }
    set_rectangle(scissors->inner, in);
    set_rectangle(scissors->outer[0], (GLint[]){out[0], out[1], out[2], in[1]});
    set_rectangle(scissors->outer[1], (GLint[]){out[0], in[3], out[2], out[3]});
    set_rectangle(scissors->outer[2], (GLint[]){out[0], in[1], in[0], in[3]});
    set_rectangle(scissors->outer[3], (GLint[]){in[2], in[1], out[2], in[3]});
    int64_t spared =
        (int64_t)whole[2] * whole[3] - (int64_t)scissors->inner[2] * scissors->inner[3];
    for (uint32_t i = 0; i < reach->parts[1].count; i++)
        spared -= (int64_t)reach->parts[1].items[i].triangle_count * PIXELS_PER_TRIANGLE;
    return spared > 0;
}
