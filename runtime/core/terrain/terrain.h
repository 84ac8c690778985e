/* The heightfield and its quadtree, for the queries that meet it. Not part of the public API. */
#ifndef SP_CORE_TERRAIN_H
#define SP_CORE_TERRAIN_H

#include "runtime/core/pack/pack.h"
#include "runtime/core/vis/occlusion.h"

/* The sections that these functions read, for a stage's list. */
#define SP_TERRAIN_READS SP_SECTION_TERRAIN, SP_SECTION_TERRAIN_HEIGHTS, SP_SECTION_TERRAIN_NODES

#define SP_TERRAIN_MAX_LEVELS 12 /* 16 * 2^11 cells */

/* A terrain whose sizes agree with its sections, so that whatever is within them can be read. */
typedef struct sp_heightfield {
    const sp_disk_terrain *record;
    const uint16_t *heights;
    const sp_disk_terrain_node *nodes;
    uint32_t last_column, last_row;
    uint32_t level_count;
    uint32_t first_nodes[SP_TERRAIN_MAX_LEVELS + 1]; /* of each level, and then their number */
} sp_heightfield;

/* Fills in all but the pointers, for a map of that many samples, each from 2 up to the limit. */
void sp_heightfield_lay_out(uint32_t columns, uint32_t rows, sp_heightfield *field);

/* SP_ERR_MISSING if the pack has no terrain. */
sp_status sp_heightfield_open(const sp_pack *pack, sp_heightfield *field);

/* A node's place within its level. */
typedef struct sp_quad {
    uint32_t level, x, z;
} sp_quad;

static inline uint32_t sp_quad_cells(uint32_t level)
{
    return SP_DISK_TERRAIN_PATCH << level;
}

/* Bit 0 of `index` picks the column, and bit 1 the row. */
static inline sp_quad sp_quad_child(sp_quad quad, uint32_t index)
{
    return (sp_quad){quad.level - 1, 2 * quad.x + (index & 1), 2 * quad.z + (index >> 1)};
}

/* The number of a level's nodes that cover `cell_count` cells. */
static inline uint32_t sp_quads_across(uint32_t cell_count, uint32_t level)
{
    return ((cell_count - 1) / SP_DISK_TERRAIN_PATCH >> level) + 1;
}

/* An `x` or `z` that has wrapped round from 0 is outside, like any other. */
static inline bool sp_heightfield_has(const sp_heightfield *field, sp_quad quad)
{
    return quad.x < sp_quads_across(field->last_column, quad.level) &&
           quad.z < sp_quads_across(field->last_row, quad.level);
}

static inline size_t sp_heightfield_index(const sp_heightfield *field, sp_quad quad)
{
    return field->first_nodes[quad.level] +
           (size_t)quad.z * sp_quads_across(field->last_column, quad.level) + quad.x;
}

static inline uint16_t sp_heightfield_height(const sp_heightfield *field, uint32_t column,
                                             uint32_t row)
{
    return field->heights[(size_t)row * (field->last_column + 1) + column];
}

/* From (column, value, row) to the world. It never decreases, so it takes boxes to boxes. */
static inline sp_vec3 sp_heightfield_place(const sp_heightfield *field, uint32_t column,
                                           uint32_t value, uint32_t row)
{
    sp_vec3 sample = sp_v3((float)column, (float)value, (float)row);
    return sp_v3_add(sp_v3_load(field->record->corner),
                     sp_v3_mul(sample, sp_v3_load(field->record->scale)));
}

/* The box around a node's samples. */
sp_box sp_heightfield_box(const sp_heightfield *field, sp_quad quad);

/* The two triangles of a cell, in world space. */
typedef struct sp_terrain_cell {
    sp_vec3 corners[2][3];
    uint32_t first_triangle;
} sp_terrain_cell;

sp_terrain_cell sp_heightfield_cell(const sp_heightfield *field, uint32_t column, uint32_t row);

/* Returns false to end the walk. */
typedef bool sp_cell_visitor(void *context, const sp_terrain_cell *cell);

/* The box that reaches `margin` each way from origin + t * direction, for t from `start` to
 * `*reach`, which the visitor may lower. */
typedef struct sp_terrain_path {
    sp_vec3 origin, direction, margin;
    float start;
    const float *reach;
} sp_terrain_path;

/* Visits, once each and roughly the nearest first, the cells whose bounds the path may touch. False
 * if the visitor ended the walk. */
bool sp_heightfield_walk(const sp_heightfield *field, const sp_terrain_path *path,
                         sp_cell_visitor *visit, void *context);

/* Draws a surface that lies nowhere above the ground, if the terrain hides anything from there. */
void sp_terrain_occlude(const sp_pack *pack, sp_occlusion *occlusion);

#endif
