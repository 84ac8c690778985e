/* A spawned pack is opened once for the whole run, and stays placed for as long as questions go on
 * spawning the same things. */
#include "tools/scenedump/question_world.h"

#include "scenepack/nodes.h"
#include "tools/common/cli/spawn.h"
#include "tools/scenedump/question_tiles.h"

#include <string.h>

sp_result sp_question_add_level(sp_dump *dump, sp_arena *arena, const sp_pack *pack,
                                sp_placement_id id)
{
    sp_question_level *level = SP_NEW(arena, sp_question_level, 1);
    *level = (sp_question_level){.compiled = pack, .placement = id, .has_closed_doors = true};
    size_t size = sp_lighting_size(pack);
    SP_TRY(sp_dump_check(
        dump, sp_lighting_init(pack, sp_arena_alloc(arena, size, 1), size, &level->lighting)));
    level->pack = sp_lighting_pack(level->lighting);
    size = sp_state_size(pack);
    SP_TRY(sp_dump_check(dump,
                         sp_state_init(pack, sp_arena_alloc(arena, size, 1), size, &level->state)));
    for (uint32_t i = 0; i < SP_COUNT(pack, NODES); i++)
        if (SP_ARRAY(pack, NODES)[i].flags & SP_DISK_NODE_DOOR)
            *SP_PUSH(arena, level->doors) = i;
    *SP_PUSH(&dump->build->arena, dump->levels) = level;

    sp_placement placement;
    sp_world_get(dump->world, id, &placement);
    placement.pack = level->pack;
    placement.state = level->state;
    return sp_dump_check(dump, sp_world_set(dump->world, id, &placement) == SP_OK ? SP_OK
                                                                                  : SP_ERR_CORRUPT);
}

void sp_question_choose_level(sp_dump *dump, const sp_question_level *level)
{
    dump->pack = level->pack;
    dump->state = level->state;
    dump->level = level->placement;
}

sp_result sp_question_world_open(sp_dump *dump)
{
    sp_arena *arena = &dump->build->arena;
    dump->world = sp_new_world(arena, dump->info.origin, sp_tile_count(dump->pack));
    if (sp_tile_count(dump->pack) > 0)
        return sp_question_tiles_open(dump);
    sp_placement level = sp_placement_defaults(dump->pack);
    bool placed = sp_world_place(dump->world, &level, &dump->level) == SP_OK;
    SP_TRY(sp_dump_check(dump, placed ? SP_OK : SP_ERR_CORRUPT));
    SP_TRY(sp_question_add_level(dump, arena, dump->pack, dump->level));
    sp_question_choose_level(dump, dump->levels.items[0]);
    return SP_DONE;
}

static sp_result open_spawned(sp_build *build, sp_spawner *spawner, const char *path,
                              const sp_pack **pack)
{
    uint32_t index = sp_string_map_get(&spawner->indices, path);
    if (index == SP_NONE) {
        path = sp_arena_format(&build->arena, "%s", path);
        sp_pack *opened = SP_NEW(&build->arena, sp_pack, 1);
        SP_TRY(sp_map_input(build, path, true, opened));
        index = (uint32_t)spawner->packs.count;
        *SP_PUSH(&build->arena, spawner->packs) = opened;
        sp_string_map_set(&build->arena, &spawner->indices, path, index);
    }
    *pack = spawner->packs.items[index];
    return SP_DONE;
}

sp_result sp_spawner_arrange(sp_dump *dump, sp_spawner *spawner, const cJSON *spawn)
{
    sp_build *build = dump->build;
    const char *json = spawn ? sp_json_text(&build->scratch, spawn, false) : "[]";
    if (strcmp(json, spawner->json ? spawner->json : "[]") == 0)
        return SP_DONE;
    for (size_t i = 0; i < spawner->placed.count; i++)
        sp_world_remove(dump->world, spawner->placed.items[i]);
    sp_arena_free(&spawner->arena);
    spawner->arena.policy = build->arena.policy;
    spawner->json = sp_arena_format(&spawner->arena, "%s", json);
    memset(&spawner->placed, 0, sizeof spawner->placed);

    sp_spawn_list spawns;
    if (sp_read_spawns(build, &build->scratch, json, "standard input", dump->line, &spawns) !=
        SP_DONE)
        return SP_BAD_INPUT;
    size_t *indices = SP_NEW(&spawner->arena, size_t, spawns.count);
    for (size_t i = 0; i < spawns.count; i++) {
        const sp_pack *pack;
        SP_TRY(open_spawned(build, spawner, spawns.items[i].path, &pack));
        indices[i] = i;
        SP_TRY(sp_place_spawn(build, dump->world, &spawns.items[i], pack, &indices[i],
                              SP_PUSH(&spawner->arena, spawner->placed)));
    }
    return SP_DONE;
}

void sp_spawner_free(sp_spawner *spawner)
{
    for (size_t i = 0; i < spawner->packs.count; i++)
        sp_pack_unmap(spawner->packs.items[i]);
    sp_arena_free(&spawner->arena);
}

const sp_pack *sp_question_pack(const sp_dump *dump, sp_placement_id id)
{
    sp_placement placement;
    sp_world_get(dump->world, id, &placement);
    return placement.pack ? placement.pack : dump->pack;
}

void sp_answer_add_node(const sp_dump *dump, sp_placement_id id, uint32_t node, cJSON *answer)
{
    sp_node record;
    bool is_named = sp_node_get(sp_question_pack(dump, id), node, &record) == SP_OK;
    sp_json_add_name(answer, "node", is_named ? record.name : "");
    sp_placement placement;
    if (sp_world_get(dump->world, id, &placement) == SP_OK && sp_placement_is_spawned(&placement))
        cJSON_AddNumberToObject(answer, "spawn", (double)*(const size_t *)placement.user_data);
}
