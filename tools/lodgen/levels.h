/* What a collapse log yields: static levels, and a progressive mesh. */
#ifndef SP_LODGEN_LEVELS_H
#define SP_LODGEN_LEVELS_H

#include "tools/lodgen/placements.h"

/* Makes and measures a level at each of `count` steps, which must not fall. */
sp_built_level *sp_cut_levels(const sp_collapse_log *log, sp_placements placements,
                              const uint32_t *steps, uint32_t count, sp_arena *arena,
                              sp_arena *scratch);

/* The record that a level at this step would have, of which only the errors are set. */
sp_disk_lod_level sp_measure_step(const sp_collapse_log *log, uint32_t step, sp_arena *scratch);

/* The log's steps in reverse. Their errors are their estimates times `error_scale`. */
sp_built_progressive sp_build_progressive(const sp_collapse_log *log, float error_scale,
                                          sp_arena *arena, sp_arena *scratch);

#endif
