/* A tile's terrain stays a heightfield. Two tiles choose their levels apart, so each keeps its own
 * borders at full detail, and there they meet.
 *
 * The ground around a tile comes from the quadtree of the whole map: each patch is taken at the
 * coarsest level that its distance allows. Cracks between them are within that same tolerance. */
#include "tools/scenec/pipeline/tiles/terrain.h"

#include "tools/scenec/terrain/quadtree.h"

static const int ground_axes[2] = {0, 2};

static uint32_t last_sample(const sp_tiling_terrain *terrain, int k)
{
    return k == 0 ? terrain->field.last_column : terrain->field.last_row;
}

/* ---- Loading ---- */

static sp_result keep_section(sp_tiling *world, const sp_model *model, uint32_t kind,
                              const void **kept)
{
    const sp_model_section *section = sp_model_find(model, kind);
    sp_bytes bytes = {(uint8_t *)section->data,
                      (size_t)section->entry.count * section->entry.stride};
    SP_TRY(sp_spill_move(world->build, world->spill, &bytes));
    *kept = bytes.data;
    return SP_DONE;
}

static sp_result keep_heightfield(sp_tiling *world, const sp_model *model)
{
    const void *sections[3] = {0};
    SP_TRY(keep_section(world, model, SP_SECTION_TERRAIN, &sections[0]));
    SP_TRY(keep_section(world, model, SP_SECTION_TERRAIN_HEIGHTS, &sections[1]));
    SP_TRY(keep_section(world, model, SP_SECTION_TERRAIN_NODES, &sections[2]));
    sp_tiling_terrain *terrain = &world->terrain;
    const sp_disk_terrain *record = sections[0];
    terrain->field =
        (sp_heightfield){.record = record, .heights = sections[1], .nodes = sections[2]};
    sp_heightfield_lay_out(record->columns, record->rows, &terrain->field);

    const sp_terrain_settings *settings = &world->settings->terrain;
    for (int axis = 0; axis < 3; axis++)
        terrain->corner[axis] = settings->position[axis] + record->corner[axis];
    terrain->spacing[0] = settings->size[0] / terrain->field.last_column;
    terrain->spacing[1] = record->scale[1];
    terrain->spacing[2] = settings->size[1] / terrain->field.last_row;
    uint32_t mesh = world->nodes.items[terrain->node].source->parts[0].mesh;
    terrain->material = world->source->meshes.items[mesh].material;
    return SP_DONE;
}

sp_result sp_tiling_terrain_load(sp_tiling *world)
{
    if (world->terrain.node == SP_NONE)
        return SP_DONE;
    sp_build reader = sp_tiling_job_build(world, world->build->thread_count);
    sp_model model = {0};
    memcpy(model.origin, world->settings->terrain.position, sizeof model.origin);
    sp_stage_call call = {&reader, world->settings, NULL, &(sp_welded){0}, &model, NULL};
    sp_result result = sp_stage_run_plainly(&sp_stage_terrain, call);
    sp_tiling_adopt(world, &reader);
    if (result == SP_DONE)
        result = keep_heightfield(world, &model);
    sp_build_free(&reader);
    return result;
}

/* ---- Windows ---- */

/* The sample nearest to a line of the grid. */
static uint32_t sample_at_line(const sp_tiling *world, int k, int32_t line)
{
    const sp_tiling_terrain *terrain = &world->terrain;
    int axis = ground_axes[k];
    double sample = round((line * world->side - terrain->corner[axis]) / terrain->spacing[axis]);
    return (uint32_t)fmin(fmax(sample, 0), last_sample(terrain, k));
}

sp_terrain_window sp_tiling_terrain_window(const sp_tiling *world, sp_square square)
{
    sp_terrain_window window = {0};
    for (int k = 0; k < 2 && world->terrain.field.heights; k++) {
        int32_t line = k == 0 ? square.column : square.row;
        window.first[k] = sample_at_line(world, k, line);
        window.last[k] = sample_at_line(world, k, line + 1);
    }
    return sp_terrain_window_is_used(&window) ? window : (sp_terrain_window){0};
}

bool sp_tiling_terrain_squares(const sp_tiling *world, sp_arena *arena, sp_squares *squares)
{
    const sp_tiling_terrain *terrain = &world->terrain;
    if (!terrain->field.heights)
        return true;
    const double *size = world->settings->terrain.size;
    const double far[3] = {terrain->corner[0] + size[0], 0, terrain->corner[2] + size[1]};
    sp_square first = sp_square_at(world->side, terrain->corner);
    sp_square last = sp_square_at(world->side, far);
    if (((double)last.column - first.column + 1) * ((double)last.row - first.row + 1) >
        2.0 * SP_MAX_TILES)
        return false;
    for (sp_square square = first; square.row <= last.row; square.row++) {
        for (square.column = first.column; square.column <= last.column; square.column++) {
            sp_terrain_window window = sp_tiling_terrain_window(world, square);
            if (sp_terrain_window_is_used(&window))
                *SP_PUSH(arena, *squares) = square;
        }
    }
    return true;
}

static sp_dbox box_of_samples(const sp_tiling_terrain *terrain, const sp_terrain_window *window,
                              uint32_t lowest, uint32_t highest)
{
    const uint32_t low[3] = {window->first[0], lowest, window->first[1]};
    const uint32_t high[3] = {window->last[0], highest, window->last[1]};
    sp_dbox box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = terrain->corner[axis] + low[axis] * terrain->spacing[axis];
        box.high[axis] = terrain->corner[axis] + high[axis] * terrain->spacing[axis];
    }
    return box;
}

sp_dbox sp_tiling_terrain_bounds(const sp_tiling *world, const sp_terrain_window *window)
{
    if (!sp_terrain_window_is_used(window))
        return sp_dbox_empty();
    uint32_t lowest = UINT16_MAX;
    uint32_t highest = 0;
    for (uint32_t row = window->first[1]; row <= window->last[1]; row++) {
        for (uint32_t column = window->first[0]; column <= window->last[0]; column++) {
            uint32_t value = sp_heightfield_height(&world->terrain.field, column, row);
            lowest = sp_min_u32(lowest, value);
            highest = sp_max_u32(highest, value);
        }
    }
    sp_spill_touch(world->spill, (size_t)(window->last[0] - window->first[0]) *
                                     (window->last[1] - window->first[1]) * sizeof(uint16_t));
    return box_of_samples(&world->terrain, window, lowest, highest);
}

void sp_tiling_terrain_crop_maps(const sp_tiling *world, const sp_terrain_window *window,
                                 sp_disk_material *material)
{
    sp_disk_map *map = &material->maps[SP_DISK_MAP_COLOR];
    for (size_t k = 0; k < 2; k++) {
        double per_sample = map->transform[4 * k] / (double)last_sample(&world->terrain, (int)k);
        double start = per_sample * window->first[k];
        map->transform[4 * k] = (float)(per_sample * (window->last[k] - window->first[k]));
        map->transform[3 * k + 2] =
            (float)(map->wrap[k] == SP_DISK_WRAP_REPEAT ? start - floor(start) : start);
    }
}

void sp_tiling_terrain_put(const sp_tiling *world, const sp_terrain_window *window,
                           const sp_stage_call *call)
{
    if (call->welded->terrain_node == SP_NONE)
        return;
    sp_build *build = call->build;
    const sp_tiling_terrain *terrain = &world->terrain;
    sp_disk_terrain *record = SP_NEW(&build->arena, sp_disk_terrain, 1);
    *record = (sp_disk_terrain){.columns = window->last[0] - window->first[0] + 1,
                                .rows = window->last[1] - window->first[1] + 1,
                                .node = call->welded->terrain_node,
                                .traits = call->welded->terrain_traits};
    sp_dbox box = box_of_samples(terrain, window, 0, 0);
    for (int axis = 0; axis < 3; axis++) {
        double corner = box.low[axis] - call->model->origin[axis];
        record->corner[axis] = (float)corner;
        record->scale[axis] = (float)terrain->spacing[axis];
        if (axis != 1 &&
            (record->corner[axis] != corner || record->scale[axis] != terrain->spacing[axis])) {
            /* Rounding must make neighbours overlap, and never leave a gap between them. */
            record->corner[axis] = nextafterf(record->corner[axis], -INFINITY);
            record->scale[axis] *= 1 + 4 * FLT_EPSILON;
        }
    }
    uint16_t *heights = SP_NEW(&build->arena, uint16_t, (size_t)record->columns * record->rows);
    for (size_t i = 0; i < (size_t)record->columns * record->rows; i++)
        heights[i] = sp_heightfield_height(&terrain->field,
                                           window->first[0] + (uint32_t)(i % record->columns),
                                           window->first[1] + (uint32_t)(i / record->columns));
    sp_heightfield field = {.record = record, .heights = heights};
    sp_heightfield_lay_out(record->columns, record->rows, &field);
    SP_PUT(build, call->model, TERRAIN, record, 1);
    SP_PUT(build, call->model, TERRAIN_HEIGHTS, heights, (size_t)record->columns * record->rows);
    SP_PUT(build, call->model, TERRAIN_NODES, sp_quadtree_build_with_exact_borders(build, &field),
           field.first_nodes[field.level_count]);
}

/* ---- Triangles ---- */

typedef struct mesher {
    const sp_tiling_terrain *terrain;
    sp_arena *arena;
    const double *origin;
    sp_terrain_window hole;
    sp_terrain_window unit; /* what UVs from 0 to 1 span */
    SP_LIST(sp_vec3) positions;
    SP_LIST(float) uvs;
    sp_indices indices;
} mesher;

static void add_sample(mesher *self, uint32_t column, uint32_t row)
{
    const sp_tiling_terrain *terrain = self->terrain;
    const uint32_t sample[3] = {column, sp_heightfield_height(&terrain->field, column, row), row};
    float position[3];
    for (int axis = 0; axis < 3; axis++)
        position[axis] = (float)(terrain->corner[axis] + sample[axis] * terrain->spacing[axis] -
                                 self->origin[axis]);
    *SP_PUSH(self->arena, self->positions) = sp_v3_load(position);
    for (int k = 0; k < 2; k++)
        *SP_PUSH(self->arena, self->uvs) =
            ((float)sample[ground_axes[k]] - (float)self->unit.first[k]) /
            (float)(self->unit.last[k] - self->unit.first[k]);
}

static void add_grid(mesher *self, const sp_terrain_window *window, uint32_t step)
{
    uint32_t across = (window->last[0] - window->first[0] + step - 1) / step + 1;
    uint32_t down = (window->last[1] - window->first[1] + step - 1) / step + 1;
    for (uint32_t i = 0; across > 0 && i < across * down; i++) {
        uint32_t column = sp_min_u32(window->first[0] + i % across * step, window->last[0]);
        uint32_t row = sp_min_u32(window->first[1] + i / across * step, window->last[1]);
        uint32_t last = (uint32_t)self->positions.count;
        add_sample(self, column, row);
        bool in_hole = column > self->hole.first[0] && column <= self->hole.last[0] &&
                       row > self->hole.first[1] && row <= self->hole.last[1];
        if (i % across == 0 || i < across || in_hole)
            continue;
        uint32_t first = last - across - 1;
        const uint32_t cell[6] = {first, last, first + 1, first, last - 1, last};
        memcpy(SP_EXTEND(self->arena, self->indices, 6), cell, sizeof cell);
    }
}

static sp_source_mesh finish_mesh(const mesher *self)
{
    return (sp_source_mesh){.vertex_count = (uint32_t)self->positions.count,
                            .triangle_count = (uint32_t)(self->indices.count / 3),
                            .indices = self->indices.items,
                            .positions = (float *)self->positions.items,
                            .uvs[0] = self->uvs.items};
}

sp_source_mesh sp_tiling_terrain_mesh(const sp_tiling *world, sp_arena *arena,
                                      const sp_terrain_window *window, const double origin[3])
{
    mesher self = {.terrain = &world->terrain, .arena = arena, .origin = origin, .unit = *window};
    add_grid(&self, window, 1);
    return finish_mesh(&self);
}

static sp_terrain_window window_of_quad(const sp_tiling_terrain *terrain, sp_quad quad)
{
    uint32_t cells = sp_quad_cells(quad.level);
    return (sp_terrain_window){{quad.x * cells, quad.z * cells},
                               {sp_min_u32((quad.x + 1) * cells, terrain->field.last_column),
                                sp_min_u32((quad.z + 1) * cells, terrain->field.last_row)}};
}

static bool windows_overlap(const sp_terrain_window *a, const sp_terrain_window *b)
{
    return a->first[0] < b->last[0] && b->first[0] < a->last[0] && a->first[1] < b->last[1] &&
           b->first[1] < a->last[1];
}

/* The widest step that a patch can be drawn with. A coarser one is judged by the ancestor that has
 * that step, whose error covers this patch too. */
static uint32_t coarsest_step(const sp_tiling_terrain *terrain, sp_quad quad, double allowed)
{
    const sp_heightfield *field = &terrain->field;
    uint32_t finest = quad.level;
    while (quad.level + 1 < field->level_count &&
           1u << (quad.level - finest) < SP_DISK_TERRAIN_PATCH) {
        sp_quad parent = {quad.level + 1, quad.x / 2, quad.z / 2};
        if (field->nodes[sp_heightfield_index(field, parent)].error * terrain->spacing[1] > allowed)
            break;
        quad = parent;
    }
    return 1u << quad.level;
}

void sp_tiling_terrain_add_around(sp_excerpt *excerpt, const sp_terrain_window *window,
                                  sp_terrain_tolerance *tolerance, const void *context)
{
    const sp_tiling_terrain *terrain = &excerpt->world->terrain;
    const sp_heightfield *field = &terrain->field;
    if (!field->heights)
        return;
    mesher self = {terrain, excerpt->arena, excerpt->origin, *window, .unit = *window};
    if (!sp_terrain_window_is_used(window))
        self.unit = (sp_terrain_window){.last = {field->last_column, field->last_row}};
    sp_quad pending[3 * SP_TERRAIN_MAX_LEVELS + 1] = {{field->level_count - 1, 0, 0}};
    for (size_t count = 1; count > 0;) {
        sp_quad quad = pending[--count];
        const sp_disk_terrain_node *node = &field->nodes[sp_heightfield_index(field, quad)];
        sp_terrain_window part = window_of_quad(terrain, quad);
        sp_dbox box = box_of_samples(terrain, &part, node->low, node->high);
        double allowed = tolerance(context, &box);
        bool at_hole = windows_overlap(&part, window);
        if (allowed < 0)
            continue;
        if (quad.level == 0 || (!at_hole && node->error * terrain->spacing[1] <= allowed)) {
            add_grid(&self, &part, at_hole ? 1 : coarsest_step(terrain, quad, allowed));
            continue;
        }
        for (uint32_t i = 0; i < 4; i++)
            if (sp_heightfield_has(field, sp_quad_child(quad, i)))
                pending[count++] = sp_quad_child(quad, i);
    }
    sp_source_mesh mesh = finish_mesh(&self);
    mesh.material = sp_excerpt_material(excerpt, terrain->material);
    if (mesh.triangle_count > 0)
        sp_excerpt_add_mesh(excerpt, &mesh,
                            excerpt->world->nodes.items[terrain->node].source->parts[0].flags);
}
