/* Builds source scenes from shapes, and runs the geometry stages on them. */
#include "tests/support/scene.h"

#include "tools/scenec/bvh/bvh.h"
#include "tools/scenec/light/light.h"
#include "tools/scenec/mesh/mesh.h"
#include "tools/scenec/spatial/spatial.h"
#include "tools/scenec/spatial/volume_trees.h"
#include "tools/scenec/texture/texture.h"
#include "tools/scenec/unwrap/unwrap.h"

test_scene *test_scene_new(void)
{
    sp_arena arena = {0};
    test_scene *scene = SP_NEW(&arena, test_scene, 1);
    scene->build = (sp_build){.arena = arena, .file = "test"};
    sp_settings_defaults(&scene->build.arena, &scene->settings);
    scene->settings.light.enabled = false;
    test_add_material(scene, "White");
    return scene;
}

void test_scene_free(test_scene *scene)
{
    sp_build build = scene->build; /* the scene itself is in its arena */
    sp_build_free(&build);
}

int test_scene_set_up(void **state)
{
    *state = test_scene_new();
    return 0;
}

int test_scene_tear_down(void **state)
{
    test_scene_free(*state);
    return 0;
}

uint32_t test_add_material(test_scene *scene, const char *name)
{
    *SP_PUSH(&scene->build.arena, scene->source.materials) = sp_source_default_material(name);
    return (uint32_t)scene->source.materials.count - 1;
}

uint32_t test_add_mesh(test_scene *scene, const sp_vec3 *corners, size_t triangle_count,
                       uint32_t material)
{
    sp_arena *arena = &scene->build.arena;
    sp_source_mesh mesh = {
        .material = material,
        .vertex_count = (uint32_t)(3 * triangle_count),
        .triangle_count = (uint32_t)triangle_count,
        .indices = SP_NEW(arena, uint32_t, 3 * triangle_count),
        .positions = sp_arena_copy(arena, corners, 3 * triangle_count, sizeof *corners),
    };
    for (uint32_t i = 0; i < mesh.vertex_count; i++)
        mesh.indices[i] = i;
    *SP_PUSH(arena, scene->source.meshes) = mesh;
    return (uint32_t)scene->source.meshes.count - 1;
}

/* The corners of a square's two triangles, as steps along its sides. */
static const uint32_t square[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};

/* A cube from -1 to 1 with each face cut into squares. Faces agree exactly along their edges. */
static sp_vec3 *gridded_cube(sp_arena *arena, uint32_t cells)
{
    sp_vec3 *corners = SP_NEW(arena, sp_vec3, 36 * (size_t)cells * cells);
    sp_vec3 *next = corners;
    for (uint32_t face = 0; face < 6; face++) {
        for (uint32_t i = 0; i < 6 * cells * cells; i++) {
            uint32_t axis = face / 2;
            uint32_t low_side = face % 2;
            uint32_t column = i / 6 % cells + square[i % 6][low_side];
            uint32_t row = i / 6 / cells + square[i % 6][!low_side];
            float point[3];
            point[axis] = low_side ? -1 : 1;
            point[(axis + 1) % 3] = 2 * (float)column / (float)cells - 1;
            point[(axis + 2) % 3] = 2 * (float)row / (float)cells - 1;
            *next++ = sp_v3_load(point);
        }
    }
    return corners;
}

uint32_t test_add_box(test_scene *scene, sp_box box, uint32_t material)
{
    sp_vec3 *corners = gridded_cube(&scene->build.arena, 1);
    for (sp_vec3 *p = corners; p < corners + 36; p++)
        *p = sp_v3(p->x < 0 ? box.low.x : box.high.x, p->y < 0 ? box.low.y : box.high.y,
                   p->z < 0 ? box.low.z : box.high.z);
    return test_add_mesh(scene, corners, 12, material);
}

uint32_t test_add_ball(test_scene *scene, sp_vec3 center, float radius, uint32_t cells,
                       uint32_t material)
{
    size_t count = 12 * (size_t)cells * cells;
    sp_vec3 *corners = gridded_cube(&scene->build.arena, cells);
    for (size_t i = 0; i < 3 * count; i++)
        corners[i] = sp_v3_add_scaled(center, sp_v3_normalize(corners[i]), radius);
    return test_add_mesh(scene, corners, count, material);
}

uint32_t test_add_ground(test_scene *scene, float side, uint32_t cells,
                         float (*height)(float x, float z), uint32_t material)
{
    size_t count = 2 * (size_t)cells * cells;
    sp_vec3 *corners = SP_NEW(&scene->build.arena, sp_vec3, 3 * count);
    for (uint32_t i = 0; i < 3 * count; i++) {
        uint32_t column = i / 6 % cells + square[i % 6][1];
        uint32_t row = i / 6 / cells + square[i % 6][0];
        float x = side * (float)column / (float)cells;
        float z = side * (float)row / (float)cells;
        corners[i] = sp_v3(x, height ? height(x, z) : 0, z);
    }
    return test_add_mesh(scene, corners, count, material);
}

uint32_t test_add_node(test_scene *scene, const char *name, uint32_t parent, uint32_t mesh,
                       const sp_transform *local)
{
    sp_arena *arena = &scene->build.arena;
    sp_source_node node = {.name = sp_arena_format(arena, "%s", name),
                           .parent = parent,
                           .local = sp_matrix_identity()};
    for (int i = 0; i < 12 && local; i++)
        node.local.m[i / 4][i % 4] = local->m[i / 4][i % 4];
    if (mesh != SP_NONE) {
        node.parts = SP_NEW(arena, sp_source_part, 1);
        node.parts[node.part_count++] = sp_source_default_part(mesh);
    }
    *SP_PUSH(arena, scene->source.nodes) = node;
    return (uint32_t)scene->source.nodes.count - 1;
}

uint32_t test_add_block(test_scene *scene, const char *name, sp_box box)
{
    return test_add_node(scene, name, SP_NONE, test_add_box(scene, box, 0), NULL);
}

const sp_pack *test_scene_compile(test_scene *scene)
{
    sp_build *build = &scene->build;
    const sp_settings *settings = &scene->settings;
    sp_model *model = &scene->model;
    sp_welded welded;
    *model = (sp_model){0};
    sp_light_settings lamps = settings->light;
    lamps.daylight = SP_SWITCH_AUTO;
    if (lamps.enabled)
        assert_int_equal(sp_light_gather(build, &lamps, &scene->source, model), SP_DONE);
    assert_int_equal(sp_mesh_weld(build, &settings->mesh, &scene->source, &welded, model), SP_DONE);
    if (settings->light.enabled) {
        sp_cut_faces(build, &settings->light, model, &welded);
        assert_int_equal(sp_unwrap(build, &settings->light, &welded, model), SP_DONE);
    }
    assert_int_equal(sp_mesh_finish(build, &welded, model), SP_DONE);
    assert_int_equal(sp_texture_stage(build, &settings->textures, &scene->source, model), SP_DONE);
    assert_int_equal(sp_bvh_stage(build, &settings->trees, model), SP_DONE);
    sp_volume_trees_stage(build, &settings->trees, model);
    assert_int_equal(sp_spatial_stage(build, &settings->trees, model), SP_DONE);
    return test_scene_pack(scene);
}

const sp_pack *test_scene_pack(test_scene *scene)
{
    scene->bytes = sp_model_encode(&scene->model, &scene->build.arena);
    assert_int_equal(sp_pack_open(&scene->pack, scene->bytes.data, scene->bytes.size), SP_OK);
    sp_fault fault;
    if (sp_pack_verify(&scene->pack, &fault) != SP_OK)
        fail_msg("%s: section %u, record %u", fault.what, fault.section, (unsigned)fault.record);
    return &scene->pack;
}

bool test_scene_said(const test_scene *scene, const char *code)
{
    for (size_t i = 0; i < scene->build.messages.count; i++)
        if (strcmp(scene->build.messages.items[i].code, code) == 0)
            return true;
    return false;
}

uint32_t test_random(uint64_t *state)
{
    *state += 0x9E3779B97F4A7C15u;
    uint64_t mixed = (*state ^ *state >> 32) * 0xD6E8FEB86659FD93u;
    mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93u;
    return (uint32_t)(mixed >> 32);
}

float test_random_between(uint64_t *state, float low, float high)
{
    return low + (high - low) * (float)(test_random(state) >> 8) * 0x1p-24f;
}

sp_vec3 test_random_point(uint64_t *state, sp_box box)
{
    float x = test_random_between(state, box.low.x, box.high.x);
    float y = test_random_between(state, box.low.y, box.high.y);
    return sp_v3(x, y, test_random_between(state, box.low.z, box.high.z));
}

sp_vec3 test_random_direction(uint64_t *state)
{
    float y = test_random_between(state, -1, 1);
    float turn = test_random_between(state, 0, 2 * SP_PI);
    float ring = sqrtf(1 - y * y);
    return sp_v3(ring * cosf(turn), y, ring * sinf(turn));
}
