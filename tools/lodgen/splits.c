/* Writing a piece's steps backwards, as a base mesh and vertex splits. Triangles and vertices are
 * numbered in the order that refinement first needs them. */
#include "tools/lodgen/levels.h"

typedef struct writer {
    const sp_piece *piece;
    sp_built_progressive mesh;
    sp_disk_progressive_step written;
    uint32_t *corners;   /* the piece's, at the step reached */
    uint32_t *spans;     /* of each of the piece's triangles */
    uint32_t *slots;     /* and its place in the reader's index buffer */
    uint32_t *next_slot; /* of each span */
    uint32_t *numbers;   /* of each of the piece's vertices, plus one; 0 until it is needed */
} writer;

static uint32_t number_vertex(writer *self, uint32_t vertex)
{
    if (!self->numbers[vertex])
        self->numbers[vertex] = ++self->written.vertex_count;
    return self->numbers[vertex] - 1;
}

static void write_triangle(writer *self, uint32_t triangle)
{
    const sp_piece *piece = self->piece;
    sp_disk_progressive_triangle *record = &self->mesh.triangles[self->written.triangle_count++];
    for (uint32_t k = 0; k < 3; k++)
        record->vertex[k] = number_vertex(self, self->corners[3 * triangle + k]);
    record->span = self->spans[triangle];
    record->node = SP_ARRAY(piece->pack, TRIANGLES)[piece->triangles[triangle]].node;
    self->slots[triangle] = self->next_slot[record->span]++;
}

static void write_edit(writer *self, sp_piece_edit edit, uint32_t fine)
{
    self->mesh.edits[self->written.edit_count++] =
        (sp_disk_progressive_edit){.index = 3 * self->slots[edit.corner / 3] + edit.corner % 3,
                                   .coarse = self->numbers[edit.coarse] - 1,
                                   .fine = number_vertex(self, fine)};
    self->corners[edit.corner] = fine;
}

static void write_spans(writer *self, sp_arena *arena, sp_arena *scratch)
{
    const sp_piece *piece = self->piece;
    SP_LIST(sp_disk_lod_span) spans = {0};
    for (uint32_t t = 0; t < piece->triangle_count; t++) {
        if (t == 0 || piece->traits[t] != piece->traits[t - 1])
            *SP_PUSH(arena, spans) = (sp_disk_lod_span){t, 0, piece->traits[t]};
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
    const sp_piece *piece = self->piece;
    self->mesh.vertices = SP_NEW(arena, sp_lod_vertex, self->written.vertex_count);
    self->mesh.parents = SP_NEW(arena, uint32_t, self->written.vertex_count);
    for (uint32_t vertex = 0; vertex < piece->vertices.count; vertex++) {
        if (!self->numbers[vertex])
            continue;
        uint32_t number = self->numbers[vertex] - 1;
        bool in_base = number < self->mesh.steps[0].vertex_count;
        self->mesh.vertices[number] = sp_piece_vertex_values(piece, vertex);
        self->mesh.parents[number] =
            in_base ? number : self->numbers[piece->vertices.items[vertex].heir] - 1;
    }
}

/* For each edit, the vertex that it replaces. */
static uint32_t *replaced_vertices(const sp_piece *piece, sp_arena *arena)
{
    uint32_t *corners = sp_piece_start(piece, arena).corners;
    uint32_t *replaced = SP_NEW(arena, uint32_t, piece->edits.count);
    for (size_t i = 0; i < piece->edits.count; i++) {
        replaced[i] = corners[piece->edits.items[i].corner];
        corners[piece->edits.items[i].corner] = piece->edits.items[i].coarse;
    }
    return replaced;
}

sp_built_progressive sp_piece_progressive(const sp_piece *piece, float error_scale, sp_arena *arena,
                                          sp_arena *scratch)
{
    uint32_t last = (uint32_t)piece->steps.count - 1;
    const uint32_t *replaced = replaced_vertices(piece, scratch);
    sp_piece_state base = sp_piece_start(piece, scratch);
    sp_piece_advance(piece, &base, last);
    writer self = {
        .piece = piece,
        .mesh = {.steps = SP_NEW(arena, sp_disk_progressive_step, piece->steps.count),
                 .triangles = SP_NEW(arena, sp_disk_progressive_triangle, piece->triangle_count),
                 .edits = SP_NEW(arena, sp_disk_progressive_edit, piece->edits.count)},
        .corners = base.corners,
        .spans = SP_NEW(scratch, uint32_t, piece->triangle_count),
        .slots = SP_NEW(scratch, uint32_t, piece->triangle_count),
        .numbers = SP_NEW(scratch, uint32_t, piece->vertices.count)};
    write_spans(&self, arena, scratch);

    for (uint32_t t = 0; t < piece->triangle_count; t++)
        if (!base.gone[t])
            write_triangle(&self, t);
    for (const sp_piece_step *step = &piece->steps.items[last];; step--) {
        self.written.error = step->estimate * error_scale;
        self.mesh.steps[self.mesh.step_count++] = self.written;
        if (step == piece->steps.items)
            break;
        for (uint32_t i = step[-1].edit_count; i < step->edit_count; i++)
            write_edit(&self, piece->edits.items[i], replaced[i]);
        for (uint32_t i = step[-1].removed_count; i < step->removed_count; i++)
            write_triangle(&self, piece->removed.items[i]);
    }
    write_vertices(&self, arena);
    return self.mesh;
}
