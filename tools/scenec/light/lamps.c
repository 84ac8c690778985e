/* Lamps: the lights within the scene, and its emissive triangles. A triangle can be found by aiming
 * at it or by a path that runs into it, and each way keeps the share that it is better at. */
#include "tools/scenec/light/sources.h"

/* emissive triangles beyond this many are found only by the paths that run into them. */
#define MAX_LAMPS (1u << 21)

/* Points at which a textured triangle's mean emission is measured. */
#define EMISSION_SAMPLES 16u

typedef struct sp_lamp {
    const sp_disk_light *light; /* NULL for a emissive triangle */
    float inner, outer;         /* a spot's, as cosines */
    uint32_t triangle;
    uint32_t traits; /* SP_TRAIT_* */
    sp_vec3 corners[3];
    sp_vec3 normal;
    float area;
    float emission; /* its mean luminance */
} sp_lamp;

/* ---- Finding the lamps ---- */

static float mean_emission(const sp_surfaces *surfaces, uint32_t triangle)
{
    const sp_disk_traits *traits = sp_pack_triangle_traits(surfaces->pack, triangle);
    if (sp_v3_largest(sp_v3_load(SP_ARRAY(surfaces->pack, MATERIALS)[traits->material].emission)) <=
            0 ||
        (traits->flags & (SP_TRAIT_DRAW | SP_TRAIT_SKY)) != SP_TRAIT_DRAW)
        return 0;
    float sum = 0;
    for (uint32_t i = 0; i < EMISSION_SAMPLES; i++) {
        sp_vec2 weights = sp_on_triangle(sp_fibonacci_point(i, EMISSION_SAMPLES));
        sp_surface_point on_lamp = {0, triangle, weights.x, weights.y};
        sum += sp_luminance(sp_surface_emission(surfaces, on_lamp)) *
               sp_surface_color_at(surfaces, on_lamp).alpha;
    }
    return sum / EMISSION_SAMPLES;
}

static void add_emissive_triangles(sp_arena *arena, sp_lamps *lamps)
{
    const sp_pack *pack = lamps->surfaces->pack;
    float *emissions = SP_NEW(arena, float, SP_COUNT(pack, TRIANGLES));
    uint32_t *mesh_counts = SP_NEW(arena, uint32_t, SP_COUNT(pack, MESHES));
    for (uint32_t m = 0; m < SP_COUNT(pack, MESHES); m++) {
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[m];
        for (uint32_t i = mesh->first_triangle; i < mesh->first_triangle + mesh->triangle_count;
             i++) {
            emissions[i] = mean_emission(lamps->surfaces, i);
            lamps->ranks[i] = emissions[i] > 0 ? mesh_counts[m]++ : SP_NONE;
        }
    }
    for (uint32_t n = 0; n < SP_COUNT(pack, INSTANCES); n++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[n];
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[instance->mesh];
        lamps->first_lamps[n] = SP_NONE;
        if ((instance->flags & SP_DISK_INSTANCE_MOVABLE) || instance->lod_level > 0 ||
            mesh_counts[instance->mesh] == 0 ||
            lamps->list.count + mesh_counts[instance->mesh] > MAX_LAMPS)
            continue;
        lamps->first_lamps[n] = (uint32_t)lamps->list.count;
        for (uint32_t i = mesh->first_triangle; i < mesh->first_triangle + mesh->triangle_count;
             i++) {
            if (lamps->ranks[i] == SP_NONE)
                continue;
            sp_lamp *lamp = SP_PUSH(arena, lamps->list);
            sp_vec3 cross = sp_surface_corners(pack, n, i, lamp->corners);
            lamp->triangle = i;
            lamp->traits = sp_pack_triangle_traits(pack, i)->flags;
            lamp->normal = sp_v3_normalize(cross);
            lamp->area = sp_v3_length(cross) / 2;
            lamp->emission = emissions[i];
        }
    }
}

static float cosine_of(float degrees)
{
    return (float)cos((double)sp_radians(degrees));
}

static void add_lights(sp_arena *arena, sp_lamps *lamps)
{
    const sp_pack *pack = lamps->surfaces->pack;
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHTS); i++) {
        const sp_disk_light *light = &SP_ARRAY(pack, LIGHTS)[i];
        if (light->type != SP_DISK_LIGHT_SUN && light->bake != SP_DISK_BAKE_NONE &&
            light->intensity > 0)
            *SP_PUSH(arena, lamps->list) = (sp_lamp){
                .light = light, .inner = cosine_of(light->inner), .outer = cosine_of(light->outer)};
    }
}

static sp_lamp_bounds bounds_of(const sp_lamp *lamp)
{
    sp_lamp_bounds bounds = {.spread = 1};
    const sp_disk_light *light = lamp->light;
    if (!light) {
        sp_box box = sp_triangle_box(lamp->corners);
        bounds.center = sp_box_center(box);
        bounds.radius = sp_v3_length(sp_box_extent(box)) / 2;
        bounds.power[0] = bounds.power[1] = lamp->emission * lamp->area;
        if (!(lamp->traits & SP_TRAIT_TWO_SIDED)) {
            bounds.beam = lamp->normal;
            bounds.spread = 0;
        }
        return bounds;
    }

    bounds.center = sp_v3_load(light->position);
    bounds.radius = light->radius;
    bounds.power[0] = light->intensity * sp_luminance(sp_v3_load(light->color));
    bounds.power[1] = light->bake == SP_DISK_BAKE_ALL ? bounds.power[0] : 0;
    if (light->type == SP_DISK_LIGHT_AREA) {
        bounds.radius = sp_v3_length(sp_v3(light->size[0], light->size[1], 0)) / 2;
        bounds.beam = sp_v3_load(light->direction);
        bounds.spread = 0;
    } else if (light->type == SP_DISK_LIGHT_SPOT) {
        /* Rises from 0 at the outer angle to 1 at the inner. */
        const float steepest = 1000;
        float slope = 1 / sp_max(lamp->inner - lamp->outer, 1 / steepest);
        bounds.beam = sp_v3_scale(sp_v3_load(light->direction), slope);
        bounds.spread = -lamp->outer * slope;
    }
    return bounds;
}

sp_lamps sp_lamps_make(sp_arena *arena, const sp_surfaces *surfaces)
{
    const sp_pack *pack = surfaces->pack;
    sp_lamps lamps = {.surfaces = surfaces,
                      .ranks = SP_NEW(arena, uint32_t, SP_COUNT(pack, TRIANGLES)),
                      .first_lamps = SP_NEW(arena, uint32_t, SP_COUNT(pack, INSTANCES))};
    for (uint32_t i = 0; i < SP_COUNT(pack, MATERIALS); i++)
        lamps.any_emission |= sp_v3_largest(sp_v3_load(SP_ARRAY(pack, MATERIALS)[i].emission)) > 0;
    add_lights(arena, &lamps);
    add_emissive_triangles(arena, &lamps);
    sp_lamp_bounds *bounds = SP_NEW(arena, sp_lamp_bounds, lamps.list.count);
    for (size_t i = 0; i < lamps.list.count; i++)
        bounds[i] = bounds_of(&lamps.list.items[i]);
    lamps.tree = sp_lamp_tree_make(arena, bounds, (uint32_t)lamps.list.count);
    return lamps;
}

/* ---- Sampling ---- */

static sp_light_sample sample_light(const sp_lamp *lamp, const sp_shading_point *point,
                                    sp_vec2 within)
{
    const sp_disk_light *light = lamp->light;
    sp_vec3 direction = sp_v3_load(light->direction);
    sp_vec3 to_light = sp_v3_sub(sp_v3_load(light->position), point->position);
    float core = sp_max(point->size, SP_LIGHT_CORE);
    if (light->type == SP_DISK_LIGHT_AREA) {
        sp_vec3 right = sp_v3_load(light->right);
        to_light = sp_v3_add_scaled(to_light, right, (within.x - 0.5f) * light->size[0]);
        to_light = sp_v3_add_scaled(to_light, sp_v3_cross(direction, right),
                                    (within.y - 0.5f) * light->size[1]);
    } else {
        core = sp_max(core, light->radius);
    }
    sp_light_sample incident = {.distance = sp_v3_length(to_light)};
    incident.direction = sp_v3_scale(to_light, 1 / sp_max(incident.distance, FLT_MIN));
    float reach = sp_max(incident.distance, core);
    float strength = light->intensity / (reach * reach);
    float cosine = -sp_v3_dot(incident.direction, direction);
    if (light->type == SP_DISK_LIGHT_SPOT)
        strength *= sp_spot_falloff(cosine, lamp->inner, lamp->outer);
    if (light->type == SP_DISK_LIGHT_AREA) {
        strength *= sp_max(cosine, 0);
    } else if (light->radius > 0) {
        /* The radius only softens the shadow: the light is seen as a disc. */
        sp_frame frame = sp_frame_around(incident.direction);
        to_light = sp_v3_add_scaled(to_light, sp_on_disc(&frame, within), light->radius);
        incident.distance = sp_v3_length(to_light);
        incident.direction = sp_v3_normalize(to_light);
    }
    incident.irradiance = sp_v3_scale(sp_v3_load(light->color), strength);
    return incident;
}

/* How densely a triangle that is picked with `pmf` is aimed at along `direction`, per steradian. */
static float triangle_pdf(const sp_lamp *lamp, float pmf, sp_vec3 direction, float distance)
{
    return pmf * distance * distance / (fabsf(sp_v3_dot(lamp->normal, direction)) * lamp->area);
}

/* Veach's power heuristic: the share of a sample that goes to the first of two ways to find it. */
static float power_heuristic(float pdf, float other)
{
    float ratio = other / pdf;
    return pdf > 0 ? 1 / (1 + ratio * ratio) : 0;
}

static sp_light_sample sample_triangle(const sp_lamps *lamps, const sp_lamp *lamp,
                                       const sp_shading_point *point, sp_vec2 within, float pmf)
{
    sp_vec2 uv = sp_on_triangle(within);
    sp_vec3 target = sp_v3_blend(lamp->corners, (float[]){1 - uv.x - uv.y, uv.x, uv.y});
    sp_vec3 direction = sp_v3_normalize(sp_v3_sub(target, point->position));
    float distance = sp_v3_distance(target, point->position);
    float cosine = -sp_v3_dot(lamp->normal, direction);
    if (lamp->traits & SP_TRAIT_TWO_SIDED)
        cosine = fabsf(cosine);
    if (cosine <= 0)
        return (sp_light_sample){0};

    sp_surface_point on_lamp = {0, lamp->triangle, uv.x, uv.y};
    float pdf = triangle_pdf(lamp, pmf, direction, distance);
    float weight = 1 / pdf;
    /* Paths pass through what casts no shadow, so only aiming finds that. */
    if (lamp->traits & SP_TRAIT_SHADOW)
        weight *= power_heuristic(pdf, sp_scatter_pdf(point, direction));
    if (lamp->traits & (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED))
        weight *= sp_surface_color_at(lamps->surfaces, on_lamp).alpha;
    /* The shadow ray ends a ray offset above the triangle, so that it cannot meet it. */
    return (sp_light_sample){direction,
                             sp_v3_scale(sp_surface_emission(lamps->surfaces, on_lamp), weight),
                             distance - sp_ray_offset(lamps->surfaces, target) / cosine};
}

bool sp_lamps_sample(const sp_lamps *lamps, const sp_shading_point *point, sp_sampler *sampler,
                     sp_light_sample *incident)
{
    float pmf = 0;
    uint32_t picked =
        sp_lamp_tree_pick(&lamps->tree, point, sp_sampler_1d(sampler, SP_DIM_LAMP), &pmf);
    if (picked == SP_NONE)
        return false;
    const sp_lamp *lamp = &lamps->list.items[picked];
    sp_vec2 within = sp_sampler_2d(sampler, SP_DIM_ON_LAMP);
    if (lamp->light) {
        *incident = sample_light(lamp, point, within);
        incident->irradiance = sp_v3_scale(incident->irradiance, 1 / pmf);
    } else {
        *incident = sample_triangle(lamps, lamp, point, within, pmf);
    }
    return sp_v3_finite(incident->irradiance) && sp_v3_largest(incident->irradiance) > 0;
}

float sp_lamps_hit_weight(const sp_lamps *lamps, const sp_shading_point *point, sp_vec3 direction,
                          const sp_hit *hit)
{
    uint32_t first_lamp = hit->instance == SP_TERRAIN ? SP_NONE : lamps->first_lamps[hit->instance];
    if (first_lamp == SP_NONE || lamps->ranks[hit->triangle] == SP_NONE)
        return 1;
    uint32_t lamp = first_lamp + lamps->ranks[hit->triangle];
    float pmf = sp_lamp_tree_pmf(&lamps->tree, point, lamp);
    float pdf = triangle_pdf(&lamps->list.items[lamp], pmf, direction, hit->distance);
    return pdf > 0 ? power_heuristic(sp_scatter_pdf(point, direction), pdf) : 1;
}
