/* ---- The BVH ----
 * Kinds 32 to 39. Each mesh has an eight-wide tree over its level-0 triangles, in its own space,
 * and one more tree holds the instances other than 0. */

#define SP_DISK_BVH_WIDTH 8u          /* children of a node, and the most triangles in a leaf */
#define SP_DISK_BVH_MAX_DEPTH 64u     /* nodes on the way from a root to a leaf */
#define SP_DISK_BVH_LEAF 0x80000000u  /* set in a link to a leaf; otherwise it is a node's index */
#define SP_DISK_BVH_COUNT_SHIFT 28u   /* a leaf's link has its count less one in three bits here */
#define SP_DISK_BVH_FIRST 0x0FFFFFFFu /* and here its first slot, or else its one instance */

/* An unused child has an empty box, no traits and a link of none. */
typedef struct sp_disk_bvh_node {
    float bounds[3][2][SP_DISK_BVH_WIDTH]; /* by axis, then low and high, then child */
    uint32_t links[SP_DISK_BVH_WIDTH];
    uint32_t traits[SP_DISK_BVH_WIDTH]; /* every SP_DISK_TRAIT_* found below the child */
} sp_disk_bvh_node;
SP_DISK_SIZE(sp_disk_bvh_node, 256);

#define SP_DISK_BVH_ROW_TRIANGLE 9u
#define SP_DISK_BVH_ROW_PART 10u
#define SP_DISK_BVH_ROWS 11u

/* Room for one triangle. A leaf of n triangles fills n slots with 11 rows of n words, so that one
 * load fetches the same value of them all. Row 3 * corner + axis holds floats; then come the
 * triangles' indices, and their parts'. One spare slot ends the section, for loads that overrun. */
typedef struct sp_disk_bvh_slot {
    uint32_t words[SP_DISK_BVH_ROWS];
} sp_disk_bvh_slot;
SP_DISK_SIZE(sp_disk_bvh_slot, 44);

/* What some triangles share, so that a hit finds it without touching the drawn geometry. */
typedef struct sp_disk_bvh_part {
    uint32_t node; /* as in sp_disk_triangle */
    uint32_t traits;
} sp_disk_bvh_part;
SP_DISK_SIZE(sp_disk_bvh_part, 8);

/* One for each mesh, in order, and last the tree of instances. */
typedef struct sp_disk_bvh_tree {
    sp_disk_box bounds;
    uint32_t root; /* a node, or none if the tree is empty */
    uint32_t node_count;
} sp_disk_bvh_tree;
SP_DISK_SIZE(sp_disk_bvh_tree, 32);

#define SP_BVH_SECTIONS(X)                                                                         \
    X(BVH_TREES, 32, sp_disk_bvh_tree, TREES)                                                      \
    X(BVH_NODES, 33, sp_disk_bvh_node, TREES)                                                      \
    X(BVH_SLOTS, 34, sp_disk_bvh_slot, TREES)                                                      \
    X(BVH_PARTS, 35, sp_disk_bvh_part, TREES)
