/* Takes one picture without a window. */
#include "tools/sceneview/picture.h"

#include "tools/common/base/text.h"
#include "tools/common/model/image.h"
#include "tools/sceneview/exposure.h"
#include "tools/sceneview/overlay.h"
#include "tools/sceneview/report.h"

#include <string.h>

enum { DEFAULT_SAMPLES = 4 };

/* ---- Files ---- */

/* A PFM has its bottom row first, as OpenGL does. The negative scale means little-endian. */
static void write_pfm(sp_arena *arena, const sp_painter *painter, FILE *stream)
{
    sp_canvas_shape shape = painter->canvas.shape;
    size_t count = (size_t)shape.width * (size_t)shape.height;
    float *pixels = SP_NEW(arena, float, 4 * count);
    sp_canvas_read(&painter->gl, &painter->canvas, pixels);
    for (size_t i = 0; i < count; i++)
        memmove(&pixels[3 * i], &pixels[4 * i], 3 * sizeof *pixels);
    fprintf(stream, "PF\n%d %d\n-1.0\n", shape.width, shape.height);
    fwrite(pixels, 3 * sizeof *pixels, count, stream);
}

static void write_png(sp_arena *arena, const sp_painter *painter, FILE *stream)
{
    sp_canvas_shape shape = painter->canvas.shape;
    sp_image image = {.width = (uint32_t)shape.width, .height = (uint32_t)shape.height};
    size_t row_size = 4 * (size_t)image.width;
    uint8_t *upside_down = sp_arena_alloc(arena, image.height, row_size);
    image.pixels = sp_arena_alloc(arena, image.height, row_size);
    sp_canvas_read(&painter->gl, &painter->canvas, upside_down);
    for (size_t row = 0; row < image.height; row++)
        memcpy(image.pixels + row * row_size, upside_down + (image.height - 1 - row) * row_size,
               row_size);
    for (size_t alpha = 3; alpha < image.height * row_size; alpha += 4)
        image.pixels[alpha] = UINT8_MAX;
    sp_bytes png = sp_image_encode_png(arena, &image);
    fwrite(png.data, 1, png.size, stream);
}

sp_result sp_picture_save(sp_build *build, const sp_painter *painter, const char *path)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_output output;
    const char *problem = sp_os_output_open(&build->scratch, path, &output);
    if (!problem) {
        (painter->canvas.shape.linear ? write_pfm : write_png)(&build->scratch, painter,
                                                               output.stream);
        problem = sp_os_output_commit(&output);
    }
    sp_arena_rewind(&build->scratch, mark);
    return problem ? sp_fail_output(build, path, problem) : SP_DONE;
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

static void set_doors(sp_world *world, sp_names closed)
{
    bool *found = SP_NEW(&world->build->scratch, bool, closed.count);
    for (sp_world_pack *pack = world->packs; pack < world->packs + world->pack_count; pack++)
        for (size_t door = 0; door < pack->doors.count; door++) {
            const char *name = sp_world_node_name(pack, pack->doors.items[door]);
            bool open = true;
            for (size_t i = 0; i < closed.count; i++)
                if (strcmp(closed.items[i], name) == 0) {
                    found[i] = true;
                    open = false;
                }
            sp_world_set_door(pack, pack->doors.items[door], open);
        }
    for (size_t i = 0; i < closed.count; i++)
        if (!found[i])
            sp_warn(world->build, "no-door",
                    "'%s' is not a door, so it cannot be closed; tag its node -door",
                    closed.items[i]);
}

sp_result sp_picture_take(sp_painter *painter, sp_world *world, const sp_shot *shot)
{
    set_doors(world, shot->closed);
    sp_viewpoint viewpoint;
    SP_TRY(sp_shot_viewpoint(world, shot, &viewpoint));

    sp_canvas_shape shape = {.width = (int)shot->size[0],
                             .height = (int)shot->size[1],
                             .samples = 1,
                             .linear = sp_text_ends_with(shot->screenshot, ".pfm")};
    if (!shape.linear)
        shape.samples = shot->look.samples > 0 ? (int)shot->look.samples : DEFAULT_SAMPLES;
    sp_painting painting = {.area = {0, 0, shape.width, shape.height},
                            .view = sp_viewpoint_view(&viewpoint, shape.width, shape.height),
                            .look = shot->look,
                            .linear = shape.linear};
    sp_painter_fit_depth(painter, world, &painting.view);
    painting.culling_view = painting.view;
    if (!shape.linear && shot->look.exposure == 0)
        SP_TRY(sp_meter(painter, world, &painting, &painting.look.exposure));

    SP_TRY(sp_painter_begin(world->build, painter, &painter->canvas, shape));
    SP_TRY(sp_paint(painter, world, &painting));
    sp_overlay_draw(painter, world, &painting);
    SP_TRY(sp_picture_save(world->build, painter, shot->screenshot));
    sp_report_picture(&painting);
    return SP_DONE;
}
