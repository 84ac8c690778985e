/* Encodes each texture for the way that its materials use it: BC1 if its alpha does not matter,
 * BC3 if it does, BC5 for normals. Palettes and pixel art, which blocks would smear, stay RGBA8. */
#include "tools/scenec/texture/texture.h"

#include "runtime/core/base/vec.h"
#include "tools/common/base/jobs.h"
#include "tools/scenec/texture/mips.h"

#include <stb/stb_dxt.h>

/* An image this small is most likely a palette, and takes little room as it is. */
enum { MAX_PALETTE_PIXELS = 32 * 32 };

const uint32_t sp_texture_reads[] = {SP_SECTION_MATERIALS, SP_SECTION_TEXTURES, 0};

typedef struct texture_job {
    const sp_source_texture *source;
    const sp_texture_settings *settings;
    bool in_material;
    bool alpha_matters;
    bool nearest;
    float cutoff; /* above 0 if it is a cut-out */
    sp_disk_texture record;
    sp_bytes texels;
    const char *failure;
} texture_job;

static void note_uses(const sp_pack *pack, texture_job *jobs)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, MATERIALS); i++) {
        const sp_disk_material *material = &SP_ARRAY(pack, MATERIALS)[i];
        for (uint32_t slot = 0; slot < SP_DISK_MAP_COUNT; slot++) {
            if (material->maps[slot].texture == SP_NONE)
                continue;
            texture_job *job = &jobs[material->maps[slot].texture];
            job->in_material = true;
            job->nearest = job->nearest || material->maps[slot].nearest;
            if (slot == SP_DISK_MAP_COLOR && material->alpha != SP_DISK_ALPHA_OPAQUE)
                job->alpha_matters = true;
            if (slot == SP_DISK_MAP_COLOR && material->alpha == SP_DISK_ALPHA_MASK &&
                material->color[3] > 0)
                job->cutoff = material->alpha_cutoff / material->color[3];
        }
    }
}

static uint16_t choose_format(const texture_job *job, const sp_image *image)
{
    if (job->settings->storage == SP_STORE_UNCOMPRESSED || job->nearest ||
        image->width * image->height <= MAX_PALETTE_PIXELS)
        return SP_DISK_TEXTURE_RGBA8;
    if (job->source->use == SP_USE_NORMAL)
        return SP_DISK_TEXTURE_BC5;
    return sp_image_is_opaque(image) ? SP_DISK_TEXTURE_BC1 : SP_DISK_TEXTURE_BC3;
}

static void choose_size(const texture_job *job, const sp_image *image, sp_disk_texture *record)
{
    uint32_t width = image->width;
    uint32_t height = image->height;
    while (job->settings->max_size > 0 && sp_max_u32(width, height) > job->settings->max_size) {
        width = sp_max_u32(width / 2, 1);
        height = sp_max_u32(height / 2, 1);
    }
    /* Direct3D and WebGPU want a whole number of blocks in the first mip. */
    uint32_t multiple = record->format == SP_DISK_TEXTURE_RGBA8 ? 1 : 4;
    record->width = (width + multiple - 1) / multiple * multiple;
    record->height = (height + multiple - 1) / multiple * multiple;
    for (uint32_t side = sp_max_u32(record->width, record->height); side > 0; side /= 2)
        record->mip_count++;
}

/* A block that overhangs the image repeats its edge. */
static void encode_block(const sp_image *image, uint32_t left, uint32_t top, uint16_t format,
                         uint8_t *out)
{
    uint8_t block[16 * 4];
    size_t channel_count = format == SP_DISK_TEXTURE_BC5 ? 2 : 4;
    for (uint32_t i = 0; i < 16; i++) {
        size_t x = sp_min_u32(left + i % 4, image->width - 1);
        size_t y = sp_min_u32(top + i / 4, image->height - 1);
        memcpy(block + i * channel_count, image->pixels + 4 * (y * image->width + x),
               channel_count);
    }
    if (format == SP_DISK_TEXTURE_BC5)
        stb_compress_bc5_block(out, block);
    else
        stb_compress_dxt_block(out, block, format == SP_DISK_TEXTURE_BC3, STB_DXT_HIGHQUAL);
}

static void encode_mip(const sp_image *image, uint16_t format, sp_bytes *texels)
{
    if (format == SP_DISK_TEXTURE_RGBA8) {
        size_t size = sp_mip_size(format, image->width, image->height);
        memcpy(texels->data + texels->size, image->pixels, size);
        texels->size += size;
        return;
    }
    for (uint32_t top = 0; top < image->height; top += 4) {
        for (uint32_t left = 0; left < image->width; left += 4) {
            encode_block(image, left, top, format, texels->data + texels->size);
            texels->size += sp_mip_size(format, 4, 4);
        }
    }
}

static void encode_chain(texture_job *job, sp_image image, sp_worker *worker)
{
    const sp_disk_texture *record = &job->record;
    size_t size = 0;
    for (uint32_t i = 0; i < record->mip_count; i++)
        size += sp_mip_size(record->format, sp_max_u32(record->width >> i, 1),
                            sp_max_u32(record->height >> i, 1));
    job->texels.data = sp_arena_alloc(&worker->results, size, 1);

    float coverage = job->cutoff > 0 ? sp_image_coverage(&image, job->cutoff) : 0;
    for (uint32_t i = 0; i < record->mip_count; i++) {
        uint32_t width = sp_max_u32(record->width >> i, 1);
        uint32_t height = sp_max_u32(record->height >> i, 1);
        if (width != image.width || height != image.height)
            image = sp_image_resize(&worker->scratch, &image, job->source->use, width, height);
        sp_image shown = image; /* the next mip is made from `image`, without these corrections */
        if (job->alpha_matters) {
            shown.pixels = sp_arena_copy(&worker->scratch, image.pixels, (size_t)width * height, 4);
            if (job->cutoff > 0)
                sp_image_keep_coverage(&shown, job->cutoff, coverage);
            sp_image_bleed(&shown);
        }
        encode_mip(&shown, record->format, &job->texels);
    }
}

static void encode_texture(void *context, size_t index, sp_worker *worker)
{
    texture_job *job = (texture_job *)context + index;
    const sp_source_texture *source = job->source;
    job->record.flags = source->use == SP_USE_COLOR ? SP_DISK_TEXTURE_SRGB : 0;
    if (job->settings->storage == SP_STORE_REFERENCE && !source->embedded) {
        job->failure = sp_image_measure(source->file.size > 0 ? source->file : source->alpha_file,
                                        &job->record.width, &job->record.height);
        return;
    }

    uint8_t flat = source->use == SP_USE_NORMAL ? 128 : 255;
    uint8_t neutral[4] = {flat, flat, 255, 255};
    sp_image image;
    job->failure = sp_image_decode_texture(&worker->scratch, source, &image);
    if (job->failure)
        image = (sp_image){1, 1, neutral};
    job->alpha_matters = job->alpha_matters || !job->in_material; /* a particle's, for one */
    for (size_t i = 0; i < (size_t)image.width * image.height && !job->alpha_matters; i++)
        image.pixels[4 * i + 3] = 255;
    job->record.format = choose_format(job, &image);
    choose_size(job, &image, &job->record);
    encode_chain(job, image, worker);
}

static void store_textures(sp_build *build, const texture_job *jobs, size_t count, sp_model *model)
{
    enum { TEXTURE_ALIGNMENT = 16 }; /* a whole block, as upload buffers want */
    sp_disk_texture *records = SP_NEW(&build->arena, sp_disk_texture, count);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        records[i] = jobs[i].record;
        records[i].offset = (size + TEXTURE_ALIGNMENT - 1) / TEXTURE_ALIGNMENT * TEXTURE_ALIGNMENT;
        size = (size_t)records[i].offset + jobs[i].texels.size;
        if (jobs[i].failure)
            sp_warn(build, "unreadable-texture",
                    "texture '%s' is left plain because %s; export it again as PNG or JPEG",
                    jobs[i].source->name, jobs[i].failure);
    }
    uint8_t *texels = SP_NEW(&build->arena, uint8_t, size);
    for (size_t i = 0; i < count; i++)
        if (jobs[i].texels.size > 0)
            memcpy(texels + records[i].offset, jobs[i].texels.data, jobs[i].texels.size);
    SP_PUT(build, model, TEXTURES, records, count);
    SP_PUT(build, model, TEXELS, texels, size);
}

sp_result sp_texture_stage(sp_build *build, const sp_texture_settings *settings,
                           const sp_source *source, sp_model *model)
{
    sp_pack pack;
    sp_model_view(model, &pack);
    size_t count = source->textures.count;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    texture_job *jobs = SP_NEW(&build->scratch, texture_job, count);
    for (size_t i = 0; i < count; i++)
        jobs[i] = (texture_job){.source = &source->textures.items[i],
                                .settings = settings,
                                .record = SP_ARRAY(&pack, TEXTURES)[i]};
    note_uses(&pack, jobs);
    sp_jobs_run(build, "textures", count, encode_texture, jobs, &build->scratch);
    store_textures(build, jobs, count, model);
    sp_arena_rewind(&build->scratch, mark);
    return SP_DONE;
}
