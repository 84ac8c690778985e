/* Parents: levels that stand for several chunks of a mesh at once. */
#ifndef SP_LODGEN_PARENTS_H
#define SP_LODGEN_PARENTS_H

#include "tools/lodgen/contacts.h"

/* The arrays have an entry for each of the pack's chunks, which have been simplified and cut. */
typedef struct sp_lod_chunks {
    const sp_pack *pack;
    const sp_placements *placements; /* but this, for each mesh */
    const sp_collapse_log *logs;
    const sp_lod_contacts *contacts;
    const sp_built_chain *chains;
    const double *ratios;
    uint32_t ratio_count; /* at least 1 */
} sp_lod_chunks;

typedef struct sp_lod_parents {
    SP_LIST(sp_built_chain) chains; /* they follow the chunks' */
    uint32_t *links;                /* as in LOD_PARENTS */
} sp_lod_parents;

sp_lod_parents sp_build_parents(sp_build *build, const sp_lod_chunks *chunks, sp_arena *arena);

#endif
