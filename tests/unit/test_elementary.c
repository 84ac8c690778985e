/* The elementary functions against libm's, and the stable sort against its definition. */
#include "runtime/core/base/elementary.h"
#include "tests/support/scene.h"
#include "tools/common/base/sort.h"

enum { TRIES = 20000 };

static void assert_near(double got, double wanted, double within)
{
    if (isnan(wanted) ? !isnan(got) : got != wanted && !(fabs(got / wanted - 1) <= within))
        fail_msg("%a is not %a", got, wanted);
}

static void compare_with_libm(double x, double y)
{
    const double close = 4e-15;
    if (!(fabs(x) > 1e6) || isinf(x)) {
        assert_near(sp_sin(x), sin(x), close);
        assert_near(sp_cos(x), cos(x), close);
        assert_near(sp_tan(x), tan(x), close);
    }
    assert_near(sp_atan2(y, x), atan2(y, x), close);
    assert_near(sp_asin(x), asin(x), close);
    assert_near(sp_acos(x), acos(x), close);
    assert_near(sp_log(x), log(x), close);
    assert_near(sp_log2(x), log2(x), close);
    assert_near(sp_cbrt(x), cbrt(x), close);
    if (!isnan(x + y))
        assert_near(sp_hypot(x, y), hypot(x, y), close);
    if (!(x < -700 && x > -750)) /* where the result has few bits */
        assert_near(sp_exp(x), exp(x), close);
    if (x >= 0 && fabs(y * log(x)) < 700)
        assert_near(sp_pow(x, y), pow(x, y), 1e-12);
}

static void they_agree_with_libm_at_every_scale(void **state)
{
    (void)state;
    uint64_t random = 1;
    for (int i = 0; i < TRIES; i++) {
        double x = ldexp(test_random_between(&random, -1, 1), i % 45 - 22);
        compare_with_libm(x, ldexp(test_random_between(&random, -1, 1), i % 13 - 6));
    }
}

static void they_agree_with_libm_at_the_edges(void **state)
{
    (void)state;
    const double edges[] = {0, -0.0, 1, -1, 0.5, 2, 1e-300, 1e300, INFINITY, -INFINITY, NAN};
    for (size_t i = 0; i < SP_LENGTH(edges); i++)
        for (size_t k = 0; k < SP_LENGTH(edges); k++)
            compare_with_libm(edges[i], edges[k]);
    assert_true(sp_pow(0, 2.4) == 0 && sp_exp2(-5) == 1.0 / 32 && sp_log2(1024) == 10);
    assert_true(sp_cbrt(-27) == -3 && fabs(sp_sin(1e300)) <= 1);
}

typedef struct ticket {
    uint32_t key, order;
} ticket;

static int by_key(const void *a, const void *b)
{
    return SP_COMPARE(((const ticket *)a)->key, ((const ticket *)b)->key);
}

static void sorting_keeps_equal_items_in_their_order(void **state)
{
    (void)state;
    uint64_t random = 2;
    ticket tickets[700];
    sp_sort(NULL, 0, sizeof(ticket), by_key);
    for (uint32_t count = 1; count <= SP_LENGTH(tickets); count += 1 + count / 5) {
        uint32_t order_sum = 0;
        for (uint32_t i = 0; i < count; i++)
            tickets[i] = (ticket){test_random(&random) % 20, i};
        sp_sort(tickets, count, sizeof *tickets, by_key);
        for (uint32_t i = 1; i < count; i++) {
            int sign = by_key(&tickets[i - 1], &tickets[i]);
            assert_true(sign < 0 || (sign == 0 && tickets[i - 1].order < tickets[i].order));
            order_sum += tickets[i].order;
        }
        assert_int_equal(order_sum + tickets[0].order, count * (count - 1) / 2);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(they_agree_with_libm_at_every_scale),
        cmocka_unit_test(they_agree_with_libm_at_the_edges),
        cmocka_unit_test(sorting_keeps_equal_items_in_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
