/* Layers of light, and what is inside an sp_lighting. Not part of the public API. */
#ifndef SP_CORE_LAYERS_H
#define SP_CORE_LAYERS_H

#include "runtime/core/light/light.h"
#include "scenepack/lighting.h"

#define SP_BLOCK_TEXELS (SP_DISK_BLOCK_SIDE * SP_DISK_BLOCK_SIDE)

/* Changes are reported in squares of this many texels a side. */
#define SP_REVISION_SIDE 32u

/* A page's scale leaves room for factors up to this. */
#define SP_FACTOR_HEADROOM 8.0f

/* A patch's direction is a byte over this. */
#define SP_PATCH_DIRECTION_STEPS 64.0f

/* How many squares of `side` texels cover `texels`. */
static inline uint32_t sp_squares_over(uint32_t texels, uint32_t side)
{
    return (texels + side - 1) / side;
}

static inline uint32_t sp_square_count(const sp_lightmap *map, uint32_t side)
{
    return sp_squares_over(map->width, side) * sp_squares_over(map->height, side) * map->page_count;
}

static inline uint32_t sp_patch_color_rows(uint32_t format)
{
    return format == SP_DISK_PATCH_HDR ? 4 : 1;
}

/* An entry of a layer's `doors`. */
static inline uint16_t sp_door_term(uint32_t door, bool closed)
{
    return (uint16_t)(2 * door + 2 + closed);
}

/* A *cell* is what is summed as one: a block of the lightmap or, after those, a probe. Its *parts*
 * are patches or, after those, records of LAYER_PROBES. */
struct sp_lighting {
    sp_pack pack;     /* some of whose sections lie in the arrays below */
    sp_pack compiled; /* as it was given */
    sp_lightmap map;  /* of `pack`; zero without one */
    sp_lighting_revisions revisions;
    uint32_t block_count, cell_count;
    float stretch; /* of the pages' scales, to hold the largest factor; a power of two */
    float compiled_stretch;

    sp_vec3 *wanted; /* for each group, the factor for the next update */
    float *fractions;
    sp_vec3 *weights;      /* for each layer */
    uint32_t *part_starts; /* for each cell and one more, its run of `parts` */
    uint32_t *parts;
    uint8_t *stale; /* for each cell */
    uint64_t *square_revisions;

    sp_disk_light_group *groups;
    sp_disk_light_door *doors;
    sp_disk_light *lights;
    sp_disk_material *materials;
    sp_disk_sky *sky;
    uint32_t *sky_texels;
    sp_disk_light_page *pages;
    uint32_t *texels;
    sp_disk_light_direction *directions;
    sp_disk_packed_probe *probes;
};

/* The factor of a group, which may be SP_NONE, as of the last update. */
sp_vec3 sp_group_factor(const sp_pack *pack, uint32_t group);

/* Each sums its layers again, by the lighting's present weights. */
void sp_compose_blocks(sp_lighting *lighting, const uint32_t *blocks, uint32_t count);
void sp_compose_probe(sp_lighting *lighting, uint32_t probe);
void sp_compose_sky(sp_lighting *lighting);

/* sp_lighting_update, which can also be told that the pack's sums are not to be trusted. */
sp_status sp_lighting_compose(sp_lighting *lighting, const sp_state *state, bool everything);

/* Sets the light of `probe`, and leaves its offset alone. */
void sp_probe_store(const sp_harmonics *light, sp_disk_packed_probe *probe);

/* Whether a door that is more closed than open stands between two points. */
bool sp_is_behind_a_door(const sp_pack *pack, sp_vec3 from, sp_vec3 to);

/* The index in LIGHT_DOORS of a node, or SP_NONE. */
uint32_t sp_light_door_find(const sp_pack *pack, uint32_t node);

#endif
