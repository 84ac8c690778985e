/* Starting a collapse log from a chunk, and replaying its steps. */
#include "tools/lodgen/collapse_log.h"

#include "tools/common/base/dedupe.h"

/* Numbers the distinct positions of a run of the pack's vertices. */
static sp_deduped weld_positions(const sp_pack *pack, uint32_t first, uint32_t count,
                                 sp_arena *scratch)
{
    sp_vec3 *positions = SP_NEW(scratch, sp_vec3, count);
    for (uint32_t i = 0; i < count; i++) /* adding 0 makes -0 and 0 the same bytes */
        positions[i] =
            sp_v3_add(sp_v3_load(SP_ARRAY(pack, POSITIONS)[first + i].xyz), sp_v3_splat(0));
    return SP_DEDUPE(scratch, positions, count);
}

static bool is_drawn(const sp_pack *pack, uint32_t triangle)
{
    return sp_pack_triangle_traits(pack, triangle)->flags & SP_DISK_TRAIT_DRAW;
}

void sp_find_chunk_borders(const sp_pack *pack, const sp_disk_mesh *mesh, sp_arena *scratch,
                           bool *shared)
{
    if (mesh->chunk_count < 2)
        return;
    const sp_disk_chunk *chunks = SP_ARRAY(pack, CHUNKS) + mesh->first_chunk;
    uint32_t first = UINT32_MAX;
    uint32_t end = 0;
    for (uint32_t i = 0; i < mesh->chunk_count; i++) {
        first = sp_min_u32(first, chunks[i].first_vertex);
        end = sp_max_u32(end, chunks[i].first_vertex + chunks[i].vertex_count);
    }

    sp_arena_mark mark = sp_arena_save(scratch);
    sp_deduped points = weld_positions(pack, first, end - first, scratch);
    uint32_t *owners = SP_NEW(scratch, uint32_t, points.count); /* from 1; SP_NONE for several */
    for (uint32_t i = 0; i < mesh->chunk_count; i++) {
        for (uint32_t t = 0; t < chunks[i].triangle_count; t++) {
            uint32_t triangle = chunks[i].first_triangle + t;
            if (!is_drawn(pack, triangle))
                continue;
            for (int k = 0; k < 3; k++) {
                uint32_t vertex = SP_ARRAY(pack, CORNERS)[triangle].vertex[k];
                uint32_t *owner = &owners[points.numbers[vertex - first]];
                *owner = *owner == 0 || *owner == i + 1 ? i + 1 : SP_NONE;
            }
        }
    }
    for (uint32_t i = first; i < end; i++)
        shared[i] = owners[points.numbers[i - first]] == SP_NONE;
    sp_arena_rewind(scratch, mark);
}

/* Points each vertex at the first one that has the same values for a group. */
static void find_sources(sp_collapse_log *log, const sp_disk_chunk *chunk,
                         const sp_lod_vertex *values, sp_attribute_group group, sp_arena *scratch)
{
    static const size_t starts[SP_GROUP_COUNT + 1] = {
        offsetof(sp_lod_vertex, normal), offsetof(sp_lod_vertex, uvs),
        offsetof(sp_lod_vertex, light), sizeof(sp_lod_vertex)};
    sp_deduped kinds = sp_dedupe(scratch, (const char *)values + starts[group], chunk->vertex_count,
                                 starts[group + 1] - starts[group], sizeof *values);
    for (uint32_t i = 0; i < chunk->vertex_count; i++)
        log->vertices.items[i].sources.of[group] =
            chunk->first_vertex + kinds.firsts[kinds.numbers[i]];
}

static void load_vertices(sp_collapse_log *log, const sp_disk_chunk *chunk, const bool *shared,
                          sp_arena *scratch)
{
    uint32_t count = chunk->vertex_count;
    sp_deduped points = weld_positions(log->pack, chunk->first_vertex, count, scratch);
    log->point_count = points.count;
    log->locked = SP_NEW(log->arena, bool, log->point_count);
    sp_log_vertex *vertices = SP_EXTEND(log->arena, log->vertices, count);
    sp_lod_vertex *values = SP_NEW(scratch, sp_lod_vertex, count);
    for (uint32_t i = 0; i < count; i++) {
        values[i] = sp_lod_vertex_load(log->pack, chunk->first_vertex + i);
        vertices[i] = (sp_log_vertex){
            .position = values[i].position, .point = points.numbers[i], .parent = i};
        log->locked[points.numbers[i]] |= shared[chunk->first_vertex + i];
    }
    for (sp_attribute_group group = 0; group < SP_GROUP_COUNT; group++)
        find_sources(log, chunk, values, group, scratch);
}

static void add_triangle(sp_collapse_log *log, const sp_disk_chunk *chunk, uint32_t triangle,
                         uint32_t traits)
{
    uint32_t *corners = log->corners + 3 * log->triangle_count;
    uint32_t points[3];
    for (int k = 0; k < 3; k++) {
        corners[k] = SP_ARRAY(log->pack, CORNERS)[triangle].vertex[k] - chunk->first_vertex;
        points[k] = log->vertices.items[corners[k]].point;
    }
    log->triangles[log->triangle_count] = triangle;
    log->traits[log->triangle_count++] = traits;

    /* The collapser relies on a free triangle's three points being distinct. */
    bool simplify = SP_ARRAY(log->pack, TRAITS)[traits].flags & SP_DISK_TRAIT_SIMPLIFY;
    if (simplify && points[0] != points[1] && points[1] != points[2] && points[2] != points[0]) {
        log->free_count++;
        return;
    }
    for (int k = 0; k < 3; k++)
        log->locked[points[k]] = true;
}

sp_collapse_log sp_log_load(const sp_pack *pack, const sp_disk_chunk *chunk, const bool *shared,
                            sp_arena *arena, sp_arena *scratch)
{
    sp_collapse_log log = {.pack = pack,
                           .arena = arena,
                           .triangles = SP_NEW(arena, uint32_t, chunk->triangle_count),
                           .traits = SP_NEW(arena, uint32_t, chunk->triangle_count),
                           .corners = SP_NEW(arena, uint32_t, 3 * (size_t)chunk->triangle_count)};
    sp_arena_mark mark = sp_arena_save(scratch);
    load_vertices(&log, chunk, shared, scratch);
    sp_arena_rewind(scratch, mark);

    for (uint32_t i = 0; i < chunk->span_count; i++) {
        const sp_disk_span *span = SP_ARRAY(pack, SPANS) + chunk->first_span + i;
        if (!(SP_ARRAY(pack, TRAITS)[span->traits].flags & SP_DISK_TRAIT_DRAW))
            continue;
        for (uint32_t t = 0; t < span->triangle_count; t++)
            add_triangle(&log, chunk, span->first_triangle + t, span->traits);
    }
    /* Room for the usual sequence: a step for each point, with about four edits. */
    (void)SP_EXTEND(arena, log.steps, log.point_count + 1);
    (void)SP_EXTEND(arena, log.edits, 2 * (size_t)log.free_count);
    (void)SP_EXTEND(arena, log.removed, log.free_count);
    log.steps.count = log.edits.count = log.removed.count = 0;
    sp_log_end_step(&log, 0);
    return log;
}

sp_lod_vertex sp_log_vertex_values(const sp_collapse_log *log, uint32_t index)
{
    const sp_log_vertex *vertex = &log->vertices.items[index];
    return sp_lod_vertex_mix(log->pack, vertex->position, vertex->sources);
}

void sp_log_end_step(sp_collapse_log *log, float estimate)
{
    if (log->steps.count > 0)
        estimate = sp_max(estimate, log->steps.items[log->steps.count - 1].estimate);
    *SP_PUSH(log->arena, log->steps) =
        (sp_log_step){estimate, (uint32_t)log->edits.count, (uint32_t)log->removed.count};
}

sp_log_state sp_log_start(const sp_collapse_log *log, sp_arena *arena)
{
    size_t corner_count = 3 * (size_t)log->triangle_count;
    return (sp_log_state){.corners =
                              sp_arena_copy(arena, log->corners, corner_count, sizeof(uint32_t)),
                          .gone = SP_NEW(arena, bool, log->triangle_count)};
}

void sp_log_advance(const sp_collapse_log *log, sp_log_state *state, uint32_t step)
{
    sp_log_step from = log->steps.items[state->step];
    sp_log_step to = log->steps.items[step];
    for (uint32_t i = from.edit_count; i < to.edit_count; i++)
        state->corners[log->edits.items[i].corner] = log->edits.items[i].coarse;
    for (uint32_t i = from.removed_count; i < to.removed_count; i++)
        state->gone[log->removed.items[i]] = true;
    state->step = step;
}
