/* The operating system's services, on Windows: errors, handles and text. */
#include "tools/common/base/os_windows.h"

#include <errno.h>
#include <io.h>
#include <string.h>

const sp_os_habits sp_os = {.has_drives = true, .ignores_case = true};

enum { MAX_TRANSFER = 1 << 24 }; /* bytes in one read or write */

const char *sp_win32_reason(void)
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

int64_t sp_win32_date(FILETIME time)
{
    const int64_t ticks_before_1970 = 116444736000000000; /* of 100 ns, from 1601 */
    int64_t ticks = (int64_t)((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime);
    return (int64_t)((uint64_t)(ticks - ticks_before_1970) * 100);
}

HANDLE sp_win32_handle(FILE *stream)
{
    return (HANDLE)_get_osfhandle(_fileno(stream));
}

static DWORD transfer_size(size_t left)
{
    return left < MAX_TRANSFER ? (DWORD)left : MAX_TRANSFER;
}

size_t sp_win32_read(HANDLE file, void *buffer, size_t size)
{
    size_t done = 0;
    for (DWORD got = 1; done < size && got > 0; done += got)
        if (!ReadFile(file, (char *)buffer + done, transfer_size(size - done), &got, NULL))
            break;
    return done;
}

bool sp_win32_write(HANDLE file, const void *data, size_t size)
{
    for (DWORD sent; size > 0; size -= sent, data = (const char *)data + sent)
        if (!WriteFile(file, data, transfer_size(size), &sent, NULL))
            return false;
    return true;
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

char *sp_win32_utf8(sp_arena *arena, const wchar_t *wide)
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
