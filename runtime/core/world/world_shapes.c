/* Closest points, sweeps, overlaps, ranges and solids in a world. */
#include "runtime/core/spatial/range.h"
#include "runtime/core/spatial/solid.h"
#include "runtime/core/world/world_scope.h"

/* The options are checked first, so a bad argument that a pack's query finds is its shape. */
static sp_status blame_shape(sp_status status)
{
    return status == SP_ERR_ARGUMENT ? SP_ERR_SHAPE : status;
}

static sp_hit failed_hit(const sp_world_scope *scope)
{
    sp_hit hit = sp_hit_none();
    hit.placement = scope->culprit;
    return hit;
}

sp_status sp_world_closest_point(const sp_world *world, sp_vec3 point, float max_distance,
                                 const sp_query_options *options, sp_hit *hit)
{
    sp_world_scope scope;
    sp_status status = sp_world_scope_begin(&scope, world, options, &sp_search_around_point);
    if (status == SP_OK && !(max_distance > 0))
        status = SP_ERR_MAX_DISTANCE;
    if (status == SP_OK)
        status = sp_closest_point_in(NULL, &scope.scope, point, max_distance, options, hit);
    if (status != SP_OK)
        *hit = failed_hit(&scope);
    return blame_shape(status);
}

sp_status sp_world_sweep(const sp_world *world, const sp_shape *shape, sp_vec3 move,
                         const sp_query_options *options, sp_contact *contact)
{
    sp_query_options room;
    const sp_query_options *lone = sp_world_lone_options(world, options, &room);
    if (lone && sp_sweep(world->entries[world->lone].pack, shape, move, lone, contact) == SP_OK) {
        sp_world_name_lone(world, &contact->hit);
        return SP_OK;
    }
    sp_world_scope scope;
    sp_status status = sp_world_scope_begin(&scope, world, options, &sp_search_along_path);
    if (status == SP_OK)
        status = sp_sweep_in(NULL, &scope.scope, shape, move, options, contact);
    if (status != SP_OK)
        *contact = (sp_contact){.hit = failed_hit(&scope)};
    return blame_shape(status);
}

sp_status sp_world_overlap(const sp_world *world, const sp_shape *shape,
                           const sp_query_options *options, sp_contact *contacts, uint32_t capacity,
                           uint32_t *count)
{
    *count = 0;
    sp_world_scope scope;
    sp_status status = sp_world_scope_begin(&scope, world, options, &sp_search_along_path);
    if (status == SP_OK)
        status = sp_overlap_in(NULL, &scope.scope, shape, options, contacts, capacity, count);
    return blame_shape(status);
}

/* ---- Triangles ---- */

typedef struct world_range {
    sp_world_scope scope;
    sp_range volume;
    sp_triangle *triangles;
    uint32_t capacity, count;
} world_range;

static bool list_face_in_range(void *context, const sp_face *face)
{
    world_range *range = context;
    if (!sp_range_takes(&range->volume, face->corners))
        return true;
    if (range->count < range->capacity)
        range->triangles[range->count] = sp_face_triangle(range->scope.entry->pack, face);
    return ++range->count < UINT32_MAX;
}

static sp_status list_range(const sp_world *world, sp_range volume, const sp_query_options *options,
                            sp_triangle *triangles, uint32_t capacity, uint32_t *count)
{
    world_range range = {.volume = volume, .triangles = triangles, .capacity = capacity};
    sp_status status = sp_world_scope_begin(&range.scope, world, options, &sp_search_along_path);
    if (status == SP_OK && (!sp_v3_finite(volume.center) || !(volume.radius >= 0)))
        status = SP_ERR_SHAPE;
    if (status == SP_OK)
        status =
            sp_traverse_scope(&range.scope.scope, options, volume.box, list_face_in_range, &range);
    *count = range.count;
    return status == SP_OK && *count > capacity ? SP_ERR_FULL : blame_shape(status);
}

/* A point's range takes whatever has bounds that touch its box. */
sp_status sp_world_collect_triangles(const sp_world *world, sp_box box,
                                     const sp_query_options *options, sp_triangle *triangles,
                                     uint32_t capacity, uint32_t *count)
{
    sp_range volume = {.kind = SP_RANGE_POINT, .box = box};
    return list_range(world, volume, options, triangles, capacity, count);
}

sp_status sp_world_range_point(const sp_world *world, sp_vec3 point,
                               const sp_query_options *options, sp_triangle *triangles,
                               uint32_t capacity, uint32_t *count)
{
    sp_range volume = {.kind = SP_RANGE_POINT, .box = {point, point}, .center = point};
    return list_range(world, volume, options, triangles, capacity, count);
}

sp_status sp_world_range_sphere(const sp_world *world, sp_vec3 center, float radius,
                                const sp_query_options *options, sp_triangle *triangles,
                                uint32_t capacity, uint32_t *count)
{
    sp_range volume = {SP_RANGE_SPHERE, sp_box_grow((sp_box){center, center}, radius), center,
                       radius};
    return list_range(world, volume, options, triangles, capacity, count);
}

sp_status sp_world_range_box(const sp_world *world, sp_box box, const sp_query_options *options,
                             sp_triangle *triangles, uint32_t capacity, uint32_t *count)
{
    sp_range volume = {.kind = SP_RANGE_BOX, .box = box};
    return list_range(world, volume, options, triangles, capacity, count);
}

sp_status sp_world_triangle_get(const sp_world *world, sp_placement_id placement, sp_triangle_id id,
                                sp_triangle *triangle)
{
    *triangle = (sp_triangle){.surface = ""};
    const sp_world_entry *entry = sp_world_look_up(world, placement);
    if (!entry || !entry->pack)
        return entry ? SP_ERR_NOT_LOADED : SP_ERR_PLACEMENT;
    sp_status status = sp_triangle_get(entry->pack, entry->state, id, triangle);
    if (status != SP_OK)
        return status == SP_ERR_ARGUMENT ? SP_ERR_MISSING : status;
    sp_vec3 corners[3];
    for (int i = 0; i < 3; i++)
        corners[entry->is_mirrored ? (3 - i) % 3 : i] =
            sp_transform_point(&entry->to_world, triangle->corners[i]);
    memcpy(triangle->corners, corners, sizeof corners);
    triangle->mirrored ^= entry->is_mirrored;
    triangle->placement = placement;
    return SP_OK;
}

/* ---- Solids ---- */

sp_status sp_world_solid_at(const sp_world *world, sp_vec3 point, const sp_query_options *options,
                            sp_placement_id *placement, uint32_t *node)
{
    *placement = (sp_placement_id){0};
    *node = SP_NONE;
    sp_world_scope scope;
    sp_status status = sp_world_scope_begin(&scope, world, options, &sp_search_along_path);
    if (status != SP_OK || !sp_v3_finite(point))
        return status != SP_OK ? status : SP_ERR_SHAPE;

    uint32_t cursor = SP_NONE;
    const sp_box box = {point, point};
    const uint32_t mask = SP_WORLD_ANY | SP_TRAIT_COLLIDE;
    for (uint32_t index; (index = sp_rtree_next(&world->tree, box, mask, &cursor)) != SP_NONE;) {
        if (!sp_world_scope_select(&scope, index))
            continue;
        const sp_world_entry *entry = scope.entry;
        sp_status found = SP_ERR_NOT_LOADED;
        if (entry->pack)
            found =
                sp_solid_among(entry->pack, sp_transform_point(&entry->to_pack, point),
                               &scope.options, entry->first_node,
                               sp_world_entry_is_whole(entry) ? SP_NONE : entry->end_node, node);
        if (found != SP_OK || *node != SP_NONE) {
            *placement = sp_world_id(world, index);
            status = blame_shape(found);
        }
        if (*node != SP_NONE)
            break;
    }
    return status;
}
