/* Chooses, by casting rays, what is reflected where the pack does not say. */
#include "runtime/gl/world.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

/* Metres. A vertex looks from this far off its surface, and shares the answer with the next
 * vertices that are this near and whose normals have this cosine with its own. */
#define LOOKOUT_HEIGHT 0.01f
#define SHARING_DISTANCE 0.1f
#define SHARING_COSINE 0.8f
/* Less sky than the first share is a window, which has no place in a reflection without parallax.
 * More than the second is the open air. */
#define LEAST_OPENNESS 0.25f
#define FULL_OPENNESS 0.75f

/* Of eight directions above the horizon or below it, among those in front of `normal`. */
static uint16_t sky_in_sight(const sp_pack *pack, sp_vec3 point, sp_vec3 normal, float up,
                             uint32_t skip_instance)
{
    static const sp_vec3 directions[] = {
        {0.87f, 0.4f, 0.29f}, {-0.29f, 0.4f, 0.87f}, {-0.87f, 0.4f, -0.29f}, {0.29f, 0.4f, -0.87f},
        {0.25f, 0.83f, 0.5f}, {-0.5f, 0.83f, 0.25f}, {-0.25f, 0.83f, -0.5f}, {0.5f, 0.83f, -0.25f}};
    sp_query_options solids = sp_query_defaults();
    solids.flags = SP_QUERY_BRIEF;
    solids.traits = SP_TRAIT_SHADOW;
    solids.skip_traits = SP_TRAIT_BLENDED;
    solids.skip_instance = skip_instance;
    float tried = 0;
    float open = 0;
    for (size_t i = 0; i < sizeof directions / sizeof *directions; i++) {
        sp_ray ray = {point, sp_v3_scale(directions[i], up), INFINITY, 0};
        sp_hit hit;
        if (sp_v3_dot(ray.direction, normal) < 0 || sp_raycast(pack, &ray, &solids, &hit) != SP_OK)
            continue;
        tried++;
        open += hit.triangle == SP_NONE || hit.traits & SP_TRAIT_SKY ? 1 : 0;
    }
    float share = (open / sp_max(tried, 1) - LEAST_OPENNESS) / (FULL_OPENNESS - LEAST_OPENNESS);
    return (uint16_t)(sp_clamp(share, 0, 1) * UINT16_MAX);
}

sp_gl_choice sp_gl_choose_reflections(const sp_gl_scene *scene, sp_vec3 point, sp_vec3 normal,
                                      uint32_t skip_instance)
{
    sp_gl_choice choice = {{UINT16_MAX, UINT16_MAX}};
    if (scene->reflections.probes) {
        sp_reflection_set set;
        sp_reflection_set_at(scene->pack, point, skip_instance, &set);
        memcpy(&choice, &set, sizeof choice);
    } else if (scene->lighting.baked) { /* otherwise the sky lights everything, walls or not */
        choice.halves[0] = sky_in_sight(scene->pack, point, normal, 1, skip_instance);
        choice.halves[1] = sky_in_sight(scene->pack, point, normal, -1, skip_instance);
    }
    return choice;
}

sp_gl_choice sp_gl_instance_reflections(sp_gl_scene *scene, const sp_draw_instance *drawn)
{
    const sp_gl_scene *host = scene->prepared.host;
    const uint16_t nothing = host->reflections.probes || !host->lighting.baked ? UINT16_MAX : 0;
    sp_instance instance;
    sp_mesh mesh;
    /* The middle of a level's merged geometry is nowhere in particular. */
    sp_gl_world *world = scene->prepared.props_of;
    if ((drawn->instance == 0 && !world) ||
        sp_instance_get(scene->pack, drawn->instance, &instance) != SP_OK ||
        sp_mesh_get(scene->pack, instance.mesh, &mesh) != SP_OK ||
        !scene->reflections.glossy_meshes[instance.mesh])
        return (sp_gl_choice){{nothing, nothing}};
    sp_gl_prop_instance *prop = world ? sp_gl_prop_instance_of(world, drawn) : NULL;
    sp_gl_kept_choice *kept = prop ? &prop->choice : &scene->reflections.choices[drawn->instance];
    sp_vec3 point = sp_transform_point(&drawn->transform, sp_box_center(mesh.bounds));
    uint32_t itself = world ? SP_NONE : drawn->instance;
    if (kept->host != host || !sp_v3_equal(kept->point, point))
        *kept = (sp_gl_kept_choice){sp_gl_choose_reflections(host, point, sp_v3_splat(0), itself),
                                    point, host};
    return kept->choice;
}

/* ---- At each vertex of the merged geometry ---- */

typedef struct vertex_chooser {
    const sp_gl_scene *scene;
    const sp_geometry *geometry; /* with sound indices */
    sp_gl_choice (*choices)[2];  /* for each vertex, its front's and its back's */
    bool *done;
    bool any;
    struct {
        sp_vec3 point, normal;
        sp_gl_choice choice;
    } last[2];
} vertex_chooser;

static void choose_at_vertex(vertex_chooser *job, size_t vertex, int side_count)
{
    const sp_geometry *geometry = job->geometry;
    bool has_texel = geometry->light && geometry->light[vertex].mode != SP_LIT_BY_PROBES;
    if (job->done[vertex] || (has_texel && job->scene->reflections.sets))
        return;
    job->done[vertex] = job->any = true;
    const int16_t *packed = &geometry->normals[4 * vertex];
    sp_vec3 normal = sp_v3_normalize(sp_v3(packed[0], packed[1], packed[2]));
    for (int side = 0; side < side_count; side++) {
        sp_vec3 point =
            sp_v3_add_scaled(sp_v3_load(&geometry->positions[3 * vertex]), normal, LOOKOUT_HEIGHT);
        if (sp_v3_distance(point, job->last[side].point) > SHARING_DISTANCE ||
            sp_v3_dot(normal, job->last[side].normal) < SHARING_COSINE) {
            job->last[side].point = point;
            job->last[side].normal = normal;
            job->last[side].choice = sp_gl_choose_reflections(job->scene, point, normal, SP_NONE);
        }
        job->choices[vertex][side] = job->last[side].choice;
        normal = sp_v3_negate(normal);
    }
}

static void choose_in_chunk(vertex_chooser *job, sp_geometry_set set, uint32_t chunk)
{
    const sp_pack *pack = job->scene->pack;
    sp_lod_span span;
    for (uint32_t level = 0; level < sp_lod_level_count(pack, 0, chunk); level++)
        for (uint32_t i = 0; sp_lod_span_get(pack, 0, chunk, level, i, &span) == SP_OK; i++) {
            uint64_t end = (uint64_t)span.first_triangle + span.triangle_count;
            if (span.geometry != set || end > job->geometry->triangle_count ||
                !sp_gl_reflects(job->scene, &span.traits))
                continue;
            for (uint64_t corner = 3 * (uint64_t)span.first_triangle; corner < 3 * end; corner++)
                choose_at_vertex(job, job->geometry->indices[corner],
                                 span.traits.flags & SP_TRAIT_TWO_SIDED ? 2 : 1);
        }
}

static void choose_at_vertices(vertex_chooser *job, sp_geometry_set set)
{
    sp_mesh merged;
    sp_mesh_get(job->scene->pack, 0, &merged);
    /* Nothing says which mesh a sorted triangle came from. The others' answers are never read. */
    if (set == SP_GEOMETRY_SORTED)
        for (size_t i = 0; merged.traits & SP_TRAIT_BLENDED && i < job->geometry->vertex_count; i++)
            choose_at_vertex(job, i, 2);
    else
        for (uint32_t i = 0; i < merged.chunk_count; i++)
            for (uint32_t at = merged.first_chunk + i; at != SP_NONE;
                 at = sp_lod_parent(job->scene->pack, at))
                choose_in_chunk(job, set, at);
}

sp_status sp_gl_upload_vertex_reflections(sp_gl_scene *scene, sp_geometry_set set,
                                          const sp_geometry *source)
{
    bool has_source = scene->reflections.probes || scene->sky.source.side > 0;
    if (!has_source || !scene->lighting.baked || scene->info.mesh_count == 0 ||
        !scene->reflections.glossy_meshes[0])
        return SP_OK;
    vertex_chooser job = {
        .scene = scene,
        .geometry = source,
        .choices = sp_gl_allocate(scene->renderer, source->vertex_count, sizeof *job.choices),
        .done = sp_gl_allocate(scene->renderer, source->vertex_count, sizeof *job.done)};
    sp_status status = job.choices && job.done ? SP_OK : SP_ERR_GRAPHICS;
    if (status == SP_OK)
        choose_at_vertices(&job, set);
    if (job.any) {
        const GladGLContext *gl = &scene->renderer->gl;
        sp_gl_geometry *geometry = &scene->sets[set];
        geometry->buffers[SP_GL_CHOICES] = sp_gl_make_buffer(
            gl, GL_ARRAY_BUFFER, job.choices, source->vertex_count * sizeof *job.choices);
        sp_gl_describe_attribute(gl, SP_GL_CHOICES, 4, GL_UNSIGNED_SHORT, false,
                                 sizeof *job.choices, 0);
        geometry->features |= SP_GL_HAS(VERTEX_CHOICES);
    }
    free(job.choices);
    free(job.done);
    return status;
}
