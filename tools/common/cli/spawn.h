/* "spawn", in a question or a view: other packs, placed as a scene file's inputs are. */
#ifndef SP_COMMON_SPAWN_H
#define SP_COMMON_SPAWN_H

#include "scenepack/world.h"
#include "tools/common/base/build.h"

/* The most placements that a tool's world holds. Only the memory of those in use is touched. */
#define SP_TOOL_WORLD_CAPACITY 0x10000u

typedef struct sp_spawn {
    const char *path;
    const char *node;       /* or NULL for the whole pack */
    sp_placement placement; /* with neither pack nor node yet */
} sp_spawn;

typedef SP_LIST(sp_spawn) sp_spawn_list;

/* An empty world in `arena`. */
sp_world *sp_new_world(sp_arena *arena, const double origin[3], uint32_t tile_count);

/* Reads the key's value, as JSON text, into `arena`. A mistake is
 * reported on that line of `file`. */
sp_result sp_read_spawns(sp_build *build, sp_arena *arena, const char *json, const char *file,
                         size_t line, sp_spawn_list *spawns);

/* `pack` is the one at the spawn's path. `user_data` goes into the placement. */
sp_result sp_place_spawn(sp_build *build, sp_world *world, const sp_spawn *spawn,
                         const sp_pack *pack, void *user_data, sp_placement_id *id);

#endif
