/* Writes a pack as a download or as a plain pack, and with an index all of its tiles. */
#include "tools/common/base/output.h"
#include "tools/common/base/text.h"
#include "tools/common/model/tile_files.h"
#include "tools/scenedump/download/encode.h"
#include "tools/scenedump/export.h"

typedef struct pack_export {
    sp_build *build;
    const char *path;
    sp_export_sizes sizes;
} pack_export;

/* On a build of its own, so that a world takes no more memory than its largest tile. */
static sp_result write_one(pack_export *self, const sp_pack *pack, const char *path)
{
    const sp_disk_header *header = sp_pack_header(pack);
    sp_bytes file = {(uint8_t *)header, (size_t)header->file_size};
    sp_build encoder = {.arena.policy = self->build->arena.policy,
                        .scratch.policy = self->build->arena.policy,
                        .thread_count = self->build->thread_count,
                        .file = path};
    bool is_download = sp_text_ends_with(path, ".spkz");
    sp_result result = is_download ? sp_encode_download(&encoder, pack, &file) : SP_DONE;
    for (size_t i = 0; i < encoder.messages.count; i++)
        sp_say(self->build, &encoder.messages.items[i]);
    if (result == SP_DONE)
        result =
            sp_write_output(self->build, path, is_download ? SP_TYPE_DOWNLOAD : SP_TYPE_PACK, file);
    self->sizes.packs += header->file_size;
    self->sizes.written += file.size;
    sp_build_free(&encoder);
    return result;
}

static sp_result write_tile(void *context, uint32_t number, const sp_tile *tile,
                            const sp_pack *pack)
{
    (void)number;
    pack_export *self = context;
    return write_one(self, pack, sp_tile_path(&self->build->arena, self->path, tile));
}

sp_result sp_export_pack(const sp_dump *dump, const char *path, sp_export_sizes *sizes)
{
    pack_export self = {.build = dump->build, .path = path};
    bool is_download = sp_text_ends_with(path, ".spkz");
    SP_TRY(sp_check_output(self.build, path, is_download ? SP_TYPE_DOWNLOAD : SP_TYPE_PACK));
    /* Tiles are named by their content and the index comes last, so an earlier export stays whole
     * until this one is. */
    SP_TRY(sp_visit_tiles(self.build, self.build->file, dump->pack, true, write_tile, &self));
    SP_TRY(write_one(&self, dump->pack, path));
    *sizes = self.sizes;
    return SP_DONE;
}
