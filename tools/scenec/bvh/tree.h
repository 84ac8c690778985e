/* What the parts of the BVH builder share. split.c grows binary trees, with spatial_split.c's help;
 * collapse.c plans how to make them wide; and encode.c writes them as the pack's records. */
#ifndef SP_BVH_TREE_H
#define SP_BVH_TREE_H

#include "runtime/core/base/simd.h"
#include "tools/common/model/model.h"

/* ---- Boxes in vectors ---- */

/* The fourth lanes are zero. */
typedef struct sp_bvh_box {
    sp_simd4 low, high;
} sp_bvh_box;

static inline sp_bvh_box sp_bvh_box_empty(void)
{
    return (sp_bvh_box){{FLT_MAX, FLT_MAX, FLT_MAX, 0}, {-FLT_MAX, -FLT_MAX, -FLT_MAX, 0}};
}

static inline sp_bvh_box sp_bvh_box_union(sp_bvh_box a, sp_bvh_box b)
{
    return (sp_bvh_box){sp_simd4_min(a.low, b.low), sp_simd4_max(a.high, b.high)};
}

static inline sp_bvh_box sp_bvh_box_intersection(sp_bvh_box a, sp_bvh_box b)
{
    return (sp_bvh_box){sp_simd4_max(a.low, b.low), sp_simd4_min(a.high, b.high)};
}

static inline bool sp_bvh_box_is_empty(sp_bvh_box box)
{
    return sp_simd4_below(box.high, box.low) != 0;
}

/* Half of its surface area. The box must not be empty. */
static inline float sp_bvh_box_area(sp_bvh_box box)
{
    sp_simd4 size = box.high - box.low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

static inline sp_box sp_bvh_box_narrow(sp_bvh_box box)
{
    return (sp_box){{box.low[0], box.low[1], box.low[2]}, {box.high[0], box.high[1], box.high[2]}};
}

/* ---- References ---- */

/* An instance, a triangle, or the piece of a triangle that lies in a box. */
typedef struct sp_bvh_reference {
    sp_vec3 low;
    uint32_t index; /* of the triangle or the instance */
    sp_vec3 high;
    uint32_t max_pieces; /* that it may be cut into; SP_DISK_SBVH_MAX_PIECES until it is cut */
} sp_bvh_reference;

static inline sp_bvh_box sp_bvh_reference_box(const sp_bvh_reference *reference)
{
    const sp_simd4_ints xyz = {-1, -1, -1, 0};
    const char *bytes = (const char *)reference;
    return (sp_bvh_box){(sp_simd4)((sp_simd4_ints)sp_simd4_load(bytes) & xyz),
                        (sp_simd4)((sp_simd4_ints)sp_simd4_load(bytes + sizeof xyz) & xyz)};
}

/* What references refer to. */
typedef struct sp_bvh_input {
    const sp_pack *pack;  /* whose triangles have sound indices */
    const uint32_t *keys; /* for each triangle; see sp_disk_sbvh_part */
    const sp_disk_sbvh_part *parts;
} sp_bvh_input;

static inline const float *sp_bvh_corner(const sp_bvh_input *input, uint32_t triangle, int corner)
{
    uint32_t vertex = SP_ARRAY(input->pack, CORNERS)[triangle].vertex[corner];
    return SP_ARRAY(input->pack, POSITIONS)[vertex].xyz;
}

/* ---- Binary trees ---- */

/* How a binary node becomes part of a wide one: it is either one child, or hands its places there
 * to its own two children. */
typedef struct sp_bvh_plan {
    /* Given n places, costs[n - 1] is the least that rays pay for it. They pay that when its first
     * child takes shares[n - 1] of the places; a share of 0 means that it stays one child. */
    float costs[SP_DISK_BVH_WIDTH];
    uint8_t shares[SP_DISK_BVH_WIDTH];
    float blocking_area; /* its area times the chance that a ray through it hits something */
    float promise;       /* that chance, over what a ray pays to find out */
    uint8_t own_share;   /* its first child's places when it is a wide node; 0 if it is a leaf */
} sp_bvh_plan;

typedef struct sp_bvh_node {
    sp_bvh_box bounds;
    /* Its references are a run, with room for `spare` more. Once it has been split, they are still
     * all there only if they are few enough for a leaf. */
    sp_bvh_reference *references;
    struct sp_bvh_node *children; /* two, or NULL */
    uint32_t count, spare;
    sp_bvh_plan plan;
    float split_price; /* the least that a spatial split must save for each reference it adds */
    uint8_t depth;
    bool of_instances;
} sp_bvh_node;

/* Grows and plans a tree from each root, which needs `references`, `count`, `spare` and
 * `of_instances`. Roots with no references are left alone. Nodes are allocated from `arena`. */
void sp_bvh_grow(sp_build *build, sp_arena *arena, const sp_bvh_input *input, sp_bvh_node *roots,
                 size_t root_count);

/* Fills in a node's plan from its children's. */
void sp_bvh_plan_collapse(const sp_bvh_input *input, sp_bvh_node *node);

/* ---- Splits ---- */

#define SP_BVH_MAX_BINS 32

/* Equal slices of a node along one axis. A reference enters one bin and exits one, which are the
 * same unless it is cut. */
typedef struct sp_bvh_bins {
    sp_bvh_box boxes[SP_BVH_MAX_BINS];
    uint32_t entries[SP_BVH_MAX_BINS], exits[SP_BVH_MAX_BINS];
} sp_bvh_bins;

typedef struct sp_bvh_split {
    float cost; /* by the surface area heuristic; INFINITY if there is no split */
    int axis;
    int bin; /* the first of the second child's */
    uint32_t counts[2];
    sp_bvh_box boxes[2];
} sp_bvh_split;

/* Improves `best` by the cheapest split between two bins that `node` has room for. */
void sp_bvh_sweep_bins(const sp_bvh_node *node, const sp_bvh_bins *bins, int bin_count, int axis,
                       sp_bvh_split *best);

/* Splits a node at a plane if that costs less than `rival`, cutting the triangles that cross it
 * where that pays. The references are then those of the first child followed by those of the
 * second, and `counts` says how many. False, with nothing but their order changed, otherwise. */
bool sp_bvh_split_space(const sp_bvh_input *input, sp_bvh_node *node, float rival,
                        uint32_t counts[2]);

/* ---- Records ---- */

/* Encodes triangles as a leaf, and returns its number of words; 0 if they do not fit one. */
uint32_t sp_bvh_encode_leaf(const sp_bvh_input *input, const sp_bvh_reference *references,
                            uint32_t count, uint32_t words[SP_DISK_SBVH_LEAF_WORDS]);

/* Puts every section of the BVH but its parts into `model`. False if they would be too large. */
bool sp_bvh_encode(sp_build *build, sp_arena *scratch, const sp_bvh_input *input,
                   const sp_bvh_node *roots, size_t root_count, sp_model *model);

#endif
