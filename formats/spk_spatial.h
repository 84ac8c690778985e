/* ---- Bounding volumes, the octree and the BSP ----
 * Kinds 40 to 63. */

/* One for each node. */
typedef struct sp_disk_subtree {
    sp_disk_box bounds; /* in world space, of the triangles that are on at or under the node */
    uint32_t object;    /* of the node's own triangles, or none */
    uint32_t billboard; /* the nearest billboard node at or above it, or none */
    uint32_t off;       /* 1 under a switch's child that is not picked at the start */
} sp_disk_subtree;
SP_DISK_SIZE(sp_disk_subtree, 36);

/* With a box's three, these make the thirteen axes of a 26-DOP. They are not of unit length. */
#define SP_DISK_DOP_AXIS_COUNT 10
/* clang-format off */
#define SP_DISK_DOP_AXES                                                                           \
    {{1, 1, 0}, {1, -1, 0}, {1, 0, 1}, {1, 0, -1}, {0, 1, 1}, {0, 1, -1},                          \
     {1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {1, -1, -1}}
/* clang-format on */

#define SP_DISK_MAX_HULL_POINTS 256u

/* The triangles of one source node, in their mesh's space: a whole instanced mesh, or one node's
 * part of mesh 0. Each volume encloses them all. */
typedef struct sp_disk_object {
    sp_disk_box box;
    float sphere[4];    /* centre and radius */
    float oriented[12]; /* takes the cube from -1 to 1 to the oriented box */
    float dop[SP_DISK_DOP_AXIS_COUNT][2];
    uint32_t first_hull_point;
    uint32_t hull_point_count;
    uint32_t mesh;
    uint32_t node; /* in mesh 0; elsewhere none */
    uint32_t triangle_count;
    /* An object is a solid if its colliding triangles are closed around some volume. It then has a
     * seed, which is one corner, on each connected piece of them. */
    uint32_t first_seed;
    uint32_t seed_count;
    uint32_t layers;     /* every layer that a colliding triangle has */
    uint32_t solid_root; /* in SOLID_NODES; none if it has no tree */
    uint32_t reserved;
} sp_disk_object;
SP_DISK_SIZE(sp_disk_object, 208);

#define SP_DISK_MAX_OCTREE_DEPTH 24u

/* Nodes are in depth-first order, so a subtree is the run from a node up to its `end`. Each entry
 * is in one node, which need not be a leaf. */
typedef struct sp_disk_octree_node {
    sp_disk_box bounds; /* of the entries at or under it */
    uint32_t end;
    uint32_t first_entry;
    uint32_t entry_count;
    uint32_t reserved;
    uint64_t triangle_count; /* of the entries at or under it that are on at the start */
} sp_disk_octree_node;
SP_DISK_SIZE(sp_disk_octree_node, 48);

#define SP_DISK_ENTRY_MOVABLE 1u    /* as its instance is */
#define SP_DISK_ENTRY_MANY_ITEMS 2u /* its mesh has more than one chunk */

/* In OCTREE_ENTRIES, a cluster of instance 0 or the whole of another instance. In SOLID_ENTRIES, a
 * placed solid. */
typedef struct sp_disk_octree_entry {
    sp_disk_box bounds; /* in world space; around a billboard however it turns */
    uint32_t instance;
    uint32_t first; /* its first item; or the solid's object */
    uint32_t flags; /* SP_DISK_ENTRY_*; 0 for a solid */
    uint32_t triangle_count;
} sp_disk_octree_entry;
SP_DISK_SIZE(sp_disk_octree_entry, 40);

#define SP_DISK_MAX_BSP_DEPTH 64u

/* In place of a child of a solid's node. */
#define SP_DISK_SOLID_OUTSIDE 0xFFFFFFFFu
#define SP_DISK_SOLID_INSIDE 0xFFFFFFFEu
#define SP_DISK_SOLID_UNSURE 0xFFFFFFFDu /* too thin to label: count crossings instead */

/* A plane's front is where x * plane[0] + y * plane[1] + z * plane[2] + plane[3] is 0 or more. */
typedef struct sp_disk_solid_node {
    float plane[4];
    uint32_t child[2]; /* behind, then in front; a later node or an SP_DISK_SOLID_* */
} sp_disk_solid_node;
SP_DISK_SIZE(sp_disk_solid_node, 24);

/* A node of the tree that orders a mesh's blended triangles. Its runs lie in its plane, except in
 * a leaf where the budget ran out. */
typedef struct sp_disk_sorted_node {
    sp_disk_box bounds; /* of the runs at or under it */
    float plane[4];
    uint32_t child[2]; /* behind, then in front; a later node or none */
    uint32_t first_run;
    uint32_t run_count;
} sp_disk_sorted_node;
SP_DISK_SIZE(sp_disk_sorted_node, 56);

/* Triangles of SORTED_CORNERS that were cut from one cluster, and have its traits. */
typedef struct sp_disk_sorted_run {
    uint32_t first_triangle;
    uint32_t triangle_count;
    uint32_t cluster;
} sp_disk_sorted_run;
SP_DISK_SIZE(sp_disk_sorted_run, 12);

/* One for each mesh, if any has blended triangles. The root is the first node. */
typedef struct sp_disk_sorted_tree {
    uint32_t first_node;
    uint32_t node_count;
} sp_disk_sorted_tree;
SP_DISK_SIZE(sp_disk_sorted_tree, 8);

#define SP_SPATIAL_SECTIONS(X)                                                                     \
    SP_GEOMETRY_SECTIONS(X, SORTED_, 40, TREES)                                                    \
    X(SORTED_TREES, 48, sp_disk_sorted_tree, TREES)                                                \
    X(SORTED_NODES, 49, sp_disk_sorted_node, TREES)                                                \
    X(SORTED_RUNS, 50, sp_disk_sorted_run, TREES)                                                  \
    X(SUBTREES, 51, sp_disk_subtree, TREES)                                                        \
    X(OBJECTS, 52, sp_disk_object, TREES)                                                          \
    X(OBJECT_POINTS, 53, sp_disk_position, TREES)                                                  \
    X(OCTREE, 54, sp_disk_octree_node, TREES)                                                      \
    X(OCTREE_ENTRIES, 55, sp_disk_octree_entry, TREES)                                             \
    X(SOLID_OCTREE, 56, sp_disk_octree_node, TREES)                                                \
    X(SOLID_ENTRIES, 57, sp_disk_octree_entry, TREES)                                              \
    X(SOLID_NODES, 58, sp_disk_solid_node, TREES)
