/* Which corners of an FBX mesh share a normal, by union-find across its smooth edges.
 *
 * Maya flags each edge as smooth or hard. 3ds Max gives each face a mask of smoothing groups, and
 * an edge is smooth where the masks on its two sides overlap. */
#include "tools/common/base/dedupe.h"
#include "tools/common/base/union_find.h"
#include "tools/scenec/import/fbx/geometry.h"

/* The half-edge that starts at a corner. */
typedef struct half_edge {
    uint32_t vertices[2]; /* the lower first, so that both halves of an edge are equal here */
    uint32_t corners[2];  /* at those vertices */
    uint32_t groups;      /* of its face */
} half_edge;

static uint32_t groups_of(const sp_fbx_geometry *geometry, const sp_fbx_layer *layer, uint32_t face)
{
    uint32_t index = sp_fbx_layer_index(geometry, layer, face, geometry->face_starts[face]);
    double mask = index == SP_NONE ? 0 : layer->values[index];
    return mask >= INT32_MIN && mask <= UINT32_MAX ? (uint32_t)(int64_t)mask : 0;
}

static half_edge *list_half_edges(const sp_fbx_geometry *geometry, const sp_fbx_layer *layer)
{
    const uint32_t *vertices = geometry->corner_vertices;
    half_edge *halves = SP_NEW(geometry->arena, half_edge, geometry->corner_count);
    for (uint32_t face = 0; face < geometry->face_count; face++) {
        uint32_t start = geometry->face_starts[face];
        uint32_t end = geometry->face_starts[face + 1];
        for (uint32_t corner = start; corner < end; corner++) {
            uint32_t next = corner + 1 < end ? corner + 1 : start;
            uint32_t low = vertices[corner] < vertices[next] ? corner : next;
            uint32_t high = corner + next - low;
            halves[corner] = (half_edge){
                {vertices[low], vertices[high]}, {low, high}, groups_of(geometry, layer, face)};
        }
    }
    return halves;
}

uint32_t *sp_fbx_smooth_corners(const sp_fbx_geometry *geometry)
{
    const sp_fbx_record *record = geometry->object->record;
    sp_fbx_layer layer = sp_fbx_read_layer(geometry, sp_fbx_child(record, "LayerElementSmoothing"),
                                           "Smoothing", NULL, 1);
    if (layer.value_count == 0 || geometry->corner_count == 0)
        return NULL;
    const half_edge *halves = list_half_edges(geometry, &layer);
    sp_deduped edges = sp_dedupe(geometry->arena, halves, geometry->corner_count,
                                 sizeof halves->vertices, sizeof *halves);

    /* The file lists an edge as the corner where one of its halves starts. */
    bool *is_flagged = SP_NEW(geometry->arena, bool, edges.count);
    sp_fbx_array listed = sp_fbx_child_numbers(record, "Edges");
    for (size_t i = 0; layer.mapping == SP_FBX_BY_EDGE && i < layer.value_count; i++) {
        uint32_t corner = sp_fbx_index(listed, i, geometry->corner_count);
        if (corner != SP_NONE)
            is_flagged[edges.numbers[corner]] = layer.values[i] != 0;
    }

    uint32_t *sets = SP_NEW(geometry->arena, uint32_t, geometry->corner_count);
    sp_union_find_init(sets, geometry->corner_count);
    for (uint32_t i = 0; i < geometry->corner_count; i++) {
        const half_edge *first = &halves[edges.firsts[edges.numbers[i]]];
        if (is_flagged[edges.numbers[i]] || (first->groups & halves[i].groups))
            for (int end = 0; end < 2; end++)
                sp_union_find_join(sets, first->corners[end], halves[i].corners[end]);
    }
    for (uint32_t i = 0; i < geometry->corner_count; i++)
        sets[i] = sp_union_find_root(sets, i);
    return sets;
}
