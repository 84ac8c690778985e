/* Precedence, from the weakest:
 *
 * 1. That a node seems to be a proxy. Its children do not inherit this.
 * 2. The artist's marks. On one node a property beats a tag, and a node's own marks replace those
 *    that it inherits. A material's properties beat tags but not a node's properties.
 * 3. Rules, in their order. One that matches a node matches all under it.
 *
 * A node that adds nothing shares its parent's marks and matches, so memory follows what was
 * marked and not the size of the scene. */
#include "tools/scenec/rules/precedence.h"

#include "tools/common/base/text.h"
#include "tools/common/settings/option.h"
#include "tools/scenec/rules/glob.h"
#include "tools/scenec/rules/proxies.h"

#include <string.h>

static const struct {
    sp_tag tag;
    sp_rule_property property;
    bool flag;
} tag_effects[] = {{SP_TAG_NOIMP, SP_RULE_SKIP, true},     {SP_TAG_NOCOL, SP_RULE_COLLIDE, false},
                   {SP_TAG_COLONLY, SP_RULE_DRAW, false},  {SP_TAG_COLONLY, SP_RULE_COLLIDE, true},
                   {SP_TAG_DYN, SP_RULE_DYNAMIC, true},    {SP_TAG_DOOR, SP_RULE_DOOR, true},
                   {SP_TAG_UCX, SP_RULE_DRAW, false},      {SP_TAG_UCX, SP_RULE_COLLIDE, true},
                   {SP_TAG_TRIGGER, SP_RULE_TRIGGER, true}};

/* Some programs export every property as a string, so one is parsed where no string is wanted. */
static sp_jsonc property_as_json(sp_arena *arena, const sp_source_property *property,
                                 const sp_option *option)
{
    if (property->type == SP_DISK_PROPERTY_BOOLEAN)
        return (sp_jsonc){.type = SP_JSONC_BOOLEAN, .number = property->number};
    if (property->type == SP_DISK_PROPERTY_NUMBER)
        return (sp_jsonc){.type = SP_JSONC_NUMBER, .number = property->number};
    const char *text = property->text;
    if (property->type == SP_DISK_PROPERTY_JSON || option->type != SP_OPTION_TEXT) {
        if (sp_text_same(text, "true") || sp_text_same(text, "false"))
            return (sp_jsonc){.type = SP_JSONC_BOOLEAN, .number = sp_text_same(text, "true")};
        sp_jsonc_error error;
        const sp_jsonc *json = sp_jsonc_parse(arena, text, strlen(text), &error);
        if (json)
            return *json;
    }
    return (sp_jsonc){.type = SP_JSONC_STRING, .text = text};
}

/* Games keep their own meanings under "trigger", such as the name of an event. */
static bool is_yes_or_no(const sp_jsonc *json)
{
    return json->type == SP_JSONC_BOOLEAN ||
           (json->type == SP_JSONC_NUMBER && (json->number == 0 || json->number == 1));
}

/* Whose marks are being read. */
typedef struct holder {
    const char *name;
    uint32_t node; /* SP_NONE for a material */
    const sp_source_property *properties;
    uint32_t property_count;
    bool has_lamps; /* without any, a property such as "bake" is meant for some other program */
} holder;

static bool mark_properties(sp_build *build, const holder *owner, sp_resolved_rules *marks)
{
    bool changed = false;
    for (uint32_t i = 0; i < owner->property_count; i++) {
        for (size_t p = 0; p < SP_RULE_PROPERTY_COUNT; p++) {
            const sp_option *option = &sp_rule_options[p];
            if (!sp_text_same(owner->properties[i].name, option->name) ||
                (sp_rule_is_for_lamps(p) && !owner->has_lamps))
                continue;
            sp_option_source source = {
                .build = build,
                .file = build->file,
                .place = sp_arena_format(&build->scratch, "a custom property of %s '%s' is ignored",
                                         owner->node == SP_NONE ? "material" : "node", owner->name),
                .warns = true};
            sp_jsonc json = property_as_json(&build->scratch, &owner->properties[i], option);
            if (p == SP_RULE_TRIGGER && !is_yes_or_no(&json))
                continue;
            sp_rule rule = {0};
            if (sp_option_read(&source, option, option->name, &json, &rule) != SP_DONE)
                continue;
            marks->of[p] = (sp_decision){rule.values[p], SP_BY_PROPERTY, 0, owner->node};
            changed = true;
        }
    }
    return changed;
}

/* Games have their own names for "draw": false. Any other value is theirs, and means nothing here.
 */
static bool marks_hidden(sp_arena *arena, const holder *owner)
{
    static const struct {
        const char *name;
        bool hides;
    } spellings[] = {
        {"visible", false}, {"visibility", false}, {"hidden", true}, {"invisible", true}};
    for (uint32_t i = 0; i < owner->property_count; i++) {
        for (size_t k = 0; k < SP_LENGTH(spellings); k++) {
            if (!sp_text_same(owner->properties[i].name, spellings[k].name))
                continue;
            sp_jsonc json =
                property_as_json(arena, &owner->properties[i], &sp_rule_options[SP_RULE_DRAW]);
            if (is_yes_or_no(&json) && (json.number == 1) == spellings[k].hides)
                return true;
        }
    }
    return false;
}

static const sp_resolved_rules *read_marks(sp_build *build, const holder *owner,
                                           const sp_resolved_rules *inherited)
{
    sp_resolved_rules marks = *inherited;
    bool changed = false;
    sp_tags tags = owner->node == SP_NONE ? (sp_tags){0} : sp_name_tags(owner->name);
    for (size_t i = 0; i < SP_LENGTH(tag_effects); i++) {
        if (!tags.has[tag_effects[i].tag])
            continue;
        marks.of[tag_effects[i].property] =
            (sp_decision){{.given = true, .flag = tag_effects[i].flag},
                          SP_BY_TAG,
                          tag_effects[i].tag,
                          owner->node};
        changed = true;
    }
    if (marks_hidden(&build->scratch, owner)) {
        marks.of[SP_RULE_DRAW] =
            (sp_decision){{.given = true, .flag = false}, SP_BY_PROPERTY, 0, owner->node};
        changed = true;
    }
    changed |= mark_properties(build, owner, &marks);
    return changed ? sp_arena_copy(&build->scratch, &marks, 1, sizeof marks) : inherited;
}

/* Puts this name's matches in front of `rest`. */
static const sp_rule_match *find_matches(sp_arena *arena, const sp_precedence *precedence,
                                         const char *name, uint32_t node, const sp_rule_match *rest)
{
    const sp_rule_match *matches = rest;
    for (uint32_t i = 0; i < precedence->rule_count; i++) {
        const sp_rule *rule = &precedence->rules[i];
        const char *glob = node != SP_NONE ? rule->node : rule->node ? NULL : rule->material;
        if (glob && sp_glob_matches(glob, name))
            matches = sp_arena_copy(arena, &(sp_rule_match){i, node, matches}, 1, sizeof *matches);
    }
    return matches;
}

static void warn_if_unmatched(sp_build *build, const sp_rule *rule, const char *kind,
                              const char *glob, const sp_names *names)
{
    if (!glob || rule->shared)
        return;
    for (size_t i = 0; i < names->count; i++)
        if (sp_glob_matches(glob, names->items[i]))
            return;
    const char *remedy = sp_text_remedy(&build->scratch, glob, names->items, names->count,
                                        "a glob must match a whole name, in the same case");
    const char *text = sp_arena_format(&build->scratch, "%s: no %s matches '%s'; %s", rule->place,
                                       kind, glob, remedy);
    sp_say(build, &(sp_message){SP_WARNING, rule->file, "unused-rule", text});
}

static const bool *find_lamp_holders(sp_arena *arena, const sp_source *source)
{
    bool *has_lamps = SP_NEW(arena, bool, source->nodes.count);
    for (size_t i = 0; i < source->lights.count; i++)
        for (uint32_t node = source->lights.items[i].record.node;
             node != SP_NONE && !has_lamps[node]; node = source->nodes.items[node].parent)
            has_lamps[node] = true;
    return has_lamps;
}

sp_precedence sp_precedence_prepare(sp_build *build, const sp_rule *rules, size_t rule_count,
                                    const sp_source *source)
{
    sp_arena *arena = &build->scratch;
    sp_resolved_rules *defaults = SP_NEW(arena, sp_resolved_rules, 1);
    for (size_t p = 0; p < SP_RULE_PROPERTY_COUNT; p++) {
        sp_rule rule = {0};
        sp_option_set_default(&build->arena, &sp_rule_options[p], &rule);
        defaults->of[p] = (sp_decision){rule.values[p], SP_BY_DEFAULT, 0, SP_NONE};
    }
    sp_precedence precedence = {source,
                                rules,
                                rule_count,
                                SP_NEW(arena, const sp_resolved_rules *, source->nodes.count),
                                SP_NEW(arena, const sp_resolved_rules *, source->materials.count),
                                SP_NEW(arena, const sp_rule_match *, source->nodes.count),
                                SP_NEW(arena, const sp_rule_match *, source->materials.count),
                                find_lamp_holders(arena, source),
                                sp_find_proxies(arena, source)};

    sp_names node_names = {0};
    sp_names material_names = {0};
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        bool is_root = node->parent == SP_NONE;
        holder owner = {node->name, i, node->properties, node->property_count,
                        precedence.has_lamps[i]};
        precedence.node_marks[i] =
            read_marks(build, &owner, is_root ? defaults : precedence.node_marks[node->parent]);
        precedence.node_matches[i] =
            find_matches(arena, &precedence, node->name, i,
                         is_root ? NULL : precedence.node_matches[node->parent]);
        *SP_PUSH(arena, node_names) = node->name;
    }
    for (uint32_t i = 0; i < source->materials.count; i++) {
        const sp_source_material *material = &source->materials.items[i];
        holder owner = {material->name, SP_NONE, material->properties, material->property_count,
                        false};
        precedence.material_marks[i] = read_marks(build, &owner, defaults);
        precedence.material_matches[i] =
            find_matches(arena, &precedence, material->name, SP_NONE, NULL);
        *SP_PUSH(arena, material_names) = material->name;
    }
    for (size_t i = 0; i < rule_count; i++) {
        warn_if_unmatched(build, &rules[i], "node", rules[i].node, &node_names);
        warn_if_unmatched(build, &rules[i], "material", rules[i].material, &material_names);
    }
    return precedence;
}

/* Of two matches of one rule, the first in the list is the nearer, and stands. */
static void apply_matches(const sp_precedence *precedence, const sp_rule_match *match,
                          const char *material, sp_resolved_rules *resolved)
{
    for (; match; match = match->next) {
        const sp_rule *rule = &precedence->rules[match->rule];
        if (rule->material && !(material && sp_glob_matches(rule->material, material)))
            continue;
        for (size_t p = 0; p < SP_RULE_PROPERTY_COUNT; p++) {
            sp_decision *decision = &resolved->of[p];
            if (rule->values[p].given &&
                (decision->cause != SP_BY_RULE || decision->which < match->rule))
                *decision = (sp_decision){rule->values[p], SP_BY_RULE, match->rule,
                                          rule->material ? SP_NONE : match->node};
        }
    }
}

/* Being a trigger turns these off, unless something as strong has decided them. */
static void make_intangible(sp_resolved_rules *resolved)
{
    static const sp_rule_property properties[] = {SP_RULE_DRAW, SP_RULE_COLLIDE, SP_RULE_SHADOW,
                                                  SP_RULE_OCCLUDE};
    const sp_decision trigger = resolved->of[SP_RULE_TRIGGER];
    for (size_t i = 0; i < SP_LENGTH(properties); i++) {
        sp_decision *decision = &resolved->of[properties[i]];
        bool stands = decision->cause != trigger.cause ? decision->cause > trigger.cause
                      : trigger.cause == SP_BY_RULE    ? decision->which >= trigger.which
                                                       : decision->node >= trigger.node;
        if (!stands) {
            *decision = trigger;
            decision->value.flag = false;
        }
    }
}

/* One that the user has made a trigger, or has asked to draw, is left as any other node. */
static void hide_proxy(sp_proxy_kind kind, uint32_t node, sp_resolved_rules *resolved)
{
    if (kind == SP_PROXY_NONE || resolved->of[SP_RULE_DRAW].cause != SP_BY_DEFAULT)
        return;
    const sp_decision off = {{.given = true, .flag = false}, SP_BY_PROXY, kind, node};
    resolved->of[SP_RULE_DRAW] = off;
    if (kind == SP_PROXY_OTHER && resolved->of[SP_RULE_COLLIDE].cause == SP_BY_DEFAULT)
        resolved->of[SP_RULE_COLLIDE] = off;
}

sp_resolved_rules sp_precedence_resolve(const sp_precedence *precedence, uint32_t node,
                                        uint32_t material)
{
    sp_resolved_rules resolved = *precedence->node_marks[node];
    if (material == SP_NONE) {
        apply_matches(precedence, precedence->node_matches[node], NULL, &resolved);
        return resolved;
    }
    const sp_source_material *record = &precedence->source->materials.items[material];
    for (size_t p = 0; p < SP_RULE_PROPERTY_COUNT; p++)
        if (precedence->material_marks[material]->of[p].cause > resolved.of[p].cause)
            resolved.of[p] = precedence->material_marks[material]->of[p];
    apply_matches(precedence, precedence->node_matches[node], record->name, &resolved);
    apply_matches(precedence, precedence->material_matches[material], record->name, &resolved);

    if (resolved.of[SP_RULE_TRIGGER].value.flag)
        make_intangible(&resolved);
    hide_proxy(precedence->proxies[node], node, &resolved);
    if (resolved.of[SP_RULE_SHADOW].cause == SP_BY_DEFAULT)
        resolved.of[SP_RULE_SHADOW].value.flag = resolved.of[SP_RULE_DRAW].value.flag;
    if (resolved.of[SP_RULE_TWO_SIDED].cause == SP_BY_DEFAULT)
        resolved.of[SP_RULE_TWO_SIDED].value.flag =
            record->record.flags & SP_DISK_MATERIAL_TWO_SIDED;
    return resolved;
}
