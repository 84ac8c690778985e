/* Compiles a scene whose `world.tile` is set, and writes the result. */
#ifndef SP_TILES_WORLD_H
#define SP_TILES_WORLD_H

#include "tools/scenec/pipeline/compile.h"

/* Leaves the index in compilation->model, and the rest in compilation->tiling. A shard only bakes
 * its tiles into the cache. */
sp_result sp_tiling_compile(sp_compiler *compiler, const sp_request *request,
                            const sp_stage_cache *cache, sp_compilation *compilation);

/* Releases the temporary files. `tiling` may be NULL. */
void sp_tiling_free(struct sp_tiling *tiling);

/* Of all the files but the index, and of the tiles' triangles. */
uint64_t sp_tiling_size(const struct sp_tiling *tiling);
uint64_t sp_tiling_triangle_count(const struct sp_tiling *tiling);

/* Writes the tiles that the folder lacks, and then the index. */
sp_result sp_tiling_write(const struct sp_tiling *tiling, const sp_model *index, const char *path);

/* Notes that a scene which was built as one pack would do better in tiles, if it would. */
void sp_tiling_suggest(sp_build *build, const sp_settings *settings, const sp_model *model);

#endif
