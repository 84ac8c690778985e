/* sceneview: shows packs in a window, or takes pictures of them without one. */
#include "tools/common/base/text.h"
#include "tools/sceneview/offscreen.h"
#include "tools/sceneview/picture.h"
#include "tools/sceneview/window.h"

#include <string.h>

typedef SP_LIST(sp_shot) shot_list;

/* Reads every line before any is drawn, so that a mistake near the end costs no time. */
static sp_result read_views(sp_build *build, const char *path, const sp_shot *base,
                            shot_list *shots)
{
    sp_bytes file;
    SP_TRY(sp_read_input(build, &build->arena, path, &file));
    build->file = path;
    sp_names lines = sp_text_split(&build->arena, (const char *)file.data, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i];
        if (line[strspn(line, " \t\r")] == '\0')
            continue;
        sp_shot *shot = SP_PUSH(&build->arena, *shots);
        *shot = *base;
        SP_TRY(sp_shot_from_json(build, &build->arena, line, i + 1, shot));
        const char *problem = sp_picture_name_problem(shot->screenshot);
        if (problem)
            return sp_fail(build, SP_BAD_USAGE, "bad-view", "line %zu: %s", i + 1, problem);
    }
    return SP_DONE;
}

static sp_result take_each(sp_device *device, sp_pack_set *set, const shot_list *shots)
{
    SP_TRY(sp_device_open(set->build, sp_offscreen_function, device));
    SP_TRY(sp_pack_set_upload(set, device->renderer));
    for (size_t i = 0; i < shots->count; i++) {
        sp_arena_mark mark = sp_arena_save(&set->build->scratch);
        SP_TRY(sp_picture_take(device, set, &shots->items[i]));
        sp_arena_rewind(&set->build->scratch, mark);
    }
    return SP_DONE;
}

/* Closes the set, which must go before the context does. */
static sp_result take_pictures(sp_pack_set *set, const shot_list *shots)
{
    sp_offscreen offscreen;
    sp_device device = {0};
    const char *problem = sp_offscreen_open(&offscreen);
    sp_result result =
        problem ? sp_device_fail(set->build, problem) : take_each(&device, set, shots);
    sp_pack_set_close(set);
    sp_device_close(&device);
    sp_offscreen_close(&offscreen);
    return result;
}

static sp_result run(sp_command *command)
{
    sp_build *build = &command->build;
    if (command->operands.count == 0)
        return sp_command_misuse(command, "name a pack; `sceneview --help` has examples");
    sp_shot shot;
    SP_TRY(sp_shot_from_flags(command, &shot));

    if (shot.screenshot && sp_picture_name_problem(shot.screenshot))
        return sp_command_misuse(command, "%s", sp_picture_name_problem(shot.screenshot));

    shot_list shots = {0};
    const char *views = sp_command_value(command, "--views");
    if (views)
        SP_TRY(read_views(build, views, &shot, &shots));
    else if (shot.screenshot)
        *SP_PUSH(&build->arena, shots) = shot;

    bool windowed = !views && !shot.screenshot;
    double megabytes = (double)sp_stream_defaults().budget / 1e6;
    SP_TRY(sp_command_number(command, "--budget-megabytes", 0, 1e9, &megabytes));
    sp_pack_set set;
    sp_result result = sp_pack_set_open(build, command->operands, &set);
    set.tile_budget = (uint64_t)(megabytes * 1e6);
    if (result == SP_DONE)
        result = windowed ? sp_window_run(command, &set, &shot) : take_pictures(&set, &shots);
    sp_pack_set_close(&set);
    return result;
}

static const sp_flag flags[] = {
    {"--screenshot", 0, "FILE", "write a .png or a linear .pfm, with no window and no display"},
    {"--views", 0, "FILE", "take a picture for each line of JSON, whose keys are these flags"},
    {"--eye", 0, "X,Y,Z", "look from here; the default is the first camera, or a good place"},
    {"--target", 0, "X,Y,Z", "look at this point"},
    {"--up", 0, "X,Y,Z", "the picture's up; the default is 0,1,0"},
    {"--camera", 0, "NAME", "look through one of the pack's cameras"},
    {"--suggested", 0, "N", "take one of four views that the viewer picks; 0 is the first view"},
    {"--fov", 0, "DEGREES", "the vertical field of view; the default is 60"},
    {"--size", 0, "WxH", "of the picture or the window; the default is 1280x720"},
    {"--mode", 0, SP_MODE_NAMES, "what to show; the default is lit"},
    {"--overlay", 0, SP_OVERLAY_NAMES, "what to draw over it"},
    {"--cull", 0, SP_CULLING_NAMES, "how to leave out what is hidden; the default is all"},
    {"--closed", 0, "DOOR", "close this door in pictures, where the others are open; repeatable"},
    {"--spawn", 0, "JSON", "place other packs: [{\"pack\":\"a.spk\",\"position\":[0,1,0]}]"},
    {"--group", 0, "NAME=FACTOR", "set a light group's factor, or three for a colour; repeatable"},
    {"--hour", 0, "HOUR", "set the time of day, from 0 to 24, if the light groups have hours"},
    {"--lod-error", 0, "PIXELS", "the error that a level of detail may show; the default is 1"},
    {"--lod", 0, "N", "draw everything at this level, or its coarsest"},
    {"--progressive", 0, "FRACTION", "draw progressive meshes with this share of their triangles"},
    {"--terrain", 0, SP_TERRAIN_NAMES, "draw terrain as triangles, or by a ray for each pixel"},
    {"--terrain-triangles", 0, "N", "draw terrain with at most this many, in place of --lod-error"},
    {"--budget-triangles", 0, "N", "in the window, lower the detail to draw no more than this"},
    {"--budget-ms", 0, "N", "in the window, lower the detail to keep frames this short"},
    {"--budget-megabytes", 0, "N", "load no more of a tiled world's packs; the default is 512"},
    {"--exposure", 0, "FACTOR", "multiply radiance by this; the default is to meter each view"},
    {"--samples", 0, "N", "for anti-aliasing; 1 turns it off"},
    {"--time", 0, "SECONDS", "set the clock that particles and the sky follow"},
    SP_FLAG_FORCE,
    SP_FLAG_QUIET,
};

static const sp_program program = {
    .name = "sceneview",
    .summary = "look at packs in a window, or take pictures of them",
    .usage = "sceneview PACK... [FLAG...]\n",
    .examples = "sceneview level.spk                      # a window; H lists the keys\n"
                "sceneview level.spk --screenshot a.png   # needs no display\n"
                "sceneview level.spk --screenshot a.pfm --mode depth --eye 0,2,5 --target 0,1,0\n"
                "sceneview level.spk --views views.jsonl  # many pictures in one run\n",
    .details = "A line of --views: {\"screenshot\":\"0.png\",\"eye\":[0,2,5],\"lod_error\":0}\n"
               "Each picture prints a line of JSON with its triangles and draw calls.\n",
    .flags = flags,
    .flag_count = SP_LENGTH(flags),
    .run = run,
};

int main(int argc, char **argv)
{
    return sp_command_main(&program, argc, argv);
}
