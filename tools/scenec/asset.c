/* Builds one asset. Every check comes before the write, so a pack that exists has passed them. */
#include "tools/scenec/asset.h"

#include "tools/common/base/text.h"
#include "tools/common/cli/scene_file.h"
#include "tools/scenec/pipeline/budget.h"
#include "tools/scenec/pipeline/stage_cache.h"
#include "tools/scenec/report.h"

sp_result sp_asset_settings(sp_command *command, sp_build *build, const char *input,
                            sp_settings *settings)
{
    bool is_scene = input && sp_is_scene_file(input);
    sp_settings_defaults(&build->arena, settings);
    SP_TRY(sp_settings_resolve(build, command, is_scene ? input : NULL, settings));
    settings->light.enabled &= !sp_command_has(command, "--no-light");
    settings->lod.enabled &= !sp_command_has(command, "--no-lod");
    settings->vis.enabled &= !sp_command_has(command, "--no-vis");
    if (!input)
        return SP_DONE;
    if (!is_scene)
        *SP_PUSH(&build->arena, settings->inputs) =
            (sp_input_settings){.path = input, .rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}};
    return sp_settings_check(build, settings);
}

/* Everything that was asked for. What the files hold is checked apart; see memo.h. */
static sp_key request_key(const sp_session *session, const sp_asset *asset)
{
    static const char *const flags[] = {"--preset",   "--config", "--set",
                                        "--no-light", "--no-lod", "--no-vis"};
    sp_key key = session->tool;
    sp_key_add_text(&key, asset->input);
    for (size_t f = 0; f < SP_LENGTH(flags); f++) {
        sp_names values = sp_command_values(session->command, flags[f]);
        sp_key_add_number(&key, values.count);
        for (size_t i = 0; i < values.count; i++)
            sp_key_add_text(&key, values.items[i]);
    }
    return key;
}

/* So that a mistyped path is found before an hour's bake, and not after it. */
static sp_result check_writable(sp_build *build, const char *path)
{
    if (sp_os_file_facts(path).kind == SP_FILE_OTHER) /* closing a pipe would end its reader */
        return SP_DONE;
    sp_output output;
    const char *reason = sp_os_output_open(&build->arena, path, &output);
    if (reason)
        return sp_fail_output(build, path, reason);
    sp_os_output_discard(&output);
    return SP_DONE;
}

static sp_result make_model(const sp_session *session, sp_compile *compile, sp_asset *asset)
{
    sp_build *build = compile->build;
    sp_memo_mark mark = sp_memo_begin(build, &compile->model);
    SP_TRY(sp_asset_settings(session->command, build, asset->input, &compile->settings));
    if (session->shard_count == 0 &&
        (compile->settings.light.enabled || compile->settings.vis.enabled))
        SP_TRY(check_writable(build, asset->output));

    sp_key key = request_key(session, asset);
    asset->outcome.cached =
        session->cache && sp_memo_replay_build(build, session->cache, key, &compile->model);
    if (asset->outcome.cached)
        return SP_DONE;
    SP_TRY(sp_compile_import(compile));
    SP_TRY(sp_compile_stages(compile));
    if (session->cache && session->shard_count == 0)
        sp_memo_store_build(build, session->cache, key, &mark, &compile->model);
    return SP_DONE;
}

static sp_result make_pack(const sp_session *session, sp_compile *compile, sp_asset *asset)
{
    sp_build *build = compile->build;
    SP_TRY(make_model(session, compile, asset));
    const char *trouble = session->cache ? session->cache->trouble : NULL;
    if (session->shard_count > 0)
        return trouble ? sp_fail_output(build, session->cache->folder, trouble)
                       : sp_command_check_warnings(session->command, build);
    if (trouble)
        sp_warn(build, "cache-unwritable",
                "cannot add to the cache in %s (%s), so the next build will repeat this work; "
                "check its permissions and free space",
                session->cache->folder, trouble);

    asset->outcome.size = sp_model_size(&compile->model);
    asset->outcome.triangle_count = sp_drawn_triangle_count(&compile->model);
    SP_TRY(sp_budget_check(build, &compile->settings.budgets, &compile->model));
    SP_TRY(sp_command_check_warnings(session->command, build));
    return sp_model_write(build, &compile->model, asset->output);
}

void sp_asset_build(const sp_session *session, sp_build *build, sp_asset *asset)
{
    double started = sp_os_seconds();
    sp_compile compile = {.build = build,
                          .cache = session->cache,
                          .tool = session->tool,
                          .shard = session->shard,
                          .shard_count = session->shard_count};
    if (session->cache)
        session->cache->trouble = NULL;
    sp_record_input(build, asset->input);
    asset->outcome = (sp_outcome){0};
    asset->outcome.result = make_pack(session, &compile, asset);
    asset->outcome.seconds = sp_os_seconds() - started;
    asset->attempted = true;
    asset->files = (sp_names){build->files_read.items, build->files_read.count, 0};
    if (sp_command_has(session->command, "--report"))
        asset->report = sp_report_asset(build, asset, &compile);
}

void sp_asset_print(const sp_session *session, sp_arena *arena, const sp_asset *asset)
{
    const sp_outcome *outcome = &asset->outcome;
    const char *time = sp_text_duration(arena, outcome->seconds);
    if (session->shard_count > 0)
        sp_command_print(session->command, "%s: shard %u/%u is in the cache after %s", asset->input,
                         session->shard + 1, session->shard_count, time);
    else
        sp_command_print(session->command, "%s: %s%s, %s %s", asset->output,
                         outcome->triangle_count == 0
                             ? ""
                             : sp_arena_format(arena, "%s triangles, ",
                                               sp_text_count(arena, outcome->triangle_count)),
                         sp_text_size(arena, outcome->size),
                         outcome->cached ? "from the cache in" : "in", time);
}
