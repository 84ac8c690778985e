/* A library for LD_PRELOAD that fails one allocation of a single-threaded program, whoever makes
 * it.
 *
 * FAIL_ALLOCATION=n fails the nth. With 0, each one's caller is printed instead. A worker process
 * is left alone. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define EXPORT __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static long made, doomed = -1;

__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("FAIL_ALLOCATION");
    made = 0;
    doomed = number ? strtol(number, NULL, 10) : -1;
    unsetenv("FAIL_ALLOCATION");
}

static bool fails(const void *caller)
{
    if (doomed == 0)
        fprintf(stderr, "allocation by %p\n", caller);
    if (++made != doomed)
        return false;
    errno = ENOMEM;
    return true;
}

EXPORT void *malloc(size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_malloc(size);
}

EXPORT void *calloc(size_t nmemb, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_calloc(nmemb, size);
}

EXPORT void *realloc(void *ptr, size_t size)
{
    return fails(__builtin_return_address(0)) ? NULL : __libc_realloc(ptr, size);
}
