/* Sweeps and overlaps, against exhaustive search by other methods, and on floors and seams. */
#include "runtime/core/base/triangle.h"
#include "scenepack/state.h"
#include "tests/support/jumble.h"

#define MAX_CONTACTS 512
#define KINDS 3

static const sp_vec3 up = {0, 1, 0};

/* ---- Whether a shape, grown by `margin`, touches a triangle ---- */

static float distance_along_axis(const sp_shape *shape, const sp_vec3 corners[3], float share)
{
    sp_vec3 point = sp_v3_scale(shape->half_axes[0], share);
    return sp_v3_distance(point, sp_triangle_closest(corners, point, NULL));
}

/* By ternary search along the axis. */
static bool capsule_touches(const sp_shape *shape, const sp_vec3 corners[3], float margin)
{
    float low = -1;
    float high = 1;
    for (int step = 0; step < 32 && shape->kind == SP_SHAPE_CAPSULE; step++) {
        float third = (high - low) / 3;
        if (distance_along_axis(shape, corners, low + third) <
            distance_along_axis(shape, corners, high - third))
            high -= third;
        else
            low += third;
    }
    return distance_along_axis(shape, corners, low) <= shape->radius + margin;
}

/* By cutting the triangle down with each face in turn. */
static bool box_touches(const sp_shape *shape, const sp_vec3 corners[3], float margin)
{
    sp_vec3 polygons[2][16] = {{corners[0], corners[1], corners[2]}};
    int count = 3;
    for (int side = 0; side < 6; side++) {
        const sp_vec3 *from = polygons[side % 2];
        sp_vec3 *to = polygons[1 - side % 2];
        sp_vec3 half = sp_v3_scale(shape->half_axes[side / 2], side % 2 ? -1 : 1);
        int kept = 0;
        for (int i = 0; i < count; i++) {
            sp_vec3 ends[2] = {from[i], from[(i + 1) % count]};
            float out[2];
            for (int k = 0; k < 2; k++)
                out[k] = sp_v3_dot(sp_v3_sub(ends[k], half), sp_v3_normalize(half)) - margin;
            if (out[0] <= 0)
                to[kept++] = ends[0];
            if ((out[0] <= 0) != (out[1] <= 0))
                to[kept++] = sp_v3_lerp(ends[0], ends[1], out[0] / (out[0] - out[1]));
        }
        count = kept;
    }
    return count > 0;
}

static bool touches(const sp_shape *shape, sp_vec3 shift, const sp_triangle *triangle, float margin)
{
    sp_vec3 corners[3];
    float reach = shape->radius + margin;
    for (int i = 0; i < 3; i++) {
        corners[i] = sp_v3_sub(sp_v3_sub(triangle->corners[i], shape->center), shift);
        reach += sp_v3_length(shape->half_axes[i]);
    }
    if (!(triangle->traits & SP_TRAIT_COLLIDE) ||
        sp_box_distance(sp_triangle_box(corners), sp_v3_splat(0)) > reach)
        return false;
    return shape->kind == SP_SHAPE_BOX ? box_touches(shape, corners, margin)
                                       : capsule_touches(shape, corners, margin);
}

static bool touches_any(const test_jumble *jumble, const sp_shape *shape, sp_vec3 shift,
                        float margin)
{
    for (uint32_t i = 0; i < jumble->count; i++)
        if (touches(shape, shift, &jumble->triangles[i], margin))
            return true;
    return false;
}

/* ---- In the jumble ---- */

static sp_shape random_shape(const test_jumble *jumble, int kind, uint64_t *random)
{
    sp_vec3 center = test_random_point(random, jumble->bounds);
    sp_vec3 axis = test_random_direction(random);
    sp_vec3 size = test_random_point(random, (sp_box){sp_v3_splat(0.05f), sp_v3_splat(0.8f)});
    if (kind == SP_SHAPE_SPHERE)
        return sp_shape_sphere(center, size.x);
    if (kind == SP_SHAPE_CAPSULE)
        return sp_shape_capsule(center, sp_v3_add_scaled(center, axis, 2 * size.y), size.x);
    sp_transform place = sp_transform_make(center, axis, test_random(random) % 3 ? 70 : 0, 1);
    return sp_shape_box((sp_box){sp_v3_negate(size), size}, &place);
}

static void check_sweeps(const test_jumble *jumble, uint64_t *random)
{
    const float tolerance = jumble->tolerance;
    int stopped = 0;
    for (int trial = 0; trial < 600; trial++) {
        sp_shape shape = random_shape(jumble, trial % KINDS, random);
        sp_vec3 move = sp_v3_scale(test_random_direction(random), 4);
        sp_contact contact;
        assert_int_equal(sp_sweep(jumble->pack, &shape, move, &jumble->options, &contact), SP_OK);
        for (int step = 0; step <= 24 && contact.depth == 0; step++) {
            sp_vec3 shift = sp_v3_scale(move, contact.fraction * (float)step / 24);
            assert_false(touches_any(jumble, &shape, shift, -tolerance));
        }
        if (contact.hit.triangle == SP_NONE) {
            assert_true(contact.fraction == 1);
            continue;
        }
        const sp_triangle *triangle = test_jumble_find(jumble, &contact.hit);
        sp_vec3 shift = sp_v3_scale(move, contact.fraction);
        sp_vec3 out = sp_v3_add_scaled(shift, contact.normal, contact.depth + 4 * tolerance);
        assert_true(touches(&shape, shift, triangle, tolerance));
        assert_false(touches(&shape, out, triangle, 0));
        assert_float_equal(sp_v3_length(contact.normal), 1, 1e-5f);
        assert_true(contact.depth > 0 ? contact.fraction == 0
                                      : sp_v3_dot(contact.normal, move) < 0);

        sp_vec3 point = contact.hit.position;
        sp_triangle speck = {.corners = {point, point, point}, .traits = SP_TRAIT_COLLIDE};
        assert_true(touches(&shape, shift, &speck, 2 * tolerance));
        stopped += contact.depth == 0;
    }
    assert_true(stopped > 100);
}

static void a_sweep_stays_clear_until_it_touches(void **state)
{
    (void)state;
    test_on_jumble(check_sweeps);
}

static void check_overlaps(const test_jumble *jumble, uint64_t *random)
{
    const sp_vec3 still = {0};
    uint32_t total = 0;
    for (int trial = 0; trial < 600; trial++) {
        sp_shape shape = random_shape(jumble, trial % KINDS, random);
        sp_contact contacts[MAX_CONTACTS];
        uint32_t count;
        assert_int_equal(
            sp_overlap(jumble->pack, &shape, &jumble->options, contacts, MAX_CONTACTS, &count),
            SP_OK);
        for (const sp_triangle *t = jumble->triangles; t < jumble->triangles + jumble->count; t++) {
            uint32_t listed = 0;
            for (uint32_t i = 0; i < count; i++)
                listed += contacts[i].hit.instance == t->instance &&
                          contacts[i].hit.triangle == t->triangle;
            assert_in_range(listed, touches(&shape, still, t, -jumble->tolerance),
                            touches(&shape, still, t, jumble->tolerance));
        }
        for (uint32_t i = 1; i < count; i++)
            assert_true(contacts[i - 1].depth >= contacts[i].depth && contacts[i].depth > 0);

        sp_contact deepest;
        uint32_t needed;
        assert_int_equal(sp_overlap(jumble->pack, &shape, &jumble->options, &deepest, 1, &needed),
                         count > 1 ? SP_ERR_FULL : SP_OK);
        assert_int_equal(needed, count);
        assert_true(count == 0 || deepest.depth == contacts[0].depth);
        sp_sweep(jumble->pack, &shape, up, &jumble->options, &deepest);
        assert_float_equal(deepest.depth, count ? contacts[0].depth : 0, jumble->tolerance);
        total += count;
    }
    assert_true(total > 500);
}

static void overlaps_are_those_of_an_exhaustive_search(void **state)
{
    (void)state;
    test_on_jumble(check_overlaps);
}

/* ---- On a floor ---- */

/* A fine grid 8 m square, and beside it along x a row of boxes whose tops are level with it. */
static int make_floor(void **state)
{
    test_scene *scene = test_scene_new();
    test_add_node(scene, "Grid", SP_NONE, test_add_ground(scene, 8, 40, NULL, 0), NULL);
    for (int i = 8; i < 14; i++) {
        sp_box module = {{(float)i, -1, 0}, {(float)i + 1, 0, 8}};
        test_add_block(scene, "Module", module);
    }
    test_scene_compile(scene);
    *state = scene;
    return 0;
}

static int free_floor(void **state)
{
    test_scene_free(*state);
    return 0;
}

/* A shape whose lowest point is at `bottom`. */
static sp_shape standing(int kind, sp_vec3 bottom, float radius)
{
    sp_vec3 center = sp_v3_add_scaled(bottom, up, radius);
    if (kind == SP_SHAPE_SPHERE)
        return sp_shape_sphere(center, radius);
    if (kind == SP_SHAPE_CAPSULE)
        return sp_shape_capsule(center, sp_v3_add(center, sp_v3(0.5f, 0, 0.2f)), radius);
    sp_transform place = sp_transform_make(center, up, 30, 1);
    return sp_shape_box(sp_box_grow((sp_box){0}, radius), &place);
}

static void what_lands_on_a_floor_slides_across_its_seams(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    uint64_t random = 1;
    for (int trial = 0; trial < 600; trial++) {
        sp_vec3 start = test_random_point(&random, (sp_box){{2, 0.01f, 2}, {11, 0.1f, 6}});
        sp_shape shape = standing(trial % KINDS, start, 0.3f);
        sp_vec3 glide = sp_v3(1, -0.11f, 0.3f);
        sp_contact contact;
        assert_int_equal(sp_sweep(pack, &shape, glide, NULL, &contact), SP_OK);
        assert_float_equal(contact.fraction, start.y / 0.11f, 1e-3f);
        assert_true(sp_v3_equal(contact.normal, up) && sp_v3_equal(contact.hit.normal, up));

        shape.center = sp_v3_add_scaled(shape.center, glide, contact.fraction);
        sp_sweep(pack, &shape, sp_v3(trial % 2 ? 20 : -20, 0, 1), NULL, &contact);
        assert_int_equal(contact.hit.triangle, SP_NONE);
        sp_sweep(pack, &shape, glide, NULL, &contact);
        assert_true(contact.fraction < 1e-4f && contact.depth == 0);
        assert_true(sp_v3_equal(contact.normal, up));
    }
}

static void what_is_sunk_in_a_floor_is_pushed_straight_up(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    uint64_t random = 2;
    for (int trial = 0; trial < 300; trial++) {
        sp_vec3 bottom = test_random_point(&random, (sp_box){{2, -0.2f, 2}, {11, -0.01f, 6}});
        sp_shape shape = standing(trial % KINDS, bottom, 0.3f);
        sp_contact contacts[MAX_CONTACTS];
        uint32_t count;
        assert_int_equal(sp_overlap(pack, &shape, NULL, contacts, MAX_CONTACTS, &count), SP_OK);
        assert_true(count > 0);
        for (uint32_t i = 0; i < count; i++) {
            assert_true(sp_v3_equal(contacts[i].normal, up));
            assert_float_equal(contacts[i].depth, -bottom.y, 1e-4f);
        }
    }
}

static void nothing_tunnels_however_thin_or_fast(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    const float radii[] = {0, 1e-6f, 0.01f, 2};
    for (size_t i = 0; i < KINDS * SP_LENGTH(radii); i++) {
        sp_shape shape = standing((int)(i % KINDS), sp_v3(4, 100, 4), radii[i / KINDS]);
        sp_contact contact;
        assert_int_equal(sp_sweep(pack, &shape, sp_v3(0, -1e9f, 0), NULL, &contact), SP_OK);
        assert_float_equal(contact.hit.distance, 100, 1e-3f);
        assert_true(contact.hit.distance <= 100 && sp_v3_equal(contact.normal, up));
    }
}

static void check_point_boxes(const test_jumble *jumble, uint64_t *random)
{
    for (int trial = 0; trial < 1000; trial++) {
        sp_vec3 point = test_random_point(random, jumble->bounds);
        sp_shape speck = sp_shape_box((sp_box){point, point}, NULL);
        sp_vec3 move = sp_v3_scale(test_random_direction(random), 9);
        sp_contact contact;
        bool blocked;
        sp_sweep(jumble->pack, &speck, move, &jumble->options, &contact);
        sp_raycast_any(jumble->pack, &(sp_ray){point, move, contact.fraction, 0}, &jumble->options,
                       &blocked);
        assert_true(!blocked || contact.depth > 0);
        if (contact.hit.triangle != SP_NONE)
            assert_true(sp_v3_distance(contact.hit.position,
                                       sp_v3_add_scaled(point, move, contact.fraction)) <
                        100 * jumble->tolerance);
    }
}

static void a_box_with_no_size_goes_where_a_ray_does(void **state)
{
    (void)state;
    test_on_jumble(check_point_boxes);
}

static void skipping_backs_makes_a_one_way_platform(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    sp_query_options one_way = sp_query_defaults();
    one_way.flags = SP_QUERY_SKIP_BACKS;
    for (int kind = 0; kind < KINDS; kind++) {
        sp_shape shape = standing(kind, sp_v3(4, -1, 4), 0.3f);
        sp_contact contact;
        sp_sweep(pack, &shape, sp_v3(0, 3, 0), NULL, &contact);
        assert_true(contact.hit.back && contact.normal.y == -1 && contact.hit.normal.y == 1);
        sp_sweep(pack, &shape, sp_v3(0, 3, 0), &one_way, &contact);
        assert_int_equal(contact.hit.triangle, SP_NONE);
    }
}

static void bad_shapes_are_refused(void **state)
{
    const sp_pack *pack = &((test_scene *)*state)->pack;
    const sp_shape bad[] = {sp_shape_sphere(up, -1),
                            sp_shape_sphere(up, NAN),
                            sp_shape_capsule(up, sp_v3(INFINITY, 0, 0), 1),
                            {.kind = KINDS}};
    sp_contact contact;
    uint32_t count;
    for (size_t i = 0; i < SP_LENGTH(bad); i++) {
        assert_int_equal(sp_sweep(pack, &bad[i], up, NULL, &contact), SP_ERR_ARGUMENT);
        assert_int_equal(sp_overlap(pack, &bad[i], NULL, &contact, 1, &count), SP_ERR_ARGUMENT);
    }
    sp_shape good = sp_shape_sphere(up, 1);
    assert_int_equal(sp_sweep(pack, &good, sp_v3(0, NAN, 0), NULL, &contact), SP_ERR_ARGUMENT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sweep_stays_clear_until_it_touches),
        cmocka_unit_test(overlaps_are_those_of_an_exhaustive_search),
        cmocka_unit_test(what_lands_on_a_floor_slides_across_its_seams),
        cmocka_unit_test(what_is_sunk_in_a_floor_is_pushed_straight_up),
        cmocka_unit_test(nothing_tunnels_however_thin_or_fast),
        cmocka_unit_test(a_box_with_no_size_goes_where_a_ray_does),
        cmocka_unit_test(skipping_backs_makes_a_one_way_platform),
        cmocka_unit_test(bad_shapes_are_refused),
    };
    return cmocka_run_group_tests(tests, make_floor, free_floor);
}
