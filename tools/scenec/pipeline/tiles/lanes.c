/* Runs the tiles, or the stand-ins of one level, side by side. Each has a build and a few threads
 * of its own, and frees all its memory when it ends. Messages are said afterwards, in order, and
 * what many tiles say alike is said once. */
#include "tools/common/base/jobs.h"
#include "tools/scenec/pipeline/tiles/tiling.h"

/* One tile keeps about this many threads busy. More tiles at once would only cost memory. */
#define THREADS_PER_LANE 4u

/* Of one code. */
#define MAX_WARNINGS 5u

typedef struct outcome {
    sp_result result;
    bool was_cached;
    SP_LIST(sp_message) messages;
} outcome;

typedef struct lanes {
    const sp_tiling *world;
    const char *task;
    sp_tiling_job *job;
    void *context;
    size_t count;
    uint32_t thread_count; /* of each */
    outcome *outcomes;
    atomic_size_t done;
    atomic_bool has_failed;
} lanes;

/* So that a long bake can be cancelled. */
static bool show_progress(void *context, const char *task, size_t done, size_t total)
{
    (void)task;
    (void)done;
    (void)total;
    lanes *self = context;
    const sp_listener *listener = &self->world->build->listener;
    return !listener->progress ||
           listener->progress(listener->context, self->task, self->done, self->count);
}

static void run_one(void *context, size_t index, sp_worker *worker)
{
    lanes *self = context;
    outcome *end = &self->outcomes[index];
    if (self->has_failed)
        return;
    sp_build build = sp_tiling_job_build(self->world, self->thread_count);
    if (worker->index == 0)
        build.listener = (sp_listener){.progress = show_progress, .context = self};
    end->result = self->job(self->world, &build, self->context, index, &end->was_cached);
    for (size_t i = 0; i < build.messages.count; i++) {
        sp_message message = build.messages.items[i];
        if (message.severity == SP_NOTE)
            continue;
        message.file = sp_arena_format(&worker->results, "%s", message.file);
        message.code = sp_arena_format(&worker->results, "%s", message.code);
        message.text = sp_arena_format(&worker->results, "%s", message.text);
        *SP_PUSH(&worker->results, end->messages) = message;
    }
    sp_build_free(&build);
    sp_spill_page_out(self->world->spill);
    if (end->result != SP_DONE)
        self->has_failed = true;
    self->done++;
}

static void say_warnings(const lanes *self, sp_arena *arena)
{
    sp_string_map counts = {0}; /* by code, and by text */
    for (const outcome *each = self->outcomes; each < self->outcomes + self->count; each++) {
        for (size_t i = 0; i < each->messages.count; i++) {
            const sp_message *message = &each->messages.items[i];
            uint32_t count = sp_string_map_get(&counts, message->code) + 1; /* 0 for none */
            if (message->severity != SP_WARNING || count == MAX_WARNINGS ||
                sp_string_map_get(&counts, message->text) != SP_NONE)
                continue;
            sp_string_map_set(arena, &counts, message->code, count);
            sp_string_map_set(arena, &counts, message->text, 0);
            sp_say(self->world->build, message);
        }
    }
}

/* Jobs start in order, so the first that fails is the same however many ran at once. */
static sp_result say_first_failure(const lanes *self)
{
    for (const outcome *each = self->outcomes; each < self->outcomes + self->count; each++) {
        for (size_t i = 0; i < each->messages.count; i++)
            if (each->messages.items[i].severity == SP_ERROR)
                sp_say(self->world->build, &each->messages.items[i]);
        SP_TRY(each->result);
    }
    return SP_DONE;
}

sp_result sp_tiling_run(const sp_tiling *world, const char *task, size_t count, sp_tiling_job *job,
                        void *context)
{
    sp_build *build = world->build;
    double started = sp_os_seconds();
    uint32_t thread_count = sp_jobs_worker_count(build);
    uint32_t lane_count = (thread_count + THREADS_PER_LANE - 1) / THREADS_PER_LANE;
    lane_count = count < lane_count ? sp_max_u32((uint32_t)count, 1) : lane_count;
    sp_arena arena = {.policy = build->arena.policy};
    lanes self = {world,
                  task,
                  job,
                  context,
                  count,
                  (thread_count + lane_count - 1) / lane_count,
                  .outcomes = SP_NEW(&arena, outcome, count)};
    sp_build scheduler = {
        .arena = {.policy = arena.policy}, .thread_count = lane_count, .listener = build->listener};
    sp_jobs_run(&scheduler, task, count, run_one, &self, &arena);

    bool all_cached = true;
    for (size_t i = 0; i < count; i++)
        all_cached &= self.outcomes[i].was_cached;
    sp_timings_add(&build->arena, world->timings,
                   (sp_timing){task, sp_os_seconds() - started, all_cached});
    say_warnings(&self, &arena);
    sp_result result = say_first_failure(&self);
    sp_arena_free(&arena);
    return result;
}
