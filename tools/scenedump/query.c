/* --query: one JSON question a line in, one answer a line out. Each answer is flushed, so another
 * program can hold a conversation through a pipe. */
#include "tools/scenedump/question_tiles.h"

#include "runtime/core/base/dvec3.h"
#include "scenepack/state.h"
#include "tools/common/base/text.h"

sp_result sp_question_fail(sp_dump *dump, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = sp_arena_vformat(&dump->build->scratch, format, arguments);
    va_end(arguments);
    if (dump->line == 0)
        return sp_fail(dump->build, SP_BAD_INPUT, "bad-request", "%s", text);
    return sp_fail_on(dump->build, "standard input", SP_BAD_INPUT, "bad-question", "line %zu: %s",
                      dump->line, text);
}

bool sp_question_has(const cJSON *question, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(question, key) != NULL;
}

static bool fits_float(const cJSON *item, double minus)
{
    return cJSON_IsNumber(item) && fabs(item->valuedouble - minus) <= FLT_MAX;
}

sp_result sp_question_number(sp_dump *dump, const cJSON *question, const char *key, float *number)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(question, key);
    if (!fits_float(item, 0))
        return sp_question_fail(dump, "give '%s' as a number", key);
    *number = (float)item->valuedouble;
    return SP_DONE;
}

sp_result sp_question_length(sp_dump *dump, const cJSON *question, const char *key, float *length)
{
    SP_TRY(sp_question_number(dump, question, key, length));
    return *length >= 0 ? SP_DONE : sp_question_fail(dump, "\"%s\" must be 0 or more", key);
}

static sp_result read_triple(sp_dump *dump, const cJSON *question, const char *key,
                             const double minus[3], sp_vec3 *triple)
{
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(question, key);
    float parts[3];
    for (int i = 0; i < 3; i++) {
        const cJSON *item = cJSON_GetArrayItem(array, i);
        if (!cJSON_IsArray(array) || cJSON_GetArraySize(array) != 3 || !fits_float(item, minus[i]))
            return sp_question_fail(dump, "give '%s' as three numbers, [x, y, z]", key);
        parts[i] = (float)(item->valuedouble - minus[i]);
    }
    *triple = sp_v3_load(parts);
    return SP_DONE;
}

sp_result sp_question_vector(sp_dump *dump, const cJSON *question, const char *key, sp_vec3 *vector)
{
    return read_triple(dump, question, key, (const double[3]){0}, vector);
}

sp_result sp_question_point(sp_dump *dump, const cJSON *question, const char *key, sp_vec3 *point)
{
    return read_triple(dump, question, key, dump->info.origin, point);
}

sp_result sp_question_direction(sp_dump *dump, const cJSON *question, const char *key,
                                sp_vec3 *direction)
{
    SP_TRY(sp_question_vector(dump, question, key, direction));
    sp_dvec3 wide = sp_dv3_from_v3(*direction);
    double length = sqrt(sp_dv3_dot(wide, wide));
    if (length == 0)
        return sp_question_fail(dump, "'%s' is zero; give it a direction", key);
    *direction = sp_v3_from_dv3((sp_dvec3){wide.x / length, wide.y / length, wide.z / length});
    return SP_DONE;
}

/* ---- Doors ---- */

static sp_result set_door(sp_dump *dump, sp_question_level *level, uint32_t node, bool open)
{
    bool done = sp_state_set_door(level->pack, level->state, node, open) == SP_OK &&
                sp_state_set_enabled(level->pack, level->state, node, !open) == SP_OK;
    level->has_closed_doors |= !open;
    return sp_dump_check(dump, done ? SP_OK : SP_ERR_CORRUPT);
}

/* `name` is NULL if the question gave something other than a string. */
static sp_result close_door(sp_dump *dump, const char *name)
{
    sp_arena *scratch = &dump->build->scratch;
    if (!name)
        return sp_question_fail(dump, "give 'closed' as an array of door names");
    sp_names names = {0};
    bool found = false;
    for (size_t i = 0; i < dump->levels.count; i++) {
        sp_question_level *level = dump->levels.items[i];
        for (size_t k = 0; k < level->doors.count; k++) {
            uint32_t node = level->doors.items[k];
            *SP_PUSH(scratch, names) =
                sp_pack_string(level->pack, SP_ARRAY(level->pack, NODES)[node].name);
            if (strcmp(names.items[names.count - 1], name) == 0) {
                SP_TRY(set_door(dump, level, node, false));
                found = true;
            }
        }
    }
    if (found)
        return SP_DONE;
    if (sp_question_tiles_are_missing(dump))
        return SP_CANCELLED;
    return sp_question_fail(dump, "no door is called '%s'; %s", name,
                            sp_text_remedy(scratch, name, names.items, names.count,
                                           "tag it -door, or give it the rule \"door\": true"));
}

static sp_result arrange_doors(sp_dump *dump, const cJSON *closed)
{
    if (closed && !cJSON_IsArray(closed))
        return close_door(dump, NULL);
    bool changed = closed != NULL;
    for (size_t i = 0; i < dump->levels.count; i++) {
        sp_question_level *level = dump->levels.items[i];
        for (size_t k = 0; k < level->doors.count && level->has_closed_doors; k++)
            SP_TRY(set_door(dump, level, level->doors.items[k], true));
        changed |= level->has_closed_doors;
        level->has_closed_doors = false;
    }
    sp_result result = SP_DONE;
    for (const cJSON *name = closed ? closed->child : NULL; name && result == SP_DONE;
         name = name->next)
        result = close_door(dump, cJSON_GetStringValue(name));
    SP_TRY(sp_dump_check(dump, changed ? sp_world_update(dump->world) : SP_OK));
    return result;
}

/* ---- Questions ---- */

static sp_result check_keys(sp_dump *dump, const sp_question *kind, const cJSON *question)
{
    sp_arena *scratch = &dump->build->scratch;
    sp_names keys = sp_text_split(
        scratch, sp_arena_format(scratch, "op %s closed groups hour spawn", kind->keys), ' ');
    for (const cJSON *member = question->child; member; member = member->next) {
        size_t i = 0;
        while (i < keys.count && strcmp(keys.items[i], member->string) != 0)
            i++;
        if (i == keys.count)
            return sp_question_fail(
                dump, "'%s' takes no key '%s'; %s", kind->op, member->string,
                sp_text_suggest(scratch, member->string, keys.items, keys.count));
    }
    return SP_DONE;
}

static sp_result answer_question(sp_dump *dump, sp_spawner *spawner, const cJSON *question,
                                 cJSON *answer)
{
    const char *op = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(question, "op"));
    if (!cJSON_IsObject(question) || !op)
        return sp_question_fail(
            dump, "write one JSON object with an \"op\" on each line; --help shows some");
    sp_names ops = {0};
    for (const sp_topic *const *topic = sp_topics; *topic; topic++) {
        for (const sp_question *kind = (*topic)->questions; kind && kind->op; kind++) {
            *SP_PUSH(&dump->build->scratch, ops) = kind->op;
            if (strcmp(kind->op, op) != 0)
                continue;
            SP_TRY(check_keys(dump, kind, question));
            SP_TRY(arrange_doors(dump, cJSON_GetObjectItemCaseSensitive(question, "closed")));
            SP_TRY(sp_question_light(dump, question));
            SP_TRY(sp_spawner_arrange(dump, spawner,
                                      cJSON_GetObjectItemCaseSensitive(question, "spawn")));
            return kind->answer(dump, question, answer);
        }
    }
    return sp_question_fail(dump, "there is no op '%s'; %s", op,
                            sp_text_suggest(&dump->build->scratch, op, ops.items, ops.count));
}

static sp_result answer_line(sp_dump *dump, sp_spawner *spawner, const char *line)
{
    if (line[strspn(line, " \t\r\n")] == '\0')
        return SP_DONE;
    cJSON *question = cJSON_ParseWithOpts(line, NULL, true);
    cJSON *answer = NULL;
    sp_result result = sp_question_tiles_focus(dump, question);
    for (bool is_due = result == SP_DONE; is_due;) {
        cJSON_Delete(answer);
        answer = cJSON_CreateObject();
        result = answer_question(dump, spawner, question, answer);
        is_due = result == SP_CANCELLED && (result = sp_question_tiles_widen(dump)) == SP_DONE;
    }
    if (result == SP_DONE) {
        fprintf(dump->out, "%s\n", sp_json_text(&dump->build->scratch, answer, false));
        fflush(dump->out);
    }
    cJSON_Delete(question);
    cJSON_Delete(answer);
    return result;
}

/* NULL at the end. */
static const char *read_line(sp_arena *arena, FILE *stream)
{
    sp_text line = {0};
    char buffer[512];
    while (fgets(buffer, sizeof buffer, stream)) {
        sp_text_add(arena, &line, buffer, strlen(buffer));
        if (strchr(buffer, '\n'))
            break;
    }
    return line.count > 0 ? sp_text_string(&line) : NULL;
}

sp_result sp_dump_answer(sp_dump *dump, FILE *questions)
{
    sp_build *build = dump->build;
    SP_TRY(sp_question_world_open(dump));

    sp_arena_alloc(&build->scratch, 1, 1); /* opens the block that every question will reuse */
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_spawner spawner = {0};
    sp_result result = SP_DONE;
    for (dump->line = 1; result == SP_DONE && !ferror(dump->out); dump->line++) {
        const char *line = read_line(&build->scratch, questions);
        if (!line)
            break;
        result = answer_line(dump, &spawner, line);
        sp_arena_rewind(&build->scratch, mark);
    }
    sp_spawner_free(&spawner);
    sp_question_tiles_close(dump);
    return result;
}
