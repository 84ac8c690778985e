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

/* Sets dump->world and dump->level, for the pack and the state that it has. */
sp_result sp_question_world_open(sp_dump *dump);

/* Makes what is spawned that of `spawn`, which may be NULL. */
sp_result sp_spawner_arrange(sp_dump *dump, sp_spawner *spawner, const cJSON *spawn);
void sp_spawner_free(sp_spawner *spawner);

/* The pack that a result is on. */
const sp_pack *sp_question_pack(const sp_dump *dump, sp_placement_id id);

/* Adds "node", and "spawn" with its index in the question if it is on something spawned. */
void sp_answer_add_node(const sp_dump *dump, sp_placement_id id, uint32_t node, cJSON *answer);

#endif
