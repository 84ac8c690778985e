/* What sweeps and overlaps share. Not part of the public API. */
#ifndef SP_CORE_SHAPE_QUERY_H
#define SP_CORE_SHAPE_QUERY_H

#include "runtime/core/collide/shape.h"
#include "runtime/core/collide/traversal.h"

/* A query puts this first in its own state. */
typedef struct sp_shape_query {
    sp_traversal traversal;
    sp_moving_shape body;
    sp_capsule_cull cull;
    uint32_t kind; /* an sp_shape_kind */
    double length; /* of the move */
} sp_shape_query;

/* Fills in the rest of a zeroed query whose traversal has its pack, options and visitor. False if
 * an argument is bad. */
bool sp_shape_query_begin(sp_shape_query *query, const sp_shape *shape, sp_vec3 move);

/* Fills in the rest of a face that has its corners, and tests the shape against it. `triangle` is
 * relative to the shape's centre.
 */
bool sp_shape_query_test(sp_shape_query *query, sp_leaf leaf, uint32_t lane, sp_face *face,
                         sp_dtriangle *triangle, sp_impact *impact);

/* The public form of what that found. */
void sp_shape_query_describe(const sp_shape_query *query, const sp_face *face,
                             const sp_dtriangle *triangle, const sp_impact *impact,
                             sp_contact *contact);

#endif
