/* Casts a probe's rays, and lights their ends from the bake as a renderer would. */
#include "tools/scenec/reflection/view.h"

#include "scenepack/light.h"
#include "scenepack/nodes.h"
#include "tools/scenec/reflection/box_fit.h"
#include "tools/scenec/reflection/octahedral.h"

enum {
    MAX_LAYERS = 16,     /* of glass and leaves that a ray passes */
    MAX_SKY_SAMPLES = 32 /* across a texel */
};

/* A lamp that would add less than this share to a surface's light is not worth a shadow ray. */
#define FAINT_LAMP 0.02f

/* Metres. A side of a box that is further off than this is open, and a node that is wider than that
 * is scenery. */
#define OPEN_DISTANCE 50.0f
#define MAX_OBJECT_SIZE 16.0f
/* What is nearer than this share of the way to a probe's box is not on it. */
#define ON_THE_BOX 0.8f

static bool is_outdoors(const sp_disk_reflection_probe *probe)
{
    int open_count = 0;
    for (int axis = 0; axis < 3; axis++)
        open_count += (probe->high[axis] > OPEN_DISTANCE) + (-probe->low[axis] > OPEN_DISTANCE);
    return open_count >= 3 && !(probe->flags & SP_DISK_REFLECTION_PROBE_PLACED);
}

sp_probe_view sp_view_begin(sp_arena *arena, const sp_pack *pack, size_t probe, uint32_t side)
{
    const sp_disk_reflection_probe *record = &SP_ARRAY(pack, REFLECTION_PROBES)[probe];
    sp_vec3 eye = sp_v3_load(record->position);
    sp_probe_view view = {.eye = eye,
                          .sees_only_sky = sp_probe_is_in_the_open(record),
                          .outdoors = is_outdoors(record) ? record : NULL,
                          .sky = SP_NEW(arena, float, (size_t)side *side)};
    float weights[SP_VIEW_LAMPS];
    sp_light light;
    for (uint32_t i = 0; sp_light_get(pack, i, &light) == SP_OK; i++) {
        if (light.bake == SP_BAKE_ALL)
            continue;
        float distance = light.type == SP_LIGHT_SUN ? 0 : sp_v3_distance(light.position, eye);
        float weight = light.intensity / (1 + distance * distance);
        uint32_t place = view.lamp_count;
        if (place < SP_VIEW_LAMPS) {
            view.lamp_count++;
        } else {
            place = 0;
            for (uint32_t k = 1; k < SP_VIEW_LAMPS; k++)
                place = weights[k] < weights[place] ? k : place;
            if (weights[place] >= weight)
                continue;
        }
        weights[place] = weight;
        view.lamps[place] = i;
    }
    return view;
}

/* A one-sided face stops light from behind too, unless it casts no shadow or is glass. */
static bool is_passed(const sp_pack *pack, const sp_hit *hit)
{
    const sp_disk_instance *instance = SP_AT(pack, INSTANCES, hit->instance);
    if (instance && instance->flags & SP_DISK_INSTANCE_MOVABLE && instance->door == SP_NONE)
        return true;
    return hit->back && !(hit->traits & SP_TRAIT_TWO_SIDED) &&
           (hit->traits & (SP_TRAIT_SHADOW | SP_TRAIT_BLENDED)) != SP_TRAIT_SHADOW;
}

static float distance_to_box(const sp_disk_reflection_probe *probe, sp_vec3 direction)
{
    sp_vec3 axes[3] = {sp_v3_load(probe->axis_x), sp_v3_load(probe->axis_y)};
    axes[2] = sp_v3_cross(axes[0], axes[1]);
    float distance = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        float along = sp_v3_dot(direction, axes[axis]);
        if (along != 0)
            distance = sp_min((along > 0 ? probe->high : probe->low)[axis] / along, distance);
    }
    return distance;
}

/* An outdoor probe would show a car beside it at the horizon, where that very car reflects it. So
 * it leaves out the glossy objects that are near enough to use it. `passed` is the last such node.
 */
static bool would_reflect_itself(const sp_pack *pack, const sp_probe_view *view, sp_vec3 direction,
                                 const sp_hit *hit, uint32_t passed)
{
    const sp_disk_subtree *node = view->outdoors ? SP_AT(pack, SUBTREES, hit->node) : NULL;
    if (!node || hit->distance > MAX_OBJECT_SIZE ||
        sp_v3_length(sp_box_extent(sp_box_load(&node->bounds))) > MAX_OBJECT_SIZE ||
        hit->distance > ON_THE_BOX * distance_to_box(view->outdoors, direction))
        return false;
    const sp_disk_traits *traits = sp_pack_triangle_traits(pack, hit->triangle);
    sp_finish finish;
    return hit->node == passed || (traits && sp_traits_reflect(pack, traits, &finish));
}

void sp_view_look(sp_arena *arena, const sp_surfaces *surfaces, sp_probe_view *view, uint32_t texel,
                  sp_vec3 direction, float share)
{
    sp_query_options drawn = sp_query_defaults();
    drawn.traits = SP_TRAIT_DRAW;
    drawn.skip_traits = SP_TRAIT_NOT_REFLECTED | (view->sees_only_sky ? SP_TRAIT_SHADOW : 0);
    sp_ray ray = {view->eye, direction, INFINITY, 0};
    uint32_t passed = SP_NONE;
    for (int layer = 0; layer < MAX_LAYERS && share > 0;) {
        sp_hit hit;
        if (sp_raycast(surfaces->pack, &ray, &drawn, &hit) != SP_OK || hit.triangle == SP_NONE ||
            hit.traits & SP_TRAIT_SKY) {
            view->sky[texel] += share;
            return;
        }
        ray.min_distance = nextafterf(hit.distance, INFINITY);
        if (would_reflect_itself(surfaces->pack, view, direction, &hit, passed)) {
            passed = hit.node;
            continue;
        }
        layer++;
        if (is_passed(surfaces->pack, &hit))
            continue;
        sp_surface_color color = sp_surface_color_at(surfaces, sp_surface_point_of(&hit));
        if (color.alpha > 0 && (!hit.back || hit.traits & SP_TRAIT_TWO_SIDED))
            *SP_PUSH(arena, view->surfaces) =
                (sp_seen_surface){hit, color.albedo, share * color.alpha, texel};
        share *= 1 - color.alpha;
    }
}

static sp_vec3 add_lamp(const sp_surfaces *surfaces, const sp_light *lamp, const sp_hit *hit,
                        sp_vec3 irradiance)
{
    sp_vec3 normal = hit->back ? sp_v3_negate(hit->normal) : hit->normal;
    sp_incident incident = sp_light_incident(lamp, hit->position);
    sp_vec3 added =
        sp_v3_scale(sp_v3_load(incident.irradiance), sp_v3_dot(normal, incident.direction));
    if (!(sp_luminance(added) > FAINT_LAMP * sp_luminance(irradiance)))
        return irradiance;

    const float fitting = 0.02f; /* metres around a lamp in which nothing shades it */
    sp_query_options solids = sp_query_defaults();
    solids.flags = SP_QUERY_BRIEF;
    solids.traits = SP_TRAIT_SHADOW;
    solids.skip_traits = SP_TRAIT_BLENDED;
    sp_ray ray = {sp_v3_add_scaled(hit->position, normal, sp_ray_offset(surfaces, hit->position)),
                  incident.direction, sp_max(incident.distance - fitting, 0), 0};
    sp_hit blocker;
    sp_raycast(surfaces->pack, &ray, &solids, &blocker);
    return blocker.triangle == SP_NONE || blocker.traits & SP_TRAIT_SKY
               ? sp_v3_add(irradiance, added)
               : irradiance;
}

void sp_view_light(const sp_surfaces *surfaces, const sp_probe_view *view, sp_vec3 *map)
{
    sp_light lamps[SP_VIEW_LAMPS];
    for (uint32_t i = 0; i < view->lamp_count; i++)
        sp_light_get(surfaces->pack, view->lamps[i], &lamps[i]);
    for (size_t i = 0; i < view->surfaces.count; i++) {
        const sp_seen_surface *seen = &view->surfaces.items[i];
        float baked[3];
        sp_light_on_surface(surfaces->pack, &seen->hit, baked);
        sp_vec3 irradiance = sp_v3_load(baked);
        for (uint32_t k = 0; k < view->lamp_count; k++)
            irradiance = add_lamp(surfaces, &lamps[k], &seen->hit, irradiance);
        sp_vec3 radiance =
            sp_v3_add_scaled(sp_surface_emission(surfaces, sp_surface_point_of(&seen->hit)),
                             sp_v3_mul(seen->albedo, irradiance), 1 / SP_PI);
        map[seen->texel] = sp_v3_add_scaled(map[seen->texel], radiance, seen->share);
    }
}

/* ---- The sky ---- */

typedef struct sky_mapper {
    const sp_pack *pack;
    uint32_t side, samples; /* across the map, and across a texel */
    sp_vec3 *map;
} sky_mapper;

static void map_sky_row(void *context, size_t row, sp_worker *worker)
{
    (void)worker;
    const sky_mapper *m = context;
    float step = 1 / (float)m->samples;
    for (uint32_t column = 0; column < m->side; column++) {
        sp_vec3 *mean = &m->map[row * m->side + column];
        for (uint32_t down = 0; down < m->samples; down++)
            for (uint32_t across = 0; across < m->samples; across++) {
                float x = (float)column + ((float)across + 0.5f) * step - 0.5f;
                float y = (float)row + ((float)down + 0.5f) * step - 0.5f;
                float radiance[3];
                sp_sky_radiance(m->pack, sp_octahedron_at(m->side, x, y), radiance);
                *mean = sp_v3_add_scaled(*mean, sp_v3_load(radiance), step * step);
            }
    }
}

/* Samples are about as dense as the sky's own texels, so that no sun falls between them. */
sp_vec3 *sp_sky_map(sp_build *build, sp_arena *arena, const sp_pack *pack, uint32_t side)
{
    sky_mapper m = {pack, side, 0, SP_NEW(arena, sp_vec3, (size_t)side * side)};
    sp_sky sky;
    if (sp_sky_get(pack, &sky) == SP_OK) {
        m.samples = sp_min_u32((2 * sky.side + side - 1) / side, MAX_SKY_SAMPLES);
        sp_jobs_run(build, NULL, side, map_sky_row, &m, NULL);
    }
    return m.map;
}
