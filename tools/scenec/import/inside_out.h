/* Small solids whose faces all point inwards, as mirroring a part often leaves them. */
#ifndef SP_IMPORT_INSIDE_OUT_H
#define SP_IMPORT_INSIDE_OUT_H

#include "tools/scenec/import/winding.h"

/* Marks the triangles of such solids in one part, and returns whether there are any. `winding` is
 * its mesh's. */
bool sp_mark_inside_out(sp_arena *scratch, const sp_survey *survey, uint32_t part,
                        const sp_winding *winding, bool *marks);

#endif
