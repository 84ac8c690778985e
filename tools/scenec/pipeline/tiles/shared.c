/* Finds the meshes that several tiles use. They are known by their shape, since each of a world's
 * files may bring its own copy of a tree. */
#include "tools/common/base/dedupe.h"
#include "tools/scenec/pipeline/tiles/tiling.h"

/* Borrowing a mesh takes a tile some two kilobytes, and keeps it out of the merged geometry. */
#define MIN_SHARED_TRIANGLES 128u

#define MANY_TILES (SP_NONE - 1)

static sp_deduped find_shapes(const sp_tiling *world)
{
    sp_arena *scratch = &world->build->scratch;
    size_t count = world->source->meshes.count;
    sp_key *keys = SP_NEW(scratch, sp_key, count);
    for (size_t i = 0; i < count; i++) {
        const sp_source_mesh *mesh = &world->source->meshes.items[i];
        size_t position_size = 3 * sizeof *mesh->positions * mesh->vertex_count;
        size_t index_size = 3 * sizeof *mesh->indices * mesh->triangle_count;
        sp_key_add(&keys[i], mesh->positions, position_size);
        sp_key_add(&keys[i], mesh->indices, index_size);
        sp_spill_touch(world->spill, position_size + index_size);
    }
    return SP_DEDUPE(scratch, keys, count);
}

void sp_tiling_find_shared(sp_tiling *world)
{
    sp_deduped shapes = find_shapes(world);
    uint32_t *tiles = SP_NEW(&world->build->scratch, uint32_t, shapes.count);
    for (uint32_t i = 0; i < shapes.count; i++)
        tiles[i] = SP_NONE;
    for (size_t i = 0; i < world->nodes.count; i++) {
        const sp_placed_node *node = &world->nodes.items[i];
        if (node->tile == SP_NONE || node->source->rules.skip)
            continue;
        for (uint32_t k = 0; k < node->source->part_count; k++) {
            uint32_t *tile = &tiles[shapes.numbers[node->source->parts[k].mesh]];
            *tile = *tile == SP_NONE || *tile == node->tile ? node->tile : MANY_TILES;
        }
    }
    world->in_many_tiles = SP_NEW(&world->build->arena, bool, world->source->meshes.count);
    for (size_t i = 0; i < world->source->meshes.count; i++)
        world->in_many_tiles[i] = tiles[shapes.numbers[i]] == MANY_TILES;
}

bool sp_tiling_is_shared(const sp_tiling *world, const sp_source_node *node)
{
    uint64_t triangle_count = 0;
    for (const sp_source_part *part = node->parts; part && part < node->parts + node->part_count;
         part++) {
        if (!world->in_many_tiles[part->mesh])
            return false;
        triangle_count += world->source->meshes.items[part->mesh].triangle_count;
    }
    return triangle_count >= MIN_SHARED_TRIANGLES;
}
