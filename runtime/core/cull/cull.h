/* One call of sp_cull, shared by its three steps. Not part of the public API.
 *
 * cull.c finds what is visible and picks its levels. cull_batches.c sorts the opaque part of that
 * by render state, and cull_blended.c puts the rest in back-to-front order. */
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
    uint32_t chunk;
    uint32_t level; /* 0 if it has level 0's triangles */
    float fade;
    uint32_t group; /* the same for selections that have the same triangles and winding */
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
    sp_vec3 center;
    uint32_t selection;
} sp_cull_layer;

typedef struct sp_culler {
    const sp_pack *pack;
    const sp_state *state;
    const sp_view *view;
    sp_cull_options options;
    sp_frustum frustum;
    sp_lod_view lod;
    sp_sight *sight;
    sp_draw_list *list;
    sp_status status;

    const sp_disk_mesh *merged;
    uint64_t *visible_clusters; /* a bit for each cluster of mesh 0 */
    sp_cull_selection *selections;
    sp_cull_draw *draws;
    sp_cull_layer *layers;       /* room for selection_limit */
    sp_sort_pair *order, *spare; /* room for the selections, or for the draws */
    uint32_t selection_count, selection_limit;
    uint32_t first_merged; /* mesh 0's selections come last, from here */
    uint32_t draw_count, draw_limit;
    uint32_t layer_count;
    uint64_t steps_left; /* more than a sound pack can use */
    sp_cull_draw open;   /* the state of the last batch; its `traits` is NULL if there is none */
} sp_culler;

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

void sp_cull_add_opaque(sp_culler *culler);
void sp_cull_add_blended(sp_culler *culler);

#endif
