/* Characters and sensors in a world. */
#include "runtime/core/collide/character.h"
#include "runtime/core/collide/sensor.h"
#include "runtime/core/world/world_scope.h"

static sp_status sweep_in_world(const void *world, const sp_shape *shape, sp_vec3 move,
                                const sp_query_options *options, sp_contact *contact)
{
    return sp_world_sweep(world, shape, move, options, contact);
}

static sp_status raycast_in_world(const void *world, const sp_ray *ray,
                                  const sp_query_options *options, sp_hit *hit)
{
    return sp_world_raycast(world, ray, options, hit);
}

static bool find_body_in_world(const void *world, const sp_query_options *options,
                               const sp_hit *hit, sp_body *body)
{
    (void)options;
    const sp_world_entry *entry = sp_world_look_up(world, hit->placement);
    if (!entry || !entry->pack ||
        !sp_pack_find_body(entry->pack, entry->state, hit->instance, body))
        return false;
    body->transform = sp_transform_multiply(&entry->to_world, &body->transform);
    body->is_mover |= entry->has_moved;
    return true;
}

static sp_surroundings world_surroundings(const sp_world *world)
{
    return (sp_surroundings){world,          sweep_in_world, raycast_in_world, find_body_in_world,
                             SP_ERR_OPTIONS, SP_ERR_SHAPE};
}

sp_status sp_world_character_tick(const sp_world *world, sp_character *character, sp_vec3 velocity,
                                  float seconds, const sp_character_options *options,
                                  sp_character_report *report)
{
    const sp_surroundings around = world_surroundings(world);
    return sp_character_tick_in(&around, character, velocity, seconds, options, true, report);
}

sp_status sp_world_character_fits(const sp_world *world, sp_vec3 position,
                                  const sp_character_options *options, bool *fits)
{
    const sp_surroundings around = world_surroundings(world);
    return sp_character_fits_in(&around, position, options, fits);
}

sp_status sp_world_sensor_update(const sp_world *world, sp_sensor *sensor, const sp_shape *shape,
                                 sp_vec3 move, const sp_query_options *options)
{
    sp_world_scope scope;
    sp_sensing sensing;
    sp_status status = sp_world_scope_begin(&scope, world, options, NULL);
    if (status != SP_OK || !sp_sensor_is_sound(sensor))
        return status != SP_OK ? status : SP_ERR_MEMORY;
    if (!sp_sensing_begin(&sensing, sensor, shape, move))
        return SP_ERR_SHAPE;

    const uint32_t mask = SP_WORLD_ANY | SP_TRAIT_TRIGGER;
    for (uint32_t cursor = SP_NONE; status == SP_OK;) {
        uint32_t index = sp_rtree_next(&world->tree, sensing.bounds, mask, &cursor);
        if (index == SP_NONE)
            break;
        if (!sp_world_scope_select(&scope, index))
            continue;
        const sp_world_entry *entry = scope.entry;
        const sp_trigger_source source = {
            .pack = entry->pack,
            .options = &scope.options,
            .to_world = &entry->to_world,
            .to_pack = &entry->to_pack,
            .first_node = entry->first_node,
            .end_node = sp_world_entry_is_whole(entry) ? SP_NONE : entry->end_node,
            .placement = sp_world_id(world, index)};
        status = entry->pack ? sp_sensing_visit(&sensing, &source) : SP_ERR_NOT_LOADED;
    }
    return sp_sensing_end(&sensing, status);
}
