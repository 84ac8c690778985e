/* Finds a file by a name that was written on another machine.
 *
 * The name is tried whole, then without its first folder, and so on down to the bare file name.
 * Each of those tails is tried in every search folder. A part of a path that does not exist as
 * spelt matches the first entry that differs only in letter case or accents. */
#include "tools/common/base/os.h"
#include "tools/common/base/path.h"
#include "tools/scenec/import/files.h"
#include "tools/scenec/import/scan.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Longer than any system's paths. It bounds the search, which is quadratic in a name's parts. */
#define MAX_NAME_LENGTH 4096

/* Both members are empty or end in a slash. */
typedef struct folder {
    const char *path;
    const char *name;
} folder;

const char *sp_base_name(const char *path)
{
    const char *base = path;
    for (; *path; path++)
        if (*path == '/' || *path == '\\')
            base = path + 1;
    return base;
}

const char *sp_model_stem(sp_importer *importer)
{
    sp_arena *arena = &importer->build->arena;
    const char *base = importer->path ? sp_path_name(importer->path) : "model";
    return sp_utf8_name(arena, sp_path_without_extension(arena, base));
}

/* The entry of the folder at `path` that `part` stands for, or NULL. */
static const char *match_entry(sp_build *build, const char *path, const char *part)
{
    sp_arena *arena = &build->scratch;
    if (sp_os_file_facts(sp_arena_format(arena, "%s%s", path, part)).kind != SP_FILE_MISSING)
        return part;
    sp_names entries = {0};
    /* What the folder holds now decides the result, so a cache must watch it. */
    path = *path ? path : ".";
    sp_record_input(build, path);
    if (sp_os_list(arena, path, &entries))
        return NULL;
    const char *wanted = sp_fold_name(arena, part);
    for (size_t i = 0; i < entries.count; i++)
        if (strcmp(sp_fold_name(arena, entries.items[i]), wanted) == 0)
            return entries.items[i];
    return NULL;
}

/* The name of `entry` in the folder called `name`, with "a/.." cancelled. */
static const char *name_within(sp_arena *arena, const char *name, const char *entry,
                               const char *ending)
{
    if (strcmp(entry, "..") == 0 && *name) {
        const char *parent = sp_path_folder(arena, sp_arena_string(arena, name, strlen(name) - 1));
        if (strcmp(name + strlen(parent), "../") != 0)
            return parent;
    }
    return sp_arena_format(arena, "%s%s%s", name, sp_utf8_name(arena, entry), ending);
}

static bool follow(sp_build *build, folder from, const char *relative, sp_found *found)
{
    sp_arena *arena = &build->scratch;
    while (*relative) {
        size_t length = strcspn(relative, "/");
        const char *part = sp_arena_string(arena, relative, length);
        const char *ending = relative[length] ? "/" : "";
        relative += length + strlen(ending);
        if (length == 0 || strcmp(part, ".") == 0)
            continue;
        const char *entry = match_entry(build, from.path, part);
        if (!entry)
            return false;
        from.path = sp_arena_format(arena, "%s%s%s", from.path, entry, ending);
        from.name = name_within(arena, from.name, entry, ending);
    }
    *found = (sp_found){.name = from.name, .path = from.path};
    return sp_os_file_facts(from.path).kind == SP_FILE_REGULAR;
}

static bool try_folders(sp_importer *importer, const sp_found *referrer, const char *tail,
                        sp_found *found)
{
    sp_arena *arena = &importer->build->scratch;
    folder model = {sp_path_folder(arena, importer->path), ""};
    if (referrer) {
        folder beside = {sp_path_folder(arena, referrer->path),
                         sp_path_folder(arena, referrer->name)};
        if (follow(importer->build, beside, tail, found))
            return true;
    }
    if (follow(importer->build, model, tail, found))
        return true;
    for (size_t i = 0; i < importer->settings->texture_paths.count; i++) {
        const char *path = importer->settings->texture_paths.items[i];
        folder listed = {sp_arena_format(arena, "%s/", *path ? path : "."), ""};
        if (follow(importer->build, listed, tail, found))
            return true;
    }
    const char *media = sp_arena_format(arena, "%s.fbm", sp_model_stem(importer));
    const char *const usual[] = {"textures", media, "../textures"};
    for (size_t i = 0; i < SP_LENGTH(usual); i++)
        if (follow(importer->build, model, sp_arena_format(arena, "%s/%s", usual[i], tail), found))
            return true;
    return false;
}

static bool search(sp_importer *importer, const sp_found *referrer, const char *name,
                   sp_found *found)
{
    if (name[0] == '/' && sp_os_file_facts(name).kind == SP_FILE_REGULAR) {
        *found = (sp_found){.name = sp_base_name(name), .path = name};
        return true;
    }
    for (const char *tail = name; *tail; tail += strcspn(tail, "/")) {
        tail += strspn(tail, "/");
        if (*tail && try_folders(importer, referrer, tail, found))
            return true;
    }
    return false;
}

/* With forward slashes, and without quotes or a "file://". */
static char *tidy_name(sp_arena *arena, const char *name)
{
    sp_scan text = sp_scan_trim(sp_scan_of(name));
    if (text.end - text.at >= 2 && text.end[-1] == '"' && sp_scan_take(&text, "\""))
        text.end--;
    sp_scan_take(&text, "file://");
    char *tidy = sp_scan_copy(arena, text);
    for (char *at = strchr(tidy, '\\'); at; at = strchr(at, '\\'))
        *at = '/';
    return tidy;
}

/* Turns "%20" into a space, and so on. Returns whether there was anything to turn. */
static bool decode_escapes(char *name)
{
    char *to = name;
    const char *from = name;
    for (; *from; from++) {
        if (*from == '%' && isxdigit((uint8_t)from[1]) && isxdigit((uint8_t)from[2])) {
            const char digits[] = {from[1], from[2], '\0'};
            *to++ = (char)strtol(digits, NULL, 16);
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    *to = '\0';
    return to != from;
}

bool sp_find_file(sp_importer *importer, const sp_found *referrer, const char *name,
                  sp_found *found)
{
    if (!importer->path || strlen(name) > MAX_NAME_LENGTH)
        return false;
    sp_build *build = importer->build;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    char *tidy = tidy_name(&build->scratch, name);
    sp_found match;
    bool exists = search(importer, referrer, tidy, &match) ||
                  (decode_escapes(tidy) && search(importer, referrer, tidy, &match));
    if (exists)
        *found = (sp_found){.name = sp_utf8_name(&build->arena, match.name),
                            .path = sp_scan_copy(&build->arena, sp_scan_of(match.path))};
    sp_arena_rewind(&build->scratch, mark);
    return exists;
}

sp_result sp_read_found(sp_importer *importer, sp_found *found)
{
    sp_build *build = importer->build;
    if (sp_os_file_facts(found->path).size > SP_IMPORT_MAX_FILE_SIZE)
        return sp_fail(build, SP_BAD_INPUT, "import-limit",
                       "'%s' is larger than the limit of %zu MB; split it into several inputs",
                       found->name, SP_IMPORT_MAX_FILE_SIZE >> 20);
    return sp_read_input(build, &build->arena, found->path, &found->file);
}
