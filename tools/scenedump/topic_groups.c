/* What scenedump says about light groups, and the light that a question chooses. */
#include "tools/scenedump/dump.h"

#include "runtime/core/light/layers.h"
#include "runtime/core/light/quarter_hours.h"
#include "tools/common/model/light_choice.h"

static const char *counted(sp_dump *dump, uint32_t count, const char *one, const char *many)
{
    sp_arena *scratch = &dump->build->scratch;
    return count == 0 ? ""
                      : sp_arena_format(scratch, "%s %s, ", sp_text_count(scratch, count),
                                        count == 1 ? one : many);
}

static const char *factor_in_words(sp_dump *dump, const float factor[3])
{
    sp_arena *scratch = &dump->build->scratch;
    if (factor[0] != factor[1] || factor[0] != factor[2])
        return sp_arena_format(scratch, "(%.3g, %.3g, %.3g)", factor[0], factor[1], factor[2]);
    return sp_arena_format(scratch, "%.3g", factor[0]);
}

static void summarize(sp_dump *dump)
{
    sp_light_group group;
    for (uint32_t i = 0; sp_light_group_get(dump->pack, i, &group) == SP_OK; i++)
        sp_dump_line(
            dump, i == 0 ? "light groups" : "", "'%s' at %s: %s%s%s%s%s%s", group.name,
            factor_in_words(dump, group.factor), counted(dump, group.light_count, "lamp", "lamps"),
            counted(dump, group.material_count, "material", "materials"),
            counted(dump, group.sky_count, "sky", "skies"),
            counted(dump, group.texel_count, "texel", "texels"),
            counted(dump, group.probe_count, "probe", "probes"), sp_dump_size(dump, group.size));
    if (SP_COUNT(dump->pack, LIGHT_LAYERS) > 0)
        sp_dump_line(dump, "light layers", "%u, with %s%s to switch them in",
                     SP_COUNT(dump->pack, LIGHT_LAYERS),
                     counted(dump, SP_COUNT(dump->pack, LIGHT_DOORS), "door", "doors"),
                     sp_dump_size(dump, sp_lighting_size(dump->pack)));
}

static void describe_hours(const sp_disk_light_group *record, cJSON *array)
{
    for (uint32_t i = 0; i < SP_QUARTER_HOURS; i++)
        if (record->quarter_hours[i / 32] >> i % 32 & 1)
            sp_json_add(array, NULL, cJSON_CreateNumber(i / 4.0));
}

static void describe(sp_dump *dump, cJSON *facts)
{
    cJSON *array = cJSON_AddArrayToObject(facts, "light_groups");
    sp_light_group group;
    for (uint32_t i = 0; sp_light_group_get(dump->pack, i, &group) == SP_OK; i++) {
        cJSON *object = sp_json_add(array, NULL, cJSON_CreateObject());
        sp_json_add_name(object, "name", group.name);
        sp_json_add_floats(object, "factor", group.factor, 3);
        describe_hours(&SP_ARRAY(dump->pack, LIGHT_GROUPS)[i],
                       cJSON_AddArrayToObject(object, "hours"));
        cJSON_AddNumberToObject(object, "lights", group.light_count);
        cJSON_AddNumberToObject(object, "materials", group.material_count);
        cJSON_AddNumberToObject(object, "skies", group.sky_count);
        cJSON_AddNumberToObject(object, "layers", group.layer_count);
        cJSON_AddNumberToObject(object, "texels", group.texel_count);
        cJSON_AddNumberToObject(object, "probes", group.probe_count);
        cJSON_AddNumberToObject(object, "bytes", (double)group.size);
    }
}

const sp_topic sp_topic_groups = {summarize, describe, NULL};

/* ---- Questions ---- */

sp_result sp_question_light(sp_dump *dump, const cJSON *question)
{
    sp_arena *scratch = &dump->build->scratch;
    float hour = NAN;
    if (sp_question_has(question, "hour"))
        SP_TRY(sp_question_number(dump, question, "hour", &hour));
    sp_light_choice choice = {.hour = hour};
    const cJSON *groups = cJSON_GetObjectItemCaseSensitive(question, "groups");
    const char *problem = groups ? sp_factors_from_json(scratch, groups, &choice.groups) : NULL;
    sp_light_names names = {0};
    sp_light_names_add(scratch, dump->pack, &names); /* every tile has all the groups */
    if (problem || (problem = sp_light_choice_problem(scratch, &choice, &names)))
        return sp_question_fail(dump, "%s", problem);
    for (size_t i = 0; i < dump->levels.count; i++) {
        const sp_question_level *level = dump->levels.items[i];
        sp_light_choice_apply(&choice, level->compiled, level->lighting);
        SP_TRY(sp_dump_check(dump, sp_lighting_update(level->lighting, level->state)));
    }
    return SP_DONE;
}
