/* scenec: compiles models and scene files into packs. */
#include "tools/common/cli/settings_flags.h"
#include "tools/common/settings/option_docs.h"
#include "tools/scenec/batch_worker.h"
#include "tools/scenec/import/import.h"
#include "tools/scenec/rules/rules.h"
#include "tools/scenec/watch.h"

#include <math.h>
#include <string.h>

enum { MAX_SHARDS = 1000000 };

static const sp_flag flags[] = {
    {"--output", 'o', "PATH",
     "the pack; a folder if it ends in / or there are several inputs; by default, this folder"},
    SP_FLAGS_SETTINGS,
    {"--no-light", 0, NULL, "bake no lightmaps or probes"},
    {"--no-lod", 0, NULL, "make no levels of detail"},
    {"--no-vis", 0, NULL, "bake no visibility"},
    SP_FLAG_JOBS,
    {"--keep-going", 'k', NULL, "build the other inputs when one fails"},
    {"--watch", 0, NULL, "build again whenever a file that was read changes"},
    {"--cache", 0, "DIR", "keep each stage's result in this folder, and reuse it"},
    {"--cache-size", 0, "MEGABYTES",
     "afterwards, drop the least recently used entries beyond this"},
    {"--shard", 0, "I/N", "do share I of N of the baking, into the cache, and write no pack"},
    {"--depfile", 0, "FILE", "list every file that was read, for Make and Ninja"},
    {"--report", 0, "FILE", "write timings, sizes and messages as JSON"},
    SP_FLAG_WERROR,
    SP_FLAG_FORCE,
    SP_FLAG_QUIET,
    {"--explain", 0, "NODE", "say which tag, property or rule set what on these nodes (a glob)"},
    {"--describe", 0, "schema|markdown", "print the scene file's JSON Schema, or its reference"},
};

static sp_result describe(sp_command *command)
{
    uint32_t markdown = 0;
    SP_TRY(sp_command_choice(command, "--describe", &markdown));
    fputs((markdown ? sp_settings_reference : sp_settings_schema)(&command->build.arena), stdout);
    return SP_DONE;
}

static sp_result print_explanation(sp_command *command, sp_compilation *compilation)
{
    const sp_settings *settings = &compilation->settings;
    const char *explanation;
    SP_TRY(sp_rules_explain(&compilation->build, settings->rules.items, settings->rules.count,
                            &compilation->source, sp_command_value(command, "--explain"),
                            &explanation));
    fputs(explanation, stdout);
    return SP_DONE;
}

static sp_result explain(sp_command *command)
{
    sp_request request = {.only_import = true};
    SP_TRY(sp_command_operand(command, "one model or scene file", &request.input));
    SP_TRY(sp_command_overrides(command, &request.overrides));
    sp_compiler compiler = {.listener = command->build.listener, .memory = &command->memory};
    sp_compilation compilation;
    sp_result result = sp_compile(&compiler, &request, &compilation);
    sp_compiler_close(&compiler);
    if (result == SP_DONE)
        result = print_explanation(command, &compilation);
    sp_compilation_free(&compilation);
    return result;
}

static sp_result read_shard(sp_command *command, sp_request *request)
{
    double share[2] = {0};
    SP_TRY(sp_command_numbers(command, "--shard", '/', 2, share));
    if (share[0] < 1 || share[0] > share[1] || share[1] > MAX_SHARDS ||
        share[0] != floor(share[0]) || share[1] != floor(share[1]))
        return sp_command_misuse(command, "--shard takes I/N with I from 1 to N, as in 3/8, not %s",
                                 sp_command_value(command, "--shard"));
    if (sp_command_has(command, "--watch"))
        return sp_command_misuse(command, "a shard writes no pack, so it cannot --watch");
    request->shard = (uint32_t)share[0] - 1;
    request->shard_count = (uint32_t)share[1];
    return SP_DONE;
}

static sp_result read_cache_flags(sp_command *command, sp_run *run)
{
    sp_request *request = &run->options.request;
    double megabytes = 0;
    SP_TRY(sp_command_number(command, "--cache-size", 0.001, 1e9, &megabytes));
    if (sp_command_has(command, "--shard"))
        SP_TRY(read_shard(command, request));
    request->cache_folder = sp_command_value(command, "--cache");
    if (!request->cache_folder && (megabytes > 0 || request->shard_count > 0))
        return sp_command_misuse(command, "%s needs a cache; add --cache DIR",
                                 megabytes > 0 ? "--cache-size" : "--shard");
    if (!request->cache_folder)
        return SP_DONE;
    /* A shard that trimmed the cache could drop another's work before it is used. */
    run->cache_size = request->shard_count > 0 ? 0 : (uint64_t)(megabytes * 1e6);
    request->tool = sp_compiler_key();
    return SP_DONE;
}

static sp_result read_run_flags(sp_command *command, sp_run *run)
{
    static const char *const shorthands[][2] = {{"--no-light", "light.enabled=false"},
                                                {"--no-lod", "lod.enabled=false"},
                                                {"--no-vis", "vis.enabled=false"}};
    sp_arena *arena = &command->build.arena;
    sp_request *request = &run->options.request;
    *run =
        (sp_run){.command = command, .options.wants_report = sp_command_has(command, "--report")};
    request->thread_count = command->build.thread_count;
    request->force = command->build.force;
    request->werror = command->werror;
    SP_TRY(sp_command_overrides(command, &request->overrides));
    for (size_t i = 0; i < SP_LENGTH(shorthands); i++)
        if (sp_command_has(command, shorthands[i][0]))
            *SP_PUSH(arena, request->overrides.assignments) = shorthands[i][1];
    for (size_t i = 0; i < command->operands.count; i++)
        if (sp_os_file_facts(command->operands.items[i]).kind == SP_FILE_FOLDER)
            *SP_PUSH(arena, request->input_folders) = command->operands.items[i];
    return read_cache_flags(command, run);
}

/* A mistake in what every asset shares is reported once, and not for each. */
static sp_result check_shared_settings(const sp_run *run)
{
    sp_build build = sp_command_new_build(run->command, run->command->program->name);
    sp_settings settings;
    sp_result result = sp_request_settings(&build, &run->options.request, &settings);
    sp_build_free(&build);
    return result;
}

static sp_result compile_inputs(sp_command *command)
{
    if (sp_command_has(command, "--describe"))
        return describe(command);
    if (sp_command_has(command, "--explain"))
        return explain(command);
    if (command->operands.count == 0)
        return sp_command_misuse(command, "name a model, a scene file or a folder, as in "
                                          "`scenec level.glb -o level.spk`; --help says more");
    sp_run run;
    SP_TRY(read_run_flags(command, &run));
    SP_TRY(check_shared_settings(&run));
    if (sp_command_has(command, "--watch"))
        return sp_watch(&run);

    sp_build build = sp_command_new_build(command, command->program->name);
    sp_plan plan;
    sp_result result = command->was_dropped
                           ? sp_plan_beside_inputs(&build, &command->operands, &plan)
                           : sp_plan_make(&build, &command->operands,
                                          sp_command_value(command, "--output"), &plan);
    if (result == SP_DONE)
        result = sp_run_plan(&run, &build, &plan);
    sp_build_free(&build);
    return result;
}

static const char *settings_help(sp_arena *arena)
{
    return sp_settings_help(arena, NULL);
}

int main(int argc, char **argv)
{
    static const sp_program program = {
        .name = "scenec",
        .summary = "compile models and scene files into packs",
        .usage = "scenec INPUT... [-o PATH] [FLAG...]\n",
        .examples =
            "scenec level.glb -o level.spk                   # everything, with no settings\n"
            "scenec level.json -o level.spk --preset final   # a scene file\n"
            "scenec a.obj -o a.spk --no-light --set import.scale=0.01\n"
            "scenec art/ -o packs/ --preset prop --keep-going   # a pack for each model\n"
            "scenec level.json --preset draft --cache .cache --watch\n"
            "scenec level.json --explain 'Door*'\n",
        .details =
            "An input is a model, a scene file (.json), a folder of models, or @FILE, which\n"
            "holds an argument on each line. Of the settings, --set beats the scene file,\n"
            "then -c, then the preset. Lengths are metres, Y is up, and angles are degrees.\n",
        .flags = flags,
        .flag_count = SP_LENGTH(flags),
        .run = compile_inputs,
        .settings_help = settings_help};
    const char *role = argc == 3 && strcmp(argv[1], SP_WORKER_FLAG) == 0 ? argv[2] : "";
    if (strcmp(role, SP_IMPORT_ROLE) == 0)
        sp_import_serve();
    if (strcmp(role, SP_BATCH_ROLE) == 0)
        sp_batch_serve();
    return sp_command_main(&program, argc, argv);
}
