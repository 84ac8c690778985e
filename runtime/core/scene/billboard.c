/* Turns billboards. The turn is rigid, so scale, shear and mirroring are kept. */
#include "runtime/core/scene/billboard.h"

#include "runtime/core/base/vec.h"
#include "runtime/core/scene/state.h"

/* The nearest billboard node at or above the instance, or SP_NONE. */
static uint32_t billboard_above(const sp_pack *pack, const sp_disk_instance *instance)
{
    if (!(instance->flags & SP_DISK_INSTANCE_MOVABLE))
        return SP_NONE;
    const sp_disk_subtree *subtree = SP_AT(pack, SUBTREES, instance->node);
    return subtree && subtree->billboard < SP_COUNT(pack, NODES) ? subtree->billboard : SP_NONE;
}

/* The unit vector nearest to `wanted` at right angles to the unit vector `axis`. */
static sp_vec3 square_to(sp_vec3 axis, sp_vec3 wanted)
{
    sp_vec3 across = sp_v3_normalize(sp_v3_cross(sp_v3_cross(axis, wanted), axis));
    return sp_v3_dot(across, across) > 0 ? across : sp_v3_perpendicular(axis);
}

bool sp_billboard_turn(const sp_pack *pack, const sp_state *state, const sp_disk_instance *instance,
                       const sp_view *view, sp_transform *transform)
{
    *transform = sp_transform_load(instance->transform);
    uint32_t node = billboard_above(pack, instance);
    if (node == SP_NONE)
        return false;
    sp_transform world = sp_state_world(pack, state, node);
    sp_vec3 pivot = sp_transform_column(&world, 3);
    sp_vec3 old_y = sp_v3_normalize(sp_transform_column(&world, 1));
    sp_vec3 old_z = square_to(old_y, sp_transform_column(&world, 2));
    sp_vec3 old_x = sp_v3_cross(old_y, old_z);

    sp_vec3 z = sp_v3_normalize(sp_v3_sub(view->eye, pivot));
    if (view->orthographic || sp_v3_dot(z, z) == 0)
        z = sp_v3_negate(view->forward);
    sp_vec3 y = old_y;
    if (SP_ARRAY(pack, NODES)[node].flags & SP_DISK_NODE_BILLBOARD_AXIS)
        z = square_to(y, z);
    else
        y = square_to(z, view->up);
    sp_vec3 x = sp_v3_cross(y, z);

    for (int column = 0; column < 4; column++) {
        sp_vec3 origin = column == 3 ? pivot : sp_v3_splat(0);
        sp_vec3 old = sp_v3_sub(sp_transform_column(transform, column), origin);
        sp_vec3 turned = sp_v3_add_scaled(origin, x, sp_v3_dot(old, old_x));
        turned = sp_v3_add_scaled(turned, y, sp_v3_dot(old, old_y));
        turned = sp_v3_add_scaled(turned, z, sp_v3_dot(old, old_z));
        for (int row = 0; row < 3; row++)
            transform->m[row][column] = sp_v3_axis(turned, row);
    }
    return true;
}

sp_box sp_billboard_reach(const sp_pack *pack, const sp_state *state,
                          const sp_disk_instance *instance)
{
    sp_box bounds = sp_box_load(&instance->bounds);
    uint32_t node = billboard_above(pack, instance);
    if (node == SP_NONE)
        return bounds;
    sp_transform world = sp_state_world(pack, state, node);
    sp_vec3 pivot = sp_transform_column(&world, 3);
    sp_vec3 corner = sp_v3_max(sp_v3_sub(bounds.high, pivot), sp_v3_sub(pivot, bounds.low));
    return sp_box_union(bounds, sp_box_grow((sp_box){pivot, pivot}, sp_v3_length(corner)));
}
