/* Telling the user which meshes missed a ratio, and why. */
#include "tools/lodgen/lod.h"

#include "runtime/core/lod.h"
#include "tools/common/text.h"

/* A level may pass its target by this share and this many triangles without a word. Small meshes
 * cannot shrink, and cost too little to matter. */
#define SLACK_SHARE 0.05
#define SLACK_TRIANGLES 256

#define MOST_WARNINGS 8u

/* The drawn triangles that may be simplified, at one level of a chunk. */
static uint32_t free_triangles(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                               uint32_t level)
{
    const uint32_t wanted = SP_TRAIT_DRAW | SP_TRAIT_SIMPLIFY;
    uint32_t count = 0;
    sp_lod_span span;
    for (uint32_t i = 0; sp_lod_span_get(pack, instance, chunk, level, i, &span) == SP_OK; i++)
        count += (span.traits.flags & wanted) == wanted ? span.triangle_count : 0;
    return count;
}

/* How far an instance's mesh got. */
typedef struct outcome {
    uint32_t full;
    uint32_t kept;
    uint32_t kept_by_borders;
    uint32_t worst_chunk; /* the one that kept most */
} outcome;

static outcome find_outcome(const sp_pack *pack, uint32_t instance, uint32_t level)
{
    const sp_disk_mesh *mesh = SP_ARRAY(pack, MESHES) + SP_ARRAY(pack, INSTANCES)[instance].mesh;
    outcome result = {.worst_chunk = mesh->first_chunk};
    uint32_t most = 0;
    for (uint32_t chunk = mesh->first_chunk; chunk < mesh->first_chunk + mesh->chunk_count;
         chunk++) {
        const sp_disk_lod_chain *chain = sp_lod_chain(pack, instance, chunk);
        if (!chain || chain->stopped_by == SP_DISK_LOD_STOPPED_BY_ARTIST)
            continue;
        uint32_t kept = free_triangles(pack, instance, chunk, level);
        result.full += free_triangles(pack, instance, chunk, 0);
        result.kept += kept;
        result.kept_by_borders += chain->stopped_by == SP_DISK_LOD_STOPPED_BY_BORDERS ? kept : 0;
        if (kept > most) {
            most = kept;
            result.worst_chunk = chunk;
        }
    }
    return result;
}

static const char *describe_mesh(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                                 sp_arena *arena)
{
    uint32_t index = SP_ARRAY(pack, INSTANCES)[instance].node;
    if (instance == 0)
        index = SP_ARRAY(pack, TRIANGLES)[SP_ARRAY(pack, CHUNKS)[chunk].first_triangle].node;
    const sp_disk_node *node = SP_AT(pack, NODES, index);
    return sp_arena_format(arena, instance == 0 ? "the static geometry around '%s'" : "mesh '%s'",
                           node ? sp_pack_string(pack, node->name) : "");
}

static void warn_missed(sp_build *build, const sp_pack *pack, uint32_t instance, double ratio,
                        const outcome *result)
{
    const char *cause = result->kept_by_borders > result->kept / 2
                            ? "the rest lie along borders between its chunks, which must match at "
                              "every level"
                            : "with fewer it would lose its shape or fold over";
    sp_warn(build, "lod-missed",
            "%s keeps %s of %s triangles (%.3g%%) where lod.ratios asks for %g%%: %s; raise the "
            "ratio, give it _LOD levels of your own, or set \"lod\": false for it in a rule",
            describe_mesh(pack, instance, result->worst_chunk, &build->scratch),
            sp_text_count(&build->scratch, result->kept),
            sp_text_count(&build->scratch, result->full), 100.0 * result->kept / result->full,
            100 * ratio, cause);
}

void sp_lod_report(sp_build *build, const sp_lod_settings *settings, const sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    bool *seen = SP_NEW(&build->scratch, bool, SP_COUNT(&pack, MESHES));
    uint32_t missed_count = 0;
    for (uint32_t i = 0; i < SP_COUNT(&pack, INSTANCES); i++) {
        const sp_disk_instance *instance = SP_ARRAY(&pack, INSTANCES) + i;
        if (seen[instance->mesh] || instance->lod_level > 0)
            continue;
        for (uint32_t level = 1; level <= settings->ratios.count; level++) {
            double ratio = settings->ratios.items[level - 1];
            outcome result = find_outcome(&pack, i, level);
            seen[instance->mesh] = result.full > 0;
            if (result.kept <= (1 + SLACK_SHARE) * ratio * result.full + SLACK_TRIANGLES)
                continue;
            if (++missed_count <= MOST_WARNINGS)
                warn_missed(build, &pack, i, ratio, &result);
            break;
        }
    }
    if (missed_count > MOST_WARNINGS)
        sp_warn(build, "lod-missed", "%u more meshes miss one of lod.ratios; raise the last ratio",
                missed_count - MOST_WARNINGS);
    sp_arena_rewind(&build->scratch, mark);
}
