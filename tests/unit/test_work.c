/* Work that is spread over shards and over threads. */
#define _POSIX_C_SOURCE 200809L
#include "tests/support/scene.h"
#include "tools/common/base/unwind.h"
#include "tools/common/cache/cache.h"
#include "tools/common/cache/work.h"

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

    size_t first = run(&build, &(sp_work_store){&cache, {0}, 0, 3, &entries, {0}});
    size_t third = run(&build, &(sp_work_store){&cache, {0}, 2, 3, &entries, {0}});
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

typedef struct stopping_loop {
    sp_build *build;
    size_t failing_job; /* asks for too much memory */
    atomic_size_t started;
} stopping_loop;

static void count_or_fail(void *context, size_t index, sp_worker *worker)
{
    stopping_loop *loop = context;
    loop->started++;
    sp_arena_alloc(&worker->results, index == loop->failing_job ? SIZE_MAX : 1, 1);
}

static void run_loop(void *context)
{
    stopping_loop *loop = context;
    sp_jobs_run(loop->build, "test", ITEM_COUNT, count_or_fail, loop, NULL);
}

static bool stop_at_ten(void *context, const char *task, size_t done, size_t total)
{
    (void)context;
    (void)task;
    (void)total;
    return done < 10;
}

static void a_loop_unwinds_when_it_is_cancelled_or_a_job_lacks_memory(void **state)
{
    (void)state;
    sp_memory_policy memory = {.tracks_blocks = true};
    sp_build build = {.arena.policy = &memory, .listener.progress = stop_at_ten};
    stopping_loop loop = {&build, SIZE_MAX, 0};
    assert_int_equal(sp_attempt(run_loop, &loop).cause, SP_UNWIND_CANCELLED);
    assert_int_equal(loop.started, 10);

    build = (sp_build){.arena.policy = &memory, .thread_count = 3};
    loop.failing_job = 700;
    assert_int_equal(sp_attempt(run_loop, &loop).cause, SP_UNWIND_OUT_OF_MEMORY);
    assert_non_null(memory.blocks);
    sp_memory_release(&memory);
    assert_null(memory.blocks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_and_a_last_run_compute_each_item_once),
        cmocka_unit_test(a_loop_unwinds_when_it_is_cancelled_or_a_job_lacks_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
