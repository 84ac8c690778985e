/* The mesh stage: merging, welding, normals and tangents, chunks and clusters, and the graph. */
#include "tests/support/scene.h"

#include "scenepack/nodes.h"
#include "scenepack/state.h"
#include "tools/common/model/image.h"
#include "tools/scenec/mesh/mesh.h"

static const sp_box unit_box = {{0, 0, 0}, {1, 1, 1}};

static sp_node node_called(const sp_pack *pack, const char *name)
{
    sp_node node;
    assert_int_equal(sp_node_get(pack, sp_node_find(pack, name, 0), &node), SP_OK);
    return node;
}

static uint32_t flags_of(const sp_pack *pack, const char *name)
{
    return SP_ARRAY(pack, MESHES)[SP_ARRAY(pack, INSTANCES)[node_called(pack, name).instance].mesh]
        .flags;
}

static void geometry_used_once_is_merged_and_the_rest_is_instanced(void **state)
{
    test_scene *scene = *state;
    uint32_t crate = test_add_box(scene, unit_box, 0);
    sp_transform aside = sp_transform_make(sp_v3(9, 0, 0), sp_v3(0, 1, 0), 0, 1);
    test_add_node(scene, "A", SP_NONE, crate, NULL);
    test_add_node(scene, "Wall", SP_NONE, test_add_box(scene, unit_box, 0), &aside);
    test_add_node(scene, "B", SP_NONE, crate, &aside);
    uint32_t lift = test_add_block(scene, "Lift", unit_box);
    scene->source.nodes.items[lift].rules.dynamic = true;
    const sp_pack *pack = test_scene_compile(scene);

    assert_int_equal(SP_COUNT(pack, INSTANCES), 4);
    assert_int_equal(SP_COUNT(pack, CORNERS), 3 * 12);
    assert_int_equal(node_called(pack, "Wall").flags, SP_NODE_MERGED);
    assert_int_equal(SP_ARRAY(pack, TRIANGLES)[0].node, sp_node_find(pack, "Wall", 0));
    assert_true(SP_ARRAY(pack, MESHES)[0].bounds.low[0] == 9);
    assert_true(flags_of(pack, "A") & SP_TRAIT_SHADOW);
    assert_int_equal(
        flags_of(pack, "Lift") & (SP_TRAIT_SHADOW | SP_TRAIT_OCCLUDE | SP_TRAIT_LIGHTMAP), 0);
}

static void a_merged_mirror_still_faces_outward(void **state)
{
    test_scene *scene = *state;
    sp_transform mirror = {{{-2, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    uint32_t ball = test_add_ball(scene, sp_v3_splat(0), 1, 4, 0);
    scene->source.meshes.items[ball].normals = scene->source.meshes.items[ball].positions;
    test_add_node(scene, "Ball", SP_NONE, ball, &mirror);
    const sp_pack *pack = test_scene_compile(scene);
    for (uint32_t i = 0; i < SP_COUNT(pack, CORNERS); i++) {
        sp_vec3 corners[3] = {{0, 0, 0}};
        assert_true(sp_pack_triangle_corners(pack, i, corners));
        assert_true(sp_v3_dot(sp_triangle_cross(corners), corners[0]) > 0);
        sp_vec3 normal =
            sp_direction_load(&SP_ARRAY(pack, NORMALS)[SP_ARRAY(pack, CORNERS)[i].vertex[0]]);
        assert_true(sp_v3_distance(normal, sp_v3_normalize(
                                               sp_v3_mul(corners[0], sp_v3(0.25f, 1, 1)))) < 1e-3f);
    }
}

static void generated_normals_keep_creases_and_smooth_the_rest(void **state)
{
    test_scene *scene = *state;
    test_add_block(scene, "Box", unit_box);
    assert_int_equal(SP_COUNT(test_scene_compile(scene), POSITIONS), 24);

    scene->source.nodes.items[0].parts[0].mesh = test_add_ball(scene, sp_v3_splat(0), 1, 8, 0);
    const sp_pack *pack = test_scene_compile(scene);
    assert_int_equal(SP_COUNT(pack, POSITIONS), 6 * 8 * 8 + 2);
    for (uint32_t i = 0; i < SP_COUNT(pack, POSITIONS); i++)
        assert_true(sp_v3_distance(sp_direction_load(&SP_ARRAY(pack, NORMALS)[i]),
                                   sp_v3_load(SP_ARRAY(pack, POSITIONS)[i].xyz)) < 0.03f);
}

static void tangents_follow_u_and_split_where_the_image_is_mirrored(void **state)
{
    test_scene *scene = *state;
    uint8_t flat[4] = {128, 128, 255, 255};
    sp_bytes file = sp_image_encode_png(&scene->build.arena, &(sp_image){1, 1, flat});
    *SP_PUSH(&scene->build.arena, scene->source.textures) =
        (sp_source_texture){.name = "bumps.png", .use = SP_USE_NORMAL, .file = file};
    scene->source.materials.items[0].record.maps[SP_DISK_MAP_NORMAL].texture = 0;
    const sp_vec3 corners[6] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, 0, 0}, {0, 1, 0}};
    float uvs[12] = {0, 1, 1, 1, 0, 0, 1, 1, 0, 1, 0, 0};
    uint32_t mesh = test_add_mesh(scene, corners, 2, 0);
    scene->source.meshes.items[mesh].uvs[0] = uvs;
    test_add_node(scene, "Wings", SP_NONE, mesh, NULL);
    const sp_pack *pack = test_scene_compile(scene);

    assert_int_equal(SP_COUNT(pack, TANGENTS), 6);
    for (uint32_t i = 0; i < 6; i++) {
        const sp_disk_direction *tangent = &SP_ARRAY(pack, TANGENTS)[i];
        sp_vec3 up = sp_v3_scale(sp_v3_cross(sp_v3(0, 0, 1), sp_direction_load(tangent)),
                                 tangent->xyzw[3] < 0 ? -1 : 1);
        assert_true(sp_v3_distance(up, sp_v3(0, 1, 0)) < 1e-3f);
        assert_true(SP_ARRAY(pack, POSITIONS)[i].xyz[0] * (float)tangent->xyzw[0] >= 0);
    }
}

static void triangles_without_area_are_dropped(void **state)
{
    test_scene *scene = *state;
    const sp_vec3 corners[9] = {{0, 0, 0},     {1, 0, 0}, {2, 0, 0}, {0, 0, 0}, {1, 0, 0},
                                {0, 1e-9f, 0}, {3, 3, 3}, {3, 3, 3}, {0, 1, 0}};
    test_add_node(scene, "Slivers", SP_NONE, test_add_mesh(scene, corners, 3, 0), NULL);
    const sp_pack *pack = test_scene_compile(scene);
    assert_int_equal(SP_COUNT(pack, CORNERS), 1);
    assert_int_equal(SP_ARRAY(pack, NORMALS)[0].xyzw[2], INT16_MAX);
}

static float ripples(float x, float z)
{
    return sinf(x) * cosf(z) / 4;
}

static void a_dense_mesh_gets_large_chunks_and_small_clusters(void **state)
{
    test_scene *scene = *state;
    test_add_node(scene, "Field", SP_NONE, test_add_ground(scene, 100, 150, ripples, 0), NULL);
    const sp_pack *pack = test_scene_compile(scene);
    assert_int_equal(SP_COUNT(pack, CORNERS), 2 * 150 * 150);
    assert_int_equal(SP_COUNT(pack, CHUNKS), 2);
    for (uint32_t i = 0; i < SP_COUNT(pack, CLUSTERS); i++) {
        sp_cluster cluster;
        assert_int_equal(sp_cluster_get(pack, i, &cluster), SP_OK);
        assert_true(sp_v3_largest(sp_box_extent(cluster.bounds)) <= 6);
        for (uint32_t k = 0; k < cluster.triangle_count; k++) {
            sp_vec3 corners[3] = {{0, 0, 0}};
            assert_true(sp_pack_triangle_corners(pack, cluster.first_triangle + k, corners));
            assert_true(sp_box_holds(cluster.bounds, corners[k % 3]));
            assert_true(sp_v3_length(sp_v3_cross(cluster.cone_axis,
                                                 sp_v3_normalize(sp_triangle_cross(corners)))) <=
                        cluster.cone_sine);
        }
    }

    sp_bytes on_one_thread = scene->bytes;
    scene->build.thread_count = 3;
    test_scene_compile(scene);
    assert_int_equal(scene->bytes.size, on_one_thread.size);
    assert_memory_equal(scene->bytes.data, on_one_thread.data, on_one_thread.size);
}

static void authored_levels_get_a_node_over_them(void **state)
{
    static const char *const names[] = {"Rock_LOD2.001", "Other", "Rock_lod0.001", "Lone_LOD1"};
    static const uint32_t levels[] = {2, 0, 0, 1};
    test_scene *scene = *state;
    for (uint32_t i = 0; i < 4; i++) {
        test_add_node(scene, names[i], SP_NONE, test_add_box(scene, unit_box, 0), NULL);
        scene->source.nodes.items[i].rules =
            (sp_node_rules){.has_lod_level = i != 1, .lod_level = levels[i]};
    }
    const sp_pack *pack = test_scene_compile(scene);
    assert_int_equal(node_called(pack, "Rock.001").kind, SP_NODE_LOD);
    const sp_disk_instance *coarse =
        &SP_ARRAY(pack, INSTANCES)[node_called(pack, names[0]).instance];
    assert_int_equal(coarse->lod_group, sp_node_find(pack, "Rock.001", 0));
    assert_int_equal(coarse->lod_level, 1);
    assert_false(flags_of(pack, names[0]) & SP_TRAIT_COLLIDE);
    assert_true(flags_of(pack, names[2]) & SP_TRAIT_COLLIDE);
    assert_int_equal(node_called(pack, names[3]).instance, 0);
}

static void a_skipped_node_stays_only_to_hold_a_kept_one(void **state)
{
    test_scene *scene = *state;
    uint32_t holder = test_add_block(scene, "Holder", unit_box);
    uint32_t guide = test_add_node(scene, "Guide", holder, test_add_box(scene, unit_box, 0), NULL);
    test_add_node(scene, "Kept", holder, test_add_box(scene, unit_box, 0), NULL);
    scene->source.nodes.items[holder].rules.skip = scene->source.nodes.items[guide].rules.skip =
        true;
    const sp_pack *pack = test_scene_compile(scene);
    assert_int_equal(SP_COUNT(pack, NODES), 2);
    assert_int_equal(SP_COUNT(pack, CORNERS), 12);
    assert_int_equal(node_called(pack, "Kept").parent, 0);
}

static void a_far_scene_moves_the_origin_and_keeps_its_detail(void **state)
{
    test_scene *scene = *state;
    test_add_block(scene, "Stud", (sp_box){{0, 0, 0}, {0.001f, 1, 1}});
    scene->source.nodes.items[0].local.m[0][3] = 5000000.25;
    sp_pack_info info;
    assert_int_equal(sp_pack_get_info(test_scene_compile(scene), &info), SP_OK);
    assert_true(info.origin[0] == 5000000 && info.origin[1] == 0);
    assert_true(fabsf(info.bounds.high.x - 0.251f) < 1e-6f);

    sp_welded welded;
    scene->source.nodes.items[0].local.m[0][3] = 1e30;
    assert_int_equal(
        sp_mesh_weld(&scene->build, &scene->settings.mesh, &scene->source, &welded, &scene->model),
        SP_BAD_INPUT);
    assert_true(test_scene_said(scene, "too-far"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST_WITH_SCENE(geometry_used_once_is_merged_and_the_rest_is_instanced),
        TEST_WITH_SCENE(a_merged_mirror_still_faces_outward),
        TEST_WITH_SCENE(generated_normals_keep_creases_and_smooth_the_rest),
        TEST_WITH_SCENE(tangents_follow_u_and_split_where_the_image_is_mirrored),
        TEST_WITH_SCENE(triangles_without_area_are_dropped),
        TEST_WITH_SCENE(a_dense_mesh_gets_large_chunks_and_small_clusters),
        TEST_WITH_SCENE(authored_levels_get_a_node_over_them),
        TEST_WITH_SCENE(a_skipped_node_stays_only_to_hold_a_kept_one),
        TEST_WITH_SCENE(a_far_scene_moves_the_origin_and_keeps_its_detail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
