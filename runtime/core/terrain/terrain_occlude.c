/* The terrain as a conservative occluder, so that hills hide what is behind them.
 *
 * At each level of the quadtree, a window of squares around the eye is drawn with that level's
 * heights, lowered by its error. No part of it is then above the ground, so a line of sight that
 * reaches it from above has passed through the ground first. */
#include "runtime/core/terrain/terrain.h"
#include "scenepack/terrain.h"

/* Squares each way from the eye's. A level's window reaches twice as far as that of the one below.
 */
enum { OCCLUDER_WINDOW = 8 };

/* Here a quad counts a level's squares, which are 2^level cells wide, rather than its nodes. */
static sp_vec3 sunken_corner(const sp_heightfield *field, sp_quad corner)
{
    uint32_t column = sp_min_u32(corner.x << corner.level, field->last_column);
    uint32_t row = sp_min_u32(corner.z << corner.level, field->last_row);
    uint32_t cells = sp_quad_cells(corner.level);
    sp_quad node = {corner.level, sp_min_u32(column, field->last_column - 1) / cells,
                    sp_min_u32(row, field->last_row - 1) / cells};
    sp_vec3 point =
        sp_heightfield_place(field, column, sp_heightfield_height(field, column, row), row);
    point.y -= field->nodes[sp_heightfield_index(field, node)].error * field->record->scale[1];
    return point;
}

static void draw_sunken_square(const sp_heightfield *field, sp_quad quad, sp_occlusion *occlusion)
{
    sp_vec3 points[4];
    sp_box box = sp_box_empty();
    for (uint32_t i = 0; i < 4; i++) {
        points[i] =
            sunken_corner(field, (sp_quad){quad.level, quad.x + (i & 1), quad.z + (i >> 1)});
        box = sp_box_add_point(box, points[i]);
    }
    if (sp_occlusion_area(occlusion, box) > 0) {
        sp_occlusion_draw(occlusion, (const sp_vec3[3]){points[0], points[2], points[3]}, false);
        sp_occlusion_draw(occlusion, (const sp_vec3[3]){points[0], points[3], points[1]}, false);
    }
}

void sp_terrain_occlude(const sp_pack *pack, sp_occlusion *occlusion)
{
    sp_heightfield field;
    sp_terrain terrain;
    sp_vec3 eye = occlusion->eye;
    if (sp_heightfield_open(pack, &field) != SP_OK || sp_terrain_get(pack, &terrain) != SP_OK ||
        !(terrain.traits.flags & SP_TRAIT_OCCLUDE))
        return;
    /* From beside the map or under it, the ground is seen from behind, and is not drawn. */
    sp_box sky = {terrain.bounds.low, {terrain.bounds.high.x, FLT_MAX, terrain.bounds.high.z}};
    if (!sp_box_holds(sky, eye) ||
        !(eye.y > sp_terrain_ground(&terrain, eye, NULL).y + occlusion->near_distance))
        return;

    uint32_t column = (uint32_t)sp_clamp((eye.x - terrain.corner.x) / terrain.scale.x, 0,
                                         (float)field.last_column);
    uint32_t row =
        (uint32_t)sp_clamp((eye.z - terrain.corner.z) / terrain.scale.z, 0, (float)field.last_row);
    /* Level 0 would reach only a few cells. */
    uint32_t first_level = sp_min_u32(1, field.level_count - 1);
    for (uint32_t level = first_level; level < field.level_count; level++) {
        for (int j = -OCCLUDER_WINDOW; j <= OCCLUDER_WINDOW; j++) {
            for (int i = -OCCLUDER_WINDOW; i <= OCCLUDER_WINDOW; i++) {
                const int inner = OCCLUDER_WINDOW / 2 - 2; /* well within the level below */
                bool drawn_finer =
                    level > first_level && i >= -inner && i <= inner && j >= -inner && j <= inner;
                sp_quad quad = {level, (column >> level) + (uint32_t)i,
                                (row >> level) + (uint32_t)j};
                if (!drawn_finer && quad.x <= (field.last_column - 1) >> level &&
                    quad.z <= (field.last_row - 1) >> level)
                    draw_sunken_square(&field, quad, occlusion);
            }
        }
    }
}
