/* Keeps what a stage, or a whole build, did to the model and said, so that it can be replayed. */
#ifndef SP_PIPELINE_STAGE_CACHE_H
#define SP_PIPELINE_STAGE_CACHE_H

#include "tools/common/cache/cache.h"
#include "tools/common/model/model.h"

/* How things stood beforehand. */
typedef struct sp_memo_mark {
    sp_model model;
    size_t message_count;
    int64_t date;
} sp_memo_mark;

sp_memo_mark sp_memo_begin(sp_build *build, const sp_model *model);

/* A stage's key covers all that it read. A replay gives false, and changes nothing, on a miss. */
void sp_memo_store_stage(sp_build *build, sp_cache *cache, sp_key key, const sp_memo_mark *mark,
                         const sp_model *model);
bool sp_memo_replay_stage(sp_build *build, const sp_cache *cache, sp_key key, sp_model *model);

/* A build's key covers only what was asked for, because which files a model needs is not known
 * until it is read. So the entry lists build->files_read with a hash of each, and is a miss unless
 * they all still hold. Nothing is stored if one has changed since `mark`. */
void sp_memo_store_build(sp_build *build, sp_cache *cache, sp_key key, const sp_memo_mark *mark,
                         const sp_model *model);
bool sp_memo_replay_build(sp_build *build, const sp_cache *cache, sp_key key, sp_model *model);

/* A hash of a file's bytes, of the names in a folder that a model could refer to, or of absence. */
sp_key sp_fingerprint(sp_arena *scratch, const char *path);

#endif
