/* Replaying a progressive mesh (Hoppe 1996) in the caller's memory.
 *
 * The memory holds an index buffer with room for the whole mesh, divided among the spans, and the
 * number of triangles that each span has so far. A split rewrites a few indices and appends a few
 * triangles; undoing it restores the indices and forgets the triangles. */
#include "runtime/core/base/argument_checks.h"
#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"
#include "scenepack/lod.h"

struct sp_progressive {
    const sp_pack *pack;
    const sp_disk_progressive_mesh *record;
    const sp_disk_progressive_step *steps;
    sp_disk_progressive_step finest; /* the last step; the records that it counts all exist */
    sp_disk_progressive_step now;    /* within `finest` */
    uint32_t step;
    uint32_t first_changed, end_changed;
    uint32_t words[]; /* the indices, then a triangle count for each span */
};

/* NULL unless every record that the mesh counts is in the pack. */
static const sp_disk_progressive_mesh *progressive_record(const sp_pack *pack, uint32_t chunk,
                                                          sp_disk_progressive_step *finest)
{
    const sp_disk_lod_chain *chain = SP_AT(pack, LOD_CHAINS, chunk);
    const sp_disk_progressive_mesh *mesh =
        chain ? SP_AT(pack, PROGRESSIVE_MESHES, chain->progressive) : NULL;
    if (!mesh || mesh->step_count == 0 ||
        !SP_HOLDS(pack, PROGRESSIVE_STEPS, mesh->first_step, mesh->step_count))
        return NULL;
    *finest = SP_ARRAY(pack, PROGRESSIVE_STEPS)[mesh->first_step + mesh->step_count - 1];
    bool sound =
        finest->triangle_count <= UINT32_MAX / 3 &&
        SP_HOLDS(pack, LOD_SPANS, mesh->first_span, mesh->span_count) &&
        SP_HOLDS(pack, PROGRESSIVE_TRIANGLES, mesh->first_triangle, finest->triangle_count) &&
        SP_HOLDS(pack, PROGRESSIVE_EDITS, mesh->first_edit, finest->edit_count) &&
        SP_HOLDS(pack, PROGRESSIVE_PARENTS, mesh->first_parent, finest->vertex_count) &&
        SP_HOLDS(pack, LOD_POSITIONS, mesh->first_vertex, finest->vertex_count);
    return sound ? mesh : NULL;
}

/* The sum cannot overflow, being less than the size of the records that it was counted from. */
size_t sp_progressive_size(const sp_pack *pack, uint32_t chunk)
{
    sp_disk_progressive_step finest;
    const sp_disk_progressive_mesh *record = progressive_record(pack, chunk, &finest);
    if (!record)
        return 0;
    size_t words = 3 * (size_t)finest.triangle_count + record->span_count;
    return sizeof(sp_progressive) + words * sizeof(uint32_t);
}

static void progressive_note_change(sp_progressive *mesh, uint32_t first, uint32_t count)
{
    mesh->first_changed = sp_min_u32(mesh->first_changed, first);
    mesh->end_changed = sp_max_u32(mesh->end_changed, first + count);
}

/* Adds or removes triangles until there are `count`. */
static bool progressive_move_triangles(sp_progressive *mesh, uint32_t count)
{
    const sp_disk_progressive_mesh *record = mesh->record;
    uint32_t *filled = mesh->words + 3 * mesh->finest.triangle_count;
    while (mesh->now.triangle_count != count) {
        bool adding = mesh->now.triangle_count < count;
        uint32_t index = adding ? mesh->now.triangle_count : mesh->now.triangle_count - 1;
        const sp_disk_progressive_triangle *triangle =
            SP_ARRAY(mesh->pack, PROGRESSIVE_TRIANGLES) + record->first_triangle + index;
        if (triangle->span >= record->span_count)
            return false;
        if (adding) {
            const sp_disk_lod_span *span =
                SP_ARRAY(mesh->pack, LOD_SPANS) + record->first_span + triangle->span;
            uint64_t slot = (uint64_t)span->first_triangle + filled[triangle->span];
            if (slot >= mesh->finest.triangle_count)
                return false;
            memcpy(mesh->words + 3 * slot, triangle->vertex, sizeof triangle->vertex);
            progressive_note_change(mesh, 3 * (uint32_t)slot, 3);
            filled[triangle->span]++;
            mesh->now.triangle_count++;
        } else {
            filled[triangle->span]--;
            mesh->now.triangle_count--;
        }
    }
    return true;
}

/* Applies or undoes edits until `count` are applied. */
static bool progressive_move_edits(sp_progressive *mesh, uint32_t count)
{
    while (mesh->now.edit_count != count) {
        bool applying = mesh->now.edit_count < count;
        uint32_t index = applying ? mesh->now.edit_count : mesh->now.edit_count - 1;
        const sp_disk_progressive_edit *edit =
            SP_ARRAY(mesh->pack, PROGRESSIVE_EDITS) + mesh->record->first_edit + index;
        if (edit->index >= 3 * mesh->finest.triangle_count)
            return false;
        mesh->words[edit->index] = applying ? edit->fine : edit->coarse;
        progressive_note_change(mesh, edit->index, 1);
        mesh->now.edit_count = applying ? index + 1 : index;
    }
    return true;
}

/* No edit touches a triangle before it appears, so all the new triangles can come first. */
static sp_status progressive_move(sp_progressive *mesh, uint32_t step)
{
    sp_disk_progressive_step goal = mesh->steps[step];
    mesh->first_changed = UINT32_MAX;
    mesh->end_changed = 0;
    if (goal.triangle_count > mesh->finest.triangle_count ||
        goal.edit_count > mesh->finest.edit_count ||
        goal.vertex_count > mesh->finest.vertex_count ||
        !progressive_move_triangles(mesh, goal.triangle_count) ||
        !progressive_move_edits(mesh, goal.edit_count))
        return SP_ERR_CORRUPT;
    mesh->now = goal;
    mesh->step = step;
    return SP_OK;
}

sp_status sp_progressive_init(const sp_pack *pack, uint32_t chunk, void *memory, size_t size,
                              sp_progressive **mesh)
{
    *mesh = NULL;
    if (chunk >= SP_COUNT(pack, CHUNKS))
        return SP_ERR_ARGUMENT;
    sp_disk_progressive_step finest;
    const sp_disk_progressive_mesh *record = progressive_record(pack, chunk, &finest);
    if (!record)
        return SP_ERR_MISSING;
    size_t needed = sp_progressive_size(pack, chunk);
    if (!sp_memory_suits(memory, size, needed))
        return SP_ERR_ARGUMENT;

    sp_progressive *made = memset(memory, 0, needed);
    made->pack = pack;
    made->record = record;
    made->steps = SP_ARRAY(pack, PROGRESSIVE_STEPS) + record->first_step;
    made->finest = finest;
    sp_status status = progressive_move(made, 0);
    if (status == SP_OK)
        *mesh = made;
    return status;
}

/* The last step that leaves at most `count` triangles, or the first. */
static uint32_t progressive_step_with(const sp_progressive *mesh, uint32_t count)
{
    uint32_t step = mesh->step;
    while (step > 0 && mesh->steps[step].triangle_count > count)
        step--;
    while (step + 1 < mesh->record->step_count && mesh->steps[step + 1].triangle_count <= count)
        step++;
    return step;
}

sp_status sp_progressive_set_triangles(sp_progressive *mesh, uint32_t count)
{
    return progressive_move(mesh, progressive_step_with(mesh, count));
}

sp_status sp_progressive_set_error(sp_progressive *mesh, float error)
{
    if (isnan(error))
        return SP_ERR_ARGUMENT;
    uint32_t step = mesh->step;
    while (step > 0 && mesh->steps[step - 1].error < error)
        step--;
    while (step + 1 < mesh->record->step_count && !(mesh->steps[step].error < error))
        step++;
    return progressive_move(mesh, step);
}

sp_status sp_progressive_get_info(const sp_progressive *mesh, sp_progressive_info *info)
{
    uint32_t first_changed = sp_min_u32(mesh->first_changed, mesh->end_changed);
    *info = (sp_progressive_info){.indices = mesh->words,
                                  .error = mesh->now.error,
                                  .triangle_count = mesh->now.triangle_count,
                                  .min_triangles = mesh->steps[0].triangle_count,
                                  .max_triangles = mesh->finest.triangle_count,
                                  .span_count = mesh->record->span_count,
                                  .first_vertex = mesh->record->first_vertex,
                                  .vertex_count = mesh->now.vertex_count,
                                  .first_changed = first_changed,
                                  .changed_count = mesh->end_changed - first_changed,
                                  .split_count = mesh->step};
    return SP_OK;
}

sp_status sp_progressive_span_get(const sp_progressive *mesh, uint32_t index, sp_lod_span *span)
{
    *span = (sp_lod_span){0};
    if (index >= mesh->record->span_count)
        return SP_ERR_ARGUMENT;
    const sp_disk_lod_span *slots =
        SP_ARRAY(mesh->pack, LOD_SPANS) + mesh->record->first_span + index;
    uint32_t count = mesh->words[3 * mesh->finest.triangle_count + index];
    if (!sp_range_within(slots->first_triangle, count, mesh->finest.triangle_count))
        return SP_ERR_CORRUPT;
    span->geometry = SP_GEOMETRY_LOD;
    span->first_triangle = slots->first_triangle;
    span->triangle_count = count;
    return sp_pack_traits(mesh->pack, slots->traits, &span->traits);
}

sp_status sp_progressive_morph_targets(const sp_progressive *mesh, uint32_t triangle_count,
                                       uint32_t *targets, uint32_t capacity, uint32_t *count)
{
    *count = mesh->now.vertex_count;
    if (capacity < *count)
        return SP_ERR_FULL;
    uint32_t kept = mesh->steps[progressive_step_with(mesh, triangle_count)].vertex_count;
    for (uint32_t i = 0; i < mesh->now.vertex_count; i++) {
        const uint32_t *parents =
            SP_ARRAY(mesh->pack, PROGRESSIVE_PARENTS) + mesh->record->first_parent;
        uint32_t parent = i < kept ? i : parents[i];
        if (parent >= mesh->now.vertex_count)
            return SP_ERR_CORRUPT;
        /* A parent that is not an earlier vertex is where a vanishing piece ends. */
        targets[i] = parent < i ? targets[parent] : mesh->record->first_vertex + parent;
    }
    return SP_OK;
}
