/* Takes paths apart and joins them. */
#include "tools/common/base/path.h"

#include "tools/common/base/os.h"

#include <ctype.h>
#include <string.h>

const char *sp_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path + sp_path_root_length(path);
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

size_t sp_path_root_length(const char *path)
{
    if (sp_os.has_drives && isalpha((uint8_t)path[0]) && path[1] == ':')
        return path[2] == '/' ? 3 : 2;
    if (!sp_os.has_drives || strncmp(path, "//", 2) != 0)
        return path[0] == '/';
    size_t length = 2;
    for (int part = 0; part < 2; part++) {
        length += strcspn(path + length, "/");
        length += path[length] == '/';
    }
    return length;
}

const char *sp_path_from_user(sp_arena *arena, const char *path)
{
    char *copy = sp_arena_string(arena, path, strlen(path));
    for (char *at = copy; sp_os.has_drives && (at = strchr(at, '\\'));)
        *at = '/';
    return copy;
}

int sp_path_compare(const char *a, const char *b)
{
    if (!sp_os.ignores_case)
        return strcmp(a, b);
    for (; *a && tolower((uint8_t)*a) == tolower((uint8_t)*b); a++)
        b++;
    return tolower((uint8_t)*a) - tolower((uint8_t)*b);
}

const char *sp_path_join(sp_arena *arena, const char *folder, const char *path)
{
    if (sp_path_root_length(path) > 0)
        folder = "";
    bool needs_slash = *sp_path_name(folder) != '\0';
    return sp_arena_format(arena, "%s%s%s", folder, needs_slash ? "/" : "", path);
}
