/* Closes the seams of light between tiles, which were baked apart and so differ by their noise.
 *
 * A tile gives way to those before it, which never change, so an edit does not spread. First the
 * ratio of the two sides is faded out over a few texels. What is then left is removed from the
 * texels at the seam by least squares, with the simultaneous iterative reconstruction technique.
 * Each light group is stitched by itself, so the seams stay closed at any factors. */
#include "tools/scenec/pipeline/tiles/layers.h"
#include "tools/scenec/pipeline/tiles/seams.h"
#include "tools/scenec/pipeline/tiles/surroundings.h"

/* A larger difference is a shadow's edge that the two sides place differently, and is not spread.
 */
#define MAX_FEATHERED_RATIO 1.15f

#define SWEEP_COUNT 8

/* The texels that the seams can change, each with its sums for the current step. */
typedef struct seam_texel {
    uint32_t index; /* among all the pages' */
    sp_vec3 light;
    sp_vec3 sum;
    float weight;
} seam_texel;

typedef struct stitcher {
    sp_arena *arena;
    sp_layered_map map;
    SP_LIST(sp_layered_map) neighbours;
    sp_seam_points points;
    uint32_t group;    /* that is being stitched, or SP_NONE */
    sp_vec3 *targets;  /* for each point */
    uint32_t *numbers; /* for each texel of the atlas, its place in `texels` plus 1, or 0 */
    SP_LIST(seam_texel) texels;
    SP_LIST(sp_light_edit) edits;
} stitcher;

/* Its texels count through all the pages. */
static sp_bilinear taps_at(const sp_pack *pack, sp_atlas_point point)
{
    const sp_disk_light_atlas *atlas = SP_ARRAY(pack, LIGHT_ATLAS);
    sp_bilinear taps = sp_bilinear_at(atlas->width, atlas->height, point.x, point.y);
    for (int i = 0; i < 4; i++)
        taps.texels[i] += point.page * atlas->width * atlas->height;
    return taps;
}

static sp_vec3 light_beyond(const stitcher *self, const sp_seam_point *point)
{
    const sp_layered_map *map = self->neighbours.items;
    while (map->pack != point->neighbour)
        map++;
    sp_bilinear taps = taps_at(map->pack, point->other);
    sp_vec3 sum = {0};
    for (int i = 0; i < 4; i++)
        sum = sp_v3_add_scaled(sum, sp_layered_map_light(map, self->group, taps.texels[i]),
                               taps.weights[i]);
    return sum;
}

static seam_texel *texel_at(stitcher *self, uint32_t index)
{
    if (self->numbers[index] == 0) {
        *SP_PUSH(self->arena, self->texels) = (seam_texel){
            .index = index, .light = sp_layered_map_light(&self->map, self->group, index)};
        self->numbers[index] = (uint32_t)self->texels.count;
    }
    return &self->texels.items[self->numbers[index] - 1];
}

static sp_vec3 light_at(stitcher *self, sp_atlas_point point)
{
    sp_bilinear taps = taps_at(self->map.pack, point);
    sp_vec3 sum = {0};
    for (int i = 0; i < 4; i++)
        sum = sp_v3_add_scaled(sum, texel_at(self, taps.texels[i])->light, taps.weights[i]);
    return sum;
}

static void splat(stitcher *self, sp_atlas_point point, sp_vec3 value)
{
    sp_bilinear taps = taps_at(self->map.pack, point);
    for (int i = 0; i < 4; i++) {
        seam_texel *texel = texel_at(self, taps.texels[i]);
        texel->sum = sp_v3_add_scaled(texel->sum, value, taps.weights[i]);
        texel->weight += taps.weights[i];
    }
}

/* A texel that the points barely touch moves only that little. */
static void apply_sums(stitcher *self, bool are_relative)
{
    for (size_t i = 0; i < self->texels.count; i++) {
        seam_texel *texel = &self->texels.items[i];
        sp_vec3 change = sp_v3_scale(texel->sum, 1 / sp_max(texel->weight, 1));
        change = are_relative ? sp_v3_mul(change, texel->light) : change;
        *texel = (seam_texel){.index = texel->index,
                              .light = sp_v3_max(sp_v3_add(texel->light, change), sp_v3_splat(0))};
    }
}

static void feather(stitcher *self)
{
    for (size_t i = 0; i < self->points.count; i++) {
        const sp_seam_point *point = &self->points.items[i];
        sp_vec3 own = light_at(self, point->own[0]);
        float gain[3];
        for (int k = 0; k < 3; k++) {
            float ratio = sp_v3_axis(self->targets[i], k) / sp_max(sp_v3_axis(own, k), FLT_MIN);
            gain[k] = sp_clamp(ratio, 1 / MAX_FEATHERED_RATIO, MAX_FEATHERED_RATIO) - 1;
        }
        for (int depth = 0; depth <= SP_SEAM_FEATHER && point->own[depth].page != SP_NONE; depth++)
            splat(self, point->own[depth],
                  sp_v3_scale(sp_v3_load(gain), 1 - (float)depth / (SP_SEAM_FEATHER + 1)));
    }
    apply_sums(self, true);
}

static void stitch_group(stitcher *self, uint32_t group)
{
    self->group = group;
    for (size_t i = 0; i < self->points.count; i++)
        self->targets[i] = light_beyond(self, &self->points.items[i]);
    feather(self);
    for (int sweep = 0; sweep < SWEEP_COUNT; sweep++) {
        for (size_t i = 0; i < self->points.count; i++) {
            sp_atlas_point place = self->points.items[i].own[0];
            splat(self, place, sp_v3_sub(self->targets[i], light_at(self, place)));
        }
        apply_sums(self, false);
    }
    for (; self->texels.count > 0; self->texels.count--) {
        const seam_texel *texel = &self->texels.items[self->texels.count - 1];
        self->numbers[texel->index] = 0;
        if (!sp_v3_equal(texel->light, sp_layered_map_light(&self->map, group, texel->index)))
            *SP_PUSH(self->arena, self->edits) = (sp_light_edit){group, texel->index, texel->light};
    }
}

sp_result sp_tiling_stitch(const sp_tiling *world, sp_build *build, uint32_t number)
{
    sp_tiling_tile *tile = &world->tiles.items[number];
    sp_arena *arena = &build->arena;
    sp_pack pack = sp_tile_file_open(&tile->file);
    stitcher self = {.arena = arena, .map = sp_layered_map_open(arena, &pack)};
    sp_indices near = sp_tiling_find(arena, &world->tile_tree, &tile->bounds, SP_TOUCH_DISTANCE);
    for (size_t i = 0; i < near.count && near.items[i] < number; i++) {
        sp_pack *neighbour = SP_NEW(arena, sp_pack, 1);
        *neighbour = sp_tile_file_open(&world->tiles.items[near.items[i]].file);
        *SP_PUSH(arena, self.neighbours) = sp_layered_map_open(arena, neighbour);
        sp_border_points_find(arena, &pack, neighbour, &self.points);
    }
    if (self.points.count == 0)
        return SP_DONE;
    self.numbers = SP_NEW(arena, uint32_t, SP_COUNT(&pack, LIGHT_TEXELS));
    self.targets = SP_NEW(arena, sp_vec3, self.points.count);
    stitch_group(&self, SP_NONE);
    for (uint32_t group = 0; group < sp_light_group_count(&pack); group++)
        if (sp_pack_has_layer_of(&pack, group))
            stitch_group(&self, group);

    sp_model model = sp_tile_file_model(build, &tile->file);
    sp_layered_map_edit(build, &self.map, self.edits.items, self.edits.count, &model);
    return sp_tile_file_keep(world, build, sp_model_encode(&model, arena), &tile->file);
}
