/* The path tracer: the radiance that arrives at a point along one direction. */
#ifndef SP_LIGHT_PATH_H
#define SP_LIGHT_PATH_H

#include "tools/scenec/light/tracer.h"

typedef struct sp_path_rules {
    const sp_tracer *tracer;
    uint32_t bounces;
} sp_path_rules;

/* The radiance is `emission + radiance`, plus `reflectance` times the irradiance of `entry`. */
typedef struct sp_path_end {
    sp_vec3 emission; /* of the faces that the first ray met, with its MIS weight */
    sp_vec3 radiance; /* from the sky, or bounced */
    uint32_t entry;   /* SP_NONE if the path was followed to its end, and only then has radiance */
    sp_vec3 reflectance;
    sp_door_set crossed; /* on the way to `entry` */
} sp_path_end;

/* Casts the first rays of several paths together. */
void sp_paths_cast(const sp_tracer *tracer, const sp_ray *rays, uint32_t count, sp_hit *hits);

/* Moves `*hit` on past any glass. Returns the share of the light that comes back along `ray`: from
 * the face that it ends at, or from the sky. */
sp_vec3 sp_path_reflectance(const sp_tracer *tracer, sp_ray ray, sp_hit *hit, sp_sampler *sampler);

/* Follows a path whose first ray, along `direction`, gave `*hit`. That is moved on past any glass.
 * `emitter_ratio` is the one given to sp_emitters_sample at the same point. `entry` is the
 * irradiance cache's for that hit, or SP_NONE; the path ends there if that face reflects it. */
sp_path_end sp_path_follow(const sp_path_rules *rules, const sp_shading_point *point,
                           float emitter_ratio, sp_vec3 direction, sp_hit *hit, uint32_t entry,
                           sp_sampler *sampler);

#endif
