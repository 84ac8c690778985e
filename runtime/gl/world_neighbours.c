/* In a world that has an index, the levels are parts of one place, and cast shadows on each other.
 *
 * Each keeps shadow maps of its own, and its *neighbours* are drawn into them too. They are the
 * other levels that are drawn and that differ from it only in where they stand, as tiles do. */
#include "runtime/gl/world.h"

#include "runtime/core/base/vec.h"

/* In a mover's own diagonals: how far its shadow is followed into another level. */
#define SHADOW_REACH 8.0f

static bool is_only_shifted(const sp_transform *transform)
{
    sp_transform identity = sp_transform_identity();
    for (int axis = 0; axis < 3; axis++)
        if (!sp_v3_equal(sp_transform_column(transform, axis),
                         sp_transform_column(&identity, axis)))
            return false;
    return true;
}

/* A sum of these stands for a set of placements. */
static uint64_t hash_of(const sp_gl_placed *placed)
{
    uint64_t hash = (placed->scene->serial << 32 | placed->id.index) * 0x9E3779B97F4A7C15u;
    return (hash ^ hash >> 32) * 0x9E3779B97F4A7C15u;
}

sp_status sp_gl_list_neighbours(sp_gl_world *world)
{
    bool has_index = false;
    world->neighbour_count = 0;
    world->neighbours_hash = 0;
    for (uint32_t i = 0; i < world->placed_count; i++) {
        sp_gl_placed *placed = &world->placed[i];
        placed->is_neighbour = false;
        has_index |= placed->is_level && sp_tile_count(placed->pack) > 0;
    }
    for (uint32_t i = 0; has_index && i < world->placed_count; i++) {
        sp_gl_placed *placed = &world->placed[i];
        if (!placed->is_level || !(placed->traits & SP_TRAIT_DRAW) ||
            sp_box_is_empty(placed->scene->info.bounds) || !is_only_shifted(&placed->to_world))
            continue;
        if (!SP_GL_RESERVE(world->renderer, world->neighbours, world->neighbour_capacity,
                           world->neighbour_count + 1))
            return SP_ERR_GRAPHICS;
        placed->is_neighbour = true;
        world->neighbours[world->neighbour_count++] = i;
        world->neighbours_hash += hash_of(placed);
    }
    return SP_OK;
}

const sp_gl_placed *sp_gl_next_neighbour(const sp_gl_guests *guests, const sp_gl_shadow_map *map,
                                         const sp_gl_tile *tile, uint32_t *cursor)
{
    const sp_gl_world *world = guests->world;
    const sp_gl_placed *host = world ? &world->placed[guests->host] : NULL;
    while (host && host->is_neighbour && *cursor < world->neighbour_count) {
        const sp_gl_placed *other = &world->placed[world->neighbours[(*cursor)++]];
        sp_box bounds = sp_transform_box(&host->to_pack, other->bounds);
        bool is_between =
            map->is_sun ||
            sp_box_overlaps(bounds, sp_box_add_point(host->scene->info.bounds, map->position));
        if (other != host && is_between && sp_gl_tile_meets_box(tile, bounds))
            return other;
    }
    return NULL;
}

void sp_gl_follow_neighbours(const sp_gl_guests *guests, const sp_gl_shadow_map *map,
                             sp_gl_tile *tile)
{
    uint64_t all = guests->world ? guests->world->neighbours_hash : 0;
    if (tile->all_neighbours == all)
        return;
    uint64_t hash = 0;
    uint32_t cursor = 0;
    for (const sp_gl_placed *other; (other = sp_gl_next_neighbour(guests, map, tile, &cursor));)
        hash += hash_of(other);
    if (hash != tile->neighbours)
        tile->has_level = tile->has_movers = false;
    tile->neighbours = hash;
    tile->all_neighbours = all;
}

bool sp_gl_shadow_reaches(sp_box mover, const sp_gl_placed *host)
{
    float reach = host->is_neighbour ? SHADOW_REACH * sp_v3_length(sp_box_extent(mover)) : 0;
    return !sp_box_is_empty(mover) && sp_box_overlaps(sp_box_grow(mover, reach), host->bounds);
}
