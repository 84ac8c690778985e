/* Lamps for an interior that has none, and that the default daylight cannot enter. */
#ifndef SP_LIGHT_DEFAULT_LAMPS_H
#define SP_LIGHT_DEFAULT_LAMPS_H

#include "tools/common/model/source.h"

/* Adds them to `source` with a note, if most of it would otherwise be black, and returns whether it
 * did. The rules must have been applied. */
bool sp_add_default_lamps(sp_build *build, sp_source *source);

#endif
