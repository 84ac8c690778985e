/* A depfile is a Makefile, so a name in it is code. Ninja reads a small part of that syntax, and
 * the two agree on only three escapes: a backslash before a space, # or :, and $$ for $.
 *
 * A prerequisite with any other special character is never written. A symbolic link with a plain
 * name stands for it, in the folder DEPFILE.links; both tools take a link's time from its target.
 *
 * Neither tool can wait for a file to appear, so a missing file is represented by the nearest
 * folder above it, whose time changes when it gains an entry. */
#include "tools/scenec/depfile.h"

#include "tools/common/base/output.h"
#include "tools/common/base/path.h"
#include "tools/common/base/text.h"

#include <inttypes.h>
#include <string.h>

/* No such file exists, so whatever depends on it is always built. */
#define ALWAYS_STALE "scenec-cannot-list-a-file"

typedef struct depfile_writer {
    sp_arena *arena;
    const char *path;
    sp_text rules;
    sp_text empty_rules; /* one for each prerequisite, so that Make carries on when it is deleted */
    sp_string_map listed; /* in the current rule */
} depfile_writer;

/* ---- Names ---- */

static bool is_plain_character(char c)
{
    return (uint8_t)c >= 0x80 || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') ||
           (c >= 'A' && c <= 'Z') || strchr("+,-./_@!{}~() #$:", c);
}

/* Make gives a meaning to ~user, to .SPECIAL targets, to archive(member), and to its directives. */
static bool is_plain(const char *path)
{
    static const char *const directives[] = {"define",  "export",   "override",
                                             "private", "undefine", "unexport"};
    const char *name = path;
    while (name[0] == '.' && name[1] == '/')
        name += 1 + strspn(name + 1, "/");
    bool is_special = name[0] == '.' && name[1] != '.' && name[1] && !strchr(name, '/');
    if (name[0] == '~' || is_special || strchr(") :", path[strlen(path) - 1]))
        return false;
    for (size_t i = 0; i < SP_LENGTH(directives); i++)
        if (strcmp(path, directives[i]) == 0)
            return false;
    for (const char *at = path; *at; at++)
        if (!is_plain_character(*at))
            return false;
    return true;
}

static void add_escaped(sp_arena *arena, sp_text *text, const char *path)
{
    for (const char *at = path; *at; at++) {
        if (*at == '=') /* Make looks for an assignment before it expands functions */
            sp_text_format(arena, text, "$(strip =)");
        else
            sp_text_format(arena, text, "%s%c",
                           *at == '$'            ? "$"
                           : strchr(" #:%", *at) ? "\\"
                                                 : "",
                           *at);
    }
}

/* A target cannot be given another name. Ninja may not recognise one that is not plain, and then
 * builds it every time, unless its rule has `deps = gcc`. */
static bool can_be_target(const char *path)
{
    for (const char *at = path; *at; at++)
        if ((uint8_t)*at < ' ' || strchr("\\;|*?", *at))
            return false;
    return !strchr(") :&", path[strlen(path) - 1]);
}

static const char *plain_name_for(const depfile_writer *writer, const char *path)
{
    if (is_plain(path))
        return path;
    sp_key key = {0};
    sp_key_add_text(&key, path);
    const char *link =
        sp_arena_format(writer->arena, "%s.links/%016" PRIx64, writer->path, key.low);
    return is_plain(link) && !sp_os_link(writer->arena, link, path) ? link : ALWAYS_STALE;
}

/* ---- Rules ---- */

static void add_prerequisite(depfile_writer *writer, const char *path)
{
    if (sp_string_map_get(&writer->listed, path) != SP_NONE)
        return;
    sp_string_map_set(writer->arena, &writer->listed, path, 0);
    const char *name = plain_name_for(writer, path);
    sp_text_format(writer->arena, &writer->rules, " \\\n  ");
    add_escaped(writer->arena, &writer->rules, name);
    add_escaped(writer->arena, &writer->empty_rules, name);
    sp_text_format(writer->arena, &writer->empty_rules, ":\n");
}

/* `path` itself if it is a folder. */
static const char *nearest_folder(sp_arena *arena, const char *path)
{
    char *folder = sp_arena_format(arena, "%s", path);
    while (sp_os_file_facts(folder).kind != SP_FILE_FOLDER) {
        char *slash = strrchr(folder, '/');
        size_t root = sp_path_root_length(folder);
        if (!slash || slash < folder + root)
            return root ? sp_arena_string(arena, folder, root) : ".";
        *slash = '\0';
    }
    return folder;
}

static bool holds(sp_arena *arena, const char *folder, const char *file)
{
    return sp_is_same_file(sp_os_file_facts(folder), sp_os_file_facts(nearest_folder(arena, file)));
}

/* Says whether the rule lists a folder that the build writes into. */
static bool add_rule(depfile_writer *writer, const sp_asset *asset, const sp_input_files *shared)
{
    sp_arena *arena = writer->arena;
    bool lists_own_folder = false;
    writer->listed = (sp_string_map){0};
    add_escaped(arena, &writer->rules, asset->output);
    sp_text_format(arena, &writer->rules, ":");
    for (size_t i = 0; i < asset->files.count; i++) {
        const sp_input_file *file = &asset->files.items[i];
        if (file->state != SP_INPUT_MISSING && file->state != SP_INPUT_FOLDER) {
            add_prerequisite(writer, file->path);
            continue;
        }
        /* Every pack written there changes such a folder, and would cost the others a build. That
         * is worth it only while a file is wanted, and not for one that was found elsewhere. */
        const char *folder = nearest_folder(arena, file->path);
        bool is_own = holds(arena, folder, asset->output) || holds(arena, folder, writer->path);
        if (!is_own || asset->outcome.lacks_files)
            add_prerequisite(writer, folder);
        lists_own_folder |= is_own && asset->outcome.lacks_files;
    }
    for (size_t i = 0; i < shared->count; i++)
        add_prerequisite(writer, shared->items[i].path);
    sp_text_format(arena, &writer->rules, "\n");
    return lists_own_folder;
}

sp_result sp_depfile_write(sp_build *build, const char *path, const sp_asset *assets, size_t count,
                           const sp_input_files *shared)
{
    depfile_writer writer = {.arena = &build->arena, .path = path};
    sp_names to_touch = {0};
    for (size_t i = 0; i < count; i++) {
        if (!can_be_target(assets[i].output))
            return sp_fail_on(build, assets[i].output, SP_BAD_USAGE, "usage",
                              "a depfile cannot name this pack; choose a name without "
                              "\\ ; | * ? or control characters");
        if (add_rule(&writer, &assets[i], shared))
            *SP_PUSH(writer.arena, to_touch) = assets[i].output;
    }
    sp_text_format(writer.arena, &writer.rules, "%s", sp_text_string(&writer.empty_rules));
    SP_TRY(sp_write_output(build, path, SP_TYPE_DEPFILE, sp_text_bytes(&writer.rules)));
    for (size_t i = 0; i < to_touch.count; i++) /* or the depfile has just made them stale */
        sp_os_touch(to_touch.items[i]);
    return SP_DONE;
}
