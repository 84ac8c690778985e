/* Opens the heightfield, and says where its samples and cells are. */
#include "runtime/core/terrain/terrain.h"
#include "scenepack/terrain.h"

void sp_heightfield_lay_out(uint32_t columns, uint32_t rows, sp_heightfield *field)
{
    field->last_column = columns - 1;
    field->last_row = rows - 1;
    field->level_count = 0;
    field->first_nodes[0] = 0;
    for (uint32_t count = 0; count != 1; field->level_count++) {
        uint32_t level = field->level_count;
        count =
            sp_quads_across(field->last_column, level) * sp_quads_across(field->last_row, level);
        field->first_nodes[level + 1] = field->first_nodes[level] + count;
    }
}

sp_status sp_heightfield_open(const sp_pack *pack, sp_heightfield *field)
{
    const sp_disk_terrain *record = SP_AT(pack, TERRAIN, 0);
    if (!record)
        return SP_ERR_MISSING;
    if (record->columns - 2 > SP_DISK_MAX_TERRAIN_SIDE - 2 ||
        record->rows - 2 > SP_DISK_MAX_TERRAIN_SIDE - 2 ||
        SP_COUNT(pack, TERRAIN_HEIGHTS) != record->columns * record->rows ||
        !(record->scale[0] > 0 && record->scale[1] > 0 && record->scale[2] > 0))
        return SP_ERR_CORRUPT;
    sp_heightfield_lay_out(record->columns, record->rows, field);
    field->record = record;
    field->heights = SP_ARRAY(pack, TERRAIN_HEIGHTS);
    field->nodes = SP_ARRAY(pack, TERRAIN_NODES);
    bool sound =
        SP_COUNT(pack, TERRAIN_NODES) == field->first_nodes[field->level_count] &&
        sp_v3_finite(sp_heightfield_place(field, record->columns, UINT16_MAX, record->rows));
    return sound ? SP_OK : SP_ERR_CORRUPT;
}

sp_box sp_heightfield_box(const sp_heightfield *field, sp_quad quad)
{
    const sp_disk_terrain_node *node = &field->nodes[sp_heightfield_index(field, quad)];
    uint32_t cells = sp_quad_cells(quad.level);
    uint32_t last_column = sp_min_u32((quad.x + 1) * cells, field->last_column);
    uint32_t last_row = sp_min_u32((quad.z + 1) * cells, field->last_row);
    return (sp_box){sp_heightfield_place(field, quad.x * cells, node->low, quad.z * cells),
                    sp_heightfield_place(field, last_column, node->high, last_row)};
}

sp_terrain_cell sp_heightfield_cell(const sp_heightfield *field, uint32_t column, uint32_t row)
{
    sp_vec3 points[2][2];
    for (uint32_t j = 0; j < 2; j++)
        for (uint32_t i = 0; i < 2; i++)
            points[j][i] = sp_heightfield_place(
                field, column + i, sp_heightfield_height(field, column + i, row + j), row + j);
    return (sp_terrain_cell){
        .corners = {{points[0][0], points[1][0], points[1][1]},
                    {points[0][0], points[1][1], points[0][1]}},
        .first_triangle = 2 * (row * field->last_column + column),
    };
}

sp_status sp_terrain_get(const sp_pack *pack, sp_terrain *terrain)
{
    sp_heightfield field;
    sp_traits traits;
    *terrain = (sp_terrain){.bounds = sp_box_empty(), .traits.surface = "", .node = SP_NONE};
    sp_status status = sp_heightfield_open(pack, &field);
    if (status == SP_OK)
        status = sp_pack_traits(pack, field.record->traits, &traits);
    if (status != SP_OK)
        return status;
    *terrain = (sp_terrain){
        .heights = field.heights,
        .columns = field.record->columns,
        .rows = field.record->rows,
        .corner = sp_v3_load(field.record->corner),
        .scale = sp_v3_load(field.record->scale),
        .bounds = sp_heightfield_box(&field, (sp_quad){field.level_count - 1, 0, 0}),
        .traits = traits,
        .node = field.record->node,
        .level_count = field.level_count,
    };
    return SP_OK;
}

/* (column, value, row), with a sample beyond the last taken as the last. */
static sp_vec3 terrain_sample(const sp_terrain *terrain, uint32_t column, uint32_t row)
{
    column = sp_min_u32(column, terrain->columns - 1);
    row = sp_min_u32(row, terrain->rows - 1);
    return sp_v3((float)column, terrain->heights[(size_t)row * terrain->columns + column],
                 (float)row);
}

/* By central differences, and not of unit length. */
static sp_vec3 terrain_sample_normal(const sp_terrain *terrain, uint32_t column, uint32_t row)
{
    sp_vec3 across = sp_v3_sub(terrain_sample(terrain, column + 1, row),
                               terrain_sample(terrain, column - (column > 0), row));
    sp_vec3 down = sp_v3_sub(terrain_sample(terrain, column, row + 1),
                             terrain_sample(terrain, column, row - (row > 0)));
    across = sp_v3_mul(across, terrain->scale);
    down = sp_v3_mul(down, terrain->scale);
    return sp_v3(-across.y / across.x, 1, -down.y / down.z);
}

sp_vec3 sp_terrain_ground(const sp_terrain *terrain, sp_vec3 point, sp_vec3 *normal)
{
    if (normal)
        *normal = sp_v3(0, 1, 0);
    if (!terrain->heights)
        return point;
    float x = sp_clamp((point.x - terrain->corner.x) / terrain->scale.x, 0,
                       (float)(terrain->columns - 1));
    float z =
        sp_clamp((point.z - terrain->corner.z) / terrain->scale.z, 0, (float)(terrain->rows - 1));
    uint32_t column = sp_min_u32((uint32_t)x, terrain->columns - 2);
    uint32_t row = sp_min_u32((uint32_t)z, terrain->rows - 2);
    float u = x - (float)column;
    float v = z - (float)row;

    /* The diagonal's ends, and the corner on the point's side of it. */
    const uint32_t columns[3] = {column, column + 1, column + (u > v)};
    const uint32_t rows[3] = {row, row + 1, row + !(u > v)};
    const float weights[3] = {1 - sp_max(u, v), sp_min(u, v), fabsf(u - v)};
    float value = 0;
    sp_vec3 slope = sp_v3_splat(0);
    for (int i = 0; i < 3; i++) {
        value += weights[i] * terrain_sample(terrain, columns[i], rows[i]).y;
        if (normal)
            slope = sp_v3_add_scaled(slope, terrain_sample_normal(terrain, columns[i], rows[i]),
                                     weights[i]);
    }
    if (normal)
        *normal = sp_v3_normalize(slope);
    return sp_v3_add(terrain->corner, sp_v3_mul(sp_v3(x, value, z), terrain->scale));
}

/* A vertex that the level above lacks rises from the middle of the edge that it splits. Where it
 * has no detail at all it joins that edge's end instead, so that a coarser neighbour meets no
 * T-junction. Until the last line every value is exact, and so the same in both patches. */
sp_vec3 sp_terrain_patch_vertex(const sp_terrain *terrain, const sp_terrain_patch *patch,
                                uint32_t i, uint32_t j)
{
    if (!terrain->heights)
        return terrain->corner;
    uint32_t step = 1u << sp_min_u32(patch->level, SP_TERRAIN_MAX_LEVELS);
    uint32_t column = patch->column + i * step;
    uint32_t row = patch->row + j * step;
    sp_vec3 own = terrain_sample(terrain, column, row);
    sp_vec3 before = terrain_sample(terrain, column - i % 2 * step, row - j % 2 * step);
    sp_vec3 after = terrain_sample(terrain, column + i % 2 * step, row + j % 2 * step);

    const float *corners = patch->detail;
    float u = (float)i / SP_TERRAIN_PATCH_CELLS;
    float first_row = corners[0] + (corners[1] - corners[0]) * u;
    float last_row = corners[2] + (corners[3] - corners[2]) * u;
    float detail = first_row + (last_row - first_row) * ((float)j / SP_TERRAIN_PATCH_CELLS);
    sp_vec3 sample = detail > 0 ? sp_v3_lerp(sp_v3_lerp(before, after, 0.5f), own, detail) : before;
    return sp_v3_add(terrain->corner, sp_v3_mul(sample, terrain->scale));
}
