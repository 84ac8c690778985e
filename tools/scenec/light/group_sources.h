/* The scene's sources of light, split into the sets that are baked apart.
 *
 * To the baker a *group* is any such set: a light group, what belongs to none, or one lamp that can
 * leave its place. */
#ifndef SP_LIGHT_GROUP_SOURCES_H
#define SP_LIGHT_GROUP_SOURCES_H

#include "tools/scenec/light/tracer.h"

/* As in a stored layer. */
typedef struct sp_group_id {
    uint32_t group, node;
} sp_group_id;

typedef SP_LIST(sp_group_id) sp_group_ids;

/* The first has neither a group nor a node, and is listed even if it has no source. */
sp_group_ids sp_list_groups(sp_arena *arena, const sp_pack *pack);

/* The scene with one group's sources alone. It points into itself, as a tracer does. */
typedef struct sp_group_sources {
    sp_pack pack;
    sp_key key; /* of the sources, and of nothing else */
    bool is_empty;
    sp_tracer tracer; /* these two are set by sp_group_sources_prepare */
    float cutoff;     /* as in sp_group_light */
} sp_group_sources;

void sp_group_sources_pick(sp_arena *arena, const sp_pack *whole, sp_group_id id,
                           sp_group_sources *sources);

void sp_group_sources_prepare(sp_arena *arena, const sp_tracer *whole, sp_group_id id,
                              sp_group_sources *sources);

#endif
