/* Hierarchical levels of detail (Erikson, Manocha and Baxter 2001, "HLODs for Faster Display of
 * Large Static and Dynamic Environments").
 *
 * The chunks of a mesh are the leaves of a tree. Each round joins runs of up to MAX_MEMBERS nodes
 * into a parent, takes over what their logs have left, and simplifies it further. The borders among
 * its members are then free. Its *pins*, the points that it shares with any chunk outside it, stay
 * locked, so it fits whatever is drawn around it; a root has none but a tile's.
 *
 * A parent's levels are numbered as its members' are. It has one for a ratio only where their
 * borders would spoil that level, and after the last ratio it goes on by thirds. */
#include "tools/lodgen/parents.h"

#include "runtime/core/base/radix_sort.h"
#include "tools/common/base/jobs.h"
#include "tools/lodgen/collapse.h"
#include "tools/lodgen/join.h"
#include "tools/lodgen/levels.h"
#include "tools/lodgen/parts.h"

#define MAX_MEMBERS 8u

/* In triangles for each point of a locked border. A level with fewer than SPOILT has much more
 * error than it would have without the border; at UNSPOILT the border makes little difference. */
#define SPOILT 3u
#define UNSPOILT 6u

#define LEVEL_FACTOR 3u    /* between the triangles of one far level and the next */
#define MIN_TRIANGLES 100u /* fewer would save less than the draw itself costs */
#define MAX_KEPT_SHARE                                                                             \
    0.7                     /* a far level that keeps more of the one before is not worth storing  \
                             */
#define MAX_INNER_LEVELS 2u /* far levels of a parent that has a parent itself */

/* Small parts vanish one by one, each at about a pixel, and a floor of paving stones would go with
 * them. So the far levels end before this share of the area has. */
#define MAX_VANISHED_SHARE 0.02

typedef struct node {
    sp_lod_surface surface;
    sp_built_chain chain;
    sp_lod_pins pins;
    uint32_t mesh;
    uint32_t parent; /* or SP_NONE */
    uint32_t members[MAX_MEMBERS];
    uint32_t member_count;
    bool is_root;
    uint64_t full_count;                 /* of level 0's triangles */
    uint64_t fixed_count;                /* of those that must stay */
    uint64_t counts[SP_DISK_MAX_LEVELS]; /* of those drawn for it at each ratio */
    uint64_t coarsest_count;             /* and from furthest away */
    float surface_error, visible_error;  /* that its log starts with */
    sp_part_areas areas;                 /* of level 0, and what had vanished by then */
} node;

typedef struct forest {
    const sp_lod_chunks *chunks;
    uint32_t node_count;
    node *nodes;        /* the chunks, then the parents of each round */
    uint32_t first_new; /* the first parent of the latest round */
} forest;

/* ---- The tree ---- */

static void add_leaves(forest *self, sp_arena *arena)
{
    const sp_lod_chunks *chunks = self->chunks;
    uint32_t count = SP_COUNT(chunks->pack, CHUNKS);
    self->nodes = SP_NEW(arena, node, 2 * (size_t)count); /* a parent has two members or more */
    for (uint32_t i = 0; i < count; i++) {
        node *leaf = &self->nodes[self->node_count++];
        *leaf = (node){.surface = {chunks->logs[i], chunks->contacts[i]},
                       .chain = chunks->chains[i],
                       .mesh = SP_ARRAY(chunks->pack, CHUNKS)[i].mesh,
                       .parent = SP_NONE,
                       .full_count = chunks->logs[i].triangle_count,
                       .fixed_count = chunks->logs[i].triangle_count - chunks->logs[i].free_count};
        for (uint32_t k = 0; k < leaf->chain.record.level_count; k++)
            leaf->coarsest_count = leaf->counts[k] = leaf->chain.levels[k].record.triangle_count;
    }
}

/* Blended triangles are ordered in a tree that knows only chunks, so theirs stay apart. */
static bool can_join(const node *self)
{
    const sp_collapse_log *log = &self->surface.log;
    for (uint32_t t = 0; t < log->triangle_count; t++)
        if (SP_ARRAY(log->pack, TRAITS)[log->traits[t]].flags & SP_DISK_TRAIT_BLENDED)
            return false;
    return self->parent == SP_NONE && log->free_count > 0;
}

typedef SP_LIST(uint32_t) node_list;

/* Halves the nodes, all of one mesh, until the runs are short enough. Chunks were made by halving
 * too, so a run lies together. Returns the parents, in the same order. */
static node_list add_parents(forest *self, node_list members, sp_arena *arena)
{
    size_t run_count = 1;
    while (run_count * MAX_MEMBERS < members.count)
        run_count *= 2;
    node_list parents = {0};
    for (size_t run = 0; run < run_count; run++) {
        node parent = {.mesh = self->nodes[members.items[0]].mesh,
                       .parent = SP_NONE,
                       .is_root = run_count == 1};
        for (size_t i = run * members.count / run_count; i < (run + 1) * members.count / run_count;
             i++) {
            parent.members[parent.member_count++] = members.items[i];
            self->nodes[members.items[i]].parent = self->node_count;
        }
        *SP_PUSH(arena, parents) = self->node_count;
        self->nodes[self->node_count++] = parent;
    }
    return parents;
}

static uint32_t top_of(const forest *self, uint32_t index)
{
    while (self->nodes[index].parent != SP_NONE)
        index = self->nodes[index].parent;
    return index;
}

/* Gives their pins to the topmost nodes of a mesh, if they are from `first_new` on. */
static void find_pins(forest *self, const sp_disk_mesh *mesh, sp_arena *arena, sp_arena *scratch)
{
    const sp_pack *pack = self->chunks->pack;
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_lod_pins positions = {0};
    node_list owners = {0};
    for (uint32_t chunk = mesh->first_chunk; chunk < mesh->first_chunk + mesh->chunk_count;
         chunk++) {
        const sp_collapse_log *log = &self->chunks->logs[chunk];
        bool *listed = SP_NEW(scratch, bool, log->point_count);
        for (uint32_t corner = 0; corner < 3 * log->triangle_count; corner++) {
            const sp_log_vertex *vertex = &log->vertices.items[log->corners[corner]];
            if (!log->locked[vertex->point] || listed[vertex->point])
                continue;
            listed[vertex->point] = true;
            *SP_PUSH(scratch, positions) = vertex->position;
            *SP_PUSH(scratch, owners) = top_of(self, chunk);
        }
    }
    size_t owned_count = positions.count;
    for (uint32_t i = 0; i < SP_COUNT(pack, PINNED_VERTICES); i++) {
        uint32_t vertex = SP_ARRAY(pack, PINNED_VERTICES)[i];
        *SP_PUSH(scratch, positions) = sp_v3_load(SP_ARRAY(pack, POSITIONS)[vertex].xyz);
        *SP_PUSH(scratch, owners) = SP_NONE;
    }

    sp_deduped points = sp_weld_points(positions.items, positions.count, scratch);
    bool *is_shared = SP_NEW(scratch, bool, points.count);
    for (size_t i = 0; i < positions.count; i++)
        is_shared[points.numbers[i]] |=
            owners.items[i] != owners.items[points.firsts[points.numbers[i]]];
    for (size_t i = 0; i < owned_count; i++)
        if (is_shared[points.numbers[i]] && owners.items[i] >= self->first_new)
            *SP_PUSH(arena, self->nodes[owners.items[i]].pins) = positions.items[i];
    sp_arena_rewind(scratch, mark);
}

/* ---- One parent ---- */

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* Adds up what the members have. Returns how many points of their borders it frees. */
static uint64_t sum_members(const forest *self, node *parent)
{
    sp_box bounds = sp_box_empty();
    uint64_t pin_count = 0;
    for (uint32_t i = 0; i < parent->member_count; i++) {
        const node *member = &self->nodes[parent->members[i]];
        bounds = sp_box_union(bounds, sp_box_load(&member->chain.record.bounds));
        pin_count += member->pins.count;
        parent->full_count += member->full_count;
        parent->fixed_count += member->fixed_count;
        parent->coarsest_count += member->coarsest_count;
        for (uint32_t k = 0; k < self->chunks->ratio_count; k++)
            parent->counts[k] += member->counts[k];
    }
    parent->chain.record.bounds = sp_box_pack(bounds);
    return pin_count - parent->pins.count;
}

/* The steps at which the members have `wanted` triangles left in all, cheapest steps first. */
static void choose_steps(const sp_lod_surface *const *members, uint32_t count, uint64_t wanted,
                         uint32_t *steps)
{
    uint64_t left = 0;
    for (uint32_t i = 0; i < count; i++)
        left += members[i]->log.triangle_count;
    while (left > wanted) {
        uint32_t cheapest = SP_NONE;
        float least = INFINITY;
        for (uint32_t i = 0; i < count; i++) {
            const sp_collapse_log *log = &members[i]->log;
            if (steps[i] + 1 < log->steps.count &&
                log->steps.items[steps[i] + 1].estimate < least) {
                least = log->steps.items[steps[i] + 1].estimate;
                cheapest = i;
            }
        }
        if (cheapest == SP_NONE)
            return;
        const sp_log_step *taken = &members[cheapest]->log.steps.items[++steps[cheapest]];
        left -= taken->removed_count - taken[-1].removed_count;
    }
}

/* Turns errors against the start of a node's log into errors against level 0. The surface error
 * stays a bound. The two visible errors seldom peak in one place. */
static void add_starting_errors(const node *self, sp_disk_lod_level *level)
{
    level->surface_error += self->surface_error;
    level->visible_error = sqrtf(level->visible_error * level->visible_error +
                                 self->visible_error * self->visible_error);
}

static void take_over(const forest *self, node *parent, uint64_t wanted, sp_worker *worker)
{
    uint32_t count = parent->member_count;
    const sp_lod_surface **members = SP_NEW(&worker->scratch, const sp_lod_surface *, count);
    uint32_t steps[MAX_MEMBERS] = {0};
    for (uint32_t i = 0; i < count; i++)
        members[i] = &self->nodes[parent->members[i]].surface;
    choose_steps(members, count, wanted, steps);
    for (uint32_t i = 0; i < count; i++) {
        const node *member = &self->nodes[parent->members[i]];
        sp_disk_lod_level errors = sp_measure_step(&members[i]->log, steps[i], &worker->scratch);
        add_starting_errors(member, &errors);
        sp_part_areas areas = sp_measure_parts(&members[i]->log, steps[i], &worker->scratch);
        parent->areas.vanished += member->areas.vanished + areas.vanished;
        parent->areas.whole += member->member_count > 0 ? member->areas.whole : areas.whole;
        parent->surface_error = sp_max(errors.surface_error, parent->surface_error);
        parent->visible_error = sp_max(errors.visible_error, parent->visible_error);
    }
    parent->surface =
        sp_join_surfaces(members, steps, count, parent->pins, &worker->results, &worker->scratch);
}

/* The first step from `step` on that leaves at most `wanted` triangles, or the last that leaves
 * any. Step 0 stands for the members, so it is passed over. */
static uint32_t step_for(const sp_collapse_log *log, uint32_t step, uint64_t wanted)
{
    while (step + 1 < log->steps.count && sp_log_count_at(log, step + 1) > 0 &&
           (step == 0 || sp_log_count_at(log, step) > wanted))
        step++;
    return step;
}

/* Fills `cuts` with the step of each level, and returns how many there are. */
static uint32_t choose_cuts(const sp_lod_chunks *chunks, node *parent, uint64_t freed_count,
                            uint32_t *cuts, sp_arena *scratch)
{
    const sp_collapse_log *log = &parent->surface.log;
    uint64_t fixed_count = parent->fixed_count;
    uint32_t step = 0;
    uint32_t count = 0;
    for (; count < chunks->ratio_count; count++) {
        uint64_t *drawn = &parent->counts[count];
        uint64_t share =
            (uint64_t)(chunks->ratios[count] * (double)(parent->full_count - fixed_count));
        if (*drawn < SPOILT * freed_count + fixed_count)
            step = step_for(log, step, share + fixed_count < *drawn ? share + fixed_count : *drawn);
        if (step > 0)
            parent->coarsest_count = *drawn = sp_log_count_at(log, step);
        cuts[count] = step;
    }

    uint32_t limit = parent->is_root ? SP_DISK_MAX_LEVELS : count + MAX_INNER_LEVELS;
    while (count < sp_min_u32(limit, SP_DISK_MAX_LEVELS - 1)) {
        uint64_t wanted = (parent->coarsest_count - fixed_count) / LEVEL_FACTOR;
        if (wanted < MIN_TRIANGLES)
            break;
        wanted = larger(wanted, SPOILT * parent->pins.count);
        step = step_for(log, step, wanted + fixed_count);
        if (step == 0 ||
            sp_log_count_at(log, step) > MAX_KEPT_SHARE * (double)parent->coarsest_count)
            break;
        double vanished = parent->areas.vanished + sp_measure_parts(log, step, scratch).vanished;
        if (vanished > MAX_VANISHED_SHARE * parent->areas.whole)
            break;
        parent->coarsest_count = sp_log_count_at(log, step);
        cuts[count++] = step;
    }
    return count > 0 && cuts[count - 1] > 0 ? count : 0;
}

static void build_parent(void *context, size_t index, sp_worker *worker)
{
    const forest *self = context;
    node *parent = &self->nodes[self->first_new + index];
    uint64_t freed_count = sum_members(self, parent);
    uint64_t wanted = (parent->coarsest_count - parent->fixed_count) / 2;
    wanted = larger(wanted, UNSPOILT * freed_count);
    take_over(self, parent, wanted + parent->fixed_count, worker);

    sp_collapse_log *log = &parent->surface.log;
    float limit = sp_max_visible_error(SP_ARRAY(self->chunks->pack, MESHES) + parent->mesh);
    if (log->free_count > 0 && isfinite(limit))
        sp_simplify(log, parent->surface.contacts, limit, &worker->scratch);

    uint32_t cuts[SP_DISK_MAX_LEVELS];
    sp_built_chain *chain = &parent->chain;
    chain->record.level_count =
        choose_cuts(self->chunks, parent, freed_count, cuts, &worker->scratch);
    chain->record.stopped_by = log->stopped_by;
    chain->levels = sp_cut_levels(log, self->chunks->placements[parent->mesh], cuts,
                                  chain->record.level_count, &worker->results, &worker->scratch);
    for (uint32_t i = 0; i < chain->record.level_count; i++) {
        if (cuts[i] > 0)
            add_starting_errors(parent, &chain->levels[i].record);
        else
            chain->levels[i].record.triangle_count = 0;
    }
}

/* ---- All of them ---- */

/* Keeps the parents that have levels, mesh by mesh, and links each node to the nearest of those
 * above it. */
static sp_lod_parents list_parents(const forest *self, sp_arena *arena)
{
    uint32_t chunk_count = SP_COUNT(self->chunks->pack, CHUNKS);
    const node *nodes = self->nodes;
    uint32_t *numbers = SP_NEW(arena, uint32_t, self->node_count);
    sp_sort_pair *kept = SP_NEW(arena, sp_sort_pair, 2 * (self->node_count - chunk_count));
    uint32_t kept_count = 0;
    for (uint32_t i = 0; i < self->node_count; i++) {
        numbers[i] = i < chunk_count ? i : SP_NONE;
        if (i >= chunk_count && nodes[i].chain.record.level_count > 0)
            kept[kept_count++] = (sp_sort_pair){nodes[i].mesh, i};
    }
    sp_sort_pairs(kept, kept + kept_count, kept_count);

    sp_lod_parents parents = {.links = SP_NEW(arena, uint32_t, chunk_count + kept_count)};
    for (uint32_t i = 0; i < kept_count; i++) {
        numbers[kept[i].value] = chunk_count + i;
        *SP_PUSH(arena, parents.chains) = nodes[kept[i].value].chain;
    }
    for (uint32_t i = 0; i < self->node_count; i++) {
        uint32_t above = nodes[i].parent;
        while (above != SP_NONE && numbers[above] == SP_NONE)
            above = nodes[above].parent;
        if (numbers[i] != SP_NONE)
            parents.links[numbers[i]] = above == SP_NONE ? SP_NONE : numbers[above];
    }
    return parents;
}

sp_lod_parents sp_build_parents(sp_build *build, const sp_lod_chunks *chunks, sp_arena *arena)
{
    const sp_disk_mesh *meshes = SP_ARRAY(chunks->pack, MESHES);
    uint32_t mesh_count = SP_COUNT(chunks->pack, MESHES);
    forest self = {.chunks = chunks};
    add_leaves(&self, arena);
    node_list *tops = SP_NEW(arena, node_list, mesh_count);
    for (uint32_t i = 0; i < self.node_count; i++)
        if (meshes[self.nodes[i].mesh].chunk_count > 1 && can_join(&self.nodes[i]))
            *SP_PUSH(arena, tops[self.nodes[i].mesh]) = i;
    for (uint32_t mesh = 0; mesh < mesh_count; mesh++)
        if (tops[mesh].count > 1)
            find_pins(&self, &meshes[mesh], arena, &build->scratch);

    for (uint32_t round = 0; round < SP_DISK_MAX_LOD_PARENT_DEPTH; round++) {
        self.first_new = self.node_count;
        for (uint32_t mesh = 0; mesh < mesh_count; mesh++) {
            if (tops[mesh].count < 2)
                continue;
            tops[mesh] = add_parents(&self, tops[mesh], arena);
            find_pins(&self, &meshes[mesh], arena, &build->scratch);
        }
        if (self.node_count == self.first_new)
            break;
        sp_jobs_run(build, "joining chunks", self.node_count - self.first_new, build_parent, &self,
                    arena);
    }
    return list_parents(&self, arena);
}
