/* Draws the heightfield by a ray for each pixel, and makes the height bounds that
 * shaders/terrain_rays.glsl walks.
 *
 * The bounds are a min-max quadtree whose finest nodes are 4 x 4 cells. Its levels lie side by side
 * in one texture rather than in mips, since a map may be of any size, and since software drivers
 * pick one mip for each four pixels. */
#include "runtime/gl/frame.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

static const char vertex_source[] = {
#include "shaders/terrain_rays.vert.inc"
};

enum { NODE_CELLS = 4 };

typedef struct height_range {
    uint16_t low, high;
} height_range;

static void widen_range(height_range *range, height_range other)
{
    range->low = other.low < range->low ? other.low : range->low;
    range->high = other.high > range->high ? other.high : range->high;
}

/* `x` and `z` count the finest nodes. */
static height_range measure_node(const sp_terrain *field, uint32_t x, uint32_t z)
{
    height_range range = {UINT16_MAX, 0};
    uint32_t last_column = sp_min_u32((x + 1) * NODE_CELLS, field->columns - 1);
    uint32_t last_row = sp_min_u32((z + 1) * NODE_CELLS, field->rows - 1);
    for (uint32_t row = z * NODE_CELLS; row <= last_row; row++) {
        const uint16_t *values = &field->heights[(size_t)row * field->columns];
        for (uint32_t column = x * NODE_CELLS; column <= last_column; column++)
            widen_range(&range, (height_range){values[column], values[column]});
    }
    return range;
}

/* Where a level begins, with `across` nodes in the finest, whose rank is 0. */
static uint32_t first_column(uint32_t across, uint32_t rank)
{
    return 2 * across - (2 * across >> rank) + rank;
}

static sp_status upload_height_bounds(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    const sp_terrain *field = &scene->terrain.field;
    uint32_t across = (field->columns - 2) / NODE_CELLS + 1;
    uint32_t down = (field->rows - 2) / NODE_CELLS + 1;
    uint32_t top = 0;
    while ((sp_max_u32(across, down) - 1) >> top > 0)
        top++;
    size_t width = first_column(across, top) + 1;
    height_range *nodes = sp_gl_allocate(scene->renderer, width * down, sizeof *nodes);
    if (!nodes)
        return SP_ERR_GRAPHICS;
    for (uint32_t z = 0; z < down; z++)
        for (uint32_t x = 0; x < across; x++)
            nodes[z * width + x] = measure_node(field, x, z);
    for (uint32_t rank = 0; rank < top; rank++) {
        const height_range *children = &nodes[first_column(across, rank)];
        height_range *parents = &nodes[first_column(across, rank + 1)];
        for (uint32_t z = 0; z <= (down - 1) >> rank; z++) {
            for (uint32_t x = 0; x <= (across - 1) >> rank; x++) {
                height_range *parent = &parents[z / 2 * width + x / 2];
                if (x % 2 == 0 && z % 2 == 0)
                    *parent = children[z * width + x];
                widen_range(parent, children[z * width + x]);
            }
        }
    }

    sp_gl_saved_state saved;
    sp_gl_save_state(gl, &saved);
    scene->terrain.height_bounds = sp_gl_make_texture(gl, SP_GL_UNIT_HEIGHT_BOUNDS);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_RG16UI, (GLsizei)width, (GLsizei)down, 0, GL_RG_INTEGER,
                   GL_UNSIGNED_SHORT, nodes);
    sp_gl_restore_state(gl, &saved);
    free(nodes);
    return SP_OK;
}

sp_status sp_gl_scene_set_terrain_method(sp_gl_scene *scene, sp_gl_terrain_method method)
{
    if (!scene || (method != SP_GL_TERRAIN_PATCHES && method != SP_GL_TERRAIN_RAYS))
        return SP_ERR_ARGUMENT;
    sp_gl_terrain *terrain = &scene->terrain;
    bool by_rays = method == SP_GL_TERRAIN_RAYS && terrain->heights;
    sp_status status = by_rays && !terrain->height_bounds ? upload_height_bounds(scene) : SP_OK;
    if (status == SP_OK)
        terrain->by_rays = by_rays;
    return status;
}

sp_status sp_gl_draw_terrain_rays(const sp_gl_frame *frame)
{
    if (frame->outlining)
        return SP_OK;
    const sp_gl_program *program = sp_gl_use_terrain(frame, vertex_source, 0);
    if (!program)
        return SP_ERR_GRAPHICS;
    frame->gl->Uniform1i(program->first_instance, (GLint)frame->scene->prepared.patches.record);
    sp_gl_bind_texture(frame->gl, SP_GL_UNIT_HEIGHT_BOUNDS, frame->scene->terrain.height_bounds);
    sp_gl_draw_attributeless(frame, 0, 3);
    return SP_OK;
}
