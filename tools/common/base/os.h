/* Every call that the tools make to the operating system. A port is one more os_*.c.
 *
 * Paths are UTF-8, with forward slashes. A function that returns a string gives NULL on success, or
 * else the system's reason for the failure. */
#ifndef SP_COMMON_OS_H
#define SP_COMMON_OS_H

#include "tools/common/base/build.h"

#include <stdio.h>

/* How the system and its users treat paths. */
typedef struct sp_os_habits {
    bool has_drives;   /* and with them backslashes, shares, and a shell that expands nothing */
    bool ignores_case; /* in names */
} sp_os_habits;

extern const sp_os_habits sp_os;

/* ---- Text ---- */

enum { SP_MAX_UTF8_PER_BYTE = 3 }; /* as for the euro sign */

/* Each gives UTF-8 with a NUL after it. The first takes a byte order mark and what follows. The
 * second reads a byte that is not UTF-8 as Windows-1252, or else as "?". */
sp_bytes sp_os_decode_utf16(sp_arena *arena, sp_bytes bytes);
sp_bytes sp_os_decode_utf8(sp_arena *arena, sp_bytes bytes);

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

static inline bool sp_is_same_file(sp_file_facts a, sp_file_facts b)
{
    return a.kind != SP_FILE_MISSING && a.kind == b.kind && a.device == b.device &&
           a.number == b.number;
}

/* Reads a whole regular file and puts a NUL after it. */
const char *sp_os_read(sp_arena *arena, const char *path, sp_bytes *bytes);

/* Reads up to `size` bytes from the start of a regular file, and says how many there were. */
size_t sp_os_read_start(const char *path, void *buffer, size_t size);

/* The absolute path without symbolic links, "." or ".."; NULL if nothing is there. */
const char *sp_os_real_path(sp_arena *arena, const char *path);

/* The last part of the path of an existing file, in the letter case that it is stored in. */
const char *sp_os_stored_name(sp_arena *arena, const char *path);

/* The user's own folder, or NULL. */
const char *sp_os_home_folder(sp_arena *arena);

typedef SP_LIST(const char *) sp_names;

/* The names in a folder, sorted by their bytes, without "." and "..". */
const char *sp_os_list(sp_arena *arena, const char *folder, sp_names *names);

/* Adds the paths that a pattern of * and ? matches, unless the shell would have done that. With no
 * match it adds the pattern itself. */
void sp_os_expand(sp_arena *arena, const char *pattern, sp_names *paths);

/* A file that takes its name only when it is complete. */
typedef struct sp_output {
    FILE *stream;
    const char *path;
    char *temporary;       /* NULL for a device or a pipe, which is written in place */
    size_t temporary_size; /* with room for any name that it may get */
    bool unnamed;          /* even a kill leaves nothing of it behind */
    bool skips_sync;       /* the caller may set this for a file that can be lost in a power cut */
} sp_output;

/* Creates any missing folders, and gives the file the permissions of the one that it will replace.
 * After a success, write to `stream`, then commit or discard. */
const char *sp_os_output_open(sp_arena *arena, const char *path, sp_output *output);

/* Starts the file on its way to the disk. Committing many files is faster if all were flushed
 * first. */
const char *sp_os_output_flush(sp_output *output);

/* Waits until the file is on the disk, and renames it. Reports any write that failed since the
 * opening, in which case `path` is left as it was. */
const char *sp_os_output_commit(sp_output *output);
void sp_os_output_discard(sp_output *output);

/* A stream that discards what it is given, or NULL. */
FILE *sp_os_open_null(void);

/* For housekeeping, so failures are ignored. Touching sets a file's time to the present. */
void sp_os_touch(const char *path);
void sp_os_remove(const char *path);

/* Makes `link` a symbolic link to the absolute form of `target`, creating any missing folders. */
const char *sp_os_link(sp_arena *arena, const char *link, const char *target);

/* Zeroed memory that lies in a nameless file in `folder`, which is created if need be. Its room on
 * the disk is taken at once, and given back when it is unmapped or the process ends. */
const char *sp_os_map_temporary(sp_arena *arena, const char *folder, size_t size, void **memory);
void sp_os_unmap_temporary(void *memory, size_t size);

/* Lets go of the pages of such memory. They keep their contents, and come back when touched. */
void sp_os_page_out(void *memory, size_t size);

/* ---- Threads and time ---- */

uint32_t sp_os_processor_count(void);

/* Calls `body` once for each index below `count`, at the same time as far as threads can be had,
 * and waits for them all. Index 0 runs on the calling thread. */
void sp_os_run_threads(uint32_t count, void (*body)(void *context, uint32_t index), void *context);

typedef struct sp_thread sp_thread;

/* Calls `body` on a new thread, with index 0. If none can be had, it calls it here and gives NULL.
 */
sp_thread *sp_os_start_thread(void (*body)(void *context, uint32_t index), void *context);

/* Waits for it to end, and frees it. Harmless on NULL. */
void sp_os_join_thread(sp_thread *started);

/* From an arbitrary start, never going back. */
double sp_os_seconds(void);

/* The present, in the terms of a file's `changed`. */
int64_t sp_os_date(void);

void sp_os_sleep(uint32_t milliseconds);

/* ---- This process ---- */

bool sp_os_is_terminal(FILE *stream);

#define SP_CRASH_MESSAGE                                                                           \
    "\nscenepack: error[internal]: the program crashed, which is our bug; please report it, with " \
    "the command and its inputs\n"

/* A program calls this first, and gets its arguments without its own name. From then on the
 * standard streams pass bytes as they are, a file size limit fails the write that meets it, and a
 * crash prints that message and exits with SP_BUG. */
sp_names sp_os_start(sp_arena *arena, int argc, char **argv);

/* If the program has a console to itself, which would close with it, waits for a key. */
void sp_os_hold_console(void);

/* ---- Worker processes ----
 *
 * A worker is this program, started afresh as `PROGRAM --worker ROLE`. It and its parent send each
 * other packets of bytes. It ends when its parent does. */

#define SP_WORKER_FLAG "--worker"

/* The process at the other end of a channel. Zero is none. */
typedef struct sp_process {
    intptr_t id;
    intptr_t channel;
    intptr_t job; /* that holds it, where the system has such things */
} sp_process;

/* How a worker ended. */
typedef struct sp_process_end {
    bool by_signal;
    int code; /* the signal, or else the exit status */
} sp_process_end;

/* `quiet` discards its standard output and error. */
const char *sp_os_worker_start(const char *role, bool quiet, sp_process *worker);

/* Closes the channel, which asks the worker to end, and waits for it. Leaves `worker` zero. */
sp_process_end sp_os_worker_stop(sp_process *worker, bool kill_it);

/* The index of a worker that has sent something or has ended, or `count` after `milliseconds`. */
size_t sp_os_worker_wait(sp_arena *scratch, const sp_process *workers, size_t count,
                         uint32_t milliseconds);

/* A worker calls this first. It gives the parent. */
sp_process sp_os_become_worker(void);

/* Lets this process take that much more memory than it has now; 0 lifts the limit. */
void sp_os_limit_memory(uint32_t megabytes);

/* These wait, and give false if the other end has gone. A packet is aligned to 16 bytes. */
bool sp_os_send(sp_process to, sp_bytes packet);
bool sp_os_receive(sp_process from, sp_arena *arena, sp_bytes *packet);

#endif
