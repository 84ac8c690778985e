/* Point lamps, spots and suns, with the falloffs of KHR_lights_punctual. They must agree with
 * sp_light_incident, which renderers use for the lights that are not baked. */
#include "runtime/core/base/elementary.h"
#include "tools/scenec/light/sources.h"

static float cosine_of(float degrees)
{
    return (float)sp_cos((double)sp_radians(degrees));
}

static bool is_sun(const sp_baked_light *light)
{
    return light->record->type == SP_DISK_LIGHT_SUN;
}

sp_baked_light sp_baked_light_make(const sp_surfaces *surfaces, uint32_t index)
{
    const sp_disk_light *record = &SP_ARRAY(surfaces->pack, LIGHTS)[index];
    const float *range = SP_AT(surfaces->pack, LIGHT_RANGES, index);
    sp_baked_light light = {.record = record,
                            .inner = cosine_of(record->inner),
                            .outer = cosine_of(record->outer),
                            .range = range ? *range : 0};
    if (!is_sun(&light))
        light.mount = sp_mount_find(surfaces, record);
    return light;
}

sp_lamp_bounds sp_baked_light_bounds(const sp_baked_light *light)
{
    const sp_disk_light *record = light->record;
    float power = record->intensity * sp_luminance(sp_v3_load(record->color));
    sp_lamp_bounds bounds = {.center = sp_v3_load(record->position),
                             .radius = record->radius,
                             .spread = 1,
                             .power = {power, record->bake == SP_DISK_BAKE_ALL ? power : 0}};
    if (record->type == SP_DISK_LIGHT_AREA) {
        bounds.radius = sp_v3_length(sp_v3(record->size[0], record->size[1], 0)) / 2;
        bounds.beam = sp_v3_load(record->direction);
        bounds.spread = 0;
    } else if (record->type == SP_DISK_LIGHT_SPOT) {
        /* Rises from 0 at the outer angle to 1 at the inner. */
        const float steepest = 1000;
        float slope = 1 / sp_max(light->inner - light->outer, 1 / steepest);
        bounds.beam = sp_v3_scale(sp_v3_load(record->direction), slope);
        bounds.spread = -light->outer * slope;
    }
    bounds.range = light->range > 0 ? light->range + bounds.radius : 0;
    return bounds;
}

static void add_lights(sp_arena *arena, const sp_surfaces *surfaces, bool suns,
                       sp_punctual_lights *lights)
{
    for (uint32_t i = 0; i < SP_COUNT(surfaces->pack, LIGHTS); i++) {
        const sp_disk_light *record = &SP_ARRAY(surfaces->pack, LIGHTS)[i];
        if (sp_light_is_baked(record) && record->type != SP_DISK_LIGHT_AREA &&
            (record->type == SP_DISK_LIGHT_SUN) == suns)
            *SP_PUSH(arena, lights->list) = sp_baked_light_make(surfaces, i);
    }
}

sp_punctual_lights sp_punctual_make(sp_arena *arena, const sp_surfaces *surfaces)
{
    sp_punctual_lights lights = {0};
    add_lights(arena, surfaces, false, &lights);
    lights.lamp_count = (uint32_t)lights.list.count;
    add_lights(arena, surfaces, true, &lights);
    sp_lamp_bounds *bounds = SP_NEW(arena, sp_lamp_bounds, lights.lamp_count);
    for (uint32_t i = 0; i < lights.lamp_count; i++)
        bounds[i] = sp_baked_light_bounds(&lights.list.items[i]);
    lights.tree = sp_lamp_tree_make(arena, bounds, lights.lamp_count);
    return lights;
}

/* ---- One light ---- */

sp_light_sample sp_lamp_shine(const sp_baked_light *light, const sp_shading_point *point,
                              sp_vec3 offset, sp_vec3 strength_offset)
{
    const sp_disk_light *record = light->record;
    sp_vec3 to_center = sp_v3_sub(sp_v3_load(record->position), point->position);
    sp_vec3 to_light = sp_v3_add(to_center, strength_offset);
    float distance = sp_v3_length(to_light);
    sp_vec3 direction = sp_v3_scale(to_light, 1 / sp_max(distance, FLT_MIN));
    float reach = sp_max(distance, sp_max(point->size, SP_LIGHT_CORE));
    float cosine = -sp_v3_dot(direction, sp_v3_load(record->direction));
    float strength = record->intensity * sp_range_falloff(distance, light->range);
    if (record->type == SP_DISK_LIGHT_SPOT)
        strength *= sp_spot_falloff(cosine, light->inner, light->outer);
    if (record->type == SP_DISK_LIGHT_AREA) {
        strength *= sp_max(cosine, 0);
    } else if (record->radius > 0) {
        reach = sp_max(reach, record->radius);
        direction = sp_v3_normalize(sp_v3_add(to_center, offset));
    }
    sp_vec3 to_target = sp_v3_add(to_center, sp_mount_clamp(&light->mount, offset));
    return (sp_light_sample){direction,
                             sp_v3_scale(sp_v3_load(record->color), strength / (reach * reach)),
                             {point->position, to_target, 1, 0}};
}

sp_vec3 sp_punctual_direction(const sp_baked_light *light, sp_vec3 position)
{
    return is_sun(light)
               ? sp_v3_negate(sp_v3_load(light->record->direction))
               : sp_v3_normalize(sp_v3_sub(sp_v3_load(light->record->position), position));
}

sp_light_sample sp_punctual_shine(const sp_baked_light *light, const sp_shading_point *point,
                                  sp_vec3 aside)
{
    const sp_disk_light *record = light->record;
    if (!is_sun(light))
        return sp_lamp_shine(light, point, sp_v3_scale(aside, record->radius), sp_v3_splat(0));
    sp_vec3 direction = sp_v3_negate(sp_v3_load(record->direction));
    if (record->radius > 0)
        direction = sp_v3_normalize(sp_v3_add_scaled(direction, aside, sp_radians(record->radius)));
    return (sp_light_sample){direction,
                             sp_v3_scale(sp_v3_load(record->color), record->intensity),
                             {point->position, direction, INFINITY, 0}};
}

sp_light_sample sp_punctual_sample(const sp_baked_light *light, const sp_shading_point *point,
                                   sp_vec2 choice)
{
    if (light->record->radius == 0)
        return sp_punctual_shine(light, point, sp_v3_splat(0));
    sp_frame frame = sp_frame_around(sp_punctual_direction(light, point->position));
    return sp_punctual_shine(light, point, sp_on_disc(&frame, choice));
}

/* ---- One of many ---- */

sp_light_sample sp_lamps_sample(const sp_punctual_lights *lights, const sp_shading_point *point,
                                sp_sampler *sampler)
{
    float pmf = 0;
    uint32_t picked =
        sp_lamp_tree_pick(&lights->tree, point, sp_sampler_1d(sampler, SP_DIM_LAMP), &pmf);
    if (picked == SP_NONE)
        return (sp_light_sample){0};
    sp_light_sample sample = sp_punctual_sample(&lights->list.items[picked], point,
                                                sp_sampler_2d(sampler, SP_DIM_ON_LAMP));
    sample.irradiance = sp_v3_scale(sample.irradiance, 1 / pmf);
    return sample;
}

float sp_sun_importance(const sp_baked_light *sun, const sp_shading_point *point, float slack)
{
    const sp_disk_light *record = sun->record;
    if (point->first && record->bake != SP_DISK_BAKE_ALL)
        return 0;
    float facing = slack + sp_radians(record->radius) -
                   sp_v3_dot(point->normal, sp_v3_load(record->direction));
    return record->intensity * sp_luminance(sp_v3_load(record->color)) *
           (sp_point_is_probe(point) ? 1 : sp_clamp(facing, 0, 1));
}

sp_light_sample sp_suns_sample(const sp_punctual_lights *lights, const sp_shading_point *point,
                               sp_sampler *sampler)
{
    float total = 0;
    for (size_t i = lights->lamp_count; i < lights->list.count; i++)
        total += sp_sun_importance(&lights->list.items[i], point, 0);
    if (!(total > 0))
        return (sp_light_sample){0};

    float choice = sp_sampler_1d(sampler, SP_DIM_SUN) * total;
    const sp_baked_light *sun = NULL;
    float importance = 0;
    for (size_t i = lights->lamp_count; i < lights->list.count && choice >= importance; i++) {
        float next = sp_sun_importance(&lights->list.items[i], point, 0);
        if (next > 0) {
            choice -= importance;
            importance = next;
            sun = &lights->list.items[i];
        }
    }
    if (!sun)
        return (sp_light_sample){0};
    sp_light_sample sample = sp_punctual_sample(sun, point, sp_sampler_2d(sampler, SP_DIM_ON_SUN));
    sample.irradiance = sp_v3_scale(sample.irradiance, total / importance);
    return sample;
}
