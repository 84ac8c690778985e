/* Area lights and emissive triangles. A triangle is found both by sampling it and by the paths that
 * run into it, and multiple importance sampling (Veach and Guibas 1995) weighs the two. */
#include "tools/scenec/light/sources.h"

/* Emissive triangles beyond this many are found only by the paths that run into them. */
#define MAX_TRIANGLES (1u << 21)

/* Points at which a textured triangle's mean emission is measured. */
#define EMISSION_SAMPLES 16u

typedef struct sp_emissive_triangle {
    uint32_t triangle;
    uint32_t traits; /* SP_TRAIT_* */
    sp_vec3 corners[3];
    sp_vec3 normal;
    float area;
    float emission; /* its mean luminance */
} sp_emissive_triangle;

/* ---- Finding the emitters ---- */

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
        sp_surface_point on_emitter = {0, triangle, weights.x, weights.y};
        sum += sp_luminance(sp_surface_emission(surfaces, on_emitter)) *
               sp_surface_color_at(surfaces, on_emitter).alpha;
    }
    return sum / EMISSION_SAMPLES;
}

static void add_emissive_triangles(sp_arena *arena, sp_emitters *emitters)
{
    const sp_pack *pack = emitters->surfaces->pack;
    emitters->ranks = SP_NEW(arena, uint32_t, SP_COUNT(pack, TRIANGLES));
    emitters->first_triangles = SP_NEW(arena, uint32_t, SP_COUNT(pack, INSTANCES));
    float *emissions = SP_NEW(arena, float, SP_COUNT(pack, TRIANGLES));
    uint32_t *mesh_counts = SP_NEW(arena, uint32_t, SP_COUNT(pack, MESHES));
    for (uint32_t m = 0; m < SP_COUNT(pack, MESHES); m++) {
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[m];
        for (uint32_t i = mesh->first_triangle; i < mesh->first_triangle + mesh->triangle_count;
             i++) {
            emissions[i] = mean_emission(emitters->surfaces, i);
            emitters->ranks[i] = emissions[i] > 0 ? mesh_counts[m]++ : SP_NONE;
        }
    }
    for (uint32_t n = 0; n < SP_COUNT(pack, INSTANCES); n++) {
        const sp_disk_instance *instance = &SP_ARRAY(pack, INSTANCES)[n];
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[instance->mesh];
        emitters->first_triangles[n] = SP_NONE;
        if ((instance->flags & SP_DISK_INSTANCE_MOVABLE) || instance->lod_level > 0 ||
            mesh_counts[instance->mesh] == 0 ||
            emitters->triangles.count + mesh_counts[instance->mesh] > MAX_TRIANGLES)
            continue;
        emitters->first_triangles[n] = (uint32_t)emitters->triangles.count;
        for (uint32_t i = mesh->first_triangle; i < mesh->first_triangle + mesh->triangle_count;
             i++) {
            if (emitters->ranks[i] == SP_NONE)
                continue;
            sp_emissive_triangle *emitter = SP_PUSH(arena, emitters->triangles);
            sp_vec3 cross = sp_surface_corners(pack, n, i, emitter->corners);
            emitter->triangle = i;
            emitter->traits = sp_pack_triangle_traits(pack, i)->flags;
            emitter->normal = sp_v3_normalize(cross);
            emitter->area = sp_v3_length(cross) / 2;
            emitter->emission = emissions[i];
        }
    }
}

static sp_lamp_bounds bounds_of(const sp_emissive_triangle *emitter)
{
    sp_box box = sp_triangle_box(emitter->corners);
    float power = emitter->emission * emitter->area;
    bool two_sided = emitter->traits & SP_TRAIT_TWO_SIDED;
    return (sp_lamp_bounds){.center = sp_box_center(box),
                            .radius = sp_v3_length(sp_box_extent(box)) / 2,
                            .beam = two_sided ? sp_v3_splat(0) : emitter->normal,
                            .spread = two_sided ? 1 : 0,
                            .power = {power, power}};
}

sp_emitters sp_emitters_make(sp_arena *arena, const sp_surfaces *surfaces)
{
    const sp_pack *pack = surfaces->pack;
    sp_emitters emitters = {.surfaces = surfaces};
    for (uint32_t i = 0; i < SP_COUNT(pack, MATERIALS); i++)
        emitters.any_emission |=
            sp_v3_largest(sp_v3_load(SP_ARRAY(pack, MATERIALS)[i].emission)) > 0;
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHTS); i++) {
        const sp_disk_light *record = &SP_ARRAY(pack, LIGHTS)[i];
        if (sp_light_is_baked(record) && record->type == SP_DISK_LIGHT_AREA)
            *SP_PUSH(arena, emitters.area_lights) = sp_baked_light_make(surfaces, i);
    }
    if (emitters.any_emission)
        add_emissive_triangles(arena, &emitters);
    size_t light_count = emitters.area_lights.count;
    size_t count = light_count + emitters.triangles.count;
    sp_lamp_bounds *bounds = SP_NEW(arena, sp_lamp_bounds, count);
    for (size_t i = 0; i < count; i++)
        bounds[i] = i < light_count ? sp_baked_light_bounds(&emitters.area_lights.items[i])
                                    : bounds_of(&emitters.triangles.items[i - light_count]);
    emitters.tree = sp_lamp_tree_make(arena, bounds, (uint32_t)count);
    return emitters;
}

const float *sp_emitters_by_material(sp_arena *arena, const sp_emitters *emitters)
{
    float *intensities = SP_NEW(arena, float, SP_COUNT(emitters->surfaces->pack, MATERIALS));
    for (size_t i = 0; i < emitters->triangles.count; i++) {
        const sp_emissive_triangle *emitter = &emitters->triangles.items[i];
        intensities[emitters->surfaces->materials[emitter->triangle]] +=
            emitter->emission * emitter->area / 4;
    }
    return intensities;
}

/* ---- Sampling ---- */

static sp_light_sample sample_area_light(const sp_baked_light *light, const sp_shading_point *point,
                                         sp_vec2 within, float pmf)
{
    const sp_disk_light *record = light->record;
    sp_vec3 right = sp_v3_load(record->right);
    sp_vec3 offset = sp_v3_add_scaled(sp_v3_scale(right, (within.x - 0.5f) * record->size[0]),
                                      sp_v3_cross(sp_v3_load(record->direction), right),
                                      (within.y - 0.5f) * record->size[1]);
    sp_light_sample sample = sp_lamp_shine(light, point, offset, offset);
    sample.irradiance = sp_v3_scale(sample.irradiance, 1 / pmf);
    return sample;
}

/* The pdf of `direction`, per steradian, on a triangle that is picked with `pmf`. */
static float triangle_pdf(const sp_emissive_triangle *emitter, float pmf, sp_vec3 direction,
                          float distance)
{
    return pmf * distance * distance /
           (fabsf(sp_v3_dot(emitter->normal, direction)) * emitter->area);
}

/* The MIS weight of the strategy with the first pdf. */
static float power_heuristic(float pdf, float other)
{
    float ratio = other / pdf;
    return pdf > 0 ? 1 / (1 + ratio * ratio) : 0;
}

static sp_light_sample sample_triangle(const sp_emitters *emitters,
                                       const sp_emissive_triangle *emitter,
                                       const sp_shading_point *point, sp_vec2 within, float pmf,
                                       float ratio)
{
    sp_vec2 uv = sp_on_triangle(within);
    sp_vec3 target = sp_v3_blend(emitter->corners, (float[]){1 - uv.x - uv.y, uv.x, uv.y});
    sp_vec3 direction = sp_v3_normalize(sp_v3_sub(target, point->position));
    float distance = sp_v3_distance(target, point->position);
    float cosine = -sp_v3_dot(emitter->normal, direction);
    if (emitter->traits & SP_TRAIT_TWO_SIDED)
        cosine = fabsf(cosine);
    if (cosine <= 0)
        return (sp_light_sample){0};

    sp_surface_point on_emitter = {0, emitter->triangle, uv.x, uv.y};
    float pdf = triangle_pdf(emitter, pmf, direction, distance);
    float weight = 1 / pdf;
    /* Paths pass through what casts no shadow, so only sampling finds that. */
    if (emitter->traits & SP_TRAIT_SHADOW)
        weight *= power_heuristic(ratio * pdf, sp_scatter_pdf(point, direction));
    if (emitter->traits & (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED))
        weight *= sp_surface_color_at(emitters->surfaces, on_emitter).alpha;
    /* The shadow ray ends a ray offset above the triangle, so that it cannot meet it. */
    return (sp_light_sample){
        direction,
        sp_v3_scale(sp_surface_emission(emitters->surfaces, on_emitter), weight),
        {point->position, direction, distance - sp_ray_offset(emitters->surfaces, target) / cosine,
         0}};
}

sp_light_sample sp_emitters_sample(const sp_emitters *emitters, const sp_shading_point *point,
                                   float ratio, sp_sampler *sampler)
{
    float pmf = 0;
    uint32_t picked =
        sp_lamp_tree_pick(&emitters->tree, point, sp_sampler_1d(sampler, SP_DIM_LAMP), &pmf);
    if (picked == SP_NONE)
        return (sp_light_sample){0};
    sp_vec2 within = sp_sampler_2d(sampler, SP_DIM_ON_LAMP);
    size_t light_count = emitters->area_lights.count;
    if (picked < light_count)
        return sample_area_light(&emitters->area_lights.items[picked], point, within, pmf);
    return sample_triangle(emitters, &emitters->triangles.items[picked - light_count], point,
                           within, pmf, ratio);
}

float sp_emitters_hit_weight(const sp_emitters *emitters, const sp_shading_point *point,
                             float ratio, sp_vec3 direction, const sp_hit *hit)
{
    uint32_t first =
        hit->instance == SP_TERRAIN ? SP_NONE : emitters->first_triangles[hit->instance];
    if (first == SP_NONE || emitters->ranks[hit->triangle] == SP_NONE)
        return 1;
    uint32_t index = first + emitters->ranks[hit->triangle];
    float pmf =
        sp_lamp_tree_pmf(&emitters->tree, point, (uint32_t)emitters->area_lights.count + index);
    float pdf = triangle_pdf(&emitters->triangles.items[index], pmf, direction, hit->distance);
    return pdf > 0 ? power_heuristic(sp_scatter_pdf(point, direction), ratio * pdf) : 1;
}
