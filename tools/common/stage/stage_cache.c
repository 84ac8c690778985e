/* An entry holds the sections that differ from the snapshot, then the messages since it. A section
 * that was removed is stored with a count of 0, which removes it again. */
#include "tools/common/stage/stage_cache.h"

#include "tools/common/base/serialise.h"

#include <string.h>

sp_snapshot sp_snapshot_take(sp_build *build, const sp_model *model)
{
    sp_snapshot snapshot = {*model, build->messages.count};
    snapshot.model.sections.capacity = model->sections.count;
    snapshot.model.sections.items = sp_arena_copy(&build->arena, model->sections.items,
                                                  model->sections.count, sizeof(sp_model_section));
    return snapshot;
}

/* Stages never write into an earlier section, so comparing addresses finds every change. */
bool sp_snapshot_has(const sp_snapshot *snapshot, const sp_model_section *section)
{
    const sp_model_section *then = sp_model_find(&snapshot->model, section->entry.kind);
    return then && then->data == section->data && then->entry.count == section->entry.count;
}

static void put_changes(sp_serialiser *writer, const sp_build *build, const sp_snapshot *before,
                        const sp_model *model)
{
    SP_LIST(sp_model_section) changes = {0};
    for (size_t i = 0; i < before->model.sections.count; i++) {
        uint32_t kind = before->model.sections.items[i].entry.kind;
        if (!sp_model_find(model, kind))
            *SP_PUSH(writer->arena, changes) = (sp_model_section){.entry.kind = kind};
    }
    for (size_t i = 0; i < model->sections.count; i++)
        if (!sp_snapshot_has(before, &model->sections.items[i]))
            *SP_PUSH(writer->arena, changes) = model->sections.items[i];
    sp_serialise(writer, model->origin, sizeof model->origin);
    sp_serialise_number(writer, changes.count);
    for (size_t i = 0; i < changes.count; i++) {
        const sp_disk_section *entry = &changes.items[i].entry;
        sp_serialise(writer, entry, sizeof *entry);
        sp_serialise(writer, changes.items[i].data, (size_t)entry->count * entry->stride);
    }

    /* The same work may next be wanted for a scene of another name. */
    SP_LIST(sp_message) messages = {0};
    for (size_t i = before->message_count; i < build->messages.count; i++) {
        sp_message message = build->messages.items[i];
        if (strcmp(message.file, build->file) == 0)
            message.file = "";
        *SP_PUSH(writer->arena, messages) = message;
    }
    sp_serialise_messages(writer, messages.items, messages.count);
}

/* The entry passed its hash and this same program wrote it, so its shape needs no checking. */
static void apply_changes(sp_deserialiser *reader, sp_build *build, sp_model *model)
{
    sp_deserialise_into(reader, model->origin, sizeof model->origin);
    for (uint64_t left = sp_deserialise_number(reader); left > 0; left--) {
        sp_model_section section;
        sp_deserialise_into(reader, &section.entry, sizeof section.entry);
        sp_bytes bytes = sp_deserialise(reader);
        section.data = sp_arena_copy(&build->arena, bytes.data, (size_t)section.entry.count,
                                     section.entry.stride ? section.entry.stride : 1);
        sp_model_put_section(build, model, &section);
    }
    sp_deserialise_messages(reader, build);
}

void sp_cache_store_stage(sp_build *build, sp_cache *cache, sp_key key, const sp_snapshot *before,
                          const sp_model *model)
{
    sp_arena_mark scratch = sp_arena_save(&build->scratch);
    sp_serialiser writer = {.arena = &build->scratch};
    put_changes(&writer, build, before, model);
    sp_cache_put(cache, key, &build->scratch, sp_serialised_bytes(&writer));
    sp_arena_rewind(&build->scratch, scratch);
}

bool sp_cache_replay_stage(sp_build *build, const sp_cache *cache, sp_key key, sp_model *model)
{
    sp_arena_mark scratch = sp_arena_save(&build->scratch);
    sp_deserialiser reader = {0};
    bool found = sp_cache_get(cache, key, &build->scratch, &reader.rest);
    if (found)
        apply_changes(&reader, build, model);
    sp_arena_rewind(&build->scratch, scratch);
    return found;
}

void sp_cache_store_build(sp_build *build, sp_cache *cache, sp_key key, const sp_snapshot *before,
                          const sp_model *model)
{
    sp_arena_mark scratch = sp_arena_save(&build->scratch);
    sp_serialiser writer = {.arena = &build->scratch};
    sp_serialise_inputs(&writer, &build->inputs);
    put_changes(&writer, build, before, model);
    sp_cache_put(cache, key, &build->scratch, sp_serialised_bytes(&writer));
    sp_arena_rewind(&build->scratch, scratch);
}

bool sp_cache_replay_build(sp_build *build, const sp_cache *cache, sp_key key, sp_model *model)
{
    sp_arena_mark scratch = sp_arena_save(&build->scratch);
    sp_deserialiser reader = {0};
    bool holds = sp_cache_get(cache, key, &build->scratch, &reader.rest);
    sp_input_files inputs = sp_deserialise_inputs(&reader, &build->scratch);
    for (size_t i = 0; holds && i < inputs.count; i++)
        holds = sp_input_is_unchanged(&build->scratch, &inputs.items[i]);
    for (size_t i = 0; holds && i < inputs.count; i++)
        sp_add_input(build, &inputs.items[i]);
    if (holds)
        apply_changes(&reader, build, model);
    sp_arena_rewind(&build->scratch, scratch);
    return holds;
}
