/* Turns FBX materials into the scene's, each when a face first uses it.
 *
 * A texture replaces the value of its input, and the input's weight still multiplies it. It names
 * its UV set, and meshes order their sets as they like, so one material may be added in several
 * variants. */
#include "tools/scenec/import/fbx/material.h"

#include "tools/scenec/import/metallic_roughness.h"

#include <string.h>

typedef struct sp_fbx_material {
    sp_source_material source;
    sp_scan uv_sets[SP_DISK_MAP_COUNT];
    uint32_t variants[1 << SP_DISK_MAP_COUNT]; /* by the maps that use the second set; or SP_NONE */
} fbx_material;

static void set_factors(const sp_fbx_surface *surface, sp_disk_material *record)
{
    for (int i = 0; i < 3; i++) {
        record->color[i] = (float)(surface->color[i] * surface->color_weight);
        record->emission[i] = (float)(surface->emission[i] * surface->emission_weight);
    }
    record->color[3] =
        (float)(surface->opacity * (1 - surface->transmission * (1 - SP_CLEAR_GLASS_ALPHA)));
    record->alpha = record->color[3] < 1 ? SP_DISK_ALPHA_BLEND : SP_DISK_ALPHA_OPAQUE;
    record->alpha_cutoff = (float)surface->alpha_cutoff;
    record->metallic = (float)surface->metallic;
    record->roughness = (float)surface->roughness;
    record->normal_scale = (float)surface->normal_scale;
    record->occlusion_strength = (float)surface->occlusion_strength;
    record->flags = (uint16_t)((surface->is_two_sided ? SP_DISK_MATERIAL_TWO_SIDED : 0) |
                               (surface->is_unlit ? SP_DISK_MATERIAL_UNLIT : 0));
}

static void place_map(fbx_material *material, uint32_t slot, const sp_fbx_map *map)
{
    material->source.record.maps[slot] = map->placement;
    material->uv_sets[slot] = map->uv_set;
}

static void set_color_maps(sp_importer *importer, const sp_fbx_surface *surface,
                           const sp_fbx_map *maps, fbx_material *material)
{
    sp_disk_material *record = &material->source.record;
    const sp_fbx_map *color = &maps[SP_FBX_COLOR];
    const sp_fbx_map *opacity = surface->uses_color_alpha ? color : &maps[SP_FBX_OPACITY];
    bool has_color = color->image.file.size > 0;
    place_map(material, SP_DISK_MAP_COLOR, has_color ? color : opacity);
    if (has_color)
        sp_v3_store(record->color, sp_v3_splat((float)surface->color_weight));
    sp_set_color_map(importer, record, &color->image, &opacity->image, &opacity->placement);
    if (record->alpha == SP_DISK_ALPHA_MASK && surface->is_blended)
        record->alpha = SP_DISK_ALPHA_BLEND;
}

static void set_other_maps(sp_importer *importer, const sp_fbx_surface *surface,
                           const sp_fbx_map *maps, fbx_material *material)
{
    sp_disk_material *record = &material->source.record;
    place_map(material, SP_DISK_MAP_NORMAL, &maps[SP_FBX_NORMAL]);
    sp_set_bump_map(importer, record, &maps[SP_FBX_NORMAL].image);
    place_map(material, SP_DISK_MAP_OCCLUSION, &maps[SP_FBX_OCCLUSION]);
    sp_set_map(importer, record, SP_DISK_MAP_OCCLUSION, &maps[SP_FBX_OCCLUSION].image);

    sp_surface_images images = {maps[SP_FBX_METALLIC].image, maps[SP_FBX_ROUGHNESS].image,
                                surface->is_glossiness};
    place_map(material, SP_DISK_MAP_METALLIC_ROUGHNESS,
              &maps[images.roughness.file.size > 0 ? SP_FBX_ROUGHNESS : SP_FBX_METALLIC]);
    sp_set_metallic_roughness_map(importer, record, &images);

    const sp_fbx_map *emission = &maps[SP_FBX_EMISSION];
    if (emission->image.name)
        sp_v3_store(record->emission, sp_v3_splat((float)surface->emission_weight));
    else
        emission = &maps[SP_FBX_EMISSION_WEIGHT];
    place_map(material, SP_DISK_MAP_EMISSION, emission);
    sp_set_map(importer, record, SP_DISK_MAP_EMISSION, &emission->image);
}

/* Makes an opacity map of it, unless there is one already. */
static void convert_transmission_map(sp_importer *importer, const char *name,
                                     sp_fbx_surface *surface, sp_fbx_map *maps)
{
    sp_build *build = importer->build;
    const sp_found *map = &maps[SP_FBX_TRANSMISSION].image;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_image image;
    const char *fault = maps[SP_FBX_OPACITY].image.file.size > 0
                            ? "it has an opacity map too"
                            : sp_image_decode(&build->scratch, map->file, &image);
    if (fault) {
        sp_warn(build, "dropped-texture",
                "the transmission map of material '%s' is left out (%s); give it one opacity map",
                name, fault);
    } else {
        for (size_t i = 0; i < (size_t)image.width * image.height; i++) {
            uint8_t *pixel = image.pixels + 4 * i;
            float transmission = (float)(pixel[0] + pixel[1] + pixel[2]) / 3;
            memset(pixel, UINT8_MAX - (int)lroundf(transmission * (1 - SP_CLEAR_GLASS_ALPHA)), 4);
        }
        maps[SP_FBX_OPACITY] = maps[SP_FBX_TRANSMISSION];
        maps[SP_FBX_OPACITY].image = sp_made_image(
            importer, sp_arena_format(&build->arena, "%s, opacity", sp_base_name(map->name)),
            &image);
        surface->transmission = 0;
        surface->is_blended = true;
    }
    sp_arena_rewind(&build->scratch, mark);
}

static sp_result read_material(sp_fbx *fbx, const sp_fbx_object *object, fbx_material *material)
{
    sp_fbx_property_list properties = sp_fbx_custom_properties(fbx, object);
    material->source = sp_source_default_material(object->name);
    material->source.properties = properties.items;
    material->source.property_count = (uint32_t)properties.count;
    memset(material->variants, 0xFF, sizeof material->variants);

    sp_fbx_surface surface = sp_fbx_read_surface(fbx, object);
    if (surface.emission_weight == 0)
        surface.textures[SP_FBX_EMISSION] = NULL;
    if (surface.emission_weight == 0 || surface.textures[SP_FBX_EMISSION])
        surface.textures[SP_FBX_EMISSION_WEIGHT] = NULL;
    surface.textures[SP_FBX_COLOR_WEIGHT] = NULL;
    sp_fbx_map maps[SP_FBX_INPUT_COUNT];
    for (int i = 0; i < SP_FBX_INPUT_COUNT; i++)
        SP_TRY(sp_fbx_read_map(fbx, surface.textures[i], &surface.uv_transform, &maps[i]));
    if (maps[SP_FBX_TRANSMISSION].image.file.size > 0)
        convert_transmission_map(fbx->importer, object->name, &surface, maps);
    material->source.transmissive =
        surface.transmission > 0 || surface.textures[SP_FBX_TRANSMISSION];
    material->source.finish.specular = (float)surface.specular;
    set_factors(&surface, &material->source.record);
    set_color_maps(fbx->importer, &surface, maps, material);
    set_other_maps(fbx->importer, &surface, maps, material);
    return SP_DONE;
}

/* ---- Variants ---- */

/* A name that the mesh does not have means its first set. */
static bool takes_second_set(sp_fbx *fbx, const fbx_material *material, sp_scan name,
                             sp_fbx_uv_sets *sets)
{
    if (sets->all.count < 2)
        return false;
    const char *wanted = sp_scan_copy(fbx->arena, name);
    size_t set = 0;
    while (set < sets->all.count &&
           !sp_fbx_is(sp_fbx_child_string(sets->all.items[set], "Name"), wanted))
        set++;
    if (set == 0 || set == sets->all.count || !*wanted)
        return false;
    if (sets->second == 0)
        sets->second = set;
    if (sets->second != set)
        sp_warn(fbx->importer->build, "dropped-texture",
                "material '%s' needs a third UV set, '%s', and uses the first instead; keep a "
                "mesh's textures to two",
                material->source.name, sp_fbx_text(fbx, name));
    return sets->second == set;
}

static uint32_t add_variant(sp_fbx *fbx, fbx_material *material, sp_fbx_uv_sets *sets)
{
    sp_source *scene = &fbx->importer->scene;
    sp_source_material source = material->source;
    uint32_t variant = 0;
    for (uint32_t i = 0; i < SP_DISK_MAP_COUNT; i++) {
        sp_disk_map *map = &source.record.maps[i];
        map->uv_set =
            map->texture != SP_NONE && takes_second_set(fbx, material, material->uv_sets[i], sets);
        variant |= (uint32_t)map->uv_set << i;
    }
    if (material->variants[variant] == SP_NONE) {
        material->variants[variant] = (uint32_t)scene->materials.count;
        *SP_PUSH(fbx->arena, scene->materials) = source;
    }
    return material->variants[variant];
}

sp_result sp_fbx_use_material(sp_fbx *fbx, const sp_fbx_object *material,
                              const sp_fbx_link *textures, size_t texture_count,
                              sp_fbx_uv_sets *uv_sets, uint32_t *index)
{
    sp_text key = {0};
    sp_text_format(fbx->arena, &key, "%p", (const void *)material);
    for (size_t i = 0; i < texture_count; i++)
        sp_text_format(fbx->arena, &key, " %.*s %p", SP_SCAN_ARGUMENTS(textures[i].property),
                       (void *)textures[i].object);
    uint32_t known = sp_string_map_get(&fbx->material_keys, sp_text_string(&key));
    if (known == SP_NONE) {
        known = (uint32_t)fbx->materials.count;
        sp_string_map_set(fbx->arena, &fbx->material_keys, sp_text_string(&key), known);
        sp_fbx_object object =
            material ? *material : (sp_fbx_object){.name = sp_default_material_name};
        object.links.capacity = 0; /* so that adding to the list copies it */
        for (size_t i = 0; i < texture_count; i++)
            *SP_PUSH(fbx->arena, object.links) = textures[i];
        SP_TRY(read_material(fbx, &object, SP_PUSH(fbx->arena, fbx->materials)));
    }
    *index = add_variant(fbx, &fbx->materials.items[known], uv_sets);
    return SP_DONE;
}
