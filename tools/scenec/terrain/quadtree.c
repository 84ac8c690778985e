/* Builds the min-max quadtree, with saturated errors (Pajarola 1998, "Large Scale Terrain
 * Visualization Using the Restricted Quadtree Triangulation").
 *
 * Each node is first measured on its own: the range of its samples, and how far its coarse
 * triangles pass from any of them. The measures are then spread to neighbours and up the levels,
 * which gives the nesting that terrain_select.c relies on. */
#include "tools/scenec/terrain/quadtree.h"

#include "tools/common/base/jobs.h"

/* In the unit of the samples: too much for any eye, yet far from overflowing as it grows. */
#define BORDER_ERROR 1e12f

typedef struct level_job {
    const sp_heightfield *field;
    bool has_exact_borders;
    uint32_t level;
    sp_disk_terrain_node *nodes;
} level_job;

/* Takes in the samples under one square of a patch, which the map's edge may have cut short. */
static void measure_square(const sp_heightfield *field, uint32_t left, uint32_t top, uint32_t step,
                           sp_disk_terrain_node *node)
{
    uint32_t right = sp_min_u32(left + step, field->last_column);
    uint32_t bottom = sp_min_u32(top + step, field->last_row);
    float first = sp_heightfield_height(field, left, top);
    float across = sp_heightfield_height(field, right, top);
    float down = sp_heightfield_height(field, left, bottom);
    float last = sp_heightfield_height(field, right, bottom);
    float per_column = 1 / (float)(right - left);
    for (uint32_t row = top; row <= bottom; row++) {
        float v = (float)(row - top) / (float)(bottom - top);
        for (uint32_t column = left; column <= right; column++) {
            float u = (float)(column - left) * per_column;
            float drawn = u > v ? first + (across - first) * u + (last - across) * v
                                : first + (down - first) * v + (last - down) * u;
            uint16_t value = sp_heightfield_height(field, column, row);
            node->error = sp_max(node->error, fabsf(drawn - (float)value));
            node->low = value < node->low ? value : node->low;
            node->high = value > node->high ? value : node->high;
        }
    }
}

static void measure_row(void *context, size_t z, sp_worker *worker)
{
    (void)worker;
    const level_job *work = context;
    const sp_heightfield *field = work->field;
    uint32_t cells = sp_quad_cells(work->level);
    uint32_t step = 1u << work->level;
    for (sp_quad quad = {work->level, 0, (uint32_t)z}; sp_heightfield_has(field, quad); quad.x++) {
        sp_disk_terrain_node node = {.low = UINT16_MAX};
        for (uint32_t top = quad.z * cells; top < sp_min_u32((quad.z + 1) * cells, field->last_row);
             top += step)
            for (uint32_t left = quad.x * cells;
                 left < sp_min_u32((quad.x + 1) * cells, field->last_column); left += step)
                measure_square(field, left, top, step, &node);
        bool at_border = quad.x == 0 || quad.z == 0 ||
                         !sp_heightfield_has(field, (sp_quad){quad.level, quad.x + 1, quad.z + 1});
        if (work->has_exact_borders && at_border && node.error > 0)
            node.error = BORDER_ERROR;
        work->nodes[sp_heightfield_index(field, quad)] = node;
    }
}

/* `own` has each node's own measures, and `nodes` the finished levels below this one. */
static sp_disk_terrain_node saturate_node(const sp_heightfield *field,
                                          const sp_disk_terrain_node *own,
                                          const sp_disk_terrain_node *nodes, sp_quad quad)
{
    /* Keeps the runtime's comparisons in order despite their rounding. */
    const float growth = SP_DISK_TERRAIN_ERROR_GROWTH * 1.001f;
    sp_disk_terrain_node node = own[sp_heightfield_index(field, quad)];
    node.around_low = node.low;
    node.around_high = node.high;
    for (uint32_t i = 0; i < 9; i++) {
        sp_quad beside = {quad.level, quad.x + i % 3 - 1, quad.z + i / 3 - 1};
        if (!sp_heightfield_has(field, beside))
            continue;
        const sp_disk_terrain_node *other = &own[sp_heightfield_index(field, beside)];
        node.around_low = other->low < node.around_low ? other->low : node.around_low;
        node.around_high = other->high > node.around_high ? other->high : node.around_high;
        node.error = sp_max(node.error, other->error);
    }
    for (uint32_t i = 0; i < 16 && quad.level > 0; i++) {
        sp_quad below = {quad.level - 1, 2 * quad.x + i % 4 - 1, 2 * quad.z + i / 4 - 1};
        if (sp_heightfield_has(field, below))
            node.error =
                sp_max(node.error, growth * nodes[sp_heightfield_index(field, below)].error);
    }
    return node;
}

static const sp_disk_terrain_node *build_nodes(sp_build *build, const sp_heightfield *field,
                                               bool has_exact_borders)
{
    uint32_t count = field->first_nodes[field->level_count];
    sp_disk_terrain_node *nodes = SP_NEW(&build->arena, sp_disk_terrain_node, count);
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    level_job work = {field, has_exact_borders, 0,
                      SP_NEW(&build->scratch, sp_disk_terrain_node, count)};
    for (; work.level < field->level_count; work.level++) {
        sp_progress(build, "terrain", work.level, field->level_count);
        sp_jobs_run(build, NULL, sp_quads_across(field->last_row, work.level), measure_row, &work,
                    NULL);
        for (uint32_t z = 0; z < sp_quads_across(field->last_row, work.level); z++)
            for (sp_quad quad = {work.level, 0, z}; sp_heightfield_has(field, quad); quad.x++)
                nodes[sp_heightfield_index(field, quad)] =
                    saturate_node(field, work.nodes, nodes, quad);
    }
    sp_arena_rewind(&build->scratch, mark);
    return nodes;
}

const sp_disk_terrain_node *sp_quadtree_build(sp_build *build, const sp_heightfield *field)
{
    return build_nodes(build, field, false);
}

const sp_disk_terrain_node *sp_quadtree_build_with_exact_borders(sp_build *build,
                                                                 const sp_heightfield *field)
{
    return build_nodes(build, field, true);
}
