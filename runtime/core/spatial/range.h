/* What ranges share with mesh pairs and with worlds. Not part of the public API. */
#ifndef SP_CORE_RANGE_H
#define SP_CORE_RANGE_H

#include "runtime/core/collide/query.h"

typedef enum sp_range_kind { SP_RANGE_POINT, SP_RANGE_SPHERE, SP_RANGE_BOX } sp_range_kind;

typedef struct sp_range {
    sp_range_kind kind;
    sp_box box; /* that holds it */
    sp_vec3 center;
    float radius;
} sp_range;

/* Whether the range lists a triangle. */
bool sp_range_takes(const sp_range *range, const sp_vec3 corners[3]);

/* Visits the terrain's triangles near `box`, if there is a terrain and `options` admit it. */
sp_status sp_range_terrain(const sp_pack *pack, const sp_query_options *options, sp_box box,
                           sp_face_visitor *visit, void *context);

#endif
