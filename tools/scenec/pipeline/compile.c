/* The order of the stages, and what each one's result depends on.
 *
 * A stage's key covers the sections that it reads, its own settings and whatever else it is handed,
 * all by content. So a change reaches only the stages whose input it really alters. A stage is
 * shown only the sections that it says it reads, so its key cannot miss one. */
#include "tools/scenec/pipeline/compile.h"

#include "tools/common/base/os.h"
#include "tools/common/settings/option.h"
#include "tools/lodgen/lod.h"
#include "tools/pvsgen/vis.h"
#include "tools/scenec/bvh/bvh.h"
#include "tools/scenec/effects/effects.h"
#include "tools/scenec/import/import.h"
#include "tools/scenec/light/light.h"
#include "tools/scenec/mesh/mesh.h"
#include "tools/scenec/pipeline/stage_cache.h"
#include "tools/scenec/rules/rules.h"
#include "tools/scenec/spatial/convex.h"
#include "tools/scenec/spatial/spatial.h"
#include "tools/scenec/terrain/terrain.h"
#include "tools/scenec/texture/texture.h"
#include "tools/scenec/unwrap/unwrap.h"

#include <string.h>

/* ---- Inputs that are not sections ---- */

static void key_draft(const sp_compile *compile, sp_key *key)
{
    const sp_welded *welded = &compile->welded;
    sp_key_add(key, welded->instances, welded->instance_count * sizeof *welded->instances);
    sp_key_add(key, welded->traits, welded->traits_count * sizeof *welded->traits);
    for (uint32_t m = 0; m < welded->mesh_count; m++) {
        const sp_welded_mesh *mesh = &welded->meshes[m];
        sp_key_add_number(key, mesh->keep_whole);
        sp_key_add(key, mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices);
        for (uint32_t t = 0; t < mesh->triangle_count; t++) /* up to its padding */
            sp_key_add(key, &mesh->triangles[t], offsetof(sp_welded_triangle, has_uvs1) + 1);
    }
}

static void key_unwrap(const sp_compile *compile, sp_key *key)
{
    const sp_light_settings *light = &compile->settings.light;
    sp_key_add(key, &light->texels_per_metre, sizeof light->texels_per_metre);
    sp_key_add_number(key, light->texel_budget);
    key_draft(compile, key);
}

static void key_images(const sp_compile *compile, sp_key *key)
{
    for (size_t i = 0; i < compile->source.textures.count; i++) {
        const sp_source_texture *texture = &compile->source.textures.items[i];
        sp_key_add_text(key, texture->name);
        sp_key_add_number(key, texture->use);
        sp_key_add(key, texture->file.data, texture->file.size);
        sp_key_add(key, texture->alpha_file.data, texture->alpha_file.size);
    }
}

/* ---- The stages ---- */

/* What a stage is run with. */
typedef struct stage_call {
    sp_build *build;
    const sp_settings *settings;
    sp_source *source;
    sp_welded *welded;
    sp_model *model;
    const sp_work_store *store;
} stage_call;

static sp_result prepare(const stage_call *call)
{
    const sp_settings *settings = call->settings;
    const char *stored = sp_option_write(&call->build->arena, &sp_option_root, settings);
    SP_PUT(call->build, call->model, SETTINGS, stored, strlen(stored) + 1);
    SP_TRY(sp_terrain_gather(call->build, &settings->terrain, call->source));
    sp_rules_apply(call->build, settings->rules.items, settings->rules.count, call->source);
    SP_TRY(sp_convex_replace(call->build, call->source));
    SP_TRY(sp_light_gather(call->build, &settings->light, call->source, call->model));
    const uint32_t *sprites = NULL;
    SP_TRY(sp_effects_gather(call->build, &settings->effects, call->source, &sprites));
    SP_TRY(sp_mesh_weld(call->build, &settings->mesh, call->source, call->welded, call->model));
    SP_TRY(sp_effects_stage(call->build, &settings->effects, sprites, call->model));
    return sp_terrain_stage(call->build, &settings->terrain, call->welded, call->model);
}

static sp_result unwrap(const stage_call *call)
{
    return sp_unwrap(call->build, &call->settings->light, call->welded, call->model);
}

static sp_result cluster(const stage_call *call)
{
    return sp_mesh_finish(call->build, call->welded, call->model);
}

static sp_result store_textures(const stage_call *call)
{
    return sp_texture_stage(call->build, &call->settings->textures, call->source, call->model);
}

static sp_result build_bvh(const stage_call *call)
{
    return sp_bvh_stage(call->build, call->model);
}

static sp_result build_trees(const stage_call *call)
{
    return sp_spatial_stage(call->build, &call->settings->trees, call->model);
}

static sp_result bake_light(const stage_call *call)
{
    return sp_light_stage(call->build, &call->settings->light, call->source->textures.items,
                          call->store, call->model);
}

static sp_result make_levels(const stage_call *call)
{
    return sp_lod_stage(call->build, &call->settings->lod, call->model);
}

static sp_result bake_visibility(const stage_call *call)
{
    return sp_vis_stage(call->build, &call->settings->vis, call->store, call->model);
}

typedef struct stage {
    const char *name;
    sp_result (*run)(const stage_call *call);
    bool wanted;
    bool sharded;          /* it hands its work to the store */
    const uint32_t *reads; /* kinds of section, ending in 0; NULL if it is never cached */
    const char *settings;  /* the group that it reads, or NULL */
    void (*key)(const sp_compile *compile, sp_key *key); /* adds the rest, or is NULL */
} stage;

/* ---- Running them ---- */

static sp_key stage_key(const sp_compile *compile, const stage *step)
{
    sp_key key = compile->tool;
    sp_key_add_text(&key, step->name);
    sp_key_add(&key, compile->model.origin, sizeof compile->model.origin);
    for (const uint32_t *kind = step->reads; *kind; kind++) {
        const sp_model_section *section = sp_model_find(&compile->model, *kind);
        sp_key_add(&key, section ? section->data : NULL,
                   section ? (size_t)section->entry.count * section->entry.stride : 0);
    }
    if (step->settings) {
        const sp_option *group = sp_option_field(&sp_option_root, step->settings);
        sp_key_add_text(&key, sp_option_write(&compile->build->arena, group, &compile->settings));
    }
    if (step->key)
        step->key(compile, &key);
    return key;
}

static sp_result run_through_cache(sp_compile *compile, const stage *step, stage_call call,
                                   bool *cached)
{
    sp_build *build = compile->build;
    sp_key key = stage_key(compile, step);
    *cached = sp_memo_replay_stage(build, compile->cache, key, call.model);
    if (*cached)
        return SP_DONE;

    sp_keys entries = {0};
    sp_work_store store = {compile->cache, key, compile->shard, compile->shard_count, &entries};
    call.store = &store;
    sp_memo_mark mark = sp_memo_begin(build, call.model);
    SP_TRY(step->run(&call));
    if (step->sharded && compile->shard_count > 0)
        return SP_DONE;
    sp_memo_store_stage(build, compile->cache, key, &mark, call.model);
    /* The whole stands in for its pieces. */
    for (size_t i = 0; i < entries.count && !compile->cache->trouble; i++)
        sp_cache_forget(compile->cache, entries.items[i], &build->scratch);
    return SP_DONE;
}

static void add_timing(sp_compile *compile, const char *name, double started, bool cached)
{
    *SP_PUSH(&compile->build->arena, compile->timings) =
        (sp_timing){name, sp_os_seconds() - started, cached};
}

static sp_result run_on_its_sections(sp_compile *compile, const stage *step, stage_call call,
                                     bool *cached)
{
    sp_build *build = compile->build;
    sp_model shown = {0};
    memcpy(shown.origin, compile->model.origin, sizeof shown.origin);
    for (const uint32_t *kind = step->reads; *kind; kind++)
        if (sp_model_find(&compile->model, *kind))
            sp_model_put_section(build, &shown, sp_model_find(&compile->model, *kind));
    call.model = &shown;
    SP_TRY(compile->cache ? run_through_cache(compile, step, call, cached) : step->run(&call));

    for (const uint32_t *kind = step->reads; *kind; kind++) /* it may have removed some */
        sp_model_put(build, &compile->model, *kind, NULL, 0);
    for (size_t i = 0; i < shown.sections.count; i++)
        sp_model_put_section(build, &compile->model, &shown.sections.items[i]);
    return SP_DONE;
}

static sp_result run_stage(sp_compile *compile, const stage *step)
{
    double started = sp_os_seconds();
    stage_call call = {compile->build,   &compile->settings, &compile->source,
                       &compile->welded, &compile->model,    NULL};
    bool cached = false;
    sp_progress(compile->build, step->name, 0, 1);
    SP_TRY(step->reads ? run_on_its_sections(compile, step, call, &cached) : step->run(&call));
    add_timing(compile, step->name, started, cached);
    return SP_DONE;
}

sp_result sp_compile_import(sp_compile *compile)
{
    const sp_settings *settings = &compile->settings;
    double started = sp_os_seconds();
    const char *file = compile->build->file;
    for (size_t i = 0; i < settings->inputs.count; i++) {
        sp_progress(compile->build, "import", i, settings->inputs.count);
        compile->build->file = settings->inputs.items[i].path;
        sp_result result = sp_import(compile->build, &settings->inputs.items[i], &settings->import,
                                     &compile->source);
        compile->build->file = file;
        SP_TRY(result);
    }
    add_timing(compile, "import", started, false);
    return SP_DONE;
}

sp_result sp_compile_stages(sp_compile *compile)
{
    static const uint32_t unwrap_reads[] = {SP_SECTION_TERRAIN, SP_SECTION_TERRAIN_HEIGHTS, 0};
    static const uint32_t cluster_reads[] = {SP_SECTION_LIGHT_VERTICES, 0};
    const sp_settings *settings = &compile->settings;
    bool light = settings->light.enabled;
    /* No bake needs the levels of detail, so one shard makes them for all. */
    bool levels = settings->lod.enabled && compile->shard == 0;
    const stage stages[] = {
        {"prepare", prepare, .wanted = true},
        {"unwrap", unwrap, light, .reads = unwrap_reads, .key = key_unwrap},
        {"cluster", cluster, true, .reads = cluster_reads, .key = key_draft},
        {"textures", store_textures, true, .reads = sp_texture_reads, "textures", key_images},
        {"bvh", build_bvh, true, .reads = sp_bvh_reads},
        {"trees", build_trees, true, .reads = sp_spatial_reads, "trees"},
        {"light", bake_light, light, .sharded = true, sp_light_reads, "light", key_images},
        {"lod", make_levels, levels, .reads = sp_lod_reads, "lod"},
        {"vis", bake_visibility, settings->vis.enabled, .sharded = true, sp_vis_reads, "vis"},
    };
    for (size_t i = 0; i < SP_LENGTH(stages); i++)
        if (stages[i].wanted)
            SP_TRY(run_stage(compile, &stages[i]));
    if (levels)
        sp_lod_report(compile->build, &settings->lod, &compile->model);
    return SP_DONE;
}
