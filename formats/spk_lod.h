/* ---- Levels of detail ----
 * Kinds 80 to 103. Coarse levels and progressive meshes keep their vertices in the LOD_ streams. */

#define SP_DISK_MAX_LEVELS 32u /* in one chain, level 0 included */

/* What kept a chunk from being simplified further. */
#define SP_DISK_LOD_STOPPED_BY_SHAPE 0u   /* it would have lost its shape */
#define SP_DISK_LOD_STOPPED_BY_BORDERS 1u /* most of the points left are shared with other chunks  \
                                           */
#define SP_DISK_LOD_STOPPED_BY_ARTIST 2u  /* its levels were given */

/* The coarse levels of a chunk. Chain i belongs to chunk i; those after the last chunk's are made
 * of artists' levels, and LOD_INSTANCE_CHAINS says which instance uses which. */
typedef struct sp_disk_lod_chain {
    sp_disk_box bounds;   /* what the eye's distance is measured to, in the mesh's space */
    uint32_t first_level; /* the record of level 1 */
    uint32_t level_count; /* without level 0 */
    uint32_t progressive; /* an index into PROGRESSIVE_MESHES, or none */
    uint32_t stopped_by;  /* SP_DISK_LOD_STOPPED_BY_* */
} sp_disk_lod_chain;
SP_DISK_SIZE(sp_disk_lod_chain, 40);

/* Lengths are in the mesh's space. */
typedef struct sp_disk_lod_level {
    float surface_error; /* the largest distance measured between it and level 0 */
    float
        visible_error; /* what selection goes by, sliding colour and light included; never falls */
    uint32_t same_as;  /* the finest level with these triangles; if 0 it has no spans here */
    uint32_t first_span;
    uint32_t span_count;
    uint32_t triangle_count;
} sp_disk_lod_level;
SP_DISK_SIZE(sp_disk_lod_level, 24);

/* The triangles of a coarse level, or the slots of a progressive mesh, that share their traits. */
typedef struct sp_disk_lod_span {
    uint32_t first_triangle;
    uint32_t triangle_count;
    uint32_t traits;
} sp_disk_lod_span;
SP_DISK_SIZE(sp_disk_lod_span, 12);

/* A chunk as a base mesh and vertex splits. Its triangles, edits and vertices are each stored in
 * the order that refinement needs them. */
typedef struct sp_disk_progressive_mesh {
    uint32_t first_step; /* the base mesh; each later step is a split */
    uint32_t step_count;
    uint32_t first_span; /* in LOD_SPANS; they divide the reader's index buffer */
    uint32_t span_count;
    uint32_t first_triangle; /* in PROGRESSIVE_TRIANGLES */
    uint32_t first_edit;
    uint32_t first_vertex; /* in the LOD_ streams */
    uint32_t first_parent;
} sp_disk_progressive_mesh;
SP_DISK_SIZE(sp_disk_progressive_mesh, 32);

/* The mesh after a step. Counts run from the mesh's first record of each kind. */
typedef struct sp_disk_progressive_step {
    float error; /* visible error; never rises, and is 0 after the last step */
    uint32_t triangle_count;
    uint32_t edit_count;
    uint32_t vertex_count;
} sp_disk_progressive_step;
SP_DISK_SIZE(sp_disk_progressive_step, 16);

/* A triangle as it is when it appears. It takes the next free slot of its span. */
typedef struct sp_disk_progressive_triangle {
    uint32_t vertex[3];
    uint32_t span; /* among its mesh's */
    uint32_t node; /* as in sp_disk_triangle */
} sp_disk_progressive_triangle;
SP_DISK_SIZE(sp_disk_progressive_triangle, 20);

/* One entry of the index buffer that a split changes. */
typedef struct sp_disk_progressive_edit {
    uint32_t index;
    uint32_t coarse;
    uint32_t fine;
} sp_disk_progressive_edit;
SP_DISK_SIZE(sp_disk_progressive_edit, 12);

#define SP_LOD_SECTIONS(X)                                                                         \
    SP_GEOMETRY_SECTIONS(X, LOD_, 80, LOD)                                                         \
    X(LOD_NODES, 88, uint32_t, LOD)                                                                \
    X(LOD_CHAINS, 89, sp_disk_lod_chain, LOD)                                                      \
    X(LOD_LEVELS, 90, sp_disk_lod_level, LOD)                                                      \
    X(LOD_SPANS, 91, sp_disk_lod_span, LOD)                                                        \
    X(LOD_INSTANCE_CHAINS, 92, uint32_t, LOD)                                                      \
    X(PROGRESSIVE_MESHES, 93, sp_disk_progressive_mesh, LOD)                                       \
    X(PROGRESSIVE_STEPS, 94, sp_disk_progressive_step, LOD)                                        \
    X(PROGRESSIVE_TRIANGLES, 95, sp_disk_progressive_triangle, LOD)                                \
    X(PROGRESSIVE_EDITS, 96, sp_disk_progressive_edit, LOD)                                        \
    X(PROGRESSIVE_PARENTS, 97, uint32_t, LOD)
