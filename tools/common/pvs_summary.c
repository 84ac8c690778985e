/* Weighs each row of the PVS by the triangles of its items. */
#include "tools/common/pvs_summary.h"

#include "runtime/core/cells.h"
#include "runtime/core/vis.h"

static sp_item make_item(const sp_pack *pack, uint32_t instance, uint32_t first, uint32_t count)
{
    const sp_disk_instance *placed = &SP_ARRAY(pack, INSTANCES)[instance];
    sp_item item = {sp_box_empty(), instance, first, count, 0};
    for (uint32_t i = first; i < first + count && sp_instance_is_still(placed); i++) {
        const sp_disk_cluster *cluster = &SP_ARRAY(pack, CLUSTERS)[i];
        if (!(SP_ARRAY(pack, TRAITS)[cluster->traits].flags & SP_DISK_TRAIT_DRAW))
            continue;
        item.bounds = sp_box_union(item.bounds, sp_box_load(&cluster->bounds));
        item.triangle_count += cluster->triangle_count;
    }
    sp_transform transform = sp_transform_load(placed->transform);
    item.bounds = sp_transform_box(&transform, item.bounds);
    return item;
}

sp_item *sp_items_gather(const sp_pack *pack, sp_arena *arena)
{
    sp_item *items = SP_NEW(arena, sp_item, sp_pack_item_count(pack));
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++) {
        const sp_disk_instance *placed = &SP_ARRAY(pack, INSTANCES)[i];
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[placed->mesh];
        for (uint32_t k = 0; i == 0 && k < mesh->cluster_count; k++)
            items[k] = make_item(pack, 0, mesh->first_cluster + k, 1);
        for (uint32_t k = 0; i > 0 && k < mesh->chunk_count; k++) {
            const sp_disk_chunk *chunk = &SP_ARRAY(pack, CHUNKS)[mesh->first_chunk + k];
            items[placed->first_item + k] =
                make_item(pack, i, chunk->first_cluster, chunk->cluster_count);
        }
    }
    return items;
}

/* For each zone, the triangles in its row; UINT64_MAX if it has none. */
static uint64_t *weigh_rows(const sp_pack *pack, const sp_item *items, uint32_t item_count,
                            sp_arena *scratch)
{
    uint32_t zone_count = SP_COUNT(pack, VIS_ZONES);
    size_t bit_count = (size_t)item_count + zone_count;
    uint64_t *bits = SP_NEW(scratch, uint64_t, sp_bit_words(bit_count));
    uint64_t *weights = SP_NEW(scratch, uint64_t, zone_count);
    for (uint32_t zone = 0; zone < zone_count; zone++) {
        memset(bits, 0, sp_bit_words(bit_count) * sizeof *bits);
        if (!sp_pvs_decode(pack, zone, bits, bit_count)) {
            weights[zone] = UINT64_MAX;
            continue;
        }
        for (size_t i = 0; i < item_count; i += bits[i / 64] == 0 ? 64 : 1)
            weights[zone] += sp_bit_test(bits, i) ? items[i].triangle_count : 0;
    }
    return weights;
}

sp_pvs_summary sp_pvs_summarize(const sp_pack *pack, sp_arena *scratch)
{
    sp_pvs_summary summary = {0};
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    if (!grid)
        return summary;
    sp_arena_mark mark = sp_arena_save(scratch);
    uint32_t item_count = sp_pack_item_count(pack);
    const sp_item *items = sp_items_gather(pack, scratch);
    const uint64_t *weights = weigh_rows(pack, items, item_count, scratch);
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_ZONES); i++)
        summary.row_count += weights[i] != UINT64_MAX;

    double visible = 0;
    double cell_count = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, VIS_CELLS); i++) {
        const sp_disk_vis_cell *cell = &SP_ARRAY(pack, VIS_CELLS)[i];
        uint64_t weight = weights[cell->zone];
        if (weight == UINT64_MAX)
            continue;
        visible += (double)weight;
        cell_count++;
        if (weight > summary.most) {
            summary.most = weight;
            summary.worst_place = sp_box_center(sp_vis_to_world(grid, &cell->bounds));
        }
    }
    double total = 0;
    for (uint32_t i = 0; i < item_count; i++)
        total += items[i].triangle_count;
    summary.mean_share = visible > 0 ? visible / (cell_count * total) : 0;
    sp_arena_rewind(scratch, mark);
    return summary;
}
