/* Reads, checks and applies a choice of light, in one way for scenedump and sceneview. */
#include "tools/common/model/light_choice.h"

#include "runtime/core/light/layers.h"
#include "runtime/core/light/quarter_hours.h"
#include "scenepack/lighting.h"
#include "tools/common/base/text.h"

#include <string.h>

const char *sp_factor_from_json(sp_arena *arena, const char *name, const cJSON *json,
                                sp_named_factors *factors)
{
    bool is_color = cJSON_IsArray(json) && cJSON_GetArraySize(json) == 3;
    sp_named_factor named = {.name = sp_arena_format(arena, "%s", name)};
    for (int k = 0; k < 3; k++) {
        double part = cJSON_GetNumberValue(is_color ? cJSON_GetArrayItem(json, k) : json);
        if (!(part >= 0 && part <= SP_MAX_CHOSEN_FACTOR))
            return sp_arena_format(
                arena, "give the light group '%s' a number from 0 to %.0f, or three for a colour",
                name, SP_MAX_CHOSEN_FACTOR);
        named.factor[k] = (float)part;
    }
    *SP_PUSH(arena, *factors) = named;
    return NULL;
}

const char *sp_factors_from_json(sp_arena *arena, const cJSON *json, sp_named_factors *factors)
{
    if (!cJSON_IsObject(json))
        return "give 'groups' as an object, such as {\"hall\": 0.5, \"signs\": [1, 0, 0]}";
    const char *problem = NULL;
    for (const cJSON *member = json->child; member && !problem; member = member->next)
        problem = sp_factor_from_json(arena, member->string, member, factors);
    return problem;
}

const char *sp_light_group_name(const sp_pack *pack, uint32_t group)
{
    return sp_pack_string(pack, SP_ARRAY(pack, LIGHT_GROUPS)[group].name);
}

sp_vec3 sp_light_group_factor(const sp_pack *pack, uint32_t group)
{
    return sp_group_factor(pack, group);
}

bool sp_light_group_has_hours(const sp_pack *pack, uint32_t group)
{
    return sp_has_hours(SP_ARRAY(pack, LIGHT_GROUPS)[group].quarter_hours);
}

void sp_light_names_add(sp_arena *arena, const sp_pack *pack, sp_light_names *names)
{
    for (uint32_t i = 0; i < sp_light_group_count(pack); i++) {
        *SP_PUSH(arena, names->groups) = sp_light_group_name(pack, i);
        names->has_hours |= sp_light_group_has_hours(pack, i);
    }
}

const char *sp_light_choice_problem(sp_arena *arena, const sp_light_choice *choice,
                                    const sp_light_names *names)
{
    const sp_names *groups = &names->groups;
    for (size_t i = 0; i < choice->groups.count; i++) {
        const char *name = choice->groups.items[i].name;
        size_t found = 0;
        while (found < groups->count && strcmp(groups->items[found], name) != 0)
            found++;
        if (found == groups->count)
            return sp_arena_format(arena, "no light group is called '%s'; %s", name,
                                   groups->count > 0
                                       ? sp_text_suggest(arena, name, groups->items, groups->count)
                                       : "the pack has none; give a light a \"group\"");
    }
    if (!isnan(choice->hour) && !names->has_hours)
        return "the pack has no time of day; give its light groups hours in light.hours";
    return NULL;
}

void sp_light_choice_apply(const sp_light_choice *choice, const sp_pack *compiled,
                           sp_lighting *lighting)
{
    for (uint32_t i = 0; i < sp_light_group_count(compiled); i++)
        sp_lighting_set_group(lighting, i, SP_ARRAY(compiled, LIGHT_GROUPS)[i].factor);
    if (!isnan(choice->hour))
        sp_lighting_set_hour(lighting, (float)choice->hour);
    for (size_t i = 0; i < choice->groups.count; i++) {
        uint32_t group = sp_light_group_find(compiled, choice->groups.items[i].name);
        if (group != SP_NONE)
            sp_lighting_set_group(lighting, group, choice->groups.items[i].factor);
    }
}
