/* Turns resolved rules into the flags of nodes and parts. */
#include "tools/scenec/rules/rules.h"

#include "tools/common/base/text.h"
#include "tools/scenec/rules/glob.h"
#include "tools/scenec/rules/lamps.h"
#include "tools/scenec/rules/overrides.h"
#include "tools/scenec/rules/trigger_boxes.h"

static bool is(const sp_resolved_rules *resolved, sp_rule_property property)
{
    return resolved->of[property].value.flag;
}

static uint32_t traits_of(const sp_resolved_rules *resolved)
{
    uint32_t flags = (is(resolved, SP_RULE_DRAW) ? SP_DISK_TRAIT_DRAW : 0) |
                     (is(resolved, SP_RULE_COLLIDE) ? SP_DISK_TRAIT_COLLIDE : 0) |
                     (is(resolved, SP_RULE_SHADOW) ? SP_DISK_TRAIT_SHADOW : 0) |
                     (is(resolved, SP_RULE_TRIGGER) ? SP_DISK_TRAIT_TRIGGER : 0);
    if (flags == 0 || is(resolved, SP_RULE_SKIP))
        return 0;
    flags |= is(resolved, SP_RULE_TWO_SIDED) ? SP_DISK_TRAIT_TWO_SIDED : 0;
    flags |= is(resolved, SP_RULE_SKY) ? SP_DISK_TRAIT_SKY : 0;
    if (!is(resolved, SP_RULE_DRAW))
        return flags;
    flags |= is(resolved, SP_RULE_REFLECTS) ? 0 : SP_DISK_TRAIT_NO_REFLECTIONS;
    flags |= is(resolved, SP_RULE_REFLECTED) ? 0 : SP_DISK_TRAIT_NOT_REFLECTED;
    bool lightmap = resolved->of[SP_RULE_LIGHTING].value.integer == SP_LIGHTING_LIGHTMAP;
    return flags | (is(resolved, SP_RULE_OCCLUDE) ? SP_DISK_TRAIT_OCCLUDE : 0) |
           (is(resolved, SP_RULE_LOD) ? SP_DISK_TRAIT_SIMPLIFY : 0) |
           (lightmap ? SP_DISK_TRAIT_LIGHTMAP : 0);
}

/* Sets a node's parts, and returns the resolved rules of the whole node. Triangles cannot move
 * apart from their node, so what a material decides about movement goes for all of it. */
static sp_resolved_rules decide_parts(const sp_precedence *precedence, uint32_t index,
                                      sp_source_node *node)
{
    static const sp_rule_property whole[] = {SP_RULE_DYNAMIC, SP_RULE_DOOR, SP_RULE_BILLBOARD};
    sp_resolved_rules of_node = sp_precedence_resolve(precedence, index, SP_NONE);
    for (uint32_t i = 0; i < node->part_count; i++) {
        sp_source_part *part = &node->parts[i];
        sp_resolved_rules resolved = sp_precedence_resolve(
            precedence, index, precedence->source->meshes.items[part->mesh].material);
        part->flags = traits_of(&resolved);
        part->layers = resolved.of[SP_RULE_LAYERS].value.integer;
        part->lightmap_scale = (float)resolved.of[SP_RULE_LIGHTMAP_SCALE].value.number;
        if (resolved.of[SP_RULE_SURFACE].cause != SP_BY_DEFAULT) /* terrain brings its own */
            part->surface = resolved.of[SP_RULE_SURFACE].value.text;
        if (part->flags)
            of_node.of[SP_RULE_SKIP].value.flag = false;
        for (size_t w = 0; part->flags && w < SP_LENGTH(whole); w++) {
            if (resolved.of[whole[w]].cause != SP_BY_DEFAULT &&
                resolved.of[whole[w]].node == SP_NONE) {
                of_node.of[whole[w]] = resolved.of[whole[w]];
                of_node.of[whole[w]].node = index;
            }
        }
    }
    return of_node;
}

/* What a node passes down. "Door*" may match a group of doors, a door, and that door's handle: a
 * match is part of the door above it if that one has triangles of its own, and otherwise a door. */
typedef struct lineage {
    bool dynamic, in_solid_door, in_solid_billboard;
} lineage;

static void apply_to_node(const sp_precedence *precedence, uint32_t index, sp_source_node *node,
                          lineage *line)
{
    sp_resolved_rules resolved = decide_parts(precedence, index, node);
    sp_tags tags = sp_name_tags(node->name);
    const sp_decision *door = &resolved.of[SP_RULE_DOOR];
    const sp_decision *billboard = &resolved.of[SP_RULE_BILLBOARD];
    bool starts_billboard = billboard->node == index && !line->in_solid_billboard;
    node->rules = (sp_node_rules){
        .skip = is(&resolved, SP_RULE_SKIP),
        .dynamic = is(&resolved, SP_RULE_DYNAMIC) || line->dynamic,
        .door = door->value.flag && door->node == index && !line->in_solid_door,
        .is_switch = is(&resolved, SP_RULE_SWITCH) && resolved.of[SP_RULE_SWITCH].node == index,
        .billboard = starts_billboard ? (sp_billboard)billboard->value.integer : SP_BILLBOARD_OFF,
        .convex = tags.has[SP_TAG_UCX],
        .reflection_probe = is(&resolved, SP_RULE_REFLECTION_PROBE) &&
                            resolved.of[SP_RULE_REFLECTION_PROBE].node == index,
        .has_lod_level = tags.has[SP_TAG_LOD],
        .lod_level = tags.lod_level};
    line->dynamic = node->rules.dynamic;
    line->in_solid_door |= node->rules.door && node->part_count > 0;
    line->in_solid_billboard |= node->rules.billboard != SP_BILLBOARD_OFF && node->part_count > 0;
}

static void note_proxies(sp_build *build, const sp_precedence *precedence)
{
    const sp_source *source = precedence->source;
    sp_names hidden = {0};
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        if (!precedence->proxies[i])
            continue;
        uint32_t material = source->meshes.items[node->parts[0].mesh].material;
        if (sp_precedence_resolve(precedence, i, material).of[SP_RULE_DRAW].cause == SP_BY_PROXY)
            *SP_PUSH(&build->scratch, hidden) = node->name;
    }
    if (hidden.count > 0)
        sp_note(
            build, "proxies",
            "nodes: '%s'%s seems to be for collision, navigation or culling, so it is not drawn; "
            "set \"draw\": true for it in a rule if it should be",
            hidden.items[0],
            hidden.count > 1
                ? sp_arena_format(&build->scratch, " (like %zu more)", hidden.count - 1)
                : "");
}

/* An artist who works on one object often hides the others, and exports them so. */
static void note_hidden(sp_build *build, const sp_precedence *precedence)
{
    const sp_source *source = precedence->source;
    uint32_t count = 0, hidden_count = 0;
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        const sp_source_node *node = &source->nodes.items[i];
        if (node->part_count == 0)
            continue;
        uint32_t material = source->meshes.items[node->parts[0].mesh].material;
        sp_decision draw = sp_precedence_resolve(precedence, i, material).of[SP_RULE_DRAW];
        count++;
        hidden_count += draw.cause == SP_BY_PROPERTY && !draw.value.flag;
    }
    if (2 * hidden_count > count)
        sp_note(build, "hidden",
                "nodes: the model hides %u of its %u object%s; set \"draw\": true in a rule for "
                "any that should be drawn",
                hidden_count, count, count == 1 ? "" : "s");
}

void sp_rules_apply(sp_build *build, const sp_rule *rules, size_t rule_count, sp_source *source)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_precedence precedence = sp_precedence_prepare(build, rules, rule_count, source);
    sp_source_node *nodes = source->nodes.items;
    lineage *lines = SP_NEW(&build->scratch, lineage, source->nodes.count);
    bool *has_children = SP_NEW(&build->scratch, bool, source->nodes.count);
    for (uint32_t i = 0; i < source->nodes.count; i++) {
        if (nodes[i].parent != SP_NONE) {
            lines[i] = lines[nodes[i].parent];
            has_children[nodes[i].parent] = true;
        }
        apply_to_node(&precedence, i, &nodes[i], &lines[i]);
    }
    /* A glob for a switch often matches its states too. */
    for (uint32_t i = 0; i < source->nodes.count; i++)
        nodes[i].rules.is_switch &= has_children[i];
    note_proxies(build, &precedence);
    note_hidden(build, &precedence);
    sp_override_lamps(&precedence, source);
    sp_override_materials(build, &precedence, source);
    sp_add_trigger_boxes(build, &precedence, has_children, source);
    sp_arena_rewind(&build->scratch, mark);
}
