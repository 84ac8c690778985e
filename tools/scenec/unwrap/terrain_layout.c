/* The pass that lays out the terrain's light: a coarse map of all of it, and region quadtrees of
 * finer tiles over the footprints of other geometry. The unwrapper then finds one rectangle of the
 * atlas for them.
 *
 * The trees grow a level at a time, until the tiles are as fine as a model of their area would be,
 * or their share of the budget is spent. The largest and the most repeated models are the first to
 * be given up, so a forest or a long road does not cost a house its shadow.
 *
 * They then grow again in the same way, on a share of their own, along thin walls. */
#include "runtime/core/light/terrain_light.h"
#include "tools/common/stage/stage.h"
#include "tools/scenec/unwrap/terrain_walls.h"

/* Of the texel budget, the most that the coarse map takes, and each growth of tiles. The rest is
 * always left for the models. */
#define COARSE_SHARE 0.25
#define TILE_SHARE 0.2
/* Of a growth's share, what may be spent while models that cost more than this are served. */
#define COSTLY_SHARE 0.6
#define MODEST_COST 3

/* In square metres. Ground this large spends the whole budget, and less takes a share that goes
 * with its area to the power 3/8, as a model does. */
#define FULL_BUDGET_AREA 3.5e6
#define EXPECTED_COVERAGE 0.72

/* In a node's texels. It is split for a footprint this near, so a shadow's edge stays clear of the
 * border with a coarser tile. */
#define SPLIT_MARGIN 3.0f
/* A level is added if the texels are wider than wanted by this factor. */
#define SPLIT_THRESHOLD 1.15

/* A tile's texels each way, and one more that keeps it apart from the next. */
enum { TILE_PITCH = SP_TERRAIN_LIGHT_CELLS + 2, TILE_TEXELS = TILE_PITCH * TILE_PITCH };

/* A node that some footprints would split. */
typedef struct candidate {
    uint32_t node, column, row;
    uint32_t min_cost;
    SP_LIST(uint32_t) footprints;
} candidate;
typedef SP_LIST(candidate) candidate_list;

typedef struct planner {
    sp_arena *arena;
    const sp_light_settings *settings;
    float lightmap_scale;
    sp_disk_terrain_light record;
    SP_LIST(uint32_t) nodes;

    /* Of the present growth. */
    sp_ground_footprints footprints;
    uint32_t level; /* of the candidates */
    uint32_t old_tile_count, max_new_tiles;
    uint32_t max_cost; /* models that cost more have been given up */
    candidate_list candidates;
} planner;

/* The texels a metre that so many square metres should have. */
static double wanted_density(const planner *self, double area)
{
    if (self->settings->texels_per_metre != SP_AUTO)
        return self->settings->texels_per_metre * self->lightmap_scale;
    double root = sqrt(sqrt(fmin(area / FULL_BUDGET_AREA, 1)));
    double texels = self->settings->texel_budget * fmin(root * sqrt(root), COARSE_SHARE);
    return sqrt(texels * EXPECTED_COVERAGE / area) * self->lightmap_scale;
}

/* Even a given density is held to the share, and to three quarters of a page each way, which
 * leaves room for tiles. */
static void size_coarse_map(planner *self, sp_vec3 extent)
{
    const double max_side = 0.75 * SP_DISK_MAX_LIGHT_SIDE;
    double area = (double)extent.x * extent.z;
    double density =
        fmin(wanted_density(self, area), sqrt(self->settings->texel_budget * COARSE_SHARE / area));
    sp_disk_terrain_light *record = &self->record;
    record->texels_per_metre = (float)fmin(density, max_side / sp_max(extent.x, extent.z));
    record->width = sp_terrain_light_side(extent.x, record->texels_per_metre);
    record->height = sp_terrain_light_side(extent.z, record->texels_per_metre);
}

/* ---- Growing the trees ---- */

/* In metres. */
static float texel_size(const planner *self, uint32_t level)
{
    return 1 / (self->record.texels_per_metre * (float)(1u << level));
}

/* Adds a footprint to those of the nodes that it would split, in a grid of the present level. */
static void distribute(planner *self, uint32_t index, candidate *grid, const uint32_t size[2])
{
    const sp_ground_footprint *footprint = &self->footprints.items[index];
    float texel = texel_size(self, self->level);
    if (footprint->blur >= texel || footprint->cost > self->max_cost)
        return;
    const uint32_t origin[2] = {grid->column, grid->row};
    uint32_t first[2];
    uint32_t end[2];
    for (int axis = 0; axis < 2; axis++) {
        float low = (footprint->low[axis] / texel - SPLIT_MARGIN) / SP_TERRAIN_LIGHT_CELLS;
        float high = (footprint->high[axis] / texel + SPLIT_MARGIN) / SP_TERRAIN_LIGHT_CELLS;
        first[axis] = (uint32_t)sp_clamp(low - (float)origin[axis], 0, (float)size[axis]);
        end[axis] = (uint32_t)sp_clamp(high + 1 - (float)origin[axis], 0, (float)size[axis]);
    }
    for (uint32_t row = first[1]; row < end[1]; row++)
        for (uint32_t column = first[0]; column < end[0]; column++) {
            candidate *node = &grid[row * size[0] + column];
            node->min_cost = sp_min_u32(node->min_cost, footprint->cost);
            *SP_PUSH(self->arena, node->footprints) = index;
        }
}

/* Finds the candidates among a node's children, or among the roots if there is no `parent`. */
static void add_candidates(planner *self, const candidate *parent, const uint32_t size[2])
{
    uint32_t count = size[0] * size[1];
    candidate *grid = SP_NEW(self->arena, candidate, count);
    for (uint32_t i = 0; i < count; i++)
        grid[i] = (candidate){.node = (parent ? self->nodes.items[parent->node] : 0) + i,
                              .column = (parent ? 2 * parent->column : 0) + i % size[0],
                              .row = (parent ? 2 * parent->row : 0) + i / size[0],
                              .min_cost = UINT32_MAX};
    size_t footprint_count = parent ? parent->footprints.count : self->footprints.count;
    for (uint32_t i = 0; i < footprint_count; i++)
        distribute(self, parent ? parent->footprints.items[i] : i, grid, size);
    for (uint32_t i = 0; i < count; i++)
        if (grid[i].footprints.count > 0)
            *SP_PUSH(self->arena, self->candidates) = grid[i];
}

/* The tiles that splitting a node adds. A root is no tile itself. */
static uint32_t tiles_added_by(const planner *self, const candidate *node)
{
    uint32_t value = self->nodes.items[node->node];
    return value == SP_NONE ? 4 : value == SP_TERRAIN_LIGHT_TILE ? 3 : 0;
}

/* Gives up models until another level fits the share. Returns how many candidates are left. */
static uint32_t fit_next_level(planner *self)
{
    for (; self->max_cost > 0; self->max_cost /= 2) {
        uint32_t count = 0;
        uint32_t new_tiles = self->record.tile_count - self->old_tile_count;
        for (size_t i = 0; i < self->candidates.count; i++) {
            const candidate *node = &self->candidates.items[i];
            count += node->min_cost <= self->max_cost;
            new_tiles += node->min_cost <= self->max_cost ? tiles_added_by(self, node) : 0;
        }
        if (new_tiles <= self->max_new_tiles * (self->max_cost > MODEST_COST ? COSTLY_SHARE : 1))
            return count;
    }
    return 0;
}

static void split(planner *self, const candidate *node)
{
    uint32_t added = tiles_added_by(self, node);
    if (added == 0)
        return;
    self->record.tile_count += added;
    self->nodes.items[node->node] = (uint32_t)self->nodes.count;
    for (int child = 0; child < 4; child++)
        *SP_PUSH(self->arena, self->nodes) = SP_TERRAIN_LIGHT_TILE;
}

static void add_level(planner *self)
{
    self->record.depth = sp_max_u32(self->record.depth, ++self->level);
    candidate_list parents = self->candidates;
    self->candidates = (candidate_list){0};
    for (const candidate *parent = parents.items; parent < parents.items + parents.count; parent++)
        if (parent->min_cost <= self->max_cost) {
            split(self, parent);
            add_candidates(self, parent, (const uint32_t[2]){2, 2});
        }
}

/* Whether `count` candidates are about as fine as a model of their area would be. */
static bool is_fine_enough(const planner *self, uint32_t count)
{
    double texel = texel_size(self, self->level);
    double side = texel * SP_TERRAIN_LIGHT_CELLS;
    return texel * wanted_density(self, count * side * side) < SPLIT_THRESHOLD;
}

/* Walls say for themselves how fine their tiles must be. */
static void grow(planner *self, sp_ground_footprints footprints, bool are_walls)
{
    sp_disk_terrain_light *record = &self->record;
    uint32_t room = SP_DISK_MAX_LIGHT_SIDE / TILE_PITCH *
                    ((SP_DISK_MAX_LIGHT_SIDE - record->height) / TILE_PITCH);
    double texels = self->settings->texel_budget * TILE_SHARE;
    self->footprints = footprints;
    self->level = 0;
    self->old_tile_count = record->tile_count;
    self->max_new_tiles = sp_min_u32((uint32_t)(texels / TILE_TEXELS), room - record->tile_count);
    self->max_cost = UINT32_MAX / 2;
    self->candidates = (candidate_list){0};
    add_candidates(self, NULL, (const uint32_t[2]){record->columns, record->rows});
    while (self->level < SP_DISK_MAX_TERRAIN_LIGHT_DEPTH) {
        uint32_t count = fit_next_level(self);
        if (count == 0 || (!are_walls && is_fine_enough(self, count)))
            return;
        add_level(self);
    }
}

/* In rows below the coarse map. The rectangle is widened until it is about square. */
static void place_tiles(planner *self)
{
    sp_disk_terrain_light *record = &self->record;
    uint32_t top = record->height + 1;
    uint32_t max_rows = (SP_DISK_MAX_LIGHT_SIDE - record->height) / TILE_PITCH;
    uint32_t across = sp_max_u32((record->width + 1) / TILE_PITCH, 1);
    while (across * sp_min_u32(across, max_rows) < record->tile_count)
        across++;
    uint32_t count = 0;
    for (size_t i = 0; i < self->nodes.count; i++) {
        if (self->nodes.items[i] != SP_TERRAIN_LIGHT_TILE)
            continue;
        uint32_t x = count % across * TILE_PITCH;
        uint32_t y = top + count++ / across * TILE_PITCH;
        self->nodes.items[i] |= y << SP_TERRAIN_LIGHT_TEXEL_BITS | x;
        record->width = sp_max_u32(record->width, x + SP_TERRAIN_LIGHT_CELLS + 1);
        record->height = y + SP_TERRAIN_LIGHT_CELLS + 1;
    }
}

static void add_roots(planner *self)
{
    sp_disk_terrain_light *record = &self->record;
    record->columns = (record->width - 2) / SP_TERRAIN_LIGHT_CELLS + 1;
    record->rows = (record->height - 2) / SP_TERRAIN_LIGHT_CELLS + 1;
    for (uint32_t i = 0; i < record->columns * record->rows; i++)
        *SP_PUSH(self->arena, self->nodes) = SP_NONE;
}

static void report(sp_build *build, const planner *self, uint32_t depth_near_models)
{
    const char *near_models = depth_near_models == 0
                                  ? ""
                                  : sp_arena_format(self->arena, ", and down to %.3g m near models",
                                                    texel_size(self, depth_near_models));
    const char *along_walls = self->record.depth == depth_near_models
                                  ? ""
                                  : sp_arena_format(self->arena, " (%.3g m along thin walls)",
                                                    texel_size(self, self->record.depth));
    sp_note(build, "terrain-lightmap", "lightmap: terrain texels are %.3g m wide%s%s",
            texel_size(self, 0), near_models, along_walls);
}

static sp_result lay_out(const sp_stage_call *call)
{
    sp_build *build = call->build;
    sp_pack pack;
    sp_terrain terrain;
    sp_model_view(call->model, &pack);
    if (sp_terrain_get(&pack, &terrain) != SP_OK)
        return SP_DONE;
    const sp_disk_traits *traits = &call->welded->traits[call->welded->terrain_traits];
    const uint32_t wanted = SP_TRAIT_DRAW | SP_TRAIT_LIGHTMAP;
    if ((traits->flags & (wanted | SP_TRAIT_SKY)) != wanted || !(traits->lightmap_scale > 0))
        return SP_DONE;

    sp_arena_mark mark = sp_arena_save(&build->scratch);
    planner self = {.arena = &build->scratch,
                    .settings = &call->settings->light,
                    .lightmap_scale = traits->lightmap_scale};
    size_coarse_map(&self, sp_box_extent(terrain.bounds));
    add_roots(&self);
    grow(&self, sp_find_ground_footprints(self.arena, &pack, &terrain, call->welded), false);
    uint32_t depth_near_models = self.record.depth;
    grow(&self, sp_find_terrain_walls(build, &terrain, call->welded), true);
    if (self.record.tile_count > 0)
        place_tiles(&self);
    else
        self.nodes.count = self.record.columns = self.record.rows = 0;

    const sp_disk_terrain_light *record =
        sp_arena_copy(&build->arena, &self.record, 1, sizeof self.record);
    const uint32_t *nodes =
        sp_arena_copy(&build->arena, self.nodes.items, self.nodes.count, sizeof *nodes);
    SP_PUT(build, call->model, TERRAIN_LIGHT, record, 1);
    SP_PUT(build, call->model, TERRAIN_LIGHT_NODES, nodes, self.nodes.count);
    report(build, &self, depth_near_models);
    sp_arena_rewind(&build->scratch, mark);
    return SP_DONE;
}

const sp_stage sp_stage_terrain_light = {
    .name = "terrain light",
    .run = lay_out,
    .writes = SP_DISK_STAGE_LIGHT,
    .settings = "light",
};
