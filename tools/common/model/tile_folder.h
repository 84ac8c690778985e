/* Writing the folder of tiles beside an index. Files are added before the new index is in place and
 * removed after it, so whichever index is there finds all of its own, wherever a run is stopped. */
#ifndef SP_COMMON_TILE_FOLDER_H
#define SP_COMMON_TILE_FOLDER_H

#include "tools/common/model/tile_files.h"

#define SP_TILE_WRITER_BATCH 32

typedef struct sp_tile_writer {
    sp_build *build;
    const char *folder;
    sp_output outputs[SP_TILE_WRITER_BATCH]; /* on their way to the disk together */
    size_t count;
} sp_tile_writer;

/* Fills in the record's name, size and checksum for a pack. */
void sp_name_tile(sp_bytes pack, sp_disk_tile *record);

/* Fails if an index may not be written at that path. */
sp_result sp_tile_writer_begin(sp_build *build, const char *index_path, sp_tile_writer *writer);

/* Writes a record's file, unless it has none or the folder holds it already. */
sp_result sp_tile_writer_add(sp_tile_writer *writer, const sp_disk_tile *record, sp_bytes pack);

/* Call it whatever happened, with the `result` so far. If all is well it puts the last files and
 * then the index in place, and clears the stale tiles. */
sp_result sp_tile_writer_end(sp_tile_writer *writer, sp_result result, const sp_model *index,
                             const char *index_path);

/* Removes the tiles beside `path` that the pack there, which need be no index, does not use. Only a
 * pack whose name is the hash of its own bytes, or a download of one, is ever removed. */
void sp_clear_stale_tiles(sp_build *build, const sp_model *pack, const char *path);

#endif
