/* Keeps the light of a lamp that lies in a ceiling, a wall or a corner. */
#ifndef SP_LIGHT_MOUNT_H
#define SP_LIGHT_MOUNT_H

#include "tools/common/geometry/surfaces.h"

#define SP_MAX_MOUNT_PLANES 3u

/* The faces that pass through a lamp. Each plane lies a little way in front of one, and its normal
 * points to the side that the lamp lights. */
typedef struct sp_mount {
    uint32_t plane_count;
    sp_vec3 normals[SP_MAX_MOUNT_PLANES];
    float heights[SP_MAX_MOUNT_PLANES]; /* metres, from the lamp's position along the normal */
} sp_mount;

sp_mount sp_mount_find(const sp_surfaces *surfaces, const sp_disk_light *lamp);

/* Moves a point of the lamp, given from its position, to the lit side of every plane. */
static inline sp_vec3 sp_mount_clamp(const sp_mount *mount, sp_vec3 offset)
{
    for (uint32_t i = 0; i < mount->plane_count; i++) {
        float below = mount->heights[i] - sp_v3_dot(offset, mount->normals[i]);
        offset = sp_v3_add_scaled(offset, mount->normals[i], sp_max(below, 0));
    }
    return offset;
}

#endif
