/* Vertex-to-corner adjacency, the initial quadrics, and the half-edge collapse itself.
 *
 * Each point heads a linked list of its corners, so the mesh need not be a manifold. Borders and
 * seams get the perpendicular constraint planes of Garland and Heckbert (1997). */
#include "tools/lodgen/adjacency.h"

/* A feature line is a border or a seam. Moving one sideways costs this many times the distance. */
#define BORDER_WEIGHT 2.0f /* an outline shows its largest move, and a quadric gives the mean */
#define PAINT_SEAM_WEIGHT 1.0f
#define LIGHT_SEAM_WEIGHT 0.2f

/* Charts part on a flat face only where the lightmap has cut it, which is mostly under a wall. One
 * side may then be black, and a black line shows when it is well under a pixel wide. */
#define CUT_WEIGHT 6.0f
#define MIN_CUT_COSINE 0.99999f

#define KNIFE_EDGE_COSINE (-0.9f) /* between the normals of faces that meet at under 26 degrees */

static void link_corner(sp_adjacency *adjacency, uint32_t corner, uint32_t point, uint32_t vertex)
{
    adjacency->corners[corner] =
        (sp_adjacency_corner){point, adjacency->points[point].first_corner, vertex};
    adjacency->points[point].first_corner = corner;
    adjacency->points[point].corner_count++;
}

static void unlink_corner(sp_adjacency *adjacency, uint32_t corner)
{
    sp_adjacency_point *point = &adjacency->points[adjacency->corners[corner].point];
    uint32_t *link = &point->first_corner;
    while (*link != corner)
        link = &adjacency->corners[*link].next;
    *link = adjacency->corners[corner].next;
    point->corner_count--;
}

static sp_vec3 corner_position(const sp_adjacency *adjacency, uint32_t corner)
{
    return adjacency->points[adjacency->corners[corner].point].position;
}

static void add_face(sp_adjacency *adjacency, uint32_t triangle)
{
    sp_vec3 corners[3];
    float longest = 0;
    for (uint32_t k = 0; k < 3; k++)
        corners[k] = corner_position(adjacency, 3 * triangle + k);
    for (uint32_t k = 0; k < 3; k++) {
        sp_vec3 edge = sp_v3_sub(corners[k], corners[(k + 1) % 3]);
        longest = sp_max(sp_v3_dot(edge, edge), longest);
    }
    sp_vec3 cross = sp_triangle_cross(corners);
    float area = sp_v3_length(cross);
    if (!(area > SP_SLIVER * longest))
        return;
    adjacency->normals[triangle] = sp_v3_normalize(cross);
    /* Weighing by length rather than area lets small faces keep more of a say. */
    sp_quadric plane = sp_quadric_plane(adjacency->normals[triangle], corners[0], sqrtf(area));
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t point = adjacency->corners[3 * triangle + k].point;
        sp_quadric_add(&adjacency->faces[point], &plane);
        adjacency->points[point].area += area / 6;
    }
}

/* The corner at which the one other triangle on the edge from `corner` starts back along it, or
 * SP_NONE if the edge is not between exactly two triangles that agree about their fronts. Triangles
 * with the same three points, as a sheet and its back have, count as one. */
static uint32_t twin_of(const sp_adjacency *adjacency, uint32_t corner)
{
    uint32_t from = adjacency->corners[corner].point;
    uint32_t to = adjacency->corners[sp_corner_turn(corner, 1)].point;
    bool around_to = adjacency->points[to].corner_count <= adjacency->points[from].corner_count;
    uint32_t other = around_to ? from : to;
    uint32_t twin = SP_NONE;
    uint32_t own_apex = adjacency->corners[sp_corner_turn(corner, 2)].point;
    uint32_t other_apex = SP_NONE;
    for (uint32_t c = adjacency->points[around_to ? to : from].first_corner; c != SP_NONE;
         c = adjacency->corners[c].next) {
        bool ahead = adjacency->corners[sp_corner_turn(c, 1)].point == other;
        bool behind = adjacency->corners[sp_corner_turn(c, 2)].point == other;
        if (!ahead && !behind)
            continue;
        uint32_t apex = adjacency->corners[sp_corner_turn(c, ahead ? 2 : 1)].point;
        if (apex == own_apex)
            continue;
        if (other_apex != SP_NONE && apex != other_apex)
            return SP_NONE;
        other_apex = apex;
        if (around_to ? ahead : behind)
            twin = around_to ? c : sp_corner_turn(c, 2);
    }
    return twin;
}

static bool is_seam(const sp_adjacency *adjacency, uint32_t corner, uint32_t twin,
                    sp_attribute_group group)
{
    const sp_log_vertex *vertices = adjacency->log->vertices.items;
    for (uint32_t end = 0; end < 2; end++) {
        uint32_t ours = adjacency->corners[sp_corner_turn(corner, end)].vertex;
        uint32_t theirs = adjacency->corners[sp_corner_turn(twin, 1 - end)].vertex;
        if (ours != theirs &&
            vertices[ours].sources.of[group] != vertices[theirs].sources.of[group])
            return true;
    }
    return false;
}

/* A crease needs no line, since the planes of its faces hold it in place. A knife edge does. */
static float line_weight(const sp_adjacency *adjacency, uint32_t corner, uint32_t twin)
{
    if (twin == SP_NONE ||
        sp_v3_dot(adjacency->normals[corner / 3], adjacency->normals[twin / 3]) < KNIFE_EDGE_COSINE)
        return BORDER_WEIGHT;
    bool parts_light = is_seam(adjacency, corner, twin, SP_GROUP_LIGHT);
    if (parts_light &&
        sp_v3_dot(adjacency->normals[corner / 3], adjacency->normals[twin / 3]) > MIN_CUT_COSINE)
        return CUT_WEIGHT;
    if (adjacency->log->traits[corner / 3] != adjacency->log->traits[twin / 3] ||
        is_seam(adjacency, corner, twin, SP_GROUP_PAINT))
        return PAINT_SEAM_WEIGHT;
    return parts_light ? LIGHT_SEAM_WEIGHT : 0;
}

static void add_to_lines(sp_adjacency *adjacency, uint32_t point, const sp_quadric *planes)
{
    sp_quadric_add(&adjacency->lines[point], planes);
    adjacency->points[point].on_line = true;
}

static void add_line(sp_adjacency *adjacency, uint32_t corner, float weight)
{
    uint32_t end = sp_corner_turn(corner, 1);
    sp_vec3 start = corner_position(adjacency, corner);
    sp_vec3 edge = sp_v3_sub(corner_position(adjacency, end), start);
    sp_vec3 side = sp_v3_normalize(sp_v3_cross(edge, adjacency->normals[corner / 3]));
    sp_quadric plane =
        sp_quadric_plane(sp_v3_scale(side, weight), start, weight * sp_v3_length(edge));
    add_to_lines(adjacency, adjacency->corners[corner].point, &plane);
    add_to_lines(adjacency, adjacency->corners[end].point, &plane);
}

static void add_lines(sp_adjacency *adjacency, const bool *left_out, sp_arena *arena)
{
    uint32_t corner_count = 3 * adjacency->log->triangle_count;
    bool *is_plain = SP_NEW(arena, bool, corner_count); /* as its twin has found */
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (left_out[corner / 3] || is_plain[corner])
            continue;
        uint32_t twin = twin_of(adjacency, corner);
        float weight = line_weight(adjacency, corner, twin);
        if (weight > 0)
            add_line(adjacency, corner, weight);
        else if (twin != SP_NONE)
            is_plain[twin] = true;
    }
}

sp_adjacency sp_adjacency_new(sp_collapse_log *log, const bool *left_out, sp_arena *arena)
{
    uint32_t corner_count = 3 * log->triangle_count;
    sp_adjacency adjacency = {.log = log,
                              .corners = SP_NEW(arena, sp_adjacency_corner, corner_count),
                              .points = SP_NEW(arena, sp_adjacency_point, log->point_count),
                              .faces = SP_NEW(arena, sp_quadric, log->point_count),
                              .lines = SP_NEW(arena, sp_quadric, log->point_count),
                              .normals = SP_NEW(arena, sp_vec3, log->triangle_count)};
    for (uint32_t i = 0; i < log->point_count; i++)
        adjacency.points[i].first_corner = SP_NONE;

    for (uint32_t corner = 0; corner < corner_count; corner++) {
        if (left_out[corner / 3])
            continue;
        const sp_log_vertex *vertex = &log->vertices.items[log->corners[corner]];
        adjacency.points[vertex->point].position =
            sp_v3_sub(vertex->position, log->vertices.items[0].position);
        link_corner(&adjacency, corner, vertex->point, log->corners[corner]);
    }
    for (uint32_t triangle = 0; triangle < log->triangle_count; triangle++)
        if (!left_out[triangle])
            add_face(&adjacency, triangle);
    add_lines(&adjacency, left_out, arena);
    return adjacency;
}

void sp_adjacency_one_ring(const sp_adjacency *adjacency, uint32_t point, sp_one_ring *ring)
{
    ring->count = 0;
    for (uint32_t c = adjacency->points[point].first_corner; c != SP_NONE;
         c = adjacency->corners[c].next) {
        sp_ring_triangle *face = &ring->triangles[ring->count++];
        face->corner = c;
        face->traits = adjacency->log->traits[c / 3];
        __builtin_prefetch(&adjacency->normals[c / 3]);
        for (uint32_t k = 0; k < 3; k++) {
            uint32_t corner = sp_corner_turn(c, k);
            face->vertices[k] = adjacency->corners[corner].vertex;
            face->points[k] = adjacency->corners[corner].point;
            const sp_adjacency_point *at = &adjacency->points[face->points[k]];
            face->positions[k] = at->position;
            if (k == 2)
                continue;
            /* Collapses hop all over the chunk, so cache misses take most of the time. */
            __builtin_prefetch(&adjacency->log->vertices.items[face->vertices[k]]);
            __builtin_prefetch(&adjacency->corners[at->first_corner]);
            __builtin_prefetch(&adjacency->faces[face->points[k]].xx);
            __builtin_prefetch(&adjacency->faces[face->points[k]].weight);
        }
        face->cross = sp_triangle_cross(face->positions);
        face->area = sp_v3_length(face->cross) / 2;
    }
}

/* The vertex that has the point of vertex `beside` and these attributes, made if need be. */
static uint32_t vertex_with(sp_adjacency *adjacency, uint32_t beside, sp_attribute_sources sources)
{
    sp_collapse_log *log = adjacency->log;
    sp_log_vertex wanted = log->vertices.items[beside];
    if (memcmp(&wanted.sources, &sources, sizeof sources) == 0)
        return beside;
    for (uint32_t c = adjacency->points[wanted.point].first_corner; c != SP_NONE;
         c = adjacency->corners[c].next)
        if (memcmp(&log->vertices.items[adjacency->corners[c].vertex].sources, &sources,
                   sizeof sources) == 0)
            return adjacency->corners[c].vertex;
    wanted.sources = sources;
    wanted.parent = (uint32_t)log->vertices.count;
    *SP_PUSH(log->arena, log->vertices) = wanted;
    return wanted.parent;
}

/* Gives the vertices of a removed triangle their parents, in case it was their last. */
static void record_parents(sp_adjacency *adjacency, const sp_ring_triangle *face,
                           uint32_t target_vertex)
{
    sp_log_vertex *vertices = adjacency->log->vertices.items;
    for (uint32_t k = 0; k < 3; k++) {
        uint32_t place = k == 3 - face->target_at ? face->vertices[k] : target_vertex;
        uint32_t survivor = adjacency->points[vertices[place].point].first_corner;
        vertices[face->vertices[k]].parent =
            survivor == SP_NONE ? place : adjacency->corners[survivor].vertex;
    }
}

void sp_adjacency_collapse(sp_adjacency *adjacency, const sp_one_ring *ring, uint32_t target)
{
    sp_collapse_log *log = adjacency->log;
    const sp_ring_triangle *end = ring->triangles + ring->count;
    const sp_ring_triangle *removed = ring->triangles;
    while (!removed->target_at)
        removed++;
    uint32_t target_vertex = removed->vertices[removed->target_at];

    for (const sp_ring_triangle *face = ring->triangles; face < end; face++) {
        if (face->target_at)
            continue;
        uint32_t vertex = vertex_with(adjacency, target_vertex, face->moved);
        *SP_PUSH(log->arena, log->edits) = (sp_log_edit){face->corner, vertex};
        link_corner(adjacency, face->corner, target, vertex);
    }
    for (const sp_ring_triangle *face = ring->triangles; face < end; face++) {
        if (!face->target_at)
            continue;
        *SP_PUSH(log->arena, log->removed) = face->corner / 3;
        unlink_corner(adjacency, sp_corner_turn(face->corner, 1));
        unlink_corner(adjacency, sp_corner_turn(face->corner, 2));
    }
    for (const sp_ring_triangle *face = ring->triangles; face < end; face++)
        if (face->target_at)
            record_parents(adjacency, face, target_vertex);
    for (const sp_ring_triangle *face = ring->triangles; face < end; face++)
        if (!face->target_at)
            log->vertices.items[face->vertices[0]].parent = adjacency->corners[face->corner].vertex;

    uint32_t point = removed->points[0];
    log->targets[point] = target;
    adjacency->points[point].first_corner = SP_NONE;
    adjacency->points[point].corner_count = 0;
    adjacency->points[target].area += adjacency->points[point].area;
    adjacency->points[target].lost_area += adjacency->points[point].lost_area;
    sp_quadric_add(&adjacency->faces[target], &adjacency->faces[point]);
    if (adjacency->points[point].on_line)
        add_to_lines(adjacency, target, &adjacency->lines[point]);
}
