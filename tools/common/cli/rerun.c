/* Only the stage's own group of the pack's settings is read and replaced. The rest of that text is
 * carried over as it stands, since a newer compiler may have written it. */
#include "tools/common/cli/rerun.h"

#include "tools/common/base/output.h"
#include "tools/common/base/path.h"
#include "tools/common/base/text.h"
#include "tools/common/model/tile_sharing.h"

#include <string.h>

/* Gives NULL if the pack does not have the group. */
static const sp_jsonc *find_group(sp_build *build, const sp_model *model, const char *group,
                                  const char **text)
{
    const sp_model_section *section = sp_model_find(model, SP_SECTION_SETTINGS);
    *text = section ? sp_arena_string(&build->arena, section->data, section->entry.count) : "";
    sp_jsonc_error error;
    const sp_jsonc *json = sp_jsonc_parse(&build->arena, *text, strlen(*text), &error);
    return json ? sp_jsonc_member(json, group) : NULL;
}

sp_result sp_settings_of_model(sp_build *build, const sp_model *model, const char *group,
                               sp_settings *settings)
{
    sp_settings_defaults(&build->arena, settings);
    const char *text;
    const sp_jsonc *json = find_group(build, model, group, &text);
    sp_option_source source = {.build = build,
                               .file = build->file,
                               .folder = "",
                               .place = "in the pack's settings",
                               .allows_unknown = true};
    if (json && sp_option_read(&source, sp_option_field(&sp_option_root, group), group, json,
                               settings) != SP_DONE)
        return SP_BAD_INPUT;
    return SP_DONE;
}

static void store_group(sp_build *build, const sp_settings *settings, const sp_option *group,
                        sp_model *model)
{
    const char *old;
    const char *fresh = sp_option_write(&build->arena, group, settings);
    const sp_jsonc *json = find_group(build, model, group->name, &old);
    const char *text = json ? sp_arena_format(&build->arena, "%.*s%s%s", (int)json->place.offset,
                                              old, fresh, old + json->end)
                            : sp_arena_format(&build->arena, "{\"%s\":%s}", group->name, fresh);
    SP_PUT(build, model, SETTINGS, text, strlen(text) + 1);
}

/* A file may hold settings for every stage, but a --set for another one would do nothing. */
static sp_result refuse_other_groups(sp_command *command, const char *group)
{
    sp_names assignments = sp_command_values(command, "--set");
    for (size_t i = 0; i < assignments.count; i++) {
        const char *assignment = assignments.items[i];
        size_t length = strcspn(assignment, ".=");
        if (length != strlen(group) || strncmp(assignment, group, length) != 0)
            return sp_command_misuse(command,
                                     "--set %s: %s changes only %s.*; use scenec for the rest",
                                     assignment, command->program->name, group);
    }
    return SP_DONE;
}

typedef struct rerun {
    sp_command *command;
    const sp_stage *stage;
    const sp_settings *settings;
    sp_tile_list tiles; /* of a tiled world */
    sp_spill *spill;
} rerun;

static sp_result redo_pack(const rerun *run, sp_build *build, sp_model *model)
{
    const sp_stage *stage = run->stage;
    sp_model_drop_stage(build, model, stage->writes);
    sp_stage_call call = {.build = build, .settings = run->settings, .model = model};
    bool was_cached;
    if (sp_stage_is_enabled(stage, run->settings))
        SP_TRY(sp_stage_run(stage, call, &(sp_stage_cache){0}, &was_cached));
    store_group(build, run->settings, sp_option_field(&sp_option_root, stage->settings), model);
    return SP_DONE;
}

/* Stand-ins and textures are made from level 0 and its light, so they are carried over. */
static sp_result redo_tile(void *context, sp_build *build, uint32_t number, const sp_tile *tile,
                           const sp_pack *pack)
{
    rerun *run = context;
    sp_model model;
    sp_model_of_pack(build, pack, &model);
    if (tile->kind == SP_TILE_WHOLE)
        SP_TRY(redo_pack(run, build, &model));
    sp_bytes bytes = sp_model_encode(&model, &build->arena);
    SP_TRY(sp_spill_move(build, run->spill, &bytes));
    sp_listed_tile_set(&run->tiles.items[number], bytes);
    return SP_DONE;
}

static sp_result redo_world(rerun *run, const char *input, sp_model *index, const char *output)
{
    sp_build *build = &run->command->build;
    sp_pack old;
    sp_model_view(index, &old);
    for (uint32_t i = 0; i < sp_tile_count(&old); i++)
        SP_PUSH(&build->arena, run->tiles)->record = SP_ARRAY(&old, TILES)[i];
    store_group(build, run->settings, sp_option_field(&sp_option_root, run->stage->settings),
                index);

    SP_TRY(sp_check_index_output(build, output));
    SP_TRY(sp_visit_tiles(build, input, &old, true, redo_tile, run));
    SP_TRY(sp_command_check_warnings(run->command, build));
    SP_TRY(sp_share_meshes(build, run->spill, &run->tiles));
    sp_tile_list_finish(build, run->spill, &run->tiles, index);
    return sp_tile_list_write(build, run->spill, &run->tiles, index, output);
}

sp_result sp_rerun_stage(sp_command *command, const sp_stage *stage)
{
    sp_build *build = &command->build;
    const char *input;
    const char *output = sp_command_value(command, "--output");
    SP_TRY(sp_command_operand(command, "a pack", &input));
    if (!output)
        return sp_command_misuse(command, "name the pack to write, as in -o out.spk");
    build->file = input;
    sp_model model = {0};
    SP_TRY(sp_model_load(build, input, &model));

    /* Whoever runs this program wants the stage, even if the pack was built without it. */
    const char *enable = sp_arena_format(&build->arena, "%s.enabled=true", stage->settings);
    sp_settings settings;
    sp_overrides overrides;
    SP_TRY(sp_settings_of_model(build, &model, stage->settings, &settings));
    SP_TRY(sp_settings_assign(build, input, enable, &settings));
    SP_TRY(sp_command_overrides(command, &overrides));
    SP_TRY(sp_settings_resolve(build, &overrides, NULL, &settings));
    SP_TRY(refuse_other_groups(command, stage->settings));
    SP_TRY(sp_check_output(build, output, SP_TYPE_PACK));

    rerun run = {command, stage, &settings, .spill = NULL};
    if (sp_model_find(&model, SP_SECTION_TILES)) {
        run.spill = SP_NEW(&build->arena, sp_spill, 1);
        run.spill->folder = sp_path_folder(&build->arena, output);
        sp_result result = redo_world(&run, input, &model, output);
        sp_spill_free(run.spill);
        SP_TRY(result);
    } else {
        SP_TRY(redo_pack(&run, build, &model));
        SP_TRY(sp_command_check_warnings(command, build));
        SP_TRY(sp_model_write(build, &model, output));
    }

    sp_command_print(
        command, "%s: %s in %s", output,
        sp_text_size(&build->arena, sp_tile_list_size(&run.tiles) + sp_model_size(&model)),
        sp_text_duration(&build->arena, sp_os_seconds() - command->started));
    sp_command_print_notes(command, build);
    return SP_DONE;
}
