/* The levels that artists made themselves. */
#ifndef SP_LODGEN_AUTHORED_H
#define SP_LODGEN_AUTHORED_H

#include "tools/lodgen/geometry.h"

typedef struct sp_authored {
    SP_LIST(sp_built_chain) chains; /* they are numbered from the pack's chunk count */
    uint32_t *instance_chains;      /* for each instance, its chain or SP_NONE */
} sp_authored;

/* Turns each LOD group into chains for its level-0 instances. Groups that are alike share them. */
sp_authored sp_authored_build(const sp_pack *pack, sp_arena *arena, sp_arena *scratch);

#endif
