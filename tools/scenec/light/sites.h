/* The points at which lightmaps are sampled.
 *
 * A *receiver* is whatever owns texels of the atlas: the models, or the terrain. It describes a
 * *site* for each texel that can be seen, and from there on the baker deals only in sites. */
#ifndef SP_LIGHT_SITES_H
#define SP_LIGHT_SITES_H

#include "tools/scenec/light/tracer.h"

/* In steps. A texel this far into a solid, along an axis, can still be seen by a lookup. */
#define SP_SITE_REACH 2.0f

/* Sites whose normals are further apart than this, the cosine of 25 degrees, are not compared. */
#define SP_SAME_SURFACE_COSINE 0.9f

#define SP_SITE_LONE 1u   /* a vertex: the texels beside it are not its neighbours */
#define SP_SITE_CLEAR 2u  /* nothing stands within that reach */
#define SP_SITE_MOVED 4u  /* it lay inside a solid, and now lies beside that */
#define SP_SITE_GROUND 8u /* on the terrain */

/* In world space. A receiver fills in the first six members, and the survey settles them. */
typedef struct sp_site {
    sp_vec3 position;
    sp_vec3 face;     /* the normal of the surface itself */
    sp_vec3 normal;   /* the one it is shaded with */
    sp_vec3 steps[2]; /* to the next texel along x and along y */
    float rise;       /* metres above `position` that paths start at, to clear a faceted curve */
    uint32_t flags;   /* SP_SITE_* */
    float lookout;    /* metres above `position` from which it looks for its neighbours */
    float spread;     /* in steps: how far around it paths may start */
} sp_site;

/* The metres that a texel covers. */
static inline float sp_site_size(const sp_site *site)
{
    return sp_max(sp_v3_length(site->steps[0]), sp_v3_length(site->steps[1]));
}

static inline bool sp_is_wider_than_rooms(const sp_tracer *tracer, const sp_site *site)
{
    return sp_site_size(site) > 2 * tracer->tight;
}

/* Ways 0 to 3 are +x, +y, -x and -y. */
static inline sp_vec3 sp_site_step(const sp_site *site, uint32_t way)
{
    return way < 2 ? site->steps[way] : sp_v3_negate(site->steps[way - 2]);
}

static inline sp_vec3 sp_site_lookout(const sp_site *site)
{
    return sp_v3_add_scaled(site->position, site->face, site->lookout);
}

/* For each way, the site that is next along the surface and in sight, times 4, plus the way that
 * goes straight on from there. Where there is none it is the site itself, facing back. */
typedef struct sp_links {
    uint32_t next[4];
} sp_links;

typedef struct sp_sites {
    const sp_tracer *tracer;
    uint32_t width, height, page_count; /* of the atlas; 0 without one */
    uint32_t *texels;                   /* for each, its site or SP_NONE */
    SP_LIST(sp_site) list;
    sp_links *links; /* for each site */
} sp_sites;

/* Of all the pages, one below another. */
static inline size_t sp_sites_row_count(const sp_sites *sites)
{
    return (size_t)sites->height * sites->page_count;
}

typedef struct sp_texel {
    uint32_t x, row;
} sp_texel;

/* Receivers number their sites along this tour of the atlas, which goes tile by tile and in Morton
 * order within a tile, so that sites with near numbers are near each other. It overshoots the
 * atlas's edges. */
#define SP_TOUR_BITS 5u

static inline size_t sp_sites_tour_length(const sp_sites *sites)
{
    size_t tiles =
        ((sites->width >> SP_TOUR_BITS) + 1) * ((sp_sites_row_count(sites) >> SP_TOUR_BITS) + 1);
    return tiles << 2 * SP_TOUR_BITS;
}

static inline sp_texel sp_sites_tour(const sp_sites *sites, size_t step)
{
    uint32_t across = (sites->width >> SP_TOUR_BITS) + 1;
    uint32_t tile = (uint32_t)(step >> 2 * SP_TOUR_BITS);
    sp_texel texel = {tile % across << SP_TOUR_BITS, tile / across << SP_TOUR_BITS};
    for (uint32_t bit = 0; bit < SP_TOUR_BITS; bit++) {
        texel.x |= (uint32_t)(step >> 2 * bit & 1) << bit;
        texel.row |= (uint32_t)(step >> (2 * bit + 1) & 1) << bit;
    }
    return texel;
}

/* Sites are worked on in blocks of this many. */
#define SP_SITE_BLOCK 512u

static inline size_t sp_sites_block_count(const sp_sites *sites)
{
    return (sites->list.count + SP_SITE_BLOCK - 1) / SP_SITE_BLOCK;
}

static inline sp_interval sp_sites_block(const sp_sites *sites, size_t block)
{
    uint32_t first = (uint32_t)block * SP_SITE_BLOCK;
    return (sp_interval){first, sp_min_u32(first + SP_SITE_BLOCK, (uint32_t)sites->list.count)};
}

/* The receivers. Each adds its sites and points its texels at them. */
void sp_receive_models(sp_build *build, sp_arena *arena, sp_sites *sites);
void sp_receive_terrain(sp_arena *arena, sp_sites *sites);

/* Where a path starts that is `offset` away from a site on the terrain. */
sp_gatherer sp_ground_start(const sp_terrain *terrain, const sp_site *site, sp_vec3 offset);

/* Moves each site to where it is safe to sample, then links it to its neighbours. */
void sp_sites_survey(sp_build *build, sp_sites *sites);
void sp_sites_link(sp_build *build, sp_arena *arena, sp_sites *sites);

#endif
