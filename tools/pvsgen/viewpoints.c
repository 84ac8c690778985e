/* Tells places for cameras from the insides of walls by which sides of faces random rays meet. */
#include "tools/pvsgen/viewpoints.h"

#include "scenepack/state.h"
#include "tools/common/base/cdf.h"

#define SURVEY_RAYS 20
#define MIN_HITS 4

/* In metres above a floor. */
#define MIN_EYE_HEIGHT 0.4f
#define MAX_EYE_HEIGHT 2.3f

/* The upward part of a floor's unit normal is at least this: a slope of 45 degrees. */
#define MIN_FLOOR_NORMAL_Y 0.7f

#define TRIES_PER_EYE 16

sp_surroundings sp_surroundings_of(const sp_pack *pack, sp_vec3 point, sp_random *random)
{
    sp_query_options options = sp_blocker_query(NULL, 0);
    int fronts = 0;
    int backs = 0;
    for (int i = 0; i < SURVEY_RAYS; i++) {
        sp_ray ray = {point, sp_random_direction(random), INFINITY, 0};
        sp_hit hit;
        if (sp_raycast(pack, &ray, &options, &hit) != SP_OK || hit.triangle == SP_NONE)
            continue;
        bool is_back = hit.back && !(hit.traits & SP_TRAIT_TWO_SIDED);
        backs += is_back;
        fronts += !is_back;
        /* Most places are clear cases. */
        if ((backs == 0 && fronts == 2 * MIN_HITS) || (fronts == 0 && backs == 2 * MIN_HITS))
            break;
    }
    if (2 * backs > fronts)
        return SP_FACING_BACKS;
    return fronts >= MIN_HITS ? SP_FACING_FRONTS : SP_FACING_NOTHING;
}

sp_view_boxes sp_view_boxes_of(const sp_vis_settings *settings, const sp_model *model,
                               sp_arena *arena)
{
    sp_view_boxes boxes = {0};
    for (size_t i = 0; i < settings->view_volumes.count; i++) {
        const sp_view_volume *volume = &settings->view_volumes.items[i];
        sp_disk_box box;
        for (int k = 0; k < 3; k++) {
            box.low[k] = (float)(fmin(volume->low[k], volume->high[k]) - model->origin[k]);
            box.high[k] = (float)(fmax(volume->low[k], volume->high[k]) - model->origin[k]);
        }
        *SP_PUSH(arena, boxes) = sp_box_load(&box);
    }
    return boxes;
}

bool sp_view_boxes_meet(const sp_view_boxes *volumes, sp_box box)
{
    for (size_t i = 0; i < volumes->count; i++)
        if (sp_box_overlaps(volumes->items[i], box))
            return true;
    return volumes->count == 0;
}

/* For each face, the area of the floors up to and including it. */
static double *floor_area_cdf(const sp_vis_faces *faces, const sp_view_boxes *volumes,
                              sp_arena *arena)
{
    double *sums = SP_NEW(arena, double, faces->list.count);
    double total = 0;
    for (size_t i = 0; i < faces->list.count; i++) {
        const sp_vis_face *face = &faces->list.items[i];
        sp_vec3 normal = sp_triangle_cross(face->corners);
        float upward = face->flags & SP_VIS_FACE_TWO_SIDED ? fabsf(normal.y) : normal.y;
        if ((face->flags & SP_VIS_FACE_BLOCKS) &&
            upward > MIN_FLOOR_NORMAL_Y * sp_v3_length(normal) &&
            sp_view_boxes_meet(volumes,
                               sp_box_grow(sp_triangle_box(face->corners), MAX_EYE_HEIGHT)))
            total += upward;
        sums[i] = total;
    }
    return sums;
}

/* False if there is something between the floor and the eye. */
static bool stand_on_floor(const sp_pack *pack, const sp_vis_faces *faces, const double *sums,
                           sp_random *random, sp_vec3 *eye)
{
    size_t count = faces->list.count;
    size_t picked = sp_cdf_search(sums, count, sp_random_unit(random) * sums[count - 1]);
    const sp_vec3 *corners = faces->list.items[picked].corners;
    sp_vec3 across = sp_v3_lerp(corners[1], corners[2], sp_random_unit(random));
    sp_vec3 foot = sp_v3_lerp(corners[0], across, sqrtf(sp_random_unit(random)));
    float height = MIN_EYE_HEIGHT + (MAX_EYE_HEIGHT - MIN_EYE_HEIGHT) * sp_random_unit(random);
    *eye = sp_v3_add(foot, sp_v3(0, height, 0));

    sp_query_options options = sp_blocker_query(NULL, 0);
    sp_ray ray = {foot, {0, 1, 0}, height, MIN_EYE_HEIGHT / 16};
    bool blocked = true;
    return sp_raycast_any(pack, &ray, &options, &blocked) == SP_OK && !blocked;
}

sp_viewpoints sp_viewpoints_scatter(const sp_pack *pack, const sp_vis_faces *faces,
                                    const sp_view_boxes *volumes, float clearance, uint32_t count,
                                    sp_random *random, sp_arena *arena)
{
    sp_viewpoints eyes = {0};
    if (faces->list.count == 0)
        return eyes;
    const double *sums = floor_area_cdf(faces, volumes, arena);
    sp_query_options options = sp_blocker_query(NULL, 0);
    for (size_t i = 0; i < (size_t)TRIES_PER_EYE * count && eyes.count < count; i++) {
        sp_vec3 eye;
        if (i % 4 == 3 || sums[faces->list.count - 1] == 0)
            eye =
                sp_random_in_box(random, volumes->count > 0 ? volumes->items[i / 4 % volumes->count]
                                                            : faces->bounds);
        else if (!stand_on_floor(pack, faces, sums, random, &eye))
            continue;
        sp_hit wall;
        if (sp_view_boxes_meet(volumes, (sp_box){eye, eye}) &&
            sp_closest_point(pack, eye, clearance, &options, &wall) == SP_OK &&
            wall.triangle == SP_NONE && sp_surroundings_of(pack, eye, random) == SP_FACING_FRONTS)
            *SP_PUSH(arena, eyes) = eye;
    }
    return eyes;
}

sp_state *sp_state_without_doors(const sp_pack *pack, sp_arena *arena)
{
    size_t size = sp_state_size(pack);
    sp_state *state = NULL;
    if (sp_state_init(pack, sp_arena_alloc(arena, size, 1), size, &state) != SP_OK)
        return NULL;
    for (uint32_t i = 0; i < SP_COUNT(pack, NODES); i++) {
        if (SP_ARRAY(pack, NODES)[i].flags & SP_DISK_NODE_DOOR) {
            sp_state_set_door(pack, state, i, true);
            sp_state_set_enabled(pack, state, i, false);
        }
    }
    sp_state_update(pack, state);
    return state;
}
