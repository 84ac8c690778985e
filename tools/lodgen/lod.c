/* The LOD stage, in five passes.
 *
 * 1. The places where surfaces lie against each other are found.
 * 2. Each chunk is simplified as far as it will go, and its steps are logged.
 * 3. The ratios are allocated among the chunks, which fixes the step of each level.
 * 4. Each chunk's levels are cut at those steps and measured.
 * 5. Chunks are joined into parents, whose levels carry on where theirs end. */
#include "tools/lodgen/lod.h"

#include "runtime/core/collide/query.h"
#include "tools/common/base/jobs.h"
#include "tools/lodgen/authored.h"
#include "tools/lodgen/collapse.h"
#include "tools/lodgen/levels.h"
#include "tools/lodgen/parents.h"

/* A progressive mesh's errors are its estimates, scaled to agree with the measured levels, and by
 * at least what is usual. */
#define DEFAULT_VISIBLE_OVER_ESTIMATE 1.5f

const uint32_t sp_lod_reads[] = {SP_QUERY_READS,
                                 SP_SECTION_MESHES,
                                 SP_SECTION_CHUNKS,
                                 SP_SECTION_SPANS,
                                 SP_SECTION_CLUSTERS,
                                 SP_SECTION_TRIANGLES,
                                 SP_SECTION_CORNERS,
                                 SP_SECTION_POSITIONS,
                                 SP_SECTION_NORMALS,
                                 SP_SECTION_TANGENTS,
                                 SP_SECTION_UVS0,
                                 SP_SECTION_UVS1,
                                 SP_SECTION_LIGHT_VERTICES,
                                 SP_SECTION_COLORS,
                                 SP_SECTION_SORTED_TREES,
                                 SP_SECTION_SORTED_NODES,
                                 SP_SECTION_PINNED_VERTICES,
                                 SP_SECTION_SHARED_MESHES,
                                 0};

typedef struct stage {
    const sp_pack *pack;
    const sp_lod_settings *settings;
    uint32_t level_count; /* without level 0 */
    sp_mesh_use *uses;
    sp_placements *placements;       /* of each mesh */
    bool *shared;                    /* vertices, as sp_find_chunk_borders sets them */
    sp_collapse_log *logs;           /* of each chunk */
    const sp_lod_contacts *contacts; /* the same */
    uint32_t *cuts;                  /* for each chunk, the step of each level */
    sp_built_chain *chains;
} stage;

static void find_borders(void *context, size_t mesh, sp_worker *worker)
{
    stage *self = context;
    if (self->uses[mesh].count > 0)
        sp_find_chunk_borders(self->pack, SP_ARRAY(self->pack, MESHES) + mesh, &worker->scratch,
                              self->shared);
}

static void load_chunk(void *context, size_t index, sp_worker *worker)
{
    stage *self = context;
    const sp_disk_chunk *chunk = SP_ARRAY(self->pack, CHUNKS) + index;
    if (self->uses[chunk->mesh].count > 0)
        self->logs[index] =
            sp_log_load(self->pack, chunk, self->shared, &worker->results, &worker->scratch);
}

static void simplify_chunk(void *context, size_t index, sp_worker *worker)
{
    stage *self = context;
    const sp_disk_chunk *chunk = SP_ARRAY(self->pack, CHUNKS) + index;
    sp_collapse_log *log = &self->logs[index];
    log->arena = &worker->results;
    float limit = sp_max_visible_error(SP_ARRAY(self->pack, MESHES) + chunk->mesh);
    if (log->free_count > 0 && isfinite(limit))
        sp_simplify(log, self->contacts[index], limit, &worker->scratch);
}

static void cut_chunk(void *context, size_t index, sp_worker *worker)
{
    stage *self = context;
    const sp_disk_chunk *chunk = SP_ARRAY(self->pack, CHUNKS) + index;
    const sp_collapse_log *log = &self->logs[index];
    const uint32_t *cuts = self->cuts + index * self->level_count;
    sp_built_chain *chain = &self->chains[index];
    chain->record = (sp_disk_lod_chain){.bounds = chunk->bounds, .stopped_by = log->stopped_by};
    if (self->uses[chunk->mesh].count == 0)
        return;
    chain->record.level_count = self->level_count;
    chain->levels = sp_cut_levels(log, self->placements[chunk->mesh], cuts, self->level_count,
                                  &worker->results, &worker->scratch);
    if (!self->settings->progressive || log->steps.count < 2)
        return;

    float scale = DEFAULT_VISIBLE_OVER_ESTIMATE;
    for (uint32_t level = 0; level < self->level_count; level++) {
        float estimate = log->steps.items[cuts[level]].estimate;
        if (estimate > 0)
            scale = sp_max(chain->levels[level].record.visible_error / estimate, scale);
    }
    chain->progressive = sp_build_progressive(log, scale, &worker->results, &worker->scratch);
}

/* The chunks' chains come first, then the parents', then the artists'. */
static sp_result put_chains(sp_build *build, const stage *self, const sp_lod_parents *parents,
                            const sp_authored *authored, sp_model *model)
{
    uint32_t chunk_count = SP_COUNT(self->pack, CHUNKS);
    SP_LIST(sp_built_chain) chains = {0};
    for (uint32_t i = 0; i < chunk_count; i++)
        *SP_PUSH(&build->scratch, chains) = self->chains[i];
    for (size_t i = 0; i < parents->chains.count; i++)
        *SP_PUSH(&build->scratch, chains) = parents->chains.items[i];
    if (parents->chains.count > 0)
        SP_PUT(build, model, LOD_PARENTS,
               sp_arena_copy(&build->arena, parents->links, chains.count, sizeof(uint32_t)),
               chains.count);

    for (size_t i = 0; i < authored->chains.count; i++)
        *SP_PUSH(&build->scratch, chains) = authored->chains.items[i];
    if (authored->chains.count > 0) {
        uint32_t count = SP_COUNT(self->pack, INSTANCES);
        uint32_t *used =
            sp_arena_copy(&build->arena, authored->instance_chains, count, sizeof *used);
        for (uint32_t i = 0; i < count; i++)
            used[i] += used[i] == SP_NONE ? 0 : (uint32_t)parents->chains.count;
        SP_PUT(build, model, LOD_INSTANCE_CHAINS, used, count);
    }
    return sp_lod_put_chains(build, self->pack, chains.items, (uint32_t)chains.count, model);
}

static sp_result make_chains(sp_build *build, const sp_lod_settings *settings, sp_model *model,
                             sp_arena *arena)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_authored authored = sp_authored_build(&pack, arena, &build->scratch);
    if (settings->ratios.count == 0 && !settings->progressive && authored.chains.count == 0)
        return SP_DONE;

    uint32_t mesh_count = SP_COUNT(&pack, MESHES);
    uint32_t chunk_count = SP_COUNT(&pack, CHUNKS);
    uint32_t level_count = sp_min_u32((uint32_t)settings->ratios.count, SP_DISK_MAX_LEVELS - 1);
    stage self = {.pack = &pack,
                  .settings = settings,
                  .level_count = level_count,
                  .uses = sp_find_mesh_uses(&pack, authored.instance_chains, arena),
                  .shared = SP_NEW(arena, bool, SP_COUNT(&pack, POSITIONS)),
                  .logs = SP_NEW(arena, sp_collapse_log, chunk_count),
                  .chains = SP_NEW(arena, sp_built_chain, chunk_count)};

    self.placements = sp_choose_placements(&pack, self.uses, arena);
    sp_jobs_run(build, NULL, mesh_count, find_borders, &self, NULL);
    for (uint32_t i = 0; i < SP_COUNT(&pack, PINNED_VERTICES); i++) /* another tile shares them */
        self.shared[SP_ARRAY(&pack, PINNED_VERTICES)[i]] = true;
    sp_jobs_run(build, NULL, chunk_count, load_chunk, &self, arena);
    if (level_count > 0 || settings->progressive) {
        self.contacts =
            sp_find_contacts(build, &pack, self.uses, self.placements, self.logs, arena);
        sp_jobs_run(build, "simplifying", chunk_count, simplify_chunk, &self, arena);
    }
    for (uint32_t i = 0; i < mesh_count; i++)
        if (self.placements[i].scene != &pack)
            self.uses[i] = (sp_mesh_use){.count = 1, .stretch = 1, .is_alone = true};
    self.cuts =
        sp_allocate_ratios(&pack, self.uses, self.logs, settings->ratios.items, level_count, arena);
    sp_jobs_run(build, "measuring levels", chunk_count, cut_chunk, &self, arena);

    sp_lod_parents parents = {0};
    if (level_count > 0)
        parents =
            sp_build_parents(build,
                             &(sp_lod_chunks){&pack, self.placements, self.logs, self.contacts,
                                              self.chains, settings->ratios.items, level_count},
                             arena);
    return put_chains(build, &self, &parents, &authored, model);
}

sp_result sp_lod_stage(sp_build *build, const sp_lod_settings *settings, sp_model *model)
{
    sp_arena arena = {.policy = build->arena.policy};
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_result result = make_chains(build, settings, model, &arena);
    sp_arena_rewind(&build->scratch, mark);
    sp_arena_free(&arena);
    return result;
}
