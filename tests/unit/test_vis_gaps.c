/* With default settings, nothing is culled that shows through a gap of 5 mm. Each test makes one
 * kind of gap in the wall between two rooms, in many sizes and poses, and compares culling with
 * rays. */
#include "scenepack/state.h"
#include "scenepack/vis.h"
#include "tests/support/scene.h"
#include "tools/pvsgen/faces.h"
#include "tools/pvsgen/vis.h"

#define GAP 0.005f
#define TRIALS 5
#define FAR 7.0f /* from the gap: past the rooms' walls */

/* The gap is at the origin of the wall's frame, and leads along x. */
typedef struct wall {
    test_scene *scene;
    uint32_t node;
    float half_gap, half_depth;
    uint64_t random;
    sp_vec3 axis;   /* a direction that passes through it */
    sp_vec3 spread; /* how much others may differ, along each axis */
} wall;

typedef void wall_maker(wall *w);

static void add_part(wall *w, uint32_t mesh, const sp_transform *local, bool two_sided)
{
    uint32_t node = test_add_node(w->scene, "Wall", w->node, mesh, local);
    if (two_sided)
        w->scene->source.nodes.items[node].parts[0].flags |= SP_DISK_TRAIT_TWO_SIDED;
}

/* A box, or a two-sided sheet if it has no depth. */
static void add_slab(wall *w, sp_box box)
{
    const sp_vec3 a = box.low, c = box.high;
    const sp_vec3 sheet[6] = {a, {a.x, c.y, a.z}, c, a, c, {a.x, a.y, c.z}};
    add_part(w, a.x < c.x ? test_add_box(w->scene, box, 0) : test_add_mesh(w->scene, sheet, 2, 0),
             NULL, a.x == c.x || test_random(&w->random) % 4 == 0);
}

static void add_slit_at(wall *w, float near, float far, float z)
{
    add_slab(w, (sp_box){{near, -FAR, -FAR}, {far, FAR, z - w->half_gap}});
    add_slab(w, (sp_box){{near, -FAR, z + w->half_gap}, {far, FAR, FAR}});
}

static void add_level_slit_at(wall *w, float near, float far)
{
    add_slab(w, (sp_box){{near, -FAR, -FAR}, {far, -w->half_gap, FAR}});
    add_slab(w, (sp_box){{near, w->half_gap, -FAR}, {far, FAR, FAR}});
}

static void make_slit(wall *w)
{
    add_slit_at(w, -w->half_depth, w->half_depth, 0);
    w->spread.y = 2;
}

/* Four slabs overlap, so no edge is as short as the hole. */
static void make_hole(wall *w)
{
    add_slit_at(w, -w->half_depth, w->half_depth, 0);
    add_level_slit_at(w, -w->half_depth, w->half_depth);
}

static void make_skewed_hole(wall *w)
{
    w->axis = test_random_point(&w->random, (sp_box){{1, -0.7f, -0.7f}, {1, 0.7f, 0.7f}});
    sp_transform shear = sp_transform_identity();
    shear.m[1][0] = w->axis.y;
    shear.m[2][0] = w->axis.z;
    w->node = test_add_node(w->scene, "Shear", w->node, SP_NONE, &shear);
    make_hole(w);
}

static void make_crossed_slits(wall *w)
{
    float apart = test_random_between(&w->random, 0, 0.05f);
    add_slit_at(w, -apart - w->half_depth, -apart, 0);
    add_level_slit_at(w, apart, apart + w->half_depth);
}

/* Two thin walls whose slits line up only at a slant. */
static void make_staggered_slits(wall *w)
{
    float apart = test_random_between(&w->random, 0.01f, 0.08f);
    float board = w->half_depth > 0 ? 0.002f : 0;
    w->axis.z = test_random_between(&w->random, -0.6f, 0.6f);
    add_slit_at(w, -apart - board, -apart, -apart * w->axis.z);
    add_slit_at(w, apart, apart + board, apart * w->axis.z);
    w->spread.y = 1;
}

/* Three to five thin walls, as close together, with a slit in each. The outer slits are wider, so
 * that no line between their rims gets through. */
static void make_layered_slits(wall *w)
{
    int count = 3 + (int)(test_random(&w->random) % 3);
    float apart = test_random_between(&w->random, 0.02f, 0.05f);
    float board = w->half_depth > 0 ? 0.002f : 0;
    w->axis.z = test_random_between(&w->random, 0.3f, 0.6f);
    for (int i = 0; i < count; i++) {
        float x = apart * (float)(i - 1);
        float more = i % (count - 1) == 0 ? 3 * w->half_gap : 0;
        w->half_gap += more;
        add_slit_at(w, x - board / 2, x + board / 2, x * w->axis.z + (i > 0 ? more / 2 : 0));
        w->half_gap -= more;
    }
    w->spread.y = 1;
}

/* Two slabs overlap like slats, and the way between them runs along the wall. */
static void make_louvre(wall *w)
{
    float overlap = test_random_between(&w->random, 0.005f, 0.3f);
    float depth = w->half_gap + w->half_depth / 10;
    add_slab(w, (sp_box){{w->half_gap, -FAR, -FAR}, {depth, FAR, overlap}});
    add_slab(w, (sp_box){{-depth, -FAR, -overlap}, {-w->half_gap, FAR, FAR}});
    w->axis = sp_v3(0, 0, 1);
    w->spread.y = 0.5f;
}

/* Two smooth columns nearly touch. Their sides are separate meshes. */
static void make_columns(wall *w)
{
    enum { SIDES = 160 };
    float radius = 0.1f + w->half_depth;
    for (int side = -1; side <= 1; side += 2) {
        sp_vec3 corners[6 * SIDES];
        float middle = (float)side * (radius + w->half_gap);
        for (int i = 0; i < 6 * SIDES; i++) {
            float angle =
                sp_radians(360.0f * (float)((i / 6 + (0x1C >> i % 6 & 1)) % SIDES) / SIDES);
            corners[i] = sp_v3(radius * cosf(angle), 0x0E >> i % 6 & 1 ? FAR : -FAR,
                               middle + (radius + (w->half_gap > 0 ? 0 : 0.004f)) * sinf(angle));
        }
        add_part(w, test_add_mesh(w->scene, corners, 2 * SIDES, 0), NULL, false);
        float end = (float)side * FAR;
        add_slab(w,
                 (sp_box){{-0.05f, -FAR, sp_min(middle, end)}, {0.05f, FAR, sp_max(middle, end)}});
    }
    w->spread.y = 1;
}

/* The corner of a turned block nearly touches the end of a wall. */
static void make_corner(wall *w)
{
    sp_transform turn = sp_transform_make(sp_v3(0, 0, w->half_gap), sp_v3(0, 1, 0),
                                          test_random_between(&w->random, -80, -10), 1);
    add_part(w, test_add_box(w->scene, (sp_box){{0, -FAR, 0}, {1, FAR, 1}}, 0), &turn, false);
    add_slab(w, (sp_box){{-0.05f, -FAR, 0.6f}, {0.05f, FAR, FAR}});
    add_slab(w, (sp_box){{-0.1f - w->half_depth, -FAR, -FAR},
                         {0.1f + w->half_depth, FAR, -w->half_gap}});
    w->spread.y = 1;
}

/* ---- The rooms ---- */

typedef struct rooms {
    test_scene *scene;
    wall wall;
    sp_transform pose;
    void *memory;
} rooms;

static rooms bake_rooms(wall_maker *make, int trial, float gap)
{
    static const float half_depths[] = {0.1f, 0, 0.8f, 0.01f, 0.3f};
    uint64_t random = (uint64_t)trial;
    rooms r = {.scene = test_scene_new()};
    sp_vec3 axis = trial % 3 == 2 ? test_random_direction(&random) : sp_v3(0, 1, 0);
    r.pose = sp_transform_make(sp_v3_splat(0), axis,
                               trial % 3 ? test_random_between(&random, 0, 360) : 0, 1);
    uint32_t root = test_add_node(r.scene, "Rooms", SP_NONE, SP_NONE, &r.pose);
    r.wall = (wall){r.scene, root, gap / 2, half_depths[trial % 5], random, {1, 0, 0}, {0, 0, 0}};
    sp_vec3 shift = test_random_point(&random, (sp_box){sp_v3_splat(-1), sp_v3_splat(1)});
    add_part(&r.wall, test_add_box(r.scene, sp_box_grow((sp_box){shift, shift}, 5), 0), NULL, true);
    for (int i = 0; i < 2; i++)
        add_part(&r.wall, test_add_ball(r.scene, sp_v3(3.5f, 3.5f, i ? 3 : -3), 0.3f, 3, 0), NULL,
                 false);
    make(&r.wall);
    test_scene_compile(r.scene);
    assert_int_equal(sp_vis_stage(&r.scene->build, &r.scene->settings.vis, NULL, &r.scene->model),
                     SP_DONE);
    r.memory = sp_arena_alloc(&r.scene->build.arena, sp_sight_size(test_scene_pack(r.scene)), 1);
    return r;
}

static const sp_sight *look(const rooms *r, sp_vec3 eye, uint32_t method)
{
    sp_sight *sight;
    assert_int_equal(sp_sight_from_point(&r->scene->pack, NULL, eye, method, r->memory,
                                         sp_sight_size(&r->scene->pack), &sight),
                     SP_OK);
    return sight;
}

/* Returns whether the line through the gap is clear. */
static bool assert_line_is_kept(const rooms *r, sp_vec3 direction, uint64_t *random, int trial)
{
    const sp_pack *pack = &r->scene->pack;
    direction = sp_v3_normalize(sp_transform_vector(&r->pose, direction));
    float distance = test_random_between(random, 1.2f, 3.9f);
    sp_ray ray = {sp_v3_scale(direction, -distance), direction, INFINITY, 0};
    sp_query_options options = sp_blocker_query(NULL, SP_QUERY_AS_DRAWN);
    sp_hit hit;
    assert_int_equal(sp_raycast(pack, &ray, &options, &hit), SP_OK);
    if (hit.distance < distance + 2)
        return false;

    uint32_t cluster = SP_ARRAY(pack, TRIANGLES)[hit.triangle].cluster;
    sp_vec3 point = sp_v3_add_scaled(ray.origin, direction, hit.distance - 0.1f);
    for (int i = 0; i < 2; i++) {
        const sp_sight *sight = look(r, ray.origin, i ? SP_CULL_PVS : SP_CULL_PORTALS);
        if (!sp_sight_sees_cluster(sight, hit.instance, cluster) ||
            !sp_sight_sees_box(sight, (sp_box){point, point})) {
            fail_msg("trial %d loses what is seen through the gap", trial);
        }
    }
    return true;
}

static void assert_gap_is_kept_open(wall_maker *make, int first_trial)
{
    for (int trial = first_trial; trial < first_trial + TRIALS; trial++) {
        rooms r = bake_rooms(make, trial, trial % 4 == 3 ? 12 * GAP : GAP);
        uint64_t random = 1;
        int clear_count = 0;
        for (int i = 0; i < 12; i++) {
            sp_vec3 aside =
                test_random_point(&random, (sp_box){sp_v3_negate(r.wall.spread), r.wall.spread});
            sp_vec3 direction = sp_v3_scale(sp_v3_add(r.wall.axis, aside), i % 2 ? 1 : -1);
            clear_count += assert_line_is_kept(&r, direction, &random, trial);
        }
        assert_true(clear_count > 0);
        test_scene_free(r.scene);
    }

    /* The same wall with no gap hides the far room, so the trials above did test something. */
    rooms r = bake_rooms(make, 1, 0);
    sp_vec3 eye = sp_transform_point(&r.pose, sp_v3(-3.5f, 0, 0));
    sp_vec3 beyond = sp_v3_negate(eye);
    assert_false(sp_sight_sees_box(look(&r, eye, SP_CULL_PORTALS), (sp_box){beyond, beyond}));
    test_scene_free(r.scene);
}

#define GAP_TEST(name, make)                                                                       \
    static void name(void **unused)                                                                \
    {                                                                                              \
        (void)unused;                                                                              \
        assert_gap_is_kept_open(make, 0);                                                          \
    }

GAP_TEST(a_slit_hides_nothing_even_at_a_steep_slant, make_slit)
GAP_TEST(a_hole_between_overlapping_slabs_hides_nothing, make_hole)
GAP_TEST(a_skewed_hole_hides_nothing, make_skewed_hole)
GAP_TEST(crossed_slits_in_two_walls_hide_nothing, make_crossed_slits)
GAP_TEST(staggered_slits_in_a_hollow_wall_hide_nothing, make_staggered_slits)
GAP_TEST(a_louvre_hides_nothing, make_louvre)
GAP_TEST(a_gap_between_smooth_columns_hides_nothing, make_columns)
GAP_TEST(a_gap_at_a_sharp_corner_hides_nothing, make_corner)

/* One of these trials needs the links between cavities. */
static void staggered_slits_in_many_layers_hide_nothing(void **unused)
{
    (void)unused;
    assert_gap_is_kept_open(make_layered_slits, 10);
}

/* ---- Sight that stays far from the lattice's points ---- */

/* Bakes a lattice of 1 m, and looks along the root's x at a target through a very narrow view. */
static void assert_target_is_kept(test_scene *scene, uint32_t root, const sp_transform *pose,
                                  float height)
{
    sp_box target = sp_box_grow((sp_box){{20, height, 0}, {20, height, 0}}, 0.3f);
    test_add_node(scene, "Target", root, test_add_box(scene, target, 0), NULL);
    scene->settings.vis.smallest_hole = 1;
    test_scene_compile(scene);
    assert_int_equal(sp_vis_stage(&scene->build, &scene->settings.vis, NULL, &scene->model),
                     SP_DONE);
    const sp_pack *pack = test_scene_pack(scene);
    sp_view view = {.eye = sp_transform_point(pose, sp_v3(-12, height, 0)),
                    .forward = sp_transform_column(pose, 0),
                    .up = sp_transform_column(pose, 1),
                    .left = -0.001f,
                    .right = 0.001f,
                    .bottom = -0.001f,
                    .top = 0.001f};
    size_t size = sp_sight_size(pack);
    sp_sight *sight;
    assert_int_equal(sp_sight_from_view(pack, NULL, &view, SP_CULL_PORTALS,
                                        sp_arena_alloc(&scene->build.arena, size, 1), size, &sight),
                     SP_OK);
    assert_true(sp_sight_sees_box(sight, sp_transform_box(pose, target)));
    test_scene_free(scene);
}

static void add_sheet(wall *w, sp_vec3 a, sp_vec3 b)
{
    const sp_vec3 length = {32, 0, 0};
    const sp_vec3 corners[6] = {
        a, b, sp_v3_add(b, length), a, sp_v3_add(b, length), sp_v3_add(a, length)};
    add_part(w, test_add_mesh(w->scene, corners, 2, 0), NULL, true);
}

static wall new_posed_wall(const sp_transform *pose)
{
    wall w = {.scene = test_scene_new()};
    w.node = test_add_node(w.scene, "Root", SP_NONE, SP_NONE, pose);
    return w;
}

/* Its two sides cross, and share no edge. */
static void sight_along_the_bottom_of_a_gutter_is_kept(void **unused)
{
    (void)unused;
    uint64_t random = 1;
    for (int trial = 0; trial < 40; trial++) {
        sp_transform pose = sp_transform_make(sp_v3_splat(0), test_random_direction(&random),
                                              test_random_between(&random, 0, 30), 1);
        wall w = new_posed_wall(&pose);
        float slope = test_random_between(&random, 0.3f, 1.5f);
        add_sheet(&w, sp_v3(-16, -4, -4 * slope), sp_v3(-16, 6, 6 * slope));
        add_sheet(&w, sp_v3(-16, -4, 4 * slope), sp_v3(-16, 6, -6 * slope));
        assert_target_is_kept(w.scene, w.node, &pose, 0.15f);
    }
}

static void an_eye_in_a_duct_between_lattice_points_sees_out_of_it(void **unused)
{
    (void)unused;
    for (int trial = 0; trial < 4; trial++) {
        sp_transform pose = sp_transform_identity();
        wall w = new_posed_wall(&pose);
        /* The duct starts in a sealed room, which the points round it belong to. */
        const sp_vec3 ring[5] = {{-16, -0.1f, -0.1f},
                                 {-16, -0.1f, 0.1f},
                                 {-16, 0.1f, 0.1f},
                                 {-16, 0.1f, -0.1f},
                                 {-16, -0.1f, -0.1f}};
        for (int i = 0; i < 4; i++)
            add_sheet(&w, ring[i], ring[i + 1]);
        float side = 3 + 0.25f * (float)trial;
        add_slab(&w, (sp_box){{-16, -side, -side}, {-16, side, side}});
        w.half_gap = 0.1f;
        add_slit_at(&w, 0, 0, 0);
        add_level_slit_at(&w, 0, 0);
        for (int i = 0; i < 4; i++)
            add_sheet(&w, sp_v3(-16, 10 * side * ring[i].y, 10 * side * ring[i].z),
                      sp_v3(-16, 10 * side * ring[i + 1].y, 10 * side * ring[i + 1].z));
        add_slab(&w, (sp_box){{-20, -FAR - side, -FAR - side}, {-20, FAR, FAR}});
        assert_target_is_kept(w.scene, w.node, &pose, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slit_hides_nothing_even_at_a_steep_slant),
        cmocka_unit_test(a_hole_between_overlapping_slabs_hides_nothing),
        cmocka_unit_test(a_skewed_hole_hides_nothing),
        cmocka_unit_test(crossed_slits_in_two_walls_hide_nothing),
        cmocka_unit_test(staggered_slits_in_a_hollow_wall_hide_nothing),
        cmocka_unit_test(staggered_slits_in_many_layers_hide_nothing),
        cmocka_unit_test(sight_along_the_bottom_of_a_gutter_is_kept),
        cmocka_unit_test(an_eye_in_a_duct_between_lattice_points_sees_out_of_it),
        cmocka_unit_test(a_louvre_hides_nothing),
        cmocka_unit_test(a_gap_between_smooth_columns_hides_nothing),
        cmocka_unit_test(a_gap_at_a_sharp_corner_hides_nothing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
