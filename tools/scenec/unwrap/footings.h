/* Footings: the lines along which a thin wall stands on a lightmapped surface that shows on both of
 * its sides. A texel across such a line would belong to two places. */
#ifndef SP_UNWRAP_FOOTINGS_H
#define SP_UNWRAP_FOOTINGS_H

#include "tools/scenec/unwrap/scene_index.h"
#include "tools/scenec/unwrap/sizing_field.h"

/* A segment in world space, midway between the wall's two faces. */
typedef struct sp_footing {
    sp_vec3 ends[2];
    sp_vec3 normal;    /* of the wall */
    float thickness;   /* of the wall; 0 for a single face */
    float slack;       /* a cut this near to the wall's middle is as good as one along it */
    float worth;       /* the mean length of its wall's footings, in those of the shortest wall that
                          counts; or more if it may bound a room */
    uint32_t group;    /* the smoothing group that it lies on */
    bool is_own;       /* its wall and its floor are of one instance */
    bool is_underfoot; /* it is another's wall, on level ground of a sole instance */
} sp_footing;

typedef SP_LIST(sp_footing) sp_footings;

/* Drops the least worthy footings until cutting the rest would add few enough triangles. */
void sp_footings_ration(sp_arena *scratch, const sp_static_scene *scene,
                        const sp_sizing_field *field, sp_footings *lists);

/* In square metres: no smaller smoothing group can be a wall or its floor. */
float sp_min_footing_area(const sp_sizing_field *field);

/* Returns a list for each of the scene's instances, in build->scratch. One that is not
 * cuttable has only those underfoot, and if it is the largest of its mesh, its own. */
sp_footings *sp_footings_find(sp_build *build, const sp_scene_index *index,
                              const sp_sizing_field *field);

#endif
