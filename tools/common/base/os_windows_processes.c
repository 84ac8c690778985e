/* The operating system's services, on Windows: threads, the console and workers. */
#include "tools/common/base/os_windows.h"

#include <conio.h>
#include <fcntl.h>
#include <io.h>
#include <malloc.h>
#include <process.h>
#include <psapi.h>
#include <shellapi.h>
#include <signal.h>
#include <stdlib.h>

/* ---- Threads and time ---- */

uint32_t sp_os_processor_count(void)
{
    DWORD_PTR allowed = 0; /* it stays 0 for a process that spans groups of processors */
    DWORD_PTR all;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? (uint32_t)__builtin_popcountll(allowed)
                   : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

typedef struct sp_thread {
    HANDLE handle;
    void (*body)(void *context, uint32_t index);
    void *context;
    uint32_t index;
} thread;

static unsigned __stdcall enter_thread(void *argument)
{
    const thread *self = argument;
    self->body(self->context, self->index);
    return 0;
}

void sp_os_run_threads(uint32_t count, void (*body)(void *context, uint32_t index), void *context)
{
    thread *threads = count > 1 ? calloc(count, sizeof *threads) : NULL;
    for (uint32_t i = 1; threads && i < count; i++) {
        threads[i] = (thread){.body = body, .context = context, .index = i};
        threads[i].handle = (HANDLE)_beginthreadex(NULL, 0, enter_thread, &threads[i], 0, NULL);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (threads && threads[i].handle) {
            WaitForSingleObject(threads[i].handle, INFINITE);
            CloseHandle(threads[i].handle);
        } else {
            body(context, i);
        }
    }
    free(threads);
}

sp_thread *sp_os_start_thread(void (*body)(void *context, uint32_t index), void *context)
{
    thread *made = malloc(sizeof *made);
    if (made) {
        *made = (thread){.body = body, .context = context};
        if ((made->handle = (HANDLE)_beginthreadex(NULL, 0, enter_thread, made, 0, NULL)))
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
    WaitForSingleObject(started->handle, INFINITE);
    CloseHandle(started->handle);
    free(started);
}

double sp_os_seconds(void)
{
    LARGE_INTEGER count;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return (double)count.QuadPart / (double)rate.QuadPart;
}

int64_t sp_os_date(void)
{
    FILETIME now;
    GetSystemTimePreciseAsFileTime(&now);
    return sp_win32_date(now);
}

void sp_os_sleep(uint32_t milliseconds)
{
    Sleep(milliseconds);
}

/* ---- This process ---- */

static UINT console_code_page; /* as it was found; the console outlives the program */

static void restore_console(void)
{
    SetConsoleOutputCP(console_code_page);
}

static BOOL WINAPI interrupt(DWORD event)
{
    (void)event;
    restore_console();
    return FALSE; /* so Windows ends the process, which deletes its unfinished files */
}

static void use_binary_streams(void)
{
    for (int file = 0; file < 3; file++)
        _setmode(file, _O_BINARY);
}

static void report_crash(int number)
{
    (void)number;
    _write(2, SP_CRASH_MESSAGE, sizeof SP_CRASH_MESSAGE - 1);
    restore_console();
    TerminateProcess(GetCurrentProcess(), SP_BUG);
}

static LONG WINAPI report_exception(EXCEPTION_POINTERS *exception)
{
    (void)exception;
    report_crash(0);
    return EXCEPTION_EXECUTE_HANDLER;
}

sp_names sp_os_start(sp_arena *arena, int argc, char **argv)
{
    (void)argv; /* it is in the local code page, which cannot hold every name */
    use_binary_streams();
    console_code_page = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
    SetConsoleCtrlHandler(interrupt, TRUE);
    SetUnhandledExceptionFilter(report_exception);
    signal(SIGABRT, report_crash);

    sp_names arguments = {0};
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &argc);
    for (int i = 1; wide && i < argc; i++) {
        const char *argument = sp_win32_utf8(arena, wide[i]);
        *SP_PUSH(arena, arguments) = argument;
    }
    LocalFree(wide);
    return arguments;
}

bool sp_os_is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode(sp_win32_handle(stream), &mode) &&
           SetConsoleMode(sp_win32_handle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void sp_os_hold_console(void)
{
    DWORD processes[2];
    DWORD mode;
    if (GetConsoleProcessList(processes, 2) != 1 ||
        !GetConsoleMode(sp_win32_handle(stdin), &mode) ||
        !GetConsoleMode(sp_win32_handle(stderr), &mode))
        return;
    fputs("Press any key to close this window.", stderr);
    _getch();
}

/* ---- Worker processes ----
 *
 * The channel is a two-way pipe, on the worker's standard input. A packet is its size, then its
 * bytes. Pipes cannot be waited for, so each worker also signals an event as it starts a packet.
 * A job object ends the worker when its parent's handle to it closes. */

/* POSIX's numbers, so that a message is the same on every system. */
enum {
    SIGNAL_ILLEGAL = 4,
    SIGNAL_ABORT = 6,
    SIGNAL_ARITHMETIC = 8,
    SIGNAL_KILL = 9,
    SIGNAL_MEMORY = 11
};

/* An exit status for a signal. The bits mark an error of a program's own. */
#define SIGNAL_STATUS 0xE0000000u

static HANDLE mail_event;   /* that this process's workers signal */
static HANDLE parent_event; /* that this worker signals */

static BOOL CALLBACK create_mail_event(INIT_ONCE *once, void *parameter, void **context)
{
    (void)once, (void)parameter, (void)context;
    mail_event = CreateEventW(NULL, FALSE, FALSE, NULL);
    return mail_event != NULL;
}

static const SECURITY_ATTRIBUTES inheritable = {sizeof inheritable, NULL, TRUE};

/* The second end can be inherited. Nobody else can take it, since the pipe has one instance. */
static bool create_channel(HANDLE ends[2])
{
    enum { BUFFER_SIZE = 1 << 18 };
    static volatile LONG made_count;
    char name[64];
    snprintf(name, sizeof name, "\\\\.\\pipe\\scenepack-%lu-%ld", GetCurrentProcessId(),
             InterlockedIncrement(&made_count));
    ends[0] = CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                               PIPE_REJECT_REMOTE_CLIENTS, 1, BUFFER_SIZE, BUFFER_SIZE, 0, NULL);
    if (ends[0] == INVALID_HANDLE_VALUE)
        return false;
    SECURITY_ATTRIBUTES security = inheritable;
    ends[1] = CreateFileA(name, GENERIC_READ | GENERIC_WRITE, 0, &security, OPEN_EXISTING, 0, NULL);
    if (ends[1] == INVALID_HANDLE_VALUE)
        CloseHandle(ends[0]);
    return ends[1] != INVALID_HANDLE_VALUE;
}

static HANDLE inheritable_output(DWORD which, bool quiet)
{
    HANDLE copy;
    if (!quiet && DuplicateHandle(GetCurrentProcess(), GetStdHandle(which), GetCurrentProcess(),
                                  &copy, 0, TRUE, DUPLICATE_SAME_ACCESS))
        return copy;
    SECURITY_ATTRIBUTES security = inheritable;
    return CreateFileA("NUL", GENERIC_WRITE, SP_WIN32_SHARE_ALL, &security, OPEN_EXISTING, 0, NULL);
}

/* It inherits only its three streams, and does not hear Ctrl+C. It is born in its job, since a
 * process that is being created is suspended, and would stay so if its parent died then. */
static bool spawn_worker(const char *role, HANDLE streams[3], HANDLE job,
                         PROCESS_INFORMATION *started)
{
    wchar_t program[SP_WIN32_MAX_PATH];
    wchar_t line[64];
    GetModuleFileNameW(NULL, program, SP_WIN32_MAX_PATH);
    char narrow_line[SP_LENGTH(line)];
    snprintf(narrow_line, sizeof narrow_line, "scenec " SP_WORKER_FLAG " %s", role);
    MultiByteToWideChar(CP_UTF8, 0, narrow_line, -1, line, SP_LENGTH(line));

    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 2, 0, &size);
    STARTUPINFOEXW startup = {.StartupInfo = {.cb = sizeof startup,
                                              .dwFlags = STARTF_USESTDHANDLES,
                                              .hStdInput = streams[0],
                                              .hStdOutput = streams[1],
                                              .hStdError = streams[2]},
                              .lpAttributeList = _alloca(size)};
    if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 2, 0, &size))
        return false;
    DWORD flags = EXTENDED_STARTUPINFO_PRESENT | CREATE_NEW_PROCESS_GROUP;
    bool spawned =
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                                  streams, 3 * sizeof *streams, NULL, NULL) &&
        UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_JOB_LIST, &job,
                                  sizeof job, NULL, NULL) &&
        CreateProcessW(program, line, NULL, NULL, TRUE, flags, NULL, NULL, &startup.StartupInfo,
                       started);
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    return spawned;
}

static void limit_job(HANDLE job, DWORD flags, SIZE_T memory)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {.BasicLimitInformation.LimitFlags = flags,
                                                   .ProcessMemoryLimit = memory};
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

const char *sp_os_worker_start(const char *role, bool quiet, sp_process *worker)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    HANDLE ends[2];
    if (!InitOnceExecuteOnce(&once, create_mail_event, NULL, NULL) || !create_channel(ends))
        return sp_win32_reason();
    HANDLE streams[3] = {ends[1], inheritable_output(STD_OUTPUT_HANDLE, quiet),
                         inheritable_output(STD_ERROR_HANDLE, quiet)};
    HANDLE job = CreateJobObjectW(NULL, NULL);
    limit_job(job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
              0);
    PROCESS_INFORMATION started = {0};
    const char *reason = spawn_worker(role, streams, job, &started) ? NULL : sp_win32_reason();
    for (int i = 0; i < 3; i++)
        CloseHandle(streams[i]);
    if (reason) {
        CloseHandle(job);
        CloseHandle(ends[0]);
        return reason;
    }
    HANDLE its_event = NULL;
    DuplicateHandle(GetCurrentProcess(), mail_event, started.hProcess, &its_event, 0, FALSE,
                    DUPLICATE_SAME_ACCESS);
    sp_win32_write(ends[0], &its_event, sizeof its_event);
    CloseHandle(started.hThread);
    *worker = (sp_process){(intptr_t)started.hProcess, (intptr_t)ends[0], (intptr_t)job};
    return NULL;
}

static sp_process_end end_of(DWORD status)
{
    if ((status & SIGNAL_STATUS) == SIGNAL_STATUS)
        return (sp_process_end){true, (int)(status & 0xFF)};
    if (status == EXCEPTION_ILLEGAL_INSTRUCTION)
        return (sp_process_end){true, SIGNAL_ILLEGAL};
    if (status == EXCEPTION_INT_DIVIDE_BY_ZERO)
        return (sp_process_end){true, SIGNAL_ARITHMETIC};
    bool is_exception = status >> 31;
    return (sp_process_end){is_exception, is_exception ? SIGNAL_MEMORY : (int)status};
}

sp_process_end sp_os_worker_stop(sp_process *worker, bool kill_it)
{
    HANDLE process = (HANDLE)worker->id;
    DWORD status = 0;
    if (!process)
        return (sp_process_end){0};
    if (kill_it)
        TerminateProcess(process, SIGNAL_STATUS | SIGNAL_KILL);
    CloseHandle((HANDLE)worker->channel);
    WaitForSingleObject(process, INFINITE);
    GetExitCodeProcess(process, &status);
    CloseHandle(process);
    CloseHandle((HANDLE)worker->job);
    *worker = (sp_process){0};
    return end_of(status);
}

static bool has_news(const sp_process *worker)
{
    DWORD waiting = 0;
    return worker->id &&
           (!PeekNamedPipe((HANDLE)worker->channel, NULL, 0, NULL, &waiting, NULL) || waiting > 0);
}

size_t sp_os_worker_wait(sp_arena *scratch, const sp_process *workers, size_t count,
                         uint32_t milliseconds)
{
    enum { MILLISECONDS_APART = 20 }; /* a worker that dies signals nothing */
    (void)scratch;
    for (double end = sp_os_seconds() + milliseconds / 1e3;;) {
        size_t ready = 0;
        while (ready < count && !has_news(&workers[ready]))
            ready++;
        if (ready < count || sp_os_seconds() >= end)
            return ready;
        WaitForSingleObject(mail_event, MILLISECONDS_APART);
    }
}

static void end_for_abort(int number)
{
    (void)number;
    TerminateProcess(GetCurrentProcess(), SIGNAL_STATUS | SIGNAL_ABORT);
}

static LONG WINAPI end_for_exception(EXCEPTION_POINTERS *exception)
{
    TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

sp_process sp_os_become_worker(void)
{
    HANDLE channel = GetStdHandle(STD_INPUT_HANDLE);
    use_binary_streams();
    /* The parent reports a crash, so no dialogue may wait for an answer. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    _set_error_mode(_OUT_TO_STDERR);
    SetUnhandledExceptionFilter(end_for_exception);
    signal(SIGABRT, end_for_abort);
    sp_win32_read(channel, &parent_event, sizeof parent_event);
    return (sp_process){(intptr_t)parent_event, (intptr_t)channel, 0};
}

/* The limit is on committed memory, through a job of the worker's own within its parent's. */
void sp_os_limit_memory(uint32_t megabytes)
{
    static HANDLE job;
    if (!job) {
        job = CreateJobObjectW(NULL, NULL);
        AssignProcessToJobObject(job, GetCurrentProcess());
    }
    PROCESS_MEMORY_COUNTERS used = {0};
    GetProcessMemoryInfo(GetCurrentProcess(), &used, sizeof used);
    limit_job(job, megabytes > 0 ? JOB_OBJECT_LIMIT_PROCESS_MEMORY : 0,
              used.PagefileUsage + ((SIZE_T)megabytes << 20));
}

bool sp_os_send(sp_process to, sp_bytes packet)
{
    if (!sp_win32_write((HANDLE)to.channel, &packet.size, sizeof packet.size))
        return false;
    if (parent_event && to.id == (intptr_t)parent_event)
        SetEvent(parent_event);
    return sp_win32_write((HANDLE)to.channel, packet.data, packet.size);
}

bool sp_os_receive(sp_process from, sp_arena *arena, sp_bytes *packet)
{
    *packet = (sp_bytes){0};
    size_t size;
    if (sp_win32_read((HANDLE)from.channel, &size, sizeof size) != sizeof size)
        return false;
    *packet = (sp_bytes){sp_arena_alloc(arena, size, 1), size};
    return sp_win32_read((HANDLE)from.channel, packet->data, size) == size;
}
