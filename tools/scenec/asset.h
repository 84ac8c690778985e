/* One input and its pack: settings, the compile, the budgets and the write. */
#ifndef SP_SCENEC_ASSET_H
#define SP_SCENEC_ASSET_H

#include "tools/common/cli/command.h"
#include "tools/scenec/pipeline/compile.h"

/* What holds for every asset of one run. */
typedef struct sp_session {
    sp_command *command;
    sp_cache *cache;     /* or NULL */
    uint64_t cache_size; /* in bytes; 0 for no limit */
    sp_key tool;
    uint32_t shard, shard_count;
} sp_session;

/* The figures of a build. Those of the pack are 0 if it was not finished. */
typedef struct sp_outcome {
    sp_result result;
    bool cached; /* as a whole */
    double seconds;
    uint64_t size;
    uint64_t triangle_count; /* drawn at level 0, with instances expanded */
} sp_outcome;

typedef struct sp_asset {
    const char *input, *output;
    bool attempted; /* what follows is filled in */
    sp_outcome outcome;
    sp_names files;     /* that were read, or looked for */
    const char *report; /* its part of --report, as JSON */
} sp_asset;

/* Fills in the rest of `asset`, in build->arena. */
void sp_asset_build(const sp_session *session, sp_build *build, sp_asset *asset);

/* Prints the line that ends a successful build. */
void sp_asset_print(const sp_session *session, sp_arena *arena, const sp_asset *asset);

/* The settings of a model or a scene file, or those that all share if `input` is NULL. */
sp_result sp_asset_settings(sp_command *command, sp_build *build, const char *input,
                            sp_settings *settings);

#endif
