/* lodgen: redoes a pack's levels of detail. */
#include "tools/common/cli/rerun.h"
#include "tools/common/settings/option_docs.h"

extern const sp_stage sp_stage_lod;

static sp_result run(sp_command *command)
{
    return sp_rerun_stage(command, &sp_stage_lod);
}

static const char *settings_help(sp_arena *arena)
{
    return sp_settings_help(arena, "lod");
}

static const sp_flag flags[] = {SP_FLAGS_RERUN};

static const sp_program program = {
    .name = "lodgen",
    .summary = "redo a pack's levels of detail",
    .usage = "lodgen IN.spk -o OUT.spk [FLAG...]\n",
    .examples = "# Four levels, down to a twentieth of the triangles\n"
                "lodgen level.spk -o level.spk --set 'lod.ratios=[0.5,0.25,0.1,0.05]'\n"
                "# Add progressive meshes\n"
                "lodgen statue.spk -o smooth.spk --set lod.progressive=true\n",
    .details = "Settings that you leave out stay as the pack was built. The result is what scenec\n"
               "would have made; light and visibility are kept, and need no new bake.\n",
    .flags = flags,
    .flag_count = SP_LENGTH(flags),
    .run = run,
    .settings_help = settings_help};

int main(int argc, char **argv)
{
    return sp_command_main(&program, argc, argv);
}
