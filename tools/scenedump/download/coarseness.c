/* Decides which triangles a download's first previews have.
 *
 * A level of detail costs nothing in the end, since the pack holds it too. But a draft has one
 * level, and some packs none, so a *sketch* may come before it: the same, taken further by
 * meshoptimizer's quadric simplifier (Garland and Heckbert 1997), which keeps every border. */
#include "tools/scenedump/download/coarse.h"

#include "runtime/core/base/vec.h"
#include "runtime/core/lod/lod.h"
#include "tools/common/base/dedupe.h"

#include <meshoptimizer.h>

/* Errors, as shares of the scene's diagonal. A level's starts at about a pixel of the whole scene
 * in view, and is doubled while there are too many triangles. */
static const float least_tolerance = 1.0f / 1024;
static const float greatest_tolerance = 1.0f / 128;
static const float sketch_tolerance = 1.0f / 512;
enum { WANTED_REDUCTION = 32, FEW_TRIANGLES = 4096 };

static uint64_t wanted_count(const sp_pack *pack)
{
    return sp_max_u32(SP_COUNT(pack, CORNERS) / WANTED_REDUCTION, FEW_TRIANGLES);
}

/* ---- Choosing levels ---- */

static float *mesh_scales(sp_arena *arena, const sp_pack *pack)
{
    float *scales = SP_NEW(arena, float, SP_COUNT(pack, MESHES));
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[i];
        sp_transform transform = sp_transform_load(instance->transform);
        for (int axis = 0; axis < 3; axis++)
            scales[instance->mesh] =
                fmaxf(scales[instance->mesh], sp_v3_length(sp_transform_column(&transform, axis)));
    }
    return scales;
}

/* The coarsest level of a chain that is within `tolerance`, in its mesh's space. */
static uint32_t coarsest_within(const sp_pack *pack, uint32_t index, float tolerance)
{
    const sp_disk_lod_chain *chain = sp_lod_chain(pack, 0, index);
    uint32_t level = 0;
    while (chain && level < chain->level_count &&
           SP_ARRAY(pack, LOD_LEVELS)[chain->first_level + level].surface_error <= tolerance)
        level++;
    return level;
}

/* A chunk takes its first level at least, and gives way to the highest parent that can stand in. */
static sp_coarse_pick pick_level(const sp_pack *pack, uint32_t chunk, float tolerance)
{
    sp_coarse_pick pick = {chunk, sp_max_u32(coarsest_within(pack, chunk, tolerance), 1)};
    for (uint32_t at = chunk, span_count; (at = sp_lod_parent(pack, at)) != SP_NONE;) {
        uint32_t level = coarsest_within(pack, at, tolerance);
        if (sp_lod_spans(pack, 0, at, level, &span_count))
            pick = (sp_coarse_pick){at, level};
    }
    return pick;
}

/* Picks within `tolerance` metres for every chunk, and counts their triangles. */
static uint64_t pick_levels(const sp_pack *pack, const float *scales, float tolerance,
                            sp_coarse_pick *picks)
{
    uint64_t total = 0;
    uint32_t last_parent = SP_NONE;
    for (uint32_t i = 0; i < SP_COUNT(pack, CHUNKS); i++) {
        const sp_disk_chunk *chunk = &SP_ARRAY(pack, CHUNKS)[i];
        picks[i] = pick_level(pack, i, tolerance / scales[chunk->mesh]);
        if (picks[i].chain == last_parent) {
            picks[i].chain = SP_NONE;
            continue;
        }
        last_parent = picks[i].chain == i ? last_parent : picks[i].chain;
        uint32_t span_count;
        const sp_disk_lod_span *spans =
            sp_lod_spans(pack, 0, picks[i].chain, picks[i].level, &span_count);
        total += spans ? 0 : chunk->triangle_count;
        for (uint32_t k = 0; spans && k < span_count; k++)
            total += spans[k].triangle_count;
    }
    return total;
}

sp_coarseness sp_choose_coarseness(sp_arena *arena, const sp_pack *pack)
{
    sp_pack_info info;
    sp_pack_get_info(pack, &info);
    sp_coarse_pick *picks = SP_NEW(arena, sp_coarse_pick, SP_COUNT(pack, CHUNKS));
    for (uint32_t i = 0; i < SP_COUNT(pack, CHUNKS); i++)
        picks[i].chain = i;
    sp_coarseness how = {.picks = picks,
                         .scales = mesh_scales(arena, pack),
                         .diagonal = sp_v3_length(sp_v3_sub(info.bounds.high, info.bounds.low)),
                         .triangle_count = SP_COUNT(pack, CORNERS)};
    float tolerance = least_tolerance;
    while (how.triangle_count > wanted_count(pack) && tolerance <= greatest_tolerance) {
        how.triangle_count = pick_levels(pack, how.scales, tolerance * how.diagonal, picks);
        tolerance *= 2;
    }
    return how;
}

/* ---- Sketches ---- */

/* What the corners at a vertex must agree on. Normals may differ, or a flat-shaded scan would have
 * nothing but borders. */
typedef struct wedge {
    float position[3];
    float uv[2];
    uint32_t node;
} wedge;

static wedge *wedges_of(sp_arena *arena, const sp_geometry *geometry,
                        const sp_detail_triangle *triangles, size_t count)
{
    wedge *wedges = SP_NEW(arena, wedge, 3 * count);
    for (size_t i = 0; i < 3 * count; i++) {
        size_t vertex = triangles[i / 3].vertex[i % 3];
        memcpy(wedges[i].position, geometry->positions + 3 * vertex, sizeof wedges[i].position);
        if (geometry->uvs[0])
            memcpy(wedges[i].uv, geometry->uvs[0] + 2 * vertex, sizeof wedges[i].uv);
        wedges[i].node = triangles[i / 3].node;
    }
    return wedges;
}

/* Appends to `out` what is left of one span. A span that hardly shrinks is kept as it is, with its
 * hard edges. `error` is in the mesh's space. */
static void sketch_span(sp_arena *arena, const sp_geometry *geometry,
                        const sp_detail_triangle *triangles, size_t count, double share,
                        float error, sp_detail_triangles *out)
{
    wedge *corners = wedges_of(arena, geometry, triangles, count);
    sp_deduped welded = SP_DEDUPE(arena, corners, 3 * count);
    wedge *vertices = SP_NEW(arena, wedge, welded.count);
    for (uint32_t i = 0; i < welded.count; i++)
        vertices[i] = corners[welded.firsts[i]];
    float extent = meshopt_simplifyScale(vertices->position, welded.count, sizeof *vertices);
    uint32_t *indices = SP_NEW(arena, uint32_t, 3 * count);
    size_t index_count =
        meshopt_simplify(indices, welded.numbers, 3 * count, vertices->position, welded.count,
                         sizeof *vertices, 3 * (size_t)(share * (double)count),
                         extent > 0 ? error / extent : 0, meshopt_SimplifyLockBorder, NULL);
    if (index_count > 2 * count) {
        memcpy(out->items + out->count, triangles, count * sizeof *triangles);
        out->count += (uint32_t)count;
        return;
    }
    for (size_t i = 0; i < index_count; i += 3) {
        sp_detail_triangle *made = &out->items[out->count++];
        *made = triangles[welded.firsts[indices[i]] / 3];
        for (size_t k = 0; k < 3; k++) {
            uint32_t corner = welded.firsts[indices[i + k]];
            made->vertex[k] = triangles[corner / 3].vertex[corner % 3];
        }
    }
}

sp_detail_triangles sp_gather_coarse(const sp_pack *pack, const sp_coarseness *how, uint32_t chunk,
                                     sp_arena *arena)
{
    sp_coarse_pick pick = how->picks[chunk];
    if (pick.chain == SP_NONE)
        return (sp_detail_triangles){.geometry = SP_GEOMETRY_LOD};
    sp_detail_triangles level =
        sp_detail_gather(pack, 0, pick.chain, (sp_detail){.level = pick.level}, arena);
    float scale = how->scales[SP_ARRAY(pack, CHUNKS)[chunk].mesh];
    if (!how->is_sketch || how->triangle_count <= wanted_count(pack) || !(scale > 0))
        return level;
    sp_geometry geometry;
    sp_geometry_get(pack, level.geometry, &geometry);
    double share = (double)wanted_count(pack) / (double)how->triangle_count;
    sp_detail_triangles sketch = {level.geometry, SP_NEW(arena, sp_detail_triangle, level.count),
                                  0};
    for (uint32_t first = 0, end = 0; first < level.count; first = end) {
        while (end < level.count && level.items[end].traits == level.items[first].traits)
            end++;
        sketch_span(arena, &geometry, level.items + first, end - first, share,
                    sketch_tolerance * how->diagonal / scale, &sketch);
    }
    return sketch;
}
