/* Chooses where to look from: through a pack's camera, across a terrain, from inside an interior,
 * or from around an object. */
#include "tools/sceneview/viewpoint.h"

#include "runtime/core/base/vec.h"
#include "tools/sceneview/interior.h"
#include "tools/sceneview/overview.h"
#include "tools/sceneview/streaming.h"

enum {
    FOG_STEPS = 24,
    CAMERA_TEST_SIDE = 32 /* rays across a camera's picture */
};

#define EYE_HEIGHT 1.65f         /* metres */
#define MAX_HALL_HEIGHT 40.0f    /* metres */
#define MIN_OUTSIDE_RELIEF 0.03f /* of the detail */
#define MIN_TRANSMITTANCE 0.5f   /* the share of the target's light that must get through fog */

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
        return sp_overview_framing(set->bounds, sp_v3(0, 0, -1), SP_DEFAULT_FOV, 1);
    sp_vec3 eye = sp_v3_add(camera.position, pack->offset);
    return (sp_viewpoint){.eye = eye,
                          .target = target_ahead(set, eye, camera.direction),
                          .up = camera.up,
                          .fov = camera.fov > 0 ? camera.fov : SP_DEFAULT_FOV,
                          .height = camera.fov > 0 ? 0 : camera.height,
                          .name = camera.name};
}

/* ---- Suggestions ---- */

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
    const sp_vec3 since_2_80 = {7.3589f, 4.9583f, 6.9258f}, before = {7.4811f, 5.3437f, 6.5076f};
    const float rounding = 0.01f;  /* metres */
    const float min_share = 0.15f; /* of the detail; half of it faces away */
    sp_vec3 eye = sp_v3_sub(camera->eye, set->packs->offset);
    if (sp_v3_distance(eye, since_2_80) > rounding && sp_v3_distance(eye, before) > rounding)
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
    sp_standpoint places[SP_SUGGESTION_COUNT];
    size_t count = 0;
    if (!outdoors && detail.has_backdrop)
        count = sp_interior_standpoints(set, &detail, detail.subject, places, SP_LENGTH(places));
    /* Round a small subject, a shell that is too tall for a hall is a painted sky. */
    bool is_in_sky =
        detail.has_dome || (detail.has_backdrop && sp_box_extent(set->bounds).y > MAX_HALL_HEIGHT);
    if (!outdoors && count == 0 && !is_in_sky)
        count = sp_interior_standpoints(set, &detail, set->bounds, places, SP_LENGTH(places));
    /* An interior's last view is from outside, unless only a roof or darkness shows from there. */
    size_t inside_count = count < SP_SUGGESTION_COUNT ? count : SP_SUGGESTION_COUNT - 1;
    if (index >= inside_count) {
        float relief;
        sp_viewpoint outside =
            sp_overview(set, &detail, index - inside_count, fov, aspect, &relief);
        if (count == 0 || relief >= MIN_OUTSIDE_RELIEF)
            return through_fog(outdoors ? outdoors : set->packs, outside);
        index %= count;
    }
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
                   : through_fog(set->packs, sp_overview_of_box(set->bounds, index, fov, aspect));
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
