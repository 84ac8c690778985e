/* The stage that decides what each part of the scene is for: drawn, solid, a door, and so on. */
#ifndef SP_RULES_RULES_H
#define SP_RULES_RULES_H

#include "tools/common/settings/settings.h"

/* Sets every node's `rules`, its lamps, its parts and their materials from name tags, custom
 * properties and `rules`. It may add materials and meshes. */
void sp_rules_apply(sp_build *build, const sp_rule *rules, size_t rule_count, sp_source *source);

/* Says what that would decide about the nodes that `glob` matches, and why. */
sp_result sp_rules_explain(sp_build *build, const sp_rule *rules, size_t rule_count,
                           const sp_source *source, const char *glob, const char **explanation);

#endif
