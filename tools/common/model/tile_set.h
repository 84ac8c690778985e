/* A tiled world that a tool has open: a stream, and the packs that are attached to it. */
#ifndef SP_COMMON_TILE_SET_H
#define SP_COMMON_TILE_SET_H

#include "tools/common/model/tile_files.h"

typedef struct sp_open_tile {
    sp_pack pack;
    sp_build memory;  /* its arena lasts until the tile is closed, and is the tool's to use too */
    sp_result result; /* of reading it */
    void *user_data;
} sp_open_tile;

typedef struct sp_tile_set {
    const char *path;
    const sp_pack *index;
    sp_stream *stream;
    sp_open_tile **open; /* for each entry of the index, or NULL */
} sp_tile_set;

/* `world` needs room for sp_tile_count more placements. The set's own memory is in `arena`. */
sp_result sp_tile_set_open(sp_build *build, sp_arena *arena, const char *path, const sp_pack *index,
                           sp_world *world, sp_tile_set *set);

/* Maps an entry and attaches it. A failure is an error on `build`. */
sp_result sp_tile_set_load(sp_build *build, sp_tile_set *set, uint32_t number, bool verify);

/* The same in two steps. The first may run on any thread, and the second must follow it. */
sp_open_tile *sp_tile_set_read(sp_memory_policy *policy, const sp_tile_set *set, uint32_t number,
                               bool verify);
sp_result sp_tile_set_attach(sp_build *build, sp_tile_set *set, uint32_t number,
                             sp_open_tile *tile);

/* Closes an entry that sp_stream_next_unload gave. */
void sp_tile_set_unload(sp_tile_set *set, uint32_t number);

/* Closes them all. The world must not be used again. A set that is zero is left alone. */
void sp_tile_set_close(sp_tile_set *set);

#endif
