/* Mesh against mesh with every kind of volume tree and under a budget, and the broad phase's grid,
 * against exhaustive search. */
#include "runtime/core/collide/volume_trees.h"
#include "runtime/core/pack/verify.h"
#include "runtime/core/spatial/broad_phase.h"
#include "runtime/core/spatial/separating_axes.h"
#include "scenepack/state.h"
#include "tests/support/clutter.h"

enum { STICKS = 40, CHIPS = 160, NODES = 4, MAX_PAIRS = 50000 };

static uint64_t scramble(uint32_t a, uint32_t b)
{
    uint64_t state = (uint64_t)a << 32 | b;
    return test_random(&state) + ((uint64_t)1 << 40);
}

static uint64_t digest(const sp_pair *pairs, uint32_t count)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += scramble(pairs[i].a, pairs[i].b);
    return sum;
}

static sp_box around(sp_vec3 center, float reach)
{
    return sp_box_grow((sp_box){center, center}, reach);
}

/* Long triangles, which the BVH splits, among small ones. */
static uint32_t add_thicket(test_scene *scene, sp_vec3 center, uint64_t *random)
{
    sp_vec3 corners[STICKS + CHIPS][3];
    for (int i = 0; i < STICKS + CHIPS; i++) {
        corners[i][0] = test_random_point(random, around(center, 1.5f));
        for (int k = 1; k < 3; k++)
            corners[i][k] = sp_v3_add_scaled(corners[i][0], test_random_direction(random),
                                             i < STICKS && k == 1 ? 4 : 0.3f);
    }
    return test_add_mesh(scene, corners[0], STICKS + CHIPS, 0);
}

/* Nodes 0 and 1 are merged, and the other two move. */
static test_scene *make_scene(sp_tree_volume volume)
{
    uint64_t random = 1;
    test_scene *scene = test_scene_new();
    scene->settings.trees.volume = volume;
    for (uint32_t i = 0; i < NODES; i++) {
        uint32_t node = test_add_node(scene, "Thicket", SP_NONE,
                                      add_thicket(scene, sp_v3_splat(0), &random), NULL);
        scene->source.nodes.items[node].rules.dynamic = i >= 2;
    }
    test_scene_compile(scene);
    return scene;
}

static uint32_t mesh_of(const sp_pack *pack, uint32_t node)
{
    return SP_ARRAY(pack, INSTANCES)[SP_ARRAY(pack, NODES)[node].instance].mesh;
}

/* The first scene's pack, in which node 3 has the second's volumes. */
static sp_pack mix_packs(test_scene *first, const test_scene *second)
{
    sp_arena *arena = &first->build.arena;
    sp_pack mixed = first->pack;
    const sp_pack *packs[2] = {&first->pack, &second->pack};
    sp_disk_volume_tree *records = SP_NEW(arena, sp_disk_volume_tree, SP_COUNT(&mixed, MESHES));
    SP_LIST(float) floats = {0};
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t mesh = mesh_of(&mixed, 2 + i);
        uint32_t count = SP_COUNT(packs[i], TREE_VOLUMES);
        if (count == 0)
            continue;
        records[mesh] = SP_ARRAY(packs[i], VOLUME_TREES)[mesh];
        records[mesh].first += (uint32_t)floats.count;
        memcpy(SP_EXTEND(arena, floats, count), SP_ARRAY(packs[i], TREE_VOLUMES),
               count * sizeof(float));
    }
    mixed.private_data[SP_SECTION_VOLUME_TREES] = records;
    mixed.private_count[SP_SECTION_VOLUME_TREES] = SP_COUNT(&mixed, MESHES);
    mixed.private_data[SP_SECTION_TREE_VOLUMES] = floats.items;
    mixed.private_count[SP_SECTION_TREE_VOLUMES] = floats.count;
    return mixed;
}

/* Stretched and mirrored at random, and in odd rounds far from the origin. */
static sp_query_options stir(test_scene *scene, int round)
{
    uint64_t random = (uint64_t)round;
    sp_state *state = test_new_state(scene);
    for (uint32_t node = 2; node < NODES; node++) {
        sp_transform pose =
            test_random_transform(&random, around(sp_v3_splat(round % 2 ? 900 : 0), 1));
        assert_int_equal(sp_state_set_transform(&scene->pack, state, node, &pose), SP_OK);
    }
    assert_int_equal(sp_state_update(&scene->pack, state), SP_OK);
    sp_query_options options = sp_query_defaults();
    options.state = state;
    return options;
}

static uint64_t exhaustive_pairs(test_triangle_list all, uint32_t a, uint32_t b)
{
    uint64_t sum = 0;
    for (const test_triangle *t = all.items; t < all.items + all.count; t++)
        for (const test_triangle *u = all.items; t->node == a && u < all.items + all.count; u++)
            if (u->node == b && sp_triangles_touch(t->corners, u->corners))
                sum += scramble(t->triangle, u->triangle);
    return sum;
}

static void any_two_kinds_find_the_pairs_of_exhaustive_search(void **unused)
{
    (void)unused;
    static const sp_pair asked[] = {{2, 3}, {0, 3}, {2, 1}};
    test_scene *scenes[SP_DISK_VOLUME_KINDS];
    for (uint32_t kind = 0; kind < SP_DISK_VOLUME_KINDS; kind++) {
        const sp_pack *pack = &(scenes[kind] = make_scene((sp_tree_volume)kind))->pack;
        const sp_disk_volume_tree *record = SP_AT(pack, VOLUME_TREES, mesh_of(pack, 2));
        assert_int_equal(record ? record->kind : SP_DISK_VOLUME_BOX, kind);
    }
    assert_true(SP_COUNT(&scenes[0]->pack, SBVH_PIECES) > 0);
    sp_pair *pairs = SP_NEW(&scenes[0]->build.arena, sp_pair, MAX_PAIRS);
    uint64_t total = 0;
    for (int round = 0; round < 8; round++) {
        test_triangle_list all = test_list_triangles(scenes[0], stir(scenes[0], round).state);
        for (const sp_pair *nodes = asked; nodes < asked + SP_LENGTH(asked); nodes++) {
            uint64_t wanted = exhaustive_pairs(all, nodes->a, nodes->b);
            for (uint32_t i = 0; i < SP_DISK_VOLUME_KINDS * SP_DISK_VOLUME_KINDS; i++) {
                test_scene *first = scenes[i / SP_DISK_VOLUME_KINDS];
                sp_pack pack = mix_packs(first, scenes[i % SP_DISK_VOLUME_KINDS]);
                sp_query_options options = stir(first, round);
                uint32_t count;
                assert_int_equal(
                    sp_mesh_pairs(&pack, nodes->a, nodes->b, &options, pairs, MAX_PAIRS, &count),
                    SP_OK);
                assert_int_equal(digest(pairs, count), wanted);
                total += count;
            }
        }
    }
    assert_true(total > 5000);
    for (uint32_t kind = 0; kind < SP_DISK_VOLUME_KINDS; kind++)
        test_scene_free(scenes[kind]);
}

/* Flat volumes that meet only in their own plane, where rounding decides. */
static void a_tilted_sheet_touches_its_copy_alike_with_every_kind(void **unused)
{
    (void)unused;
    uint32_t counts[SP_DISK_VOLUME_KINDS];
    for (uint32_t kind = 0; kind < SP_DISK_VOLUME_KINDS; kind++) {
        uint64_t random = 4;
        test_scene *scene = test_scene_new();
        scene->settings.trees.volume = (sp_tree_volume)kind;
        uint32_t mesh = test_add_ground(scene, 3, 9, NULL, 0);
        sp_transform pose = test_random_transform(&random, around(sp_v3_splat(50), 1));
        for (uint32_t i = 0; i < 2; i++) {
            test_add_node(scene, "Sheet", SP_NONE, mesh, &pose);
            scene->source.nodes.items[i].rules.dynamic = true;
        }
        assert_int_equal(
            sp_mesh_pairs(test_scene_compile(scene), 0, 1, NULL, NULL, 0, &counts[kind]),
            SP_ERR_FULL);
        assert_int_equal(counts[kind], counts[0]);
        test_scene_free(scene);
    }
}

static void a_budget_gives_the_true_answer_or_perhaps(void **unused)
{
    (void)unused;
    test_scene *scene = make_scene(SP_TREE_VOLUME_OBB);
    uint32_t answers[2] = {0, 0};
    for (int round = 0; round < 12; round++) {
        sp_query_options options = stir(scene, round);
        for (uint32_t b = 1; b < NODES; b++) {
            bool touching;
            sp_touching touch;
            uint32_t left = UINT32_MAX;
            assert_int_equal(sp_mesh_touches(&scene->pack, b - 1, b, &options, &touching), SP_OK);
            assert_int_equal(
                sp_mesh_touches_on_budget(&scene->pack, b - 1, b, &options, &left, &touch), SP_OK);
            answers[touching]++;
            uint32_t needed = UINT32_MAX - left;
            const uint32_t budgets[] = {0, needed / 2, needed - (needed > 0), needed};
            for (size_t i = 0; i < SP_LENGTH(budgets); i++) {
                left = budgets[i];
                sp_mesh_touches_on_budget(&scene->pack, b - 1, b, &options, &left, &touch);
                assert_int_equal(touch, budgets[i] < needed ? SP_TOUCHING_PERHAPS
                                        : touching          ? SP_TOUCHING_YES
                                                            : SP_TOUCHING_NO);
                assert_int_equal(left, 0);
            }
        }
    }
    assert_true(answers[0] > 0 && answers[1] > 0);
    test_scene_free(scene);
}

static void a_damaged_record_is_refused(void **unused)
{
    (void)unused;
    test_scene *scene = make_scene(SP_TREE_VOLUME_KDOP);
    for (int damage = 0; damage < 3; damage++) {
        sp_pack pack = mix_packs(scene, scene);
        sp_disk_volume_tree *record =
            (sp_disk_volume_tree *)SP_AT(&pack, VOLUME_TREES, mesh_of(&pack, 3));
        record->kind += damage == 1;
        record->first += damage == 2 ? SP_COUNT(&pack, TREE_VOLUMES) : 0;
        sp_fault fault;
        bool touching;
        assert_int_equal(sp_verify_collide(&pack, &fault), damage == 0);
        assert_int_equal(sp_mesh_touches(&pack, 2, 3, NULL, &touching),
                         damage ? SP_ERR_CORRUPT : SP_OK);
    }
    test_scene_free(scene);
}

enum { CUBE, SHEET, LINE, LATTICE, POINTS, ONE_ENDLESS, CLUMPS, LAYOUT_COUNT };

static sp_box box_in_layout(int layout, uint32_t index, uint64_t *random)
{
    sp_vec3 center = test_random_point(random, around(sp_v3_splat(0), 9));
    float radius = test_random_between(random, -0.1f, 0.8f); /* some are empty */
    sp_vec3 whole = sp_v3(floorf(center.x), floorf(center.y), floorf(center.z));
    switch (layout) {
    case SHEET:
        return around(sp_v3_mul(center, sp_v3(3, 0.1f, 3)), radius);
    case LINE:
        return around(sp_v3_mul(center, sp_v3(0, 90, 0)), radius);
    case LATTICE: /* touching exactly, far out */
        return around(sp_v3_add(whole, sp_v3_splat(70000)), 0.5f);
    case POINTS:
        return around(whole, 0);
    case ONE_ENDLESS:
        return around(center, index == 5 ? INFINITY : radius);
    case CLUMPS:
        return around(sp_v3_add(center, sp_v3_splat(index % 2 ? 1e5f : 0)), radius);
    default:
        return around(center, radius);
    }
}

static void the_grid_takes_like_boxes_and_finds_every_pair_once(void **unused)
{
    (void)unused;
    enum { COUNT = 600 };
    uint64_t random = 9;
    sp_arena arena = {0};
    sp_box *boxes = SP_NEW(&arena, sp_box, COUNT);
    sp_pair *pairs = SP_NEW(&arena, sp_pair, MAX_PAIRS);
    size_t size = sp_broad_phase_scratch_size(COUNT);
    void *scratch = sp_arena_alloc(&arena, size, 1);
    for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
        uint64_t wanted = 0;
        for (uint32_t b = 0; b < COUNT; b++) {
            boxes[b] = box_in_layout(layout, b, &random);
            for (uint32_t a = 0; a < b && !sp_box_is_empty(boxes[b]); a++)
                if (sp_box_overlaps(boxes[a], boxes[b]) && !sp_box_is_empty(boxes[a]))
                    wanted += scramble(a, b);
        }
        uint32_t count;
        assert_int_equal(sp_broad_phase(boxes, COUNT, scratch, size, pairs, MAX_PAIRS, &count),
                         SP_OK);
        assert_true(count > 0);
        assert_int_equal(digest(pairs, count), wanted);
        sp_pair_list list = {0};
        assert_int_equal(sp_pair_in_grid(boxes, COUNT, scratch, &list), layout < ONE_ENDLESS);
    }
    sp_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_two_kinds_find_the_pairs_of_exhaustive_search),
        cmocka_unit_test(a_tilted_sheet_touches_its_copy_alike_with_every_kind),
        cmocka_unit_test(a_budget_gives_the_true_answer_or_perhaps),
        cmocka_unit_test(a_damaged_record_is_refused),
        cmocka_unit_test(the_grid_takes_like_boxes_and_finds_every_pair_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
