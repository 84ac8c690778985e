/* Culls a view and puts its instances where the vertex shader can fetch them.
 *
 * OpenGL 3.3 has no base instance, so the records go into a buffer texture that the shader indexes
 * with a uniform plus gl_InstanceID. */
#include "runtime/gl/world.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

/* As shaders/vertex.glsl reads it. */
typedef struct record {
    sp_transform transform;
    float region_scale, region_offset[2];
    float region_page; /* negative if the instance has no region */
    float fade;
    float harmonics; /* their first texel */
    float grid;      /* its first texel, or 0 */
    float receiver;  /* an sp_gl_receiver */
    float choice[2]; /* of what it reflects */
    float spare[2];
} record;
_Static_assert(sizeof(record) == SP_GL_RECORD_TEXELS * sizeof(sp_gl_texel), "whole texels");

void sp_gl_prepared_init(const GladGLContext *gl, sp_gl_prepared *prepared)
{
    sp_gl_texel_buffer_init(gl, &prepared->instances);
    gl->GenBuffers(1, &prepared->index_buffer);
}

void sp_gl_prepared_free(const GladGLContext *gl, sp_gl_prepared *prepared)
{
    sp_gl_texel_buffer_free(gl, &prepared->instances);
    gl->DeleteBuffers(1, &prepared->index_buffer);
    free(prepared->indices);
    free(prepared->spare.batches);
    free(prepared->spare.ranges);
    free(prepared->list.batches);
    free(prepared->list.ranges);
    free(prepared->list.instances);
    free(prepared->patches.items);
    free(prepared->texels);
    free(prepared->features);
    free(prepared->sorted);
}

sp_status sp_gl_cull(sp_gl_scene *scene, const sp_state *state, const sp_view *view,
                     const sp_cull_options *options, sp_draw_list *list)
{
    sp_gl_renderer *renderer = scene->renderer;
    sp_status status =
        sp_cull(scene->pack, state, view, options, scene->scratch, scene->scratch_size, list);
    if (status != SP_ERR_FULL)
        return status;
    if (!SP_GL_RESERVE(renderer, list->batches, list->batch_capacity, list->batch_count) ||
        !SP_GL_RESERVE(renderer, list->ranges, list->range_capacity, list->range_count) ||
        !SP_GL_RESERVE(renderer, list->instances, list->instance_capacity, list->instance_count))
        return SP_ERR_GRAPHICS;
    return sp_cull(scene->pack, state, view, options, scene->scratch, scene->scratch_size, list);
}

bool sp_gl_batch_fits(const sp_gl_scene *scene, const sp_draw_list *list, const sp_batch *batch)
{
    if (batch->geometry >= SP_GL_SET_COUNT || batch->material >= scene->materials.count)
        return false;
    for (uint32_t i = 0; i < batch->range_count; i++) {
        sp_draw_range range = list->ranges[batch->first_range + i];
        if ((uint64_t)range.first_triangle + range.triangle_count >
            scene->sets[batch->geometry].triangle_count)
            return false;
    }
    return true;
}

struct sp_gl_sorted_instance {
    float distance;
    uint32_t index; /* in the list, which breaks ties */
    sp_draw_instance drawn;
};

static int nearer_first(const void *a, const void *b)
{
    const sp_gl_sorted_instance *first = a;
    const sp_gl_sorted_instance *second = b;
    if (first->distance != second->distance)
        return first->distance < second->distance ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

/* Drawn from near to far, what is hidden fails the depth test before it is shaded. Solid batches
 * that share instances share all of them, so each run is sorted once: until the records are
 * written, its first instance's features say whether it has been. */
static bool sort_instances(sp_gl_renderer *renderer, sp_gl_prepared *prepared, sp_vec3 eye)
{
    const sp_draw_list *list = &prepared->list;
    memset(prepared->features, 0, list->instance_count * sizeof *prepared->features);
    for (const sp_batch *batch = list->batches; batch < list->batches + list->first_blended;
         batch++) {
        uint32_t count = batch->instance_count;
        if (count < 2 || prepared->features[batch->first_instance])
            continue;
        if (!SP_GL_RESERVE(renderer, prepared->sorted, prepared->sorted_capacity, count))
            return false;
        sp_draw_instance *run = &list->instances[batch->first_instance];
        for (uint32_t i = 0; i < count; i++) {
            float distance = sp_v3_distance(sp_transform_column(&run[i].transform, 3), eye);
            prepared->sorted[i] = (sp_gl_sorted_instance){sp_min(distance, FLT_MAX), i, run[i]};
        }
        qsort(prepared->sorted, count, sizeof *prepared->sorted, nearer_first);
        for (uint32_t i = 0; i < count; i++)
            run[i] = prepared->sorted[i].drawn;
        prepared->features[batch->first_instance] = 1;
    }
    return true;
}

/* Writes record `index`, and any probe light from `*texel_count` on. A grid adds to `*max_texels`,
 * the room that the frame needs. */
static void write_record(sp_gl_scene *scene, sp_vec3 eye, const sp_draw_instance *drawn,
                         uint32_t index, uint32_t *texel_count, uint64_t *max_texels)
{
    sp_gl_prepared *prepared = &scene->prepared;
    sp_light_region region;
    if (!scene->lighting.lightmap ||
        (prepared->props_of && !sp_gl_prop_keeps_lightmap(prepared->props_of, drawn->placement)) ||
        sp_light_region_get(scene->pack, drawn->instance, &region) != SP_OK)
        region = (sp_light_region){.page = SP_NONE};

    record made = {.transform = drawn->transform,
                   .region_scale = region.scale,
                   .region_offset = {region.offset[0], region.offset[1]},
                   .region_page = region.page == SP_NONE ? -1 : (float)region.page,
                   .fade = drawn->fade};
    sp_gl_features features = drawn->fade < 1 ? SP_GL_HAS(FADE) : 0;
    if (region.page != SP_NONE)
        features |= SP_GL_HAS(LIGHTMAP) | SP_GL_HAS(VERTEX_LIGHTMAP);

    const sp_gl_probe_light *light =
        prepared->props_of ? sp_gl_prop_light(prepared->props_of, drawn, &region, &features)
                           : sp_gl_probe_light_of(scene, eye, drawn, &region, &features);
    if (light) {
        made.harmonics = (float)*texel_count;
        made.receiver = (float)light->receiver;
        memcpy(&prepared->texels[*texel_count], &light->light,
               SP_GL_HARMONICS_TEXELS * sizeof(sp_gl_texel));
        *texel_count += SP_GL_HARMONICS_TEXELS;
    }
    if (light && light->grid_count > 0 &&
        SP_GL_RESERVE(scene->renderer, prepared->texels, prepared->texel_capacity,
                      *max_texels + light->grid_count)) {
        made.grid = (float)*texel_count;
        memcpy(&prepared->texels[*texel_count], light->grid,
               light->grid_count * sizeof(sp_gl_texel));
        *texel_count += light->grid_count;
        *max_texels += light->grid_count;
    }
    sp_gl_choice choice = sp_gl_instance_reflections(scene, drawn);
    made.choice[0] = choice.halves[0];
    made.choice[1] = choice.halves[1];
    features |= drawn->instance == 0 ? SP_GL_HAS(VERTEX_CHOICES) : 0;
    memcpy(&prepared->texels[index * SP_GL_RECORD_TEXELS], &made, sizeof made);
    prepared->features[index] = features;
}

static sp_status upload_instances(sp_gl_scene *scene, sp_vec3 eye)
{
    sp_gl_renderer *renderer = scene->renderer;
    sp_gl_prepared *prepared = &scene->prepared;
    uint32_t listed = prepared->list.instance_count;
    uint32_t count = listed + (prepared->patches.count > 0);
    uint64_t max_texels = (uint64_t)count * (SP_GL_RECORD_TEXELS + SP_GL_HARMONICS_TEXELS) +
                          (uint64_t)prepared->patches.count * SP_GL_PATCH_TEXELS;
    if (count == 0)
        return SP_OK;
    if (!SP_GL_RESERVE(renderer, prepared->texels, prepared->texel_capacity, max_texels) ||
        !SP_GL_RESERVE(renderer, prepared->features, prepared->feature_capacity, count))
        return SP_ERR_GRAPHICS;

    if (!sort_instances(renderer, prepared, eye))
        return SP_ERR_GRAPHICS;
    uint32_t texel_count = count * SP_GL_RECORD_TEXELS;
    for (uint32_t i = 0; i < listed; i++)
        write_record(scene, eye, &prepared->list.instances[i], i, &texel_count, &max_texels);
    if (count > listed) {
        sp_draw_instance terrain = sp_gl_terrain_instance(&scene->terrain);
        write_record(scene, eye, &terrain, listed, &texel_count, &max_texels);
        sp_gl_terrain_write_patches(&prepared->patches, listed, prepared->texels, &texel_count);
    }

    return sp_gl_texel_buffer_fill(renderer, &prepared->instances, prepared->texels,
                                   texel_count * sizeof(sp_gl_texel));
}

sp_status sp_gl_finish_preparing(sp_gl_scene *scene, sp_status status, sp_vec3 eye,
                                 const sp_cull_options *options, sp_progressive *const *meshes)
{
    sp_gl_prepared *prepared = &scene->prepared;
    sp_draw_list *list = &prepared->list;
    prepared->stats = (sp_gl_stats){0};
    for (uint32_t i = 0; i < list->batch_count && status == SP_OK; i++)
        if (!sp_gl_batch_fits(scene, list, &list->batches[i]))
            status = SP_ERR_CORRUPT;
    if (status == SP_OK && meshes)
        status = sp_gl_swap_in_progressive(scene, meshes);
    if (status == SP_OK)
        status = upload_instances(scene, eye);
    if (status != SP_OK) {
        list->batch_count = 0;
        list->first_blended = 0;
        prepared->patches.count = 0;
        return status;
    }

    prepared->clip_plane_count =
        options ? sp_min_u32(options->clip_plane_count, SP_MAX_CLIP_PLANES) : 0;
    for (uint32_t i = 0; i < prepared->clip_plane_count; i++)
        prepared->clip_planes[i] = options->clip_planes[i];
    prepared->stats = (sp_gl_stats){.culled = list->counts,
                                    .triangles = list->counts.drawn +
                                                 sp_gl_terrain_triangle_count(&prepared->patches),
                                    .batches = list->batch_count};
    return SP_OK;
}

sp_status sp_gl_prepare_light(sp_gl_scene *scene, const sp_state *state, const sp_view *view,
                              const sp_cull_options *options)
{
    sp_gl_choose_lamps(scene, state, view->eye);
    return sp_gl_shadows_prepare(scene, state, view, options);
}

static sp_status prepare(sp_gl_scene *scene, const sp_state *state, const sp_view *view,
                         const sp_cull_options *options, sp_progressive *const *meshes)
{
    if (!scene || !view)
        return SP_ERR_ARGUMENT;
    scene->prepared.state = state;
    scene->guests = (sp_gl_guests){0};
    sp_status status = sp_gl_relight(scene, state);
    if (status == SP_OK)
        status = sp_gl_cull(scene, state, view, options, &scene->prepared.list);
    if (status == SP_OK)
        status = sp_gl_terrain_select(scene, view, options);
    if (status == SP_OK)
        status = sp_gl_prepare_light(scene, state, view, options);
    return sp_gl_finish_preparing(scene, status, view->eye, options, meshes);
}

sp_status sp_gl_prepare(sp_gl_scene *scene, const sp_state *state, const sp_view *view,
                        const sp_cull_options *options)
{
    return prepare(scene, state, view, options, NULL);
}

sp_status sp_gl_prepare_progressive(sp_gl_scene *scene, const sp_state *state, const sp_view *view,
                                    const sp_cull_options *options, sp_progressive *const *meshes)
{
    return meshes ? prepare(scene, state, view, options, meshes) : SP_ERR_ARGUMENT;
}
