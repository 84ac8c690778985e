/* pvsgen: bakes a pack's visibility again, or checks it. */
#include "tools/common/base/text.h"
#include "tools/common/cli/rerun.h"
#include "tools/common/model/tile_files.h"
#include "tools/common/settings/option_docs.h"
#include "tools/pvsgen/check.h"
#include "tools/pvsgen/vis.h"

#include <math.h>

#define DEFAULT_EYES 400
#define MIN_TILE_EYES 8 /* on top of a tile's share */

static const sp_flag flags[] = {
    SP_FLAGS_RERUN,
    {"--check", 0, NULL,
     "cast rays from random eyes and through gaps; report losses and the saving"},
    {"--eyes", 0, "N", "check from N eyes; the default is 400"}};

extern const sp_stage sp_stage_vis;

/* In the artist's coordinates, as sceneview takes it. */
static const char *format_place(sp_arena *arena, const sp_model *model, sp_vec3 place)
{
    return sp_arena_format(arena, "%.4f,%.4f,%.4f", model->origin[0] + place.x,
                           model->origin[1] + place.y, model->origin[2] + place.z);
}

static void print_report(sp_arena *arena, const sp_model *model, const sp_check_report *report)
{
    static const char *const names[SP_CHECK_METHOD_COUNT] = {"PVS", "portals", "with occluders"};
    printf("%u eyes, %s rays from each. They meet items that hold %.1f%% of the triangles.\n\n",
           report->eye_count, sp_text_count(arena, report->ray_count), 100 * report->seen);
    printf("%-15s %8s %8s %22s\n", "", "keeps", "saves", "lost pixels a million");
    printf("%-33s %11s %10s\n", "", "on average", "at worst");
    for (int i = 0; i < SP_CHECK_METHOD_COUNT; i++) {
        const sp_check_score *score = &report->scores[i];
        printf("%-15s %7.1f%% %7.1f%% %11.2f %10.0f", names[i], 100 * score->kept,
               100 * fmax(1 - score->kept, 0), score->mean_lost, score->worst_lost);
        if (score->worst_lost > 0)
            printf("  from %s", format_place(arena, model, score->worst_eye));
        printf("\n");
    }
    printf("\n%s rays aimed through narrow gaps: %s lost",
           sp_text_count(arena, report->gaps.ray_count),
           sp_text_count(arena, report->gaps.lost_count));
    if (report->gaps.lost_count > 0)
        printf(", as from %s to %s", format_place(arena, model, report->gaps.eye),
               format_place(arena, model, report->gaps.target));
    printf(".\n");
    if (report->default_mends)
        printf("\n--set vis.smallest_hole=auto mends everything that was lost.\n");
}

static sp_result check_pack(sp_build *build, const sp_model *model, uint32_t eye_count)
{
    sp_settings settings;
    SP_TRY(sp_settings_of_model(build, model, "vis", &settings));
    if (!sp_model_find(model, SP_SECTION_VIS_LATTICE) &&
        !sp_model_find(model, SP_SECTION_VIS_GRID) && !sp_model_find(model, SP_SECTION_OCCLUDERS)) {
        sp_warn(build, "no-visibility",
                "the pack has no visibility data, so it hides nothing; bake it with pvsgen -o");
        return SP_DONE;
    }

    sp_check_report report = sp_vis_check(build, &settings.vis, model, eye_count);
    if (report.eye_count == 0) {
        sp_warn(build, "no-eyes",
                "found no place for a camera, so nothing was checked; see that the faces are not "
                "inside out, and that any view volumes lie in open space");
        return SP_DONE;
    }
    print_report(&build->arena, model, &report);
    if (report.passed)
        return SP_DONE;
    const char *loss =
        report.gaps.lost_count > 0
            ? "what shows through a narrow gap"
            : sp_arena_format(&build->arena,
                              "more than %g pixel in a million on average, or %g at one eye",
                              SP_CHECK_MEAN_LIMIT, SP_CHECK_WORST_LIMIT);
    return sp_fail(
        build, SP_BAD_INPUT, "lost-pixels", "culling loses %s; %s", loss,
        report.default_mends
            ? "bake it again with vis.smallest_hole set to auto"
            : "look for the gap from the eye that is printed, and close it or give its nodes "
              "\"occlude\": false");
}

static sp_result check_tile(void *eye_count, sp_build *build, uint32_t number, const sp_tile *tile,
                            const sp_pack *pack)
{
    (void)number;
    printf("\nThe tile around x %.10g, z %.10g:\n", tile->origin[0], tile->origin[2]);
    if (SP_COUNT(pack, VIS_LATTICE) == 0 && SP_COUNT(pack, OCCLUDERS) == 0) {
        printf("It has no visibility data, so it hides nothing.\n");
        return SP_DONE;
    }
    sp_model model;
    sp_model_of_pack(build, pack, &model);
    return check_pack(build, &model, *(const uint32_t *)eye_count);
}

static sp_result check(sp_command *command)
{
    sp_build *build = &command->build;
    const char *input;
    uint32_t eye_count = DEFAULT_EYES;
    SP_TRY(sp_command_operand(command, "a pack", &input));
    SP_TRY(sp_command_integer(command, "--eyes", 1, 1000000, &eye_count));
    if (sp_command_has(command, "--output") || sp_command_has(command, "--set"))
        return sp_command_misuse(command, "--check reads a pack as it is; bake first, then check");
    build->file = input;
    sp_model model = {0};
    sp_pack pack;
    SP_TRY(sp_model_load(build, input, &model));
    sp_model_view(&model, &pack);
    uint32_t tile_count = sp_tile_count(&pack);
    if (tile_count > 0) {
        eye_count = eye_count / tile_count + MIN_TILE_EYES;
        SP_TRY(sp_visit_tiles(build, input, &pack, false, check_tile, &eye_count));
    } else {
        SP_TRY(check_pack(build, &model, eye_count));
    }
    return sp_command_check_warnings(command, build);
}

static sp_result run(sp_command *command)
{
    if (sp_command_has(command, "--check"))
        return check(command);
    if (sp_command_has(command, "--eyes"))
        return sp_command_misuse(command, "--eyes goes with --check");
    return sp_rerun_stage(command, &sp_stage_vis);
}

static const char *settings_help(sp_arena *arena)
{
    return sp_settings_help(arena, "vis");
}

static const sp_program program = {
    .name = "pvsgen",
    .summary = "redo or check a pack's visibility",
    .usage = "pvsgen IN.spk -o OUT.spk [FLAG...]\n"
             "pvsgen --check IN.spk [FLAG...]\n",
    .examples = "pvsgen level.spk -o level.spk --set vis.smallest_hole=0.1   # a lattice of 10 cm\n"
                "pvsgen --check level.spk   # status 1 if too many pixels are lost\n",
    .flags = flags,
    .flag_count = SP_LENGTH(flags),
    .run = run,
    .settings_help = settings_help};

int main(int argc, char **argv)
{
    return sp_command_main(&program, argc, argv);
}
