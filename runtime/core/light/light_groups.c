/* Typed access to light groups. */
#include "runtime/core/light/layers.h"

#include <string.h>

_Static_assert(SP_MAX_LIGHT_GROUPS == SP_DISK_MAX_LIGHT_GROUPS, "the limit is the format's");

sp_vec3 sp_group_factor(const sp_pack *pack, uint32_t group)
{
    const sp_disk_light_group *record = SP_AT(pack, LIGHT_GROUPS, group);
    return record ? sp_v3_load(record->factor) : sp_v3_splat(1);
}

uint32_t sp_light_group_count(const sp_pack *pack)
{
    return SP_COUNT(pack, LIGHT_GROUPS);
}

static void measure_light_group(const sp_pack *pack, uint32_t index, sp_light_group *group)
{
    uint32_t direction_rows = SP_COUNT(pack, LIGHT_DIRECTIONS) > 0 ? 3 : 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_LAYERS); i++) {
        const sp_disk_light_layer *layer = &SP_ARRAY(pack, LIGHT_LAYERS)[i];
        if (layer->group != index)
            continue;
        group->layer_count++;
        group->probe_count += layer->probe_count;
        group->size += sizeof *layer + (uint64_t)layer->probe_count * sizeof(sp_disk_layer_probe);
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, LAYER_PATCHES); i++) {
        const sp_disk_layer_patch *patch = &SP_ARRAY(pack, LAYER_PATCHES)[i];
        const sp_disk_light_layer *layer = SP_AT(pack, LIGHT_LAYERS, patch->layer);
        if (!layer || layer->group != index)
            continue;
        group->texel_count += SP_BLOCK_TEXELS;
        group->size += sizeof *patch + sizeof(sp_disk_patch_row) *
                                           (sp_patch_color_rows(patch->format) + direction_rows);
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, SKY_LAYERS); i++) {
        const sp_disk_sky_layer *layer = &SP_ARRAY(pack, SKY_LAYERS)[i];
        if (layer->group != index)
            continue;
        group->sky_count++;
        group->size += sizeof *layer + 6 * sizeof(uint32_t) * layer->sky.side * layer->sky.side;
    }
}

sp_status sp_light_group_get(const sp_pack *pack, uint32_t index, sp_light_group *group)
{
    *group = (sp_light_group){.name = ""};
    const sp_disk_light_group *record = SP_AT(pack, LIGHT_GROUPS, index);
    if (!record)
        return SP_ERR_ARGUMENT;
    group->name = sp_pack_string(pack, record->name);
    memcpy(group->factor, record->factor, sizeof group->factor);
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_MEMBERS); i++) {
        const sp_disk_light_member *member = &SP_ARRAY(pack, LIGHT_MEMBERS)[i];
        if (member->group == index)
            ++*(member->kind == SP_DISK_MEMBER_LIGHT ? &group->light_count
                                                     : &group->material_count);
    }
    measure_light_group(pack, index, group);
    return SP_OK;
}

uint32_t sp_light_group_find(const sp_pack *pack, const char *name)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_GROUPS); i++)
        if (strcmp(sp_pack_string(pack, SP_ARRAY(pack, LIGHT_GROUPS)[i].name), name) == 0)
            return i;
    return SP_NONE;
}

/* Members are in order of kind and then of index. */
static uint32_t group_of_member(const sp_pack *pack, uint32_t kind, uint32_t index)
{
    for (uint32_t low = 0, high = SP_COUNT(pack, LIGHT_MEMBERS); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const sp_disk_light_member *member = &SP_ARRAY(pack, LIGHT_MEMBERS)[middle];
        if (member->kind == kind && member->index == index)
            return member->group < SP_COUNT(pack, LIGHT_GROUPS) ? member->group : SP_NONE;
        if (member->kind == kind ? member->index < index : member->kind < kind)
            low = middle + 1;
        else
            high = middle;
    }
    return SP_NONE;
}

uint32_t sp_light_group_of_light(const sp_pack *pack, uint32_t light)
{
    return group_of_member(pack, SP_DISK_MEMBER_LIGHT, light);
}

uint32_t sp_light_group_of_material(const sp_pack *pack, uint32_t material)
{
    return group_of_member(pack, SP_DISK_MEMBER_MATERIAL, material);
}
