/* Ranges, bounding volumes, mesh against mesh, solids and the broad phase. */
#ifndef SCENEPACK_SPATIAL_H
#define SCENEPACK_SPATIAL_H

#include "scenepack/collide.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Ranges ----
 * These list triangles through the octree, each once, in no fixed order. Of the options they heed
 * the state, the traits, the layers and `skip_instance`. With SP_ERR_FULL, `found` has as many as
 * fit and `count` is the number needed, so a capacity of 0 just counts. */

typedef struct sp_triangle_id {
    uint32_t instance; /* or SP_TERRAIN */
    uint32_t triangle; /* as in sp_hit */
} sp_triangle_id;

/* A triangle that a range, a hit or a pair has named, where `state` has it, on or off. */
SP_API sp_status sp_triangle_get(const sp_pack *pack, const sp_state *state, sp_triangle_id id,
                                 sp_triangle *triangle);

/* The triangles whose bounds hold `point`. */
SP_API sp_status sp_range_point(const sp_pack *pack, sp_vec3 point, const sp_query_options *options,
                                sp_triangle_id *found, uint32_t capacity, uint32_t *count);

/* The triangles that touch the ball. */
SP_API sp_status sp_range_sphere(const sp_pack *pack, sp_vec3 center, float radius,
                                 const sp_query_options *options, sp_triangle_id *found,
                                 uint32_t capacity, uint32_t *count);

/* The triangles that touch the box. */
SP_API sp_status sp_range_box(const sp_pack *pack, sp_box box, const sp_query_options *options,
                              sp_triangle_id *found, uint32_t capacity, uint32_t *count);

/* For debug views. Nodes are in depth-first order, so a subtree runs from a node up to its `end`.
 */
typedef struct sp_octree_node {
    sp_box bounds;
    uint32_t end;
    uint32_t entry_count; /* clusters and instances in this node itself */
    uint32_t reserved[4];
} sp_octree_node;

/* The root is node 0, and its `end` is the number of nodes. */
SP_API sp_status sp_octree_node_get(const sp_pack *pack, uint32_t index, sp_octree_node *node);

/* ---- Bounding volumes ---- */

/* From the cheapest test to the tightest. */
typedef enum sp_volume {
    SP_VOLUME_NONE = 0,
    SP_VOLUME_SPHERE = 1,
    SP_VOLUME_BOX = 2,
    SP_VOLUME_ORIENTED_BOX = 3,
    SP_VOLUME_DOP = 4,
    SP_VOLUME_HULL = 5
} sp_volume;

#define SP_DOP_AXIS_COUNT 13

/* What encloses one node's own triangles, in their mesh's space. */
typedef struct sp_volumes {
    sp_transform transform; /* from that space to the world; change it to try another pose */
    sp_vec3 center;
    float radius;
    sp_box box;
    sp_transform oriented_box; /* takes the cube from -1 to 1 to it */
    /* The least and the most of x, y, z, x + y, x - y, x + z, x - z, y + z, y - z, x + y + z,
     * x + y - z, x - y + z and x - y - z. */
    float dop[SP_DOP_AXIS_COUNT][2];
    /* 3 a corner, and at most 256 corners; a detailed hull is eased out. */
    const float *hull_points;
    uint32_t hull_point_count;
    uint32_t is_solid; /* 1 if its colliding triangles are closed around some volume */
    uint32_t reserved[8];
} sp_volumes;

/* SP_ERR_ARGUMENT for a node without a mesh, such as the terrain. `state` may be NULL. */
SP_API sp_status sp_volumes_get(const sp_pack *pack, const sp_state *state, uint32_t node,
                                sp_volumes *volumes);

/* The first kind of volume that shows the two to be apart; SP_VOLUME_NONE if they may touch. They
 * need not be of the same pack. */
SP_API sp_volume sp_volumes_separate(const sp_volumes *a, const sp_volumes *b);

/* The same against a sphere, a capsule or a box in world space. */
SP_API sp_volume sp_volumes_separate_shape(const sp_volumes *volumes, const sp_shape *shape);

/* ---- Mesh against mesh ---- */

/* Two indices: of triangles in SP_GEOMETRY_BASE, or of boxes. */
typedef struct sp_pair {
    uint32_t a, b;
} sp_pair;

/* Lists, once each, the triangles of node `a` and of node `b` that touch. Of the options it
 * heeds the state, the traits and the layers. `b` may be SP_NONE for all the merged static
 * geometry, or SP_TERRAIN. A node that is off touches nothing. With SP_ERR_FULL, `count` is the
 * number needed. */
SP_API sp_status sp_mesh_pairs(const sp_pack *pack, uint32_t a, uint32_t b,
                               const sp_query_options *options, sp_pair *pairs, uint32_t capacity,
                               uint32_t *count);

/* Finds whether there is any such pair, stopping at the first. */
SP_API sp_status sp_mesh_touches(const sp_pack *pack, uint32_t a, uint32_t b,
                                 const sp_query_options *options, bool *touching);

typedef enum sp_touching {
    SP_TOUCHING_NO = 0,
    SP_TOUCHING_YES = 1,
    SP_TOUCHING_PERHAPS = 2 /* the budget ran out first */
} sp_touching;

/* The same, taking the work that it does from `*budget`, which many calls may share. A test of two
 * boxes takes 4, and one of two triangles 16. The count is the same on every machine, though
 * another release may count differently. Nodes whose own bounding volumes are apart cost nothing.
 */
SP_API sp_status sp_mesh_touches_on_budget(const sp_pack *pack, uint32_t a, uint32_t b,
                                           const sp_query_options *options, uint32_t *budget,
                                           sp_touching *touching);

/* ---- Solids ----
 * A node is a solid if its colliding triangles leave no hole and face outward. They may be in
 * several pieces, pass through each other, and have cavities. A point that is on the surface, to
 * within rounding, may be given to either side. */

/* Finds a solid that holds `point`, and gives its node or SP_NONE. Of the options it heeds the
 * state, the layers and `skip_instance`. */
SP_API sp_status sp_solid_at(const sp_pack *pack, sp_vec3 point, const sp_query_options *options,
                             uint32_t *node);

typedef enum sp_solid_relation {
    SP_SOLIDS_APART = 0,
    SP_SOLIDS_OVERLAP = 1, /* they touch or share some space, and neither holds the other whole */
    SP_SOLIDS_A_IN_B = 2,
    SP_SOLIDS_B_IN_A = 3
} sp_solid_relation;

/* SP_ERR_ARGUMENT unless both nodes are solids. `state` may be NULL. */
SP_API sp_status sp_solids_compare(const sp_pack *pack, const sp_state *state, uint32_t a,
                                   uint32_t b, sp_solid_relation *relation);

/* ---- The broad phase ---- */

SP_API size_t sp_broad_phase_scratch_size(uint32_t box_count);

/* Lists the pairs of boxes that touch, each once and with `a` below `b`. An empty box touches none.
 * Nothing is kept between calls, so boxes may move as far and as fast as they like. With
 * SP_ERR_FULL, `count` is the number needed. */
SP_API sp_status sp_broad_phase(const sp_box *boxes, uint32_t box_count, void *scratch,
                                size_t scratch_size, sp_pair *pairs, uint32_t capacity,
                                uint32_t *count);

#ifdef __cplusplus
}
#endif

#endif
