/* Which placement's light applies where, and that light in the world's space. */
#include "runtime/core/world/world.h"

/* Metres: a surface's light is taken this far in front of it, clear of whatever it lies on. */
#define SURFACE_CLEARANCE 0.01f

bool sp_world_is_level(const sp_world *world, sp_placement_id id)
{
    return sp_world_look_up(world, id) && (world->records[id.index].mask & SP_WORLD_LIGHTS);
}

sp_placement_id sp_world_level_at(const sp_world *world, sp_vec3 point)
{
    uint32_t best = SP_NONE;
    float nearest = INFINITY;
    float smallest = INFINITY;
    for (uint32_t cursor = SP_NONE;;) {
        sp_box reach = sp_box_grow((sp_box){point, point}, nearest);
        uint32_t index = sp_rtree_next(&world->tree, reach, SP_WORLD_LIGHTS, &cursor);
        if (index == SP_NONE)
            break;
        sp_box bounds = sp_rtree_item_box(&world->tree, index);
        float distance = sp_box_distance(bounds, point);
        float size = sp_v3_length(sp_box_extent(bounds));
        bool is_smaller = size < smallest || (size == smallest && index < best);
        if (distance < nearest || (distance == nearest && is_smaller)) {
            best = index;
            nearest = distance;
            smallest = size;
        }
    }
    if (best != SP_NONE)
        return sp_world_id(world, best);
    for (sp_placement_id id = {0}; sp_world_next(world, &id);)
        if (world->entries[id.index].pack)
            return id;
    return (sp_placement_id){0};
}

/* One colour's terms are a constant, a vector and a symmetric matrix without a trace, and those
 * turn as vectors and matrices do. `axes` are where the pack's have gone. */
static void turn_harmonics(sp_harmonics *light, const sp_vec3 axes[3])
{
    float(*terms)[3] = light->terms;
    for (int k = 0; k < 3; k++) {
        const float form[3][3] = {{terms[7][k] - terms[8][k], terms[4][k] / 2, terms[6][k] / 2},
                                  {terms[4][k] / 2, 2 * terms[8][k], terms[5][k] / 2},
                                  {terms[6][k] / 2, terms[5][k] / 2, -terms[7][k] - terms[8][k]}};
        sp_vec3 linear = {0};
        sp_vec3 rows[3] = {{0}};
        for (int a = 0; a < 3; a++) {
            linear = sp_v3_add_scaled(linear, axes[a], terms[1 + a][k]);
            for (int b = 0; b < 3; b++)
                for (int row = 0; row < 3; row++)
                    rows[row] =
                        sp_v3_add_scaled(rows[row], axes[b], form[a][b] * sp_v3_axis(axes[a], row));
        }
        const float turned[8] = {linear.x,
                                 linear.y,
                                 linear.z,
                                 2 * rows[0].y,
                                 2 * rows[1].z,
                                 2 * rows[2].x,
                                 (rows[0].x - rows[2].z) / 2,
                                 rows[1].y / 2};
        for (int i = 0; i < 8; i++)
            terms[1 + i][k] = turned[i];
    }
}

sp_status sp_world_light_at_point(const sp_world *world, sp_vec3 point, sp_harmonics *light)
{
    *light = (sp_harmonics){0};
    if (!sp_v3_finite(point))
        return SP_ERR_SHAPE;
    const sp_world_entry *entry = sp_world_look_up(world, sp_world_level_at(world, point));
    if (!entry)
        return SP_OK;
    sp_status status =
        sp_light_at_point(entry->pack, sp_transform_point(&entry->to_pack, point), SP_NONE, light);
    sp_vec3 axes[3];
    for (int axis = 0; axis < 3; axis++)
        axes[axis] = sp_v3_normalize(sp_transform_column(&entry->to_world, axis));
    if (!entry->is_identity)
        turn_harmonics(light, axes);
    return status == SP_ERR_ARGUMENT ? SP_ERR_SHAPE : status;
}

sp_status sp_world_light_on_surface(const sp_world *world, const sp_hit *hit, float irradiance[3])
{
    sp_v3_store(irradiance, sp_v3_splat(0));
    const sp_world_entry *entry = sp_world_look_up(world, hit->placement);
    if (!entry || !entry->pack || hit->triangle == SP_NONE)
        return SP_ERR_PLACEMENT;
    sp_lightmap lightmap;
    bool is_baked = sp_probe_count(entry->pack) || sp_lightmap_get(entry->pack, &lightmap) == SP_OK;
    if (is_baked && sp_placement_has_own_light(&world->records[hit->placement.index].placement)) {
        sp_hit local = *hit;
        local.position = sp_transform_point(&entry->to_pack, hit->position);
        if (!entry->is_identity)
            local.normal = sp_v3_normalize(sp_transform_normal(&entry->to_world, hit->normal));
        sp_status status = sp_light_on_surface(entry->pack, &local, irradiance);
        return status == SP_ERR_ARGUMENT ? SP_ERR_MISSING : status;
    }
    bool back = hit->back && (hit->traits & SP_TRAIT_TWO_SIDED);
    sp_vec3 normal = back ? sp_v3_negate(hit->normal) : hit->normal;
    sp_harmonics light;
    sp_status status = sp_world_light_at_point(
        world, sp_v3_add_scaled(hit->position, normal, SURFACE_CLEARANCE), &light);
    sp_harmonics_irradiance(&light, normal, irradiance);
    return status;
}
