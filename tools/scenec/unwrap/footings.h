/* Footings: the lines along which a thin wall stands on a lightmapped surface that shows on both of
 * its sides. A texel across such a line would belong to two places. */
#ifndef SP_UNWRAP_FOOTINGS_H
#define SP_UNWRAP_FOOTINGS_H

#include "tools/scenec/unwrap/sizing_field.h"

/* A segment in world space, midway between the wall's two faces. */
typedef struct sp_footing {
    sp_vec3 ends[2];
    sp_vec3 normal;  /* of the wall */
    float thickness; /* of the wall; 0 for a single face */
    float slack;     /* a cut this near to the wall's middle is as good as one along it */
    uint32_t group;  /* the smoothing group that it lies on */
} sp_footing;

typedef SP_LIST(sp_footing) sp_footings;

/* Returns a list for each of the scene's instances, in build->scratch. Only those that are
 * cuttable have any. */
sp_footings *sp_footings_find(sp_build *build, const sp_static_scene *scene,
                              const sp_sizing_field *field);

/* Metres within which a float near `box` may have been rounded, with a wide margin. */
static inline float sp_rounding_near(sp_box box)
{
    return 0x1p-20f * sp_v3_largest(sp_v3_max(sp_v3_abs(box.low), sp_v3_abs(box.high)));
}

#endif
