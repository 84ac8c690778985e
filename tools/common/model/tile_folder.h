/* Writing the folder of tiles beside an index. Files are added before the new index is in place and
 * removed after it, so whichever index is there finds all of its own, wherever a run is stopped. */
#ifndef SP_COMMON_TILE_FOLDER_H
#define SP_COMMON_TILE_FOLDER_H

#include "tools/common/base/spill.h"
#include "tools/common/model/tile_files.h"

/* An entry of an index that is being made. */
typedef struct sp_listed_tile {
    sp_disk_tile record;
    sp_bytes file; /* in a spill; empty if it has none */
} sp_listed_tile;

typedef SP_LIST(sp_listed_tile) sp_tile_list;

/* Makes a whole pack the entry's file. */
static inline void sp_listed_tile_set(sp_listed_tile *tile, sp_bytes pack)
{
    tile->file = pack;
    tile->record.size = pack.size;
    tile->record.checksum = pack.size > 0 ? ((const sp_disk_header *)pack.data)->checksum : 0;
}

/* Names the files, and lists them in the index. */
void sp_tile_list_finish(sp_build *build, sp_spill *spill, const sp_tile_list *tiles,
                         sp_model *index);

/* Of all the files. */
uint64_t sp_tile_list_size(const sp_tile_list *tiles);

/* Fails if an index may not be written at that path. */
sp_result sp_check_index_output(sp_build *build, const char *index_path);

/* Puts the files and then the index in place, and clears the stale tiles. */
sp_result sp_tile_list_write(sp_build *build, sp_spill *spill, const sp_tile_list *tiles,
                             const sp_model *index, const char *index_path);

/* Removes the tiles beside `path` that the pack there, which need be no index, does not use. Only a
 * pack whose name is the hash of its own bytes, or a download of one, is ever removed. */
void sp_clear_stale_tiles(sp_build *build, const sp_model *pack, const char *path);

#endif
