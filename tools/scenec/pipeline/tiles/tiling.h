/* A world on its way into tiles, and the steps that it goes through, in their order.
 *
 * The whole world is one sp_source, whose bulk lies in a spill. A tile is an ordinary compile of
 * the part of it that lies in one square. */
#ifndef SP_TILES_TILING_H
#define SP_TILES_TILING_H

#include "runtime/core/terrain/terrain.h"
#include "scenepack/collide.h"
#include "tools/common/base/spill.h"
#include "tools/common/geometry/box_tree.h"
#include "tools/common/model/image.h"
#include "tools/common/model/tile_folder.h"
#include "tools/scenec/pipeline/stages.h"
#include "tools/scenec/pipeline/tiles/grid.h"

typedef SP_LIST(uint32_t) sp_indices;

/* A node of the scene graph, or one square's piece of a node that was cut. */
typedef struct sp_placed_node {
    const sp_source_node *source; /* its `parent` is not this list's */
    sp_matrix world;
    sp_dbox bounds;  /* of its own triangles */
    uint32_t parent; /* an earlier node, or SP_NONE */
    uint32_t tile;   /* SP_NONE if it has nothing of its own, and is only an ancestor */
    bool is_static;  /* it stands still, at full detail, so it is among the others' surroundings */
    bool is_off;     /* under a switch's child that is not picked at the start */
} sp_placed_node;

/* A lamp or a sun of the source, in the artist's coordinates and with no node. */
typedef struct sp_placed_light {
    sp_source_light light;
    uint32_t node; /* placed; SP_NONE for one of the scene file */
    uint32_t source_index;
} sp_placed_light;

/* The samples of the world's heightmap that a tile has, the last ones included. */
typedef struct sp_terrain_window {
    uint32_t first[2], last[2]; /* columns, then rows; all 0 for none */
} sp_terrain_window;

/* A finished pack, in the spill. */
typedef struct sp_tile_file {
    sp_bytes bytes; /* empty for a stand-in with nothing to draw */
    sp_key hash;
} sp_tile_file;

typedef struct sp_tiling_tile {
    sp_square square;
    uint64_t key; /* of the square */
    sp_dbox bounds;
    sp_indices nodes;
    sp_terrain_window terrain;
    sp_tile_file file;
    uint64_t triangle_count;
} sp_tiling_tile;

typedef struct sp_tiling_terrain {
    sp_heightfield field; /* without heights if there is none */
    double corner[3], spacing[3];
    uint32_t node;     /* placed */
    uint32_t material; /* of the source */
    sp_image image;    /* its texture, if that is stretched over the whole of it */
} sp_tiling_terrain;

/* What a tile's pack and its bake get in place of one of the source's textures. */
typedef struct sp_tiling_texture {
    sp_source_texture preview; /* small, and quick to decode */
    uint64_t key;              /* in the library; 0 if it has no texels */
    sp_disk_texture record;
} sp_tiling_texture;

#define SP_PROXY_COUNT 3

typedef struct sp_proxy {
    uint32_t mesh; /* of the source; 0 for none */
    float error;   /* in the mesh's units */
} sp_proxy;

typedef struct sp_tiling {
    sp_build *build;
    const sp_settings *settings;
    sp_stage_cache cache;
    sp_timings *timings;
    sp_spill *spill;
    double side;

    sp_source *source;
    sp_model common; /* what the passes before welding made, which every tile starts from */
    sp_key common_key;
    sp_tiling_texture *textures;
    sp_tile_file library;

    SP_LIST(sp_placed_node) nodes;
    uint32_t *node_of_source; /* SP_NONE for one that was left out */
    SP_LIST(sp_placed_light) lights;
    sp_tiling_terrain terrain;
    SP_LIST(sp_tiling_tile) tiles; /* in order of key */
    sp_box_tree tile_tree;         /* of their bounds */
    sp_box_tree node_tree;         /* of the static nodes' bounds */
    sp_box_tree reach_tree;        /* of those, each grown by the distance at which it matters */
    sp_proxy (*proxies)[SP_PROXY_COUNT]; /* for each mesh, from fine to coarse */
    bool *in_many_tiles;                 /* for each mesh: it, or its very like */
    uint32_t *emitter_tiles;             /* for each emitter that has no node */

    sp_tile_list entries; /* of the index */
} sp_tiling;

/* import.c: reads the inputs, one at a time, into the spill. */
sp_result sp_tiling_import(sp_tiling *world, sp_process *importer);

/* library.c: encodes the textures, and makes their previews. */
sp_result sp_tiling_make_library(sp_tiling *world);

/* catalog.c: places the nodes, has the large ones cut, and shares them out among the tiles. */
sp_result sp_tiling_make_catalog(sp_tiling *world);

/* shared.c: finds the meshes that several tiles use. */
void sp_tiling_find_shared(sp_tiling *world);

/* Whether a node's mesh is to be made alike in every tile, so that the library can hold it. */
bool sp_tiling_is_shared(const sp_tiling *world, const sp_source_node *node);

/* bake.c: compiles one tile on a build of its own, or takes it from the cache. */
sp_result sp_tiling_bake(const sp_tiling *world, sp_build *build, sp_tiling_tile *tile,
                         bool *was_cached);

/* stitch.c: makes a tile's light agree with that of the tiles before it, along their borders. */
sp_result sp_tiling_stitch(const sp_tiling *world, sp_build *build, uint32_t number);

/* index.c: builds the tree of stand-ins, and then the index. */
sp_result sp_tiling_make_index(sp_tiling *world, sp_model *index);

/* ---- For those steps ---- */

/* The ids in one of the world's trees whose boxes touch `box`, ascending. */
sp_indices sp_tiling_find(sp_arena *arena, const sp_box_tree *tree, const sp_dbox *box,
                          double margin);

/* Sorts them, and drops repeats. */
void sp_indices_sort(sp_indices *indices);

/* The place of a value among sorted indices, or SP_NONE. */
uint32_t sp_indices_find(const sp_indices *indices, uint32_t value);

/* A build for one job of many, whose messages are only recorded. */
sp_build sp_tiling_job_build(const sp_tiling *world, uint32_t thread_count);

/* Passes on such a build's messages and inputs to the world's. */
void sp_tiling_adopt(const sp_tiling *world, const sp_build *job);

typedef sp_result sp_tiling_job(const sp_tiling *world, sp_build *build, void *context,
                                size_t index, bool *was_cached);

/* lanes.c: calls `job` for each index below `count`, with a build that ends with it. */
sp_result sp_tiling_run(const sp_tiling *world, const char *task, size_t count, sp_tiling_job *job,
                        void *context);

sp_pack sp_tile_file_open(const sp_tile_file *file);

/* Its sections stay where they lie. */
sp_model sp_tile_file_model(sp_build *build, const sp_tile_file *file);

/* Moves a pack's bytes into the spill, over the file's old ones if they fit, and hashes them. */
sp_result sp_tile_file_keep(const sp_tiling *world, sp_build *build, sp_bytes bytes,
                            sp_tile_file *file);

#endif
