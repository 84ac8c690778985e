/* Uploads the shadow masks, and a table of the lamps that their channels hold. */
#include "runtime/gl/scene.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

static void upload_pages(const sp_gl_scene *scene, GLenum stored, GLenum format, GLenum type,
                         const void *texels)
{
    sp_lightmap map;
    sp_lightmap_get(scene->pack, &map);
    scene->renderer->gl.TexImage3D(GL_TEXTURE_2D_ARRAY, 0, (GLint)stored, (GLsizei)map.width,
                                   (GLsizei)map.height, (GLsizei)map.page_count, 0, format, type,
                                   texels);
}

static void upload_set_indices(sp_gl_scene *scene)
{
    static const GLenum stored[] = {[1] = GL_R8UI, [2] = GL_R16UI, [4] = GL_R32UI};
    static const GLenum types[] = {
        [1] = GL_UNSIGNED_BYTE, [2] = GL_UNSIGNED_SHORT, [4] = GL_UNSIGNED_INT};
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_masks *masks = &scene->masks;
    masks->set_indices = sp_gl_make_texture(gl, SP_GL_UNIT_MASK_SETS);
    gl->TexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl->TexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    upload_pages(scene, stored[masks->source.index_size], GL_RED_INTEGER,
                 types[masks->source.index_size], masks->source.set_indices);
    sp_gl_texel_buffer_init(gl, &masks->table_buffer);
}

/* A driver that cannot hold the table is left without masks. */
sp_status sp_gl_masks_upload(sp_gl_scene *scene)
{
    static const GLenum stored[] = {GL_R8, GL_RG8, GL_RGB8, GL_RGBA8};
    static const GLenum formats[] = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
    sp_gl_masks *masks = &scene->masks;
    sp_shadow_masks source;
    sp_status status = sp_shadow_masks_get(scene->pack, &source);
    if (status != SP_OK)
        return status == SP_ERR_MISSING ? SP_OK : status;
    uint64_t size = (uint64_t)source.set_count * SP_GL_SET_TEXELS +
                    (uint64_t)scene->info.light_count * SP_GL_LAMP_TEXELS;
    if (size > (uint64_t)scene->renderer->max_buffer_texels)
        return SP_OK;
    masks->table = sp_gl_allocate(scene->renderer, (size_t)size, sizeof *masks->table);
    if (!masks->table)
        return SP_ERR_GRAPHICS;
    masks->table_size = (uint32_t)size;
    masks->source = source;
    masks->texture = sp_gl_make_texture(&scene->renderer->gl, SP_GL_UNIT_MASKS);
    upload_pages(scene, stored[source.channel_count - 1], formats[source.channel_count - 1],
                 GL_UNSIGNED_BYTE, source.texels);
    if (source.set_indices)
        upload_set_indices(scene);
    return SP_OK;
}

void sp_gl_masks_free(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    const GLuint textures[] = {scene->masks.texture, scene->masks.set_indices};
    gl->DeleteTextures(2, textures);
    sp_gl_texel_buffer_free(gl, &scene->masks.table_buffer);
    free(scene->masks.table);
}

/* The share of a channel's light that is still in the lightmap, besides its lamp's own colour. */
static float openness_of(const sp_pack *pack, const sp_shadow_channel *channel)
{
    sp_light light;
    if (sp_light_get(pack, channel->light, &light) != SP_OK || light.bake != SP_BAKE_ALL)
        return 0;
    float share = 1;
    for (int i = 0; i < SP_MAX_SHADOW_DOORS && channel->doors[i] != SP_NONE; i++)
        share *= sp_door_openness(pack, channel->doors[i]);
    return share;
}

sp_status sp_gl_masks_refresh(sp_gl_scene *scene)
{
    sp_gl_masks *masks = &scene->masks;
    if (!masks->texture || masks->known)
        return SP_OK;
    sp_gl_texel *next = masks->table;
    for (uint32_t set = 0; set < masks->source.set_count; set++, next += SP_GL_SET_TEXELS) {
        sp_shadow_channel channels[SP_MAX_SHADOW_CHANNELS];
        sp_status status = sp_shadow_set_get(scene->pack, set, channels);
        if (status != SP_OK)
            return status;
        for (int i = 0; i < SP_MAX_SHADOW_CHANNELS; i++) {
            next[0].parts[i] = channels[i].light == SP_NONE ? -1 : (float)channels[i].light;
            next[1].parts[i] = openness_of(scene->pack, &channels[i]);
            for (int k = 0; k < 3; k++)
                next[2 + k].parts[i] = channels[i].tint[k];
        }
    }
    for (uint32_t i = 0; i < scene->info.light_count; i++, next += SP_GL_LAMP_TEXELS) {
        sp_light light;
        sp_status status = sp_light_get(scene->pack, i, &light);
        if (status != SP_OK)
            return status;
        sp_gl_lamp lamp = sp_gl_lamp_make(&light, light.position);
        memcpy(next, &lamp, sizeof lamp);
    }
    masks->known = true;
    return masks->set_indices
               ? sp_gl_texel_buffer_fill(scene->renderer, &masks->table_buffer, masks->table,
                                         masks->table_size * sizeof *masks->table)
               : SP_OK;
}
