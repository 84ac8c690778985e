/* Reads a picture's settings. One table serves both the flags and the keys of a --views line, so
 * that the two cannot drift apart. */
#include "tools/sceneview/shot.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/json_out.h"
#include "tools/common/base/text.h"
#include "tools/sceneview/streaming.h"

#include <cjson/cJSON.h>

/* Metres. Far beyond any scene, and its square is still a float. */
#define MAX_COORDINATE 1e15
enum { MAX_SIDE = 16384 };

typedef enum field_kind { TEXT, JSON, NAMES, FACTORS, CHOICE, NUMBERS, INTEGERS } field_kind;

typedef struct field {
    const char *key, *flag;
    size_t offset;
    field_kind kind;
    int count; /* of numbers */
    double low, high;
    const char *choices;
} field;

#define AT(member) offsetof(sp_shot, member)
static const field fields[] = {
    {"screenshot", "--screenshot", AT(screenshot), .kind = TEXT},
    {"camera", "--camera", AT(camera), .kind = TEXT},
    {"closed", "--closed", AT(closed), .kind = NAMES},
    {"spawn", "--spawn", AT(spawn), .kind = JSON},
    {"groups", "--group", AT(light.groups), .kind = FACTORS},
    {"hour", "--hour", AT(light.hour), NUMBERS, 1, .low = 0, .high = 24},
    {"eye", "--eye", AT(eye), NUMBERS, 3, .low = -MAX_COORDINATE, .high = MAX_COORDINATE},
    {"target", "--target", AT(target), NUMBERS, 3, .low = -MAX_COORDINATE, .high = MAX_COORDINATE},
    {"up", "--up", AT(up), NUMBERS, 3, .low = -MAX_COORDINATE, .high = MAX_COORDINATE},
    {"suggested", "--suggested", AT(suggested), INTEGERS, 1, .high = SP_SUGGESTION_COUNT - 1},
    {"fov", "--fov", AT(fov), NUMBERS, 1, .low = 0.001, .high = 179},
    {"size", "--size", AT(size), INTEGERS, 2, .low = 1, .high = MAX_SIDE},
    {"mode", "--mode", AT(settings.mode), CHOICE, .choices = SP_MODE_NAMES},
    {"cull", "--cull", AT(settings.culling), CHOICE, .choices = SP_CULLING_NAMES},
    {"overlay", "--overlay", AT(settings.overlay), CHOICE, .choices = SP_OVERLAY_NAMES},
    {"lod_error", "--lod-error", AT(settings.lod_error), NUMBERS, 1, .low = 0, .high = 1e12},
    {"lod", "--lod", AT(settings.lod), INTEGERS, 1, .low = 0, .high = 255},
    {"progressive", "--progressive", AT(settings.progressive), NUMBERS, 1, .low = 0, .high = 1},
    {"terrain", "--terrain", AT(settings.terrain), CHOICE, .choices = SP_TERRAIN_NAMES},
    {"terrain_triangles", "--terrain-triangles", AT(settings.terrain_triangles), INTEGERS, 1,
     .low = 512, .high = 1e9},
    {"exposure", "--exposure", AT(settings.exposure), NUMBERS, 1, .low = 0, .high = 1e12},
    {"samples", "--samples", AT(settings.samples), INTEGERS, 1, .low = 1, .high = 16},
    {"time", "--time", AT(settings.seconds), NUMBERS, 1, .low = 0, .high = 1e9},
};

static void *value_of(sp_shot *shot, const field *which)
{
    return (char *)shot + which->offset;
}

static bool numbers_fit(const field *which, const double *numbers)
{
    for (int i = 0; i < which->count; i++)
        if (!(numbers[i] >= which->low && numbers[i] <= which->high) ||
            (which->kind == INTEGERS && numbers[i] != floor(numbers[i])))
            return false;
    return true;
}

static const char *describe(sp_arena *arena, const field *which)
{
    if (which->kind == TEXT || which->kind == CHOICE)
        return "a string";
    if (which->kind == NAMES)
        return "a list of strings";
    static const char *const counts[] = {"", "a", "two", "three"};
    return sp_arena_format(arena, "%s %snumber%s from %g to %g", counts[which->count],
                           which->kind == INTEGERS ? "whole " : "", which->count > 1 ? "s" : "",
                           which->low, which->high);
}

const char *sp_choice_name(sp_arena *arena, const char *names, uint32_t choice)
{
    return sp_text_split(arena, names, '|').items[choice];
}

static sp_result read_spawns(sp_build *build, sp_arena *arena, const char *file, size_t line,
                             sp_shot *shot)
{
    const char *json = shot->spawn;
    shot->spawn = NULL;
    return json ? sp_read_spawns(build, arena, json, file, line, &shot->spawns) : SP_DONE;
}

/* ---- Flags ---- */

/* Each is NAME=FACTOR or NAME=R,G,B. */
static sp_result read_factor_flags(sp_command *command, const char *flag, sp_named_factors *factors)
{
    sp_arena *arena = &command->build.arena;
    sp_names values = sp_command_values(command, flag);
    for (size_t i = 0; i < values.count; i++) {
        const char *equals = strrchr(values.items[i], '=');
        if (!equals)
            return sp_command_misuse(command, "%s takes NAME=FACTOR, as in hall=0.5 or signs=1,0,0",
                                     flag);
        const char *name =
            sp_arena_string(arena, values.items[i], (size_t)(equals - values.items[i]));
        const char *text =
            strchr(equals, ',') ? sp_arena_format(arena, "[%s]", equals + 1) : equals + 1;
        cJSON *json = cJSON_ParseWithOpts(text, NULL, true);
        const char *problem = sp_factor_from_json(arena, name, json, factors);
        cJSON_Delete(json);
        if (problem)
            return sp_command_misuse(command, "%s: %s", flag, problem);
    }
    return SP_DONE;
}

static sp_result read_flag(sp_command *command, const field *which, void *value)
{
    switch (which->kind) {
    case TEXT:
    case JSON:
        *(const char **)value = sp_command_value(command, which->flag);
        return SP_DONE;
    case NAMES:
        *(sp_names *)value = sp_command_values(command, which->flag);
        return SP_DONE;
    case FACTORS:
        return read_factor_flags(command, which->flag, value);
    case CHOICE:
        return sp_command_choice(command, which->flag, value);
    default:
        break;
    }
    if (which->count == 1)
        SP_TRY(sp_command_number(command, which->flag, which->low, which->high, value));
    else
        SP_TRY(sp_command_numbers(command, which->flag, which->kind == INTEGERS ? 'x' : ',',
                                  (size_t)which->count, value));
    if (!numbers_fit(which, value))
        return sp_command_misuse(command, "%s takes %s", which->flag,
                                 describe(&command->build.arena, which));
    return SP_DONE;
}

sp_result sp_shot_from_flags(sp_command *command, sp_shot *shot)
{
    *shot = (sp_shot){
        .light.hour = NAN,
        .eye = {NAN},
        .target = {NAN},
        .up = {NAN},
        .fov = NAN,
        .size = {1280, 720},
        .settings = {.culling = SP_CULLING_ALL, .lod_error = 1, .lod = -1, .progressive = -1},
    };
    for (const field *which = fields; which < fields + SP_LENGTH(fields); which++)
        if (sp_command_has(command, which->flag))
            SP_TRY(read_flag(command, which, value_of(shot, which)));
    return read_spawns(&command->build, &command->build.arena, "--spawn", 1, shot);
}

/* ---- JSON ---- */

static bool read_numbers(const cJSON *json, const field *which, double *numbers)
{
    if (which->count > 1 && (!cJSON_IsArray(json) || cJSON_GetArraySize(json) != which->count))
        return false;
    for (int i = 0; i < which->count; i++)
        numbers[i] = cJSON_GetNumberValue(which->count > 1 ? cJSON_GetArrayItem(json, i) : json);
    return numbers_fit(which, numbers);
}

static bool read_text(sp_arena *arena, const cJSON *json, const char **text)
{
    if (cJSON_IsString(json))
        *text = sp_arena_format(arena, "%s", json->valuestring);
    return cJSON_IsString(json);
}

static bool read_names(sp_arena *arena, const cJSON *json, sp_names *names)
{
    *names = (sp_names){0};
    for (const cJSON *item = json->child; item; item = item->next)
        if (!read_text(arena, item, SP_PUSH(arena, *names)))
            return false;
    return cJSON_IsArray(json);
}

/* This and the next return NULL, or what is wrong. */
static const char *read_choice(sp_arena *arena, const cJSON *json, const field *which,
                               uint32_t *choice)
{
    sp_names names = sp_text_split(arena, which->choices, '|');
    for (*choice = 0; *choice < names.count; ++*choice)
        if (strcmp(names.items[*choice], json->valuestring) == 0)
            return NULL;
    return sp_arena_format(arena, "'%s' cannot be '%s'; %s", which->key, json->valuestring,
                           sp_text_suggest(arena, json->valuestring, names.items, names.count));
}

static const char *read_member(sp_arena *arena, const cJSON *json, sp_shot *shot)
{
    const char *keys[SP_LENGTH(fields)];
    for (size_t i = 0; i < SP_LENGTH(fields); i++) {
        const field *which = &fields[i];
        keys[i] = which->key;
        if (strcmp(which->key, json->string) != 0)
            continue;
        void *value = value_of(shot, which);
        if (which->kind == JSON) {
            *(const char **)value = sp_json_text(arena, json, false);
            return NULL;
        }
        if (which->kind == FACTORS)
            return sp_factors_from_json(arena, json, memset(value, 0, sizeof(sp_named_factors)));
        if (which->kind == CHOICE && cJSON_IsString(json))
            return read_choice(arena, json, which, value);
        if ((which->kind == TEXT && read_text(arena, json, value)) ||
            (which->kind == NAMES && read_names(arena, json, value)) ||
            (which->count > 0 && read_numbers(json, which, value)))
            return NULL;
        return sp_arena_format(arena, "'%s' takes %s", which->key, describe(arena, which));
    }
    return sp_arena_format(arena, "there is no key '%s'; %s", json->string,
                           sp_text_suggest(arena, json->string, keys, SP_LENGTH(keys)));
}

sp_result sp_shot_from_json(sp_build *build, sp_arena *arena, const char *line, size_t line_number,
                            sp_shot *shot)
{
    cJSON *json = cJSON_ParseWithOpts(line, NULL, true);
    const char *problem = cJSON_IsObject(json) ? NULL : "write one JSON object on each line";
    for (const cJSON *item = problem ? NULL : json->child; item && !problem; item = item->next)
        problem = read_member(arena, item, shot);
    cJSON_Delete(json);
    if (problem)
        return sp_fail(build, SP_BAD_USAGE, "bad-view", "line %zu: %s", line_number, problem);
    return read_spawns(build, arena, build->file, line_number, shot);
}

/* ---- The light ---- */

sp_result sp_shot_choose_light(sp_pack_set *set, const sp_shot *shot)
{
    sp_light_names names = sp_pack_set_light_names(set);
    const char *problem = sp_light_choice_problem(&set->build->scratch, &shot->light, &names);
    if (problem)
        return sp_fail(set->build, SP_BAD_USAGE, "bad-view", "%s", problem);
    set->light = shot->light;
    return SP_DONE;
}

/* ---- The viewpoint ---- */

static sp_result find_camera(const sp_pack_set *set, const char *name, sp_viewpoint *viewpoint)
{
    sp_arena *arena = &set->build->scratch;
    sp_names names = {0};
    for (uint32_t i = 0; i < sp_viewpoint_camera_count(set); i++) {
        *viewpoint = sp_viewpoint_of_camera(set, i);
        if (!viewpoint->name)
            continue;
        if (strcmp(viewpoint->name, name) == 0)
            return SP_DONE;
        *SP_PUSH(arena, names) = viewpoint->name;
    }
    return sp_fail(set->build, SP_BAD_USAGE, "bad-view", "there is no camera '%s'; %s", name,
                   names.count ? sp_text_suggest(arena, name, names.items, names.count)
                               : "the pack has none, so give an eye and a target");
}

static sp_vec3 relative_to(const double point[3], const double origin[3])
{
    return sp_v3((float)(point[0] - origin[0]), (float)(point[1] - origin[1]),
                 (float)(point[2] - origin[2]));
}

static const double *origin_for(const sp_pack_set *set, const sp_shot *shot)
{
    return isnan(shot->eye[0]) ? set->packs->info.origin : shot->eye;
}

sp_result sp_shot_viewpoint(sp_pack_set *set, const sp_shot *shot, sp_viewpoint *viewpoint)
{
    if (sp_pack_set_is_tiled(set))
        sp_pack_set_move_origin(set, origin_for(set, shot));
    float fov = isnan(shot->fov) ? SP_DEFAULT_FOV : (float)shot->fov;
    if (shot->camera)
        SP_TRY(find_camera(set, shot->camera, viewpoint));
    else if (isnan(shot->eye[0]))
        *viewpoint = sp_viewpoint_suggest(set, (size_t)shot->suggested, fov,
                                          (float)(shot->size[0] / shot->size[1]));
    else
        *viewpoint =
            (sp_viewpoint){.target = sp_box_center(set->bounds), .up = sp_v3(0, 1, 0), .fov = fov};

    if (!isnan(shot->eye[0]))
        viewpoint->eye = relative_to(shot->eye, set->origin);
    if (!isnan(shot->target[0])) {
        viewpoint->target = relative_to(shot->target, set->origin);
        viewpoint->up = sp_v3(0, 1, 0);
    }
    if (!isnan(shot->up[0]))
        viewpoint->up = relative_to(shot->up, (double[3]){0});
    if (!isnan(shot->fov))
        viewpoint->fov = fov;

    if (!sp_v3_equal(viewpoint->eye, viewpoint->target))
        return SP_DONE;
    if (!isnan(shot->target[0]))
        return sp_fail(set->build, SP_BAD_USAGE, "bad-view",
                       "the eye is at the target, so it looks nowhere; move one of them");
    viewpoint->target.z -= 1;
    return SP_DONE;
}
