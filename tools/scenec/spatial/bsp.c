/* Binary space partitioning (Fuchs, Kedem and Naylor 1980, "On Visible Surface Generation by A
 * Priori Tree Structures"), under a budget of nodes, depth and fragments.
 *
 * Each node tries the planes of a few of its triangles on a sample of the others, and takes the one
 * that splits fewest and balances best. A large set also tries three planes through its middle,
 * without which a convex mesh would give a list and not a tree. Each set may spend its share of the
 * nodes that are left; one that cannot afford to divide becomes an unsorted leaf. */
#include "tools/scenec/spatial/bsp.h"

#include "runtime/core/base/triangle.h"
#include "tools/scenec/spatial/watertight.h"

#define CANDIDATE_COUNT 10u
#define SAMPLE_COUNT 48u
#define LARGE_SET 16u
#define SPLIT_COST 5 /* against 1 for each triangle of imbalance */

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
        *SP_PUSH(b->arena, b->sides[side]) =
            (sp_fragment){{polygon[0], polygon[i - 1], polygon[i]}, fragment->triangle};
}

/* Fills `sides`, and adds what lies in the plane to the tree. */
static void divide(builder *b, splitter by, const sp_fragment *set, size_t count)
{
    b->sides[0].count = 0;
    b->sides[1].count = 0;
    for (size_t i = 0; i < count; i++) {
        float distances[3];
        int sides = classify(b, by, &set[i], distances);
        if (sides == 0)
            *SP_PUSH(b->arena, b->tree.fragments) = set[i];
        if (sides & BEHIND)
            add_side(b, &set[i], distances, 0);
        if (sides & IN_FRONT)
            add_side(b, &set[i], distances, 1);
    }
}

static bool can_afford_children(const builder *b, task job)
{
    size_t wanted = (size_t)(b->sides[0].count > 0) + (size_t)(b->sides[1].count > 0);
    size_t fragment_count = b->tree.fragments.count + b->pending.count - job.count +
                            b->sides[0].count + b->sides[1].count;
    return wanted == 0 ||
           (job.depth + 1 < SP_DISK_MAX_BSP_DEPTH && fragment_count <= b->fragment_limit &&
            wanted * b->pending.count <= b->spare_nodes * job.count);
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

sp_bsp sp_bsp_build(sp_arena *arena, const sp_pack *pack, const uint32_t *triangles, uint32_t count,
                    uint32_t node_limit)
{
    builder b = {.arena = arena,
                 .pack = pack,
                 .spare_nodes = node_limit ? node_limit - 1 : 0,
                 .fragment_limit = 2 * (size_t)count + 4 * (size_t)node_limit};
    sp_fragment *whole = SP_EXTEND(arena, b.pending, count);
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < count; i++) {
        whole[i].triangle = triangles[i];
        sp_pack_triangle_corners(pack, triangles[i], whole[i].corners);
        bounds = sp_box_union(bounds, sp_triangle_box(whole[i].corners));
    }
    b.tree.thickness = sp_rounding_within(bounds);

    build_node(&b, (task){.count = count, .parent = SP_NONE});
    while (b.tasks.count)
        build_node(&b, b.tasks.items[--b.tasks.count]);
    return b.tree;
}
