/* Exports a tiled world a tile at a time. An OBJ takes them all; other formats get a file each. */
#include "tools/common/base/path.h"
#include "tools/common/base/text.h"
#include "tools/common/model/tile_files.h"
#include "tools/scenedump/export.h"

#include <math.h>

typedef struct world_export {
    const sp_export *whole;
    sp_result (*write)(const sp_export *export);
    struct sp_obj_file *obj; /* NULL for a file each */
    uint32_t count;
} world_export;

static sp_result export_tile(void *context, sp_build *build, uint32_t number, const sp_tile *tile,
                             const sp_pack *pack)
{
    (void)number;
    world_export *self = context;
    sp_dump dump = {.build = build, .pack = pack, .out = self->whole->dump->out};
    SP_TRY(sp_dump_check(&dump, sp_pack_get_info(pack, &dump.info)));
    sp_export export = *self->whole;
    export.dump = &dump;
    sp_export_prepare(&export);
    if (self->obj) {
        sp_obj_file_add(self->obj, &export);
        return SP_DONE;
    }
    double side = sp_tile_side(self->whole->dump->pack);
    export.path = sp_arena_format(&build->arena, "%s_%.0f_%.0f%s",
                                  sp_path_without_extension(&build->arena, export.path),
                                  floor(tile->origin[0] / side), floor(tile->origin[2] / side),
                                  sp_path_extension(export.path));
    self->count++;
    return self->write(&export);
}

sp_result sp_export_world(const sp_export *export, sp_result (*write)(const sp_export *export))
{
    sp_build *build = export->dump->build;
    world_export self = {.whole = export, .write = write};
    if (write == sp_export_obj)
        SP_TRY(sp_obj_file_begin(build, export->path, &self.obj));
    sp_result result =
        sp_visit_tiles(build, build->file, export->dump->pack, false, export_tile, &self);
    if (self.obj)
        return sp_obj_file_end(self.obj, result);
    if (result == SP_DONE)
        fprintf(export->dump->out, "%u files, one for each tile: %s_COLUMN_ROW%s\n", self.count,
                sp_text_printable(&build->arena,
                                  sp_path_without_extension(&build->arena, export->path)),
                sp_path_extension(export->path));
    return result;
}
