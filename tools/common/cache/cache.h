/* A content-addressed store in a folder, which any number of builds and machines may share.
 *
 * An entry appears by rename and ends in a hash of its key and bytes, so a reader sees all of it or
 * takes it for missing. Nothing is locked: two writers of one key write the same bytes. */
#ifndef SP_COMMON_CACHE_H
#define SP_COMMON_CACHE_H

#include "tools/common/base/build.h"

typedef struct sp_cache {
    const char *folder;
    _Atomic(const char *) trouble; /* why an entry could not be added */
} sp_cache;

/* These three are safe in a job. The bytes are aligned to 16, or empty on a miss. */
bool sp_cache_get(const sp_cache *cache, sp_key key, sp_arena *arena, sp_bytes *bytes);
void sp_cache_put(sp_cache *cache, sp_key key, sp_arena *scratch, sp_bytes bytes);
void sp_cache_forget(const sp_cache *cache, sp_key key, sp_arena *scratch);

/* Removes the entries that were used longest ago, until the rest take at most `size` bytes. It
 * touches no file that it did not name. */
void sp_cache_trim(const sp_cache *cache, sp_arena *scratch, uint64_t size);

typedef SP_LIST(sp_key) sp_keys;

/* Where one stage of one build keeps its work items; see work.h. */
struct sp_work_store {
    sp_cache *cache;
    sp_key key;                  /* of the stage's inputs */
    uint32_t shard, shard_count; /* from 0; a count of 0 asks for every item */
    sp_keys *entries;            /* gathers the keys that were used, in build->arena */
    sp_key base_key; /* of the inputs that are not sections, for work that reads only some */
};

#endif
