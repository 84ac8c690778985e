/* Finds the boundary edges and convex edges of a triangle soup, and which parts of them are
 * exposed.
 *
 * Edges are matched by position, which only saves work: an edge with no match is taken for a
 * boundary, and the rays that go round it find whatever continues the surface there. So
 * T-junctions, overlaps and unwelded seams give the same result as a clean mesh. */
#include "tools/pvsgen/rims.h"

#include "runtime/core/base/polygon.h"
#include "runtime/core/base/radix_sort.h"
#include "runtime/core/base/triangle.h"
#include "tools/common/base/sort.h"

#include <stdlib.h>

/* The sine of the least bend that makes a rim. It is above the rounding of a flat face's normals.
 */
#define MIN_BEND 0.002f

/* Only a heap of duplicates has more edges in one place, and a few of those will do. */
#define MAX_TWINS 8u

/* Of a coordinate: a clearance below this would be lost in rounding. */
#define MIN_RELATIVE_CLEARANCE (4 * FLT_EPSILON)

/* In clearances: how far along each side the way round a rim must be clear, and the radius within
 * which all of that way lies. */
#define SIDE_LENGTH 2.0f
#define WAY_RADIUS 1.5f

#define MAX_CONTACTS 4096u

/* Edge k of a face runs from corner k to the next, and is numbered 3 * face + k. A half-edge is an
 * edge as seen from one side of its face: twice its number, plus one for the back. */
typedef struct sp_rim_record {
    uint32_t near, far; /* half-edges; `far` is SP_NONE where the surface ends */
    bool is_two_way;
} sp_rim_record;

typedef struct half_edge {
    sp_vec3 start, end, normal;
} half_edge;

static half_edge load_half_edge(const sp_vis_face *faces, uint32_t index)
{
    const sp_vec3 *corners = faces[index / 6].corners;
    sp_vec3 first = corners[index / 2 % 3];
    sp_vec3 second = corners[(index / 2 + 1) % 3];
    sp_vec3 normal = sp_triangle_normal(corners);
    return index % 2 ? (half_edge){second, first, sp_v3_negate(normal)}
                     : (half_edge){first, second, normal};
}

/* ---- Finding rims ---- */

static uint32_t hash_of_point(sp_vec3 point)
{
    point = sp_v3_add(point, sp_v3_splat(0)); /* makes the two zeros one */
    return sp_checksum(&point, sizeof point);
}

/* The edges of the blocking faces, sorted by a hash of their ends. */
static sp_sort_pair *sort_edges(const sp_vis_faces *scene, sp_arena *arena)
{
    const sp_vis_face *faces = scene->list.items;
    sp_sort_pair *edges = SP_NEW(arena, sp_sort_pair, 3 * (size_t)scene->blocker_count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->list.count; i++) {
        if (!(faces[i].flags & SP_VIS_FACE_BLOCKS))
            continue;
        uint32_t hashes[3];
        for (uint32_t k = 0; k < 3; k++)
            hashes[k] = hash_of_point(faces[i].corners[k]) + faces[i].door;
        for (uint32_t k = 0; k < 3; k++)
            edges[count++] = (sp_sort_pair){hashes[k] + hashes[(k + 1) % 3], 3 * i + k};
    }
    sp_sort_pairs(edges, SP_NEW(arena, sp_sort_pair, count), count);
    return edges;
}

/* Rises with the angle by which the surface turns away at an edge: from -2, where it folds forward,
 * through 0, where it is flat, to 2, where it folds back or ends. */
static float bend_between(const half_edge *near, sp_vec3 far_normal)
{
    sp_vec3 along = sp_v3_normalize(sp_v3_sub(near->end, near->start));
    float sine = sp_v3_dot(far_normal, sp_v3_cross(along, near->normal));
    if (sp_v3_dot(far_normal, near->normal) >= 0)
        return sine;
    return sine > -MIN_BEND ? 2 - fabsf(sine) : -2 - sine;
}

/* Adds the rims among some half-edges that share a hash. Each is continued by the first of the
 * others that is met in turning round the edge from its front. */
static void add_rims(sp_rims *rims, const uint32_t *indices, uint32_t count, sp_arena *arena)
{
    half_edge edges[2 * MAX_TWINS];
    uint32_t next[2 * MAX_TWINS];
    float bends[2 * MAX_TWINS];
    for (uint32_t i = 0; i < count; i++)
        edges[i] = load_half_edge(rims->faces->list.items, indices[i]);
    for (uint32_t i = 0; i < count; i++) {
        next[i] = SP_NONE;
        bends[i] = INFINITY;
        for (uint32_t k = 0; k < count; k++) {
            if (!sp_v3_equal(edges[k].start, edges[i].end) ||
                !sp_v3_equal(edges[k].end, edges[i].start) ||
                sp_v3_equal(edges[k].normal, sp_v3_splat(0)))
                continue;
            float bend = bend_between(&edges[i], edges[k].normal);
            if (bend < bends[i]) {
                bends[i] = bend;
                next[i] = k;
            }
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        bool is_two_way = next[i] != SP_NONE && next[next[i]] == i;
        if (bends[i] < MIN_BEND || sp_v3_equal(edges[i].normal, sp_v3_splat(0)) ||
            (is_two_way && next[i] < i))
            continue;
        *SP_PUSH(arena, rims->list) = (sp_rim_record){
            indices[i], next[i] == SP_NONE ? SP_NONE : indices[next[i]], is_two_way};
        rims->length += sp_v3_distance(edges[i].start, edges[i].end);
    }
}

sp_rims sp_rims_find(const sp_vis_faces *faces, sp_arena *arena)
{
    sp_rims rims = {.faces = faces};
    sp_arena scratch = {.policy = arena->policy};
    const sp_sort_pair *edges = sort_edges(faces, &scratch);
    uint32_t edge_count = 3 * faces->blocker_count;
    for (uint32_t end = 0; end < edge_count;) {
        uint32_t indices[2 * MAX_TWINS];
        uint32_t count = 0;
        for (uint32_t first = end; end < edge_count && edges[end].key == edges[first].key; end++) {
            if (end - first >= MAX_TWINS)
                continue;
            indices[count++] = 2 * edges[end].value;
            if (faces->list.items[edges[end].value / 3].flags & SP_VIS_FACE_TWO_SIDED)
                indices[count++] = 2 * edges[end].value + 1;
        }
        add_rims(&rims, indices, count, &scratch);
    }

    /* In the faces' order, neighbours in the list are mostly neighbours in space. */
    uint32_t count = (uint32_t)rims.list.count;
    sp_sort_pair *order = SP_NEW(&scratch, sp_sort_pair, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (sp_sort_pair){rims.list.items[i].near, i};
    sp_sort_pairs(order, SP_NEW(&scratch, sp_sort_pair, count), count);
    sp_rim_record *records = SP_NEW(arena, sp_rim_record, count);
    for (uint32_t i = 0; i < count; i++)
        records[i] = rims.list.items[order[i].value];
    rims.list.items = records;
    rims.list.capacity = count;
    sp_arena_free(&scratch);
    return rims;
}

sp_rim sp_rims_get(const sp_rims *rims, size_t index)
{
    const sp_vis_face *faces = rims->faces->list.items;
    const sp_rim_record *record = &rims->list.items[index];
    half_edge near = load_half_edge(faces, record->near);
    sp_vec3 far_normal = record->far == SP_NONE ? sp_v3_negate(near.normal)
                                                : load_half_edge(faces, record->far).normal;
    return (sp_rim){near.start,
                    near.end,
                    {near.normal, far_normal},
                    record->is_two_way,
                    faces[record->near / 6].door != SP_NONE};
}

/* ---- Rays ---- */

sp_gap_tracer sp_gap_tracer_make(const sp_pack *pack, const sp_rim *rim, float gap)
{
    float farthest = sp_v3_largest(sp_v3_max(sp_v3_abs(rim->start), sp_v3_abs(rim->end)));
    float clearance = sp_max(SP_CLEARANCE_PER_GAP * gap, MIN_RELATIVE_CLEARANCE * farthest);
    return (sp_gap_tracer){pack, NULL, clearance, SP_NONE, false};
}

bool sp_gap_trace(sp_gap_tracer *tracer, sp_ray ray, uint32_t flags, sp_hit *hit)
{
    sp_query_options options = sp_blocker_query(tracer->state, 0);
    options.flags = flags & ~SP_QUERY_AS_DRAWN;
    if (sp_raycast(tracer->pack, &ray, &options, hit) != SP_OK || hit->triangle == SP_NONE)
        return false;
    if (hit->back && !(hit->traits & SP_TRAIT_TWO_SIDED)) {
        tracer->met_back = true;
        options.flags = flags;
        if ((flags & SP_QUERY_AS_DRAWN) &&
            (sp_raycast(tracer->pack, &ray, &options, hit) != SP_OK || hit->triangle == SP_NONE))
            return false;
    }
    const sp_disk_instance *placed = SP_AT(tracer->pack, INSTANCES, hit->instance);
    if (placed && tracer->door == SP_NONE)
        tracer->door = placed->door;
    return true;
}

/* ---- Where a rim is touched ---- */

static int compare_floats(const void *left, const void *right)
{
    return SP_COMPARE(*(const float *)left, *(const float *)right);
}

/* Adds the ends of the part of a triangle that lies within a square tube round the rim. */
static void add_breaks(const sp_gap_tracer *tracer, const sp_rim *rim, const sp_hit *hit,
                       sp_arena *arena, sp_rim_breaks *breaks)
{
    const sp_disk_instance *placed = SP_AT(tracer->pack, INSTANCES, hit->instance);
    sp_polygon polygon = {.count = 3};
    if (!placed || !sp_pack_triangle_corners(tracer->pack, hit->triangle, polygon.corners))
        return;
    sp_transform transform = sp_transform_load(placed->transform);
    bool has_end[2] = {false, false};
    for (int i = 0; i < 3; i++) {
        sp_vec3 corner = sp_transform_point(&transform, polygon.corners[i]);
        has_end[0] |= sp_v3_equal(corner, rim->start);
        has_end[1] |= sp_v3_equal(corner, rim->end);
        polygon.corners[i] = sp_v3_sub(corner, rim->start);
    }
    if (has_end[0] && has_end[1])
        return;

    sp_vec3 span = sp_v3_sub(rim->end, rim->start);
    const sp_vec3 across[2] = {rim->normals[0],
                               sp_v3_normalize(sp_v3_cross(span, rim->normals[0]))};
    for (int i = 0; i < 4; i++) {
        sp_vec3 normal = sp_v3_scale(across[i / 2], i % 2 ? 1 : -1);
        sp_polygon_clip(&polygon, (sp_plane){normal, 1.01f * tracer->clearance});
    }
    float ends[2] = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < polygon.count; i++) {
        float share = sp_v3_dot(polygon.corners[i], span) / sp_v3_dot(span, span);
        ends[0] = sp_min(ends[0], share);
        ends[1] = sp_max(ends[1], share);
    }
    for (int i = 0; i < 2; i++)
        if (ends[i] > 0 && ends[i] < 1)
            *SP_PUSH(arena, *breaks) = ends[i];
}

sp_rim_breaks sp_rim_find_breaks(const sp_gap_tracer *tracer, const sp_rim *rim, sp_arena *arena)
{
    sp_rim_breaks breaks = {0};
    *SP_PUSH(arena, breaks) = 0;
    *SP_PUSH(arena, breaks) = 1;

    /* The capsule stops short of the ends, to leave out most of the triangles that meet there. */
    float radius = WAY_RADIUS * tracer->clearance;
    float inset = 1.25f * radius / sp_v3_distance(rim->start, rim->end);
    if (!(inset < 0.5f))
        return breaks;
    sp_shape capsule = sp_shape_capsule(sp_v3_lerp(rim->start, rim->end, inset),
                                        sp_v3_lerp(rim->end, rim->start, inset), radius);
    sp_query_options options = sp_blocker_query(NULL, 0);
    sp_contact few[32];
    sp_contact *contacts = few;
    uint32_t count = 0;
    if (sp_overlap(tracer->pack, &capsule, &options, few, SP_LENGTH(few), &count) == SP_ERR_FULL) {
        uint32_t capacity = sp_min_u32(count, MAX_CONTACTS);
        contacts = SP_NEW(arena, sp_contact, capacity);
        sp_overlap(tracer->pack, &capsule, &options, contacts, capacity, &count);
        count = sp_min_u32(count, capacity);
    }
    for (uint32_t i = 0; i < count; i++)
        add_breaks(tracer, rim, &contacts[i].hit, arena, &breaks);
    sp_sort(breaks.items, breaks.count, sizeof *breaks.items, compare_floats);
    return breaks;
}

/* ---- Going round ---- */

/* The two points lie on a polygon round the rim whose sides keep a clearance from it. */
static void place_sides(sp_vec3 point, sp_vec3 along, const sp_vec3 normals[2], float clearance,
                        sp_rim_side sides[2])
{
    float cosine = sp_clamp(sp_v3_dot(normals[0], normals[1]), -1, 1);
    float quarter_tangent = sqrtf((1 - cosine) / 2) / (1 + sqrtf((1 + cosine) / 2));
    for (int i = 0; i < 2; i++) {
        sp_vec3 inward = i == 0 ? sp_v3_cross(normals[0], along) : sp_v3_cross(along, normals[1]);
        sp_vec3 offset = sp_v3_add_scaled(normals[i], inward, -quarter_tangent);
        sides[i] = (sp_rim_side){sp_v3_add_scaled(point, offset, clearance), normals[i], inward};
    }
}

/* The number of the first of the way's three legs that is blocked, or 3. */
static int first_blocked_leg(sp_gap_tracer *tracer, const sp_rim_side sides[2], sp_hit *hit)
{
    float length = SIDE_LENGTH * tracer->clearance;
    const sp_vec3 way[4] = {sp_v3_add_scaled(sides[0].point, sides[0].inward, length),
                            sides[0].point, sides[1].point,
                            sp_v3_add_scaled(sides[1].point, sides[1].inward, length)};
    int leg = 0;
    while (leg < 3 &&
           !sp_gap_trace(tracer, (sp_ray){way[leg], sp_v3_sub(way[leg + 1], way[leg]), 1, 0},
                         SP_QUERY_AS_DRAWN, hit))
        leg++;
    return leg;
}

bool sp_rim_go_round(sp_gap_tracer *tracer, const sp_rim *rim, float share, sp_rim_side sides[2])
{
    sp_vec3 point = sp_v3_lerp(rim->start, rim->end, share);
    sp_vec3 along = sp_v3_normalize(sp_v3_sub(rim->end, rim->start));
    sp_vec3 normals[2] = {rim->normals[0], rim->normals[1]};
    place_sides(point, along, normals, tracer->clearance, sides);
    sp_hit hit;
    int leg = first_blocked_leg(tracer, sides, &hit);
    if (leg == 0 || leg == 3)
        return leg == 3;

    /* What blocks the way may be the true far side of a corner that is not welded. */
    sp_vec3 met = hit.back ? sp_v3_negate(hit.normal) : hit.normal;
    normals[1] = sp_v3_normalize(sp_v3_add_scaled(met, along, -sp_v3_dot(met, along)));
    if (sp_v3_dot(normals[1], sides[0].inward) > -MIN_BEND)
        return false;
    place_sides(point, along, normals, tracer->clearance, sides);
    return first_blocked_leg(tracer, sides, &hit) == 3;
}
