/* What the files of the Windows port share. It needs Windows 10 or later. */
#ifndef SP_COMMON_OS_WINDOWS_H
#define SP_COMMON_OS_WINDOWS_H

#include "tools/common/base/os.h"

#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum {
    SP_WIN32_MAX_PATH = 32768, /* UTF-16 units */
    SP_WIN32_SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE
};

/* Why the last call failed, in the C library's words, which are the same in every language and on
 * every system. */
const char *sp_win32_reason(void);

char *sp_win32_utf8(sp_arena *arena, const wchar_t *wide);

/* In the terms of a file's `changed`. */
int64_t sp_win32_date(FILETIME time);

HANDLE sp_win32_handle(FILE *stream);

/* Gives less than `size` only at the end of the file, or after an error. */
size_t sp_win32_read(HANDLE file, void *buffer, size_t size);
bool sp_win32_write(HANDLE file, const void *data, size_t size);

#endif
