/* Materials and their textures. */
#ifndef SCENEPACK_MATERIAL_H
#define SCENEPACK_MATERIAL_H

#include "scenepack/pack.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum sp_alpha { SP_ALPHA_OPAQUE = 0, SP_ALPHA_MASK = 1, SP_ALPHA_BLEND = 2 } sp_alpha;
typedef enum sp_wrap { SP_WRAP_REPEAT = 0, SP_WRAP_CLAMP = 1, SP_WRAP_MIRROR = 2 } sp_wrap;

typedef enum sp_map_slot {
    SP_MAP_COLOR = 0,
    SP_MAP_NORMAL = 1,
    SP_MAP_METALLIC_ROUGHNESS = 2, /* roughness in green, metalness in blue */
    SP_MAP_EMISSION = 3,
    SP_MAP_OCCLUSION = 4 /* in red */
} sp_map_slot;
#define SP_MAP_COUNT 5

typedef struct sp_map {
    uint32_t texture;      /* or SP_NONE */
    uint32_t uv_set;       /* 0 or 1 */
    uint32_t wrap[2];      /* an sp_wrap along u and along v */
    uint32_t nearest;      /* 1 if it is magnified without filtering */
    float transform[2][3]; /* two rows that multiply (u, v, 1) */
    uint32_t reserved;
} sp_map;

#define SP_MATERIAL_TWO_SIDED 1u /* as the file had it; a rule can overrule it in sp_traits */
#define SP_MATERIAL_UNLIT 2u

/* glTF's metallic-roughness model. Maps and vertex colour multiply the factors. */
typedef struct sp_material {
    const char *name;
    float color[4];
    float emission[3]; /* nits */
    uint32_t alpha;    /* an sp_alpha */
    float alpha_cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    uint32_t flags; /* SP_MATERIAL_* */
    sp_map maps[SP_MAP_COUNT];
    uint32_t reserved[16];
} sp_material;

SP_API sp_status sp_material_get(const sp_pack *pack, uint32_t index, sp_material *material);

typedef enum sp_texture_format {
    SP_TEXTURE_REFERENCE = 0, /* no texels: load it yourself, by name */
    SP_TEXTURE_RGBA8 = 1,
    SP_TEXTURE_BC1 = 2,
    SP_TEXTURE_BC3 = 3,
    SP_TEXTURE_BC5 = 4 /* a normal's x and y; z is positive */
} sp_texture_format;

#define SP_TEXTURE_SRGB 1u
#define SP_MAX_MIPS 15

/* Texels, top row first, with no padding between rows. */
typedef struct sp_mip {
    const void *data;
    size_t size;
    uint32_t width, height;
} sp_mip;

typedef struct sp_texture {
    const char *name; /* the source image, relative to its model */
    uint32_t format;  /* an sp_texture_format */
    uint32_t flags;   /* SP_TEXTURE_SRGB */
    uint32_t width, height;
    uint32_t mip_count; /* 0 for a reference */
    uint32_t reserved[5];
    sp_mip mips[SP_MAX_MIPS];
} sp_texture;

SP_API sp_status sp_texture_get(const sp_pack *pack, uint32_t index, sp_texture *texture);

#ifdef __cplusplus
}
#endif

#endif
