/* Partitions triangles by planes. The sorted trees and the solids' trees are both made from it. */
#ifndef SP_SCENEC_BSP_H
#define SP_SCENEC_BSP_H

#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"
#include "scenepack/cull.h"
#include "tools/common/base/arena.h"

/* A level-0 triangle, or a piece cut from one. */
typedef struct sp_fragment {
    sp_vec3 corners[3];
    uint32_t triangle;
    bool uncut; /* it crosses a plane above it, and went whole to the side of its centre */
} sp_fragment;

typedef struct sp_bsp_node {
    sp_plane plane;    /* all zero in a leaf that was left unsorted */
    uint32_t child[2]; /* behind, then in front; a later node or SP_NONE */
    uint32_t parent;
    /* Those in its plane, in the order that their triangles were given. A node that lacks a child
     * has at least one. */
    uint32_t first_fragment, fragment_count;
} sp_bsp_node;

typedef struct sp_bsp {
    SP_LIST(sp_bsp_node) nodes; /* the root is first */
    SP_LIST(sp_fragment) fragments;
    size_t unsorted_count; /* fragments that are uncut, or in leaves where the budget ran out */
    float thickness;       /* metres on each side of a plane that count as in it */
} sp_bsp;

/* Makes at least one node and, beyond that, at most `node_limit`. `count` is at least 1. */
sp_bsp sp_bsp_build(sp_arena *arena, const sp_pack *pack, const uint32_t *triangles, uint32_t count,
                    uint32_t node_limit);

/* The same for a tree that only orders triangles. Cuts add at most `cut_limit` fragments. If an
 * exact tree would need more, only the largest triangles are cut. */
sp_bsp sp_bsp_build_bounded(sp_arena *arena, const sp_pack *pack, const uint32_t *triangles,
                            uint32_t count, uint32_t node_limit, size_t cut_limit);

#endif
