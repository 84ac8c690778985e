/* The coarse light of one light group at the receivers, split by the doors that it depends on. */
#ifndef SP_LIGHT_RADIOSITY_H
#define SP_LIGHT_RADIOSITY_H

#include "tools/scenec/light/transport.h"

/* What a group's light is judged by. */
typedef struct sp_group_light {
    const sp_tracer *tracer; /* that has only the group's sources */
    const sp_transport *transport;
    uint32_t bounces;
    float cutoff; /* lux that need not be stored; 0 for a group that may light everything */
} sp_group_light;

/* Light on its way to a receiver. */
typedef struct sp_arrival {
    uint32_t receiver;
    bool is_direct;    /* straight from a lamp, an emitter or a peak of the sky */
    sp_vec3 color;     /* irradiance; for a probe, on a surface that faces it */
    sp_vec3 direction; /* of unit length */
    float square;      /* what it adds to the mean square of one sample of its kind */
} sp_arrival;

typedef struct sp_gated_arrival {
    sp_arrival arrival;
    sp_door_set doors;
} sp_gated_arrival;

typedef SP_LIST(sp_gated_arrival) sp_gated_arrivals;

/* The direct light at every receiver, and whatever the loose rays bring. */
sp_gated_arrivals sp_first_arrivals(sp_build *build, sp_arena *arena, const sp_group_light *group);

/* One layer's light at one receiver. A probe has only its mean, as `indirect`. */
typedef struct sp_coarse_light {
    uint32_t receiver;
    sp_vec3 direct, indirect;
    sp_vec3 direction; /* of the indirect light, as in sp_estimate */
    float emitter_square, path_square;
    /* sp_layers_plan sets the rest. */
    bool near_direct; /* it or a neighbour has direct light */
    float level;      /* the most lux of it and its neighbours */
    float beneath;    /* lux of the layers that are on whenever this one is */
    float gain;       /* on what is stored: 0 drops it, and more than 1 makes up for others */
    float fineness;   /* from 0 where this light will do, to 1 where each texel gathers its own */
} sp_coarse_light;

typedef struct sp_irradiance_at {
    uint32_t receiver;
    sp_vec3 irradiance;
} sp_irradiance_at;

typedef SP_LIST(sp_irradiance_at) sp_irradiances;

/* Each list is in order of receiver. */
typedef struct sp_coarse_layer {
    sp_door_set doors;
    sp_irradiances reflected; /* the light that paths end at: all but the last bounce */
    SP_LIST(sp_coarse_light) light;
    SP_LIST(sp_harmonics) probes; /* for the last entries of `light`, which are probes */
    bool is_kept;
} sp_coarse_layer;

typedef struct sp_coarse_layers {
    SP_LIST(sp_coarse_layer *) list; /* the first depends on no door */
    uint32_t *slots;                 /* a hash table of their indices, plus 1 */
    size_t slot_count;
} sp_coarse_layers;

/* The index of the layer of `doors`, or SP_NONE. */
uint32_t sp_coarse_layer_find(const sp_coarse_layers *layers, const sp_door_set *doors);

/* The same, but it adds an empty layer if there is none. */
uint32_t sp_coarse_layer_get(sp_arena *arena, sp_coarse_layers *layers, const sp_door_set *doors);

/* The most subsets that a set of doors has. */
#define SP_MAX_SUBLAYERS (1u << SP_DISK_LAYER_DOORS)

/* Lists the layers whose doors are among those of `layer`, itself last. Returns their number. */
uint32_t sp_sublayers(const sp_coarse_layers *layers, const sp_coarse_layer *layer,
                      const sp_coarse_layer *found[SP_MAX_SUBLAYERS]);

/* Searches records that start with their receiver, and are in its order. NULL if there is none. */
const void *sp_find_receiver(const void *records, size_t count, size_t size, uint32_t receiver);
#define SP_FIND_RECEIVER(list, receiver)                                                           \
    sp_find_receiver((list).items, (list).count, sizeof *(list).items, receiver)

sp_coarse_layers sp_radiosity_solve(sp_build *build, sp_arena *arena, const sp_group_light *group);

/* Smooths the layers, and decides where each is stored and how finely it is baked. Returns the lux
 * below which nothing is stored. */
float sp_layers_plan(sp_arena *arena, const sp_group_light *group, uint32_t quality,
                     sp_coarse_layers *layers);

#endif
