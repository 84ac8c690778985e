/* The doors that stop light. The baker's rays pass through them, and ask afterwards which they met.
 */
#ifndef SP_LIGHT_DOORS_H
#define SP_LIGHT_DOORS_H

#include "tools/common/geometry/box_tree.h"
#include "tools/common/geometry/surfaces.h"
#include "tools/scenec/light/door_set.h"

typedef struct sp_doors {
    const sp_surfaces *surfaces;
    SP_LIST(sp_disk_light_door) list;
    uint32_t *of_instances; /* for each instance, its door's index or SP_NONE */
    sp_box_tree tree;       /* around the doors' triangles */
} sp_doors;

/* The list is allocated from `lasting`, and the rest from `arena`. */
sp_doors sp_doors_find(sp_arena *lasting, sp_arena *arena, const sp_surfaces *surfaces);

/* Where a ray first meets a closed door. */
typedef struct sp_door_hit {
    uint32_t door; /* or SP_NONE */
    float distance;
    sp_vec3 albedo;
} sp_door_hit;

/* Adds to `crossed` the doors that would stop `ray` if they were closed. */
sp_door_hit sp_doors_cross(const sp_doors *doors, const sp_ray *ray, sp_door_set *crossed);

static inline sp_vec3 sp_door_normal(const sp_disk_light_door *door)
{
    return sp_v3_normalize(
        sp_v3_cross(sp_v3_load(door->half_axes[0]), sp_v3_load(door->half_axes[1])));
}

#endif
