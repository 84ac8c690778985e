/* Takes a request through its settings, the cache of whole builds, import and the stages. */
#include "tools/scenec/pipeline/compile.h"

#include "tools/common/base/output.h"
#include "tools/common/base/path.h"
#include "tools/common/base/unwind.h"
#include "tools/common/stage/stage_cache.h"
#include "tools/scenec/import/import.h"
#include "tools/scenec/pipeline/budget.h"
#include "tools/scenec/pipeline/tiles/world.h"

typedef struct compile_run {
    sp_compiler *compiler;
    const sp_request *request;
    sp_compilation *out;
    sp_cache folder;
    sp_stage_cache cache;
    sp_result result;
} compile_run;

/* ---- Settings and keys ---- */

sp_result sp_request_settings(sp_build *build, const sp_request *request, sp_settings *settings)
{
    sp_arena *arena = &build->arena;
    const char *input = request->input;
    const char *scene_file = input && sp_is_scene_file(input) ? input : NULL;
    sp_settings_defaults(arena, settings);
    SP_TRY(sp_settings_resolve(build, &request->overrides, scene_file, settings));
    if (!input)
        return SP_DONE;
    for (size_t i = 0; i < request->input_folders.count; i++)
        *SP_PUSH(arena, settings->import.allowed_folders) = request->input_folders.items[i];
    if (scene_file) {
        const char *folder = sp_path_folder(arena, scene_file);
        *SP_PUSH(arena, settings->import.allowed_folders) = *folder ? folder : ".";
    } else {
        *SP_PUSH(arena, settings->inputs) =
            (sp_input_settings){.path = input, .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    }
    return sp_settings_check(build, settings);
}

static void add_names(sp_key *key, const sp_names *names)
{
    sp_key_add_number(key, names->count);
    for (size_t i = 0; i < names->count; i++)
        sp_key_add_text(key, names->items[i]);
}

/* What was asked for. What the files hold is checked apart; see sp_cache_replay_build. */
static sp_key request_key(const sp_request *request)
{
    sp_key key = request->tool;
    sp_key_add_text(&key, request->input);
    sp_key_add_text(&key, request->overrides.preset);
    add_names(&key, &request->overrides.files);
    add_names(&key, &request->overrides.assignments);
    add_names(&key, &request->input_folders);
    return key;
}

/* ---- The stages ---- */

static void add_timing(sp_compilation *out, const char *name, double started, bool cached)
{
    *SP_PUSH(&out->build.arena, out->timings) =
        (sp_timing){name, sp_os_seconds() - started, cached};
}

static sp_result import_inputs(sp_compiler *compiler, sp_compilation *out)
{
    const sp_settings *settings = &out->settings;
    double started = sp_os_seconds();
    for (size_t i = 0; i < settings->inputs.count; i++) {
        sp_progress(&out->build, "import", i, settings->inputs.count);
        SP_TRY(sp_import(&out->build, &compiler->importer, &settings->inputs.items[i],
                         &settings->import, &out->source));
    }
    add_timing(out, "import", started, false);
    return SP_DONE;
}

/* What no sharded stage reads, the first shard makes for all. */
static bool every_shard_needs(const sp_stage *stage)
{
    bool is_needed = stage->is_sharded || !stage->reads;
    for (size_t i = 0; !is_needed && sp_stages[i]; i++)
        is_needed =
            sp_stages[i]->is_sharded && (sp_stage_families_read(sp_stages[i]) & stage->writes);
    return is_needed;
}

static sp_result run_stages(compile_run *run)
{
    sp_compilation *out = run->out;
    sp_stage_call call = {&out->build,  &out->settings, &out->source,
                          &out->welded, &out->model,    NULL};
    for (size_t i = 0; sp_stages[i]; i++) {
        if (!sp_stage_is_enabled(sp_stages[i], &out->settings) ||
            (run->request->shard > 0 && !every_shard_needs(sp_stages[i])))
            continue;
        double started = sp_os_seconds();
        bool cached;
        SP_TRY(sp_stage_run(sp_stages[i], call, &run->cache, &cached));
        add_timing(out, sp_stages[i]->name, started, cached);
    }
    return SP_DONE;
}

static sp_result make_model(compile_run *run)
{
    const sp_request *request = run->request;
    sp_compilation *out = run->out;
    sp_build *build = &out->build;
    sp_cache *cache = run->cache.cache;
    sp_snapshot before = sp_snapshot_take(build, &out->model);
    SP_TRY(sp_request_settings(build, request, &out->settings));
    if (request->only_import)
        return import_inputs(run->compiler, out);
    if (out->settings.world.tile > 0)
        return sp_tiling_compile(run->compiler, request, &run->cache, out);

    out->cached = cache && sp_cache_replay_build(build, cache, request_key(request), &out->model);
    if (out->cached)
        return SP_DONE;
    SP_TRY(import_inputs(run->compiler, out));
    if (run->compiler->before_stages)
        SP_TRY(run->compiler->before_stages(run->compiler->context, build, &out->settings));
    SP_TRY(run_stages(run));
    if (request->shard_count == 0)
        sp_tiling_suggest(build, &out->settings, &out->model);
    if (cache && request->shard_count == 0)
        sp_cache_store_build(build, cache, request_key(request), &before, &out->model);
    return SP_DONE;
}

static sp_result make_and_check(compile_run *run)
{
    const sp_request *request = run->request;
    sp_build *build = &run->out->build;
    SP_TRY(make_model(run));
    const char *trouble = run->folder.trouble;
    if (trouble && request->shard_count > 0)
        return sp_fail_output(build, request->cache_folder, trouble);
    if (trouble)
        sp_warn(build, "cache-unwritable",
                "cannot add to the cache in %s (%s), so the next build will repeat this work; "
                "check its permissions and free space",
                request->cache_folder, trouble);
    if (request->shard_count == 0 && !request->only_import && !run->out->tiling)
        SP_TRY(sp_budget_check(build, &run->out->settings.budgets, &run->out->model));
    return sp_check_warnings(build, request->werror);
}

static void attempt_compile(void *context)
{
    compile_run *run = context;
    run->result = make_and_check(run);
}

sp_result sp_compile(sp_compiler *compiler, const sp_request *request, sp_compilation *compilation)
{
    *compilation = (sp_compilation){.memory.tracks_blocks = true};
    if (compiler->memory) {
        compilation->memory.exhausted = compiler->memory->exhausted;
        compilation->memory.context = compiler->memory->context;
    }
    sp_build *build = &compilation->build;
    *build = (sp_build){.arena.policy = &compilation->memory,
                        .scratch.policy = &compilation->memory,
                        .thread_count = request->thread_count,
                        .force = request->force,
                        .file = request->input,
                        .listener = compiler->listener};
    compile_run run = {compiler, request, compilation, .folder.folder = request->cache_folder};
    run.cache = (sp_stage_cache){request->cache_folder ? &run.folder : NULL, request->tool,
                                 request->shard, request->shard_count};
    sp_unwinding unwinding = sp_attempt(attempt_compile, &run);
    if (unwinding.cause == SP_UNWIND_NONE)
        return run.result;

    sp_os_worker_stop(&compiler->importer, true); /* it may be in the middle of a model */
    sp_arena_free(&build->scratch);
    build->file = request->input;
    compilation->model = (sp_model){0};
    return unwinding.cause == SP_UNWIND_CANCELLED
               ? SP_CANCELLED
               : sp_fail(build, SP_BAD_INPUT, "out-of-memory", SP_OUT_OF_MEMORY_MESSAGE,
                         unwinding.size);
}

void sp_compilation_free(sp_compilation *compilation)
{
    sp_tiling_free(compilation->tiling);
    sp_memory_release(&compilation->memory);
}

void sp_compiler_close(sp_compiler *compiler)
{
    sp_os_worker_stop(&compiler->importer, false);
}
