/* Compresses a download's blocks side by side and joins them. The result is unpacked and compared
 * before anyone gets it, since the pack may be thrown away once it has been sent. */
#include "tools/scenedump/download/encode.h"

#include "runtime/core/base/vec.h"
#include "tools/common/model/unpack.h"
#include "tools/scenedump/download/filter.h"
#include "tools/scenedump/download/schedule.h"

/* Lengthens a file that would otherwise look like one that lies about its size. */
static void add_filler(sp_arena *arena, sp_schedule *schedule, uint64_t *file_size)
{
    enum { FILLER_SIZE = 4096 };
    uint8_t *zeros = sp_arena_alloc(arena, FILLER_SIZE, 1);
    while (schedule->image_size > SP_SPKZ_ALLOWANCE + SP_SPKZ_MAX_RATIO * *file_size) {
        *SP_PUSH(arena, schedule->jobs) =
            (sp_block_job){.block.type = SP_SPKZ_BLOCK_FILLER, .payload = {zeros, FILLER_SIZE}};
        *file_size += sizeof(sp_spkz_block) + FILLER_SIZE;
    }
}

/* Returns where the next one goes. */
static uint8_t *put_block(const sp_block_job *job, uint8_t *out)
{
    sp_spkz_block block = job->block;
    block.payload_size = (uint32_t)job->payload.size;
    if (block.type != SP_SPKZ_BLOCK_REPEATS)
        block.source = 0;
    memcpy(out, &block, sizeof block);
    if (block.payload_size > 0)
        memcpy(out + sizeof block, job->payload.data, block.payload_size);
    size_t size = sizeof block + block.payload_size;
    block.checksum = sp_checksum(out + sizeof block.checksum, size - sizeof block.checksum);
    memcpy(out, &block, sizeof block);
    return out + size;
}

static sp_bytes join(sp_arena *arena, const sp_disk_header *pack, sp_schedule *schedule)
{
    sp_spkz_header header = {.version = SP_SPKZ_VERSION,
                             .file_size = sizeof header,
                             .pack_size = pack->file_size,
                             .image_size = schedule->image_size,
                             .pack_checksum = sp_checksum(pack, (size_t)pack->file_size)};
    for (size_t i = 0; i < schedule->jobs.count; i++)
        header.file_size += sizeof(sp_spkz_block) + schedule->jobs.items[i].payload.size;
    add_filler(arena, schedule, &header.file_size);

    sp_bytes file = {sp_arena_alloc(arena, (size_t)header.file_size, 1), (size_t)header.file_size};
    uint8_t *out = file.data + sizeof header;
    for (size_t i = 0; i < schedule->jobs.count; i++) {
        const sp_block_job *job = &schedule->jobs.items[i];
        out = put_block(job, out);
        uint32_t stored = sp_max_u32((uint32_t)job->payload.size, (uint32_t)job->content_size);
        header.block_limit = sp_max_u32(header.block_limit, sp_max_u32(stored, job->block.size));
    }
    size_t checked_from = offsetof(sp_spkz_header, file_size);
    memcpy(header.signature, SP_SPKZ_SIGNATURE, sizeof header.signature);
    header.checksum = sp_checksum((uint8_t *)&header + checked_from, sizeof header - checked_from);
    memcpy(file.data, &header, sizeof header);
    return file;
}

sp_result sp_encode_download(sp_build *build, const sp_pack *pack, sp_bytes *file)
{
    const sp_disk_header *header = sp_pack_header(pack);
    sp_schedule schedule = sp_schedule_download(build, pack);
    sp_pin_codec_versions();
    sp_jobs_run(build, "compress", schedule.jobs.count, sp_compress_block, schedule.jobs.items,
                &build->arena);
    *file = join(&build->arena, header, &schedule);

    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_pack back;
    bool is_exact = sp_open_pack_or_download(&build->scratch, *file, false, &back) == SP_OK &&
                    back.private_size == header->file_size &&
                    memcmp(back.private_bytes, header, (size_t)header->file_size) == 0;
    sp_arena_rewind(&build->scratch, mark);
    if (!is_exact)
        return sp_fail(build, SP_BUG, "internal",
                       "the download would not unpack to the same bytes, so it is not written; "
                       "this is a bug in Scenepack, and the pack itself can be sent");
    return SP_DONE;
}
