/* What the scene's surfaces do to light: reflect it, give it off, or let it through. */
#ifndef SP_COMMON_SURFACES_H
#define SP_COMMON_SURFACES_H

#include "runtime/core/light/light.h"
#include "runtime/core/terrain/terrain.h"
#include "tools/common/model/image.h"

typedef struct sp_surfaces {
    const sp_pack *pack;
    sp_image *images;    /* for each texture: a small copy, or nothing if light does not need it */
    uint32_t *materials; /* for each triangle */
    uint32_t flags;      /* every SP_TRAIT_* that any triangle has */
    sp_box bounds;       /* of the models and the terrain */
    sp_terrain terrain;  /* without heights if there is none */
    sp_heightfield field;
    float linear[256];    /* from sRGB */
    float min_ray_offset; /* metres; see sp_ray_offset */
} sp_surfaces;

/* `textures` may be NULL, and then every map is white. */
sp_surfaces sp_surfaces_make(sp_build *build, sp_arena *arena, const sp_pack *pack,
                             const sp_source_texture *textures);

/* The pixel of `image` that `map` shows at `uv`, which is given as (u, v, 1). */
const uint8_t *sp_map_pixel(const sp_image *image, const sp_disk_map *map, sp_vec3 uv);

/* A point of a level-0 triangle: `u` and `v` weigh its second and third corners. */
typedef struct sp_surface_point {
    uint32_t instance; /* matters only if it is SP_TERRAIN */
    uint32_t triangle;
    float u, v;
} sp_surface_point;

static inline sp_surface_point sp_surface_point_of(const sp_hit *hit)
{
    return (sp_surface_point){hit->instance, hit->triangle, hit->u, hit->v};
}

typedef struct sp_surface_color {
    sp_vec3 albedo;
    float alpha; /* 1 for an opaque material, and 0 or 1 for a cut-out */
} sp_surface_color;

sp_surface_color sp_surface_color_at(const sp_surfaces *surfaces, sp_surface_point point);

/* In nits, before alpha. */
sp_vec3 sp_surface_emission(const sp_surfaces *surfaces, sp_surface_point point);

/* A triangle's corners in world space, in their stored order. Returns its front's normal, which is
 * as long as twice its area. */
sp_vec3 sp_surface_corners(const sp_pack *pack, uint32_t instance, uint32_t triangle,
                           sp_vec3 corners[3]);

/* The same for the triangle that a query met, which may be the terrain's. */
sp_vec3 sp_hit_corners(const sp_surfaces *surfaces, const sp_hit *hit, sp_vec3 corners[3]);

/* How far from a surface at `point` a ray must start, so that rounding cannot put it behind that
 * surface or a coincident one. That is several steps of a float there. */
static inline float sp_ray_offset(const sp_surfaces *surfaces, sp_vec3 point)
{
    return surfaces->min_ray_offset + 0x1p-21f * sp_v3_largest(sp_v3_abs(point));
}

#endif
