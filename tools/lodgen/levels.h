/* What a simplified patch yields: static levels, and a progressive mesh. */
#ifndef SP_LODGEN_LEVELS_H
#define SP_LODGEN_LEVELS_H

#include "tools/lodgen/patch.h"

/* Makes and measures a level at each of `count` steps, which must not fall. */
sp_built_level *sp_patch_levels(const sp_patch *patch, const uint32_t *steps, uint32_t count,
                                sp_arena *arena, sp_arena *scratch);

/* The patch's steps in reverse. Their errors are their estimates times `error_scale`. */
sp_built_progressive sp_patch_progressive(const sp_patch *patch, float error_scale, sp_arena *arena,
                                          sp_arena *scratch);

#endif
