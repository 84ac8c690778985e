/* Takes one picture without a window. */
#include "tools/sceneview/picture.h"

#include "tools/common/base/output.h"
#include "tools/common/base/text.h"
#include "tools/common/model/image.h"
#include "tools/sceneview/exposure.h"
#include "tools/sceneview/overlay.h"
#include "tools/sceneview/report.h"
#include "tools/sceneview/streaming.h"

#include <math.h>

#include <string.h>

enum { DEFAULT_SAMPLES = 4 };

/* ---- Files ---- */

/* A PFM has its bottom row first, as OpenGL does. The negative scale means little-endian. */
static void write_pfm(sp_arena *arena, const sp_device *device, FILE *stream)
{
    sp_target_format format = device->target.format;
    size_t count = (size_t)format.width * (size_t)format.height;
    float *pixels = SP_NEW(arena, float, 4 * count);
    sp_target_read(&device->gl, &device->target, pixels);
    for (size_t i = 0; i < count; i++)
        memmove(&pixels[3 * i], &pixels[4 * i], 3 * sizeof *pixels);
    fprintf(stream, "PF\n%d %d\n-1.0\n", format.width, format.height);
    fwrite(pixels, 3 * sizeof *pixels, count, stream);
}

static void write_png(sp_arena *arena, const sp_device *device, FILE *stream)
{
    sp_target_format format = device->target.format;
    sp_image image = {.width = (uint32_t)format.width, .height = (uint32_t)format.height};
    size_t row_size = 4 * (size_t)image.width;
    uint8_t *upside_down = sp_arena_alloc(arena, image.height, row_size);
    image.pixels = sp_arena_alloc(arena, image.height, row_size);
    sp_target_read(&device->gl, &device->target, upside_down);
    for (size_t row = 0; row < image.height; row++)
        memcpy(image.pixels + row * row_size, upside_down + (image.height - 1 - row) * row_size,
               row_size);
    for (size_t alpha = 3; alpha < image.height * row_size; alpha += 4)
        image.pixels[alpha] = UINT8_MAX;
    sp_bytes png = sp_image_encode_png(arena, &image);
    fwrite(png.data, 1, png.size, stream);
}

sp_result sp_picture_save(sp_build *build, const sp_device *device, const char *path)
{
    sp_output output;
    SP_TRY(sp_open_output(build, path, SP_TYPE_IMAGE, &output));
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    (device->target.format.linear ? write_pfm : write_png)(&build->scratch, device, output.stream);
    sp_arena_rewind(&build->scratch, mark);
    return sp_commit_output(build, path, &output);
}

const char *sp_picture_name_problem(const char *path)
{
    if (!path)
        return "the view names no file; add \"screenshot\": \"a.png\"";
    if (!sp_text_ends_with(path, ".png") && !sp_text_ends_with(path, ".pfm"))
        return "the screenshot is of no known kind; end its name in .png or .pfm";
    return NULL;
}

/* ---- Taking it ---- */

static void set_doors(sp_pack_set *set, sp_names closed)
{
    bool *found = SP_NEW(&set->build->scratch, bool, closed.count);
    for (sp_loaded_pack *pack = set->packs; pack < set->packs + set->pack_count; pack++)
        for (size_t door = 0; door < pack->doors.count; door++) {
            const char *name = sp_loaded_pack_node_name(pack, pack->doors.items[door]);
            bool open = true;
            for (size_t i = 0; i < closed.count; i++)
                if (strcmp(closed.items[i], name) == 0) {
                    found[i] = true;
                    open = false;
                }
            sp_loaded_pack_set_door(pack, pack->doors.items[door], open);
        }
    for (size_t i = 0; i < closed.count; i++)
        if (!found[i] && !sp_pack_set_is_tiled(set))
            sp_warn(set->build, "no-door",
                    "'%s' is not a door, so it cannot be closed; tag its node -door",
                    closed.items[i]);
}

/* A picture waits for all that it needs, and does not depend on those before it. */
static sp_result load_tiles(sp_pack_set *set, const sp_shot *shot, const sp_frame *frame)
{
    sp_lod_view eye = sp_frame_lod(frame);
    sp_stream_options options = sp_stream_defaults();
    options.hysteresis = 0;
    options.eyes = &eye;
    options.eye_count = 1;
    bool changed = false;
    SP_TRY(sp_streaming_update(set, options, INFINITY, &changed));
    if (changed)
        set_doors(set, shot->closed);
    return SP_DONE;
}

sp_result sp_picture_take(sp_device *device, sp_pack_set *set, const sp_shot *shot)
{
    set_doors(set, shot->closed);
    SP_TRY(sp_shot_choose_light(set, shot));
    SP_TRY(sp_pack_set_spawn(set, shot->spawns));
    sp_viewpoint viewpoint;
    SP_TRY(sp_shot_viewpoint(set, shot, &viewpoint));

    sp_target_format format = {.width = (int)shot->size[0],
                               .height = (int)shot->size[1],
                               .samples = 1,
                               .linear = sp_text_ends_with(shot->screenshot, ".pfm")};
    if (!format.linear)
        format.samples = shot->settings.samples > 0 ? (int)shot->settings.samples : DEFAULT_SAMPLES;
    sp_frame frame = {.area = {0, 0, format.width, format.height},
                      .view = sp_viewpoint_view(&viewpoint, format.width, format.height),
                      .settings = shot->settings,
                      .linear = format.linear};
    frame.culling_view = frame.view;
    SP_TRY(load_tiles(set, shot, &frame));
    sp_device_fit_depth(device, set, &frame.view);
    frame.culling_view = frame.view;
    if (!format.linear && shot->settings.exposure == 0)
        SP_TRY(sp_meter_exposure(device, set, &frame, &frame.settings.exposure));

    SP_TRY(sp_device_begin(set->build, device, &device->target, format));
    SP_TRY(sp_render_frame(device, set, &frame));
    sp_overlay_draw(device, set, &frame);
    SP_TRY(sp_picture_save(set->build, device, shot->screenshot));
    sp_report_picture(set, &frame);
    return SP_DONE;
}
