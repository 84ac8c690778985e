/* Splits boxes into binary trees by the surface area heuristic, and plans their widening.
 *
 * Splits are chosen among evenly spaced bins of box centres on all three axes. Then, from the
 * leaves up, dynamic programming finds the cheapest way to group branches into wide nodes and
 * leaves, as in Ylitie, Karras and Laine's compressed wide BVH. Large branches split a level at a
 * time and small ones whole, each as a job that touches only its own items. */
#include "tools/scenec/bvh/bvh_split.h"

#include "runtime/core/base/simd.h"
#include "tools/common/base/jobs.h"

#define MAX_BINS 32
#define FEW_ITEMS 4u    /* that fit a leaf are too few to gain by a split */
#define JOB_ITEMS 8192u /* a branch with no more is finished by one job, within the cache */

/* The time to test a leaf and each triangle in it, where testing a node takes 1. A vector tests all
 * of a leaf's triangles at once, so they cost little more than the memory they fill. */
#define LEAF_COST 1.0f
#define TRIANGLE_COST 0.05f

/* A box in vectors, whose fourth lanes are zero. */
typedef struct wide_box {
    sp_simd4 low, high;
} wide_box;

static wide_box empty_box(void)
{
    return (wide_box){{FLT_MAX, FLT_MAX, FLT_MAX, 0}, {-FLT_MAX, -FLT_MAX, -FLT_MAX, 0}};
}

static wide_box box_of(const sp_bvh_item *item)
{
    typedef uint32_t words __attribute__((vector_size(16)));
    words corners[2];
    memcpy(corners, item, sizeof corners);
    corners[0] &= (words){~0u, ~0u, ~0u, 0};
    corners[1] &= (words){~0u, ~0u, ~0u, 0};
    wide_box box;
    memcpy(&box, corners, sizeof box);
    return box;
}

static inline void enclose(wide_box *box, wide_box *other)
{
    box->low = sp_simd4_min(box->low, other->low);
    box->high = sp_simd4_max(box->high, other->high);
}

static float half_area(sp_vec3 size)
{
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

static inline float half_area_of(wide_box *box)
{
    sp_simd4 size = box->high - box->low;
    return half_area(sp_v3(size[0], size[1], size[2]));
}

/* ---- One split ---- */

/* Maps twice a box's centre to a bin on each axis. */
typedef struct binning {
    sp_simd4 low, scale;
    int count;
} binning;

/* Also measures the branch. */
static binning plan_bins(sp_bvh_branch *branch)
{
    wide_box bounds = empty_box();
    wide_box centers = empty_box();
    uint32_t traits = 0;
    for (uint32_t i = 0; i < branch->count; i++) {
        wide_box box = box_of(&branch->items[i]);
        wide_box center = {box.low + box.high, box.low + box.high};
        enclose(&bounds, &box);
        enclose(&centers, &center);
        traits |= branch->items[i].traits;
    }
    branch->bounds = (sp_box){{bounds.low[0], bounds.low[1], bounds.low[2]},
                              {bounds.high[0], bounds.high[1], bounds.high[2]}};
    branch->traits = traits;

    binning bins = {.count = (int)sp_min_u32(MAX_BINS, 4 + branch->count / 4)};
    for (int axis = 0; axis < 3; axis++) {
        /* Just under the count, so that the last centre falls in the last bin. */
        float scale = 0.999f * (float)bins.count / (centers.high[axis] - centers.low[axis]);
        bins.low[axis] = centers.low[axis];
        bins.scale[axis] = scale <= FLT_MAX ? scale : 0;
    }
    return bins;
}

static inline void find_bins(const binning *bins, const wide_box *box, int found[4])
{
    for (int axis = 0; axis < 4; axis++)
        found[axis] =
            (int)((box->low[axis] + box->high[axis] - bins->low[axis]) * bins->scale[axis]);
}

typedef struct cut {
    float cost;
    int axis;
    int bin; /* the first of the second half; 0 if the centres cannot be told apart */
} cut;

static void try_cuts(wide_box *boxes, const uint32_t *counts, int bin_count, int axis, cut *best)
{
    float costs_after[MAX_BINS];
    wide_box box = empty_box();
    uint32_t after = 0;
    for (int bin = bin_count - 1; bin > 0; bin--) {
        enclose(&box, &boxes[bin]);
        after += counts[bin];
        costs_after[bin] = after ? half_area_of(&box) * (float)after : INFINITY;
    }
    box = empty_box();
    uint32_t before = 0;
    for (int bin = 1; bin < bin_count; bin++) {
        enclose(&box, &boxes[bin - 1]);
        before += counts[bin - 1]; /* never 0: the least centre is in the first bin */
        float cost = half_area_of(&box) * (float)before + costs_after[bin];
        if (cost < best->cost)
            *best = (cut){cost, axis, bin};
    }
}

static cut choose_cut(const sp_bvh_branch *branch, const binning *bins)
{
    wide_box boxes[3][MAX_BINS];
    uint32_t counts[3][MAX_BINS];
    for (int bin = 0; bin < bins->count; bin++) {
        boxes[0][bin] = boxes[1][bin] = boxes[2][bin] = empty_box();
        counts[0][bin] = counts[1][bin] = counts[2][bin] = 0;
    }
    for (uint32_t i = 0; i < branch->count; i++) {
        wide_box box = box_of(&branch->items[i]);
        int found[4];
        find_bins(bins, &box, found);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            enclose(&boxes[axis][found[axis]], &box);
            counts[axis][found[axis]]++;
        }
    }
    cut best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++)
        try_cuts(boxes[axis], counts[axis], bins->count, axis, &best);
    return best;
}

/* Returns the size of the first half. Every item is swapped, which beats a mispredicted branch. */
static uint32_t partition(sp_bvh_branch *branch, const binning *bins, cut chosen)
{
    sp_bvh_item *items = branch->items;
    uint32_t middle = 0;
    for (uint32_t i = 0; i < branch->count; i++) {
        sp_bvh_item item = items[i];
        wide_box box = box_of(&items[i]);
        int found[4];
        find_bins(bins, &box, found);
        items[i] = items[middle];
        items[middle] = item;
        middle += found[chosen.axis] < chosen.bin;
    }
    return middle;
}

/* Measures a branch and, unless it is too small to gain, splits it into `halves`. */
static bool split(sp_bvh_branch *branch, sp_bvh_branch halves[2])
{
    binning bins = plan_bins(branch);
    if (branch->count <= sp_min_u32(branch->leaf_limit, FEW_ITEMS))
        return false;
    /* Near the format's limit on depth, only even halves are sure to end in time. */
    uint32_t levels_left = SP_DISK_BVH_MAX_DEPTH - 1 - branch->depth;
    bool hurried = levels_left < 32 && branch->count > 1u << levels_left;
    cut chosen = hurried ? (cut){0} : choose_cut(branch, &bins);
    uint32_t middle = chosen.bin ? partition(branch, &bins, chosen) : branch->count / 2;
    for (int i = 0; i < 2; i++)
        halves[i] = (sp_bvh_branch){.items = branch->items + (i ? middle : 0),
                                    .count = i ? branch->count - middle : middle,
                                    .leaf_limit = branch->leaf_limit,
                                    .depth = (uint8_t)(branch->depth + 1)};
    branch->halves = halves;
    return true;
}

/* ---- Widening ---- */

/* Fills in a branch's plan from those of its halves. */
static void plan_widening(sp_bvh_branch *branch)
{
    /* The least that the halves cost between them, for each number of places. */
    float shared_costs[SP_DISK_BVH_WIDTH];
    for (uint32_t places = 1; places <= SP_DISK_BVH_WIDTH; places++) {
        float least = INFINITY;
        uint32_t best = branch->halves && places > 1;
        for (uint32_t first = 1; branch->halves && first < places; first++) {
            float cost =
                branch->halves[0].costs[first - 1] + branch->halves[1].costs[places - first - 1];
            best = cost < least ? first : best;
            least = sp_min(cost, least);
        }
        shared_costs[places - 1] = least;
        branch->shares[places - 1] = (uint8_t)best;
    }

    float area = half_area(sp_box_extent(branch->bounds));
    float as_node = area + shared_costs[SP_DISK_BVH_WIDTH - 1];
    float as_leaf = area * (LEAF_COST + TRIANGLE_COST * (float)branch->count);
    bool leaf = branch->count <= branch->leaf_limit && as_leaf <= as_node;
    float whole = leaf ? as_leaf : as_node;
    branch->effort = whole / sp_max(area, FLT_MIN);
    branch->own_share = leaf ? 0 : branch->shares[SP_DISK_BVH_WIDTH - 1];
    for (uint32_t i = 0; i < SP_DISK_BVH_WIDTH; i++) {
        branch->costs[i] = sp_min(whole, shared_costs[i]);
        if (whole < shared_costs[i])
            branch->shares[i] = 0;
    }
}

/* ---- Whole trees ---- */

static void finish_small_branch(sp_bvh_branch *root, sp_worker *worker)
{
    /* Each branch comes before its halves. */
    sp_bvh_branch **order = SP_NEW(&worker->scratch, sp_bvh_branch *, 2 * (size_t)root->count);
    sp_bvh_branch *spare = NULL;
    size_t count = 0;
    order[count++] = root;
    for (size_t i = 0; i < count; i++) {
        spare = spare ? spare : SP_NEW(&worker->results, sp_bvh_branch, 2);
        if (split(order[i], spare)) {
            order[count++] = &spare[0];
            order[count++] = &spare[1];
            spare = NULL;
        }
    }
    while (count > 0)
        plan_widening(order[--count]);
}

static void split_job(void *context, size_t index, sp_worker *worker)
{
    sp_bvh_branch *branch = ((sp_bvh_branch **)context)[index];
    if (branch->count <= JOB_ITEMS)
        finish_small_branch(branch, worker);
    else
        split(branch, SP_NEW(&worker->results, sp_bvh_branch, 2));
}

void sp_bvh_split(sp_build *build, sp_arena *arena, sp_bvh_branch *roots, size_t root_count)
{
    SP_LIST(sp_bvh_branch *) queue = {0};
    for (size_t i = 0; i < root_count; i++)
        if (roots[i].count > 0)
            *SP_PUSH(arena, queue) = &roots[i];

    for (size_t done = 0; done < queue.count;) {
        size_t end = queue.count;
        sp_jobs_run(build, NULL, end - done, split_job, queue.items + done, arena);
        for (; done < end; done++)
            for (int i = 0; i < 2 && queue.items[done]->count > JOB_ITEMS; i++) {
                sp_bvh_branch *half = &queue.items[done]->halves[i];
                *SP_PUSH(arena, queue) = half;
            }
    }
    for (size_t i = queue.count; i-- > 0;)
        if (queue.items[i]->count > JOB_ITEMS)
            plan_widening(queue.items[i]);
}
