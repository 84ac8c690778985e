/* Verifies the levels of detail and the progressive meshes. */
#include "runtime/core/pack/verify.h"
#include "scenepack/lod.h"

/* Whether each span has traits and lies within `limit` triangles, and they hold `total` in all. */
static bool lod_spans_sound(const sp_pack *pack, uint32_t first, uint32_t count, uint32_t limit,
                            uint32_t total)
{
    if (!SP_HOLDS(pack, LOD_SPANS, first, count))
        return false;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        const sp_disk_lod_span *span = SP_ARRAY(pack, LOD_SPANS) + first + i;
        if (span->traits >= SP_COUNT(pack, TRAITS) ||
            !sp_range_within(span->first_triangle, span->triangle_count, limit))
            return false;
        sum += span->triangle_count;
    }
    return sum == total;
}

static bool verify_lod_chain(const sp_pack *pack, uint32_t index, sp_fault *fault)
{
    const sp_disk_lod_chain *chain = SP_ARRAY(pack, LOD_CHAINS) + index;
    SP_REQUIRE(fault,
               chain->level_count < SP_DISK_MAX_LEVELS &&
                   SP_HOLDS(pack, LOD_LEVELS, chain->first_level, chain->level_count) &&
                   (chain->progressive == SP_NONE ||
                    chain->progressive < SP_COUNT(pack, PROGRESSIVE_MESHES)),
               LOD_CHAINS, index, "an index is out of range");
    float error = 0;
    for (uint32_t i = 0; i < chain->level_count; i++) {
        uint32_t record = chain->first_level + i;
        const sp_disk_lod_level *level = SP_ARRAY(pack, LOD_LEVELS) + record;
        SP_REQUIRE(fault,
                   level->visible_error >= error && level->surface_error >= 0 &&
                       level->same_as <= i + 1,
                   LOD_LEVELS, record, "the levels are out of order");
        SP_REQUIRE(fault,
                   level->same_as == 0 ||
                       lod_spans_sound(pack, level->first_span, level->span_count,
                                       SP_COUNT(pack, LOD_CORNERS), level->triangle_count),
                   LOD_LEVELS, record, "its spans are wrong");
        error = level->visible_error;
    }
    return true;
}

/* Whether a step's new records exist and use only the vertices that it has. */
static bool progressive_step_sound(const sp_pack *pack, const sp_disk_progressive_mesh *mesh,
                                   sp_disk_progressive_step before, sp_disk_progressive_step step,
                                   uint32_t slot_count)
{
    bool sound = step.error >= 0 && step.error <= before.error &&
                 step.triangle_count >= before.triangle_count &&
                 step.edit_count >= before.edit_count && step.vertex_count >= before.vertex_count &&
                 SP_HOLDS(pack, PROGRESSIVE_TRIANGLES, mesh->first_triangle, step.triangle_count) &&
                 SP_HOLDS(pack, PROGRESSIVE_EDITS, mesh->first_edit, step.edit_count) &&
                 SP_HOLDS(pack, PROGRESSIVE_PARENTS, mesh->first_parent, step.vertex_count) &&
                 SP_HOLDS(pack, LOD_POSITIONS, mesh->first_vertex, step.vertex_count);
    for (uint32_t i = before.triangle_count; sound && i < step.triangle_count; i++) {
        const sp_disk_progressive_triangle *triangle =
            SP_ARRAY(pack, PROGRESSIVE_TRIANGLES) + mesh->first_triangle + i;
        sound = triangle->span < mesh->span_count && SP_HOLDS_OR_NONE(pack, NODES, triangle->node);
        for (int k = 0; k < 3; k++)
            sound &= triangle->vertex[k] - mesh->first_vertex < step.vertex_count;
    }
    for (uint32_t i = before.edit_count; sound && i < step.edit_count; i++) {
        const sp_disk_progressive_edit *edit =
            SP_ARRAY(pack, PROGRESSIVE_EDITS) + mesh->first_edit + i;
        sound = edit->index / 3 < slot_count &&
                edit->coarse - mesh->first_vertex < before.vertex_count &&
                edit->fine - mesh->first_vertex < step.vertex_count;
    }
    for (uint32_t i = before.vertex_count; sound && i < step.vertex_count; i++)
        sound = SP_ARRAY(pack, PROGRESSIVE_PARENTS)[mesh->first_parent + i] < step.vertex_count;
    return sound;
}

static bool verify_progressive_mesh(const sp_pack *pack, uint32_t index, sp_fault *fault)
{
    const sp_disk_progressive_mesh *mesh = SP_ARRAY(pack, PROGRESSIVE_MESHES) + index;
    SP_REQUIRE(fault,
               mesh->step_count > 0 &&
                   SP_HOLDS(pack, PROGRESSIVE_STEPS, mesh->first_step, mesh->step_count),
               PROGRESSIVE_MESHES, index, "an index is out of range");
    const sp_disk_progressive_step *steps = SP_ARRAY(pack, PROGRESSIVE_STEPS) + mesh->first_step;
    uint32_t slot_count = steps[mesh->step_count - 1].triangle_count;
    SP_REQUIRE(fault,
               lod_spans_sound(pack, mesh->first_span, mesh->span_count, slot_count, slot_count),
               PROGRESSIVE_MESHES, index, "its spans are wrong");

    sp_disk_progressive_step before = {.error = steps[0].error};
    for (uint32_t i = 0; i < mesh->step_count; before = steps[i++])
        SP_REQUIRE(fault, progressive_step_sound(pack, mesh, before, steps[i], slot_count),
                   PROGRESSIVE_STEPS, mesh->first_step + i, "an index is out of range");
    return true;
}

static bool verify_sorted_levels(const sp_pack *pack, sp_fault *fault)
{
    uint32_t run_count = SP_COUNT(pack, LOD_SORTED_RUNS);
    SP_REQUIRE(fault,
               SP_COUNT(pack, LOD_SORTED_CLUSTERS) == (run_count ? SP_COUNT(pack, CLUSTERS) : 0),
               LOD_SORTED_CLUSTERS, 0, "it does not match the clusters");
    for (uint32_t i = 0; i < run_count; i++) {
        const sp_disk_lod_sorted_run *run = SP_ARRAY(pack, LOD_SORTED_RUNS) + i;
        const sp_disk_lod_chain *chain = SP_AT(pack, LOD_CHAINS, run->chunk);
        SP_REQUIRE(fault,
                   run->node < SP_COUNT(pack, SORTED_NODES) &&
                       run->chunk < SP_COUNT(pack, CHUNKS) && chain &&
                       run->level - 1 < chain->level_count &&
                       run->traits < SP_COUNT(pack, TRAITS) &&
                       SP_HOLDS(pack, LOD_CORNERS, run->first_triangle, run->triangle_count),
                   LOD_SORTED_RUNS, i, "an index is out of range");
        SP_REQUIRE(fault, i == 0 || run[-1].node <= run->node, LOD_SORTED_RUNS, i,
                   "the runs are out of order");
    }
    return true;
}

bool sp_verify_lod(const sp_pack *pack, sp_fault *fault)
{
    SP_REQUIRE(fault, SP_COUNT(pack, LOD_NODES) == SP_COUNT(pack, LOD_CORNERS), LOD_NODES, 0,
               "it does not match the triangles");
    for (uint32_t i = 0; i < SP_COUNT(pack, LOD_NODES); i++)
        SP_REQUIRE(fault, SP_HOLDS_OR_NONE(pack, NODES, SP_ARRAY(pack, LOD_NODES)[i]), LOD_NODES, i,
                   "an index is out of range");
    for (uint32_t i = 0; i < SP_COUNT(pack, LOD_INSTANCE_CHAINS); i++) {
        uint32_t chain = SP_ARRAY(pack, LOD_INSTANCE_CHAINS)[i];
        SP_REQUIRE(fault, chain == SP_NONE || chain < SP_COUNT(pack, LOD_CHAINS),
                   LOD_INSTANCE_CHAINS, i, "an index is out of range");
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, LOD_PARENTS); i++) {
        uint32_t parent = sp_lod_parent(pack, i);
        SP_REQUIRE(fault,
                   parent == SP_ARRAY(pack, LOD_PARENTS)[i] && i < SP_COUNT(pack, LOD_CHAINS) &&
                       SP_HOLDS_OR_NONE(pack, LOD_PARENTS, parent),
                   LOD_PARENTS, i, "an index is out of range");
    }
    for (uint32_t i = 0; i < SP_COUNT(pack, LOD_CHAINS); i++)
        if (!verify_lod_chain(pack, i, fault))
            return false;
    for (uint32_t i = 0; i < SP_COUNT(pack, PROGRESSIVE_MESHES); i++)
        if (!verify_progressive_mesh(pack, i, fault))
            return false;
    return verify_sorted_levels(pack, fault);
}
