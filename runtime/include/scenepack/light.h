/* Lightmaps, light probes and the sky.
 *
 * Irradiance is in lux and radiance in nits: a surface shows albedo * irradiance / pi + emission.
 * HDR texels are RGB9E5, as GL_RGB9_E5, DXGI_FORMAT_R9G9B9E5_SHAREDEXP and Vulkan's
 * E5B9G9R9_UFLOAT_PACK32 take them. */
#ifndef SCENEPACK_LIGHT_H
#define SCENEPACK_LIGHT_H

#include "scenepack/collide.h"
#include "scenepack/nodes.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Pages of one size, one after another: an array texture, to be filtered without mips. */
typedef struct sp_lightmap {
    const uint32_t *texels;   /* HDR texels; times their page's scale they are irradiance */
    const int8_t *directions; /* 4 a texel, signed normalised: whence the light comes; or NULL */
    uint32_t width, height;
    uint32_t page_count;
    uint32_t chart_count;
    float texels_per_metre;
    float coverage; /* the area of the triangles over that of the pages */
    float typical;  /* lux: each page's geometric mean luminance, averaged; a first exposure */
    uint32_t reserved[9];
} sp_lightmap;

/* SP_ERR_MISSING if the pack has no lightmap. */
SP_API sp_status sp_lightmap_get(const sp_pack *pack, sp_lightmap *lightmap);

/* Lux for a texel value of 1 on that page; 0 if there is no such page. */
SP_API float sp_lightmap_scale(const sp_pack *pack, uint32_t page);

/* Where an instance's light lies: at `texel * scale + offset`, on the vertex's page plus `page`. */
typedef struct sp_light_region {
    float scale;
    float offset[2];
    uint32_t page; /* SP_NONE if the whole instance is lit by probes, whatever its vertices say */
    uint32_t reserved[4];
} sp_light_region;

/* `instance` may be SP_TERRAIN. In a pack without a lightmap every page is SP_NONE. */
SP_API sp_status sp_light_region_get(const sp_pack *pack, uint32_t instance,
                                     sp_light_region *region);

/* The light at one place, for any unit normal (x, y, z): second-order spherical harmonics,
 * multiplied out. Irradiance is the sum of each RGB term times, in order,
 * 1, x, y, z, xy, yz, zx, xx - zz and 3yy - 1, and at least 0. Such values blend linearly. */
typedef struct sp_harmonics {
    float terms[9][3];
    uint32_t reserved[5];
} sp_harmonics;

SP_API void sp_harmonics_irradiance(const sp_harmonics *light, sp_vec3 normal, float irradiance[3]);

/* The baked light for a moving object at `point`: a blend of the probes around it that are in its
 * sight. The instance `skip_instance`, which is the object itself or SP_NONE, hides none of them.
 * A point on a surface, or up to half a metre inside a wall, gets the light just in front of that.
 * Casts about eight short rays. A pack without probes gives the light of the open sky. */
SP_API sp_status sp_light_at_point(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance,
                                   sp_harmonics *light);

#define SP_MAX_LIGHT_GRID_POINTS 32

/* An object's bounds, cut into equal cells, and for each cell a point in the open at which to call
 * sp_light_at_point. Take that light to be at the cell's centre, and interpolate between centres.
 */
typedef struct sp_light_grid {
    uint32_t counts[3];   /* of cells along the object's own x, y and z */
    uint32_t point_count; /* their product */
    uint32_t reserved[4];
    sp_vec3
        points[SP_MAX_LIGHT_GRID_POINTS]; /* in the pack's space; x varies fastest, and z slowest */
} sp_light_grid;

/* Makes the grid for an object whose `bounds` are in its own space, which `transform` takes to the
 * pack's. Cells are about a metre wide, or wider if there would be more than `max_points`; moving
 * and turning the object does not change their number. A point is its cell's centre unless that is
 * in a wall or a floor. `skip_instance` is the object itself, or SP_NONE. Casts about eight short
 * rays for each point. SP_ERR_ARGUMENT if the bounds are empty, or anything is not finite. */
SP_API sp_status sp_light_grid_make(const sp_pack *pack, sp_box bounds,
                                    const sp_transform *transform, uint32_t skip_instance,
                                    uint32_t max_points, sp_light_grid *grid);

/* The baked irradiance where a query without SP_QUERY_BRIEF met a surface, filtered as it is drawn.
 * A surface that is lit by probes gets what sp_light_at_point gives there. */
SP_API sp_status sp_light_on_surface(const sp_pack *pack, const sp_hit *hit, float irradiance[3]);

/* What one light sends straight to a point. */
typedef struct sp_incident {
    sp_vec3 direction;   /* to the light */
    float distance;      /* FLT_MAX for a sun */
    float irradiance[3]; /* on a surface that faces it, with nothing in the way */
    uint32_t reserved;
} sp_incident;

/* For the lights that are the renderer's to add. An area light is taken as its centre. */
SP_API sp_incident sp_light_incident(const sp_light *light, sp_vec3 point);

/* One probe, for debugging views. */
typedef struct sp_probe {
    sp_harmonics light;
    sp_vec3 position;
    float spacing;   /* of its lattice, which is wider in open air */
    uint32_t buried; /* 1 if it is inside a solid, and so never used */
    uint32_t reserved[3];
} sp_probe;

SP_API uint32_t sp_probe_count(const sp_pack *pack);
SP_API sp_status sp_probe_get(const sp_pack *pack, uint32_t index, sp_probe *probe);

/* The sky as a cube map, whatever it was made from. Faces are +X -X +Y -Y +Z -Z, laid out as
 * OpenGL, Direct3D and Vulkan expect, to be looked up with a world direction as it is. */
typedef struct sp_sky {
    const uint32_t *texels; /* 6 * side * side HDR texels; times `scale` they are radiance */
    uint32_t side;          /* 1 for a plain colour */
    float scale;
    sp_harmonics light; /* what it gives with nothing in the way */
    uint32_t reserved[4];
} sp_sky;

/* SP_ERR_MISSING if the sky is black. */
SP_API sp_status sp_sky_get(const sp_pack *pack, sp_sky *sky);

/* The radiance seen when looking along `direction`, filtered; 0 if the sky is black. */
SP_API void sp_sky_radiance(const sp_pack *pack, sp_vec3 direction, float radiance[3]);

#ifdef __cplusplus
}
#endif

#endif
