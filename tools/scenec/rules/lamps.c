/* A property that nothing gave leaves the lamp as its model has it. One that does not suit the
 * lamp's type is passed over, since one rule may reach lamps of every type. */
#include "tools/scenec/rules/lamps.h"

#include "runtime/core/base/vec.h"

static bool is_given(const sp_resolved_rules *resolved, sp_rule_property property)
{
    return resolved->of[property].cause != SP_BY_DEFAULT;
}

static float given_or(const sp_resolved_rules *resolved, sp_rule_property property, float own)
{
    return is_given(resolved, property) ? (float)resolved->of[property].value.number : own;
}

/* Keeps the colour's largest part 1. */
static void override_strength(const sp_resolved_rules *resolved, sp_disk_light *lamp)
{
    sp_rule_property unit = lamp->type == SP_DISK_LIGHT_SUN ? SP_RULE_LUX : SP_RULE_CANDELA;
    double strength =
        given_or(resolved, unit, lamp->intensity) * resolved->of[SP_RULE_LIGHT_SCALE].value.number;
    if (is_given(resolved, SP_RULE_LIGHT_COLOR)) {
        const double *color = resolved->of[SP_RULE_LIGHT_COLOR].value.color;
        double largest = fmax(color[0], fmax(color[1], color[2]));
        for (int i = 0; i < 3; i++)
            lamp->color[i] = largest > 0 ? (float)(color[i] / largest) : 1;
        strength *= largest;
    }
    lamp->intensity = (float)fmin(strength, FLT_MAX);
}

static void override_shape(const sp_resolved_rules *resolved, sp_disk_light *lamp)
{
    lamp->radius = given_or(resolved, SP_RULE_LIGHT_RADIUS, lamp->radius);
    if (lamp->type == SP_DISK_LIGHT_SPOT) {
        lamp->outer = given_or(resolved, SP_RULE_LIGHT_OUTER, lamp->outer);
        lamp->inner = sp_min(given_or(resolved, SP_RULE_LIGHT_INNER, lamp->inner), lamp->outer);
    }
    if (lamp->type == SP_DISK_LIGHT_AREA && is_given(resolved, SP_RULE_LIGHT_SIZE))
        for (int i = 0; i < 2; i++)
            lamp->size[i] = (float)resolved->of[SP_RULE_LIGHT_SIZE].value.pair[i];
}

void sp_override_lamps(const sp_precedence *precedence, sp_source *source)
{
    for (size_t i = 0; i < source->lights.count; i++) {
        sp_source_light *lamp = &source->lights.items[i];
        if (lamp->record.node == SP_NONE)
            continue;
        sp_resolved_rules resolved = sp_precedence_resolve(precedence, lamp->record.node, SP_NONE);
        lamp->group = resolved.of[SP_RULE_LIGHT_GROUP].value.text;
        lamp->record.bake = (uint16_t)resolved.of[SP_RULE_BAKE].value.integer;
        override_strength(&resolved, &lamp->record);
        override_shape(&resolved, &lamp->record);
    }
}
