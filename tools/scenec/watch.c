/* Polls sizes and times, which works on shared folders too, where notifications do not.
 *
 * Each asset has a stamp of the files that its last build read or looked for. A round starts once
 * the stamps, or the models in a folder, have changed and then held still for one poll, because
 * exporters write several files in turn. It builds only the assets whose stamps differ. An edit
 * during a build cancels it, which live.c sees to. */
#include "tools/scenec/watch.h"

#include <string.h>

enum { POLL_MILLISECONDS = 250 };

typedef struct watch_round {
    sp_build build;
    sp_plan plan;
    uint64_t *stamps; /* of each asset, as it was built */
} watch_round;

/* A file written since `built` may have been read before the write, so it spoils the stamp. */
static uint64_t stamp(sp_arena *scratch, const sp_asset *asset, int64_t built)
{
    sp_key key = {0};
    for (size_t i = 0; i < asset->files.count; i++) {
        sp_file_facts facts = sp_os_file_facts(asset->files.items[i].path);
        if (facts.kind == SP_FILE_FOLDER) {
            sp_key_add_number(&key, sp_input_look_at(scratch, asset->files.items[i].path).hash.low);
            continue;
        }
        if (facts.changed >= built && facts.changed <= sp_os_date())
            return 0;
        uint64_t numbers[] = {facts.size, (uint64_t)facts.changed, facts.number};
        sp_key_add(&key, numbers, sizeof numbers);
    }
    return key.low;
}

/* A file that was moved into place during the build has kept its old time. */
static bool was_overtaken(sp_arena *scratch, const sp_asset *asset)
{
    for (size_t i = 0; i < asset->files.count; i++)
        if (asset->files.items[i].state != SP_INPUT_FOLDER &&
            !sp_input_is_unchanged(scratch, &asset->files.items[i]))
            return true;
    return false;
}

static sp_result make_plan(sp_command *command, sp_build *build, sp_plan *plan)
{
    return sp_plan_make(build, &command->operands, sp_command_value(command, "--output"), plan);
}

static uint64_t signature(const sp_plan *plan, const uint64_t *stamps, size_t stamp_count)
{
    sp_key key = {0};
    for (size_t i = 0; i < plan->assets.count; i++)
        sp_key_add_text(&key, plan->assets.items[i].input);
    sp_key_add(&key, stamps, stamp_count * sizeof *stamps);
    return key.low;
}

static uint64_t present_signature(sp_command *command, const watch_round *last)
{
    sp_build silent = {.arena.policy = last->build.arena.policy, .file = ""};
    sp_plan plan;
    make_plan(command, &silent, &plan); /* its errors are for the next round to report */
    size_t count = last->plan.assets.count;
    uint64_t *stamps = SP_NEW(&silent.arena, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        stamps[i] = stamp(&silent.arena, &last->plan.assets.items[i], INT64_MAX);
    uint64_t result = signature(&plan, stamps, count);
    sp_build_free(&silent);
    return result;
}

static void wait_for_change(sp_command *command, const watch_round *last)
{
    uint64_t built = signature(&last->plan, last->stamps, last->plan.assets.count);
    for (uint64_t before = built;;) {
        sp_os_sleep(POLL_MILLISECONDS);
        uint64_t now = present_signature(command, last);
        if (now != built && now == before)
            return;
        before = now;
    }
}

/* Gives the asset's stamp if its last build still holds, and otherwise 0. */
static uint64_t carry_over(const watch_round *last, sp_arena *arena, sp_asset *asset)
{
    for (size_t i = 0; i < last->plan.assets.count; i++) {
        const sp_asset *old = &last->plan.assets.items[i];
        if (!old->attempted || strcmp(old->input, asset->input) != 0 ||
            stamp(arena, old, INT64_MAX) != last->stamps[i])
            continue;
        *asset =
            (sp_asset){asset->input, asset->output, true, old->outcome, old->files, old->report};
        sp_asset_keep(arena, asset);
        return last->stamps[i];
    }
    return 0;
}

sp_result sp_watch(const sp_run *run)
{
    sp_command *command = run->command;
    sp_run live = *run;
    live.options.is_live = true;
    for (watch_round last = {0};;) {
        int64_t started = sp_os_date();
        watch_round next = {.build = sp_command_new_build(command, command->program->name)};
        sp_result result = make_plan(command, &next.build, &next.plan);
        if (result == SP_BAD_USAGE && !last.stamps) {
            sp_build_free(&next.build);
            return result;
        }
        sp_asset *assets = next.plan.assets.items;
        next.stamps = SP_NEW(&next.build.arena, uint64_t, next.plan.assets.count);
        for (size_t i = 0; next.plan.is_batch && i < next.plan.assets.count; i++)
            next.stamps[i] = carry_over(&last, &next.build.arena, &assets[i]);
        sp_build_free(&last.build);
        if (result == SP_DONE)
            result = sp_run_plan(&live, &next.build, &next.plan);

        for (size_t i = 0; i < next.plan.assets.count; i++) {
            if (next.stamps[i] != 0 || assets[i].outcome.result == SP_CANCELLED)
                continue;
            uint64_t fresh = stamp(&next.build.scratch, &assets[i], started);
            next.stamps[i] = was_overtaken(&next.build.scratch, &assets[i]) ? 0 : fresh;
        }
        last = next;
        sp_command_print(command, result == SP_CANCELLED ? "a file has changed; starting again"
                                                         : "watching for changes; Ctrl-C stops");
        wait_for_change(command, &last);
    }
}
