/* Writes a pack as a download or as a plain pack, and with an index all of its tiles. */
#include "tools/common/base/output.h"
#include "tools/common/base/text.h"
#include "tools/common/model/tile_folder.h"
#include "tools/scenedump/download/encode.h"
#include "tools/scenedump/export.h"

typedef struct pack_export {
    sp_build *build;
    const char *path;
    sp_export_sizes sizes;
} pack_export;

static sp_result write_one(pack_export *self, sp_build *build, const sp_pack *pack,
                           const char *path)
{
    const sp_disk_header *header = sp_pack_header(pack);
    sp_bytes file = {(uint8_t *)header, (size_t)header->file_size};
    bool is_download = sp_text_ends_with(path, ".spkz");
    if (is_download)
        SP_TRY(sp_encode_download(build, pack, &file));
    self->sizes.packs += header->file_size;
    self->sizes.written += file.size;
    return sp_write_output(build, path, is_download ? SP_TYPE_DOWNLOAD : SP_TYPE_PACK, file);
}

static sp_result write_tile(void *context, sp_build *build, uint32_t number, const sp_tile *tile,
                            const sp_pack *pack)
{
    (void)number;
    pack_export *self = context;
    const char *path = sp_tile_path(&build->arena, self->path, tile);
    if (tile->file_size == tile->size)
        return write_one(self, build, pack, path);
    sp_pack thin;
    SP_TRY(
        sp_map_as_stored(build, sp_tile_path(&build->arena, self->build->file, tile), true, &thin));
    sp_result result = write_one(self, build, &thin, path);
    sp_pack_unmap(&thin);
    return result;
}

sp_result sp_export_pack(const sp_dump *dump, const char *path, sp_export_sizes *sizes)
{
    pack_export self = {.build = dump->build, .path = path};
    bool is_download = sp_text_ends_with(path, ".spkz");
    SP_TRY(sp_check_output(self.build, path, is_download ? SP_TYPE_DOWNLOAD : SP_TYPE_PACK));
    /* Tiles are named by their content and the index comes last, so an earlier export stays whole
     * until this one is. */
    SP_TRY(sp_visit_tiles(self.build, self.build->file, dump->pack, true, write_tile, &self));
    SP_TRY(write_one(&self, self.build, dump->pack, path));
    sp_model model;
    sp_model_of_pack(self.build, dump->pack, &model);
    sp_clear_stale_tiles(self.build, &model, path);
    *sizes = self.sizes;
    return SP_DONE;
}
