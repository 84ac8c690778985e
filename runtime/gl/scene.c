/* Puts a pack on the GPU, and takes it off again. */
#include "runtime/gl/scene.h"

#include <stdlib.h>

static sp_status upload_sets(sp_gl_scene *scene)
{
    sp_status status = SP_OK;
    for (sp_geometry_set set = 0; set <= SP_GEOMETRY_SORTED && status == SP_OK; set++) {
        sp_geometry source;
        status = sp_geometry_get(scene->pack, set, &source);
        if (status == SP_OK)
            status = sp_gl_geometry_upload(scene, set, &source);
    }
    return status;
}

static sp_status make_room_to_prepare(sp_gl_scene *scene)
{
    sp_gl_prepared_init(&scene->renderer->gl, &scene->prepared);
    scene->prepared.host = scene;
    scene->scratch_size = sp_cull_scratch_size(scene->pack);
    scene->scratch = sp_gl_allocate(scene->renderer, scene->scratch_size, 1);
    return scene->scratch ? SP_OK : SP_ERR_GRAPHICS;
}

static sp_status upload(sp_gl_scene *scene)
{
    /* Each may rely on those before it. */
    sp_status (*const steps[])(sp_gl_scene *) = {
        sp_gl_relighting_init,  sp_gl_sky_upload,         sp_gl_lighting_upload,
        sp_gl_materials_upload, sp_gl_reflections_upload, upload_sets,
        sp_gl_terrain_upload,   sp_gl_particles_upload,   sp_gl_masks_upload,
        sp_gl_shadows_upload,   sp_gl_fog_upload,         make_room_to_prepare,
    };
    sp_status status = sp_pack_get_info(scene->pack, &scene->info);
    for (size_t i = 0; i < sizeof steps / sizeof *steps && status == SP_OK; i++)
        status = steps[i](scene);
    return status;
}

sp_status sp_gl_scene_create(sp_gl_renderer *renderer, const sp_pack *pack, sp_gl_scene **scene)
{
    if (!scene)
        return SP_ERR_ARGUMENT;
    *scene = NULL;
    if (!renderer || !pack)
        return SP_ERR_ARGUMENT;
    sp_gl_scene *made = sp_gl_allocate(renderer, 1, sizeof *made);
    if (!made)
        return SP_ERR_GRAPHICS;
    made->renderer = renderer;
    made->older = renderer->newest_scene;
    renderer->newest_scene = made;
    made->serial = ++renderer->scene_changes;
    made->lighting.probe_revision = made->serial << 32;
    made->pack = pack;

    sp_gl_saved_state saved;
    sp_gl_save_state(&renderer->gl, &saved);
    sp_status status = upload(made);
    sp_gl_restore_state(&renderer->gl, &saved);

    if (status == SP_OK)
        *scene = made;
    else
        sp_gl_scene_destroy(made);
    return status;
}

void sp_gl_scene_destroy(sp_gl_scene *scene)
{
    if (!scene)
        return;
    sp_gl_scene **link = &scene->renderer->newest_scene;
    while (*link != scene)
        link = &(*link)->older;
    *link = scene->older;
    scene->renderer->scene_changes++;
    for (int set = 0; set < SP_GL_SET_COUNT; set++)
        sp_gl_geometry_free(&scene->renderer->gl, &scene->sets[set]);
    sp_gl_materials_free(scene);
    sp_gl_lighting_free(scene);
    sp_gl_reflections_free(scene);
    sp_gl_masks_free(scene);
    sp_gl_shadows_free(scene);
    sp_gl_sky_free(scene);
    sp_gl_fog_free(scene);
    sp_gl_particles_free(scene);
    sp_gl_terrain_free(scene);
    sp_gl_prepared_free(&scene->renderer->gl, &scene->prepared);
    free(scene->scratch);
    sp_gl_relighting_free(scene);
    free(scene);
}

void sp_gl_scene_set_progressive(sp_gl_scene *scene, sp_progressive *const *meshes)
{
    scene->progressive = meshes;
}

float sp_gl_scene_exposure(const sp_gl_scene *scene)
{
    return scene->lighting.exposure;
}

sp_gl_stats sp_gl_scene_stats(const sp_gl_scene *scene)
{
    return scene->prepared.stats;
}
