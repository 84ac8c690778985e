/* A parallel loop. Jobs are handed out in no fixed order, so for repeatable output each must write
 * only its own results and seed its random numbers from its index. */
#ifndef SP_COMMON_JOBS_H
#define SP_COMMON_JOBS_H

#include "tools/common/base/build.h"

/* A thread's own memory. */
typedef struct sp_worker {
    uint32_t index;   /* below sp_jobs_worker_count */
    sp_arena scratch; /* rewound after each job */
    sp_arena results; /* joins the arena given to sp_jobs_run when the loop ends */
} sp_worker;

typedef void sp_job(void *context, size_t index, sp_worker *worker);

/* Calls `job` for each index below `count` and waits for them all. `task` labels the progress
 * shown; NULL shows none, though the listener is still called, and may cancel. `results` may be
 * NULL if no job keeps memory. */
void sp_jobs_run(sp_build *build, const char *task, size_t count, sp_job *job, void *context,
                 sp_arena *results);

uint32_t sp_jobs_worker_count(const sp_build *build);

#endif
