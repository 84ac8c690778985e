/* The terrain's part in ranges and mesh pairs. Not part of the public API. */
#ifndef SP_CORE_RANGE_H
#define SP_CORE_RANGE_H

#include "runtime/core/collide/query.h"

/* Visits the terrain's triangles near `box`, if there is a terrain and `options` admit it. */
sp_status sp_range_terrain(const sp_pack *pack, const sp_query_options *options, sp_box box,
                           sp_face_visitor *visit, void *context);

#endif
