/* The operating system's services, on POSIX. */
#define _GNU_SOURCE
#include "tools/common/base/os.h"

#include "tools/common/base/path.h"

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

enum { TEMPORARY_NAME_SIZE = 48 };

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
        .device = status.st_dev,
        .number = status.st_ino,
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

/* Creates the output's temporary file, or gives `unnamed` that name if it is open already. On a
 * shared folder another machine's process may have our number, so it counts until a name is free.
 */
static int claim_temporary(sp_output *output, int unnamed)
{
    char *name = output->temporary + (sp_path_name(output->temporary) - output->temporary);
    char open_file[32];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", unnamed);
    for (unsigned attempt = 0;; attempt++) {
        snprintf(name, TEMPORARY_NAME_SIZE, ".scenepack-%ld-%u.tmp", (long)getpid(), attempt);
        int result = unnamed < 0 ? open(output->temporary, O_WRONLY | O_CREAT | O_EXCL, 0666)
                                 : linkat(AT_FDCWD, open_file, AT_FDCWD, output->temporary,
                                          AT_SYMLINK_FOLLOW);
        if (result >= 0 || errno != EEXIST)
            return result;
    }
}

static int open_temporary(sp_output *output, const char *folder)
{
#ifdef O_TMPFILE
    int file = access("/proc/self/fd", X_OK) == 0
                   ? open(*folder ? folder : ".", O_TMPFILE | O_WRONLY, 0666)
                   : -1;
    output->unnamed = file >= 0;
    if (output->unnamed)
        return file;
#endif
    return claim_temporary(output, -1);
}

const char *sp_os_output_open(sp_arena *arena, const char *path, sp_output *output)
{
    *output = (sp_output){0};
    sp_file_kind kind = sp_os_file_facts(path).kind;
    if (kind == SP_FILE_FOLDER)
        return "it is a folder";
    if (kind == SP_FILE_OTHER) {
        output->stream = fopen(path, "wb");
        return output->stream ? NULL : last_reason();
    }
    char *target = kind == SP_FILE_REGULAR ? realpath(path, NULL) : NULL; /* keep a link a link */
    output->path = sp_arena_format(arena, "%s", target ? target : path);
    free(target);
    const char *folder = sp_path_folder(arena, output->path);
    output->temporary = sp_arena_format(arena, "%s%*s", folder, TEMPORARY_NAME_SIZE, "");
    int file = open_temporary(output, folder);
    if (file < 0 && errno == ENOENT) {
        make_folders_above(sp_arena_format(arena, "%s", folder));
        file = open_temporary(output, folder);
    }
    output->stream = file < 0 ? NULL : fdopen(file, "wb");
    return output->stream ? NULL : last_reason();
}

const char *sp_os_output_commit(sp_output *output)
{
    const char *reason = NULL;
    if (fflush(output->stream) != 0 || ferror(output->stream))
        reason = last_reason();
    if (!reason && output->unnamed) {
        output->unnamed = claim_temporary(output, fileno(output->stream)) != 0;
        reason = output->unnamed ? last_reason() : NULL;
    }
    if (fclose(output->stream) != 0 && !reason)
        reason = last_reason();
    output->stream = NULL;
    if (!output->temporary || output->unnamed)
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
    if (output->temporary && !output->unnamed)
        unlink(output->temporary);
}

void sp_os_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

void sp_os_remove(const char *path)
{
    unlink(path);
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

int64_t sp_os_date(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

void sp_os_sleep(uint32_t milliseconds)
{
    poll(NULL, 0, (int)milliseconds);
}

/* ---- This process ---- */

bool sp_os_is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

const char *sp_os_program_path(void)
{
    return "/proc/self/exe";
}

static void report_crash(int number)
{
    static const char text[] = "\nscenepack: error[internal]: the program crashed, which is our "
                               "bug; please report it, with the command and its inputs\n";
    (void)number;
    (void)!write(STDERR_FILENO, text, sizeof text - 1);
    _exit(SP_BUG);
}

/* Leaves alone any handler that is not `old`, such as a sanitiser's. */
static void replace_crash_handler(void (*old)(int), void (*fresh)(int))
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    for (size_t i = 0; i < SP_LENGTH(crashes); i++) {
        struct sigaction action;
        if (sigaction(crashes[i], NULL, &action) == 0 && action.sa_handler == old)
            sigaction(crashes[i], &(struct sigaction){.sa_handler = fresh}, NULL);
    }
}

void sp_os_handle_signals(void)
{
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if our parent ignores it, we could not wait for a child */
    replace_crash_handler(SIG_DFL, report_crash);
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

_Noreturn static void be_child(const sp_children *children, size_t index, int pipe_end)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    replace_crash_handler(report_crash, SIG_DFL); /* the parent reports it */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (children->limits.megabytes > 0)
        limit_memory(children->limits.megabytes);
    int nowhere = children->limits.quiet ? open("/dev/null", O_WRONLY) : -1;
    if (nowhere >= 0) {
        dup2(nowhere, STDOUT_FILENO);
        dup2(nowhere, STDERR_FILENO);
    }
    FILE *reply = fdopen(pipe_end, "wb");
    int status = reply ? children->body(children->context, index, reply) : SP_BUG;
    fflush(NULL);
    _exit(status);
}

typedef struct child {
    pid_t process;
    size_t index;
    double deadline;
    sp_arena memory;          /* of the pieces */
    SP_LIST(sp_bytes) pieces; /* of its reply; each has room for PIECE_SIZE */
} child;

enum { PIECE_SIZE = 1 << 16, POLL_MILLISECONDS = 250 };

static const char *start_child(const sp_children *children, child *slot, struct pollfd *pipe_end)
{
    int ends[2];
    if (pipe(ends) != 0)
        return last_reason();
    fflush(NULL); /* or the child would write what we have buffered again */
    slot->process = fork();
    if (slot->process == 0) {
        close(ends[0]);
        be_child(children, slot->index, ends[1]);
    }
    const char *reason = slot->process < 0 ? last_reason() : NULL;
    close(ends[1]);
    if (reason)
        close(ends[0]);
    *pipe_end = (struct pollfd){.fd = ends[0], .events = POLLIN};
    slot->deadline = sp_os_seconds() + children->limits.seconds;
    return reason;
}

/* False once the child has closed the pipe. */
static bool read_reply(child *slot, int pipe_end)
{
    if (slot->pieces.count == 0 || slot->pieces.items[slot->pieces.count - 1].size == PIECE_SIZE) {
        uint8_t *room = sp_arena_alloc(&slot->memory, PIECE_SIZE, 1);
        *SP_PUSH(&slot->memory, slot->pieces) = (sp_bytes){room, 0};
    }
    sp_bytes *piece = &slot->pieces.items[slot->pieces.count - 1];
    ssize_t got = read(pipe_end, piece->data + piece->size, PIECE_SIZE - piece->size);
    piece->size += got > 0 ? (size_t)got : 0;
    return got > 0 || (got < 0 && errno == EINTR);
}

static sp_child_result end_child(sp_arena *arena, child *slot, int pipe_end, bool late)
{
    close(pipe_end);
    if (late)
        kill(slot->process, SIGKILL);
    int status = 0;
    while (waitpid(slot->process, &status, 0) < 0 && errno == EINTR)
        continue;
    sp_child_result result = {.end = WIFEXITED(status) ? SP_CHILD_EXITED : SP_CHILD_CRASHED,
                              .code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status)};
    if (late)
        result.end = SP_CHILD_TIMED_OUT;

    for (size_t i = 0; i < slot->pieces.count; i++)
        result.reply.size += slot->pieces.items[i].size;
    result.reply.data = sp_arena_alloc(arena, result.reply.size, 1);
    for (size_t i = 0; i < slot->pieces.count; i++)
        memcpy(result.reply.data + i * PIECE_SIZE, slot->pieces.items[i].data,
               slot->pieces.items[i].size);
    sp_arena_free(&slot->memory);
    return result;
}

const char *sp_os_run_children(sp_arena *arena, const sp_children *children)
{
    child *slots = SP_NEW(arena, child, children->at_once);
    struct pollfd *pipes = SP_NEW(arena, struct pollfd, children->at_once);
    size_t next = 0;
    size_t running = 0;
    bool go_on = true;
    while (running > 0 || (go_on && next < children->count)) {
        if (go_on && next < children->count && running < children->at_once) {
            slots[running] = (child){.index = next, .memory.policy = arena->policy};
            const char *reason = start_child(children, &slots[running], &pipes[running]);
            if (!reason) {
                running++;
                next++;
                continue;
            }
            if (running == 0) /* otherwise it may work once another has ended */
                return reason;
        }
        bool ready = poll(pipes, running, POLL_MILLISECONDS) > 0;
        for (size_t i = running; i-- > 0;) {
            bool closed = ready && pipes[i].revents && !read_reply(&slots[i], pipes[i].fd);
            if (!closed && (children->limits.seconds == 0 || sp_os_seconds() < slots[i].deadline))
                continue;
            sp_child_result result = end_child(arena, &slots[i], pipes[i].fd, !closed);
            go_on = children->ended(children->context, slots[i].index, &result) && go_on;
            slots[i] = slots[--running];
            pipes[i] = pipes[running];
        }
    }
    return NULL;
}

typedef struct only_child {
    int (*body)(void *context, FILE *reply);
    void *context;
    sp_child_result *result;
} only_child;

static int run_only_child(void *context, size_t index, FILE *reply)
{
    const only_child *only = context;
    (void)index;
    return only->body(only->context, reply);
}

static bool keep_result(void *context, size_t index, const sp_child_result *result)
{
    const only_child *only = context;
    (void)index;
    *only->result = *result;
    return true;
}

const char *sp_os_run_child(sp_arena *arena, const sp_child_limits *limits,
                            int (*body)(void *context, FILE *reply), void *context,
                            sp_child_result *result)
{
    only_child only = {body, context, result};
    return sp_os_run_children(arena,
                              &(sp_children){1, 1, *limits, run_only_child, keep_result, &only});
}
