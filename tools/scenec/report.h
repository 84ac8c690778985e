/* --report: timings, sizes and messages, for other programs. */
#ifndef SP_SCENEC_REPORT_H
#define SP_SCENEC_REPORT_H

#include "tools/scenec/asset.h"

/* One element of the report's "assets", in build->arena. `compilation` may be NULL. */
const char *sp_report_asset(sp_build *build, const sp_asset *asset,
                            const sp_compilation *compilation);

/* The whole report, about the assets that were attempted. */
const char *sp_report_text(sp_arena *arena, const sp_asset *assets, size_t count, double seconds);

#endif
