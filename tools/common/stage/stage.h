/* A stage of the compiler, as one descriptor. The pipeline, the cache key, lodgen, pvsgen and the
 * rule for stale sections all follow from it.
 *
 * To add a stage, define `const sp_stage sp_stage_NAME` in a folder of its own, and name it in
 * SP_PIPELINE. */
#ifndef SP_COMMON_STAGE_H
#define SP_COMMON_STAGE_H

#include "tools/common/cache/cache.h"
#include "tools/common/cache/work.h"
#include "tools/common/model/model.h"
#include "tools/common/model/welded.h"
#include "tools/common/settings/settings.h"

/* What a stage is run with. `source` and `welded` are NULL when a finished pack is being redone. */
typedef struct sp_stage_call {
    sp_build *build;
    const sp_settings *settings;
    sp_source *source;
    sp_welded *welded;
    sp_model *model;
    const sp_work_store *store; /* NULL without a cache */
} sp_stage_call;

typedef struct sp_stage {
    const char *name;
    sp_result (*run)(const sp_stage_call *call);

    /* The kinds of section that it reads, ending in 0. It is shown no others, so its cache key
     * cannot miss one. NULL makes it a pass: a quick step that prepares the source and the model,
     * sees all of both, and is never cached. */
    const uint32_t *reads;
    uint32_t writes; /* the SP_DISK_STAGE_* families of the sections that it may add or change */

    /* The group of settings that it reads, or NULL. If the group has `enabled`, that decides
     * whether the stage runs. */
    const char *settings;
    /* If not NULL, the only keys of the group that it reads, ending in NULL. */
    const char *const *setting_keys;

    bool reads_welded;
    bool reads_images; /* the source's textures */
    bool is_sharded;   /* it hands its work to the store */

    /* If not NULL, says what it has to say about the whole model, such as by nodes' names. This
     * is never cached, so that renaming a node does not cost the stage's result. */
    void (*report)(const sp_stage_call *call);
} sp_stage;

bool sp_stage_is_enabled(const sp_stage *stage, const sp_settings *settings);

/* The SP_DISK_STAGE_* families of the sections that it reads. */
uint32_t sp_stage_families_read(const sp_stage *stage);

/* Where a stage's results are kept, and which share of the sharded stages' work is ours. */
typedef struct sp_stage_cache {
    sp_cache *cache;             /* or NULL */
    sp_key tool;                 /* starts every key, so that no other program's work is used */
    uint32_t shard, shard_count; /* as in sp_work_store */
} sp_stage_cache;

/* Runs a stage on `call.model`, or replays it from the cache, which sets `*was_cached`. */
sp_result sp_stage_run(const sp_stage *stage, sp_stage_call call, const sp_stage_cache *cache,
                       bool *was_cached);

#endif
