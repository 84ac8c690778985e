/* The renderer as a host sees it, in a context without a display. */
#include "tests/support/crowd.h"

#include "runtime/gl/scene.h"
#include "tools/sceneview/offscreen.h"
#include "tools/sceneview/render_target.h"

enum { SIDE = 32, PIXEL_COUNT = SIDE * SIDE, MIDDLE = SIDE * SIDE / 2 + SIDE / 2 };

typedef struct host {
    sp_offscreen offscreen;
    GladGLContext gl;
    sp_render_target target;
    sp_gl_renderer *renderer;
    float pixels[PIXEL_COUNT][4];
} host;

static int open_host(void **state)
{
    host *self = test_calloc(1, sizeof *self);
    *state = self;
    assert_null(sp_offscreen_open(&self->offscreen));
    assert_true(sp_gl_load(&self->gl, sp_offscreen_function));
    assert_int_equal(sp_gl_renderer_create(sp_offscreen_function, &self->renderer), SP_OK);
    assert_true(sp_target_begin(&self->gl, &self->target, (sp_target_format){SIDE, SIDE, 1, true}));
    self->gl.Viewport(0, 0, SIDE, SIDE);
    return 0;
}

static int close_host(void **state)
{
    host *self = *state;
    sp_target_free(&self->gl, &self->target);
    sp_gl_renderer_destroy(self->renderer);
    sp_offscreen_close(&self->offscreen);
    test_free(self);
    return 0;
}

static sp_view from_the_front(void)
{
    return sp_view_perspective(sp_v3(0, 0, 5), sp_v3(0, 0, 0), sp_v3(0, 1, 0), 60, SIDE, SIDE);
}

static sp_gl_options linear(sp_gl_mode mode)
{
    sp_gl_options options = sp_gl_defaults();
    options.mode = mode;
    options.flags = 0;
    options.exposure = 1;
    options.fill = 0;
    return options;
}

/* Draws what is prepared into self->pixels, and gives the middle one's red. */
static float draw(host *self, sp_gl_scene *scene, sp_view view, sp_gl_options options)
{
    const GladGLContext *gl = &self->gl;
    gl->ClearDepth(options.flags & SP_GL_REVERSED_DEPTH ? 0 : 1);
    gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    assert_int_equal(sp_gl_draw(scene, &view, &options), SP_OK);
    assert_int_equal(gl->GetError(), GL_NO_ERROR);
    sp_target_read(gl, &self->target, self->pixels);
    return self->pixels[MIDDLE][0];
}

/* A cube of side 2 about the origin, as node 0, before a wall at z = -3. */
static test_scene *cube_and_wall(void)
{
    test_scene *scene = test_scene_new();
    sp_box cube = {sp_v3_splat(-1), sp_v3_splat(1)};
    sp_box wall = {{-9, -9, -4}, {9, 9, -3}};
    test_add_node(scene, "Cube", SP_NONE, test_add_box(scene, cube, 0), NULL);
    test_add_node(scene, "Wall", SP_NONE, test_add_box(scene, wall, 0), NULL);
    scene->source.nodes.items[0].rules.dynamic = true;
    return scene;
}

static sp_gl_scene *upload_and_prepare(const host *self, const sp_pack *pack)
{
    sp_gl_scene *scene;
    sp_view view = from_the_front();
    assert_int_equal(sp_gl_scene_create(self->renderer, pack, &scene), SP_OK);
    assert_int_equal(sp_gl_prepare(scene, NULL, &view, NULL), SP_OK);
    return scene;
}

/* ---- The host's state ---- */

typedef struct snapshot {
    GLint values[256];
} snapshot;

static snapshot take_snapshot(const GladGLContext *gl)
{
    /* clang-format off */
    static const GLenum whole[] = {
        GL_CURRENT_PROGRAM, GL_VERTEX_ARRAY_BINDING, GL_ARRAY_BUFFER_BINDING, GL_TEXTURE_BUFFER,
        GL_ELEMENT_ARRAY_BUFFER_BINDING, GL_UNIFORM_BUFFER_BINDING, GL_PIXEL_UNPACK_BUFFER_BINDING,
        GL_ACTIVE_TEXTURE, GL_BLEND, GL_BLEND_SRC_RGB, GL_BLEND_DST_ALPHA, GL_BLEND_EQUATION_RGB,
        GL_CULL_FACE, GL_CULL_FACE_MODE, GL_FRONT_FACE, GL_DEPTH_TEST, GL_DEPTH_FUNC, GL_DEPTH_CLAMP,
        GL_DEPTH_WRITEMASK, GL_POLYGON_OFFSET_FILL, GL_POLYGON_OFFSET_UNITS, GL_PRIMITIVE_RESTART,
        GL_SAMPLE_ALPHA_TO_COVERAGE, GL_TEXTURE_CUBE_MAP_SEAMLESS, GL_UNPACK_ALIGNMENT,
        GL_UNPACK_ROW_LENGTH, GL_DRAW_FRAMEBUFFER_BINDING, GL_READ_FRAMEBUFFER_BINDING,
        GL_SCISSOR_TEST};
    static const GLenum of_a_unit[] = {
        GL_TEXTURE_BINDING_2D, GL_TEXTURE_BINDING_2D_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP,
        GL_TEXTURE_BINDING_BUFFER, GL_SAMPLER_BINDING};
    /* clang-format on */
    snapshot taken = {{0}};
    GLint *next = taken.values;
    for (size_t i = 0; i < SP_LENGTH(whole); i++)
        gl->GetIntegerv(whole[i], next++);
    gl->GetIntegerv(GL_POLYGON_MODE, next);
    gl->GetIntegerv(GL_VIEWPORT, next + 2);
    next += 6;

    GLint active;
    gl->GetIntegerv(GL_ACTIVE_TEXTURE, &active);
    for (GLuint unit = 0; unit < 16; unit++) {
        gl->ActiveTexture(GL_TEXTURE0 + unit);
        for (size_t i = 0; i < SP_LENGTH(of_a_unit); i++)
            gl->GetIntegerv(of_a_unit[i], next++);
        gl->GetIntegeri_v(GL_UNIFORM_BUFFER_BINDING, unit, next++);
        gl->GetIntegeri_v(GL_UNIFORM_BUFFER_SIZE, unit, next++);
    }
    gl->ActiveTexture((GLenum)active);
    return taken;
}

/* Everything that would spoil the picture if the renderer took it on trust. */
static void make_a_mess(const GladGLContext *gl)
{
    GLuint buffer, vertex_array, texture, sampler;
    gl->GenBuffers(1, &buffer);
    gl->GenVertexArrays(1, &vertex_array);
    gl->GenTextures(1, &texture);
    gl->GenSamplers(1, &sampler);
    gl->BindVertexArray(vertex_array);
    gl->BindBuffer(GL_ARRAY_BUFFER, buffer);
    gl->BufferData(GL_ARRAY_BUFFER, 1024, NULL, GL_STATIC_DRAW);
    gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, buffer);
    gl->BindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    gl->BindBufferRange(GL_UNIFORM_BUFFER, 1, buffer, 0, 64);
    gl->BindBuffer(GL_UNIFORM_BUFFER, 0);
    gl->BindTexture(GL_TEXTURE_2D, texture);
    gl->BindSampler(0, sampler);
    gl->ActiveTexture(GL_TEXTURE3);
    gl->Enable(GL_BLEND);
    gl->BlendFunc(GL_ZERO, GL_DST_COLOR);
    gl->BlendEquation(GL_MIN);
    gl->Enable(GL_CULL_FACE);
    gl->CullFace(GL_FRONT_AND_BACK);
    gl->FrontFace(GL_CW);
    gl->DepthFunc(GL_NEVER);
    gl->PolygonMode(GL_FRONT_AND_BACK, GL_POINT);
    gl->PolygonOffset(1, 7);
    gl->Enable(GL_PRIMITIVE_RESTART);
    gl->PixelStorei(GL_UNPACK_ROW_LENGTH, 1000);
}

static void the_hosts_state_is_neither_changed_nor_relied_on(void **state)
{
    host *self = *state;
    test_scene *source = cube_and_wall();
    const sp_pack *pack = test_scene_compile(source);
    make_a_mess(&self->gl);
    snapshot before = take_snapshot(&self->gl);

    sp_gl_scene *scene = upload_and_prepare(self, pack);
    assert_float_equal(draw(self, scene, from_the_front(), linear(SP_GL_DEPTH)), 4, 1e-4);
    sp_gl_options everything = sp_gl_defaults();
    everything.flags |= SP_GL_WIREFRAME;
    /* There is no light but the fill, and the cube is matte. */
    for (everything.mode = SP_GL_LIT; everything.mode <= SP_GL_SPECULAR; everything.mode++)
        assert_int_equal(draw(self, scene, from_the_front(), everything) > 0,
                         everything.mode != SP_GL_LIGHT && everything.mode != SP_GL_SPECULAR);
    snapshot after = take_snapshot(&self->gl);
    assert_memory_equal(&before, &after, sizeof before);
    sp_gl_scene_destroy(scene);
    test_scene_free(source);
}

/* ---- Shadow maps ---- */

/* The cube shades the wall from a lamp at their side, but the middle pixel sees the cube, lit. */
static sp_light side_lamp(void)
{
    sp_light lamp = sp_gl_light_defaults();
    lamp.position = sp_v3(-2, 0, 3);
    return lamp;
}

static void shadow_maps_neither_change_nor_rely_on_where_the_host_draws(void **state)
{
    host *self = *state;
    const GladGLContext *gl = &self->gl;
    test_scene *source = cube_and_wall();
    const sp_pack *pack = test_scene_compile(source);
    sp_view view = from_the_front();
    float wanted[PIXEL_COUNT][4];
    for (int messy = 0; messy < 2; messy++) {
        if (messy) {
            make_a_mess(gl);
            gl->Enable(GL_SCISSOR_TEST);
            gl->Scissor(0, 0, SIDE, SIDE);
            gl->DepthRange(0.25, 0.5);
        }
        snapshot before = take_snapshot(gl);
        sp_gl_scene *scene = upload_and_prepare(self, pack);
        sp_light lamp = side_lamp();
        sp_gl_scene_set_lights(scene, &lamp, 1);
        assert_int_equal(sp_gl_prepare(scene, NULL, &view, NULL), SP_OK);
        sp_gl_options options = linear(SP_GL_LIGHT);
        assert_int_equal(sp_gl_draw(scene, &view, &options), SP_OK);
        snapshot after = take_snapshot(gl);
        assert_memory_equal(&before, &after, sizeof before);
        assert_true(draw(self, scene, view, options) > 1);
        assert_float_equal(self->pixels[MIDDLE + 9][0], 0, 0);
        assert_true(self->pixels[MIDDLE - 9][0] > 1);
        if (!messy)
            memcpy(wanted, self->pixels, sizeof wanted);
        sp_gl_scene_destroy(scene);
    }
    assert_memory_equal(wanted, self->pixels, sizeof wanted);
    GLint scissor[4];
    GLfloat range[2];
    gl->GetIntegerv(GL_SCISSOR_BOX, scissor);
    gl->GetFloatv(GL_DEPTH_RANGE, range);
    assert_true(scissor[2] == SIDE && range[0] == 0.25f && range[1] == 0.5f);
    test_scene_free(source);
}

static uint32_t tiles_drawn(host *self, sp_gl_scene *scene, const sp_state *changes)
{
    sp_view view = from_the_front();
    assert_int_equal(sp_gl_prepare(scene, changes, &view, NULL), SP_OK);
    draw(self, scene, view, linear(SP_GL_LIGHT));
    return sp_gl_scene_stats(scene).shadow_views;
}

static void a_shadow_map_is_kept_until_something_moves_in_it(void **state)
{
    host *self = *state;
    test_scene *source = cube_and_wall();
    const sp_pack *pack = test_scene_compile(source);
    sp_gl_scene *scene = upload_and_prepare(self, pack);
    sp_light lamp = side_lamp();
    sp_gl_scene_set_lights(scene, &lamp, 1);
    uint32_t all = tiles_drawn(self, scene, NULL);
    assert_in_range(all, 2, 12);
    lamp.intensity *= 2;
    sp_gl_scene_set_lights(scene, &lamp, 1);
    assert_int_equal(tiles_drawn(self, scene, NULL), 0);
    assert_float_equal(self->pixels[MIDDLE + 9][0], 0, 0);

    sp_state *changes;
    size_t size = sp_state_size(pack);
    sp_state_init(pack, sp_arena_alloc(&source->build.arena, size, 1), size, &changes);
    sp_state_set_enabled(pack, changes, sp_node_find(pack, "Cube", 0), false);
    sp_state_update(pack, changes);
    tiles_drawn(self, scene, changes);
    assert_true(self->pixels[MIDDLE + 9][0] > 1);
    assert_in_range(tiles_drawn(self, scene, NULL), 1, all / 2);
    assert_float_equal(self->pixels[MIDDLE + 9][0], 0, 0);

    sp_gl_shadow_options odd = sp_gl_shadow_defaults();
    odd.side = 1000;
    assert_int_equal(sp_gl_scene_set_shadows(scene, &odd), SP_ERR_ARGUMENT);
    sp_gl_scene_destroy(scene);
    test_scene_free(source);
}

/* ---- Bad input ---- */

static void a_bad_index_never_reaches_the_gpu(void **state)
{
    host *self = *state;
    test_scene *source = cube_and_wall();
    const sp_pack *pack = test_scene_compile(source);
    sp_geometry geometry;
    assert_int_equal(sp_geometry_get(pack, SP_GEOMETRY_BASE, &geometry), SP_OK);
    ((uint32_t *)geometry.indices)[3 * geometry.triangle_count - 1] = geometry.vertex_count;

    sp_gl_scene *scene;
    assert_int_equal(sp_gl_scene_create(self->renderer, pack, &scene), SP_ERR_CORRUPT);
    assert_null(scene);
    test_scene_free(source);
}

static void a_damaged_pack_draws_or_is_refused(void **state)
{
    host *self = *state;
    test_scene *source = cube_and_wall();
    test_scene_compile(source);
    sp_view view = from_the_front();
    sp_gl_options options = linear(SP_GL_DEPTH);
    uint64_t random = 1;
    int drawn = 0;
    for (int i = 0; i < 400; i++) {
        uint8_t *byte = &source->bytes.data[test_random(&random) % source->bytes.size];
        uint8_t flip = (uint8_t)(1u << test_random(&random) % 8);
        *byte ^= flip;
        sp_pack pack;
        sp_gl_scene *scene = NULL;
        if (sp_pack_open(&pack, source->bytes.data, source->bytes.size) == SP_OK &&
            sp_gl_scene_create(self->renderer, &pack, &scene) == SP_OK) {
            drawn += sp_gl_prepare(scene, NULL, &view, NULL) == SP_OK;
            assert_int_equal(sp_gl_draw(scene, &view, &options), SP_OK);
        }
        sp_gl_scene_destroy(scene);
        assert_int_equal(self->gl.GetError(), GL_NO_ERROR);
        *byte ^= flip;
    }
    assert_in_range(drawn, 100, 399);
    test_scene_free(source);
}

static sp_gl_function no_functions(const char *name)
{
    (void)name;
    return NULL;
}

static void a_context_without_opengl_is_refused(void **state)
{
    (void)state;
    sp_gl_renderer *renderer;
    assert_int_equal(sp_gl_renderer_create(no_functions, &renderer), SP_ERR_GRAPHICS);
    assert_null(renderer);
}

/* ---- Views ---- */

static void the_matrix_is_that_of_glfrustum(void **state)
{
    (void)state;
    sp_view view = {.forward = {0, 0, -1},
                    .up = {0, 1, 0},
                    .left = -0.5f,
                    .right = 1.5f,
                    .bottom = -1,
                    .top = 3,
                    .near_distance = 1,
                    .far_distance = 5};
    const float wanted[16] = {1, 0, 0, 0, 0, 0.5f, 0, 0, 0.5f, 0.5f, -1.5f, -1, 0, 0, -2.5f, 0};
    float matrix[16];
    sp_gl_view_matrix(&view, 0, matrix);
    for (int i = 0; i < 16; i++)
        assert_float_equal(matrix[i], wanted[i], 1e-6);
}

static void every_depth_convention_finds_the_nearest_surface(void **state)
{
    host *self = *state;
    test_scene *source = cube_and_wall();
    sp_gl_scene *scene = upload_and_prepare(self, test_scene_compile(source));
    for (int variant = 0; variant < 8; variant++) {
        sp_view view = from_the_front();
        if (variant & 1)
            view = sp_view_orthographic(view.eye, sp_v3(0, 0, 0), view.up, 6, SIDE, SIDE);
        view.far_distance = variant & 2 ? 20 : 0;
        sp_gl_options options = linear(SP_GL_DEPTH);
        options.flags = variant & 4 ? SP_GL_REVERSED_DEPTH : 0;
        assert_float_equal(draw(self, scene, view, options), 4, 1e-4);
        assert_float_equal(self->pixels[0][0], 8, 1e-4);
    }
    sp_gl_scene_destroy(scene);
    test_scene_free(source);
}

static void a_clip_plane_cuts_through_triangles(void **state)
{
    host *self = *state;
    test_scene *source = cube_and_wall();
    sp_gl_scene *scene = upload_and_prepare(self, test_scene_compile(source));
    sp_view view = from_the_front();
    sp_cull_options culling = sp_cull_defaults();
    culling.clip_planes[culling.clip_plane_count++] = (sp_plane){{1, 0, 0}, 0};
    assert_int_equal(sp_gl_prepare(scene, NULL, &view, &culling), SP_OK);
    draw(self, scene, view, linear(SP_GL_DEPTH));
    for (int i = 0; i < PIXEL_COUNT; i++)
        assert_int_equal(self->pixels[i][0] > 0, i % SIDE >= SIDE / 2);
    sp_gl_scene_destroy(scene);
    test_scene_free(source);
}

static void a_node_and_its_lamp_are_drawn_where_the_state_has_them(void **state)
{
    host *self = *state;
    test_scene *source = cube_and_wall();
    *SP_PUSH(&source->build.arena, source->source.lights) = (sp_source_light){
        .name = "Torch",
        .record = {.direction = {0, 0, -1}, .color = {1, 1, 1}, .intensity = 18},
        .position = {0, 0, 1},
    };
    const sp_pack *pack = test_scene_compile(source);
    sp_gl_scene *scene = upload_and_prepare(self, pack);
    sp_view view = from_the_front();

    sp_state *changes;
    size_t size = sp_state_size(pack);
    sp_state_init(pack, sp_arena_alloc(&source->build.arena, size, 1), size, &changes);
    sp_transform aside = sp_transform_make(sp_v3(4, 0, 0), sp_v3(0, 1, 0), 0, 1);
    sp_state_set_transform(pack, changes, sp_node_find(pack, "Cube", 0), &aside);
    sp_state_update(pack, changes);
    assert_int_equal(sp_gl_prepare(scene, changes, &view, NULL), SP_OK);
    assert_float_equal(draw(self, scene, view, linear(SP_GL_DEPTH)), 8, 1e-4);
    /* The middle pixel sees the wall at x = 0.144, which is 5.56 m from the lamp, past the cube. */
    assert_float_equal(draw(self, scene, view, linear(SP_GL_LIGHT)), 0, 1e-6);
    sp_gl_shadow_options none = sp_gl_shadow_defaults();
    none.side = 0;
    assert_int_equal(sp_gl_scene_set_shadows(scene, &none), SP_OK);
    assert_int_equal(sp_gl_prepare(scene, changes, &view, NULL), SP_OK);
    float lux = 18 * 4 / powf(5.556f, 3);
    assert_float_equal(draw(self, scene, view, linear(SP_GL_LIGHT)), lux, 0.005);
    sp_gl_scene_destroy(scene);
    test_scene_free(source);
}

static float lux_in_the_middle(host *self, sp_gl_scene *scene)
{
    sp_view view = from_the_front();
    assert_int_equal(sp_gl_prepare(scene, NULL, &view, NULL), SP_OK);
    return draw(self, scene, view, linear(SP_GL_LIGHT));
}

static void lamps_are_added_dimmed_and_coloured(void **state)
{
    host *self = *state;
    test_scene *source = cube_and_wall();
    *SP_PUSH(&source->build.arena, source->source.lights) =
        (sp_source_light){.name = "Sun",
                          .record = {.node = SP_NONE,
                                     .type = SP_DISK_LIGHT_SUN,
                                     .direction = {0, 0, -1},
                                     .color = {1, 1, 1},
                                     .intensity = 8}};
    sp_gl_scene *scene = upload_and_prepare(self, test_scene_compile(source));
    assert_int_equal(sp_gl_scene_set_light_factor(scene, 0, (float[]){0.25f, 2, 0}), SP_OK);
    assert_float_equal(lux_in_the_middle(self, scene), 2, 0.01);
    assert_float_equal(self->pixels[MIDDLE][1], 16, 0.01);

    sp_light lamp = sp_gl_light_defaults();
    lamp.position = sp_v3(0, 0, 11);
    assert_int_equal(sp_gl_scene_set_lights(scene, &lamp, 1), SP_OK);
    assert_float_equal(lux_in_the_middle(self, scene), 3, 0.01);

    lamp.intensity = NAN;
    assert_int_equal(sp_gl_scene_set_lights(scene, &lamp, 1), SP_ERR_ARGUMENT);
    assert_int_equal(sp_gl_scene_set_light_factor(scene, 0, (float[]){1, -1, 1}), SP_ERR_ARGUMENT);
    assert_int_equal(sp_gl_scene_set_light_factor(scene, 1, (float[]){1, 1, 1}), SP_ERR_ARGUMENT);
    assert_float_equal(lux_in_the_middle(self, scene), 3, 0.01);
    assert_int_equal(sp_gl_scene_set_lights(scene, NULL, 0), SP_OK);
    assert_float_equal(lux_in_the_middle(self, scene), 2, 0.01);
    sp_gl_scene_destroy(scene);
    test_scene_free(source);
}

static void a_small_instance_fades_out_by_dithering(void **state)
{
    host *self = *state;
    test_scene *source = cube_and_wall();
    sp_gl_scene *scene = upload_and_prepare(self, test_scene_compile(source));
    sp_view view = from_the_front();
    int covered[2] = {0};
    for (int fading = 0; fading < 2; fading++) {
        sp_lod_view lod = sp_view_lod(&view);
        lod.hide_pixels = fading ? 1 : 0;
        lod.show_pixels = fading ? 2 * SIDE : 0;
        sp_cull_options culling = sp_cull_defaults();
        culling.lod = &lod;
        assert_int_equal(sp_gl_prepare(scene, NULL, &view, &culling), SP_OK);
        draw(self, scene, view, linear(SP_GL_DEPTH));
        for (int i = 0; i < PIXEL_COUNT; i++)
            covered[fading] += self->pixels[i][0] < 5;
    }
    assert_in_range(covered[1], covered[0] / 8, covered[0] * 3 / 4);
    sp_gl_scene_destroy(scene);
    test_scene_free(source);
}

/* Mesa cannot be made to hide EXT_texture_sRGB, which its own 3.3 depends on. */
static void srgb_s3tc_is_decoded_for_a_driver_that_has_only_linear_s3tc(void **state)
{
    host *self = *state;
    test_scene *source = cube_and_wall();
    test_scene_compile(source);
    const sp_disk_texture records[2] = {
        {.format = SP_DISK_TEXTURE_BC1, .width = 4, .height = 1, .mip_count = 1},
        {.format = SP_DISK_TEXTURE_BC1,
         .flags = SP_TEXTURE_SRGB,
         .width = 4,
         .height = 1,
         .mip_count = 1}};
    const uint8_t block[8] = {0x1F, 0, 0, 0xF8, 0xE4}; /* blue, red, their mean, and black */
    SP_PUT(&source->build, &source->model, TEXTURES, records, 2);
    SP_PUT(&source->build, &source->model, TEXELS, block, sizeof block);
    sp_model_view(&source->model, &source->pack);
    self->renderer->gl.EXT_texture_sRGB = 0;
    sp_gl_scene *scene = upload_and_prepare(self, &source->pack);

    const GLint wanted[2] = {GL_COMPRESSED_RGB_S3TC_DXT1_EXT, GL_SRGB8_ALPHA8};
    for (uint32_t i = 0; i < 2; i++) {
        GLint format = 0;
        assert_int_equal(sp_gl_texture_upload(scene, i), SP_OK);
        self->gl.GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT, &format);
        assert_int_equal(format, wanted[i]);
    }
    uint8_t texels[16];
    const uint8_t colors[16] = {0, 0, 255, 255, 255, 0, 0, 255, 128, 0, 128, 255, 0, 0, 0, 255};
    self->gl.GetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    assert_memory_equal(texels, colors, sizeof colors);
    sp_gl_scene_destroy(scene);
    test_scene_free(source);
}

#define HOSTED(test) cmocka_unit_test_setup_teardown(test, open_host, close_host)

/* ---- Worlds ---- */

/* The distance to what the middle pixel shows, or 0. */
static float world_depth(host *self, sp_gl_world *world)
{
    const GladGLContext *gl = &self->gl;
    sp_view view = from_the_front();
    sp_gl_options options = linear(SP_GL_DEPTH);
    gl->ClearDepth(1);
    gl->Clear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    snapshot before = take_snapshot(gl);
    assert_int_equal(sp_gl_world_prepare(world, &view, NULL), SP_OK);
    assert_int_equal(sp_gl_world_draw(world, &view, &options), SP_OK);
    snapshot after = take_snapshot(gl);
    assert_memory_equal(&before, &after, sizeof before);
    assert_int_equal(gl->GetError(), GL_NO_ERROR);
    sp_target_read(gl, &self->target, self->pixels);
    return self->pixels[MIDDLE][0];
}

static void scenes_and_placements_come_and_go_between_a_worlds_frames(void **state)
{
    host *self = *state;
    test_scene *source = cube_and_wall();
    const sp_pack *pack = test_scene_compile(source);
    sp_world *world = test_new_world(source, 2);
    sp_gl_world *drawn;
    assert_int_equal(sp_gl_world_create(self->renderer, world, &drawn), SP_OK);
    assert_true(world_depth(self, drawn) == 0);

    sp_placement level = sp_placement_defaults(pack);
    level.transform = sp_transform_make(sp_v3_splat(0), sp_v3(0, 0, 1), 30, 2);
    assert_int_equal(sp_world_place(world, &level, NULL), SP_OK);
    sp_view view = from_the_front();
    assert_int_equal(sp_gl_world_prepare(drawn, &view, NULL), SP_ERR_MISSING);
    for (int round = 0; round < 2; round++) {
        sp_gl_scene *scene;
        assert_int_equal(sp_gl_scene_create(self->renderer, pack, &scene), SP_OK);
        assert_float_equal(world_depth(self, drawn), 3, 1e-4f);
        sp_placement cube = sp_placement_defaults(pack);
        cube.node = 0;
        cube.position[2] = 2.5;
        sp_placement_id id;
        assert_int_equal(sp_world_place(world, &cube, &id), SP_OK);
        assert_float_equal(world_depth(self, drawn), 1.5f, 1e-4f);
        assert_int_equal(sp_world_remove(world, id), SP_OK);
        assert_float_equal(world_depth(self, drawn), 3, 1e-4f);
        sp_gl_scene_destroy(scene);
        assert_int_equal(sp_gl_world_draw(drawn, &view, NULL), SP_ERR_NOT_UPDATED);
    }
    sp_gl_world_destroy(drawn);
    test_scene_free(source);
}

static void scenes_share_a_texture_until_the_last_is_destroyed(void **state)
{
    host *self = *state;
    sp_pack pack;
    assert_int_equal(sp_pack_map(&pack, "tests/golden/house.spk"), SP_OK);
    sp_gl_scene *scenes[2] = {upload_and_prepare(self, &pack), upload_and_prepare(self, &pack)};
    GLuint texture = scenes[0]->materials.textures[0];
    assert_int_equal(scenes[1]->materials.textures[0], texture);
    for (int i = 0; i < 2; i++) {
        assert_true(self->gl.IsTexture(texture));
        sp_gl_scene_destroy(scenes[i]);
    }
    assert_false(self->gl.IsTexture(texture));
    sp_pack_unmap(&pack);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        HOSTED(the_hosts_state_is_neither_changed_nor_relied_on),
        HOSTED(shadow_maps_neither_change_nor_rely_on_where_the_host_draws),
        HOSTED(a_shadow_map_is_kept_until_something_moves_in_it),
        HOSTED(a_bad_index_never_reaches_the_gpu),
        HOSTED(a_damaged_pack_draws_or_is_refused),
        cmocka_unit_test(a_context_without_opengl_is_refused),
        cmocka_unit_test(the_matrix_is_that_of_glfrustum),
        HOSTED(every_depth_convention_finds_the_nearest_surface),
        HOSTED(a_clip_plane_cuts_through_triangles),
        HOSTED(a_node_and_its_lamp_are_drawn_where_the_state_has_them),
        HOSTED(lamps_are_added_dimmed_and_coloured),
        HOSTED(a_small_instance_fades_out_by_dithering),
        HOSTED(srgb_s3tc_is_decoded_for_a_driver_that_has_only_linear_s3tc),
        HOSTED(scenes_and_placements_come_and_go_between_a_worlds_frames),
        HOSTED(scenes_share_a_texture_until_the_last_is_destroyed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
