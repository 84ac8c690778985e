/* Bakes each group by itself, on a site that they all share.
 *
 * The cache keeps the site's rays under a key that covers no light, and each group's layers under
 * one that adds only its own sources. So after an edit to one group, the others are just read. */
#include "tools/scenec/light/layered_bake.h"

#include "tools/common/cache/cache.h"
#include "tools/scenec/light/darkness.h"
#include "tools/scenec/light/light.h"
#include "tools/scenec/light/site.h"

static bool describes_sources(uint32_t kind)
{
    return kind == SP_SECTION_LIGHTS || kind == SP_SECTION_LIGHT_RANGES ||
           kind == SP_SECTION_LIGHT_MEMBERS || kind == SP_SECTION_SKY ||
           kind == SP_SECTION_SKY_TEXELS || kind == SP_SECTION_SKY_LAYERS ||
           kind == SP_SECTION_SKY_LAYER_TEXELS;
}

/* Of all that the site is made from. The samples depend on whether there is any daylight. */
static sp_key site_key(const sp_layered_scene *scene, sp_key key)
{
    const sp_pack *pack = scene->tracer->pack;
    for (const uint32_t *kind = sp_light_reads; *kind; kind++) {
        if (!describes_sources(*kind))
            sp_key_add(&key, pack->private_data[*kind],
                       (size_t)pack->private_count[*kind] * sp_section_stride(*kind));
    }
    sp_key_add_number(&key, sp_has_daylight(scene->tracer));
    sp_key_add(&key, &scene->probes->lattice, sizeof scene->probes->lattice);
    sp_key_add(&key, scene->probes->keys, scene->probes->count * sizeof *scene->probes->keys);
    return key;
}

static void prepare_site(sp_arena *arena, const sp_layered_scene *scene, const sp_work_store *store,
                         sp_site *site)
{
    sp_texel_samples *samples = scene->samples;
    site->sills = sp_sills_find(arena, samples, &site->doors);
    site->parted = *samples;
    site->parted.links = site->sills.links;
    site->elements = sp_elements_make(site->build, arena, &site->parted, &site->doors);
    site->transport = (sp_transport){.elements = &site->elements,
                                     .doors = &site->doors,
                                     .sills = &site->sills,
                                     .probes = scene->probes};

    /* Every shard needs all of these rays, and the next bake will want them again. */
    sp_keys kept = {0};
    sp_work_store whole = store ? *store : (sp_work_store){0};
    whole.shard = whole.shard_count = 0;
    whole.entries = &kept;
    sp_transport_trace(site->build, arena, store ? &whole : NULL, site->quality, &site->transport);

    site->enclosed = SP_NEW(arena, bool, samples->list.count);
    for (size_t i = 0; i < samples->list.count; i++)
        site->enclosed[i] = site->transport.receivers[site->elements.of_samples[i]].enclosed;
    site->leaks = sp_leaks_find(arena, samples, site->enclosed);
    site->seams = sp_seams_find(site->build, arena, samples);
    site->layout = sp_patch_layout_make(arena, samples, scene->has_directions);
}

/* False if this process is a shard, and the group is not in the cache. `store` has the site's key.
 */
static bool add_group(const sp_site *site, const sp_tracer *whole, sp_group_id id,
                      const sp_work_store *store, sp_arena *arena, sp_stored_layers *all)
{
    sp_group_sources *sources = SP_NEW(arena, sp_group_sources, 1);
    sp_group_sources_pick(arena, whole->pack, id, sources);
    if (sources->is_empty)
        return true;
    sp_work_store own = store ? *store : (sp_work_store){0};
    sp_key_add(&own.key, &sources->key, sizeof sources->key);
    sp_bytes layers;
    if (!store || !sp_cache_get(own.cache, own.key, arena, &layers)) {
        sp_group_sources_prepare(arena, whole, id, sources);
        sp_group_light group = {&sources->tracer, &site->transport, site->settings->bounces,
                                sources->cutoff};
        sp_stored_layers stored = {0};
        if (!sp_bake_layers(site, &group, store ? &own : NULL, arena, &stored))
            return false;
        layers = sp_stored_layers_serialise(arena, &stored);
        if (store)
            sp_cache_put(own.cache, own.key, arena, layers);
    }
    sp_stored_layers_add(&site->build->arena, layers, id.group, id.node, all);
    return true;
}

static void put_dark_probes(const sp_site *site, sp_model *model)
{
    const sp_probe_plan *plan = site->transport.probes;
    sp_disk_packed_probe *probes = SP_NEW(&site->build->arena, sp_disk_packed_probe, plan->count);
    for (size_t i = 0; i < plan->count; i++)
        memcpy(probes[i].offset, site->transport.receivers[site->elements.count + i].offset,
               sizeof probes[i].offset);
    sp_probes_put(site->build, plan, probes, model);
}

/* With every group on and every door open. */
static void explain_darkness(sp_arena *arena, const sp_site *site, const sp_model *model)
{
    const sp_texel_samples *samples = site->samples;
    sp_pack pack;
    sp_model_view(model, &pack);
    sp_estimate *light = SP_NEW(arena, sp_estimate, samples->list.count);
    size_t count = (size_t)samples->width * samples->height;
    for (uint32_t page = 0; page < samples->page_count; page++) {
        float scale = sp_lightmap_scale(&pack, page);
        for (size_t i = page * count; i < (page + 1) * count; i++) {
            if (samples->texels[i] != SP_NONE)
                light[samples->texels[i]].color =
                    sp_v3_scale(sp_hdr_load(SP_ARRAY(&pack, LIGHT_TEXELS)[i]), scale);
        }
    }
    sp_explain_darkness(site->build, samples, site->enclosed, light);
}

sp_result sp_bake_layered(sp_build *build, sp_arena *arena, const sp_layered_scene *scene,
                          const sp_work_store *store, sp_model *model)
{
    sp_work_store keyed = store ? *store : (sp_work_store){0};
    if (store) {
        keyed.key = site_key(scene, store->base_key);
        store = &keyed;
    }
    sp_site site = {.build = build,
                    .settings = scene->settings,
                    .quality = sp_quality_of(scene->settings->samples),
                    .samples = scene->samples,
                    .doors = scene->doors};
    prepare_site(arena, scene, store, &site);

    sp_stored_layers all = {0};
    bool whole = true;
    for (size_t i = 0; i < scene->groups.count; i++) {
        sp_arena own = {.policy = arena->policy};
        sp_progress(build, "baking light groups", i, scene->groups.count);
        whole &= add_group(&site, scene->tracer, scene->groups.items[i], store, &own, &all);
        sp_arena_free(&own);
    }
    if (!whole || keyed.shard_count > 0)
        return SP_DONE;
    if (all.layers.count > SP_DISK_MAX_LIGHT_LAYERS)
        return sp_fail(build, SP_BAD_INPUT, "too-many-layers",
                       "the light groups and doors need %zu layers of light, and a pack holds %u; "
                       "merge groups, lower light.bounces, or give some doors the rule "
                       "\"shadow\": false",
                       all.layers.count, SP_DISK_MAX_LIGHT_LAYERS);
    put_dark_probes(&site, model);
    SP_PUT(build, model, LIGHT_DOORS, site.doors.list.items, site.doors.list.count);
    sp_stored_layers_put(build, &site.layout, &all, model);
    explain_darkness(arena, &site, model);
    return SP_DONE;
}
