/* Progressive meshes (Hoppe 1996): a collapse log reversed, as a base mesh and vertex splits.
 * Triangles and vertices are numbered in the order that refinement first needs them. */
#include "tools/lodgen/levels.h"

typedef struct writer {
    const sp_collapse_log *log;
    sp_built_progressive mesh;
    sp_disk_progressive_step written;
    uint32_t *corners;   /* the log's, at the step reached */
    uint32_t *spans;     /* of each of the log's triangles */
    uint32_t *slots;     /* and its place in the reader's index buffer */
    uint32_t *next_slot; /* of each span */
    uint32_t *numbers;   /* of each of the log's vertices, plus one; 0 until it is needed */
} writer;

static uint32_t number_vertex(writer *self, uint32_t vertex)
{
    if (!self->numbers[vertex])
        self->numbers[vertex] = ++self->written.vertex_count;
    return self->numbers[vertex] - 1;
}

static void write_triangle(writer *self, uint32_t triangle)
{
    const sp_collapse_log *log = self->log;
    sp_disk_progressive_triangle *record = &self->mesh.triangles[self->written.triangle_count++];
    for (uint32_t k = 0; k < 3; k++)
        record->vertex[k] = number_vertex(self, self->corners[3 * triangle + k]);
    record->span = self->spans[triangle];
    record->node = SP_ARRAY(log->pack, TRIANGLES)[log->triangles[triangle]].node;
    self->slots[triangle] = self->next_slot[record->span]++;
}

static void write_edit(writer *self, sp_log_edit edit, uint32_t fine)
{
    self->mesh.edits[self->written.edit_count++] =
        (sp_disk_progressive_edit){.index = 3 * self->slots[edit.corner / 3] + edit.corner % 3,
                                   .coarse = self->numbers[edit.coarse] - 1,
                                   .fine = number_vertex(self, fine)};
    self->corners[edit.corner] = fine;
}

static void write_spans(writer *self, sp_arena *arena, sp_arena *scratch)
{
    const sp_collapse_log *log = self->log;
    SP_LIST(sp_disk_lod_span) spans = {0};
    for (uint32_t t = 0; t < log->triangle_count; t++) {
        if (t == 0 || log->traits[t] != log->traits[t - 1])
            *SP_PUSH(arena, spans) = (sp_disk_lod_span){t, 0, log->traits[t]};
        self->spans[t] = (uint32_t)spans.count - 1;
        spans.items[self->spans[t]].triangle_count++;
    }
    self->mesh.spans = spans.items;
    self->mesh.span_count = (uint32_t)spans.count;
    self->next_slot = SP_NEW(scratch, uint32_t, spans.count);
    for (size_t i = 0; i < spans.count; i++)
        self->next_slot[i] = spans.items[i].first_triangle;
}

static void write_vertices(writer *self, sp_arena *arena)
{
    const sp_collapse_log *log = self->log;
    self->mesh.vertices = SP_NEW(arena, sp_lod_vertex, self->written.vertex_count);
    self->mesh.parents = SP_NEW(arena, uint32_t, self->written.vertex_count);
    for (uint32_t vertex = 0; vertex < log->vertices.count; vertex++) {
        if (!self->numbers[vertex])
            continue;
        uint32_t number = self->numbers[vertex] - 1;
        bool in_base = number < self->mesh.steps[0].vertex_count;
        self->mesh.vertices[number] = sp_log_vertex_values(log, vertex);
        self->mesh.parents[number] =
            in_base ? number : self->numbers[log->vertices.items[vertex].parent] - 1;
    }
}

/* For each edit, the vertex that it replaces. */
static uint32_t *replaced_vertices(const sp_collapse_log *log, sp_arena *arena)
{
    uint32_t *corners = sp_log_start(log, arena).corners;
    uint32_t *replaced = SP_NEW(arena, uint32_t, log->edits.count);
    for (size_t i = 0; i < log->edits.count; i++) {
        replaced[i] = corners[log->edits.items[i].corner];
        corners[log->edits.items[i].corner] = log->edits.items[i].coarse;
    }
    return replaced;
}

sp_built_progressive sp_build_progressive(const sp_collapse_log *log, float error_scale,
                                          sp_arena *arena, sp_arena *scratch)
{
    uint32_t last = (uint32_t)log->steps.count - 1;
    const uint32_t *replaced = replaced_vertices(log, scratch);
    sp_log_state base = sp_log_start(log, scratch);
    sp_log_advance(log, &base, last);
    writer self = {
        .log = log,
        .mesh = {.steps = SP_NEW(arena, sp_disk_progressive_step, log->steps.count),
                 .triangles = SP_NEW(arena, sp_disk_progressive_triangle, log->triangle_count),
                 .edits = SP_NEW(arena, sp_disk_progressive_edit, log->edits.count)},
        .corners = base.corners,
        .spans = SP_NEW(scratch, uint32_t, log->triangle_count),
        .slots = SP_NEW(scratch, uint32_t, log->triangle_count),
        .numbers = SP_NEW(scratch, uint32_t, log->vertices.count)};
    write_spans(&self, arena, scratch);

    for (uint32_t t = 0; t < log->triangle_count; t++)
        if (!base.gone[t])
            write_triangle(&self, t);
    for (const sp_log_step *step = &log->steps.items[last];; step--) {
        self.written.error = step->estimate * error_scale;
        self.mesh.steps[self.mesh.step_count++] = self.written;
        if (step == log->steps.items)
            break;
        for (uint32_t i = step[-1].edit_count; i < step->edit_count; i++)
            write_edit(&self, log->edits.items[i], replaced[i]);
        for (uint32_t i = step[-1].removed_count; i < step->removed_count; i++)
            write_triangle(&self, log->removed.items[i]);
    }
    write_vertices(&self, arena);
    return self.mesh;
}
