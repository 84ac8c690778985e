/* Runs one stage by its descriptor.
 *
 * A stage's key covers the sections that it reads, its own settings and whatever else it is handed,
 * all by content. So a change reaches only the stages whose input it really alters. */
#include "tools/common/stage/stage.h"

#include "tools/common/settings/option.h"
#include "tools/common/stage/stage_cache.h"

#include <assert.h>
#include <string.h>

static const sp_option *settings_group(const sp_stage *stage)
{
    return stage->settings ? sp_option_field(&sp_option_root, stage->settings) : NULL;
}

bool sp_stage_is_enabled(const sp_stage *stage, const sp_settings *settings)
{
    const sp_option *group = settings_group(stage);
    const sp_option *enabled = group ? sp_option_field(group, "enabled") : NULL;
    return !enabled || *(const bool *)((const char *)settings + group->offset + enabled->offset);
}

uint32_t sp_stage_families_read(const sp_stage *stage)
{
    uint32_t families = 0;
    for (const uint32_t *kind = stage->reads; kind && *kind; kind++)
        families |= sp_section_family(*kind);
    return families;
}

/* ---- The cache key ---- */

static void add_settings(sp_key *key, const sp_stage *stage, const sp_stage_call *call)
{
    sp_arena *arena = &call->build->arena;
    const sp_option *group = settings_group(stage);
    if (!stage->setting_keys) {
        sp_key_add_text(key, sp_option_write(arena, group, call->settings));
        return;
    }
    const char *fields = (const char *)call->settings + group->offset;
    for (const char *const *name = stage->setting_keys; *name; name++)
        sp_key_add_text(key, sp_option_write(arena, sp_option_field(group, *name), fields));
}

void sp_key_add_section(sp_key *key, const sp_model_section *section)
{
    sp_key_add_number(key, section->entry.kind);
    sp_key_add(key, section->data, (size_t)section->entry.count * section->entry.stride);
}

void sp_key_add_welded(sp_key *key, const sp_welded *welded)
{
    sp_key_add(key, welded->instances, welded->instance_count * sizeof *welded->instances);
    sp_key_add(key, welded->traits, welded->traits_count * sizeof *welded->traits);
    for (uint32_t m = 0; m < welded->mesh_count; m++) {
        const sp_welded_mesh *mesh = &welded->meshes[m];
        sp_key_add_number(key, mesh->keep_whole);
        sp_key_add_number(key, mesh->is_shared);
        sp_key_add(key, &mesh->density_scale, sizeof mesh->density_scale);
        sp_key_add(key, mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices);
        for (uint32_t t = 0; t < mesh->triangle_count; t++) /* up to its padding */
            sp_key_add(key, &mesh->triangles[t], offsetof(sp_welded_triangle, has_uvs1) + 1);
    }
}

void sp_key_add_images(sp_key *key, const sp_source *source)
{
    for (size_t i = 0; i < source->textures.count; i++) {
        const sp_source_texture *texture = &source->textures.items[i];
        sp_key_add_text(key, texture->name);
        sp_key_add_number(key, texture->use);
        sp_key_add_number(key, texture->embedded);
        sp_key_add(key, texture->file.data, texture->file.size);
        sp_key_add(key, texture->alpha_file.data, texture->alpha_file.size);
    }
}

/* Of all that the stage reads, but for its sections. */
static sp_key base_key(const sp_stage *stage, const sp_stage_call *call, sp_key tool)
{
    sp_key key = tool;
    sp_key_add_text(&key, stage->name);
    sp_key_add(&key, call->model->origin, sizeof call->model->origin);
    if (stage->settings)
        add_settings(&key, stage, call);
    if (stage->reads_welded)
        sp_key_add_welded(&key, call->welded);
    if (stage->reads_images)
        sp_key_add_images(&key, call->source);
    return key;
}

static sp_key stage_key(const sp_stage *stage, const sp_stage_call *call, sp_key base)
{
    sp_key key = base;
    for (const uint32_t *kind = stage->reads; *kind; kind++) {
        const sp_model_section *section = sp_model_find(call->model, *kind);
        if (section)
            sp_key_add_section(&key, section);
    }
    return key;
}

/* ---- Running ---- */

static sp_result run_through_cache(const sp_stage *stage, sp_stage_call call,
                                   const sp_stage_cache *cache, bool *was_cached)
{
    sp_build *build = call.build;
    sp_key base = base_key(stage, &call, cache->tool);
    sp_key key = stage_key(stage, &call, base);
    *was_cached = sp_cache_replay_stage(build, cache->cache, key, call.model);
    if (*was_cached)
        return SP_DONE;

    sp_keys entries = {0};
    sp_work_store store = {cache->cache, key, cache->shard, cache->shard_count, &entries, base};
    call.store = &store;
    sp_snapshot before = sp_snapshot_take(build, call.model);
    SP_TRY(stage->run(&call));
    if (stage->is_sharded && cache->shard_count > 0)
        return SP_DONE;
    sp_cache_store_stage(build, cache->cache, key, &before, call.model);
    /* The whole result makes its work items redundant. */
    for (size_t i = 0; i < entries.count && !cache->cache->trouble; i++)
        sp_cache_forget(cache->cache, entries.items[i], &build->scratch);
    return SP_DONE;
}

static sp_result run_on_its_sections(const sp_stage *stage, sp_stage_call call,
                                     const sp_stage_cache *cache, bool *was_cached)
{
    sp_model *whole = call.model;
    sp_model shown = {0};
    memcpy(shown.origin, whole->origin, sizeof shown.origin);
    for (const uint32_t *kind = stage->reads; *kind; kind++)
        if (sp_model_find(whole, *kind))
            sp_model_put_section(call.build, &shown, sp_model_find(whole, *kind));
    call.model = &shown;
    SP_TRY(cache->cache ? run_through_cache(stage, call, cache, was_cached) : stage->run(&call));

    for (const uint32_t *kind = stage->reads; *kind; kind++) /* it may have removed some */
        sp_model_put(call.build, whole, *kind, NULL, 0);
    for (size_t i = 0; i < shown.sections.count; i++)
        sp_model_put_section(call.build, whole, &shown.sections.items[i]);
    return SP_DONE;
}

sp_result sp_stage_run(const sp_stage *stage, sp_stage_call call, const sp_stage_cache *cache,
                       bool *was_cached)
{
    *was_cached = false;
    sp_progress(call.build, stage->name, 0, 1);
    sp_snapshot before = sp_snapshot_take(call.build, call.model);
    SP_TRY(stage->reads ? run_on_its_sections(stage, call, cache, was_cached) : stage->run(&call));
    for (size_t i = 0; i < call.model->sections.count; i++) {
        sp_model_section *section = &call.model->sections.items[i];
        if (sp_snapshot_has(&before, section))
            continue;
        assert(section->entry.stage & stage->writes);
        /* Everything is made from the source, which the geometry stands for. */
        section->entry.depends =
            (sp_stage_families_read(stage) | SP_DISK_STAGE_GEOMETRY) & ~section->entry.stage;
    }
    if (stage->report)
        stage->report(&call);
    return SP_DONE;
}
