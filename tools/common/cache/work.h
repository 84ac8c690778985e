/* A long bake as numbered items, each kept in the cache as it is finished. So an interrupted bake
 * resumes, and several machines can share one.
 *
 * An item's bytes must depend only on its stage's inputs and its index: not on the thread count,
 * nor on another item of the same call. */
#ifndef SP_COMMON_WORK_H
#define SP_COMMON_WORK_H

#include "tools/common/base/jobs.h"

typedef struct sp_work_store sp_work_store;

/* Computes one item. The bytes are copied, so they may lie in worker->scratch. It must have no
 * other effect, because it is not called for an item that is in the cache. */
typedef sp_bytes sp_work_item(void *context, size_t index, sp_worker *worker);

/* Fills results[0] to results[count - 1], in parallel, with bytes in `arena` that are aligned to
 * 16. `task` labels the progress and names the items in the cache, so it must differ between the
 * calls of a stage. Items may be small: neighbours share an entry. `store` may be NULL.
 *
 * False means that this process is a shard: it has stored its share, and `results` is not to be
 * read. Make any other calls that do not need these results, then return SP_DONE from the stage
 * without adding sections. */
bool sp_work_run(sp_build *build, const sp_work_store *store, const char *task, size_t count,
                 sp_work_item *item, void *context, sp_arena *arena, sp_bytes *results);

#endif
