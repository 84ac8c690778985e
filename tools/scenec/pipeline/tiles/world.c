/* The steps of a tiled build, in order. */
#include "tools/scenec/pipeline/tiles/world.h"

#include "tools/common/base/text.h"
#include "tools/common/model/tile_folder.h"
#include "tools/common/stage/stage_cache.h"
#include "tools/scenec/pipeline/tiles/tiling.h"

/* In metres. Below this a world is nothing but borders, and squares could not be numbered. */
#define MIN_SIDE 1.0

#define MIN_EFFORT 0.01 /* as in the table of settings */

static void add_timing(const sp_tiling *world, const char *name, double started)
{
    sp_timings_add(&world->build->arena, world->timings,
                   (sp_timing){name, sp_os_seconds() - started, false});
}

/* The passes that come before welding see the whole world, so rules and daylight are decided once.
 */
static sp_result run_early_passes(sp_tiling *world)
{
    sp_stage_call call = {world->build, world->settings, world->source, NULL, &world->common, NULL};
    for (const sp_stage *const *stage = sp_stages; *stage != &sp_stage_weld; stage++) {
        double started = sp_os_seconds();
        SP_TRY(sp_stage_run_plainly(*stage, call));
        sp_spill_page_out(world->spill);
        add_timing(world, (*stage)->name, started);
    }
    world->common_key = world->cache.tool;
    sp_key_add(&world->common_key, &world->side, sizeof world->side);
    for (size_t i = 0; i < world->common.sections.count; i++)
        sp_key_add_section(&world->common_key, &world->common.sections.items[i]);
    return SP_DONE;
}

/* Shard I of N takes every Nth tile, which spreads the dense parts of a world evenly. */
static sp_result bake_tile(const sp_tiling *world, sp_build *build, void *context, size_t index,
                           bool *was_cached)
{
    (void)context;
    sp_tiling_tile *tile =
        &world->tiles.items[world->cache.shard + index * sp_max_u32(world->cache.shard_count, 1)];
    sp_result result = sp_tiling_bake(world, build, tile, was_cached);
    for (size_t i = 0; i < build->messages.count; i++) {
        sp_message *message = &build->messages.items[i];
        if (message->severity == SP_ERROR)
            message->text = sp_arena_format(&build->arena, "in the tile at x %.10g, z %.10g, %s",
                                            tile->square.column * world->side,
                                            tile->square.row * world->side, message->text);
        /* A cellar or a night may well leave some tiles dark. */
        if (strcmp(message->code, "dark-scene") == 0 && world->lights.count > 0 &&
            world->tiles.count > 1)
            message->severity = SP_NOTE;
    }
    return result;
}

static sp_result stitch_tiles(sp_tiling *world)
{
    double started = sp_os_seconds();
    for (uint32_t i = 0; i < world->tiles.count; i++) {
        sp_progress(world->build, "stitching", i, world->tiles.count);
        sp_build build = sp_tiling_job_build(world, 1);
        sp_result result = sp_tiling_stitch(world, &build, i);
        sp_tiling_adopt(world, &build);
        sp_build_free(&build);
        sp_spill_page_out(world->spill);
        SP_TRY(result);
    }
    add_timing(world, "stitching", started);
    return SP_DONE;
}

static void note_summary(const sp_tiling *world)
{
    size_t stand_in_count = 0;
    size_t largest = 0;
    for (size_t i = 0; i < world->entries.count; i++) {
        const sp_disk_tile *record = &world->entries.items[i].record;
        stand_in_count += record->kind == SP_DISK_TILE_STAND_IN && record->size > 0;
        if (record->kind == SP_DISK_TILE_WHOLE && record->size > largest)
            largest = (size_t)record->size;
    }
    sp_note(world->build, "tiles", "tiles: %zu of %g m, the largest %s; stand-ins: %zu",
            world->tiles.count, world->side, sp_text_size(&world->build->arena, largest),
            stand_in_count);
}

static sp_result make_world(sp_tiling *world, sp_compiler *compiler, sp_model *index)
{
    double started = sp_os_seconds();
    SP_TRY(sp_tiling_import(world, &compiler->importer));
    add_timing(world, "import", started);
    SP_TRY(run_early_passes(world));
    started = sp_os_seconds();
    SP_TRY(sp_tiling_make_catalog(world));
    add_timing(world, "catalog", started);
    if (compiler->before_stages)
        SP_TRY(compiler->before_stages(compiler->context, world->build, world->settings));
    started = sp_os_seconds();
    SP_TRY(sp_tiling_make_library(world));
    add_timing(world, "textures", started);

    size_t step = sp_max_u32(world->cache.shard_count, 1);
    size_t count = (world->tiles.count + step - 1 - world->cache.shard) / step;
    SP_TRY(sp_tiling_run(world, "tiles", count, bake_tile, NULL));
    if (world->cache.shard_count > 0)
        return SP_DONE;
    if (world->settings->light.enabled)
        SP_TRY(stitch_tiles(world));
    SP_TRY(sp_tiling_make_index(world, index));
    note_summary(world);
    return SP_DONE;
}

sp_result sp_tiling_compile(sp_compiler *compiler, const sp_request *request,
                            const sp_stage_cache *cache, sp_compilation *compilation)
{
    sp_build *build = &compilation->build;
    double side = compilation->settings.world.tile;
    if (side < MIN_SIDE)
        return sp_fail(build, SP_BAD_USAGE, "bad-value",
                       "world.tile is %g m; make it at least %g m, or 0 for one pack", side,
                       MIN_SIDE);
    /* It is stored so, for pvsgen to bake a tile as it is baked here. */
    sp_vis_settings *vis = &compilation->settings.vis;
    vis->effort = fmax(vis->effort * compilation->settings.world.effort, MIN_EFFORT);
    sp_tiling *world = compilation->tiling = SP_NEW(&build->arena, sp_tiling, 1);
    *world = (sp_tiling){.build = build,
                         .settings = &compilation->settings,
                         .cache = *cache,
                         .timings = &compilation->timings,
                         .spill = SP_NEW(&build->arena, sp_spill, 1),
                         .side = side,
                         .source = &compilation->source};
    world->spill->folder = compiler->spill_folder  ? compiler->spill_folder
                           : request->cache_folder ? request->cache_folder
                                                   : "";
    return make_world(world, compiler, &compilation->model);
}

void sp_tiling_free(sp_tiling *tiling)
{
    if (tiling)
        sp_spill_free(tiling->spill);
}

uint64_t sp_tiling_size(const sp_tiling *tiling)
{
    return sp_tile_list_size(&tiling->entries);
}

uint64_t sp_tiling_triangle_count(const sp_tiling *tiling)
{
    uint64_t count = 0;
    for (size_t i = 0; i < tiling->tiles.count; i++)
        count += tiling->tiles.items[i].triangle_count;
    return count;
}

sp_result sp_tiling_write(const sp_tiling *tiling, const sp_model *index, const char *path)
{
    return sp_tile_list_write(tiling->build, tiling->spill, &tiling->entries, index, path);
}
