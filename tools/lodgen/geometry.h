/* What the stage makes for one chain, before all the chains are joined into sections. */
#ifndef SP_LODGEN_GEOMETRY_H
#define SP_LODGEN_GEOMETRY_H

#include "tools/common/model/model.h"

/* Every attribute of a vertex, without padding. Those of streams that the pack lacks are zero. */
typedef struct sp_lod_vertex {
    sp_vec3 position;
    sp_disk_direction normal;
    sp_disk_direction tangent;
    sp_disk_uv uvs[2];
    sp_disk_color color;
    sp_disk_light_vertex light;
} sp_lod_vertex;

typedef enum sp_attribute_group {
    SP_GROUP_SHADING, /* normal and tangent */
    SP_GROUP_PAINT,   /* texture coordinates and colour */
    SP_GROUP_LIGHT,   /* where the baked light is */
    SP_GROUP_COUNT
} sp_attribute_group;

/* Indices of level-0 vertices in the pack. */
typedef struct sp_attribute_sources {
    uint32_t of[SP_GROUP_COUNT];
} sp_attribute_sources;

/* A vertex that takes each group of attributes from a level-0 vertex of its own. */
sp_lod_vertex sp_lod_vertex_mix(const sp_pack *pack, sp_vec3 position,
                                sp_attribute_sources sources);

/* A level-0 vertex. */
sp_lod_vertex sp_lod_vertex_load(const sp_pack *pack, uint32_t index);

/* Indices count from the start of its own arrays. */
typedef struct sp_built_level {
    /* All but `first_span`. The level has no arrays unless `same_as` is itself. */
    sp_disk_lod_level record;
    sp_disk_lod_span *spans;
    sp_disk_corners *corners;
    uint32_t *nodes;
    sp_lod_vertex *vertices;
    uint32_t vertex_count;
} sp_built_level;

/* A triangle on its way into a level. */
typedef struct sp_level_triangle {
    sp_disk_corners corners;
    uint32_t traits;
    uint32_t node;
} sp_level_triangle;

/* Makes a level's spans, and orders its triangles and vertices for the GPU. Triangles with equal
 * traits must be consecutive. Leaves `vertices` for the caller to fill, and returns for each the
 * index below `vertex_limit` that the triangles had for it. */
const uint32_t *sp_level_build(const sp_level_triangle *triangles, uint32_t count,
                               uint32_t vertex_limit, sp_built_level *level, sp_arena *arena,
                               sp_arena *scratch);

/* Indices count from the start of its own arrays, whose lengths are in the last step. */
typedef struct sp_built_progressive {
    sp_disk_progressive_step *steps;
    uint32_t step_count; /* 0 if there is no mesh */
    sp_disk_lod_span *spans;
    uint32_t span_count;
    sp_disk_progressive_triangle *triangles;
    sp_disk_progressive_edit *edits;
    sp_lod_vertex *vertices;
    uint32_t *parents;
} sp_built_progressive;

typedef struct sp_built_chain {
    sp_disk_lod_chain record; /* but for `first_level` and `progressive` */
    sp_built_level *levels;   /* from level 1 */
    sp_built_progressive progressive;
} sp_built_chain;

/* Adds the sections that hold these chains to the model that `pack` is a view of. */
sp_result sp_lod_put_chains(sp_build *build, const sp_pack *pack, const sp_built_chain *chains,
                            uint32_t count, sp_model *model);

#endif
