/* Most textured materials have factors of 1, and leave it to their map to say what is glossy. */
#include "tools/scenec/reflection/reflection.h"

#include "runtime/core/base/vec.h"
#include "tools/common/model/image.h"

/* Fewer than one pixel in this many are stray ones, such as those between a map's islands. */
#define STRAY_PIXELS 200u

typedef struct map_range {
    const sp_source_texture *texture; /* NULL if it is no material's metallic-roughness map */
    float roughness, metallic;
} map_range;

/* The least value of one channel, stray pixels aside, after an exclusive or with `flip`. */
static uint8_t least_value(const sp_image *image, size_t channel, uint8_t flip)
{
    size_t counts[256] = {0};
    size_t pixel_count = (size_t)image->width * image->height;
    for (size_t i = 0; i < pixel_count; i++)
        counts[image->pixels[4 * i + channel] ^ flip]++;
    uint8_t value = 0;
    for (size_t below = counts[0]; below <= pixel_count / STRAY_PIXELS;)
        below += counts[++value];
    return value ^ flip;
}

static void measure_map(void *context, size_t index, sp_worker *worker)
{
    map_range *range = (map_range *)context + index;
    sp_image image;
    range->roughness = range->metallic = 1; /* an image that cannot be decoded is drawn white */
    if (!range->texture || sp_image_decode_texture(&worker->scratch, range->texture, &image))
        return;
    range->roughness = (float)least_value(&image, 1, 0) / UINT8_MAX;
    range->metallic = (float)least_value(&image, 2, UINT8_MAX) / UINT8_MAX;
}

void sp_measure_gloss(sp_build *build, const sp_source *source, sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    const sp_disk_material *materials = SP_ARRAY(&pack, MATERIALS);
    uint32_t count = SP_COUNT(&pack, MATERIALS);
    map_range *ranges = SP_NEW(&build->arena, map_range, source->textures.count);
    bool any = false;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t texture = materials[i].maps[SP_DISK_MAP_METALLIC_ROUGHNESS].texture;
        if (texture != SP_NONE)
            ranges[texture].texture = &source->textures.items[texture];
        any |= texture != SP_NONE;
    }
    if (!any)
        return;
    sp_jobs_run(build, NULL, source->textures.count, measure_map, ranges, NULL);

    sp_disk_finish *finishes = SP_NEW(&build->arena, sp_disk_finish, count);
    for (uint32_t i = 0; i < count; i++) {
        const sp_disk_finish *stored = SP_AT(&pack, MATERIAL_FINISHES, i);
        finishes[i] = stored ? *stored : (sp_disk_finish)SP_DISK_DEFAULT_FINISH;
        uint32_t texture = materials[i].maps[SP_DISK_MAP_METALLIC_ROUGHNESS].texture;
        if (texture != SP_NONE) {
            finishes[i].map_roughness = ranges[texture].roughness;
            finishes[i].map_metallic = ranges[texture].metallic;
        }
    }
    SP_PUT(build, model, MATERIAL_FINISHES, finishes, count);
}
