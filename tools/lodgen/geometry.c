/* Turning triangles into a level, and chains into sections. */
#include "tools/lodgen/geometry.h"

#include "runtime/core/base/vec.h"
#include "tools/lodgen/sorted_levels.h"

#include <meshoptimizer.h>

/* X(section, field, group) for the streams that follow the positions. */
#define ATTRIBUTE_STREAMS(X)                                                                       \
    X(NORMALS, normal, SHADING)                                                                    \
    X(TANGENTS, tangent, SHADING)                                                                  \
    X(UVS0, uvs[0], PAINT)                                                                         \
    X(UVS1, uvs[1], PAINT)                                                                         \
    X(COLORS, color, PAINT)                                                                        \
    X(LIGHT_VERTICES, light, LIGHT)

sp_lod_vertex sp_lod_vertex_mix(const sp_pack *pack, sp_vec3 position, sp_attribute_sources sources)
{
    sp_lod_vertex vertex = {.position = position};
#define LOAD(name, field, group)                                                                   \
    if (SP_COUNT(pack, name) > 0)                                                                  \
        vertex.field = SP_ARRAY(pack, name)[sources.of[SP_GROUP_##group]];
    ATTRIBUTE_STREAMS(LOAD)
#undef LOAD
    return vertex;
}

sp_lod_vertex sp_lod_vertex_load(const sp_pack *pack, uint32_t index)
{
    return sp_lod_vertex_mix(pack, sp_v3_load(SP_ARRAY(pack, POSITIONS)[index].xyz),
                             (sp_attribute_sources){{index, index, index}});
}

/* ---- One level ---- */

/* Numbers the vertices of some corners in order of first use, and lists their old numbers.
 * `numbers` is indexed by old number; it must be all zero, and is left so. */
static uint32_t renumber(uint32_t *corners, uint32_t count, uint32_t *numbers, uint32_t *old)
{
    uint32_t vertex_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!numbers[corners[i]]) {
            old[vertex_count] = corners[i];
            numbers[corners[i]] = ++vertex_count;
        }
        corners[i] = numbers[corners[i]] - 1;
    }
    for (uint32_t i = 0; i < vertex_count; i++)
        numbers[old[i]] = 0;
    return vertex_count;
}

/* Writes a span's triangles in a good order for the vertex cache. meshoptimizer does not say where
 * each went, so they are found again through their first corners. */
static void order_span(const sp_level_triangle *triangles, uint32_t count, uint32_t *numbers,
                       uint32_t *corners, uint32_t *nodes, sp_arena *scratch)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    uint32_t *before = SP_NEW(scratch, uint32_t, 3 * (size_t)count);
    uint32_t *old = SP_NEW(scratch, uint32_t, 3 * (size_t)count);
    for (uint32_t i = 0; i < count; i++)
        memcpy(before + 3 * i, &triangles[i].corners, sizeof(sp_disk_corners));
    uint32_t vertex_count = renumber(before, 3 * count, numbers, old);
    meshopt_optimizeVertexCache(corners, before, 3 * (size_t)count, vertex_count);

    uint32_t *first_at = SP_NEW(scratch, uint32_t, vertex_count);
    uint32_t *next = SP_NEW(scratch, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        next[i] = first_at[before[3 * i]];
        first_at[before[3 * i]] = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t *link = &first_at[corners[3 * i]];
        while (memcmp(before + 3 * *link, corners + 3 * i, sizeof(sp_disk_corners)) != 0)
            link = &next[*link];
        memcpy(corners + 3 * i, &triangles[*link].corners, sizeof(sp_disk_corners));
        nodes[i] = triangles[*link].node;
        *link = next[*link];
    }
    sp_arena_rewind(scratch, mark);
}

const uint32_t *sp_level_build(const sp_level_triangle *triangles, uint32_t count,
                               uint32_t vertex_limit, sp_built_level *level, sp_arena *arena,
                               sp_arena *scratch)
{
    uint32_t *numbers = SP_NEW(scratch, uint32_t, vertex_limit);
    uint32_t *corners = SP_NEW(scratch, uint32_t, 3 * (size_t)count);
    level->nodes = SP_NEW(arena, uint32_t, count);
    SP_LIST(sp_disk_lod_span) spans = {0};
    for (uint32_t first = 0, end = 1; end <= count; end++) {
        if (end < count && triangles[end].traits == triangles[first].traits)
            continue;
        *SP_PUSH(arena, spans) = (sp_disk_lod_span){first, end - first, triangles[first].traits};
        order_span(triangles + first, end - first, numbers, corners + 3 * first,
                   level->nodes + first, scratch);
        first = end;
    }

    uint32_t *old = SP_NEW(scratch, uint32_t, vertex_limit);
    level->vertex_count = renumber(corners, 3 * count, numbers, old);
    level->vertices = SP_NEW(arena, sp_lod_vertex, level->vertex_count);
    level->corners = sp_arena_copy(arena, corners, count, sizeof(sp_disk_corners));
    level->spans = spans.items;
    level->record.span_count = (uint32_t)spans.count;
    level->record.triangle_count = count;
    return old;
}

/* ---- The sections ---- */

/* X(section, field) for the arrays that are counted first, and then filled. */
#define OUTPUT_SECTIONS(X)                                                                         \
    X(LOD_CORNERS, corners)                                                                        \
    X(LOD_POSITIONS, positions)                                                                    \
    X(LOD_LEVELS, levels)                                                                          \
    X(LOD_SPANS, spans)                                                                            \
    X(PROGRESSIVE_MESHES, meshes)                                                                  \
    X(PROGRESSIVE_STEPS, steps)                                                                    \
    X(PROGRESSIVE_TRIANGLES, triangles)                                                            \
    X(PROGRESSIVE_EDITS, edits)                                                                    \
    X(PROGRESSIVE_PARENTS, parents)

#define DECLARE_COUNT(name, field) uint64_t field;
typedef struct counts {
    OUTPUT_SECTIONS(DECLARE_COUNT)
} counts;
#undef DECLARE_COUNT

#define DECLARE_ARRAY(name, field) sp_record_##name *field;
#define DECLARE_STREAM(name, field, group) sp_record_##name *name;
typedef struct output {
    counts filled;
    OUTPUT_SECTIONS(DECLARE_ARRAY)
    ATTRIBUTE_STREAMS(DECLARE_STREAM) /* NULL where level 0 has no such stream */
    uint32_t *nodes;
} output;
#undef DECLARE_ARRAY
#undef DECLARE_STREAM

static counts count_records(const sp_built_chain *chains, uint32_t count)
{
    counts total = {0};
    for (const sp_built_chain *chain = chains; chain < chains + count; chain++) {
        total.levels += chain->record.level_count;
        for (uint32_t i = 0; i < chain->record.level_count; i++) {
            const sp_built_level *level = &chain->levels[i];
            if (level->record.same_as != i + 1)
                continue;
            total.corners += level->record.triangle_count;
            total.spans += level->record.span_count;
            total.positions += level->vertex_count;
        }
        const sp_built_progressive *mesh = &chain->progressive;
        if (mesh->step_count == 0)
            continue;
        const sp_disk_progressive_step *last = &mesh->steps[mesh->step_count - 1];
        total.meshes++;
        total.steps += mesh->step_count;
        total.spans += mesh->span_count;
        total.triangles += last->triangle_count;
        total.edits += last->edit_count;
        total.parents += last->vertex_count;
        total.positions += last->vertex_count;
    }
    return total;
}

/* Returns the index of the first. */
static uint32_t add_vertices(output *out, const sp_lod_vertex *vertices, uint32_t count)
{
    uint32_t first = (uint32_t)out->filled.positions;
    for (uint32_t i = 0; i < count; i++) {
        sp_v3_store(out->positions[first + i].xyz, vertices[i].position);
#define STORE(name, field, group)                                                                  \
    if (out->name)                                                                                 \
        out->name[first + i] = vertices[i].field;
        ATTRIBUTE_STREAMS(STORE)
#undef STORE
    }
    out->filled.positions += count;
    return first;
}

/* Returns the index of its first span. */
static uint32_t add_level(output *out, const sp_built_level *level)
{
    uint32_t first_span = (uint32_t)out->filled.spans;
    for (uint32_t i = 0; i < level->record.span_count; i++) {
        sp_disk_lod_span span = level->spans[i];
        span.first_triangle += (uint32_t)out->filled.corners;
        out->spans[out->filled.spans++] = span;
    }
    uint32_t first_vertex = add_vertices(out, level->vertices, level->vertex_count);
    for (uint32_t i = 0; i < level->record.triangle_count; i++) {
        for (int k = 0; k < 3; k++)
            out->corners[out->filled.corners].vertex[k] =
                first_vertex + level->corners[i].vertex[k];
        out->nodes[out->filled.corners++] = level->nodes[i];
    }
    return first_span;
}

/* The coarsest levels of all the chains come first, so a distant view touches the fewest pages. */
static void add_levels(output *out, const sp_built_chain *chains, sp_disk_lod_chain *records,
                       uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        records[i].first_level = (uint32_t)out->filled.levels;
        out->filled.levels += records[i].level_count;
    }
    for (uint32_t level = SP_DISK_MAX_LEVELS - 1; level > 0; level--) {
        for (uint32_t i = 0; i < count; i++) {
            const sp_built_level *built = chains[i].levels;
            if (level > records[i].level_count || built[level - 1].record.same_as != level)
                continue;
            sp_disk_lod_level record = built[level - 1].record;
            record.first_span = add_level(out, &built[level - 1]);
            for (uint32_t k = level - 1; k < records[i].level_count; k++)
                if (built[k].record.same_as == level)
                    out->levels[records[i].first_level + k] = record;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t k = 0; k < records[i].level_count; k++)
            if (chains[i].levels[k].record.same_as == 0)
                out->levels[records[i].first_level + k] = chains[i].levels[k].record;
}

/* Returns its index. */
static uint32_t add_progressive(output *out, const sp_built_progressive *mesh)
{
    const sp_disk_progressive_step *last = &mesh->steps[mesh->step_count - 1];
    uint32_t first_vertex = add_vertices(out, mesh->vertices, last->vertex_count);
    counts *filled = &out->filled;
    out->meshes[filled->meshes] =
        (sp_disk_progressive_mesh){.first_step = (uint32_t)filled->steps,
                                   .step_count = mesh->step_count,
                                   .first_span = (uint32_t)filled->spans,
                                   .span_count = mesh->span_count,
                                   .first_triangle = (uint32_t)filled->triangles,
                                   .first_edit = (uint32_t)filled->edits,
                                   .first_vertex = first_vertex,
                                   .first_parent = (uint32_t)filled->parents};
    for (uint32_t i = 0; i < mesh->step_count; i++)
        out->steps[filled->steps++] = mesh->steps[i];
    for (uint32_t i = 0; i < mesh->span_count; i++)
        out->spans[filled->spans++] = mesh->spans[i];
    for (uint32_t i = 0; i < last->vertex_count; i++)
        out->parents[filled->parents++] = mesh->parents[i];
    for (uint32_t i = 0; i < last->triangle_count; i++) {
        sp_disk_progressive_triangle triangle = mesh->triangles[i];
        for (int k = 0; k < 3; k++)
            triangle.vertex[k] += first_vertex;
        out->triangles[filled->triangles++] = triangle;
    }
    for (uint32_t i = 0; i < last->edit_count; i++) {
        sp_disk_progressive_edit edit = mesh->edits[i];
        edit.coarse += first_vertex;
        edit.fine += first_vertex;
        out->edits[filled->edits++] = edit;
    }
    return (uint32_t)filled->meshes++;
}

sp_result sp_lod_put_chains(sp_build *build, const sp_pack *pack, const sp_built_chain *chains,
                            uint32_t count, sp_model *model)
{
    counts total = count_records(chains, count);
    if (total.corners > UINT32_MAX / 3 || total.positions >= UINT32_MAX ||
        total.edits >= UINT32_MAX)
        return sp_fail(build, SP_BAD_INPUT, "too-large",
                       "the levels of detail are too large for one pack; use fewer lod.ratios, "
                       "turn lod.progressive off, or split the scene");

    output out = {.nodes = SP_NEW(&build->arena, uint32_t, total.corners)};
#define ALLOCATE_ARRAY(name, field)                                                                \
    out.field = SP_NEW(&build->arena, sp_record_##name, total.field);                              \
    SP_PUT(build, model, name, out.field, total.field);
#define ALLOCATE_STREAM(name, field, group)                                                        \
    if (SP_COUNT(pack, name) > 0) {                                                                \
        out.name = SP_NEW(&build->arena, sp_record_##name, total.positions);                       \
        SP_PUT(build, model, LOD_##name, out.name, total.positions);                               \
    }
    OUTPUT_SECTIONS(ALLOCATE_ARRAY)
    ATTRIBUTE_STREAMS(ALLOCATE_STREAM)
#undef ALLOCATE_ARRAY
#undef ALLOCATE_STREAM

    sp_disk_lod_chain *records = SP_NEW(&build->arena, sp_disk_lod_chain, count);
    for (uint32_t i = 0; i < count; i++)
        records[i] = chains[i].record;
    add_levels(&out, chains, records, count);
    for (uint32_t i = 0; i < count; i++) {
        const sp_built_progressive *mesh = &chains[i].progressive;
        records[i].progressive = mesh->step_count ? add_progressive(&out, mesh) : SP_NONE;
    }
    SP_PUT(build, model, LOD_NODES, out.nodes, total.corners);
    SP_PUT(build, model, LOD_CHAINS, records, count);
    sp_sort_blended_levels(build, out.corners, out.nodes, model);
    return SP_DONE;
}
