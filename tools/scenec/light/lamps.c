/* Lamps: the lights within the scene, and its glowing triangles. A triangle can be found by aiming
 * at it or by a path that runs into it, and each way keeps the share that it is better at. */
#include "tools/scenec/light/sources.h"

/* Glowing triangles beyond this many are found only by the paths that run into them. */
#define MAX_LAMPS (1u << 21)

/* Points at which a textured triangle's mean emission is measured. */
#define GLOW_SAMPLES 16u

typedef struct sp_lamp {
    const sp_disk_light *light; /* NULL for a glowing triangle */
    float inner, outer;         /* a spot's, as cosines */
    uint32_t triangle;
    uint32_t traits; /* SP_TRAIT_* */
    sp_vec3 corners[3];
    sp_vec3 normal;
    float area;
    float glow; /* its mean luminance */
} sp_lamp;

/* ---- Finding the lamps ---- */

static float mean_glow(const sp_surfaces *surfaces, uint32_t triangle)
{
    const sp_disk_traits *traits = sp_pack_triangle_traits(surfaces->pack, triangle);
    if (sp_v3_largest(sp_v3_load(SP_ARRAY(surfaces->pack, MATERIALS)[traits->material].emission)) <=
            0 ||
        (traits->flags & (SP_TRAIT_DRAW | SP_TRAIT_SKY)) != SP_TRAIT_DRAW)
        return 0;
    float sum = 0;
    for (uint32_t i = 0; i < GLOW_SAMPLES; i++) {
        sp_vec2 weights = sp_on_triangle(sp_even_pair(i, GLOW_SAMPLES));
        sp_surface_point point = {0, triangle, weights.x, weights.y};
        sum += sp_luminance(sp_surface_emission(surfaces, point)) *
               sp_surface_paint(surfaces, point).alpha;
    }
    return sum / GLOW_SAMPLES;
}

static void add_glowing_triangles(sp_arena *arena, sp_lamps *lamps)
{
    const sp_pack *pack = lamps->surfaces->pack;
    float *glows = SP_NEW(arena, float, SP_COUNT(pack, TRIANGLES));
    uint32_t *mesh_counts = SP_NEW(arena, uint32_t, SP_COUNT(pack, MESHES));
    for (uint32_t m = 0; m < SP_COUNT(pack, MESHES); m++) {
        const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[m];
        for (uint32_t i = mesh->first_triangle; i < mesh->first_triangle + mesh->triangle_count;
             i++) {
            glows[i] = mean_glow(lamps->surfaces, i);
            lamps->ranks[i] = glows[i] > 0 ? mesh_counts[m]++ : SP_NONE;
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
            lamp->glow = glows[i];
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
        bounds.power[0] = bounds.power[1] = lamp->glow * lamp->area;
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
        lamps.any_glow |= sp_v3_largest(sp_v3_load(SP_ARRAY(pack, MATERIALS)[i].emission)) > 0;
    add_lights(arena, &lamps);
    add_glowing_triangles(arena, &lamps);
    sp_lamp_bounds *bounds = SP_NEW(arena, sp_lamp_bounds, lamps.list.count);
    for (size_t i = 0; i < lamps.list.count; i++)
        bounds[i] = bounds_of(&lamps.list.items[i]);
    lamps.tree = sp_lamp_tree_make(arena, bounds, (uint32_t)lamps.list.count);
    return lamps;
}

/* ---- Sampling ---- */

static sp_arrival sample_light(const sp_lamp *lamp, const sp_gatherer *gatherer, sp_vec2 within)
{
    const sp_disk_light *light = lamp->light;
    sp_vec3 direction = sp_v3_load(light->direction);
    sp_vec3 way = sp_v3_sub(sp_v3_load(light->position), gatherer->position);
    float core = sp_max(gatherer->size, SP_LIGHT_CORE);
    if (light->type == SP_DISK_LIGHT_AREA) {
        sp_vec3 right = sp_v3_load(light->right);
        way = sp_v3_add_scaled(way, right, (within.x - 0.5f) * light->size[0]);
        way = sp_v3_add_scaled(way, sp_v3_cross(direction, right),
                               (within.y - 0.5f) * light->size[1]);
    } else {
        core = sp_max(core, light->radius);
    }
    sp_arrival arrival = {.distance = sp_v3_length(way)};
    arrival.direction = sp_v3_scale(way, 1 / sp_max(arrival.distance, FLT_MIN));
    float reach = sp_max(arrival.distance, core);
    float strength = light->intensity / (reach * reach);
    float cosine = -sp_v3_dot(arrival.direction, direction);
    if (light->type == SP_DISK_LIGHT_SPOT)
        strength *= sp_spot_falloff(cosine, lamp->inner, lamp->outer);
    if (light->type == SP_DISK_LIGHT_AREA) {
        strength *= sp_max(cosine, 0);
    } else if (light->radius > 0) {
        /* The radius only softens the shadow: the light is seen as a disc. */
        sp_frame frame = sp_frame_around(arrival.direction);
        way = sp_v3_add_scaled(way, sp_on_disc(&frame, within), light->radius);
        arrival.distance = sp_v3_length(way);
        arrival.direction = sp_v3_normalize(way);
    }
    arrival.irradiance = sp_v3_scale(sp_v3_load(light->color), strength);
    return arrival;
}

/* How densely a triangle that is picked with `chance` is aimed at along `way`, per steradian. */
static float aimed_density(const sp_lamp *lamp, float chance, sp_vec3 way, float distance)
{
    return chance * distance * distance / (fabsf(sp_v3_dot(lamp->normal, way)) * lamp->area);
}

/* Veach's power heuristic: the share of a sample that goes to the first of two ways to find it. */
static float share_of(float density, float other)
{
    float ratio = other / density;
    return density > 0 ? 1 / (1 + ratio * ratio) : 0;
}

static sp_arrival sample_triangle(const sp_lamps *lamps, const sp_lamp *lamp,
                                  const sp_gatherer *gatherer, sp_vec2 within, float chance)
{
    sp_vec2 uv = sp_on_triangle(within);
    sp_vec3 target = sp_v3_blend(lamp->corners, (float[]){1 - uv.x - uv.y, uv.x, uv.y});
    sp_vec3 way = sp_v3_normalize(sp_v3_sub(target, gatherer->position));
    float distance = sp_v3_distance(target, gatherer->position);
    float cosine = -sp_v3_dot(lamp->normal, way);
    if (lamp->traits & SP_TRAIT_TWO_SIDED)
        cosine = fabsf(cosine);
    if (cosine <= 0)
        return (sp_arrival){0};

    sp_surface_point point = {0, lamp->triangle, uv.x, uv.y};
    float density = aimed_density(lamp, chance, way, distance);
    float weight = 1 / density;
    /* Paths pass through what casts no shadow, so only aiming finds that. */
    if (lamp->traits & SP_TRAIT_SHADOW)
        weight *= share_of(density, sp_gatherer_density(gatherer, way));
    if (lamp->traits & (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED))
        weight *= sp_surface_paint(lamps->surfaces, point).alpha;
    /* The shadow ray ends a standoff above the triangle, so that it cannot meet it. */
    return (sp_arrival){way, sp_v3_scale(sp_surface_emission(lamps->surfaces, point), weight),
                        distance - sp_standoff(lamps->surfaces, target) / cosine};
}

bool sp_lamps_sample(const sp_lamps *lamps, const sp_gatherer *gatherer, sp_sampler *sampler,
                     sp_arrival *arrival)
{
    float chance = 0;
    uint32_t picked =
        sp_lamp_tree_pick(&lamps->tree, gatherer, sp_choose(sampler, SP_CHOOSE_LAMP), &chance);
    if (picked == SP_NONE)
        return false;
    const sp_lamp *lamp = &lamps->list.items[picked];
    sp_vec2 within = sp_choose_pair(sampler, SP_CHOOSE_ON_LAMP);
    if (lamp->light) {
        *arrival = sample_light(lamp, gatherer, within);
        arrival->irradiance = sp_v3_scale(arrival->irradiance, 1 / chance);
    } else {
        *arrival = sample_triangle(lamps, lamp, gatherer, within, chance);
    }
    return sp_v3_finite(arrival->irradiance) && sp_v3_largest(arrival->irradiance) > 0;
}

float sp_lamps_share_of_hit(const sp_lamps *lamps, const sp_gatherer *gatherer, sp_vec3 way,
                            const sp_hit *hit)
{
    uint32_t first_lamp = hit->instance == SP_TERRAIN ? SP_NONE : lamps->first_lamps[hit->instance];
    if (first_lamp == SP_NONE || lamps->ranks[hit->triangle] == SP_NONE)
        return 1;
    uint32_t lamp = first_lamp + lamps->ranks[hit->triangle];
    float chance = sp_lamp_tree_chance(&lamps->tree, gatherer, lamp);
    float density = aimed_density(&lamps->list.items[lamp], chance, way, hit->distance);
    return density > 0 ? share_of(sp_gatherer_density(gatherer, way), density) : 1;
}
