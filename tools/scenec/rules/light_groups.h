/* Listing the light groups that a scene names. */
#ifndef SP_RULES_LIGHT_GROUPS_H
#define SP_RULES_LIGHT_GROUPS_H

#include "tools/common/settings/settings.h"

/* Fills source->light_groups, once the rules have been applied. Fails if there are too many, or if
 * light.groups or light.hours names a group that has no members. */
sp_result sp_list_light_groups(sp_build *build, const sp_light_settings *settings,
                               sp_source *source);

#endif
