/* Welding by position, connected components, and the test for a watertight mesh.
 *
 * A mesh is watertight if every stretch of edge is run as often one way as the other. Each edge
 * adds a signed hash to a bucket, so edges that pair up cancel without being stored. The few in
 * buckets that do not come to zero are then compared by position, which allows T-junctions: a
 * closed mesh has those wherever a triangle without area was dropped. */
#include "tools/scenec/spatial/watertight.h"

#include "tools/common/base/random.h"
#include "tools/common/base/union_find.h"
#include "tools/common/geometry/corners.h"

/* The comparison is quadratic, so a mesh with more unpaired edges than this counts as open. */
#define MAX_UNPAIRED_EDGES 4096

/* Where along an edge it is compared with others. No regular subdivision puts a corner there. */
#define EDGE_SAMPLE 0.38196601f

static uint64_t mix(uint64_t bits)
{
    return sp_random_bits(&(sp_random){bits});
}

sp_topology sp_topology_make(sp_arena *arena, size_t point_limit, size_t triangle_limit)
{
    size_t table_size = 16;
    while (table_size < point_limit + point_limit / 2)
        table_size *= 2;
    return (sp_topology){.points = SP_NEW(arena, sp_vec3, point_limit),
                         .corners = SP_NEW(arena, uint32_t, 3 * triangle_limit),
                         .table = SP_NEW(arena, uint32_t, table_size),
                         .table_mask = table_size - 1};
}

uint32_t sp_topology_add_point(sp_topology *topology, sp_vec3 point)
{
    point = sp_v3_add(point, sp_v3_splat(0)); /* -0 becomes 0 */
    uint32_t bits[3];
    memcpy(bits, &point, sizeof bits);
    size_t at = mix(mix((uint64_t)bits[0] << 32 | bits[1]) + bits[2]) & topology->table_mask;
    for (; topology->table[at]; at = (at + 1) & topology->table_mask)
        if (sp_v3_equal(topology->points[topology->table[at] - 1], point))
            return topology->table[at] - 1;
    topology->points[topology->point_count] = point;
    topology->table[at] = ++topology->point_count;
    return topology->point_count - 1;
}

void sp_topology_add_triangle(sp_topology *topology, const sp_vec3 corners[3])
{
    uint32_t *added = topology->corners + 3 * (size_t)topology->triangle_count++;
    for (int i = 0; i < 3; i++)
        added[i] = sp_topology_add_point(topology, corners[i]);
}

/* ---- Components ---- */

static uint32_t edge_end(const sp_topology *topology, size_t edge)
{
    return topology->corners[sp_corner_turn((uint32_t)edge, 1)];
}

uint32_t *sp_topology_components(const sp_topology *topology, sp_arena *arena)
{
    uint32_t *links = SP_NEW(arena, uint32_t, topology->point_count);
    sp_union_find_init(links, topology->point_count);
    for (size_t edge = 0; edge < 3 * (size_t)topology->triangle_count; edge++)
        sp_union_find_join(links, topology->corners[edge], edge_end(topology, edge));
    for (uint32_t i = 0; i < topology->point_count; i++)
        links[i] = sp_union_find_root(links, i);
    return links;
}

/* ---- Solids ---- */

typedef struct segment {
    sp_vec3 start, span;
} segment;

/* Each point is the bucket of the edges whose lower-numbered end it is. False if too many. */
static bool find_unpaired_edges(const sp_topology *topology, sp_arena *scratch, segment *edges,
                                size_t *count)
{
    uint64_t *buckets = SP_NEW(scratch, uint64_t, topology->point_count);
    size_t edge_count = 3 * (size_t)topology->triangle_count;
    for (size_t edge = 0; edge < edge_count; edge++) {
        uint32_t from = topology->corners[edge];
        uint32_t to = edge_end(topology, edge);
        if (from < to)
            buckets[from] += mix(to);
        else if (to < from)
            buckets[to] -= mix(from);
    }
    for (size_t edge = 0; edge < edge_count; edge++) {
        uint32_t from = topology->corners[edge];
        uint32_t to = edge_end(topology, edge);
        if (from == to || buckets[sp_min_u32(from, to)] == 0)
            continue;
        if (*count == MAX_UNPAIRED_EDGES)
            return false;
        sp_vec3 start = topology->points[from];
        edges[(*count)++] = (segment){start, sp_v3_sub(topology->points[to], start)};
    }
    return true;
}

/* Whether the edges that lie along `edge` at its sample point run equally often each way. */
static bool edge_cancels(const segment *edges, size_t count, segment edge, float rounding)
{
    int balance = 0;
    for (size_t i = 0; i < count; i++) {
        sp_vec3 span = edges[i].span;
        sp_vec3 offset =
            sp_v3_add_scaled(sp_v3_sub(edge.start, edges[i].start), edge.span, EDGE_SAMPLE);
        float along = sp_v3_dot(offset, span) / sp_v3_dot(span, span);
        if (!(along > 0 && along < 1) ||
            sp_v3_distance(offset, sp_v3_scale(span, along)) > rounding)
            continue;
        float longer = sp_max(sp_v3_length(span), sp_v3_length(edge.span));
        if (sp_v3_length(sp_v3_cross(span, edge.span)) <= 2 * rounding * longer)
            balance += sp_v3_dot(span, edge.span) > 0 ? 1 : -1;
    }
    return balance == 0;
}

/* Whether the enclosed volume is more than rounding could give a sheet that has two sides. */
static bool has_volume(const sp_topology *topology, sp_vec3 center, float rounding)
{
    double six_volumes = 0;
    double two_areas = 0;
    for (size_t i = 0; i < topology->triangle_count; i++) {
        sp_vec3 corners[3];
        for (int k = 0; k < 3; k++)
            corners[k] = topology->points[topology->corners[3 * i + (size_t)k]];
        sp_vec3 cross = sp_triangle_cross(corners);
        six_volumes += sp_v3_dot(cross, sp_v3_sub(corners[0], center));
        two_areas += sp_v3_length(cross);
    }
    return six_volumes > two_areas * rounding;
}

bool sp_topology_is_solid(const sp_topology *topology, sp_arena *scratch)
{
    sp_box box = sp_box_empty();
    for (uint32_t i = 0; i < topology->point_count; i++)
        box = sp_box_add_point(box, topology->points[i]);
    float rounding = sp_rounding_within(box);
    if (topology->triangle_count < 4 || !has_volume(topology, sp_box_center(box), rounding))
        return false;

    sp_arena_mark mark = sp_arena_save(scratch);
    size_t room = 3 * (size_t)sp_min_u32(topology->triangle_count, MAX_UNPAIRED_EDGES);
    segment *edges = SP_NEW(scratch, segment, room);
    size_t count = 0;
    bool closed = find_unpaired_edges(topology, scratch, edges, &count);
    for (size_t i = 0; closed && i < count; i++)
        closed = edge_cancels(edges, count, edges[i], rounding);
    sp_arena_rewind(scratch, mark);
    return closed;
}
