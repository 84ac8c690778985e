/* Turns over the faces of a scene that could only be seen from behind. */
#ifndef SP_IMPORT_TURNING_H
#define SP_IMPORT_TURNING_H

#include "tools/common/base/build.h"
#include "tools/common/geometry/source_survey.h"

/* `may_turn` has a flag for each mesh, and so has the result, which is in build->scratch and says
 * whether any of its faces were turned. Leaves a note if any were. */
const bool *sp_turn_meshes(sp_build *build, const sp_survey *survey, const bool *may_turn,
                           sp_source *scene);

#endif
