/* What a run tells other programs: --report and --depfile. */
#ifndef SP_SCENEC_REPORT_H
#define SP_SCENEC_REPORT_H

#include "tools/scenec/asset.h"

/* One element of the report's "assets", in build->arena. `compilation` may be NULL. */
const char *sp_report_asset(sp_build *build, const sp_asset *asset,
                            const sp_compilation *compilation);

/* Writes whichever of the two files the command line asks for. */
sp_result sp_report_write(sp_command *command, sp_build *build, const sp_asset *assets,
                          size_t count, double seconds);

#endif
