/* A floor takes a cross-section of a wall just above itself. Rays then measure the wall's
 * thickness, and check that the floor goes on behind it and is seen on both sides. */
#include "tools/scenec/unwrap/wall_section.h"

/* In texels. Lookups reach into a wall from each side by at most the diagonal of one. */
#define MAX_THICKNESS 2.9f

/* In texels. How far rays look for the backs that mark a place as hidden. */
#define MAX_SIGHT 256.0f

/* In texels. A narrower strip of floor behind a wall is an overlap that was not meant to show. */
#define MIN_FLOOR_BEYOND 0.25f

/* The two faces of a wall are within 25 degrees of parallel. */
#define OPPOSITE_COSINE 0.9f

/* A wall must be this long, and half as high: in metres, but no fewer than one texel and no more
 * than 16. Where texels are wider than a door, less than one is enough. */
#define WALL_LENGTH 0.5f
#define MAX_WALL_TEXELS 16.0f
#define DOOR_LENGTH 2.0f
#define MIN_WALL_TEXELS 0.25f

float sp_min_wall_length(float texel)
{
    return sp_clamp(WALL_LENGTH, sp_clamp(DOOR_LENGTH, MIN_WALL_TEXELS * texel, texel),
                    MAX_WALL_TEXELS * texel);
}

/* Whether the floor's smoothing group lies within `depth` above or below `point`. */
static bool floor_reaches(const sp_scene_index *index, const sp_floor_face *floor, sp_vec3 point,
                          float depth)
{
    sp_vec3 down = sp_v3_negate(floor->face.normal);
    sp_wide_ray ray = {sp_v3_add_scaled(point, down, -depth), down, 2 * depth, floor->tolerance};
    sp_face_query query = sp_query_faces_along(index, &ray);
    for (sp_placed_face face; sp_next_face(&query, &face);) {
        if (sp_is_same_surface(&face, &floor->face) && sp_distance_to_face(&ray, &face) < INFINITY)
            return true;
    }
    return false;
}

/* Whether the floor at `point`, which has a wall behind it, lies in a place that is seen: one with
 * some room, and no backs. */
static bool is_in_the_open(const sp_scene_index *index, const sp_floor_face *floor, sp_vec3 point,
                           sp_vec3 away)
{
    static const float slopes[] = {8, 1, 0.125f};
    sp_vec3 origin = sp_v3_add_scaled(point, floor->face.normal, floor->height);
    /* Among two-sided faces, backs say nothing. */
    bool two_sided = sp_placed_face_flags(index, &floor->face) & SP_DISK_TRAIT_TWO_SIDED;
    float sight = two_sided ? 0 : MAX_SIGHT * floor->texel;
    float room = 0;
    for (size_t i = 0; i < SP_LENGTH(slopes); i++) {
        sp_vec3 direction = sp_v3_normalize(sp_v3_add_scaled(away, floor->face.normal, slopes[i]));
        /* A short ray is far quicker, and in a crowded place it is enough. */
        sp_wide_ray ray = {origin, direction, sp_min_wall_length(floor->texel), floor->tolerance};
        sp_face_hit hit = sp_first_opaque_face(index, &ray);
        while (hit.distance == INFINITY && ray.reach < sight) {
            ray.reach = sp_min(8 * ray.reach, sight);
            hit = sp_first_opaque_face(index, &ray);
        }
        if (hit.back && !hit.two_sided)
            return false;
        room = sp_max(room, hit.distance);
        if (two_sided && hit.distance == INFINITY)
            break;
    }
    return room >= sp_min_wall_length(floor->texel);
}

/* Sets how far behind `foot` a wall's middle lies. False if it needs no cut there. */
static bool find_middle(const sp_scene_index *index, const sp_floor_face *floor,
                        const sp_placed_face *wall, sp_vec3 foot, sp_vec3 up_wall, float *middle)
{
    sp_vec3 along = sp_v3_cross(floor->face.normal, wall->normal);
    sp_vec3 inward = sp_v3_normalize(sp_v3_cross(floor->face.normal, along));
    sp_vec3 origin = sp_v3_add_scaled(sp_v3_add(foot, up_wall), inward, -floor->tolerance);
    sp_wide_ray ray = {origin, inward, MAX_THICKNESS * floor->texel, floor->tolerance};
    sp_face_hit exit = sp_first_opaque_face(index, &ray);
    float depth = exit.back ? sp_max(exit.distance - floor->tolerance, 0) : 0;
    *middle = sp_v3_dot(exit.normal, wall->normal) < -OPPOSITE_COSINE ? depth / 2 : 0;

    sp_vec3 lean = sp_v3_scale(inward, sp_v3_dot(up_wall, inward));
    float clearance = 4 * floor->tolerance;
    float beyond = depth + MIN_FLOOR_BEYOND * floor->texel;
    return floor_reaches(index, floor, sp_v3_add_scaled(foot, inward, beyond),
                         floor->height + beyond / 2) &&
           is_in_the_open(index, floor,
                          sp_v3_add_scaled(sp_v3_add(foot, lean), inward, depth + clearance),
                          inward) &&
           is_in_the_open(index, floor, sp_v3_add_scaled(sp_v3_add(foot, lean), inward, -clearance),
                          sp_v3_negate(inward));
}

/* Where a wall passes the height of the cross-section. False if it does not. */
static bool cross_section(const sp_floor_face *floor, const sp_placed_face *wall, sp_vec3 ends[2])
{
    float heights[3];
    for (int i = 0; i < 3; i++)
        heights[i] =
            sp_v3_dot(sp_v3_sub(wall->corners[i], floor->face.corners[0]), floor->face.normal) -
            floor->height;
    int count = 0;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        if ((heights[i] > 0) != (heights[next] > 0))
            ends[count++] = sp_v3_lerp(wall->corners[i], wall->corners[next],
                                       heights[i] / (heights[i] - heights[next]));
    }
    return count == 2;
}

/* Clips a segment in the floor's plane to the floor. False if nothing is left, or if it runs along
 * the floor's outer border, where there is no other side. */
static bool clip_to_floor(const sp_floor_face *floor, sp_vec3 ends[2])
{
    const sp_placed_face *face = &floor->face;
    uint8_t inner_edges = face->instance->mesh->groups.inner_edges[face->triangle];
    for (int i = 0; i < 3; i++) {
        sp_vec3 edge = sp_v3_sub(face->corners[(i + 1) % 3], face->corners[i]);
        sp_vec3 inward = sp_v3_normalize(sp_v3_cross(sp_triangle_cross(face->corners), edge));
        float depths[2];
        for (int k = 0; k < 2; k++)
            depths[k] = sp_v3_dot(sp_v3_sub(ends[k], face->corners[i]), inward) + floor->tolerance;
        if (sp_max(depths[0], depths[1]) <= (inner_edges >> i & 1 ? 0 : 2 * floor->tolerance))
            return false;
        if (sp_min(depths[0], depths[1]) < 0)
            ends[depths[1] < 0] = sp_v3_lerp(ends[0], ends[1], depths[0] / (depths[0] - depths[1]));
    }
    return sp_v3_distance(ends[0], ends[1]) > 2 * floor->tolerance;
}

float sp_wall_height(const sp_floor_face *floor, const sp_placed_face *wall)
{
    const sp_smoothing_group *group = sp_static_group(wall->instance->mesh, wall->triangle);
    const sp_transform *transform = &wall->instance->transform;
    sp_vec3 center = sp_transform_point(transform, sp_box_center(group->bounds));
    float top = sp_v3_dot(sp_v3_sub(center, floor->face.corners[0]), floor->face.normal);
    for (int axis = 0; axis < 3; axis++)
        top += fabsf(sp_v3_dot(sp_transform_column(transform, axis), floor->face.normal)) *
               sp_v3_axis(sp_box_extent(group->bounds), axis) / 2;
    /* A turned box overstates the height of a long, low face; its area does not. */
    float stretch = sp_transform_stretch(transform);
    float width = group->area * stretch * stretch / sp_smoothing_group_size(group, transform);
    return sp_min(top, 2 * width);
}

/* From where a wall meets the floor, up the wall to the height of the cross-section. */
static sp_vec3 climb_of(const sp_floor_face *floor, const sp_placed_face *wall)
{
    sp_vec3 along = sp_v3_cross(floor->face.normal, wall->normal);
    return sp_v3_scale(sp_v3_cross(wall->normal, along), floor->height / sp_v3_dot(along, along));
}

bool sp_wall_meets_floor(const sp_floor_face *floor, sp_placed_face *wall, sp_vec3 ends[2])
{
    sp_static_corners(wall->instance, wall->triangle, wall->corners);
    if (!cross_section(floor, wall, ends))
        return false;
    sp_place_face(wall);
    if (sp_v3_length(sp_v3_cross(floor->face.normal, wall->normal)) < SP_MIN_WALL_SINE)
        return false;
    for (int i = 0; i < 2; i++)
        ends[i] = sp_v3_sub(ends[i], climb_of(floor, wall));
    /* A lower one is a kerb or a ledge. */
    return clip_to_floor(floor, ends) &&
           sp_wall_height(floor, wall) >= sp_min_wall_length(floor->texel) / 2;
}

bool sp_footing_of_wall(const sp_scene_index *index, const sp_floor_face *floor,
                        const sp_placed_face *wall, const sp_vec3 ends[2], sp_footing *footing)
{
    sp_vec3 along = sp_v3_cross(floor->face.normal, wall->normal);
    float sine = sp_v3_length(along);
    sp_vec3 up_wall = climb_of(floor, wall);
    /* Something thick may stand behind a part of a long wall. */
    static const float places[] = {0.5f, 0.15f, 0.85f};
    size_t place_count = sp_v3_distance(ends[0], ends[1]) > MAX_THICKNESS * floor->texel ? 3 : 1;
    for (size_t i = 0; i < place_count; i++) {
        float middle;
        if (!find_middle(index, floor, wall, sp_v3_lerp(ends[0], ends[1], places[i]), up_wall,
                         &middle))
            continue;
        sp_vec3 shift = sp_v3_scale(sp_v3_cross(floor->face.normal, along), middle / sine);
        *footing = (sp_footing){
            .ends = {sp_v3_add(ends[0], shift), sp_v3_add(ends[1], shift)},
            .normal = wall->normal,
            .thickness = 2 * middle,
            .slack = sp_max(sp_min(middle * sine / 2, floor->texel / 4), floor->tolerance),
            .group = sp_group_of_face(&floor->face)};
        return true;
    }
    return false;
}
