/* Probe light at each vertex, for meshes that are used once and do not move.
 *
 * Such a mesh may span a whole room, and its middle may be inside itself, so it cannot take the
 * light of one point as a moving object does. Its vertices get a stream of their own, with the
 * irradiance in front of each and behind it. */
#include "runtime/gl/scene.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

/* Metres. Probes are looked up this far off a surface, which would otherwise hide them. */
#define NORMAL_OFFSET 0.01f
/* Metres. Neighbouring vertices within this distance share a look-up: probes are far coarser. */
#define SHARING_DISTANCE 0.05f

typedef struct vertex_light {
    float sides[2][3];
    bool done;
} vertex_light;

typedef struct vertex_lighter {
    const sp_pack *pack;
    sp_geometry_set set;
    const sp_geometry *geometry; /* with sound indices */
    vertex_light *lights;
    sp_transform transform;
    struct {
        sp_vec3 point;
        sp_harmonics light;
    } last[2]; /* for each side */
} vertex_lighter;

static void light_vertex(vertex_lighter *job, size_t vertex, int side_count)
{
    const sp_geometry *geometry = job->geometry;
    vertex_light *stored = &job->lights[vertex];
    if (stored->done || (geometry->light && geometry->light[vertex].mode != SP_LIT_BY_PROBES))
        return;
    stored->done = true;

    /* Two directions in the surface carry its normal through any transform. */
    const int16_t *packed = &geometry->normals[4 * vertex];
    sp_vec3 normal = sp_v3_normalize(sp_v3(packed[0], packed[1], packed[2]));
    sp_vec3 across = sp_v3_perpendicular(normal);
    normal = sp_v3_cross(sp_transform_vector(&job->transform, across),
                         sp_transform_vector(&job->transform, sp_v3_cross(normal, across)));
    normal = sp_v3_normalize(sp_v3_scale(normal, sp_transform_determinant(&job->transform)));
    sp_vec3 position =
        sp_transform_point(&job->transform, sp_v3_load(&geometry->positions[3 * vertex]));

    for (int side = 0; side < side_count; side++) {
        sp_vec3 point = sp_v3_add_scaled(position, normal, NORMAL_OFFSET);
        if (sp_v3_distance(point, job->last[side].point) > SHARING_DISTANCE &&
            sp_light_at_point(job->pack, point, SP_NONE, &job->last[side].light) == SP_OK)
            job->last[side].point = point;
        sp_harmonics_irradiance(&job->last[side].light, normal, stored->sides[side]);
        normal = sp_v3_negate(normal);
    }
}

static void light_chunk(vertex_lighter *job, uint32_t instance, uint32_t chunk)
{
    sp_lod_span span;
    for (uint32_t level = 0; level < sp_lod_level_count(job->pack, instance, chunk); level++)
        for (uint32_t i = 0; sp_lod_span_get(job->pack, instance, chunk, level, i, &span) == SP_OK;
             i++) {
            uint64_t end = (uint64_t)span.first_triangle + span.triangle_count;
            if (span.geometry != job->set || end > job->geometry->triangle_count)
                continue;
            for (uint64_t corner = 3 * (uint64_t)span.first_triangle; corner < 3 * end; corner++)
                light_vertex(job, job->geometry->indices[corner],
                             span.traits.flags & SP_TRAIT_TWO_SIDED ? 2 : 1);
        }
}

sp_status sp_gl_upload_vertex_light(sp_gl_scene *scene, sp_geometry_set set,
                                    const sp_geometry *source)
{
    /* Nothing says which mesh a sorted triangle came from. */
    if (set == SP_GEOMETRY_SORTED)
        return SP_OK;
    vertex_lighter job = {.pack = scene->pack, .set = set, .geometry = source};
    job.last[0].point = job.last[1].point = sp_v3_splat(FLT_MAX);
    for (uint32_t i = 0; i < scene->info.mesh_count; i++) {
        uint32_t sole = scene->lighting.meshes[i].sole_instance;
        sp_instance instance;
        sp_mesh mesh;
        if (sp_instance_get(scene->pack, sole, &instance) != SP_OK ||
            sp_mesh_get(scene->pack, i, &mesh) != SP_OK)
            continue;
        if (!job.lights)
            job.lights = sp_gl_allocate(scene->renderer, source->vertex_count, sizeof *job.lights);
        if (!job.lights)
            return SP_ERR_GRAPHICS;
        job.transform = instance.transform;
        for (uint32_t chunk = 0; chunk < mesh.chunk_count; chunk++)
            light_chunk(&job, sole, mesh.first_chunk + chunk);
    }
    if (!job.lights)
        return SP_OK;

    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_geometry *geometry = &scene->sets[set];
    geometry->buffers[SP_GL_PROBE_FRONT] = sp_gl_make_buffer(
        gl, GL_ARRAY_BUFFER, job.lights, source->vertex_count * sizeof *job.lights);
    for (GLuint side = 0; side < 2; side++)
        sp_gl_describe_attribute(gl, SP_GL_PROBE_FRONT + side, 3, GL_FLOAT, false,
                                 sizeof *job.lights, side * sizeof job.lights->sides[0]);
    geometry->features |= SP_GL_HAS(VERTEX_PROBES);
    free(job.lights);
    return SP_OK;
}
