/* Points that stand for everything that wants to reflect. */
#ifndef SP_REFLECTION_DEMAND_H
#define SP_REFLECTION_DEMAND_H

#include "runtime/core/base/vec.h"
#include "tools/scenec/reflection/reflection.h"

typedef struct sp_demand_point {
    sp_vec3 position; /* just off its surface */
    sp_vec3 normal;
} sp_demand_point;

typedef SP_LIST(sp_demand_point) sp_demand;

/* About `count` points that matter equally; none if nothing is glossy. They lie on the glossy
 * surfaces and, if something glossy can move or with `everywhere`, on all floors too. */
sp_demand sp_sample_demand(sp_arena *arena, const sp_pack *pack, bool everywhere, uint32_t count);

/* `point`, moved off its surface by more than rounding or a decal can account for. */
static inline sp_vec3 sp_lift_off(sp_vec3 point, sp_vec3 normal)
{
    const float clearance = 0.004f; /* metres */
    return sp_v3_add_scaled(point, normal, clearance + 0x1p-19f * sp_v3_largest(sp_v3_abs(point)));
}

#endif
