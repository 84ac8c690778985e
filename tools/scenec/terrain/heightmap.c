/* Heightmaps: grey images of any depth, and the bare samples of .raw and .r16, whose shape the
 * settings give. The size is checked before any sample is read. */
#include "tools/scenec/terrain/heightmap.h"

#include "tools/common/base/text.h"
#include "tools/common/model/raster.h"

#include <math.h>

/* How far the channels of a grey pixel may differ, as a share of white. Block compression, with
 * its five bits of red and six of green, parts them by up to 8/255. */
#define GREY_TOLERANCE 0.035f

/* How far floats may pass 0 and 1 and still be shares, as they do after a sharpening resize. */
#define SHARE_TOLERANCE 0.05f

/* Enough for an image's header and the metadata before it. */
#define HEADER_SIZE ((size_t)1 << 20)

static sp_result check_shape(sp_build *build, uint64_t columns, uint64_t rows)
{
    if (columns >= 2 && rows >= 2 && columns <= SP_DISK_MAX_TERRAIN_SIDE &&
        rows <= SP_DISK_MAX_TERRAIN_SIDE)
        return SP_DONE;
    return sp_fail(build, SP_BAD_INPUT, "bad-heightmap",
                   "it has %llu x %llu samples; give it from 2 to %u each way",
                   (unsigned long long)columns, (unsigned long long)rows, SP_DISK_MAX_TERRAIN_SIDE);
}

static sp_heightmap allocate_map(sp_build *build, uint32_t columns, uint32_t rows)
{
    return (sp_heightmap){SP_NEW(&build->arena, uint16_t, (size_t)columns * rows), columns, rows};
}

/* ---- Bare samples ---- */

static uint64_t square_side(uint64_t count)
{
    uint64_t side = (uint64_t)llround(sqrt((double)count));
    return side * side == count ? side : 0;
}

/* Sets `shape` to the columns and rows of a file of `size` bytes. */
static sp_result find_raw_shape(sp_build *build, uint64_t size, size_t sample_size,
                                const uint32_t stated[2], uint64_t shape[2])
{
    bool is_stated = stated[0] > 0;
    shape[0] = is_stated ? stated[0] : square_side(size / sample_size);
    shape[1] = is_stated ? stated[1] : shape[0];
    if (shape[0] * shape[1] * sample_size == size)
        return check_shape(build, shape[0], shape[1]);
    bool fits_16_bits = sample_size == 1 && (is_stated ? 2 * shape[0] * shape[1] == size
                                                       : size % 2 == 0 && square_side(size / 2));
    return sp_fail(
        build, SP_BAD_INPUT, "bad-heightmap", "its %llu bytes are not %s %zu-bit samples; %s",
        (unsigned long long)size,
        is_stated ? sp_arena_format(&build->arena, "%u x %u", stated[0], stated[1]) : "a square of",
        8 * sample_size,
        fits_16_bits
            ? "they would do as 16-bit ones, so if that is what they are, end the name in .r16"
            : "set terrain.samples to its [columns, rows]");
}

static sp_result read_raw(sp_build *build, const sp_terrain_settings *settings, size_t sample_size,
                          sp_heightmap *map)
{
    uint64_t shape[2];
    sp_file_facts facts = sp_os_file_facts(settings->heightmap);
    if (facts.kind == SP_FILE_REGULAR)
        SP_TRY(find_raw_shape(build, facts.size, sample_size, settings->samples, shape));
    sp_bytes file;
    SP_TRY(sp_read_input(build, &build->scratch, settings->heightmap, &file));
    /* Again, since the file may have been replaced in between. */
    SP_TRY(find_raw_shape(build, file.size, sample_size, settings->samples, shape));
    *map = allocate_map(build, (uint32_t)shape[0], (uint32_t)shape[1]);
    for (size_t i = 0; i < shape[0] * shape[1]; i++) /* one byte serves as both halves */
        map->values[i] =
            (uint16_t)(file.data[i * sample_size] | file.data[(i + 1) * sample_size - 1] << 8);
    return SP_DONE;
}

/* ---- Images ---- */

typedef struct sample_statistics {
    float low, high; /* of the red or grey channel */
    bool in_color;   /* some pixel is not grey */
    bool only_red;   /* green and blue are 0 throughout, as some terrain editors leave them */
    bool finite;
} sample_statistics;

static sample_statistics measure_samples(const sp_raster *raster)
{
    sample_statistics all = {INFINITY, -INFINITY, .only_red = true, .finite = true};
    for (size_t i = 0; i < (size_t)raster->width * raster->height; i++) {
        float pixel[4];
        sp_raster_pixel(raster, i, pixel);
        all.low = pixel[0] < all.low ? pixel[0] : all.low;
        all.high = pixel[0] > all.high ? pixel[0] : all.high;
        all.finite = all.finite && isfinite(pixel[0] + pixel[1] + pixel[2]);
        all.in_color = all.in_color || fabsf(pixel[0] - pixel[1]) > GREY_TOLERANCE ||
                       fabsf(pixel[2] - pixel[1]) > GREY_TOLERANCE;
        all.only_red = all.only_red && pixel[1] == 0 && pixel[2] == 0;
    }
    return all;
}

/* Integers, and floats from 0 to 1, are shares of the height range. Other floats are metres. */
static sp_result convert_samples(sp_build *build, const sp_raster *raster, const double height[2],
                                 sp_heightmap *map)
{
    sample_statistics all = measure_samples(raster);
    if (!all.finite)
        return sp_fail(build, SP_BAD_INPUT, "bad-heightmap",
                       "it has samples that are NaN or infinite; fill the gaps");
    if (all.in_color && !all.only_red)
        return sp_fail(build, SP_BAD_INPUT, "bad-heightmap",
                       "it is in colour, and there is no telling how its colours stand for "
                       "heights; save the heights as a 16-bit grey PNG or TIFF");
    bool in_metres = all.low < -SHARE_TOLERANCE || all.high > 1 + SHARE_TOLERANCE;
    if (in_metres && (all.low < (float)fmin(height[0], height[1]) ||
                      all.high > (float)fmax(height[0], height[1])))
        return sp_fail(build, SP_BAD_INPUT, "bad-heightmap",
                       "its samples are heights in metres, and lie outside terrain.height; set "
                       "that to [%.9g, %.9g], or fill any gaps that are marked by such values",
                       floor((double)all.low), ceil((double)all.high));

    double zero = in_metres ? height[0] : 0;
    double span = in_metres ? height[1] - height[0] : 1;
    double scale = span != 0 ? UINT16_MAX / span : 0;
    *map = allocate_map(build, raster->width, raster->height);
    for (size_t i = 0; i < (size_t)raster->width * raster->height; i++) {
        float pixel[4];
        sp_raster_pixel(raster, i, pixel);
        double sample = all.only_red ? pixel[0] : ((double)pixel[0] + pixel[1] + pixel[2]) / 3;
        double value = (sample - zero) * scale + 0.5;
        map->values[i] = value < 0 ? 0 : value > UINT16_MAX ? UINT16_MAX : (uint16_t)value;
    }
    return SP_DONE;
}

static sp_result decode(sp_build *build, sp_bytes file, sp_raster_goal goal, sp_raster *raster)
{
    const char *fault = sp_raster_decode(&build->scratch, file, goal, raster);
    if (fault)
        return sp_fail(build, SP_BAD_INPUT, "bad-heightmap",
                       "%s; save it as a grey PNG or TIFF, or as an .r16 if it is huge", fault);
    return SP_DONE;
}

static sp_result read_image(sp_build *build, const sp_terrain_settings *settings, sp_heightmap *map)
{
    /* Most formats state their size at their start, so a huge file need not be read to be refused.
     */
    sp_bytes file = {SP_NEW(&build->scratch, uint8_t, HEADER_SIZE), 0};
    file.size = sp_os_read_start(settings->heightmap, file.data, HEADER_SIZE);
    sp_raster raster;
    if (!sp_raster_decode(NULL, file, SP_RASTER_SIZE, &raster))
        SP_TRY(check_shape(build, raster.width, raster.height));

    SP_TRY(sp_read_input(build, &build->scratch, settings->heightmap, &file));
    SP_TRY(decode(build, file, SP_RASTER_SIZE, &raster));
    SP_TRY(check_shape(build, raster.width, raster.height));
    const uint32_t *stated = settings->samples;
    if (stated[0] > 0 && (stated[0] != raster.width || stated[1] != raster.height))
        return sp_fail(build, SP_BAD_INPUT, "bad-heightmap",
                       "it has %u x %u samples, not %u x %u; remove terrain.samples, which an "
                       "image does not need",
                       raster.width, raster.height, stated[0], stated[1]);
    SP_TRY(decode(build, file, SP_RASTER_EXACT, &raster));
    return convert_samples(build, &raster, settings->height, map);
}

sp_result sp_heightmap_read(sp_build *build, const sp_terrain_settings *settings, sp_heightmap *map)
{
    const char *scene_file = build->file;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    build->file = settings->heightmap;
    sp_record_input(build, settings->heightmap); /* it may be refused unread */
    size_t raw_sample_size = sp_text_ends_with(settings->heightmap, ".raw")   ? 1
                             : sp_text_ends_with(settings->heightmap, ".r16") ? 2
                                                                              : 0;
    sp_result result = raw_sample_size ? read_raw(build, settings, raw_sample_size, map)
                                       : read_image(build, settings, map);
    build->file = scene_file;
    sp_arena_rewind(&build->scratch, mark);
    return result;
}
