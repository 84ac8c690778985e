/* Each idle worker is sent the next asset. It sends that asset's messages back when it is done, and
 * they are printed together. If a worker dies, the asset that it was building has failed, and those
 * whose packs it was holding are built again. */
#include "tools/scenec/batch.h"

#include "tools/common/base/text.h"
#include "tools/scenec/batch_worker.h"
#include "tools/scenec/report.h"

enum {
    MAX_NAMED = 20,           /* failures in the closing summary */
    MAX_SMALL_SIZE = 1 << 19, /* bytes of a model whose pack is worth holding back */
    POLL_MILLISECONDS = 1000
};

#define MAX_HOLD_SECONDS 0.25 /* about the most work that a kill or a crash throws away */

typedef struct held_asset {
    sp_asset *asset;
    sp_bytes reply;
} held_asset;

typedef struct worker_state {
    bool is_busy;
    sp_asset *building; /* NULL while it commits */
    held_asset held[SP_MAX_HELD_PACKS];
    size_t held_count;
    double holding_since;
} worker_state;

typedef struct batch_run {
    sp_command *command;
    const sp_run_options *options;
    sp_build *build;
    SP_LIST(sp_asset *) pending;
    SP_LIST(sp_asset *) retries; /* whose held packs were lost; these are not held again */
    size_t started_count, ended_count, warning_count;
    bool keep_going, failed;
    size_t worker_count;
    sp_process *workers;
    worker_state *states;
} batch_run;

/* ---- Handing out work ---- */

static sp_asset *next_pending(const batch_run *run)
{
    bool goes_on = run->started_count < run->pending.count && (run->keep_going || !run->failed);
    return goes_on ? run->pending.items[run->started_count] : NULL;
}

static bool is_small(const sp_asset *asset)
{
    return !sp_is_scene_file(asset->input) && sp_os_file_facts(asset->input).size <= MAX_SMALL_SIZE;
}

/* Gives the system's reason if the worker was needed and could not be started. */
static const char *give_work(batch_run *run, size_t index)
{
    sp_process *worker = &run->workers[index];
    worker_state *state = &run->states[index];
    bool is_retry = run->retries.count > 0;
    sp_asset *asset = is_retry ? run->retries.items[run->retries.count - 1] : next_pending(run);
    bool holds_pack = asset && !is_retry && is_small(asset);
    if (state->held_count > 0 && (!holds_pack || state->held_count == SP_MAX_HELD_PACKS ||
                                  sp_os_seconds() > state->holding_since + MAX_HOLD_SECONDS)) {
        sp_batch_send_commit(*worker);
        state->is_busy = true;
        return NULL;
    }
    if (!asset)
        return NULL;
    const char *reason = worker->id ? NULL : sp_os_worker_start(SP_BATCH_ROLE, false, worker);
    if (reason)
        return reason;

    /* The last few share the threads that no further asset will use. */
    sp_run_options options = *run->options;
    size_t left = run->pending.count - run->started_count + is_retry;
    size_t threads = run->build->thread_count;
    options.request.thread_count = left < threads ? (uint32_t)(threads / left) : 1;
    sp_batch_send_asset(*worker, &run->build->scratch, &options, asset, holds_pack);
    run->retries.count -= is_retry;
    run->started_count += !is_retry;
    state->is_busy = true;
    state->building = asset;
    if (state->held_count == 0)
        state->holding_since = sp_os_seconds();
    return NULL;
}

/* ---- Taking replies ---- */

static void end_asset(batch_run *run, sp_build *messages, sp_asset *asset)
{
    asset->attempted = true;
    for (size_t i = 0; i < messages->messages.count; i++)
        run->warning_count += messages->messages.items[i].severity == SP_WARNING;
    if (asset->outcome.result == SP_DONE)
        sp_asset_print(run->command, run->options, &messages->arena, asset);
    else
        run->failed = true;
    sp_build_free(messages);
    sp_progress(run->build, "packs", ++run->ended_count, run->pending.count);
}

static void end_with_reply(batch_run *run, sp_asset *asset, sp_bytes reply)
{
    sp_build messages = sp_command_new_build(run->command, asset->input);
    sp_batch_read_asset(reply, &run->build->arena, &messages, asset);
    end_asset(run, &messages, asset);
}

static void end_with_death(batch_run *run, sp_asset *asset, sp_process_end death)
{
    sp_build messages = sp_command_new_build(run->command, asset->input);
    if (death.by_signal)
        asset->outcome.result =
            sp_fail(&messages, SP_BUG, "internal",
                    "its build was ended by signal %d; unless the system ran out of memory, that "
                    "is our bug, so please report it",
                    death.code);
    else
        asset->outcome.result = sp_fail(&messages, SP_BAD_INPUT, "out-of-memory",
                                        "its build gave up early; try it alone, or a lower -j");
    sp_record_input(&messages, asset->input);
    asset->files = messages.inputs;
    asset->report = sp_report_asset(&messages, asset, NULL);
    sp_asset_keep(&run->build->arena, asset);
    end_asset(run, &messages, asset);
}

/* `committed` has a byte for each held asset, or none if they were all lost. */
static void release_held(batch_run *run, worker_state *state, sp_bytes committed)
{
    for (size_t i = 0; i < state->held_count; i++) {
        if (i < committed.size && committed.data[i])
            end_with_reply(run, state->held[i].asset, state->held[i].reply);
        else
            *SP_PUSH(&run->build->arena, run->retries) = state->held[i].asset;
    }
    state->held_count = 0;
}

static void take_reply(batch_run *run, size_t index)
{
    worker_state *state = &run->states[index];
    sp_asset *asset = state->building;
    sp_bytes reply;
    state->building = NULL;
    state->is_busy = false;
    if (!sp_os_receive(run->workers[index], &run->build->arena, &reply)) {
        sp_process_end death = sp_os_worker_stop(&run->workers[index], false);
        release_held(run, state, (sp_bytes){0});
        if (asset)
            end_with_death(run, asset, death);
    } else if (!asset) {
        release_held(run, state, reply);
    } else if (sp_batch_reply_is_held(reply)) {
        state->held[state->held_count++] = (held_asset){asset, reply};
    } else {
        end_with_reply(run, asset, reply);
    }
}

/* ---- The batch ---- */

/* Gives the system's reason if there is work left and no worker can be started for it. */
static const char *run_workers(batch_run *run)
{
    for (;;) {
        const char *reason = NULL;
        bool any_is_busy = false;
        for (size_t i = 0; i < run->worker_count; i++) {
            const char *trouble = run->states[i].is_busy ? NULL : give_work(run, i);
            reason = trouble ? trouble : reason;
            any_is_busy |= run->states[i].is_busy;
        }
        if (!any_is_busy)
            return reason;
        size_t ready = sp_os_worker_wait(&run->build->scratch, run->workers, run->worker_count,
                                         POLL_MILLISECONDS);
        if (ready < run->worker_count)
            take_reply(run, ready);
    }
}

static void print_summary(const batch_run *run, double seconds)
{
    sp_command *command = run->command;
    sp_arena *arena = &run->build->arena;
    size_t cached = 0;
    size_t count = run->pending.count;
    uint64_t size = 0;
    sp_names failed = {0};
    for (size_t i = 0; i < count; i++) {
        const sp_asset *asset = run->pending.items[i];
        if (asset->outcome.result == SP_CANCELLED) /* a watch will build them again */
            return;
        if (asset->outcome.result != SP_DONE) {
            *SP_PUSH(arena, failed) = asset->input;
        } else {
            cached += asset->outcome.cached;
            size += asset->outcome.size;
        }
    }
    sp_command_print(command, "%zu of %zu built (%zu from the cache), %s, %zu warning%s, in %s",
                     run->ended_count - failed.count, count, cached, sp_text_size(arena, size),
                     run->warning_count, run->warning_count == 1 ? "" : "s",
                     sp_text_duration(arena, seconds));
    for (size_t i = 0; i < failed.count && i < MAX_NAMED; i++)
        sp_command_print(command, "  failed: %s", failed.items[i]);
    if (failed.count > MAX_NAMED)
        sp_command_print(command, "  and %zu more failed", failed.count - MAX_NAMED);
    if (run->ended_count < count)
        sp_command_print(command, "  %zu not started; --keep-going builds past a failure",
                         count - run->ended_count);
}

sp_result sp_batch_build(sp_command *command, const sp_run_options *options, sp_build *build,
                         sp_plan *plan)
{
    double started = sp_os_seconds();
    batch_run run = {.command = command,
                     .options = options,
                     .build = build,
                     .keep_going = sp_command_has(command, "--keep-going") ||
                                   sp_command_has(command, "--watch"),
                     .warning_count = build->messages.count,
                     .worker_count = build->thread_count,
                     .workers = SP_NEW(&build->arena, sp_process, build->thread_count),
                     .states = SP_NEW(&build->arena, worker_state, build->thread_count)};
    for (size_t i = 0; i < plan->assets.count; i++)
        if (!plan->assets.items[i].attempted)
            *SP_PUSH(&build->arena, run.pending) = &plan->assets.items[i];
    const char *reason = run_workers(&run);
    for (size_t i = 0; i < run.worker_count; i++)
        sp_os_worker_stop(&run.workers[i], false);
    if (reason)
        return sp_fail(build, SP_BAD_INPUT, "no-process",
                       "cannot start a process (%s); check the system's limits", reason);
    print_summary(&run, sp_os_seconds() - started);
    return SP_DONE;
}
