/* The light at a point, from probes.
 *
 * Probes stand on lattices whose spacing doubles from level to level, the finer ones only near
 * surfaces. A point blends the eight corners of its cell at the finest level. The weight of a
 * corner with no probe passes to the next level, so the light changes smoothly on the way into open
 * air. The weight of one that is buried, or that a ray cannot reach, is shared among the others, so
 * no light comes through a wall. */
#include "runtime/core/light/probe_set.h"

/* Every corner counts a little, so that one in sight takes over when the near ones are hidden. */
#define PROBE_MIN_WEIGHT 1e-4f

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

typedef struct probe_blend {
    const sp_pack *pack;
    sp_probe_set set;
    const sp_query_options *walls;
    sp_vec3 point;
    sp_harmonics sum;
    float weight;
    uint32_t dimmest; /* of the hidden ones, at the finest level that has any; or SP_NONE */
    uint32_t dimmest_level;
} probe_blend;

static bool probe_in_sight(const probe_blend *blend, uint32_t probe)
{
    bool blocked = false;
    sp_ray ray = sp_ray_between(blend->point, probe_position(&blend->set, probe));
    return sp_raycast_any(blend->pack, &ray, blend->walls, &blocked) != SP_OK || !blocked;
}

/* The mean of its green. */
static float probe_brightness(const sp_probe_set *set, uint32_t index)
{
    return set->is_packed
               ? sp_probe_mean_load(set->packed[index].mean[1])
               : (float)set->wide[index].light.coefficients[0][1] * set->wide[index].light.scale;
}

static void note_hidden_probe(probe_blend *blend, uint32_t probe, uint32_t level)
{
    if (blend->dimmest == SP_NONE ||
        (level == blend->dimmest_level &&
         probe_brightness(&blend->set, probe) < probe_brightness(&blend->set, blend->dimmest))) {
        blend->dimmest = probe;
        blend->dimmest_level = level;
    }
}

/* Adds one level's probes, with weights that total `share`. Returns the part that found none. */
static float blend_probe_level(probe_blend *blend, uint32_t level, float share)
{
    const sp_disk_probe_lattice *lattice = blend->set.lattice;
    uint32_t cell[3];
    float within[3];
    for (int axis = 0; axis < 3; axis++) {
        uint32_t cells = sp_min_u32(lattice->cells[axis], (1u << SP_DISK_PROBE_AXIS_BITS) - 1);
        float along = (sp_v3_axis(blend->point, axis) - lattice->origin[axis]) / lattice->spacing;
        along = sp_clamp(along, 0, (float)cells) / (float)(1u << level);
        cell[axis] = sp_min_u32((uint32_t)along, (cells - 1) >> level);
        within[axis] = along - (float)cell[axis];
    }

    float missing = 0;
    for (uint32_t corner = 0; corner < 8; corner++) {
        float weight = share;
        for (int axis = 0; axis < 3; axis++)
            weight *= corner >> axis & 1 ? within[axis] : 1 - within[axis];
        uint32_t probe = find_probe(&blend->set, sp_probe_key(level, cell[0] + (corner & 1),
                                                              cell[1] + (corner >> 1 & 1),
                                                              cell[2] + (corner >> 2)));
        if (probe == SP_NONE) {
            missing += weight;
        } else if (probe_is_buried(&blend->set, probe)) {
            continue;
        } else if (probe_in_sight(blend, probe)) {
            weight += share * PROBE_MIN_WEIGHT;
            add_probe_light(&blend->sum, &blend->set, probe, weight);
            blend->weight += weight;
        } else {
            note_hidden_probe(blend, probe, level);
        }
    }
    return missing;
}

static void blend_probes(probe_blend *blend)
{
    uint32_t level_count = sp_min_u32(blend->set.lattice->level_count, SP_DISK_MAX_PROBE_LEVELS);
    float share = 1;
    for (uint32_t level = 0; level < level_count && share > 0; level++) {
        share = blend_probe_level(blend, level, share);
        if (blend->weight == 0)
            share = 1;
    }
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

    sp_query_options walls = sp_query_defaults();
    walls.traits = SP_TRAIT_SHADOW;
    walls.skip_traits = SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED;
    walls.skip_instance = skip_instance;
    probe_blend blend = {
        .pack = pack, .set = set, .walls = &walls, .point = point, .dimmest = SP_NONE};
    blend_probes(&blend);
    /* The point is inside something, or in a room without a probe. Some light is better than none,
     * but the daylight outside would be far worse. */
    if (blend.weight == 0 && blend.dimmest != SP_NONE)
        add_probe_light(light, &set, blend.dimmest, 1);
    for (int i = 0; blend.weight > 0 && i < SP_HARMONIC_TERMS; i++)
        sp_v3_store(light->terms[i], sp_v3_scale(sp_v3_load(blend.sum.terms[i]), 1 / blend.weight));
    return SP_OK;
}
