/* The operating system's services, on Windows: files.
 *
 * Paths stay UTF-8 with forward slashes until the moment of a call, when they become absolute
 * UTF-16 with the \\?\ prefix, which lifts the limit of 260 characters. */
#include "tools/common/base/os_windows.h"

#include "tools/common/base/library_memory.h"
#include "tools/common/base/path.h"
#include "tools/common/base/sort.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <shlwapi.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { TEMPORARY_NAME_SIZE = 48 };

/* ---- Paths ---- */

typedef struct native_path {
    wchar_t units[SP_WIN32_MAX_PATH];
} native_path;

static bool has_prefix(const wchar_t *path, const wchar_t *prefix)
{
    return wcsncmp(path, prefix, wcslen(prefix)) == 0;
}

/* A path that cannot be converted becomes "", which every call refuses. */
static wchar_t *to_native(const char *path, native_path *room)
{
    enum { PREFIX_ROOM = 8 };
    wchar_t given[SP_WIN32_MAX_PATH];
    wchar_t *full = room->units + PREFIX_ROOM;
    DWORD length = 0;
    if (*path && MultiByteToWideChar(CP_UTF8, 0, path, -1, given, SP_WIN32_MAX_PATH))
        length = GetFullPathNameW(given, SP_WIN32_MAX_PATH - PREFIX_ROOM, full, NULL);
    if (length == 0 || length >= SP_WIN32_MAX_PATH - PREFIX_ROOM)
        return wcscpy(full, L"");
    if (has_prefix(full, L"\\\\?\\") || has_prefix(full, L"\\\\.\\"))
        return full;
    return has_prefix(full, L"\\\\") ? wmemcpy(full - 6, L"\\\\?\\UNC", 7)
                                     : wmemcpy(full - 4, L"\\\\?\\", 4);
}

/* Good until the end of the enclosing block. */
#define NATIVE(path) to_native(path, &(native_path){{0}})

static const char *from_native(sp_arena *arena, const wchar_t *native)
{
    bool is_remote = has_prefix(native, L"\\\\?\\UNC\\");
    char *path = sp_win32_utf8(arena, native + (is_remote ? 6 : 4));
    if (is_remote)
        path[0] = '/';
    return sp_path_from_user(arena, path);
}

/* Such as NUL, CON or a pipe. Merely opening one may have effects. */
static bool is_device(const wchar_t *native)
{
    return has_prefix(native, L"\\\\.\\");
}

static HANDLE open_existing(const wchar_t *native, DWORD access)
{
    return CreateFileW(native, access, SP_WIN32_SHARE_ALL, NULL, OPEN_EXISTING,
                       FILE_FLAG_BACKUP_SEMANTICS, NULL);
}

/* ---- Files ---- */

static sp_file_facts facts_of(HANDLE file)
{
    BY_HANDLE_FILE_INFORMATION about;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &about))
        return (sp_file_facts){.kind = SP_FILE_OTHER};
    return (sp_file_facts){.kind = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY
                                       ? SP_FILE_FOLDER
                                       : SP_FILE_REGULAR,
                           .size = (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow,
                           .changed = sp_win32_date(about.ftLastWriteTime),
                           .device = about.dwVolumeSerialNumber,
                           .number = (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow};
}

sp_file_facts sp_os_file_facts(const char *path)
{
    const wchar_t *native = NATIVE(path);
    if (is_device(native))
        return (sp_file_facts){.kind = SP_FILE_OTHER};
    HANDLE file = open_existing(native, 0);
    if (file == INVALID_HANDLE_VALUE)
        return (sp_file_facts){.kind = SP_FILE_MISSING};
    sp_file_facts facts = facts_of(file);
    CloseHandle(file);
    return facts;
}

static const char *read_whole(sp_arena *arena, HANDLE file, sp_bytes *bytes)
{
    sp_file_facts facts = facts_of(file);
    if (facts.kind != SP_FILE_REGULAR)
        return facts.kind == SP_FILE_FOLDER ? "it is a folder" : "it is not an ordinary file";
    bytes->data = sp_arena_alloc(arena, facts.size + 1, 1);
    SetLastError(0);
    bytes->size = sp_win32_read(file, bytes->data, facts.size);
    if (bytes->size == facts.size)
        return NULL;
    return GetLastError() != 0 ? sp_win32_reason() : "it shrank while it was being read";
}

const char *sp_os_read(sp_arena *arena, const char *path, sp_bytes *bytes)
{
    *bytes = (sp_bytes){0};
    const wchar_t *native = NATIVE(path);
    if (is_device(native))
        return "it is not an ordinary file";
    HANDLE file = open_existing(native, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE)
        return sp_win32_reason();
    const char *reason = read_whole(arena, file, bytes);
    CloseHandle(file);
    return reason;
}

size_t sp_os_read_start(const char *path, void *buffer, size_t size)
{
    const wchar_t *native = NATIVE(path);
    HANDLE file = is_device(native) ? INVALID_HANDLE_VALUE : open_existing(native, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE)
        return 0;
    size_t got = sp_win32_read(file, buffer, size);
    CloseHandle(file);
    return got;
}

const char *sp_os_real_path(sp_arena *arena, const char *path)
{
    const wchar_t *native = NATIVE(path);
    HANDLE file = is_device(native) ? INVALID_HANDLE_VALUE : open_existing(native, 0);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    wchar_t real[SP_WIN32_MAX_PATH];
    DWORD length = GetFinalPathNameByHandleW(file, real, SP_WIN32_MAX_PATH, 0);
    CloseHandle(file);
    /* Some volumes, such as RAM disks, cannot name their files. */
    return from_native(arena, length > 0 && length < SP_WIN32_MAX_PATH ? real : native);
}

const char *sp_os_stored_name(sp_arena *arena, const char *path)
{
    const char *name = sp_path_name(path);
    WIN32_FIND_DATAW entry;
    HANDLE listing =
        name[strspn(name, ".")] ? FindFirstFileW(NATIVE(path), &entry) : INVALID_HANDLE_VALUE;
    if (listing == INVALID_HANDLE_VALUE)
        return name;
    FindClose(listing);
    return sp_win32_utf8(arena, entry.cFileName);
}

const char *sp_os_home_folder(sp_arena *arena)
{
    const wchar_t *home = _wgetenv(L"USERPROFILE");
    return home && *home ? sp_path_from_user(arena, sp_win32_utf8(arena, home)) : NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *sp_os_list(sp_arena *arena, const char *folder, sp_names *names)
{
    *names = (sp_names){0};
    WIN32_FIND_DATAW entry;
    HANDLE listing = FindFirstFileW(NATIVE(sp_path_join(arena, folder, "*")), &entry);
    if (listing == INVALID_HANDLE_VALUE) /* an empty drive has not even "." */
        return GetLastError() == ERROR_FILE_NOT_FOUND ? NULL : sp_win32_reason();
    do {
        const char *name = sp_win32_utf8(arena, entry.cFileName);
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            *SP_PUSH(arena, *names) = name;
    } while (FindNextFileW(listing, &entry));
    FindClose(listing);
    sp_sort(names->items, names->count, sizeof *names->items, compare_names);
    return NULL;
}

/* Adds the entries of `folder` that match `pattern`, each with `ending`. */
static void add_matches(sp_arena *arena, const char *folder, const char *pattern,
                        const char *ending, sp_names *paths)
{
    wchar_t wide_pattern[MAX_PATH] = L"";
    wchar_t wide_name[MAX_PATH];
    MultiByteToWideChar(CP_UTF8, 0, pattern, -1, wide_pattern, MAX_PATH - 1);
    sp_names names = {&pattern, 1, 1};
    bool is_wild = strpbrk(pattern, "*?");
    if (is_wild)
        sp_os_list(arena, *folder ? folder : ".", &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        const char *path = sp_arena_format(arena, "%s%s%s", folder, name, ending);
        if (is_wild ? (name[0] != '.' || pattern[0] == '.') &&
                          MultiByteToWideChar(CP_UTF8, 0, name, -1, wide_name, MAX_PATH) &&
                          PathMatchSpecW(wide_name, wide_pattern)
                    : sp_os_file_facts(path).kind != SP_FILE_MISSING)
            *SP_PUSH(arena, *paths) = path;
    }
}

void sp_os_expand(sp_arena *arena, const char *pattern, sp_names *paths)
{
    const char *rest = pattern + sp_path_root_length(pattern);
    sp_names found = {0};
    if (strpbrk(rest, "*?"))
        *SP_PUSH(arena, found) = sp_arena_string(arena, pattern, (size_t)(rest - pattern));
    while (found.count > 0 && *rest) {
        size_t length = strcspn(rest, "/");
        sp_names folders = found;
        found = (sp_names){0};
        for (size_t i = 0; i < folders.count; i++)
            add_matches(arena, folders.items[i], sp_arena_string(arena, rest, length),
                        rest[length] ? "/" : "", &found);
        rest += length + strspn(rest + length, "/");
    }
    if (found.count == 0)
        *SP_PUSH(arena, *paths) = pattern;
    for (size_t i = 0; i < found.count; i++)
        *SP_PUSH(arena, *paths) = found.items[i];
}

/* A failure here shows when the file is created, with a better reason. */
static void make_folders_above(const char *path)
{
    wchar_t *native = NATIVE(path);
    for (wchar_t *slash = wcschr(native, L'\\'); slash; slash = wcschr(slash + 1, L'\\')) {
        *slash = L'\0';
        CreateDirectoryW(native, NULL);
        *slash = L'\\';
    }
}

/* Creates a file beside `path`, and writes its name over that of `path`. On a shared folder another
 * machine's process may have our number, so it counts until a name is free. */
static HANDLE create_temporary(char *path, DWORD flags)
{
    static volatile LONG made_count;
    char *name = path + (sp_path_name(path) - path);
    native_path room;
    for (bool made_folders = false;;) {
        snprintf(name, TEMPORARY_NAME_SIZE, ".scenepack-%lu-%ld.tmp", GetCurrentProcessId(),
                 InterlockedIncrement(&made_count));
        HANDLE file = CreateFileW(to_native(path, &room), GENERIC_READ | GENERIC_WRITE | DELETE,
                                  SP_WIN32_SHARE_ALL, NULL, CREATE_NEW, flags, NULL);
        DWORD error = file == INVALID_HANDLE_VALUE ? GetLastError() : 0;
        if (error == ERROR_PATH_NOT_FOUND && !made_folders) {
            make_folders_above(path);
            made_folders = true;
        } else if (error != ERROR_FILE_EXISTS) {
            return file;
        }
    }
}

static char *room_for_temporary(sp_arena *arena, const char *folder)
{
    return sp_arena_format(arena, "%s%*s", sp_path_join(arena, folder, ""), TEMPORARY_NAME_SIZE,
                           "");
}

static bool delete_on_close(HANDLE file, bool wanted)
{
    return SetFileInformationByHandle(file, FileDispositionInfo, &(FILE_DISPOSITION_INFO){wanted},
                                      sizeof(FILE_DISPOSITION_INFO));
}

static const char *open_stream(sp_output *output, HANDLE file)
{
    if (file == INVALID_HANDLE_VALUE)
        return sp_win32_reason();
    output->stream = _fdopen(_open_osfhandle((intptr_t)file, _O_BINARY), "wb");
    return output->stream ? NULL : strerror(errno);
}

const char *sp_os_output_open(sp_arena *arena, const char *path, sp_output *output)
{
    *output = (sp_output){0};
    FILE *standard = strcmp(path, "/dev/stderr") == 0 ? stderr : stdout;
    if (standard == stderr || strcmp(path, "/dev/stdout") == 0) {
        output->stream = _fdopen(_dup(_fileno(standard)), "wb");
        return output->stream ? NULL : strerror(errno);
    }
    path = strcmp(path, "/dev/null") == 0 ? "NUL" : path;
    sp_file_kind kind = sp_os_file_facts(path).kind;
    if (kind == SP_FILE_FOLDER)
        return "it is a folder";
    if (kind == SP_FILE_OTHER)
        return open_stream(output, open_existing(NATIVE(path), GENERIC_WRITE));
    /* A link stays a link. */
    const char *real = kind == SP_FILE_REGULAR ? sp_os_real_path(arena, path) : NULL;
    output->path = sp_arena_format(arena, "%s", real ? real : path);
    output->temporary = room_for_temporary(arena, sp_path_folder(arena, output->path));
    output->temporary_size = strlen(output->temporary) + 1;
    HANDLE file = create_temporary(output->temporary, FILE_ATTRIBUTE_NORMAL);
    output->unnamed = file != INVALID_HANDLE_VALUE && delete_on_close(file, true);
    return open_stream(output, file);
}

const char *sp_os_output_flush(sp_output *output)
{
    return fflush(output->stream) != 0 || ferror(output->stream) ? strerror(errno ? errno : EIO)
                                                                 : NULL;
}

/* Deletes the files that were moved aside, as far as nobody maps them any more. */
static void sweep_aside(const char *beside)
{
    sp_arena arena = sp_library_arena();
    const char *folder = sp_path_folder(&arena, beside);
    sp_names names;
    sp_os_list(&arena, *folder ? folder : ".", &names);
    for (size_t i = 0; i < names.count; i++)
        if (strncmp(names.items[i], ".scenepack-", 11) == 0 &&
            strcmp(sp_path_extension(names.items[i]), ".old") == 0)
            sp_os_remove(sp_path_join(&arena, folder, names.items[i]));
    sp_arena_free(&arena);
}

/* A file that a viewer or a game has mapped cannot be overwritten or deleted, but it can be moved
 * aside. A virus scanner may also hold either file for a moment. */
static const char *replace_file(const char *temporary, const char *path)
{
    enum { TRIES = 20, MILLISECONDS_APART = 50 };
    const wchar_t *from = NATIVE(temporary);
    const wchar_t *to = NATIVE(path);
    wchar_t *aside = NATIVE(temporary);
    if (*aside)
        wcscpy(aside + wcslen(aside) - 3, L"old");
    for (int i = 0; !MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING); i++) {
        const char *reason = sp_win32_reason();
        DWORD attributes = GetFileAttributesW(to);
        if (i == TRIES || attributes & FILE_ATTRIBUTE_READONLY)
            return reason;
        if (MoveFileExW(to, aside, MOVEFILE_REPLACE_EXISTING)) {
            if (MoveFileExW(from, to, 0)) {
                sweep_aside(path);
                return NULL;
            }
            MoveFileExW(aside, to, 0);
        }
        Sleep(MILLISECONDS_APART);
    }
    return NULL;
}

const char *sp_os_output_commit(sp_output *output)
{
    const char *reason = sp_os_output_flush(output);
    HANDLE file = sp_win32_handle(output->stream);
    if (!reason && output->temporary && !output->skips_sync && !FlushFileBuffers(file))
        reason = sp_win32_reason();
    if (!reason && output->unnamed && !delete_on_close(file, false))
        reason = sp_win32_reason();
    if (fclose(output->stream) != 0 && !reason)
        reason = strerror(errno);
    output->stream = NULL;
    if (!reason && output->temporary)
        reason = replace_file(output->temporary, output->path);
    if (reason && output->temporary)
        sp_os_remove(output->temporary);
    return reason;
}

void sp_os_output_discard(sp_output *output)
{
    fclose(output->stream);
    output->stream = NULL;
    if (output->temporary)
        sp_os_remove(output->temporary);
}

FILE *sp_os_open_null(void)
{
    return fopen("NUL", "wb");
}

const char *sp_os_map_temporary(sp_arena *arena, const char *folder, size_t size, void **memory)
{
    HANDLE file = create_temporary(room_for_temporary(arena, folder), FILE_FLAG_DELETE_ON_CLOSE);
    if (file == INVALID_HANDLE_VALUE)
        return sp_win32_reason();
    HANDLE mapping =
        CreateFileMappingW(file, NULL, PAGE_READWRITE, (DWORD)(size >> 32), (DWORD)size, NULL);
    *memory = mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size) : NULL;
    const char *reason = *memory ? NULL : sp_win32_reason();
    if (mapping)
        CloseHandle(mapping);
    CloseHandle(file);
    return reason;
}

void sp_os_unmap_temporary(void *memory, size_t size)
{
    (void)size;
    UnmapViewOfFile(memory);
}

/* Unlocking pages that are not locked takes them out of the working set. */
void sp_os_page_out(void *memory, size_t size)
{
    VirtualUnlock(memory, size);
}

void sp_os_touch(const char *path)
{
    HANDLE file = open_existing(NATIVE(path), FILE_WRITE_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE)
        return;
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
}

void sp_os_remove(const char *path)
{
    DeleteFileW(NATIVE(path));
}

/* Only administrators and those in developer mode may make one. */
const char *sp_os_link(sp_arena *arena, const char *link, const char *target)
{
    (void)arena;
    sp_file_facts facts = sp_os_file_facts(target);
    make_folders_above(link);
    sp_os_remove(link);
    DWORD flags = SYMBOLIC_LINK_FLAG_ALLOW_UNPRIVILEGED_CREATE |
                  (facts.kind == SP_FILE_FOLDER ? SYMBOLIC_LINK_FLAG_DIRECTORY : 0);
    CreateSymbolicLinkW(NATIVE(link), NATIVE(target), flags);
    return sp_is_same_file(facts, sp_os_file_facts(link)) ? NULL : strerror(EACCES);
}
