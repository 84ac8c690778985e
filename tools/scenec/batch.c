/* Each asset of a batch is built in a process of its own, so a crash or a lack of memory costs only
 * that one. It sends its messages back at the end, and they are printed together. A lone asset is
 * built right here, where its progress can be seen. */
#include "tools/scenec/batch.h"

#include "tools/common/text.h"
#include "tools/common/wire.h"
#include "tools/scenec/report.h"

/* The failures that the closing summary names. */
enum { MAX_NAMED = 20 };

typedef struct batch_run {
    const sp_session *session;
    sp_build *build;
    SP_LIST(sp_asset *) pending;
    size_t ended_count, warning_count;
} batch_run;

static int build_in_child(void *context, size_t index, FILE *reply)
{
    const batch_run *run = context;
    sp_asset *asset = run->pending.items[index];
    sp_build build = sp_command_new_build(run->session->command, asset->input);
    build.listener = (sp_listener){0};
    /* The last few share the threads that no further asset will use. */
    size_t left = run->pending.count - index;
    build.thread_count = left < build.thread_count ? build.thread_count / (uint32_t)left : 1;
    sp_asset_build(run->session, &build, asset);

    sp_wire_writer writer = {.arena = &build.scratch};
    sp_wire_put(&writer, &asset->outcome, sizeof asset->outcome);
    sp_wire_put_text(&writer, asset->report);
    sp_wire_put_number(&writer, asset->files.count);
    for (size_t i = 0; i < asset->files.count; i++)
        sp_wire_put_text(&writer, asset->files.items[i]);
    sp_wire_put_messages(&writer, build.messages.items, build.messages.count);
    fwrite(writer.bytes.items, 1, writer.bytes.count, reply);
    return SP_DONE;
}

static void read_reply(sp_arena *arena, sp_bytes reply, sp_build *messages, sp_asset *asset)
{
    sp_wire_reader reader = {.rest = reply};
    sp_wire_get_into(&reader, &asset->outcome, sizeof asset->outcome);
    asset->report = sp_wire_get_text(&reader);
    for (uint64_t left = sp_wire_get_number(&reader); left > 0; left--)
        *SP_PUSH(arena, asset->files) = sp_wire_get_text(&reader);
    sp_wire_say_messages(&reader, messages);
}

static void record_loss(sp_arena *arena, const sp_child_result *child, sp_build *messages,
                        sp_asset *asset)
{
    if (child->end == SP_CHILD_EXITED)
        asset->outcome.result = sp_fail(messages, SP_BAD_INPUT, "out-of-memory",
                                        "its build gave up early; try it alone, or a lower -j");
    else
        asset->outcome.result =
            sp_fail(messages, SP_BUG, "internal",
                    "its build was ended by signal %d; unless the system ran out of memory, that "
                    "is our bug, so please report it",
                    child->code);
    *SP_PUSH(arena, asset->files) = asset->input;
    asset->report = sp_arena_format(arena, "%s", sp_report_asset(messages, asset, NULL));
}

static bool child_ended(void *context, size_t index, const sp_child_result *child)
{
    batch_run *run = context;
    sp_command *command = run->session->command;
    sp_asset *asset = run->pending.items[index];
    sp_build messages = sp_command_new_build(command, asset->input);
    asset->attempted = true;
    if (child->end == SP_CHILD_EXITED && child->code == SP_DONE)
        read_reply(&run->build->arena, child->reply, &messages, asset);
    else
        record_loss(&run->build->arena, child, &messages, asset);
    for (size_t i = 0; i < messages.messages.count; i++)
        run->warning_count += messages.messages.items[i].severity == SP_WARNING;
    if (asset->outcome.result == SP_DONE)
        sp_asset_print(run->session, &messages.arena, asset);
    sp_build_free(&messages);
    sp_progress(run->build, "packs", ++run->ended_count, run->pending.count);
    return asset->outcome.result == SP_DONE || sp_command_has(command, "--keep-going") ||
           sp_command_has(command, "--watch");
}

static void print_summary(const batch_run *run, double seconds)
{
    sp_command *command = run->session->command;
    sp_arena *arena = &run->build->arena;
    size_t cached = 0, count = run->pending.count;
    uint64_t size = 0;
    sp_names failed = {0};
    for (size_t i = 0; i < count; i++) {
        const sp_asset *asset = run->pending.items[i];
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

static sp_result build_many(const sp_session *session, sp_build *build, sp_plan *plan)
{
    double started = sp_os_seconds();
    batch_run run = {.session = session, .build = build};
    for (size_t i = 0; i < plan->assets.count; i++)
        if (!plan->assets.items[i].attempted)
            *SP_PUSH(&build->arena, run.pending) = &plan->assets.items[i];
    if (run.pending.count == 0)
        return SP_DONE;
    sp_children children = {.count = run.pending.count,
                            .at_once = build->thread_count,
                            .body = build_in_child,
                            .ended = child_ended,
                            .context = &run};
    const char *reason = sp_os_run_children(&build->arena, &children);
    if (reason)
        return sp_fail(build, SP_BAD_INPUT, "no-process",
                       "cannot start a process (%s); check the system's limits", reason);
    print_summary(&run, sp_os_seconds() - started);
    return SP_DONE;
}

static void build_one(const sp_session *session, sp_build *build, sp_asset *asset)
{
    build->file = asset->input;
    sp_asset_build(session, build, asset);
    if (asset->outcome.result == SP_DONE) {
        sp_asset_print(session, &build->arena, asset);
        sp_command_print_notes(session->command, build);
    }
}

sp_result sp_batch_run(const sp_session *session, sp_build *build, sp_plan *plan)
{
    double started = sp_os_seconds();
    if (plan->is_batch)
        SP_TRY(build_many(session, build, plan));
    else
        build_one(session, build, &plan->assets.items[0]);
    if (session->cache_size > 0)
        sp_cache_trim(session->cache, &build->scratch, session->cache_size);

    sp_result worst = sp_report_write(session->command, build, plan->assets.items,
                                      plan->assets.count, sp_os_seconds() - started);
    for (size_t i = 0; i < plan->assets.count; i++)
        if (plan->assets.items[i].outcome.result > worst)
            worst = plan->assets.items[i].outcome.result;
    return worst;
}
