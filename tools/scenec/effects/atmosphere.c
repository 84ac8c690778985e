/* Stores the fog: its formula or table, and its volumes with their density textures. */
#include "tools/scenec/effects/atmosphere.h"

#include "runtime/core/base/vec.h"
#include "tools/common/model/image.h"

_Static_assert(SP_FOG_SETTING_HEIGHT == SP_DISK_FOG_HEIGHT, "the setting is stored as it is");

typedef SP_LIST(uint8_t) texel_list;

/* The atmosphere gets linear fog over the same distances, for readers that know no table. */
static void store_table(sp_build *build, const sp_fog_settings *fog, sp_disk_atmosphere *record,
                        sp_model *model)
{
    size_t count = fog->table.count;
    sp_disk_fog_row *rows = SP_NEW(&build->arena, sp_disk_fog_row, count);
    for (size_t i = 0; i < count; i++)
        rows[i] = (sp_disk_fog_row){(float)fog->table.items[i].distance,
                                    (float)fog->table.items[i].share};
    SP_PUT(build, model, FOG_TABLE, rows, count);
    const float min_loss = 0.001f;
    record->fog = SP_DISK_FOG_LINEAR;
    record->start = 0;
    record->end = sp_max(rows[count - 1].distance, 1) / sp_max(1 - rows[count - 1].share, min_loss);
}

/* The mean of the pixels under a texel. Density is brightness times alpha, so a white cloud may lie
 * on black or on nothing. */
static uint8_t mean_density(const sp_image *slice, const uint32_t size[3], uint32_t x, uint32_t z)
{
    uint64_t sum = 0;
    uint64_t full = 0;
    for (size_t row = z * slice->height / size[2]; row < (z + 1) * slice->height / size[2]; row++) {
        for (size_t column = x * slice->width / size[0]; column < (x + 1) * slice->width / size[0];
             column++) {
            const uint8_t *pixel = &slice->pixels[4 * (row * slice->width + column)];
            sum += (uint64_t)(pixel[0] + pixel[1] + pixel[2]) * pixel[3];
            full += (uint64_t)3 * UINT8_MAX;
        }
    }
    return (uint8_t)(full > 0 ? (sum + full / 2) / full : 0);
}

static sp_result read_texture(sp_build *build, const sp_fog_volume_settings *volume,
                              sp_disk_fog_volume *record, texel_list *texels)
{
    sp_bytes file;
    sp_image image;
    SP_TRY(sp_read_input(build, &build->scratch, volume->texture, &file));
    const char *reason = sp_image_decode(&build->scratch, file, &image);
    if (reason)
        return sp_fail_on(build, volume->texture, SP_BAD_INPUT, "unreadable-texture",
                          "%s; save the fog's density as a grey PNG", reason);
    if (image.height % volume->slices != 0)
        return sp_fail_on(build, volume->texture, SP_BAD_USAGE, "bad-value",
                          "its %u rows do not divide into %u slices; put slices of one size one "
                          "under another, and give their number as the fog volume's 'slices'",
                          image.height, volume->slices);
    sp_image slice = {image.width, image.height / volume->slices, image.pixels};
    uint32_t *size = record->size;
    size[0] = sp_min_u32(slice.width, SP_DISK_MAX_FOG_SIDE);
    size[1] = volume->slices;
    size[2] = sp_min_u32(slice.height, SP_DISK_MAX_FOG_SIDE);
    record->first_texel = (uint32_t)texels->count;
    uint8_t *texel = SP_EXTEND(&build->arena, *texels, (size_t)size[0] * size[1] * size[2]);
    for (uint32_t y = 0; y < size[1]; y++) {
        for (uint32_t i = 0; i < size[0] * size[2]; i++)
            *texel++ = mean_density(&slice, size, i % size[0], i / size[0]);
        slice.pixels += (size_t)4 * slice.width * slice.height;
    }
    return SP_DONE;
}

static sp_result store_volumes(sp_build *build, const sp_fog_settings *fog, sp_model *model)
{
    sp_disk_fog_volume *records = SP_NEW(&build->arena, sp_disk_fog_volume, fog->volumes.count);
    texel_list texels = {0};
    for (size_t i = 0; i < fog->volumes.count; i++) {
        const sp_fog_volume_settings *volume = &fog->volumes.items[i];
        sp_disk_fog_volume *record = &records[i];
        record->density = (float)volume->density;
        record->flags = volume->lit         ? SP_DISK_FOG_LIT
                        : volume->has_color ? SP_DISK_FOG_OWN_COLOR
                                            : 0;
        for (int axis = 0; axis < 3; axis++) {
            record->bounds.low[axis] = (float)(volume->low[axis] - model->origin[axis]);
            record->bounds.high[axis] = (float)(volume->high[axis] - model->origin[axis]);
            record->color[axis] = volume->has_color ? (float)volume->color[axis] : 1;
            if (record->bounds.high[axis] <= record->bounds.low[axis])
                return sp_fail(build, SP_BAD_USAGE, "bad-value",
                               "effects.fog.volumes[%zu] is too thin in %c to be stored so far "
                               "from the scene; move it nearer, or thicken it",
                               i, 'x' + axis);
        }
        sp_arena_mark mark = sp_arena_save(&build->scratch);
        sp_result result = volume->texture ? read_texture(build, volume, record, &texels) : SP_DONE;
        sp_arena_rewind(&build->scratch, mark);
        SP_TRY(result);
    }
    SP_PUT(build, model, FOG_VOLUMES, records, fog->volumes.count);
    SP_PUT(build, model, FOG_TEXELS, texels.items, texels.count);
    return SP_DONE;
}

sp_result sp_store_atmosphere(sp_build *build, const sp_effect_settings *settings, sp_model *model)
{
    const sp_fog_settings *fog = &settings->fog;
    if (fog->type == SP_FOG_SETTING_NONE && fog->volumes.count == 0 && settings->sky_rotation == 0)
        return SP_DONE;
    sp_disk_atmosphere *record = SP_NEW(&build->arena, sp_disk_atmosphere, 1);
    *record = (sp_disk_atmosphere){
        .fog = fog->type,
        .flags = fog->has_color ? SP_DISK_FOG_OWN_COLOR : 0,
        .color = {(float)fog->color[0], (float)fog->color[1], (float)fog->color[2]},
        .start = (float)fog->start,
        .end = (float)fog->end,
        .density = (float)fog->density,
        .height = (float)(fog->height - model->origin[1]),
        .falloff = (float)fog->falloff,
        .sky_rotation = (float)settings->sky_rotation,
    };
    if (fog->type == SP_FOG_SETTING_TABLE)
        store_table(build, fog, record, model);
    if (record->end <= record->start || record->falloff <= 0)
        return sp_fail(build, SP_BAD_USAGE, "bad-value",
                       "the fog ends at %g and starts at %g; put effects.fog.end beyond its start, "
                       "and keep its falloff above 0",
                       fog->end, fog->start);
    SP_PUT(build, model, ATMOSPHERE, record, 1);
    return store_volumes(build, fog, model);
}
