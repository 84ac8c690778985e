/* Telling the user which pools of meshes (ratios.h) missed a ratio, and why. */
#include "tools/lodgen/lod.h"

#include "runtime/core/lod/lod.h"
#include "tools/common/base/text.h"
#include "tools/lodgen/ratios.h"

/* A level may pass its target by this share and this many stored triangles without a word. Small
 * meshes cannot shrink, and cost too little to matter. */
#define SLACK_SHARE 0.05
#define SLACK_TRIANGLES 256

#define MAX_MESSAGES 8u

/* How far a pool got at one level. Counts are of drawn triangles that may be simplified, with
 * instances expanded. */
typedef struct outcome {
    uint64_t full;
    uint64_t kept;
    uint64_t stored_excess; /* over the ratio, counting each mesh once */
    uint64_t worst_kept;    /* by the chunk that kept most, which the message is about */
    uint32_t worst_instance;
    uint32_t worst_chunk;
    uint32_t worst_chain; /* its own, or its parent's */
} outcome;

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

static void add_mesh(const sp_pack *pack, const sp_disk_mesh *mesh, const sp_mesh_use *use,
                     uint32_t level, double ratio, outcome *sum)
{
    if (use->count == 0)
        return;
    uint64_t full = 0;
    uint64_t kept = 0;
    for (uint32_t i = 0; i < mesh->chunk_count; i++)
        full += free_triangles(pack, use->instance, mesh->first_chunk + i, 0);
    for (sp_lod_walk walk = {.instance = use->instance, .level = level};
         sp_lod_walk_next(pack, &walk);) {
        uint64_t count = free_triangles(pack, use->instance, walk.chunk, level);
        kept += count;
        if (count * use->count > sum->worst_kept) {
            sum->worst_kept = count * use->count;
            sum->worst_instance = use->instance;
            sum->worst_chunk = mesh->first_chunk + walk.visited - 1;
            sum->worst_chain = walk.chunk;
        }
    }
    sum->full += full * use->count;
    sum->kept += kept * use->count;
    sum->stored_excess += (uint64_t)fmax((double)kept - ratio * (double)full, 0);
}

static bool is_miss(const outcome *result, double ratio)
{
    double allowed = (1 + SLACK_SHARE) * ratio * (double)result->full + SLACK_TRIANGLES;
    return (double)result->kept > allowed && result->stored_excess > SLACK_TRIANGLES;
}

/* The instance's node, or in merged geometry the one that the chunk has most of at level 0. */
static const char *worst_name(const sp_pack *pack, const outcome *result, sp_arena *scratch)
{
    uint32_t node = SP_ARRAY(pack, INSTANCES)[result->worst_instance].node;
    const sp_disk_chunk *chunk = SP_ARRAY(pack, CHUNKS) + result->worst_chunk;
    uint32_t *counts = SP_NEW(scratch, uint32_t, SP_COUNT(pack, NODES));
    for (uint32_t i = 0; i < chunk->triangle_count && result->worst_instance == 0; i++) {
        uint32_t source = SP_ARRAY(pack, TRIANGLES)[chunk->first_triangle + i].node;
        if (source == SP_NONE)
            continue;
        counts[source]++;
        node = node == SP_NONE || counts[source] > counts[node] ? source : node;
    }
    return node == SP_NONE ? "" : sp_pack_string(pack, SP_ARRAY(pack, NODES)[node].name);
}

static const char *describe_miss(sp_build *build, const sp_pack *pack, bool statics, double ratio,
                                 const outcome *result)
{
    const sp_disk_lod_chain *chain =
        sp_lod_chain(pack, result->worst_instance, result->worst_chain);
    const char *cause = chain && chain->stopped_by == SP_DISK_LOD_STOPPED_BY_BORDERS
                            ? "the rest lie along borders that must match at every level, as "
                              "between tiles"
                            : "with fewer it would lose its shape or fold over";
    const char *subject = sp_arena_format(
        &build->scratch, statics ? "the static geometry (chiefly '%s')" : "mesh '%s'",
        worst_name(pack, result, &build->scratch));
    return sp_arena_format(
        &build->scratch,
        "%s keeps %s of %s triangles (%.3g%%) where lod.ratios asks for %g%%: %s; raise "
        "the ratio, give it _LOD levels of your own, or set \"lod\": false for it in a rule",
        subject, sp_text_count(&build->scratch, result->kept),
        sp_text_count(&build->scratch, result->full),
        100 * (double)result->kept / (double)result->full, 100 * ratio, cause);
}

/* The default ratios are an aim, and many a sound low-poly scene has no triangles to spare. */
static bool has_default_ratios(sp_arena *scratch, const sp_lod_settings *settings)
{
    sp_settings defaults;
    sp_settings_defaults(scratch, &defaults);
    bool same = settings->ratios.count == defaults.lod.ratios.count;
    for (size_t i = 0; same && i < settings->ratios.count; i++)
        same = settings->ratios.items[i] == defaults.lod.ratios.items[i];
    return same;
}

static void tell(sp_build *build, bool is_asked, const char *text)
{
    if (is_asked)
        sp_warn(build, "lod-missed", "%s", text);
    else
        sp_note(build, "lod-kept", "lod: %s", text);
}

void sp_lod_report(sp_build *build, const sp_lod_settings *settings, const sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    uint32_t mesh_count = SP_COUNT(&pack, MESHES);
    const sp_mesh_use *uses =
        sp_find_mesh_uses(&pack, SP_AT(&pack, LOD_INSTANCE_CHAINS, 0), &build->scratch);

    /* A pool has the index of its mesh; mesh 0 is static, and lends its index to all that are. */
    outcome *pools = SP_NEW(&build->scratch, outcome, mesh_count);
    bool *missed = SP_NEW(&build->scratch, bool, mesh_count);
    uint32_t missed_count = 0;
    bool is_asked = !has_default_ratios(&build->scratch, settings);
    for (uint32_t level = 1; level <= settings->ratios.count; level++) {
        double ratio = settings->ratios.items[level - 1];
        memset(pools, 0, mesh_count * sizeof *pools);
        for (uint32_t i = 0; i < mesh_count; i++)
            add_mesh(&pack, SP_ARRAY(&pack, MESHES) + i, &uses[i], level, ratio,
                     &pools[uses[i].movable ? i : 0]);
        for (uint32_t i = 0; i < mesh_count; i++) {
            if (missed[i] || !is_miss(&pools[i], ratio))
                continue;
            missed[i] = true;
            if (++missed_count <= MAX_MESSAGES)
                tell(build, is_asked, describe_miss(build, &pack, i == 0, ratio, &pools[i]));
        }
    }
    if (missed_count > MAX_MESSAGES)
        tell(build, is_asked,
             sp_arena_format(&build->scratch,
                             "%u more meshes miss one of lod.ratios; raise the last ratio",
                             missed_count - MAX_MESSAGES));
    sp_arena_rewind(&build->scratch, mark);
}
