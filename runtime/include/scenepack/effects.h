/* Fog and particles. */
#ifndef SCENEPACK_EFFECTS_H
#define SCENEPACK_EFFECTS_H

#include "scenepack/pack.h"

#ifdef __cplusplus
extern "C" {
#endif

/* With d the distance from the eye, the share of a surface's light that arrives is: */
typedef enum sp_fog {
    SP_FOG_NONE = 0,        /* 1 */
    SP_FOG_LINEAR = 1,      /* (end - d) / (end - start), kept between 0 and 1 */
    SP_FOG_EXPONENTIAL = 2, /* exp(-density * d) */
    SP_FOG_HEIGHT = 3, /* the same for a density that falls by e with each `falloff` of climb */
    SP_FOG_TABLE = 4   /* what sp_fog_table_get has for d */
} sp_fog;

#define SP_FOG_OWN_COLOR 1u /* otherwise the fog takes the colour of the sky behind it */

typedef struct sp_atmosphere {
    uint32_t fog;   /* an sp_fog */
    uint32_t flags; /* SP_FOG_OWN_COLOR */
    float color[3]; /* nits */
    float start, end;
    float density; /* per metre; for height fog, at `height` */
    float height;
    float falloff;
    float sky_rotation; /* degrees a second, counter-clockwise about +Y */
    uint32_t private_pack[2];
    uint32_t reserved[7];
} sp_atmosphere;

/* A pack that sets none of this has clear air and a still sky. */
SP_API sp_status sp_atmosphere_get(const sp_pack *pack, sp_atmosphere *atmosphere);

/* The share of the light from `point` that reaches `eye`, through the fog and its volumes. The rest
 * is their colour. If the pack has a table or volumes, the sp_pack that `atmosphere` came from is
 * read, and must still be open and in the same place. */
SP_API float sp_fog_transmittance(const sp_atmosphere *atmosphere, sp_vec3 eye, sp_vec3 point);

#define SP_MAX_FOG_ROWS 64u

/* Transmittance is linear from one row to the next, and constant beyond the first and last. */
typedef struct sp_fog_row {
    float distance;
    float transmittance; /* the share of the light that arrives from there */
} sp_fog_row;

/* Points into the pack, at rows in order of distance. SP_ERR_MISSING, with none, without a table.
 */
SP_API sp_status sp_fog_table_get(const sp_pack *pack, const sp_fog_row **rows, uint32_t *count);

#define SP_FOG_LIT 2u /* a volume's colour is an albedo, for the probes to light */

/* A sight line takes the mean of a density texture at the middles of this many equal pieces of its
 * part inside the box. */
#define SP_FOG_STEPS 32

/* A box of exponential fog, on top of the atmosphere's. */
typedef struct sp_fog_volume {
    /* Its density texture, or NULL: x runs fastest, then z, then y. The texels fill the box, and
     * are filtered trilinearly. */
    const uint8_t *texels;
    uint32_t counts[3]; /* of texels along x, y and z; at most 256 each */
    sp_box bounds;
    float density;  /* per metre, where a texel is 255 */
    uint32_t flags; /* SP_FOG_OWN_COLOR, SP_FOG_LIT, or neither for the atmosphere's colour */
    float color[3];
    uint32_t reserved[8];
} sp_fog_volume;

#define SP_MAX_FOG_VOLUMES 32u

SP_API uint32_t sp_fog_volume_count(const sp_pack *pack);

SP_API sp_status sp_fog_volume_get(const sp_pack *pack, uint32_t index, sp_fog_volume *volume);

/* Its colours are nits to add; otherwise they are albedos, for the scene to light. */
#define SP_EMITTER_ADDITIVE 1u

typedef struct sp_emitter {
    sp_box bounds;    /* of its particles at any time, in world space; empty while it is off */
    sp_vec3 position; /* in world space */
    uint32_t node;    /* that carries it, or SP_NONE */
    uint32_t texture; /* or SP_NONE, for a soft disc */
    uint32_t flags;   /* SP_EMITTER_* */
    uint32_t max_particles; /* alive at once */
    uint32_t reserved[11];
} sp_emitter;

SP_API uint32_t sp_emitter_count(const sp_pack *pack);

/* `state` may be NULL. */
SP_API sp_status sp_emitter_get(const sp_pack *pack, const sp_state *state, uint32_t index,
                                sp_emitter *emitter);

/* A square that faces the eye. Forty-eight bytes that can go into a vertex buffer as they are. */
typedef struct sp_particle {
    sp_vec3 position;
    float size;     /* its width */
    float color[4]; /* not multiplied by alpha */
    float angle;    /* about the line of sight */
    float age;      /* from 0 at birth to 1 */
    uint32_t reserved[2];
} sp_particle;

/* An emitter's particles at a moment, the oldest first. They follow from the time alone, so there
 * is no state, the same time gives the same particles, and an emitter has always been running. They
 * move with its node, and vanish while that is off. With SP_ERR_FULL, `count` is the number needed.
 */
SP_API sp_status sp_emitter_particles(const sp_pack *pack, const sp_state *state, uint32_t index,
                                      double seconds, sp_particle *particles, uint32_t capacity,
                                      uint32_t *count);

#ifdef __cplusplus
}
#endif

#endif
