/* ---- Baked light and the sky ----
 * Kinds 64 to 79.
 *
 * An *HDR texel* is a uint32_t in RGB9E5: from the low end, 9 bits each of red, green and blue,
 * then 5 of exponent. A part's value is its bits times 2^(exponent - 24), times a scale that is
 * stored beside the texels. */

#define SP_DISK_MAX_LIGHT_SIDE 4096u
#define SP_DISK_MAX_LIGHT_PAGES 256u

/* The layout of the lightmap, whose pages are all one size. There is one such record. */
typedef struct sp_disk_light_atlas {
    uint32_t width;
    uint32_t height;
    uint32_t page_count;
    uint32_t chart_count;
    float texels_per_metre; /* before any triangle's lightmap_scale */
    float coverage;         /* the area of the triangles over that of the pages */
    uint32_t reserved[2];
} sp_disk_light_atlas;
SP_DISK_SIZE(sp_disk_light_atlas, 32);

/* Where an instance's light lies: at `texel * scale + offset`, on the vertex's page plus `page`.
 * The terrain's record follows the instances'; its `texel` is metres in x and z from its corner. */
typedef struct sp_disk_light_region {
    float scale;
    float offset[2];
    uint32_t page; /* none if the whole instance is lit by probes */
} sp_disk_light_region;
SP_DISK_SIZE(sp_disk_light_region, 16);

/* One for each page, once the light is baked. */
typedef struct sp_disk_light_page {
    float scale;   /* lux for a texel value of 1 */
    float typical; /* the luminance of its lit texels in lux, as a geometric mean; 0 if none */
} sp_disk_light_page;
SP_DISK_SIZE(sp_disk_light_page, 8);

/* The mean direction that a texel's light comes from, in world space and in 127ths. */
typedef struct sp_disk_light_direction {
    int8_t xyz[3]; /* of unit length, or zero */
    int8_t reserved;
} sp_disk_light_direction;
SP_DISK_SIZE(sp_disk_light_direction, 4);

/* Irradiance for any normal: second-order spherical harmonics, multiplied out as a polynomial
 * with the terms 1, x, y, z, xy, yz, zx, xx - zz and 3yy - 1. */
typedef struct sp_disk_harmonics {
    float scale; /* lux for a coefficient of 1 */
    int16_t coefficients[9][3];
    int16_t reserved;
} sp_disk_harmonics;
SP_DISK_SIZE(sp_disk_harmonics, 60);

#define SP_DISK_PROBE_AXIS_BITS 19u
#define SP_DISK_MAX_PROBE_LEVELS 20u

/* Probes stand at some of the points `origin + (x, y, z) * spacing * 2^level`. PROBE_KEYS names
 * those points in ascending order, each as ((level << 19 | z) << 19 | y) << 19 | x. */
typedef struct sp_disk_probe_lattice {
    float origin[3];
    float spacing;
    uint32_t cells[3]; /* along each axis at level 0 */
    uint32_t level_count;
} sp_disk_probe_lattice;
SP_DISK_SIZE(sp_disk_probe_lattice, 32);

#define SP_DISK_PROBE_BURIED 1u /* inside a solid, and never used */

typedef struct sp_disk_probe {
    float position[3]; /* its lattice point, or a clear place near that */
    uint32_t flags;    /* SP_DISK_PROBE_* */
    sp_disk_harmonics light;
} sp_disk_probe;
SP_DISK_SIZE(sp_disk_probe, 76);

#define SP_DISK_MAX_SKY_SIDE 2048u

/* A cube map in SKY_TEXELS, laid out as OpenGL's. There is one such record, or none for black. */
typedef struct sp_disk_sky {
    uint32_t side; /* of a face, in texels */
    float scale;   /* nits for a texel value of 1 */
    sp_disk_harmonics light;
    uint32_t reserved;
} sp_disk_sky;
SP_DISK_SIZE(sp_disk_sky, 72);

#define SP_LIGHT_SECTIONS(X)                                                                       \
    X(LIGHT_ATLAS, 64, sp_disk_light_atlas, GEOMETRY)                                              \
    X(LIGHT_REGIONS, 65, sp_disk_light_region, GEOMETRY)                                           \
    X(LIGHT_PAGES, 66, sp_disk_light_page, LIGHT)                                                  \
    X(LIGHT_TEXELS, 67, uint32_t, LIGHT)                                                           \
    X(LIGHT_DIRECTIONS, 68, sp_disk_light_direction, LIGHT)                                        \
    X(PROBE_LATTICE, 69, sp_disk_probe_lattice, LIGHT)                                             \
    X(PROBE_KEYS, 70, uint64_t, LIGHT)                                                             \
    X(PROBES, 71, sp_disk_probe, LIGHT)                                                            \
    X(SKY, 72, sp_disk_sky, GEOMETRY)                                                              \
    X(SKY_TEXELS, 73, uint32_t, GEOMETRY)
