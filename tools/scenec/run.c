/* A lone asset is built in this process, where its progress can be seen. */
#include "tools/scenec/run.h"

#include "tools/common/base/output.h"
#include "tools/scenec/batch.h"
#include "tools/scenec/depfile.h"
#include "tools/scenec/live.h"
#include "tools/scenec/report.h"

#include <string.h>

static void build_here(const sp_run *run, sp_build *build, sp_asset *asset)
{
    sp_compiler compiler = {.listener = build->listener, .memory = build->arena.policy};
    sp_compilation compilation;
    sp_live_build(run->command, &compiler, &run->options, asset, &compilation, NULL);
    sp_compiler_close(&compiler);
    if (asset->outcome.result == SP_DONE) {
        sp_asset_print(run->command, &run->options, &build->arena, asset);
        sp_command_print_notes(run->command, &compilation.build);
    }
    sp_asset_keep(&build->arena, asset);
    sp_compilation_free(&compilation);
}

static void add_inputs(sp_build *build, const sp_input_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        sp_add_input(build, &files->items[i]);
}

/* So that a slip is found before the work. They are checked again once all inputs are known. */
static sp_result check_outputs(sp_command *command, sp_build *build, const sp_plan *plan)
{
    const char *report = sp_command_value(command, "--report");
    const char *depfile = sp_command_value(command, "--depfile");
    add_inputs(build, &command->build.inputs);
    if (!plan->is_batch && command->build.inputs.count > 0) /* a compile sees no response files */
        SP_TRY(sp_check_output(build, plan->assets.items[0].output, SP_TYPE_PACK));
    if (report)
        SP_TRY(sp_check_output(build, report, SP_TYPE_OTHER));
    if (depfile)
        SP_TRY(sp_check_output(build, depfile, SP_TYPE_DEPFILE));
    return SP_DONE;
}

static sp_result write_side_outputs(sp_command *command, sp_build *build, const sp_plan *plan,
                                    double seconds)
{
    const sp_asset *assets = plan->assets.items;
    size_t count = plan->assets.count;
    const char *report = sp_command_value(command, "--report");
    const char *depfile = sp_command_value(command, "--depfile");
    bool all_are_built = true;
    for (size_t i = 0; (report || depfile) && i < count; i++) {
        add_inputs(build, &assets[i].files);
        all_are_built &= assets[i].attempted && assets[i].outcome.result == SP_DONE;
    }
    if (report) {
        const char *text = sp_report_text(&build->arena, assets, count, seconds);
        SP_TRY(sp_write_output(build, report, SP_TYPE_OTHER,
                               (sp_bytes){(uint8_t *)text, strlen(text)}));
    }
    /* A build that failed did not get to all its files, and its old pack's rule still holds. */
    if (!depfile || !all_are_built || sp_command_has(command, "--shard"))
        return SP_DONE;
    return sp_depfile_write(build, depfile, assets, count, &command->build.inputs);
}

static bool was_cancelled(const sp_plan *plan)
{
    for (size_t i = 0; i < plan->assets.count; i++)
        if (plan->assets.items[i].outcome.result == SP_CANCELLED)
            return true;
    return false;
}

static sp_result worse(sp_result a, sp_result b)
{
    return a > b ? a : b;
}

sp_result sp_run_plan(const sp_run *run, sp_build *build, sp_plan *plan)
{
    double started = sp_os_seconds();
    SP_TRY(check_outputs(run->command, build, plan));
    if (plan->is_batch)
        SP_TRY(sp_batch_build(run->command, &run->options, build, plan));
    else
        build_here(run, build, &plan->assets.items[0]);
    if (was_cancelled(plan))
        return SP_CANCELLED;
    if (run->cache_size > 0)
        sp_cache_trim(&(sp_cache){.folder = run->options.request.cache_folder}, &build->scratch,
                      run->cache_size);

    sp_result worst = write_side_outputs(run->command, build, plan, sp_os_seconds() - started);
    for (size_t i = 0; i < plan->assets.count; i++)
        worst = worse(worst, plan->assets.items[i].outcome.result);
    return worse(worst, sp_command_check_warnings(run->command, build)); /* the plan's own */
}
