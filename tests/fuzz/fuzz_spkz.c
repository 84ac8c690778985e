/* libFuzzer target: any bytes as a download, fed in pieces, with each preview taken.
 *
 * The checksums of the header and the blocks are repaired, so that mutations get past them. The
 * seeds store their zstd frames raw, so that mutations reach the filters too. */
#include "formats/spkz.h"
#include "runtime/core/pack/pack.h"
#include "scenepack_download.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { MAX_MEMORY_SIZE = 4 << 20 };

/* Returns the size of the pieces to feed, which the header's reserved word picks. */
static size_t repair(uint8_t *bytes, size_t size)
{
    sp_spkz_header header;
    memcpy(&header, bytes, sizeof header);
    size_t from = offsetof(sp_spkz_header, file_size);
    header.checksum = sp_checksum(bytes + from, sizeof header - from);
    memcpy(bytes, &header, sizeof header);
    sp_spkz_block block;
    for (size_t at = sizeof header; size - at >= sizeof block;) {
        memcpy(&block, bytes + at, sizeof block);
        if (block.payload_size > size - at - sizeof block)
            break;
        size_t whole = sizeof block + block.payload_size;
        from = sizeof block.checksum;
        block.checksum = sp_checksum(bytes + at + from, whole - from);
        memcpy(bytes + at, &block, sizeof block);
        at += whole;
    }
    return 4096 - header.reserved[0] % 4096;
}

static void take_preview(const sp_download *download, size_t size)
{
    void *bytes = malloc(size);
    sp_pack pack;
    if (sp_download_preview(download, bytes, size) == SP_OK)
        sp_pack_open(&pack, bytes, size);
    free(bytes);
}

static void feed(sp_download *download, const uint8_t *bytes, size_t size, size_t piece_size)
{
    uint32_t preview_count = 0;
    for (size_t at = SP_DOWNLOAD_HEADER_SIZE; at < size; at += piece_size) {
        sp_download_feed(download, bytes + at, size - at < piece_size ? size - at : piece_size);
        sp_download_info info = sp_download_get_info(download);
        if (info.preview_count > preview_count)
            take_preview(download, (size_t)info.preview_size);
        preview_count = info.preview_count;
    }
    const void *unpacked;
    sp_pack pack;
    if (sp_download_finish(download, &unpacked, &size) == SP_OK)
        sp_pack_open(&pack, unpacked, size);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    size_t memory_size;
    sp_download_size(data, size, &memory_size);
    uint8_t *bytes = size >= SP_DOWNLOAD_HEADER_SIZE ? malloc(size) : NULL;
    if (!bytes)
        return 0;
    size_t piece_size = repair(memcpy(bytes, data, size), size);
    if (sp_download_size(bytes, size, &memory_size) == SP_OK && memory_size <= MAX_MEMORY_SIZE) {
        void *memory = calloc(memory_size, 1);
        sp_download *download;
        if (sp_download_init(bytes, SP_DOWNLOAD_HEADER_SIZE, memory, memory_size, &download) ==
            SP_OK)
            feed(download, bytes, size, piece_size);
        free(memory);
    }
    free(bytes);
    return 0;
}
