/* The light at a point, from probes.
 *
 * Probes stand on lattices whose spacing doubles from level to level, the finer ones only near
 * surfaces. A point blends the eight corners of its cell at the finest level. The weight of a
 * corner with no probe passes to the next level, so the light changes smoothly on the way into open
 * air. The weight of one that is buried, or that a ray cannot reach, is shared among the others, so
 * no light comes through a wall. */
#include "runtime/core/light/light.h"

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
    return SP_COUNT(pack, PROBES);
}

sp_status sp_probe_get(const sp_pack *pack, uint32_t index, sp_probe *probe)
{
    *probe = (sp_probe){0};
    const sp_disk_probe *record = SP_AT(pack, PROBES, index);
    if (!record)
        return SP_ERR_ARGUMENT;
    const sp_disk_probe_lattice *lattice = SP_AT(pack, PROBE_LATTICE, 0);
    const uint64_t *key = SP_AT(pack, PROBE_KEYS, index);
    if (!lattice || !key || sp_probe_level(*key) >= SP_DISK_MAX_PROBE_LEVELS)
        return SP_ERR_CORRUPT;
    sp_harmonics_add(&probe->light, &record->light, 1);
    probe->position = sp_v3_load(record->position);
    probe->spacing = lattice->spacing * (float)(1u << sp_probe_level(*key));
    probe->buried = (record->flags & SP_DISK_PROBE_BURIED) != 0;
    return SP_OK;
}

static const sp_disk_probe *find_probe(const sp_pack *pack, uint64_t key)
{
    const uint64_t *keys = SP_ARRAY(pack, PROBE_KEYS);
    uint32_t low = 0;
    uint32_t high = SP_COUNT(pack, PROBE_KEYS);
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (keys[middle] == key)
            return SP_AT(pack, PROBES, middle);
        if (keys[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

typedef struct probe_blend {
    const sp_pack *pack;
    const sp_disk_probe_lattice *lattice;
    const sp_query_options *walls;
    sp_vec3 point;
    sp_harmonics sum;
    float weight;
    const sp_disk_probe *dimmest; /* of the hidden ones, at the finest level that has any */
    uint32_t dimmest_level;
} probe_blend;

static bool probe_in_sight(const probe_blend *blend, const sp_disk_probe *probe)
{
    bool blocked = false;
    sp_ray ray = sp_ray_between(blend->point, sp_v3_load(probe->position));
    return sp_raycast_any(blend->pack, &ray, blend->walls, &blocked) != SP_OK || !blocked;
}

static float probe_brightness(const sp_disk_probe *probe)
{
    return (float)probe->light.coefficients[0][1] * probe->light.scale;
}

static void note_hidden_probe(probe_blend *blend, const sp_disk_probe *probe, uint32_t level)
{
    if (!blend->dimmest || (level == blend->dimmest_level &&
                            probe_brightness(probe) < probe_brightness(blend->dimmest))) {
        blend->dimmest = probe;
        blend->dimmest_level = level;
    }
}

/* Adds one level's probes, with weights that total `share`. Returns the part that found none. */
static float blend_probe_level(probe_blend *blend, uint32_t level, float share)
{
    const sp_disk_probe_lattice *lattice = blend->lattice;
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
        const sp_disk_probe *probe = find_probe(
            blend->pack, sp_probe_key(level, cell[0] + (corner & 1), cell[1] + (corner >> 1 & 1),
                                      cell[2] + (corner >> 2)));
        if (!probe) {
            missing += weight;
        } else if (probe->flags & SP_DISK_PROBE_BURIED) {
            continue;
        } else if (probe_in_sight(blend, probe)) {
            weight += share * PROBE_MIN_WEIGHT;
            sp_harmonics_add(&blend->sum, &probe->light, weight);
            blend->weight += weight;
        } else {
            note_hidden_probe(blend, probe, level);
        }
    }
    return missing;
}

static void blend_probes(probe_blend *blend)
{
    uint32_t level_count = sp_min_u32(blend->lattice->level_count, SP_DISK_MAX_PROBE_LEVELS);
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
    const sp_disk_probe_lattice *lattice = SP_AT(pack, PROBE_LATTICE, 0);
    if (!lattice) {
        if (SP_COUNT(pack, SKY) > 0)
            sp_harmonics_add(light, &SP_ARRAY(pack, SKY)->light, 1);
        return SP_OK;
    }

    sp_query_options walls = sp_query_defaults();
    walls.traits = SP_TRAIT_SHADOW;
    walls.skip_traits = SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED;
    walls.skip_instance = skip_instance;
    probe_blend blend = {.pack = pack, .lattice = lattice, .walls = &walls, .point = point};
    blend_probes(&blend);
    /* The point is inside something, or in a room without a probe. Some light is better than none,
     * but the daylight outside would be far worse. */
    if (blend.weight == 0 && blend.dimmest)
        sp_harmonics_add(light, &blend.dimmest->light, 1);
    for (int i = 0; blend.weight > 0 && i < SP_HARMONIC_TERMS; i++)
        sp_v3_store(light->terms[i], sp_v3_scale(sp_v3_load(blend.sum.terms[i]), 1 / blend.weight));
    return SP_OK;
}
