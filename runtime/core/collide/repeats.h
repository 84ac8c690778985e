/* Shows a query each triangle once, though the split BVH holds some in several leaves. */
#ifndef SP_CORE_REPEATS_H
#define SP_CORE_REPEATS_H

#include "runtime/core/collide/bvh.h"

/* One of the leaves that hold a split triangle. */
typedef struct sp_piece {
    sp_box box;
    uint32_t link;
} sp_piece;

/* The records of one triangle's pieces. */
typedef struct sp_pieces {
    const sp_disk_sbvh_piece *first, *end;
} sp_pieces;

sp_pieces sp_pieces_of(const sp_pack *pack, uint32_t key);

/* With a bad index, the box is empty and the link is none. */
sp_piece sp_piece_get(const sp_pack *pack, const sp_disk_sbvh_piece *record);

/* How far a query must reach to enter a box: 0 or more, and INFINITY if it never does. The
 * traversal must enter every box for which this is within its reach. */
typedef float sp_box_metric(const void *query, sp_box box);

#define SP_MAILBOX_BITS 9u
#define SP_MAILBOX_SIZE (1u << SP_MAILBOX_BITS)

/* The split triangles that one traversal of one tree has met, in slots picked by a hash. */
typedef struct sp_mailbox {
    sp_box_metric *metric;
    const void *query;
    uint64_t taken[SP_MAILBOX_SIZE / 64]; /* a bit for each slot */
    uint32_t keys[SP_MAILBOX_SIZE];
} sp_mailbox;

static inline void sp_mailbox_begin(sp_mailbox *mailbox, sp_box_metric *metric, const void *query)
{
    mailbox->metric = metric;
    mailbox->query = query;
    memset(mailbox->taken, 0, sizeof mailbox->taken);
}

/* Those of `lanes` whose triangles are to be shown from this leaf, and so from no other. */
uint32_t sp_mailbox_drop_repeats(sp_mailbox *mailbox, const sp_pack *pack, uint32_t link,
                                 sp_leaf leaf, uint32_t lanes);

#endif
