/* Typed access to materials and textures. */
#include "runtime/core/pack/pack.h"
#include "runtime/core/tiles/tiles.h"
#include "scenepack/material.h"

#include <string.h>

_Static_assert(SP_ALPHA_BLEND == SP_DISK_ALPHA_BLEND && SP_WRAP_MIRROR == SP_DISK_WRAP_MIRROR &&
                   SP_MAP_COUNT == SP_DISK_MAP_COUNT && SP_TEXTURE_BC5 == SP_DISK_TEXTURE_BC5 &&
                   SP_MATERIAL_UNLIT == SP_DISK_MATERIAL_UNLIT,
               "values are handed out as stored");

static bool load_material_map(const sp_pack *pack, const sp_disk_map *record, sp_map *map)
{
    if (!SP_HOLDS_OR_NONE(pack, TEXTURES, record->texture) || record->uv_set > 1 ||
        record->wrap[0] > SP_DISK_WRAP_MIRROR || record->wrap[1] > SP_DISK_WRAP_MIRROR)
        return false;
    *map = (sp_map){
        .texture = record->texture,
        .uv_set = record->uv_set,
        .wrap = {record->wrap[0], record->wrap[1]},
        .nearest = record->nearest != 0,
    };
    memcpy(map->transform, record->transform, sizeof map->transform);
    return true;
}

sp_status sp_material_get(const sp_pack *pack, uint32_t index, sp_material *material)
{
    const sp_disk_material *record = SP_AT(pack, MATERIALS, index);
    *material = (sp_material){.name = ""};
    for (uint32_t i = 0; i < SP_MAP_COUNT; i++)
        material->maps[i].texture = SP_NONE;
    if (!record)
        return SP_ERR_ARGUMENT;
    if (record->alpha > SP_DISK_ALPHA_BLEND)
        return SP_ERR_CORRUPT;
    material->name = sp_pack_string(pack, record->name);
    memcpy(material->color, record->color, sizeof material->color);
    memcpy(material->emission, record->emission, sizeof material->emission);
    material->alpha = record->alpha;
    material->alpha_cutoff = record->alpha_cutoff;
    material->metallic = record->metallic;
    material->roughness = record->roughness;
    material->normal_scale = record->normal_scale;
    material->occlusion_strength = record->occlusion_strength;
    material->flags = record->flags;
    for (uint32_t i = 0; i < SP_MAP_COUNT; i++)
        if (!load_material_map(pack, &record->maps[i], &material->maps[i]))
            return SP_ERR_CORRUPT;
    return SP_OK;
}

size_t sp_mip_size(uint32_t format, uint32_t width, uint32_t height)
{
    if (format == SP_DISK_TEXTURE_RGBA8)
        return (size_t)width * height * 4;
    size_t block_count = (size_t)((width + 3) / 4) * ((height + 3) / 4);
    return block_count * (format == SP_DISK_TEXTURE_BC1 ? 8 : 16);
}

sp_status sp_texture_get(const sp_pack *pack, uint32_t index, sp_texture *texture)
{
    const sp_disk_texture *record = SP_AT(pack, TEXTURES, index);
    const char *name = record ? sp_pack_string(pack, record->name) : "";
    sp_follow_texture(&pack, &index);
    record = SP_AT(pack, TEXTURES, index);
    *texture = (sp_texture){.name = ""};
    if (!record)
        return SP_ERR_ARGUMENT;
    uint32_t width = record->width;
    uint32_t height = record->height;
    if (record->format > SP_DISK_TEXTURE_BC5 || width - 1 >= SP_DISK_MAX_TEXTURE_SIDE ||
        height - 1 >= SP_DISK_MAX_TEXTURE_SIDE || record->mip_count > SP_MAX_MIPS ||
        (record->format == SP_DISK_TEXTURE_REFERENCE) != (record->mip_count == 0))
        return SP_ERR_CORRUPT;

    uint64_t offset = record->offset;
    for (uint32_t i = 0; i < record->mip_count; i++) {
        size_t size = sp_mip_size(record->format, width, height);
        if (!SP_HOLDS(pack, TEXELS, offset, size))
            return SP_ERR_CORRUPT;
        texture->mips[i] = (sp_mip){SP_ARRAY(pack, TEXELS) + offset, size, width, height};
        offset += size;
        width = width > 1 ? width / 2 : 1;
        height = height > 1 ? height / 2 : 1;
    }
    texture->name = name;
    texture->format = record->format;
    texture->flags = record->flags;
    texture->width = record->width;
    texture->height = record->height;
    texture->mip_count = record->mip_count;
    return SP_OK;
}
