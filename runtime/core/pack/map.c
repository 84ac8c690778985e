/* Maps a file and opens it as a pack. This is the runtime's only contact with the operating system;
 * where there is no mapping, as in WebAssembly, load the bytes and call sp_pack_open. */
#if !defined(_WIN32) && !defined(_POSIX_C_SOURCE)
#define _POSIX_C_SOURCE 200809L
#endif
#include "runtime/core/pack/pack.h"

#if defined(_WIN32)

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { MAX_PATH_UNITS = 4096, PREFIX_ROOM = 8 };

/* The full path, in `room`, with the prefix that lifts the limit of 260 characters; or NULL. */
static const wchar_t *long_path(const char *path, wchar_t room[PREFIX_ROOM + MAX_PATH_UNITS])
{
    wchar_t given[MAX_PATH_UNITS];
    wchar_t *full = room + PREFIX_ROOM;
    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, given, MAX_PATH_UNITS) ||
        GetFullPathNameW(given, MAX_PATH_UNITS, full, NULL) - 1 >= MAX_PATH_UNITS - 1)
        return NULL;
    if (full[0] != L'\\')
        return memcpy(full - 4, L"\\\\?\\", 4 * sizeof *full);
    bool has_prefix = (full[2] == L'?' || full[2] == L'.') && full[3] == L'\\';
    return has_prefix ? full : memcpy(full - 6, L"\\\\?\\UNC", 7 * sizeof *full);
}

static sp_status map_file(const char *path, void **bytes, size_t *size)
{
    wchar_t room[PREFIX_ROOM + MAX_PATH_UNITS];
    const wchar_t *wide = long_path(path, room);
    if (!wide)
        return SP_ERR_IO;
    HANDLE file = CreateFileW(wide, GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return SP_ERR_IO;
    sp_status status = SP_ERR_IO;
    LARGE_INTEGER length;
    if (GetFileSizeEx(file, &length) && (uint64_t)length.QuadPart <= SIZE_MAX) {
        *size = (size_t)length.QuadPart;
        HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READONLY, 0, 0, NULL);
        *bytes = mapping ? MapViewOfFile(mapping, FILE_MAP_READ, 0, 0, 0) : NULL;
        if (mapping)
            CloseHandle(mapping);
        status = *bytes ? SP_OK : *size == 0 ? SP_ERR_NOT_A_PACK : SP_ERR_IO;
    }
    CloseHandle(file);
    return status;
}

static void unmap_file(const void *bytes, size_t size)
{
    (void)size;
    UnmapViewOfFile(bytes);
}

#elif defined(__unix__) || defined(__APPLE__)

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static sp_status map_file(const char *path, void **bytes, size_t *size)
{
    int file = open(path, O_RDONLY | O_NONBLOCK); /* a pipe must not block the open */
    if (file < 0)
        return SP_ERR_IO;
    sp_status status = SP_ERR_IO;
    struct stat facts;
    if (fstat(file, &facts) == 0 && S_ISREG(facts.st_mode) && (uint64_t)facts.st_size <= SIZE_MAX) {
        *size = (size_t)facts.st_size;
        *bytes = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, file, 0);
        status = *bytes != MAP_FAILED ? SP_OK : *size == 0 ? SP_ERR_NOT_A_PACK : SP_ERR_IO;
    }
    close(file);
    return status;
}

static void unmap_file(const void *bytes, size_t size)
{
    munmap((void *)bytes, size);
}

#else

static sp_status map_file(const char *path, void **bytes, size_t *size)
{
    (void)path;
    (void)bytes;
    (void)size;
    return SP_ERR_IO;
}

static void unmap_file(const void *bytes, size_t size)
{
    (void)bytes;
    (void)size;
}

#endif

sp_status sp_pack_map(sp_pack *pack, const char *path)
{
    void *bytes = NULL;
    size_t size = 0;
    sp_pack_clear(pack);
    sp_status status = path ? map_file(path, &bytes, &size) : SP_ERR_ARGUMENT;
    if (status != SP_OK)
        return status;
    status = sp_pack_open(pack, bytes, size);
    if (status == SP_OK)
        pack->private_mapped = 1;
    else
        unmap_file(bytes, size);
    return status;
}

void sp_pack_unmap(sp_pack *pack)
{
    if (pack->private_mapped)
        unmap_file(pack->private_bytes, (size_t)pack->private_size);
    sp_pack_clear(pack);
}
