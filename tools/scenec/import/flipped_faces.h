/* Faces that were left the wrong way round among their neighbours. Each shows as a hole. */
#ifndef SP_IMPORT_FLIPPED_FACES_H
#define SP_IMPORT_FLIPPED_FACES_H

#include "tools/scenec/import/winding.h"

/* Marks such triangles of one part, and returns whether there are any. `winding` is its mesh's. */
bool sp_mark_flipped_faces(sp_arena *scratch, const sp_survey *survey, uint32_t part,
                           const sp_winding *winding, bool *marks);

#endif
