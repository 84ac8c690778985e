/* ---- Fog and particles ----
 * Kinds 128 to 135. */

#define SP_DISK_FOG_NONE 0u
#define SP_DISK_FOG_LINEAR 1u
#define SP_DISK_FOG_EXPONENTIAL 2u
#define SP_DISK_FOG_HEIGHT 3u

#define SP_DISK_FOG_OWN_COLOR 1u /* otherwise it takes the sky's */

/* There is one such record, or none for clear air under a still sky. */
typedef struct sp_disk_atmosphere {
    uint32_t fog;   /* SP_DISK_FOG_NONE and so on */
    uint32_t flags; /* SP_DISK_FOG_OWN_COLOR */
    float color[3]; /* nits */
    float start, end;
    float density; /* per metre; for height fog, at `height` */
    float height;
    float falloff;      /* metres of climb that thin height fog by a factor of e */
    float sky_rotation; /* degrees a second, counter-clockwise about +Y */
    uint32_t reserved;
} sp_disk_atmosphere;
SP_DISK_SIZE(sp_disk_atmosphere, 48);

#define SP_DISK_EMITTER_ADDITIVE 1u
#define SP_DISK_MAX_PARTICLES (1u << 20) /* alive at once, for one emitter */

/* `position` and `velocity` are in the space of `node`, or the world's if that is none. */
typedef struct sp_disk_emitter {
    uint32_t node;
    uint32_t texture; /* or none, for a soft disc */
    uint32_t flags;   /* SP_DISK_EMITTER_* */
    uint32_t seed;
    float position[3];
    float radius;
    float velocity[3];
    float spread;
    float acceleration[3];
    float rate;
    float lifetime;
    uint32_t first_size, size_count;   /* in EMITTER_KEYS: a float each */
    uint32_t first_color, color_count; /* the same: four floats each */
    uint32_t reserved;
} sp_disk_emitter;
SP_DISK_SIZE(sp_disk_emitter, 88);

#define SP_EFFECTS_SECTIONS(X)                                                                     \
    X(ATMOSPHERE, 128, sp_disk_atmosphere, EFFECTS)                                                \
    X(EMITTERS, 129, sp_disk_emitter, EFFECTS)                                                     \
    X(EMITTER_KEYS, 130, float, EFFECTS)
