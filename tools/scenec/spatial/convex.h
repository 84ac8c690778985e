/* Convex collision stand-ins: the meshes that artists name UCX_Target or UCX_Target_01. */
#ifndef SP_SCENEC_CONVEX_H
#define SP_SCENEC_CONVEX_H

#include "tools/common/model/source.h"

/* Replaces the meshes of each node whose rules say `convex` with the hulls of their connected
 * components, which collide and are not drawn. The node that it is named after stops colliding. */
sp_result sp_convex_replace(sp_build *build, sp_source *source);

#endif
