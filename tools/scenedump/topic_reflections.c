/* What scenedump says about the reflection probes. */
#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"
#include "scenepack/reflection.h"
#include "tools/scenedump/dump.h"

static uint64_t reflections_size(const sp_pack *pack)
{
    uint64_t size = 0;
    for (uint32_t kind = SP_SECTION_REFLECTIONS; kind <= SP_SECTION_REFLECTION_LAYER_TEXELS; kind++)
        size += pack->private_count[kind] * sp_section_stride(kind);
    return size;
}

static void summarize(sp_dump *dump)
{
    sp_reflections all;
    if (sp_reflections_get(dump->pack, &all) == SP_OK)
        sp_dump_line(dump, "reflections", "%u %s of %u x %u, %s", all.probe_count,
                     all.probe_count == 1 ? "probe" : "probes", all.side, all.side,
                     sp_dump_size(dump, reflections_size(dump->pack)));
}

static void add_vector(cJSON *object, const char *key, sp_vec3 vector)
{
    sp_json_add_floats(object, key, (float[]){vector.x, vector.y, vector.z}, 3);
}

static void describe(sp_dump *dump, cJSON *facts)
{
    sp_reflections all;
    if (sp_reflections_get(dump->pack, &all) != SP_OK)
        return;
    cJSON *object = cJSON_AddObjectToObject(facts, "reflections");
    cJSON_AddNumberToObject(object, "side", all.side);
    cJSON_AddNumberToObject(object, "bytes", (double)reflections_size(dump->pack));
    cJSON_AddNumberToObject(object, "layers", SP_COUNT(dump->pack, REFLECTION_LAYERS));
    cJSON *array = cJSON_AddArrayToObject(object, "probes");
    sp_reflection_probe probe;
    for (uint32_t i = 0; sp_reflection_probe_get(dump->pack, i, &probe) == SP_OK; i++) {
        cJSON *item = sp_json_add(array, NULL, cJSON_CreateObject());
        sp_json_add_point(dump->info.origin, item, "position", probe.position);
        cJSON_AddBoolToObject(item, "placed", (probe.flags & SP_REFLECTION_PROBE_PLACED) != 0);
        add_vector(item, "axis_x", probe.axis_x);
        add_vector(item, "axis_y", probe.axis_y);
        add_vector(item, "low", probe.low);
        add_vector(item, "high", probe.high);
    }
}

const sp_topic sp_topic_reflections = {summarize, describe, NULL};
