/* libFuzzer target: a thin tile, and then at the next multiple of 64 bytes its library. Their
 * headers' checksums are repaired, and each gets a block of its own, so that a stray read is seen.
 */
#include "runtime/core/pack/pack.h"
#include "scenepack/tiles.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_PACK_SIZE = 1 << 20 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void *open_copy(sp_pack *pack, const uint8_t *data, size_t size)
{
    sp_disk_header *header = size >= sizeof *header ? malloc(size) : NULL;
    if (header) {
        memcpy(header, data, size);
        if (header->section_count <= (size - sizeof *header) / sizeof(sp_disk_section))
            header->checksum = sp_head_checksum(header);
    }
    (void)sp_pack_open(pack, header, header ? size : 0);
    return header;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sp_disk_header header;
    if (size < sizeof header)
        return 0;
    memcpy(&header, data, sizeof header);
    size_t end = header.file_size < size ? (size_t)header.file_size : size;
    size_t next = end + (0 - end) % SP_DISK_ALIGNMENT;
    next = next < size ? next : size;
    sp_pack tile;
    sp_pack library;
    void *tile_bytes = open_copy(&tile, data, end);
    void *library_bytes = open_copy(&library, data + next, size - next);

    /* What the runs say that they need, or else too little. */
    uint64_t needed = 0;
    for (uint32_t i = 0; i < SP_COUNT(&tile, TILE_RUNS); i++)
        needed += SP_ARRAY(&tile, TILE_RUNS)[i].size + SP_ARRAY(&tile, TILE_RUNS)[i].padding;
    size_t room = (size_t)((needed - 1) % MAX_PACK_SIZE + 1);
    void *memory = malloc(room);
    if (sp_tile_assemble(&tile, &library, memory, room) == SP_OK)
        (void)sp_pack_verify(&tile, NULL);
    (void)sp_pack_verify(&library, NULL);
    free(memory);
    free(library_bytes);
    free(tile_bytes);
    return 0;
}
