/* Small solids whose faces all point inwards, as mirroring a part often leaves them. */
#ifndef SP_IMPORT_INSIDE_OUT_H
#define SP_IMPORT_INSIDE_OUT_H

#include "tools/common/geometry/source_survey.h"

/* Turns such solids in one part's mesh the right way out, and returns how many. `mesh` is that of
 * the part. */
uint32_t sp_turn_right_side_out(sp_arena *scratch, const sp_survey *survey, uint32_t part,
                                sp_source_mesh *mesh);

#endif
