/* Starting a collapse log from a chunk, and replaying its steps. */
#include "tools/lodgen/collapse_log.h"

sp_deduped sp_weld_points(sp_vec3 *positions, size_t count, sp_arena *arena)
{
    for (size_t i = 0; i < count; i++) /* adding 0 makes -0 and 0 the same bytes */
        positions[i] = sp_v3_add(positions[i], sp_v3_splat(0));
    return SP_DEDUPE(arena, positions, count);
}

/* Numbers the distinct positions of a run of the pack's vertices. */
static sp_deduped weld_positions(const sp_pack *pack, uint32_t first, uint32_t count,
                                 sp_arena *scratch)
{
    sp_vec3 *positions = SP_NEW(scratch, sp_vec3, count);
    for (uint32_t i = 0; i < count; i++)
        positions[i] = sp_v3_load(SP_ARRAY(pack, POSITIONS)[first + i].xyz);
    return sp_weld_points(positions, count, scratch);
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

/* Gives each vertex the sources of the first one that has the same values, group by group. */
static void share_sources(sp_collapse_log *log, sp_arena *scratch)
{
    static const size_t starts[SP_GROUP_COUNT + 1] = {
        offsetof(sp_lod_vertex, normal), offsetof(sp_lod_vertex, uvs),
        offsetof(sp_lod_vertex, light), sizeof(sp_lod_vertex)};
    sp_log_vertex *vertices = log->vertices.items;
    uint32_t count = (uint32_t)log->vertices.count;
    sp_lod_vertex *values = SP_NEW(scratch, sp_lod_vertex, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = sp_log_vertex_values(log, i);
    for (sp_attribute_group group = 0; group < SP_GROUP_COUNT; group++) {
        sp_deduped kinds = sp_dedupe(scratch, (const char *)values + starts[group], count,
                                     starts[group + 1] - starts[group], sizeof *values);
        for (uint32_t i = 0; i < count; i++)
            vertices[i].sources.of[group] =
                vertices[kinds.firsts[kinds.numbers[i]]].sources.of[group];
    }
}

sp_collapse_log sp_log_begin(const sp_pack *pack, uint32_t triangle_limit, uint32_t point_count,
                             sp_arena *arena)
{
    sp_collapse_log log = {.pack = pack,
                           .arena = arena,
                           .triangles = SP_NEW(arena, uint32_t, triangle_limit),
                           .traits = SP_NEW(arena, uint32_t, triangle_limit),
                           .corners = SP_NEW(arena, uint32_t, 3 * (size_t)triangle_limit),
                           .point_count = point_count,
                           .locked = SP_NEW(arena, bool, point_count),
                           .targets = SP_NEW(arena, uint32_t, point_count)};
    for (uint32_t point = 0; point < point_count; point++)
        log.targets[point] = SP_NONE;
    return log;
}

void sp_log_add_triangle(sp_collapse_log *log, uint32_t triangle, uint32_t traits,
                         const uint32_t corners[3])
{
    uint32_t points[3];
    for (int k = 0; k < 3; k++) {
        log->corners[3 * log->triangle_count + (uint32_t)k] = corners[k];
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

void sp_log_finish(sp_collapse_log *log, sp_arena *scratch)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    share_sources(log, scratch);
    sp_arena_rewind(scratch, mark);

    /* Room for the usual sequence: a step for each point, with about four edits. */
    (void)SP_EXTEND(log->arena, log->steps, log->point_count + 1);
    (void)SP_EXTEND(log->arena, log->edits, 2 * (size_t)log->free_count);
    (void)SP_EXTEND(log->arena, log->removed, log->free_count);
    log->steps.count = log->edits.count = log->removed.count = 0;
    sp_log_end_step(log, 0);
}

sp_collapse_log sp_log_load(const sp_pack *pack, const sp_disk_chunk *chunk, const bool *shared,
                            sp_arena *arena, sp_arena *scratch)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_deduped points = weld_positions(pack, chunk->first_vertex, chunk->vertex_count, scratch);
    sp_collapse_log log = sp_log_begin(pack, chunk->triangle_count, points.count, arena);
    sp_log_vertex *vertices = SP_EXTEND(arena, log.vertices, chunk->vertex_count);
    for (uint32_t i = 0; i < chunk->vertex_count; i++) {
        uint32_t own = chunk->first_vertex + i;
        vertices[i] = (sp_log_vertex){sp_v3_load(SP_ARRAY(pack, POSITIONS)[own].xyz),
                                      points.numbers[i],
                                      {{own, own, own}},
                                      i};
        log.locked[points.numbers[i]] |= shared[own];
    }
    sp_arena_rewind(scratch, mark);

    for (uint32_t i = 0; i < chunk->span_count; i++) {
        const sp_disk_span *span = SP_ARRAY(pack, SPANS) + chunk->first_span + i;
        if (!(SP_ARRAY(pack, TRAITS)[span->traits].flags & SP_DISK_TRAIT_DRAW))
            continue;
        for (uint32_t t = span->first_triangle; t < span->first_triangle + span->triangle_count;
             t++) {
            uint32_t corners[3];
            for (int k = 0; k < 3; k++)
                corners[k] = SP_ARRAY(pack, CORNERS)[t].vertex[k] - chunk->first_vertex;
            sp_log_add_triangle(&log, t, span->traits, corners);
        }
    }
    sp_log_finish(&log, scratch);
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
