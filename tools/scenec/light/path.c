/* Path tracing with next-event estimation (Kajiya 1986).
 *
 * At each vertex one lamp, one sun, one emitter and one peak of the sky are sampled, and the path
 * goes on in a direction drawn by the cosine. Surfaces are diffuse on both sides. Dim paths play
 * Russian roulette, which leaves the mean unchanged. */
#include "tools/scenec/light/path.h"

/* The most blended faces that one step of a path passes through. */
#define MAX_LAYERS 16

/* A path that carries less than this share of its light plays Russian roulette. */
#define ROULETTE_THROUGHPUT 0.6f

typedef struct path {
    const sp_tracer *tracer;
    sp_sampler *sampler;
    sp_shading_point from;
    float emitter_ratio; /* at `from` */
    sp_ray ray;
    sp_vec3 throughput;  /* the share of the radiance along the ray that reaches the start */
    sp_vec3 emission;    /* radiance at the start, from the emissive faces that it ran into */
    sp_vec3 radiance;    /* the same from everything else */
    sp_door_set crossed; /* so far, if the tracer has doors */
} path;

static bool is_not_a_hole(void *context, const sp_hit *hit)
{
    return !(hit->traits & SP_TRAIT_CUT_OUT) ||
           sp_surface_color_at(context, sp_surface_point_of(hit)).alpha > 0;
}

void sp_paths_cast(const sp_tracer *tracer, const sp_ray *rays, uint32_t count, sp_hit *hits)
{
    sp_query_options options = tracer->casters;
    if (tracer->surfaces.flags & SP_TRAIT_CUT_OUT) {
        options.filter = is_not_a_hole;
        options.filter_context = (void *)&tracer->surfaces;
    }
    sp_status status = count == 1 ? sp_raycast(tracer->pack, rays, &options, hits)
                                  : sp_raycast_batch(tracer->pack, rays, count, &options, hits);
    for (uint32_t i = 0; status != SP_OK && i < count; i++)
        hits[i] = (sp_hit){.triangle = SP_NONE};
}

static void collect_emission(path *p, const sp_hit *hit, float alpha)
{
    const sp_emitters *emitters = &p->tracer->emitters;
    if (!emitters->any_emission || !(hit->traits & SP_TRAIT_DRAW) ||
        (hit->back && !(hit->traits & SP_TRAIT_TWO_SIDED)))
        return;
    sp_vec3 emission = sp_surface_emission(emitters->surfaces, sp_surface_point_of(hit));
    if (!(sp_v3_largest(emission) > 0))
        return;
    float weight =
        sp_emitters_hit_weight(emitters, &p->from, p->emitter_ratio, p->ray.direction, hit);
    p->emission = sp_v3_add_scaled(p->emission, sp_v3_mul(emission, p->throughput), alpha * weight);
}

/* Notes the doors on the way to `hit`. False if the path has crossed one that it may not. */
static bool pass_doors(path *p, const sp_hit *hit)
{
    sp_ray ray = p->ray;
    ray.max_distance = hit->triangle == SP_NONE ? INFINITY : hit->distance;
    sp_doors_cross(p->tracer->doors, &ray, &p->crossed);
    return sp_door_set_holds(&p->tracer->crossed, &p->crossed);
}

/* Goes on from `*hit`, through glass, to the face that reflects the path, and takes its albedo into
 * the throughput. False if there is none. */
static bool find_reflector(path *p, sp_hit *hit)
{
    for (int layer = 0; layer < MAX_LAYERS; layer++) {
        if (p->tracer->doors && !pass_doors(p, hit))
            return false;
        bool counts = !p->tracer->doors || sp_door_sets_equal(&p->crossed, &p->tracer->crossed);
        if (hit->triangle == SP_NONE || (hit->traits & SP_TRAIT_SKY)) {
            sp_vec3 sky =
                counts ? sp_sky_clamped(&p->tracer->sky, p->ray.direction) : sp_v3_splat(0);
            p->radiance = sp_v3_add(p->radiance, sp_v3_mul(sky, p->throughput));
            return false;
        }
        sp_surface_color color =
            sp_surface_color_at(&p->tracer->surfaces, sp_surface_point_of(hit));
        if (counts)
            collect_emission(p, hit, color.alpha);
        if (color.alpha == 1 ||
            sp_fraction(sp_sampler_bits(p->sampler)) < color.alpha * color.alpha) {
            p->throughput = sp_v3_mul(p->throughput, color.albedo);
            return sp_v3_largest(p->throughput) > 0;
        }
        p->throughput = sp_v3_mul(p->throughput, sp_glass_tint(color));
        p->ray.min_distance = nextafterf(hit->distance, INFINITY);
        sp_paths_cast(p->tracer, &p->ray, 1, hit);
    }
    return false;
}

/* Moves the path to just in front of what it hit. */
static void step_to(path *p, const sp_hit *hit)
{
    const sp_surfaces *surfaces = &p->tracer->surfaces;
    sp_vec3 corners[3];
    sp_vec3 normal = sp_v3_normalize(sp_hit_corners(surfaces, hit, corners));
    if (sp_v3_dot(normal, p->ray.direction) > 0)
        normal = sp_v3_negate(normal);
    sp_vec3 position = sp_v3_blend(corners, (float[]){1 - hit->u - hit->v, hit->u, hit->v});
    /* Back along the ray as well as off the face, which keeps it inside a corner. */
    sp_vec3 away = sp_v3_sub(normal, p->ray.direction);
    position = sp_v3_add_scaled(position, away, sp_ray_offset(surfaces, position));
    p->from = (sp_shading_point){.position = position, .normal = normal};
    p->emitter_ratio = 1;
}

static void add_light(path *p, sp_light_sample sample)
{
    sp_vec3 irradiance = sp_shadowed_on_path(p->tracer, &p->from, &sample, &p->crossed, NULL);
    p->radiance = sp_v3_add_scaled(p->radiance, sp_v3_mul(irradiance, p->throughput),
                                   sp_scatter_pdf(&p->from, sample.direction));
}

static bool survives_roulette(path *p)
{
    float survival = sp_v3_largest(p->throughput) / ROULETTE_THROUGHPUT;
    if (survival >= 1)
        return true;
    if (sp_fraction(sp_sampler_bits(p->sampler)) >= survival)
        return false;
    p->throughput = sp_v3_scale(p->throughput, 1 / survival);
    return true;
}

/* Goes on from the first face that reflects the path. */
static void bounce(path *p, sp_hit hit, uint32_t bounces)
{
    const sp_tracer *tracer = p->tracer;
    bool worth_a_last_step = tracer->emitters.any_emission || tracer->sky.map.texels;
    for (uint32_t left = bounces; left > 0; left--) {
        step_to(p, &hit);
        add_light(p, sp_lamps_sample(&tracer->punctual, &p->from, p->sampler));
        add_light(p, sp_suns_sample(&tracer->punctual, &p->from, p->sampler));
        add_light(p, sp_emitters_sample(&tracer->emitters, &p->from, 1, p->sampler));
        add_light(p, sp_sky_sample_peak(&tracer->sky, &p->from, p->sampler));
        if ((left == 1 && !worth_a_last_step) || !survives_roulette(p))
            return;
        sp_frame frame = sp_frame_around(p->from.normal);
        sp_vec3 direction = sp_on_hemisphere(&frame, sp_sampler_2d(p->sampler, SP_DIM_DIRECTION));
        p->ray = (sp_ray){p->from.position, direction, INFINITY, 0};
        sp_paths_cast(tracer, &p->ray, 1, &hit);
        if (!find_reflector(p, &hit))
            return;
    }
}

sp_vec3 sp_path_reflectance(const sp_tracer *tracer, sp_ray ray, sp_hit *hit, sp_sampler *sampler)
{
    path p = {.tracer = tracer, .sampler = sampler, .ray = ray, .throughput = {1, 1, 1}};
    find_reflector(&p, hit);
    return p.throughput;
}

sp_path_end sp_path_follow(const sp_path_rules *rules, const sp_shading_point *point,
                           float emitter_ratio, sp_vec3 direction, sp_hit *hit, uint32_t entry,
                           sp_sampler *sampler)
{
    path p = {.tracer = rules->tracer,
              .sampler = sampler,
              .from = *point,
              .emitter_ratio = emitter_ratio,
              .ray = {point->position, direction, INFINITY, 0},
              .throughput = {1, 1, 1}};
    bool reflected = find_reflector(&p, hit);
    sp_path_end end = {.emission = p.emission, .radiance = p.radiance, .entry = SP_NONE};
    if (!reflected)
        return end;
    if (entry != SP_NONE && p.ray.min_distance == 0) {
        end.entry = entry;
        end.crossed = p.crossed;
        end.reflectance = sp_v3_scale(p.throughput, 1 / SP_PI);
        return end;
    }
    p.emission = sp_v3_splat(0);
    sampler->low_discrepancy = false;
    bounce(&p, *hit, rules->bounces);
    sampler->low_discrepancy = true;
    sp_vec3 bounced = sp_v3_add(p.emission, p.radiance);
    if (sp_v3_finite(bounced))
        end.radiance = bounced;
    return end;
}
