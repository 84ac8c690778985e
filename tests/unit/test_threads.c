/* Threads that share a pack, a state and a sight get the answers that one thread gets. `make
 * test-threads` runs this under ThreadSanitizer. */
#include "tests/golden/api_walk.h"
#include "tests/support/scene.h"
#include "tools/common/base/os.h"

enum { THREADS = 4, ROUNDS = 8 };

typedef struct shared {
    sp_pack pack;
    sp_state *state;
    sp_sight *sight;
    uint32_t sums[THREADS];
} shared;

static void add_answer(void *context, const api_walk_answer *answer)
{
    uint32_t *sum = context;
    *sum = *sum * 31 + sp_checksum(answer->values, answer->count * sizeof *answer->values);
}

static void ask(void *context, uint32_t thread)
{
    shared *all = context;
    api_walk t = {&all->pack, thread, ROUNDS, .listen = add_answer, .context = &all->sums[thread]};
    api_walk_run(&t);
    t.state = all->state;
    api_walk_queries(&t);
    for (int i = 0; i < ROUNDS; i++)
        EXACT(&t, "sees", sp_sight_sees_box(all->sight, api_walk_box(&t)));
}

static void check_pack(const char *path)
{
    shared alone = {0};
    const sp_pack *pack = &alone.pack;
    assert_int_equal(sp_pack_map(&alone.pack, path), SP_OK);
    size_t state_size = sp_state_size(pack), sight_size = sp_sight_size(pack);
    void *state = test_malloc(state_size), *sight = test_malloc(sight_size);
    assert_int_equal(sp_state_init(pack, state, state_size, &alone.state), SP_OK);
    sp_transform place = sp_transform_make(sp_v3(2, 1, 2), sp_v3(0, 1, 0), 30, 1);
    uint32_t crate = sp_node_find(pack, "Crate-dyn", 0);
    assert_int_equal(sp_state_set_transform(pack, alone.state, crate, &place), SP_OK);
    assert_int_equal(sp_state_update(pack, alone.state), SP_OK);
    assert_int_equal(sp_sight_from_point(pack, alone.state, sp_v3(3, 2, 3), SP_CULL_ALL, sight,
                                         sight_size, &alone.sight),
                     SP_OK);

    shared together = alone;
    sp_os_run_threads(THREADS, ask, &together);
    for (uint32_t i = 0; i < THREADS; i++)
        ask(&alone, i);
    assert_memory_equal(together.sums, alone.sums, sizeof alone.sums);
    assert_int_not_equal(alone.sums[0], alone.sums[1]);
    test_free(sight);
    test_free(state);
    sp_pack_unmap(&alone.pack);
}

static void concurrent_queries_agree_with_serial_ones(void **unused)
{
    (void)unused;
    check_pack("tests/golden/house.spk");
    check_pack("tests/golden/hills.spk");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(concurrent_queries_agree_with_serial_ones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
