/* What all queries on the BVH share, and the traversals that other queries build on. */
#ifndef SP_CORE_QUERY_H
#define SP_CORE_QUERY_H

#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"
#include "runtime/core/terrain/terrain.h"
#include "scenepack/collide.h"

/* The sections that a ray, a sweep or a traversal reads, for a stage's list. Full hits also point
 * into STRINGS. */
#define SP_QUERY_READS                                                                             \
    SP_SECTION_SBVH_TREES, SP_SECTION_SBVH_NODES, SP_SECTION_SBVH_LEAVES, SP_SECTION_SBVH_PARTS,   \
        SP_SECTION_SBVH_PIECES, SP_SECTION_BVH_TREES, SP_SECTION_BVH_NODES, SP_SECTION_BVH_SLOTS,  \
        SP_SECTION_BVH_PARTS, SP_SECTION_TRAITS, SP_SECTION_INSTANCES, SP_TERRAIN_READS

/* The caller's options, or the defaults for NULL. NULL if their size is too small. */
const sp_query_options *sp_query_resolve(const sp_query_options *options);

/* Whether the options' traits and layers let such triangles in. */
static inline bool sp_query_admits(const sp_query_options *options, const sp_disk_traits *traits)
{
    return (traits->flags & options->traits) == options->traits &&
           !(traits->flags & options->skip_traits) &&
           (options->layers == UINT32_MAX || (traits->layers & options->layers));
}

/* A triangle that a traversal has come to. */
typedef struct sp_face {
    sp_vec3 corners[3]; /* in their stored order, which is clockwise if `mirrored` */
    uint32_t triangle;
    uint32_t instance;
    uint32_t node;
    bool mirrored;
    const sp_disk_traits *traits;
    sp_placement_id placement;
} sp_face;

/* The public form of a face. */
sp_triangle sp_face_triangle(const sp_pack *pack, const sp_face *face);

/* Returns false to end the traversal. */
typedef bool sp_face_visitor(void *context, const sp_face *face);
typedef bool sp_face_pair_visitor(void *context, const sp_face *a, const sp_face *b);

/* Visits, once each and in world space, the triangles that touch `box`, and perhaps others whose
 * bounds do, if `options` (which may be NULL) admit them by state, instance, traits and layers. */
sp_status sp_traverse_box(const sp_pack *pack, const sp_query_options *options, sp_box box,
                          sp_face_visitor *visit, void *context);

/* Takes a query through the placements of a world in place of one pack; see traversal.h. */
typedef struct sp_scope sp_scope;

/* The public queries, on `scope` or, if that is NULL, on `pack`. */
sp_status sp_raycast_all_in(const sp_pack *pack, sp_scope *scope, const sp_ray *ray,
                            const sp_query_options *options, sp_hit *hits, uint32_t capacity,
                            uint32_t *count);
sp_status sp_closest_point_in(const sp_pack *pack, sp_scope *scope, sp_vec3 point,
                              float max_distance, const sp_query_options *options, sp_hit *hit);
sp_status sp_sweep_in(const sp_pack *pack, sp_scope *scope, const sp_shape *shape, sp_vec3 move,
                      const sp_query_options *options, sp_contact *contact);
sp_status sp_overlap_in(const sp_pack *pack, sp_scope *scope, const sp_shape *shape,
                        const sp_query_options *options, sp_contact *contacts, uint32_t capacity,
                        uint32_t *count);

/* A mesh and where it stands. */
typedef struct sp_posed_mesh {
    uint32_t mesh;
    sp_transform transform, inverse;
} sp_posed_mesh;

/* The same for one mesh, wherever it is put; NULL is the scene. Faces have no instance, and no node
 * outside mesh 0.
 */
sp_status sp_traverse_mesh(const sp_pack *pack, const sp_query_options *options,
                           const sp_posed_mesh *mesh, sp_box box, sp_face_visitor *visit,
                           void *context);

/* The same for a world. */
sp_status sp_traverse_scope(sp_scope *scope, const sp_query_options *options, sp_box box,
                            sp_face_visitor *visit, void *context);

/* Descends two meshes' trees together. Visits, once each and in world space, the pairs of admitted
 * triangles that may touch: those that do, and some others whose bounds overlap. Each step
 * takes its cost from `*work`, and the descent ends early if that falls below zero. */
sp_status sp_traverse_pairs(const sp_pack *pack, const sp_query_options *options,
                            const sp_posed_mesh *a, const sp_posed_mesh *b, int64_t *work,
                            sp_face_pair_visitor *visit, void *context);

#endif
