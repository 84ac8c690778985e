/* FBX materials and their textures. */
#ifndef SP_IMPORT_FBX_MATERIAL_H
#define SP_IMPORT_FBX_MATERIAL_H

#include "tools/scenec/import/fbx/geometry.h"

/* A pack keeps two of a mesh's UV sets: the first, and the next one that a texture asks for. */
typedef struct sp_fbx_uv_sets {
    sp_fbx_elements all;
    size_t second; /* 0 until one is asked for */
} sp_fbx_uv_sets;

/* Gives the index in the scene of `material` as it comes out on a mesh with those UV sets. A NULL
 * material is the default. `textures` are more links of it, for the versions before 7, where
 * textures belong to faces. */
sp_result sp_fbx_use_material(sp_fbx *fbx, const sp_fbx_object *material,
                              const sp_fbx_link *textures, size_t texture_count,
                              sp_fbx_uv_sets *uv_sets, uint32_t *index);

/* ---- Shaders ---- */

typedef enum sp_fbx_input {
    SP_FBX_COLOR,
    SP_FBX_COLOR_WEIGHT,
    SP_FBX_METALLIC,
    SP_FBX_ROUGHNESS,
    SP_FBX_EMISSION,
    SP_FBX_EMISSION_WEIGHT,
    SP_FBX_OPACITY,
    SP_FBX_TRANSMISSION,
    SP_FBX_NORMAL,
    SP_FBX_OCCLUSION,
    SP_FBX_INPUT_COUNT
} sp_fbx_input;

/* A material's inputs, whichever shader it was made with. */
typedef struct sp_fbx_surface {
    double color[3], emission[3];
    double color_weight, emission_weight;
    double metallic, roughness, specular;
    double opacity, transmission;
    double normal_scale, occlusion_strength;
    bool is_glossiness; /* of the roughness texture */
    bool is_two_sided, is_unlit;
    bool uses_color_alpha; /* the colour texture's alpha is the opacity */
    bool is_blended;       /* rather than cut out, where a texture gives the opacity */
    double alpha_cutoff;
    const sp_fbx_object *textures[SP_FBX_INPUT_COUNT]; /* or NULL */
    sp_matrix uv_transform;                            /* before each texture's own */
} sp_fbx_surface;

sp_fbx_surface sp_fbx_read_surface(sp_fbx *fbx, const sp_fbx_object *material);

/* ---- Textures ---- */

typedef struct sp_fbx_map {
    sp_found image; /* without a name if there is no texture */
    sp_disk_map placement;
    sp_scan uv_set; /* its name */
} sp_fbx_map;

/* `texture` may be NULL, or a stack or a graph of textures, of which the first image is taken. */
sp_result sp_fbx_read_map(sp_fbx *fbx, const sp_fbx_object *texture, const sp_matrix *uv_transform,
                          sp_fbx_map *map);

/* Fills `fbx->videos`. */
void sp_fbx_index_videos(sp_fbx *fbx);

#endif
