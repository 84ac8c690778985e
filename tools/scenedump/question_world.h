/* The world that questions are put to: the pack, and whatever a question spawns beside it. */
#ifndef SP_SCENEDUMP_QUESTION_WORLD_H
#define SP_SCENEDUMP_QUESTION_WORLD_H

#include "tools/common/base/string_map.h"
#include "tools/scenedump/dump.h"

/* Start from zero. */
typedef struct sp_spawner {
    sp_string_map indices; /* from a path into `packs` */
    SP_LIST(sp_pack *) packs;
    sp_arena arena; /* the rest, which lasts until a question spawns something else */
    const char *json;
    SP_LIST(sp_placement_id) placed;
} sp_spawner;

/* Sets dump->world and, unless the pack is an index, adds it as the one level. */
sp_result sp_question_world_open(sp_dump *dump);

/* Gives a pack that is placed a state, from `arena`, and adds it to dump->levels. */
sp_result sp_question_add_level(sp_dump *dump, sp_arena *arena, const sp_pack *pack,
                                sp_placement_id id);

/* Makes it dump->pack, dump->state and dump->level. */
void sp_question_choose_level(sp_dump *dump, const sp_question_level *level);

/* Makes what is spawned that of `spawn`, which may be NULL. */
sp_result sp_spawner_arrange(sp_dump *dump, sp_spawner *spawner, const cJSON *spawn);
void sp_spawner_free(sp_spawner *spawner);

/* The pack that a result is on. */
const sp_pack *sp_question_pack(const sp_dump *dump, sp_placement_id id);

/* Only those have user data, which points to their index in the question. */
static inline bool sp_placement_is_spawned(const sp_placement *placement)
{
    return placement->user_data != NULL;
}

/* Adds "node", and "spawn" with its index in the question if it is on something spawned. */
void sp_answer_add_node(const sp_dump *dump, sp_placement_id id, uint32_t node, cJSON *answer);

#endif
