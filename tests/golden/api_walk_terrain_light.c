/* The part of the API walk for the terrain's light tiles. It says nothing of a pack that has none.
 */
#include "tests/golden/api_walk.h"

void api_walk_terrain_light(api_walk *t)
{
    sp_terrain_light light;
    sp_status status = sp_terrain_light_get(t->pack, &light);
    if (status == SP_ERR_MISSING || !api_walk_did(t, "sp_terrain_light_get", status))
        return;
    EXACT(t, "terrain light", light.columns, light.rows, light.depth, light.tile_count,
          api_walk_bytes(t, light.nodes, light.node_count * sizeof *light.nodes));
    for (uint32_t i = 0; i < t->rounds; i++) {
        sp_light_region region;
        if (DID(t, sp_terrain_light_region, t->pack, api_walk_point(t), &region))
            EXACT(t, "terrain light region", region.scale, region.offset[0], region.offset[1],
                  region.page);
    }
}
