/* What scenedump says about the visibility data, and its `visible` question. */
#include "runtime/core/base/vec.h"
#include "runtime/core/scene/state.h"
#include "scenepack/vis.h"
#include "tools/common/base/text.h"
#include "tools/common/model/pvs_summary.h"
#include "tools/scenedump/dump.h"

#include <string.h>

typedef struct vis_facts {
    sp_vis_info info;
    sp_pvs_summary pvs;
    uint64_t size;
    uint32_t door_portal_count;
    uint64_t occluder_triangle_count;
} vis_facts;

static vis_facts gather_facts(sp_dump *dump)
{
    const sp_pack *pack = dump->pack;
    vis_facts facts = {.pvs = sp_pvs_summarize(pack, &dump->build->scratch)};
    sp_vis_get_info(pack, &facts.info);
#define ADD_SIZE(name, kind, record, stage)                                                        \
    facts.size += SP_BYTE_COUNT(pack, name) * sizeof(record);
    SP_VIS_SECTIONS(ADD_SIZE)
#undef ADD_SIZE
    facts.door_portal_count = SP_COUNT(pack, VIS_DOORS);
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_PORTALS); i++)
        facts.door_portal_count += SP_ARRAY(pack, VIS_PORTALS)[i].door != SP_DISK_NONE;
    for (uint32_t i = 0; i < facts.info.occluder_count; i++)
        facts.occluder_triangle_count +=
            SP_ARRAY(pack, CLUSTERS)[SP_ARRAY(pack, OCCLUDERS)[i].cluster].triangle_count;
    return facts;
}

static void summarize(sp_dump *dump)
{
    sp_arena *arena = &dump->build->scratch;
    vis_facts facts = gather_facts(dump);
    if (facts.size == 0) {
        sp_dump_line(dump, "visibility", "none: everything is visible");
        return;
    }
    sp_dump_line(dump, "visibility",
                 "%s cells, %s portals (%s at doors), smallest hole %g m, lattice %g m, %s",
                 sp_text_count(arena, facts.info.cell_count),
                 sp_text_count(arena, facts.info.portal_count),
                 sp_text_count(arena, facts.door_portal_count), facts.info.smallest_hole,
                 facts.info.spacing, sp_dump_size(dump, facts.size));
    if (facts.pvs.row_count > 0)
        sp_dump_line(dump, "PVS",
                     "%s rows in %s; %.1f%% of the triangles visible on average, %s at most",
                     sp_text_count(arena, facts.pvs.row_count),
                     sp_dump_size(dump, SP_BYTE_COUNT(dump->pack, VIS_ROWS)),
                     100 * facts.pvs.mean_share, sp_text_count(arena, facts.pvs.most));
    if (facts.info.occluder_count > 0)
        sp_dump_line(dump, "occluders", "%s clusters, %s triangles",
                     sp_text_count(arena, facts.info.occluder_count),
                     sp_text_count(arena, facts.occluder_triangle_count));
}

static void describe(sp_dump *dump, cJSON *parent)
{
    vis_facts facts = gather_facts(dump);
    cJSON *json = cJSON_AddObjectToObject(parent, "visibility");
    sp_json_add_float(json, "smallest_hole", facts.info.smallest_hole);
    sp_json_add_float(json, "spacing", facts.info.spacing);
    cJSON_AddNumberToObject(json, "cells", facts.info.cell_count);
    cJSON_AddNumberToObject(json, "portals", facts.info.portal_count);
    cJSON_AddNumberToObject(json, "door_portals", facts.door_portal_count);
    cJSON_AddNumberToObject(json, "rows", facts.pvs.row_count);
    cJSON_AddNumberToObject(json, "occluders", facts.info.occluder_count);
    cJSON_AddNumberToObject(json, "occluder_triangles", (double)facts.occluder_triangle_count);
    cJSON_AddNumberToObject(json, "bytes", (double)facts.size);
    sp_json_add_float(json, "mean_visible_share",
                      facts.pvs.row_count > 0 ? (float)facts.pvs.mean_share : 1);
}

/* The drawn triangles of one instance that a sight leaves. */
static uint64_t count_survivors(const sp_dump *dump, const sp_sight *sight, uint32_t index)
{
    const sp_pack *pack = dump->pack;
    const sp_disk_instance *instance = sp_state_instance(pack, dump->state, index);
    const sp_disk_mesh *mesh = instance ? SP_AT(pack, MESHES, instance->mesh) : NULL;
    if (!mesh || !sp_instance_is_on(instance) ||
        !SP_HOLDS(pack, CHUNKS, mesh->first_chunk, mesh->chunk_count) ||
        ((instance->flags & SP_DISK_INSTANCE_MOVABLE) &&
         !sp_sight_sees_box(sight, sp_box_load(&instance->bounds))))
        return 0;
    uint64_t count = 0;
    for (uint32_t i = 0; i < mesh->chunk_count; i++) {
        const sp_disk_chunk *chunk = &SP_ARRAY(pack, CHUNKS)[mesh->first_chunk + i];
        if (!SP_HOLDS(pack, CLUSTERS, chunk->first_cluster, chunk->cluster_count) ||
            (index > 0 && !sp_sight_sees_cluster(sight, index, chunk->first_cluster)))
            continue;
        for (uint32_t k = chunk->first_cluster; k < chunk->first_cluster + chunk->cluster_count;
             k++) {
            const sp_disk_cluster *cluster = &SP_ARRAY(pack, CLUSTERS)[k];
            const sp_disk_traits *traits = SP_AT(pack, TRAITS, cluster->traits);
            if (traits && (traits->flags & SP_DISK_TRAIT_DRAW) &&
                sp_sight_sees_cluster(sight, index, k))
                count += cluster->triangle_count;
        }
    }
    return count;
}

static sp_result answer_visible(sp_dump *dump, const cJSON *question, cJSON *answer)
{
    sp_vec3 eye;
    SP_TRY(sp_question_point(dump, question, "eye", &eye));
    const char *cull = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(question, "cull"));
    if (!cull || (strcmp(cull, "pvs") != 0 && strcmp(cull, "portals") != 0))
        return sp_question_fail(dump, "\"cull\" must be \"pvs\" or \"portals\"");

    size_t size = sp_sight_size(dump->pack);
    void *memory = sp_arena_alloc(&dump->build->scratch, size, 1);
    uint32_t method = strcmp(cull, "pvs") == 0 ? SP_CULL_PVS : SP_CULL_PORTALS;
    sp_sight *sight;
    SP_TRY(sp_dump_check(
        dump, sp_sight_from_point(dump->pack, dump->state, eye, method, memory, size, &sight)));
    uint64_t count = 0;
    for (uint32_t i = 0; i < dump->info.instance_count; i++)
        count += count_survivors(dump, sight, i);
    cJSON_AddNumberToObject(answer, "triangles", (double)count);
    return SP_DONE;
}

static const sp_question questions[] = {{"visible", "eye cull", answer_visible}, {0}};

const sp_topic sp_topic_vis = {summarize, describe, questions};
