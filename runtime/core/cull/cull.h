/* One call of sp_cull, shared by its three steps. Not part of the public API.
 *
 * cull.c finds what is visible and picks its levels. cull_batches.c sorts the opaque part of that
 * by render state, and cull_blended.c puts the rest in back-to-front order. A world takes the same
 * steps, and points the culler at each of its placements in turn. */
#ifndef SP_CORE_CULL_H
#define SP_CORE_CULL_H

#include "runtime/core/base/radix_sort.h"
#include "runtime/core/cull/frustum.h"
#include "runtime/core/lod/lod.h"
#include "runtime/core/scene/state.h"
#include "runtime/core/vis/vis.h"

/* One level of one chunk of one instance, to be drawn. */
typedef struct sp_cull_selection {
    uint32_t instance;
    uint32_t chunk; /* for a parent, the first under it that is visible */
    uint32_t chain; /* the chunk again, or the parent */
    uint32_t level; /* 0 if it has level 0's triangles */
    float fade;
    uint32_t group;     /* the same for selections that have the same triangles and winding */
    uint32_t placement; /* its index, in a world */
} sp_cull_selection;

/* One span for some instances: a batch of one range, before its neighbours are joined to it. */
typedef struct sp_cull_draw {
    const sp_disk_traits *traits;
    uint32_t first_triangle, triangle_count;
    uint32_t first_instance, instance_count;
    uint32_t merged_span; /* if not SP_NONE, only its visible clusters are drawn */
    uint16_t level;
    uint8_t geometry;
    bool mirrored;
} sp_cull_draw;

/* A selection that has blended triangles. */
typedef struct sp_cull_layer {
    sp_vec3 center; /* in world space, until the layers have been sorted */
    uint32_t selection;
} sp_cull_layer;

/* How many of each thing a cull may have to hold. */
typedef struct sp_cull_limits {
    uint64_t selections, draws, clusters;
} sp_cull_limits;

typedef struct sp_culler sp_culler;

/* A world, as a culler sees it. */
typedef struct sp_cull_scope {
    /* Points the culler at a placement. With `localize` it also sets the view and the frustum. */
    void (*enter)(sp_culler *culler, uint32_t placement, bool localize);
    /* Whether other placements hide a box of the pack's space. NULL while none can. */
    bool (*hides)(const sp_culler *culler, sp_box box);
} sp_cull_scope;

struct sp_culler {
    sp_cull_scope *scope; /* NULL on a lone pack */
    const sp_view *world_view;
    sp_cull_options options;
    sp_lod_view lod; /* in world space */
    sp_draw_list *list;
    sp_status status;

    /* The pack that is being culled, and where it stands. The view, the frustum and the sight are
     * in its own space. */
    const sp_pack *pack;
    const sp_state *state;
    const sp_view *view;
    sp_frustum frustum;
    const sp_sight *sight;
    sp_placement_id placement;
    const sp_transform *to_world, *to_pack; /* NULL for the identity */
    bool is_mirrored;
    bool by_clusters; /* mesh 0 is culled by its clusters, and not drawn as an instance is */

    const sp_disk_mesh *merged;
    uint64_t *visible_clusters; /* a bit for each cluster of mesh 0 */
    sp_cull_selection *selections;
    sp_cull_draw *draws;
    sp_cull_layer *layers;       /* room for selection_limit */
    sp_sort_pair *order, *spare; /* room for the selections, or for the draws */
    uint32_t selection_count, selection_limit;
    uint32_t parents[SP_DISK_MAX_LOD_PARENT_DEPTH]; /* the instance's latest, from the root down */
    uint32_t first_merged;                          /* mesh 0's selections come last, from here */
    uint32_t first_unbatched; /* the selections from here on are of one pack */
    uint32_t draw_count, draw_limit;
    uint32_t layer_count;
    uint64_t steps_left; /* more than a sound pack can use */
    sp_cull_draw open;   /* the state of the last batch; its `traits` is NULL if there is none */
    const sp_pack *batch_packs[2]; /* of the batch before the last, and of the last */
};

sp_cull_limits sp_cull_limits_of(const sp_pack *pack);

/* Points the culler's arrays into `memory` from `offset` on, or with NULL only measures them.
 * Returns the offset of their end. */
uint64_t sp_cull_lay_out(sp_culler *culler, sp_cull_limits limits, char *memory, uint64_t offset);

/* Checks the culler's pack, and allows it its steps. False if it has nothing to draw, or fails. */
bool sp_cull_begin_pack(sp_culler *culler);

/* Counts the triangles against `method`, an SP_CULL_* or 0. Returns whether there was one. */
bool sp_cull_count_removed(sp_culler *culler, uint32_t method, uint64_t triangle_count);

/* These select what is visible: of all the pack, by clusters; or of one instance. `mask` has the
 * frustum's planes that may cut it. */
void sp_cull_select_pack(sp_culler *culler, uint32_t mask);
void sp_cull_select_instance(sp_culler *culler, uint32_t index, const sp_disk_instance *instance,
                             uint32_t mask);

/* After sp_cull_select_pack: has mesh 0's blended triangles drawn as one layer among the others. */
void sp_cull_add_merged_layer(sp_culler *culler);

/* The status of the whole call. */
sp_status sp_cull_finish(const sp_culler *culler);

static inline void sp_draw_list_clear(sp_draw_list *list)
{
    list->batch_count = list->range_count = list->instance_count = list->first_blended = 0;
    list->counts = (sp_cull_counts){0};
}

/* A wall that is clipped away hides nothing. */
static inline uint32_t sp_cull_sight_methods(const sp_culler *culler)
{
    return culler->options.clip_plane_count ? 0 : culler->options.methods;
}

static inline void sp_cull_enter(sp_culler *culler, uint32_t placement, bool localize)
{
    if (culler->scope)
        culler->scope->enter(culler, placement, localize);
}

/* Accounts for a loop whose length the pack sets. False once the pack is known to be damaged. */
static inline bool sp_cull_spend(sp_culler *culler, bool sound, uint32_t steps)
{
    if (!sound || steps > culler->steps_left)
        culler->status = SP_ERR_CORRUPT;
    else
        culler->steps_left -= steps;
    return culler->status == SP_OK;
}

static inline bool sp_cull_sees_cluster(const sp_culler *culler, uint32_t cluster)
{
    return cluster < culler->merged->cluster_count &&
           sp_bit_test(culler->visible_clusters, cluster);
}

/* The traits at `index` if the options want them and they are blended or not, as asked. */
const sp_disk_traits *sp_cull_traits(sp_culler *culler, uint32_t index, bool blended);

void sp_cull_add_instance(sp_culler *culler, const sp_cull_selection *selection);

/* Adds the draw's range to the last batch if their states match, and otherwise to a new one. */
void sp_cull_add_range(sp_culler *culler, const sp_cull_draw *draw);

/* Batches the selections that have been made since the last call. */
void sp_cull_add_opaque(sp_culler *culler);

/* The layers are carried down the tree of mesh 0 if the last pack was culled by clusters. */
void sp_cull_add_blended(sp_culler *culler);

#endif
