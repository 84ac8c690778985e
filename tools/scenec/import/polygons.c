/* Collects polygons as triangles of corners, and turns those into the scene's meshes. */
#include "tools/scenec/import/polygons.h"

#include "runtime/core/base/elementary.h"
#include "runtime/core/base/vec.h"
#include "tools/common/model/affine.h"
#include "tools/common/model/image.h"
#include "tools/scenec/import/triangulate.h"

static const size_t widths[SP_STREAM_COUNT] = {3, 2, 3, 4, 2, 4};

typedef SP_LIST(sp_corner) corner_list;

typedef struct sp_polygon_mesh {
    uint32_t node;
    uint32_t index;      /* in the scene */
    corner_list corners; /* 3 a triangle */
} polygon_mesh;

static double *value_of(const sp_polygons *polygons, sp_stream stream, sp_corner corner)
{
    return polygons->streams[stream].items + widths[stream] * corner.index[stream];
}

uint32_t sp_polygons_add_values(sp_polygons *polygons, sp_stream stream, const double *numbers,
                                size_t count)
{
    size_t length = widths[stream] * count;
    if (count > 0)
        memcpy(SP_EXTEND(polygons->arena, polygons->streams[stream], length), numbers,
               length * sizeof *numbers);
    polygons->counts[stream] += (uint32_t)count;
    return polygons->counts[stream] - (uint32_t)count;
}

uint32_t sp_polygons_add_mesh(sp_polygons *polygons, uint32_t node, uint32_t material)
{
    *SP_PUSH(polygons->arena, polygons->meshes) =
        (polygon_mesh){.node = node, .index = sp_add_empty_mesh(polygons->importer, material)};
    return (uint32_t)polygons->meshes.count - 1;
}

void sp_polygons_add_face(sp_polygons *polygons, uint32_t mesh, const sp_corner *corners,
                          size_t count)
{
    sp_importer *importer = polygons->importer;
    if (count < 3) {
        importer->losses.lines_and_points++;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (!sp_within_reach(value_of(polygons, SP_STREAM_POSITION, corners[i]), 3)) {
            importer->losses.not_finite += count - 2;
            return;
        }
    }
    size_t corner_count = 3 * (count - 2);
    sp_corner *out = SP_EXTEND(polygons->arena, polygons->meshes.items[mesh].corners, corner_count);
    if (count == 3) {
        memcpy(out, corners, 3 * sizeof *corners);
        return;
    }
    sp_arena *scratch = &importer->build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    double *points = SP_NEW(scratch, double, 3 * count);
    for (size_t i = 0; i < count; i++)
        memcpy(points + 3 * i, value_of(polygons, SP_STREAM_POSITION, corners[i]),
               3 * sizeof *points);
    const uint32_t *order = sp_triangulate(scratch, points, (uint32_t)count);
    for (size_t i = 0; i < corner_count; i++)
        out[i] = corners[order[i]];
    sp_arena_rewind(scratch, mark);
}

static sp_dvec3 position_of(const sp_polygons *polygons, sp_corner corner)
{
    return sp_dv3_load(value_of(polygons, SP_STREAM_POSITION, corner));
}

void sp_polygons_accumulate_normal(sp_polygons *polygons, const sp_corner *corners, size_t count)
{
    sp_dvec3 normal = {0};
    for (size_t i = 1; i + 1 < count; i++) {
        sp_dvec3 first = position_of(polygons, corners[0]);
        normal = sp_dv3_add(normal,
                            sp_dv3_cross(sp_dv3_sub(position_of(polygons, corners[i]), first),
                                         sp_dv3_sub(position_of(polygons, corners[i + 1]), first)));
    }
    normal = sp_dv3_normalize(normal);
    for (size_t i = 0; i < count && sp_dv3_length(normal) > 0; i++) {
        sp_dvec3 tip = position_of(polygons, corners[i]);
        sp_dvec3 next = sp_dv3_sub(position_of(polygons, corners[(i + 1) % count]), tip);
        sp_dvec3 previous =
            sp_dv3_sub(position_of(polygons, corners[(i + count - 1) % count]), tip);
        double angle =
            sp_atan2(sp_dv3_length(sp_dv3_cross(next, previous)), sp_dv3_dot(next, previous));
        double *sum = value_of(polygons, SP_STREAM_NORMAL, corners[i]);
        sum[0] += angle * normal.x;
        sum[1] += angle * normal.y;
        sum[2] += angle * normal.z;
    }
}

/* ---- Finishing ---- */

/* A round point to subtract from the positions; zero unless they lie far out. */
static void find_offset(const sp_polygons *polygons, double metre, double offset[3])
{
    sp_extent extent = {0};
    for (size_t i = 0; i < polygons->meshes.count; i++) {
        const corner_list *corners = &polygons->meshes.items[i].corners;
        for (size_t at = 0; at < corners->count; at++)
            sp_extent_add(&extent, value_of(polygons, SP_STREAM_POSITION, corners->items[at]));
    }
    /* Within 1024 m a float resolves a tenth of a millimetre, and within four widths moving
     * would gain three bits at most. */
    double reach = fmax(1024 * metre, 4 * sp_extent_width(&extent));
    for (int axis = 0; axis < 3; axis++) {
        double middle = round((extent.low[axis] + extent.high[axis]) / 2);
        offset[axis] = fabs(middle) > reach ? middle : 0;
    }
}

/* A corner shares the vertex that its position last had, if that is the same in every stream. The
 * mesh stage welds the rest. The distinct corners end up at the front of `corners`. */
static void number_vertices(sp_arena *arena, corner_list *corners, uint32_t *latest,
                            sp_source_mesh *mesh)
{
    mesh->triangle_count = (uint32_t)(corners->count / 3);
    mesh->indices = SP_NEW(arena, uint32_t, corners->count);
    for (size_t i = 0; i < corners->count; i++) {
        sp_corner corner = corners->items[i];
        uint32_t *vertex = &latest[corner.index[SP_STREAM_POSITION]];
        if (*vertex >= mesh->vertex_count ||
            memcmp(&corners->items[*vertex], &corner, sizeof corner) != 0) {
            *vertex = mesh->vertex_count++;
            corners->items[*vertex] = corner;
        }
        mesh->indices[i] = *vertex;
    }
}

static float convert(sp_stream stream, size_t part, double number, const double offset[3])
{
    if (stream == SP_STREAM_POSITION)
        return (float)(number - offset[part]);
    if (stream == SP_STREAM_COLOR) {
        float encoded = sp_clamp((float)number, 0, 1);
        return part < 3 ? sp_srgb_to_linear(encoded) : encoded;
    }
    bool is_uv = stream == SP_STREAM_UV || stream == SP_STREAM_SECOND_UV;
    return (float)(is_uv && part == 1 ? 1 - number : number);
}

/* NULL if no vertex has a value. One that has none, or a bad one, is white or zero. */
static float *gather(const sp_polygons *polygons, sp_stream stream, const sp_corner *vertices,
                     size_t count, const double offset[3])
{
    if (polygons->counts[stream] == 0)
        return NULL;
    bool any = false;
    for (size_t i = 0; i < count && !any; i++)
        any = vertices[i].index[stream] != SP_NONE;
    if (!any)
        return NULL;
    size_t width = widths[stream];
    float otherwise = stream == SP_STREAM_COLOR ? 1 : 0;
    float *values = SP_NEW(&polygons->importer->build->arena, float, width *count);
    for (size_t i = 0; i < count; i++) {
        const double *value =
            vertices[i].index[stream] == SP_NONE ? NULL : value_of(polygons, stream, vertices[i]);
        bool usable = value && sp_within_reach(value, width);
        for (size_t part = 0; part < width; part++)
            values[width * i + part] =
                usable ? convert(stream, part, value[part], offset) : otherwise;
    }
    return values;
}

static void give_parts_to_nodes(const sp_polygons *polygons, sp_source *scene)
{
    for (size_t i = 0; i < polygons->meshes.count; i++)
        scene->nodes.items[polygons->meshes.items[i].node].part_count++;
    for (size_t i = 0; i < scene->nodes.count; i++) {
        sp_source_node *node = &scene->nodes.items[i];
        node->parts = SP_NEW(&polygons->importer->build->arena, sp_source_part, node->part_count);
        node->part_count = 0;
    }
    for (uint32_t i = 0; i < polygons->meshes.count; i++) {
        sp_source_node *node = &scene->nodes.items[polygons->meshes.items[i].node];
        node->parts[node->part_count++] = sp_source_default_part(i);
    }
}

void sp_polygons_fill_meshes(sp_polygons *polygons, double metre, double offset[3])
{
    find_offset(polygons, metre, offset);
    uint32_t *latest = SP_NEW(polygons->arena, uint32_t, polygons->counts[SP_STREAM_POSITION]);
    for (size_t i = 0; i < polygons->meshes.count; i++) {
        polygon_mesh *from = &polygons->meshes.items[i];
        sp_source_mesh *mesh = &polygons->importer->scene.meshes.items[from->index];
        number_vertices(&polygons->importer->build->arena, &from->corners, latest, mesh);
        float **streams[SP_STREAM_COUNT] = {&mesh->positions, &mesh->uvs[0], &mesh->normals,
                                            &mesh->colors,    &mesh->uvs[1], &mesh->tangents};
        for (sp_stream stream = 0; stream < SP_STREAM_COUNT; stream++)
            *streams[stream] =
                gather(polygons, stream, from->corners.items, mesh->vertex_count, offset);
    }
}

void sp_polygons_finish(sp_polygons *polygons)
{
    sp_source *scene = &polygons->importer->scene;
    double offset[3];
    sp_polygons_fill_meshes(polygons, 1, offset);
    sp_matrix move = {{{1, 0, 0, offset[0]}, {0, 1, 0, offset[1]}, {0, 0, 1, offset[2]}}};
    sp_transform_roots(scene, &move);
    give_parts_to_nodes(polygons, scene);
}
