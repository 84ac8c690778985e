/* Finds a file by a name that may have been written on another machine.
 *
 * The name is tried whole, then without its first folder, and so on down to the bare file name.
 * Each of those tails is tried in every search folder. A part of a path that does not exist as
 * spelt matches the first entry that differs only in letter case or accents.
 *
 * A match that needed a folder dropped or an extension changed is a guess, and may be another file.
 * A guess is wrong if another name leads to the same file. That is decided when the whole model has
 * been read, so that the order of its materials does not matter.
 *
 * Whatever could change a result is recorded as an input: missing paths, files that are not
 * allowed, and listed folders. */
#include "tools/common/base/os.h"
#include "tools/common/base/path.h"
#include "tools/scenec/import/allowed.h"
#include "tools/scenec/import/files.h"
#include "tools/scenec/import/scan.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Longer than any system's paths. It bounds the search, which is quadratic in a name's parts. */
#define MAX_NAME_LENGTH 4096
/* Of those that are searched for one image. More would be a library, and no one model's images. */
#define MAX_SUBFOLDERS 256

/* Both members are empty or end in a slash. */
typedef struct folder {
    const char *path;
    const char *name;
} folder;

/* A name that led to a file. */
typedef struct match {
    const char *asked;     /* as the model has it */
    const char *canonical; /* the same for every spelling of that */
    sp_found found;
    bool is_buffer;
    bool is_guess;
    bool is_doubtful;    /* the file has another extension, or lies in a subfolder */
    bool hides_original; /* the name also leads to a file that is not allowed */
    const char *rival;   /* another name that led to the same file, or NULL */
} match;

typedef struct sp_file_search {
    sp_allowed_folders allowed;
    SP_LIST(match) matches;
    sp_string_map first_matches; /* by path */
} sp_file_search;

/* One name being looked for. Its strings are in scratch memory. */
typedef struct query {
    sp_importer *importer;
    const sp_found *referrer;
    uint32_t reasons; /* SP_ALLOWED_* */
    bool met_outside; /* a file that is not allowed */
    bool is_guess;
    bool is_doubtful;
    sp_found found;
} query;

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

static sp_file_search *search_of(sp_importer *importer)
{
    sp_arena *arena = &importer->build->arena;
    if (!importer->search) {
        importer->search = SP_NEW(arena, sp_file_search, 1);
        importer->search->allowed =
            sp_list_allowed_folders(arena, importer->path, importer->settings);
    }
    return importer->search;
}

/* ---- Looking ---- */

/* The entry of the folder at `path` that `part` stands for, or NULL. */
static const char *match_entry(sp_build *build, const char *path, const char *part)
{
    sp_arena *arena = &build->scratch;
    const char *as_spelt = sp_arena_format(arena, "%s%s", path, part);
    if (sp_os_file_facts(as_spelt).kind != SP_FILE_MISSING)
        return sp_os_stored_name(arena, as_spelt);
    sp_record_input(build, as_spelt);
    sp_names entries = {0};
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

/* Takes the file at `path` if it is there and allowed. `name` is NULL for an absolute path. */
static bool take_file(query *asking, const char *path, const char *name)
{
    sp_build *build = asking->importer->build;
    sp_file_kind kind = sp_os_file_facts(path).kind;
    if (kind == SP_FILE_MISSING)
        sp_record_input(build, path);
    if (kind != SP_FILE_REGULAR)
        return false;
    const char *safe_name = sp_allowed_name(&build->scratch, &search_of(asking->importer)->allowed,
                                            asking->reasons, path);
    if (!safe_name) {
        asking->met_outside = true;
        sp_record_input(build, path); /* it may be a link, which a copy could replace */
    }
    bool stays_inside = name && strncmp(name, "../", 3) != 0;
    asking->found = (sp_found){.name = stays_inside ? name : safe_name, .path = path};
    return safe_name != NULL;
}

static bool follow(query *asking, folder from, const char *relative)
{
    sp_build *build = asking->importer->build;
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
    return take_file(asking, from.path, from.name);
}

/* Tries `tail` in a subfolder, which may be "", of the model's folder. A linked model has two. */
static bool try_beside_model(query *asking, const char *subfolder, const char *tail)
{
    sp_arena *arena = &asking->importer->build->scratch;
    const char *relative = sp_arena_format(arena, "%s/%s", subfolder, tail);
    if (follow(asking, (folder){sp_path_folder(arena, asking->importer->path), ""}, relative))
        return true;
    const sp_allowed_folders *allowed = &search_of(asking->importer)->allowed;
    return allowed->count > 1 && allowed->items[1].reason == SP_ALLOWED_OWN &&
           strcmp(allowed->items[0].path, allowed->items[1].path) != 0 &&
           follow(asking, (folder){allowed->items[1].path, ""}, relative);
}

static bool try_folders(query *asking, const char *tail)
{
    sp_importer *importer = asking->importer;
    sp_arena *arena = &importer->build->scratch;
    const sp_found *referrer = asking->referrer;
    if (referrer && follow(asking,
                           (folder){sp_path_folder(arena, referrer->path),
                                    sp_path_folder(arena, referrer->name)},
                           tail))
        return true;
    if (try_beside_model(asking, "", tail))
        return true;
    for (size_t i = 0; i < importer->settings->texture_paths.count; i++) {
        const char *path = importer->settings->texture_paths.items[i];
        if (follow(asking, (folder){sp_path_join(arena, *path ? path : ".", ""), ""}, tail))
            return true;
    }
    const char *media = sp_arena_format(arena, "%s.fbm", sp_model_stem(importer));
    const char *const usual[] = {"textures", media, "../textures"};
    for (size_t i = 0; i < SP_LENGTH(usual); i++)
        if (try_beside_model(asking, usual[i], tail))
            return true;
    return false;
}

/* Where asset packs, Gazebo, Maya and 3ds Max keep a project's images. */
static bool try_project_folders(query *asking, const char *name)
{
    static const char *const folders[] = {"texture",
                                          "tex",
                                          "maps",
                                          "images",
                                          "materials",
                                          "materials/textures",
                                          "../texture",
                                          "../tex",
                                          "../maps",
                                          "../images",
                                          "../materials",
                                          "../materials/textures",
                                          "../sourceimages",
                                          "../sceneassets/images"};
    const char *file_name = sp_base_name(name);
    asking->is_guess = file_name != name;
    for (size_t i = 0; *file_name && i < SP_LENGTH(folders); i++)
        if (try_beside_model(asking, folders[i], file_name))
            return true;
    const sp_allowed_folders *allowed = &search_of(asking->importer)->allowed;
    for (size_t i = 0; *file_name && i < allowed->count; i++)
        if (sp_text_ends_with(allowed->items[i].name, "../../textures/") &&
            try_beside_model(asking, allowed->items[i].name, file_name))
            return true;
    return false;
}

/* The widest folder that may be used and is a game's Assets or lies in them, if there is one. */
static sp_names list_asset_folder(sp_importer *importer)
{
    sp_arena *arena = &importer->build->scratch;
    const sp_allowed_folders *allowed = &search_of(importer)->allowed;
    const char *widest = NULL;
    for (const sp_allowed_folder *each = allowed->items; each < allowed->items + allowed->count;
         each++)
        if (each->reason == SP_ALLOWED_NEIGHBOUR &&
            strspn(each->name, "./") == strlen(each->name) &&
            strstr(sp_fold_name(arena, each->path), "/assets/"))
            widest = each->name;
    sp_names folders = {0};
    if (widest)
        *SP_PUSH(arena, folders) = sp_arena_format(arena, "%s.", widest);
    return folders;
}

/* The folders for images beside the model and beside its folder, as paths from the model's. */
static sp_names list_image_folders(sp_importer *importer)
{
    static const char *const usual[] = {"textures", "texture", "materials", "material"};
    sp_build *build = importer->build;
    sp_arena *arena = &build->scratch;
    const char *model_folder = sp_path_folder(arena, importer->path);
    sp_names folders = {0};
    for (size_t i = 0; i < 2 * SP_LENGTH(usual); i++) {
        const char *root = i % 2 ? "../" : "";
        const char *entry =
            match_entry(build, sp_arena_format(arena, "%s%s", model_folder, root), usual[i / 2]);
        if (entry)
            *SP_PUSH(arena, folders) = sp_arena_format(arena, "%s%s", root, entry);
    }
    return folders;
}

/* Unity finds an image anywhere in a project, so its users sort theirs into subfolders at will. The
 * name must occur only once there. */
static bool try_subfolders(query *asking, sp_names folders, const char *name)
{
    sp_build *build = asking->importer->build;
    sp_arena *arena = &build->scratch;
    const char *model_folder = sp_path_folder(arena, asking->importer->path);
    const char *wanted = sp_fold_name(arena, sp_base_name(name));
    sp_names holders = {0};
    for (size_t i = 0; i < folders.count; i++) {
        if (folders.count > MAX_SUBFOLDERS)
            return false;
        const char *listed = folders.items[i];
        const char *path = sp_arena_format(arena, "%s%s/", model_folder, listed);
        sp_names entries = {0};
        sp_record_input(build, path);
        if (sp_os_list(arena, path, &entries))
            continue;
        for (size_t k = 0; k < entries.count; k++) {
            const char *entry = entries.items[k];
            if (strcmp(sp_fold_name(arena, entry), wanted) == 0)
                *SP_PUSH(arena, holders) = listed;
            else if (!strchr(entry, '.') &&
                     sp_os_file_facts(sp_path_join(arena, path, entry)).kind == SP_FILE_FOLDER)
                *SP_PUSH(arena, folders) = sp_path_join(arena, listed, entry);
        }
    }
    asking->is_guess = true;
    asking->is_doubtful =
        holders.count == 1 && try_beside_model(asking, holders.items[0], sp_base_name(name));
    return asking->is_doubtful;
}

/* Images are often converted after the model was exported, as from PSD or TGA. */
static bool try_other_formats(query *asking, const char *name)
{
    static const char *const extensions[] = {"png", "jpg", "tga", "dds", "webp"};
    sp_arena *arena = &asking->importer->build->scratch;
    if (!SP_SCAN_IS_ANY(sp_scan_of(sp_path_extension(name)), ".png", ".jpg", ".jpeg", ".tga",
                        ".dds", ".webp", ".psd", ".tif", ".tiff", ".bmp"))
        return false;
    const char *stem = sp_path_without_extension(arena, name);
    for (size_t i = 0; i < SP_LENGTH(extensions) && !asking->is_doubtful; i++) {
        const char *other = sp_arena_format(arena, "%s.%s", stem, extensions[i]);
        const char *file_name = sp_base_name(other);
        asking->is_doubtful =
            (file_name != other && !sp_path_root_length(other) && try_folders(asking, other)) ||
            try_folders(asking, file_name) || try_project_folders(asking, other);
    }
    asking->is_guess = true;
    return asking->is_doubtful;
}

/* A name that starts with two slashes is Blender's way of saying "beside the model", or else is on
 * a server. Even to look there would hand that server the user's credentials. */
static bool try_tail(query *asking, const char *tail)
{
    if (sp_path_root_length(tail) == 0)
        return try_folders(asking, tail);
    return strncmp(tail, "//", 2) != 0 && take_file(asking, tail, NULL);
}

/* A game that runs in the folder above names its files from there, as in "models/wall.png". */
static bool try_from_parent(query *asking, const char *name)
{
    sp_arena *arena = &asking->importer->build->scratch;
    const sp_allowed_folders *allowed = &search_of(asking->importer)->allowed;
    size_t length = strcspn(name, "/");
    if (allowed->count == 0 || length == 0 || !name[length])
        return false;
    const char *own = sp_fold_name(arena, allowed->items[0].path);
    const char *ending = sp_fold_name(arena, sp_arena_format(arena, "/%.*s/", (int)length, name));
    return strlen(own) >= strlen(ending) &&
           strcmp(own + strlen(own) - strlen(ending), ending) == 0 &&
           try_beside_model(asking, "", name + length);
}

/* What is left of `tail` without its first folder. */
static const char *shorten(const char *tail)
{
    tail += strcspn(tail, "/");
    return tail + strspn(tail, "/");
}

/* The two spellings are the name as it stands and with its escapes decoded. The one that the format
 * means comes first, so that an ordinary file is found without a miss. */
static bool search(query *asking, const char *spelt, const char *decoded)
{
    sp_scan extension = sp_scan_of(sp_path_extension(asking->importer->path));
    bool is_uri = SP_SCAN_IS_ANY(extension, ".gltf", ".glb", ".dae");
    const char *tails[2] = {is_uri ? decoded : spelt, is_uri ? spelt : decoded};
    if (strcmp(spelt, decoded) == 0)
        tails[1] = "";
    for (asking->is_guess = false; *tails[0] || *tails[1]; asking->is_guess = true) {
        for (int i = 0; i < 2; i++) {
            if (*tails[i] && (try_tail(asking, tails[i]) ||
                              (!asking->is_guess && try_from_parent(asking, tails[i]))))
                return true;
            tails[i] = shorten(tails[i]);
        }
    }
    const char *meant = is_uri ? decoded : spelt;
    return asking->reasons == SP_ALLOWED_FOR_IMAGES && !asking->met_outside &&
           (try_project_folders(asking, meant) ||
            try_subfolders(asking, list_image_folders(asking->importer), meant) ||
            try_subfolders(asking, list_asset_folder(asking->importer), meant) ||
            try_other_formats(asking, meant));
}

/* ---- Names ---- */

/* With forward slashes, and without quotes, a "file://" or a "./". */
static char *tidy_name(sp_arena *arena, const char *name)
{
    sp_scan text = sp_scan_trim(sp_scan_of(name));
    if (text.end - text.at >= 2 && text.end[-1] == '"' && sp_scan_take(&text, "\""))
        text.end--;
    sp_scan_take(&text, "file://");
    char *tidy = sp_scan_copy(arena, text);
    for (char *at = strchr(tidy, '\\'); at; at = strchr(at, '\\'))
        *at = '/';
    while (strncmp(tidy, "./", 2) == 0)
        tidy += 1 + strspn(tidy + 1, "/");
    return tidy;
}

/* Turns "%20" into a space, and so on. */
static char *decode_escapes(sp_arena *arena, const char *name)
{
    char *decoded = SP_NEW(arena, char, strlen(name) + 1);
    char *to = decoded;
    for (const char *from = name; *from; from++) {
        if (*from == '%' && isxdigit((uint8_t)from[1]) && isxdigit((uint8_t)from[2])) {
            const char digits[] = {from[1], from[2], '\0'};
            *to++ = (char)strtol(digits, NULL, 16);
            from += 2;
        } else {
            *to++ = *from;
        }
    }
    return decoded;
}

/* Whether the name's folders are those of another machine, so that nobody expects them here. */
static bool is_foreign(const char *name)
{
    return name[0] == '/' || (name[0] && name[1] == ':') || strncmp(name, "../../", 6) == 0;
}

/* ---- Matches ---- */

static void note_match(sp_importer *importer, match made)
{
    sp_arena *arena = &importer->build->arena;
    sp_file_search *all = search_of(importer);
    const char *path = sp_os_real_path(arena, made.found.path);
    path = path ? path : made.found.path;
    uint32_t first = sp_string_map_get(&all->first_matches, path);
    if (first == SP_NONE) {
        sp_string_map_set(arena, &all->first_matches, path, (uint32_t)all->matches.count);
    } else if (strcmp(all->matches.items[first].canonical, made.canonical) != 0) {
        made.rival = all->matches.items[first].asked;
        all->matches.items[first].rival = made.asked;
    } else {
        return;
    }
    *SP_PUSH(arena, all->matches) = made;
}

static bool find(query asking, const char *name, sp_found *found)
{
    *found = (sp_found){.name = name};
    if (!asking.importer->path || strlen(name) > MAX_NAME_LENGTH)
        return false;
    sp_build *build = asking.importer->build;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    const char *tidy = tidy_name(&build->scratch, name);
    const char *decoded = decode_escapes(&build->scratch, tidy);
    bool exists = search(&asking, tidy, decoded);
    found->outside = !exists && asking.met_outside;
    if (exists) {
        const char *canonical = sp_fold_name(&build->arena, decoded);
        *found = (sp_found){.name = sp_utf8_name(&build->arena, asking.found.name),
                            .path = sp_scan_copy(&build->arena, sp_scan_of(asking.found.path)),
                            .guessed_for = asking.is_guess && !is_foreign(tidy) ? canonical : NULL};
        note_match(asking.importer, (match){.asked = sp_utf8_name(&build->arena, name),
                                            .canonical = canonical,
                                            .found = *found,
                                            .is_buffer = asking.reasons == SP_ALLOWED_FOR_BUFFERS,
                                            .is_guess = asking.is_guess,
                                            .is_doubtful = asking.is_doubtful,
                                            .hides_original = asking.met_outside});
    }
    sp_arena_rewind(&build->scratch, mark);
    return exists;
}

bool sp_find_file(sp_importer *importer, const sp_found *referrer, const char *name,
                  sp_found *found)
{
    return find((query){importer, referrer, .reasons = SP_ALLOWED_FOR_IMAGES}, name, found);
}

bool sp_find_buffer(sp_importer *importer, const char *name, sp_found *found)
{
    return find((query){importer, .reasons = SP_ALLOWED_FOR_BUFFERS}, name, found);
}

bool sp_may_read(sp_importer *importer, const char *path)
{
    return sp_allowed_name(&importer->build->arena, &search_of(importer)->allowed,
                           SP_ALLOWED_FOR_BUFFERS, path) != NULL;
}

const char *sp_why_not_found(const sp_found *found)
{
    return found->outside ? "lies outside the folders that a model may use; if you trust the "
                            "model, add that folder to import.texture_paths"
                          : "was not found; put it beside the model, or add its folder to "
                            "import.texture_paths";
}

bool sp_list_wrong_guesses(sp_importer *importer)
{
    bool any = false;
    for (size_t i = 0; importer->search && i < importer->search->matches.count; i++) {
        const match *guess = &importer->search->matches.items[i];
        if (guess->rival && guess->found.guessed_for && sp_is_read_image(importer, &guess->found)) {
            sp_string_map_set(&importer->build->arena, &importer->wrong_guesses,
                              guess->found.guessed_for, 0);
            any = true;
        }
    }
    return any;
}

static sp_result report_guess(sp_importer *importer, const match *guess)
{
    sp_build *build = importer->build;
    const sp_found *found = &guess->found;
    if (guess->rival && found->guessed_for) {
        const char *text = sp_arena_format(
            &build->arena,
            "'%s' was not found, and '%s' is not taken for it because the model names that as "
            "'%s'; restore the file, or correct the path",
            guess->asked, found->name, guess->rival);
        if (guess->is_buffer)
            return sp_fail(build, SP_BAD_INPUT, "missing-buffer", "%s", text);
        if (sp_string_map_get(&importer->wrong_guesses, found->guessed_for) != SP_NONE) {
            sp_warn(build, "missing-texture", "%s", text);
            return SP_DONE;
        }
    }
    /* To list a folder in import.texture_paths is to say that the files have moved there. */
    bool is_expected =
        !found->guessed_for || sp_allowed_name(&build->arena, &search_of(importer)->allowed,
                                               SP_ALLOWED_SEARCHED, found->path);
    if (guess->rival || guess->hides_original || guess->is_doubtful || !is_expected)
        sp_warn(build, "missing-folder",
                "'%s' %s, so '%s' is taken for it; correct the path, or add the folder of the "
                "right file to import.texture_paths",
                guess->asked,
                guess->hides_original ? "lies outside the folders that a model may use"
                                      : "was not found",
                found->name);
    return SP_DONE;
}

sp_result sp_report_guesses(sp_importer *importer)
{
    for (size_t i = 0; importer->search && i < importer->search->matches.count; i++)
        if (importer->search->matches.items[i].is_guess)
            SP_TRY(report_guess(importer, &importer->search->matches.items[i]));
    return SP_DONE;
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
