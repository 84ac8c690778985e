/* What scenedump says about the fog and the emitters. */
#include "scenepack/effects.h"
#include "tools/scenedump/dump.h"

static const char *const fog_names[] = {"none", "linear", "exponential", "height"};

static void summarize(sp_dump *dump)
{
    sp_atmosphere atmosphere;
    if (sp_atmosphere_get(dump->pack, &atmosphere) == SP_OK && atmosphere.fog != SP_FOG_NONE)
        sp_dump_line(dump, "fog", "%s", fog_names[atmosphere.fog]);
    unsigned long long particle_count = 0;
    sp_emitter emitter;
    for (uint32_t i = 0; sp_emitter_get(dump->pack, NULL, i, &emitter) == SP_OK; i++)
        particle_count += emitter.max_particles;
    if (particle_count > 0)
        sp_dump_line(dump, "emitters", "%u, with at most %llu particles",
                     sp_emitter_count(dump->pack), particle_count);
}

static void describe(sp_dump *dump, cJSON *facts)
{
    sp_atmosphere atmosphere;
    sp_atmosphere_get(dump->pack, &atmosphere);
    cJSON_AddStringToObject(facts, "fog", fog_names[atmosphere.fog]);
    cJSON *array = cJSON_AddArrayToObject(facts, "emitters");
    sp_emitter emitter;
    for (uint32_t i = 0; sp_emitter_get(dump->pack, NULL, i, &emitter) == SP_OK; i++) {
        cJSON *object = sp_json_add(array, NULL, cJSON_CreateObject());
        sp_json_add_point(dump->info.origin, object, "position", emitter.position);
        cJSON_AddNumberToObject(object, "particles", emitter.max_particles);
    }
}

const sp_topic sp_topic_effects = {summarize, describe, NULL};
