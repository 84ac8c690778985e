/* How light is stored, for the runtime and the baker alike. Not part of the public API. */
#ifndef SP_CORE_LIGHT_H
#define SP_CORE_LIGHT_H

#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"
#include "scenepack/terrain.h"

#define SP_HARMONIC_TERMS 9

/* Colours are vectors of red, green and blue. */
static inline float sp_luminance(sp_vec3 color)
{
    return sp_v3_dot(color, sp_v3(0.2126f, 0.7152f, 0.0722f));
}

static inline sp_vec3 sp_hdr_load(uint32_t texel)
{
    float unit = (float)(1u << (texel >> 27)) * 0x1p-24f;
    return sp_v3_scale(
        sp_v3((float)(texel & 511), (float)(texel >> 9 & 511), (float)(texel >> 18 & 511)), unit);
}

/* The nearest HDR texel. Parts that are negative, too large or not numbers are clamped. */
static inline uint32_t sp_hdr_texel(sp_vec3 color)
{
    const float largest = 65408;
    const float parts[3] = {sp_clamp(color.x, 0, largest), sp_clamp(color.y, 0, largest),
                            sp_clamp(color.z, 0, largest)};
    /* The least exponent at which the largest part still rounds to nine bits. */
    float peak = sp_v3_largest(sp_v3_load(parts)) * (512 / 511.5f);
    uint32_t bits;
    memcpy(&bits, &peak, sizeof bits);
    uint32_t exponent = sp_max_u32(bits >> 23, 111) - 111;
    float per_unit = 0x1p24f / (float)(1u << exponent);
    uint32_t texel = exponent << 27;
    for (int i = 0; i < 3; i++)
        texel |= (uint32_t)sp_min(parts[i] * per_unit + 0.5f, 511) << 9 * i;
    return texel;
}

/* The four texels of a bilinear lookup, as indices into an image. */
typedef struct sp_bilinear {
    uint32_t texels[4];
    float weights[4];
} sp_bilinear;

/* `x` and `y` are in texels, with centres at halves. Any value is clamped to the image, which must
 * not be empty. */
sp_bilinear sp_bilinear_at(uint32_t width, uint32_t height, float x, float y);
sp_vec3 sp_hdr_filter(const uint32_t *texels, uint32_t width, uint32_t height, float x, float y);

/* The region of an instance or of SP_TERRAIN; NULL if it is lit by probes. */
static inline const sp_disk_light_region *sp_light_region_of(const sp_pack *pack, uint32_t instance)
{
    uint32_t count = SP_COUNT(pack, INSTANCES);
    uint32_t index = instance == SP_TERRAIN ? count : instance < count ? instance : SP_NONE;
    const sp_disk_light_region *region = SP_AT(pack, LIGHT_REGIONS, index);
    return region && region->page != SP_DISK_NONE ? region : NULL;
}

/* The texels that one side of the terrain takes, with its first sample on a texel's centre. */
static inline uint32_t sp_terrain_light_side(float metres, float texels_per_metre)
{
    return (uint32_t)ceilf(metres * texels_per_metre) + 1;
}

/* Where a vertex's light lies in the atlas. */
typedef struct sp_atlas_point {
    float x, y;
    uint32_t page;
} sp_atlas_point;

sp_atlas_point sp_atlas_locate(const sp_disk_light_region *region,
                               const sp_disk_light_vertex *vertex, bool back);

/* A place on a cube map: `s` and `t` run from 0 to 1 across the face. */
typedef struct sp_cube_point {
    uint32_t face;
    float s, t;
} sp_cube_point;

sp_cube_point sp_cube_locate(sp_vec3 direction);

/* The polynomial's terms for a unit vector; see sp_harmonics. */
void sp_harmonics_basis(sp_vec3 n, float basis[SP_HARMONIC_TERMS]);

/* Adds light from `direction` that gives `irradiance` to a surface facing it. */
void sp_harmonics_receive(sp_harmonics *sum, sp_vec3 direction, sp_vec3 irradiance);

/* Adds stored harmonics, times `weight`, to `sum`. */
void sp_harmonics_add(sp_harmonics *sum, const sp_disk_harmonics *stored, float weight);

static inline uint64_t sp_probe_key(uint32_t level, uint32_t x, uint32_t y, uint32_t z)
{
    const uint32_t bits = SP_DISK_PROBE_AXIS_BITS;
    return (((uint64_t)level << bits | z) << bits | y) << bits | x;
}

static inline uint32_t sp_probe_level(uint64_t key)
{
    return (uint32_t)(key >> 3 * SP_DISK_PROBE_AXIS_BITS);
}

/* The share of a spot's intensity at an angle from its axis, all three given as cosines. */
static inline float sp_spot_falloff(float cosine, float inner, float outer)
{
    const float narrowest_blend = 1e-4f; /* keeps a hard-edged cone from dividing by zero */
    float share = sp_clamp((cosine - outer) / sp_max(inner - outer, narrowest_blend), 0, 1);
    return share * share;
}

/* The share of a light that is left at `distance`: the window that KHR_lights_punctual recommends.
 * A `range` of 0 is no limit. */
static inline float sp_range_falloff(float distance, float range)
{
    float ratio = range > 0 ? distance / range : 0;
    return sp_max(1 - ratio * ratio * ratio * ratio, 0);
}

/* In metres. The inverse square stops growing this near to a light, or at its radius. */
#define SP_LIGHT_CORE 0.01f

#endif
