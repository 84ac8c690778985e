/* The light at a point, from probes.
 *
 * Probes stand on lattices whose spacing doubles from level to level, the finer ones only near
 * surfaces. A point blends the eight corners of its cell at the finest level. The weight of a
 * corner with no probe passes to the next level, so the light changes smoothly on the way into open
 * air. The weight of one that is buried, or that a ray cannot reach, is shared among the others, so
 * no light comes through a wall.
 *
 * A point on a surface is first lifted off its front. One that no probe reaches is taken to be in
 * a wall, and comes out through the back of the nearest surface. It never passes a front, so a
 * cupboard without a probe does not get the daylight outside. */
#include "runtime/core/light/layers.h"
#include "runtime/core/light/probe_blend.h"
#include "runtime/core/light/probe_set.h"
#include "scenepack/collide.h"

/* Every corner counts a little, so that one in sight takes over when the near ones are hidden. */
#define PROBE_MIN_WEIGHT 1e-4f

/* Metres. A point this near a surface is on it: models are no more exact. Rounding adds so much for
 * each metre from the origin. */
#define ON_SURFACE 0.002f
#define ON_SURFACE_PER_METRE (4 * FLT_EPSILON)

/* Metres: half of a thick wall. From deeper in, no side is the obvious one to come out at. */
#define MAX_BURIAL 0.5f

void sp_harmonics_basis(sp_vec3 n, float basis[SP_HARMONIC_TERMS])
{
    basis[0] = 1;
    basis[1] = n.x;
    basis[2] = n.y;
    basis[3] = n.z;
    basis[4] = n.x * n.y;
    basis[5] = n.y * n.z;
    basis[6] = n.z * n.x;
    basis[7] = n.x * n.x - n.z * n.z;
    basis[8] = 3 * n.y * n.y - 1;
}

void sp_harmonics_add(sp_harmonics *sum, const sp_disk_harmonics *stored, float weight)
{
    for (int i = 0; i < SP_HARMONIC_TERMS; i++) {
        for (int k = 0; k < 3; k++)
            sum->terms[i][k] += (float)stored->coefficients[i][k] * (stored->scale * weight);
    }
}

void sp_harmonics_irradiance(const sp_harmonics *light, sp_vec3 normal, float irradiance[3])
{
    float basis[SP_HARMONIC_TERMS];
    sp_harmonics_basis(normal, basis);
    sp_vec3 sum = {0};
    for (int i = 0; i < SP_HARMONIC_TERMS; i++)
        sum = sp_v3_add_scaled(sum, sp_v3_load(light->terms[i]), basis[i]);
    sp_v3_store(irradiance, sp_v3_max(sum, sp_v3_splat(0)));
}

uint32_t sp_probe_count(const sp_pack *pack)
{
    return SP_COUNT(pack, PACKED_PROBES) > 0 ? SP_COUNT(pack, PACKED_PROBES)
                                             : SP_COUNT(pack, PROBES);
}

/* These three take an index below set->count, whose key has a level in range. */
static bool probe_is_buried(const sp_probe_set *set, uint32_t index)
{
    return set->is_packed ? set->packed[index].offset[0] == SP_DISK_PROBE_NOWHERE
                          : (set->wide[index].flags & SP_DISK_PROBE_BURIED) != 0;
}

static sp_vec3 probe_position(const sp_probe_set *set, uint32_t index)
{
    static const int16_t unmoved[3] = {0};
    if (!set->is_packed)
        return sp_v3_load(set->wide[index].position);
    return sp_probe_position(set->lattice, set->keys[index],
                             probe_is_buried(set, index) ? unmoved : set->packed[index].offset);
}

static void add_probe_light(sp_harmonics *sum, const sp_probe_set *set, uint32_t index,
                            float weight)
{
    if (!set->is_packed) {
        sp_harmonics_add(sum, &set->wide[index].light, weight);
        return;
    }
    const sp_disk_packed_probe *probe = &set->packed[index];
    for (int k = 0; k < 3; k++) {
        float mean = sp_probe_mean_load(probe->mean[k]) * weight;
        sum->terms[0][k] += mean;
        for (int i = 1; i < SP_HARMONIC_TERMS; i++)
            sum->terms[i][k] += (float)probe->ratios[i - 1][k] * (mean / SP_DISK_PROBE_RATIO_STEPS);
    }
}

sp_status sp_probe_get(const sp_pack *pack, uint32_t index, sp_probe *probe)
{
    *probe = (sp_probe){0};
    if (index >= sp_probe_count(pack))
        return SP_ERR_ARGUMENT;
    sp_probe_set set = sp_probe_set_of(pack);
    if (!set.lattice || index >= set.count ||
        sp_probe_level(set.keys[index]) >= SP_DISK_MAX_PROBE_LEVELS)
        return SP_ERR_CORRUPT;
    add_probe_light(&probe->light, &set, index, 1);
    probe->position = probe_position(&set, index);
    probe->spacing = sp_probe_spacing(set.lattice, sp_probe_level(set.keys[index]));
    probe->buried = probe_is_buried(&set, index);
    return SP_OK;
}

static uint32_t find_probe(const sp_probe_set *set, uint64_t key)
{
    uint32_t low = 0;
    uint32_t high = set->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (set->keys[middle] == key)
            return middle;
        if (set->keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return SP_NONE;
}

/* ---- Blending ---- */

typedef struct probe_search {
    const sp_pack *pack;
    sp_probe_set set;
    sp_query_options walls;
    sp_vec3 point;
    sp_probe_blend *found; /* NULL to stop at the first probe in sight */
    float weight;
    uint32_t dimmest; /* of the hidden ones, at the finest level that has any; or SP_NONE */
    uint32_t dimmest_level;
} probe_search;

static sp_query_options walls_of_probes(uint32_t skip_instance)
{
    sp_query_options walls = sp_query_defaults();
    walls.traits = SP_TRAIT_SHADOW;
    walls.skip_traits = SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED;
    walls.skip_instance = skip_instance;
    return walls;
}

static bool probe_in_sight(const probe_search *search, uint32_t probe)
{
    bool blocked = false;
    sp_vec3 position = probe_position(&search->set, probe);
    if (sp_is_behind_a_door(search->pack, search->point, position))
        return false;
    sp_ray ray = sp_ray_between(search->point, position);
    return sp_raycast_any(search->pack, &ray, &search->walls, &blocked) != SP_OK || !blocked;
}

/* The mean of its green. */
static float probe_brightness(const sp_probe_set *set, uint32_t index)
{
    return set->is_packed
               ? sp_probe_mean_load(set->packed[index].mean[1])
               : (float)set->wide[index].light.coefficients[0][1] * set->wide[index].light.scale;
}

static void note_hidden_probe(probe_search *search, uint32_t probe, uint32_t level)
{
    if (search->dimmest == SP_NONE ||
        (level == search->dimmest_level &&
         probe_brightness(&search->set, probe) < probe_brightness(&search->set, search->dimmest))) {
        search->dimmest = probe;
        search->dimmest_level = level;
    }
}

/* Adds one level's probes, with weights that total `share`. Returns the part that found none. */
static float blend_probe_level(probe_search *search, uint32_t level, float share)
{
    const sp_disk_probe_lattice *lattice = search->set.lattice;
    uint32_t cell[3];
    float within[3];
    for (int axis = 0; axis < 3; axis++) {
        uint32_t cells = sp_min_u32(lattice->cells[axis], (1u << SP_DISK_PROBE_AXIS_BITS) - 1);
        float along = (sp_v3_axis(search->point, axis) - lattice->origin[axis]) / lattice->spacing;
        along = sp_clamp(along, 0, (float)cells) / (float)(1u << level);
        cell[axis] = sp_min_u32((uint32_t)along, (cells - 1) >> level);
        within[axis] = along - (float)cell[axis];
    }

    float missing = 0;
    for (uint32_t corner = 0; corner < 8; corner++) {
        float weight = share;
        for (int axis = 0; axis < 3; axis++)
            weight *= corner >> axis & 1 ? within[axis] : 1 - within[axis];
        uint32_t probe = find_probe(&search->set, sp_probe_key(level, cell[0] + (corner & 1),
                                                               cell[1] + (corner >> 1 & 1),
                                                               cell[2] + (corner >> 2)));
        if (probe == SP_NONE) {
            missing += weight;
        } else if (probe_is_buried(&search->set, probe)) {
            continue;
        } else if (probe_in_sight(search, probe)) {
            weight += share * PROBE_MIN_WEIGHT;
            search->weight += weight;
            if (!search->found)
                return 0;
            search->found->probes[search->found->count] = probe;
            search->found->weights[search->found->count++] = weight;
        } else {
            note_hidden_probe(search, probe, level);
        }
    }
    return missing;
}

static probe_search search_probes(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance,
                                  sp_probe_blend *found)
{
    probe_search search = {.pack = pack,
                           .set = sp_probe_set_of(pack),
                           .walls = walls_of_probes(skip_instance),
                           .point = point,
                           .found = found,
                           .dimmest = SP_NONE};
    uint32_t level_count = search.set.lattice ? search.set.lattice->level_count : 0;
    float share = 1;
    for (uint32_t level = 0; level < sp_min_u32(level_count, SP_DISK_MAX_PROBE_LEVELS) && share > 0;
         level++) {
        share = blend_probe_level(&search, level, share);
        if (search.weight == 0)
            share = 1;
    }
    return search;
}

bool sp_probes_reach(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance)
{
    return search_probes(pack, point, skip_instance, NULL).weight > 0;
}

/* ---- Out of walls ---- */

static float surface_tolerance(sp_vec3 point)
{
    return ON_SURFACE + ON_SURFACE_PER_METRE * sp_v3_largest(sp_v3_abs(point));
}

/* A corner has three surfaces. Of a sheet with two fronts, the upper is what things stand on. */
static sp_vec3 lift_off_surfaces(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance)
{
    const sp_query_options walls = walls_of_probes(skip_instance);
    const float tolerance = surface_tolerance(point);
    for (int i = 0; i < 3; i++) {
        sp_hit hit;
        if (sp_closest_point(pack, point, tolerance, &walls, &hit) != SP_OK ||
            hit.triangle == SP_NONE)
            break;
        bool from_back = (hit.traits & SP_TRAIT_TWO_SIDED) &&
                         (hit.distance > tolerance / 4 ? hit.back : hit.normal.y < 0);
        point = sp_v3_add_scaled(hit.position, hit.normal, (from_back ? -2.0f : 2.0f) * tolerance);
    }
    return point;
}

bool sp_probes_emerge(const sp_pack *pack, sp_vec3 start, sp_box box, const sp_transform *transform,
                      uint32_t skip_instance, sp_vec3 *point)
{
    const sp_query_options walls = walls_of_probes(skip_instance);
    const sp_vec3 center = *point = sp_transform_point(transform, start);
    float nearest = INFINITY;
    for (int side = 0; side < 6; side++) {
        float reach = sp_v3_axis(sp_v3_sub(side % 2 ? box.low : box.high, start), side / 2);
        sp_ray ray = sp_ray_between(
            center, sp_v3_add_scaled(center, sp_transform_column(transform, side / 2), reach));
        sp_hit hit;
        if (sp_raycast(pack, &ray, &walls, &hit) != SP_OK || hit.triangle == SP_NONE || !hit.back ||
            !(hit.distance < nearest))
            continue;
        sp_vec3 beyond = sp_v3_add_scaled(hit.position, hit.normal, 2 * surface_tolerance(center));
        /* Behind a two-sided face may be open air. */
        if ((hit.traits & SP_TRAIT_TWO_SIDED) && sp_probes_reach(pack, center, skip_instance))
            continue;
        if (sp_probes_reach(pack, beyond, skip_instance)) {
            nearest = hit.distance;
            *point = beyond;
        }
    }
    return nearest < INFINITY;
}

/* ---- The light ---- */

void sp_probes_blend(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance,
                     sp_probe_blend *blend)
{
    blend->count = 0;
    point = lift_off_surfaces(pack, point, skip_instance);
    probe_search search = search_probes(pack, point, skip_instance, blend);
    const sp_transform identity = sp_transform_identity();
    const sp_box around = sp_box_grow((sp_box){point, point}, MAX_BURIAL);
    if (search.weight == 0 &&
        sp_probes_emerge(pack, point, around, &identity, skip_instance, &point)) {
        blend->count = 0;
        search = search_probes(pack, point, skip_instance, blend);
    }
    if (search.weight > 0) {
        for (uint32_t i = 0; i < blend->count; i++)
            blend->weights[i] /= search.weight;
        return;
    }
    /* The point is deep inside something, or in a room without a probe. Some light is better than
     * none, but the daylight outside would be far worse. */
    blend->count = search.dimmest != SP_NONE;
    blend->probes[0] = search.dimmest;
    blend->weights[0] = 1;
}

sp_status sp_light_at_point(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance,
                            sp_harmonics *light)
{
    *light = (sp_harmonics){0};
    if (!sp_v3_finite(point))
        return SP_ERR_ARGUMENT;
    sp_probe_set set = sp_probe_set_of(pack);
    if (!set.lattice) {
        if (SP_COUNT(pack, SKY) > 0)
            sp_harmonics_add(light, &SP_ARRAY(pack, SKY)->light, 1);
        return SP_OK;
    }
    sp_probe_blend blend;
    sp_probes_blend(pack, point, skip_instance, &blend);
    for (uint32_t i = 0; i < blend.count; i++)
        add_probe_light(light, &set, blend.probes[i], blend.weights[i]);
    return SP_OK;
}
