/* Housekeeping of files, for POSIX. */
#define _POSIX_C_SOURCE 200809L
#include "tools/common/os.h"

#include <fcntl.h>
#include <sys/stat.h>

void sp_os_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

void sp_os_remove(const char *path)
{
    remove(path);
}
