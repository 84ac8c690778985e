/* Collects the scene's lights and its sky, and gives daylight to a scene that has neither. */
#include "tools/scenec/light/light.h"

#include "runtime/core/base/vec.h"
#include "tools/common/model/affine.h"
#include "tools/scenec/light/default_lamps.h"
#include "tools/scenec/light/emission.h"
#include "tools/scenec/light/sky.h"
#include "tools/scenec/light/sky_dome.h"

/* In nits: about how bright a white surface is under the default lamps, and the default sun. */
#define INDOOR_WHITE 1000.0f
#define OUTDOOR_WHITE 10000.0f

/* Makes the directions unit vectors at right angles, and the colour's largest part 1. */
static sp_source_light normalized(sp_source_light light)
{
    sp_disk_light *record = &light.record;
    sp_vec3 direction = sp_v3_normalize(sp_v3_load(record->direction));
    if (sp_v3_length(direction) == 0)
        direction = sp_v3(0, -1, 0);
    sp_vec3 right = sp_v3_load(record->right);
    if (sp_v3_length(right) == 0)
        right = sp_v3_cross(direction, sp_v3(0, 1, 0));
    if (sp_v3_length(right) == 0)
        right = sp_v3(1, 0, 0);
    right = sp_v3_normalize(sp_v3_cross(sp_v3_cross(direction, right), direction));
    sp_v3_store(record->direction, direction);
    sp_v3_store(record->right, sp_v3_length(right) > 0 ? right : sp_v3_perpendicular(direction));

    float largest = sp_v3_largest(sp_v3_load(record->color));
    for (int i = 0; i < 3; i++)
        record->color[i] = largest > 0 ? record->color[i] / largest : 1;
    record->intensity *= largest;
    record->node = SP_DISK_NONE;
    return light;
}

/* Every new Blender scene has a lamp, which FBX and COLLADA export unasked. Its place tells it from
 * one that was meant, in any unit. */
static bool is_startup_lamp(const sp_source *source, const sp_source_light *light)
{
    const sp_dvec3 place = sp_dv3_normalize((sp_dvec3){4.076245, 5.903862, -1.005454});
    const double rounding = 1e-4; /* radians */
    sp_dvec3 position = sp_dv3_load(light->position);
    for (uint32_t node = light->record.node; node != SP_NONE;
         node = source->nodes.items[node].parent)
        position = sp_matrix_point(&source->nodes.items[node].local, position);
    return light->record.node != SP_DISK_NONE && light->record.type == SP_DISK_LIGHT_POINT &&
           sp_dv3_length(sp_dv3_sub(sp_dv3_normalize(position), place)) < rounding;
}

typedef enum lamp_census { NO_LAMPS, ONLY_STARTUP_LAMPS, AUTHORED_LAMPS } lamp_census;

static lamp_census survey_lamps(const sp_source *source)
{
    lamp_census found = NO_LAMPS;
    for (size_t i = 0; i < source->lights.count; i++) {
        uint32_t node = source->lights.items[i].record.node;
        if (node != SP_DISK_NONE && source->nodes.items[node].rules.skip)
            continue;
        if (!is_startup_lamp(source, &source->lights.items[i]))
            return AUTHORED_LAMPS;
        found = ONLY_STARTUP_LAMPS;
    }
    return found;
}

/* Says what was decided, unless the user decided it. */
static bool wants_daylight(sp_build *build, const sp_light_settings *settings,
                           const sp_source *source)
{
    if (settings->daylight != SP_SWITCH_AUTO)
        return settings->daylight == SP_SWITCH_ON;
    lamp_census lamps = survey_lamps(source);
    if (settings->sky.given || settings->skies.count > 0 || lamps == AUTHORED_LAMPS)
        return false;
    static const char *const decisions[] = {
        [SP_EMISSION_NONE] =
            "the scene has no lamp, emission or sky, so it gets a sun and a clear sky",
        [SP_EMISSION_DECORATES] =
            "the scene's emission is too little to light it, so it gets a sun and "
            "a clear sky; set light.daylight to false for night",
        [SP_EMISSION_LIGHTS] =
            "the scene is lit by its own emission, so it gets no sun or sky; set "
            "light.daylight to true to add them"};
    sp_emission_role role = sp_emission_judge(build, source);
    sp_note(build, "default-light", "light: %s",
            lamps == ONLY_STARTUP_LAMPS && role != SP_EMISSION_LIGHTS
                ? "the scene's only lamp is the one that Blender starts with, so it gets a sun and "
                  "a clear sky; set light.daylight to false for that lamp alone"
                : decisions[role]);
    return role != SP_EMISSION_LIGHTS;
}

/* Half way up the sky and off every axis, so that each side of a box has its own shade. */
static sp_source_light default_sun(const char *group)
{
    return normalized((sp_source_light){.name = "Default sun",
                                        .record = {.type = SP_DISK_LIGHT_SUN,
                                                   .direction = {-0.5f, -0.8f, -0.33f},
                                                   .color = {1, 0.94f, 0.84f},
                                                   .intensity = 60000,
                                                   .radius = 0.5f},
                                        .group = group});
}

sp_result sp_light_gather(sp_build *build, const sp_light_settings *settings, sp_source *source,
                          sp_model *model)
{
    for (size_t i = 0; i < settings->lights.count; i++)
        *SP_PUSH(&build->arena, source->lights) = normalized(settings->lights.items[i]);
    if (settings->enabled)
        sp_open_sky_dome(build, source);

    size_t count = settings->skies.count + 1;
    sp_sky_source *skies = SP_NEW(&build->arena, sp_sky_source, count);
    for (size_t i = 0; i < count; i++) {
        skies[i].settings = i == 0 ? &settings->sky : &settings->skies.items[i - 1];
        skies[i].group = sp_source_find_light_group(source, skies[i].settings->group);
    }
    if (wants_daylight(build, settings, source)) {
        *SP_PUSH(&build->arena, source->lights) = default_sun(settings->sky.group);
        if (settings->enabled && settings->daylight == SP_SWITCH_AUTO) {
            bool is_indoors = sp_add_default_lamps(build, source);
            sp_emission_brighten(build, source, is_indoors ? INDOOR_WHITE : OUTDOOR_WHITE);
        }
        /* Without a bake the pack may be small, and a fine sky would outweigh it. */
        if (!settings->sky.given)
            skies[0].clear_side = settings->enabled ? 32 : 8;
    }
    return sp_skies_load(build, skies, count, model);
}
