/* One scene's way through the stages, from its settings to a finished model. */
#ifndef SP_PIPELINE_COMPILE_H
#define SP_PIPELINE_COMPILE_H

#include "tools/common/cache/cache.h"
#include "tools/common/model/model.h"
#include "tools/common/model/welded.h"
#include "tools/common/settings/settings.h"

typedef struct sp_timing {
    const char *stage;
    double seconds;
    bool cached;
} sp_timing;

/* Start from zero, with `build` and `settings` filled in. The cache and the shard are optional. */
typedef struct sp_compile {
    sp_build *build;
    sp_settings settings;
    sp_cache *cache;
    sp_key tool;                 /* starts every key, so that no other program's work is used */
    uint32_t shard, shard_count; /* as in sp_work_store; a shard leaves the model unfinished */

    sp_source source;
    sp_welded welded;
    sp_model model;
    SP_LIST(sp_timing) timings;
} sp_compile;

/* Reads the inputs into `source`. */
sp_result sp_compile_import(sp_compile *compile);

/* Runs every later stage, each from the cache if it is there. */
sp_result sp_compile_stages(sp_compile *compile);

#endif
