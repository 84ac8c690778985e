/* Where a shadow map's tiles look: cube faces for a lamp, and stable cascades for a sun.
 *
 * Cascades are squares about the eye, so turning changes none of them. Each moves only in whole
 * steps of many texels, so shadows do not shimmer and the level is seldom drawn again. The last one
 * holds the whole scene, so no distance lets the sun into a room. A scene that is beyond all the
 * others, as most tiles of a world are, has only that one. */
#include "runtime/gl/shadows.h"

#include "runtime/core/base/vec.h"

/* Texels around a face's quarter turn, for the filter. As in shaders/shadows.glsl. */
#define FACE_MARGIN 2.0f
/* Metres. Nothing nearer to a lamp shades it, so one that lies in a ceiling still shines. */
#define LAMP_NEAR_DISTANCE 0.02f

#define MIN_CASCADE_RATIO 2.0f
/* A cascade moves in steps of this share of its side. */
#define CASCADE_STEPS 8.0f
/* Its half side over the distance that it serves: room for half a step, and for the filter. */
#define CASCADE_ROOM 1.17f
/* Its range of depths, in half sides. What is nearer to the sun than that is flattened on to it. */
#define CASCADE_DEPTH 8.0f

/* Metres. Lookups are made this far from a surface at most, where it is near enough to matter. */
#define LOOKUP_REACH 0.5f

static float radius_of(sp_box bounds)
{
    float radius = sp_box_is_empty(bounds) ? 1 : sp_v3_length(sp_box_extent(bounds)) / 2;
    return sp_clamp(radius, 0.01f, 1e7f);
}

float sp_gl_cascade_ratio(sp_box bounds)
{
    float spread = radius_of(bounds) / SP_GL_FIRST_CASCADE;
    return sp_max(powf(spread, 1.0f / (SP_GL_MAX_TILES - 1)), MIN_CASCADE_RATIO);
}

uint32_t sp_gl_cascade_count(sp_box bounds, float distance)
{
    uint32_t count = 1;
    float reach = SP_GL_FIRST_CASCADE;
    for (; count < SP_GL_MAX_TILES && reach * CASCADE_ROOM < radius_of(bounds); count++)
        reach *= sp_gl_cascade_ratio(bounds);
    return distance > reach / sp_gl_cascade_ratio(bounds) ? 1 : count;
}

static sp_gl_tile square_tile(sp_vec3 eye, sp_vec3 forward, sp_vec3 up, float edge, float side)
{
    return (sp_gl_tile){.view = {.eye = eye,
                                 .forward = forward,
                                 .up = up,
                                 .left = -edge,
                                 .right = edge,
                                 .bottom = -edge,
                                 .top = edge,
                                 .pixel_height = side}};
}

/* Faces are +X -X +Y -Y +Z -Z, and each has the axis after the next as its up. */
static sp_gl_tile cube_face(sp_vec3 position, uint32_t face, float side)
{
    float forward[3] = {0};
    float up[3] = {0};
    forward[face / 2] = face % 2 ? -1 : 1;
    up[(face / 2 + 2) % 3] = 1;
    sp_gl_tile tile = square_tile(position, sp_v3_load(forward), sp_v3_load(up),
                                  side / (side - 2 * FACE_MARGIN), side);
    tile.view.near_distance = LAMP_NEAR_DISTANCE;
    return tile;
}

static sp_gl_tile cascade_about(sp_vec3 to_sun, sp_vec3 center, float half, bool snapped,
                                float side)
{
    sp_vec3 forward = sp_v3_negate(to_sun);
    sp_vec3 up = sp_v3_perpendicular(forward);
    if (snapped) {
        const sp_vec3 axes[3] = {sp_v3_cross(forward, up), up, forward};
        float step = 2 * half / CASCADE_STEPS;
        sp_vec3 sum = {0};
        for (int i = 0; i < 3; i++)
            sum = sp_v3_add_scaled(sum, axes[i], roundf(sp_v3_dot(center, axes[i]) / step) * step);
        center = sum;
    }
    float depth = CASCADE_DEPTH * half;
    sp_gl_tile tile =
        square_tile(sp_v3_add_scaled(center, to_sun, depth / 2), forward, up, half, side);
    tile.view.orthographic = 1;
    tile.view.far_distance = depth;
    tile.depth_scale = 1 / depth;
    return tile;
}

void sp_gl_lay_out_tiles(sp_gl_shadow_map *map, sp_box bounds, sp_vec3 eye, uint32_t side)
{
    float reach = SP_GL_FIRST_CASCADE;
    for (uint32_t i = 0; i < map->tile_count; i++) {
        sp_gl_tile tile;
        if (!map->is_sun)
            tile = cube_face(map->position, i, (float)side / 2);
        else if (i + 1 < map->tile_count)
            tile = cascade_about(map->position, eye, reach * CASCADE_ROOM, true, (float)side);
        else
            tile = cascade_about(map->position, sp_box_center(bounds),
                                 radius_of(bounds) * CASCADE_ROOM, false, (float)side);
        reach *= sp_gl_cascade_ratio(bounds);
        const sp_view *old = &map->tiles[i].view;
        if (!sp_v3_equal(old->eye, tile.view.eye) || old->top != tile.view.top)
            map->tiles[i] = tile;
    }
}

/* The normals of a view's four sides, which point inward, and the least that a point within it has
 * along each, from the eye. */
static void view_sides(const sp_view *view, sp_plane sides[4])
{
    sp_vec3 right = sp_v3_cross(view->forward, view->up);
    const sp_vec3 inward[4] = {right, sp_v3_negate(right), view->up, sp_v3_negate(view->up)};
    const float edges[4] = {view->left, -view->right, view->bottom, -view->top};
    for (int i = 0; i < 4; i++)
        sides[i] =
            view->orthographic
                ? (sp_plane){inward[i], -edges[i]}
                : (sp_plane){sp_v3_normalize(sp_v3_add_scaled(inward[i], view->forward, -edges[i])),
                             0};
}

bool sp_gl_tile_meets_box(const sp_gl_tile *tile, sp_box box)
{
    sp_plane sides[4];
    view_sides(&tile->view, sides);
    sp_vec3 center = sp_v3_sub(sp_box_center(box), tile->view.eye);
    sp_vec3 half = sp_v3_scale(sp_box_extent(box), 0.5f);
    for (int i = 0; i < 4; i++)
        if (sp_v3_dot(sides[i].normal, center) + sides[i].offset <
            -sp_v3_dot(sp_v3_abs(sides[i].normal), half))
            return false;
    return true;
}

bool sp_gl_face_is_needed(const sp_gl_tile *face, const sp_gl_lamp *lamp, const sp_view *view)
{
    /* From a face's axis to its corners, with room for the offset of a lookup. */
    const float face_angle = sp_radians(60);
    if (lamp->cone_scale > 0) {
        float outer = acosf(sp_clamp(-lamp->cone_offset / lamp->cone_scale, -1, 1));
        float cosine = sp_v3_dot(face->view.forward, lamp->direction);
        if (acosf(sp_clamp(cosine, -1, 1)) > outer + face_angle)
            return false;
    }
    sp_plane sides[4];
    view_sides(view, sides);
    sp_vec3 right = sp_v3_cross(face->view.forward, face->view.up);
    for (int i = 0; i < 4; i++) {
        sp_vec3 normal = sides[i].normal;
        float outside = -sp_v3_dot(normal, sp_v3_sub(face->view.eye, view->eye)) - sides[i].offset -
                        LOOKUP_REACH;
        float inward = sp_v3_dot(normal, face->view.forward) +
                       face->view.top * (fabsf(sp_v3_dot(normal, right)) +
                                         fabsf(sp_v3_dot(normal, face->view.up)));
        if (outside > 0 && (inward <= 0 || outside * outside * lamp->inverse_range_squared > 1))
            return false;
    }
    return true;
}
