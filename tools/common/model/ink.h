/* Which materials could be that of a cartoon outline, whose faces look inwards on purpose. */
#ifndef SP_COMMON_INK_H
#define SP_COMMON_INK_H

#include "tools/common/model/source.h"

bool sp_may_be_ink(const char *name, const sp_disk_material *material);

#endif
