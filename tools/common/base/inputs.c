/* Records the files that a build read or looked for, each as it was at that moment. */
#include "tools/common/base/build.h"

#include "tools/common/base/text.h"

#include <string.h>

/* Builds leave these beside their inputs, and no model refers to one. */
static bool is_by_product(const char *name)
{
    return name[0] == '.' || sp_text_ends_with(name, ".spk") || sp_text_ends_with(name, ".spkz") ||
           sp_text_ends_with(name, ".d") || sp_text_ends_with(name, ".json");
}

sp_input_file sp_input_look_at(sp_arena *scratch, const char *path)
{
    sp_file_kind kind = sp_os_file_facts(path).kind;
    sp_input_file file = {.path = path, .state = SP_INPUT_MISSING};
    sp_arena_mark mark = sp_arena_save(scratch);
    if (kind == SP_FILE_FOLDER) {
        file.state = SP_INPUT_FOLDER;
        sp_names names;
        sp_os_list(scratch, path, &names); /* one that cannot be listed counts as empty */
        for (size_t i = 0; i < names.count; i++)
            if (!is_by_product(names.items[i]))
                sp_key_add_text(&file.hash, names.items[i]);
    } else if (kind != SP_FILE_MISSING) {
        file.state = SP_INPUT_UNREAD;
        sp_key_add_text(&file.hash, sp_os_real_path(scratch, path));
    }
    sp_arena_rewind(scratch, mark);
    return file;
}

static sp_input_file file_as_read(const char *path, sp_bytes bytes)
{
    sp_input_file file = {.path = path, .state = SP_INPUT_READ};
    sp_key_add(&file.hash, bytes.data, bytes.size);
    return file;
}

static bool is_same(const sp_input_file *a, const sp_input_file *b)
{
    return a->state == b->state && sp_key_equals(a->hash, b->hash);
}

bool sp_input_is_unchanged(sp_arena *scratch, const sp_input_file *file)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_bytes bytes;
    bool is_read = file->state == SP_INPUT_READ && !sp_os_read(scratch, file->path, &bytes);
    sp_input_file now =
        is_read ? file_as_read(file->path, bytes) : sp_input_look_at(scratch, file->path);
    sp_arena_rewind(scratch, mark);
    return is_same(file, &now);
}

const sp_input_file *sp_find_input(const sp_build *build, const char *path)
{
    uint32_t index = sp_string_map_get(&build->inputs_by_path, path);
    return index < build->inputs.count ? &build->inputs.items[index] : NULL;
}

void sp_add_input(sp_build *build, const sp_input_file *file)
{
    sp_input_file *known = (sp_input_file *)sp_find_input(build, file->path);
    if (!known) {
        const char *path = sp_arena_string(&build->arena, file->path, strlen(file->path));
        *SP_PUSH(&build->arena, build->inputs) = (sp_input_file){path, file->state, file->hash};
        sp_string_map_set(&build->arena, &build->inputs_by_path, path,
                          (uint32_t)build->inputs.count - 1);
    } else if (known->state == SP_INPUT_UNREAD && file->state == SP_INPUT_READ) {
        *known = (sp_input_file){known->path, file->state, file->hash};
    } else if (!is_same(known, file) &&
               !(known->state == SP_INPUT_READ && file->state == SP_INPUT_UNREAD)) {
        known->state = SP_INPUT_UNSTABLE;
    }
}

void sp_record_input(sp_build *build, const char *path)
{
    if (sp_find_input(build, path))
        return;
    sp_input_file file = sp_input_look_at(&build->scratch, path);
    sp_add_input(build, &file);
}

sp_result sp_read_input(sp_build *build, sp_arena *arena, const char *path, sp_bytes *bytes)
{
    const char *reason = sp_os_read(arena, path, bytes);
    if (reason) {
        sp_record_input(build, path);
        return sp_fail_on(build, path, SP_BAD_INPUT, "unreadable",
                          "cannot read it (%s); check the path and its permissions", reason);
    }
    sp_input_file file = file_as_read(path, *bytes);
    sp_add_input(build, &file);
    return SP_DONE;
}
