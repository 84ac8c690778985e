/* The character controller. */
#ifndef SCENEPACK_CHARACTER_H
#define SCENEPACK_CHARACTER_H

#include "scenepack/collide.h"

#ifdef __cplusplus
extern "C" {
#endif

/* An upright capsule. The defaults are 0.35, 1.8, 0.3, 46 and 9.81. */
typedef struct sp_character_options {
    uint32_t size;
    float radius;
    float height;                  /* from the feet to the crown; at least twice the radius */
    float step_height;             /* the tallest ledge that it walks up, and follows down */
    float max_slope;               /* the steepest ground that it stands on, in degrees */
    float gravity;                 /* metres a second squared, downward */
    const sp_query_options *query; /* what is solid; NULL for the defaults */
    uint32_t reserved[8];
} sp_character_options;

SP_API sp_character_options sp_character_defaults(void);

/* Start from zero with a position. Set `position` to teleport and `vertical_speed` to jump. */
typedef struct sp_character {
    sp_vec3 position;     /* the feet: the capsule's lowest point */
    float vertical_speed; /* upward; 0 on the ground */
    bool grounded;
    uint8_t reserved_bytes[3];
    sp_vec3 ground_normal; /* the way the ground pushes; it leans on a step's nose */
    sp_hit ground;         /* what it stands on, if it is grounded */
    uint32_t reserved[8];
} sp_character;

/* Advances `character` by `seconds` at the horizontal part of `velocity`, with no inertia sideways.
 * It slides along walls, climbs steps, follows the ground down, and falls where there is none. It
 * first steps out of anything that has moved into it. */
SP_API sp_status sp_character_move(const sp_pack *pack, sp_character *character, sp_vec3 velocity,
                                   float seconds, const sp_character_options *options);

#ifdef __cplusplus
}
#endif

#endif
