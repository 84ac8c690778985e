/* Collision in image space, compared with the exact query.
 *
 *     gl_image_collision level.spk
 *
 * A ball is put down all over the scene, and the rasteriser is asked whether a surface passes
 * through it. In a parallel view of the ball, the stencil counts up for each surface in front of
 * the ball's back, and down for each in front of its front. What is left lies within it. Three
 * views are needed, since a surface that is seen edge-on covers no pixel.
 *
 * The picture can miss a contact that is shallower than about a pixel; sp_overlap cannot. */
#include "gl_window.h"

enum { SIDE = 64, BALLS = 200, MAX_TRIANGLES = 1 << 16 };

/* The ball is the unit sphere, seen along `axis`. A `side` of -1 or 1 draws its front or its back;
 * 0 draws the scene. */
static const char vertex_shader[] =
    "layout(location = 0) in vec3 position;\n"
    "uniform vec4 ball;\n"
    "uniform int axis, side;\n"
    "out vec3 p;\n"
    "void main() {\n"
    "    p = (position - ball.xyz) / ball.w;\n"
    "    p = axis == 0 ? p.yzx : axis == 1 ? p.zxy : p;\n"
    "    if (side != 0) p = vec3(gl_VertexID & 1, gl_VertexID >> 1, 0) * 4 - 1;\n"
    "    gl_Position = vec4(p.xy, 0, 1);\n"
    "}\n";
static const char fragment_shader[] =
    "uniform int side;\n"
    "in vec3 p;\n"
    "void main() {\n"
    "    float z = side == 0 ? p.z : side * sqrt(max(1 - dot(p.xy, p.xy), 0));\n"
    "    gl_FragDepth = clamp(z / 4 + 0.5, 0, 1);\n"
    "}\n";

/* Counts, with `operation`, the surfaces in front of one side of the ball. */
static void count_surfaces(GLuint program, int side, GLenum operation, GLsizei corner_count)
{
    glUniform1i(glGetUniformLocation(program, "side"), side);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_ALWAYS);
    glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
    glDrawArrays(GL_TRIANGLES, 0, 3);

    glUniform1i(glGetUniformLocation(program, "side"), 0);
    glDepthMask(GL_FALSE);
    glDepthFunc(GL_LESS);
    glStencilOp(GL_KEEP, GL_KEEP, operation);
    glDrawArrays(GL_TRIANGLES, 0, corner_count);
}

static bool touches_in_image(const sp_pack *pack, GLuint program, sp_vec3 c, float radius)
{
    static sp_triangle triangles[MAX_TRIANGLES];
    static sp_vec3 corners[3 * MAX_TRIANGLES];
    sp_box around = {{c.x - radius, c.y - radius, c.z - radius},
                     {c.x + radius, c.y + radius, c.z + radius}};
    uint32_t count;
    require(sp_collect_triangles(pack, around, NULL, triangles, MAX_TRIANGLES, &count),
            "triangles");
    for (uint32_t i = 0; i < 3 * count; i++)
        corners[i] = triangles[i / 3].corners[i % 3];
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof triangles->corners), corners,
                 GL_STREAM_DRAW);

    glUniform4f(glGetUniformLocation(program, "ball"), c.x, c.y, c.z, radius);
    for (int axis = 0; axis < 3 && count > 0; axis++) {
        glUniform1i(glGetUniformLocation(program, "axis"), axis);
        glClear(GL_STENCIL_BUFFER_BIT);
        count_surfaces(program, 1, GL_INCR_WRAP, 3 * (GLsizei)count);
        count_surfaces(program, -1, GL_DECR_WRAP, 3 * (GLsizei)count);
        unsigned char stencil[SIDE * SIDE];
        glReadPixels(0, 0, SIDE, SIDE, GL_STENCIL_INDEX, GL_UNSIGNED_BYTE, stencil);
        for (int i = 0; i < SIDE * SIDE; i++)
            if (stencil[i] != 0)
                return true;
    }
    return false;
}

/* How deep a surface reaches into the ball; 0 if none does. */
static float exact_depth(const sp_pack *pack, sp_vec3 center, float radius)
{
    sp_shape ball = sp_shape_sphere(center, radius);
    sp_contact deepest;
    uint32_t count;
    sp_status status = sp_overlap(pack, &ball, NULL, &deepest, 1, &count);
    require(status == SP_ERR_FULL ? SP_OK : status, "the overlap");
    return count > 0 ? deepest.depth : 0;
}

/* A window's hidden pixels are undefined, so the work goes to a framebuffer of its own. */
static GLuint set_up(void)
{
    open_window("Collision in image space", SIDE, SIDE, false);
    GLuint framebuffer, depth_stencil, vertex_array, buffer;
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glGenRenderbuffers(1, &depth_stencil);
    glBindRenderbuffer(GL_RENDERBUFFER, depth_stencil);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_DEPTH24_STENCIL8, SIDE, SIDE);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_DEPTH_STENCIL_ATTACHMENT, GL_RENDERBUFFER,
                              depth_stencil);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
    glViewport(0, 0, SIDE, SIDE);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_STENCIL_TEST);

    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_ARRAY_BUFFER, buffer);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, 0, NULL);
    glEnableVertexAttribArray(0);
    GLuint program = make_program(vertex_shader, fragment_shader);
    glUseProgram(program);
    return program;
}

/* Steps of an irrational share spread points evenly. */
static float spread(float low, float high, int index, float step)
{
    return low + (high - low) * fmodf((float)index * step, 1);
}

int main(int argc, char **argv)
{
    require(argc == 2 ? SP_OK : SP_ERR_ARGUMENT, "usage: gl_image_collision PACK");
    sp_pack pack;
    require(sp_pack_map(&pack, argv[1]), argv[1]);
    GLuint program = set_up();
    sp_pack_info info;
    require(sp_pack_get_info(&pack, &info), argv[1]);
    sp_vec3 low = info.bounds.low;
    sp_vec3 high = info.bounds.high;
    float radius = fmaxf(high.x - low.x, high.z - low.z) / 40;

    int touching = 0;
    int grazing = 0;
    int wrong = 0;
    for (int i = 1; i <= BALLS; i++) {
        sp_vec3 center = {spread(low.x, high.x, i, 0.8191725f),
                          spread(low.y, high.y, i, 0.6710436f),
                          spread(low.z, high.z, i, 0.5497005f)};
        float depth = exact_depth(&pack, center, radius);
        touching += depth > 0;
        if (touches_in_image(&pack, program, center, radius) == (depth > 0))
            continue;
        /* Within two pixels of the ball's rim, on either side, the picture cannot tell. */
        float margin = 2 * (2 * radius / SIDE);
        bool near_rim = depth < margin && exact_depth(&pack, center, radius + margin) > 0;
        *(near_rim ? &grazing : &wrong) += 1;
    }
    printf("%d of %d balls touch; the image differs for %d that graze and %d others\n", touching,
           BALLS, grazing, wrong);
    glfwTerminate();
    sp_pack_unmap(&pack);
    return wrong > 0;
}
