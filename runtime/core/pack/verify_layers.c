/* Verifies light groups and the layers of light. */
#include "runtime/core/pack/verify.h"

#include "runtime/core/light/layers.h"

static bool are_amounts(const float *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!(values[i] >= 0 && values[i] <= FLT_MAX))
            return false;
    return true;
}

static bool verify_light_groups(const sp_pack *pack, sp_fault *fault)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_GROUPS); i++)
        SP_REQUIRE(fault,
                   i < SP_DISK_MAX_LIGHT_GROUPS &&
                       are_amounts(SP_ARRAY(pack, LIGHT_GROUPS)[i].factor, 3),
                   LIGHT_GROUPS, i, "bad factor or count");
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_MEMBERS); i++) {
        const sp_disk_light_member *member = &SP_ARRAY(pack, LIGHT_MEMBERS)[i];
        bool is_light = member->kind == SP_DISK_MEMBER_LIGHT;
        SP_REQUIRE(fault,
                   member->kind <= SP_DISK_MEMBER_MATERIAL && member->bake <= SP_DISK_BAKE_NONE &&
                       member->index <
                           (is_light ? SP_COUNT(pack, LIGHTS) : SP_COUNT(pack, MATERIALS)) &&
                       SP_HOLDS_OR_NONE(pack, LIGHT_GROUPS, member->group),
                   LIGHT_MEMBERS, i, "bad index");
    }
    sp_sky sky;
    sp_sky_get(pack, &sky);
    for (uint32_t i = 0; i < SP_COUNT(pack, SKY_LAYERS); i++) {
        const sp_disk_sky_layer *layer = &SP_ARRAY(pack, SKY_LAYERS)[i];
        uint32_t side = layer->sky.side;
        SP_REQUIRE(fault,
                   sky.texels && i <= SP_DISK_MAX_LIGHT_GROUPS && (side == 1 || side == sky.side) &&
                       SP_HOLDS(pack, SKY_LAYER_TEXELS, layer->first_texel, 6 * side * side) &&
                       SP_HOLDS_OR_NONE(pack, LIGHT_GROUPS, layer->group),
                   SKY_LAYERS, i, "bad index");
    }
    return true;
}

static bool verify_layer_parts(const sp_pack *pack, sp_fault *fault)
{
    sp_lightmap map;
    sp_lightmap_get(pack, &map);
    uint32_t block_count = sp_square_count(&map, SP_DISK_BLOCK_SIDE);
    for (uint32_t i = 0; i < SP_COUNT(pack, LAYER_PATCHES); i++) {
        const sp_disk_layer_patch *patch = &SP_ARRAY(pack, LAYER_PATCHES)[i];
        uint32_t row_count = sp_patch_color_rows(patch->format) + (map.directions ? 3 : 0);
        SP_REQUIRE(fault,
                   patch->block < block_count && patch->layer < SP_COUNT(pack, LIGHT_LAYERS) &&
                       patch->format <= SP_DISK_PATCH_TINTED && are_amounts(patch->scale, 3) &&
                       SP_HOLDS(pack, PATCH_ROWS, patch->first_row, row_count),
                   LAYER_PATCHES, i, "bad index or scale");
    }
    /* A lighting numbers the probes after the blocks, and their parts after the patches. */
    for (uint32_t i = 0; i < SP_COUNT(pack, LAYER_PROBES); i++) {
        const sp_disk_layer_probe *probe = &SP_ARRAY(pack, LAYER_PROBES)[i];
        SP_REQUIRE(fault,
                   probe->probe < SP_COUNT(pack, PACKED_PROBES) &&
                       probe->layer < SP_COUNT(pack, LIGHT_LAYERS) &&
                       SP_COUNT(pack, PACKED_PROBES) < SP_NONE - block_count &&
                       i < SP_NONE - SP_COUNT(pack, LAYER_PATCHES),
                   LAYER_PROBES, i, "bad index");
    }
    return true;
}

bool sp_verify_layers(const sp_pack *pack, sp_fault *fault)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_DOORS); i++) {
        const sp_disk_light_door *door = &SP_ARRAY(pack, LIGHT_DOORS)[i];
        SP_REQUIRE(fault, (i == 0 || door[-1].node < door->node) && are_amounts(&door->openness, 1),
                   LIGHT_DOORS, i, "bad order or openness");
    }
    uint64_t patch_count = 0;
    uint64_t probe_count = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_LAYERS); i++) {
        const sp_disk_light_layer *layer = &SP_ARRAY(pack, LIGHT_LAYERS)[i];
        bool sound = layer->first_patch == patch_count && layer->first_probe == probe_count &&
                     SP_HOLDS_OR_NONE(pack, LIGHT_GROUPS, layer->group);
        patch_count += layer->patch_count;
        probe_count += layer->probe_count;
        for (uint32_t k = 0; k < SP_DISK_LAYER_DOORS && layer->doors[k] != 0; k++)
            sound &= layer->doors[k] / 2u - 1 < SP_COUNT(pack, LIGHT_DOORS);
        SP_REQUIRE(fault, sound, LIGHT_LAYERS, i, "bad index");
    }
    SP_REQUIRE(fault,
               patch_count == SP_COUNT(pack, LAYER_PATCHES) &&
                   probe_count == SP_COUNT(pack, LAYER_PROBES),
               LIGHT_LAYERS, 0, "bad count");
    return verify_light_groups(pack, fault) && verify_layer_parts(pack, fault);
}
