/* A tiled world: its index, and a stream that says which of its packs to have in memory.
 *
 * The runtime opens no files here. The packs lie in a folder whose name is the index's followed by
 * ".tiles", and the game maps them when it likes, on any thread:
 *
 *     sp_stream_update(stream, &options);
 *     while (sp_stream_next_unload(stream, &i))
 *         sp_pack_unmap(&packs[i]);
 *     while (sp_stream_next_load(stream, &i)) {
 *         sp_pack_map(&packs[i], path_of(i));
 *         sp_tile_assemble(&packs[i], &packs[0], memory_for(i), size_of(i));
 *         sp_stream_attach(stream, i, &packs[i]);
 *     }
 *
 * Queries and culling then go to the stream's sp_world. */
#ifndef SCENEPACK_TILES_H
#define SCENEPACK_TILES_H

#include "scenepack/lod.h"
#include "scenepack/world.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The index ---- */

typedef enum sp_tile_kind {
    SP_TILE_WHOLE = 0,    /* one square of the world in full */
    SP_TILE_STAND_IN = 1, /* all that is under it in the tree, merged and simplified */
    SP_TILE_LIBRARY = 2 /* the tiles' textures and shared meshes; if there is one, it comes first */
} sp_tile_kind;

/* One entry of an index. They form a tree in depth-first order. */
typedef struct sp_tile {
    double origin[3];        /* of its pack */
    uint64_t size;           /* of its pack in bytes; 0 for a stand-in with nothing to draw */
    uint64_t triangle_count; /* drawn at full detail, with instances expanded */
    sp_box bounds;           /* about `origin`, of all that is at or under it; may be empty */
    char name[40];           /* of its file; "" if it has none */
    uint32_t kind;           /* an sp_tile_kind */
    uint32_t level;          /* above 0 for a stand-in, which is up to 2^level tiles wide */
    uint32_t end;            /* its subtree is the entries from itself up to this one */
    float error;             /* a stand-in's visible error, in metres */
    uint64_t file_size;      /* less than `size` if it is thin; see sp_tile_assemble */
    uint32_t reserved[8];
} sp_tile;

/* The number of entries; 0 for a pack that is no index. */
SP_API uint32_t sp_tile_count(const sp_pack *index);

/* The side of a tile in metres; 0 for a pack that is no index. */
SP_API double sp_tile_side(const sp_pack *index);

SP_API sp_status sp_tile_get(const sp_pack *index, uint32_t number, sp_tile *tile);

/* A *thin* tile's file leaves out the meshes that are in the library, and opens as an empty pack.
 * This copies the two into `memory`, which takes the entry's `size` and must outlive the pack,
 * unmaps the file, and opens the result as `pack`. Any other pack is left alone, and needs no
 * memory. It only reads the library, so any thread may call it. SP_ERR_MISSING if `library` has no
 * meshes, and SP_ERR_CORRUPT if it has not these. */
SP_API sp_status sp_tile_assemble(sp_pack *pack, const sp_pack *library, void *memory, size_t size);

/* Checks that `pack` is that entry's, and lets sp_texture_get find its textures in `library`, which
 * may be NULL and must otherwise stay in place. SP_ERR_ARGUMENT if it is another pack. A stream
 * does this for you. */
SP_API sp_status sp_tile_link(const sp_pack *index, uint32_t number, sp_pack *pack,
                              const sp_pack *library);

/* ---- Streaming ---- */

typedef struct sp_stream sp_stream;

/* About 40 bytes for each entry. */
SP_API size_t sp_stream_size(const sp_pack *index);

/* Makes a stream in `memory`, which must not move, and gives each tile a placement in `world` that
 * has no pack yet. The world needs room for sp_tile_count placements. The index must stay in place.
 * SP_ERR_MISSING if it is no index, and otherwise it fails as a world's calls do. `*stream` is NULL
 * after a failure, and the world as it was. */
SP_API sp_status sp_stream_init(const sp_pack *index, sp_world *world, void *memory, size_t size,
                                sp_stream **stream);

/* Positions are relative to the world's origin. */
typedef struct sp_stream_options {
    uint32_t size;
    /* Something that is in memory stays until it is this share further away than what made it
     * needed; for a body, this share of a tile. Default 0.25. */
    float hysteresis;
    /* Bytes of packs. What bodies touch and the coarsest stand-in are needed even beyond it.
     * Default 512 million. */
    uint64_t budget;
    /* Each eye gets what keeps to its `pixel_error` in every direction, the largest errors first.
     * With no eyes, as on a server, nothing is needed for drawing. */
    const sp_lod_view *eyes;
    /* Whatever must collide, each grown by as far as it may go before a tile can be loaded. */
    const sp_box *bodies;
    uint32_t eye_count, body_count;
    float max_distance; /* from an eye, beyond which nothing is refined; default INFINITY */
    uint32_t reserved[9];
} sp_stream_options;

SP_API sp_stream_options sp_stream_defaults(void);

/* Decides what is needed. Then, of what is attached, it lets each part of the world be drawn just
 * once, by switching SP_TRAIT_DRAW in the placements: a stand-in stays until all that replaces it
 * is there. A tile collides whenever it is attached, and a stand-in never does. Call it once a
 * frame. Bad options are SP_ERR_OPTIONS. */
SP_API sp_status sp_stream_update(sp_stream *stream, const sp_stream_options *options);

/* Gives the most urgent entry that is needed, and neither attached nor given already. False if
 * there is none. Take only as many as you have time for. A thin tile is given only once the library
 * is attached, so ask again then. In such a world the library is never unloaded. */
SP_API bool sp_stream_next_load(sp_stream *stream, uint32_t *number);

/* Hands over an entry's pack, which must stay in place until it is unloaded. Any entry may be
 * attached at any time, asked for or not. SP_ERR_ARGUMENT if the pack is not that entry's, or one
 * is attached already. A NULL `pack` says that its load was given up, so it is asked for again. */
SP_API sp_status sp_stream_attach(sp_stream *stream, uint32_t number, sp_pack *pack);

/* Detaches an entry that the last update did not need, and gives its number, so that you can unmap
 * it. Its placement loses its state and history too. False if there is none. Unload before you
 * load, to keep within the budget. */
SP_API bool sp_stream_next_unload(sp_stream *stream, uint32_t *number);

/* An entry's placement, whose state, history and user data are yours to set; zero if it has none.
 * A tile keeps one id for good, and a stand-in has one while it is attached. */
SP_API sp_placement_id sp_stream_placement(const sp_stream *stream, uint32_t number);

/* The entry that has a placement, such as that of a hit that was SP_ERR_NOT_LOADED; or SP_NONE.
 * Takes time in proportion to the number of entries. */
SP_API uint32_t sp_stream_find(const sp_stream *stream, sp_placement_id placement);

typedef struct sp_stream_info {
    uint64_t attached_size, needed_size; /* bytes of packs */
    uint32_t attached_count;
    uint32_t missing_count; /* needed, but not attached */
    uint32_t drawn_tile_count, drawn_stand_in_count;
    uint32_t over_budget; /* 1 if the budget kept an eye from its `pixel_error` */
    uint32_t reserved[7];
} sp_stream_info;

SP_API sp_stream_info sp_stream_get_info(const sp_stream *stream);

#ifdef __cplusplus
}
#endif

#endif
