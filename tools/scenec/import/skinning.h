/* Linear blend skinning, applied once. */
#ifndef SP_IMPORT_SKINNING_H
#define SP_IMPORT_SKINNING_H

#include "tools/common/model/source.h"

/* The sum of a vertex's joint matrices, each times its weight. Zero is empty. */
typedef struct sp_skin_blend {
    sp_matrix matrix;
    double weight;
} sp_skin_blend;

void sp_skin_add_joint(sp_skin_blend *blend, const sp_matrix *joint, double weight);

/* `blends` has one for each vertex. */
void sp_skin_mesh(const sp_skin_blend *blends, sp_source_mesh *mesh);

#endif
