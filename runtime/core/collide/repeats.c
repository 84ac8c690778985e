/* Mailboxing (Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing", 1987), with a
 * rule that needs no memory for when two triangles want one slot.
 *
 * A split triangle that is first met while its slot is free is noted, and dropped ever after. Any
 * other belongs to the one of its leaves that the query enters soonest. That choice does not depend
 * on the order of the traversal, and if the query's reach shrinks short of that leaf, it falls
 * short of the whole triangle. So a triangle that matters is shown exactly once. */
#include "runtime/core/collide/repeats.h"

sp_pieces sp_pieces_of(const sp_pack *pack, uint32_t key)
{
    const sp_disk_sbvh_piece *records = SP_ARRAY(pack, SBVH_PIECES);
    uint32_t count = SP_COUNT(pack, SBVH_PIECES);
    if (count == 0)
        return (sp_pieces){0};
    uint32_t first = 0;
    for (uint32_t high = count; first < high;) {
        uint32_t middle = first + (high - first) / 2;
        if (records[middle].key < key)
            first = middle + 1;
        else
            high = middle;
    }
    uint32_t end = first;
    while (end < count && end - first < SP_DISK_SBVH_MAX_PIECES && records[end].key == key)
        end++;
    return (sp_pieces){records + first, records + end};
}

sp_piece sp_piece_get(const sp_pack *pack, const sp_disk_sbvh_piece *record)
{
    const sp_disk_bvh_node *parent = SP_AT(pack, SBVH_NODES, record->leaf / SP_DISK_BVH_WIDTH);
    uint32_t child = record->leaf % SP_DISK_BVH_WIDTH;
    return parent ? (sp_piece){sp_node_child_box(parent, child), parent->links[child]}
                  : (sp_piece){sp_box_empty(), SP_DISK_NONE};
}

/* The link to the triangle's leaf that the query enters soonest; of several, the first listed. */
static uint32_t soonest_leaf(const sp_mailbox *mailbox, const sp_pack *pack, uint32_t key)
{
    uint32_t link = SP_DISK_NONE;
    float soonest = INFINITY;
    sp_pieces pieces = sp_pieces_of(pack, key);
    for (; pieces.first != pieces.end && soonest > 0; pieces.first++) {
        sp_piece piece = sp_piece_get(pack, pieces.first);
        float distance = mailbox->metric(mailbox->query, piece.box);
        if (distance < soonest) {
            soonest = distance;
            link = piece.link;
        }
    }
    return link;
}

static bool is_repeat(sp_mailbox *mailbox, const sp_pack *pack, uint32_t link, uint32_t key)
{
    uint32_t slot = key * 0x9E3779B9u >> (32 - SP_MAILBOX_BITS); /* Fibonacci hashing */
    uint64_t bit = (uint64_t)1 << slot % 64;
    if (mailbox->taken[slot / 64] & bit)
        return mailbox->keys[slot] == key || soonest_leaf(mailbox, pack, key) != link;
    mailbox->taken[slot / 64] |= bit;
    mailbox->keys[slot] = key;
    return false;
}

uint32_t sp_mailbox_drop_repeats(sp_mailbox *mailbox, const sp_pack *pack, uint32_t link,
                                 sp_leaf leaf, uint32_t lanes)
{
    for (uint32_t left = lanes; left; left &= left - 1) {
        uint32_t lane = sp_lowest_bit(left);
        if (sp_leaf_is_split(leaf, lane) && is_repeat(mailbox, pack, link, sp_leaf_key(leaf, lane)))
            lanes ^= 1u << lane;
    }
    return lanes;
}
