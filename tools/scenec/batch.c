/* A batch's assets are built in child processes, so a crash or a lack of memory costs only one of
 * them. A child sends each asset's messages back when it is done, and they are printed together.
 * Small models take less time than starting a process does, so a child builds several in turn; if
 * it dies, those that it had not reached go round again. A lone asset is built right here, where
 * its progress can be seen. */
#include "tools/scenec/batch.h"

#include "tools/common/base/serialise.h"
#include "tools/common/base/text.h"
#include "tools/common/cli/scene_file.h"
#include "tools/scenec/report.h"

enum {
    MAX_NAMED = 20,           /* failures in the closing summary */
    MAX_SHARE_SIZE = 1 << 19, /* bytes of input for one child */
    SHARES_PER_THREAD = 8     /* at least, so that all finish at about the same time */
};

/* The assets of one child. */
typedef SP_LIST(sp_asset *) share;

typedef struct batch_run {
    const sp_session *session;
    sp_build *build;
    SP_LIST(sp_asset *) pending;
    SP_LIST(share) shares;
    size_t ended_count, warning_count;
    bool keep_going, failed;
} batch_run;

static void deal_shares(batch_run *run)
{
    sp_arena *arena = &run->build->arena;
    size_t most = run->pending.count / SHARES_PER_THREAD / run->build->thread_count;
    uint64_t total = 0;
    run->shares.count = 0;
    for (size_t i = 0; i < run->pending.count; i++) {
        sp_asset *asset = run->pending.items[i];
        if (asset->attempted)
            continue;
        uint64_t size =
            sp_is_scene_file(asset->input) ? MAX_SHARE_SIZE : sp_os_file_facts(asset->input).size;
        total += size;
        if (run->shares.count == 0 || total > MAX_SHARE_SIZE ||
            run->shares.items[run->shares.count - 1].count >= most) {
            *SP_PUSH(arena, run->shares) = (share){0};
            total = size;
        }
        *SP_PUSH(arena, run->shares.items[run->shares.count - 1]) = asset;
    }
}

static void write_reply(sp_build *build, const sp_asset *asset, FILE *reply)
{
    sp_serialiser writer = {.arena = &build->scratch};
    sp_serialiser whole = writer;
    sp_serialise(&writer, &asset->outcome, sizeof asset->outcome);
    sp_serialise_text(&writer, asset->report);
    sp_serialise_number(&writer, asset->files.count);
    for (size_t i = 0; i < asset->files.count; i++)
        sp_serialise_text(&writer, asset->files.items[i]);
    sp_serialise_messages(&writer, build->messages.items, build->messages.count);
    /* As one piece, so that a reply cut short is seen to be. */
    sp_serialise(&whole, writer.bytes.items, writer.bytes.count);
    fwrite(whole.bytes.items, 1, whole.bytes.count, reply);
    fflush(reply);
}

static int build_in_child(void *context, size_t index, FILE *reply)
{
    const batch_run *run = context;
    /* The last few share the threads that no further child will use. */
    size_t left = run->shares.count - index;
    size_t threads = run->build->thread_count;
    for (size_t i = 0; i < run->shares.items[index].count; i++) {
        sp_asset *asset = run->shares.items[index].items[i];
        sp_build build = sp_command_new_build(run->session->command, asset->input);
        build.listener = (sp_listener){0};
        build.thread_count = left < threads ? (uint32_t)(threads / left) : 1;
        sp_asset_build(run->session, &build, asset);
        write_reply(&build, asset, reply);
        sp_build_free(&build);
        if (asset->outcome.result != SP_DONE && !run->keep_going)
            break;
    }
    return SP_DONE;
}

static void read_reply(sp_arena *arena, sp_bytes reply, sp_build *messages, sp_asset *asset)
{
    sp_deserialiser reader = {.rest = reply};
    sp_deserialise_into(&reader, &asset->outcome, sizeof asset->outcome);
    asset->report = sp_deserialise_text(&reader);
    for (uint64_t left = sp_deserialise_number(&reader); left > 0; left--)
        *SP_PUSH(arena, asset->files) = sp_deserialise_text(&reader);
    sp_deserialise_messages(&reader, messages);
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

/* `reply` is empty if the child died while it was building this asset. */
static void asset_ended(batch_run *run, const sp_child_result *child, sp_bytes reply,
                        sp_asset *asset)
{
    sp_build messages = sp_command_new_build(run->session->command, asset->input);
    asset->attempted = true;
    if (reply.size > 0)
        read_reply(&run->build->arena, reply, &messages, asset);
    else
        record_loss(&run->build->arena, child, &messages, asset);
    for (size_t i = 0; i < messages.messages.count; i++)
        run->warning_count += messages.messages.items[i].severity == SP_WARNING;
    if (asset->outcome.result == SP_DONE)
        sp_asset_print(run->session, &messages.arena, asset);
    else
        run->failed = true;
    sp_build_free(&messages);
    sp_progress(run->build, "packs", ++run->ended_count, run->pending.count);
}

static bool child_ended(void *context, size_t index, const sp_child_result *child)
{
    batch_run *run = context;
    sp_deserialiser reader = {.rest = child->reply};
    for (size_t i = 0; i < run->shares.items[index].count && !reader.failed; i++) {
        sp_asset *asset = run->shares.items[index].items[i];
        asset_ended(run, child, sp_deserialise(&reader), asset);
        if (asset->outcome.result != SP_DONE && !run->keep_going)
            break;
    }
    return run->keep_going || !run->failed;
}

static void print_summary(const batch_run *run, double seconds)
{
    sp_command *command = run->session->command;
    sp_arena *arena = &run->build->arena;
    size_t cached = 0;
    size_t count = run->pending.count;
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
    batch_run run = {.session = session,
                     .build = build,
                     .keep_going = sp_command_has(session->command, "--keep-going") ||
                                   sp_command_has(session->command, "--watch")};
    for (size_t i = 0; i < plan->assets.count; i++)
        if (!plan->assets.items[i].attempted)
            *SP_PUSH(&build->arena, run.pending) = &plan->assets.items[i];
    while (run.ended_count < run.pending.count && (run.keep_going || !run.failed)) {
        deal_shares(&run);
        sp_children children = {.count = run.shares.count,
                                .at_once = build->thread_count,
                                .body = build_in_child,
                                .ended = child_ended,
                                .context = &run};
        const char *reason = sp_os_run_children(&build->arena, &children);
        if (reason)
            return sp_fail(build, SP_BAD_INPUT, "no-process",
                           "cannot start a process (%s); check the system's limits", reason);
    }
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
