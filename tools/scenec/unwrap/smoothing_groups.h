/* A mesh's smoothing groups: the surfaces that hang together over gentle edges, such as a wall, a
 * hillside or a statue. They follow the geometry alone, and ignore normals, materials and nodes. */
#ifndef SP_UNWRAP_SMOOTHING_GROUPS_H
#define SP_UNWRAP_SMOOTHING_GROUPS_H

#include "tools/common/base/dedupe.h"
#include "tools/common/geometry/corners.h"

/* In the mesh's own space. */
typedef struct sp_smoothing_group {
    sp_box bounds;
    float area;
} sp_smoothing_group;

typedef struct sp_smoothing_groups {
    sp_smoothing_group *items;
    uint32_t count;
    uint32_t *of_triangle;
    uint8_t *inner_edges; /* for each triangle, bit k is set if its group goes on beyond edge k */
    sp_deduped points;    /* the vertices' distinct positions */
} sp_smoothing_groups;

sp_smoothing_groups sp_smoothing_groups_make(sp_arena *arena, sp_arena *scratch,
                                             const sp_welded_mesh *mesh);

/* The diagonal of a group's box, once it is placed. */
static inline float sp_smoothing_group_size(const sp_smoothing_group *group,
                                            const sp_transform *transform)
{
    return sp_v3_length(sp_transform_vector(transform, sp_box_extent(group->bounds)));
}

#endif
