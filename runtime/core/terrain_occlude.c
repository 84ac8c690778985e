/* Lets hills hide what is behind them.
 *
 * At each level of the quadtree a window of nodes around the eye is drawn as a sheet whose corners
 * are as low as the lowest of the nodes that meet there. No part of it is above the ground, so a
 * line from above the ground that reaches it has passed through the ground first. */
#include "runtime/core/terrain.h"

/* Nodes each way from the eye's. A level's window reaches twice as far as that of the one below. */
enum { OCCLUDER_WINDOW = 7 };

static sp_vec3 sunken_corner(const sp_field *field, sp_quad quad)
{
    uint32_t low = UINT16_MAX;
    for (uint32_t i = 0; i < 4; i++) {
        sp_quad touching = {quad.level, quad.x - (i & 1), quad.z - (i >> 1)};
        if (sp_field_has(field, touching))
            low = sp_min_u32(low, field->nodes[sp_field_index(field, touching)].low);
    }
    uint32_t cells = sp_quad_cells(quad.level);
    return sp_field_place(field, sp_min_u32(quad.x * cells, field->last_column), low,
                          sp_min_u32(quad.z * cells, field->last_row));
}

static void draw_sunken_node(const sp_field *field, sp_quad quad, sp_occlusion *occlusion)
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
    sp_field field;
    sp_terrain terrain;
    sp_vec3 eye = occlusion->eye;
    if (sp_field_open(pack, &field) != SP_OK || sp_terrain_get(pack, &terrain) != SP_OK ||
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
    for (uint32_t level = 0; level < field.level_count; level++) {
        uint32_t cells = sp_quad_cells(level);
        for (int j = -OCCLUDER_WINDOW; j <= OCCLUDER_WINDOW; j++) {
            for (int i = -OCCLUDER_WINDOW; i <= OCCLUDER_WINDOW; i++) {
                const int inner = OCCLUDER_WINDOW / 2 - 1; /* well within the level below */
                bool drawn_finer =
                    level > 0 && i >= -inner && i <= inner && j >= -inner && j <= inner;
                sp_quad quad = {level, column / cells + (uint32_t)i, row / cells + (uint32_t)j};
                if (!drawn_finer && sp_field_has(&field, quad))
                    draw_sunken_node(&field, quad, occlusion);
            }
        }
    }
}
