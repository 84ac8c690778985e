/* A build that somebody is watching: it shows rough packs on the way, and an edit cancels it. */
#ifndef SP_SCENEC_LIVE_H
#define SP_SCENEC_LIVE_H

#include "tools/scenec/asset.h"

/* As sp_asset_build, which is all that it does unless options->is_live. The outcome is SP_CANCELLED
 * if a file changed after it was read. `command` is told of each preview, and may be NULL. */
void sp_live_build(sp_command *command, sp_compiler *compiler, const sp_run_options *options,
                   sp_asset *asset, sp_compilation *compilation, sp_output *uncommitted);

#endif
