/* What scenedump says about the terrain. */
#include "tools/scenedump/dump.h"

/* The widths in metres of the coarsest and the finest texels. False if there are no tiles. */
static bool get_light_tiles(const sp_pack *pack, sp_terrain_light *light, float texel_sizes[2])
{
    sp_light_region region;
    sp_light_region_get(pack, SP_TERRAIN, &region);
    if (region.page == SP_NONE || sp_terrain_light_get(pack, light) != SP_OK)
        return false;
    texel_sizes[0] = 1 / region.scale;
    texel_sizes[1] = texel_sizes[0] / (float)(1u << light->depth);
    return true;
}

static void summarize(sp_dump *dump)
{
    sp_terrain terrain;
    if (sp_terrain_get(dump->pack, &terrain) != SP_OK)
        return;
    double sample_count = (double)terrain.columns * terrain.rows;
    double size = sample_count * sizeof *terrain.heights +
                  (double)SP_COUNT(dump->pack, TERRAIN_NODES) * sizeof(sp_disk_terrain_node);
    sp_dump_line(dump, "terrain",
                 "%u x %u samples, %.4g x %.4g m apart, in %u levels; %.2f bytes a sample",
                 terrain.columns, terrain.rows, (double)terrain.scale.x, (double)terrain.scale.z,
                 terrain.level_count, size / sample_count);
    sp_terrain_light light;
    float sizes[2];
    if (get_light_tiles(dump->pack, &light, sizes))
        sp_dump_line(dump, "", "light texels of %.3g m, and %u tiles down to %.3g m",
                     (double)sizes[0], light.tile_count, (double)sizes[1]);
}

static void describe(sp_dump *dump, cJSON *facts)
{
    sp_terrain terrain;
    if (sp_terrain_get(dump->pack, &terrain) != SP_OK)
        return;
    cJSON *object = cJSON_AddObjectToObject(facts, "terrain");
    sp_json_add(object, "samples",
                cJSON_CreateDoubleArray((const double[2]){terrain.columns, terrain.rows}, 2));
    sp_json_add_floats(object, "spacing", (const float[2]){terrain.scale.x, terrain.scale.z}, 2);
    cJSON_AddNumberToObject(object, "levels", terrain.level_count);
    sp_terrain_light light;
    float sizes[2];
    bool has_tiles = get_light_tiles(dump->pack, &light, sizes);
    cJSON_AddNumberToObject(object, "light_tiles", has_tiles ? light.tile_count : 0);
    if (has_tiles)
        sp_json_add_floats(object, "light_texel_sizes", sizes, 2);
}

const sp_topic sp_topic_terrain = {summarize, describe, NULL};
