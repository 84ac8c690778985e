/* Takes paths apart and joins them. */
#include "tools/common/base/path.h"

#include <stdbool.h>
#include <string.h>

const char *sp_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *sp_path_extension(const char *path)
{
    const char *name = sp_path_name(path);
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

const char *sp_path_folder(sp_arena *arena, const char *path)
{
    return sp_arena_string(arena, path, (size_t)(sp_path_name(path) - path));
}

const char *sp_path_without_extension(sp_arena *arena, const char *path)
{
    return sp_arena_string(arena, path, (size_t)(sp_path_extension(path) - path));
}

const char *sp_path_join(sp_arena *arena, const char *folder, const char *path)
{
    if (path[0] == '/')
        folder = "";
    bool needs_slash = *sp_path_name(folder) != '\0';
    return sp_arena_format(arena, "%s%s%s", folder, needs_slash ? "/" : "", path);
}
