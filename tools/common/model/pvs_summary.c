/* Weighs each row of the PVS by the triangles of its items. */
#include "tools/common/model/pvs_summary.h"

#include "runtime/core/base/radix_sort.h"
#include "runtime/core/vis/cells.h"
#include "runtime/core/vis/vis.h"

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

/* Adds each row's triangles to `summary` once for every cell that has it. */
static void weigh_rows(const sp_pack *pack, const sp_item *items, uint32_t item_count,
                       sp_arena *scratch, sp_pvs_summary *summary)
{
    const sp_disk_vis_grid *grid = sp_vis_grid(pack);
    sp_sort_pair *cells = SP_NEW(scratch, sp_sort_pair, sp_vis_cell_count(pack));
    uint32_t count = 0;
    for (uint32_t i = 0; i < sp_vis_cell_count(pack); i++)
        if (sp_vis_cell_load(pack, i).rows[0] != SP_DISK_NONE)
            cells[count++] = (sp_sort_pair){sp_vis_cell_load(pack, i).rows[0], i};
    sp_sort_pairs(cells, SP_NEW(scratch, sp_sort_pair, count), count);

    size_t bit_count = (size_t)item_count + grid->zone_count;
    uint64_t *bits = SP_NEW(scratch, uint64_t, sp_bit_words(bit_count));
    uint64_t weight = 0;
    uint32_t weighed[2] = {SP_NONE, SP_NONE};
    for (uint32_t i = 0; i < count; i++) {
        sp_vis_cell cell = sp_vis_cell_load(pack, cells[i].value);
        if (memcmp(cell.rows, weighed, sizeof weighed) != 0) {
            memcpy(weighed, cell.rows, sizeof weighed);
            memset(bits, 0, sp_bit_words(bit_count) * sizeof *bits);
            sp_pvs_decode(pack, cell.rows, bits, bit_count);
            weight = 0;
            for (size_t k = 0; k < item_count; k += bits[k / 64] == 0 ? 64 : 1)
                weight += sp_bit_test(bits, k) ? items[k].triangle_count : 0;
            summary->row_count++;
        }
        summary->mean_share += (double)weight / count;
        if (weight > summary->most) {

            summary->most = weight;
            summary->worst_place =
                sp_box_center(sp_vis_to_world(grid, sp_vis_box_load(&cell.bounds)));
        }
    }
}

sp_pvs_summary sp_pvs_summarize(const sp_pack *pack, sp_arena *scratch)
{
    sp_pvs_summary summary = {0};
    if (!sp_vis_grid(pack))
        return summary;
    sp_arena_mark mark = sp_arena_save(scratch);
    uint32_t item_count = sp_pack_item_count(pack);
    const sp_item *items = sp_items_gather(pack, scratch);
    weigh_rows(pack, items, item_count, scratch, &summary);
    double total = 0;
    for (uint32_t i = 0; i < item_count; i++)
        total += items[i].triangle_count;
    summary.mean_share /= fmax(total, 1);
    sp_arena_rewind(scratch, mark);
    return summary;
}
