/* Weighs name tags, custom properties and rules against one another. */
#ifndef SP_RULES_PRECEDENCE_H
#define SP_RULES_PRECEDENCE_H

#include "tools/common/settings/settings.h"

/* From the weakest. */
typedef enum sp_cause {
    SP_BY_DEFAULT,
    SP_BY_PROXY,
    SP_BY_TAG,
    SP_BY_PROPERTY,
    SP_BY_RULE
} sp_cause;

typedef struct sp_decision {
    sp_rule_value value;
    sp_cause cause;
    uint32_t which; /* the sp_tag, or the index of the rule */
    uint32_t node;  /* the one that was tagged, marked or matched; SP_NONE for the material */
} sp_decision;

typedef struct sp_resolved_rules {
    sp_decision of[SP_RULE_PROPERTY_COUNT];
} sp_resolved_rules;

/* Whether a property says nothing about triangles. */
static inline bool sp_rule_is_for_lamps(size_t property)
{
    return property >= SP_RULE_BAKE && property <= SP_RULE_LIGHT_SIZE;
}

/* A rule whose glob matches a node, in a list that goes on through the node's ancestors. */
typedef struct sp_rule_match {
    uint32_t rule, node;
    const struct sp_rule_match *next;
} sp_rule_match;

typedef struct sp_precedence {
    const sp_source *source;
    const sp_rule *rules;
    size_t rule_count;
    const sp_resolved_rules **node_marks; /* from tags and properties, its ancestors' too */
    const sp_resolved_rules **material_marks;
    const sp_rule_match **node_matches;
    const sp_rule_match **material_matches; /* of rules that name no node */
    const bool *has_lamps;                  /* for each node: on it, or under it */
    const uint8_t *proxies;                 /* for each node, an sp_proxy_kind */
} sp_precedence;

/* Works in build->scratch. Warns of properties with bad values and rules that match nothing. */
sp_precedence sp_precedence_prepare(sp_build *build, const sp_rule *rules, size_t rule_count,
                                    const sp_source *source);

/* About a node's triangles of one material, or with SP_NONE about the node itself. */
sp_resolved_rules sp_precedence_resolve(const sp_precedence *precedence, uint32_t node,
                                        uint32_t material);

#endif
