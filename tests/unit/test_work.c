/* Work that is spread over shards and over child processes. */
#define _POSIX_C_SOURCE 200809L
#include "tests/support/scene.h"
#include "tools/common/base/os.h"
#include "tools/common/cache/cache.h"
#include "tools/common/cache/work.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { ITEM_COUNT = 1500 }; /* more than there are bundles */

static sp_bytes make_item(void *context, size_t index, sp_worker *worker)
{
    ++*(atomic_size_t *)context;
    uint8_t *bytes = sp_arena_alloc(&worker->scratch, index % 40, 1);
    memset(bytes, (int)(index % 251), index % 40);
    return (sp_bytes){bytes, index % 40};
}

/* Gives how many items had to be computed. */
static size_t run(sp_build *build, const sp_work_store *store)
{
    atomic_size_t computed = 0;
    sp_bytes *results = SP_NEW(&build->arena, sp_bytes, ITEM_COUNT);
    bool whole =
        sp_work_run(build, store, "test", ITEM_COUNT, make_item, &computed, &build->arena, results);
    assert_int_equal(whole, !store || store->shard_count == 0);
    for (size_t i = 0; whole && i < ITEM_COUNT; i++) {
        assert_int_equal(results[i].size, i % 40);
        for (size_t at = 0; at < results[i].size; at++)
            assert_int_equal(results[i].data[at], i % 251);
    }
    return computed;
}

static void shards_and_a_last_run_compute_each_item_once(void **state)
{
    (void)state;
    char folder[] = "/tmp/scenepack-test-XXXXXX";
    sp_cache cache = {.folder = mkdtemp(folder)};
    assert_non_null(cache.folder);
    sp_build build = {.thread_count = 3};
    sp_keys entries = {0};
    assert_int_equal(run(&build, NULL), ITEM_COUNT);

    size_t first = run(&build, &(sp_work_store){&cache, {0}, 0, 3, &entries});
    size_t third = run(&build, &(sp_work_store){&cache, {0}, 2, 3, &entries});
    assert_in_range(first, ITEM_COUNT / 4, ITEM_COUNT / 2);
    assert_int_equal(run(&build, &(sp_work_store){&cache, .entries = &entries}),
                     ITEM_COUNT - first - third);
    assert_int_equal(run(&build, &(sp_work_store){&cache, .entries = &entries}), 0);

    sp_cache_trim(&cache, &build.scratch, 0);
    for (unsigned i = 0; i < 256; i++)
        remove(sp_arena_format(&build.arena, "%s/%02x", folder, i));
    assert_int_equal(remove(folder), 0);
    sp_build_free(&build);
}

enum { CHILD_COUNT = 5, CRASHING_CHILD = 1, REPLY_STEP = 50001 };

static int reply_or_crash(void *context, size_t index, FILE *reply)
{
    (void)context;
    if (index == CRASHING_CHILD)
        raise(SIGKILL);
    for (size_t i = 0; i < index * REPLY_STEP; i++)
        fputc((int)(i % 251), reply);
    return (int)index;
}

static bool keep(void *context, size_t index, const sp_child_result *result)
{
    ((sp_child_result *)context)[index] = *result;
    return true;
}

static void one_crash_leaves_the_other_children_whole(void **state)
{
    (void)state;
    sp_arena arena = {0};
    sp_child_result results[CHILD_COUNT] = {0};
    assert_null(sp_os_run_children(
        &arena, &(sp_children){CHILD_COUNT, 3, {0}, reply_or_crash, keep, results}));
    for (size_t i = 0; i < CHILD_COUNT; i++) {
        bool crashed = i == CRASHING_CHILD;
        assert_int_equal(results[i].end, crashed ? SP_CHILD_CRASHED : SP_CHILD_EXITED);
        assert_int_equal(results[i].code, crashed ? SIGKILL : i);
        assert_int_equal(results[i].reply.size, crashed ? 0 : i * REPLY_STEP);
        for (size_t at = 0; at < results[i].reply.size; at++)
            assert_int_equal(results[i].reply.data[at], at % 251);
    }
    sp_arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_and_a_last_run_compute_each_item_once),
        cmocka_unit_test(one_crash_leaves_the_other_children_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
