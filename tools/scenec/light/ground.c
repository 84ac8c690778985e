/* The terrain's texel samples: its coarse map and its tiles, laid flat over it. A texel may be far
 * larger than the bumps under it, so each path starts from the ground where it really is. */
#include "tools/scenec/light/terrain_tiles.h"

/* The share of the terrain's bend over one cell that paths start above it; see
 * sp_texel_sample.rise. */
#define RISE_PER_BEND 0.25f

static float smooth_rise(const sp_terrain *terrain, const sp_texel_sample *sample)
{
    float cell = sp_max(terrain->scale.x, terrain->scale.z);
    float bend = 0;
    for (int i = 0; i < 4; i++) {
        sp_vec3 beside = {i & 1 ? cell : -cell, 0, i & 2 ? cell : -cell};
        sp_vec3 normal;
        sp_terrain_ground(terrain, sp_v3_add(sample->position, beside), &normal);
        bend = sp_max(bend, sp_v3_distance(normal, sample->normal));
    }
    return RISE_PER_BEND * bend * cell;
}

static sp_texel_sample describe_sample(const sp_tracer *tracer, sp_vec3 point, float size)
{
    const sp_terrain *terrain = &tracer->surfaces.terrain;
    sp_texel_sample sample = {.flags = SP_SAMPLE_TERRAIN};
    sample.position = sp_terrain_ground(terrain, point, &sample.normal);
    sample.face = sample.normal;
    sample.steps[0] = sp_v3(size, -size * sample.normal.x / sample.normal.y, 0);
    sample.steps[1] = sp_v3(0, -size * sample.normal.z / sample.normal.y, size);
    sample.rise = smooth_rise(terrain, &sample);
    /* A texel wider than a room is not in or out of a building: it averages over both. */
    if (sp_is_wider_than_rooms(tracer, &sample))
        sample.flags |= SP_SAMPLE_CLEAR;
    return sample;
}

static void rasterize_tile(sp_arena *arena, sp_texel_samples *samples, sp_light_tile tile,
                           float coarse_size)
{
    const uint32_t cells = SP_TERRAIN_LIGHT_CELLS;
    sp_vec3 corner = samples->tracer->surfaces.terrain.corner;
    float size = coarse_size / (float)(1u << tile.level);
    for (uint32_t y = 0; y <= cells; y++)
        for (uint32_t x = 0; x <= cells; x++) {
            sp_vec3 texel =
                sp_v3((float)(tile.column * cells + x), 0, (float)(tile.row * cells + y));
            *sp_terrain_tile_texel(samples, tile, x, y) = (uint32_t)samples->list.count;
            *SP_PUSH(arena, samples->list) =
                describe_sample(samples->tracer, sp_v3_add_scaled(corner, texel, size), size);
        }
}

void sp_rasterize_terrain(sp_arena *arena, sp_texel_samples *samples)
{
    const sp_pack *pack = samples->tracer->pack;
    const sp_disk_light_region *region = sp_light_region_of(pack, SP_TERRAIN);
    if (!region)
        return;
    const sp_terrain *terrain = &samples->tracer->surfaces.terrain;
    sp_vec3 extent = sp_box_extent(terrain->bounds);
    uint32_t width = sp_terrain_light_side(extent.x, region->scale);
    uint32_t height = sp_terrain_light_side(extent.z, region->scale);
    float size = 1 / region->scale;
    uint32_t top = region->page * samples->height + (uint32_t)region->offset[1];
    uint32_t index = (uint32_t)samples->list.count;
    (void)SP_EXTEND(arena, samples->list, (size_t)width * height);
    for (size_t i = 0; i < sp_morton_length(samples); i++) {
        sp_texel texel = sp_morton_texel(samples, i);
        uint32_t x = texel.x - (uint32_t)region->offset[0];
        uint32_t y = texel.row - top;
        if (x >= width || y >= height)
            continue;
        sp_vec3 point = sp_v3_add_scaled(terrain->corner, sp_v3((float)x, 0, (float)y), size);
        samples->list.items[index] = describe_sample(samples->tracer, point, size);
        samples->texels[(size_t)texel.row * samples->width + texel.x] = index++;
    }
    sp_light_tiles tiles = sp_list_terrain_tiles(arena, pack);
    for (size_t i = 0; i < tiles.count; i++)
        rasterize_tile(arena, samples, tiles.items[i], size);
}

sp_shading_point sp_ground_start(const sp_terrain *terrain, const sp_texel_sample *sample,
                                 sp_vec3 offset)
{
    sp_shading_point start = {0};
    sp_vec3 ground = sp_terrain_ground(terrain, sp_v3_add(sample->position, offset), &start.normal);
    /* Relocation may have put the sample on top of something that lies on the ground. */
    ground.y += sample->position.y - sp_terrain_ground(terrain, sample->position, NULL).y;
    start.position = sp_v3_add_scaled(ground, start.normal, sample->rise);
    return start;
}
