/* A request for an asset is its options as they lie in memory, then what their pointers lead to. An
 * empty request asks for a commit. */
#include "tools/scenec/batch_worker.h"

#include "tools/common/base/library_memory.h"
#include "tools/common/base/serialise.h"
#include "tools/scenec/live.h"

#include <stdlib.h>

/* ---- Requests ---- */

void sp_batch_send_asset(sp_process worker, sp_arena *scratch, const sp_run_options *options,
                         const sp_asset *asset, bool holds_pack)
{
    const sp_request *request = &options->request;
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_serialiser writer = {.arena = scratch};
    sp_serialise(&writer, options, sizeof *options);
    sp_serialise_text(&writer, request->overrides.origin);
    sp_serialise_text(&writer, request->overrides.preset);
    sp_serialise_names(&writer, &request->overrides.files);
    sp_serialise_names(&writer, &request->overrides.assignments);
    sp_serialise_names(&writer, &request->input_folders);
    sp_serialise_text(&writer, request->cache_folder);
    sp_serialise_text(&writer, asset->input);
    sp_serialise_text(&writer, asset->output);
    sp_serialise_number(&writer, holds_pack);
    sp_os_send(worker, sp_serialised_bytes(&writer)); /* a failure shows when the reply is due */
    sp_arena_rewind(scratch, mark);
}

/* Says whether the pack is to be held. */
static bool read_request(sp_bytes packet, sp_arena *arena, sp_run_options *options, sp_asset *asset)
{
    sp_request *request = &options->request;
    sp_deserialiser reader = {.rest = packet};
    sp_deserialise_into(&reader, options, sizeof *options);
    request->overrides.origin = sp_deserialise_text(&reader);
    request->overrides.preset = sp_deserialise_text(&reader);
    request->overrides.files = sp_deserialise_names(&reader, arena);
    request->overrides.assignments = sp_deserialise_names(&reader, arena);
    request->input_folders = sp_deserialise_names(&reader, arena);
    request->cache_folder = sp_deserialise_text(&reader);
    asset->input = sp_deserialise_text(&reader);
    asset->output = sp_deserialise_text(&reader);
    return sp_deserialise_number(&reader) != 0;
}

void sp_batch_send_commit(sp_process worker)
{
    sp_os_send(worker, (sp_bytes){0});
}

/* ---- Replies ---- */

static sp_bytes write_reply(sp_build *build, const sp_asset *asset, bool is_held)
{
    sp_serialiser writer = {.arena = &build->scratch};
    sp_serialise_number(&writer, is_held);
    sp_serialise(&writer, &asset->outcome, sizeof asset->outcome);
    sp_serialise_text(&writer, asset->report);
    sp_serialise_inputs(&writer, &asset->files);
    sp_serialise_messages(&writer, build->messages.items, build->messages.count);
    return sp_serialised_bytes(&writer);
}

bool sp_batch_reply_is_held(sp_bytes reply)
{
    return sp_deserialise_number(&(sp_deserialiser){.rest = reply}) != 0;
}

void sp_batch_read_asset(sp_bytes reply, sp_arena *arena, sp_build *messages, sp_asset *asset)
{
    sp_deserialiser reader = {.rest = reply};
    sp_deserialise_number(&reader);
    sp_deserialise_into(&reader, &asset->outcome, sizeof asset->outcome);
    asset->report = sp_deserialise_text(&reader);
    asset->files = sp_deserialise_inputs(&reader, arena);
    sp_deserialise_messages(&reader, messages);
}

/* ---- The worker ---- */

typedef struct batch_worker {
    sp_process parent;
    sp_compiler compiler;
    sp_arena arena; /* of the requests and the held packs' names, until a commit */
    sp_output held[SP_MAX_HELD_PACKS];
    size_t held_count;
} batch_worker;

static void build_asset(batch_worker *worker, sp_bytes packet)
{
    sp_run_options options;
    sp_asset asset = {0};
    sp_output pack = {0};
    sp_compilation compilation;
    bool holds_pack = read_request(packet, &worker->arena, &options, &asset);
    sp_live_build(NULL, &worker->compiler, &options, &asset, &compilation,
                  holds_pack ? &pack : NULL);
    bool is_held = pack.stream != NULL;
    if (is_held) {
        pack.path = sp_arena_format(&worker->arena, "%s", pack.path);
        pack.temporary = sp_arena_copy(&worker->arena, pack.temporary, pack.temporary_size, 1);
        worker->held[worker->held_count++] = pack;
    }
    sp_os_send(worker->parent, write_reply(&compilation.build, &asset, is_held));
    sp_compilation_free(&compilation);
}

static void commit_held_packs(batch_worker *worker)
{
    uint8_t succeeded[SP_MAX_HELD_PACKS];
    for (size_t i = 0; i < worker->held_count; i++)
        succeeded[i] = sp_os_output_commit(&worker->held[i]) == NULL;
    sp_os_send(worker->parent, (sp_bytes){succeeded, worker->held_count});
    worker->held_count = 0;
}

static void give_up(void *context, size_t size)
{
    (void)context;
    (void)size;
    _Exit(SP_BAD_INPUT);
}

void sp_batch_serve(void)
{
    sp_memory_policy policy = {.exhausted = give_up};
    sp_library_memory_guard(&policy);
    batch_worker worker = {
        .parent = sp_os_become_worker(), .compiler.memory = &policy, .arena.policy = &policy};
    for (sp_bytes packet; sp_os_receive(worker.parent, &worker.arena, &packet);) {
        if (packet.size > 0)
            build_asset(&worker, packet);
        else
            commit_held_packs(&worker);
        if (worker.held_count == 0)
            sp_arena_free(&worker.arena);
    }
    sp_compiler_close(&worker.compiler);
    _Exit(SP_DONE);
}
