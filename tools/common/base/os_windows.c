/* The operating system's services, on Windows 10 and later.
 *
 * Paths stay UTF-8 with forward slashes until the moment of a call, when they become absolute
 * UTF-16 with the \\?\ prefix, which lifts the limit of 260 characters. */
#define _WIN32_WINNT 0x0A00
#define WIN32_LEAN_AND_MEAN
#include "tools/common/base/os.h"

#include "tools/common/base/library_memory.h"
#include "tools/common/base/path.h"
#include "tools/common/base/sort.h"

#include <windows.h>

#include <conio.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <psapi.h>
#include <shellapi.h>
#include <shlwapi.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

const sp_os_habits sp_os = {.has_drives = true, .ignores_case = true};

enum {
    MAX_PATH_UNITS = 32768,
    TEMPORARY_NAME_SIZE = 48,
    SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
    MAX_TRANSFER = 1 << 24 /* bytes in one read or write */
};

/* In the C library's words, which are the same in every language and on every system. */
static const char *last_reason(void)
{
    static const struct {
        DWORD code;
        int number;
    } reasons[] = {{ERROR_FILE_NOT_FOUND, ENOENT},
                   {ERROR_PATH_NOT_FOUND, ENOENT},
                   {ERROR_BAD_NETPATH, ENOENT},
                   {ERROR_BAD_NET_NAME, ENOENT},
                   {ERROR_DIRECTORY, ENOTDIR},
                   {ERROR_ACCESS_DENIED, EACCES},
                   {ERROR_PRIVILEGE_NOT_HELD, EACCES},
                   {ERROR_WRITE_PROTECT, EROFS},
                   {ERROR_DISK_FULL, ENOSPC},
                   {ERROR_HANDLE_DISK_FULL, ENOSPC},
                   {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
                   {ERROR_COMMITMENT_LIMIT, ENOMEM},
                   {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG}};
    DWORD code = GetLastError();
    if (code == ERROR_SHARING_VIOLATION || code == ERROR_LOCK_VIOLATION)
        return "another program has it open";
    if (code == ERROR_INVALID_NAME)
        return "Windows does not allow that name";
    for (size_t i = 0; i < SP_LENGTH(reasons); i++)
        if (reasons[i].code == code)
            return strerror(reasons[i].number);
    return strerror(EIO);
}

/* ---- Text ---- */

/* `count` may be -1 for a string that ends in a NUL. */
static sp_bytes narrow(sp_arena *arena, const wchar_t *wide, int count)
{
    int size = WideCharToMultiByte(CP_UTF8, 0, wide, count, NULL, 0, NULL, NULL);
    char *text = sp_arena_alloc(arena, (size_t)size + 1, 1);
    WideCharToMultiByte(CP_UTF8, 0, wide, count, text, size, NULL, NULL);
    return (sp_bytes){(uint8_t *)text, (size_t)size};
}

static char *narrow_string(sp_arena *arena, const wchar_t *wide)
{
    return (char *)narrow(arena, wide, -1).data;
}

sp_bytes sp_os_decode_utf16(sp_arena *arena, sp_bytes bytes)
{
    size_t count = bytes.size / 2 - 1;
    size_t high = bytes.data[0] == 0xFF;
    wchar_t *units = SP_NEW(arena, wchar_t, count + 1);
    for (size_t i = 0; i < count; i++)
        units[i] = (wchar_t)(bytes.data[2 * i + 2 + high] << 8 | bytes.data[2 * i + 3 - high]);
    return narrow(arena, units, (int)count);
}

/* The bytes in the character at `at`, or 0 if that is not UTF-8. */
static int utf8_length(const char *at, size_t left)
{
    if ((uint8_t)*at < 0x80)
        return 1;
    for (int length = 2; length <= 4 && (size_t)length <= left; length++)
        if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, at, length, NULL, 0))
            return length;
    return 0;
}

sp_bytes sp_os_decode_utf8(sp_arena *arena, sp_bytes bytes)
{
    char *start = sp_arena_alloc(arena, bytes.size * SP_MAX_UTF8_PER_BYTE + 1, 1);
    char *out = start;
    for (size_t at = 0; at < bytes.size;) {
        const char *in = (const char *)bytes.data + at;
        int length = utf8_length(in, bytes.size - at);
        if (length > 0) {
            out = (char *)memcpy(out, in, (size_t)length) + length;
        } else {
            wchar_t unit = 0;
            MultiByteToWideChar(1252, 0, in, 1, &unit, 1);
            unit = unit < 0xA0 ? L'?' : unit; /* the code page leaves five bytes undefined */
            out += WideCharToMultiByte(CP_UTF8, 0, &unit, 1, out, SP_MAX_UTF8_PER_BYTE, NULL, NULL);
        }
        at += length > 0 ? (size_t)length : 1;
    }
    return (sp_bytes){(uint8_t *)start, (size_t)(out - start)};
}

/* ---- Paths ---- */

typedef struct native_path {
    wchar_t units[MAX_PATH_UNITS];
} native_path;

static bool has_prefix(const wchar_t *path, const wchar_t *prefix)
{
    return wcsncmp(path, prefix, wcslen(prefix)) == 0;
}

/* A path that cannot be converted becomes "", which every call refuses. */
static wchar_t *to_native(const char *path, native_path *room)
{
    enum { PREFIX_ROOM = 8 };
    wchar_t given[MAX_PATH_UNITS];
    wchar_t *full = room->units + PREFIX_ROOM;
    DWORD length = 0;
    if (*path && MultiByteToWideChar(CP_UTF8, 0, path, -1, given, MAX_PATH_UNITS))
        length = GetFullPathNameW(given, MAX_PATH_UNITS - PREFIX_ROOM, full, NULL);
    if (length == 0 || length >= MAX_PATH_UNITS - PREFIX_ROOM)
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
    char *path = narrow_string(arena, native + (is_remote ? 6 : 4));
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
    return CreateFileW(native, access, SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS,
                       NULL);
}

/* ---- Files ---- */

static int64_t date_of(FILETIME time)
{
    const int64_t ticks_before_1970 = 116444736000000000; /* of 100 ns, from 1601 */
    int64_t ticks = (int64_t)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
    return (int64_t)((uint64_t)(ticks - ticks_before_1970) * 100);
}

static sp_file_facts facts_of(HANDLE file)
{
    BY_HANDLE_FILE_INFORMATION about;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &about))
        return (sp_file_facts){.kind = SP_FILE_OTHER};
    return (sp_file_facts){.kind = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY
                                       ? SP_FILE_FOLDER
                                       : SP_FILE_REGULAR,
                           .size = (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow,
                           .changed = date_of(about.ftLastWriteTime),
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

static DWORD transfer_size(size_t left)
{
    return left < MAX_TRANSFER ? (DWORD)left : MAX_TRANSFER;
}

/* Gives less than `size` only at the end of the file, or after an error. */
static size_t read_fully(HANDLE file, void *buffer, size_t size)
{
    size_t done = 0;
    for (DWORD got = 1; done < size && got > 0; done += got)
        if (!ReadFile(file, (char *)buffer + done, transfer_size(size - done), &got, NULL))
            break;
    return done;
}

static const char *read_whole(sp_arena *arena, HANDLE file, sp_bytes *bytes)
{
    sp_file_facts facts = facts_of(file);
    if (facts.kind != SP_FILE_REGULAR)
        return facts.kind == SP_FILE_FOLDER ? "it is a folder" : "it is not an ordinary file";
    bytes->data = sp_arena_alloc(arena, facts.size + 1, 1);
    SetLastError(0);
    bytes->size = read_fully(file, bytes->data, facts.size);
    if (bytes->size == facts.size)
        return NULL;
    return GetLastError() != 0 ? last_reason() : "it shrank while it was being read";
}

const char *sp_os_read(sp_arena *arena, const char *path, sp_bytes *bytes)
{
    *bytes = (sp_bytes){0};
    const wchar_t *native = NATIVE(path);
    if (is_device(native))
        return "it is not an ordinary file";
    HANDLE file = open_existing(native, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE)
        return last_reason();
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
    size_t got = read_fully(file, buffer, size);
    CloseHandle(file);
    return got;
}

const char *sp_os_real_path(sp_arena *arena, const char *path)
{
    const wchar_t *native = NATIVE(path);
    HANDLE file = is_device(native) ? INVALID_HANDLE_VALUE : open_existing(native, 0);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    wchar_t real[MAX_PATH_UNITS];
    DWORD length = GetFinalPathNameByHandleW(file, real, MAX_PATH_UNITS, 0);
    CloseHandle(file);
    /* Some volumes, such as RAM disks, cannot name their files. */
    return from_native(arena, length > 0 && length < MAX_PATH_UNITS ? real : native);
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
    return narrow_string(arena, entry.cFileName);
}

const char *sp_os_home_folder(sp_arena *arena)
{
    const wchar_t *home = _wgetenv(L"USERPROFILE");
    return home && *home ? sp_path_from_user(arena, narrow_string(arena, home)) : NULL;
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
        return GetLastError() == ERROR_FILE_NOT_FOUND ? NULL : last_reason();
    do {
        const char *name = narrow_string(arena, entry.cFileName);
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
                                  SHARE_ALL, NULL, CREATE_NEW, flags, NULL);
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

static HANDLE handle_of(FILE *stream)
{
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

static const char *open_stream(sp_output *output, HANDLE file)
{
    if (file == INVALID_HANDLE_VALUE)
        return last_reason();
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
        const char *reason = last_reason();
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
    HANDLE file = handle_of(output->stream);
    if (!reason && output->temporary && !output->skips_sync && !FlushFileBuffers(file))
        reason = last_reason();
    if (!reason && output->unnamed && !delete_on_close(file, false))
        reason = last_reason();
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
        return last_reason();
    HANDLE mapping =
        CreateFileMappingW(file, NULL, PAGE_READWRITE, (DWORD)(size >> 32), (DWORD)size, NULL);
    *memory = mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size) : NULL;
    const char *reason = *memory ? NULL : last_reason();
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

/* ---- Threads and time ---- */

uint32_t sp_os_processor_count(void)
{
    DWORD_PTR allowed = 0; /* it stays 0 for a process that spans groups of processors */
    DWORD_PTR all;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? (uint32_t)__builtin_popcountll(allowed)
                   : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

typedef struct thread {
    HANDLE handle;
    void (*body)(void *context, uint32_t index);
    void *context;
    uint32_t index;
} thread;

static unsigned __stdcall enter_thread(void *argument)
{
    const thread *self = argument;
    self->body(self->context, self->index);
    return 0;
}

void sp_os_run_threads(uint32_t count, void (*body)(void *context, uint32_t index), void *context)
{
    thread *threads = count > 1 ? calloc(count, sizeof *threads) : NULL;
    for (uint32_t i = 1; threads && i < count; i++) {
        threads[i] = (thread){.body = body, .context = context, .index = i};
        threads[i].handle = (HANDLE)_beginthreadex(NULL, 0, enter_thread, &threads[i], 0, NULL);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (threads && threads[i].handle) {
            WaitForSingleObject(threads[i].handle, INFINITE);
            CloseHandle(threads[i].handle);
        } else {
            body(context, i);
        }
    }
    free(threads);
}

double sp_os_seconds(void)
{
    LARGE_INTEGER count;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (double)count.QuadPart / (double)rate.QuadPart;
}

int64_t sp_os_date(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return date_of(now);
}

void sp_os_sleep(uint32_t milliseconds)
{
    Sleep(milliseconds);
}

/* ---- This process ---- */

static UINT console_code_page; /* as it was found; the console outlives the program */

static void restore_console(void)
{
    SetConsoleOutputCP(console_code_page);
}

static BOOL WINAPI interrupt(DWORD event)
{
    (void)event;
    restore_console();
    return FALSE; /* so Windows ends the process, which deletes its unfinished files */
}

static void use_binary_streams(void)
{
    for (int file = 0; file < 3; file++)
        _setmode(file, _O_BINARY);
}

static void report_crash(int number)
{
    (void)number;
    _write(2, SP_CRASH_MESSAGE, sizeof SP_CRASH_MESSAGE - 1);
    restore_console();
    TerminateProcess(GetCurrentProcess(), SP_BUG);
}

static LONG WINAPI report_exception(EXCEPTION_POINTERS *exception)
{
    (void)exception;
    report_crash(0);
    return EXCEPTION_EXECUTE_HANDLER;
}

sp_names sp_os_start(sp_arena *arena, int argc, char **argv)
{
    (void)argv; /* it is in the local code page, which cannot hold every name */
    use_binary_streams();
    console_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
    SetConsoleCtrlHandler(interrupt, TRUE);
    SetUnhandledExceptionFilter(report_exception);
    signal(SIGABRT, report_crash);

    sp_names arguments = {0};
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &argc);
    for (int i = 1; wide && i < argc; i++) {
        const char *argument = narrow_string(arena, wide[i]);
        *SP_PUSH(arena, arguments) = argument;
    }
    LocalFree(wide);
    return arguments;
}

bool sp_os_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode(handle_of(stream), &mode) &&
           SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void sp_os_hold_console(void)
{
    DWORD processes[2];
    DWORD mode;
    if (GetConsoleProcessList(processes, 2) != 1 || !GetConsoleMode(handle_of(stdin), &mode) ||
        !GetConsoleMode(handle_of(stderr), &mode))
        return;
    fputs("Press any key to close this window.", stderr);
    _getch();
}

/* ---- Worker processes ----
 *
 * The channel is a two-way pipe, on the worker's standard input. A packet is its size, then its
 * bytes. Pipes cannot be waited for, so each worker also signals an event as it starts a packet.
 * A job object ends the worker when its parent's handle to it closes. */

/* POSIX's numbers, so that a message is the same on every system. */
enum {
    SIGNAL_ILLEGAL = 4,
    SIGNAL_ABORT = 6,
    SIGNAL_ARITHMETIC = 8,
    SIGNAL_KILL = 9,
    SIGNAL_MEMORY = 11
};

/* An exit status for a signal. The bits mark an error of a program's own. */
#define SIGNAL_STATUS 0xE0000000u

static HANDLE mail_event;   /* that this process's workers signal */
static HANDLE parent_event; /* that this worker signals */

static BOOL CALLBACK create_mail_event(INIT_ONCE *once, void *parameter, void **context)
{
    (void)once, (void)parameter, (void)context;
    mail_event = CreateEventW(NULL, FALSE, FALSE, NULL);
    return mail_event != NULL;
}

static bool write_fully(HANDLE file, const void *data, size_t size)
{
    for (DWORD sent; size > 0; size -= sent, data = (const char *)data + sent)
        if (!WriteFile(file, data, transfer_size(size), &sent, NULL))
            return false;
    return true;
}

static const SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};

/* The second end can be inherited. Nobody else can take it, since the pipe has one instance. */
static bool create_channel(HANDLE ends[2])
{
    enum { BUFFER_SIZE = 1 << 18 };
    static volatile LONG made_count;
    char name[64];
    snprintf(name, sizeof name, "\\\\.\\pipe\\scenepack-%lu-%ld", GetCurrentProcessId(),
             InterlockedIncrement(&made_count));
    ends[0] = CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                               PIPE_REJECT_REMOTE_CLIENTS, 1, BUFFER_SIZE, BUFFER_SIZE, 0, NULL);
    if (ends[0] == INVALID_HANDLE_VALUE)
        return false;
    SECURITY_ATTRIBUTES security = inheritable;
    ends[1] = CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, &security, OPEN_EXISTING, 0, NULL);
    if (ends[1] == INVALID_HANDLE_VALUE)
        CloseHandle(ends[0]);
    return ends[1] != INVALID_HANDLE_VALUE;
}

static HANDLE inheritable_output(DWORD which, bool quiet)
{
    HANDLE copy;
    if (!quiet && DuplicateHandle(GetCurrentProcess(), GetStdHandle(which), GetCurrentProcess(),
                                  &copy, 0, TRUE, DUPLICATE_SAME_ACCESS))
        return copy;
    SECURITY_ATTRIBUTES security = inheritable;
    return CreateFileA("NUL", GENERIC_WRITE, SHARE_ALL, &security, OPEN_EXISTING, 0, NULL);
}

/* It starts suspended, inherits only its three streams, and does not hear Ctrl+C. */
static bool spawn_worker(const char *role, HANDLE streams[3], PROCESS_INFORMATION *started)
{
    wchar_t program[MAX_PATH_UNITS];
    wchar_t line[64];
    GetModuleFileNameW(NULL, program, MAX_PATH_UNITS);
    char narrow_line[SP_LENGTH(line)];
    snprintf(narrow_line, sizeof narrow_line, "scenec " SP_WORKER_FLAG " %s", role);
    MultiByteToWideChar(CP_UTF8, 0, narrow_line, -1, line, SP_LENGTH(line));

    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 1, 0, &size);
    STARTUPINFOEXW startup = {.StartupInfo = {.cb = sizeof startup,
                                              .dwFlags = STARTF_USESTDHANDLES,
                                              .hStdInput = streams[0],
                                              .hStdOutput = streams[1],
                                              .hStdError = streams[2]},
                              .lpAttributeList = _alloca(size)};
    if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size))
        return false;
    DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP;
    bool spawned =
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  streams, 3 * sizeof *streams, NULL, NULL) &&
        CreateProcessW(program, line, NULL, NULL, TRUE, flags, NULL, NULL, &startup.StartupInfo,
                       started);
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    return spawned;
}

static void limit_job(HANDLE job, DWORD flags, SIZE_T memory)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = flags,
                                                   .ProcessMemoryLimit = memory};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

const char *sp_os_worker_start(const char *role, bool quiet, sp_process *worker)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    HANDLE ends[2];
    if (!InitOnceExecuteOnce(&once, create_mail_event, NULL, NULL) || !create_channel(ends))
        return last_reason();
    HANDLE streams[3] = {ends[1], inheritable_output(STD_OUTPUT_HANDLE, quiet),
                         inheritable_output(STD_ERROR_HANDLE, quiet)};
    PROCESS_INFORMATION started;
    const char *reason = spawn_worker(role, streams, &started) ? NULL : last_reason();
    for (int i = 0; i < 3; i++)
        CloseHandle(streams[i]);
    if (reason) {
        CloseHandle(ends[0]);
        return reason;
    }
    HANDLE job = CreateJobObjectW(NULL, NULL);
    limit_job(job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
              0);
    AssignProcessToJobObject(job, started.hProcess);
    HANDLE its_event = NULL;
    DuplicateHandle(GetCurrentProcess(), mail_event, started.hProcess, &its_event, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
    write_fully(ends[0], &its_event, sizeof its_event);
    ResumeThread(started.hThread);
    CloseHandle(started.hThread);
    *worker = (sp_process){(intptr_t)started.hProcess, (intptr_t)ends[0], (intptr_t)job};
    return NULL;
}

static sp_process_end end_of(DWORD status)
{
    if ((status & SIGNAL_STATUS) == SIGNAL_STATUS)
        return (sp_process_end){true, (int)(status & 0xFF)};
    if (status == EXCEPTION_ILLEGAL_INSTRUCTION)
        return (sp_process_end){true, SIGNAL_ILLEGAL};
    if (status == EXCEPTION_INT_DIVIDE_BY_ZERO)
        return (sp_process_end){true, SIGNAL_ARITHMETIC};
    bool is_exception = status >> 31;
    return (sp_process_end){is_exception, is_exception ? SIGNAL_MEMORY : (int)status};
}

sp_process_end sp_os_worker_stop(sp_process *worker, bool kill_it)
{
    HANDLE process = (HANDLE)worker->id;
    DWORD status = 0;
    if (!process)
        return (sp_process_end){0};
    if (kill_it)
        TerminateProcess(process, SIGNAL_STATUS | SIGNAL_KILL);
    CloseHandle((HANDLE)worker->channel);
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    CloseHandle((HANDLE)worker->job);
    *worker = (sp_process){0};
    return end_of(status);
}

static bool has_news(const sp_process *worker)
{
    DWORD waiting = 0;
    return worker->id &&
           (!PeekNamedPipe((HANDLE)worker->channel, NULL, 0, NULL, &waiting, NULL) || waiting > 0);
}

size_t sp_os_worker_wait(sp_arena *scratch, const sp_process *workers, size_t count,
                         uint32_t milliseconds)
{
    enum { MILLISECONDS_APART = 20 }; /* a worker that dies signals nothing */
    (void)scratch;
    for (double end = sp_os_seconds() + milliseconds / 1e3;;) {
        size_t ready = 0;
        while (ready < count && !has_news(&workers[ready]))
            ready++;
        if (ready < count || sp_os_seconds() >= end)
            return ready;
        WaitForSingleObject(mail_event, MILLISECONDS_APART);
    }
}

static void end_for_abort(int number)
{
    (void)number;
    TerminateProcess(GetCurrentProcess(), SIGNAL_STATUS | SIGNAL_ABORT);
}

static LONG WINAPI end_for_exception(EXCEPTION_POINTERS *exception)
{
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

sp_process sp_os_become_worker(void)
{
    HANDLE channel = GetStdHandle(STD_INPUT_HANDLE);
    use_binary_streams();
    /* The parent reports a crash, so no dialogue may wait for an answer. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    _set_error_mode(_OUT_TO_STDERR);
    SetUnhandledExceptionFilter(end_for_exception);
    signal(SIGABRT, end_for_abort);
    read_fully(channel, &parent_event, sizeof parent_event);
    return (sp_process){(intptr_t)parent_event, (intptr_t)channel, 0};
}

/* The limit is on committed memory, through a job of the worker's own within its parent's. */
void sp_os_limit_memory(uint32_t megabytes)
{
    static HANDLE job;
    if (!job) {
        job = CreateJobObjectW(NULL, NULL);
        AssignProcessToJobObject(job, GetCurrentProcess());
    }
    PROCESS_MEMORY_COUNTERS used = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &used, sizeof used);
    limit_job(job, megabytes > 0 ? JOB_OBJECT_LIMIT_PROCESS_MEMORY : 0,
              used.PagefileUsage + ((SIZE_T)megabytes << 20));
}

bool sp_os_send(sp_process to, sp_bytes packet)
{
    if (!write_fully((HANDLE)to.channel, &packet.size, sizeof packet.size))
        return false;
    if (parent_event && to.id == (intptr_t)parent_event)
        SetEvent(parent_event);
    return write_fully((HANDLE)to.channel, packet.data, packet.size);
}

bool sp_os_receive(sp_process from, sp_arena *arena, sp_bytes *packet)
{
    *packet = (sp_bytes){0};
    size_t size;
    if (read_fully((HANDLE)from.channel, &size, sizeof size) != sizeof size)
        return false;
    *packet = (sp_bytes){sp_arena_alloc(arena, size, 1), size};
    return read_fully((HANDLE)from.channel, packet->data, size) == size;
}
