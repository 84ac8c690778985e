/* Texel samples: the points at which lightmaps are evaluated.
 *
 * The models and the terrain are each rasterized into the atlas, which gives one sample to each
 * texel that a lookup can touch. From there on the baker deals only in samples. */
#ifndef SP_LIGHT_TEXEL_SAMPLES_H
#define SP_LIGHT_TEXEL_SAMPLES_H

#include "tools/scenec/light/tracer.h"

/* In steps. A texel this far into a solid, along an axis, can still be seen by a lookup. */
#define SP_SAMPLE_REACH 2.0f

/* Samples whose normals are further apart than this, the cosine of 25 degrees, are not compared. */
#define SP_SAME_SURFACE_COSINE 0.9f

#define SP_SAMPLE_VERTEX 1u    /* a vertex: the texels beside it are not its neighbours */
#define SP_SAMPLE_CLEAR 2u     /* nothing stands within that reach */
#define SP_SAMPLE_MOVED 4u     /* it was hidden, and now lies beside what hid it */
#define SP_SAMPLE_TERRAIN 8u   /* on the terrain */
#define SP_SAMPLE_BURIED 16u   /* it could not leave a solid, so its light means nothing */
#define SP_SAMPLE_TIGHT 32u    /* something may stand within its jitter, so each start is checked */
#define SP_SAMPLE_HOLLOW 64u   /* nobody sees it, though it is in no one-sided solid */
#define SP_SAMPLE_COVERED 128u /* it has climbed on to a face that lies on its surface */
#define SP_SAMPLE_IN_SHELL 256u /* it sees a room of backs, counting those of two-sided faces */
#define SP_SAMPLE_AT_DOOR 512u  /* its chart ends under a door */
#define SP_SAMPLE_POOLED                                                                           \
    1024u /* it lights vertices far apart, from which its paths start in turn */

/* A shading normal that leans over 84 degrees from its face has half its sky behind that. */
#define SP_MIN_NORMAL_COSINE 0.1f

#define SP_POOL_STARTS 16u

typedef struct sp_pool_start {
    sp_vec3 position, normal;
} sp_pool_start;

/* In world space. Rasterizing fills in the first six members, and relocation settles them. */
typedef struct sp_texel_sample {
    sp_vec3 position;
    sp_vec3 face;     /* the normal of the surface itself */
    sp_vec3 normal;   /* the one it is shaded with */
    sp_vec3 steps[2]; /* to the next texel along x and along y */
    float rise;       /* metres above `position` that paths start at, to clear a faceted curve */
    uint32_t flags;   /* SP_SAMPLE_* */
    float eye_height; /* metres above `position` from which it looks for its neighbours */
    float jitter;     /* in steps: how far around it paths may start */
    union {
        float climb;   /* metres up that they start at that distance, to clear a concave surface */
        uint32_t pool; /* its number among the pooled samples */
    };
} sp_texel_sample;

/* The metres that a texel covers. */
static inline float sp_sample_size(const sp_texel_sample *sample)
{
    return sp_max(sp_v3_length(sample->steps[0]), sp_v3_length(sample->steps[1]));
}

static inline bool sp_is_wider_than_rooms(const sp_tracer *tracer, const sp_texel_sample *sample)
{
    return sp_sample_size(sample) > 2 * tracer->room_size;
}

/* Sides 0 to 3 are +x, +y, -x and -y. */
static inline sp_vec3 sp_sample_step(const sp_texel_sample *sample, uint32_t side)
{
    return side < 2 ? sample->steps[side] : sp_v3_negate(sample->steps[side - 2]);
}

static inline sp_vec3 sp_sample_eye(const sp_texel_sample *sample)
{
    return sp_v3_add_scaled(sample->position, sample->face, sample->eye_height);
}

/* For each side, the sample that is next along the surface and in sight, times 4, plus the side
 * that goes straight on from there. Where there is none it is the sample itself, facing back. */
typedef struct sp_links {
    uint32_t next[4];
} sp_links;

typedef struct sp_texel_samples {
    const sp_tracer *tracer;
    uint32_t width, height, page_count; /* of the atlas; 0 without one */
    uint32_t *texels;                   /* for each, its sample or SP_NONE */
    SP_LIST(sp_texel_sample) list;
    sp_links *links;            /* for each sample */
    sp_pool_start *pool_starts; /* SP_POOL_STARTS for each pooled sample */
} sp_texel_samples;

/* The share of a sample's sides on which it has no neighbour. */
static inline float sp_lone_share(const sp_texel_samples *samples, uint32_t index)
{
    float share = 0;
    for (uint32_t side = 0; side < 4; side++)
        share += samples->links[index].next[side] / 4 == index ? 0.25f : 0;
    return share;
}

/* Of all the pages, one below another. */
static inline size_t sp_samples_row_count(const sp_texel_samples *samples)
{
    return (size_t)samples->height * samples->page_count;
}

/* The sample of the next texel in the atlas, or SP_NONE. */
static inline uint32_t sp_sample_beside(const sp_texel_samples *samples, uint32_t x, size_t row,
                                        uint32_t side)
{
    size_t texel = row * samples->width + x;
    size_t y = row % samples->height;
    const bool inside[4] = {x + 1 < samples->width, y + 1 < samples->height, x > 0, y > 0};
    const size_t beside[4] = {texel + 1, texel + samples->width, texel - 1, texel - samples->width};
    return inside[side] ? samples->texels[beside[side]] : SP_NONE;
}

typedef struct sp_texel {
    uint32_t x, row;
} sp_texel;

/* Samples are numbered tile by tile, and in Morton order within a tile, so that samples with near
 * numbers are near each other. The order overshoots the atlas's edges. */
#define SP_MORTON_TILE_BITS 5u

static inline size_t sp_morton_length(const sp_texel_samples *samples)
{
    size_t tiles = ((samples->width >> SP_MORTON_TILE_BITS) + 1) *
                   ((sp_samples_row_count(samples) >> SP_MORTON_TILE_BITS) + 1);
    return tiles << 2 * SP_MORTON_TILE_BITS;
}

static inline sp_texel sp_morton_texel(const sp_texel_samples *samples, size_t step)
{
    uint32_t across = (samples->width >> SP_MORTON_TILE_BITS) + 1;
    uint32_t tile = (uint32_t)(step >> 2 * SP_MORTON_TILE_BITS);
    sp_texel texel = {tile % across << SP_MORTON_TILE_BITS, tile / across << SP_MORTON_TILE_BITS};
    for (uint32_t bit = 0; bit < SP_MORTON_TILE_BITS; bit++) {
        texel.x |= (uint32_t)(step >> 2 * bit & 1) << bit;
        texel.row |= (uint32_t)(step >> (2 * bit + 1) & 1) << bit;
    }
    return texel;
}

/* Samples are worked on in blocks of this many. */
#define SP_SAMPLE_BLOCK 512u

static inline size_t sp_samples_block_count(const sp_texel_samples *samples)
{
    return (samples->list.count + SP_SAMPLE_BLOCK - 1) / SP_SAMPLE_BLOCK;
}

static inline sp_interval sp_samples_block(const sp_texel_samples *samples, size_t block)
{
    uint32_t first = (uint32_t)block * SP_SAMPLE_BLOCK;
    return (sp_interval){first, sp_min_u32(first + SP_SAMPLE_BLOCK, (uint32_t)samples->list.count)};
}

/* Rasterizes, relocates and links. `samples` starts zeroed, and stays empty without an atlas. */
void sp_samples_place(sp_build *build, sp_arena *arena, const sp_tracer *tracer,
                      sp_texel_samples *samples);

/* Where a path starts, for a `choice` in the unit square: anywhere in a diamond around the sample,
 * which smooths the edges of shadows. */
sp_shading_point sp_sample_start(const sp_texel_samples *samples, const sp_texel_sample *sample,
                                 sp_vec2 choice);

/* Each adds its samples and points its texels at them. */
void sp_rasterize_models(sp_build *build, sp_arena *arena, sp_texel_samples *samples);
void sp_rasterize_terrain(sp_arena *arena, sp_texel_samples *samples);

/* Where a path starts that is `offset` away from a sample on the terrain. */
sp_shading_point sp_ground_start(const sp_terrain *terrain, const sp_texel_sample *sample,
                                 sp_vec3 offset);

/* The first moves each sample to where its surface is seen; the second finds its neighbours. */
void sp_samples_relocate(sp_build *build, sp_texel_samples *samples);
void sp_samples_link(sp_build *build, sp_arena *arena, sp_texel_samples *samples);

/* Once all the links are made, marks the samples by walls that are buried or hollow. */
void sp_samples_find_hollows(sp_build *build, sp_texel_samples *samples);

#endif
