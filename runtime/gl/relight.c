/* The scene reads all its light from a lighting's pack. So whatever is looked up for each view,
 * such as the lamps, follows by itself, and only the copies on the GPU need bringing up to date. */
#include "runtime/gl/scene.h"

#include <stdlib.h>

sp_status sp_gl_relighting_init(sp_gl_scene *scene)
{
    sp_gl_relighting *self = &scene->relighting;
    size_t size = sp_lighting_size(scene->pack);
    self->memory = sp_gl_allocate(scene->renderer, size, 1);
    if (!self->memory)
        return SP_ERR_GRAPHICS;
    sp_status status = sp_lighting_init(scene->pack, self->memory, size, &self->lighting);
    if (status == SP_OK)
        scene->pack = sp_lighting_pack(self->lighting);
    return status;
}

void sp_gl_relighting_free(sp_gl_scene *scene)
{
    sp_gl_relighting *self = &scene->relighting;
    for (int set = 0; set < SP_GEOMETRY_SORTED; set++) {
        free(self->vertex_lights[set].values);
        free(self->vertex_lights[set].sides);
    }
    free(self->probe_means);
    free(self->rectangles);
    free(self->memory);
}

sp_lighting *sp_gl_scene_lighting(sp_gl_scene *scene)
{
    return scene->relighting.lighting;
}

/* `texels` are all the pages of the bound array texture, at four bytes a texel. */
static void upload_rectangles(const sp_gl_scene *scene, const sp_lightmap *map, uint32_t count,
                              GLenum format, GLenum type, const void *texels)
{
    const GladGLContext *gl = &scene->renderer->gl;
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, (GLint)map->width);
    for (uint32_t i = 0; i < count; i++) {
        const sp_light_rectangle *part = &scene->relighting.rectangles[i];
        size_t first = ((size_t)part->page * map->height + part->y) * map->width + part->x;
        gl->TexSubImage3D(GL_TEXTURE_2D_ARRAY, 0, (GLint)part->x, (GLint)part->y, (GLint)part->page,
                          (GLsizei)part->width, (GLsizei)part->height, 1, format, type,
                          (const char *)texels + 4 * first);
    }
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, 0);
}

static sp_status upload_lightmap_changes(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_relighting *self = &scene->relighting;
    sp_lightmap map;
    if (!scene->lighting.lightmap || sp_lightmap_get(scene->pack, &map) != SP_OK)
        return SP_OK;
    uint32_t count;
    while (sp_lighting_changed_rectangles(self->lighting, self->uploaded, self->rectangles,
                                          self->rectangle_capacity, &count) == SP_ERR_FULL)
        if (!SP_GL_RESERVE(scene->renderer, self->rectangles, self->rectangle_capacity, count))
            return SP_ERR_GRAPHICS;

    sp_gl_bind_texture(gl, SP_GL_UNIT_LIGHTMAP, scene->lighting.lightmap);
    upload_rectangles(scene, &map, count, GL_RGB, GL_UNSIGNED_INT_5_9_9_9_REV, map.texels);
    if (map.directions) {
        sp_gl_bind_texture(gl, SP_GL_UNIT_DIRECTIONS, scene->lighting.directions);
        upload_rectangles(scene, &map, count, GL_RGBA, GL_BYTE, map.directions);
    }
    for (uint32_t page = 0; page < map.page_count; page++)
        scene->lighting.page_scales[page] = sp_lightmap_scale(scene->pack, page);
    return SP_OK;
}

static sp_status upload_changes(sp_gl_scene *scene, sp_lighting_revisions revisions)
{
    uint64_t since = scene->relighting.uploaded;
    scene->masks.known = false;
    if (revisions.sky > since)
        sp_gl_sky_relight(scene);
    if (revisions.materials > since)
        sp_gl_materials_relight(scene);
    if (revisions.probes > since) {
        sp_gl_vertex_light_relight(scene);
        scene->lighting.probe_revision++;
        /* Only those that are drawn are looked up again. */
        for (uint32_t i = 0; i < scene->info.instance_count; i++)
            scene->lighting.probe_lights[i].known = false;
    }
    return revisions.lightmap > since || revisions.scales > since ? upload_lightmap_changes(scene)
                                                                  : SP_OK;
}

sp_status sp_gl_relight(sp_gl_scene *scene, const sp_state *state)
{
    sp_gl_relighting *self = &scene->relighting;
    sp_status status = sp_lighting_update(self->lighting, state);
    sp_lighting_revisions revisions = sp_lighting_get_revisions(self->lighting);
    if (status != SP_OK || revisions.latest == self->uploaded)
        return status;

    sp_gl_saved_state saved;
    sp_gl_save_state(&scene->renderer->gl, &saved);
    status = upload_changes(scene, revisions);
    sp_gl_restore_state(&scene->renderer->gl, &saved);
    if (status == SP_OK)
        self->uploaded = revisions.latest;
    return status;
}
