/* Which files a model may name. A model from a stranger must not be able to pull the user's other
 * files into a pack, so it reaches only into its own folder and those that the user has pointed at.
 *
 * Files and folders are compared by their real paths, so a symbolic link counts where it leads. */
#include "tools/scenec/import/allowed.h"

#include "tools/common/base/os.h"
#include "tools/common/base/path.h"

#include <string.h>

static bool is_within(const char *folder, const char *path)
{
    return strncmp(path, folder, strlen(folder)) == 0;
}

/* With a slash at its end; NULL if it is missing. */
static const char *real_folder(sp_arena *arena, const char *path)
{
    const char *real = sp_os_real_path(arena, *path ? path : ".");
    return real ? sp_path_join(arena, real, "") : NULL;
}

/* `folder` ends in a slash. The root is its own parent. */
static const char *parent_of(sp_arena *arena, const char *folder)
{
    size_t length = strlen(folder);
    return length > sp_path_root_length(folder)
               ? sp_path_folder(arena, sp_arena_string(arena, folder, length - 1))
               : folder;
}

/* Whether `folder` is somebody's home, or holds one, as the root does. */
static bool holds_a_home(sp_arena *arena, const char *folder)
{
    static const char *const usual[] = {"", "root/", "home/", "Users/"};
    size_t root = sp_path_root_length(folder);
    const char *parent = parent_of(arena, folder) + root;
    bool is_usual = sp_path_compare(parent, "home/") == 0 || sp_path_compare(parent, "Users/") == 0;
    for (size_t i = 0; i < SP_LENGTH(usual); i++)
        is_usual |= sp_path_compare(folder + root, usual[i]) == 0;
    const char *home = sp_os_home_folder(arena);
    home = home ? real_folder(arena, home) : NULL;
    return is_usual || (home && is_within(folder, home));
}

static void allow(sp_arena *arena, sp_allowed_folders *all, const char *path, const char *name,
                  sp_allowed_reason reason)
{
    if (path)
        *SP_PUSH(arena, *all) = (sp_allowed_folder){path, name, reason};
}

/* The images of the game whose assets hold the model. A Unity project, which is a folder with both
 * Assets and ProjectSettings, may have them anywhere. */
static void allow_game_images(sp_arena *arena, sp_allowed_folders *all, const char *own)
{
    const char *name = "";
    for (const char *at = own; at != parent_of(arena, at); at = parent_of(arena, at)) {
        const char *parent = parent_of(arena, at);
        if (strcmp(at + strlen(parent), "Assets/") == 0 &&
            sp_os_file_facts(sp_path_join(arena, parent, "ProjectSettings")).kind ==
                SP_FILE_FOLDER) {
            allow(arena, all, at, name, SP_ALLOWED_NEIGHBOUR);
            return;
        }
        if (strcmp(at + strlen(parent), "assets/") == 0)
            allow(arena, all, sp_path_join(arena, at, "textures/"),
                  sp_arena_format(arena, "%stextures/", name), SP_ALLOWED_NEIGHBOUR);
        name = sp_arena_format(arena, "%s../", name);
    }
}

sp_allowed_folders sp_list_allowed_folders(sp_arena *arena, const char *model_path,
                                           const sp_import_settings *settings)
{
    const char *real_model = sp_os_real_path(arena, model_path);
    const char *const own[2] = {real_folder(arena, sp_path_folder(arena, model_path)),
                                real_model ? sp_path_folder(arena, real_model) : NULL};
    sp_allowed_folders all = {0};
    for (int i = 0; i < 2; i++)
        allow(arena, &all, own[i], "", SP_ALLOWED_OWN);
    for (int i = 0; i < 2 && own[i]; i++) {
        const char *parent = parent_of(arena, own[i]);
        /* Not resolved: if it is a link, it may lead anywhere. */
        allow(arena, &all, sp_path_join(arena, parent, "textures/"), "../textures/",
              SP_ALLOWED_NEIGHBOUR);
        if (!holds_a_home(arena, parent))
            allow(arena, &all, parent, "../", SP_ALLOWED_NEIGHBOUR);
    }
    if (own[0])
        allow_game_images(arena, &all, own[0]);
    for (size_t i = 0; i < settings->texture_paths.count; i++)
        allow(arena, &all, real_folder(arena, settings->texture_paths.items[i]), "",
              SP_ALLOWED_SEARCHED);
    for (size_t i = 0; i < settings->allowed_folders.count; i++)
        allow(arena, &all, real_folder(arena, settings->allowed_folders.items[i]), "",
              SP_ALLOWED_PROJECT);
    return all;
}

const char *sp_allowed_name(sp_arena *arena, const sp_allowed_folders *all, uint32_t reasons,
                            const char *path)
{
    const char *real = sp_os_real_path(arena, path);
    for (size_t i = 0; real && i < all->count; i++) {
        const sp_allowed_folder *folder = &all->items[i];
        if (folder->reason & reasons && is_within(folder->path, real))
            return sp_arena_format(arena, "%s%s", folder->name, real + strlen(folder->path));
    }
    return NULL;
}
