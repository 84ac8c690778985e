/* The pass that applies name tags, custom properties and rules, and lists the light groups. */
#include "tools/common/stage/stage.h"
#include "tools/scenec/rules/light_groups.h"
#include "tools/scenec/rules/rules.h"

static sp_result apply(const sp_stage_call *call)
{
    const sp_settings *settings = call->settings;
    sp_rules_apply(call->build, settings->rules.items, settings->rules.count, call->source);
    return sp_list_light_groups(call->build, &settings->light, call->source);
}

const sp_stage sp_stage_rules = {.name = "rules", .run = apply};
