/* A black bake has a few usual causes, and each has its own remedy. This finds which it is. */
#include "tools/scenec/light/darkness.h"

/* In lux: a hundredth of the full moon. */
#define DARK_LUX 0.003f

/* A scene is almost black if less than this share of it is brighter than that. */
#define MIN_LIT_SHARE 0.02

/* A lamp is shut in if this many rays all end within this many metres, or on insides. */
#define SHELL_RAYS 64u
#define SHELL_RADIUS 0.25f

static bool is_shut_in(const sp_tracer *tracer, sp_vec3 position)
{
    for (uint32_t i = 0; i < SHELL_RAYS; i++) {
        sp_vec3 direction = sp_on_sphere(sp_fibonacci_point(i, SHELL_RAYS));
        sp_hit hit = sp_find_solid(tracer, position, direction, INFINITY);
        if (hit.triangle == SP_NONE || !hit.back ||
            ((hit.traits & SP_TRAIT_TWO_SIDED) && hit.distance > SHELL_RADIUS))
            return false;
    }
    return true;
}

typedef struct light_counts {
    uint32_t lamp_count; /* point, spot and area lights that are baked */
    uint32_t shut_in_count;
    sp_vec3 first_shut_in;
    uint32_t live_count; /* lights whose direct part is the renderer's */
} light_counts;

static light_counts count_lights(const sp_tracer *tracer)
{
    light_counts lights = {0};
    for (uint32_t i = 0; i < SP_COUNT(tracer->pack, LIGHTS); i++) {
        const sp_disk_light *light = &SP_ARRAY(tracer->pack, LIGHTS)[i];
        lights.live_count += light->bake != SP_DISK_BAKE_ALL;
        if (light->type == SP_DISK_LIGHT_SUN || light->bake == SP_DISK_BAKE_NONE)
            continue;
        lights.lamp_count++;
        if (is_shut_in(tracer, sp_v3_load(light->position)) && lights.shut_in_count++ == 0)
            lights.first_shut_in = sp_v3_load(light->position);
    }
    return lights;
}

static const char *reason_for_darkness(const sp_tracer *tracer, const light_counts *lights)
{
    if (tracer->lamps.list.count == 0 && !sp_suns_shine(&tracer->suns))
        return "nothing gives light: there is no lamp, sun or emission, and the sky is black; add "
               "to light.lights, or remove light.sky to get daylight";
    if (tracer->lamps.list.count == 0)
        return "only the sun and the sky give light, and too little reaches the drawn faces; add a "
               "lamp indoors, or let daylight in with a rule such as {\"material\": \"sky*\", "
               "\"sky\": true}";
    if (lights->lamp_count > 0 && lights->shut_in_count == lights->lamp_count)
        return "every lamp is shut inside a mesh; if that is a room, its faces point outward: flip "
               "them or make them two_sided";
    return "its lamps are too weak, too far away or behind the faces; check import.scale, and that "
           "they are in candela (a household bulb is about 100)";
}

void sp_explain_darkness(sp_build *build, const sp_texel_samples *samples, const bool *enclosed,
                         const sp_estimate *light)
{
    const sp_tracer *tracer = samples->tracer;
    light_counts lights = count_lights(tracer);
    const double *origin = tracer->pack->private_origin;
    if (lights.shut_in_count > 0)
        sp_warn(build, "light-shut-in",
                "%u of %u lamps are inside a closed mesh and light nothing else, the first at "
                "(%.6g, %.6g, %.6g); move them out, or give the mesh the rule \"shadow\": false",
                lights.shut_in_count, lights.lamp_count, origin[0] + lights.first_shut_in.x,
                origin[1] + lights.first_shut_in.y, origin[2] + lights.first_shut_in.z);

    size_t seen_count = 0;
    size_t lit_count = 0;
    for (size_t i = 0; i < samples->list.count; i++) {
        seen_count += !enclosed[i];
        lit_count += sp_luminance(light[i].color) > DARK_LUX;
    }
    if (lights.live_count == 0 && samples->list.count > 0 &&
        (double)lit_count <= MIN_LIT_SHARE * (double)seen_count)
        sp_warn(build, "dark-scene", "the bake is almost black, because %s",
                reason_for_darkness(tracer, &lights));
}
