/* Bakes a group's layers, each from its coarse light.
 *
 * Where a layer matters, it is baked as a whole scene is, on just those samples: with a final
 * gather that ends at the coarse light, and with only the paths that cross the layer's own doors.
 * Where it is faint, the coarse light is interpolated instead. Direct light casts sharp shadows
 * however faint it is, so it is always found texel by texel. */
#include "tools/scenec/light/site.h"

#include "runtime/core/base/elementary.h"

#include "tools/common/cache/cache.h"
#include "tools/scenec/light/integrate.h"
#include "tools/scenec/light/terrain_tiles.h"
#include "tools/scenec/light/traced_light.h"

#define SAMPLES_PER_ITEM (8 * SP_SAMPLE_BLOCK)

/* Fewer samples than this are filtered sooner than threads are started. */
#define MIN_THREADED_SAMPLES 20000u

/* A layer's errors are measured against its own light, and this share of that beneath it. */
#define BENEATH_SHARE 0.3f

/* A stored texel may be off by these shares: of its light, where that is fine and where it is
 * coarse; of the light beneath it; and of the cut-off. */
#define FINE_TOLERANCE 0.006f
#define COARSE_TOLERANCE 0.04f
#define BENEATH_TOLERANCE 0.004f
#define CUTOFF_TOLERANCE 1.0f

/* A sample that is baked on its own. */
typedef struct fine_sample {
    uint32_t sample;
    float gain;
    sp_estimate coarse; /* the share of the indirect light that its paths do not bring */
} fine_sample;

typedef struct layer_baker {
    const sp_site *site;
    const sp_group_light *group;
    const sp_work_store *store;
    sp_coarse_layers layers;
    float cutoff;

    /* For each element or sample. They are clear between layers. */
    const sp_coarse_light **of_elements;
    sp_cache_entry *entries;
    sp_estimate *light;
    float *tolerances; /* in lux */
    bool *fixed;       /* stitching leaves it alone */
    uint32_t *places;  /* in `fine`, plus 1 */

    /* Of the present layer, and in `arena`. */
    sp_arena arena;
    const sp_coarse_layer *layer;
    const sp_coarse_layer *below[SP_MAX_SUBLAYERS];
    uint32_t below_count;
    SP_LIST(fine_sample) fine;
    sp_tracer tracer;
    sp_texel_samples subset;
    sp_irradiance_cache cache;
} layer_baker;

/* ---- From elements to samples ---- */

static sp_coarse_light interpolate(const layer_baker *b, uint32_t sample)
{
    sp_coarse_light sum = {0};
    for (uint32_t k = 0; k < SP_ELEMENT_TAPS; k++) {
        sp_tap tap = b->site->elements.taps[sample].taps[k];
        const sp_coarse_light *light = b->of_elements[tap.element];
        if (!light)
            continue;
        sum.direct = sp_v3_add_scaled(sum.direct, light->direct, tap.weight);
        sum.indirect = sp_v3_add_scaled(sum.indirect, light->indirect, tap.weight);
        sum.direction = sp_v3_add_scaled(sum.direction, light->direction, tap.weight);
        sum.beneath += light->beneath * tap.weight;
        sum.gain += light->gain * tap.weight;
        sum.fineness += light->fineness * tap.weight;
    }
    return sum;
}

/* Gives an element's samples their coarse light, and marks those that need more. */
static void spread_element(layer_baker *b, const sp_coarse_light *own)
{
    const sp_elements *elements = &b->site->elements;
    const uint32_t *starts = elements->member_starts + own->receiver;
    for (uint32_t i = starts[0]; i < starts[1]; i++) {
        uint32_t sample = elements->members[i];
        sp_coarse_light at = interpolate(b, sample);
        if (!(at.gain > 0))
            continue;
        b->light[sample] = (sp_estimate){.color = sp_v3_scale(at.indirect, at.gain),
                                         .direction = sp_v3_scale(at.direction, at.gain)};
        b->tolerances[sample] =
            COARSE_TOLERANCE * (1 - at.fineness) * sp_v3_largest(b->light[sample].color) +
            BENEATH_TOLERANCE * at.beneath + CUTOFF_TOLERANCE * b->cutoff;
        b->places[sample] = at.fineness > 0 || own->near_direct;
    }
}

static bool may_have_gain(const layer_baker *b, uint32_t element)
{
    const sp_elements *elements = &b->site->elements;
    for (uint32_t k = elements->neighbour_starts[element];
         k < elements->neighbour_starts[element + 1]; k++) {
        const sp_coarse_light *light = b->of_elements[elements->neighbours[k].element];
        if (light && light->gain > 0)
            return true;
    }
    return false;
}

/* The layer's entries for elements of the lightmap, which come first. */
static size_t lightmap_entry_count(const layer_baker *b)
{
    size_t count = b->layer->light.count;
    while (count > 0 && b->layer->light.items[count - 1].receiver >= b->site->elements.first_door)
        count--;
    return count;
}

/* Sets the irradiance cache to the layer's own light, or else clears it. */
static void fill_entries(layer_baker *b, bool clear)
{
    const sp_elements *elements = &b->site->elements;
    for (size_t i = 0; i < b->layer->reflected.count; i++) {
        sp_irradiance_at at = b->layer->reflected.items[i];
        const uint32_t *starts = elements->member_starts + at.receiver;
        for (uint32_t k = starts[0]; k < starts[1]; k++)
            b->entries[elements->members[k]].irradiance = clear ? sp_v3_splat(0) : at.irradiance;
    }
}

/* A path that has crossed some of the layer's doors ends at the light that has crossed the rest. */
static sp_vec3 irradiance_past_doors(const void *context, uint32_t entry,
                                     const sp_door_set *crossed)
{
    const layer_baker *b = context;
    uint32_t element = b->site->elements.of_samples[entry];
    sp_vec3 sum = {0};
    for (uint32_t i = 0; i < b->below_count; i++) {
        sp_door_set both = b->below[i]->doors;
        if (!sp_door_set_join(&both, crossed) || !sp_door_sets_equal(&both, &b->layer->doors))
            continue;
        const sp_irradiance_at *at = SP_FIND_RECEIVER(b->below[i]->reflected, element);
        sum = at ? sp_v3_add(sum, at->irradiance) : sum;
    }
    return sum;
}

/* ---- The fine samples ---- */

/* The geometric mean of the elements that are baked finely and are in the open. */
static float typical_brightness(const layer_baker *b)
{
    double sum = 0;
    double count = 0;
    for (size_t i = 0, end = lightmap_entry_count(b); i < end; i++) {
        const sp_coarse_light *light = &b->layer->light.items[i];
        float lux = sp_luminance(sp_v3_add(light->direct, light->indirect));
        if (light->fineness > 0 && lux > 0 &&
            b->site->transport.receivers[light->receiver].openness > 0) {
            sum += sp_log(lux);
            count++;
        }
    }
    return count > 0 ? (float)sp_exp(sum / count) : 0;
}

static sp_effort effort_at(const layer_baker *b, uint32_t sample, const sp_coarse_light *at,
                           const sp_effort_scale *scale)
{
    uint32_t element = b->site->elements.of_samples[sample];
    const sp_coarse_light *own = b->of_elements[element];
    const sp_receiver *receiver = &b->site->transport.receivers[element];
    float indirect = sp_luminance(at->indirect);
    sp_forecast forecast = {
        .brightness = indirect + sp_luminance(at->direct) + BENEATH_SHARE * at->beneath,
        .indirect = indirect,
        .path_variance = sp_max(own->path_square - indirect * indirect, 0),
        .emitter_square = own->emitter_square,
        .openness = receiver->openness,
        .roughness = receiver->roughness + sp_lone_share(&b->site->parted, sample)};
    sp_effort effort = sp_effort_for(&b->site->samples->list.items[sample], &forecast, scale);
    effort.coarse_share = 1 - sp_min(at->fineness, 1);
    effort.path_count = at->fineness > 0 ? effort.path_count : 0;
    return effort;
}

/* Makes `subset` and its efforts from the samples that are marked. */
static void gather_fine_samples(layer_baker *b)
{
    const sp_texel_samples *all = &b->site->parted;
    for (uint32_t i = 0; i < all->list.count; i++) {
        if (b->places[i]) {
            SP_PUSH(&b->arena, b->fine)->sample = i;
            b->places[i] = (uint32_t)b->fine.count;
        }
    }
    size_t count = b->fine.count;
    b->subset =
        (sp_texel_samples){.tracer = &b->tracer,
                           .list = {SP_NEW(&b->arena, sp_texel_sample, count), count, count},
                           .links = SP_NEW(&b->arena, sp_links, count),
                           .pool_starts = all->pool_starts};
    b->cache.efforts = SP_NEW(&b->arena, sp_effort, count);
    sp_effort_scale scale = {b->site->quality, typical_brightness(b), all->list.count};
    for (uint32_t i = 0; i < count; i++) {
        fine_sample *fine = &b->fine.items[i];
        b->subset.list.items[i] = all->list.items[fine->sample];
        for (uint32_t side = 0; side < 4; side++) {
            uint32_t link = all->links[fine->sample].next[side];
            uint32_t place = b->places[link / 4];
            b->subset.links[i].next[side] =
                place > 0 ? 4 * (place - 1) + link % 4 : 4 * i + (side + 2) % 4;
        }
        sp_coarse_light at = interpolate(b, fine->sample);
        b->cache.efforts[i] = effort_at(b, fine->sample, &at, &scale);
        fine->gain = at.gain;
        sp_estimate_add(&fine->coarse,
                        &(sp_estimate){.color = at.indirect, .direction = at.direction},
                        b->cache.efforts[i].coarse_share);
    }
    for (size_t i = 0; i < count; i++)
        b->places[b->fine.items[i].sample] = 0;
}

/* Items are all of about one size, so that none is too short for its path guides to learn. */
static sp_interval samples_of_item(const layer_baker *b, size_t item)
{
    size_t count = (b->fine.count + SAMPLES_PER_ITEM - 1) / SAMPLES_PER_ITEM;
    return (sp_interval){(uint32_t)((uint64_t)item * b->fine.count / count),
                         (uint32_t)((uint64_t)(item + 1) * b->fine.count / count)};
}

static sp_bytes trace_item(void *context, size_t item, sp_worker *worker)
{
    const layer_baker *b = context;
    sp_interval range = samples_of_item(b, item);
    sp_sample_light *light = SP_NEW(&worker->scratch, sp_sample_light, range.end - range.first);
    sp_integrate(&b->cache, range, &worker->scratch, light);
    return (sp_bytes){(uint8_t *)light, (range.end - range.first) * sizeof *light};
}

static void filter_fine_light(layer_baker *b, const sp_bytes *results, size_t item_count)
{
    const sp_site *site = b->site;
    sp_traced_light traced = sp_traced_light_make(&b->arena, b->fine.count);
    for (size_t item = 0; item < item_count; item++)
        sp_traced_light_put(&traced, samples_of_item(b, item), (const void *)results[item].data);
    for (size_t i = 0; i < b->fine.count; i++) {
        uint32_t element = site->elements.of_samples[b->fine.items[i].sample];
        sp_estimate_add(&traced.parts[SP_LIGHT_INDIRECT][i], &b->fine.items[i].coarse, 1);
        if (b->cache.efforts[i].path_count == 0)
            traced.clearances[i] = site->transport.receivers[element].clearance;
    }
    uint32_t thread_count = site->build->thread_count;
    site->build->thread_count = b->fine.count < MIN_THREADED_SAMPLES ? 1 : thread_count;
    const sp_estimate *light = sp_traced_light_filter(
        site->build, &b->subset, site->settings->denoise, site->quality, &traced);
    site->build->thread_count = thread_count;

    for (size_t i = 0; i < b->fine.count; i++) {
        uint32_t sample = b->fine.items[i].sample;
        b->light[sample] = (sp_estimate){0};
        sp_estimate_add(&b->light[sample], &light[i], b->fine.items[i].gain);
        b->tolerances[sample] += FINE_TOLERANCE * sp_v3_largest(b->light[sample].color);
        b->fixed[sample] = false;
    }
}

/* False if this process is a shard. */
static bool bake_fine_samples(layer_baker *b, uint32_t number)
{
    const sp_site *site = b->site;
    b->tracer = *b->group->tracer;
    b->tracer.doors = site->doors.list.count > 0 ? &site->doors : NULL;
    b->tracer.crossed = b->layer->doors;
    b->below_count = sp_sublayers(&b->layers, b->layer, b->below);
    b->cache = (sp_irradiance_cache){.samples = &b->subset,
                                     .surface = site->samples,
                                     .rules = {&b->tracer, b->group->bounces},
                                     .entries = b->entries,
                                     .quality = site->quality,
                                     .sills = &site->sills,
                                     .past_doors = irradiance_past_doors,
                                     .context = b};
    gather_fine_samples(b);

    /* Most layers have few items, so each starts at another shard. */
    sp_work_store store = b->store ? *b->store : (sp_work_store){0};
    sp_key_add_number(&store.key, number);
    if (store.shard_count > 0)
        store.shard =
            (uint32_t)((store.shard + store.key.low % store.shard_count) % store.shard_count);
    size_t count = (b->fine.count + SAMPLES_PER_ITEM - 1) / SAMPLES_PER_ITEM;
    sp_bytes *results = SP_NEW(&b->arena, sp_bytes, count);
    fill_entries(b, false);
    bool whole = sp_work_run(site->build, b->store ? &store : NULL, "tracing light", count,
                             trace_item, b, &b->arena, results);
    fill_entries(b, true);
    if (whole && count > 0)
        filter_fine_light(b, results, count);
    return whole;
}

/* ---- Layers ---- */

static void store_probes(const layer_baker *b, sp_arena *arena, sp_stored_layers *stored)
{
    const sp_coarse_layer *layer = b->layer;
    for (size_t i = 0; i < layer->probes.count; i++) {
        const sp_coarse_light *light =
            &layer->light.items[layer->light.count - layer->probes.count + i];
        if (light->gain > 0)
            sp_store_layer_probe(arena, light->receiver - b->site->elements.count,
                                 &layer->probes.items[i], light->gain, stored);
    }
}

/* `sill_lights` holds what earlier layers have handed on, and gains what this one does. */
static void finish_layer(layer_baker *b, sp_arena *arena, sp_sill_lights *sill_lights,
                         sp_stored_layers *stored)
{
    const sp_site *site = b->site;
    const sp_door_set *doors = &b->layer->doors;
    sp_stop_leaks(site->build, &site->leaks, b->light, b->fixed);
    sp_stitch(site->build, &site->seams, b->fixed, b->light);
    sp_stitch_terrain_tiles(site->build, site->samples, b->fixed, b->light);
    for (size_t i = 0; i < sill_lights->count; i++) {
        const sp_sill_light *more = &sill_lights->items[i];
        if (!sp_door_sets_equal(&more->doors, doors))
            continue;
        sp_estimate_add(&b->light[more->sample], &more->light, 1);
        b->tolerances[more->sample] += FINE_TOLERANCE * sp_v3_largest(more->light.color);
    }
    size_t known_count = sill_lights->count;
    sp_sills_darken(arena, &site->sills, doors, b->light, sill_lights);
    for (size_t i = known_count; i < sill_lights->count; i++) {
        uint32_t index = sp_coarse_layer_get(arena, &b->layers, &sill_lights->items[i].doors);
        b->layers.list.items[index]->is_kept = true;
    }

    sp_store_layer_begin(arena, doors, stored);
    sp_store_layer_patches(arena, &site->layout, b->light, b->tolerances, stored);
    store_probes(b, arena, stored);
    sp_store_layer_end(stored);
}

static bool bake_layer(layer_baker *b, uint32_t number, sp_arena *arena,
                       sp_sill_lights *sill_lights, sp_stored_layers *stored)
{
    size_t sample_count = b->site->samples->list.count;
    b->layer = b->layers.list.items[number];
    const sp_coarse_light *light = b->layer->light.items;
    size_t count = lightmap_entry_count(b);
    memset(b->light, 0, sample_count * sizeof *b->light);
    memset(b->tolerances, 0, sample_count * sizeof *b->tolerances);
    memset(b->fixed, true, sample_count);
    for (size_t i = 0; i < count; i++)
        b->of_elements[light[i].receiver] = &light[i];
    for (size_t i = 0; i < count; i++) {
        if (may_have_gain(b, light[i].receiver))
            spread_element(b, &light[i]);
    }
    bool whole = bake_fine_samples(b, number);
    if (whole)
        finish_layer(b, arena, sill_lights, stored);
    for (size_t i = 0; i < count; i++)
        b->of_elements[light[i].receiver] = NULL;
    sp_arena_free(&b->arena);
    memset(&b->fine, 0, sizeof b->fine);
    return whole;
}

bool sp_bake_layers(const sp_site *site, const sp_group_light *group, const sp_work_store *store,
                    sp_arena *arena, sp_stored_layers *stored)
{
    size_t count = site->samples->list.count;
    layer_baker b = {.site = site,
                     .group = group,
                     .store = store,
                     .layers = sp_radiosity_solve(site->build, arena, group),
                     .of_elements = SP_NEW(arena, const sp_coarse_light *, site->elements.count),
                     .entries = SP_NEW(arena, sp_cache_entry, count),
                     .light = SP_NEW(arena, sp_estimate, count),
                     .tolerances = SP_NEW(arena, float, count),
                     .fixed = SP_NEW(arena, bool, count),
                     .places = SP_NEW(arena, uint32_t, count),
                     .arena = {.policy = arena->policy}};
    b.cutoff = sp_layers_plan(arena, group, site->quality, &b.layers);
    for (size_t i = 0; i < count; i++)
        b.entries[i].beside_a_wall = sp_is_beside_a_wall(&site->samples->list.items[i]);

    /* Sills hand light on to layers of one more door, and may add those. */
    sp_sill_lights sill_lights = {0};
    bool whole = true;
    for (uint32_t size = 0; size <= SP_DISK_LAYER_DOORS; size++) {
        for (uint32_t i = 0; i < b.layers.list.count; i++) {
            const sp_coarse_layer *layer = b.layers.list.items[i];
            if (layer->is_kept && sp_door_set_size(&layer->doors) == size)
                whole &= bake_layer(&b, i, arena, &sill_lights, stored);
        }
    }
    return whole;
}
