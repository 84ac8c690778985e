/* Reads the polygons of an FBX mesh, and finds the value that a layer gives each corner. */
#include "tools/scenec/import/fbx/geometry.h"
#include "tools/common/base/sort.h"

#include <stdlib.h>

sp_result sp_fbx_read_faces(sp_fbx *fbx, const sp_fbx_object *model, sp_fbx_geometry *geometry)
{
    sp_build *build = fbx->importer->build;
    sp_fbx_array vertices = sp_fbx_child_numbers(geometry->object->record, "Vertices");
    sp_fbx_array corners = sp_fbx_child_numbers(geometry->object->record, "PolygonVertexIndex");
    if (vertices.count / 3 > SP_IMPORT_MAX_ELEMENTS || corners.count / 3 > SP_IMPORT_MAX_ELEMENTS)
        return sp_fail(build, SP_BAD_INPUT, "import-limit",
                       "mesh '%s' has more than %u vertices or faces; split it", model->name,
                       SP_IMPORT_MAX_ELEMENTS);
    if (vertices.count % 3 != 0)
        return sp_fail(build, SP_BAD_INPUT, "bad-model",
                       "the %zu coordinates of mesh '%s' are not 3 to a vertex; export it again",
                       vertices.count, model->name);
    geometry->vertex_count = (uint32_t)(vertices.count / 3);
    geometry->positions = SP_NEW(geometry->arena, sp_dvec3, geometry->vertex_count);
    for (size_t i = 0; i < geometry->vertex_count; i++)
        geometry->positions[i] = sp_dv3_load(vertices.items + 3 * i);

    /* A face's last corner is stored as -1 less its vertex. */
    geometry->corner_count = (uint32_t)corners.count;
    geometry->corner_vertices = SP_NEW(geometry->arena, uint32_t, corners.count);
    geometry->face_starts = SP_NEW(geometry->arena, uint32_t, corners.count + 1);
    for (uint32_t i = 0; i < geometry->corner_count; i++) {
        bool is_last = corners.items[i] < 0;
        double vertex = is_last ? -1 - corners.items[i] : corners.items[i];
        if (!(vertex >= 0 && vertex < geometry->vertex_count))
            return sp_fail(build, SP_BAD_INPUT, "bad-index",
                           "face %u of mesh '%s' uses vertex %.0f of %u; export the model again",
                           geometry->face_count, model->name, vertex, geometry->vertex_count);
        geometry->corner_vertices[i] = (uint32_t)vertex;
        if (is_last || i + 1 == geometry->corner_count)
            geometry->face_starts[++geometry->face_count] = i + 1;
    }
    return SP_DONE;
}

/* ---- Layers ---- */

static sp_fbx_mapping mapping_named(sp_scan name)
{
    return sp_scan_is(name, "ByPolygonVertex")             ? SP_FBX_BY_CORNER
           : SP_SCAN_IS_ANY(name, "ByVertice", "ByVertex") ? SP_FBX_BY_VERTEX
           : sp_scan_is(name, "ByPolygon")                 ? SP_FBX_BY_FACE
           : sp_scan_is(name, "ByEdge")                    ? SP_FBX_BY_EDGE
           : sp_scan_is(name, "AllSame")                   ? SP_FBX_ALL_SAME
                                                           : SP_FBX_UNMAPPED;
}

sp_fbx_layer sp_fbx_read_layer(const sp_fbx_geometry *geometry, const sp_fbx_record *element,
                               const char *values, const char *indices, size_t width)
{
    sp_fbx_array numbers = sp_fbx_child_numbers(element, values);
    sp_fbx_layer layer = {mapping_named(sp_fbx_child_string(element, "MappingInformationType")),
                          numbers.items, numbers.count / width,
                          indices ? sp_fbx_child_numbers(element, indices) : (sp_fbx_array){0}};

    /* Where the mapping is not stated the count tells it. Old exporters say ByPolygon for vectors
     * that are by corner. */
    size_t count = layer.indices.count > 0 ? layer.indices.count : layer.value_count;
    bool is_doubtful =
        layer.mapping == SP_FBX_UNMAPPED || (layer.mapping == SP_FBX_BY_FACE && width > 1);
    if (is_doubtful && count == geometry->corner_count)
        layer.mapping = SP_FBX_BY_CORNER;
    else if (layer.mapping == SP_FBX_UNMAPPED && width > 1 && count == geometry->vertex_count)
        layer.mapping = SP_FBX_BY_VERTEX;
    else if (layer.mapping == SP_FBX_UNMAPPED && width == 1)
        layer.mapping = count == 1 ? SP_FBX_ALL_SAME : SP_FBX_BY_FACE;
    return layer.value_count > 0 ? layer : (sp_fbx_layer){0};
}

uint32_t sp_fbx_layer_index(const sp_fbx_geometry *geometry, const sp_fbx_layer *layer,
                            uint32_t face, uint32_t corner)
{
    uint32_t at = layer->mapping == SP_FBX_BY_CORNER   ? corner
                  : layer->mapping == SP_FBX_BY_VERTEX ? geometry->corner_vertices[corner]
                  : layer->mapping == SP_FBX_BY_FACE   ? face
                  : layer->mapping == SP_FBX_ALL_SAME  ? 0
                                                       : SP_NONE;
    if (layer->indices.count > 0)
        return sp_fbx_index(layer->indices, at, layer->value_count);
    return at < layer->value_count ? at : SP_NONE;
}

/* The names point into the file, so their addresses give its order. */
static int compare_elements(const void *left, const void *right)
{
    const sp_fbx_record *a = *(const sp_fbx_record *const *)left;
    const sp_fbx_record *b = *(const sp_fbx_record *const *)right;
    int order = SP_COMPARE(a->ids[0], b->ids[0]);
    return order ? order : SP_COMPARE(a->name.at, b->name.at);
}

sp_fbx_elements sp_fbx_list_elements(const sp_fbx_geometry *geometry, const char *name)
{
    SP_LIST(const sp_fbx_record *) list = {0};
    SP_FBX_EACH (element, geometry->object->record, name)
        *SP_PUSH(geometry->arena, list) = element;
    sp_sort(list.items, list.count, sizeof(const sp_fbx_record *), compare_elements);
    return (sp_fbx_elements){list.items, list.count};
}
