/* Verifies the terrain. */
#include "runtime/core/pack/verify.h"

bool sp_verify_terrain(const sp_pack *pack, sp_fault *fault)
{
    sp_terrain terrain;
    sp_status status = sp_terrain_get(pack, &terrain);
    SP_REQUIRE(fault, status == SP_OK || status == SP_ERR_MISSING, TERRAIN, 0,
               "the terrain's sizes do not agree");
    SP_REQUIRE(fault, SP_HOLDS_OR_NONE(pack, NODES, terrain.node), TERRAIN, 0,
               "the terrain's node is not there");
    return true;
}
