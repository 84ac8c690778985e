/* Overriding a model's lamps as the rules ask. */
#ifndef SP_RULES_LAMPS_H
#define SP_RULES_LAMPS_H

#include "tools/scenec/rules/precedence.h"

/* Gives each lamp on a node what that node's rules say about lamps. `precedence` must be of
 * `source`. */
void sp_override_lamps(const sp_precedence *precedence, sp_source *source);

#endif
