/* Uploads the textures, and a uniform block for each material. */
#include "runtime/gl/scene.h"

#include "runtime/gl/s3tc.h"

#include <stdlib.h>
#include <string.h>

/* The Material block of shaders/common.glsl. */
typedef struct material_block {
    float color[4];
    float emission[3];
    float alpha_cutoff;
    float dielectric_f0[3];
    float specular;
    float metallic, roughness;
    float clearcoat, clearcoat_roughness;
    struct {
        float u_row[3];
        float uv_set;
        float v_row[3];
        float scale; /* of a normal map, or an occlusion map's strength */
    } maps[SP_GL_MAP_COUNT];
} material_block;

static const struct {
    sp_map_slot slot;
    sp_gl_features feature;
} drawn_maps[SP_GL_MAP_COUNT] = {
    [SP_GL_UNIT_COLOR] = {SP_MAP_COLOR, SP_GL_HAS(COLOR_MAP)},
    [SP_GL_UNIT_NORMAL] = {SP_MAP_NORMAL, SP_GL_HAS(NORMAL_MAP)},
    [SP_GL_UNIT_EMISSION] = {SP_MAP_EMISSION, SP_GL_HAS(EMISSION_MAP)},
    [SP_GL_UNIT_METALLIC_ROUGHNESS] = {SP_MAP_METALLIC_ROUGHNESS,
                                       SP_GL_HAS(METALLIC_ROUGHNESS_MAP)},
    [SP_GL_UNIT_OCCLUSION] = {SP_MAP_OCCLUSION, SP_GL_HAS(OCCLUSION_MAP)},
};

/* 0 for a format that has no texels or that this renderer does not know. */
static GLenum internal_format(uint32_t format, uint32_t flags)
{
    bool srgb = flags & SP_TEXTURE_SRGB;
    switch (format) {
    case SP_TEXTURE_RGBA8:
        return srgb ? GL_SRGB8_ALPHA8 : GL_RGBA8;
    case SP_TEXTURE_BC1:
        return srgb ? GL_COMPRESSED_SRGB_S3TC_DXT1_EXT : GL_COMPRESSED_RGB_S3TC_DXT1_EXT;
    case SP_TEXTURE_BC3:
        return srgb ? GL_COMPRESSED_SRGB_ALPHA_S3TC_DXT5_EXT : GL_COMPRESSED_RGBA_S3TC_DXT5_EXT;
    case SP_TEXTURE_BC5:
        return GL_COMPRESSED_RG_RGTC2;
    default:
        return 0;
    }
}

/* OpenGL 3.3 has RGTC, but S3TC is an extension, and its sRGB formats are another. */
static bool driver_decodes(const GladGLContext *gl, const sp_texture *texture)
{
    if (texture->format != SP_TEXTURE_BC1 && texture->format != SP_TEXTURE_BC3)
        return true;
    return gl->EXT_texture_compression_s3tc &&
           (gl->EXT_texture_sRGB || !(texture->flags & SP_TEXTURE_SRGB));
}

static sp_status upload_mip(sp_gl_renderer *renderer, const sp_texture *texture, const sp_mip *mip,
                            GLint level)
{
    const GladGLContext *gl = &renderer->gl;
    GLsizei width = (GLsizei)mip->width;
    GLsizei height = (GLsizei)mip->height;
    uint8_t *decoded = NULL;
    if (!driver_decodes(gl, texture)) {
        decoded = sp_gl_allocate(renderer, (size_t)mip->width * mip->height, 4);
        if (!decoded)
            return SP_ERR_GRAPHICS;
        sp_gl_decode_s3tc(texture->format, mip, decoded);
    }
    GLenum format = internal_format(decoded ? SP_TEXTURE_RGBA8 : texture->format, texture->flags);
    if (decoded || texture->format == SP_TEXTURE_RGBA8)
        gl->TexImage2D(GL_TEXTURE_2D, level, (GLint)format, width, height, 0, GL_RGBA,
                       GL_UNSIGNED_BYTE, decoded ? decoded : mip->data);
    else
        gl->CompressedTexImage2D(GL_TEXTURE_2D, level, format, width, height, 0, (GLsizei)mip->size,
                                 mip->data);
    gl->TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, level);
    free(decoded);
    return SP_OK;
}

/* Mips that are too large for the driver are left out. */
sp_status sp_gl_texture_upload(sp_gl_scene *scene, uint32_t index)
{
    const GladGLContext *gl = &scene->renderer->gl;
    if (index >= scene->materials.texture_count)
        return SP_ERR_CORRUPT;
    if (scene->materials.textures[index])
        return SP_OK;
    sp_texture texture;
    sp_status status = sp_texture_get(scene->pack, index, &texture);
    if (status != SP_OK)
        return status;
    if (!internal_format(texture.format, texture.flags) || texture.mip_count == 0)
        return SP_OK;

    sp_gl_renderer *renderer = scene->renderer;
    for (uint32_t i = 0; i < renderer->texture_count; i++) {
        sp_gl_shared_texture *shared = &renderer->textures[i];
        if (shared->texels == texture.mips[0].data && shared->flags == texture.flags) {
            shared->user_count++;
            scene->materials.textures[index] = shared->name;
            return SP_OK;
        }
    }
    if (!SP_GL_RESERVE(renderer, renderer->textures, renderer->texture_capacity,
                       renderer->texture_count + 1))
        return SP_ERR_GRAPHICS;
    GLuint name = scene->materials.textures[index] = sp_gl_make_texture(gl, SP_GL_UNIT_COLOR);
    renderer->textures[renderer->texture_count++] =
        (sp_gl_shared_texture){texture.mips[0].data, texture.flags, name, 1};
    uint32_t max_side = (uint32_t)scene->renderer->max_texture_side;
    GLint level = 0;
    for (uint32_t i = 0; i < texture.mip_count && status == SP_OK; i++)
        if (texture.mips[i].width <= max_side && texture.mips[i].height <= max_side)
            status = upload_mip(scene->renderer, &texture, &texture.mips[i], level++);
    return status;
}

static sp_status add_map(sp_gl_scene *scene, const sp_map *map, GLuint unit,
                         sp_gl_material *material)
{
    const sp_gl_materials *all = &scene->materials;
    if (map->texture == SP_NONE)
        return SP_OK;
    if (map->wrap[0] >= SP_GL_WRAP_COUNT || map->wrap[1] >= SP_GL_WRAP_COUNT)
        return SP_ERR_CORRUPT;
    sp_status status = sp_gl_texture_upload(scene, map->texture);
    if (status != SP_OK)
        return status;
    material->textures[unit] = all->textures[map->texture];
    material->samplers[unit] =
        scene->renderer->samplers[map->wrap[0]][map->wrap[1]][map->nearest != 0];
    if (material->textures[unit])
        material->features |= drawn_maps[unit].feature;
    return SP_OK;
}

static sp_gl_features finish_features(const sp_material *material, const sp_finish *finish)
{
    if (finish->specular == 0 && material->metallic == 0 && finish->clearcoat == 0)
        return 0;
    return SP_GL_HAS(SPECULAR) | (finish->flags & SP_FINISH_GLOSSY ? SP_GL_HAS(GLOSSY) : 0) |
           (finish->clearcoat > 0 ? SP_GL_HAS(CLEARCOAT) : 0) |
           (finish->flags & SP_FINISH_GLASS ? SP_GL_HAS(GLASS) : 0);
}

static sp_status upload_material(sp_gl_scene *scene, uint32_t index)
{
    sp_material source;
    sp_finish finish;
    sp_status status = sp_material_get(scene->pack, index, &source);
    if (status == SP_OK)
        status = sp_finish_get(scene->pack, index, &finish);
    if (status != SP_OK)
        return status;
    sp_gl_material *material = &scene->materials.items[index];
    material->unlit = source.flags & SP_MATERIAL_UNLIT;
    material->features = finish_features(&source, &finish);

    material_block block = {.alpha_cutoff = source.alpha_cutoff,
                            .specular = finish.specular,
                            .metallic = source.metallic,
                            .roughness = source.roughness,
                            .clearcoat = finish.clearcoat,
                            .clearcoat_roughness = finish.clearcoat_roughness};
    for (int i = 0; i < 3; i++)
        block.dielectric_f0[i] = finish.f0[i] * finish.specular;
    memcpy(block.color, source.color, sizeof block.color);
    memcpy(block.emission, source.emission, sizeof block.emission);
    for (GLuint unit = 0; unit < SP_GL_MAP_COUNT && status == SP_OK; unit++) {
        const sp_map *map = &source.maps[drawn_maps[unit].slot];
        memcpy(block.maps[unit].u_row, map->transform[0], sizeof map->transform[0]);
        memcpy(block.maps[unit].v_row, map->transform[1], sizeof map->transform[1]);
        block.maps[unit].uv_set = (float)map->uv_set;
        block.maps[unit].scale =
            unit == SP_GL_UNIT_OCCLUSION ? source.occlusion_strength : source.normal_scale;
        status = add_map(scene, map, unit, material);
    }
    scene->renderer->gl.BufferSubData(
        GL_UNIFORM_BUFFER, (GLintptr)(index * scene->materials.block_stride), sizeof block, &block);
    return status;
}

sp_status sp_gl_materials_upload(sp_gl_scene *scene)
{
    sp_gl_renderer *renderer = scene->renderer;
    sp_gl_materials *all = &scene->materials;
    all->items = sp_gl_allocate(renderer, scene->info.material_count, sizeof *all->items);
    all->textures = sp_gl_allocate(renderer, scene->info.texture_count, sizeof *all->textures);
    if (!all->items || !all->textures)
        return SP_ERR_GRAPHICS;
    all->count = scene->info.material_count;
    all->texture_count = scene->info.texture_count;

    size_t alignment = (size_t)renderer->block_alignment;
    all->block_stride = (sizeof(material_block) + alignment - 1) / alignment * alignment;
    all->blocks =
        sp_gl_make_buffer(&renderer->gl, GL_UNIFORM_BUFFER, NULL, all->count * all->block_stride);
    sp_status status = SP_OK;
    for (uint32_t i = 0; i < all->count && status == SP_OK; i++)
        status = upload_material(scene, i);
    return status;
}

void sp_gl_materials_relight(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    const sp_gl_materials *all = &scene->materials;
    gl->BindBuffer(GL_UNIFORM_BUFFER, all->blocks);
    for (uint32_t i = 0; i < all->count; i++) {
        sp_material source;
        if (sp_light_group_of_material(scene->pack, i) != SP_NONE &&
            sp_material_get(scene->pack, i, &source) == SP_OK)
            gl->BufferSubData(
                GL_UNIFORM_BUFFER,
                (GLintptr)(i * all->block_stride + offsetof(material_block, emission)),
                sizeof source.emission, source.emission);
    }
}

void sp_gl_material_bind(const sp_gl_scene *scene, uint32_t material, sp_gl_features features)
{
    const GladGLContext *gl = &scene->renderer->gl;
    const sp_gl_materials *all = &scene->materials;
    gl->BindBufferRange(GL_UNIFORM_BUFFER, SP_GL_BLOCK_MATERIAL, all->blocks,
                        (GLintptr)(material * all->block_stride), sizeof(material_block));
    for (GLuint unit = 0; unit < SP_GL_MAP_COUNT; unit++) {
        if (!(features & drawn_maps[unit].feature))
            continue;
        sp_gl_bind_texture(gl, unit, all->items[material].textures[unit]);
        gl->BindSampler(unit, all->items[material].samplers[unit]);
    }
}

static void release_texture(sp_gl_renderer *renderer, GLuint name)
{
    sp_gl_shared_texture *shared = renderer->textures;
    while (shared->name != name)
        shared++;
    if (--shared->user_count > 0)
        return;
    renderer->gl.DeleteTextures(1, &name);
    *shared = renderer->textures[--renderer->texture_count];
}

void sp_gl_materials_free(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_materials *all = &scene->materials;
    for (uint32_t i = 0; i < all->texture_count; i++)
        if (all->textures[i])
            release_texture(scene->renderer, all->textures[i]);
    gl->DeleteBuffers(1, &all->blocks);
    free(all->items);
    free(all->textures);
}
