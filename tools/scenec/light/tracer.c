/* Follows paths, so that every sample is independent of every other.
 *
 * At each point of a path one lamp and one sun are aimed at, and then the path goes on in a
 * direction drawn by the cosine. Surfaces are diffuse on both sides. Dim paths are ended at random
 * and the survivors made brighter, which leaves the mean unchanged.
 *
 * A blended face stops alpha squared of the light, and tints the rest by its colour as far as its
 * alpha says. So it passes at least 1 - alpha in each colour, and never adds energy. */
#include "tools/scenec/light/tracer.h"

#define SEE_THROUGH (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED)

/* The most blended faces that one step of a path passes through. */
#define MAX_LAYERS 16

/* A path that carries less than this share of its light plays Russian roulette. */
#define ROULETTE_THROUGHPUT 0.6f

/* The size of a cupboard. A scene under four times as large has its own, smaller measure. */
#define TIGHT_METRES 1.25f

void sp_tracer_init(sp_build *build, sp_arena *arena, const sp_pack *pack,
                    const sp_source_texture *textures, uint32_t bounces, sp_tracer *tracer)
{
    *tracer = (sp_tracer){.pack = pack, .bounces = bounces, .casters = sp_query_defaults()};
    tracer->surfaces = sp_surfaces_make(build, arena, pack, textures);
    tracer->lamps = sp_lamps_make(arena, &tracer->surfaces);
    tracer->suns = sp_suns_make(arena, pack);
    tracer->room_size =
        sp_min(TIGHT_METRES, sp_v3_largest(sp_box_extent(tracer->surfaces.bounds)) / 4);
    tracer->casters.flags = SP_QUERY_BRIEF;
    tracer->casters.traits = SP_TRAIT_SHADOW;
    tracer->solids = tracer->casters;
    tracer->solids.skip_traits = SEE_THROUGH;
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

static sp_hit_class classify_hit(const sp_tracer *tracer, const sp_hit *hit, sp_vec3 direction)
{
    if (hit->triangle == SP_NONE)
        return sp_suns_shine(&tracer->suns) && direction.y > 0 ? SP_SEES_OPEN : SP_SEES_VOID;
    if (hit->back && !(hit->traits & SP_TRAIT_TWO_SIDED))
        return SP_SEES_BACK;
    if (hit->distance >= tracer->room_size)
        return SP_SEES_OPEN;
    return hit->back ? SP_SEES_NEAR_BACK : SP_SEES_NEAR;
}

bool sp_is_buried(const sp_tracer *tracer, sp_vec3 point, sp_vec3 normal)
{
    /* Behind a lone one-sided wall half the rays meet backs, so a solid must show far fewer of
     * anything else. */
    const uint32_t ray_count = 16;
    const uint32_t quarter = ray_count / 4;
    bool all_round = sp_v3_equal(normal, sp_v3_splat(0));
    sp_frame frame = sp_frame_around(normal);
    uint32_t seen[SP_HIT_CLASS_COUNT] = {0};
    for (uint32_t i = 0; i < ray_count; i++) {
        sp_vec2 choice = sp_fibonacci_point(i, ray_count);
        sp_vec3 direction = all_round ? sp_on_sphere(choice) : sp_on_hemisphere(&frame, choice);
        sp_hit hit = sp_find_solid(tracer, point, direction, INFINITY);
        seen[classify_hit(tracer, &hit, direction)]++;
        if (seen[SP_SEES_OPEN] + seen[SP_SEES_NEAR] > quarter)
            return false;
    }
    /* The corner of a two-sided room shows mostly near backs too, but also the room. */
    return seen[SP_SEES_BACK] + (seen[SP_SEES_OPEN] == 0 ? seen[SP_SEES_NEAR_BACK] : 0) >= quarter;
}

/* ---- Shadows ---- */

static sp_surface_point point_of(const sp_hit *hit)
{
    return (sp_surface_point){hit->instance, hit->triangle, hit->u, hit->v};
}

/* The colour of the light that a face does not stop. */
static sp_vec3 tint_of(sp_surface_color color)
{
    return sp_v3_scale(sp_v3_add_scaled(sp_v3_splat(1), color.albedo, color.alpha),
                       1 / (1 + color.alpha));
}

typedef struct shadow {
    const sp_surfaces *surfaces;
    sp_vec3 passed;
} shadow;

static bool stops_shadow_ray(void *context, const sp_hit *hit)
{
    shadow *s = context;
    if (!(hit->traits & SEE_THROUGH))
        return true;
    sp_surface_color color = sp_surface_color_at(s->surfaces, point_of(hit));
    s->passed = sp_v3_mul(s->passed, sp_v3_scale(tint_of(color), 1 - color.alpha * color.alpha));
    return color.alpha == 1;
}

/* The share of each colour that travels along `ray`. */
static sp_vec3 transmittance(const sp_tracer *tracer, sp_ray ray)
{
    if (ray.max_distance == INFINITY && (tracer->surfaces.flags & SP_TRAIT_SKY)) {
        /* The world ends at a sky surface: what stands behind one casts no shadow in. */
        sp_query_options sky = tracer->casters;
        sky.traits = SP_TRAIT_SKY;
        sp_hit hit;
        if (sp_raycast(tracer->pack, &ray, &sky, &hit) == SP_OK && hit.triangle != SP_NONE)
            ray.max_distance = hit.distance;
    }
    shadow s = {&tracer->surfaces, {1, 1, 1}};
    sp_query_options options = tracer->casters;
    options.skip_traits = SP_TRAIT_SKY;
    if (tracer->surfaces.flags & SEE_THROUGH) {
        options.filter = stops_shadow_ray;
        options.filter_context = &s;
    }
    bool blocked = false;
    sp_raycast_any(tracer->pack, &ray, &options, &blocked);
    return blocked ? sp_v3_splat(0) : s.passed;
}

/* Fills the arrivals from a lamp and from a sun. */
static void sample_lights(const sp_tracer *tracer, const sp_shading_point *point,
                          sp_sampler *sampler, sp_light_sample lights[2])
{
    const bool found[2] = {sp_lamps_sample(&tracer->lamps, point, sampler, &lights[0]),
                           sp_suns_sample(&tracer->suns, point, sampler, &lights[1])};
    for (int i = 0; i < 2; i++) {
        sp_light_sample *incident = &lights[i];
        if (found[i] && incident->distance > 0 && sp_scatter_pdf(point, incident->direction) > 0) {
            sp_ray ray = {point->position, incident->direction, incident->distance, 0};
            incident->irradiance = sp_v3_mul(incident->irradiance, transmittance(tracer, ray));
        } else {
            *incident = (sp_light_sample){0};
        }
    }
}

/* ---- Paths ---- */

typedef struct path {
    sp_shading_point from;
    sp_vec3 direction;
    sp_vec3 throughput; /* the share of the radiance along `direction` that reaches the start */
    sp_vec3 emission;   /* radiance at the start, from the emissive faces that it ran into */
    sp_vec3 rest;       /* the same from everything else */
} path;

static bool is_not_a_hole(void *context, const sp_hit *hit)
{
    return !(hit->traits & SP_TRAIT_CUT_OUT) ||
           sp_surface_color_at(context, point_of(hit)).alpha > 0;
}

static void collect_emission(const sp_tracer *tracer, path *p, const sp_hit *hit, float alpha)
{
    if (!tracer->lamps.any_emission || !(hit->traits & SP_TRAIT_DRAW) ||
        (hit->back && !(hit->traits & SP_TRAIT_TWO_SIDED)))
        return;
    sp_vec3 emission = sp_surface_emission(&tracer->surfaces, point_of(hit));
    if (sp_v3_largest(emission) > 0)
        p->emission = sp_v3_add_scaled(
            p->emission, sp_v3_mul(emission, p->throughput),
            alpha * sp_lamps_hit_weight(&tracer->lamps, &p->from, p->direction, hit));
}

/* Follows the path, through glass, to the face that reflects it. False if there is none. */
static bool find_reflector(const sp_tracer *tracer, path *p, sp_sampler *sampler, sp_hit *hit,
                           sp_vec3 *albedo)
{
    sp_query_options options = tracer->casters;
    if (tracer->surfaces.flags & SP_TRAIT_CUT_OUT) {
        options.filter = is_not_a_hole;
        options.filter_context = (void *)&tracer->surfaces;
    }
    sp_ray ray = {p->from.position, p->direction, INFINITY, 0};
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        if (sp_raycast(tracer->pack, &ray, &options, hit) != SP_OK)
            return false;
        if (hit->triangle == SP_NONE || (hit->traits & SP_TRAIT_SKY)) {
            sp_vec3 sky = sp_suns_clamped_sky(&tracer->suns, p->direction);
            p->rest = sp_v3_add(p->rest, sp_v3_mul(sky, p->throughput));
            return false;
        }
        sp_surface_color color = sp_surface_color_at(&tracer->surfaces, point_of(hit));
        collect_emission(tracer, p, hit, color.alpha);
        *albedo = color.albedo;
        if (color.alpha == 1 || sp_fraction(sp_sampler_bits(sampler)) < color.alpha * color.alpha)
            return true;
        p->throughput = sp_v3_mul(p->throughput, tint_of(color));
        ray.min_distance = nextafterf(hit->distance, INFINITY);
    }
    return false;
}

/* Moves the path to just in front of what it hit. */
static void step_to(const sp_tracer *tracer, path *p, const sp_hit *hit)
{
    sp_vec3 corners[3];
    sp_vec3 normal = sp_v3_normalize(sp_hit_corners(&tracer->surfaces, hit, corners));
    if (sp_v3_dot(normal, p->direction) > 0)
        normal = sp_v3_negate(normal);
    sp_vec3 position = sp_v3_blend(corners, (float[]){1 - hit->u - hit->v, hit->u, hit->v});
    /* Back along the ray as well as off the face, which keeps it inside a corner. */
    sp_vec3 away = sp_v3_sub(normal, p->direction);
    position = sp_v3_add_scaled(position, away, sp_ray_offset(&tracer->surfaces, position));
    p->from = (sp_shading_point){.position = position, .normal = normal};
}

static void scatter(path *p, sp_vec2 choice)
{
    sp_frame frame = sp_frame_around(p->from.normal);
    p->direction =
        sp_point_is_probe(&p->from) ? sp_on_sphere(choice) : sp_on_hemisphere(&frame, choice);
}

static bool survives_roulette(path *p, sp_sampler *sampler)
{
    float survival = sp_v3_largest(p->throughput) / ROULETTE_THROUGHPUT;
    if (survival >= 1)
        return true;
    if (sp_fraction(sp_sampler_bits(sampler)) >= survival)
        return false;
    p->throughput = sp_v3_scale(p->throughput, 1 / survival);
    return true;
}

/* Goes on from the first face that the path met. */
static void bounce(const sp_tracer *tracer, path *p, sp_sampler *sampler, sp_hit hit,
                   sp_vec3 albedo)
{
    bool worth_a_last_step = tracer->lamps.any_emission || tracer->suns.sky.texels;
    for (uint32_t left = tracer->bounces; left > 0; left--) {
        p->throughput = sp_v3_mul(p->throughput, albedo);
        if (sp_v3_largest(p->throughput) <= 0)
            return;
        step_to(tracer, p, &hit);
        sp_light_sample lights[2];
        sample_lights(tracer, &p->from, sampler, lights);
        for (int i = 0; i < 2; i++)
            p->rest = sp_v3_add_scaled(p->rest, sp_v3_mul(lights[i].irradiance, p->throughput),
                                       sp_v3_dot(lights[i].direction, p->from.normal) / SP_PI);
        if ((left == 1 && !worth_a_last_step) || !survives_roulette(p, sampler))
            return;
        scatter(p, sp_sampler_2d(sampler, SP_DIM_DIRECTION));
        if (!find_reflector(tracer, p, sampler, &hit, &albedo))
            return;
    }
}

static bool is_level(const sp_tracer *tracer, const sp_hit *hit)
{
    const float steepest_cosine = 0.7f;
    sp_vec3 corners[3];
    return fabsf(sp_v3_normalize(sp_hit_corners(&tracer->surfaces, hit, corners)).y) >
           steepest_cosine;
}

sp_path_sample sp_trace(const sp_tracer *tracer, const sp_shading_point *point, sp_vec2 choice,
                        sp_sampler *sampler)
{
    sp_path_sample sample = {0};
    sample_lights(tracer, point, sampler, sample.lights);
    path p = {.from = *point, .throughput = {1, 1, 1}};
    scatter(&p, choice);
    sp_vec3 direction = p.direction;
    float pdf = sp_scatter_pdf(point, direction);
    if (pdf <= 0)
        return sample;

    sp_hit hit = {.triangle = SP_NONE};
    sp_vec3 albedo = {0};
    bool reflected = find_reflector(tracer, &p, sampler, &hit, &albedo);
    sample.lights[SP_FROM_EMISSION] =
        (sp_light_sample){direction, sp_v3_scale(p.emission, 1 / pdf), 0};
    p.emission = sp_v3_splat(0);
    sample.hit_class = classify_hit(tracer, &hit, direction);
    sample.behind_level = sample.hit_class == SP_SEES_BACK && is_level(tracer, &hit);
    sp_vec3 irradiance;
    if (reflected && tracer->look_up && tracer->look_up(tracer->cache, &hit, &irradiance)) {
        p.rest = sp_v3_scale(sp_v3_mul(sp_v3_mul(p.throughput, albedo), irradiance), 1 / SP_PI);
    } else if (reflected) {
        sampler->low_discrepancy = false;
        bounce(tracer, &p, sampler, hit, albedo);
        sampler->low_discrepancy = true;
    }
    sample.lights[SP_FROM_INDIRECT] =
        (sp_light_sample){direction, sp_v3_scale(sp_v3_add(p.emission, p.rest), 1 / pdf), 0};
    return sample;
}
