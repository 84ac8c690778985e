/* Drawing a pack's batches with a renderer of one's own.
 *
 *     gl_own_renderer level.spk [FRAMES]
 *
 * The core says what to draw and in what order; gl_own_shading.h lights it.
 * Of the library's renderer it takes only the projection matrix. */
#include "gl_own_shading.h"

/* The streams go to the GPU straight from the mapping. */
static GLuint upload(const sp_pack *pack, sp_geometry_set set)
{
    sp_geometry geometry;
    require(sp_geometry_get(pack, set, &geometry), "geometry");
    GLuint vertex_array;
    GLuint buffers[4];
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glGenBuffers(4, buffers);
    glBindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffers[0]);
    glBufferData(GL_ELEMENT_ARRAY_BUFFER, 12 * (GLsizeiptr)geometry.triangle_count,
                 geometry.indices, GL_STATIC_DRAW);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[1]);
    glBufferData(GL_ARRAY_BUFFER, 12 * (GLsizeiptr)geometry.vertex_count, geometry.positions,
                 GL_STATIC_DRAW);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, NULL);
    glBindBuffer(GL_ARRAY_BUFFER, buffers[2]);
    glBufferData(GL_ARRAY_BUFFER, 8 * (GLsizeiptr)geometry.vertex_count, geometry.normals,
                 GL_STATIC_DRAW);
    glVertexAttribPointer(1, 4, GL_SHORT, GL_TRUE, 0, NULL);
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
    if (geometry.light) {
        glBindBuffer(GL_ARRAY_BUFFER, buffers[3]);
        glBufferData(GL_ARRAY_BUFFER, 16 * (GLsizeiptr)geometry.vertex_count, geometry.light,
                     GL_STATIC_DRAW);
        glVertexAttribPointer(2, 2, GL_FLOAT, GL_FALSE, 16, NULL);
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer */
        const void *pages = (const void *)offsetof(sp_light_vertex, page);
        glVertexAttribPointer(3, 3, GL_UNSIGNED_BYTE, GL_FALSE, 16, pages);
        glEnableVertexAttribArray(2);
        glEnableVertexAttribArray(3);
    }
    return vertex_array;
}

/* A list that is too small comes back with the sizes that will do. */
static void cull(const sp_pack *pack, const sp_view *view, void *scratch, sp_draw_list *list)
{
    sp_lod_view lod = sp_view_lod(view);
    sp_cull_options options = sp_cull_defaults();
    options.lod = &lod;
    size_t size = sp_cull_scratch_size(pack);
    sp_status status = sp_cull(pack, NULL, view, &options, scratch, size, list);
    if (status == SP_ERR_FULL) {
        free(list->batches);
        free(list->ranges);
        free(list->instances);
        list->batch_capacity = 2 * list->batch_count + 1;
        list->range_capacity = 2 * list->range_count + 1;
        list->instance_capacity = 2 * list->instance_count + 1;
        list->batches = calloc(list->batch_capacity, sizeof *list->batches);
        list->ranges = calloc(list->range_capacity, sizeof *list->ranges);
        list->instances = calloc(list->instance_capacity, sizeof *list->instances);
        status = sp_cull(pack, NULL, view, &options, scratch, size, list);
    }
    require(status, "culling");
}

static void draw_batch(const sp_pack *pack, GLuint program, const sp_draw_list *list,
                       uint32_t index)
{
    const sp_batch *batch = &list->batches[index];
    bool blended = index >= list->first_blended;
    set_material(pack, program, batch);
    (batch->traits & SP_TRAIT_TWO_SIDED ? glDisable : glEnable)(GL_CULL_FACE);
    (blended ? glEnable : glDisable)(GL_BLEND);
    glDepthMask(!blended);
    glFrontFace(batch->mirrored ? GL_CW : GL_CCW);

    for (uint32_t i = 0; i < batch->instance_count; i++) {
        set_instance(pack, program, &list->instances[batch->first_instance + i]);
        for (uint32_t k = 0; k < batch->range_count; k++) {
            sp_draw_range range = list->ranges[batch->first_range + k];
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes an offset as a pointer */
            const void *offset = (const void *)(12 * (size_t)range.first_triangle);
            glDrawElements(GL_TRIANGLES, 3 * (GLsizei)range.triangle_count, GL_UNSIGNED_INT,
                           offset);
        }
    }
}

int main(int argc, char **argv)
{
    require(argc >= 2 ? SP_OK : SP_ERR_ARGUMENT, "usage: gl_own_renderer PACK [FRAMES]");
    sp_pack pack;
    require(sp_pack_map(&pack, argv[1]), argv[1]);
    require(sp_pack_verify(&pack, NULL), argv[1]); /* a GPU must never see a bad index */
    sp_pack_info info;
    require(sp_pack_get_info(&pack, &info), argv[1]);

    GLFWwindow *window = open_window("A renderer of one's own", 640, 400, true);
    GLuint program = make_program(vertex_shader, fragment_shader);
    const GLuint vertex_arrays[] = {upload(&pack, SP_GEOMETRY_BASE), upload(&pack, SP_GEOMETRY_LOD),
                                    upload(&pack, SP_GEOMETRY_SORTED)};
    glUseProgram(program);
    upload_lightmap(&pack, program);
    upload_reflection_probes(&pack, program);
    glEnable(GL_DEPTH_TEST);
    glBlendFunc(GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA);

    void *scratch = malloc(sp_cull_scratch_size(&pack));
    sp_draw_list list = {0};
    long frame = 0;
    do {
        glDepthMask(GL_TRUE);
        sp_view view = begin_frame(window, info.bounds, frame);
        float matrix[16];
        sp_gl_view_matrix(&view, 0, matrix);
        glUniformMatrix4fv(glGetUniformLocation(program, "matrix"), 1, GL_FALSE, matrix);
        glUniform3f(glGetUniformLocation(program, "eye"), view.eye.x, view.eye.y, view.eye.z);
        cull(&pack, &view, scratch, &list);
        for (uint32_t i = 0; i < list.batch_count; i++) {
            glBindVertexArray(vertex_arrays[list.batches[i].geometry]);
            draw_batch(&pack, program, &list, i);
        }
    } while (end_frame(window, frame++, argv[2]));

    free(list.batches);
    free(list.ranges);
    free(list.instances);
    free(scratch);
    glfwTerminate();
    sp_pack_unmap(&pack);
    return 0;
}
