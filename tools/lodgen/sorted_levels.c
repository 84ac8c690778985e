/* A mesh has one blend BSP, which spans its chunks, while each chunk picks its own level. So coarse
 * triangles are filed in level 0's tree, each whole, in the node that its centre leads to. One walk
 * then orders any mix of levels.
 *
 * That order is not exact, since nothing is cut. A span that a level hardly reduces, such as a few
 * panes of glass, therefore keeps its level-0 triangles. An instanced mesh of one chunk needs
 * nothing here: its coarse levels are drawn whole, which lets copies share a batch. */
#include "tools/lodgen/sorted_levels.h"

#include "runtime/core/base/radix_sort.h"
#include "runtime/core/base/vec.h"

/* A level replaces a span once it saves this share of its triangles, and this many. */
#define MIN_SAVED_SHARE 0.25f
#define MIN_SAVED_TRIANGLES 64u

#define PLANE_THICKNESS (8 * FLT_EPSILON) /* of the tree's largest coordinate: rounding */

typedef struct sorter {
    sp_arena *scratch;
    sp_pack pack;
    sp_disk_corners *corners;
    uint32_t *nodes;
    uint8_t *first_levels; /* of each cluster */
    SP_LIST(sp_disk_lod_sorted_run) runs;
} sorter;

/* The node in whose plane the triangle lies, or else the last on the way to its centre. */
static uint32_t find_node(const sp_pack *pack, uint32_t root, sp_disk_corners corners)
{
    const sp_disk_sorted_node *nodes = SP_ARRAY(pack, SORTED_NODES);
    sp_box bounds = sp_box_load(&nodes[root].bounds);
    float thickness =
        PLANE_THICKNESS * sp_v3_largest(sp_v3_max(sp_v3_abs(bounds.low), sp_v3_abs(bounds.high)));
    for (uint32_t index = root;;) {
        const float *plane = nodes[index].plane;
        float sum = 0;
        float furthest = 0;
        for (int k = 0; k < 3; k++) {
            sp_vec3 corner = sp_v3_load(SP_ARRAY(pack, LOD_POSITIONS)[corners.vertex[k]].xyz);
            float distance = sp_v3_dot(sp_v3_load(plane), corner) + plane[3];
            sum += distance;
            furthest = sp_max(fabsf(distance), furthest);
        }
        uint32_t child = nodes[index].child[sum > 0];
        if (furthest <= thickness || child == SP_NONE)
            return index;
        index = child;
    }
}

/* `whole` is a run of all of one coarse span. Sorts it by node, and adds a run for each. */
static void add_runs(sorter *self, uint32_t root, sp_disk_lod_sorted_run whole)
{
    uint32_t count = whole.triangle_count;
    sp_disk_corners *corners = self->corners + whole.first_triangle;
    uint32_t *nodes = self->nodes + whole.first_triangle;
    const sp_disk_corners *old_corners =
        sp_arena_copy(self->scratch, corners, count, sizeof *corners);
    const uint32_t *old_nodes = sp_arena_copy(self->scratch, nodes, count, sizeof *nodes);
    sp_sort_pair *order = SP_NEW(self->scratch, sp_sort_pair, 2 * (size_t)count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (sp_sort_pair){find_node(&self->pack, root, corners[i]), i};
    sp_sort_pairs(order, order + count, count);

    for (uint32_t i = 0; i < count; i++) {
        corners[i] = old_corners[order[i].value];
        nodes[i] = old_nodes[order[i].value];
        if (i == 0 || order[i].key != order[i - 1].key) {
            sp_disk_lod_sorted_run run = whole;
            run.node = order[i].key;
            run.first_triangle += i;
            run.triangle_count = 0;
            *SP_PUSH(self->scratch, self->runs) = run;
        }
        self->runs.items[self->runs.count - 1].triangle_count++;
    }
}

/* What a level has left of the span with these traits; perhaps no triangles. */
static sp_disk_lod_span coarse_span(const sp_pack *pack, const sp_disk_lod_level *level,
                                    uint32_t traits)
{
    for (uint32_t i = 0; i < level->span_count; i++)
        if (SP_ARRAY(pack, LOD_SPANS)[level->first_span + i].traits == traits)
            return SP_ARRAY(pack, LOD_SPANS)[level->first_span + i];
    return (sp_disk_lod_span){.traits = traits};
}

static void sort_span(sorter *self, uint32_t root, uint32_t chunk, const sp_disk_span *fine)
{
    const sp_pack *pack = &self->pack;
    const sp_disk_lod_chain *chain = SP_ARRAY(pack, LOD_CHAINS) + chunk;
    uint32_t first_level = 0;
    for (uint32_t level = 1; level <= chain->level_count; level++) {
        const sp_disk_lod_level *record =
            SP_ARRAY(pack, LOD_LEVELS) + chain->first_level + level - 1;
        if (record->same_as != level)
            continue;
        sp_disk_lod_span coarse = coarse_span(pack, record, fine->traits);
        uint32_t saved = fine->triangle_count - coarse.triangle_count;
        if (saved < MIN_SAVED_TRIANGLES ||
            (float)saved < MIN_SAVED_SHARE * (float)fine->triangle_count)
            continue;
        first_level = first_level ? first_level : level;
        if (coarse.triangle_count > 0)
            add_runs(self, root,
                     (sp_disk_lod_sorted_run){.chunk = chunk,
                                              .level = level,
                                              .traits = fine->traits,
                                              .first_triangle = coarse.first_triangle,
                                              .triangle_count = coarse.triangle_count});
    }
    memset(self->first_levels + fine->first_cluster, (int)first_level, fine->cluster_count);
}

static void sort_chunk(sorter *self, uint32_t index)
{
    const uint32_t sorted = SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_BLENDED;
    const sp_pack *pack = &self->pack;
    const sp_disk_chunk *chunk = SP_ARRAY(pack, CHUNKS) + index;
    const sp_disk_sorted_tree *tree = SP_ARRAY(pack, SORTED_TREES) + chunk->mesh;
    if (tree->node_count == 0 ||
        (chunk->mesh != 0 && SP_ARRAY(pack, MESHES)[chunk->mesh].chunk_count == 1))
        return;
    for (uint32_t i = 0; i < chunk->span_count; i++) {
        const sp_disk_span *span = SP_ARRAY(pack, SPANS) + chunk->first_span + i;
        if ((SP_ARRAY(pack, TRAITS)[span->traits].flags & sorted) == sorted)
            sort_span(self, tree->first_node, index, span);
    }
}

void sp_sort_blended_levels(sp_build *build, sp_disk_corners *corners, uint32_t *nodes,
                            sp_model *model)
{
    sorter self = {.scratch = &build->scratch, .corners = corners, .nodes = nodes};
    sp_model_view(model, &self.pack);
    if (SP_COUNT(&self.pack, SORTED_TREES) == 0)
        return;
    uint32_t cluster_count = SP_COUNT(&self.pack, CLUSTERS);
    self.first_levels = SP_NEW(&build->arena, uint8_t, cluster_count);
    for (uint32_t i = 0; i < SP_COUNT(&self.pack, CHUNKS); i++)
        sort_chunk(&self, i);

    uint32_t count = (uint32_t)self.runs.count;
    if (count == 0)
        return;
    sp_sort_pair *order = SP_NEW(&build->scratch, sp_sort_pair, 2 * (size_t)count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (sp_sort_pair){self.runs.items[i].node, i};
    sp_sort_pairs(order, order + count, count);
    sp_disk_lod_sorted_run *runs = SP_NEW(&build->arena, sp_disk_lod_sorted_run, count);
    for (uint32_t i = 0; i < count; i++)
        runs[i] = self.runs.items[order[i].value];
    SP_PUT(build, model, LOD_SORTED_CLUSTERS, self.first_levels, cluster_count);
    SP_PUT(build, model, LOD_SORTED_RUNS, runs, count);
}
