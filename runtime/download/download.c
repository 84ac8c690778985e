/* Reads a download's header, gathers its blocks from pieces of any size, and applies each.
 *
 * The caller's memory holds the image, the download itself, and three buffers of a block each.
 * Every block is charged for what it unpacks against a budget that follows from the image's size,
 * so a small file cannot buy much time. */
#include "scenepack_download.h"

#include "runtime/core/pack/pack.h"
#include "runtime/download/codecs.h"
#include "runtime/download/mips.h"
#include "runtime/download/records.h"
#include "runtime/download/split_bvh.h"

#include <string.h>

_Static_assert(sizeof(sp_spkz_header) == SP_DOWNLOAD_HEADER_SIZE,
               "the public size is the real one");

/* The content of a PREVIEW block: the sources follow the last entry of the directory. */
typedef struct preview_plan {
    sp_disk_header header;
    sp_disk_section directory[SP_DISK_MAX_SECTIONS];
    uint64_t sources[SP_DISK_MAX_SECTIONS];
} preview_plan;

struct sp_download {
    sp_spkz_header header;
    uint8_t *image;
    uint8_t *pending; /* the block that is arriving, and its payload */
    uint8_t *content; /* what zstd makes of a payload */
    uint8_t *spare;
    size_t pending_size;
    uint64_t received_size;
    uint64_t budget;
    sp_status status;
    uint32_t preview_count;
    preview_plan preview;
};

static uint64_t round_up(uint64_t size)
{
    return (size + SP_DISK_ALIGNMENT - 1) / SP_DISK_ALIGNMENT * SP_DISK_ALIGNMENT;
}

/* ---- The header ---- */

static bool has_sound_sizes(const sp_spkz_header *header)
{
    uint64_t earned =
        header->image_size > SP_SPKZ_ALLOWANCE ? header->image_size - SP_SPKZ_ALLOWANCE : 0;
    return header->file_size > sizeof *header && header->pack_size >= sizeof(sp_disk_header) &&
           header->pack_size <= header->image_size &&
           header->image_size <= SP_SPKZ_MAX_IMAGE_SIZE &&
           (earned + SP_SPKZ_MAX_RATIO - 1) / SP_SPKZ_MAX_RATIO <= header->file_size &&
           header->block_limit <= SP_SPKZ_MAX_BLOCK_LIMIT;
}

static sp_status read_header(const uint8_t *bytes, size_t size, sp_spkz_header *header)
{
    enum { NAME_SIZE = 4, CHECKED_FROM = offsetof(sp_spkz_header, file_size) };
    if (!bytes && size > 0)
        return SP_ERR_ARGUMENT;
    if (size < NAME_SIZE)
        return size == 0 || memcmp(bytes, SP_SPKZ_SIGNATURE, size) == 0 ? SP_ERR_TRUNCATED
                                                                        : SP_ERR_NOT_A_PACK;
    if (memcmp(bytes + 1, &SP_SPKZ_SIGNATURE[1], NAME_SIZE - 1) != 0)
        return SP_ERR_NOT_A_PACK;
    if (size < sizeof *header)
        return SP_ERR_TRUNCATED;
    memcpy(header, bytes, sizeof *header);
    if (memcmp(bytes, SP_SPKZ_SIGNATURE, sizeof header->signature) != 0)
        return SP_ERR_TEXT_MODE;
    if (header->version > SP_SPKZ_VERSION)
        return SP_ERR_UNSUPPORTED;
    bool sound =
        header->version != 0 && has_sound_sizes(header) &&
        header->checksum == sp_checksum(bytes + CHECKED_FROM, sizeof *header - CHECKED_FROM);
    return sound ? SP_OK : SP_ERR_CORRUPT;
}

static uint64_t buffer_size(const sp_spkz_header *header)
{
    return round_up(sizeof(sp_spkz_block) + header->block_limit);
}

static uint64_t memory_needed(const sp_spkz_header *header)
{
    return round_up(header->image_size) + round_up(sizeof(sp_download)) + 3 * buffer_size(header);
}

sp_status sp_download_size(const void *bytes, size_t size, size_t *memory_size)
{
    sp_spkz_header header;
    *memory_size = 0;
    sp_status status = read_header(bytes, size, &header);
    if (status != SP_OK)
        return status;
    if (memory_needed(&header) > SIZE_MAX / 2)
        return SP_ERR_FULL;
    *memory_size = (size_t)memory_needed(&header);
    return SP_OK;
}

sp_status sp_download_init(const void *bytes, size_t size, void *memory, size_t memory_size,
                           sp_download **download)
{
    sp_spkz_header header;
    *download = NULL;
    sp_status status = read_header(bytes, size, &header);
    if (status != SP_OK)
        return status;
    if (!memory || (uintptr_t)memory % 8 != 0 || memory_size < memory_needed(&header))
        return SP_ERR_ARGUMENT;

    /* A byte of the image has at most two of content, and a node or a mip is visited once more. */
    enum { WORK_PER_BYTE = 4 };
    sp_download *made = (sp_download *)((uint8_t *)memory + round_up(header.image_size));
    memset(made, 0, sizeof *made);
    made->header = header;
    made->image = memory;
    made->pending = (uint8_t *)made + round_up(sizeof *made);
    made->content = made->pending + buffer_size(&header);
    made->spare = made->content + buffer_size(&header);
    made->received_size = sizeof header;
    made->budget = WORK_PER_BYTE * header.image_size + SP_SPKZ_ALLOWANCE;
    memset(memory, 0, sizeof(sp_disk_header)); /* it has no sections until a block says so */
    status = sp_download_feed(made, (const uint8_t *)bytes + sizeof header, size - sizeof header);
    *download = status == SP_OK ? made : NULL;
    return status;
}

/* ---- Previews ---- */

static bool keep_preview(sp_download *download, size_t content_size)
{
    const sp_disk_header *header = (const sp_disk_header *)download->content;
    if (content_size < sizeof *header || header->section_count > SP_DISK_MAX_SECTIONS)
        return false;
    size_t count = header->section_count;
    size_t head_size = sizeof *header + count * sizeof(sp_disk_section);
    if (content_size != head_size + count * sizeof(uint64_t))
        return false;

    const sp_disk_section *directory = (const sp_disk_section *)(header + 1);
    const uint64_t *sources = (const uint64_t *)(directory + count);
    uint64_t image_size = download->header.image_size;
    uint64_t end = head_size;
    for (size_t i = 0; i < count; i++) {
        const sp_disk_section *entry = &directory[i];
        if (entry->offset != round_up(end) || entry->stride == 0 || sources[i] > image_size ||
            entry->count > (image_size - sources[i]) / entry->stride)
            return false;
        end = entry->offset + entry->count * entry->stride;
    }
    if (header->file_size != end || end > 2 * image_size)
        return false;
    download->preview.header = *header;
    memcpy(download->preview.directory, directory, count * sizeof *directory);
    memcpy(download->preview.sources, sources, count * sizeof *sources);
    download->preview_count++;
    return true;
}

sp_status sp_download_preview(const sp_download *download, void *memory, size_t size)
{
    const preview_plan *plan = &download->preview;
    if (download->preview_count == 0)
        return SP_ERR_MISSING;
    if (!memory || (uintptr_t)memory % 8 != 0 || size < plan->header.file_size)
        return SP_ERR_ARGUMENT;
    uint8_t *out = memory;
    size_t end = sizeof plan->header + plan->header.section_count * sizeof *plan->directory;
    memcpy(out, plan, end);
    for (uint32_t i = 0; i < plan->header.section_count; i++) {
        const sp_disk_section *entry = &plan->directory[i];
        const uint8_t *source = download->image + plan->sources[i];
        size_t section_size = (size_t)entry->count * entry->stride;
        if (sp_checksum(source, section_size) != entry->checksum)
            return SP_ERR_CORRUPT;
        memset(out + end, 0, (size_t)entry->offset - end);
        memcpy(out + entry->offset, source, section_size);
        end = (size_t)entry->offset + section_size;
    }
    return SP_OK;
}

/* ---- Blocks ---- */

static bool spend(sp_download *download, uint64_t work)
{
    if (work > download->budget)
        return false;
    download->budget -= work;
    return true;
}

static bool restore_bounds(sp_download *download)
{
    sp_bvh_sections bvh = sp_bvh_sections_find(download->image, (size_t)download->header.pack_size);
    if (!spend(download, bvh.node_count * sizeof *bvh.nodes))
        return false;
    for (size_t i = bvh.node_count; i-- > 0;)
        sp_convert_node(&bvh, i, true, (sp_disk_bvh_node *)&bvh.nodes[i]);
    return true;
}

static bool restore_mips(sp_download *download, size_t content_size)
{
    const sp_spkz_mip_chain *chains = (const sp_spkz_mip_chain *)download->content;
    for (size_t i = 0; i < content_size / sizeof *chains; i++) {
        uint64_t size = sp_mip_chain_size(&chains[i]);
        if (size == 0 || !spend(download, size) ||
            !sp_range_within(chains[i].offset, size, download->header.image_size))
            return false;
        uint8_t *texels = download->image + chains[i].offset;
        sp_convert_mips(&chains[i], texels, true, texels);
    }
    return content_size % sizeof *chains == 0;
}

static bool fill_range(sp_download *download, const sp_spkz_block *block, size_t content_size)
{
    const sp_spkz_header *header = &download->header;
    if (block->size > header->block_limit || !spend(download, block->size) ||
        !sp_range_within(block->offset, block->size + block->padding, header->image_size))
        return false;
    uint8_t *out = download->image + block->offset;
    memset(out + block->size, 0, block->padding);
    if (block->type != SP_SPKZ_BLOCK_LEAVES)
        return sp_restore_records(block, download->content, content_size, download->image,
                                  (size_t)header->image_size, download->spare);
    sp_bvh_sections bvh = sp_bvh_sections_find(download->image, (size_t)header->pack_size);
    return sp_restore_leaves(&bvh, block, download->content, content_size, out);
}

static bool apply_block(sp_download *download, const sp_spkz_block *block)
{
    enum { CHECKED_FROM = sizeof block->checksum };
    size_t checked_size = sizeof *block + block->payload_size - CHECKED_FROM;
    if (block->checksum != sp_checksum(download->pending + CHECKED_FROM, checked_size) ||
        block->type >= SP_SPKZ_BLOCK_COUNT)
        return false;
    if (block->type == SP_SPKZ_BLOCK_FILLER)
        return true;
    if (block->type == SP_SPKZ_BLOCK_BOUNDS)
        return restore_bounds(download);

    size_t content_size;
    if (!sp_codec_zstd(download->pending + sizeof *block, block->payload_size, download->content,
                       download->header.block_limit, &content_size) ||
        !spend(download, content_size))
        return false;
    if (block->type == SP_SPKZ_BLOCK_MIPS)
        return restore_mips(download, content_size);
    return block->type == SP_SPKZ_BLOCK_PREVIEW ? keep_preview(download, content_size)
                                                : fill_range(download, block, content_size);
}

/* How much of the pending block is known to be needed: its record, and then its payload too. */
static uint64_t wanted_size(const sp_download *download)
{
    const sp_spkz_block *block = (const sp_spkz_block *)download->pending;
    bool has_record = download->pending_size >= sizeof *block;
    return (uint64_t)sizeof *block + (has_record ? block->payload_size : 0);
}

/* Acts on what has been gathered. False on damage. */
static bool advance(sp_download *download)
{
    const sp_spkz_header *header = &download->header;
    uint64_t missing_size = wanted_size(download) - download->pending_size;
    if (missing_size > header->file_size - download->received_size ||
        wanted_size(download) > sizeof(sp_spkz_block) + header->block_limit)
        return false;
    if (missing_size > 0)
        return true;
    download->pending_size = 0;
    return apply_block(download, (const sp_spkz_block *)download->pending) &&
           (download->received_size < header->file_size ||
            sp_checksum(download->image, (size_t)header->pack_size) == header->pack_checksum);
}

sp_status sp_download_feed(sp_download *download, const void *bytes, size_t size)
{
    if (!bytes && size > 0)
        return SP_ERR_ARGUMENT;
    uint64_t awaited_size = download->header.file_size - download->received_size;
    size = size < awaited_size ? size : (size_t)awaited_size;
    for (size_t at = 0; at < size && download->status == SP_OK;) {
        size_t taken = (size_t)wanted_size(download) - download->pending_size;
        taken = taken < size - at ? taken : size - at;
        memcpy(download->pending + download->pending_size, (const uint8_t *)bytes + at, taken);
        at += taken;
        download->pending_size += taken;
        download->received_size += taken;
        if (!advance(download))
            download->status = SP_ERR_CORRUPT;
    }
    return download->status;
}

sp_download_info sp_download_get_info(const sp_download *download)
{
    return (sp_download_info){.file_size = download->header.file_size,
                              .received_size = download->received_size,
                              .pack_size = download->header.pack_size,
                              .preview_size = download->preview.header.file_size,
                              .preview_count = download->preview_count};
}

sp_status sp_download_finish(const sp_download *download, const void **bytes, size_t *size)
{
    *bytes = NULL;
    *size = 0;
    if (download->status != SP_OK)
        return download->status;
    if (download->received_size < download->header.file_size)
        return SP_ERR_TRUNCATED;
    *bytes = download->image;
    *size = (size_t)download->header.pack_size;
    return SP_OK;
}
