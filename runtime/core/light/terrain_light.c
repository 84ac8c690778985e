/* Finds the finest light at a point of the terrain: a descent through a grid of region quadtrees,
 * whose leaves are tiles of the lightmap. A damaged tree leads to the coarse map. */
#include "runtime/core/light/terrain_light.h"

_Static_assert(SP_TERRAIN_LIGHT_TILE == SP_DISK_TERRAIN_LIGHT_TILE &&
                   SP_TERRAIN_LIGHT_CELLS == SP_DISK_TERRAIN_LIGHT_CELLS &&
                   SP_TERRAIN_LIGHT_TEXEL_BITS == SP_DISK_TERRAIN_LIGHT_TEXEL_BITS,
               "nodes are handed out as they are stored");

sp_status sp_terrain_light_get(const sp_pack *pack, sp_terrain_light *light)
{
    const sp_disk_terrain_light *record = SP_AT(pack, TERRAIN_LIGHT, 0);
    uint32_t node_count = SP_COUNT(pack, TERRAIN_LIGHT_NODES);
    *light = (sp_terrain_light){0};
    if (!record || node_count == 0)
        return SP_ERR_MISSING;
    const uint32_t max_side = SP_DISK_MAX_LIGHT_SIDE / SP_DISK_TERRAIN_LIGHT_CELLS;
    if (record->columns - 1 >= max_side || record->rows - 1 >= max_side ||
        record->columns * record->rows > node_count ||
        record->depth > SP_DISK_MAX_TERRAIN_LIGHT_DEPTH)
        return SP_ERR_CORRUPT;
    *light = (sp_terrain_light){.nodes = SP_ARRAY(pack, TERRAIN_LIGHT_NODES),
                                .node_count = node_count,
                                .columns = record->columns,
                                .rows = record->rows,
                                .depth = record->depth,
                                .tile_count = record->tile_count};
    return SP_OK;
}

/* Which of the deepest level's tiles a coordinate falls in, along one axis. */
static uint32_t deepest_light_tile(float texels, uint32_t root_count, uint32_t depth)
{
    float tiles = texels / SP_TERRAIN_LIGHT_CELLS * (float)(1u << depth);
    return (uint32_t)sp_clamp(tiles, 0, (float)((root_count << depth) - 1));
}

sp_light_tile sp_light_tile_find(const sp_terrain_light *light, float x, float y)
{
    if (!light->nodes)
        return (sp_light_tile){0};
    uint32_t depth = light->depth;
    uint32_t column = deepest_light_tile(x, light->columns, depth);
    uint32_t row = deepest_light_tile(y, light->rows, depth);
    uint32_t node = light->nodes[(row >> depth) * light->columns + (column >> depth)];
    for (uint32_t level = 1; level <= depth && node < SP_TERRAIN_LIGHT_TILE; level++) {
        uint32_t shift = depth - level;
        uint32_t child = node + (column >> shift & 1) + 2 * (row >> shift & 1);
        node = child < light->node_count ? light->nodes[child] : SP_NONE;
        if (node >= SP_TERRAIN_LIGHT_TILE && node != SP_NONE)
            return sp_light_tile_of(node, level, column >> shift, row >> shift);
    }
    return (sp_light_tile){0};
}

sp_disk_light_region sp_light_tile_region(const sp_disk_light_region *coarse, sp_light_tile tile)
{
    float x = (float)tile.x - (float)(tile.column * SP_TERRAIN_LIGHT_CELLS);
    float y = (float)tile.y - (float)(tile.row * SP_TERRAIN_LIGHT_CELLS);
    return (sp_disk_light_region){coarse->scale * (float)(1u << tile.level),
                                  {coarse->offset[0] + x, coarse->offset[1] + y},
                                  coarse->page};
}

static sp_disk_light_vertex terrain_light_vertex(const sp_pack *pack, sp_vec3 point)
{
    const sp_disk_terrain *terrain = SP_AT(pack, TERRAIN, 0);
    sp_vec3 corner = terrain ? sp_v3_load(terrain->corner) : sp_v3_splat(0);
    return (sp_disk_light_vertex){.texel = {point.x - corner.x, point.z - corner.z}};
}

sp_disk_light_region sp_terrain_light_region_at(const sp_pack *pack,
                                                const sp_disk_light_region *coarse, sp_vec3 point)
{
    sp_terrain_light light;
    sp_terrain_light_get(pack, &light);
    sp_disk_light_vertex vertex = terrain_light_vertex(pack, point);
    return sp_light_tile_region(coarse, sp_light_tile_find(&light, vertex.texel[0] * coarse->scale,
                                                           vertex.texel[1] * coarse->scale));
}

sp_atlas_point sp_terrain_light_locate(const sp_pack *pack, const sp_disk_light_region *coarse,
                                       sp_vec3 point)
{
    sp_disk_light_region region = sp_terrain_light_region_at(pack, coarse, point);
    sp_disk_light_vertex vertex = terrain_light_vertex(pack, point);
    return sp_atlas_locate(&region, &vertex, false);
}
