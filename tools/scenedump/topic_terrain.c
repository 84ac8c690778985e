/* What scenedump says about the terrain. */
#include "tools/scenedump/dump.h"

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
}

const sp_topic sp_topic_terrain = {summarize, describe, NULL};
