/* What scenedump says about the baked light and the sky. */
#include "tools/scenedump/question_world.h"

#include "runtime/core/light/probe_set.h"

static uint32_t count_buried_probes(const sp_pack *pack)
{
    uint32_t count = 0;
    sp_probe probe;
    for (uint32_t i = 0; i < sp_probe_count(pack); i++)
        count += sp_probe_get(pack, i, &probe) == SP_OK && probe.buried;
    return count;
}

static void summarize(sp_dump *dump)
{
    sp_lightmap map;
    if (sp_lightmap_get(dump->pack, &map) == SP_OK)
        sp_dump_line(dump, "lightmap",
                     "%u page%s of %u x %u%s, %u charts, %.0f%% covered, %.3g texels a metre, "
                     "typically %.3g lux",
                     map.page_count, map.page_count == 1 ? "" : "s", map.width, map.height,
                     map.directions ? " with directions" : "", map.chart_count, 100 * map.coverage,
                     map.texels_per_metre, map.typical);
    else
        sp_dump_line(dump, "lightmap", "none");
    const sp_disk_probe_lattice *lattice = sp_probe_set_of(dump->pack).lattice;
    if (lattice)
        sp_dump_line(dump, "probes", "%u, of which %u are buried; %.4g m apart near surfaces",
                     sp_probe_count(dump->pack), count_buried_probes(dump->pack), lattice->spacing);
    sp_sky sky;
    if (sp_sky_get(dump->pack, &sky) == SP_OK) {
        const float *mean = sky.light.terms[0];
        sp_dump_line(dump, "sky", "6 faces of %u x %u, on average (%.3g, %.3g, %.3g) nits",
                     sky.side, sky.side, mean[0] / SP_PI, mean[1] / SP_PI, mean[2] / SP_PI);
    }
}

static void describe(sp_dump *dump, cJSON *facts)
{
    sp_lightmap map;
    sp_lightmap_get(dump->pack, &map);
    cJSON *lightmap = cJSON_AddObjectToObject(facts, "lightmap");
    cJSON_AddNumberToObject(lightmap, "texels", (double)map.width * map.height * map.page_count);
    sp_json_add_float(lightmap, "coverage", map.coverage);
    cJSON_AddNumberToObject(lightmap, "charts", map.chart_count);
    cJSON_AddNumberToObject(lightmap, "pages", map.page_count);
    cJSON_AddNumberToObject(lightmap, "width", map.width);
    cJSON_AddNumberToObject(lightmap, "height", map.height);
    sp_json_add_float(lightmap, "texels_per_metre", map.texels_per_metre);
    cJSON_AddBoolToObject(lightmap, "directional", map.directions != NULL);

    const sp_disk_probe_lattice *lattice = sp_probe_set_of(dump->pack).lattice;
    cJSON *probes = cJSON_AddObjectToObject(facts, "probes");
    cJSON_AddNumberToObject(probes, "count", sp_probe_count(dump->pack));
    cJSON_AddNumberToObject(probes, "buried", count_buried_probes(dump->pack));
    sp_json_add_float(probes, "spacing", lattice ? lattice->spacing : 0);
}

static sp_result answer_light(sp_dump *dump, const cJSON *question, cJSON *answer)
{
    sp_ray ray = {.max_distance = INFINITY};
    SP_TRY(sp_question_point(dump, question, "origin", &ray.origin));
    SP_TRY(sp_question_direction(dump, question, "direction", &ray.direction));
    sp_query_options drawn = sp_query_defaults();
    drawn.flags = SP_QUERY_AS_DRAWN;
    drawn.traits = SP_TRAIT_DRAW;
    sp_hit hit;
    SP_TRY(sp_dump_check(dump, sp_world_raycast(dump->world, &ray, &drawn, &hit)));
    float irradiance[3] = {0};
    if (hit.triangle != SP_NONE)
        SP_TRY(sp_dump_check(dump, sp_world_light_on_surface(dump->world, &hit, irradiance)));
    cJSON_AddBoolToObject(answer, "hit", hit.triangle != SP_NONE);
    sp_json_add_floats(answer, "irradiance", irradiance, 3);
    return SP_DONE;
}

/* What a renderer adds: the lights whose direct part is not baked, here with hard shadows. */
static sp_vec3 live_light(const sp_dump *dump, sp_vec3 point, sp_vec3 normal)
{
    sp_query_options opaque = sp_query_defaults();
    opaque.traits = SP_TRAIT_SHADOW;
    opaque.skip_traits = SP_TRAIT_SKY | SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED;
    sp_vec3 sum = {0};
    for (uint32_t i = 0; i < dump->info.light_count; i++) {
        sp_light light;
        if (sp_light_get(dump->pack, i, &light) != SP_OK || light.bake == SP_BAKE_ALL)
            continue;
        sp_incident incident = sp_light_incident(&light, point);
        sp_ray ray = {point, incident.direction, incident.distance, 0};
        bool blocked = false;
        if (sp_raycast_any(dump->pack, &ray, &opaque, &blocked) == SP_OK && !blocked)
            sum = sp_v3_add_scaled(sum, sp_v3_load(incident.irradiance),
                                   sp_max(sp_v3_dot(normal, incident.direction), 0));
    }
    return sum;
}

static sp_result answer_probe(sp_dump *dump, const cJSON *question, cJSON *answer)
{
    sp_vec3 point;
    sp_vec3 normal;
    SP_TRY(sp_question_point(dump, question, "point", &point));
    SP_TRY(sp_question_direction(dump, question, "normal", &normal));
    sp_harmonics light;
    sp_placement source;
    sp_world_get(dump->world, sp_world_level_at(dump->world, point), &source);
    bool is_spawned = sp_placement_is_spawned(&source);
    SP_TRY(sp_dump_check(dump, is_spawned ? sp_world_light_at_point(dump->world, point, &light)
                                          : sp_light_at_point(dump->pack, point, SP_NONE, &light)));
    float baked[3];
    sp_harmonics_irradiance(&light, normal, baked);
    sp_vec3 live = is_spawned ? sp_v3_splat(0) : live_light(dump, point, normal);
    sp_json_add_vector(answer, "irradiance", sp_v3_add(sp_v3_load(baked), live));
    return SP_DONE;
}

static const sp_question questions[] = {
    {"light", "origin direction", answer_light}, {"probe", "point normal", answer_probe}, {0}};

const sp_topic sp_topic_light = {summarize, describe, questions};
