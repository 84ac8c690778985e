/* Both ends of the importer's channel: one request and one reply for each model.
 *
 * A worker serves many models, but is replaced after any that fails, since a parser that gave up
 * may have leaked or damaged its heap. */
#include "tools/scenec/import/worker.h"

#include "tools/common/base/library_memory.h"
#include "tools/scenec/import/import.h"
#include "tools/scenec/import/importer.h"
#include "tools/scenec/import/protocol.h"

#include <stdlib.h>

enum { EXIT_OUT_OF_MEMORY = 70, POLL_MILLISECONDS = 100 };

/* ---- The worker ---- */

static void serve_one_model(sp_process parent, sp_build *build, sp_bytes packet)
{
    sp_import_request request;
    if (!sp_import_request_read(packet, &request))
        _Exit(SP_BUG);
    build->file = request.path;
    sp_importer importer = {.build = build,
                            .path = request.path,
                            .settings = &request.settings,
                            .resized = request.resized};
    sp_os_limit_memory(request.settings.memory_limit);
    sp_import_reply reply = {.result = sp_read_model(&importer)};
    reply.messages = build->messages.items;
    reply.message_count = build->messages.count;
    reply.inputs = build->inputs;
    if (reply.result == SP_DONE)
        reply.scene = importer.scene;
    sp_os_send(parent, sp_import_reply_write(&build->arena, &reply));
    sp_os_limit_memory(0);
}

static void give_up(void *context, size_t size)
{
    (void)context;
    (void)size;
    _Exit(EXIT_OUT_OF_MEMORY);
}

void sp_import_serve(void)
{
    sp_process parent = sp_os_become_worker();
    sp_memory_policy policy = {.exhausted = give_up};
    sp_library_memory_guard(&policy);
    for (;;) {
        sp_build build = {.arena.policy = &policy, .scratch.policy = &policy};
        sp_bytes packet;
        if (!sp_os_receive(parent, &build.arena, &packet))
            _Exit(SP_DONE);
        serve_one_model(parent, &build, packet);
        sp_build_free(&build);
    }
}

/* ---- The compiler's end ---- */

typedef enum exchange_end { REPLIED, DIED, TIMED_OUT } exchange_end;

static exchange_end exchange(sp_build *build, sp_process worker, sp_import_request request,
                             sp_import_reply *reply)
{
    uint32_t seconds = request.settings.time_limit;
    double deadline = sp_os_seconds() + seconds;
    if (!sp_os_send(worker, sp_import_request_write(&build->arena, &request)))
        return DIED;
    while (sp_os_worker_wait(&build->scratch, &worker, 1, POLL_MILLISECONDS) != 0) {
        if (seconds > 0 && sp_os_seconds() >= deadline)
            return TIMED_OUT;
        sp_progress(build, "import", 0, 1); /* a chance to cancel */
    }
    sp_bytes packet;
    return sp_os_receive(worker, &build->arena, &packet) && sp_import_reply_read(packet, reply)
               ? REPLIED
               : DIED;
}

static sp_result fail_for_death(sp_build *build, const sp_import_settings *settings,
                                sp_process_end death)
{
    if (!death.by_signal && death.code == EXIT_OUT_OF_MEMORY)
        return sp_fail(build, SP_BAD_INPUT, "import-memory", SP_IMPORT_MEMORY_MESSAGE,
                       settings->memory_limit);
    return sp_fail(build, SP_BAD_INPUT, "import-crash",
                   "the importer crashed on it (%s %d), so it is probably damaged; export it "
                   "again, as glTF if you can",
                   death.by_signal ? "signal" : "status", death.code);
}

/* Succeeds without a reply if the model should be given to a fresh worker. */
static sp_result ask(sp_build *build, sp_process *worker, const sp_import_request *request,
                     sp_import_reply *reply, bool *has_replied)
{
    bool is_fresh = worker->id == 0;
    const char *reason = is_fresh ? sp_os_worker_start(SP_IMPORT_ROLE, true, worker) : NULL;
    if (reason)
        return sp_fail(build, SP_BAD_INPUT, "no-process",
                       "cannot start a process to read it: %s; try a lower -j", reason);
    exchange_end end = exchange(build, *worker, *request, reply);
    *has_replied = end == REPLIED;
    if (end == REPLIED)
        return SP_DONE;
    sp_process_end death = sp_os_worker_stop(worker, end == TIMED_OUT);
    if (end == TIMED_OUT)
        return sp_fail(build, SP_BAD_INPUT, "import-time",
                       "reading it took more than %u s; if the file is sound, raise "
                       "import.time_limit",
                       request->settings.time_limit);
    /* An earlier model may be to blame, so only a fresh worker's death counts against this one. */
    return is_fresh ? fail_for_death(build, &request->settings, death) : SP_DONE;
}

sp_result sp_import_in_worker(sp_build *build, sp_process *worker, const sp_input_settings *input,
                              const sp_import_settings *settings, sp_source *scene)
{
    sp_import_request request = {.path = input->path, .settings = *settings};
    for (int axis = 0; axis < 3; axis++)
        request.resized |= input->scale[axis] != 1;
    sp_import_reply reply = {0};
    for (bool has_replied = false; !has_replied;)
        SP_TRY(ask(build, worker, &request, &reply, &has_replied));

    for (size_t i = 0; i < reply.message_count; i++)
        sp_say(build, &reply.messages[i]);
    for (size_t i = 0; i < reply.inputs.count; i++)
        sp_add_input(build, &reply.inputs.items[i]);
    if (reply.result != SP_DONE)
        sp_os_worker_stop(worker, false);
    *scene = reply.scene;
    return reply.result;
}
