/* Ways out of a pack. The pack has been verified. */
#ifndef SP_SCENEDUMP_EXPORT_H
#define SP_SCENEDUMP_EXPORT_H

#include "scenepack/material.h"
#include "tools/common/model/image.h"
#include "tools/scenedump/detail.h"
#include "tools/scenedump/dump.h"

/* The sets of vertices: SP_GEOMETRY_BASE, SP_GEOMETRY_LOD, and one made from the terrain. */
enum { SP_EXPORT_TERRAIN = 2, SP_EXPORT_SET_COUNT };

typedef enum sp_engine { SP_ENGINE_GODOT, SP_ENGINE_UNREAL, SP_ENGINE_ANY } sp_engine;

/* What a .glb is to be like. */
typedef struct sp_glb_options {
    uint32_t engine;   /* an sp_engine */
    bool flat;         /* unlit, with the light in its textures; the rest applies only then */
    bool quiet;        /* do not say what exposure and size came of it */
    double exposure;   /* what radiance is multiplied by; 0 to meter it */
    double megatexels; /* the most that its images may hold together, in units of 2^20 */
} sp_glb_options;

typedef struct sp_export {
    sp_dump *dump;
    const char *path;
    sp_detail detail;
    sp_glb_options glb;
    sp_geometry sets[SP_EXPORT_SET_COUNT];
} sp_export;

typedef struct sp_export_triangle {
    uint32_t vertex[3];
    uint32_t set;
    uint32_t node; /* in merged geometry, its source; otherwise SP_NONE */
    uint32_t material;
    uint32_t flags; /* SP_TRAIT_* */
    uint32_t order; /* its place before sorting */
} sp_export_triangle;

typedef SP_LIST(sp_export_triangle) sp_export_triangles;

/* Fills in export->sets. */
void sp_export_prepare(sp_export *export);

/* An instance's drawn triangles at the chosen detail, sorted by node and then by material. Those of
 * instance 0 include the terrain's, at full detail. */
sp_export_triangles sp_export_collect(const sp_export *export, sp_arena *arena, uint32_t instance);

/* The same for its level-0 triangles that have the SP_TRAIT_* `trait`, drawn or not. */
sp_export_triangles sp_export_collect_trait(const sp_export *export, sp_arena *arena,
                                            uint32_t instance, uint32_t trait);

/* Removes the triangles of `node` from the front of `rest`, and returns them. */
sp_export_triangles sp_export_take_node(sp_export_triangles *rest, uint32_t node);

/* In its mesh's space. */
sp_vec3 sp_export_position(const sp_export *export, const sp_export_triangle *triangle, int corner);

/* Writes the OBJ, and an MTL beside it. */
sp_result sp_export_obj(const sp_export *export);

/* The same in steps, for several packs. End it whatever happened, with the `result` so far. */
struct sp_obj_file;
sp_result sp_obj_file_begin(sp_build *build, const char *path, struct sp_obj_file **file);
void sp_obj_file_add(struct sp_obj_file *file, const sp_export *export);
sp_result sp_obj_file_end(struct sp_obj_file *file, sp_result result);

/* For an index: prepares each of its tiles, and has `write` export it. */
sp_result sp_export_world(const sp_export *export, sp_result (*write)(const sp_export *export));

/* Writes the binary glTF, and unless it is flat the lightmaps beside it. */
sp_result sp_export_glb(const sp_export *export);

/* Writes every page of the lightmap, exposed and side by side, as one PNG. */
sp_result sp_export_atlas(sp_dump *dump, const char *path);

/* Writes one page of the lightmap, in lux, as a Radiance HDR image. */
sp_result sp_export_lightmap(sp_dump *dump, uint32_t page, const char *path);

/* A mip of any stored format as RGBA. */
sp_image sp_export_pixels(sp_arena *arena, uint32_t format, const sp_mip *mip);

/* In bytes, over all the files of a world. */
typedef struct sp_export_sizes {
    uint64_t packs;
    uint64_t written;
} sp_export_sizes;

/* Writes a download if `path` ends in .spkz, and otherwise a pack. An index takes its tiles along.
 */
sp_result sp_export_pack(const sp_dump *dump, const char *path, sp_export_sizes *sizes);

#endif
