/* What is inside an sp_world. Not part of the public API. */
#ifndef SP_CORE_WORLD_H
#define SP_CORE_WORLD_H

#include "runtime/core/cull/cull.h"
#include "runtime/core/world/rtree.h"
#include "scenepack/world.h"

/* A placement's mask in the tree has its traits, and these. */
#define SP_WORLD_TRAITS 0x00FFFFFFu
#define SP_WORLD_ANY 0x80000000u
#define SP_WORLD_LOADED 0x40000000u
#define SP_WORLD_UNLOADED 0x20000000u
#define SP_WORLD_HIDES 0x10000000u  /* it has cells or occluders, and is drawn whole */
#define SP_WORLD_LIGHTS 0x08000000u /* see sp_world_is_level */
#define SP_WORLD_GLAZED                                                                            \
    0x04000000u /* it is whole, and its merged geometry has blended triangles                      \
                 */

/* What queries and culls read of a placement: two cache lines. */
typedef struct sp_world_entry {
    _Alignas(SP_DISK_ALIGNMENT) sp_transform to_pack; /* from the world's space */
    const sp_pack *pack;
    const sp_state *state;
    uint32_t generation;           /* odd while it is in use */
    uint32_t first_node, end_node; /* of a single node's subtree; both 0 for a whole pack */
    bool is_identity, is_mirrored, has_history;
    bool has_moved; /* since it was placed, so it is no scenery to a character */
    sp_transform to_world;
} sp_world_entry;
_Static_assert(sizeof(sp_world_entry) == SP_RTREE_ITEM_WORDS * sizeof(uint32_t), "see rtree.h");

/* The rest of it. */
typedef struct sp_world_record {
    sp_box pack_bounds;       /* in the pack's space */
    sp_box anchor;            /* its bounds when it was last inserted into the tree */
    uint32_t mask;            /* in the tree; in a free record, the next free one */
    uint32_t selection_limit; /* for a cull */
    sp_placement placement;
} sp_world_record;

struct sp_world {
    sp_rtree tree;
    sp_world_entry *entries;
    sp_world_record *records;
    uint32_t *triangle_counts; /* at level 0, with instances expanded; 0 for what is not drawn */
    double origin[3];
    uint32_t capacity;
    uint32_t entry_count; /* that have ever been used */
    uint32_t first_free;
    uint32_t lone; /* the only placement, if it is a whole pack as it was compiled; else SP_NONE */
    uint32_t placement_count, unloaded_count, state_count;
    uint64_t triangle_count;
    /* Its selections are those of all placements. These others only grow. */
    sp_cull_limits cull_limits;
    size_t sight_size;
    sp_pack tree_pack; /* has the tree as its BVH, for a traversal to descend */
};

static inline bool sp_world_entry_is_used(const sp_world_entry *entry)
{
    return entry->generation & 1;
}

static inline bool sp_world_entry_is_whole(const sp_world_entry *entry)
{
    return entry->end_node == 0;
}

/* Whether a node's own triangles are part of the placement. */
static inline bool sp_world_entry_has_node(const sp_world_entry *entry, uint32_t node)
{
    return sp_world_entry_is_whole(entry) || (node >= entry->first_node && node < entry->end_node);
}

/* NULL if the id is stale or was never given out. */
static inline sp_world_entry *sp_world_look_up(const sp_world *world, sp_placement_id id)
{
    if (id.index >= world->entry_count)
        return NULL;
    sp_world_entry *entry = &world->entries[id.index];
    return sp_world_entry_is_used(entry) && entry->generation == id.generation ? entry : NULL;
}

static inline sp_placement_id sp_world_id(const sp_world *world, uint32_t index)
{
    return (sp_placement_id){index, world->entries[index].generation};
}

/* The instance of a node's own triangles as the state has it, if they are on; otherwise NULL. */
const sp_disk_instance *sp_world_node_instance(const sp_world_entry *entry, uint32_t node,
                                               uint32_t *instance);

/* Whether it shows its pack's baked light, if that has any. */
static inline bool sp_placement_has_own_light(const sp_placement *placement)
{
    return placement->node == SP_WHOLE_PACK && (placement->traits & SP_TRAIT_LIGHTMAP);
}

#endif
