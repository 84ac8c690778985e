/* Distances to a set of triangles, for measuring levels and for lighting an artist's. Queries are
 * quickest when each is near the one before. */
#ifndef SP_LODGEN_PROXIMITY_H
#define SP_LODGEN_PROXIMITY_H

#include "runtime/core/base/vec.h"
#include "tools/common/base/arena.h"

typedef struct sp_proximity_triangle {
    sp_vec3 corners[3];
} sp_proximity_triangle;

#define SP_PROXIMITY_MAX_HEIGHT 16

typedef struct sp_proximity {
    const sp_proximity_triangle *triangles;
    uint32_t count;
    sp_box bounds;
    /* Node n of a row has the boxes of nodes 4n to 4n + 3 of the row before; in row 0, of those
     * leaves. The last row has one node. */
    struct sp_proximity_node *rows[SP_PROXIMITY_MAX_HEIGHT];
    uint32_t height;
    uint32_t *leaves;   /* the triangle in each */
    uint32_t last_leaf; /* where the last query ended */
} sp_proximity;

/* The triangles are not copied. */
sp_proximity sp_proximity_new(const sp_proximity_triangle *triangles, uint32_t count,
                              sp_arena *arena);

/* The larger of `least` and the distance from `point`; `least` if there are no triangles. */
float sp_proximity_max_distance(sp_proximity *surface, sp_vec3 point, float least);

/* The nearest triangle that faces roughly as the unit vector `front` does, or failing that the
 * nearest. There must be one. */
uint32_t sp_proximity_nearest(sp_proximity *surface, sp_vec3 point, sp_vec3 front);

#endif
