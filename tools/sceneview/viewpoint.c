/* Chooses where to look from.
 *
 * To tell an interior, rays are dropped through the world on a grid, and each floor with headroom
 * is a place to stand. From each, rays go all round: a place is indoors if most of them meet the
 * front of something and hardly any meet a back. The best place has the longest view. */
#include "tools/sceneview/viewpoint.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

enum {
    GRID_SIDE = 12,
    MAX_LAYERS = 16, /* of surfaces that one dropped ray goes through */
    FOG_STEPS = 24,
    HEADINGS = 32,
    PITCHES = 4,
    FAN = 4 /* headings on either side that are in the picture too */
};

#define EYE_HEIGHT 1.65f     /* metres */
#define MIN_HEADROOM 1.9f    /* metres */
#define MIN_WIDTH 2.5f       /* metres: anything narrower is an object, to be seen from outside */
#define GIANT_HEADROOM 200.f /* metres: a room so tall was modelled in a smaller unit */
#define FLOOR_SLOPE 0.85f    /* the least y of a floor's normal */
#define INDOOR_SHARE 0.7f    /* of a place's rays, that meet a front */
#define BACK_SHARE 0.1f      /* of them, that may meet a back */
#define INTERIOR_SHARE 0.15f /* of the places, that must be indoors; roofs are places too */
#define FRAMING_MARGIN 1.06f
#define CLEAR_ENOUGH 0.5f /* the share of the target's light that must get through fog */

static const sp_vec3 upward = {0, 1, 0};

uint32_t sp_viewpoint_camera_count(const sp_pack_set *set)
{
    uint32_t count = 0;
    for (size_t i = 0; i < set->pack_count; i++)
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
        return sp_viewpoint_overview(set, SP_DEFAULT_FOV, 1);
    sp_vec3 eye = sp_v3_add(camera.position, pack->offset);
    return (sp_viewpoint){.eye = eye,
                          .target = target_ahead(set, eye, camera.direction),
                          .up = camera.up,
                          .fov = camera.fov > 0 ? camera.fov : SP_DEFAULT_FOV,
                          .height = camera.fov > 0 ? 0 : camera.height,
                          .name = camera.name};
}

sp_viewpoint sp_viewpoint_framing(sp_box box, sp_vec3 forward, float fov, float aspect)
{
    sp_view axes = sp_view_perspective(sp_v3_splat(0), forward, upward, fov, aspect, 1);
    sp_vec3 right = sp_v3_cross(axes.forward, axes.up);
    sp_vec3 half = sp_v3_scale(sp_box_extent(box), FRAMING_MARGIN / 2);
    float distance = 0;
    for (int corner = 0; corner < 8; corner++) {
        sp_vec3 p = sp_v3(corner & 1 ? half.x : -half.x, corner & 2 ? half.y : -half.y,
                          corner & 4 ? half.z : -half.z);
        float needed = sp_max(fabsf(sp_v3_dot(p, right)) / axes.right,
                              fabsf(sp_v3_dot(p, axes.up)) / axes.top);
        distance = sp_max(distance, needed - sp_v3_dot(p, forward));
    }
    sp_vec3 center = sp_box_center(box);
    return (sp_viewpoint){.eye = sp_v3_add_scaled(center, forward, -distance),
                          .target = center,
                          .up = axes.up,
                          .fov = fov};
}

sp_viewpoint sp_viewpoint_overview(const sp_pack_set *set, float fov, float aspect)
{
    /* The flatter the world, the more steeply it is looked down on. */
    sp_vec3 extent = sp_box_extent(set->bounds);
    float flatness = 1 - extent.y / sp_v3_largest(extent);
    sp_vec3 forward = sp_v3_normalize(sp_v3(-0.4f, -0.3f - 0.6f * flatness, -1));
    return sp_viewpoint_framing(set->bounds, forward, fov, aspect);
}

/* ---- A place to stand ---- */

typedef struct place {
    sp_vec3 eye, forward;
    float score; /* 0 unless it is indoors */
} place;

typedef struct survey {
    const sp_pack_set *set;
    place best;
    uint32_t place_count, indoor_count;
} survey;

static sp_vec3 direction_of(int heading, float pitch)
{
    /* Off the axes, along which a ray would slide down a wall or a row of doorways. */
    float angle = ((float)heading + 0.4f) * 2 * SP_PI / HEADINGS;
    return sp_v3(sinf(angle) * cosf(pitch), sinf(pitch), cosf(angle) * cosf(pitch));
}

static place look_round(const sp_pack_set *set, sp_vec3 eye)
{
    static const float pitches[PITCHES] = {-0.05f, 0.1f, -0.9f, 0.9f}; /* radians */
    float depths[HEADINGS] = {0};
    float fronts = 0;
    float backs = 0;
    for (int heading = 0; heading < HEADINGS; heading++)
        for (int i = 0; i < PITCHES; i++) {
            sp_ray ray = {eye, direction_of(heading, pitches[i]), INFINITY, 0};
            sp_pack_set_hit seen = sp_pack_set_raycast(set, ray, SP_TRAIT_DRAW, SP_QUERY_BRIEF);
            if (!seen.pack)
                continue;
            bool behind = seen.hit.back && !(seen.hit.traits & SP_TRAIT_TWO_SIDED);
            *(behind ? &backs : &fronts) += 1.0f / (HEADINGS * PITCHES);
            if (fabsf(pitches[i]) < 0.5f && !behind && !(seen.hit.traits & SP_TRAIT_SKY))
                depths[heading] += seen.hit.distance;
        }

    place found = {.eye = eye};
    if (fronts < INDOOR_SHARE || backs > BACK_SHARE)
        return found;
    for (int heading = 0; heading < HEADINGS; heading++) {
        /* Depth in the middle counts for it, and a pillar anywhere in the picture against. */
        float length = 0;
        float nearness = 0;
        for (int side = -FAN; side <= FAN; side++) {
            float depth = depths[(heading + side + HEADINGS) % HEADINGS];
            length += abs(side) <= 1 ? sqrtf(depth) : 0;
            nearness += 1 / (1 + depth);
        }
        float score = length / nearness;
        if (score * fronts > found.score)
            found = (place){eye, direction_of(heading, -0.06f), score * fronts};
    }
    return found;
}

static void try_floor(survey *all, sp_vec3 floor, float lift)
{
    sp_ray up = {floor, upward, INFINITY, lift};
    sp_pack_set_hit ceiling = sp_pack_set_raycast(all->set, up, SP_TRAIT_DRAW, SP_QUERY_BRIEF);
    float headroom = ceiling.pack ? ceiling.hit.distance : MIN_HEADROOM;
    if (headroom < MIN_HEADROOM)
        return;
    float height = headroom > GIANT_HEADROOM ? headroom / 2 : EYE_HEIGHT;
    place here = look_round(all->set, sp_v3_add_scaled(floor, upward, height));
    all->place_count++;
    all->indoor_count += here.score > 0;
    if (here.score > all->best.score)
        all->best = here;
}

static void drop_through(survey *all, float across, float along)
{
    sp_box bounds = all->set->bounds;
    sp_vec3 extent = sp_box_extent(bounds);
    float step = 1e-4f * sp_v3_largest(extent); /* past a surface, well beyond rounding */
    sp_ray ray = {sp_v3_add(bounds.low, sp_v3_mul(extent, sp_v3(across, 1.01f, along))),
                  sp_v3_negate(upward), INFINITY, 0};
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        sp_pack_set_hit below =
            sp_pack_set_raycast(all->set, ray, SP_TRAIT_DRAW, SP_QUERY_AS_DRAWN);
        if (!below.pack)
            return;
        if (fabsf(below.hit.normal.y) > FLOOR_SLOPE && !(below.hit.traits & SP_TRAIT_SKY))
            try_floor(all, below.hit.position, step);
        ray.min_distance = below.hit.distance + step;
    }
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
    for (int i = 0; i < FOG_STEPS && sp_fog_transmittance(&air, eye, target) < CLEAR_ENOUGH; i++) {
        eye = sp_v3_lerp(eye, target, 0.25f);
        if (outdoors)
            eye.y = sp_max(eye.y, sp_terrain_ground(&terrain, eye, NULL).y + EYE_HEIGHT);
        viewpoint.eye = sp_v3_add(eye, pack->offset);
    }
    return viewpoint;
}

sp_viewpoint sp_viewpoint_first(const sp_pack_set *set, float fov, float aspect)
{
    if (sp_viewpoint_camera_count(set) > 0)
        return sp_viewpoint_of_camera(set, 0);
    sp_terrain terrain;
    for (size_t i = 0; i < set->pack_count; i++)
        if (sp_terrain_get(set->packs[i].pack, &terrain) == SP_OK)
            return through_fog(&set->packs[i], over_terrain(&terrain, set->packs[i].offset, fov));

    survey all = {.set = set};
    sp_vec3 extent = sp_box_extent(set->bounds);
    if (sp_min(extent.x, extent.z) >= MIN_WIDTH)
        for (int row = 0; row < GRID_SIDE; row++)
            for (int column = 0; column < GRID_SIDE; column++)
                drop_through(&all, ((float)column + 0.53f) / GRID_SIDE,
                             ((float)row + 0.46f) / GRID_SIDE);
    if ((float)all.indoor_count <= INTERIOR_SHARE * (float)all.place_count)
        return through_fog(set->packs, sp_viewpoint_overview(set, fov, aspect));
    return (sp_viewpoint){.eye = all.best.eye,
                          .target = target_ahead(set, all.best.eye, all.best.forward),
                          .up = upward,
                          .fov = fov};
}

sp_view sp_viewpoint_view(const sp_viewpoint *viewpoint, int width, int height)
{
    if (viewpoint->height > 0)
        return sp_view_orthographic(viewpoint->eye, viewpoint->target, viewpoint->up,
                                    viewpoint->height, (float)width, (float)height);
    return sp_view_perspective(viewpoint->eye, viewpoint->target, viewpoint->up, viewpoint->fov,
                               (float)width, (float)height);
}
