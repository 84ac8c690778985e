/* Conforming subdivision of a triangle mesh by planes, and triangulation by ear clipping (Meisters
 * 1975, "Polygons Have Ears").
 *
 * Faces share points by position, whatever their vertices' attributes or nodes. Splitting an edge
 * records its new middle point under its two ends, where the faces on its other side find it. The
 * attributes at a point of an uncut edge depend on that edge's two vertices alone, so faces that
 * were welded there stay welded. */
#include "tools/scenec/unwrap/polygon_mesh.h"

/* As a share of a triangle's longest side. A corner that is flatter than this is no corner: doubles
 * put a point on an edge about a million times more exactly. */
#define MIN_EAR_HEIGHT 1e-9

static uint32_t add_point(sp_polygon_mesh *mesh, sp_dvec3 local, uint32_t low, uint32_t high)
{
    sp_vec3 world = sp_transform_point(&mesh->instance->transform, sp_v3_from_dv3(local));
    *SP_PUSH(mesh->scratch, mesh->points) = (sp_cut_point){local, world, {low, high}, SP_NONE};
    return (uint32_t)mesh->points.count - 1;
}

sp_polygon_mesh sp_polygon_mesh_make(sp_arena *scratch, const sp_static_instance *instance)
{
    sp_polygon_mesh mesh = {.scratch = scratch, .instance = instance};
    const sp_deduped *points = &instance->mesh->groups.points;
    for (uint32_t i = 0; i < points->count; i++) {
        const sp_welded_vertex *vertex = &instance->mesh->geometry.vertices[points->firsts[i]];
        add_point(&mesh, sp_dv3_from_v3(sp_v3_load(vertex->position.xyz)), i, i);
    }
    return mesh;
}

static uint32_t corner_point(const sp_polygon_mesh *mesh, uint32_t triangle, uint32_t corner)
{
    const sp_static_mesh *uncut = mesh->instance->mesh;
    return uncut->groups.points.numbers[uncut->geometry.triangles[triangle].vertex[corner]];
}

sp_polygon sp_polygon_of(sp_polygon_mesh *mesh, uint32_t triangle)
{
    sp_polygon polygon = {SP_NEW(mesh->scratch, uint32_t, 3), 3, triangle};
    for (uint32_t i = 0; i < 3; i++)
        polygon.points[i] = corner_point(mesh, triangle, i);
    return polygon;
}

sp_box sp_polygon_bounds(const sp_polygon_mesh *mesh, const sp_polygon *polygon)
{
    sp_box box = sp_box_empty();
    for (uint32_t i = 0; i < polygon->count; i++)
        box = sp_box_add_point(box, sp_polygon_point(mesh, polygon, i));
    return box;
}

/* ---- Edges ---- */

static uint32_t middle_of(const sp_polygon_mesh *mesh, uint32_t a, uint32_t b)
{
    uint32_t split = mesh->points.items[sp_max_u32(a, b)].first_split;
    while (split != SP_NONE && mesh->splits.items[split].lower != sp_min_u32(a, b))
        split = mesh->splits.items[split].next;
    return split == SP_NONE ? SP_NONE : mesh->splits.items[split].middle;
}

static uint32_t split_edge(sp_polygon_mesh *mesh, uint32_t a, uint32_t b, double share)
{
    sp_cut_point from = mesh->points.items[a];
    sp_cut_point to = mesh->points.items[b];
    /* It lies on an uncut edge if its neighbours name only that edge's two ends between them. */
    uint32_t low = sp_min_u32(from.ends[0], to.ends[0]);
    uint32_t high = sp_max_u32(from.ends[1], to.ends[1]);
    bool on_edge = high != SP_NONE;
    for (int i = 0; i < 2; i++)
        on_edge = on_edge && (from.ends[i] == low || from.ends[i] == high) &&
                  (to.ends[i] == low || to.ends[i] == high);
    uint32_t middle =
        add_point(mesh, sp_dv3_add_scaled(from.local, sp_dv3_sub(to.local, from.local), share),
                  on_edge ? low : SP_NONE, on_edge ? high : SP_NONE);

    uint32_t *first = &mesh->points.items[sp_max_u32(a, b)].first_split;
    *SP_PUSH(mesh->scratch, mesh->splits) = (sp_edge_split){sp_min_u32(a, b), middle, *first};
    *first = (uint32_t)mesh->splits.count - 1;
    return middle;
}

void sp_polygon_update(sp_polygon_mesh *mesh, sp_polygon *polygon)
{
    bool stale = false;
    for (uint32_t i = 0; i < polygon->count && !stale; i++)
        stale = middle_of(mesh, polygon->points[i], polygon->points[(i + 1) % polygon->count]) !=
                SP_NONE;
    if (!stale)
        return;
    SP_LIST(uint32_t) points = {0};
    SP_LIST(uint32_t) ahead = {0}; /* a stack of the points still to come on this edge */
    for (uint32_t i = 0; i < polygon->count; i++) {
        uint32_t at = polygon->points[i];
        *SP_PUSH(mesh->scratch, ahead) = polygon->points[(i + 1) % polygon->count];
        while (ahead.count > 0) {
            uint32_t middle = middle_of(mesh, at, ahead.items[ahead.count - 1]);
            if (middle != SP_NONE) {
                *SP_PUSH(mesh->scratch, ahead) = middle;
            } else {
                *SP_PUSH(mesh->scratch, points) = at;
                at = ahead.items[--ahead.count];
            }
        }
    }
    polygon->points = points.items;
    polygon->count = (uint32_t)points.count;
}

/* ---- Cutting ---- */

/* Where the outline passes through a plane: `share` of the way from `corner` to the next. */
typedef struct crossing {
    uint32_t corner;
    double share; /* 0 if a point lies near enough */
} crossing;

static float corner_distance(const sp_polygon_mesh *mesh, const sp_polygon *polygon,
                             const sp_cut_plane *plane, uint32_t corner)
{
    return sp_cut_plane_distance(plane, sp_polygon_point(mesh, polygon, corner));
}

/* The first crossing goes from the front of the plane to its back, and the second returns. */
static bool find_crossings(const sp_polygon_mesh *mesh, const sp_polygon *polygon,
                           const sp_cut_plane *plane, crossing crossings[2])
{
    const float sides[2] = {1, -1};
    float furthest[2] = {plane->slack, plane->slack};
    uint32_t starts[2] = {SP_NONE, SP_NONE};
    for (uint32_t i = 0; i < polygon->count; i++) {
        float distance = corner_distance(mesh, polygon, plane, i);
        if (fabsf(distance) > furthest[distance < 0]) {
            furthest[distance < 0] = fabsf(distance);
            starts[distance < 0] = i;
        }
    }
    if (starts[0] == SP_NONE || starts[1] == SP_NONE)
        return false;
    for (int k = 0; k < 2; k++) {
        uint32_t i = starts[k];
        while (sides[k] * corner_distance(mesh, polygon, plane, i + 1) > 0)
            i++;
        float before = fabsf(corner_distance(mesh, polygon, plane, i));
        float after = fabsf(corner_distance(mesh, polygon, plane, i + 1));
        if (sp_min(before, after) <= plane->slack)
            crossings[k] = (crossing){(i + (after < before)) % polygon->count, 0};
        else
            crossings[k] = (crossing){i % polygon->count, before / ((double)before + after)};
    }
    return true;
}

bool sp_polygon_straddles(const sp_polygon_mesh *mesh, const sp_polygon *polygon,
                          const sp_cut_plane *plane, sp_vec3 chord[2])
{
    crossing crossings[2];
    if (!find_crossings(mesh, polygon, plane, crossings))
        return false;
    for (int k = 0; k < 2; k++)
        chord[k] = sp_v3_lerp(sp_polygon_point(mesh, polygon, crossings[k].corner),
                              sp_polygon_point(mesh, polygon, crossings[k].corner + 1),
                              (float)crossings[k].share);
    return true;
}

void sp_polygon_cut(sp_polygon_mesh *mesh, const sp_polygon *polygon, const sp_cut_plane *plane,
                    sp_polygon halves[2])
{
    crossing crossings[2] = {0};
    find_crossings(mesh, polygon, plane, crossings);
    uint32_t ends[2];
    for (int k = 0; k < 2; k++) {
        uint32_t corner = crossings[k].corner;
        ends[k] = polygon->points[corner];
        if (crossings[k].share > 0)
            ends[k] = split_edge(mesh, ends[k], polygon->points[(corner + 1) % polygon->count],
                                 crossings[k].share);
    }
    for (int k = 0; k < 2; k++) {
        sp_polygon *half = &halves[k];
        *half =
            (sp_polygon){SP_NEW(mesh->scratch, uint32_t, polygon->count + 2), 0, polygon->triangle};
        half->points[half->count++] = ends[k];
        for (uint32_t i = crossings[k].corner; i != crossings[1 - k].corner;) {
            i = (i + 1) % polygon->count;
            half->points[half->count++] = polygon->points[i];
        }
        if (crossings[1 - k].share > 0)
            half->points[half->count++] = ends[1 - k];
    }
}

/* ---- Vertices ---- */

static double doubled_area(sp_dvec3 a, sp_dvec3 b, sp_dvec3 c)
{
    sp_dvec3 cross = sp_dv3_cross(sp_dv3_sub(b, a), sp_dv3_sub(c, a));
    return sqrt(sp_dv3_dot(cross, cross));
}

static double squared_gap(sp_dvec3 a, sp_dvec3 b)
{
    return sp_dv3_dot(sp_dv3_sub(b, a), sp_dv3_sub(b, a));
}

static sp_disk_direction blend_directions(const sp_disk_direction *const corners[3],
                                          const float weights[3])
{
    sp_vec3 directions[3];
    for (int i = 0; i < 3; i++)
        directions[i] = sp_direction_load(corners[i]);
    const sp_disk_direction *nearest = corners[sp_v3_largest_axis(sp_v3_load(weights))];
    sp_vec3 blended = sp_v3_normalize(sp_v3_blend(directions, weights));
    if (sp_v3_equal(sp_v3_blend(directions, weights), sp_direction_load(nearest)) ||
        sp_v3_equal(blended, sp_v3_splat(0)))
        return *nearest;
    sp_disk_direction packed = sp_direction_pack(blended, 0);
    packed.xyzw[3] = nearest->xyzw[3];
    return packed;
}

/* As sp_v3_blend: a value that all three share comes out exact. */
static float blend_values(float a, float b, float c, const float weights[3])
{
    return a + (b - a) * weights[1] + (c - a) * weights[2];
}

static sp_welded_vertex blend_vertices(const sp_welded_vertex *const v[3], const float weights[3])
{
    const sp_disk_direction *const normals[3] = {&v[0]->normal, &v[1]->normal, &v[2]->normal};
    const sp_disk_direction *const tangents[3] = {&v[0]->tangent, &v[1]->tangent, &v[2]->tangent};
    sp_welded_vertex made = {.normal = blend_directions(normals, weights),
                             .tangent = blend_directions(tangents, weights)};
    for (int set = 0; set < 2; set++) {
        for (int i = 0; i < 2; i++)
            made.uvs[set].uv[i] = blend_values(v[0]->uvs[set].uv[i], v[1]->uvs[set].uv[i],
                                               v[2]->uvs[set].uv[i], weights);
    }
    for (int i = 0; i < 4; i++) {
        float value =
            blend_values(v[0]->color.rgba[i], v[1]->color.rgba[i], v[2]->color.rgba[i], weights);
        made.color.rgba[i] = (uint16_t)sp_clamp(value + 0.5f, 0, UINT16_MAX);
    }
    return made;
}

static uint32_t vertex_at(sp_polygon_mesh *mesh, uint32_t triangle, uint32_t index)
{
    const sp_welded_mesh *uncut = &mesh->instance->mesh->geometry;
    const sp_cut_point *point = &mesh->points.items[index];
    uint32_t corners[3] = {0, 1, 2}; /* for a point of an edge: its ends, and the first again */
    for (uint32_t i = 0; i < 3; i++) {
        if (corner_point(mesh, triangle, i) == index)
            return uncut->triangles[triangle].vertex[i];
        if (corner_point(mesh, triangle, i) == point->ends[0])
            corners[0] = corners[2] = i;
        if (corner_point(mesh, triangle, i) == point->ends[1])
            corners[1] = i;
    }
    const sp_welded_vertex *vertices[3];
    sp_dvec3 at[3];
    for (int i = 0; i < 3; i++) {
        vertices[i] = sp_welded_corner(uncut, 3 * (size_t)triangle + corners[i]);
        at[i] = sp_dv3_from_v3(sp_v3_load(vertices[i]->position.xyz));
    }
    float weights[3] = {0};
    if (point->ends[0] != SP_NONE) {
        weights[1] = (float)sqrt(squared_gap(at[0], point->local) / squared_gap(at[0], at[1]));
    } else {
        double whole = fmax(doubled_area(at[0], at[1], at[2]), DBL_MIN);
        weights[1] = (float)fmin(doubled_area(at[0], point->local, at[2]) / whole, 1);
        weights[2] = (float)fmin(doubled_area(at[0], at[1], point->local) / whole, 1);
    }
    weights[0] = 1 - weights[1] - weights[2];

    sp_cut_vertex made = {blend_vertices(vertices, weights), uncut->triangles[triangle].node};
    /* Adding zero turns -0 into 0, so that equal positions weld. */
    sp_v3_store(made.vertex.position.xyz, sp_v3_add(sp_v3_from_dv3(point->local), sp_v3_splat(0)));
    *SP_PUSH(mesh->scratch, mesh->vertices) = made;
    return uncut->vertex_count + (uint32_t)mesh->vertices.count - 1;
}

/* ---- Triangles ---- */

typedef struct outline_corner {
    sp_dvec3 point;
    uint32_t vertex;
} outline_corner;

/* The corner whose ear has the shortest diagonal. An ear must have an area, and leave one: else the
 * points along a straight side would not all be joined to the inside. */
static uint32_t best_ear(const outline_corner *corners, uint32_t count)
{
    double area = 0;
    for (uint32_t i = 2; i < count; i++)
        area += doubled_area(corners[0].point, corners[i - 1].point, corners[i].point);
    uint32_t best = 0;
    double shortest = DBL_MAX;
    for (uint32_t i = 0; i < count; i++) {
        sp_dvec3 before = corners[(i + count - 1) % count].point;
        sp_dvec3 after = corners[(i + 1) % count].point;
        double diagonal = squared_gap(before, after);
        if (diagonal >= shortest)
            continue;
        double ear = doubled_area(before, corners[i].point, after);
        if (fmin(ear, area - ear) > MIN_EAR_HEIGHT * diagonal) {
            shortest = diagonal;
            best = i;
        }
    }
    return best;
}

void sp_polygon_emit(sp_polygon_mesh *mesh, const sp_polygon *polygon, bool *at_footing,
                     float density_scale)
{
    outline_corner few[3];
    outline_corner *corners =
        polygon->count > 3 ? SP_NEW(mesh->scratch, outline_corner, polygon->count) : few;
    for (uint32_t i = 0; i < polygon->count; i++)
        corners[i] = (outline_corner){mesh->points.items[polygon->points[i]].local,
                                      vertex_at(mesh, polygon->triangle, polygon->points[i])};
    for (uint32_t count = polygon->count; count >= 3; count--) {
        uint32_t tip = count > 3 ? best_ear(corners, count) : 1;
        const uint32_t ear[3] = {(tip + count - 1) % count, tip, (tip + 1) % count};
        sp_welded_triangle triangle = mesh->instance->mesh->geometry.triangles[polygon->triangle];
        triangle.density_scale = density_scale;
        sp_vec3 rounded[3];
        for (int k = 0; k < 3; k++) {
            triangle.vertex[k] = corners[ear[k]].vertex;
            rounded[k] = sp_v3_from_dv3(corners[ear[k]].point);
            if (at_footing[ear[k]] && (k < 2 || count == 3))
                triangle.footing_edges |= (uint8_t)(1u << k);
        }
        /* One that rounding has flattened into a line leaves no gap behind. */
        if (sp_v3_largest(sp_v3_abs(sp_triangle_cross(rounded))) > 0)
            *SP_PUSH(mesh->scratch, mesh->triangles) = triangle;
        at_footing[ear[0]] = false;
        memmove(corners + tip, corners + tip + 1, (count - tip - 1) * sizeof *corners);
        memmove(at_footing + tip, at_footing + tip + 1, (count - tip - 1) * sizeof *at_footing);
    }
}

sp_welded_mesh sp_polygon_mesh_finish(sp_polygon_mesh *mesh, sp_arena *arena)
{
    const sp_welded_mesh *uncut = &mesh->instance->mesh->geometry;
    sp_deduped added = SP_DEDUPE(mesh->scratch, mesh->vertices.items, mesh->vertices.count);
    sp_welded_mesh cut = {
        .vertices = SP_NEW(arena, sp_welded_vertex, (size_t)uncut->vertex_count + added.count),
        .triangles = sp_arena_copy(arena, mesh->triangles.items, mesh->triangles.count,
                                   sizeof *cut.triangles),
        .vertex_count = uncut->vertex_count + added.count,
        .triangle_count = (uint32_t)mesh->triangles.count,
        .keep_whole = uncut->keep_whole};
    memcpy(cut.vertices, uncut->vertices, uncut->vertex_count * sizeof *cut.vertices);
    for (uint32_t i = 0; i < added.count; i++)
        cut.vertices[uncut->vertex_count + i] = mesh->vertices.items[added.firsts[i]].vertex;
    for (size_t i = 0; i < 3 * (size_t)cut.triangle_count; i++) {
        uint32_t *vertex = &cut.triangles[i / 3].vertex[i % 3];
        if (*vertex >= uncut->vertex_count)
            *vertex = uncut->vertex_count + added.numbers[*vertex - uncut->vertex_count];
    }
    return cut;
}
