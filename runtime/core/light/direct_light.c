/* The part of the probes' light that comes straight from given lamps.
 *
 * A probe does not store it apart, so it is worked out as the baker did, with a ray from each probe
 * that a point blends. Where one ray cannot tell, as through leaves or glass, a lamp is credited
 * with no more than leaves the rest of the probe's light plausible. */
#include "runtime/core/light/probe_blend.h"
#include "scenepack/lighting.h"
#include "scenepack/shadows.h"

/* Metres. A ray stops this short of a lamp, which may lie in a ceiling. */
#define LAMP_CLEARANCE 0.02f

/* Harmonics give a surface that faces a lamp this much of its light, and this much on average. */
#define FACING_SHARE (17.0f / 16)
#define MEAN_SHARE 0.25f

void sp_harmonics_receive(sp_harmonics *sum, sp_vec3 direction, sp_vec3 irradiance)
{
    /* To second order max(t, 0) is 1/4 + t/2 + 5/16 P2(t). These factors spell that out in the
     * polynomial's terms, with t the cosine between the normal and the light. */
    static const float factors[SP_HARMONIC_TERMS] = {1 / 4.0f,   1 / 2.0f,   1 / 2.0f,
                                                     1 / 2.0f,   15 / 16.0f, 15 / 16.0f,
                                                     15 / 16.0f, 15 / 64.0f, 5 / 64.0f};
    float basis[SP_HARMONIC_TERMS];
    sp_harmonics_basis(direction, basis);
    for (int i = 0; i < SP_HARMONIC_TERMS; i++)
        sp_v3_store(sum->terms[i],
                    sp_v3_add_scaled(sp_v3_load(sum->terms[i]), irradiance, basis[i] * factors[i]));
}

typedef struct lamp_ray {
    const sp_pack *pack;
    float openness; /* of the doors on the way */
    bool unsure;
} lamp_ray;

static bool stops_lamp_ray(void *context, const sp_hit *hit)
{
    lamp_ray *ray = context;
    bool see_through = hit->traits & (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED);
    if (hit->traits & SP_TRAIT_SHADOW) {
        ray->unsure |= see_through;
        return !see_through;
    }
    const sp_disk_instance *instance = SP_AT(ray->pack, INSTANCES, hit->instance);
    if (instance)
        ray->openness = sp_min(ray->openness, sp_door_openness(ray->pack, instance->door));
    return false;
}

static void add_direct_light(const sp_pack *pack, const sp_probe *probe, const sp_light *light,
                             float weight, sp_harmonics *sum)
{
    sp_incident incident = sp_light_incident(light, probe->position);
    lamp_ray found = {pack, 1, light->type == SP_LIGHT_AREA};
    sp_query_options options = sp_query_defaults();
    options.flags = SP_QUERY_BRIEF;
    options.traits = 0;
    options.skip_traits = SP_TRAIT_SKY;
    options.filter = stops_lamp_ray;
    options.filter_context = &found;
    sp_ray ray = {probe->position, incident.direction, incident.distance - LAMP_CLEARANCE, 0};
    bool blocked = false;
    if (!(sp_v3_largest(sp_v3_load(incident.irradiance)) > 0) ||
        (sp_raycast_any(pack, &ray, &options, &blocked) == SP_OK && blocked))
        return;

    float facing[3];
    sp_harmonics_irradiance(&probe->light, incident.direction, facing);
    for (int k = 0; k < 3; k++) {
        /* What is left on the lamp's side is at least half of what is left on average. */
        float mean = probe->light.terms[0][k];
        float most = found.unsure ? (facing[k] - mean / 2) / (FACING_SHARE - MEAN_SHARE / 2)
                                  : mean / MEAN_SHARE;
        facing[k] = weight * sp_max(sp_min(incident.irradiance[k] * found.openness, most), 0);
    }
    sp_harmonics_receive(sum, incident.direction, sp_v3_load(facing));
}

sp_status sp_direct_light_at_point(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance,
                                   const uint32_t *lights, uint32_t count, sp_harmonics *direct)
{
    sp_probe_blend blend = {0};
    sp_status status = sp_v3_finite(point) ? SP_OK : SP_ERR_ARGUMENT;
    if (status == SP_OK)
        sp_probes_blend(pack, point, skip_instance, &blend);
    for (uint32_t i = 0; i < count; i++) {
        direct[i] = (sp_harmonics){0};
        sp_light light;
        sp_probe probe;
        if (status == SP_OK)
            status = sp_light_get(pack, lights[i], &light);
        for (uint32_t k = 0; status == SP_OK && light.bake == SP_BAKE_ALL && k < blend.count; k++)
            if (sp_probe_get(pack, blend.probes[k], &probe) == SP_OK)
                add_direct_light(pack, &probe, &light, blend.weights[k], &direct[i]);
    }
    return status;
}
