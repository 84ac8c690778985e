/* The real build starts at once, and is the ordinary one, so its pack is that of a clean build.
 * Everything else happens in its progress callback. That looks for edits, and when the build turns
 * out to be slow it compiles a preview: the same request with its costly settings capped, written
 * to the same path. So a quick or cached build makes no previews, and a slow one loses no work to
 * them. The clock decides only which previews appear, never what is in a pack. */
#include "tools/scenec/live.h"

#include "tools/common/base/text.h"

#define POLL_SECONDS 0.2

/* A build that ends sooner than this needs no preview. With a cache, most of one may be replayed,
 * and a rough pack should not flash up in place of a good one for a moment. */
#define PATIENCE_SECONDS 0.25
#define CACHED_PATIENCE_SECONDS 0.75

/* A task's rate means little before this. */
#define ESTIMATE_SECONDS 0.5

#define REFLECTION_SIZE 128u

/* The most that a preview may spend. */
typedef struct preview_level {
    const char *name;
    uint32_t texel_budget, samples, bounces, probe_budget, texture_size;
    bool shines; /* with reflections and shadow masks */
    /* It is made if the task at hand has this many times as long to go as the last preview took. */
    double worth;
} preview_level;

static const preview_level levels[] = {{"rough", 200000, 4, 2, 256, 512, false, 0},
                                       {"draft", 1200000, 16, 4, 2048, 1024, true, 10}};

typedef struct live_run {
    sp_command *command;
    const sp_run_options *options;
    const sp_asset *asset;
    const sp_compilation *compilation;
    sp_listener listener; /* the caller's */
    const sp_memory_policy *memory;
    sp_arena arena;
    SP_LIST(sp_file_facts) seen; /* of the build's inputs, when each was last found unchanged */
    double started, last_poll;
    bool is_stale;
    size_t next_level;
    double preview_seconds; /* of the last one */
    struct {
        size_t total, first_done, last_done;
        double started;
    } task;
} live_run;

/* ---- Edits ---- */

static bool has_same_stamp(sp_file_facts a, sp_file_facts b)
{
    return a.kind == b.kind && a.size == b.size && a.changed == b.changed && a.number == b.number;
}

/* Contents decide, so saving a file as it was costs no bake. A file is read again only when it is
 * first seen, and when its size or time differs. */
static bool has_edited_input(live_run *run)
{
    const sp_input_files *inputs = &run->compilation->build.inputs;
    for (size_t i = 0; i < inputs->count; i++) {
        sp_file_facts facts = sp_os_file_facts(inputs->items[i].path);
        if (i < run->seen.count && has_same_stamp(run->seen.items[i], facts))
            continue;
        if (!sp_input_is_unchanged(&run->arena, &inputs->items[i]))
            return true;
        *(i < run->seen.count ? &run->seen.items[i] : SP_PUSH(&run->arena, run->seen)) = facts;
    }
    return false;
}

static bool is_stale(live_run *run)
{
    if (!run->is_stale && sp_os_seconds() - run->last_poll >= POLL_SECONDS) {
        run->is_stale = has_edited_input(run);
        run->last_poll = sp_os_seconds();
    }
    return run->is_stale;
}

/* ---- Previews ---- */

static void cap(sp_arena *arena, sp_names *assignments, const char *key, uint32_t value,
                uint32_t limit)
{
    if (value > limit)
        *SP_PUSH(arena, *assignments) = sp_arena_format(arena, "%s=%u", key, limit);
}

static sp_names preview_assignments(sp_arena *arena, const sp_names *own,
                                    const sp_settings *settings, const preview_level *level)
{
    /* Without a PVS every triangle is visible, so that budget could only fail. */
    static const char *const always[] = {"lod.enabled=false",
                                         "vis.enabled=false",
                                         "budgets.visible_triangles=1e15",
                                         "trees.spatial_splits=false",
                                         "light.texels_per_metre=auto",
                                         "light.probe_spacing=auto"};
    sp_names all = {0};
    for (size_t i = 0; i < own->count; i++)
        *SP_PUSH(arena, all) = own->items[i];
    for (size_t i = 0; i < SP_LENGTH(always); i++)
        *SP_PUSH(arena, all) = always[i];
    const sp_light_settings *light = &settings->light;
    cap(arena, &all, "light.texel_budget", light->texel_budget, level->texel_budget);
    cap(arena, &all, "light.samples", light->samples, level->samples);
    cap(arena, &all, "light.bounces", light->bounces, level->bounces);
    cap(arena, &all, "light.probe_budget", light->probe_budget, level->probe_budget);
    if (!level->shines) {
        *SP_PUSH(arena, all) = "light.shadow_masks=false";
        *SP_PUSH(arena, all) = "reflections.enabled=false";
    }
    cap(arena, &all, "reflections.max_size", settings->reflections.max_size, REFLECTION_SIZE);
    cap(arena, &all, "textures.max_size", settings->textures.max_size, level->texture_size);
    return all;
}

static bool on_preview_progress(void *context, const char *task, size_t done, size_t total)
{
    (void)task;
    (void)done;
    (void)total;
    return !is_stale(context);
}

/* Its messages are dropped: the real build gives those that hold for the real pack. */
static void make_preview(live_run *run, const preview_level *level)
{
    sp_run_options options = {.request = run->options->request};
    options.request.overrides.assignments = preview_assignments(
        &run->arena, &options.request.overrides.assignments, &run->compilation->settings, level);
    sp_compiler compiler = {.listener = {.progress = on_preview_progress, .context = run},
                            .memory = run->memory};
    sp_asset asset = {.input = run->asset->input, .output = run->asset->output};
    sp_compilation compilation;
    sp_asset_build(&compiler, &options, &asset, &compilation, NULL);
    sp_compiler_close(&compiler);
    sp_compilation_free(&compilation);

    run->preview_seconds = asset.outcome.seconds;
    if (asset.outcome.result != SP_DONE)
        run->next_level = SP_LENGTH(levels);
    else if (run->command)
        sp_command_print(run->command, "%s: a %s preview after %s; refining", asset.output,
                         level->name,
                         sp_text_duration(&run->arena, sp_os_seconds() - run->started));
}

/* 0 until the task has run for long enough to tell. */
static double seconds_left_of_task(live_run *run, size_t done, size_t total)
{
    double now = sp_os_seconds();
    if (total != run->task.total || done < run->task.last_done) {
        run->task.total = total;
        run->task.first_done = done;
        run->task.started = now;
    }
    run->task.last_done = done;
    double spent = now - run->task.started;
    if (spent < ESTIMATE_SECONDS || done <= run->task.first_done)
        return 0;
    return spent * (double)(total - done) / (double)(done - run->task.first_done);
}

/* Whether a preview would be any quicker than the real build. */
static bool leaves_out_work(const sp_settings *settings, size_t level)
{
    if (settings->world.tile > 0) /* it would redo every tile, where the real build does a few */
        return false;
    const sp_light_settings *light = &settings->light;
    if (level == 0)
        return light->enabled || settings->lod.enabled || settings->vis.enabled;
    return light->enabled;
}

static bool is_preview_due(const live_run *run, double seconds_left)
{
    double patience =
        run->options->request.cache_folder ? CACHED_PATIENCE_SECONDS : PATIENCE_SECONDS;
    return run->next_level < SP_LENGTH(levels) && sp_os_seconds() - run->started >= patience &&
           seconds_left >= levels[run->next_level].worth * run->preview_seconds &&
           leaves_out_work(&run->compilation->settings, run->next_level);
}

/* ---- The build ---- */

static void on_message(void *context, const sp_message *message)
{
    const sp_listener *listener = &((const live_run *)context)->listener;
    if (listener->message)
        listener->message(listener->context, message);
}

static bool on_progress(void *context, const char *task, size_t done, size_t total)
{
    live_run *run = context;
    if (!is_stale(run) && is_preview_due(run, seconds_left_of_task(run, done, total))) {
        make_preview(run, &levels[run->next_level++]);
        run->task.total = 0; /* its rate must be measured again */
    }
    const sp_listener *listener = &run->listener;
    return !run->is_stale &&
           (!listener->progress || listener->progress(listener->context, task, done, total));
}

void sp_live_build(sp_command *command, sp_compiler *compiler, const sp_run_options *options,
                   sp_asset *asset, sp_compilation *compilation, sp_output *uncommitted)
{
    if (!options->is_live) {
        sp_asset_build(compiler, options, asset, compilation, uncommitted);
        return;
    }
    double now = sp_os_seconds();
    sp_memory_policy memory = {.exhausted = compiler->memory->exhausted,
                               .context = compiler->memory->context};
    live_run run = {command,
                    options,
                    asset,
                    compilation,
                    compiler->listener,
                    compiler->memory,
                    .arena.policy = &memory,
                    .started = now,
                    .last_poll = now};
    if (sp_os_file_facts(asset->output).kind == SP_FILE_OTHER) /* a pipe takes one pack */
        run.next_level = SP_LENGTH(levels);
    compiler->listener = (sp_listener){on_message, on_progress, &run};
    sp_asset_build(compiler, options, asset, compilation, uncommitted);
    compiler->listener = compilation->build.listener = run.listener;
    sp_arena_free(&run.arena);
}
