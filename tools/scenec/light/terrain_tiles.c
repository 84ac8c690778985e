/* Joins the terrain's light tiles.
 *
 * A tile has texels on its very border, so each texel of a coarser neighbour's border has a twin in
 * it. Where tiles of one level meet, twins take their mean. A finer tile takes its whole border
 * from the coarser one, as with the hanging nodes of an adaptive mesh. Tiles are settled from the
 * coarsest down, so bilinear filtering then gives the same light from both sides. */
#include "tools/scenec/light/terrain_tiles.h"

enum { CELLS = SP_TERRAIN_LIGHT_CELLS };

sp_light_tiles sp_list_terrain_tiles(sp_arena *arena, const sp_pack *pack)
{
    sp_light_tiles tiles = {0};
    sp_terrain_light light;
    if (sp_terrain_light_get(pack, &light) != SP_OK)
        return tiles;
    sp_light_tile *places = SP_NEW(arena, sp_light_tile, light.node_count);
    for (uint32_t i = 0; i < light.columns * light.rows; i++)
        places[i] = (sp_light_tile){.column = i % light.columns, .row = i / light.columns};
    for (uint32_t i = 0; i < light.node_count; i++) {
        uint32_t node = light.nodes[i];
        sp_light_tile at = places[i];
        for (uint32_t child = 0; node < SP_TERRAIN_LIGHT_TILE && child < 4; child++)
            places[node + child] = (sp_light_tile){.level = at.level + 1,
                                                   .column = 2 * at.column + child % 2,
                                                   .row = 2 * at.row + child / 2};
    }
    for (uint32_t level = 1; level <= light.depth; level++) {
        for (uint32_t i = 0; i < light.node_count; i++) {
            uint32_t node = light.nodes[i];
            if (places[i].level == level && node >= SP_TERRAIN_LIGHT_TILE && node != SP_NONE)
                *SP_PUSH(arena, tiles) =
                    sp_light_tile_of(node, level, places[i].column, places[i].row);
        }
    }
    return tiles;
}

uint32_t *sp_terrain_tile_texel(const sp_texel_samples *samples, sp_light_tile tile, uint32_t x,
                                uint32_t y)
{
    const sp_disk_light_region *coarse = sp_light_region_of(samples->tracer->pack, SP_TERRAIN);
    size_t row = (size_t)coarse->page * samples->height + (uint32_t)coarse->offset[1] + tile.y + y;
    return &samples->texels[row * samples->width + (uint32_t)coarse->offset[0] + tile.x + x];
}

typedef struct tiling {
    const sp_texel_samples *samples;
    sp_terrain_light light;
    uint32_t last_x, last_y; /* of the coarse map's texels */
    sp_light_tiles tiles;
} tiling;

static tiling open_tiling(sp_arena *arena, const sp_texel_samples *samples)
{
    const sp_pack *pack = samples->tracer->pack;
    const sp_disk_light_region *coarse = sp_light_region_of(pack, SP_TERRAIN);
    tiling self = {.samples = samples};
    if (!coarse || sp_terrain_light_get(pack, &self.light) != SP_OK)
        return self;
    sp_vec3 extent = sp_box_extent(samples->tracer->surfaces.terrain.bounds);
    self.last_x = sp_terrain_light_side(extent.x, coarse->scale) - 1;
    self.last_y = sp_terrain_light_side(extent.z, coarse->scale) - 1;
    self.tiles = sp_list_terrain_tiles(arena, pack);
    return self;
}

/* A point, in coarse texels. Those that are used here are exact in floats. */
static sp_vec2 point_in(sp_light_tile tile, float x, float y)
{
    float per_texel = 1 / (float)(1u << tile.level);
    return (sp_vec2){((float)(tile.column * CELLS) + x) * per_texel,
                     ((float)(tile.row * CELLS) + y) * per_texel};
}

static sp_light_tile tile_at(const tiling *self, sp_vec2 point)
{
    return sp_light_tile_find(&self->light, point.x, point.y);
}

/* The four samples of a tile that a lookup at `point` blends. */
static sp_bilinear look_up(const tiling *self, sp_light_tile tile, sp_vec2 point)
{
    uint32_t width = (tile.level > 0 ? CELLS : self->last_x) + 1;
    uint32_t height = (tile.level > 0 ? CELLS : self->last_y) + 1;
    float scale = (float)(1u << tile.level);
    sp_bilinear taps =
        sp_bilinear_at(width, height, point.x * scale - (float)(tile.column * CELLS) + 0.5f,
                       point.y * scale - (float)(tile.row * CELLS) + 0.5f);
    for (int i = 0; i < 4; i++)
        taps.texels[i] = *sp_terrain_tile_texel(self->samples, tile, taps.texels[i] % width,
                                                taps.texels[i] / width);
    return taps;
}

static uint32_t nearest_sample(const tiling *self, sp_light_tile tile, sp_vec2 point)
{
    sp_bilinear taps = look_up(self, tile, point);
    int nearest = 0;
    for (int i = 1; i < 4; i++)
        nearest = taps.weights[i] > taps.weights[nearest] ? i : nearest;
    return taps.texels[nearest];
}

/* The texel `along` of the border that faces `side`, as sp_sample_step counts sides. */
static void border_texel(uint32_t side, uint32_t along, uint32_t texel[2])
{
    texel[side % 2] = side < 2 ? CELLS : 0;
    texel[1 - side % 2] = along;
}

static void link_outward(const tiling *self, sp_light_tile tile, uint32_t side, uint32_t along)
{
    const sp_texel_samples *samples = self->samples;
    uint32_t texel[2];
    border_texel(side, along, texel);
    float beyond[2] = {(float)texel[0], (float)texel[1]};
    beyond[side % 2] += side < 2 ? 1 : -1;
    sp_vec2 point = point_in(tile, beyond[0], beyond[1]);
    uint32_t from = *sp_terrain_tile_texel(samples, tile, texel[0], texel[1]);
    uint32_t to = nearest_sample(self, tile_at(self, point), point);

    const sp_texel_sample *a = &samples->list.items[from];
    const sp_texel_sample *b = &samples->list.items[to];
    if (to != from && ((a->flags & b->flags & SP_SAMPLE_CLEAR) ||
                       sp_is_in_sight(samples->tracer, sp_sample_eye(a), sp_sample_eye(b))))
        samples->links[from].next[side] = 4 * to + side;
}

void sp_link_terrain_tiles(sp_build *build, sp_texel_samples *samples)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    tiling self = open_tiling(&build->scratch, samples);
    for (size_t i = 0; i < self.tiles.count; i++)
        for (uint32_t side = 0; side < 4; side++)
            for (uint32_t along = 0; along <= CELLS; along++)
                link_outward(&self, self.tiles.items[i], side, along);
    sp_arena_rewind(&build->scratch, mark);
}

static void merge_twins(const uint32_t *twins, size_t count, const bool *fixed, sp_estimate *light)
{
    sp_estimate mean = {0};
    uint32_t kept = SP_NONE;
    for (size_t i = 0; i < count; i++) {
        sp_estimate_add(&mean, &light[twins[i]], 1 / (float)count);
        kept = fixed[twins[i]] ? twins[i] : kept;
    }
    sp_estimate merged = kept == SP_NONE ? mean : light[kept];
    for (size_t i = 0; i < count; i++)
        light[twins[i]] = merged;
}

static void stitch_texel(const tiling *self, sp_light_tile tile, const uint32_t texel[2],
                         const bool *fixed, sp_estimate *light)
{
    sp_vec2 point = point_in(tile, (float)texel[0], (float)texel[1]);
    sp_light_tile coarsest = tile;
    uint32_t twins[4];
    size_t twin_count = 0;
    for (int corner = 0; corner < 4; corner++) {
        sp_light_tile other =
            tile_at(self, point_in(tile, (float)texel[0] + (corner & 1 ? 0.5f : -0.5f),
                                   (float)texel[1] + (corner & 2 ? 0.5f : -0.5f)));
        if (other.level < coarsest.level)
            coarsest = other;
        if (other.level == tile.level)
            twins[twin_count++] = nearest_sample(self, other, point);
    }
    if (coarsest.level == tile.level) {
        merge_twins(twins, twin_count, fixed, light);
        return;
    }
    sp_bilinear taps = look_up(self, coarsest, point);
    sp_estimate blend = {0};
    for (int i = 0; i < 4; i++)
        sp_estimate_add(&blend, &light[taps.texels[i]], taps.weights[i]);
    light[*sp_terrain_tile_texel(self->samples, tile, texel[0], texel[1])] = blend;
}

void sp_stitch_terrain_tiles(sp_build *build, const sp_texel_samples *samples, const bool *fixed,
                             sp_estimate *light)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    tiling self = open_tiling(&build->scratch, samples);
    for (size_t i = 0; i < self.tiles.count; i++)
        for (uint32_t side = 0; side < 4; side++)
            for (uint32_t along = 0; along <= CELLS; along++) {
                uint32_t texel[2];
                border_texel(side, along, texel);
                stitch_texel(&self, self.tiles.items[i], texel, fixed, light);
            }
    sp_arena_rewind(&build->scratch, mark);
}
