/* What scenedump says about the fog and the emitters. */
#include "scenepack/effects.h"
#include "tools/scenedump/dump.h"

static const char *const fog_names[] = {"none", "linear", "exponential", "height", "table"};

static void summarize(sp_dump *dump)
{
    sp_atmosphere atmosphere;
    if (sp_atmosphere_get(dump->pack, &atmosphere) == SP_OK && atmosphere.fog != SP_FOG_NONE)
        sp_dump_line(dump, "fog", "%s", fog_names[atmosphere.fog]);
    if (sp_fog_volume_count(dump->pack) > 0)
        sp_dump_line(dump, "fog volumes", "%u", sp_fog_volume_count(dump->pack));
    unsigned long long particle_count = 0;
    sp_emitter emitter;
    for (uint32_t i = 0; sp_emitter_get(dump->pack, NULL, i, &emitter) == SP_OK; i++)
        particle_count += emitter.max_particles;
    if (particle_count > 0)
        sp_dump_line(dump, "emitters", "%u, with at most %llu particles",
                     sp_emitter_count(dump->pack), particle_count);
}

static void describe_fog(sp_dump *dump, cJSON *facts)
{
    const sp_fog_row *rows;
    uint32_t row_count;
    sp_fog_table_get(dump->pack, &rows, &row_count);
    cJSON *table = cJSON_AddArrayToObject(facts, "fog_table");
    for (uint32_t i = 0; i < row_count; i++)
        sp_json_add(table, NULL,
                    cJSON_CreateFloatArray((float[]){rows[i].distance, rows[i].transmittance}, 2));
    cJSON *volumes = cJSON_AddArrayToObject(facts, "fog_volumes");
    sp_fog_volume volume;
    for (uint32_t i = 0; sp_fog_volume_get(dump->pack, i, &volume) == SP_OK; i++) {
        cJSON *object = sp_json_add(volumes, NULL, cJSON_CreateObject());
        sp_json_add_point(dump->info.origin, object, "low", volume.bounds.low);
        sp_json_add_point(dump->info.origin, object, "high", volume.bounds.high);
        cJSON_AddNumberToObject(object, "density", volume.density);
        cJSON_AddBoolToObject(object, "lit", volume.flags & SP_FOG_LIT ? 1 : 0);
        cJSON_AddNumberToObject(object, "texels",
                                volume.counts[0] * volume.counts[1] * volume.counts[2]);
    }
}

static void describe(sp_dump *dump, cJSON *facts)
{
    sp_atmosphere atmosphere;
    sp_atmosphere_get(dump->pack, &atmosphere);
    cJSON_AddStringToObject(facts, "fog", fog_names[atmosphere.fog]);
    describe_fog(dump, facts);
    cJSON *array = cJSON_AddArrayToObject(facts, "emitters");
    sp_emitter emitter;
    for (uint32_t i = 0; sp_emitter_get(dump->pack, NULL, i, &emitter) == SP_OK; i++) {
        cJSON *object = sp_json_add(array, NULL, cJSON_CreateObject());
        sp_json_add_point(dump->info.origin, object, "position", emitter.position);
        cJSON_AddNumberToObject(object, "particles", emitter.max_particles);
    }
}

const sp_topic sp_topic_effects = {summarize, describe, NULL};
