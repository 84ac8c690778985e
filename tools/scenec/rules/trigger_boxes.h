/* Giving a volume to the empty nodes that are marked as triggers. */
#ifndef SP_RULES_TRIGGER_BOXES_H
#define SP_RULES_TRIGGER_BOXES_H

#include "tools/scenec/rules/precedence.h"

/* Gives the cube from -1 to 1, as Blender draws an empty, to each node that is itself marked as a
 * trigger and has no mesh, lamp, camera or child. It adds a mesh and a material that `precedence`
 * does not know, so nothing may be resolved afterwards. */
void sp_add_trigger_boxes(sp_build *build, const sp_precedence *precedence,
                          const bool *has_children, sp_source *source);

#endif
