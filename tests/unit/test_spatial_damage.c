/* Culling, the state and the spatial queries end, and stay in bounds, whatever a pack's bytes. */
#include "runtime/core/pack/verify.h"
#include "scenepack/cull.h"
#include "scenepack/spatial.h"
#include "scenepack/state.h"
#include "tests/support/clutter.h"

#define ROOM 64
#define MAX_MEMORY (1 << 22)

static const sp_box around = {{-12, -12, -12}, {12, 12, 12}};

/* Returns how many calls reported damage. */
static int run_everything(const sp_pack *pack, uint64_t *random)
{
    int damaged = 0;
    void *memory = test_malloc(sp_state_size(pack));
    sp_state *state;
    assert_int_equal(sp_state_init(pack, memory, sp_state_size(pack), &state), SP_OK);
    for (int i = 0; i < 12; i++) {
        uint32_t node = test_random(random) % SP_COUNT(pack, NODES);
        sp_transform place = test_random_transform(random, around);
        sp_state_set_transform(pack, state, node, &place);
        sp_state_set_switch(pack, state, node, 1);
    }
    assert_int_equal(sp_state_update(pack, state), SP_OK);

    size_t size = sp_cull_scratch_size(pack);
    if (size < MAX_MEMORY) {
        sp_batch batches[ROOM];
        sp_draw_range ranges[ROOM];
        sp_draw_instance instances[ROOM];
        sp_draw_list list = {batches, ranges, instances, ROOM, ROOM, .instance_capacity = ROOM};
        sp_view view =
            sp_view_perspective(sp_v3(0, 0, 30), sp_v3_splat(0), sp_v3(0, 1, 0), 50, 1, 1);
        void *scratch = test_malloc(size);
        damaged += sp_cull(pack, state, &view, NULL, scratch, size, &list) == SP_ERR_CORRUPT;
        test_free(scratch);
    }

    sp_query_options options = sp_query_defaults();
    options.state = state;
    uint32_t count;
    damaged +=
        sp_range_box(pack, sp_box_grow(around, -6), &options, NULL, 0, &count) == SP_ERR_CORRUPT;
    for (int i = 0; i < 8; i++) {
        uint32_t a = test_random(random) % SP_COUNT(pack, NODES);
        uint32_t b = test_random(random) % SP_COUNT(pack, NODES);
        sp_pose pose;
        sp_solid_relation relation;
        sp_state_get_pose(pack, state, a, &pose);
        damaged +=
            sp_solid_at(pack, sp_box_center(pose.bounds), &options, &count) == SP_ERR_CORRUPT;
        damaged += sp_solids_compare(pack, state, a, b, &relation) == SP_ERR_CORRUPT;
        damaged +=
            sp_mesh_pairs(pack, a, i ? b : SP_NONE, &options, NULL, 0, &count) == SP_ERR_CORRUPT;
    }
    test_free(memory);
    return damaged;
}

static void damage_is_survived_and_a_verified_pack_is_never_called_corrupt(void **unused)
{
    (void)unused;
    uint64_t random = 12;
    test_scene *scene = test_scene_new();
    scene->settings.trees.octree_leaf_triangles = 32;
    test_add_clutter(scene, sp_v3_splat(0), &random);
    scene->source.nodes.items[3].rules.billboard = SP_BILLBOARD_CAMERA;
    const sp_pack *pack = test_scene_compile(scene);
    assert_int_equal(run_everything(pack, &random), 0);

    const uint32_t kinds[] = {
        SP_SECTION_NODES,          SP_SECTION_INSTANCES,    SP_SECTION_MESHES,
        SP_SECTION_CHUNKS,         SP_SECTION_SPANS,        SP_SECTION_CLUSTERS,
        SP_SECTION_SORTED_TREES,   SP_SECTION_SORTED_NODES, SP_SECTION_SORTED_RUNS,
        SP_SECTION_SUBTREES,       SP_SECTION_OBJECTS,      SP_SECTION_OCTREE,
        SP_SECTION_OCTREE_ENTRIES, SP_SECTION_SOLID_OCTREE, SP_SECTION_SOLID_ENTRIES,
        SP_SECTION_SOLID_NODES};
    const uint32_t values[] = {0, 1, 2, 7, 60, 4000, 0x7F800000, 0x7FFFFFFF, 0xFFFFFFFE, SP_NONE};
    int reports = 0;
    for (size_t round = 0; round < 1500; round++) {
        uint32_t kind = kinds[round % SP_LENGTH(kinds)];
        uint32_t *words = (uint32_t *)pack->private_data[kind];
        size_t size = (size_t)pack->private_count[kind] * sp_section_stride(kind);
        uint32_t *saved = test_malloc(size);
        memcpy(saved, words, size);
        for (size_t i = 0; i < (round % 3 ? 1 : 25); i++)
            words[test_random(&random) % (size / 4)] =
                values[test_random(&random) % SP_LENGTH(values)];

        sp_fault fault;
        bool verified = sp_verify_scene(pack, &fault) && sp_verify_spatial(pack, &fault);
        int damaged = run_everything(pack, &random);
        if (verified && kind >= SP_SECTION_SORTED_TREES)
            assert_int_equal(damaged, 0);
        reports += damaged;
        memcpy(words, saved, size);
        test_free(saved);
    }
    assert_true(reports > 50);
    test_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(damage_is_survived_and_a_verified_pack_is_never_called_corrupt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
