/* Verifies the terrain, and the tiles of its light. */
#include "runtime/core/pack/verify.h"

#include "runtime/core/light/terrain_light.h"

static bool verify_terrain_light(const sp_pack *pack, sp_fault *fault)
{
    const sp_disk_terrain_light *record = SP_AT(pack, TERRAIN_LIGHT, 0);
    const sp_disk_light_atlas *atlas = SP_AT(pack, LIGHT_ATLAS, 0);
    const sp_disk_light_region *region = sp_light_region_of(pack, SP_TERRAIN);
    SP_REQUIRE(fault,
               !record || (SP_COUNT(pack, TERRAIN_LIGHT) == 1 && atlas && region &&
                           region->offset[0] + (float)record->width <= (float)atlas->width + 1 &&
                           region->offset[1] + (float)record->height <= (float)atlas->height + 1),
               TERRAIN_LIGHT, 0, "the terrain's light does not fit the atlas");
    if (SP_COUNT(pack, TERRAIN_LIGHT_NODES) == 0)
        return true;

    sp_terrain_light light;
    SP_REQUIRE(fault, record && sp_terrain_light_get(pack, &light) == SP_OK, TERRAIN_LIGHT, 0,
               "its roots or its depth are out of range");
    for (uint32_t i = 0; i < light.node_count; i++) {
        uint32_t node = light.nodes[i];
        sp_light_tile tile = sp_light_tile_of(node, 0, 0, 0);
        bool sound = node < SP_TERRAIN_LIGHT_TILE
                         ? node > i && SP_HOLDS(pack, TERRAIN_LIGHT_NODES, node, 4)
                         : tile.x + SP_TERRAIN_LIGHT_CELLS < record->width &&
                               tile.y + SP_TERRAIN_LIGHT_CELLS < record->height;
        SP_REQUIRE(fault, node == SP_NONE || sound, TERRAIN_LIGHT_NODES, i,
                   "its children or its texels are out of range");
    }
    return true;
}

bool sp_verify_terrain(const sp_pack *pack, sp_fault *fault)
{
    sp_terrain terrain;
    sp_status status = sp_terrain_get(pack, &terrain);
    SP_REQUIRE(fault, status == SP_OK || status == SP_ERR_MISSING, TERRAIN, 0,
               "the terrain's sizes do not agree");
    SP_REQUIRE(fault, SP_HOLDS_OR_NONE(pack, NODES, terrain.node), TERRAIN, 0,
               "the terrain's node is not there");
    return verify_terrain_light(pack, fault);
}
