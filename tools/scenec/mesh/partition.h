/* Cuts a set of points in two, for chunks and clusters. */
#ifndef SP_MESH_PARTITION_H
#define SP_MESH_PARTITION_H

#include "runtime/core/base/vec.h"
#include "tools/common/base/arena.h"

/* The centre of a triangle or of a group of them. */
typedef struct sp_center {
    float xyz[3];
    uint32_t id;
} sp_center;

typedef struct sp_center_run {
    sp_center *centers;
    size_t count;
} sp_center_run;

typedef SP_LIST(sp_center_run) sp_center_runs;

typedef enum sp_cut {
    SP_CUT_NONE,
    SP_CUT_EVENLY, /* into equal counts */
    SP_CUT_MIDWAY  /* into equal lengths, which tends to fall in a gap */
} sp_cut;

/* Cuts `whole` across its longest side, and then the parts, for as long as `decide` says so. It is
 * never asked about a single centre. Appends the final runs, neighbours next to each other. */
void sp_partition(sp_arena *arena, sp_center_run whole,
                  sp_cut (*decide)(const void *context, sp_center_run run), const void *context,
                  sp_center_runs *runs);

static inline sp_center sp_center_of(sp_box box, uint32_t id)
{
    sp_vec3 center = sp_box_center(box);
    return (sp_center){{center.x, center.y, center.z}, id};
}

#endif
