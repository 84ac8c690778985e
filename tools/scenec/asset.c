/* Builds one asset. Every check comes before the write, so a pack that exists has passed them. */
#include "tools/scenec/asset.h"

#include "tools/common/base/output.h"
#include "tools/common/base/path.h"
#include "tools/common/base/text.h"
#include "tools/common/model/tile_folder.h"
#include "tools/scenec/pipeline/budget.h"
#include "tools/scenec/pipeline/tiles/world.h"
#include "tools/scenec/report.h"

/* So that a mistyped path is found before an hour's bake, and not after it. */
static sp_result check_writable(void *context, sp_build *build, const sp_settings *settings)
{
    const char *path = ((const sp_asset *)context)->output;
    bool bakes = settings->light.enabled || settings->vis.enabled;
    if (!bakes || sp_os_file_facts(path).kind == SP_FILE_OTHER) /* a pipe's reader would end */
        return SP_DONE;
    sp_output output;
    SP_TRY(sp_open_output(build, path, SP_TYPE_PACK, &output));
    sp_os_output_discard(&output);
    return SP_DONE;
}

static sp_result write_world(const sp_compilation *compilation, sp_asset *asset)
{
    asset->outcome.size = sp_model_size(&compilation->model) + sp_tiling_size(compilation->tiling);
    asset->outcome.triangle_count = sp_tiling_triangle_count(compilation->tiling);
    return sp_tiling_write(compilation->tiling, &compilation->model, asset->output);
}

static sp_result write_pack(sp_compilation *compilation, sp_asset *asset, sp_output *uncommitted)
{
    sp_build *build = &compilation->build;
    const sp_model *model = &compilation->model;
    asset->outcome.size = sp_model_size(model);
    asset->outcome.triangle_count = sp_drawn_triangle_count(model);
    /* Whoever reads a pipe is waiting for its end. */
    if (uncommitted && sp_os_file_facts(asset->output).kind != SP_FILE_OTHER)
        return sp_model_write_uncommitted(build, model, asset->output, uncommitted);
    SP_TRY(sp_model_write(build, model, asset->output));
    sp_clear_stale_tiles(build, model, asset->output); /* it may have been an index */
    return SP_DONE;
}

static bool warned_of_missing_file(const sp_build *build)
{
    for (size_t i = 0; i < build->messages.count; i++)
        if (sp_text_starts_with(build->messages.items[i].code, "missing-"))
            return true;
    return false;
}

void sp_asset_build(sp_compiler *compiler, const sp_run_options *options, sp_asset *asset,
                    sp_compilation *compilation, sp_output *uncommitted)
{
    double started = sp_os_seconds();
    sp_build *build = &compilation->build;
    sp_request request = options->request;
    request.input = asset->input;
    compiler->before_stages = request.shard_count == 0 ? check_writable : NULL;
    compiler->context = asset;
    sp_arena arena = {.policy = (sp_memory_policy *)compiler->memory};
    compiler->spill_folder =
        request.shard_count == 0 ? sp_path_folder(&arena, asset->output) : NULL;
    asset->outcome = (sp_outcome){.result = sp_compile(compiler, &request, compilation)};
    sp_arena_free(&arena);
    sp_record_input(build, asset->input);
    if (asset->outcome.result == SP_DONE && request.shard_count == 0)
        asset->outcome.result = compilation->tiling ? write_world(compilation, asset)
                                                    : write_pack(compilation, asset, uncommitted);
    asset->outcome.cached = compilation->cached;
    asset->outcome.lacks_files = warned_of_missing_file(build);
    asset->outcome.seconds = sp_os_seconds() - started;
    asset->attempted = true;
    asset->files = build->inputs;
    if (options->wants_report)
        asset->report = sp_report_asset(build, asset, compilation);
}

void sp_asset_keep(sp_arena *arena, sp_asset *asset)
{
    sp_input_files files = {0};
    for (size_t i = 0; i < asset->files.count; i++) {
        sp_input_file file = asset->files.items[i];
        file.path = sp_arena_format(arena, "%s", file.path);
        *SP_PUSH(arena, files) = file;
    }
    asset->files = files;
    asset->report = asset->report ? sp_arena_format(arena, "%s", asset->report) : NULL;
}

void sp_asset_print(sp_command *command, const sp_run_options *options, sp_arena *arena,
                    const sp_asset *asset)
{
    const sp_outcome *outcome = &asset->outcome;
    const char *time = sp_text_duration(arena, outcome->seconds);
    if (options->request.shard_count > 0)
        sp_command_print(command, "%s: shard %u/%u is in the cache after %s", asset->input,
                         options->request.shard + 1, options->request.shard_count, time);
    else
        sp_command_print(command, "%s: %s%s, %s %s", asset->output,
                         outcome->triangle_count == 0
                             ? ""
                             : sp_arena_format(arena, "%s triangles, ",
                                               sp_text_count(arena, outcome->triangle_count)),
                         sp_text_size(arena, outcome->size),
                         outcome->cached ? "from the cache in" : "in", time);
}
