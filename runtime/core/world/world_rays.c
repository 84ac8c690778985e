/* Rays through a world. */
#include "runtime/core/collide/ray.h"
#include "runtime/core/world/world_scope.h"

/* Leaves the query's closest or any hit in it. */
static sp_status cast_in_world(sp_world_scope *scope, const sp_ray *ray, bool any,
                               sp_ray_query *query)
{
    if (!sp_ray_query_begin(query, NULL, ray, scope->given, any))
        return isnan(ray->max_distance) ? SP_ERR_MAX_DISTANCE : SP_ERR_RAY;
    if (!(ray->max_distance > 0))
        return SP_ERR_MAX_DISTANCE;
    query->traversal.scope = &scope->scope;
    return sp_traverse_scene(&query->traversal);
}

sp_status sp_world_raycast(const sp_world *world, const sp_ray *ray,
                           const sp_query_options *options, sp_hit *hit)
{
    sp_query_options room;
    const sp_query_options *lone = sp_world_lone_options(world, options, &room);
    if (lone && ray->max_distance > 0 &&
        sp_raycast(world->entries[world->lone].pack, ray, lone, hit) == SP_OK) {
        sp_world_name_lone(world, hit);
        return SP_OK;
    }
    sp_world_scope scope;
    sp_ray_query query;
    sp_status status = sp_world_scope_begin(&scope, world, options, &sp_search_along_path);
    if (status == SP_OK)
        status = cast_in_world(&scope, ray, false, &query);
    if (status != SP_OK || query.found.triangle == SP_NONE) {
        *hit = sp_hit_none();
        hit->placement = scope.culprit;
        return status;
    }
    sp_world_scope_revisit(&scope, &query.traversal, query.found_placement, query.found.instance);
    query.found.inverse = query.traversal.frame.inverse;
    sp_ray_query_describe(&query, hit);
    return SP_OK;
}

sp_status sp_world_raycast_any(const sp_world *world, const sp_ray *ray,
                               const sp_query_options *options, bool *blocked)
{
    sp_query_options room;
    const sp_query_options *lone = sp_world_lone_options(world, options, &room);
    if (lone && ray->max_distance > 0 &&
        sp_raycast_any(world->entries[world->lone].pack, ray, lone, blocked) == SP_OK)
        return SP_OK;
    sp_world_scope scope;
    sp_ray_query query;
    sp_status status = sp_world_scope_begin(&scope, world, options, &sp_search_along_path);
    if (status == SP_OK)
        status = cast_in_world(&scope, ray, true, &query);
    *blocked = status == SP_OK && query.found.triangle != SP_NONE;
    return status;
}

sp_status sp_world_raycast_all(const sp_world *world, const sp_ray *ray,
                               const sp_query_options *options, sp_hit *hits, uint32_t capacity,
                               uint32_t *count)
{
    *count = 0;
    sp_world_scope scope;
    sp_status status = sp_world_scope_begin(&scope, world, options, &sp_search_along_path);
    if (status != SP_OK)
        return status;
    if (!(ray->max_distance > 0))
        return SP_ERR_MAX_DISTANCE;
    status = sp_raycast_all_in(NULL, &scope.scope, ray, options, hits, capacity, count);
    return status == SP_ERR_ARGUMENT ? SP_ERR_RAY : status;
}

/* ---- Batches ---- */

/* False if the rays must be cast one by one. */
static bool batch_on_lone_pack(const sp_world *world, const sp_ray *rays, uint32_t count,
                               const sp_query_options *options, sp_hit *hits, bool *blocked)
{
    sp_query_options room;
    options = sp_world_lone_options(world, options, &room);
    for (uint32_t i = 0; i < count && options; i++)
        if (!(rays[i].max_distance > 0))
            return false;
    if (!options)
        return false;
    const sp_pack *pack = world->entries[world->lone].pack;
    if (!hits)
        return sp_raycast_any_batch(pack, rays, count, options, blocked) == SP_OK;
    if (sp_raycast_batch(pack, rays, count, options, hits) != SP_OK)
        return false;
    for (uint32_t i = 0; i < count; i++)
        sp_world_name_lone(world, &hits[i]);
    return true;
}

static sp_status batch_in_world(const sp_world *world, const sp_ray *rays, uint32_t count,
                                const sp_query_options *options, sp_hit *hits, bool *blocked)
{
    if (batch_on_lone_pack(world, rays, count, options, hits, blocked))
        return SP_OK;
    sp_status first_failure = SP_OK;
    for (uint32_t i = 0; i < count; i++) {
        sp_status status = hits ? sp_world_raycast(world, &rays[i], options, &hits[i])
                                : sp_world_raycast_any(world, &rays[i], options, &blocked[i]);
        first_failure = first_failure == SP_OK ? status : first_failure;
    }
    return first_failure;
}

sp_status sp_world_raycast_batch(const sp_world *world, const sp_ray *rays, uint32_t count,
                                 const sp_query_options *options, sp_hit *hits)
{
    return batch_in_world(world, rays, count, options, hits, NULL);
}

sp_status sp_world_raycast_any_batch(const sp_world *world, const sp_ray *rays, uint32_t count,
                                     const sp_query_options *options, bool *blocked)
{
    return batch_in_world(world, rays, count, options, NULL, blocked);
}
