/* The character controller. */
#ifndef SCENEPACK_CHARACTER_H
#define SCENEPACK_CHARACTER_H

#include "scenepack/collide.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The `instance` of a hit on one of the options' obstacles. Its `triangle` is the obstacle's index,
 * and it has no node, material or placement. */
#define SP_OBSTACLE 0xFFFFFFFDu

/* An upright capsule. The defaults are 0.35, 1.8, 0.3, 46 and 9.81. Any of them may change between
 * ticks: to crouch, lower `height`, and raise it again once sp_character_fits allows. */
typedef struct sp_character_options {
    uint32_t size;
    float radius;
    float height;                  /* from the feet to the crown; at least twice the radius */
    float step_height;             /* the tallest ledge that it walks up, and follows down */
    float max_slope;               /* the steepest ground that it stands on, in degrees */
    float gravity;                 /* metres a second squared, downward */
    const sp_query_options *query; /* what is solid; NULL for the defaults */
    /* Solid shapes of your own, such as other characters; may be NULL. Every sweep looks at each,
     * so list the near ones. One that is stood on must keep its index from tick to tick. */
    const sp_shape *obstacles;
    uint32_t obstacle_count;
    uint32_t skip_obstacle; /* the index of the character's own shape; by default SP_NONE */
    uint32_t reserved[6 - sizeof(void *) / sizeof(uint32_t)];
} sp_character_options;

SP_API sp_character_options sp_character_defaults(void);

/* Start from zero with a position. Set `position` to teleport and `vertical_speed` to jump. It
 * holds all that a tick depends on, so a copy of it rolls the character back. */
typedef struct sp_character {
    sp_vec3 position;     /* the feet: the capsule's lowest point */
    float vertical_speed; /* upward; 0 on the ground */
    bool grounded;
    /* Something has moved into it, and there is no room to give way. It is held where it was, and
     * can only walk out sideways. */
    bool crushed;
    uint8_t private_axis;
    uint8_t reserved_byte;
    sp_vec3 ground_normal;   /* the way the ground pushes; it leans on a step's nose */
    sp_hit ground;           /* what it stands on, if it is grounded */
    sp_vec3 ground_velocity; /* of that; in the air, of what it left, and it drifts with it */
    sp_vec3 private_vector;
    float private_heading;
    uint32_t reserved;
} sp_character;

#define SP_TOUCH_GROUND 1u
#define SP_TOUCH_WALL 2u
#define SP_TOUCH_CEILING 4u
#define SP_TOUCH_CRUSH 8u /* with one of the others: it is what crushes the character */

/* Something that held the character up, stopped it or pushed it. A step that it climbs is none. */
typedef struct sp_touch {
    sp_hit hit;
    sp_vec3 normal; /* the way that it pushes */
    uint32_t flags; /* SP_TOUCH_* */
    uint32_t reserved[4];
} sp_touch;

#define SP_MAX_TOUCHES 8

/* What happened in one tick. */
typedef struct sp_character_report {
    sp_vec3 moved;  /* from where it was to where it is, as sp_sensor_update takes it */
    float turned;   /* by its platform, in degrees counter-clockwise about +Y */
    uint32_t flags; /* those of all the touches */
    uint32_t touch_count;
    sp_placement_id culprit; /* after a failure in a world: the placement at fault, if any */
    uint32_t reserved[8];
    sp_touch touches[SP_MAX_TOUCHES]; /* in the order met; a node is there once for each flag */
} sp_character_report;

/* Advances `character` by `seconds` at the horizontal part of `velocity`, which is relative to what
 * it stands on. Move everything else first, once for each tick. The character rides along with its
 * ground and steps out of whatever has moved into it. It then slides along walls, climbs steps,
 * follows the ground down, and falls where there is none. After a failure it is unchanged. `report`
 * may be NULL. */
SP_API sp_status sp_character_tick(const sp_pack *pack, sp_character *character, sp_vec3 velocity,
                                   float seconds, const sp_character_options *options,
                                   sp_character_report *report);

/* The same, but its ground only lifts and lowers it: any motion sideways is yours to add. */
SP_API sp_status sp_character_move(const sp_pack *pack, sp_character *character, sp_vec3 velocity,
                                   float seconds, const sp_character_options *options);

/* Whether the options' capsule overlaps nothing with its feet at `position`: whether there is room
 * to stand up, or to spawn. */
SP_API sp_status sp_character_fits(const sp_pack *pack, sp_vec3 position,
                                   const sp_character_options *options, bool *fits);

/* That capsule, for a sensor or for another character's obstacles. */
SP_API sp_shape sp_character_shape(sp_vec3 position, const sp_character_options *options);

/* The same in a world. A tick that needs a placement which has no pack yet is SP_ERR_NOT_LOADED, so
 * the character waits where it is. Bad options are SP_ERR_OPTIONS, and a position, a velocity, a
 * time or an obstacle that is out of range is SP_ERR_SHAPE. */
SP_API sp_status sp_world_character_tick(const sp_world *world, sp_character *character,
                                         sp_vec3 velocity, float seconds,
                                         const sp_character_options *options,
                                         sp_character_report *report);
SP_API sp_status sp_world_character_fits(const sp_world *world, sp_vec3 position,
                                         const sp_character_options *options, bool *fits);

#ifdef __cplusplus
}
#endif

#endif
