/* Runs work items in bundles of neighbours. A bundle is one job and one entry of the cache, and
 * shard I of N takes every Nth, which spreads the slow parts of a scene evenly. */
#include "tools/common/cache/work.h"

#include "tools/common/base/serialise.h"
#include "tools/common/cache/cache.h"

/* Enough for a hundred machines to finish together, and few enough files for a shared folder. */
enum { MAX_BUNDLES = 1024 };

typedef struct work_run {
    const sp_work_store *store;
    sp_work_item *item;
    void *context;
    sp_bytes *results;
    size_t item_count, bundle_count;
    sp_key key;
    size_t *missing; /* the bundles to compute */
} work_run;

static size_t first_item(const work_run *work, size_t bundle)
{
    return (size_t)((uint64_t)bundle * work->item_count / work->bundle_count);
}

static sp_key bundle_key(const work_run *work, size_t bundle)
{
    sp_key key = work->key;
    sp_key_add_number(&key, bundle);
    return key;
}

static void compute_item(void *context, size_t index, sp_worker *worker)
{
    const work_run *work = context;
    sp_arena_mark mark = sp_arena_save(&worker->scratch);
    sp_bytes bytes = work->item(work->context, index, worker);
    work->results[index] =
        (sp_bytes){sp_arena_copy(&worker->results, bytes.data, bytes.size, 1), bytes.size};
    sp_arena_rewind(&worker->scratch, mark);
}

static void compute_bundle(void *context, size_t index, sp_worker *worker)
{
    const work_run *work = context;
    size_t bundle = work->missing[index];
    sp_serialiser writer = {.arena = &worker->scratch};
    for (size_t i = first_item(work, bundle); i < first_item(work, bundle + 1); i++) {
        compute_item(context, i, worker);
        sp_serialise(&writer, work->results[i].data, work->results[i].size);
    }
    sp_cache_put(work->store->cache, bundle_key(work, bundle), &worker->scratch,
                 sp_serialised_bytes(&writer));
}

static bool load_bundle(const work_run *work, size_t bundle, sp_arena *arena)
{
    sp_deserialiser reader = {0};
    if (!sp_cache_get(work->store->cache, bundle_key(work, bundle), arena, &reader.rest))
        return false;
    for (size_t i = first_item(work, bundle); i < first_item(work, bundle + 1); i++)
        work->results[i] = sp_deserialise(&reader);
    return !reader.failed;
}

bool sp_work_run(sp_build *build, const sp_work_store *store, const char *task, size_t count,
                 sp_work_item *item, void *context, sp_arena *arena, sp_bytes *results)
{
    size_t missing[MAX_BUNDLES];
    size_t missing_count = 0;
    work_run work = {.store = store,
                     .item = item,
                     .context = context,
                     .results = results,
                     .item_count = count,
                     .bundle_count = count < MAX_BUNDLES ? count : MAX_BUNDLES,
                     .missing = missing};
    if (!store) {
        sp_jobs_run(build, task, count, compute_item, &work, arena);
        return true;
    }

    work.key = store->key;
    sp_key_add_text(&work.key, task);
    sp_key_add_number(&work.key, count);
    size_t step = store->shard_count ? store->shard_count : 1;
    for (size_t bundle = store->shard; bundle < work.bundle_count; bundle += step) {
        *SP_PUSH(&build->arena, *store->entries) = bundle_key(&work, bundle);
        if (!load_bundle(&work, bundle, arena))
            missing[missing_count++] = bundle;
    }
    sp_jobs_run(build, task, missing_count, compute_bundle, &work, arena);
    return store->shard_count == 0;
}
