/* The path tracer: one sample of all the light that arrives at a point. */
#ifndef SP_LIGHT_TRACER_H
#define SP_LIGHT_TRACER_H

#include "tools/scenec/light/sources.h"

/* It points into itself, so it stays where it was set up. Any number of threads may share it. */
typedef struct sp_tracer {
    const sp_pack *pack;
    sp_surfaces surfaces;
    sp_lamps lamps;
    sp_suns suns;
    uint32_t bounces;
    sp_query_options casters; /* whatever stops or tints light */
    sp_query_options solids;  /* only what is opaque */
} sp_tracer;

void sp_tracer_init(sp_build *build, sp_arena *arena, const sp_pack *pack,
                    const sp_source_texture *textures, uint32_t bounces, sp_tracer *tracer);

/* In metres. Exporters make every material two-sided, so a back alone does not show the inside of
 * a solid. One that is nearer than this does: the space is too tight to be a room. */
#define SP_TIGHT_SPACE 1.5f

static inline bool sp_hit_is_inside(const sp_hit *hit)
{
    return hit->triangle != SP_NONE && hit->back &&
           (!(hit->traits & SP_TRAIT_TWO_SIDED) || hit->distance < SP_TIGHT_SPACE);
}

/* The nearest opaque face within `reach` along the unit vector `way`. */
sp_hit sp_find_solid(const sp_tracer *tracer, sp_vec3 origin, sp_vec3 way, float reach);

/* Whether nothing opaque lies between two points. */
bool sp_is_in_sight(const sp_tracer *tracer, sp_vec3 from, sp_vec3 to);

/* Whether a point is inside a solid, judged by what it sees around `normal`, or all around if that
 * is zero. Meshes need not be closed. */
bool sp_is_buried(const sp_tracer *tracer, sp_vec3 point, sp_vec3 normal);

/* The kinds of arrival in a sample. The first three make sharp shadows. */
enum { SP_FROM_LAMP, SP_FROM_SUN, SP_FROM_GLOW, SP_FROM_AROUND, SP_ARRIVAL_COUNT };

typedef struct sp_light_sample {
    sp_arrival arrivals[SP_ARRIVAL_COUNT];
    bool inside; /* the path's first step met the inside of a solid */
} sp_light_sample;

/* Takes sample number `sampler->index`. The gatherer must stand clear of its surface. */
sp_light_sample sp_trace(const sp_tracer *tracer, const sp_gatherer *gatherer, sp_sampler *sampler);

#endif
