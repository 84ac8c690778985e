/* A pack's probes, whichever of the two stored forms they have. Not part of the public API. */
#ifndef SP_CORE_PROBE_SET_H
#define SP_CORE_PROBE_SET_H

#include "runtime/core/light/light.h"

typedef struct sp_probe_set {
    const sp_disk_probe_lattice *lattice; /* NULL if there are no probes */
    const uint64_t *keys;
    uint32_t count; /* that have both a key and a record */
    bool is_packed; /* which of these two holds them */
    const sp_disk_packed_probe *packed;
    const sp_disk_probe *wide;
} sp_probe_set;

static inline sp_probe_set sp_probe_set_of(const sp_pack *pack)
{
    if (SP_COUNT(pack, PACKED_PROBES) > 0)
        return (sp_probe_set){
            SP_AT(pack, PACKED_PROBE_LATTICE, 0),
            SP_ARRAY(pack, PACKED_PROBE_KEYS),
            sp_min_u32(SP_COUNT(pack, PACKED_PROBE_KEYS), SP_COUNT(pack, PACKED_PROBES)),
            true,
            SP_ARRAY(pack, PACKED_PROBES),
            SP_ARRAY(pack, PROBES)};
    return (sp_probe_set){SP_AT(pack, PROBE_LATTICE, 0),
                          SP_ARRAY(pack, PROBE_KEYS),
                          sp_min_u32(SP_COUNT(pack, PROBE_KEYS), SP_COUNT(pack, PROBES)),
                          false,
                          SP_ARRAY(pack, PACKED_PROBES),
                          SP_ARRAY(pack, PROBES)};
}

static inline uint32_t sp_probe_key_axis(uint64_t key, uint32_t axis)
{
    return (uint32_t)(key >> axis * SP_DISK_PROBE_AXIS_BITS) &
           ((1u << SP_DISK_PROBE_AXIS_BITS) - 1);
}

/* `level` is below SP_DISK_MAX_PROBE_LEVELS. */
static inline float sp_probe_spacing(const sp_disk_probe_lattice *lattice, uint32_t level)
{
    return lattice->spacing * (float)(1u << level);
}

/* The lattice point of `key`, moved by a packed probe's `offset`. */
static inline sp_vec3 sp_probe_position(const sp_disk_probe_lattice *lattice, uint64_t key,
                                        const int16_t offset[3])
{
    float spacing = sp_probe_spacing(lattice, sp_probe_level(key));
    float position[3];
    for (uint32_t axis = 0; axis < 3; axis++)
        position[axis] = lattice->origin[axis] + (float)sp_probe_key_axis(key, axis) * spacing +
                         (float)offset[axis] * (spacing / SP_DISK_PROBE_OFFSET_STEPS);
    return sp_v3_load(position);
}

/* A packed probe's mean is a float without its sign and its last 15 bits. */
static inline float sp_probe_mean_load(uint16_t stored)
{
    union {
        uint32_t bits;
        float value;
    } mean = {(uint32_t)stored << 15};
    return mean.value;
}

#endif
