/* Threads take job indices from one atomic counter. The calling thread works too, and is the only
 * one to report progress. */
#include "tools/common/base/jobs.h"

#include "tools/common/base/os.h"

typedef struct loop {
    sp_build *build;
    const char *task;
    size_t count;
    sp_job *job;
    void *context;
    sp_worker *workers;
    atomic_size_t next;
    atomic_size_t done;
} loop;

static void work(void *context, uint32_t index)
{
    loop *shared = context;
    sp_worker worker = shared->workers[index]; /* a copy, so that no cache line is shared */
    sp_arena_alloc(&worker.scratch, 1, 1);     /* opens the block that every job will reuse */
    sp_arena_mark empty = sp_arena_save(&worker.scratch);
    for (size_t i = shared->next++; i < shared->count; i = shared->next++) {
        shared->job(shared->context, i, &worker);
        sp_arena_rewind(&worker.scratch, empty);
        size_t done = ++shared->done;
        if (index == 0 && done < shared->count)
            sp_progress(shared->build, shared->task, done, shared->count);
    }
    sp_arena_free(&worker.scratch);
    shared->workers[index] = worker;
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
    sp_progress(build, task, count, count);

    for (uint32_t i = 0; i < worker_count; i++)
        sp_arena_adopt(results ? results : &own, &shared.workers[i].results);
    sp_arena_free(&own);
}
