/* One input and its pack: the compile and the write. */
#ifndef SP_SCENEC_ASSET_H
#define SP_SCENEC_ASSET_H

#include "tools/common/cli/command.h"
#include "tools/scenec/pipeline/compile.h"

/* What holds for every asset of one run. */
typedef struct sp_run_options {
    sp_request request; /* without its input */
    bool wants_report;
    bool is_live; /* see live.h */
} sp_run_options;

/* The figures of a build. Those of the pack are 0 if it was not finished. */
typedef struct sp_outcome {
    sp_result result;
    bool cached;      /* as a whole */
    bool lacks_files; /* it warned of a file that is missing */
    double seconds;
    uint64_t size;
    uint64_t triangle_count; /* drawn at level 0, with instances expanded */
} sp_outcome;

typedef struct sp_asset {
    const char *input, *output;
    bool attempted; /* what follows is filled in */
    sp_outcome outcome;
    sp_input_files files;
    const char *report; /* its part of --report, as JSON */
} sp_asset;

/* Compiles an asset and writes its pack. The rest of `asset` is filled in, and lasts until
 * `compilation` is freed. If `uncommitted` is not NULL, the pack is left there for the caller to
 * commit; its stream is NULL if there is none. */
void sp_asset_build(sp_compiler *compiler, const sp_run_options *options, sp_asset *asset,
                    sp_compilation *compilation, sp_output *uncommitted);

/* Copies what a build filled in into `arena`. */
void sp_asset_keep(sp_arena *arena, sp_asset *asset);

/* Prints the line that ends a successful build. */
void sp_asset_print(sp_command *command, const sp_run_options *options, sp_arena *arena,
                    const sp_asset *asset);

#endif
