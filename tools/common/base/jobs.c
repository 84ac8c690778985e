/* Threads take job indices from one atomic counter. The calling thread works too, and is the only
 * one to report progress. If any thread unwinds, no more jobs start, and the calling thread unwinds
 * in its turn once all have stopped. */
#include "tools/common/base/jobs.h"

#include "tools/common/base/os.h"
#include "tools/common/base/unwind.h"

typedef struct loop {
    sp_build *build;
    const char *task;
    size_t count;
    sp_job *job;
    void *context;
    sp_worker *workers;
    atomic_size_t next;
    atomic_size_t done;
    atomic_bool is_abandoned;
    sp_unwinding unwinding; /* of the first thread that was cut short */
} loop;

typedef struct loop_thread {
    loop *shared;
    sp_worker worker; /* a copy, so that no cache line is shared */
} loop_thread;

static void take_jobs(void *context)
{
    loop *shared = ((loop_thread *)context)->shared;
    sp_worker *worker = &((loop_thread *)context)->worker;
    sp_arena_alloc(&worker->scratch, 1, 1); /* opens the block that every job will reuse */
    sp_arena_mark empty = sp_arena_save(&worker->scratch);
    for (size_t i = shared->next++; i < shared->count; i = shared->next++) {
        shared->job(shared->context, i, worker);
        sp_arena_rewind(&worker->scratch, empty);
        size_t done = ++shared->done;
        if (worker->index == 0 && done < shared->count)
            sp_progress(shared->build, shared->task, done, shared->count);
    }
}

static void work(void *context, uint32_t index)
{
    loop *shared = context;
    loop_thread thread = {shared, shared->workers[index]};
    sp_unwinding unwinding = sp_attempt(take_jobs, &thread);
    if (unwinding.cause != SP_UNWIND_NONE && !atomic_exchange(&shared->is_abandoned, true)) {
        shared->unwinding = unwinding;
        shared->next = shared->count;
    }
    sp_arena_free(&thread.worker.scratch);
    shared->workers[index] = thread.worker;
}

uint32_t sp_jobs_worker_count(const sp_build *build)
{
    return build->thread_count > 0 ? build->thread_count : 1;
}

void sp_jobs_run(sp_build *build, const char *task, size_t count, sp_job *job, void *context,
                 sp_arena *results)
{
    if (count == 0)
        return;
    uint32_t worker_count = sp_jobs_worker_count(build);
    if (worker_count > count)
        worker_count = (uint32_t)count;
    sp_arena empty = {.policy = build->arena.policy};
    sp_arena own = empty;
    loop shared = {.build = build, .task = task, .count = count, .job = job, .context = context};
    shared.workers = SP_NEW(&own, sp_worker, worker_count);
    for (uint32_t i = 0; i < worker_count; i++)
        shared.workers[i] = (sp_worker){.index = i, .scratch = empty, .results = empty};

    sp_progress(build, task, 0, count);
    sp_os_run_threads(worker_count, work, &shared);
    if (shared.unwinding.cause == SP_UNWIND_OUT_OF_MEMORY)
        sp_arena_run_out(&own, shared.unwinding.size);
    if (shared.unwinding.cause == SP_UNWIND_CANCELLED)
        sp_unwind(shared.unwinding);
    sp_progress(build, task, count, count);

    for (uint32_t i = 0; i < worker_count; i++)
        sp_arena_adopt(results ? results : &own, &shared.workers[i].results);
    sp_arena_free(&own);
}
