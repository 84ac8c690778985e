/* The BVH traversal behind rays, sweeps and box queries. A box is swept along a line through
 * the trees, nearest child first, and a visitor is shown the triangles that it may touch. A ray is
 * such a box with no size, and a box query is one that goes nowhere. Within a mesh, rays with no
 * filter take the quicker steps of ray_steps.h. */
#ifndef SP_CORE_TRAVERSAL_H
#define SP_CORE_TRAVERSAL_H

#include "runtime/core/collide/bvh.h"
#include "runtime/core/collide/query.h"
#include "runtime/core/collide/slabs.h"

/* A ray as the triangle test wants it: axes renamed so that it runs mostly along the last, and a
 * shear that makes it run exactly along it. */
typedef struct sp_shear {
    uint32_t axes[3];
    float origin[3];
    float slopes[2];
    float speed; /* the direction's last part */
} sp_shear;

/* An indexed leaf's vertices, as seen along a ray. */
typedef struct sp_sheared_vertices {
    float x[SP_DISK_SBVH_MAX_VERTICES], y[SP_DISK_SBVH_MAX_VERTICES], z[SP_DISK_SBVH_MAX_VERTICES];
} sp_sheared_vertices;

/* Of a triangle's farthest coordinate from the capsule: what rounding may take off their gap. */
#define SP_CAPSULE_CULL_ROUNDING (16 * FLT_EPSILON)

/* A capsule or a sphere that the swept box holds, in world space. */
typedef struct sp_capsule_cull {
    sp_vec3 axis;               /* from its centre to one end's; zero for a sphere */
    sp_vec3 per_axis, per_move; /* that and the move, each divided by its length squared */
    float clearance;            /* beyond this distance from the axis, nothing counts */
    bool is_still_sphere;       /* the axis and the move are both zero */
} sp_capsule_cull;

/* Where the mesh that is being traversed stands. */
typedef struct sp_mesh_frame {
    const float *transform, *inverse; /* twelve floats each; NULL for the identity */
    uint32_t instance;
    uint32_t node; /* none if the triangles have their own */
    bool mirrored;
    const sp_disk_traits *traits; /* the terrain's; otherwise NULL */
} sp_mesh_frame;

typedef struct sp_traversal sp_traversal;

/* `lanes` has a bit for each triangle of `leaf` that may be touched. The visitor may lower the
 * traversal's t_max, and returns false to end the traversal. */
typedef bool sp_leaf_visitor(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes);

/* Gives a bit for each triangle that the traversal's box or capsule may touch. A cell of the
 * terrain comes with no `slabs`. */
typedef uint32_t sp_leaf_culler(const sp_traversal *traversal, const sp_slabs *slabs, sp_leaf leaf);
sp_leaf_culler sp_cull_leaf_for_shape;

/* A query puts this first in its own state, so that its visitor can cast back to that. */
struct sp_traversal {
    const sp_pack *pack;
    sp_scope *scope;                 /* NULL on a lone pack */
    const sp_query_options *options; /* resolved */
    sp_leaf_visitor *visit;
    sp_leaf_culler *cull;           /* sp_cull_leaf_for_shape, or NULL for a ray */
    sp_swept_box path;              /* in world space */
    float t_min, t_max;             /* the range of t; finite, and not negative */
    const sp_capsule_cull *capsule; /* may be NULL */
    bool any_order;                 /* t_max will not shrink, so sorting is wasted */
    bool may_repeat;                /* it does no harm to show the visitor a triangle twice */
    sp_status status;
    /* Kept up by the traversal, for the visitor. */
    sp_placement_id placement;
    sp_mesh_frame frame;
    sp_shear shear; /* of a ray, in the mesh's space */
};

/* Is shown the leaves of a tree of instances or of placements. */
typedef bool sp_index_visitor(sp_traversal *traversal, uint32_t index);

/* The steps of one way to search. Each returns false if the traversal has ended. */
typedef struct sp_search {
    bool (*tree)(sp_traversal *traversal, sp_index_visitor *visit); /* tree 0, in world space */
    bool (*pack)(sp_traversal *traversal);
    bool (*instance)(sp_traversal *traversal, const sp_disk_instance *record, uint32_t instance);
} sp_search;

extern const sp_search sp_search_along_path;
extern const sp_search sp_search_around_point;

/* A world, as a traversal sees it. It is reached through pointers, so a program that has no world
 * does not hold its code. */
struct sp_scope {
    /* Points the traversal's pack, options and placement at each placement in reach, and searches
     * there. Returns the traversal's status. */
    sp_status (*traverse)(sp_traversal *traversal);
    /* Carries the traversal's frame from its pack's space into the world's. False if that mesh is
     * no part of the placement. NULL while there is nothing to do. */
    bool (*place)(sp_traversal *traversal);
};

/* Traverses every instance of the pack that the options let in. False if the traversal has ended.
 */
bool sp_traverse_pack(sp_traversal *traversal);

/* Traverses the scope, or else the pack, and returns the traversal's status. */
static inline sp_status sp_traverse_scene(sp_traversal *traversal)
{
    if (traversal->scope)
        return traversal->scope->traverse(traversal);
    sp_traverse_pack(traversal);
    return traversal->status;
}

/* Sets the traversal's frame from one in its pack's space. False if the mesh is to be skipped. */
static inline bool sp_traversal_enter(sp_traversal *traversal, sp_mesh_frame frame)
{
    traversal->frame = frame;
    return !traversal->scope || !traversal->scope->place || traversal->scope->place(traversal);
}

/* The same for the pack's own space, which is that of instance 0. */
static inline bool sp_traversal_enter_pack(sp_traversal *traversal)
{
    return sp_traversal_enter(traversal, (sp_mesh_frame){.node = SP_NONE});
}

/* Traverses one mesh, standing at the traversal's frame. False if the traversal has ended. */
bool sp_traverse_placed(sp_traversal *traversal, uint32_t mesh);

/* The last part of sp_traverse_pack: what the pack's trees do not hold. */
bool sp_traverse_moved_and_terrain(sp_traversal *traversal);

/* Gives the path in the space of the traversal's frame, using `within` if that is not world
 * space. */
const sp_swept_box *sp_traversal_localize(sp_traversal *traversal, sp_swept_box *within);

/* Opens the terrain and makes it the traversal's frame. False if there is none that the options
 * let in, or if it is damaged, which also sets the traversal's status. */
bool sp_traversal_enter_terrain(sp_traversal *traversal, sp_heightfield *field);

/* Lays out a cell of the terrain as a leaf, in `slots`. */
sp_leaf sp_leaf_of_cell(const sp_terrain_cell *cell, sp_disk_bvh_slot slots[2]);

/* False, setting the traversal's status, unless its options' state is fit for its pack. */
bool sp_traversal_check_state(sp_traversal *traversal);

/* Ends a traversal that has met a bad index. */
static inline bool sp_traversal_fail(sp_traversal *traversal)
{
    traversal->status = SP_ERR_CORRUPT;
    return false;
}

static inline sp_mesh_frame sp_frame_of_instance(const sp_disk_instance *record, uint32_t instance)
{
    return (sp_mesh_frame){record->transform,
                           record->inverse,
                           instance,
                           record->node,
                           (record->flags & SP_DISK_INSTANCE_MIRRORED) != 0,
                           NULL};
}

static inline sp_mesh_frame sp_frame_of_posed_mesh(const sp_posed_mesh *mesh)
{
    return (sp_mesh_frame){(const float *)&mesh->transform,
                           (const float *)&mesh->inverse,
                           SP_NONE,
                           SP_NONE,
                           sp_transform_determinant(&mesh->transform) < 0,
                           NULL};
}

/* Fills in all of a face but its corners. False if the options keep it out, or if an index is bad,
 * which also sets the traversal's status. */
SP_INLINE bool sp_traversal_identify(sp_traversal *traversal, sp_leaf leaf, uint32_t lane,
                                     sp_face *face)
{
    const sp_mesh_frame *frame = &traversal->frame;
    sp_leaf_entry entry =
        frame->traits ? (sp_leaf_entry){sp_leaf_slot_row(leaf, SP_DISK_BVH_ROW_TRIANGLE)[lane],
                                        SP_NONE, frame->traits}
                      : sp_leaf_look_up(traversal->pack, leaf, lane);
    if (!entry.traits)
        return sp_traversal_fail(traversal);
    face->traits = entry.traits;
    face->node = frame->node != SP_NONE ? frame->node : entry.node;
    face->triangle = entry.triangle;
    face->instance = frame->instance;
    face->mirrored = frame->mirrored;
    face->placement = traversal->placement;
    return sp_query_admits(traversal->options, face->traits);
}

/* A triangle's corners in world space. */
SP_INLINE void sp_traversal_corners(const sp_traversal *traversal, sp_leaf leaf, uint32_t lane,
                                    sp_vec3 corners[3])
{
    sp_leaf_corners(leaf, lane, corners);
    if (traversal->frame.transform) {
        sp_transform transform = sp_transform_load(traversal->frame.transform);
        for (int i = 0; i < 3; i++)
            corners[i] = sp_transform_point(&transform, corners[i]);
    }
}

/* Both of those: the whole face, if the options let it in. */
bool sp_traversal_face(sp_traversal *traversal, sp_leaf leaf, uint32_t lane, sp_face *face);

/* Whether the options let a query meet that side of such a triangle. */
static inline bool sp_query_admits_side(const sp_query_options *options, uint32_t traits, bool back)
{
    uint32_t skips = back ? SP_QUERY_SKIP_BACKS : SP_QUERY_SKIP_FRONTS;
    if (back && !(traits & SP_TRAIT_TWO_SIDED))
        skips |= SP_QUERY_AS_DRAWN;
    return !(options->flags & skips);
}

/* What a query that finds nothing gives. */
sp_hit sp_hit_none(void);

/* Fills in what the face is, leaving where and how it was met. */
static inline void sp_hit_identify(const sp_pack *pack, const sp_face *face, sp_hit *hit)
{
    hit->triangle = face->triangle;
    hit->instance = face->instance;
    hit->traits = face->traits->flags;
    hit->node = face->node;
    hit->material = face->traits->material;
    hit->layers = face->traits->layers;
    hit->surface = sp_pack_string(pack, face->traits->surface);
    hit->placement = face->placement;
    memset(hit->reserved_bytes, 0, sizeof hit->reserved_bytes);
    memset(hit->reserved, 0, sizeof hit->reserved);
}

/* The hit at the point of `face` that is nearest to `point`, seen from `point`. */
sp_hit sp_hit_nearest(const sp_pack *pack, const sp_face *face, sp_vec3 point);

/* Whether the options' sides and filter let a hit stand. */
static inline bool sp_query_accepts(const sp_query_options *options, const sp_hit *hit)
{
    return sp_query_admits_side(options, hit->traits, hit->back) &&
           (!options->filter || options->filter(options->filter_context, hit));
}

/* Breaks ties, so that no answer depends on the order of a traversal. */
static inline bool sp_hit_numbered_before(const sp_hit *a, const sp_hit *b)
{
    if (a->instance != b->instance)
        return a->instance < b->instance;
    return a->triangle != b->triangle ? a->triangle < b->triangle
                                      : a->placement.index < b->placement.index;
}

#endif
