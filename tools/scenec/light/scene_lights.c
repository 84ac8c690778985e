/* Collects the scene's lights and its sky, and gives daylight to a scene that has neither. */
#include "tools/scenec/light/light.h"

#include "runtime/core/base/vec.h"
#include "tools/scenec/light/sky.h"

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

static bool has_light(const sp_source *source)
{
    for (size_t i = 0; i < source->lights.count; i++) {
        uint32_t node = source->lights.items[i].record.node;
        if (node == SP_DISK_NONE || !source->nodes.items[node].rules.skip)
            return true;
    }
    for (size_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        for (uint32_t k = 0; k < node->part_count && !node->rules.skip; k++) {
            uint32_t material = source->meshes.items[node->parts[k].mesh].material;
            const float *emission = source->materials.items[material].record.emission;
            if ((node->parts[k].flags & SP_DISK_TRAIT_DRAW) &&
                sp_v3_largest(sp_v3_load(emission)) > 0)
                return true;
        }
    }
    return false;
}

sp_result sp_light_gather(sp_build *build, const sp_light_settings *settings, sp_source *source,
                          sp_model *model)
{
    for (size_t i = 0; i < settings->lights.count; i++)
        *SP_PUSH(&build->arena, source->lights) = normalized(settings->lights.items[i]);
    if (settings->sky.given || has_light(source))
        return sp_sky_load(build, &settings->sky, model);

    /* Half way up the sky and off every axis, so that each side of a box has its own shade. */
    sp_source_light sun = {.name = "Default sun",
                           .record = {.type = SP_DISK_LIGHT_SUN,
                                      .direction = {-0.5f, -0.8f, -0.33f},
                                      .color = {1, 0.94f, 0.84f},
                                      .intensity = 60000,
                                      .radius = 0.5f}};
    *SP_PUSH(&build->arena, source->lights) = normalized(sun);
    /* Without a bake the pack may be a lone prop, which a fine sky would outweigh. */
    sp_sky_default(build, settings->enabled ? 32 : 8, model);
    sp_note(build, "default-light",
            "light: the scene has no lamp, emission or sky, so it gets a sun and a clear sky");
    return SP_DONE;
}
