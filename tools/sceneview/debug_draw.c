/* Gathers vertices in an arena and streams them through one small program. */
#include "tools/sceneview/debug_draw.h"

#include "runtime/core/base/vec.h"
#include "runtime/gl/renderer.h"

static const char vertex_source[] = {
#include "shaders/debug_draw.vert.inc"
};
static const char fragment_source[] = {
#include "shaders/debug_draw.frag.inc"
};

void sp_sketch_point(sp_sketch *sketch, sp_vec3 position, sp_color color)
{
    *SP_PUSH(sketch->arena, sketch->vertices) = (sp_sketch_vertex){position, {-1, -1}, color};
}

void sp_sketch_line(sp_sketch *sketch, sp_vec3 from, sp_vec3 to, sp_color color)
{
    sp_sketch_point(sketch, from, color);
    sp_sketch_point(sketch, to, color);
}

void sp_sketch_corners(sp_sketch *sketch, const sp_vec3 corners[8], sp_color color)
{
    for (int corner = 0; corner < 8; corner++)
        for (int bit = 1; bit < 8; bit *= 2)
            if (!(corner & bit))
                sp_sketch_line(sketch, corners[corner], corners[corner | bit], color);
}

void sp_sketch_box(sp_sketch *sketch, sp_box box, sp_color color)
{
    sp_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = sp_v3(i & 1 ? box.high.x : box.low.x, i & 2 ? box.high.y : box.low.y,
                           i & 4 ? box.high.z : box.low.z);
    if (!sp_box_is_empty(box))
        sp_sketch_corners(sketch, corners, color);
}

void sp_sketch_rectangle(sp_sketch *sketch, float x, float y, float width, float height,
                         const float *uv, sp_color color)
{
    static const int corners[6] = {0, 1, 2, 2, 1, 3};
    for (int i = 0; i < 6; i++) {
        float across = corners[i] & 1 ? width : 0;
        float down = corners[i] & 2 ? height : 0;
        *SP_PUSH(sketch->arena, sketch->vertices) =
            (sp_sketch_vertex){sp_v3(x + across, y + down, 0),
                               {uv ? uv[0] + across : -1, uv ? uv[1] + down : -1},
                               color};
    }
}

static void set_up(const GladGLContext *gl, sp_pen *pen)
{
    static const struct {
        GLint parts;
        size_t offset;
    } attributes[] = {{3, offsetof(sp_sketch_vertex, position)},
                      {2, offsetof(sp_sketch_vertex, uv)},
                      {4, offsetof(sp_sketch_vertex, color)}};
    char log[SP_GL_LOG_SIZE];
    pen->program =
        sp_gl_link(gl, &(const char *){vertex_source}, &(const char *){fragment_source}, 1, log);
    gl->GenVertexArrays(1, &pen->vertex_array);
    gl->BindVertexArray(pen->vertex_array);
    pen->buffer = sp_gl_make_buffer(gl, GL_ARRAY_BUFFER, NULL, 0);
    for (GLuint i = 0; i < SP_LENGTH(attributes); i++)
        sp_gl_describe_attribute(gl, i, attributes[i].parts, GL_FLOAT, false,
                                 sizeof(sp_sketch_vertex), attributes[i].offset);
}

void sp_pen_draw(const GladGLContext *gl, sp_pen *pen, const sp_sketch *sketch, GLenum primitive,
                 const float matrix[16], float opacity)
{
    if (sketch->vertices.count == 0)
        return;
    if (!pen->vertex_array)
        set_up(gl, pen);
    gl->UseProgram(pen->program);
    gl->UniformMatrix4fv(gl->GetUniformLocation(pen->program, "clip_from_position"), 1, GL_FALSE,
                         matrix);
    gl->Uniform1f(gl->GetUniformLocation(pen->program, "opacity"), opacity);
    gl->BindVertexArray(pen->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, pen->buffer);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(sketch->vertices.count * sizeof(sp_sketch_vertex)),
                   sketch->vertices.items, GL_STREAM_DRAW);
    gl->Enable(GL_BLEND);
    gl->BlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    gl->DrawArrays(primitive, 0, (GLsizei)sketch->vertices.count);
    gl->Disable(GL_BLEND);
}

void sp_pen_free(const GladGLContext *gl, sp_pen *pen)
{
    gl->DeleteProgram(pen->program);
    gl->DeleteVertexArrays(1, &pen->vertex_array);
    gl->DeleteBuffers(1, &pen->buffer);
    *pen = (sp_pen){0};
}
