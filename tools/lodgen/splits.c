/* Writing a patch's steps backwards, as a base mesh and vertex splits. Triangles and vertices are
 * numbered in the order that refinement first needs them. */
#include "tools/lodgen/levels.h"

typedef struct writer {
    const sp_patch *patch;
    sp_built_progressive mesh;
    sp_disk_progressive_step written;
    uint32_t *corners;   /* the patch's, at the step reached */
    uint32_t *spans;     /* of each of the patch's triangles */
    uint32_t *slots;     /* and its place in the reader's index buffer */
    uint32_t *next_slot; /* of each span */
    uint32_t *numbers;   /* of each of the patch's vertices, plus one; 0 until it is needed */
} writer;

static uint32_t number_vertex(writer *self, uint32_t vertex)
{
    if (!self->numbers[vertex])
        self->numbers[vertex] = ++self->written.vertex_count;
    return self->numbers[vertex] - 1;
}

static void write_triangle(writer *self, uint32_t triangle)
{
    const sp_patch *patch = self->patch;
    sp_disk_progressive_triangle *record = &self->mesh.triangles[self->written.triangle_count++];
    for (uint32_t k = 0; k < 3; k++)
        record->vertex[k] = number_vertex(self, self->corners[3 * triangle + k]);
    record->span = self->spans[triangle];
    record->node = SP_ARRAY(patch->pack, TRIANGLES)[patch->triangles[triangle]].node;
    self->slots[triangle] = self->next_slot[record->span]++;
}

static void write_edit(writer *self, sp_patch_edit edit, uint32_t fine)
{
    self->mesh.edits[self->written.edit_count++] =
        (sp_disk_progressive_edit){.index = 3 * self->slots[edit.corner / 3] + edit.corner % 3,
                                   .coarse = self->numbers[edit.coarse] - 1,
                                   .fine = number_vertex(self, fine)};
    self->corners[edit.corner] = fine;
}

static void write_spans(writer *self, sp_arena *arena, sp_arena *scratch)
{
    const sp_patch *patch = self->patch;
    SP_LIST(sp_disk_lod_span) spans = {0};
    for (uint32_t t = 0; t < patch->triangle_count; t++) {
        if (t == 0 || patch->traits[t] != patch->traits[t - 1])
            *SP_PUSH(arena, spans) = (sp_disk_lod_span){t, 0, patch->traits[t]};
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
    const sp_patch *patch = self->patch;
    self->mesh.vertices = SP_NEW(arena, sp_lod_vertex, self->written.vertex_count);
    self->mesh.parents = SP_NEW(arena, uint32_t, self->written.vertex_count);
    for (uint32_t vertex = 0; vertex < patch->vertices.count; vertex++) {
        if (!self->numbers[vertex])
            continue;
        uint32_t number = self->numbers[vertex] - 1;
        bool in_base = number < self->mesh.steps[0].vertex_count;
        self->mesh.vertices[number] = sp_patch_vertex_values(patch, vertex);
        self->mesh.parents[number] =
            in_base ? number : self->numbers[patch->vertices.items[vertex].heir] - 1;
    }
}

/* For each edit, the vertex that it replaces. */
static uint32_t *replaced_vertices(const sp_patch *patch, sp_arena *arena)
{
    uint32_t *corners = sp_patch_start(patch, arena).corners;
    uint32_t *replaced = SP_NEW(arena, uint32_t, patch->edits.count);
    for (size_t i = 0; i < patch->edits.count; i++) {
        replaced[i] = corners[patch->edits.items[i].corner];
        corners[patch->edits.items[i].corner] = patch->edits.items[i].coarse;
    }
    return replaced;
}

sp_built_progressive sp_patch_progressive(const sp_patch *patch, float error_scale, sp_arena *arena,
                                          sp_arena *scratch)
{
    uint32_t last = (uint32_t)patch->steps.count - 1;
    const uint32_t *replaced = replaced_vertices(patch, scratch);
    sp_patch_state base = sp_patch_start(patch, scratch);
    sp_patch_advance(patch, &base, last);
    writer self = {
        .patch = patch,
        .mesh = {.steps = SP_NEW(arena, sp_disk_progressive_step, patch->steps.count),
                 .triangles = SP_NEW(arena, sp_disk_progressive_triangle, patch->triangle_count),
                 .edits = SP_NEW(arena, sp_disk_progressive_edit, patch->edits.count)},
        .corners = base.corners,
        .spans = SP_NEW(scratch, uint32_t, patch->triangle_count),
        .slots = SP_NEW(scratch, uint32_t, patch->triangle_count),
        .numbers = SP_NEW(scratch, uint32_t, patch->vertices.count)};
    write_spans(&self, arena, scratch);

    for (uint32_t t = 0; t < patch->triangle_count; t++)
        if (!base.gone[t])
            write_triangle(&self, t);
    for (const sp_patch_step *step = &patch->steps.items[last];; step--) {
        self.written.error = step->estimate * error_scale;
        self.mesh.steps[self.mesh.step_count++] = self.written;
        if (step == patch->steps.items)
            break;
        for (uint32_t i = step[-1].edit_count; i < step->edit_count; i++)
            write_edit(&self, patch->edits.items[i], replaced[i]);
        for (uint32_t i = step[-1].removed_count; i < step->removed_count; i++)
            write_triangle(&self, patch->removed.items[i]);
    }
    write_vertices(&self, arena);
    return self.mesh;
}
