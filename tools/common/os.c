/* The operating system's services, on POSIX. */
#define _GNU_SOURCE
#include "tools/common/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

static const char *last_reason(void)
{
    return strerror(errno != 0 ? errno : EIO);
}

/* ---- Files ---- */

sp_file_facts sp_os_file_facts(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (sp_file_facts){.kind = SP_FILE_MISSING};
    sp_file_kind kind = S_ISDIR(status.st_mode) ? SP_FILE_FOLDER : SP_FILE_OTHER;
    return (sp_file_facts){
        .kind = S_ISREG(status.st_mode) ? SP_FILE_REGULAR : kind,
        .size = (uint64_t)status.st_size,
        .changed = (int64_t)status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec,
    };
}

static const char *read_whole(sp_arena *arena, int file, sp_bytes *bytes)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return last_reason();
    if (!S_ISREG(status.st_mode))
        return S_ISDIR(status.st_mode) ? "it is a folder" : "it is not an ordinary file";
    size_t size = (size_t)status.st_size;
    bytes->data = sp_arena_alloc(arena, size + 1, 1);
    while (bytes->size < size) {
        ssize_t got = read(file, bytes->data + bytes->size, size - bytes->size);
        if (got == 0)
            return "it shrank while it was being read";
        if (got < 0 && errno != EINTR)
            return last_reason();
        bytes->size += got > 0 ? (size_t)got : 0;
    }
    return NULL;
}

const char *sp_os_read(sp_arena *arena, const char *path, sp_bytes *bytes)
{
    *bytes = (sp_bytes){0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a pipe must not block the open */
    if (file < 0)
        return last_reason();
    const char *reason = read_whole(arena, file, bytes);
    close(file);
    return reason;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

const char *sp_os_list(sp_arena *arena, const char *folder, sp_names *names)
{
    *names = (sp_names){0};
    DIR *listing = opendir(folder);
    if (!listing)
        return last_reason();
    for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        const char *name = sp_arena_string(arena, entry->d_name, strlen(entry->d_name));
        *SP_PUSH(arena, *names) = name;
    }
    closedir(listing);
    if (names->count > 0)
        qsort(names->items, names->count, sizeof *names->items, compare_names);
    return NULL;
}

/* A failure here shows when the file is created, with a better reason. */
static void make_folders_above(char *path)
{
    for (char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
}

const char *sp_os_output_open(sp_arena *arena, const char *path, sp_output *output)
{
    *output = (sp_output){.path = sp_arena_string(arena, path, strlen(path))};
    if (sp_os_file_facts(path).kind == SP_FILE_OTHER) { /* a device or a pipe cannot be replaced */
        output->stream = fopen(path, "wb");
        return output->stream ? NULL : last_reason();
    }
    make_folders_above(sp_arena_string(arena, path, strlen(path)));
    /* On a shared folder another machine's process may have our number, so keep counting. */
    for (unsigned attempt = 0; !output->stream; attempt++) {
        output->temporary = sp_arena_format(arena, "%s.%ld-%u.tmp", path, (long)getpid(), attempt);
        output->stream = fopen(output->temporary, "wbxe");
        if (!output->stream && errno != EEXIST)
            return last_reason();
    }
    return NULL;
}

const char *sp_os_output_commit(sp_output *output)
{
    const char *reason = NULL;
    if (fflush(output->stream) != 0 || ferror(output->stream))
        reason = last_reason();
    if (fclose(output->stream) != 0 && !reason)
        reason = last_reason();
    output->stream = NULL;
    if (!output->temporary)
        return reason;
    if (!reason && rename(output->temporary, output->path) != 0)
        reason = last_reason();
    if (reason)
        unlink(output->temporary);
    return reason;
}

void sp_os_output_discard(sp_output *output)
{
    fclose(output->stream);
    output->stream = NULL;
    if (output->temporary)
        unlink(output->temporary);
}

/* ---- Threads and time ---- */

uint32_t sp_os_processor_count(void)
{
#ifdef __linux__
    cpu_set_t allowed; /* a scheduler or a container may grant fewer than the machine has */
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint32_t)CPU_COUNT(&allowed);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

typedef struct thread {
    pthread_t handle;
    bool started;
    void (*body)(void *context, uint32_t index);
    void *context;
    uint32_t index;
} thread;

static void *enter_thread(void *argument)
{
    const thread *self = argument;
    self->body(self->context, self->index);
    return NULL;
}

void sp_os_run_threads(uint32_t count, void (*body)(void *context, uint32_t index), void *context)
{
    thread *threads = count > 1 ? calloc(count, sizeof *threads) : NULL;
    for (uint32_t i = 1; threads && i < count; i++) {
        threads[i] = (thread){.body = body, .context = context, .index = i};
        threads[i].started =
            pthread_create(&threads[i].handle, NULL, enter_thread, &threads[i]) == 0;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (threads && threads[i].started)
            pthread_join(threads[i].handle, NULL);
        else
            body(context, i);
    }
    free(threads);
}

double sp_os_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

bool sp_os_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

/* ---- Child processes ---- */

/* The limit is on address space, and counts from what is mapped already: libraries, the parent's
 * heap, and a sanitiser's shadow memory. */
static void limit_memory(uint32_t megabytes)
{
    char pages[32] = "";
    FILE *statistics = fopen("/proc/self/statm", "r");
    if (statistics) {
        if (!fgets(pages, sizeof pages, statistics))
            pages[0] = '\0';
        fclose(statistics);
    }
    rlim_t size = strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
    size += (rlim_t)megabytes << 20;
    setrlimit(RLIMIT_AS, &(struct rlimit){size, size});
}

_Noreturn static void be_child(const sp_child_limits *limits, int (*body)(void *, FILE *),
                               void *context, int pipe_end)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (limits->megabytes > 0)
        limit_memory(limits->megabytes);
    int nowhere = limits->quiet ? open("/dev/null", O_WRONLY) : -1;
    if (nowhere >= 0) {
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
    }
    FILE *reply = fdopen(pipe_end, "wb");
    int status = reply ? body(context, reply) : SP_BUG;
    fflush(NULL);
    _exit(status);
}

/* Reads until the child closes the pipe. False if the time ran out first. */
static bool collect_reply(sp_arena *arena, int pipe_end, uint32_t seconds, sp_bytes *reply)
{
    enum { PIECE_SIZE = 1 << 16, POLL_MILLISECONDS = 250 };
    sp_arena outgrown = {.policy = arena->policy};
    SP_LIST(uint8_t) bytes = {0};
    double deadline = sp_os_seconds() + seconds;
    bool closed = false;
    while (!closed && (seconds == 0 || sp_os_seconds() < deadline)) {
        if (poll(&(struct pollfd){.fd = pipe_end, .events = POLLIN}, 1, POLL_MILLISECONDS) <= 0)
            continue;
        ssize_t got = read(pipe_end, SP_EXTEND(&outgrown, bytes, PIECE_SIZE), PIECE_SIZE);
        bytes.count -= PIECE_SIZE - (got > 0 ? (size_t)got : 0);
        closed = got == 0 || (got < 0 && errno != EINTR);
    }
    *reply = (sp_bytes){sp_arena_copy(arena, bytes.items, bytes.count, 1), bytes.count};
    sp_arena_free(&outgrown);
    return closed;
}

const char *sp_os_run_child(sp_arena *arena, const sp_child_limits *limits,
                            int (*body)(void *context, FILE *reply), void *context,
                            sp_child_result *result)
{
    int ends[2];
    if (pipe(ends) != 0)
        return last_reason();
    fflush(NULL); /* or the child would write what we have buffered again */
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        be_child(limits, body, context, ends[1]);
    }
    const char *reason = child < 0 ? last_reason() : NULL;
    close(ends[1]);
    bool in_time = reason || collect_reply(arena, ends[0], limits->seconds, &result->reply);
    close(ends[0]);
    if (reason)
        return reason;

    if (!in_time)
        kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return last_reason();
    result->code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
    result->end = WIFEXITED(status) ? SP_CHILD_EXITED : SP_CHILD_CRASHED;
    if (!in_time)
        result->end = SP_CHILD_TIMED_OUT;
    return NULL;
}
