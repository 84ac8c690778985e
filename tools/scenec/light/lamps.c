/* Lamps, in a tree. Each node bounds the place, the power and the beams of the lamps under it. A
 * sample walks down from the root, taking each child in proportion to an estimate of its light at
 * the point, so it costs the logarithm of the number of lamps and nearly always finds a near one.
 * An estimate is 0 only where no lamp of that node can shine. */
#include "tools/scenec/light/sources.h"

#include "runtime/core/sort.h"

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
    uint32_t leaf;
} sp_lamp;

/* No lamp under it shines along a unit vector w for which dot(beam, w) + spread <= 0. */
typedef struct sp_lamp_node {
    sp_vec3 center;
    float radius;
    sp_vec3 beam;
    float spread;
    float slack;    /* metres: how far the node's size can raise that sum, times the distance */
    float power[2]; /* candela: of all its lamps, and of those whose direct light is baked */
    uint32_t child; /* the first of two; 0 in a leaf */
    uint32_t parent;
    uint32_t first, count; /* its lamps, in the tree's order; in a leaf `first` is the lamp */
} sp_lamp_node;

/* ---- Finding the lamps ---- */

static float mean_glow(const sp_surfaces *surfaces, uint32_t triangle)
{
    const uint32_t flags = sp_pack_triangle_traits(surfaces->pack, triangle)->flags;
    if (sp_v3_largest(sp_v3_load(sp_surface_material(surfaces, triangle)->emission)) <= 0 ||
        (flags & (SP_TRAIT_DRAW | SP_TRAIT_SKY)) != SP_TRAIT_DRAW)
        return 0;
    float sum = 0;
    for (uint32_t i = 0; i < GLOW_SAMPLES; i++) {
        sp_vec2 weights = sp_on_triangle(sp_even_pair(i, GLOW_SAMPLES));
        sp_surface_point point = {triangle, weights.x, weights.y};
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

/* ---- The tree ---- */

static sp_lamp_node leaf_of(const sp_lamp *lamp)
{
    sp_lamp_node node = {.spread = 1};
    const sp_disk_light *light = lamp->light;
    if (!light) {
        sp_box box = sp_triangle_box(lamp->corners);
        node.center = sp_box_center(box);
        node.radius = sp_v3_length(sp_box_extent(box)) / 2;
        node.power[0] = node.power[1] = lamp->glow * lamp->area;
        if (!(lamp->traits & SP_TRAIT_TWO_SIDED)) {
            node.beam = lamp->normal;
            node.spread = 0;
        }
        return node;
    }

    node.center = sp_v3_load(light->position);
    node.radius = light->radius;
    node.power[0] = light->intensity * sp_luminance(sp_v3_load(light->color));
    node.power[1] = light->bake == SP_DISK_BAKE_ALL ? node.power[0] : 0;
    if (light->type == SP_DISK_LIGHT_AREA) {
        node.radius = sp_v3_length(sp_v3(light->size[0], light->size[1], 0)) / 2;
        node.beam = sp_v3_load(light->direction);
        node.spread = 0;
    } else if (light->type == SP_DISK_LIGHT_SPOT) {
        /* Rises from 0 at the outer angle to 1 at the inner. */
        const float steepest = 1000;
        float slope = 1 / sp_max(lamp->inner - lamp->outer, 1 / steepest);
        node.beam = sp_v3_scale(sp_v3_load(light->direction), slope);
        node.spread = -lamp->outer * slope;
    }
    return node;
}

static void enclose_children(sp_lamp_node *node, const sp_lamp_node *a, const sp_lamp_node *b)
{
    float apart = sp_v3_distance(a->center, b->center);
    float reach = (apart + a->radius + b->radius) / 2;
    float toward_b = apart > 0 ? sp_clamp((reach - a->radius) / apart, 0, 1) : 0;
    node->center = sp_v3_lerp(a->center, b->center, toward_b);
    node->radius = sp_max(reach, sp_max(a->radius, b->radius));
    node->beam = sp_v3_lerp(a->beam, b->beam, 0.5f);
    node->spread = sp_max(a->spread, b->spread) + sp_v3_distance(a->beam, b->beam) / 2;
    for (int i = 0; i < 2; i++)
        node->power[i] = a->power[i] + b->power[i];
}

/* Sorts the lamps along their longest extent, and returns how many lie before the widest gap in
 * the middle half. So the depth stays logarithmic. */
static uint32_t split_lamps(const sp_lamp_node *leaves, sp_sort_pair *order, sp_sort_pair *spare,
                            uint32_t count)
{
    sp_box box = sp_box_empty();
    for (uint32_t i = 0; i < count; i++)
        box = sp_box_add_point(box, leaves[order[i].value].center);
    int axis = sp_v3_largest_axis(sp_box_extent(box));
    for (uint32_t i = 0; i < count; i++)
        order[i].key = sp_sort_key(sp_v3_axis(leaves[order[i].value].center, axis));
    sp_sort_pairs(order, spare, count);

    uint32_t split = count / 2;
    float widest = 0;
    for (uint32_t i = count / 4 + 1; i < count - count / 4; i++) {
        float gap = sp_v3_axis(leaves[order[i].value].center, axis) -
                    sp_v3_axis(leaves[order[i - 1].value].center, axis);
        if (gap > widest) {
            widest = gap;
            split = i;
        }
    }
    return split;
}

static void build_tree(sp_arena *arena, sp_lamps *lamps)
{
    uint32_t count = (uint32_t)lamps->list.count;
    sp_lamp_node *nodes = SP_NEW(arena, sp_lamp_node, 2 * (size_t)count - 1);
    sp_arena_mark mark = sp_arena_save(arena);
    sp_lamp_node *leaves = SP_NEW(arena, sp_lamp_node, count);
    sp_sort_pair *order = SP_NEW(arena, sp_sort_pair, 2 * (size_t)count);
    for (uint32_t i = 0; i < count; i++) {
        leaves[i] = leaf_of(&lamps->list.items[i]);
        order[i].value = i;
    }

    nodes[0].count = count;
    uint32_t node_count = 1;
    for (uint32_t i = 0; i < node_count; i++) {
        sp_lamp_node *node = &nodes[i];
        if (node->count == 1)
            continue;
        uint32_t split = split_lamps(leaves, order + node->first, order + count, node->count);
        node->child = node_count;
        nodes[node_count++] = (sp_lamp_node){.parent = i, .first = node->first, .count = split};
        nodes[node_count++] =
            (sp_lamp_node){.parent = i, .first = node->first + split, .count = node->count - split};
    }
    for (uint32_t i = node_count; i-- > 0;) {
        sp_lamp_node *node = &nodes[i];
        if (node->child) {
            enclose_children(node, &nodes[node->child], &nodes[node->child + 1]);
        } else {
            uint32_t lamp = order[node->first].value;
            leaves[lamp].parent = node->parent;
            *node = leaves[lamp];
            node->first = lamp;
            lamps->list.items[lamp].leaf = i;
        }
        node->slack = (sp_v3_length(node->beam) + fabsf(node->spread)) * node->radius;
    }
    sp_arena_rewind(arena, mark);
    lamps->nodes = nodes;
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
    if (lamps.list.count > 0)
        build_tree(arena, &lamps);
    return lamps;
}

/* ---- Sampling ---- */

static inline float estimate(const sp_lamp_node *node, const sp_gatherer *gatherer, bool probe)
{
    sp_vec3 way = sp_v3_sub(node->center, gatherer->position);
    float square = sp_v3_dot(way, way) + SP_LIGHT_CORE * SP_LIGHT_CORE;
    float inverse = 1 / sqrtf(square);
    float facing = probe ? 1 : (sp_v3_dot(gatherer->normal, way) + node->radius) * inverse;
    float shining = (node->slack - sp_v3_dot(node->beam, way)) * inverse + node->spread;
    /* Within a node the distance to its centre says little, so its size takes over. */
    return node->power[gatherer->first] * sp_clamp(facing, 0, 1) * sp_clamp(shining, 0, 1) /
           sp_max(square, node->radius * node->radius / 4);
}

/* The chance of taking the first child; a NaN if neither shines here. */
static inline float first_child_chance(const sp_lamps *lamps, const sp_lamp_node *node,
                                       const sp_gatherer *gatherer)
{
    bool probe = sp_gatherer_is_probe(gatherer);
    float first = estimate(&lamps->nodes[node->child], gatherer, probe);
    return first / (first + estimate(&lamps->nodes[node->child + 1], gatherer, probe));
}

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

    sp_surface_point point = {lamp->triangle, uv.x, uv.y};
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
    const sp_lamp_node *node = lamps->nodes;
    if (!node || node->power[gatherer->first] <= 0)
        return false;
    float choice = sp_choose(sampler, SP_CHOOSE_LAMP);
    float chance = 1; /* the choices from `start` to `start + chance` lead to this node */
    float start = 0;
    while (node->child) {
        float first = first_child_chance(lamps, node, gatherer);
        if (isnan(first))
            return false;
        bool second = first < 1 && choice >= start + chance * first;
        start += second ? chance * first : 0;
        chance *= second ? 1 - first : first;
        node = &lamps->nodes[node->child + second];
    }
    const sp_lamp *lamp = &lamps->list.items[node->first];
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
    uint32_t first_lamp = lamps->first_lamps[hit->instance];
    if (first_lamp == SP_NONE || lamps->ranks[hit->triangle] == SP_NONE)
        return 1;
    const sp_lamp *lamp = &lamps->list.items[first_lamp + lamps->ranks[hit->triangle]];
    float chance = 1;
    for (uint32_t node = lamp->leaf; node != 0; node = lamps->nodes[node].parent) {
        const sp_lamp_node *parent = &lamps->nodes[lamps->nodes[node].parent];
        float first = first_child_chance(lamps, parent, gatherer);
        chance *= node == parent->child ? first : 1 - first;
    }
    float density = aimed_density(lamp, chance, way, hit->distance);
    return density > 0 ? share_of(sp_gatherer_density(gatherer, way), density) : 1;
}
