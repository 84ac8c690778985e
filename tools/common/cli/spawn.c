/* Reads spawns through the table of settings, so that their keys are exactly those of `inputs`. */
#include "tools/common/cli/spawn.h"

#include "runtime/core/base/vec.h"
#include "scenepack/nodes.h"
#include "scenepack/transform.h"
#include "tools/common/base/text.h"
#include "tools/common/settings/option.h"

typedef SP_LIST(sp_input_settings) input_list;

sp_world *sp_new_world(sp_arena *arena, const double origin[3], uint32_t tile_count)
{
    const uint32_t room = SP_MAX_PLACEMENTS - SP_TOOL_WORLD_CAPACITY;
    uint32_t capacity = SP_TOOL_WORLD_CAPACITY + (tile_count < room ? tile_count : room);
    size_t size = sp_world_size(capacity);
    sp_world *world;
    sp_world_init(capacity, sp_arena_alloc(arena, size, 1), size, &world);
    sp_world_set_origin(world, origin); /* a damaged pack's may be refused, which leaves zero */
    return world;
}

static sp_result read_as_inputs(sp_option_source *source, const sp_jsonc *json, input_list *inputs)
{
    sp_option list = *sp_option_field(&sp_option_root, "inputs");
    sp_option item = *list.fields;
    static const char *const keys[][2] = {{"path", "pack"},
                                          {"name", "node"},
                                          {"position", "position"},
                                          {"rotation", "rotation"},
                                          {"scale", "scale"}};
    sp_option fields[SP_LENGTH(keys) + 1] = {{0}};
    for (size_t i = 0; i < SP_LENGTH(keys); i++) {
        fields[i] = *sp_option_field(&item, keys[i][0]);
        fields[i].name = keys[i][1];
    }
    fields[0].help = "the pack to place";
    item.fields = fields;
    list.fields = &item;
    list.offset = 0;
    list.given = 0;
    list.finish = NULL;
    return sp_option_read(source, &list, "spawn", json, inputs);
}

static sp_spawn spawn_of_input(sp_arena *arena, const sp_input_settings *input)
{
    sp_spawn spawn = {.path = sp_arena_format(arena, "%s", input->path),
                      .node = input->name ? sp_arena_format(arena, "%s", input->name) : NULL,
                      .placement = sp_placement_defaults(NULL)};
    const double *turn = input->rotation;
    const double *scale = input->scale;
    memcpy(spawn.placement.position, input->position, sizeof input->position);
    spawn.placement.transform = sp_transform_compose(
        sp_v3_splat(0),
        (sp_quaternion){(float)turn[0], (float)turn[1], (float)turn[2], (float)turn[3]},
        sp_v3((float)scale[0], (float)scale[1], (float)scale[2]));
    return spawn;
}

sp_result sp_read_spawns(sp_build *build, sp_arena *arena, const char *json, const char *file,
                         size_t line, sp_spawn_list *spawns)
{
    *spawns = (sp_spawn_list){0};
    sp_arena_mark mark = sp_arena_save(&build->arena);
    sp_option_source source = {.build = build,
                               .file = file,
                               .folder = "",
                               .place = sp_arena_format(&build->arena, "line %zu", line)};
    sp_jsonc_error error;
    const sp_jsonc *parsed = sp_jsonc_parse(&build->arena, json, strlen(json), &error);
    if (!parsed)
        return sp_option_refuse(&source, error.place, "bad-value", "spawn: %s", error.text);
    input_list inputs = {0};
    SP_TRY(read_as_inputs(&source, parsed, &inputs));
    for (size_t i = 0; i < inputs.count; i++)
        *SP_PUSH(arena, *spawns) = spawn_of_input(arena, &inputs.items[i]);
    if (arena != &build->arena)
        sp_arena_rewind(&build->arena, mark);
    return SP_DONE;
}

static sp_result fail_on_name(sp_build *build, const sp_spawn *spawn, const sp_pack *pack)
{
    sp_names names = {0};
    sp_node node;
    for (uint32_t i = 0; sp_node_get(pack, i, &node) == SP_OK; i++)
        *SP_PUSH(&build->scratch, names) = node.name;
    return sp_fail_on(build, spawn->path, SP_BAD_INPUT, "bad-spawn", "no node is called '%s'; %s",
                      spawn->node,
                      sp_text_remedy(&build->scratch, spawn->node, names.items, names.count,
                                     "scenedump --json lists them"));
}

sp_result sp_place_spawn(sp_build *build, sp_world *world, const sp_spawn *spawn,
                         const sp_pack *pack, void *user_data, sp_placement_id *id)
{
    sp_placement placement = spawn->placement;
    placement.pack = pack;
    placement.user_data = user_data;
    if (spawn->node)
        placement.node = sp_node_find(pack, spawn->node, 0);
    if (placement.node == SP_NONE)
        return fail_on_name(build, spawn, pack);
    sp_status status = sp_world_place(world, &placement, id);
    if (status == SP_ERR_NODE)
        return sp_fail_on(build, spawn->path, SP_BAD_INPUT, "bad-spawn",
                          "'%s' is merged into the static geometry, so it cannot be placed alone; "
                          "tag it -dyn, or give it the rule \"dynamic\": true",
                          spawn->node);
    if (status != SP_OK)
        return sp_fail_on(build, spawn->path, SP_BAD_INPUT, "bad-spawn", "cannot be placed: %s",
                          sp_status_text(status));
    return SP_DONE;
}
