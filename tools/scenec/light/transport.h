/* How light passes between elements and on to probes, whatever its source: rays that are traced
 * once, and serve every light group and every set of doors.
 *
 * A *receiver* is an element or, after those, a probe. An *origin* is an element or, after those,
 * the sky. */
#ifndef SP_LIGHT_TRANSPORT_H
#define SP_LIGHT_TRANSPORT_H

#include "tools/common/cache/work.h"
#include "tools/scenec/light/elements.h"
#include "tools/scenec/light/probes.h"

/* One ray of a receiver's, filed under the origin at which it ended. */
typedef struct sp_transfer {
    uint32_t receiver;
    uint32_t reflectance; /* 10 bits a colour, with the tint of any glass */
    int8_t direction[4];  /* in 127ths */
} sp_transfer;

/* The same, if it met a door. */
typedef struct sp_gated_transfer {
    sp_transfer transfer;
    sp_door_set doors;
} sp_gated_transfer;

/* A ray whose light no element holds, so that each group follows it anew. */
typedef struct sp_loose_ray {
    uint32_t receiver;
    uint32_t material; /* whose emission it met; or SP_NONE if it is followed for its bounces */
    float weight;      /* the rays that it stands for */
    sp_vec3 origin, normal, direction;
} sp_loose_ray;

/* What a receiver's rays say about the space around it. */
typedef struct sp_receiver {
    uint32_t ray_count; /* 0 for a buried probe */
    uint32_t enclosed;  /* these four are as in sp_sample_light and sp_forecast */
    float clearance, openness, roughness;
    int16_t offset[4]; /* a probe's, as it is stored */
} sp_receiver;

typedef struct sp_transport {
    const sp_elements *elements;
    const sp_doors *doors;
    const sp_sills *sills;
    const sp_probe_plan *probes;
    uint32_t receiver_count;
    sp_receiver *receivers;
    /* For origin i, runs 2i and 2i + 1 of each list go to elements and to probes. */
    uint32_t *plain_starts, *gated_starts;
    sp_transfer *plain;
    sp_gated_transfer *gated;
    SP_LIST(sp_loose_ray) loose;
} sp_transport;

/* Reads `elements`, `doors`, `sills` and `probes`, and fills in the rest. The result depends on no
 * light. `store` may be NULL, and must ask for every item. */
void sp_transport_trace(sp_build *build, sp_arena *arena, const sp_work_store *store,
                        uint32_t quality, sp_transport *transport);

/* Start number `index` of a receiver, for a `choice` in the unit square. */
sp_shading_point sp_receiver_start(const sp_transport *transport, uint32_t receiver, uint32_t index,
                                   sp_vec2 choice);

#define SP_REFLECTANCE_STEPS 1023u

static inline sp_vec3 sp_transfer_reflectance(const sp_transfer *transfer)
{
    uint32_t bits = transfer->reflectance;
    return sp_v3_scale(sp_v3((float)(bits & SP_REFLECTANCE_STEPS),
                             (float)(bits >> 10 & SP_REFLECTANCE_STEPS), (float)(bits >> 20)),
                       1.0f / SP_REFLECTANCE_STEPS);
}

static inline sp_vec3 sp_transfer_direction(const sp_transfer *transfer)
{
    const int8_t *steps = transfer->direction;
    return sp_v3_scale(sp_v3(steps[0], steps[1], steps[2]), 1.0f / INT8_MAX);
}

#endif
