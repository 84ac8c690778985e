/* Keeps what a stage, or a whole build, did to the model and said, so that it can be replayed. */
#ifndef SP_COMMON_STAGE_CACHE_H
#define SP_COMMON_STAGE_CACHE_H

#include "tools/common/cache/cache.h"
#include "tools/common/model/model.h"
#include "tools/common/model/source.h"
#include "tools/common/model/welded.h"

/* What a stage may read, for its key. */
void sp_key_add_section(sp_key *key, const sp_model_section *section);
void sp_key_add_welded(sp_key *key, const sp_welded *welded);
void sp_key_add_images(sp_key *key, const sp_source *source);

/* How things stood beforehand. */
typedef struct sp_snapshot {
    sp_model model;
    size_t message_count;
} sp_snapshot;

sp_snapshot sp_snapshot_take(sp_build *build, const sp_model *model);

/* Whether the section was there then, as it is now. */
bool sp_snapshot_has(const sp_snapshot *snapshot, const sp_model_section *section);

/* A stage's key covers all that it read. A replay gives false, and changes nothing, on a miss. */
void sp_cache_store_stage(sp_build *build, sp_cache *cache, sp_key key, const sp_snapshot *before,
                          const sp_model *model);
bool sp_cache_replay_stage(sp_build *build, const sp_cache *cache, sp_key key, sp_model *model);

/* A build's key covers only what was asked for, because which files a model needs is not known
 * until it is read. So the entry lists build->inputs, each with the hash of the bytes that the
 * build read, and is a miss unless they all still hold. */
void sp_cache_store_build(sp_build *build, sp_cache *cache, sp_key key, const sp_snapshot *before,
                          const sp_model *model);
bool sp_cache_replay_build(sp_build *build, const sp_cache *cache, sp_key key, sp_model *model);

#endif
