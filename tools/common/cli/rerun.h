/* Runs one stage again on a finished pack: the whole job of lodgen and pvsgen.
 *
 *     static const sp_flag flags[] = {SP_FLAGS_RERUN};
 *     return sp_rerun_stage(command, &sp_stage_lod);
 */
#ifndef SP_COMMON_RERUN_H
#define SP_COMMON_RERUN_H

#include "tools/common/cli/settings_flags.h"
#include "tools/common/stage/stage.h"

/* clang-format off */
#define SP_FLAGS_RERUN                                                                              \
    {"--output", 'o', "FILE", "the pack to write, which may be the input"},                        \
    SP_FLAGS_SETTINGS, SP_FLAG_JOBS, SP_FLAG_QUIET, SP_FLAG_WERROR, SP_FLAG_FORCE
/* clang-format on */

/* Loads the command's one operand, drops the stage's sections, runs it with the pack's settings
 * under those of the flags, and writes the output. */
sp_result sp_rerun_stage(sp_command *command, const sp_stage *stage);

/* The defaults, with one group as the model was built. */
sp_result sp_settings_of_model(sp_build *build, const sp_model *model, const char *group,
                               sp_settings *settings);

#endif
