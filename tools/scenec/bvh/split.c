/* Top-down construction of binary BVHs by the binned surface area heuristic (Wald, "On Fast
 * Construction of SAH-based Bounding Volume Hierarchies", 2007).
 *
 * Where the best split of a node's references leaves two boxes that overlap, a spatial split is
 * tried too. Each node owns a run of the references, with its share of the room for new ones. Large
 * nodes are split a level at a time and small ones whole, each as a job that touches only its own
 * run, so the tree is the same on any number of threads. */
#include "tools/common/base/jobs.h"
#include "tools/scenec/bvh/tree.h"

#define JOB_REFERENCES 8192u /* a node with no more is finished by one job, within the cache */

/* A reference or a node is large if its area is more than this share of the price of a reference.
 * Few rays enter a smaller one, so it is not worth the builder's time to refine. */
#define LARGE_SHARE 0.5f

/* ---- Object splits ---- */

/* Maps twice a box's centre to a bin on each axis. */
typedef struct center_grid {
    sp_simd4 low, scale;
    int bin_count;
} center_grid;

/* Also finds the node's bounds. */
static center_grid lay_out_bins(sp_bvh_node *node)
{
    sp_bvh_box bounds = sp_bvh_box_empty();
    sp_bvh_box centers = sp_bvh_box_empty();
    for (uint32_t i = 0; i < node->count; i++) {
        sp_bvh_box box = sp_bvh_reference_box(&node->references[i]);
        bounds = sp_bvh_box_union(bounds, box);
        centers = sp_bvh_box_union(centers, (sp_bvh_box){box.low + box.high, box.low + box.high});
    }
    node->bounds = bounds;

    center_grid grid = {.low = centers.low,
                        .bin_count = (int)sp_min_u32(SP_BVH_MAX_BINS, 4 + node->count / 4)};
    for (int axis = 0; axis < 3; axis++) {
        /* Just under the count, so that the last centre falls in the last bin. */
        float scale = 0.999f * (float)grid.bin_count / (centers.high[axis] - centers.low[axis]);
        grid.scale[axis] = scale <= FLT_MAX ? scale : 0;
    }
    return grid;
}

static inline sp_simd4_ints find_bins(const center_grid *grid, sp_bvh_box box)
{
    return __builtin_convertvector((box.low + box.high - grid->low) * grid->scale, sp_simd4_ints);
}

void sp_bvh_sweep_bins(const sp_bvh_node *node, const sp_bvh_bins *bins, int bin_count, int axis,
                       sp_bvh_split *best)
{
    sp_bvh_box boxes_after[SP_BVH_MAX_BINS];
    sp_bvh_box box = sp_bvh_box_empty();
    for (int bin = bin_count - 1; bin > 0; bin--)
        boxes_after[bin] = box = sp_bvh_box_union(box, bins->boxes[bin]);
    box = sp_bvh_box_empty();
    uint32_t before = 0;
    uint32_t after = node->count;
    for (int bin = 1; bin < bin_count; bin++) {
        box = sp_bvh_box_union(box, bins->boxes[bin - 1]);
        before += bins->entries[bin - 1];
        after -= bins->exits[bin - 1];
        uint32_t added = before + after - node->count;
        if (before == 0 || after == 0 || added > node->spare)
            continue;
        float cost = sp_bvh_box_area(box) * (float)before +
                     sp_bvh_box_area(boxes_after[bin]) * (float)after +
                     node->split_price * (float)added;
        if (cost < best->cost)
            *best = (sp_bvh_split){cost, axis, bin, {before, after}, {box, boxes_after[bin]}};
    }
}

static sp_bvh_split find_object_split(const sp_bvh_node *node, const center_grid *grid)
{
    sp_bvh_bins bins[3];
    for (int axis = 0; axis < 3; axis++)
        for (int bin = 0; bin < grid->bin_count; bin++) {
            bins[axis].boxes[bin] = sp_bvh_box_empty();
            bins[axis].entries[bin] = 0;
        }
    for (uint32_t i = 0; i < node->count; i++) {
        sp_bvh_box box = sp_bvh_reference_box(&node->references[i]);
        sp_simd4_ints found = find_bins(grid, box);
        SP_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            bins[axis].boxes[found[axis]] = sp_bvh_box_union(bins[axis].boxes[found[axis]], box);
            bins[axis].entries[found[axis]]++;
        }
    }
    sp_bvh_split best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        memcpy(bins[axis].exits, bins[axis].entries, sizeof bins->exits);
        sp_bvh_sweep_bins(node, &bins[axis], grid->bin_count, axis, &best);
    }
    return best;
}

/* Every reference is swapped, which beats a mispredicted branch. */
static void partition_objects(sp_bvh_node *node, const center_grid *grid, const sp_bvh_split *split)
{
    sp_bvh_reference *references = node->references;
    uint32_t middle = 0;
    for (uint32_t i = 0; i < node->count; i++) {
        sp_bvh_reference reference = references[i];
        sp_simd4_ints before = find_bins(grid, sp_bvh_reference_box(&references[i])) < split->bin;
        references[i] = references[middle];
        references[middle] = reference;
        middle += sp_simd4_bits(before) >> split->axis & 1;
    }
}

/* ---- One node ---- */

/* Whether the best object split leaves enough overlap to pay for a reference. A node that fits a
 * leaf is never split in space, so no leaf holds a triangle twice. */
static bool may_split_space(const sp_bvh_node *node, const sp_bvh_split *by_objects)
{
    if (node->spare == 0 || node->count <= SP_DISK_BVH_WIDTH)
        return false;
    if (by_objects->cost == INFINITY)
        return true;
    sp_bvh_box overlap = sp_bvh_box_intersection(by_objects->boxes[0], by_objects->boxes[1]);
    return !sp_bvh_box_is_empty(overlap) &&
           sp_bvh_box_area(overlap) * (float)node->count > node->split_price;
}

/* Puts the references in two runs, and gives their lengths. */
static void partition(const sp_bvh_input *input, sp_bvh_node *node, const center_grid *grid,
                      uint32_t counts[2])
{
    counts[0] = node->count / 2;
    counts[1] = node->count - counts[0];
    /* Near the format's limit on depth, only even halves are sure to end in time. */
    uint32_t levels_left = SP_DISK_BVH_MAX_DEPTH - 1 - node->depth;
    if (levels_left < 32 && node->count > 1u << levels_left)
        return;
    sp_bvh_split split = find_object_split(node, grid);
    if ((may_split_space(node, &split) && sp_bvh_split_space(input, node, split.cost, counts)) ||
        split.cost == INFINITY)
        return;
    partition_objects(node, grid, &split);
    memcpy(counts, split.counts, sizeof split.counts);
}

/* A node's claim to the room for new references, which only its large ones give it. */
static float claim_to_spare(const sp_bvh_node *node)
{
    float claim = 0;
    for (uint32_t i = 0; i < node->count && node->count > SP_DISK_BVH_WIDTH; i++) {
        float area = sp_bvh_box_area(sp_bvh_reference_box(&node->references[i]));
        if (area > LARGE_SHARE * node->split_price)
            claim += sqrtf(area);
    }
    return claim;
}

/* Shares out the room that is left, and moves the second child's run up to give the first its. */
static void share_spare(sp_bvh_node children[2], uint32_t spare)
{
    double first = claim_to_spare(&children[0]);
    double second = claim_to_spare(&children[1]);
    if (first + second == 0)
        return;
    children[0].spare = (uint32_t)(spare * (first / (first + second)));
    children[1].spare = spare - children[0].spare;
    uint32_t moved = sp_min_u32(children[0].spare, children[1].count);
    sp_bvh_reference *from = children[1].references;
    children[1].references += children[0].spare;
    memcpy(children[1].references + children[1].count - moved, from, moved * sizeof *from);
}

/* Finds a node's bounds and, unless it is too small to gain, splits it into `children`. */
static bool split_node(const sp_bvh_input *input, sp_bvh_node *node, sp_bvh_node children[2])
{
    center_grid grid = lay_out_bins(node);
    uint32_t words[SP_DISK_SBVH_LEAF_WORDS];
    uint32_t too_few = sp_bvh_box_area(node->bounds) > LARGE_SHARE * node->split_price ? 2 : 5;
    if (node->count == 1 || (!node->of_instances && node->count <= too_few &&
                             sp_bvh_encode_leaf(input, node->references, node->count, words)))
        return false;
    uint32_t counts[2];
    partition(input, node, &grid, counts);
    for (int i = 0; i < 2; i++)
        children[i] = (sp_bvh_node){.references = node->references + (i ? counts[0] : 0),
                                    .count = counts[i],
                                    .split_price = node->split_price,
                                    .depth = (uint8_t)(node->depth + 1),
                                    .of_instances = node->of_instances};
    uint32_t spare = node->count + node->spare - counts[0] - counts[1];
    if (spare > 0)
        share_spare(children, spare);
    node->children = children;
    return true;
}

/* ---- Whole trees ---- */

typedef struct split_jobs {
    const sp_bvh_input *input;
    sp_bvh_node **nodes;
} split_jobs;

static void finish_small_node(const sp_bvh_input *input, sp_bvh_node *root, sp_worker *worker)
{
    /* Each node comes before its children. */
    sp_bvh_node **order =
        SP_NEW(&worker->scratch, sp_bvh_node *, 2 * ((size_t)root->count + root->spare));
    sp_bvh_node *unused = NULL;
    size_t count = 0;
    order[count++] = root;
    for (size_t i = 0; i < count; i++) {
        unused = unused ? unused : SP_NEW(&worker->results, sp_bvh_node, 2);
        if (split_node(input, order[i], unused)) {
            order[count++] = &unused[0];
            order[count++] = &unused[1];
            unused = NULL;
        }
    }
    while (count > 0)
        sp_bvh_plan_collapse(input, order[--count]);
}

static void split_job(void *context, size_t index, sp_worker *worker)
{
    const split_jobs *jobs = context;
    sp_bvh_node *node = jobs->nodes[index];
    if (node->count <= JOB_REFERENCES)
        finish_small_node(jobs->input, node, worker);
    else
        split_node(jobs->input, node, SP_NEW(&worker->results, sp_bvh_node, 2));
}

void sp_bvh_grow(sp_build *build, sp_arena *arena, const sp_bvh_input *input, sp_bvh_node *roots,
                 size_t root_count)
{
    SP_LIST(sp_bvh_node *) queue = {0};
    for (size_t i = 0; i < root_count; i++)
        if (roots[i].count > 0)
            *SP_PUSH(arena, queue) = &roots[i];

    for (size_t done = 0; done < queue.count;) {
        size_t end = queue.count;
        split_jobs jobs = {input, queue.items + done};
        sp_jobs_run(build, NULL, end - done, split_job, &jobs, arena);
        for (; done < end; done++)
            for (int i = 0; i < 2 && queue.items[done]->count > JOB_REFERENCES; i++) {
                sp_bvh_node *child = &queue.items[done]->children[i];
                *SP_PUSH(arena, queue) = child;
            }
    }
    for (size_t i = queue.count; i-- > 0;)
        if (queue.items[i]->count > JOB_REFERENCES)
            sp_bvh_plan_collapse(input, queue.items[i]);
}
