/* Runs a bake. The texel samples are placed and the irradiance cache is built. Samples and probes
 * are then traced in independent items, and last the light is finished and stored. Only the tracing
 * is shared between machines; each machine that needs the other steps repeats them.
 *
 * A scene with light groups or doors is handed to layered_bake.c once its samples are placed. */
#include "tools/scenec/light/light.h"

#include "runtime/core/collide/query.h"
#include "tools/common/cache/work.h"
#include "tools/scenec/light/darkness.h"
#include "tools/scenec/light/finish.h"
#include "tools/scenec/light/integrate.h"
#include "tools/scenec/light/layered_bake.h"
#include "tools/scenec/light/probes.h"
#include "tools/scenec/light/shadow_masks.h"
#include "tools/scenec/light/terrain_tiles.h"
#include "tools/scenec/light/traced_light.h"

#define SAMPLES_PER_ITEM (8 * SP_SAMPLE_BLOCK)
#define PROBES_PER_ITEM 256u

const uint32_t sp_light_reads[] = {SP_QUERY_READS,
                                   SP_TERRAIN_READS,
                                   SP_SECTION_TERRAIN_LIGHT,
                                   SP_SECTION_TERRAIN_LIGHT_NODES,
                                   SP_SECTION_LIGHTS,
                                   SP_SECTION_LIGHT_RANGES,
                                   SP_SECTION_MATERIALS,
                                   SP_SECTION_MATERIAL_FINISHES,
                                   SP_SECTION_MESHES,
                                   SP_SECTION_CHUNKS,
                                   SP_SECTION_CLUSTERS,
                                   SP_SECTION_TRIANGLES,
                                   SP_SECTION_CORNERS,
                                   SP_SECTION_POSITIONS,
                                   SP_SECTION_NORMALS,
                                   SP_SECTION_UVS0,
                                   SP_SECTION_UVS1,
                                   SP_SECTION_COLORS,
                                   SP_SECTION_LIGHT_VERTICES,
                                   SP_SECTION_LIGHT_ATLAS,
                                   SP_SECTION_LIGHT_REGIONS,
                                   SP_SECTION_SKY,
                                   SP_SECTION_SKY_TEXELS,
                                   SP_SECTION_SKY_LAYERS,
                                   SP_SECTION_SKY_LAYER_TEXELS,
                                   SP_SECTION_LIGHT_MEMBERS,
                                   0};

typedef struct baker {
    sp_build *build;
    const sp_light_settings *settings;
    sp_arena arena; /* lasts for the bake */
    sp_pack pack;
    sp_tracer tracer;
    sp_texel_samples samples;
    sp_irradiance_cache cache;
    sp_probe_plan probe_plan;
    sp_traced_light traced;
    sp_estimate *light; /* for each sample, once it is finished */
    sp_disk_packed_probe *probes;
} baker;

/* ---- Tracing ---- */

static size_t sample_item_count(const baker *b)
{
    return (b->samples.list.count + SAMPLES_PER_ITEM - 1) / SAMPLES_PER_ITEM;
}

static sp_interval samples_of_item(const baker *b, size_t item)
{
    uint32_t first = (uint32_t)item * SAMPLES_PER_ITEM;
    return (sp_interval){first,
                         sp_min_u32(first + SAMPLES_PER_ITEM, (uint32_t)b->samples.list.count)};
}

static sp_interval probes_of_item(const baker *b, size_t item)
{
    uint32_t first = (uint32_t)(item - sample_item_count(b)) * PROBES_PER_ITEM;
    return (sp_interval){first, sp_min_u32(first + PROBES_PER_ITEM, (uint32_t)b->probe_plan.count)};
}

/* The items of samples come first, and then those of probes. */
static sp_bytes trace_item(void *context, size_t item, sp_worker *worker)
{
    const baker *b = context;

    if (item < sample_item_count(b)) {
        sp_interval range = samples_of_item(b, item);
        sp_sample_light *light = SP_NEW(&worker->scratch, sp_sample_light, range.end - range.first);
        sp_integrate(&b->cache, range, &worker->scratch, light);
        return (sp_bytes){(uint8_t *)light, (range.end - range.first) * sizeof *light};
    }
    sp_interval range = probes_of_item(b, item);
    sp_disk_packed_probe *probes =
        SP_NEW(&worker->scratch, sp_disk_packed_probe, range.end - range.first);
    sp_probes_trace(&b->cache, &b->probe_plan, range, &worker->scratch, probes);
    return (sp_bytes){(uint8_t *)probes, (range.end - range.first) * sizeof *probes};
}

static void collect_items(baker *b, const sp_bytes *results, size_t count)
{
    b->traced = sp_traced_light_make(&b->arena, b->samples.list.count);
    b->probes = SP_NEW(&b->build->arena, sp_disk_packed_probe, b->probe_plan.count);
    for (size_t item = 0; item < sample_item_count(b); item++)
        sp_traced_light_put(&b->traced, samples_of_item(b, item), (const void *)results[item].data);
    for (size_t item = sample_item_count(b); item < count; item++)
        memcpy(b->probes + probes_of_item(b, item).first, results[item].data, results[item].size);
}

/* False if this process is a shard, and has only stored its share. */
static bool trace_all(baker *b, const sp_work_store *store)
{
    size_t count =
        sample_item_count(b) + (b->probe_plan.count + PROBES_PER_ITEM - 1) / PROBES_PER_ITEM;
    sp_arena items = {.policy = b->arena.policy};
    sp_bytes *results = SP_NEW(&items, sp_bytes, count);
    bool whole =
        sp_work_run(b->build, store, "tracing light", count, trace_item, b, &items, results);
    if (whole)
        collect_items(b, results, count);
    sp_arena_free(&items);
    return whole;
}

/* ---- Finishing ---- */

static void finish_light(baker *b)
{
    b->light = sp_traced_light_filter(b->build, &b->samples, b->settings->denoise, b->cache.quality,
                                      &b->traced);
    sp_arena_mark mark = sp_arena_save(&b->arena);
    bool *changed = SP_NEW(&b->arena, bool, b->samples.list.count);
    sp_leaks leaks = sp_leaks_find(&b->arena, &b->samples, b->traced.enclosed);
    sp_stop_leaks(b->build, &leaks, b->light, changed);
    sp_seams seams = sp_seams_find(b->build, &b->arena, &b->samples);
    sp_stitch(b->build, &seams, changed, b->light);
    sp_stitch_terrain_tiles(b->build, &b->samples, changed, b->light);
    sp_arena_rewind(&b->arena, mark);
    sp_explain_darkness(b->build, &b->samples, b->traced.enclosed, b->light);
}

static bool has_normal_maps(const sp_pack *pack)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, TRIANGLES); i++) {
        const sp_disk_traits *traits = sp_pack_triangle_traits(pack, i);
        if ((traits->flags & SP_TRAIT_LIGHTMAP) &&
            SP_ARRAY(pack, MATERIALS)[traits->material].maps[SP_DISK_MAP_NORMAL].texture !=
                SP_DISK_NONE)
            return true;
    }
    return false;
}

static bool wants_directions(const baker *b)
{
    return b->settings->directional == SP_SWITCH_AUTO ? has_normal_maps(&b->pack)
                                                      : b->settings->directional == SP_SWITCH_ON;
}

static void put_atlas(baker *b, sp_model *model)
{
    const sp_texel_samples *atlas = &b->samples;
    sp_arena *arena = &b->build->arena;
    size_t texel_count = sp_samples_row_count(atlas) * atlas->width;
    size_t direction_count = wants_directions(b) ? texel_count : 0;
    sp_disk_light_page *pages = SP_NEW(arena, sp_disk_light_page, atlas->page_count);
    uint32_t *texels = SP_NEW(arena, uint32_t, texel_count);
    sp_disk_light_direction *directions = SP_NEW(arena, sp_disk_light_direction, direction_count);
    for (uint32_t i = 0; i < atlas->page_count; i++) {
        size_t first = (size_t)i * atlas->width * atlas->height;
        sp_page page = {texels + first, direction_count > 0 ? directions + first : NULL};
        pages[i] = sp_page_write(&b->build->scratch, atlas, i, b->light, page);
    }
    SP_PUT(b->build, model, LIGHT_PAGES, pages, atlas->page_count);
    SP_PUT(b->build, model, LIGHT_TEXELS, texels, texel_count);
    SP_PUT(b->build, model, LIGHT_DIRECTIONS, directions, direction_count);
}

static void bake_as_one(baker *b, const sp_work_store *store, sp_model *model)
{
    sp_irradiance_cache_build(b->build, &b->arena, &b->samples, sp_quality_of(b->settings->samples),
                              b->settings->bounces, &b->cache);
    if (trace_all(b, store)) {
        finish_light(b);
        put_atlas(b, model);
        sp_probes_put(b->build, &b->probe_plan, b->probes, model);
    }
}

/* Only the lamps in no group draw probes to them, so that moving another changes no other's light.
 */
static sp_result plan_probes(baker *b, const sp_group_ids *groups)
{
    if (groups->count == 1)
        return sp_probes_plan(b->build, b->settings, &b->tracer, &b->probe_plan);
    sp_group_sources *fixed = SP_NEW(&b->arena, sp_group_sources, 1);
    sp_group_sources_pick(&b->arena, &b->pack, groups->items[0], fixed);
    sp_group_sources_prepare(&b->arena, &b->tracer, groups->items[0], fixed);
    return sp_probes_plan(b->build, b->settings, &fixed->tracer, &b->probe_plan);
}

static sp_result bake(baker *b, const sp_source_texture *textures, const sp_work_store *store,
                      sp_model *model)
{
    sp_model_view(model, &b->pack);
    sp_tracer_init(b->build, &b->arena, &b->pack, textures, &b->tracer);
    sp_layered_scene scene = {b->settings,
                              &b->tracer,
                              &b->samples,
                              &b->probe_plan,
                              sp_doors_find(&b->build->arena, &b->arena, &b->tracer.surfaces),
                              sp_list_groups(&b->arena, &b->pack),
                              wants_directions(b)};
    SP_TRY(plan_probes(b, &scene.groups));
    sp_samples_place(b->build, &b->arena, &b->tracer, &b->samples);
    if (scene.groups.count > 1 || scene.doors.list.count > 0)
        SP_TRY(sp_bake_layered(b->build, &b->arena, &scene, store, model));
    else
        bake_as_one(b, store, model);
    sp_shadow_masks_bake(b->build, b->settings, &b->samples, store, model);
    return SP_DONE;
}

sp_result sp_light_stage(sp_build *build, const sp_light_settings *settings,
                         const sp_source_texture *textures, const struct sp_work_store *store,
                         sp_model *model)
{
    baker b = {.build = build, .settings = settings, .arena = {.policy = build->arena.policy}};
    sp_result result = bake(&b, textures, store, model);
    sp_arena_free(&b.arena);
    return result;
}
