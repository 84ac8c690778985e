/* Light for the sides of triangles that level 0 keeps out of sight. */
#ifndef SP_LODGEN_BURIED_H
#define SP_LODGEN_BURIED_H

#include "tools/lodgen/placements.h"

typedef struct sp_relit {
    const uint32_t *corners; /* as in sp_log_state, but the new vertices follow the log's */
    const sp_lod_vertex *vertices;
    uint32_t vertex_count;
} sp_relit;

/* Gives the buried sides of a level's triangles light from the open. `error` is the level's. */
sp_relit sp_relight_buried(const sp_collapse_log *log, const sp_log_state *state,
                           sp_placements placements, float error, sp_arena *arena);

#endif
