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
    float room_size;          /* metres: a space with everything this near is not a room */
    sp_query_options casters; /* whatever stops or tints light */
    sp_query_options solids;  /* only what is opaque */
    /* If it is set, gives the irradiance where a path's first step ends, and so ends the path. */
    bool (*look_up)(const void *context, const sp_hit *hit, sp_vec3 *irradiance);
    const void *cache;
} sp_tracer;

void sp_tracer_init(sp_build *build, sp_arena *arena, const sp_pack *pack,
                    const sp_source_texture *textures, uint32_t bounces, sp_tracer *tracer);

/* What a ray's end says about the space that it started in. */
typedef enum sp_hit_class {
    SP_SEES_OPEN,      /* the sky, or a drawn side at a distance */
    SP_SEES_VOID,      /* nothing: under the lowest floor, or around a level with no daylight */
    SP_SEES_NEAR,      /* a front close by */
    SP_SEES_NEAR_BACK, /* the back of a two-sided face close by: many exporters make no others */
    SP_SEES_BACK,      /* the back of a one-sided face */
    SP_HIT_CLASS_COUNT
} sp_hit_class;

/* The nearest opaque face within `reach` along the unit vector `direction`. */
sp_hit sp_find_solid(const sp_tracer *tracer, sp_vec3 origin, sp_vec3 direction, float reach);

/* Whether nothing opaque lies between two points. */
bool sp_is_in_sight(const sp_tracer *tracer, sp_vec3 from, sp_vec3 to);

/* Whether a point is inside a solid, judged by what it sees around `normal`, or all around if that
 * is zero. Meshes need not be closed. */
bool sp_is_buried(const sp_tracer *tracer, sp_vec3 point, sp_vec3 normal);

/* The kinds of arrival in a sample. The first three make sharp shadows. */
enum { SP_FROM_LAMP, SP_FROM_SUN, SP_FROM_EMISSION, SP_FROM_INDIRECT, SP_FROM_COUNT };

typedef struct sp_path_sample {
    sp_light_sample lights[SP_FROM_COUNT];
    sp_hit_class hit_class; /* of the path's first step */
    bool behind_level;      /* it met the back of a one-sided floor or ceiling */
} sp_path_sample;

/* Takes sample number `sampler->index`. `choice` sets the way of its path, as sp_on_hemisphere or
 * sp_on_sphere takes it. The shading point must stand clear of its surface. */
sp_path_sample sp_trace(const sp_tracer *tracer, const sp_shading_point *point, sp_vec2 choice,
                        sp_sampler *sampler);

#endif
