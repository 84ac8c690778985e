/* A black bake has a few usual causes, and each has its own remedy. This finds which it is. */
#include "tools/scenec/light/darkness.h"

/* In lux: a hundredth of the full moon. */
#define DARK_LUX 0.003f

/* A scene is almost black if less than this share of it is brighter than that. A lamp may be meant
 * to light one corner, but emission that is all the light is expected to reach further. */
#define MIN_LIT_SHARE 0.02
#define MIN_GLOW_LIT_SHARE 0.25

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

/* Of the point, spot and area lights that are baked. */
typedef struct lamp_counts {
    uint32_t count;
    uint32_t shut_in_count;
    uint32_t short_count; /* whose range ends before any face */
    sp_vec3 first_shut_in;
} lamp_counts;

static void count_lamp(const sp_tracer *tracer, const sp_baked_light *lamp, lamp_counts *lamps)
{
    sp_vec3 position = sp_v3_load(lamp->record->position);
    lamps->count++;
    if (is_shut_in(tracer, sp_v3_add(position, sp_mount_clamp(&lamp->mount, sp_v3_splat(0)))) &&
        lamps->shut_in_count++ == 0)
        lamps->first_shut_in = position;
    sp_hit hit;
    if (lamp->range > 0 &&
        sp_closest_point(tracer->pack, position, lamp->range, &tracer->casters, &hit) == SP_OK)
        lamps->short_count += hit.triangle == SP_NONE;
}

static lamp_counts count_lamps(const sp_tracer *tracer)
{
    lamp_counts lamps = {0};
    for (uint32_t i = 0; i < tracer->punctual.lamp_count; i++)
        count_lamp(tracer, &tracer->punctual.list.items[i], &lamps);
    for (size_t i = 0; i < tracer->emitters.area_lights.count; i++)
        count_lamp(tracer, &tracer->emitters.area_lights.items[i], &lamps);
    return lamps;
}

/* Whether the renderer adds any light to what is baked. */
static bool has_live_lights(const sp_pack *pack)
{
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHTS); i++) {
        const sp_disk_light *light = &SP_ARRAY(pack, LIGHTS)[i];
        if (light->bake != SP_DISK_BAKE_ALL && light->intensity > 0)
            return true;
    }
    return false;
}

/* About the lux in the open, from the sky and from the suns that are above the horizon. */
static float open_air_lux(const sp_tracer *tracer)
{
    float lux = sp_luminance(sp_v3_load(tracer->sky.map.light.terms[0]));
    sp_shading_point ground = {.normal = {0, 1, 0}};
    for (size_t i = tracer->punctual.lamp_count; i < tracer->punctual.list.count; i++)
        lux += sp_sun_importance(&tracer->punctual.list.items[i], &ground, 0);
    return lux;
}

static const char *reason_for_darkness(const sp_tracer *tracer, const lamp_counts *lamps)
{
    if (lamps->count > 0 && lamps->shut_in_count == lamps->count)
        return "every lamp is shut inside a mesh; if that is a room, its faces point outward: flip "
               "them or make them two_sided";
    if (lamps->count > 0 && lamps->short_count == lamps->count)
        return "the range of every lamp ends before it reaches a face; raise or remove the ranges";
    if (lamps->count > 0)
        return "its lamps are too weak, too far away or behind the faces; check import.scale, and "
               "that "
               "they are in candela (a household bulb is about 100)";
    if (open_air_lux(tracer) > 2 * DARK_LUX)
        return "only the sun and the sky light it, and too little reaches the drawn faces; add a "
               "lamp indoors, or let daylight in with a rule such as {\"material\": \"sky*\", "
               "\"sky\": true}";
    if (tracer->punctual.list.count > 0)
        return "its sun is too weak or shines upward; a direction of [0, -1, 0] shines down, and "
               "daylight is about 60000 lux";
    if (tracer->emitters.triangles.count > 0)
        return "its emission is too faint to light it; raise the emission, add a lamp, or set "
               "light.daylight to true";
    if (tracer->sky.map.texels)
        return "its sky is too dim; raise light.sky or light.sky_intensity, which are in nits";
    if (SP_COUNT(tracer->pack, LIGHTS) > 0)
        return "all its lights have a strength of 0; raise them, or set light.daylight to true";
    return "nothing gives light: there is no lamp, sun or emission, and the sky is black; add to "
           "light.lights, or set light.daylight to true";
}

void sp_explain_darkness(sp_build *build, const sp_texel_samples *samples, const bool *enclosed,
                         const sp_estimate *light)
{
    const sp_tracer *tracer = samples->tracer;
    lamp_counts lamps = count_lamps(tracer);
    const double *origin = tracer->pack->private_origin;
    if (lamps.shut_in_count > 0)
        sp_warn(build, "light-shut-in",
                "%u of %u lamps are inside a closed mesh and light nothing else, the first at "
                "(%.6g, %.6g, %.6g); move them out, or give the mesh the rule \"shadow\": false",
                lamps.shut_in_count, lamps.count, origin[0] + lamps.first_shut_in.x,
                origin[1] + lamps.first_shut_in.y, origin[2] + lamps.first_shut_in.z);

    size_t seen_count = 0;
    size_t lit_count = 0;
    for (size_t i = 0; i < samples->list.count; i++) {
        seen_count += !enclosed[i];
        lit_count += sp_luminance(light[i].color) > DARK_LUX;
    }
    double wanted_share =
        lamps.count > 0 || sp_has_daylight(tracer) ? MIN_LIT_SHARE : MIN_GLOW_LIT_SHARE;
    if (!has_live_lights(tracer->pack) && samples->list.count > 0 &&
        (double)lit_count <= wanted_share * (double)seen_count)
        sp_warn(build, "dark-scene", "the bake is almost black, because %s",
                reason_for_darkness(tracer, &lamps));
}
