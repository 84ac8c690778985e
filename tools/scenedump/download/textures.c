/* Prediction suits photographs and paintings. Flat colours and repeating patterns can do better
 * without it, so each texture is tried both ways. */
#include "tools/scenedump/download/textures.h"

#include "runtime/download/mips.h"
#include "tools/scenedump/download/filter.h"

#include <string.h>
#include <zstd.h>

enum { TRIAL_LEVEL = 3, MIN_MIPS_SIZE = 256 };

/* With endpoints and selectors apart, as the filter that usually wins has them. */
static size_t trial_size(sp_arena *scratch, const uint8_t *blocks, size_t size)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    size_t capacity = ZSTD_compressBound(size);
    uint8_t *columns = sp_arena_alloc(scratch, size, 1);
    uint8_t *out = sp_arena_alloc(scratch, capacity, 1);
    sp_split_planes(blocks, size / 8, 8, 4, columns);
    size_t total = 0;
    for (size_t i = 0; i < 2; i++) {
        size_t made = ZSTD_compress(out, capacity, columns + i * size / 2, size / 2, TRIAL_LEVEL);
        if (ZSTD_isError(made))
            sp_arena_run_out(scratch, size);
        total += made;
    }
    sp_arena_rewind(scratch, mark);
    return total;
}

sp_mip_chains sp_predict_mips(sp_build *build, const sp_pack *pack, sp_model_section *texels)
{
    const uint8_t *whole = texels->data;
    uint8_t *stored = sp_arena_copy(&build->arena, whole, (size_t)texels->entry.count, 1);
    texels->data = stored;
    sp_mip_chains chains = {0};
    uint64_t end = 0; /* textures that overlap are left as they are */
    for (uint32_t i = 0; i < SP_COUNT(pack, TEXTURES); i++) {
        const sp_disk_texture *texture = &SP_ARRAY(pack, TEXTURES)[i];
        sp_spkz_mip_chain chain = {texels->entry.offset + texture->offset, (uint16_t)texture->width,
                                   (uint16_t)texture->height, texture->format, 1};
        size_t first_size = (size_t)sp_mip_chain_size(&chain);
        chain.mip_count = (uint16_t)texture->mip_count;
        size_t size = (size_t)sp_mip_chain_size(&chain);
        if (size < first_size + MIN_MIPS_SIZE || texture->offset < end ||
            !sp_range_within(texture->offset, size, texels->entry.count))
            continue;
        end = texture->offset + size;
        sp_convert_mips(&chain, whole + texture->offset, false, stored + texture->offset);
        size_t mips = (size_t)texture->offset + first_size;
        size -= first_size;
        if (trial_size(&build->scratch, stored + mips, size) <
            trial_size(&build->scratch, whole + mips, size))
            *SP_PUSH(&build->arena, chains) = chain;
        else
            memcpy(stored + mips, whole + mips, size);
    }
    return chains;
}
