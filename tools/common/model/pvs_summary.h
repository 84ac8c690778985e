/* How many triangles a pack's PVS leaves. Only still, drawn, level-0 triangles count. */
#ifndef SP_COMMON_PVS_SUMMARY_H
#define SP_COMMON_PVS_SUMMARY_H

#include "runtime/core/pack/pack.h"
#include "tools/common/base/arena.h"

/* An item (see sp_disk_instance). One that can move, or is not drawn, has no triangles. */
typedef struct sp_item {
    sp_box bounds; /* in world space */
    uint32_t instance;
    uint32_t first_cluster, cluster_count;
    uint32_t triangle_count;
} sp_item;

/* An entry for each of a sound pack's sp_pack_item_count items. */
sp_item *sp_items_gather(const sp_pack *pack, sp_arena *arena);

/* All zero for a pack without rows. */
typedef struct sp_pvs_summary {
    uint32_t row_count;
    double mean_share;   /* of the scene's triangles, over the cells that have a row */
    uint64_t most;       /* triangles in one row */
    sp_vec3 worst_place; /* the centre of a cell that has that row */
} sp_pvs_summary;

sp_pvs_summary sp_pvs_summarize(const sp_pack *pack, sp_arena *scratch);

#endif
