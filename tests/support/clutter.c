/* See clutter.h. */
#include "tests/support/clutter.h"
#include "scenepack/state.h"

#define LOOSE_TRIANGLES 300
#define PROPS 60

sp_transform test_random_transform(uint64_t *random, sp_box within)
{
    sp_vec3 position = test_random_point(random, within);
    sp_vec3 axis = test_random_direction(random);
    sp_transform made = sp_transform_make(position, axis, test_random_between(random, 0, 360), 1);
    for (int column = 0; column < 3; column++) {
        float scale = test_random_between(random, 0.5f, 2);
        if (test_random(random) % 5 == 0)
            scale = -scale;
        for (int row = 0; row < 3; row++)
            made.m[row][column] *= scale;
    }
    return made;
}

static uint32_t add_loose_triangles(test_scene *scene, sp_box within, uint64_t *random)
{
    sp_vec3 corners[3 * LOOSE_TRIANGLES];
    for (size_t i = 0; i < LOOSE_TRIANGLES; i++) {
        sp_vec3 *triangle = corners + 3 * i;
        triangle[0] = test_random_point(random, within);
        triangle[1] = sp_v3_add_scaled(triangle[0], test_random_direction(random), i % 50 ? 2 : 15);
        triangle[2] = sp_v3_add_scaled(sp_v3_lerp(triangle[0], triangle[1], 0.3f),
                                       test_random_direction(random), i % 4 ? 1 : 0.002f);
    }
    return test_add_mesh(scene, corners, LOOSE_TRIANGLES, 0);
}

static uint32_t add_prop_mesh(test_scene *scene, uint32_t kind, uint32_t glass)
{
    if (kind == 0)
        return test_add_ball(scene, sp_v3(0.2f, 0, 0), 1, 4, 0);
    return test_add_box(scene, (sp_box){{-1, -0.5f, -0.7f}, {1, 0.5f, 0.7f}},
                        kind == 1 ? 0 : glass);
}

void test_add_clutter(test_scene *scene, sp_vec3 center, uint64_t *random)
{
    sp_box within = sp_box_grow((sp_box){center, center}, TEST_CLUTTER_REACH);
    uint32_t glass = test_add_material(scene, "Glass");
    scene->source.materials.items[glass].record.alpha = SP_DISK_ALPHA_BLEND;
    scene->source.materials.items[glass].record.color[3] = 0.5f;

    test_add_node(scene, "Loose", SP_NONE, add_loose_triangles(scene, within, random), NULL);
    sp_transform corner = sp_transform_make(within.low, sp_v3(0, 1, 0), 0, 1);
    test_add_node(scene, "Floor", SP_NONE,
                  test_add_ground(scene, 2 * TEST_CLUTTER_REACH, 16, NULL, 0), &corner);

    uint32_t shared[3];
    for (uint32_t kind = 0; kind < 3; kind++)
        shared[kind] = add_prop_mesh(scene, kind, glass);
    for (uint32_t i = 0; i < PROPS; i++) {
        sp_transform place = test_random_transform(random, within);
        uint32_t mesh = i % 4 == 0 ? add_prop_mesh(scene, i % 3, glass) : shared[i % 3];
        uint32_t node = test_add_node(scene, "Prop", SP_NONE, mesh, &place);
        scene->source.nodes.items[node].rules.dynamic = i % 2;
    }
}

sp_state *test_new_state(test_scene *scene)
{
    size_t size = sp_state_size(&scene->pack);
    sp_state *state;
    void *memory = sp_arena_alloc(&scene->build.arena, size, 1);
    assert_int_equal(sp_state_init(&scene->pack, memory, size, &state), SP_OK);
    return state;
}

void test_stir(const sp_pack *pack, sp_state *state, sp_box within, uint64_t *random)
{
    for (uint32_t node = 0; node < SP_COUNT(pack, NODES); node++) {
        if (!(SP_ARRAY(pack, NODES)[node].flags & SP_DISK_NODE_MOVABLE) || test_random(random) % 2)
            continue;
        sp_transform place = test_random_transform(random, within);
        assert_int_equal(sp_state_set_transform(pack, state, node, &place), SP_OK);
        assert_int_equal(sp_state_set_enabled(pack, state, node, test_random(random) % 6), SP_OK);
    }
    assert_int_equal(sp_state_update(pack, state), SP_OK);
}

test_triangle_list test_list_triangles(test_scene *scene, const sp_state *state)
{
    const sp_pack *pack = &scene->pack;
    test_triangle_list list = {0};
    for (uint32_t index = 0; index < SP_COUNT(pack, INSTANCES); index++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[index];
        sp_pose pose = {.world = sp_transform_identity(), .flags = SP_POSE_ON};
        if (index)
            assert_int_equal(sp_state_get_pose(pack, state, instance->node, &pose), SP_OK);
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[instance->mesh];
        for (uint32_t i = 0; i < mesh->triangle_count && (pose.flags & SP_POSE_ON); i++) {
            test_triangle *added = SP_PUSH(&scene->build.arena, list);
            added->instance = index;
            added->triangle = mesh->first_triangle + i;
            added->node = index ? instance->node : SP_ARRAY(pack, TRIANGLES)[added->triangle].node;
            added->traits = sp_pack_triangle_traits(pack, added->triangle)->flags;
            added->mirrored = sp_transform_determinant(&pose.world) < 0;
            assert_true(sp_pack_triangle_corners(pack, added->triangle, added->corners));
            for (int k = 0; k < 3; k++)
                added->corners[k] = sp_transform_point(&pose.world, added->corners[k]);
        }
    }
    return list;
}
