/* Runs a bake. The texel samples are placed and the irradiance cache is built. Samples and probes
 * are then traced in independent items, and last the light is finished and stored. Only the tracing
 * is shared between machines; each machine that needs the other steps repeats them. */
#include "tools/scenec/light/light.h"

#include "runtime/core/collide/query.h"
#include "tools/common/cache/work.h"
#include "tools/scenec/light/darkness.h"
#include "tools/scenec/light/denoise.h"
#include "tools/scenec/light/finish.h"
#include "tools/scenec/light/integrate.h"
#include "tools/scenec/light/probes.h"
#include "tools/scenec/light/shadow_masks.h"
#include "tools/scenec/light/terrain_tiles.h"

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
    sp_estimate *light[SP_LIGHT_PARTS]; /* for each sample; the parts end up summed in the first */
    sp_vec3 *outliers;
    float *clearances;
    bool *enclosed;
    sp_disk_packed_probe *probes;
} baker;

/* ---- Tracing ---- */

static size_t sample_item_count(const baker *b)
{
    return (b->samples.list.count + SAMPLES_PER_ITEM - 1) / SAMPLES_PER_ITEM;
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
        uint32_t first = (uint32_t)item * SAMPLES_PER_ITEM;
        sp_interval range = {first,
                             sp_min_u32(first + SAMPLES_PER_ITEM, (uint32_t)b->samples.list.count)};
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
    for (int part = 0; part < SP_LIGHT_PARTS; part++)
        b->light[part] = SP_NEW(&b->arena, sp_estimate, b->samples.list.count);
    b->outliers = SP_NEW(&b->arena, sp_vec3, b->samples.list.count);
    b->clearances = SP_NEW(&b->arena, float, b->samples.list.count);
    b->enclosed = SP_NEW(&b->arena, bool, b->samples.list.count);
    b->probes = SP_NEW(&b->build->arena, sp_disk_packed_probe, b->probe_plan.count);
    for (size_t i = 0; i < b->samples.list.count; i++) {
        const sp_sample_light *block = (const sp_sample_light *)results[i / SAMPLES_PER_ITEM].data;
        for (int part = 0; part < SP_LIGHT_PARTS; part++)
            b->light[part][i] = block[i % SAMPLES_PER_ITEM].parts[part];
        b->outliers[i] = block[i % SAMPLES_PER_ITEM].outlier;
        b->clearances[i] = block[i % SAMPLES_PER_ITEM].clearance;
        b->enclosed[i] = block[i % SAMPLES_PER_ITEM].enclosed;
    }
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
    for (int part = 0; part < SP_LIGHT_PARTS && b->settings->denoise; part++)
        sp_denoise(b->build, &b->samples, b->clearances, part, b->cache.quality, b->light[part]);
    sp_estimate *light = sp_sum_parts(b->light, b->samples.list.count);
    if (b->settings->denoise)
        sp_spread_outliers(b->build, &b->samples, b->outliers, light);
    for (size_t i = 0; i < b->samples.list.count && !b->settings->denoise; i++)
        light[i].color = sp_v3_add(light[i].color, b->outliers[i]);
    bool *changed = SP_NEW(&b->arena, bool, b->samples.list.count);
    sp_stop_leaks(b->build, &b->samples, b->enclosed, light, changed);
    sp_stitch(b->build, &b->samples, changed, light);
    sp_stitch_terrain_tiles(b->build, &b->samples, changed, light);
    sp_explain_darkness(b->build, &b->samples, b->enclosed, light);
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

static void put_atlas(baker *b, sp_model *model)
{
    const sp_texel_samples *atlas = &b->samples;
    sp_arena *arena = &b->build->arena;
    size_t texel_count = sp_samples_row_count(atlas) * atlas->width;
    bool directional = b->settings->directional == SP_SWITCH_AUTO
                           ? has_normal_maps(&b->pack)
                           : b->settings->directional == SP_SWITCH_ON;
    size_t direction_count = directional ? texel_count : 0;
    sp_disk_light_page *pages = SP_NEW(arena, sp_disk_light_page, atlas->page_count);
    uint32_t *texels = SP_NEW(arena, uint32_t, texel_count);
    sp_disk_light_direction *directions = SP_NEW(arena, sp_disk_light_direction, direction_count);
    for (uint32_t i = 0; i < atlas->page_count; i++) {
        size_t first = (size_t)i * atlas->width * atlas->height;
        sp_page page = {texels + first, direction_count > 0 ? directions + first : NULL};
        pages[i] = sp_page_write(&b->build->scratch, atlas, i, b->light[0], page);
    }
    SP_PUT(b->build, model, LIGHT_PAGES, pages, atlas->page_count);
    SP_PUT(b->build, model, LIGHT_TEXELS, texels, texel_count);
    SP_PUT(b->build, model, LIGHT_DIRECTIONS, directions, direction_count);
}

static void put_probes(baker *b, sp_model *model)
{
    const sp_probe_plan *plan = &b->probe_plan;
    const sp_disk_probe_lattice *lattice =
        sp_arena_copy(&b->build->arena, &plan->lattice, 1, sizeof plan->lattice);
    SP_PUT(b->build, model, PACKED_PROBE_LATTICE, lattice, plan->count > 0);
    SP_PUT(b->build, model, PACKED_PROBE_KEYS, plan->keys, plan->count);
    SP_PUT(b->build, model, PACKED_PROBES, b->probes, plan->count);
}

static sp_result bake(baker *b, const sp_source_texture *textures, const sp_work_store *store,
                      sp_model *model)
{
    sp_model_view(model, &b->pack);
    sp_tracer_init(b->build, &b->arena, &b->pack, textures, &b->tracer);
    SP_TRY(sp_probes_plan(b->build, b->settings, &b->tracer, &b->probe_plan));
    sp_samples_place(b->build, &b->arena, &b->tracer, &b->samples);
    sp_link_terrain_tiles(b->build, &b->samples);
    sp_irradiance_cache_build(b->build, &b->arena, &b->samples, sp_quality_of(b->settings->samples),
                              b->settings->bounces, &b->cache);
    if (trace_all(b, store)) {
        finish_light(b);
        put_atlas(b, model);
        put_probes(b, model);
    }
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
