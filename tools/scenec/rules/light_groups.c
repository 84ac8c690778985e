/* A group is not declared: it exists because a lamp, an emitting material or a sky names it. The
 * groups are in order of name, so that their numbers do not follow the order of the inputs. */
#include "tools/scenec/rules/light_groups.h"

#include "runtime/core/light/quarter_hours.h"
#include "tools/common/base/name_index.h"
#include "tools/common/base/text.h"

#include <string.h>

typedef SP_LIST(sp_name_entry) member_list;

static void add_member(sp_arena *arena, member_list *members, const char *group)
{
    if (group && *group)
        *SP_PUSH(arena, *members) = (sp_name_entry){group, 0};
}

/* In order, each once. */
static sp_names group_names(sp_arena *arena, const sp_light_settings *settings,
                            const sp_source *source)
{
    member_list members = {0};
    for (size_t i = 0; i < source->lights.count; i++) {
        const sp_source_light *lamp = &source->lights.items[i];
        if (lamp->record.node == SP_NONE || !source->nodes.items[lamp->record.node].rules.skip)
            add_member(arena, &members, lamp->group);
    }
    for (size_t i = 0; i < source->materials.count; i++)
        add_member(arena, &members, source->materials.items[i].light_group);
    for (size_t i = 0; i < settings->lights.count; i++)
        add_member(arena, &members, settings->lights.items[i].group);
    for (size_t i = 0; i < settings->skies.count; i++)
        add_member(arena, &members, settings->skies.items[i].group);
    add_member(arena, &members, settings->sky.group);

    sp_name_index_sort(members.items, members.count);
    sp_names names = {0};
    for (size_t i = 0; i < members.count; i++)
        if (i == 0 || strcmp(members.items[i - 1].name, members.items[i].name) != 0)
            *SP_PUSH(arena, names) = members.items[i].name;
    return names;
}

static sp_result refuse_unknown(sp_build *build, const sp_group_settings *given, sp_names names)
{
    const char *remedy = names.count > 0
                             ? sp_text_suggest(&build->arena, given->name, names.items, names.count)
                             : "give a light a \"group\", or a rule a \"light_group\"";
    return sp_fail_on(build, given->file, SP_BAD_USAGE, "unknown-group",
                      "%s: no lamp, emitting material or sky is in the light group '%s'; %s",
                      given->place, given->name, remedy);
}

/* Gives groups their hours, and the factors of the hour that is compiled. */
static sp_result set_hours(sp_build *build, const sp_light_settings *settings, sp_names names,
                           sp_source *source)
{
    uint32_t all[SP_QUARTER_HOUR_WORDS] = {0};
    for (size_t i = 0; i < settings->hours.count; i++) {
        const sp_group_settings *given = &settings->hours.items[i];
        uint32_t group = sp_source_find_light_group(source, given->name);
        if (group == SP_NONE)
            return refuse_unknown(build, given, names);
        for (size_t k = 0; k < given->hours.count; k++) {
            uint32_t quarter = (uint32_t)(4 * given->hours.items[k]) % SP_QUARTER_HOURS;
            source->light_groups.items[group].quarter_hours[quarter / 32] |= 1u << quarter % 32;
            all[quarter / 32] |= 1u << quarter % 32;
        }
    }
    for (size_t i = 0; i < source->light_groups.count; i++) {
        sp_source_light_group *group = &source->light_groups.items[i];
        for (int k = 0; k < 3 && sp_has_hours(group->quarter_hours); k++)
            group->factor[k] = sp_factor_at_hour(group->quarter_hours, all, (float)settings->hour);
    }
    return SP_DONE;
}

sp_result sp_list_light_groups(sp_build *build, const sp_light_settings *settings,
                               sp_source *source)
{
    sp_names names = group_names(&build->arena, settings, source);
    if (names.count > SP_SOURCE_MAX_LIGHT_GROUPS)
        return sp_fail(build, SP_BAD_INPUT, "too-many-groups",
                       "the scene has %zu light groups, from '%s' to '%s', and a pack holds %d; "
                       "let lamps that switch together share a group",
                       names.count, names.items[0], names.items[names.count - 1],
                       SP_SOURCE_MAX_LIGHT_GROUPS);
    for (size_t i = 0; i < names.count; i++)
        *SP_PUSH(&build->arena, source->light_groups) =
            (sp_source_light_group){.name = names.items[i], .factor = {1, 1, 1}};
    SP_TRY(set_hours(build, settings, names, source));

    for (size_t i = 0; i < settings->groups.count; i++) {
        const sp_group_settings *given = &settings->groups.items[i];
        uint32_t group = sp_source_find_light_group(source, given->name);
        if (group == SP_NONE)
            return refuse_unknown(build, given, names);
        for (int k = 0; k < 3; k++)
            source->light_groups.items[group].factor[k] = (float)given->factor[k];
    }
    return SP_DONE;
}
