/* The part of the API walk for fog tables, fog volumes and the terrain's budget. It says nothing of
 * a pack that has neither a table nor a volume. */
#include "tests/golden/api_walk.h"

enum { BUDGET_PATCHES = 8, PATCH_TRIANGLES = 512 };

static void spend_budget(api_walk *t)
{
    sp_view view = api_walk_view(t);
    sp_cull_options options = sp_cull_defaults();
    options.terrain_triangles = BUDGET_PATCHES * PATCH_TRIANGLES;
    sp_terrain_patch patches[BUDGET_PATCHES];
    uint32_t count;
    if (DID(t, sp_terrain_select, t->pack, &view, &options, patches, BUDGET_PATCHES, &count))
        EXACT(t, "patch budget", count);
}

void api_walk_fog(api_walk *t)
{
    const sp_fog_row *rows;
    uint32_t row_count;
    if (sp_fog_table_get(t->pack, &rows, &row_count) != SP_OK && sp_fog_volume_count(t->pack) == 0)
        return;
    for (uint32_t i = 0; i < row_count; i++)
        EXACT(t, "fog row", rows[i].distance, rows[i].transmittance);
    sp_atmosphere air;
    DID(t, sp_atmosphere_get, t->pack, &air);
    for (uint32_t i = 0; i < sp_fog_volume_count(t->pack); i++) {
        sp_fog_volume volume;
        if (!DID(t, sp_fog_volume_get, t->pack, i, &volume))
            continue;
        size_t texel_count = (size_t)volume.counts[0] * volume.counts[1] * volume.counts[2];
        EXACT(t, "fog volume", BOX(volume.bounds), volume.density, volume.flags, RGB(volume.color),
              RGB(volume.counts),
              volume.texels ? api_walk_bytes(t, volume.texels, texel_count) : 0);
        sp_vec3 eye = api_walk_point(t);
        CLOSE(t, "through fog", sp_fog_transmittance(&air, eye, volume.bounds.low),
              sp_fog_transmittance(&air, eye, volume.bounds.high));
    }
    spend_budget(t);
}
