/* A lone asset is built in this process, where its progress can be seen. */
#include "tools/scenec/run.h"

#include "tools/scenec/batch.h"
#include "tools/scenec/report.h"

static void build_here(const sp_run *run, sp_build *build, sp_asset *asset)
{
    sp_compiler compiler = {.listener = build->listener, .memory = build->arena.policy};
    sp_compilation compilation;
    sp_asset_build(&compiler, &run->options, asset, &compilation, NULL);
    sp_compiler_close(&compiler);
    if (asset->outcome.result == SP_DONE) {
        sp_asset_print(run->command, &run->options, &build->arena, asset);
        sp_command_print_notes(run->command, &compilation.build);
    }
    sp_asset_keep(&build->arena, asset);
    sp_compilation_free(&compilation);
}

sp_result sp_run_plan(const sp_run *run, sp_build *build, sp_plan *plan)
{
    double started = sp_os_seconds();
    if (plan->is_batch)
        SP_TRY(sp_batch_build(run->command, &run->options, build, plan));
    else
        build_here(run, build, &plan->assets.items[0]);
    if (run->cache_size > 0)
        sp_cache_trim(&(sp_cache){.folder = run->options.request.cache_folder}, &build->scratch,
                      run->cache_size);

    sp_result worst = sp_report_write(run->command, build, plan->assets.items, plan->assets.count,
                                      sp_os_seconds() - started);
    for (size_t i = 0; i < plan->assets.count; i++)
        if (plan->assets.items[i].outcome.result > worst)
            worst = plan->assets.items[i].outcome.result;
    return worst;
}
