/* The scene graph as the pack will have it: without skipped nodes, with a node over each set of
 * authored levels, in depth-first order, and placed about the pack's origin. */
#ifndef SP_MESH_SCENE_GRAPH_H
#define SP_MESH_SCENE_GRAPH_H

#include "tools/common/base/intern.h"
#include "tools/common/model/model.h"
#include "tools/common/model/source.h"

typedef struct sp_graph_node {
    const sp_source_node *source; /* its `parent` is not this graph's */
    sp_matrix local;
    sp_matrix world;
    uint32_t parent;
    uint32_t end;
    uint32_t instance; /* SP_NONE until its geometry is placed */
    uint32_t door;     /* as in sp_disk_instance, like the next two */
    uint32_t lod_group;
    uint32_t lod_level;
    bool is_lod_group;
    bool movable;
    bool may_leave; /* it can be elsewhere or absent even while every door is closed */
    bool off;       /* under a switch's child other than the first */
} sp_graph_node;

typedef struct sp_graph {
    sp_graph_node *nodes;
    uint32_t node_count;
    uint32_t *node_of_source; /* SP_NONE for a node that was left out */
    double origin[3];
} sp_graph;

/* Allocates from build->scratch. Fails if something lies too far out for floats. */
sp_result sp_graph_build(sp_build *build, const sp_source *source, sp_graph *graph);

/* Adds the nodes, their properties and name index, the lights and the cameras. */
void sp_graph_store(sp_build *build, const sp_source *source, const sp_graph *graph,
                    sp_interned *strings, sp_model *model);

static inline sp_transform sp_matrix_round(const sp_matrix *matrix)
{
    sp_transform rounded;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            rounded.m[row][column] = (float)matrix->m[row][column];
    return rounded;
}

/* `w` is 1 for a point and 0 for a direction. */
static inline void sp_matrix_apply(const sp_matrix *matrix, const double in[3], double w,
                                   double out[3])
{
    for (int row = 0; row < 3; row++) {
        const double *m = matrix->m[row];
        out[row] = m[0] * in[0] + m[1] * in[1] + m[2] * in[2] + m[3] * w;
    }
}

#endif
