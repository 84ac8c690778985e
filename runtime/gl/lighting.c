/* A scene's baked light: lightmaps, which are uploaded, and probes, which are looked up for each
 * instance. */
#include "runtime/gl/scene.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

/* What a white surface shows under the scene's typical light, before tone mapping. */
#define TYPICAL_WHITE 0.6f

/* ---- Lightmaps ---- */

static sp_status upload_lightmap(sp_gl_scene *scene, const sp_lightmap *map)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_lighting *lighting = &scene->lighting;
    if (map->page_count > SP_GL_MAX_PAGES)
        return SP_ERR_CORRUPT;
    if (sp_max_u32(map->width, map->height) > (uint32_t)scene->renderer->max_texture_side)
        return sp_gl_fail(scene->renderer, "the lightmap's pages are too large for the driver");

    GLsizei width = (GLsizei)map->width;
    GLsizei height = (GLsizei)map->height;
    GLsizei pages = (GLsizei)map->page_count;
    lighting->lightmap = sp_gl_make_texture(gl, SP_GL_UNIT_LIGHTMAP);
    gl->TexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGB9_E5, width, height, pages, 0, GL_RGB,
                   GL_UNSIGNED_INT_5_9_9_9_REV, map->texels);
    if (map->directions) {
        lighting->directions = sp_gl_make_texture(gl, SP_GL_UNIT_DIRECTIONS);
        gl->TexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_RGBA8_SNORM, width, height, pages, 0, GL_RGBA,
                       GL_BYTE, map->directions);
    }
    for (uint32_t page = 0; page < map->page_count; page++)
        lighting->page_scales[page] = sp_lightmap_scale(scene->pack, page);
    lighting->texel_size[0] = 1 / (float)width;
    lighting->texel_size[1] = 1 / (float)height;
    return SP_OK;
}

/* In lux: the baked light, or else the sky's, and the unbaked lights as they reach the middle. */
static float typical_irradiance(const sp_gl_scene *scene, float baked)
{
    float total = baked > 0 ? baked : sp_v3_largest(sp_v3_load(scene->sky.source.light.terms[0]));
    sp_vec3 middle = sp_box_center(scene->info.bounds);
    float radius = sp_v3_length(sp_box_extent(scene->info.bounds)) / 2;
    for (uint32_t i = 0; i < scene->info.light_count; i++) {
        sp_light light;
        if (!sp_gl_lamp_get(scene, NULL, i, &light))
            continue;
        float distance = sp_max(sp_v3_distance(light.position, middle), radius / 2);
        /* A surface at a random angle to a light that it faces gets half. */
        total += light.intensity / 2 / (light.type == SP_LIGHT_SUN ? 1 : distance * distance);
    }
    return total > 0 && total <= FLT_MAX ? total : 1;
}

static bool mesh_uses_probes(const sp_pack *pack, const sp_geometry *base, uint32_t index)
{
    sp_mesh mesh;
    if (sp_mesh_get(pack, index, &mesh) != SP_OK)
        return true;
    for (uint32_t i = 0; i < mesh.chunk_count; i++) {
        sp_chunk chunk;
        if (sp_chunk_get(pack, mesh.first_chunk + i, &chunk) != SP_OK)
            return true;
        for (uint32_t k = 0; k < chunk.span_count; k++) {
            sp_span span;
            if (sp_span_get(pack, chunk.first_span + k, &span) != SP_OK)
                return true;
            if (!(span.traits.flags & SP_TRAIT_DRAW) || span.traits.flags & SP_TRAIT_SKY)
                continue;
            uint32_t end =
                sp_min_u32(span.first_triangle + span.triangle_count, base->triangle_count);
            for (size_t triangle = span.first_triangle; triangle < end; triangle++) {
                uint32_t vertex = base->indices[3 * triangle];
                if (!base->light || vertex >= base->vertex_count ||
                    base->light[vertex].mode == SP_LIT_BY_PROBES)
                    return true;
            }
        }
    }
    return false;
}

static void classify_meshes(sp_gl_scene *scene)
{
    enum { UNPLACED = 0x7FFFFFFF };
    sp_gl_mesh_light *meshes = scene->lighting.meshes;
    sp_geometry base;
    bool sound = sp_geometry_get(scene->pack, SP_GEOMETRY_BASE, &base) == SP_OK;
    for (uint32_t i = 0; i < scene->info.mesh_count; i++) {
        meshes[i].uses_probes = sound && mesh_uses_probes(scene->pack, &base, i);
        bool storable = meshes[i].uses_probes && sp_probe_count(scene->pack) > 0;
        meshes[i].sole_instance = storable ? UNPLACED : SP_NONE;
    }
    for (uint32_t i = 0; i < scene->info.instance_count; i++) {
        sp_instance instance;
        if (sp_instance_get(scene->pack, i, &instance) != SP_OK)
            continue;
        uint32_t *sole = &meshes[instance.mesh].sole_instance;
        bool still = !(instance.flags & SP_INSTANCE_MOVABLE) && instance.lod_level == 0;
        *sole = *sole == UNPLACED && still ? i : SP_NONE;
    }
}

sp_status sp_gl_lighting_upload(sp_gl_scene *scene)
{
    sp_gl_lighting *lighting = &scene->lighting;
    lighting->meshes =
        sp_gl_allocate(scene->renderer, scene->info.mesh_count, sizeof(sp_gl_mesh_light));
    lighting->probe_lights =
        sp_gl_allocate(scene->renderer, scene->info.instance_count, sizeof(sp_gl_probe_light));
    if (!lighting->meshes || !lighting->probe_lights)
        return SP_ERR_GRAPHICS;
    classify_meshes(scene);
    sp_lightmap map;
    sp_status status = sp_lightmap_get(scene->pack, &map);
    lighting->baked = status == SP_OK || sp_probe_count(scene->pack) > 0;
    float typical = typical_irradiance(scene, status == SP_OK ? map.typical : 0);
    lighting->exposure = TYPICAL_WHITE * SP_PI / typical;
    if (status == SP_OK)
        return upload_lightmap(scene, &map);
    return status == SP_ERR_MISSING ? SP_OK : status;
}

void sp_gl_lighting_free(sp_gl_scene *scene)
{
    sp_gl_lighting *lighting = &scene->lighting;
    const GLuint textures[] = {lighting->lightmap, lighting->directions};
    scene->renderer->gl.DeleteTextures(2, textures);
    free(lighting->added_lamps);
    free(lighting->lamp_factors);
    free(lighting->meshes);
    for (uint32_t i = 0; lighting->probe_lights && i < scene->info.instance_count; i++)
        sp_gl_probe_light_free(&lighting->probe_lights[i]);
    free(lighting->probe_lights);
}

/* ---- Probes ---- */

bool sp_gl_is_billboard(const sp_pack *pack, const sp_instance *instance)
{
    sp_node node;
    for (uint32_t i = instance->node; sp_node_get(pack, i, &node) == SP_OK; i = node.parent) {
        if (node.flags & (SP_NODE_BILLBOARD | SP_NODE_BILLBOARD_AXIS))
            return true;
        if (node.parent >= i)
            break;
    }
    return false;
}

const sp_gl_probe_light *sp_gl_probe_light_of(sp_gl_scene *scene, sp_vec3 eye,
                                              const sp_draw_instance *drawn,
                                              const sp_light_region *region,
                                              sp_gl_features *features)
{
    if (drawn->instance == SP_TERRAIN && region->page == SP_NONE) {
        *features |= SP_GL_HAS(HARMONICS);
        scene->lighting.open_sky.light = scene->sky.source.light;
        return &scene->lighting.open_sky;
    }
    sp_instance instance;
    sp_mesh mesh;
    if (sp_instance_get(scene->pack, drawn->instance, &instance) != SP_OK ||
        sp_mesh_get(scene->pack, instance.mesh, &mesh) != SP_OK ||
        (region->page != SP_NONE && !scene->lighting.meshes[instance.mesh].uses_probes))
        return NULL;
    *features |= SP_GL_HAS(HARMONICS);
    if (scene->lighting.meshes[instance.mesh].sole_instance == drawn->instance)
        *features |= SP_GL_HAS(VERTEX_PROBES);

    sp_gl_probe_light *kept = &scene->lighting.probe_lights[drawn->instance];
    sp_harmonics of_door;
    if (sp_light_on_door(scene->pack, scene->prepared.state, drawn->instance, &eye, &of_door) ==
        SP_OK) {
        kept->light = of_door;
        kept->receiver = SP_GL_KEEPS_LAMPS;
        return kept;
    }
    /* Scenery that stands still takes one point, or a forest would take thousands; and so does a
     * billboard, which turns with every step of the eye. */
    bool turns = sp_gl_is_billboard(scene->pack, &instance);
    bool moves = instance.flags & SP_INSTANCE_MOVABLE && !turns;
    sp_gl_probe_light_update(scene->renderer, scene->pack, mesh.bounds, &drawn->transform,
                             drawn->instance, moves ? SP_MAX_LIGHT_GRID_POINTS : 1,
                             moves ? &scene->shadows.baked : NULL, kept);
    if (turns)
        kept->receiver = SP_GL_BILLBOARD;
    if (kept->grid_count > 0)
        *features |= SP_GL_HAS(LIGHT_GRID);
    return kept;
}
