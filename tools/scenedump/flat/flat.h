/* The flat export: every side of every drawn triangle, coloured as the viewer shows it.
 *
 * A side that has a lightmap is painted into an atlas, at its texture's resolution if there is
 * room. Any other keeps its texture, and takes its light as vertex colours. */
#ifndef SP_SCENEDUMP_FLAT_H
#define SP_SCENEDUMP_FLAT_H

#include "runtime/core/light/light.h"
#include "tools/scenedump/gltf.h"

#define SP_FLAT_SRGB_STEPS 16384 /* the darkest step is a fifth of an encoded one */

/* The front or the back of a triangle, in one instance. */
typedef struct sp_flat_side {
    sp_export_triangle triangle;
    uint32_t instance;
    uint32_t chart;   /* or SP_NONE */
    uint32_t page;    /* of the lightmap, or SP_NONE if `light` serves */
    float at[3][2];   /* its corners in that page's texels, or else in its own plane, in metres */
    sp_vec3 light[3]; /* baked, in lux */
    bool back;
} sp_flat_side;

/* Connected sides of one material, which are painted into one rectangle. */
typedef struct sp_flat_chart {
    SP_LIST(const sp_flat_side *) sides;
    float low[2], high[2];         /* of their `at` */
    float map_scale[SP_MAP_COUNT]; /* each map's texels for a unit of `at` */
    float light_scale;             /* the scale that keeps the light's detail */
    float full_scale;              /* and the one that keeps the maps' too */
    float scale;                   /* the atlas's texels for a unit of `at` */
    bool photographic;             /* it is opaque and mostly texture, which suits JPEG */
    uint32_t sheet, x, y, width, height, padding;
} sp_flat_chart;

/* An image of the atlas. */
typedef struct sp_flat_sheet {
    sp_image image;
    bool photographic;
} sp_flat_sheet;

typedef struct sp_flat_texture {
    sp_texture stored;
    sp_image mips[SP_MAX_MIPS]; /* without pixels until they are asked for */
} sp_flat_texture;

typedef struct sp_flat {
    const sp_export *export;
    const sp_pack *pack;
    sp_arena *arena;
    sp_lightmap lightmap;
    sp_material *materials;
    sp_flat_texture *textures;
    SP_LIST(sp_light) lamps;     /* whose direct light is not baked */
    SP_LIST(sp_flat_side) sides; /* by instance, then by node */
    SP_LIST(sp_flat_chart) charts;
    SP_LIST(sp_flat_sheet) sheets;
    float exposure;
    float from_srgb[256];
    uint8_t to_srgb[SP_FLAT_SRGB_STEPS + 1];
} sp_flat;

/* Linear, and not multiplied by its alpha. */
typedef struct sp_flat_color {
    sp_vec3 rgb;
    float alpha;
} sp_flat_color;

/* ---- Shading (shade.c) ---- */

/* Fills in everything but the charts and the sheets. */
sp_result sp_flat_begin(sp_flat *flat, const sp_export *export, sp_arena *arena);

/* The mip nearest to having `ratio` times fewer texels across than the texture. It is decoded on
 * the first call, which must not be in a job. */
const sp_image *sp_flat_mip(sp_flat *flat, uint32_t texture, float ratio);

/* A corner's coordinates in a map's UV set, before the map's transform. */
void sp_flat_uv(const sp_flat *flat, const sp_flat_side *side, int corner, const sp_map *map,
                float uv[2]);

float sp_flat_area(const sp_flat *flat, const sp_flat_side *side); /* in square metres */

/* What is shown at the point with these weights of the corners. `maps` has a mip for each slot, or
 * NULL to leave that map out, and `tint` multiplies the surface's colour. */
sp_flat_color sp_flat_shade(const sp_flat *flat, const sp_flat_side *side, const float weights[3],
                            const sp_image *const maps[SP_MAP_COUNT], sp_vec3 tint);

static inline uint8_t sp_flat_encode(const sp_flat *flat, float linear)
{
    return flat->to_srgb[(size_t)(sp_clamp(linear, 0, 1) * SP_FLAT_SRGB_STEPS + 0.5f)];
}

/* ---- The atlas (layout.c, paint.c) ---- */

/* Whether a side goes into the atlas. */
bool sp_flat_is_painted(const sp_flat *flat, const sp_flat_side *side);

/* Makes the charts, and sheets of at most `budget` texels in all, without their pixels. Returns
 * false if there are too many charts for that. */
bool sp_flat_lay_out(sp_flat *flat, double budget);

/* Where a corner of one of its sides lies in a chart's rectangle, in texels. */
static inline sp_vec3 sp_flat_place(const sp_flat_chart *chart, const sp_flat_side *side,
                                    int corner)
{
    float margin = (float)chart->padding + 0.5f;
    return sp_v3((side->at[corner][0] - chart->low[0]) * chart->scale + margin,
                 (side->at[corner][1] - chart->low[1]) * chart->scale + margin, 0);
}

void sp_flat_paint(sp_flat *flat);

#endif
