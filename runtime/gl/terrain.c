/* Draws the heightfield: one grid of indices, instanced for each patch that the core selects. The
 * vertex shader fetches the heights from a texture, so the terrain has no vertices at all. */
#include "runtime/gl/frame.h"

#include "runtime/core/base/vec.h"

static const char terrain_source[] = {
#include "shaders/terrain.vert.inc"
};

enum { CELLS = SP_TERRAIN_PATCH_CELLS, INDEX_COUNT = 6 * CELLS * CELLS };

static GLuint make_grid(const GladGLContext *gl)
{
    enum { ROW = CELLS + 1 };
    static const uint16_t square[6] = {0, ROW, ROW + 1, 0, ROW + 1, 1};
    uint16_t indices[INDEX_COUNT];
    for (int i = 0; i < INDEX_COUNT; i++)
        indices[i] = (uint16_t)(i / 6 / CELLS * ROW + i / 6 % CELLS + square[i % 6]);
    return sp_gl_make_buffer(gl, GL_ELEMENT_ARRAY_BUFFER, indices, sizeof indices);
}

/* A driver that cannot hold the nodes is left with the coarse map. */
static void upload_light_nodes(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_terrain *terrain = &scene->terrain;
    sp_terrain_light light;
    if (sp_terrain_light_get(scene->pack, &light) != SP_OK ||
        light.node_count > (uint32_t)scene->renderer->max_buffer_texels)
        return;
    terrain->light = light;
    sp_gl_texel_buffer *nodes = &terrain->light_nodes;
    nodes->buffer = sp_gl_make_buffer(gl, GL_TEXTURE_BUFFER, light.nodes,
                                      light.node_count * sizeof *light.nodes);
    gl->GenTextures(1, &nodes->texture);
    sp_gl_bind_texture(gl, SP_GL_UNIT_LIGHT_TILES, nodes->texture);
    gl->TexBuffer(GL_TEXTURE_BUFFER, GL_R32UI, nodes->buffer);
}

sp_status sp_gl_terrain_upload(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_terrain *terrain = &scene->terrain;
    const sp_terrain *field = &terrain->field;
    sp_status status = sp_terrain_get(scene->pack, &terrain->field);
    if (status != SP_OK)
        return status == SP_ERR_MISSING ? SP_OK : status;
    if (field->traits.material >= scene->materials.count)
        return SP_ERR_CORRUPT;
    if (sp_max_u32(field->columns, field->rows) > (uint32_t)scene->renderer->max_texture_side)
        return sp_gl_fail(scene->renderer, "the heightmap is too large for the driver");

    terrain->heights = sp_gl_make_texture(gl, SP_GL_UNIT_HEIGHTS);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->TexImage2D(GL_TEXTURE_2D, 0, GL_R16UI, (GLsizei)field->columns, (GLsizei)field->rows, 0,
                   GL_RED_INTEGER, GL_UNSIGNED_SHORT, field->heights);
    gl->GenVertexArrays(1, &terrain->vertex_array);
    gl->BindVertexArray(terrain->vertex_array);
    terrain->indices = make_grid(gl);
    upload_light_nodes(scene);
    return SP_OK;
}

void sp_gl_terrain_free(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    gl->DeleteTextures(1, &scene->terrain.heights);
    gl->DeleteTextures(1, &scene->terrain.height_bounds);
    gl->DeleteVertexArrays(1, &scene->terrain.vertex_array);
    gl->DeleteBuffers(1, &scene->terrain.indices);
    sp_gl_texel_buffer_free(gl, &scene->terrain.light_nodes);
}

sp_cull_options sp_gl_terrain_options(const sp_gl_scene *scene, sp_cull_options options,
                                      sp_gl_patches *patches)
{
    patches->by_rays = scene->terrain.by_rays;
    if (patches->by_rays)
        options.terrain_triangles = 1;
    return options;
}

sp_status sp_gl_terrain_select(sp_gl_scene *scene, const sp_view *view,
                               const sp_cull_options *options)
{
    sp_gl_patches *patches = &scene->prepared.patches;
    sp_cull_options own =
        sp_gl_terrain_options(scene, options ? *options : sp_cull_defaults(), patches);
    sp_status status = sp_terrain_select(scene->pack, view, &own, patches->items, patches->capacity,
                                         &patches->count);
    if (status != SP_ERR_FULL)
        return status;
    if (!SP_GL_RESERVE(scene->renderer, patches->items, patches->capacity, patches->count))
        return SP_ERR_GRAPHICS;
    return sp_terrain_select(scene->pack, view, &own, patches->items, patches->capacity,
                             &patches->count);
}

sp_draw_instance sp_gl_terrain_instance(const sp_gl_terrain *terrain)
{
    sp_vec3 scale = terrain->field.scale;
    sp_vec3 corner = terrain->field.corner;
    return (sp_draw_instance){.transform = {{{scale.x, 0, 0, corner.x},
                                             {0, scale.y, 0, corner.y},
                                             {0, 0, scale.z, corner.z}}},
                              .instance = SP_TERRAIN,
                              .fade = 1};
}

void sp_gl_terrain_write_patches(sp_gl_patches *patches, uint32_t record, sp_gl_texel *texels,
                                 uint32_t *texel_count)
{
    patches->record = record;
    patches->first_texel = *texel_count;
    for (uint32_t i = 0; i < patches->count; i++) {
        const sp_terrain_patch *patch = &patches->items[i];
        sp_gl_texel *texel = &texels[patches->first_texel + SP_GL_PATCH_TEXELS * i];
        texel[0] = (sp_gl_texel){
            {(float)patch->column, (float)patch->row, (float)patch->level, (float)record}};
        memcpy(texel[1].parts, patch->detail, sizeof patch->detail);
    }
    *texel_count += SP_GL_PATCH_TEXELS * patches->count;
}

uint64_t sp_gl_terrain_triangle_count(const sp_gl_patches *patches)
{
    return (uint64_t)patches->count * (patches->by_rays ? 1 : INDEX_COUNT / 3);
}

const sp_gl_program *sp_gl_use_terrain(const sp_gl_frame *frame, const char *vertex, uint32_t level)
{
    const sp_gl_terrain *terrain = &frame->scene->terrain;
    const sp_gl_prepared *prepared = &frame->scene->prepared;
    sp_gl_features features = prepared->features[prepared->patches.record];
    if (features & SP_GL_HAS(LIGHTMAP) && terrain->light.nodes)
        features |= SP_GL_HAS(LIGHT_TILES);
    if (prepared->patches.by_rays)
        features |= SP_GL_HAS(TERRAIN_RAYS);
    sp_gl_surface surface = {.vertex = vertex,
                             .material = terrain->field.traits.material,
                             .traits = terrain->field.traits.flags,
                             .features = (features & ~SP_GL_HAS(VERTEX_LIGHTMAP)) |
                                         SP_GL_HAS(NORMAL_MAP) | SP_GL_HAS(TERRAIN),
                             .level = level,
                             .mirrored = sp_transform_determinant(&frame->to_world) < 0};
    sp_gl_bind_texture(frame->gl, SP_GL_UNIT_HEIGHTS, terrain->heights);
    sp_gl_bind_texture(frame->gl, SP_GL_UNIT_LIGHT_TILES, terrain->light_nodes.texture);
    return sp_gl_use_surface(frame, &surface);
}

sp_status sp_gl_draw_terrain(const sp_gl_frame *frame)
{
    const GladGLContext *gl = frame->gl;
    sp_gl_scene *scene = frame->scene;
    const sp_gl_terrain *terrain = &scene->terrain;
    const sp_gl_patches *patches = &scene->prepared.patches;
    if (patches->by_rays && patches->count > 0)
        return sp_gl_draw_terrain_rays(frame);
    /* One draw, unless each level is to have its own colour. */
    bool by_level = frame->options.mode == SP_GL_LEVELS;
    for (uint32_t first = 0, end = 0; first < patches->count; first = end) {
        uint32_t level = patches->items[first].level;
        while (end < patches->count && (!by_level || patches->items[end].level == level))
            end++;
        const sp_gl_program *program = sp_gl_use_terrain(frame, terrain_source, level);
        if (!program)
            return SP_ERR_GRAPHICS;
        gl->Uniform1i(program->first_instance,
                      (GLint)(patches->first_texel + SP_GL_PATCH_TEXELS * first));
        gl->BindVertexArray(terrain->vertex_array);
        gl->DrawElementsInstanced(GL_TRIANGLES, INDEX_COUNT, GL_UNSIGNED_SHORT, NULL,
                                  (GLsizei)(end - first));
        scene->prepared.stats.draws++;
    }
    return SP_OK;
}
