/* Turns files and flags into JSON, and hands each to the option reader in turn. */
#include "tools/common/settings/scene_file.h"

#include "tools/common/base/encoding.h"
#include "tools/common/base/path.h"
#include "tools/common/base/text.h"

#include <string.h>

/* Room for a hundred thousand inputs and lights. Anything larger is some other kind of JSON. */
#define MAX_FILE_SIZE ((size_t)32 << 20)

bool sp_is_scene_file(const char *path)
{
    return sp_text_ends_with(path, ".json") || sp_text_ends_with(path, ".jsonc");
}

sp_result sp_settings_read_text(sp_build *build, const char *path, sp_bytes bytes, bool shared,
                                sp_settings *settings)
{
    sp_option_source source = {.build = build,
                               .file = path,
                               .folder = sp_path_folder(&build->arena, path),
                               .shared = shared};
    if (bytes.size > MAX_FILE_SIZE)
        return sp_option_refuse(&source, (sp_jsonc_place){0, 1, 1}, "syntax",
                                "at %s this is too large to be a scene file",
                                sp_text_size(&build->arena, bytes.size));
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_bytes text = sp_utf8_file(&build->scratch, bytes);
    sp_jsonc_error error;
    const sp_jsonc *json =
        sp_jsonc_parse(&build->scratch, (const char *)text.data, text.size, &error);
    sp_result result = json ? sp_option_read(&source, &sp_option_root, "", json, settings)
                            : sp_option_refuse(&source, error.place, "syntax", "%s", error.text);
    sp_arena_rewind(&build->scratch, mark);
    return result;
}

sp_result sp_settings_assign(sp_build *build, const char *origin, const char *assignment,
                             sp_settings *settings)
{
    sp_arena *arena = &build->arena;
    sp_option_source source = {.build = build,
                               .file = origin,
                               .folder = "",
                               .place = sp_arena_format(arena, "--set %s", assignment),
                               .shared = true};
    const char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment)
        return sp_option_refuse(&source, (sp_jsonc_place){0}, "syntax",
                                "expected KEY=VALUE, as in light.samples=64");
    const char *value = equals + 1;
    sp_jsonc_error error;
    sp_jsonc *json = sp_jsonc_parse(arena, value, strlen(value), &error);
    if (!json && (*value == '[' || *value == '{'))
        return sp_option_refuse(&source, error.place, "syntax",
                                "%s; single quotes keep a value from the shell", error.text);
    if (!json)
        json = sp_arena_copy(arena, &(sp_jsonc){.type = SP_JSONC_STRING, .text = value}, 1,
                             sizeof *json);

    /* a.b=1 is {"a": {"b": 1}}. */
    const char *name = sp_arena_string(arena, assignment, (size_t)(equals - assignment));
    sp_names keys = sp_text_split(arena, name, '.');
    for (size_t i = keys.count; i-- > 0;) {
        if (strchr(keys.items[i], '[') || strspn(keys.items[i], "0123456789") > 0)
            return sp_option_refuse(&source, (sp_jsonc_place){0}, "syntax",
                                    "an item of a list cannot be set alone; set the whole list");
        json->key = keys.items[i];
        json = sp_arena_copy(arena, &(sp_jsonc){.type = SP_JSONC_OBJECT, .first = json, .count = 1},
                             1, sizeof *json);
    }
    return sp_option_read(&source, &sp_option_root, "", json, settings);
}

static sp_result read_file(sp_build *build, const char *path, bool shared, sp_settings *settings)
{
    sp_bytes bytes;
    SP_TRY(sp_read_input(build, &build->arena, path, &bytes));
    return sp_settings_read_text(build, path, bytes, shared, settings);
}

sp_result sp_settings_resolve(sp_build *build, const sp_overrides *overrides,
                              const char *scene_file, sp_settings *settings)
{
    for (size_t i = 0; overrides->preset && i < SP_LENGTH(sp_presets); i++) {
        sp_bytes json = {(uint8_t *)sp_presets[i].json, strlen(sp_presets[i].json)};
        if (strcmp(sp_presets[i].name, overrides->preset) == 0)
            SP_TRY(sp_settings_read_text(build, overrides->preset, json, true, settings));
    }
    for (size_t i = 0; i < overrides->files.count; i++) {
        SP_TRY(read_file(build, overrides->files.items[i], true, settings));
        /* So a level's scene file can lend its settings to a single model. */
        settings->inputs.count = 0;
    }
    if (scene_file)
        SP_TRY(read_file(build, scene_file, false, settings));
    for (size_t i = 0; i < overrides->assignments.count; i++)
        SP_TRY(sp_settings_assign(build, overrides->origin, overrides->assignments.items[i],
                                  settings));
    return SP_DONE;
}

sp_result sp_settings_check(sp_build *build, const sp_settings *settings)
{
    const sp_terrain_settings *terrain = &settings->terrain;
    bool has_size = terrain->size[0] > 0;
    const char *lacks = !terrain->heightmap    ? "'heightmap', the path of its image"
                        : !has_size            ? "'size', its extent in x and z: [1000, 1000]"
                        : !terrain->has_height ? "'height', its lowest and highest: [0, 100]"
                                               : NULL;
    if (lacks && (terrain->heightmap || has_size || terrain->has_height))
        return sp_fail(build, SP_BAD_USAGE, "missing-key", "the terrain needs %s", lacks);
    if (settings->inputs.count == 0 && !terrain->heightmap)
        return sp_fail(build, SP_BAD_USAGE, "missing-key",
                       "there is nothing to compile; add \"inputs\": [\"model.glb\"] or a "
                       "\"terrain\", or give this file with -c if it holds only settings");
    const sp_fog_settings *fog = &settings->effects.fog;
    if (fog->type == SP_FOG_SETTING_LINEAR && fog->start >= fog->end)
        return sp_fail(build, SP_BAD_USAGE, "bad-value",
                       "effects.fog.end (%g) must lie beyond effects.fog.start (%g)", fog->end,
                       fog->start);
    if (fog->type == SP_FOG_SETTING_TABLE && fog->table.count == 0)
        return sp_fail(build, SP_BAD_USAGE, "missing-key",
                       "fog of the type 'table' needs effects.fog.table, as in [[0, 1], [60, 0]]");
    if (fog->volumes.count > SP_DISK_MAX_FOG_VOLUMES)
        return sp_fail(build, SP_BAD_USAGE, "bad-value",
                       "effects.fog.volumes has %zu boxes; keep at most %u, and shape one with a "
                       "texture in place of several",
                       fog->volumes.count, SP_DISK_MAX_FOG_VOLUMES);
    return SP_DONE;
}
