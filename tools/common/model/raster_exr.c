/* OpenEXR through tinyexr: the data window of a single-part file, in scan lines or tiles. */
#include "tools/common/model/raster.h"

#include <string.h>
#include <tinyexr.h>

/* The channel called `name`, or else the first that is called so within a layer; or -1. */
static int find_channel(const EXRHeader *header, const char *name)
{
    int found = -1;
    for (int i = header->num_channels - 1; i >= 0; i--) {
        const char *dot = strrchr(header->channels[i].name, '.');
        if (strcmp(header->channels[i].name, name) == 0)
            return i;
        if (dot && strcmp(dot + 1, name) == 0)
            found = i;
    }
    return found;
}

/* Which of the file's channels give the raster's. Returns how many; 0 if there is no picture. */
static uint32_t choose_channels(const EXRHeader *header, int chosen[4])
{
    uint32_t count = 3;
    chosen[0] = find_channel(header, "R");
    chosen[1] = find_channel(header, "G");
    chosen[2] = find_channel(header, "B");
    int alpha = find_channel(header, "A");
    if (header->num_channels == 1) {
        chosen[0] = 0;
        return 1;
    }
    if (chosen[0] < 0 || chosen[1] < 0 || chosen[2] < 0) {
        chosen[0] = find_channel(header, "Y");
        if (chosen[0] < 0 || find_channel(header, "RY") >= 0)
            return 0;
        count = 1;
    }
    chosen[count] = alpha;
    return count + (alpha >= 0);
}

/* A rectangle of decoded pixels, with an array for each channel. */
typedef struct exr_block {
    unsigned char *const *channels;
    size_t left, top, width, height;
} exr_block;

static void copy_block(const EXRHeader *header, const int chosen[4], exr_block block,
                       sp_raster *raster)
{
    for (size_t channel = 0; channel < raster->channel_count; channel++) {
        const void *from = block.channels[chosen[channel]];
        int type = header->requested_pixel_types[chosen[channel]];
        for (size_t y = 0; y < block.height && block.top + y < raster->height; y++) {
            for (size_t x = 0; x < block.width && block.left + x < raster->width; x++) {
                size_t pixel = (block.top + y) * raster->width + block.left + x;
                size_t at = y * block.width + x;
                ((float *)raster->samples)[pixel * raster->channel_count + channel] =
                    type == TINYEXR_PIXELTYPE_UINT ? (float)((const uint32_t *)from)[at]
                                                   : ((const float *)from)[at];
            }
        }
    }
}

static const char *decode_samples(sp_arena *arena, sp_bytes file, EXRHeader *header,
                                  const int chosen[4], sp_raster *raster)
{
    for (int i = 0; i < header->num_channels; i++)
        if (header->pixel_types[i] == TINYEXR_PIXELTYPE_HALF)
            header->requested_pixel_types[i] = TINYEXR_PIXELTYPE_FLOAT;
    /* The order is only that of the chunks in the file, but tinyexr would turn the picture over. */
    header->line_order = 0;
    EXRImage image;
    InitEXRImage(&image);
    if (LoadEXRImageFromMemory(&image, header, file.data, file.size, NULL) != TINYEXR_SUCCESS)
        return SP_RASTER_DAMAGED;

    sp_raster_allocate(arena, raster);
    if (image.images)
        copy_block(header, chosen, (exr_block){image.images, 0, 0, raster->width, raster->height},
                   raster);
    for (int i = 0; image.tiles && i < image.num_tiles; i++) {
        const EXRTile *tile = &image.tiles[i];
        size_t width = (size_t)header->tile_size_x;
        size_t height = (size_t)header->tile_size_y;
        copy_block(header, chosen,
                   (exr_block){tile->images, (size_t)tile->offset_x * width,
                               (size_t)tile->offset_y * height, width, height},
                   raster);
    }
    FreeEXRImage(&image);
    return NULL;
}

static const char *read_header(sp_bytes file, EXRHeader *header, sp_raster *raster)
{
    EXRVersion version;
    if (ParseEXRVersionFromMemory(&version, file.data, file.size) != TINYEXR_SUCCESS)
        return SP_RASTER_DAMAGED;
    if (version.multipart || version.non_image)
        return "it is a deep or multi-part EXR";
    int status = ParseEXRHeaderFromMemory(header, &version, file.data, file.size, NULL);
    if (status == TINYEXR_ERROR_UNSUPPORTED_FORMAT)
        return "it is an EXR with a compression other than none, RLE, ZIP and PIZ";
    const EXRBox2i *window = &header->data_window;
    if (status != TINYEXR_SUCCESS || window->max_x < window->min_x || window->max_y < window->min_y)
        return SP_RASTER_DAMAGED;
    raster->width = (uint32_t)window->max_x - (uint32_t)window->min_x + 1;
    raster->height = (uint32_t)window->max_y - (uint32_t)window->min_y + 1;
    return NULL;
}

const char *sp_decode_exr(sp_arena *arena, sp_bytes file, sp_raster_goal goal, sp_raster *raster)
{
    EXRHeader header;
    InitEXRHeader(&header);
    const char *fault = read_header(file, &header, raster);
    int chosen[4] = {0};
    raster->channel_count = fault ? 0 : choose_channels(&header, chosen);
    raster->type = SP_SAMPLE_FLOAT;
    raster->premultiplied = true;
    if (!fault && raster->channel_count == 0)
        fault = "it is an EXR that is neither RGB nor grey";
    if (!fault && goal != SP_RASTER_SIZE)
        fault = decode_samples(arena, file, &header, chosen, raster);
    FreeEXRHeader(&header);
    return fault;
}
