/* Uploads one set of vertex and index streams, straight from the mapping. */
#include "runtime/gl/scene.h"

#include "runtime/core/base/vec.h"

static bool indices_fit(const sp_geometry *source)
{
    uint32_t largest = 0;
    for (size_t i = 0; i < (size_t)source->triangle_count * 3; i++)
        largest = sp_max_u32(largest, source->indices[i]);
    return largest < source->vertex_count;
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
        sp_gl_describe_attribute(gl, i, streams[i].parts, streams[i].type,
                                 streams[i].type != GL_FLOAT, streams[i].stride, 0);
    }
    if (source->light) {
        sp_gl_describe_attribute(gl, SP_GL_BACK_SHIFT, 2, GL_SHORT, false, sizeof(sp_light_vertex),
                                 offsetof(sp_light_vertex, back_shift));
        sp_gl_describe_attribute(gl, SP_GL_PAGES, 4, GL_UNSIGNED_BYTE, false,
                                 sizeof(sp_light_vertex), offsetof(sp_light_vertex, page));
    }
}

static sp_gl_features features_served(const sp_geometry *source)
{
    sp_gl_features features = (source->colors ? SP_GL_HAS(VERTEX_COLOR) : 0u) |
                              (source->tangents ? SP_GL_HAS(NORMAL_MAP) : 0u);
    for (uint32_t i = 0; source->light && i < source->vertex_count; i++) {
        if (source->light[i].mode == SP_LIT_BY_TEXEL)
            features |= SP_GL_HAS(LIGHTMAP);
        else if (source->light[i].mode == SP_LIT_BY_VERTEX)
            features |= SP_GL_HAS(VERTEX_LIGHTMAP);
    }
    return features;
}

sp_status sp_gl_geometry_upload(sp_gl_scene *scene, sp_geometry_set set, const sp_geometry *source)
{
    sp_gl_geometry *geometry = &scene->sets[set];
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
    sp_status status = sp_gl_upload_vertex_light(scene, set, source);
    return status == SP_OK ? sp_gl_upload_vertex_reflections(scene, set, source) : status;
}

void sp_gl_geometry_free(const GladGLContext *gl, sp_gl_geometry *geometry)
{
    gl->DeleteVertexArrays(1, &geometry->vertex_array);
    gl->DeleteBuffers(1, &geometry->indices);
    gl->DeleteBuffers(SP_GL_ATTRIBUTE_COUNT, geometry->buffers);
    *geometry = (sp_gl_geometry){0};
}
