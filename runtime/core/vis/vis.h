/* What culling reads from a sight. Not part of the public API.
 *
 * Make one with sp_sight_from_view. Then, for each item that is still and in the frustum, ask
 * sp_sight_hides_item; for a movable instance, sp_sight_hides_box with its present bounds. Both
 * name the method that removed it, for the counts. */
#ifndef SP_CORE_VIS_H
#define SP_CORE_VIS_H

#include "runtime/core/pack/pack.h"
#include "runtime/core/vis/occlusion.h"
#include "scenepack/vis.h"

typedef struct sp_portal_flow sp_portal_flow;

/* A method that was not asked for, or that has nothing to go on, leaves its pointers NULL. */
struct sp_sight {
    const sp_pack *pack;
    const sp_disk_vis_grid *grid;
    uint32_t item_count;
    const uint64_t *pvs;          /* a bit for each item, then one for each zone */
    const uint64_t *portal_items; /* a bit for each item */
    const sp_portal_flow *flow;
    const sp_occlusion *occlusion;
};

static inline size_t sp_bit_words(size_t bit_count)
{
    return (bit_count + 63) / 64;
}

static inline bool sp_bit_test(const uint64_t *bits, size_t index)
{
    return bits[index / 64] >> (index % 64) & 1;
}

static inline void sp_bit_set(uint64_t *bits, size_t index)
{
    bits[index / 64] |= (uint64_t)1 << (index % 64);
}

/* Whether the cells and the PVS know of its items. */
static inline bool sp_instance_is_still(const sp_disk_instance *instance)
{
    return !(instance->flags & SP_DISK_INSTANCE_MOVABLE) && instance->lod_level == 0;
}

/* The item that holds a cluster of an instance's mesh. Nonsense if the records are damaged. */
static inline uint32_t sp_item_of_cluster(const sp_disk_instance *placed, uint32_t instance,
                                          const sp_disk_mesh *mesh, uint32_t cluster,
                                          const sp_disk_cluster *record)
{
    return placed->first_item +
           (instance == 0 ? cluster - mesh->first_cluster : record->chunk - mesh->first_chunk);
}

/* SP_CULL_PVS or SP_CULL_PORTALS, or 0 if the item may be seen. Not for movable instances. */
static inline uint32_t sp_sight_hides_item(const sp_sight *sight, uint32_t item)
{
    if (item >= sight->item_count)
        return 0;
    if (sight->pvs && !sp_bit_test(sight->pvs, item))
        return SP_CULL_PVS;
    return sight->portal_items && !sp_bit_test(sight->portal_items, item) ? SP_CULL_PORTALS : 0;
}

/* The first of SP_CULL_PVS, SP_CULL_PORTALS and SP_CULL_OCCLUSION that hides all of `box`, or 0.
 * The first two take time in proportion to the cells that the box covers. */
uint32_t sp_sight_hides_box(const sp_sight *sight, sp_box box);

/* ORs a cell's row of the PVS into `bits`; `rows` are as in sp_disk_vis_packed_cell. False if there
 * is none, or it is damaged. With NULL bits it only checks. */
bool sp_pvs_decode(const sp_pack *pack, const uint32_t rows[2], uint64_t *bits, uint64_t bit_count);

#endif
