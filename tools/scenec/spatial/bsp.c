/* Binary space partitioning (Fuchs, Kedem and Naylor 1980, "On Visible Surface Generation by A
 * Priori Tree Structures"), under a budget of nodes, depth and fragments.
 *
 * Each node tries the planes of a few of its triangles on a sample of the others, and takes the one
 * that splits fewest and balances best. A large set also tries three planes through its middle,
 * without which a convex mesh would give a list and not a tree. Each set may spend its share of the
 * nodes that are left; one that cannot afford to divide becomes an unsorted leaf.
 *
 * Crossing leaves would be cut into many times their number. A bounded tree that runs out of
 * fragments is therefore built again with small triangles left whole: panes of glass stay exact,
 * and leaves are ordered by their centres. */
#include "tools/scenec/spatial/bsp.h"

#include "runtime/core/base/triangle.h"
#include "tools/scenec/spatial/watertight.h"

#define CANDIDATE_COUNT 10u
#define SAMPLE_COUNT 48u
#define LARGE_SET 16u
#define GAP_BINS 64
#define MAX_GAP_IMBALANCE 8u /* the lesser side has over this part of the set */
#define SPLIT_COST 5         /* against 1 for each triangle of imbalance */

/* Cutting a triangle until its fragments are under some area makes about this many for each such
 * area that it has. */
#define CUTS_PER_AREA 4.0

/* Bits. A fragment with neither lies in the plane, and one with both must be split. */
#define BEHIND 1
#define IN_FRONT 2

typedef SP_LIST(sp_fragment) fragment_list;

/* Its fragments are the last `count` of the pending ones. */
typedef struct task {
    size_t count;
    uint32_t parent, side, depth;
} task;

typedef struct builder {
    sp_arena *arena;
    const sp_pack *pack;
    sp_bsp tree;
    fragment_list pending;
    fragment_list sides[2];
    SP_LIST(task) tasks;
    size_t spare_nodes;
    size_t fragment_limit;
    bool hit_fragment_limit;
    bool prefers_gaps;
    double total_area;
    double min_cut_area; /* a smaller fragment is never cut */
} builder;

/* A plane, and the triangle that it came from or SP_NONE. */
typedef struct splitter {
    sp_plane plane;
    uint32_t triangle;
} splitter;

/* Gives each corner's distance from the plane, 0 for one within its thickness. */
static int classify(const builder *b, splitter by, const sp_fragment *fragment, float distances[3])
{
    int sides = 0;
    for (int i = 0; i < 3; i++) {
        float distance = sp_v3_dot(by.plane.normal, fragment->corners[i]) + by.plane.offset;
        bool within = fabsf(distance) <= b->tree.thickness || fragment->triangle == by.triangle;
        distances[i] = within ? 0 : distance;
        sides |= within ? 0 : distance < 0 ? BEHIND : IN_FRONT;
    }
    return sides;
}

/* ---- Choosing a plane ---- */

/* From the whole triangle, since a fragment may be a sliver with a poor normal. */
static splitter triangle_splitter(const builder *b, uint32_t triangle)
{
    sp_vec3 corners[3] = {{0, 0, 0}};
    sp_pack_triangle_corners(b->pack, triangle, corners);
    sp_vec3 normal = sp_triangle_normal(corners);
    if (sp_v3_length(normal) == 0) /* any plane through its line will do */
        normal = sp_v3_perpendicular(sp_v3_normalize(sp_v3_sub(corners[1], corners[0])));
    return (splitter){{normal, -sp_v3_dot(normal, corners[0])}, triangle};
}

/* Through the corner nearest to the mean, which in a regular mesh follows a row of edges. */
static splitter median_splitter(const sp_fragment *set, size_t count, size_t samples, int axis)
{
    double sum = 0;
    for (size_t i = 0; i < samples; i++)
        sum += sp_v3_axis(set[i * count / samples].corners[i % 3], axis);
    float mean = (float)(sum / (double)samples);
    float nearest = FLT_MAX;
    for (size_t i = 0; i < 3 * samples; i++) {
        float at = sp_v3_axis(set[i / 3 * count / samples].corners[i % 3], axis);
        if (fabsf(at - mean) < fabsf(nearest - mean))
            nearest = at;
    }
    float normal[3] = {0};
    normal[axis] = 1;
    return (splitter){{sp_v3_load(normal), -nearest}, SP_NONE};
}

/* The plane along `axis` that runs through empty space and divides the set most evenly. Returns how
 * many fragments are on its lesser side; 0 if there is no such plane. */
static size_t find_gap(const sp_fragment *set, size_t count, sp_box bounds, int axis, splitter *by)
{
    float low = sp_v3_axis(bounds.low, axis);
    float bin_size = sp_v3_axis(sp_box_extent(bounds), axis) / GAP_BINS;
    size_t starts[GAP_BINS] = {0};
    size_t ends[GAP_BINS] = {0};
    for (size_t i = 0; i < count; i++) {
        sp_box box = sp_triangle_box(set[i].corners);
        starts[(int)sp_clamp((sp_v3_axis(box.low, axis) - low) / bin_size, 0, GAP_BINS - 1)]++;
        ends[(int)sp_clamp((sp_v3_axis(box.high, axis) - low) / bin_size, 0, GAP_BINS - 1)]++;
    }
    size_t best = 0;
    size_t started = 0;
    size_t ended = 0;
    for (int bin = 0; bin < GAP_BINS; ended += ends[bin++]) {
        started += starts[bin];
        size_t lesser = ended < count - ended ? ended : count - ended;
        if (started == ended && lesser > best) {
            best = lesser;
            float normal[3] = {0};
            normal[axis] = 1;
            *by = (splitter){{sp_v3_load(normal), -low - ((float)bin + 0.5f) * bin_size}, SP_NONE};
        }
    }
    return best;
}

/* Parts that stand apart are separated before any is divided. A coarse level's triangles, which
 * are filed in the tree uncut, then straddle only planes within their own part. */
static bool choose_gap(const builder *b, const sp_fragment *set, size_t count, splitter *chosen)
{
    sp_box bounds = sp_box_empty();
    for (size_t i = 0; i < count; i++)
        bounds = sp_box_union(bounds, sp_triangle_box(set[i].corners));
    size_t best = 0;
    for (int axis = 0; axis < 3; axis++) {
        splitter by = {0};
        bool is_wide = sp_v3_axis(sp_box_extent(bounds), axis) > 4 * GAP_BINS * b->tree.thickness;
        size_t lesser = is_wide ? find_gap(set, count, bounds, axis, &by) : 0;
        if (lesser > best) {
            best = lesser;
            *chosen = by;
        }
    }
    return best > count / MAX_GAP_IMBALANCE;
}

static int splitter_cost(const builder *b, splitter by, const sp_fragment *set, size_t count,
                         size_t samples)
{
    int tally[4] = {0};
    for (size_t i = 0; i < samples; i++) {
        float distances[3];
        tally[classify(b, by, &set[i * count / samples], distances)]++;
    }
    if (by.triangle == SP_NONE && (!tally[BEHIND] || !tally[IN_FRONT]))
        return INT32_MAX;
    int imbalance = tally[IN_FRONT] - tally[BEHIND];
    return SPLIT_COST * tally[BEHIND | IN_FRONT] + (imbalance < 0 ? -imbalance : imbalance) -
           tally[0];
}

static splitter choose_splitter(const builder *b, const sp_fragment *set, size_t count)
{
    size_t samples = count < SAMPLE_COUNT ? count : SAMPLE_COUNT;
    size_t candidates = count < CANDIDATE_COUNT ? count : CANDIDATE_COUNT;
    splitter best = {0};
    if (b->prefers_gaps && count > LARGE_SET && choose_gap(b, set, count, &best))
        return best;
    int least = INT32_MAX;
    for (size_t i = 0; i < candidates + (count > LARGE_SET ? 3 : 0); i++) {
        splitter tried =
            i < candidates
                ? triangle_splitter(b, set[(2 * i + 1) * count / (2 * candidates)].triangle)
                : median_splitter(set, count, samples, (int)(i - candidates));
        int cost = splitter_cost(b, tried, set, count, samples);
        if (cost < least) {
            least = cost;
            best = tried;
        }
    }
    return best;
}

/* ---- Dividing ---- */

/* Adds the part of `fragment` that is on one side, as one or two triangles. */
static void add_side(builder *b, const sp_fragment *fragment, const float distances[3], int side)
{
    sp_vec3 polygon[4];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        if (side ? distances[i] >= 0 : distances[i] <= 0)
            polygon[count++] = fragment->corners[i];
        /* Always from behind, so that both triangles at an edge get the very same point. */
        int from = distances[i] < 0 ? i : next;
        int to = i + next - from;
        if (distances[from] < 0 && distances[to] > 0)
            polygon[count++] = sp_v3_lerp(fragment->corners[from], fragment->corners[to],
                                          distances[from] / (distances[from] - distances[to]));
    }
    for (int i = 2; i < count; i++)
        *SP_PUSH(b->arena, b->sides[side]) = (sp_fragment){
            {polygon[0], polygon[i - 1], polygon[i]}, fragment->triangle, fragment->uncut};
}

static double area_of(const sp_fragment *fragment)
{
    return sp_v3_length(sp_triangle_cross(fragment->corners)) / 2;
}

/* Fills `sides`, and adds what lies in the plane to the tree. */
static void divide(builder *b, splitter by, const sp_fragment *set, size_t count)
{
    b->sides[0].count = 0;
    b->sides[1].count = 0;
    for (size_t i = 0; i < count; i++) {
        float distances[3];
        int sides = classify(b, by, &set[i], distances);
        if (sides == (BEHIND | IN_FRONT) && area_of(&set[i]) < b->min_cut_area) {
            fragment_list *side = &b->sides[distances[0] + distances[1] + distances[2] > 0];
            *SP_PUSH(b->arena, *side) = set[i];
            side->items[side->count - 1].uncut = true;
            continue;
        }
        if (sides == 0)
            *SP_PUSH(b->arena, b->tree.fragments) = set[i];
        if (sides & BEHIND)
            add_side(b, &set[i], distances, 0);
        if (sides & IN_FRONT)
            add_side(b, &set[i], distances, 1);
    }
}

static bool can_afford_children(builder *b, task job)
{
    size_t wanted = (size_t)(b->sides[0].count > 0) + (size_t)(b->sides[1].count > 0);
    size_t fragment_count = b->tree.fragments.count + b->pending.count - job.count +
                            b->sides[0].count + b->sides[1].count;
    if (wanted == 0)
        return true;
    b->hit_fragment_limit |= fragment_count > b->fragment_limit;
    return job.depth + 1 < SP_DISK_MAX_BSP_DEPTH && fragment_count <= b->fragment_limit &&
           wanted * b->pending.count <= b->spare_nodes * job.count;
}

static void build_node(builder *b, task job)
{
    const sp_fragment *set = b->pending.items + b->pending.count - job.count;
    uint32_t index = (uint32_t)b->tree.nodes.count;
    sp_bsp_node node = {.child = {SP_NONE, SP_NONE},
                        .parent = job.parent,
                        .first_fragment = (uint32_t)b->tree.fragments.count};
    splitter by = choose_splitter(b, set, job.count);
    divide(b, by, set, job.count);

    bool divided = can_afford_children(b, job);
    if (divided) {
        node.plane = by.plane;
        for (size_t i = node.first_fragment; i < b->tree.fragments.count; i++)
            b->tree.unsorted_count += b->tree.fragments.items[i].uncut;
    } else {
        b->tree.fragments.count = node.first_fragment;
        memcpy(SP_EXTEND(b->arena, b->tree.fragments, job.count), set, job.count * sizeof *set);
        b->tree.unsorted_count += job.count;
    }
    b->pending.count -= job.count;
    for (uint32_t side = 0; divided && side < 2; side++) {
        size_t count = b->sides[side].count;
        if (count == 0)
            continue;
        memcpy(SP_EXTEND(b->arena, b->pending, count), b->sides[side].items, count * sizeof *set);
        *SP_PUSH(b->arena, b->tasks) = (task){count, index, side, job.depth + 1};
        b->spare_nodes--;
    }

    node.fragment_count = (uint32_t)b->tree.fragments.count - node.first_fragment;
    *SP_PUSH(b->arena, b->tree.nodes) = node;
    if (job.parent != SP_NONE)
        b->tree.nodes.items[job.parent].child[job.side] = index;
}

/* `b` has its limits, and nothing else yet. */
static void build_tree(builder *b, const uint32_t *triangles, uint32_t count, uint32_t node_limit)
{
    b->spare_nodes = node_limit ? node_limit - 1 : 0;
    sp_fragment *whole = SP_EXTEND(b->arena, b->pending, count);
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < count; i++) {
        whole[i] = (sp_fragment){.triangle = triangles[i]};
        sp_pack_triangle_corners(b->pack, triangles[i], whole[i].corners);
        bounds = sp_box_union(bounds, sp_triangle_box(whole[i].corners));
        b->total_area += area_of(&whole[i]);
    }
    b->tree.thickness = sp_rounding_within(bounds);

    build_node(b, (task){.count = count, .parent = SP_NONE});
    while (b->tasks.count)
        build_node(b, b->tasks.items[--b->tasks.count]);
}

sp_bsp sp_bsp_build(sp_arena *arena, const sp_pack *pack, const uint32_t *triangles, uint32_t count,
                    uint32_t node_limit)
{
    builder b = {
        .arena = arena, .pack = pack, .fragment_limit = 2 * (size_t)count + 4 * (size_t)node_limit};
    build_tree(&b, triangles, count, node_limit);
    return b.tree;
}

sp_bsp sp_bsp_build_bounded(sp_arena *arena, const sp_pack *pack, const uint32_t *triangles,
                            uint32_t count, uint32_t node_limit, size_t cut_limit)
{
    builder exact = {
        .arena = arena, .pack = pack, .fragment_limit = count + cut_limit, .prefers_gaps = true};
    builder rough = exact;
    build_tree(&exact, triangles, count, node_limit);
    if (!exact.hit_fragment_limit)
        return exact.tree;
    rough.min_cut_area = CUTS_PER_AREA * exact.total_area / (double)(cut_limit + 1);
    build_tree(&rough, triangles, count, node_limit);
    return rough.tree;
}
