/* Quaternions and transforms, against one another and against Rodrigues' formula. */
#include "scenepack/state.h"
#include "tests/support/scene.h"

static const sp_box unit_box = {{-1, -1, -1}, {1, 1, 1}};
static const sp_vec3 origin = {0, 0, 0};
static const sp_vec3 unscaled = {1, 1, 1};

static void assert_same_transform(sp_transform a, sp_transform b)
{
    for (int i = 0; i < 12; i++)
        assert_float_equal(a.m[i / 4][i % 4], b.m[i / 4][i % 4], 2e-5f);
}

static sp_transform matrix_of(sp_quaternion rotation)
{
    return sp_transform_compose(origin, rotation, unscaled);
}

static void quaternions_turn_and_multiply_as_matrices_do(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int trial = 0; trial < 500; trial++) {
        sp_vec3 axis = test_random_point(&random, unit_box);
        float degrees = test_random_between(&random, -400, 400);
        sp_quaternion a = sp_quaternion_make(axis, degrees);
        sp_quaternion b = sp_quaternion_make(test_random_direction(&random), 180);
        sp_transform first = matrix_of(b);
        sp_transform second = sp_transform_make(origin, axis, degrees, 1);
        assert_same_transform(matrix_of(a), second);
        assert_same_transform(matrix_of(sp_quaternion_multiply(a, b)),
                              sp_transform_multiply(&second, &first));
        assert_true(sp_transform_invert(&second, &second));
        assert_same_transform(matrix_of(sp_quaternion_invert(a)), second);
    }
}

static void slerp_takes_the_shorter_way_at_a_steady_rate(void **state)
{
    (void)state;
    const sp_vec3 axis = {1, 2, -2};
    const float arcs[][3] = {{10, 90, 30}, {10, 330, 0}, {45, 45, 45}, {0, 0.04f, 0.01f}};
    for (size_t i = 0; i < SP_LENGTH(arcs); i++) {
        sp_quaternion between = sp_quaternion_slerp(sp_quaternion_make(axis, arcs[i][0]),
                                                    sp_quaternion_make(axis, arcs[i][1]), 0.25f);
        assert_same_transform(matrix_of(between), sp_transform_make(origin, axis, arcs[i][2], 1));
    }
}

static void a_transform_comes_apart_and_goes_back_together(void **state)
{
    (void)state;
    uint64_t random = 2;
    for (int trial = 0; trial < 500; trial++) {
        sp_vec3 position = test_random_point(&random, unit_box);
        sp_vec3 scale = sp_v3_scale(test_random_point(&random, unit_box), 3);
        float degrees = trial % 2 ? 180 : test_random_between(&random, 0, 360);
        sp_quaternion rotation = sp_quaternion_make(test_random_direction(&random), degrees);
        sp_transform whole = sp_transform_compose(position, rotation, scale);
        assert_true(sp_transform_decompose(&whole, &position, &rotation, &scale));
        assert_same_transform(sp_transform_compose(position, rotation, scale), whole);
    }
}

static void zeros_are_no_rotation_and_a_shear_is_noticed(void **state)
{
    (void)state;
    sp_quaternion rotation = {0};
    assert_same_transform(matrix_of(rotation), sp_transform_identity());
    assert_same_transform(matrix_of(sp_quaternion_make(origin, 90)), sp_transform_identity());
    sp_vec3 position;
    sp_vec3 scale;
    const sp_transform sheared = {{{1, 0.1f, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};
    const sp_transform flat = {{{1, 0, 0, 0}, {0, 0, 0, 0}, {0, 0, 1, 0}}};
    assert_false(sp_transform_decompose(&sheared, &position, &rotation, &scale));
    assert_false(sp_transform_decompose(&flat, &position, &rotation, &scale));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quaternions_turn_and_multiply_as_matrices_do),
        cmocka_unit_test(slerp_takes_the_shorter_way_at_a_steady_rate),
        cmocka_unit_test(a_transform_comes_apart_and_goes_back_together),
        cmocka_unit_test(zeros_are_no_rotation_and_a_shear_is_noticed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
