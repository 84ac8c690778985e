/* Bounding volumes, closed meshes and convex stand-ins. */
#include "runtime/core/base/triangle.h"
#include "scenepack/spatial.h"
#include "scenepack/state.h"
#include "tests/support/clutter.h"
#include "tools/scenec/spatial/convex.h"

static sp_box cube_at(float x, float half)
{
    return sp_box_grow((sp_box){{x, 0, 0}, {x, 0, 0}}, half);
}

static sp_volumes volumes_of(const sp_pack *pack, const sp_state *state, uint32_t node)
{
    sp_volumes volumes;
    assert_int_equal(sp_volumes_get(pack, state, node, &volumes), SP_OK);
    return volumes;
}

static uint32_t solid_at(const sp_pack *pack, const sp_state *state, sp_vec3 point)
{
    sp_query_options options = sp_query_defaults();
    options.state = state;
    uint32_t node;
    assert_int_equal(sp_solid_at(pack, point, &options, &node), SP_OK);
    return node;
}

/* One mesh of several boxes. One whose low corner is above its high one faces inward. */
static uint32_t add_boxes(test_scene *scene, const sp_box *boxes, size_t count)
{
    sp_vec3 *corners = SP_NEW(&scene->build.arena, sp_vec3, 36 * count);
    for (size_t i = 0; i < count; i++) {
        bool inward = sp_box_is_empty(boxes[i]);
        sp_box box = inward ? (sp_box){boxes[i].high, boxes[i].low} : boxes[i];
        uint32_t index = test_add_box(scene, box, 0);
        const sp_source_mesh *mesh = &scene->source.meshes.items[index];
        for (size_t k = 0; k < 36; k++)
            corners[36 * i + k] =
                sp_v3_load(mesh->positions + 3 * mesh->indices[inward ? 35 - k : k]);
    }
    return test_add_mesh(scene, corners, 12 * count, 0);
}

/* ---- Volumes ---- */

static void volumes_hold_every_corner_and_never_part_what_touches(void **unused)
{
    (void)unused;
    uint64_t random = 9;
    for (int far = 0; far < 2; far++) {
        test_scene *scene = test_scene_new();
        test_add_clutter(scene, sp_v3_splat(far ? 900 : 0), &random);
        sp_transform place = test_random_transform(&random, cube_at(0, 5));
        test_add_node(scene, "Fine", SP_NONE, test_add_ball(scene, sp_v3(3, 0, 0), 2, 12, 0),
                      &place);
        const sp_pack *pack = test_scene_compile(scene);
        test_triangle_list all = test_list_triangles(scene, NULL);
        for (const test_triangle *t = all.items; t < all.items + all.count; t++) {
            sp_volumes volumes = volumes_of(pack, NULL, t->node);
            sp_vec3 corner = t->corners[t->triangle % 3];
            sp_vec3 away = sp_v3_add(corner, test_random_direction(&random));
            sp_transform turn = test_random_transform(&random, (sp_box){corner, corner});
            const sp_shape touching[] = {sp_shape_sphere(corner, 0), sp_shape_sphere(away, 1.001f),
                                         sp_shape_capsule(corner, away, 0),
                                         sp_shape_box((sp_box){{0, 0, 0}, {1, 1, 1}}, &turn)};
            assert_int_equal(
                sp_volumes_separate_shape(&volumes, &touching[test_random(&random) % 4]),
                SP_VOLUME_NONE);
        }
        test_scene_free(scene);
    }
}

static void each_volume_parts_pairs_that_the_cheaper_ones_cannot(void **unused)
{
    (void)unused;
    uint64_t random = 10;
    test_scene *scene = test_scene_new();
    const sp_vec3 p[] = {{0, 0, 0}, {3, 0.2f, 0.7f}, {0.4f, 1, 0}, {0.9f, 0.3f, 1.5f}};
    const sp_vec3 wedge[] = {p[0], p[2], p[1], p[0], p[1], p[3],
                             p[1], p[2], p[3], p[2], p[0], p[3]};
    uint32_t mesh = test_add_mesh(scene, wedge, 4, 0);
    for (uint32_t i = 0; i < 2; i++) {
        test_add_node(scene, "Wedge", SP_NONE, mesh, NULL);
        scene->source.nodes.items[i].rules.dynamic = true;
    }
    const sp_pack *pack = test_scene_compile(scene);
    sp_state *state = test_new_state(scene);
    int verdicts[SP_VOLUME_HULL + 1] = {0};
    int missed = 0;
    for (int round = 0; round < 3000; round++) {
        for (uint32_t i = 0; i < 2; i++) {
            sp_transform place = test_random_transform(&random, cube_at(0, 2));
            assert_int_equal(sp_state_set_transform(pack, state, i, &place), SP_OK);
        }
        assert_int_equal(sp_state_update(pack, state), SP_OK);
        sp_volumes a = volumes_of(pack, state, 0);
        sp_volumes b = volumes_of(pack, state, 1);
        sp_volume verdict = sp_volumes_separate(&a, &b);
        verdicts[verdict]++;
        sp_solid_relation relation;
        assert_int_equal(sp_solids_compare(pack, state, 0, 1, &relation), SP_OK);
        missed += verdict == SP_VOLUME_NONE && relation == SP_SOLIDS_APART;
    }
    for (size_t i = 0; i < SP_LENGTH(verdicts); i++)
        assert_true(verdicts[i] > 20);
    assert_true(missed <= 2); /* the wedges are their own hulls */
    test_scene_free(scene);
}

static void volumes_fit_a_turned_plank_a_sheet_and_a_ball(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    sp_transform turn = sp_transform_make(sp_v3(5, 1, 2), sp_v3(1, 2, 3), 50, 1);
    test_add_node(scene, "Plank", SP_NONE, test_add_box(scene, (sp_box){{0}, {4, 0.1f, 1}}, 0),
                  &turn);
    test_add_node(scene, "Sheet", SP_NONE, test_add_ground(scene, 2, 20, NULL, 0), &turn);
    test_add_node(scene, "Ball", SP_NONE, test_add_ball(scene, sp_v3_splat(0), 2, 16, 0), &turn);
    test_add_node(scene, "Empty", SP_NONE, SP_NONE, NULL);
    const sp_pack *pack = test_scene_compile(scene);

    sp_volumes plank = volumes_of(pack, NULL, 0);
    assert_float_equal(8 * fabsf(sp_transform_determinant(&plank.oriented_box)), 0.4f, 0.001f);
    assert_int_equal(plank.hull_point_count, 8);
    sp_volumes sheet = volumes_of(pack, NULL, 1);
    assert_float_equal(sp_transform_determinant(&sheet.oriented_box), 0, 0.001f);
    assert_float_equal(sheet.radius, sqrtf(2), 0.001f);
    assert_false(sheet.is_solid);
    sp_volumes ball = volumes_of(pack, NULL, 2);
    assert_float_equal(ball.radius, 2, 0.01f);
    for (size_t i = 0; i < ball.hull_point_count; i++)
        assert_true(sp_v3_distance(sp_v3_load(ball.hull_points + 3 * i), ball.center) < 2.2f);
    assert_int_equal(sp_volumes_get(pack, NULL, 3, &ball), SP_ERR_ARGUMENT);
    test_scene_free(scene);
}

/* ---- Solids ---- */

/* By solid angles. `*clearance` becomes the least of itself and the distance to the node. */
static bool winds_around(test_triangle_list all, uint32_t node, sp_vec3 point, float *clearance)
{
    double angle = 0;
    for (const test_triangle *t = all.items; t < all.items + all.count; t++) {
        if (t->node != node)
            continue;
        sp_vec3 v[3];
        for (int k = 0; k < 3; k++)
            v[k] = sp_v3_normalize(sp_v3_sub(t->corners[k], point));
        float volume = sp_v3_dot(v[0], sp_v3_cross(v[1], v[2])) * (t->mirrored ? -1.0f : 1.0f);
        angle += 2 * atan2f(volume, 1 + sp_v3_dot(v[0], v[1]) + sp_v3_dot(v[1], v[2]) +
                                        sp_v3_dot(v[2], v[0]));
        sp_vec3 nearest = sp_triangle_closest(t->corners, point, NULL);
        *clearance = sp_min(*clearance, sp_v3_distance(nearest, point));
    }
    return angle > 2 * SP_PI;
}

static void inside_matches_solid_angles_with_a_bsp_and_without(void **unused)
{
    (void)unused;
    for (int round = 0; round < 4; round++) {
        uint64_t random = 11;
        test_scene *scene = test_scene_new();
        scene->settings.trees.bsp_nodes = round % 2 ? 2048 : 0;
        test_add_clutter(scene, sp_v3_splat(round / 2 ? 900 : 0), &random);
        const sp_pack *pack = test_scene_compile(scene);
        assert_int_equal(SP_COUNT(pack, SOLID_NODES) > 0, round % 2);
        sp_state *state = test_new_state(scene);
        test_stir(pack, state, sp_box_load(&SP_ARRAY(pack, MESHES)[0].bounds), &random);
        test_triangle_list all = test_list_triangles(scene, state);
        int inside_count = 0;
        for (int i = 0; i < 400; i++) {
            const test_triangle *near = &all.items[test_random(&random) % all.count];
            sp_vec3 point =
                sp_v3_add_scaled(near->corners[0], test_random_direction(&random), 0.3f);
            uint32_t found = solid_at(pack, state, point);
            float clearance = INFINITY;
            bool wanted =
                winds_around(all, found == SP_NONE ? near->node : found, point, &clearance);
            if (clearance > 0.005f && (found != SP_NONE || near->node > 1))
                assert_int_equal(found != SP_NONE, wanted);
            assert_true(found > 1); /* the loose triangles and the floor are open */
            inside_count += found != SP_NONE;
        }
        assert_in_range(inside_count, 50, 350);
        test_scene_free(scene);
    }
}

static void a_solid_may_cross_itself_and_have_a_cavity(void **unused)
{
    (void)unused;
    const sp_box boxes[] = {cube_at(0, 2), {{1, -1, -1}, {4, 1, 1}}, cube_at(-1, -0.5f)};
    for (uint32_t nodes = 0; nodes <= 2048; nodes += 2048) {
        test_scene *scene = test_scene_new();
        scene->settings.trees.bsp_nodes = nodes;
        test_add_node(scene, "Odd", SP_NONE, add_boxes(scene, boxes, 3), NULL);
        const sp_pack *pack = test_scene_compile(scene);
        /* On a grid, so that rays run through the faces' diagonals and along their planes. */
        for (int i = 0; i < 28 * 20 * 20; i++) {
            const int steps[] = {i / 400 - 10, i / 20 % 20 - 10, i % 20 - 10};
            sp_vec3 point =
                sp_v3_scale(sp_v3((float)steps[0], (float)steps[1], (float)steps[2]), 0.25f);
            int winding[2] = {0, 0}; /* with the boxes a little smaller, and a little larger */
            for (int k = 0; k < 6; k++) {
                sp_box box = k / 2 == 2 ? cube_at(-1, 0.5f) : boxes[k / 2];
                if (sp_box_holds(sp_box_grow(box, k % 2 ? 0.01f : -0.01f), point))
                    winding[k % 2] += k / 2 == 2 ? -1 : 1;
            }
            if ((winding[0] > 0) == (winding[1] > 0))
                assert_int_equal(solid_at(pack, NULL, point) == 0, winding[0] > 0);
        }
        test_scene_free(scene);
    }
}

static void holes_and_inward_faces_open_a_mesh_but_t_junctions_do_not(void **unused)
{
    (void)unused;
    const sp_vec3 p[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0.5f, 0.5f, 0}};
    const sp_vec3 split[] = {p[0], p[1], p[3], p[1], p[2], p[3], p[2], p[0],
                             p[3], p[0], p[2], p[4], p[0], p[4], p[1]};
    test_scene *scene = test_scene_new();
    sp_transform turn = sp_transform_make(sp_v3(7, 1, 2), sp_v3(1, 2, 3), 50, 1);
    test_add_node(scene, "Split", SP_NONE, test_add_mesh(scene, split, 5, 0), &turn);
    test_add_node(scene, "Holed", SP_NONE, test_add_mesh(scene, split, 4, 0), NULL);
    test_add_node(scene, "Room", SP_NONE, add_boxes(scene, (sp_box[]){cube_at(0, -20)}, 1), NULL);
    test_add_block(scene, "Ghost", cube_at(3, 1));
    scene->source.nodes.items[3].parts[0].flags &= ~SP_DISK_TRAIT_COLLIDE;
    const sp_pack *pack = test_scene_compile(scene);
    for (uint32_t node = 0; node < 4; node++)
        assert_int_equal(volumes_of(pack, NULL, node).is_solid, node == 0);
    assert_int_equal(solid_at(pack, NULL, sp_transform_point(&turn, sp_v3_splat(0.2f))), 0);
    assert_int_equal(solid_at(pack, NULL, sp_v3_splat(0.2f)), SP_NONE);
    sp_solid_relation relation;
    assert_int_equal(sp_solids_compare(pack, NULL, 0, 1, &relation), SP_ERR_ARGUMENT);
    test_scene_free(scene);
}

static void solids_are_apart_overlapping_or_one_within_the_other(void **unused)
{
    (void)unused;
    const struct {
        sp_box guest[2];
        sp_solid_relation relation;
    } cases[] = {
        {{cube_at(3, 0.2f), cube_at(3.5f, 0.2f)}, SP_SOLIDS_A_IN_B},
        {{cube_at(3, 0.2f), cube_at(-3, 0.2f)}, SP_SOLIDS_A_IN_B}, /* either side of the cavity */
        {{cube_at(0.3f, 0.2f), cube_at(-0.3f, 0.2f)}, SP_SOLIDS_APART}, /* within the cavity */
        {{cube_at(0, 0.2f), cube_at(9, 0.2f)}, SP_SOLIDS_APART},
        {{cube_at(3, 0.2f), cube_at(9, 0.2f)}, SP_SOLIDS_OVERLAP}, /* one piece in, one out */
        {{cube_at(0, 2), cube_at(3, 0.2f)}, SP_SOLIDS_OVERLAP},    /* around the cavity */
        {{cube_at(5, 0.5f), cube_at(3, 0.2f)}, SP_SOLIDS_OVERLAP}, /* through the surface */
        {{cube_at(0, 7), cube_at(20, 1)}, SP_SOLIDS_B_IN_A},
    };
    for (int round = 0; round < 4; round++) {
        test_scene *scene = test_scene_new();
        scene->settings.trees.bsp_nodes = round % 2 ? 2048 : 0;
        sp_transform turn = sp_transform_make(sp_v3(7, 1, 2), sp_v3(1, 2, 3), 50, -1);
        test_add_node(scene, "Host", SP_NONE,
                      add_boxes(scene, (sp_box[]){cube_at(0, 5), cube_at(0, -1)}, 2), &turn);
        for (size_t i = 0; i < SP_LENGTH(cases); i++) {
            test_add_node(scene, "Guest", SP_NONE, add_boxes(scene, cases[i].guest, 2), &turn);
            scene->source.nodes.items[i + 1].rules.dynamic = round / 2;
        }
        const sp_pack *pack = test_scene_compile(scene);
        for (uint32_t i = 0; i < SP_LENGTH(cases); i++) {
            sp_solid_relation relation;
            assert_int_equal(sp_solids_compare(pack, NULL, i + 1, 0, &relation), SP_OK);
            assert_int_equal(relation, cases[i].relation);
        }
        test_scene_free(scene);
    }
}

/* ---- Stand-ins ---- */

static uint32_t add_stand_in(test_scene *scene, const char *name, uint32_t mesh,
                             const sp_transform *place)
{
    uint32_t node = test_add_node(scene, name, SP_NONE, mesh, place);
    scene->source.nodes.items[node].rules.convex = true;
    return node;
}

static void each_piece_of_a_stand_in_collides_as_its_hull(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    uint32_t rock = test_add_node(scene, "Rock", SP_NONE, SP_NONE, NULL);
    test_add_node(scene, "Moss", rock, test_add_box(scene, cube_at(-9, 1), 0), NULL);
    uint32_t other = test_add_block(scene, "Rock2", cube_at(-5, 1));
    /* Two boxes that share an edge, so one piece with a notch; and a third apart. */
    const sp_box boxes[] = {{{0, 0, 0}, {1, 1, 1}}, {{1, 1, 0}, {2, 2, 1}}, cube_at(6, 1)};
    uint32_t stand_in = add_stand_in(scene, "ucx_Rock_01.003", add_boxes(scene, boxes, 3), NULL);
    assert_int_equal(sp_convex_replace(&scene->build, &scene->source), SP_DONE);
    const sp_pack *pack = test_scene_compile(scene);

    assert_int_equal(scene->build.messages.count, 0);
    assert_int_equal(solid_at(pack, NULL, sp_v3(1.2f, 0.8f, 0.5f)), stand_in);
    assert_int_equal(solid_at(pack, NULL, sp_v3(6, 0, 0)), stand_in);
    assert_int_equal(solid_at(pack, NULL, sp_v3(3.5f, 0.5f, 0.5f)), SP_NONE);
    assert_int_equal(solid_at(pack, NULL, sp_v3(-9, 0, 0)), SP_NONE);
    assert_int_equal(solid_at(pack, NULL, sp_v3(-5, 0, 0)), other);
    test_triangle_list all = test_list_triangles(scene, NULL);
    for (const test_triangle *t = all.items; t < all.items + all.count; t++)
        assert_int_equal(t->traits & (SP_TRAIT_DRAW | SP_TRAIT_CONVEX),
                         t->node == stand_in ? SP_TRAIT_CONVEX : SP_TRAIT_DRAW);
    test_scene_free(scene);
}

static void a_stand_in_beside_a_dynamic_target_moves_with_it(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    sp_transform turn = sp_transform_make(sp_v3(4, 0, 0), sp_v3(0, 1, 0), 90, -1);
    test_add_node(scene, "Crate", SP_NONE, test_add_box(scene, cube_at(0, 3), 0), &turn);
    scene->source.nodes.items[0].rules.dynamic = true;
    add_stand_in(scene, "UCX_Crate", test_add_box(scene, cube_at(5, 0.5f), 0), NULL);
    assert_int_equal(sp_convex_replace(&scene->build, &scene->source), SP_DONE);
    const sp_pack *pack = test_scene_compile(scene);
    sp_state *state = test_new_state(scene);
    turn.m[1][3] = 10;
    assert_int_equal(sp_state_set_transform(pack, state, 0, &turn), SP_OK);
    assert_int_equal(sp_state_update(pack, state), SP_OK);
    assert_int_equal(solid_at(pack, state, sp_v3(5, 10, 0)), 0);
    assert_int_equal(solid_at(pack, state, sp_v3(4, 10, 0)), SP_NONE);
    assert_int_equal(solid_at(pack, state, sp_v3(5, 0, 0)), SP_NONE);
    test_scene_free(scene);
}

static void a_flat_or_orphaned_stand_in_is_kept_with_a_warning(void **unused)
{
    (void)unused;
    test_scene *scene = test_scene_new();
    add_stand_in(scene, "UCX_Nobody", test_add_ground(scene, 2, 2, NULL, 0), NULL);
    assert_int_equal(sp_convex_replace(&scene->build, &scene->source), SP_DONE);
    assert_true(test_scene_said(scene, "flat-stand-in"));
    assert_true(test_scene_said(scene, "stand-in-target"));
    assert_int_equal(SP_COUNT(test_scene_compile(scene), CORNERS), 8);
    test_scene_free(scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(volumes_hold_every_corner_and_never_part_what_touches),
        cmocka_unit_test(each_volume_parts_pairs_that_the_cheaper_ones_cannot),
        cmocka_unit_test(volumes_fit_a_turned_plank_a_sheet_and_a_ball),
        cmocka_unit_test(inside_matches_solid_angles_with_a_bsp_and_without),
        cmocka_unit_test(a_solid_may_cross_itself_and_have_a_cavity),
        cmocka_unit_test(holes_and_inward_faces_open_a_mesh_but_t_junctions_do_not),
        cmocka_unit_test(solids_are_apart_overlapping_or_one_within_the_other),
        cmocka_unit_test(each_piece_of_a_stand_in_collides_as_its_hull),
        cmocka_unit_test(a_stand_in_beside_a_dynamic_target_moves_with_it),
        cmocka_unit_test(a_flat_or_orphaned_stand_in_is_kept_with_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
