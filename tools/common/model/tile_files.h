/* The files of a tiled world, as the tools find and open them. */
#ifndef SP_COMMON_TILE_FILES_H
#define SP_COMMON_TILE_FILES_H

#include "scenepack/tiles.h"
#include "tools/common/model/model.h"

/* "town.spk.tiles" for "town.spk". */
const char *sp_tile_folder(sp_arena *arena, const char *index_path);

/* For the `name` of an sp_disk_tile. */
const char *sp_tile_file_name(sp_arena *arena, const uint8_t name[16]);

/* Beside an index that is a download, the tiles are downloads too. */
const char *sp_tile_path(sp_arena *arena, const char *index_path, const sp_tile *tile);

/* As sp_map_input, for one entry of an index, which must have a file. One that is missing, damaged
 * or not this world's is an error that names it. It is linked to `library`, which may be NULL
 * unless it is thin: it is then assembled in build->arena. */
sp_result sp_map_tile(sp_build *build, const char *index_path, const sp_pack *index,
                      uint32_t number, bool verify, const sp_pack *library, sp_pack *pack);

/* Is given each tile in turn, verified and with its textures, and a build that ends with the call.
 * Its warnings and errors are passed on. Anything but SP_DONE ends the walk. */
typedef sp_result sp_tile_visitor(void *context, sp_build *build, uint32_t number,
                                  const sp_tile *tile, const sp_pack *pack);

/* With `all`, it also visits the library and the stand-ins that have files. `visit` may be NULL. */
sp_result sp_visit_tiles(sp_build *build, const char *index_path, const sp_pack *index, bool all,
                         sp_tile_visitor *visit, void *context);

/* Of the whole world, about `origin`. */
sp_box sp_index_bounds(const sp_pack *index, const double origin[3]);

#endif
