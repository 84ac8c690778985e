/* Folders are walked breadth first, in order of name, so a plan is the same everywhere. */
#include "tools/scenec/plan.h"

#include "tools/common/base/file_type.h"
#include "tools/common/base/path.h"
#include "tools/common/base/sort.h"
#include "tools/common/base/text.h"
#include "tools/common/settings/scene_file.h"
#include "tools/scenec/import/import.h"

#include <stdlib.h>
#include <string.h>

static void add_asset(sp_arena *arena, sp_plan *plan, const char *input, const char *output_folder)
{
    const char *stem = sp_path_without_extension(arena, sp_path_name(input));
    const char *output = sp_path_join(arena, output_folder, sp_arena_format(arena, "%s.spk", stem));
    *SP_PUSH(arena, plan->assets) = (sp_asset){.input = input, .output = output};
}

typedef struct folder {
    const char *input, *output;
    sp_file_facts facts;
    size_t parent; /* SIZE_MAX for the top */
} folder;

/* A link back up the tree would otherwise be followed for ever. */
static bool is_own_ancestor(const folder *folders, size_t index)
{
    for (size_t i = folders[index].parent; i != SIZE_MAX; i = folders[i].parent)
        if (sp_is_same_file(folders[i].facts, folders[index].facts))
            return true;
    return false;
}

/* Artists keep a working file, such as crate.max, beside its export, and that needs no word. */
static void warn_unless_exported(sp_build *build, const char *path, const sp_names *neighbours)
{
    const char *stem = sp_path_without_extension(&build->arena, sp_path_name(path));
    for (size_t i = 0; i < neighbours->count; i++) {
        const char *name = neighbours->items[i];
        if (sp_text_starts_with(name, stem) && sp_path_extension(name) == name + strlen(stem) &&
            sp_import_is_model(name))
            return;
    }
    sp_say(build, &(sp_message){SP_WARNING, path, "skipped-model",
                                "this format cannot be read, so it gets no pack; export it as "
                                "glTF or FBX"});
}

static sp_result add_folder(sp_build *build, sp_plan *plan, const char *top, const char *output)
{
    sp_arena *arena = &build->arena;
    size_t count_before = plan->assets.count;
    SP_LIST(folder) folders = {0};
    *SP_PUSH(arena, folders) = (folder){top, output, sp_os_file_facts(top), SIZE_MAX};
    for (size_t at = 0; at < folders.count; at++) {
        if (is_own_ancestor(folders.items, at))
            continue;
        folder here = folders.items[at];
        sp_names names;
        const char *reason = sp_os_list(arena, here.input, &names);
        if (reason)
            return sp_fail_on(build, here.input, SP_BAD_INPUT, "unreadable",
                              "cannot list this folder (%s); check its permissions", reason);
        for (size_t i = 0; i < names.count; i++) {
            if (names.items[i][0] == '.')
                continue;
            const char *path = sp_path_join(arena, here.input, names.items[i]);
            sp_file_facts facts = sp_os_file_facts(path);
            if (facts.kind == SP_FILE_FOLDER)
                *SP_PUSH(arena, folders) =
                    (folder){path, sp_path_join(arena, here.output, names.items[i]), facts, at};
            else if (sp_import_is_model(path))
                add_asset(arena, plan, path, here.output);
            else if (sp_file_type_of_name(path) == SP_TYPE_MODEL)
                warn_unless_exported(build, path, &names);
        }
    }
    if (plan->assets.count == count_before)
        return sp_fail_on(build, top, SP_BAD_INPUT, "no-models",
                          "there is no model in or under this folder; scene files are built only "
                          "when named, as in *.json");
    return SP_DONE;
}

static int by_output(const void *left, const void *right)
{
    const sp_asset *a = left;
    const sp_asset *b = right;
    int order = sp_path_compare(a->output, b->output);
    return order ? order : strcmp(a->input, b->input);
}

static sp_result refuse_clashes(sp_build *build, const sp_plan *plan)
{
    size_t count = plan->assets.count;
    sp_asset *sorted = sp_arena_copy(&build->arena, plan->assets.items, count, sizeof *sorted);
    sp_sort(sorted, count, sizeof *sorted, by_output);
    sp_result result = SP_DONE;
    for (size_t i = 1; i < count; i++)
        if (sp_path_compare(sorted[i - 1].output, sorted[i].output) == 0)
            result = sp_fail_on(build, sorted[i].output, SP_BAD_USAGE, "name-clash",
                                "both %s and %s would be written here; rename one, or list both "
                                "in a scene file to get one pack",
                                sorted[i - 1].input, sorted[i].input);
    return result;
}

sp_result sp_plan_beside_inputs(sp_build *build, const sp_names *inputs, sp_plan *plan)
{
    *plan = (sp_plan){.is_batch = inputs->count > 1};
    for (size_t i = 0; i < inputs->count; i++) {
        const char *input = inputs->items[i];
        if (sp_os_file_facts(input).kind == SP_FILE_FOLDER) {
            plan->is_batch = true;
            SP_TRY(add_folder(build, plan, input, input));
        } else {
            add_asset(&build->arena, plan, input, sp_path_folder(&build->arena, input));
        }
    }
    return refuse_clashes(build, plan);
}

sp_result sp_plan_make(sp_build *build, const sp_names *inputs, const char *output, sp_plan *plan)
{
    *plan = (sp_plan){.is_batch = inputs->count > 1};
    if (output && !build->force && (sp_import_is_model(output) || sp_is_scene_file(output)))
        return sp_fail_on(build, output, SP_BAD_USAGE, "usage",
                          "-o names a source file, which a pack would replace; end it in .spk");
    for (size_t i = 0; i < inputs->count; i++) {
        const char *input = inputs->items[i];
        if (sp_os_file_facts(input).kind == SP_FILE_FOLDER) {
            plan->is_batch = true;
            SP_TRY(add_folder(build, plan, input, output ? output : ""));
        } else if (plan->is_batch || !output || !*sp_path_name(output) ||
                   sp_os_file_facts(output).kind == SP_FILE_FOLDER) {
            add_asset(&build->arena, plan, input, output ? output : "");
        } else {
            *SP_PUSH(&build->arena, plan->assets) = (sp_asset){.input = input, .output = output};
        }
    }
    return refuse_clashes(build, plan);
}
