/* Spatial splits (Stich, Friedrich and Dietrich, "Spatial Splits in Bounding Volume Hierarchies",
 * 2009): chopped binning to choose a plane, and reference unsplitting where a cut does not pay.
 *
 * The boxes of a triangle's references always cover it. Bins only estimate costs, and are clipped
 * in floats; the references themselves are clipped in doubles and rounded outward. */
#include "tools/scenec/bvh/tree.h"

/* A spatial split must cost less than this share of the best object split. Its estimate is the more
 * hopeful, since it leaves fewer choices further down. */
#define MAX_COST_RATIO 0.95f

/* Equal slices of a node's bounds along each axis. */
typedef struct space_grid {
    sp_simd4 low, step, scale;
    int bin_count;
} space_grid;

static space_grid slice_node(const sp_bvh_node *node)
{
    space_grid grid = {.low = node->bounds.low,
                       .bin_count = (int)sp_min_u32(SP_BVH_MAX_BINS, 4 + node->count / 4)};
    grid.step = (node->bounds.high - node->bounds.low) / (float)grid.bin_count;
    for (int axis = 0; axis < 3; axis++)
        grid.scale[axis] = grid.step[axis] >= FLT_MIN ? 1 / grid.step[axis] : 0;
    return grid;
}

static float plane_before(const space_grid *grid, int axis, int bin)
{
    return grid->low[axis] + grid->step[axis] * (float)bin;
}

/* ---- Choosing a plane ---- */

static void order_corners(sp_simd4 *a, sp_simd4 *b, int axis)
{
    sp_simd4_ints swap = sp_simd4_splat((*a)[axis]) > (*b)[axis];
    sp_simd4 lower = sp_simd4_select(swap, *b, *a);
    *b = sp_simd4_select(swap, *a, *b);
    *a = lower;
}

static sp_simd4 edge_at_plane(sp_simd4 from, sp_simd4 to, int axis, float plane)
{
    return from + (to - from) * sp_clamp((plane - from[axis]) / (to[axis] - from[axis]), 0, 1);
}

/* Adds the parts of a triangle within `box` to the bins from `first` to `last`. */
static void chop_triangle(const space_grid *grid, const sp_simd4 corners[3], sp_bvh_box box,
                          int axis, int first, int last, sp_bvh_bins *bins)
{
    sp_simd4 low = corners[0];
    sp_simd4 middle = corners[1];
    sp_simd4 high = corners[2];
    order_corners(&low, &middle, axis);
    order_corners(&middle, &high, axis);
    order_corners(&low, &middle, axis);
    sp_bvh_box slice = {low, low};
    float start = -INFINITY;
    for (int bin = first; bin <= last; bin++) {
        float end = bin < last ? plane_before(grid, axis, bin + 1) : INFINITY;
        sp_simd4 a = edge_at_plane(low, high, axis, end);
        sp_simd4 b = end < middle[axis] ? edge_at_plane(low, middle, axis, end)
                                        : edge_at_plane(middle, high, axis, end);
        sp_bvh_box section = {sp_simd4_min(a, b), sp_simd4_max(a, b)};
        slice = sp_bvh_box_union(slice, section);
        if (start <= middle[axis] && middle[axis] <= end)
            slice = sp_bvh_box_union(slice, (sp_bvh_box){middle, middle});
        slice = sp_bvh_box_intersection(slice, box);
        if (!sp_bvh_box_is_empty(slice))
            bins->boxes[bin] = sp_bvh_box_union(bins->boxes[bin], slice);
        slice = section;
        start = end;
    }
}

static void bin_reference(const sp_bvh_input *input, const space_grid *grid,
                          const sp_bvh_reference *reference, sp_bvh_bins bins[3])
{
    /* In bins. A box that only touches a plane, as those of a regular grid do, is not cut there. */
    const float touching = 1e-3f;
    sp_bvh_box box = sp_bvh_reference_box(reference);
    sp_simd4 top = sp_simd4_splat((float)grid->bin_count - 1);
    sp_simd4 from = sp_simd4_min((box.low - grid->low) * grid->scale + touching, top);
    sp_simd4 to = sp_simd4_min((box.high - grid->low) * grid->scale - touching, top);
    sp_simd4_ints first = __builtin_convertvector(from, sp_simd4_ints);
    sp_simd4_ints last = __builtin_convertvector(sp_simd4_max(to, from), sp_simd4_ints);
    sp_simd4 corners[3] = {0};
    if (sp_simd4_bits(first != last))
        for (int i = 0; i < 3; i++) {
            const float *xyz = sp_bvh_corner(input, reference->index, i);
            corners[i] = (sp_simd4){xyz[0], xyz[1], xyz[2], 0};
        }
    for (int axis = 0; axis < 3; axis++) {
        bins[axis].entries[first[axis]]++;
        bins[axis].exits[last[axis]]++;
        if (first[axis] == last[axis])
            bins[axis].boxes[first[axis]] = sp_bvh_box_union(bins[axis].boxes[first[axis]], box);
        else
            chop_triangle(grid, corners, box, axis, first[axis], last[axis], &bins[axis]);
    }
}

static sp_bvh_split find_spatial_split(const sp_bvh_input *input, const sp_bvh_node *node,
                                       const space_grid *grid)
{
    sp_bvh_bins bins[3];
    for (int axis = 0; axis < 3; axis++)
        for (int bin = 0; bin < grid->bin_count; bin++) {
            bins[axis].boxes[bin] = sp_bvh_box_empty();
            bins[axis].entries[bin] = bins[axis].exits[bin] = 0;
        }
    for (uint32_t i = 0; i < node->count; i++)
        bin_reference(input, grid, &node->references[i], bins);
    sp_bvh_split best = {.cost = INFINITY};
    for (int axis = 0; axis < 3; axis++)
        sp_bvh_sweep_bins(node, &bins[axis], grid->bin_count, axis, &best);
    return best;
}

/* ---- Cutting references ---- */

/* A box of floats around the point where an edge crosses a plane. */
static sp_bvh_box edge_crossing(const float *from, const float *to, int axis, float plane)
{
    double share = ((double)plane - from[axis]) / ((double)to[axis] - from[axis]);
    sp_bvh_box box = {{0}, {0}};
    for (int i = 0; i < 3; i++) {
        double exact = i == axis ? plane : from[i] + ((double)to[i] - from[i]) * share;
        float nearest = (float)exact;
        box.low[i] = nearest > exact ? nextafterf(nearest, -INFINITY) : nearest;
        box.high[i] = nearest < exact ? nextafterf(nearest, INFINITY) : nearest;
    }
    return box;
}

/* The boxes of a reference's parts on each side of a plane. One may be empty. */
static void clip_reference(const sp_bvh_input *input, const sp_bvh_reference *reference, int axis,
                           float plane, sp_bvh_box parts[2])
{
    parts[0] = parts[1] = sp_bvh_box_empty();
    for (int i = 0; i < 3; i++) {
        const float *from = sp_bvh_corner(input, reference->index, i);
        const float *to = sp_bvh_corner(input, reference->index, (i + 1) % 3);
        const sp_simd4 corner = {from[0], from[1], from[2], 0};
        const bool sides[2] = {from[axis] <= plane, from[axis] >= plane};
        bool crosses = sp_min(from[axis], to[axis]) < plane && plane < sp_max(from[axis], to[axis]);
        sp_bvh_box crossing = crosses ? edge_crossing(from, to, axis, plane) : sp_bvh_box_empty();
        for (int side = 0; side < 2; side++) {
            parts[side] = sp_bvh_box_union(parts[side], crossing);
            if (sides[side])
                parts[side] = sp_bvh_box_union(parts[side], (sp_bvh_box){corner, corner});
        }
    }
    for (int side = 0; side < 2; side++)
        parts[side] = sp_bvh_box_intersection(parts[side], sp_bvh_reference_box(reference));
}

static sp_bvh_reference piece_of(const sp_bvh_reference *whole, sp_bvh_box box, uint32_t max_pieces)
{
    sp_box narrow = sp_bvh_box_narrow(box);
    return (sp_bvh_reference){narrow.low, whole->index, narrow.high, max_pieces};
}

/* What it adds to the cost of a split to give one side a reference whole, rather than cut it. */
static float cost_of_unsplitting(const sp_bvh_split *split, sp_bvh_box box, int side)
{
    float growth = sp_bvh_box_area(sp_bvh_box_union(split->boxes[side], box)) -
                   sp_bvh_box_area(split->boxes[side]);
    return growth * (float)split->counts[side] - sp_bvh_box_area(split->boxes[!side]);
}

/* Gives the side of a reference that crosses the plane. If it is cut, it keeps the first side's
 * part, and the other part is added after the node's `*total` references. */
static int place_straddler(const sp_bvh_input *input, sp_bvh_node *node, sp_bvh_split *split,
                           float plane, sp_bvh_reference *reference, uint32_t *total)
{
    sp_bvh_box box = sp_bvh_reference_box(reference);
    const float costs[2] = {cost_of_unsplitting(split, box, 0), cost_of_unsplitting(split, box, 1)};
    int side = costs[1] < costs[0];
    if (costs[side] > node->split_price && reference->max_pieces > 1 &&
        *total < node->count + node->spare) {
        sp_bvh_box parts[2];
        clip_reference(input, reference, split->axis, plane, parts);
        if (sp_bvh_box_is_empty(parts[0]) || sp_bvh_box_is_empty(parts[1]))
            return sp_bvh_box_is_empty(parts[0]);
        uint32_t half = reference->max_pieces / 2;
        node->references[(*total)++] = piece_of(reference, parts[1], half);
        *reference = piece_of(reference, parts[0], half);
        return 0;
    }
    split->boxes[side] = sp_bvh_box_union(split->boxes[side], box);
    split->counts[!side] -= split->counts[!side] > 1;
    return side;
}

bool sp_bvh_split_space(const sp_bvh_input *input, sp_bvh_node *node, float rival,
                        uint32_t counts[2])
{
    space_grid grid = slice_node(node);
    sp_bvh_split split = find_spatial_split(input, node, &grid);
    if (!(split.cost < rival * MAX_COST_RATIO))
        return false;
    float plane = plane_before(&grid, split.axis, split.bin);
    sp_bvh_reference *references = node->references;
    uint32_t middle = 0;
    uint32_t total = node->count;
    for (uint32_t i = 0; i < node->count; i++) {
        sp_bvh_reference reference = references[i];
        int side = sp_v3_axis(reference.low, split.axis) >= plane;
        if (!side && sp_v3_axis(reference.high, split.axis) > plane)
            side = place_straddler(input, node, &split, plane, &reference, &total);
        references[i] = references[middle];
        references[middle] = reference;
        middle += !side;
    }
    if (middle == 0 || middle == total)
        return false;
    counts[0] = middle;
    counts[1] = total - middle;
    return true;
}
