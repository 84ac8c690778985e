/* Visibility for the baker: solids, shadows, and whether a point is buried. */
#include "tools/scenec/light/tracer.h"

#include "tools/scenec/light/cut_out_walls.h"

#define SEE_THROUGH (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED)

/* The size of a cupboard. A scene under four times as large has its own, smaller measure. */
#define ROOM_METRES 1.25f

void sp_tracer_find_sources(sp_arena *arena, sp_tracer *tracer)
{
    tracer->punctual = sp_punctual_make(arena, &tracer->surfaces);
    tracer->emitters = sp_emitters_make(arena, &tracer->surfaces);
    tracer->sky = sp_sky_light_make(arena, tracer->pack);
}

void sp_tracer_init(sp_build *build, sp_arena *arena, const sp_pack *pack,
                    const sp_source_texture *textures, sp_tracer *tracer)
{
    *tracer = (sp_tracer){.pack = pack, .casters = sp_query_defaults()};
    tracer->surfaces = sp_surfaces_make(build, arena, pack, textures);
    sp_tracer_find_sources(arena, tracer);
    tracer->room_size =
        sp_min(ROOM_METRES, sp_v3_largest(sp_box_extent(tracer->surfaces.bounds)) / 4);
    tracer->casters.flags = SP_QUERY_BRIEF;
    tracer->casters.traits = SP_TRAIT_SHADOW;
    tracer->solids = tracer->casters;
    tracer->solids.skip_traits = SEE_THROUGH;
    sp_admit_cut_out_walls(arena, &tracer->surfaces, &tracer->solids);
}

/* ---- Solids ---- */

sp_hit sp_find_solid(const sp_tracer *tracer, sp_vec3 origin, sp_vec3 direction, float reach)
{
    sp_hit hit;
    if (sp_raycast(tracer->pack, &(sp_ray){origin, direction, reach, 0}, &tracer->solids, &hit) !=
        SP_OK)
        hit = (sp_hit){.triangle = SP_NONE};
    return hit;
}

bool sp_is_in_sight(const sp_tracer *tracer, sp_vec3 from, sp_vec3 to)
{
    bool blocked = false;
    sp_ray ray = {from, sp_v3_sub(to, from), 1, 0};
    return sp_raycast_any(tracer->pack, &ray, &tracer->solids, &blocked) != SP_OK || !blocked;
}

sp_hit_class sp_classify_hit(const sp_tracer *tracer, const sp_hit *hit, sp_vec3 direction)
{
    if (hit->triangle == SP_NONE)
        return sp_has_daylight(tracer) && direction.y > 0 ? SP_SEES_OPEN : SP_SEES_VOID;
    if (hit->back && !(hit->traits & SP_TRAIT_TWO_SIDED))
        return SP_SEES_BACK;
    if (hit->distance >= tracer->room_size)
        return SP_SEES_OPEN;
    return hit->back ? SP_SEES_NEAR_BACK : SP_SEES_NEAR;
}

/* Where solids overlap, as the crowns of trees do, a point in one may see mostly the fronts of the
 * others. It is known by its winding number: every ray from it leaves more solids than it enters.
 * That is also true of a room in a building with no inner faces, so only small spaces count. */
static bool is_in_overlap(const sp_tracer *tracer, sp_vec3 point)
{
    enum { RAY_COUNT = 12, MAX_CROSSINGS = 64, MAX_ROOM_SIZES = 4 };
    bool sees_a_back = false;
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        sp_ray ray = {point, sp_on_sphere(sp_fibonacci_point(i, RAY_COUNT)), INFINITY, 0};
        sp_hit hits[MAX_CROSSINGS];
        uint32_t count;
        if (sp_raycast_all(tracer->pack, &ray, &tracer->solids, hits, MAX_CROSSINGS, &count) !=
            SP_OK)
            return false;
        int winding = 0;
        for (uint32_t k = 0; k < count; k++)
            winding += hits[k].traits & SP_TRAIT_TWO_SIDED ? 0 : hits[k].back ? 1 : -1;
        /* A ray may end in ground that has no underside. */
        if (count == 0 || winding < (ray.direction.y < 0 ? 0 : 1) ||
            hits[0].distance > MAX_ROOM_SIZES * tracer->room_size)
            return false;
        sees_a_back |= hits[0].back && !(hits[0].traits & SP_TRAIT_TWO_SIDED);
    }
    return sees_a_back;
}

bool sp_is_buried(const sp_tracer *tracer, sp_vec3 point)
{
    /* Behind a lone one-sided wall half the rays meet backs, so a solid must show far fewer of
     * anything else. */
    const uint32_t ray_count = 16;
    const uint32_t quarter = ray_count / 4;
    uint32_t seen[SP_HIT_CLASS_COUNT] = {0};
    for (uint32_t i = 0; i < ray_count; i++) {
        sp_vec3 direction = sp_on_sphere(sp_fibonacci_point(i, ray_count));
        sp_hit hit = sp_find_solid(tracer, point, direction, INFINITY);
        seen[sp_classify_hit(tracer, &hit, direction)]++;
        if (seen[SP_SEES_OPEN] + seen[SP_SEES_NEAR] > quarter)
            return is_in_overlap(tracer, point);
    }
    /* The corner of a two-sided room shows mostly near backs too, but also the room. */
    return seen[SP_SEES_BACK] + (seen[SP_SEES_OPEN] == 0 ? seen[SP_SEES_NEAR_BACK] : 0) >= quarter;
}

/* ---- Shadows ---- */

typedef struct shadow {
    const sp_surfaces *surfaces;
    sp_vec3 passed;
    sp_shadow_cache *cache;
} shadow;

static void promote(sp_shadow_cache *cache, uint32_t place, sp_occluder occluder)
{
    for (; place > 0; place--)
        cache->occluders[place] = cache->occluders[place - 1];
    cache->occluders[0] = occluder;
}

static bool stops_shadow_ray(void *context, const sp_hit *hit)
{
    shadow *s = context;
    if (!(hit->traits & SEE_THROUGH)) {
        if (s->cache) {
            sp_vec3 corners[3];
            sp_hit_corners(s->surfaces, hit, corners);
            promote(s->cache, SP_SHADOW_CACHE_SIZE - 1, sp_occluder_make(corners));
        }
        return true;
    }
    sp_surface_color color = sp_surface_color_at(s->surfaces, sp_surface_point_of(hit));
    s->passed =
        sp_v3_mul(s->passed, sp_v3_scale(sp_glass_tint(color), 1 - color.alpha * color.alpha));
    return color.alpha == 1;
}

static bool is_stopped_by_cache(sp_shadow_cache *cache, const sp_ray *ray)
{
    for (uint32_t i = 0; cache->warm && i < SP_SHADOW_CACHE_SIZE; i++) {
        if (sp_occluder_distance(&cache->occluders[i], ray->origin, ray->direction) <
            ray->max_distance) {
            if (i > 0)
                promote(cache, i, cache->occluders[i]);
            return true;
        }
    }
    return false;
}

sp_vec3 sp_transmittance(const sp_tracer *tracer, sp_ray ray, sp_shadow_cache *cache)
{
    if (ray.max_distance == INFINITY && (tracer->surfaces.flags & SP_TRAIT_SKY)) {
        /* The world ends at a sky surface: what stands behind one casts no shadow in. */
        sp_query_options sky = tracer->casters;
        sky.traits = SP_TRAIT_SKY;
        sp_hit hit;
        if (sp_raycast(tracer->pack, &ray, &sky, &hit) == SP_OK && hit.triangle != SP_NONE)
            ray.max_distance = hit.distance;
    }
    if (cache && is_stopped_by_cache(cache, &ray))
        return sp_v3_splat(0);
    shadow s = {&tracer->surfaces, {1, 1, 1}, cache};
    sp_query_options options = tracer->casters;
    options.skip_traits = SP_TRAIT_SKY;
    if (cache || (tracer->surfaces.flags & SEE_THROUGH)) {
        options.filter = stops_shadow_ray;
        options.filter_context = &s;
    }
    bool blocked = false;
    sp_raycast_any(tracer->pack, &ray, &options, &blocked);
    if (cache)
        cache->warm = blocked;
    return blocked ? sp_v3_splat(0) : s.passed;
}

sp_vec3 sp_shadowed_on_path(const sp_tracer *tracer, const sp_shading_point *point,
                            const sp_light_sample *sample, const sp_door_set *crossed,
                            sp_shadow_cache *cache)
{
    float luminance = sp_luminance(sample->irradiance);
    if (!(luminance > 0 && luminance < FLT_MAX && sample->shadow.max_distance > 0 &&
          sp_scatter_pdf(point, sample->direction) > 0))
        return sp_v3_splat(0);
    if (tracer->doors) {
        sp_door_set all = *crossed;
        sp_doors_cross(tracer->doors, &sample->shadow, &all);
        if (!sp_door_sets_equal(&all, &tracer->crossed))
            return sp_v3_splat(0);
    }
    return sp_v3_mul(sample->irradiance, sp_transmittance(tracer, sample->shadow, cache));
}
