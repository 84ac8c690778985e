/* Stores each texture once for the whole world, in a pack of its own. A tile names its textures by
 * key, and is baked with small previews, so that no image is decoded for each tile that shows it.
 */
#include "tools/common/base/jobs.h"
#include "tools/common/base/sort.h"
#include "tools/scenec/pipeline/tiles/tiling.h"
#include "tools/scenec/texture/mips.h"

#include <stdlib.h>

/* In pixels. The baker wants more of an image whose alpha shapes a shadow. */
#define PREVIEW_SIDE 256u
#define ALPHA_PREVIEW_SIDE 1024u
#define TERRAIN_IMAGE_SIDE 4096u

enum { TEXTURE_ALIGNMENT = 16 };

typedef struct texture_job {
    sp_indices materials; /* that use it */
    sp_bytes texels;
    sp_build build; /* for its messages */
    sp_result result;
} texture_job;

typedef struct library {
    sp_tiling *world;
    texture_job *jobs;
} library;

static sp_image shrunk(sp_arena *arena, const sp_image *image, sp_texture_use use, uint32_t side)
{
    return image->width <= side && image->height <= side
               ? *image
               : sp_image_resize(arena, image, use, sp_min_u32(image->width, side),
                                 sp_min_u32(image->height, side));
}

static bool is_stretched_over_terrain(const sp_tiling *world, uint32_t material)
{
    const sp_source *source = world->source;
    for (size_t i = source->meshes.count; world->settings->terrain.tile == 0 && i-- > 0;)
        if (source->meshes.items[i].terrain)
            return source->meshes.items[i].material == material;
    return false;
}

static sp_result make_preview(sp_tiling *world, texture_job *job, uint32_t index)
{
    sp_build *build = &job->build;
    const sp_source_texture *source = &world->source->textures.items[index];
    sp_source_texture *preview = &world->textures[index].preview;
    *preview = (sp_source_texture){.name = source->name, .use = source->use};
    sp_image image;
    if (source->use == SP_USE_NORMAL || sp_image_decode_texture(&build->scratch, source, &image))
        image = (sp_image){1, 1, (uint8_t[4]){255, 255, 255, 255}};
    uint32_t side = PREVIEW_SIDE;
    for (size_t i = 0; i < job->materials.count; i++) {
        uint32_t material = job->materials.items[i];
        if (world->source->materials.items[material].record.alpha != SP_DISK_ALPHA_OPAQUE)
            side = ALPHA_PREVIEW_SIDE;
        if (world->settings->terrain.texture && is_stretched_over_terrain(world, material)) {
            sp_image whole = shrunk(&build->scratch, &image, source->use, TERRAIN_IMAGE_SIDE);
            sp_bytes pixels = {whole.pixels, 4 * (size_t)whole.width * whole.height};
            SP_TRY(sp_spill_move(build, world->spill, &pixels));
            world->terrain.image = (sp_image){whole.width, whole.height, pixels.data};
        }
    }
    image = shrunk(&build->scratch, &image, source->use, side);
    preview->file = sp_image_encode_tga(&build->scratch, &image);
    return sp_spill_move(build, world->spill, &preview->file);
}

/* Runs the texture stage on a scene of this one texture, and the materials that use it. */
static sp_result encode(sp_tiling *world, texture_job *job, uint32_t index)
{
    sp_build work = sp_tiling_job_build(world, 1);
    sp_disk_material *materials = SP_NEW(&work.arena, sp_disk_material, job->materials.count);
    for (size_t i = 0; i < job->materials.count; i++) {
        materials[i] = world->source->materials.items[job->materials.items[i]].record;
        for (uint32_t k = 0; k < SP_DISK_MAP_COUNT; k++)
            materials[i].maps[k].texture = materials[i].maps[k].texture == index ? 0 : SP_NONE;
    }
    sp_source source = {.textures = {&world->source->textures.items[index], 1, 1}};
    sp_model model = {0};
    SP_PUT(&work, &model, MATERIALS, materials, job->materials.count);
    SP_PUT(&work, &model, TEXTURES, (&(sp_disk_texture){.width = 1, .height = 1}), 1);
    bool cached;
    sp_stage_call call = {
        .build = &work, .settings = world->settings, .source = &source, .model = &model};
    sp_result result = sp_stage_run(&sp_stage_textures, call, &world->cache, &cached);

    sp_pack pack;
    sp_model_view(&model, &pack);
    sp_tiling_texture *texture = &world->textures[index];
    texture->record = *SP_ARRAY(&pack, TEXTURES);
    job->texels = (sp_bytes){(uint8_t *)SP_ARRAY(&pack, TEXELS), SP_BYTE_COUNT(&pack, TEXELS)};
    sp_key key = {0};
    sp_key_add(&key, &texture->record, sizeof texture->record);
    sp_key_add(&key, job->texels.data, job->texels.size);
    texture->key = job->texels.size > 0 ? key.low | 1 : 0;
    if (result == SP_DONE)
        result = sp_spill_move(&work, world->spill, &job->texels);
    for (size_t i = 0; i < work.messages.count; i++)
        sp_say(&job->build, &work.messages.items[i]);
    sp_build_free(&work);
    return result;
}

static void prepare_texture(void *context, size_t index, sp_worker *worker)
{
    (void)worker;
    const library *self = context;
    texture_job *job = &self->jobs[index];
    job->build = sp_tiling_job_build(self->world, 1);
    job->result = encode(self->world, job, (uint32_t)index);
    if (job->result == SP_DONE)
        job->result = make_preview(self->world, job, (uint32_t)index);
    sp_arena_free(&job->build.scratch);
    sp_spill_page_out(self->world->spill);
}

typedef struct keyed_texture {
    uint64_t key;
    uint32_t index;
} keyed_texture;

static int compare_keys(const void *left, const void *right)
{
    return SP_COMPARE(((const keyed_texture *)left)->key, ((const keyed_texture *)right)->key);
}

static sp_result store(const library *self, sp_build *build)
{
    sp_tiling *world = self->world;
    size_t count = world->source->textures.count;
    keyed_texture *order = SP_NEW(&build->arena, keyed_texture, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (keyed_texture){world->textures[i].key, i};
    sp_sort(order, count, sizeof *order, compare_keys);

    SP_LIST(uint64_t) keys = {0};
    SP_LIST(sp_disk_texture) records = {0};
    SP_LIST(sp_bytes) parts = {0};
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        if (order[i].key == (i > 0 ? order[i - 1].key : 0))
            continue;
        *SP_PUSH(&build->arena, keys) = order[i].key;
        *SP_PUSH(&build->arena, parts) = self->jobs[order[i].index].texels;
        sp_disk_texture *record = SP_PUSH(&build->arena, records);
        *record = world->textures[order[i].index].record;
        record->offset = (size + TEXTURE_ALIGNMENT - 1) / TEXTURE_ALIGNMENT * TEXTURE_ALIGNMENT;
        size = (size_t)record->offset + parts.items[parts.count - 1].size;
    }
    if (keys.count == 0)
        return SP_DONE;

    sp_bytes texels = {.size = size};
    SP_TRY(sp_spill_allocate(build, world->spill, &texels));
    for (size_t i = 0; i < parts.count; i++) {
        memcpy(texels.data + records.items[i].offset, parts.items[i].data, parts.items[i].size);
        sp_spill_touch(world->spill, 2 * parts.items[i].size);
    }
    sp_model model = {0};
    sp_source nothing = {0};
    sp_welded welded;
    sp_stage_call call = {build, world->settings, &nothing, &welded, &model, NULL};
    SP_TRY(sp_stage_run_plainly(&sp_stage_weld, call));
    SP_TRY(sp_stage_run_plainly(&sp_stage_cluster, call));
    SP_PUT(build, &model, TEXTURES, records.items, records.count);
    SP_PUT(build, &model, TEXELS, texels.data, texels.size);
    SP_PUT(build, &model, TEXTURE_KEYS, keys.items, keys.count);

    sp_bytes *file = &world->library.bytes;
    file->size = (size_t)sp_model_size(&model);
    SP_TRY(sp_spill_allocate(build, world->spill, file));
    sp_model_encode_into(&model, file->data);
    sp_spill_page_out(world->spill);
    return SP_DONE;
}

sp_result sp_tiling_make_library(sp_tiling *world)
{
    sp_build *build = world->build;
    const sp_source *source = world->source;
    size_t count = source->textures.count;
    world->textures = SP_NEW(&build->arena, sp_tiling_texture, count);
    library self = {world, SP_NEW(&build->arena, texture_job, count)};
    for (uint32_t i = 0; i < source->materials.count * SP_DISK_MAP_COUNT; i++) {
        const sp_disk_material *material = &source->materials.items[i / SP_DISK_MAP_COUNT].record;
        uint32_t texture = material->maps[i % SP_DISK_MAP_COUNT].texture;
        if (texture != SP_NONE)
            *SP_PUSH(&build->arena, self.jobs[texture].materials) = i / SP_DISK_MAP_COUNT;
    }
    sp_jobs_run(build, "textures", count, prepare_texture, &self, NULL);
    for (texture_job *job = self.jobs; job < self.jobs + count; job++) {
        sp_tiling_adopt(world, &job->build);
        sp_build_free(&job->build);
        SP_TRY(job->result);
    }
    return store(&self, build);
}
