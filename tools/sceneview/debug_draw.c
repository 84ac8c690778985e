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

void sp_debug_point(sp_debug_list *list, sp_vec3 position, sp_color color)
{
    *SP_PUSH(list->arena, list->vertices) = (sp_debug_vertex){position, {-1, -1}, color};
}

void sp_debug_line(sp_debug_list *list, sp_vec3 from, sp_vec3 to, sp_color color)
{
    sp_debug_point(list, from, color);
    sp_debug_point(list, to, color);
}

void sp_debug_corners(sp_debug_list *list, const sp_vec3 corners[8], sp_color color)
{
    for (int corner = 0; corner < 8; corner++)
        for (int bit = 1; bit < 8; bit *= 2)
            if (!(corner & bit))
                sp_debug_line(list, corners[corner], corners[corner | bit], color);
}

void sp_debug_box(sp_debug_list *list, sp_box box, sp_color color)
{
    sp_vec3 corners[8];
    for (int i = 0; i < 8; i++)
        corners[i] = sp_v3(i & 1 ? box.high.x : box.low.x, i & 2 ? box.high.y : box.low.y,
                           i & 4 ? box.high.z : box.low.z);
    if (!sp_box_is_empty(box))
        sp_debug_corners(list, corners, color);
}

void sp_debug_rectangle(sp_debug_list *list, float x, float y, float width, float height,
                        const float *uv, sp_color color)
{
    static const int corners[6] = {0, 1, 2, 2, 1, 3};
    for (int i = 0; i < 6; i++) {
        float across = corners[i] & 1 ? width : 0;
        float down = corners[i] & 2 ? height : 0;
        *SP_PUSH(list->arena, list->vertices) =
            (sp_debug_vertex){sp_v3(x + across, y + down, 0),
                              {uv ? uv[0] + across : -1, uv ? uv[1] + down : -1},
                              color};
    }
}

static void set_up(const GladGLContext *gl, sp_debug_renderer *debug)
{
    static const struct {
        GLint parts;
        size_t offset;
    } attributes[] = {{3, offsetof(sp_debug_vertex, position)},
                      {2, offsetof(sp_debug_vertex, uv)},
                      {4, offsetof(sp_debug_vertex, color)}};
    char log[SP_GL_LOG_SIZE];
    debug->program = sp_gl_link(gl, (const char *[]){vertex_source, NULL},
                                (const char *[]){fragment_source, NULL}, log);
    gl->GenVertexArrays(1, &debug->vertex_array);
    gl->BindVertexArray(debug->vertex_array);
    debug->buffer = sp_gl_make_buffer(gl, GL_ARRAY_BUFFER, NULL, 0);
    for (GLuint i = 0; i < SP_LENGTH(attributes); i++)
        sp_gl_describe_attribute(gl, i, attributes[i].parts, GL_FLOAT, false,
                                 sizeof(sp_debug_vertex), attributes[i].offset);
}

void sp_debug_draw(const GladGLContext *gl, sp_debug_renderer *debug, const sp_debug_list *list,
                   GLenum primitive, const float matrix[16], float opacity)
{
    if (list->vertices.count == 0)
        return;
    if (!debug->vertex_array)
        set_up(gl, debug);
    gl->UseProgram(debug->program);
    gl->UniformMatrix4fv(gl->GetUniformLocation(debug->program, "clip_from_position"), 1, GL_FALSE,
                         matrix);
    gl->Uniform1f(gl->GetUniformLocation(debug->program, "opacity"), opacity);
    gl->BindVertexArray(debug->vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, debug->buffer);
    gl->BufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(list->vertices.count * sizeof(sp_debug_vertex)),
                   list->vertices.items, GL_STREAM_DRAW);
    gl->Enable(GL_BLEND);
    gl->BlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);
    gl->DrawArrays(primitive, 0, (GLsizei)list->vertices.count);
    gl->Disable(GL_BLEND);
}

void sp_debug_renderer_free(const GladGLContext *gl, sp_debug_renderer *debug)
{
    gl->DeleteProgram(debug->program);
    gl->DeleteVertexArrays(1, &debug->vertex_array);
    gl->DeleteBuffers(1, &debug->buffer);
    *debug = (sp_debug_renderer){0};
}
