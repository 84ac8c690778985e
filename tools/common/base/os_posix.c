/* The operating system's services, on POSIX. */
#define _GNU_SOURCE
#include "tools/common/base/os.h"

#include "tools/common/base/path.h"
#include "tools/common/base/sort.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

/* It stays the running program even if the file is replaced by a newer one. */
#define OWN_PROGRAM "/proc/self/exe"

const sp_os_habits sp_os = {0};

enum { TEMPORARY_NAME_SIZE = 48, MAX_LINKS = 40 /* in a chain, as in Linux */ };

static const char *last_reason(void)
{
    return strerror(errno != 0 ? errno : EIO);
}

/* ---- Text ---- */

static iconv_t open_decoder(sp_arena *arena, const char *charset)
{
    iconv_t decoder = iconv_open("UTF-8", charset);
    if ((intptr_t)decoder == -1)
        sp_arena_run_out(arena, 0);
    return decoder;
}

/* Where the bytes are not valid in `charset`, one is read as Windows-1252, or else becomes "?". */
static sp_bytes decode(sp_arena *arena, const char *charset, sp_bytes bytes)
{
    size_t room = bytes.size * SP_MAX_UTF8_PER_BYTE;
    char *start = sp_arena_alloc(arena, room + 1, 1);
    char *out = start;
    char *in = (char *)bytes.data;
    iconv_t decoder = open_decoder(arena, charset);
    iconv_t windows = open_decoder(arena, "WINDOWS-1252");
    for (size_t left = bytes.size; iconv(decoder, &in, &left, &out, &room) == (size_t)-1; left--) {
        if (iconv(windows, &in, &(size_t){1}, &out, &room) == (size_t)-1) {
            *out++ = '?';
            in++;
        }
    }
    iconv_close(windows);
    iconv_close(decoder);
    return (sp_bytes){(uint8_t *)start, (size_t)(out - start)};
}

sp_bytes sp_os_decode_utf16(sp_arena *arena, sp_bytes bytes)
{
    return decode(arena, "UTF-16", bytes);
}

sp_bytes sp_os_decode_utf8(sp_arena *arena, sp_bytes bytes)
{
    return decode(arena, "UTF-8", bytes);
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

/* Gives less than `size` only at the end of the file, or after an error. */
static size_t read_fully(int file, void *buffer, size_t size)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = read(file, (char *)buffer + done, size - done);
        if (got == 0 || (got < 0 && errno != EINTR))
            break;
        done += got > 0 ? (size_t)got : 0;
    }
    return done;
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
    errno = 0;
    bytes->size = read_fully(file, bytes->data, size);
    if (bytes->size == size)
        return NULL;
    return errno != 0 ? last_reason() : "it shrank while it was being read";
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

const char *sp_os_real_path(sp_arena *arena, const char *path)
{
    char real[PATH_MAX];
    return realpath(path, real) ? sp_arena_string(arena, real, strlen(real)) : NULL;
}

const char *sp_os_stored_name(sp_arena *arena, const char *path)
{
    (void)arena;
    return sp_path_name(path);
}

const char *sp_os_home_folder(sp_arena *arena)
{
    (void)arena;
    const char *home = getenv("HOME");
    return home && *home ? home : NULL;
}

size_t sp_os_read_start(const char *path, void *buffer, size_t size)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return 0;
    size_t got = read_fully(file, buffer, size);
    close(file);
    return got;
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
    sp_sort(names->items, names->count, sizeof *names->items, compare_names);
    return NULL;
}

void sp_os_expand(sp_arena *arena, const char *pattern, sp_names *paths)
{
    *SP_PUSH(arena, *paths) = pattern;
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
        int result =
            unnamed < 0
                ? open(output->temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
                : linkat(AT_FDCWD, open_file, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW);
        if (result >= 0 || errno != EEXIST)
            return result;
    }
}

static int open_temporary(sp_output *output, const char *folder)
{
#ifdef O_TMPFILE
    int file = access("/proc/self/fd", X_OK) == 0
                   ? open(*folder ? folder : ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                   : -1;
    output->unnamed = file >= 0;
    if (output->unnamed)
        return file;
#endif
    return claim_temporary(output, -1);
}

/* Only root may give a file away, but anyone may keep a group that they belong to. */
static void copy_permissions(const char *from, int to)
{
    struct stat status;
    if (stat(from, &status) != 0)
        return;
    if (fchown(to, status.st_uid, status.st_gid) != 0)
        (void)!fchown(to, (uid_t)-1, status.st_gid);
    fchmod(to, status.st_mode & 0777);
}

/* Where a write to `path` lands, so that a link stays a link even before its target exists. */
static const char *follow_links(sp_arena *arena, const char *path)
{
    char target[PATH_MAX];
    ssize_t length;
    for (int i = 0; i < MAX_LINKS && (length = readlink(path, target, sizeof target)) > 0; i++)
        path = sp_path_join(arena, sp_path_folder(arena, path),
                            sp_arena_string(arena, target, (size_t)length));
    return sp_arena_format(arena, "%s", path);
}

/* For /dev/stdout and the like, the descriptor that it stands for; otherwise -1. Such a name may
 * lead to an ordinary file, such as a log, which must be added to and not replaced. */
static int descriptor_named(const char *path)
{
    static const char *const names[] = {"/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2"};
    for (size_t i = 0; i < SP_LENGTH(names); i++)
        if (strcmp(path, names[i]) == 0)
            return i % 2 == 0 ? STDOUT_FILENO : STDERR_FILENO;
    return -1;
}

const char *sp_os_output_open(sp_arena *arena, const char *path, sp_output *output)
{
    *output = (sp_output){0};
    sp_file_kind kind = sp_os_file_facts(path).kind;
    if (kind == SP_FILE_FOLDER)
        return "it is a folder";
    int standard = descriptor_named(path);
    if (standard >= 0 || kind == SP_FILE_OTHER) {
        output->stream =
            standard >= 0 ? fdopen(fcntl(standard, F_DUPFD_CLOEXEC, 0), "wb") : fopen(path, "wbe");
        return output->stream ? NULL : last_reason();
    }
    output->path = follow_links(arena, path);
    const char *folder = sp_path_folder(arena, output->path);
    output->temporary = sp_arena_format(arena, "%s%*s", folder, TEMPORARY_NAME_SIZE, "");
    output->temporary_size = strlen(output->temporary) + 1;
    int file = open_temporary(output, folder);
    if (file < 0 && errno == ENOENT) {
        make_folders_above(sp_arena_format(arena, "%s", folder));
        file = open_temporary(output, folder);
    }
    if (file >= 0 && kind == SP_FILE_REGULAR)
        copy_permissions(output->path, file);
    output->stream = file < 0 ? NULL : fdopen(file, "wb");
    return output->stream ? NULL : last_reason();
}

static const char *flush_stream(FILE *stream)
{
    return fflush(stream) != 0 || ferror(stream) ? last_reason() : NULL;
}

const char *sp_os_output_flush(sp_output *output)
{
    const char *reason = flush_stream(output->stream);
#ifdef __linux__
    if (!reason && output->temporary)
        sync_file_range(fileno(output->stream), 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
    return reason;
}

const char *sp_os_output_commit(sp_output *output)
{
    const char *reason = flush_stream(output->stream);
    /* EINVAL is from a file system that cannot sync. */
    if (!reason && output->temporary && !output->skips_sync && fsync(fileno(output->stream)) != 0 &&
        errno != EINVAL)
        reason = last_reason();
    if (!reason && output->temporary && output->unnamed) {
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

const char *sp_os_map_temporary(sp_arena *arena, const char *folder, size_t size, void **memory)
{
    char *path = sp_arena_format(arena, "%s", sp_path_join(arena, folder, ".scenepack-XXXXXX"));
    make_folders_above(path);
    int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return last_reason();
    unlink(path);
    errno = posix_fallocate(file, 0, (off_t)size);
    *memory =
        errno == 0 ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    const char *reason = *memory == MAP_FAILED ? last_reason() : NULL;
    close(file);
    return reason;
}

void sp_os_unmap_temporary(void *memory, size_t size)
{
    munmap(memory, size);
}

void sp_os_page_out(void *memory, size_t size)
{
    madvise(memory, size, MADV_DONTNEED);
}

FILE *sp_os_open_null(void)
{
    return fopen("/dev/null", "wbe");
}

void sp_os_touch(const char *path)
{
    utimensat(AT_FDCWD, path, NULL, 0);
}

void sp_os_remove(const char *path)
{
    unlink(path);
}

const char *sp_os_link(sp_arena *arena, const char *link, const char *target)
{
    char here[PATH_MAX];
    if (!getcwd(here, sizeof here))
        return last_reason();
    make_folders_above(sp_arena_format(arena, "%s", link));
    unlink(link);
    return symlink(sp_path_join(arena, here, target), link) != 0 ? last_reason() : NULL;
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

typedef struct sp_thread {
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

sp_thread *sp_os_start_thread(void (*body)(void *context, uint32_t index), void *context)
{
    thread *made = malloc(sizeof *made);
    if (made) {
        *made = (thread){.body = body, .context = context};
        if (pthread_create(&made->handle, NULL, enter_thread, made) == 0)
            return made;
    }
    free(made);
    body(context, 0);
    return NULL;
}

void sp_os_join_thread(sp_thread *started)
{
    if (!started)
        return;
    pthread_join(started->handle, NULL);
    free(started);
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

static void report_crash(int number)
{
    (void)number;
    (void)!write(STDERR_FILENO, SP_CRASH_MESSAGE, sizeof SP_CRASH_MESSAGE - 1);
    _exit(SP_BUG);
}

sp_names sp_os_start(sp_arena *arena, int argc, char **argv)
{
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* if our parent ignores it, we could not wait for a worker */
    for (size_t i = 0; i < SP_LENGTH(crashes); i++) {
        struct sigaction action; /* a sanitiser's handler is left alone */
        if (sigaction(crashes[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL)
            sigaction(crashes[i], &(struct sigaction){.sa_handler = report_crash}, NULL);
    }
    sp_names arguments = {0};
    for (int i = 1; i < argc; i++)
        *SP_PUSH(arena, arguments) = argv[i];
    return arguments;
}

void sp_os_hold_console(void)
{
}

/* ---- Worker processes ----
 *
 * The channel is a socket pair, on the worker's standard input. Unlike a pipe it goes both ways,
 * and can be written to a dead process without a signal. A packet is its size, then its bytes. */

static int spawn_worker(const char *role, bool quiet, int channel, pid_t *id)
{
    char *arguments[] = {program_invocation_name, SP_WORKER_FLAG, (char *)role, NULL};
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawn_file_actions_adddup2(&actions, channel, STDIN_FILENO);
    for (int file = STDOUT_FILENO; quiet && !error && file <= STDERR_FILENO; file++)
        error = posix_spawn_file_actions_addopen(&actions, file, "/dev/null", O_WRONLY, 0);
    if (!error)
        error = posix_spawn(id, OWN_PROGRAM, &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

const char *sp_os_worker_start(const char *role, bool quiet, sp_process *worker)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return last_reason();
    pid_t id = 0;
    int error = spawn_worker(role, quiet, ends[1], &id);
    close(ends[1]);
    if (error) {
        close(ends[0]);
        return strerror(error);
    }
    *worker = (sp_process){id, ends[0], 0};
    return NULL;
}

sp_process_end sp_os_worker_stop(sp_process *worker, bool kill_it)
{
    int status = 0;
    if (worker->id == 0)
        return (sp_process_end){0};
    if (kill_it)
        kill((pid_t)worker->id, SIGKILL);
    close((int)worker->channel);
    while (waitpid((pid_t)worker->id, &status, 0) < 0 && errno == EINTR)
        continue;
    *worker = (sp_process){0};
    return WIFEXITED(status) ? (sp_process_end){false, WEXITSTATUS(status)}
                             : (sp_process_end){true, WTERMSIG(status)};
}

size_t sp_os_worker_wait(sp_arena *scratch, const sp_process *workers, size_t count,
                         uint32_t milliseconds)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    struct pollfd *channels = SP_NEW(scratch, struct pollfd, count);
    for (size_t i = 0; i < count; i++)
        channels[i] = (struct pollfd){workers[i].id ? (int)workers[i].channel : -1, POLLIN, 0};
    poll(channels, count, (int)milliseconds);
    size_t ready = 0;
    while (ready < count && !channels[ready].revents)
        ready++;
    sp_arena_rewind(scratch, mark);
    return ready;
}

sp_process sp_os_become_worker(void)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, SIGKILL);
#endif
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* the parent reports a crash */
    return (sp_process){getppid(), STDIN_FILENO, 0};
}

/* The limit is on address space, and counts from what is mapped already: libraries, the heap, and a
 * sanitiser's shadow memory. */
void sp_os_limit_memory(uint32_t megabytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = limit.rlim_max;
    if (megabytes > 0) {
        char pages[32] = "";
        sp_os_read_start("/proc/self/statm", pages, sizeof pages - 1);
        rlim_t size = strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
        size += (rlim_t)megabytes << 20;
        limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
    }
    setrlimit(RLIMIT_AS, &limit);
}

static bool send_all(int channel, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(channel, (const char *)data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

bool sp_os_send(sp_process to, sp_bytes packet)
{
    return send_all((int)to.channel, &packet.size, sizeof packet.size) &&
           send_all((int)to.channel, packet.data, packet.size);
}

bool sp_os_receive(sp_process from, sp_arena *arena, sp_bytes *packet)
{
    *packet = (sp_bytes){0};
    size_t size;
    if (read_fully((int)from.channel, &size, sizeof size) != sizeof size)
        return false;
    *packet = (sp_bytes){sp_arena_alloc(arena, size, 1), size};
    return read_fully((int)from.channel, packet->data, size) == size;
}
