/* Tells a user which tag, property or rule decided each thing about a node. */
#include "tools/scenec/rules/rules.h"

#include "tools/common/base/text.h"
#include "tools/common/settings/option.h"
#include "tools/scenec/rules/glob.h"
#include "tools/scenec/rules/precedence.h"
#include "tools/scenec/rules/proxies.h"

/* Adds a line that may hold users' names. */
SP_PRINTF(3, 4) static void add_line(sp_arena *arena, sp_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = sp_arena_vformat(arena, format, arguments);
    va_end(arguments);
    sp_text_format(arena, text, "%s\n", sp_text_printable(arena, line));
}

static const char *value_in_words(sp_arena *arena, const sp_option *option, sp_rule_value value)
{
    if (option->type == SP_OPTION_TEXT)
        return sp_arena_format(arena, "\"%s\"", value.text);
    if (option->type == SP_OPTION_LAYERS) {
        sp_text text = {0};
        for (uint32_t layer = 0; layer < 32; layer++)
            if (value.integer >> layer & 1)
                sp_text_format(arena, &text, "%s%u", text.count ? ", " : "", layer);
        return sp_arena_format(arena, "[%s]", sp_text_string(&text));
    }
    sp_rule rule = {0};
    rule.values[option - sp_rule_options] = value;
    return sp_option_write(arena, option, &rule);
}

static const char *cause_in_words(sp_arena *arena, const sp_precedence *precedence,
                                  const sp_decision *decision)
{
    const char *holder = "the material";
    if (decision->node != SP_NONE)
        holder =
            sp_arena_format(arena, "'%s'", precedence->source->nodes.items[decision->node].name);
    switch (decision->cause) {
    case SP_BY_PROXY:
        return sp_arena_format(arena, "%s seems to be %s", holder,
                               decision->which == SP_PROXY_COLLIDER
                                   ? "a collision shape"
                                   : "a navigation mesh or an occluder");
    case SP_BY_TAG:
        return sp_arena_format(arena, "the tag %s on %s", sp_tag_spellings[decision->which],
                               holder);
    case SP_BY_PROPERTY:
        return sp_arena_format(arena, "a custom property of %s", holder);
    case SP_BY_RULE:
        return sp_arena_format(arena, "the rule in %s, %s, which matches %s",
                               precedence->rules[decision->which].file,
                               precedence->rules[decision->which].place, holder);
    default:
        return "default";
    }
}

static void explain_node(sp_arena *arena, const sp_precedence *precedence, uint32_t node,
                         uint32_t material, sp_text *text)
{
    const char *name = precedence->source->nodes.items[node].name;
    if (material == SP_NONE)
        add_line(arena, text, "node '%s'", name);
    else
        add_line(arena, text, "node '%s', material '%s'", name,
                 precedence->source->materials.items[material].name);
    sp_resolved_rules resolved = sp_precedence_resolve(precedence, node, material);
    for (size_t p = 0; p < SP_RULE_PROPERTY_COUNT; p++)
        if (sp_rule_is_for_lamps(p)
                ? precedence->has_lamps[node] && resolved.of[p].cause != SP_BY_DEFAULT
                : material != SP_NONE || resolved.of[p].cause != SP_BY_DEFAULT)
            add_line(arena, text, "  %-15s %-11s %s", sp_rule_options[p].name,
                     value_in_words(arena, &sp_rule_options[p], resolved.of[p].value),
                     cause_in_words(arena, precedence, &resolved.of[p]));
    sp_tags tags = sp_name_tags(name);
    if (tags.has[SP_TAG_UCX])
        sp_text_format(arena, text, "  the tag UCX_ makes it a convex stand-in for collision\n");
    if (tags.has[SP_TAG_LOD])
        sp_text_format(arena, text, "  the tag _LOD%u makes it that level of detail\n",
                       tags.lod_level);
}

sp_result sp_rules_explain(sp_build *build, const sp_rule *rules, size_t rule_count,
                           const sp_source *source, const char *glob, const char **explanation)
{
    sp_arena *arena = &build->arena;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_precedence precedence = sp_precedence_prepare(build, rules, rule_count, source);
    sp_text text = {0};
    sp_names names = {0};
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        *SP_PUSH(arena, names) = node->name;
        if (!sp_glob_matches(glob, node->name))
            continue;
        if (node->part_count == 0)
            explain_node(arena, &precedence, i, SP_NONE, &text);
        for (uint32_t part = 0; part < node->part_count; part++)
            explain_node(arena, &precedence, i,
                         source->meshes.items[node->parts[part].mesh].material, &text);
    }
    sp_arena_rewind(&build->scratch, mark);
    *explanation = sp_text_string(&text);
    if (text.count > 0)
        return SP_DONE;
    return sp_fail(
        build, SP_BAD_INPUT, "unknown-node", "no node is called '%s'; %s", glob,
        sp_text_remedy(arena, glob, names.items, names.count, "--explain '*' shows them all"));
}
