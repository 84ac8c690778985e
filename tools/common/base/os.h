/* Every call that the tools make to the operating system. A port replaces os.c and nothing else.
 *
 * Paths are UTF-8. A function that returns a string gives NULL on success, or else the system's
 * reason for the failure. */
#ifndef SP_COMMON_OS_H
#define SP_COMMON_OS_H

#include "tools/common/base/build.h"

#include <stdio.h>

/* ---- Files ---- */

typedef enum sp_file_kind {
    SP_FILE_MISSING,
    SP_FILE_REGULAR,
    SP_FILE_FOLDER,
    SP_FILE_OTHER
} sp_file_kind;

typedef struct sp_file_facts {
    sp_file_kind kind;
    uint64_t size;
    int64_t changed;         /* nanoseconds since 1970 */
    uint64_t device, number; /* together, the same for every path to one file */
} sp_file_facts;

/* Follows links. */
sp_file_facts sp_os_file_facts(const char *path);

/* Reads a whole regular file and puts a NUL after it. */
const char *sp_os_read(sp_arena *arena, const char *path, sp_bytes *bytes);

typedef SP_LIST(const char *) sp_names;

/* The names in a folder, sorted by their bytes, without "." and "..". */
const char *sp_os_list(sp_arena *arena, const char *folder, sp_names *names);

/* A file that takes its name only when it is complete. */
typedef struct sp_output {
    FILE *stream;
    const char *path;
    char *temporary; /* NULL for a device or a pipe, which is written in place */
    bool unnamed;    /* it has no name yet, so even a kill leaves nothing behind */
} sp_output;

/* Creates any missing folders. After a success, write to `stream`, then commit or discard. */
const char *sp_os_output_open(sp_arena *arena, const char *path, sp_output *output);

/* Reports any write that failed since the opening, in which case `path` is left as it was. */
const char *sp_os_output_commit(sp_output *output);
void sp_os_output_discard(sp_output *output);

/* For housekeeping, so failures are ignored. Touching sets a file's time to the present. */
void sp_os_touch(const char *path);
void sp_os_remove(const char *path);

/* ---- Threads and time ---- */

uint32_t sp_os_processor_count(void);

/* Calls `body` once for each index below `count`, at the same time as far as threads can be had,
 * and waits for them all. Index 0 runs on the calling thread. */
void sp_os_run_threads(uint32_t count, void (*body)(void *context, uint32_t index), void *context);

/* From an arbitrary start, never going back. */
double sp_os_seconds(void);

/* The present, in the terms of a file's `changed`. */
int64_t sp_os_date(void);

void sp_os_sleep(uint32_t milliseconds);

/* ---- This process ---- */

bool sp_os_is_terminal(FILE *stream);

/* A path at which the running program can be read, if the system has one. */
const char *sp_os_program_path(void);

/* Makes a file size limit fail the write that meets it, and makes a crash say that it is our bug
 * and exit with SP_BUG. */
void sp_os_handle_signals(void);

/* ---- Child processes ---- */

typedef enum sp_child_end { SP_CHILD_EXITED, SP_CHILD_CRASHED, SP_CHILD_TIMED_OUT } sp_child_end;

typedef struct sp_child_limits {
    uint32_t seconds;   /* 0 for no limit */
    uint32_t megabytes; /* beyond what the child starts with; 0 for no limit */
    bool quiet;         /* discard its standard output and error */
} sp_child_limits;

typedef struct sp_child_result {
    sp_child_end end;
    int code;       /* the exit status, or the signal */
    sp_bytes reply; /* what it wrote, aligned to 16 bytes */
} sp_child_result;

/* Runs `body` in a process of its own and waits for it. What `body` returns is the exit status. */
const char *sp_os_run_child(sp_arena *arena, const sp_child_limits *limits,
                            int (*body)(void *context, FILE *reply), void *context,
                            sp_child_result *result);

typedef struct sp_children {
    size_t count;
    uint32_t at_once;
    sp_child_limits limits;
    int (*body)(void *context, size_t index, FILE *reply);
    bool (*ended)(void *context, size_t index, const sp_child_result *result); /* false to stop */
    void *context;
} sp_children;

/* The same for each index below `count`, starting them in order. `ended` runs in this process.
 * Once it has asked to stop, the children that are running finish and no more start. */
const char *sp_os_run_children(sp_arena *arena, const sp_children *children);

#endif
