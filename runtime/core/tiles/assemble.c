/* Puts a tile together from its own file and the pieces of meshes that it borrows from the library.
 * It knows nothing of what a piece holds: it copies, and adds to the words that are marked. */
#include "runtime/core/base/argument_checks.h"
#include "runtime/core/tiles/tiles.h"
#include "scenepack/tiles.h"

#include <string.h>

static bool copy_own_run(const sp_pack *file, const sp_disk_tile_run *run, uint8_t *out)
{
    if (!sp_range_within(run->offset, run->size, file->private_size))
        return false;
    memcpy(out, (const uint8_t *)file->private_bytes + run->offset, (size_t)run->size);
    return true;
}

static bool copy_borrowed_run(const sp_pack *library, const sp_disk_tile_run *run, uint8_t *out)
{
    const sp_disk_piece *piece =
        SP_AT(library, PIECES,
              sp_find_key(SP_ARRAY(library, PIECE_KEYS), SP_COUNT(library, PIECE_KEYS), run->key));
    if (!piece || piece->size != run->size || !sp_piece_is_sound(library, piece))
        return false;
    memcpy(out, SP_ARRAY(library, PIECE_BYTES) + piece->offset, (size_t)piece->size);

    const uint32_t addends[4] = {0, run->addends[0], run->addends[1]};
    for (size_t i = 0; i < piece->size / 4 && i / 4 < piece->mark_count; i++) {
        uint32_t word;
        memcpy(&word, out + 4 * i, sizeof word);
        word += addends[SP_ARRAY(library, PIECE_MARKS)[piece->first_mark + i / 4] >> i % 4 * 2 & 3];
        memcpy(out + 4 * i, &word, sizeof word);
    }
    return true;
}

sp_status sp_tile_assemble(sp_pack *pack, const sp_pack *library, void *memory, size_t size)
{
    if (SP_COUNT(pack, TILE_RUNS) == 0)
        return SP_OK;
    if (!library || SP_COUNT(library, PIECES) == 0)
        return SP_ERR_MISSING;
    if (!sp_memory_suits(memory, size, 0))
        return SP_ERR_MEMORY;
    size_t end = 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, TILE_RUNS); i++) {
        const sp_disk_tile_run *run = &SP_ARRAY(pack, TILE_RUNS)[i];
        if (!sp_range_within(run->size, run->padding, size - end))
            return SP_ERR_MEMORY;
        uint8_t *out = (uint8_t *)memory + end;
        if (!(run->key ? copy_borrowed_run(library, run, out) : copy_own_run(pack, run, out)))
            return SP_ERR_CORRUPT;
        memset(out + run->size, 0, run->padding);
        end += (size_t)run->size + run->padding;
    }
    sp_pack_unmap(pack);
    return sp_pack_open(pack, memory, end);
}
