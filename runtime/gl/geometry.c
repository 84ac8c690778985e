/* Uploads one set of vertex and index streams, straight from the mapping.
 *
 * One thing is computed here. Merged geometry that is lit by probes may span the whole level, so
 * it cannot take the light of a single point as an instance does; its vertices get a stream of
 * their own, with the irradiance in front of each and behind it. */
#include "runtime/gl/scene.h"

#include "runtime/core/vec.h"

#include <stdlib.h>

/* Metres. Probes are looked up this far off a surface, which would otherwise hide them. */
#define LIFT 0.01f
/* Metres. Neighbouring vertices within this distance share a look-up: probes are far coarser. */
#define SHARING_DISTANCE 0.05f

typedef struct stored_light {
    float sides[2][3];
} stored_light;

static bool indices_fit(const sp_geometry *source)
{
    uint32_t largest = 0;
    for (size_t i = 0; i < (size_t)source->triangle_count * 3; i++)
        largest = sp_max_u32(largest, source->indices[i]);
    return largest < source->vertex_count;
}

/* Points an attribute into the buffer that is bound. */
static void describe(const GladGLContext *gl, GLuint attribute, GLint parts, GLenum type,
                     bool normalised, size_t stride, size_t offset)
{
    gl->EnableVertexAttribArray(attribute);
    gl->VertexAttribPointer(attribute, parts, type, normalised, (GLsizei)stride,
                            sp_gl_offset(offset));
}

static void upload_streams(const GladGLContext *gl, const sp_geometry *source,
                           sp_gl_geometry *geometry)
{
    const struct {
        const void *data;
        GLint parts;
        GLenum type;
        size_t stride;
    } streams[] = {
        [SP_GL_POSITION] = {source->positions, 3, GL_FLOAT, 3 * sizeof(float)},
        [SP_GL_NORMAL] = {source->normals, 4, GL_SHORT, 4 * sizeof(int16_t)},
        [SP_GL_TANGENT] = {source->tangents, 4, GL_SHORT, 4 * sizeof(int16_t)},
        [SP_GL_UV0] = {source->uvs[0], 2, GL_FLOAT, 2 * sizeof(float)},
        [SP_GL_UV1] = {source->uvs[1], 2, GL_FLOAT, 2 * sizeof(float)},
        [SP_GL_COLOR] = {source->colors, 4, GL_UNSIGNED_SHORT, 4 * sizeof(uint16_t)},
        [SP_GL_TEXEL] = {source->light, 2, GL_FLOAT, sizeof(sp_light_vertex)},
    };
    for (GLuint i = 0; i <= SP_GL_TEXEL; i++) {
        if (!streams[i].data)
            continue;
        geometry->buffers[i] = sp_gl_make_buffer(gl, GL_ARRAY_BUFFER, streams[i].data,
                                                 source->vertex_count * streams[i].stride);
        describe(gl, i, streams[i].parts, streams[i].type, streams[i].type != GL_FLOAT,
                 streams[i].stride, 0);
    }
    if (source->light) {
        describe(gl, SP_GL_BACK_SHIFT, 2, GL_SHORT, false, sizeof(sp_light_vertex),
                 offsetof(sp_light_vertex, back_shift));
        describe(gl, SP_GL_PAGES, 4, GL_UNSIGNED_BYTE, false, sizeof(sp_light_vertex),
                 offsetof(sp_light_vertex, page));
    }
}

static bool lit_by_probes(const sp_geometry *source, uint32_t vertex)
{
    return !source->light || source->light[vertex].mode == SP_LIT_BY_PROBES;
}

/* The vertices, from the first, that may be merged geometry. Only level 0 says which are. */
static uint32_t merged_vertex_count(const sp_pack *pack, const sp_geometry *source)
{
    sp_geometry base;
    sp_mesh merged;
    sp_chunk last;
    if (sp_mesh_get(pack, 0, &merged) != SP_OK || merged.chunk_count == 0 ||
        sp_chunk_get(pack, merged.first_chunk + merged.chunk_count - 1, &last) != SP_OK)
        return 0;
    if (sp_geometry_get(pack, SP_GEOMETRY_BASE, &base) == SP_OK &&
        base.positions == source->positions)
        return sp_min_u32(last.first_vertex + last.vertex_count, source->vertex_count);
    return source->vertex_count;
}

static void light_vertices(const sp_pack *pack, const sp_geometry *source, uint32_t count, int side,
                           stored_light *lights)
{
    sp_harmonics light = {0};
    sp_vec3 looked_up = sp_v3_splat(FLT_MAX);
    for (size_t i = 0; i < count; i++) {
        if (!lit_by_probes(source, (uint32_t)i))
            continue;
        const int16_t *packed = &source->normals[4 * i];
        sp_vec3 normal = sp_v3_normalize(sp_v3(packed[0], packed[1], packed[2]));
        normal = side == 0 ? normal : sp_v3_negate(normal);
        sp_vec3 point = sp_v3_add_scaled(sp_v3_load(&source->positions[3 * i]), normal, LIFT);
        if (sp_v3_distance(point, looked_up) > SHARING_DISTANCE &&
            sp_light_at_point(pack, point, SP_NONE, &light) == SP_OK)
            looked_up = point;
        sp_harmonics_irradiance(&light, normal, lights[i].sides[side]);
    }
}

static sp_status store_probe_light(sp_gl_scene *scene, const sp_geometry *source,
                                   sp_gl_geometry *geometry)
{
    sp_mesh merged;
    if (sp_probe_count(scene->pack) == 0 || !scene->lighting.mesh_uses_probes[0] ||
        sp_mesh_get(scene->pack, 0, &merged) != SP_OK)
        return SP_OK;
    stored_light *lights = sp_gl_allocate(scene->renderer, source->vertex_count, sizeof *lights);
    if (!lights)
        return SP_ERR_GRAPHICS;
    uint32_t count = merged_vertex_count(scene->pack, source);
    light_vertices(scene->pack, source, count, 0, lights);
    if (merged.flags & SP_TRAIT_TWO_SIDED)
        light_vertices(scene->pack, source, count, 1, lights);

    const GladGLContext *gl = &scene->renderer->gl;
    geometry->buffers[SP_GL_STORED_FRONT] =
        sp_gl_make_buffer(gl, GL_ARRAY_BUFFER, lights, source->vertex_count * sizeof *lights);
    describe(gl, SP_GL_STORED_FRONT, 3, GL_FLOAT, false, sizeof *lights, 0);
    describe(gl, SP_GL_STORED_BACK, 3, GL_FLOAT, false, sizeof *lights, sizeof lights->sides[0]);
    geometry->features |= SP_GL_HAS_STORED_LIGHT;
    free(lights);
    return SP_OK;
}

static uint32_t features_served(const sp_geometry *source)
{
    uint32_t features = (source->colors ? SP_GL_HAS_VERTEX_COLOR : 0u) |
                        (source->tangents ? SP_GL_HAS_NORMAL_MAP : 0u);
    for (uint32_t i = 0; source->light && i < source->vertex_count; i++) {
        if (source->light[i].mode == SP_LIT_BY_TEXEL)
            features |= SP_GL_HAS_TEXEL_LIGHT;
        else if (source->light[i].mode == SP_LIT_BY_VERTEX)
            features |= SP_GL_HAS_CORNER_LIGHT;
    }
    return features;
}

sp_status sp_gl_geometry_upload(sp_gl_scene *scene, const sp_geometry *source,
                                sp_gl_geometry *geometry)
{
    if (source->vertex_count == 0)
        return source->triangle_count == 0 ? SP_OK : SP_ERR_CORRUPT;
    if (!source->positions || !source->normals || !indices_fit(source))
        return SP_ERR_CORRUPT;
    if (source->triangle_count > INT32_MAX / 3)
        return sp_gl_fail(scene->renderer, "the pack has more indices than OpenGL can count");

    const GladGLContext *gl = &scene->renderer->gl;
    gl->GenVertexArrays(1, &geometry->vertex_array);
    gl->BindVertexArray(geometry->vertex_array);
    geometry->indices = sp_gl_make_buffer(gl, GL_ELEMENT_ARRAY_BUFFER, source->indices,
                                          (size_t)source->triangle_count * 3 * sizeof(uint32_t));
    upload_streams(gl, source, geometry);
    geometry->triangle_count = source->triangle_count;
    geometry->vertex_count = source->vertex_count;
    geometry->features = features_served(source);
    return store_probe_light(scene, source, geometry);
}

void sp_gl_geometry_free(const GladGLContext *gl, sp_gl_geometry *geometry)
{
    gl->DeleteVertexArrays(1, &geometry->vertex_array);
    gl->DeleteBuffers(1, &geometry->indices);
    gl->DeleteBuffers(SP_GL_ATTRIBUTE_COUNT, geometry->buffers);
    *geometry = (sp_gl_geometry){0};
}
