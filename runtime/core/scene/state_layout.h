/* What is inside an sp_state, for the code that changes one and the code that reads one.
 *
 * Every node has an sp_state_node. Those that can change, which are the subtrees of movable nodes,
 * also have a slot. The instances that are on and have moved are the leaves of an LBVH. */
#ifndef SP_CORE_STATE_LAYOUT_H
#define SP_CORE_STATE_LAYOUT_H

#include "runtime/core/scene/lbvh.h"
#include "runtime/core/scene/state.h"

typedef struct sp_state_node {
    sp_box bounds;  /* of its subtree */
    uint32_t flags; /* SP_POSE_* */
    uint32_t slot;  /* or SP_NONE */
} sp_state_node;

typedef struct sp_state_slot {
    sp_transform local;
    sp_transform world;
    sp_disk_instance placed; /* the node's instance as it is now */
    uint32_t instance;       /* its index, or SP_NONE */
    uint32_t leaf;           /* given when it first moves; until then SP_NONE */
    uint32_t child;          /* that a switch has picked, counted from 0 */
    uint32_t child_node;     /* the same, as a node */
} sp_state_slot;

/* The arrays follow this header, and are found by their offsets from it. */
struct sp_state {
    uint32_t pack_checksum;    /* from the header of its pack, which covers every section's */
    bool was_set, was_updated; /* ever */
    uint32_t node_count;
    uint32_t leaf_count;  /* how many have been given out */
    uint32_t tree_width;  /* enough for every slot */
    uint32_t disorder;    /* how far the leaves have strayed from their order; see state.c */
    uint64_t nodes;       /* an sp_state_node for each node */
    uint64_t slots;       /* sp_state_slot */
    uint64_t changed;     /* a bit for each node that was set since the last update */
    uint64_t stale;       /* a bit for each node whose bounds must be gathered again */
    uint64_t tree;        /* 2 * tree_width boxes */
    uint64_t leaf_slots;  /* the slot of each leaf */
    uint64_t leaf_orders; /* room to sort the leaves: 2 * tree_width sp_sort_pair */
    uint64_t size;
};

#define SP_STATE_ARRAY(state, type, name) ((type *)((char *)(state) + (state)->name))
#define SP_STATE_VIEW(state, type, name) ((const type *)((const char *)(state) + (state)->name))

/* 0 for a pack that the tools have not yet written. */
static inline uint32_t sp_pack_identity(const sp_pack *pack)
{
    return sp_pack_header(pack) ? sp_pack_header(pack)->checksum : 0;
}

/* NULL if there is no state, no such node, or the node cannot change. */
static inline const sp_state_slot *sp_state_find_slot(const sp_state *state, uint32_t node)
{
    if (!state || node >= state->node_count)
        return NULL;
    uint32_t slot = SP_STATE_VIEW(state, sp_state_node, nodes)[node].slot;
    return slot == SP_NONE ? NULL : &SP_STATE_VIEW(state, sp_state_slot, slots)[slot];
}

/* A node's pose flags and subtree bounds as compiled. */
sp_state_node sp_state_compiled_node(const sp_pack *pack, uint32_t node);

#endif
