/* A part of the world as a source of its own, about an origin near it. */
#ifndef SP_TILES_EXCERPT_H
#define SP_TILES_EXCERPT_H

#include "tools/scenec/pipeline/tiles/tiling.h"

/* It holds only what its nodes use, in the order of their first use. So it does not change when
 * another part of the world does. Its textures are the previews. */
typedef struct sp_excerpt {
    const sp_tiling *world;
    sp_arena *arena;
    double origin[3];
    sp_source source;
    sp_indices nodes;          /* the placed nodes that it starts with, ascending */
    sp_indices textures;       /* the world's index of each */
    uint32_t terrain_material; /* or SP_NONE */
    sp_string_map numbers;     /* its own, of the world's meshes, materials and textures */
} sp_excerpt;

sp_excerpt sp_excerpt_begin(const sp_tiling *world, sp_arena *arena, const double origin[3]);

/* A tile's nodes with their ancestors, its terrain, and the lamps and cameras on its nodes. */
sp_excerpt sp_excerpt_of_tile(const sp_tiling *world, sp_arena *arena, const sp_tiling_tile *tile);

/* Each gives the excerpt's index for one of the world's, adding it if it is new. */
uint32_t sp_excerpt_material(sp_excerpt *excerpt, uint32_t material);
uint32_t sp_excerpt_texture(sp_excerpt *excerpt, uint32_t texture);

/* Adds a placed node as a root, with its triangles and nothing else. They may be off by `tolerance`
 * metres. */
void sp_excerpt_add_triangles(sp_excerpt *excerpt, uint32_t node, double tolerance);

/* Adds a root at the origin that holds `mesh`, whose material is already the excerpt's. */
void sp_excerpt_add_mesh(sp_excerpt *excerpt, const sp_source_mesh *mesh, uint32_t flags);

void sp_excerpt_add_light(sp_excerpt *excerpt, const sp_placed_light *light);
void sp_excerpt_add_suns(sp_excerpt *excerpt);

/* Welds it, and moves the model's origin into the artist's coordinates. The model starts as the
 * world's common one. */
sp_result sp_excerpt_weld(sp_excerpt *excerpt, sp_build *build, sp_welded *welded, sp_model *model);

/* Takes the sky out of a finished pack of the world, since the index has it. */
void sp_drop_sky(sp_build *build, sp_model *model);

#endif
