/* Reads a pack's BVH: the split BVH that the compiler writes, or the plain one of release 1.0.
 *
 * The two have the same trees and nodes, and differ only in their leaves. This file hides that from
 * everything but the vector code that loads whole leaves. formats/spk.md has both layouts. */
#ifndef SP_CORE_BVH_H
#define SP_CORE_BVH_H

#include "runtime/core/base/simd.h"
#include "runtime/core/pack/pack.h"

/* Each level of a tree leaves at most all children but one on the stack. */
#define SP_BVH_STACK (SP_DISK_BVH_MAX_DEPTH * (SP_DISK_BVH_WIDTH - 1) + SP_DISK_BVH_WIDTH)

/* ---- Trees and nodes ---- */

typedef struct sp_bvh {
    const sp_disk_bvh_tree *trees; /* one for each mesh, and last the tree of instances */
    const sp_disk_bvh_node *nodes;
    uint32_t tree_count, node_count;
} sp_bvh;

static inline bool sp_bvh_is_split(const sp_pack *pack)
{
    return SP_COUNT(pack, SBVH_TREES) != 0;
}

SP_INLINE sp_bvh sp_split_bvh_of(const sp_pack *pack)
{
    return (sp_bvh){SP_ARRAY(pack, SBVH_TREES), SP_ARRAY(pack, SBVH_NODES),
                    SP_COUNT(pack, SBVH_TREES), SP_COUNT(pack, SBVH_NODES)};
}

static inline sp_bvh sp_bvh_of(const sp_pack *pack)
{
    if (sp_bvh_is_split(pack))
        return sp_split_bvh_of(pack);
    return (sp_bvh){SP_ARRAY(pack, BVH_TREES), SP_ARRAY(pack, BVH_NODES), SP_COUNT(pack, BVH_TREES),
                    SP_COUNT(pack, BVH_NODES)};
}

/* An empty pack has nothing to hit; any other needs its trees. */
static inline sp_status sp_status_without_trees(const sp_pack *pack)
{
    return SP_COUNT(pack, INSTANCES) ? SP_ERR_MISSING : SP_OK;
}

static inline sp_box sp_node_child_box(const sp_disk_bvh_node *node, uint32_t child)
{
    return (sp_box){
        {node->bounds[0][0][child], node->bounds[1][0][child], node->bounds[2][0][child]},
        {node->bounds[0][1][child], node->bounds[1][1][child], node->bounds[2][1][child]}};
}

/* Whether a child is in use and has all of `traits` somewhere below it. */
static inline bool sp_node_child_has(const sp_disk_bvh_node *node, uint32_t child, uint32_t traits)
{
    return node->links[child] != SP_DISK_NONE && (node->traits[child] & traits) == traits;
}

/* Turns links into addresses to prefetch. Those are only hints, so they need no check. */
typedef struct sp_bvh_prefetcher {
    uintptr_t bases[2], strides[2]; /* of nodes, then of leaves */
} sp_bvh_prefetcher;

SP_INLINE sp_bvh_prefetcher sp_split_bvh_prefetcher_of(const sp_pack *pack)
{
    return (sp_bvh_prefetcher){
        {(uintptr_t)SP_ARRAY(pack, SBVH_NODES), (uintptr_t)SP_ARRAY(pack, SBVH_LEAVES)},
        {sizeof(sp_disk_bvh_node), sizeof(uint32_t)}};
}

static inline sp_bvh_prefetcher sp_bvh_prefetcher_of(const sp_pack *pack)
{
    if (sp_bvh_is_split(pack))
        return sp_split_bvh_prefetcher_of(pack);
    return (sp_bvh_prefetcher){
        {(uintptr_t)SP_ARRAY(pack, BVH_NODES), (uintptr_t)SP_ARRAY(pack, BVH_SLOTS)},
        {sizeof(sp_disk_bvh_node), sizeof(sp_disk_bvh_slot)}};
}

SP_INLINE void sp_prefetch_node(uintptr_t address)
{
    SP_UNROLL
    for (uintptr_t offset = 0; offset < sizeof(sp_disk_bvh_node); offset += SP_DISK_ALIGNMENT)
        SP_PREFETCH((const void *)(address + offset)); /* NOLINT(performance-no-int-to-ptr) */
}

SP_INLINE void sp_bvh_prefetch(const sp_bvh_prefetcher *prefetcher, uint32_t link)
{
    /* A link of none wraps round to the start, since a wild address would cost a page walk. */
    sp_prefetch_node(prefetcher->bases[link >> 31] +
                     prefetcher->strides[link >> 31] *
                         ((uintptr_t)((link + 1) & SP_DISK_BVH_FIRST) - 1));
}

/* The same in fewer steps, for the split BVH. Past 2 GB of nodes or leaves, the hint is wrong. */
SP_INLINE void sp_split_bvh_prefetch(const sp_bvh_prefetcher *prefetcher, uint32_t link)
{
    int32_t offset = (int32_t)(link * (uint32_t)prefetcher->strides[link >> 31]);
    sp_prefetch_node(prefetcher->bases[link >> 31] + (uintptr_t)offset);
}

/* ---- Leaves ---- */

/* Up to eight triangles, each known by its lane. */
typedef struct sp_leaf {
    const uint32_t *words;
    uint32_t count;
    uint32_t vertex_count; /* 0 in the plain BVH, whose triangles each have their own corners */
} sp_leaf;

/* An indexed leaf, from its header. */
SP_INLINE sp_leaf sp_leaf_at(const uint32_t *words)
{
    return (sp_leaf){words, words[0] % SP_DISK_BVH_WIDTH + 1,
                     (words[0] >> SP_DISK_SBVH_VERTICES_SHIFT) % SP_DISK_SBVH_MAX_VERTICES + 1};
}

/* False if the leaf, and whatever a vector may load beyond it, is not all in the pack. */
SP_INLINE bool sp_leaf_open_indexed(const sp_pack *pack, uint32_t link, sp_leaf *leaf)
{
    uint32_t first_word = link & ~SP_DISK_BVH_LEAF;
    if (first_word + SP_DISK_SBVH_LEAF_WORDS > SP_COUNT(pack, SBVH_LEAVES))
        return false;
    *leaf = sp_leaf_at(SP_ARRAY(pack, SBVH_LEAVES) + first_word);
    return true;
}

/* The same in either BVH. */
SP_INLINE bool sp_leaf_open(const sp_pack *pack, uint32_t link, sp_leaf *leaf)
{
    if (sp_bvh_is_split(pack))
        return sp_leaf_open_indexed(pack, link, leaf);
    uint32_t first_slot = link & SP_DISK_BVH_FIRST;
    uint32_t count = (link >> SP_DISK_BVH_COUNT_SHIFT) % SP_DISK_BVH_WIDTH + 1;
    if (first_slot + count >= SP_COUNT(pack, BVH_SLOTS))
        return false;
    *leaf = (sp_leaf){(const uint32_t *)(SP_ARRAY(pack, BVH_SLOTS) + first_slot), count, 0};
    return true;
}

/* An indexed leaf's word for each triangle. */
SP_INLINE const uint32_t *sp_leaf_triangles(sp_leaf leaf)
{
    return leaf.words + 1;
}

/* One coordinate of each of an indexed leaf's vertices. */
SP_INLINE const uint32_t *sp_leaf_vertex_row(sp_leaf leaf, uint32_t axis)
{
    return leaf.words + 1 + leaf.count + (size_t)axis * leaf.vertex_count;
}

/* One of a plain leaf's rows; see sp_disk_bvh_slot. */
SP_INLINE const uint32_t *sp_leaf_slot_row(sp_leaf leaf, uint32_t row)
{
    return leaf.words + row * leaf.count;
}

/* Where a triangle's corners are: corner i has its coordinate on an axis at
 * first_row[axis * row_stride + columns[i]]. */
typedef struct sp_corner_layout {
    const uint32_t *first_row;
    size_t row_stride;
    size_t columns[3];
} sp_corner_layout;

SP_INLINE sp_corner_layout sp_leaf_find_corners(sp_leaf leaf, size_t lane)
{
    size_t count = leaf.count;
    if (!leaf.vertex_count)
        return (sp_corner_layout){leaf.words, count, {lane, 3 * count + lane, 6 * count + lane}};
    size_t word = sp_leaf_triangles(leaf)[lane];
    return (sp_corner_layout){sp_leaf_vertex_row(leaf, 0),
                              leaf.vertex_count,
                              {word & 15, word >> 4 & 15, word >> 8 & 15}};
}

SP_INLINE void sp_leaf_corners(sp_leaf leaf, uint32_t lane, sp_vec3 corners[3])
{
    sp_corner_layout layout = sp_leaf_find_corners(leaf, lane);
    const uint32_t *x = layout.first_row;
    const uint32_t *y = x + layout.row_stride;
    const uint32_t *z = y + layout.row_stride;
    SP_UNROLL
    for (int i = 0; i < 3; i++) {
        size_t column = layout.columns[i];
        corners[i] =
            sp_v3(sp_simd1_load(x + column), sp_simd1_load(y + column), sp_simd1_load(z + column));
    }
}

/* Only in an indexed leaf. */
SP_INLINE uint32_t sp_leaf_key(sp_leaf leaf, uint32_t lane)
{
    return (leaf.words[0] & SP_DISK_SBVH_BASE) +
           (sp_leaf_triangles(leaf)[lane] >> SP_DISK_SBVH_OFFSET_SHIFT);
}

/* Whether other leaves hold the triangle too. */
SP_INLINE bool sp_leaf_is_split(sp_leaf leaf, uint32_t lane)
{
    return leaf.vertex_count && (sp_leaf_triangles(leaf)[lane] & SP_DISK_SBVH_SPLIT);
}

/* Which triangle of the pack is in a lane. */
typedef struct sp_leaf_entry {
    uint32_t triangle;
    uint32_t node;                /* as in sp_disk_triangle */
    const sp_disk_traits *traits; /* NULL if an index is bad */
} sp_leaf_entry;

SP_INLINE sp_leaf_entry sp_leaf_look_up(const sp_pack *pack, sp_leaf leaf, uint32_t lane)
{
    if (leaf.vertex_count) {
        uint32_t key = sp_leaf_key(leaf, lane);
        const sp_disk_sbvh_part *part = SP_AT(pack, SBVH_PARTS, key / SP_DISK_SBVH_PART_TRIANGLES);
        if (part)
            return (sp_leaf_entry){part->first_triangle + key % SP_DISK_SBVH_PART_TRIANGLES,
                                   part->node, SP_AT(pack, TRAITS, part->traits)};
    } else {
        const sp_disk_bvh_part *part =
            SP_AT(pack, BVH_PARTS, sp_leaf_slot_row(leaf, SP_DISK_BVH_ROW_PART)[lane]);
        if (part)
            return (sp_leaf_entry){sp_leaf_slot_row(leaf, SP_DISK_BVH_ROW_TRIANGLE)[lane],
                                   part->node, SP_AT(pack, TRAITS, part->traits)};
    }
    return (sp_leaf_entry){0};
}

#endif
