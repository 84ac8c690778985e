/* The process that builds a batch's assets, and what it and scenec send each other.
 *
 * Syncing a pack to the disk can take longer than compiling it, and syncing many together takes
 * little longer than syncing one. So a worker may hold finished packs back, unnamed, until it is
 * told to commit them all. */
#ifndef SP_SCENEC_BATCH_WORKER_H
#define SP_SCENEC_BATCH_WORKER_H

#include "tools/scenec/asset.h"

#define SP_BATCH_ROLE "batch"

enum { SP_MAX_HELD_PACKS = 64 }; /* each keeps a file open */

/* The worker's main. */
_Noreturn void sp_batch_serve(void);

/* Asks for an asset to be built. The reply is for sp_batch_read_asset. */
void sp_batch_send_asset(sp_process worker, sp_arena *scratch, const sp_run_options *options,
                         const sp_asset *asset, bool holds_pack);

/* Asks for the held packs to be committed. The reply has a byte for each, which is 1 for success.
 */
void sp_batch_send_commit(sp_process worker);

/* Whether the worker is now holding the pack of the asset that it has replied about. */
bool sp_batch_reply_is_held(sp_bytes reply);

/* Fills in `asset`, which then points into `reply` and `arena`, and says its messages again. */
void sp_batch_read_asset(sp_bytes reply, sp_arena *arena, sp_build *messages, sp_asset *asset);

#endif
