/* Turns the geometry of FBX models into the scene's meshes, one for each material.
 *
 * Materials belong to the model and not to its geometry, so instances may differ in them. The
 * geometric transform and the deformers go into the vertices, which leaves the node at its pivot.
 */
#include "tools/scenec/import/fbx/material.h"

#include "tools/common/base/dedupe.h"
#include "tools/scenec/import/polygons.h"

#include <string.h>

/* The meshes that a geometry came to. */
typedef struct sp_fbx_mesh {
    uint32_t first, count;
    double offset[3]; /* that was taken off far-off positions */
} fbx_mesh;

/* Before version 7, a layer for each input numbers the model's textures. */
static const struct {
    const char *element, *property;
} texture_layers[] = {{"LayerElementTexture", "DiffuseColor"},
                      {"LayerElementEmissive_Textures", "EmissiveColor"},
                      {"LayerElementTransparentTextures", "TransparentColor"},
                      {"LayerElementTransparencyFactorTextures", "TransparencyFactor"},
                      {"LayerElementNormalMapTextures", "NormalMap"},
                      {"LayerElementBumpTextures", "Bump"}};

enum { TEXTURE_LAYER_COUNT = SP_LENGTH(texture_layers) };

/* What a face is painted with, as numbers among the model's links of each class; or SP_NONE. */
typedef struct face_paint {
    uint32_t material;
    uint32_t textures[TEXTURE_LAYER_COUNT];
} face_paint;

typedef SP_LIST(sp_fbx_object *) object_list;

typedef struct mesh_builder {
    sp_fbx *fbx;
    const sp_fbx_object *model;
    sp_fbx_geometry geometry;
    sp_polygons polygons;
    sp_fbx_uv_sets uv_sets;
    const uint32_t *face_meshes;
    sp_fbx_layer layers[SP_STREAM_COUNT], binormals;
    const uint32_t *smooth_corners; /* NULL unless the normals are made from them */
    bool is_mirrored;
} mesh_builder;

/* ---- Materials ---- */

static object_list list_links(const mesh_builder *in, const char *class_name)
{
    object_list list = {0};
    for (size_t i = 0; i < in->model->links.count; i++)
        if (sp_fbx_is_class(in->model->links.items[i].object, class_name))
            *SP_PUSH(in->geometry.arena, list) = in->model->links.items[i].object;
    return list;
}

/* The number that a layer gives a face, if it is below `limit`. */
static uint32_t face_number(const sp_fbx_geometry *geometry, const sp_fbx_layer *layer,
                            uint32_t face, size_t limit)
{
    return sp_fbx_index((sp_fbx_array){layer->values, layer->value_count},
                        sp_fbx_layer_index(geometry, layer, face, geometry->face_starts[face]),
                        limit);
}

static face_paint *read_paints(const mesh_builder *in, size_t material_count, size_t texture_count)
{
    const sp_fbx_geometry *geometry = &in->geometry;
    const sp_fbx_record *record = geometry->object->record;
    const sp_fbx_record *element = sp_fbx_child(record, "LayerElementMaterial");
    face_paint *paints = SP_NEW(geometry->arena, face_paint, geometry->face_count);
    sp_fbx_layer layer =
        sp_fbx_read_layer(geometry, element ? element : record, "Materials", NULL, 1);
    for (uint32_t face = 0; face < geometry->face_count; face++) {
        uint32_t number = face_number(geometry, &layer, face, material_count);
        paints[face].material = number == SP_NONE && material_count > 0 ? 0 : number;
    }
    for (size_t i = 0; i < TEXTURE_LAYER_COUNT; i++) {
        layer = sp_fbx_read_layer(geometry, sp_fbx_child(record, texture_layers[i].element),
                                  "TextureId", NULL, 1);
        for (uint32_t face = 0; face < geometry->face_count; face++)
            paints[face].textures[i] = face_number(geometry, &layer, face, texture_count);
    }
    return paints;
}

/* Starts a mesh for each paint that a face has. */
static sp_result add_painted_meshes(mesh_builder *in)
{
    object_list materials = list_links(in, "Material");
    object_list textures = list_links(in, "Texture");
    const face_paint *paints = read_paints(in, materials.count, textures.count);
    sp_deduped distinct = SP_DEDUPE(in->geometry.arena, paints, in->geometry.face_count);
    in->face_meshes = distinct.numbers;
    for (uint32_t i = 0; i < distinct.count; i++) {
        const face_paint *paint = &paints[distinct.firsts[i]];
        sp_fbx_link links[TEXTURE_LAYER_COUNT];
        size_t link_count = 0;
        for (size_t k = 0; k < TEXTURE_LAYER_COUNT; k++)
            if (paint->textures[k] < textures.count)
                links[link_count++] = (sp_fbx_link){textures.items[paint->textures[k]],
                                                    sp_scan_of(texture_layers[k].property)};
        uint32_t material;
        SP_TRY(sp_fbx_use_material(
            in->fbx, paint->material < materials.count ? materials.items[paint->material] : NULL,
            links, link_count, &in->uv_sets, &material));
        sp_polygons_add_mesh(&in->polygons, in->model->node, material);
    }
    return SP_DONE;
}

/* ---- Vertices ---- */

static sp_fbx_layer first_layer(const sp_fbx_geometry *geometry, const char *element,
                                const char *values, const char *indices, size_t width)
{
    sp_fbx_elements all = sp_fbx_list_elements(geometry, element);
    return sp_fbx_read_layer(geometry, all.count > 0 ? all.items[0] : NULL, values, indices, width);
}

static void read_layers(mesh_builder *in)
{
    const sp_fbx_geometry *geometry = &in->geometry;
    const sp_fbx_record *record = geometry->object->record;
    const sp_fbx_elements *sets = &in->uv_sets.all;
    sp_fbx_layer *layers = in->layers;
    layers[SP_STREAM_NORMAL] =
        first_layer(geometry, "LayerElementNormal", "Normals", "NormalsIndex", 3);
    layers[SP_STREAM_COLOR] = first_layer(geometry, "LayerElementColor", "Colors", "ColorIndex", 4);
    layers[SP_STREAM_TANGENT] =
        first_layer(geometry, "LayerElementTangent", "Tangents", "TangentsIndex", 3);
    in->binormals = first_layer(geometry, "LayerElementBinormal", "Binormals", "BinormalsIndex", 3);
    layers[SP_STREAM_UV] = first_layer(geometry, "LayerElementUV", "UV", "UVIndex", 2);
    if (sets->count > 1)
        layers[SP_STREAM_SECOND_UV] = sp_fbx_read_layer(
            geometry, sets->items[in->uv_sets.second ? in->uv_sets.second : 1], "UV", "UVIndex", 2);
    if (sp_fbx_is_legacy(in->fbx)) {
        layers[SP_STREAM_NORMAL] = sp_fbx_read_layer(geometry, record, "Normals", NULL, 3);
        if (in->fbx->version <= 5000 &&
            layers[SP_STREAM_NORMAL].value_count == geometry->vertex_count)
            layers[SP_STREAM_NORMAL].mapping = SP_FBX_BY_VERTEX;
        layers[SP_STREAM_UV] =
            first_layer(geometry, "GeometryUVInfo", "TextureUV", "TextureUVVerticeIndex", 2);
    }
    if (layers[SP_STREAM_NORMAL].value_count == 0)
        in->smooth_corners = sp_fbx_smooth_corners(geometry);
}

static const sp_matrix *transform_of(const sp_fbx_geometry *geometry, uint32_t vertex)
{
    return geometry->skin ? &geometry->skin[vertex] : &geometry->transform;
}

static uint32_t add_vector(mesh_builder *in, sp_stream stream, sp_dvec3 v, double w)
{
    return sp_polygons_add_value(&in->polygons, stream, (const double[]){v.x, v.y, v.z, w});
}

/* An alpha that is 0 everywhere was never set. */
static void add_colors(mesh_builder *in)
{
    const sp_fbx_layer *layer = &in->layers[SP_STREAM_COLOR];
    sp_polygons_add_values(&in->polygons, SP_STREAM_COLOR, layer->values, layer->value_count);
    double *colors = in->polygons.streams[SP_STREAM_COLOR].items;
    bool has_alpha = false;
    for (size_t i = 0; i < layer->value_count; i++)
        has_alpha |= colors[4 * i + 3] > 0;
    for (size_t i = 0; i < layer->value_count && !has_alpha; i++)
        colors[4 * i + 3] = 1;
}

/* Normals and tangents are added corner by corner, since a skin turns each vertex differently. */
static void add_streams(mesh_builder *in)
{
    const sp_fbx_geometry *geometry = &in->geometry;
    for (uint32_t i = 0; i < geometry->vertex_count; i++)
        add_vector(in, SP_STREAM_POSITION,
                   sp_matrix_point(transform_of(geometry, i), geometry->positions[i]), 0);
    for (int set = 0; set < 2; set++) {
        sp_stream stream = set ? SP_STREAM_SECOND_UV : SP_STREAM_UV;
        sp_polygons_add_values(&in->polygons, stream, in->layers[stream].values,
                               in->layers[stream].value_count);
    }
    add_colors(in);
    for (uint32_t i = 0; in->smooth_corners && i < geometry->corner_count; i++)
        add_vector(in, SP_STREAM_NORMAL, (sp_dvec3){0}, 0);
}

static bool vector_at(const mesh_builder *in, const sp_fbx_layer *layer, uint32_t face,
                      uint32_t corner, sp_dvec3 *vector)
{
    uint32_t index = sp_fbx_layer_index(&in->geometry, layer, face, corner);
    if (index != SP_NONE)
        *vector = sp_dv3_load(layer->values + (size_t)3 * index);
    return index != SP_NONE;
}

static sp_corner read_corner(mesh_builder *in, uint32_t face, uint32_t at)
{
    static const sp_stream indexed[] = {SP_STREAM_UV, SP_STREAM_SECOND_UV, SP_STREAM_COLOR};
    const sp_fbx_geometry *geometry = &in->geometry;
    uint32_t vertex = geometry->corner_vertices[at];
    sp_corner corner = sp_corner_at(vertex);
    for (size_t i = 0; i < SP_LENGTH(indexed); i++)
        corner.index[indexed[i]] = sp_fbx_layer_index(geometry, &in->layers[indexed[i]], face, at);
    if (in->smooth_corners)
        corner.index[SP_STREAM_NORMAL] = in->smooth_corners[at];

    const sp_matrix *transform = transform_of(geometry, vertex);
    sp_dvec3 normal;
    sp_dvec3 tangent;
    sp_dvec3 binormal;
    if (!vector_at(in, &in->layers[SP_STREAM_NORMAL], face, at, &normal))
        return corner;
    if (geometry->normal_offsets)
        normal = sp_dv3_add(normal, geometry->normal_offsets[vertex]);
    corner.index[SP_STREAM_NORMAL] =
        add_vector(in, SP_STREAM_NORMAL, sp_dv3_normalize(sp_matrix_normal(transform, normal)), 0);
    if (vector_at(in, &in->layers[SP_STREAM_TANGENT], face, at, &tangent) &&
        vector_at(in, &in->binormals, face, at, &binormal)) {
        bool is_left_handed = sp_dv3_dot(sp_dv3_cross(normal, tangent), binormal) < 0;
        corner.index[SP_STREAM_TANGENT] = add_vector(
            in, SP_STREAM_TANGENT, sp_dv3_normalize(sp_matrix_vector(transform, tangent)),
            is_left_handed != in->is_mirrored ? -1 : 1);
    }
    return corner;
}

static void add_faces(mesh_builder *in)
{
    const sp_fbx_geometry *geometry = &in->geometry;
    SP_LIST(sp_corner) corners = {0};
    for (uint32_t face = 0; face < geometry->face_count; face++) {
        uint32_t start = geometry->face_starts[face];
        uint32_t count = geometry->face_starts[face + 1] - start;
        corners.count = 0;
        for (uint32_t i = 0; i < count; i++)
            *SP_PUSH(geometry->arena, corners) =
                read_corner(in, face, start + (in->is_mirrored ? (count - i) % count : i));
        if (in->smooth_corners)
            sp_polygons_accumulate_normal(&in->polygons, corners.items, count);
        sp_polygons_add_face(&in->polygons, in->face_meshes[face], corners.items, count);
    }
}

static sp_result build_meshes(mesh_builder *in, fbx_mesh *out)
{
    sp_fbx *fbx = in->fbx;
    sp_fbx_geometry *geometry = &in->geometry;
    SP_TRY(sp_fbx_read_faces(fbx, in->model, geometry));
    if (geometry->face_count == 0) {
        fbx->importer->losses.lines_and_points += geometry->vertex_count;
        return SP_DONE;
    }
    const sp_fbx_record *record = geometry->object->record;
    fbx->importer->losses.subdivision |=
        sp_fbx_first_number(sp_fbx_child(record, "Smoothness"), 0) > 0 &&
        sp_fbx_first_number(sp_fbx_child(record, "PreviewDivisionLevels"), 0) > 0;
    sp_fbx_apply_blend_shapes(fbx, in->model, geometry);
    sp_fbx_pose_skin(fbx, &fbx->nodes.items[in->model->node], geometry);
    in->is_mirrored =
        sp_matrix_determinant(transform_of(geometry, geometry->corner_vertices[0])) < 0;
    in->uv_sets.all = sp_fbx_list_elements(geometry, "LayerElementUV");

    out->first = (uint32_t)fbx->importer->scene.meshes.count;
    SP_TRY(add_painted_meshes(in));
    out->count = (uint32_t)in->polygons.meshes.count;
    read_layers(in);
    add_streams(in);
    add_faces(in);
    sp_polygons_fill_meshes(&in->polygons, 1 / fbx->unit, out->offset);
    return SP_DONE;
}

/* ---- Instances ---- */

/* Equal for two models whose meshes come out the same. A skin is posed for the first of them. */
static const char *mesh_key(sp_fbx *fbx, const sp_fbx_object *model, const sp_fbx_object *geometry,
                            const sp_matrix *transform)
{
    sp_text key = {0};
    sp_text_format(fbx->arena, &key, "%p", (const void *)geometry);
    for (size_t i = 0; i < model->links.count; i++) {
        const sp_fbx_object *linked = model->links.items[i].object;
        if (sp_fbx_is_class(linked, "Material") || sp_fbx_is_class(linked, "Texture"))
            sp_text_format(fbx->arena, &key, " %p", (const void *)linked);
    }
    const sp_matrix identity = sp_matrix_identity();
    for (int i = 0; i < 12; i++)
        if (transform->m[i / 4][i % 4] != identity.m[i / 4][i % 4])
            sp_text_format(fbx->arena, &key, " %d=%a", i, transform->m[i / 4][i % 4]);
    return sp_text_string(&key);
}

static sp_result find_meshes(sp_fbx *fbx, const sp_fbx_object *model, fbx_mesh *out)
{
    const sp_fbx_object *geometry = sp_fbx_attribute(model, "Mesh");
    if (!geometry)
        return SP_DONE;
    sp_matrix transform = sp_fbx_geometric_transform(model);
    const char *key = mesh_key(fbx, model, geometry, &transform);
    uint32_t known = sp_string_map_get(&fbx->mesh_keys, key);
    if (known != SP_NONE) {
        *out = fbx->meshes.items[known];
        return SP_DONE;
    }
    sp_arena arena = {.policy = fbx->arena->policy};
    mesh_builder builder = {
        .fbx = fbx,
        .model = model,
        .geometry = {.object = geometry, .arena = &arena, .transform = transform},
        .polygons = {.importer = fbx->importer, .arena = &arena}};
    sp_result result = build_meshes(&builder, out);
    sp_arena_free(&arena);
    sp_string_map_set(fbx->arena, &fbx->mesh_keys, key, (uint32_t)fbx->meshes.count);
    *SP_PUSH(fbx->arena, fbx->meshes) = *out;
    return result;
}

sp_result sp_fbx_add_meshes(sp_fbx *fbx)
{
    sp_fbx_index_videos(fbx);
    fbx_mesh *meshes = SP_NEW(fbx->arena, fbx_mesh, fbx->nodes.count);
    for (uint32_t i = 0; i < fbx->nodes.count; i++) {
        SP_TRY(find_meshes(fbx, fbx->nodes.items[i].model, &meshes[i]));
        sp_set_parts(fbx->importer, i, meshes[i].first, meshes[i].count);

        /* A node moves by its mesh's offset, and its children move back. */
        sp_source_node *node = &fbx->importer->scene.nodes.items[i];
        for (int row = 0; row < 3; row++) {
            node->local.m[row][3] +=
                sp_dv3_dot(sp_dv3_load(node->local.m[row]), sp_dv3_load(meshes[i].offset));
            if (node->parent != SP_NONE)
                node->local.m[row][3] -= meshes[node->parent].offset[row];
        }
    }
    return SP_DONE;
}
