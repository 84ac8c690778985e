/* Images are stb's to decode; .raw and .r16 are bare samples, whose shape the settings give. */
#include "tools/scenec/terrain/heightmap.h"

#include "tools/common/base/library_memory.h"
#include "tools/common/base/text.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stb/stb_image.h>
#include <stdlib.h>

static sp_result check_shape(sp_build *build, uint64_t columns, uint64_t rows)
{
    if (columns >= 2 && rows >= 2 && columns <= SP_DISK_MAX_TERRAIN_SIDE &&
        rows <= SP_DISK_MAX_TERRAIN_SIDE)
        return SP_DONE;
    return sp_fail(build, SP_BAD_INPUT, "bad-heightmap",
                   "it has %llu x %llu samples; give it from 2 to %u each way",
                   (unsigned long long)columns, (unsigned long long)rows, SP_DISK_MAX_TERRAIN_SIDE);
}

static uint64_t square_side(uint64_t count)
{
    uint64_t side = (uint64_t)llround(sqrt((double)count));
    return side * side == count ? side : 0;
}

static sp_result read_bare(sp_build *build, sp_bytes file, size_t sample_size,
                           const uint32_t stated[2], sp_heightmap *map)
{
    uint64_t columns = stated[0] > 0 ? stated[0] : square_side(file.size / sample_size);
    uint64_t rows = stated[0] > 0 ? stated[1] : columns;
    if (columns * rows * sample_size != file.size) {
        bool looks_wide = sample_size == 1 &&
                          (stated[0] > 0 ? 2 * columns * rows == file.size
                                         : file.size % 2 == 0 && square_side(file.size / 2) > 0);
        const char *shape = stated[0] > 0
                                ? sp_arena_format(&build->arena, "%u x %u", stated[0], stated[1])
                                : "a square of";
        return sp_fail(
            build, SP_BAD_INPUT, "bad-heightmap", "its %zu bytes are not %s %zu-bit samples; %s",
            file.size, shape, 8 * sample_size,
            looks_wide
                ? "they would do as 16-bit ones, so if that is what they are, end the name in .r16"
                : "set terrain.samples to its [columns, rows]");
    }
    SP_TRY(check_shape(build, columns, rows));
    *map = (sp_heightmap){SP_NEW(&build->arena, uint16_t, columns * rows), (uint32_t)columns,
                          (uint32_t)rows};
    for (size_t i = 0; i < columns * rows; i++) /* one byte serves as both halves */
        map->values[i] =
            (uint16_t)(file.data[i * sample_size] | file.data[(i + 1) * sample_size - 1] << 8);
    return SP_DONE;
}

static sp_result read_image(sp_build *build, sp_bytes file, const uint32_t stated[2],
                            sp_heightmap *map)
{
    int columns = 0;
    int rows = 0;
    if (file.size > INT_MAX ||
        !stbi_info_from_memory(file.data, (int)file.size, &columns, &rows, NULL))
        return sp_fail(build, SP_BAD_INPUT, "bad-heightmap",
                       "it is not an image that can be read; save it as an 8- or 16-bit PNG, a "
                       ".raw or an .r16");
    SP_TRY(check_shape(build, (uint64_t)llabs(columns), (uint64_t)llabs(rows)));
    errno = 0;
    uint16_t *values =
        stbi_load_16_from_memory(file.data, (int)file.size, &columns, &rows, NULL, 1);
    if (!values) {
        sp_library_memory_check(sizeof *values * (size_t)llabs(columns) * (size_t)llabs(rows));
        return sp_fail(build, SP_BAD_INPUT, "bad-heightmap",
                       "it is damaged, cut short or too large to decode; save it again, as an .r16 "
                       "if it is huge");
    }
    *map = (sp_heightmap){
        sp_arena_copy(&build->arena, values, (size_t)columns * (size_t)rows, sizeof *values),
        (uint32_t)columns, (uint32_t)rows};
    stbi_image_free(values);
    if (stated[0] > 0 && (stated[0] != map->columns || stated[1] != map->rows))
        return sp_fail(build, SP_BAD_INPUT, "bad-heightmap",
                       "it has %d x %d samples, not %u x %u; remove terrain.samples, which an "
                       "image does not need",
                       columns, rows, stated[0], stated[1]);
    return SP_DONE;
}

static sp_result read_file(sp_build *build, const sp_terrain_settings *settings, sp_heightmap *map)
{
    sp_bytes file;
    SP_TRY(sp_read_input(build, &build->scratch, settings->heightmap, &file));
    if (sp_text_ends_with(settings->heightmap, ".raw"))
        return read_bare(build, file, 1, settings->samples, map);
    if (sp_text_ends_with(settings->heightmap, ".r16"))
        return read_bare(build, file, 2, settings->samples, map);
    return read_image(build, file, settings->samples, map);
}

sp_result sp_heightmap_read(sp_build *build, const sp_terrain_settings *settings, sp_heightmap *map)
{
    const char *scene_file = build->file;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    build->file = settings->heightmap;
    sp_result result = read_file(build, settings, map);
    build->file = scene_file;
    sp_arena_rewind(&build->scratch, mark);
    return result;
}
