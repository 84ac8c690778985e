/* Uploads the reflection probes and keeps them lit, or blurs the sky for a pack that has none. */
#include "runtime/gl/scene.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

/* The Reflections block of shaders/reflection.glsl. */
typedef struct reflections_block {
    float side, last_level, padding[2];
    sp_reflection_probe probes[SP_MAX_REFLECTION_PROBES];
} reflections_block;

bool sp_gl_reflects(const sp_gl_scene *scene, const sp_traits *traits)
{
    const uint32_t never = SP_TRAIT_SKY | SP_TRAIT_NO_REFLECTIONS;
    return (traits->flags & (SP_TRAIT_DRAW | never)) == SP_TRAIT_DRAW &&
           traits->material < scene->materials.count &&
           scene->materials.items[traits->material].features & SP_GL_HAS(GLOSSY);
}

static bool mesh_reflects(const sp_gl_scene *scene, uint32_t index)
{
    sp_mesh mesh;
    sp_chunk chunk;
    sp_span span;
    sp_mesh_get(scene->pack, index, &mesh);
    for (uint32_t i = 0;
         i < mesh.chunk_count && sp_chunk_get(scene->pack, mesh.first_chunk + i, &chunk) == SP_OK;
         i++)
        for (uint32_t k = 0;
             k < chunk.span_count && sp_span_get(scene->pack, chunk.first_span + k, &span) == SP_OK;
             k++)
            if (sp_gl_reflects(scene, &span.traits))
                return true;
    return false;
}

/* ---- Probes ---- */

static void upload_probes(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_reflections *all = &scene->reflections;
    all->probes = sp_gl_make_texture(gl, SP_GL_UNIT_REFLECTION_PROBES);
    gl->TexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAX_LEVEL, (GLint)all->source.mip_count - 1);
    for (uint32_t level = 0; level < all->source.mip_count; level++) {
        GLsizei side = (GLsizei)(all->source.side >> level);
        gl->TexImage3D(GL_TEXTURE_2D_ARRAY, (GLint)level, GL_RGB9_E5, side, side,
                       (GLsizei)all->source.probe_count, 0, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV,
                       all->source.mips[level]);
    }
    reflections_block block = {.side = (float)all->source.side,
                               .last_level = (float)all->source.mip_count - 1};
    for (uint32_t i = 0; i < all->source.probe_count; i++)
        sp_reflection_probe_get(scene->pack, i, &block.probes[i]);
    all->block = sp_gl_make_buffer(gl, GL_UNIFORM_BUFFER, &block, sizeof block);
}

static sp_status upload_sets(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_lightmap map;
    if (sp_lightmap_get(scene->pack, &map) != SP_OK)
        return SP_OK;
    size_t count = (size_t)map.width * map.height;
    sp_reflection_set *sets = sp_gl_allocate(scene->renderer, count, sizeof *sets);
    if (!sets)
        return SP_ERR_GRAPHICS;
    scene->reflections.sets = sp_gl_make_texture(gl, SP_GL_UNIT_REFLECTION_SETS);
    gl->TexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl->TexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_R32UI, (GLsizei)map.width, (GLsizei)map.height,
                   (GLsizei)map.page_count, 0, GL_RED_INTEGER, GL_UNSIGNED_INT, NULL);
    for (uint32_t page = 0; page < map.page_count; page++) {
        sp_reflection_page_fill(scene->pack, page, sets, count);
        gl->TexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, 0, 0, (GLint)page, (GLsizei)map.width,
                          (GLsizei)map.height, 1, GL_RED_INTEGER, GL_UNSIGNED_INT, sets);
    }
    free(sets);
    return SP_OK;
}

/* The probes' texture and block are bound. */
static void relight_probe(sp_gl_scene *scene, uint32_t probe)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_reflections *all = &scene->reflections;
    uint32_t revision = sp_reflection_probe_revision(scene->pack, probe);
    float scale;
    if (revision == all->revisions[probe] ||
        sp_reflection_probe_relight(scene->pack, probe, all->texels, all->source.probe_texel_count,
                                    &scale) != SP_OK)
        return;
    all->revisions[probe] = revision;
    const uint32_t *texels = all->texels;
    for (uint32_t level = 0; level < all->source.mip_count; level++) {
        GLsizei side = (GLsizei)(all->source.side >> level);
        gl->TexSubImage3D(GL_TEXTURE_2D_ARRAY, (GLint)level, 0, 0, (GLint)probe, side, side, 1,
                          GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV, texels);
        texels += (ptrdiff_t)side * side;
    }
    size_t offset = offsetof(reflections_block, probes) + probe * sizeof(sp_reflection_probe) +
                    offsetof(sp_reflection_probe, scale);
    gl->BufferSubData(GL_UNIFORM_BUFFER, (GLintptr)offset, sizeof scale, &scale);
}

void sp_gl_bind_reflection_probes(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    const sp_gl_reflections *all = &scene->reflections;
    if (!all->probes)
        return;
    sp_gl_bind_texture(gl, SP_GL_UNIT_REFLECTION_SETS, all->sets);
    sp_gl_bind_texture(gl, SP_GL_UNIT_REFLECTION_PROBES, all->probes);
    gl->BindBufferBase(GL_UNIFORM_BUFFER, SP_GL_BLOCK_REFLECTIONS, all->block);
    for (uint32_t i = 0; i < all->source.probe_count; i++)
        relight_probe(scene, i);
}

/* ---- The sky ---- */

/* OpenGL makes no mips of RGB9E5, but a pack's texels all fit half floats. */
void sp_gl_bind_sky_reflection(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    const sp_sky *sky = &scene->sky.source;
    sp_gl_reflections *all = &scene->reflections;
    if (!scene->sky.map)
        return;
    if (!all->sky)
        all->sky = sp_gl_make_texture(gl, SP_GL_UNIT_SKY_REFLECTION);
    sp_gl_bind_texture(gl, SP_GL_UNIT_SKY_REFLECTION, all->sky);
    bool same = all->blurred.scale == sky->scale;
    for (size_t i = 0; i < sizeof sky->light.terms / sizeof *sky->light.terms; i++)
        same &=
            sp_v3_equal(sp_v3_load(all->blurred.light.terms[i]), sp_v3_load(sky->light.terms[i]));
    if (same)
        return;
    all->blurred = *sky;
    for (GLenum face = 0; face < 6; face++)
        gl->TexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGBA16F, (GLsizei)sky->side,
                       (GLsizei)sky->side, 0, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV,
                       sky->texels + (size_t)face * sky->side * sky->side);
    gl->TexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    gl->GenerateMipmap(GL_TEXTURE_CUBE_MAP);
}

/* ---- The scene ---- */

sp_status sp_gl_reflections_upload(sp_gl_scene *scene)
{
    sp_gl_renderer *renderer = scene->renderer;
    sp_gl_reflections *all = &scene->reflections;
    sp_status status = sp_reflections_get(scene->pack, &all->source);
    if (status == SP_ERR_CORRUPT)
        return status;
    all->glossy_meshes = sp_gl_allocate(renderer, scene->info.mesh_count, sizeof(bool));
    all->choices = sp_gl_allocate(renderer, scene->info.instance_count, sizeof *all->choices);
    all->texels = sp_gl_allocate(renderer, all->source.probe_texel_count, sizeof *all->texels);
    if (!all->glossy_meshes || !all->choices || !all->texels)
        return SP_ERR_GRAPHICS;
    bool any_glossy = false;
    for (uint32_t i = 0; i < scene->info.mesh_count; i++) {
        all->glossy_meshes[i] = mesh_reflects(scene, i);
        any_glossy |= all->glossy_meshes[i];
    }

    if (status != SP_OK)
        return SP_OK;
    upload_probes(scene);
    return any_glossy ? upload_sets(scene) : SP_OK;
}

void sp_gl_reflections_free(sp_gl_scene *scene)
{
    sp_gl_reflections *all = &scene->reflections;
    const GLuint textures[] = {all->probes, all->sets, all->sky};
    scene->renderer->gl.DeleteTextures(3, textures);
    scene->renderer->gl.DeleteBuffers(1, &all->block);
    free(all->texels);
    free(all->glossy_meshes);
    free(all->choices);
}
