/* The scene as light sees it, and the rays that ask what stands in the way. */
#ifndef SP_LIGHT_TRACER_H
#define SP_LIGHT_TRACER_H

#include "tools/common/geometry/occluder.h"
#include "tools/scenec/light/doors.h"
#include "tools/scenec/light/sources.h"

/* It points into itself, so it stays where it was set up. Any number of threads may share it. */
typedef struct sp_tracer {
    const sp_pack *pack;
    sp_surfaces surfaces;
    sp_punctual_lights punctual;
    sp_emitters emitters;
    sp_sky_light sky;
    float room_size;          /* metres: a space with everything this near is not a room */
    sp_query_options casters; /* whatever stops or tints light */
    sp_query_options solids;  /* what is opaque, and cut-outs that mostly are */
    /* If there are doors, only the light counts that crosses all of `crossed` and no others. */
    const sp_doors *doors;
    sp_door_set crossed;
} sp_tracer;

void sp_tracer_init(sp_build *build, sp_arena *arena, const sp_pack *pack,
                    const sp_source_texture *textures, sp_tracer *tracer);

/* Finds its lamps, emitters and sky anew, after its pack was changed for one with others. */
void sp_tracer_find_sources(sp_arena *arena, sp_tracer *tracer);

static inline bool sp_has_daylight(const sp_tracer *tracer)
{
    return tracer->punctual.list.count > tracer->punctual.lamp_count || tracer->sky.map.texels;
}

/* What a ray's end says about the space that it started in. */
typedef enum sp_hit_class {
    SP_SEES_OPEN,      /* the sky, or a drawn side at a distance */
    SP_SEES_VOID,      /* nothing: under the lowest floor, or around a level with no daylight */
    SP_SEES_NEAR,      /* a front close by */
    SP_SEES_NEAR_BACK, /* the back of a two-sided face close by: many exporters make no others */
    SP_SEES_BACK,      /* the back of a one-sided face */
    SP_HIT_CLASS_COUNT
} sp_hit_class;

sp_hit_class sp_classify_hit(const sp_tracer *tracer, const sp_hit *hit, sp_vec3 direction);

/* The nearest opaque face within `reach` along the unit vector `direction`. */
sp_hit sp_find_solid(const sp_tracer *tracer, sp_vec3 origin, sp_vec3 direction, float reach);

/* Whether nothing opaque lies between two points. */
bool sp_is_in_sight(const sp_tracer *tracer, sp_vec3 from, sp_vec3 to);

/* Whether a point is inside a solid, judged by what it sees. Meshes need not be closed. */
bool sp_is_buried(const sp_tracer *tracer, sp_vec3 point);

#define SP_SHADOW_CACHE_SIZE 4u

/* The last triangles that stopped a light's shadow rays, which are likely to stop the next one too
 * (Haines and Greenberg 1986). Zero is an empty cache. */
typedef struct sp_shadow_cache {
    sp_occluder occluders[SP_SHADOW_CACHE_SIZE]; /* the latest first */
    bool warm;                                   /* whether the last ray was stopped */
} sp_shadow_cache;

/* The share of each colour that travels along `ray`. `cache` may be NULL. */
sp_vec3 sp_transmittance(const sp_tracer *tracer, sp_ray ray, sp_shadow_cache *cache);

/* The irradiance that `sample` brings to a surface that faces it, past what is in the way. It is
 * zero if the light is behind `point`. `crossed` holds the doors that the path has already passed.
 */
sp_vec3 sp_shadowed_on_path(const sp_tracer *tracer, const sp_shading_point *point,
                            const sp_light_sample *sample, const sp_door_set *crossed,
                            sp_shadow_cache *cache);

static inline sp_vec3 sp_shadowed(const sp_tracer *tracer, const sp_shading_point *point,
                                  const sp_light_sample *sample, sp_shadow_cache *cache)
{
    static const sp_door_set none = {{0}};
    return sp_shadowed_on_path(tracer, point, sample, &none, cache);
}

/* A blended face stops alpha squared of the light. This is the colour of the rest. So it passes at
 * least 1 - alpha in each colour, and never adds energy. */
static inline sp_vec3 sp_glass_tint(sp_surface_color color)
{
    return sp_v3_scale(sp_v3_add_scaled(sp_v3_splat(1), color.albedo, color.alpha),
                       1 / (1 + color.alpha));
}

#endif
