/* An entry holds the sections that differ from the mark, then the messages since it. A section that
 * was removed is stored with a count of 0, which removes it again. Stages never write into an
 * earlier section, so comparing addresses finds every change. */
#include "tools/scenec/pipeline/stage_cache.h"

#include "tools/common/base/os.h"
#include "tools/common/base/serialise.h"
#include "tools/common/base/text.h"

#include <string.h>

sp_memo_mark sp_memo_begin(sp_build *build, const sp_model *model)
{
    sp_memo_mark mark = {*model, build->messages.count, sp_os_date()};
    mark.model.sections.items = sp_arena_copy(&build->arena, model->sections.items,
                                              model->sections.count, sizeof(sp_model_section));
    return mark;
}

static void put_changes(sp_serialiser *writer, const sp_build *build, const sp_memo_mark *mark,
                        const sp_model *model)
{
    SP_LIST(sp_model_section) changes = {0};
    for (size_t i = 0; i < mark->model.sections.count; i++) {
        uint32_t kind = mark->model.sections.items[i].entry.kind;
        if (!sp_model_find(model, kind))
            *SP_PUSH(writer->arena, changes) = (sp_model_section){.entry.kind = kind};
    }
    for (size_t i = 0; i < model->sections.count; i++) {
        const sp_model_section *now = &model->sections.items[i];
        const sp_model_section *before = sp_model_find(&mark->model, now->entry.kind);
        if (!before || before->data != now->data || before->entry.count != now->entry.count)
            *SP_PUSH(writer->arena, changes) = *now;
    }
    sp_serialise(writer, model->origin, sizeof model->origin);
    sp_serialise_number(writer, changes.count);
    for (size_t i = 0; i < changes.count; i++) {
        const sp_disk_section *entry = &changes.items[i].entry;
        sp_serialise(writer, entry, sizeof *entry);
        sp_serialise(writer, changes.items[i].data, (size_t)entry->count * entry->stride);
    }

    /* The same work may next be wanted for a scene of another name. */
    SP_LIST(sp_message) messages = {0};
    for (size_t i = mark->message_count; i < build->messages.count; i++) {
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

void sp_memo_store_stage(sp_build *build, sp_cache *cache, sp_key key, const sp_memo_mark *mark,
                         const sp_model *model)
{
    sp_arena_mark scratch = sp_arena_save(&build->scratch);
    sp_serialiser writer = {.arena = &build->scratch};
    put_changes(&writer, build, mark, model);
    sp_cache_put(cache, key, &build->scratch, sp_serialised_bytes(&writer));
    sp_arena_rewind(&build->scratch, scratch);
}

bool sp_memo_replay_stage(sp_build *build, const sp_cache *cache, sp_key key, sp_model *model)
{
    sp_arena_mark scratch = sp_arena_save(&build->scratch);
    sp_deserialiser reader = {0};
    bool found = sp_cache_get(cache, key, &build->scratch, &reader.rest);
    if (found)
        apply_changes(&reader, build, model);
    sp_arena_rewind(&build->scratch, scratch);
    return found;
}

/* Builds leave these beside their inputs, and no model refers to one. */
static bool is_by_product(const char *name)
{
    return name[0] == '.' || sp_text_ends_with(name, ".spk") || sp_text_ends_with(name, ".d") ||
           sp_text_ends_with(name, ".json");
}

sp_key sp_fingerprint(sp_arena *scratch, const char *path)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_key key = {0};
    sp_bytes bytes;
    sp_names names;
    if (!sp_os_read(scratch, path, &bytes)) {
        sp_key_add(&key, bytes.data, bytes.size);
    } else if (!sp_os_list(scratch, path, &names)) {
        sp_key_add_text(&key, "folder");
        for (size_t i = 0; i < names.count; i++)
            if (!is_by_product(names.items[i]))
                sp_key_add_text(&key, names.items[i]);
    }
    sp_arena_rewind(scratch, mark);
    return key;
}

void sp_memo_store_build(sp_build *build, sp_cache *cache, sp_key key, const sp_memo_mark *mark,
                         const sp_model *model)
{
    sp_arena_mark scratch = sp_arena_save(&build->scratch);
    sp_serialiser writer = {.arena = &build->scratch};
    bool settled = true;
    sp_serialise_number(&writer, build->files_read.count);
    for (size_t i = 0; i < build->files_read.count; i++) {
        const char *path = build->files_read.items[i];
        sp_key fingerprint = sp_fingerprint(&build->scratch, path);
        sp_serialise_text(&writer, path);
        sp_serialise(&writer, &fingerprint, sizeof fingerprint);
        sp_file_facts facts = sp_os_file_facts(path);
        settled = settled && (facts.kind != SP_FILE_REGULAR || facts.changed < mark->date);
    }
    if (settled) {
        put_changes(&writer, build, mark, model);
        sp_cache_put(cache, key, &build->scratch, sp_serialised_bytes(&writer));
    }
    sp_arena_rewind(&build->scratch, scratch);
}

bool sp_memo_replay_build(sp_build *build, const sp_cache *cache, sp_key key, sp_model *model)
{
    sp_arena_mark scratch = sp_arena_save(&build->scratch);
    sp_deserialiser reader = {0};
    sp_names paths = {0};
    bool holds = sp_cache_get(cache, key, &build->scratch, &reader.rest);
    for (uint64_t left = sp_deserialise_number(&reader); holds && left > 0; left--) {
        const char *path = sp_deserialise_text(&reader);
        sp_key then;
        sp_key now = sp_fingerprint(&build->scratch, path);
        sp_deserialise_into(&reader, &then, sizeof then);
        holds = then.low == now.low && then.high == now.high;
        *SP_PUSH(&build->scratch, paths) = path;
    }
    for (size_t i = 0; holds && i < paths.count; i++)
        sp_record_input(build, paths.items[i]);
    if (holds)
        apply_changes(&reader, build, model);
    sp_arena_rewind(&build->scratch, scratch);
    return holds;
}
