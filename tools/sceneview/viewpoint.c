/* Chooses where to look from: through a pack's camera, across a terrain, from inside an interior,
 * or from around an object. */
#include "tools/sceneview/viewpoint.h"

#include "runtime/core/base/vec.h"
#include "tools/sceneview/interior.h"
#include "tools/sceneview/streaming.h"

enum {
    FOG_STEPS = 24,
    CAMERA_TEST_SIDE = 32 /* rays across a camera's picture */
};

#define EYE_HEIGHT 1.65f      /* metres */
#define MAX_HALL_HEIGHT 40.0f /* metres */
#define FRAMING_MARGIN 1.1f
#define MIN_TRANSMITTANCE 0.5f /* the share of the target's light that must get through fog */

static const sp_vec3 upward = {0, 1, 0};

uint32_t sp_viewpoint_camera_count(const sp_pack_set *set)
{
    uint32_t count = 0;
    for (size_t i = 0; i < set->named_count; i++)
        count += set->packs[i].info.camera_count;
    return count;
}

/* The point to orbit about: what lies straight ahead. */
static sp_vec3 target_ahead(const sp_pack_set *set, sp_vec3 eye, sp_vec3 forward)
{
    sp_pack_set_hit seen = sp_pack_set_raycast(set, (sp_ray){eye, forward, INFINITY, 0},
                                               SP_TRAIT_DRAW, SP_QUERY_AS_DRAWN);
    float reach = seen.pack ? seen.hit.distance : sp_v3_distance(eye, sp_box_center(set->bounds));
    return sp_v3_add_scaled(eye, forward, sp_max(reach, 0.01f * (1 + sp_v3_length(eye))));
}

sp_viewpoint sp_viewpoint_of_camera(const sp_pack_set *set, uint32_t index)
{
    const sp_loaded_pack *pack = set->packs;
    while (index >= pack->info.camera_count)
        index -= pack++->info.camera_count;
    sp_camera camera;
    if (sp_camera_get(pack->pack, index, &camera) != SP_OK)
        return sp_viewpoint_framing(set->bounds, sp_v3(0, 0, -1), SP_DEFAULT_FOV, 1);
    sp_vec3 eye = sp_v3_add(camera.position, pack->offset);
    return (sp_viewpoint){.eye = eye,
                          .target = target_ahead(set, eye, camera.direction),
                          .up = camera.up,
                          .fov = camera.fov > 0 ? camera.fov : SP_DEFAULT_FOV,
                          .height = camera.fov > 0 ? 0 : camera.height,
                          .name = camera.name};
}

/* Looks at `center` from just far enough to see all the points. */
static sp_viewpoint frame_points(const sp_vec3 *points, size_t count, sp_vec3 center,
                                 sp_vec3 forward, float fov, float aspect)
{
    sp_view axes = sp_view_perspective(sp_v3_splat(0), forward, upward, fov, aspect, 1);
    sp_vec3 right = sp_v3_cross(axes.forward, axes.up);
    float distance = 0;
    for (size_t i = 0; i < count; i++) {
        sp_vec3 p = sp_v3_scale(sp_v3_sub(points[i], center), FRAMING_MARGIN);
        float needed = sp_max(fabsf(sp_v3_dot(p, right)) / axes.right,
                              fabsf(sp_v3_dot(p, axes.up)) / axes.top);
        distance = sp_max(distance, needed - sp_v3_dot(p, forward));
    }
    return (sp_viewpoint){.eye = sp_v3_add_scaled(center, forward, -distance),
                          .target = center,
                          .up = axes.up,
                          .fov = fov};
}

sp_viewpoint sp_viewpoint_framing(sp_box box, sp_vec3 forward, float fov, float aspect)
{
    sp_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = sp_box_corner(box, i);
    return frame_points(corners, 8, sp_box_center(box), forward, fov, aspect);
}

/* ---- Suggestions ---- */

/* From around the box: the front, the back, closer from the left, and from above. An
 * `outline` is framed in place of the box's corners, which are mostly empty; it may be NULL. */
static sp_viewpoint overview(sp_box box, const sp_vec3 *outline, size_t index, float fov,
                             float aspect)
{
    static const sp_vec3 directions[SP_SUGGESTION_COUNT] = {
        {-0.4f, -0.3f, -1}, {0.6f, -0.3f, 0.9f}, {1, -0.1f, -0.5f}, {-0.5f, -1.5f, 0.3f}};
    /* The flatter the scene, the more steeply it is looked down on. */
    sp_vec3 extent = sp_box_extent(box);
    float flatness = 1 - extent.y / sp_v3_largest(extent);
    sp_vec3 forward =
        sp_v3_normalize(sp_v3_add_scaled(directions[index], upward, -0.6f * flatness));
    sp_viewpoint viewpoint = outline ? frame_points(outline, SP_OUTLINE_POINT_COUNT,
                                                    sp_box_center(box), forward, fov, aspect)
                                     : sp_viewpoint_framing(box, forward, fov, aspect);
    if (index == 2)
        viewpoint.fov /= 2.5f;
    return viewpoint;
}

/* From a little above the highest peak, near one edge, across the middle of the map. */
static sp_viewpoint over_terrain(const sp_terrain *terrain, sp_vec3 offset, float fov)
{
    sp_vec3 extent = sp_box_extent(terrain->bounds);
    sp_vec3 eye = sp_v3_add(terrain->bounds.low, sp_v3_mul(extent, sp_v3(0.62f, 1, 0.85f)));
    eye.y += 0.03f * sp_max(extent.x, extent.z);
    sp_vec3 middle = sp_terrain_ground(terrain, sp_box_center(terrain->bounds), NULL);
    return (sp_viewpoint){sp_v3_add(eye, offset), sp_v3_add(middle, offset), upward, .fov = fov};
}

/* Goes nearer until the target shows through any fog, keeping above any terrain. */
static sp_viewpoint through_fog(const sp_loaded_pack *pack, sp_viewpoint viewpoint)
{
    sp_atmosphere air;
    sp_terrain terrain;
    sp_atmosphere_get(pack->pack, &air);
    bool outdoors = sp_terrain_get(pack->pack, &terrain) == SP_OK;
    sp_vec3 eye = sp_v3_sub(viewpoint.eye, pack->offset);
    sp_vec3 target = sp_v3_sub(viewpoint.target, pack->offset);
    for (int i = 0; i < FOG_STEPS && sp_fog_transmittance(&air, eye, target) < MIN_TRANSMITTANCE;
         i++) {
        eye = sp_v3_lerp(eye, target, 0.25f);
        if (outdoors)
            eye.y = sp_max(eye.y, sp_terrain_ground(&terrain, eye, NULL).y + EYE_HEIGHT);
        viewpoint.eye = sp_v3_add(eye, pack->offset);
    }
    return viewpoint;
}

/* Comes in through a dome that would hide the target. */
static sp_viewpoint within_dome(const sp_pack_set *set, const sp_detail *detail,
                                sp_viewpoint viewpoint)
{
    const float margin = 0.1f; /* of the way from the dome to the target */
    sp_vec3 to_target = sp_v3_sub(viewpoint.target, viewpoint.eye);
    sp_ray ray = {viewpoint.eye, sp_v3_normalize(to_target), sp_v3_length(to_target), 0};
    sp_pack_set_hit seen = sp_pack_set_raycast(set, ray, SP_TRAIT_DRAW, SP_QUERY_AS_DRAWN);
    if (detail->has_dome && seen.pack && !(seen.hit.traits & SP_TRAIT_SHADOW))
        viewpoint.eye = sp_v3_lerp(seen.hit.position, viewpoint.target, margin);
    return viewpoint;
}

/* An exporter's leftover camera may point at nothing, or stand inside the model. */
static bool sees_a_front(const sp_pack_set *set, const sp_viewpoint *camera, float aspect)
{
    sp_view view = sp_viewpoint_view(camera, 1, 1);
    sp_vec3 right = sp_v3_scale(sp_v3_cross(view.forward, view.up), aspect);
    for (int row = 0; row <= CAMERA_TEST_SIDE; row++)
        for (int column = 0; column <= CAMERA_TEST_SIDE; column++) {
            float x = view.top * (2 * (float)column / CAMERA_TEST_SIDE - 1);
            float y = view.top * (2 * (float)row / CAMERA_TEST_SIDE - 1);
            sp_vec3 aside = sp_v3_add_scaled(sp_v3_scale(right, x), view.up, y);
            sp_ray ray = {view.eye, sp_v3_normalize(sp_v3_add(view.forward, aside)), INFINITY, 0};
            if (view.orthographic)
                ray = (sp_ray){sp_v3_add(view.eye, aside), view.forward, INFINITY, 0};
            sp_pack_set_hit seen =
                sp_pack_set_raycast(set, ray, SP_TRAIT_DRAW, SP_QUERY_AS_DRAWN | SP_QUERY_BRIEF);
            if (seen.pack && !seen.hit.back)
                return true;
        }
    return false;
}

/* Every new Blender scene has a camera here, and most are exported with it untouched. It is passed
 * over unless it shows a good share of the scene, so that it may have been meant. */
static bool is_leftover(const sp_pack_set *set, const sp_viewpoint *camera)
{
    const sp_vec3 blender_eye = {7.3589f, 4.9583f, 6.9258f};
    const float rounding = 0.01f;  /* metres */
    const float min_share = 0.15f; /* of the detail; half of it faces away */
    if (sp_v3_distance(sp_v3_sub(camera->eye, set->packs->offset), blender_eye) > rounding)
        return false;
    sp_detail detail;
    sp_detail_sample(set, &detail);
    sp_vec3 forward = sp_v3_normalize(sp_v3_sub(camera->target, camera->eye));
    float shown = sp_detail_count_in_view(set, &detail, camera->eye, forward,
                                          cosf(sp_radians(camera->fov) / 2));
    return shown < min_share * (float)detail.point_count;
}

/* A camera may show little but a backdrop, with the subject a speck on it. */
static bool is_too_far(const sp_pack_set *set, const sp_viewpoint *camera)
{
    const float min_share = 0.1f; /* of the picture's height */
    sp_detail detail;
    sp_detail_sample(set, &detail);
    float height =
        2 * tanf(sp_radians(camera->fov) / 2) * sp_box_distance(detail.subject, camera->eye);
    return detail.has_backdrop && camera->height == 0 &&
           sp_v3_largest(sp_box_extent(detail.subject)) < min_share * height;
}

static const sp_loaded_pack *find_terrain(const sp_pack_set *set, sp_terrain *terrain)
{
    for (const sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++)
        if (sp_terrain_get(pack->pack, terrain) == SP_OK)
            return pack;
    return NULL;
}

static sp_viewpoint suggest_without_cameras(const sp_pack_set *set, size_t index, float fov,
                                            float aspect)
{
    sp_terrain terrain;
    const sp_loaded_pack *outdoors = find_terrain(set, &terrain);
    if (outdoors && index == 0)
        return through_fog(outdoors, over_terrain(&terrain, outdoors->offset, fov));

    sp_detail detail;
    sp_detail_sample(set, &detail);
    sp_standpoint places[SP_SUGGESTION_COUNT - 1];
    size_t count = 0;
    if (!outdoors && detail.has_backdrop)
        count = sp_interior_standpoints(set, &detail, detail.subject, places, SP_LENGTH(places));
    /* Round a small subject, a shell that is too tall for a hall is a painted sky. */
    bool is_in_sky =
        detail.has_dome || (detail.has_backdrop && sp_box_extent(set->bounds).y > MAX_HALL_HEIGHT);
    if (!outdoors && count == 0 && !is_in_sky)
        count = sp_interior_standpoints(set, &detail, set->bounds, places, SP_LENGTH(places));
    if (index >= count)
        return through_fog(
            outdoors ? outdoors : set->packs,
            within_dome(set, &detail,
                        overview(detail.subject, detail.outline, index - count, fov, aspect)));
    return (sp_viewpoint){.eye = places[index].eye,
                          .target = target_ahead(set, places[index].eye, places[index].forward),
                          .up = upward,
                          .fov = fov};
}

sp_viewpoint sp_viewpoint_suggest(const sp_pack_set *set, size_t index, float fov, float aspect)
{
    if (sp_pack_set_is_tiled(set)) /* its triangles are not there to judge by */
        return index == 0 && sp_viewpoint_camera_count(set) > 0
                   ? sp_viewpoint_of_camera(set, 0)
                   : through_fog(set->packs, overview(set->bounds, NULL, index, fov, aspect));
    for (uint32_t i = 0; i < sp_viewpoint_camera_count(set); i++) {
        sp_viewpoint camera = sp_viewpoint_of_camera(set, i);
        if (sees_a_front(set, &camera, aspect) && !is_leftover(set, &camera) &&
            !is_too_far(set, &camera))
            return index == 0 ? camera : suggest_without_cameras(set, index - 1, fov, aspect);
    }
    return suggest_without_cameras(set, index, fov, aspect);
}

sp_view sp_viewpoint_view(const sp_viewpoint *viewpoint, int width, int height)
{
    if (viewpoint->height > 0)
        return sp_view_orthographic(viewpoint->eye, viewpoint->target, viewpoint->up,
                                    viewpoint->height, (float)width, (float)height);
    return sp_view_perspective(viewpoint->eye, viewpoint->target, viewpoint->up, viewpoint->fov,
                               (float)width, (float)height);
}
