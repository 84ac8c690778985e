/* Probe light at each vertex, for meshes that are used once and do not move.
 *
 * Such a mesh may span a whole room, and its middle may be inside itself, so it cannot take the
 * light of one point as a moving object does. Its vertices get a stream of their own, with the
 * irradiance in front of each and behind it. Where each was looked up is kept, so that when
 * light is switched only those near a changed probe are looked up again. */
#include "runtime/gl/scene.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

/* Metres. Probes are looked up this far off a surface, which would otherwise hide them. */
#define NORMAL_OFFSET 0.01f
/* Metres. Neighbouring vertices within this distance share a look-up: probes are far coarser. */
#define SHARING_DISTANCE 0.05f
/* In spacings: a probe lights the cells around it, and may have been moved from their corner. */
#define PROBE_REACH 2

/* A vertex's front or back. */
struct sp_gl_vertex_side {
    sp_vec3 point, normal;
    uint32_t vertex, side;
};

/* ---- Listing the sides ---- */

typedef struct side_lister {
    sp_gl_scene *scene;
    sp_geometry_set set;
    const sp_geometry *geometry; /* with sound indices */
    sp_gl_vertex_light *light;
    bool *listed; /* for each vertex */
    bool lacks_memory;
    sp_transform transform;
    sp_vec3 last_points[2]; /* for each side */
} side_lister;

static void list_vertex(side_lister *job, size_t vertex, uint32_t side_count)
{
    const sp_geometry *geometry = job->geometry;
    sp_gl_vertex_light *light = job->light;
    if (job->listed[vertex] ||
        (geometry->light && geometry->light[vertex].mode != SP_LIT_BY_PROBES))
        return;
    job->listed[vertex] = true;
    if (!SP_GL_RESERVE(job->scene->renderer, light->sides, light->side_capacity,
                       (uint64_t)light->side_count + side_count)) {
        job->lacks_memory = true;
        return;
    }

    /* Two directions in the surface carry its normal through any transform. */
    const int16_t *packed = &geometry->normals[4 * vertex];
    sp_vec3 normal = sp_v3_normalize(sp_v3(packed[0], packed[1], packed[2]));
    sp_vec3 across = sp_v3_perpendicular(normal);
    normal = sp_v3_cross(sp_transform_vector(&job->transform, across),
                         sp_transform_vector(&job->transform, sp_v3_cross(normal, across)));
    normal = sp_v3_normalize(sp_v3_scale(normal, sp_transform_determinant(&job->transform)));
    sp_vec3 position =
        sp_transform_point(&job->transform, sp_v3_load(&geometry->positions[3 * vertex]));

    for (uint32_t side = 0; side < side_count; side++) {
        sp_vec3 point = sp_v3_add_scaled(position, normal, NORMAL_OFFSET);
        if (sp_v3_distance(point, job->last_points[side]) > SHARING_DISTANCE)
            job->last_points[side] = point;
        light->sides[light->side_count++] =
            (struct sp_gl_vertex_side){job->last_points[side], normal, (uint32_t)vertex, side};
        normal = sp_v3_negate(normal);
    }
}

static void list_chunk(side_lister *job, uint32_t instance, uint32_t chunk)
{
    const sp_pack *pack = job->scene->pack;
    sp_lod_span span;
    for (uint32_t level = 0; level < sp_lod_level_count(pack, instance, chunk); level++)
        for (uint32_t i = 0; sp_lod_span_get(pack, instance, chunk, level, i, &span) == SP_OK;
             i++) {
            uint64_t end = (uint64_t)span.first_triangle + span.triangle_count;
            if (span.geometry != job->set || end > job->geometry->triangle_count)
                continue;
            for (uint64_t corner = 3 * (uint64_t)span.first_triangle; corner < 3 * end; corner++)
                list_vertex(job, job->geometry->indices[corner],
                            span.traits.flags & SP_TRAIT_TWO_SIDED ? 2 : 1);
        }
}

/* Gives `light->values` room if any mesh is lit at its vertices. */
static sp_status list_sides(sp_gl_scene *scene, sp_geometry_set set, const sp_geometry *source,
                            sp_gl_vertex_light *light)
{
    side_lister job = {.scene = scene, .set = set, .geometry = source, .light = light};
    job.last_points[0] = job.last_points[1] = sp_v3_splat(FLT_MAX);
    for (uint32_t i = 0; i < scene->info.mesh_count && !job.lacks_memory; i++) {
        uint32_t sole = scene->lighting.meshes[i].sole_instance;
        sp_instance instance;
        sp_mesh mesh;
        if (sp_instance_get(scene->pack, sole, &instance) != SP_OK ||
            sp_mesh_get(scene->pack, i, &mesh) != SP_OK)
            continue;
        if (!job.listed) {
            job.listed = sp_gl_allocate(scene->renderer, source->vertex_count, sizeof *job.listed);
            light->values =
                sp_gl_allocate(scene->renderer, source->vertex_count, sizeof *light->values);
            job.lacks_memory = !job.listed || !light->values;
        }
        job.transform = instance.transform;
        for (uint32_t chunk = 0; chunk < mesh.chunk_count && !job.lacks_memory; chunk++)
            for (uint32_t at = mesh.first_chunk + chunk; at != SP_NONE;
                 at = sp_lod_parent(scene->pack, at))
                list_chunk(&job, sole, at);
    }
    free(job.listed);
    return job.lacks_memory ? SP_ERR_GRAPHICS : SP_OK;
}

/* ---- Lighting them ---- */

/* Looks up the sides within `box`, and uploads the vertices from the first to the last of them into
 * the bound buffer. */
static void light_sides(const sp_gl_scene *scene, sp_gl_vertex_light *light, sp_box box)
{
    sp_vec3 points[2] = {sp_v3_splat(FLT_MAX), sp_v3_splat(FLT_MAX)};
    sp_harmonics found[2] = {0};
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;
    for (uint32_t i = 0; i < light->side_count; i++) {
        const struct sp_gl_vertex_side *at = &light->sides[i];
        if (!sp_box_holds(box, at->point))
            continue;
        if (!sp_v3_equal(at->point, points[at->side]))
            sp_light_at_point(scene->pack, at->point, SP_NONE, &found[at->side]);
        points[at->side] = at->point;
        sp_harmonics_irradiance(&found[at->side], at->normal, light->values[at->vertex][at->side]);
        first = sp_min_u32(first, at->vertex);
        last = sp_max_u32(last, at->vertex);
    }
    if (first <= last)
        scene->renderer->gl.BufferSubData(
            GL_ARRAY_BUFFER, (GLintptr)(first * sizeof *light->values),
            (GLsizeiptr)((last - first + 1) * sizeof *light->values), light->values[first]);
}

/* Notes each probe's light, and gives a box around all that is lit by those that have changed. */
static sp_box note_probes(const sp_gl_scene *scene)
{
    sp_box changed = sp_box_empty();
    sp_probe probe;
    for (uint32_t i = 0; sp_probe_get(scene->pack, i, &probe) == SP_OK; i++) {
        sp_vec3 mean = sp_v3_load(probe.light.terms[0]);
        if (sp_v3_equal(mean, scene->relighting.probe_means[i]))
            continue;
        scene->relighting.probe_means[i] = mean;
        sp_vec3 reach = sp_v3_splat(PROBE_REACH * probe.spacing);
        changed = sp_box_union(
            changed, (sp_box){sp_v3_sub(probe.position, reach), sp_v3_add(probe.position, reach)});
    }
    return changed;
}

sp_status sp_gl_upload_vertex_light(sp_gl_scene *scene, sp_geometry_set set,
                                    const sp_geometry *source)
{
    /* Nothing says which mesh a sorted triangle came from. */
    if (set == SP_GEOMETRY_SORTED)
        return SP_OK;
    sp_gl_geometry *geometry = &scene->sets[set];
    sp_gl_vertex_light *light = &scene->relighting.vertex_lights[set];
    sp_status status = list_sides(scene, set, source, light);
    if (status != SP_OK || !light->values)
        return status;
    if (!scene->relighting.probe_means) {
        scene->relighting.probe_means =
            sp_gl_allocate(scene->renderer, sp_probe_count(scene->pack), sizeof(sp_vec3));
        if (!scene->relighting.probe_means)
            return SP_ERR_GRAPHICS;
        note_probes(scene);
    }

    const GladGLContext *gl = &scene->renderer->gl;
    geometry->buffers[SP_GL_PROBE_FRONT] = sp_gl_make_buffer(
        gl, GL_ARRAY_BUFFER, light->values, source->vertex_count * sizeof *light->values);
    light_sides(scene, light, (sp_box){sp_v3_splat(-FLT_MAX), sp_v3_splat(FLT_MAX)});
    for (GLuint side = 0; side < 2; side++)
        sp_gl_describe_attribute(gl, SP_GL_PROBE_FRONT + side, 3, GL_FLOAT, false,
                                 sizeof *light->values, side * sizeof light->values[0][0]);
    geometry->features |= SP_GL_HAS(VERTEX_PROBES);
    return SP_OK;
}

void sp_gl_vertex_light_relight(sp_gl_scene *scene)
{
    if (!scene->relighting.probe_means)
        return;
    sp_box changed = note_probes(scene);
    for (int set = 0; set < SP_GEOMETRY_SORTED; set++) {
        scene->renderer->gl.BindBuffer(GL_ARRAY_BUFFER,
                                       scene->sets[set].buffers[SP_GL_PROBE_FRONT]);
        light_sides(scene, &scene->relighting.vertex_lights[set], changed);
    }
}
