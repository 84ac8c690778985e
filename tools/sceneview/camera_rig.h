/* A camera that orbits, flies, walks or follows, and never jumps. */
#ifndef SP_SCENEVIEW_CAMERA_RIG_H
#define SP_SCENEVIEW_CAMERA_RIG_H

#include "tools/sceneview/quaternion.h"
#include "tools/sceneview/viewpoint.h"

#define SP_RIG_NAMES "orbit|fly|walk|follow"

typedef enum sp_rig_mode {
    SP_RIG_ORBIT,
    SP_RIG_FLY,
    SP_RIG_WALK,
    SP_RIG_FOLLOW /* the walker, from behind */
} sp_rig_mode;

typedef struct sp_camera_pose {
    sp_vec3 eye;
    sp_quaternion rotation; /* from looking along -Z with +Y up */
    float distance;         /* from the eye to the point that it orbits */
    float fov, height;
} sp_camera_pose;

typedef struct sp_rig {
    sp_rig_mode mode;
    sp_camera_pose goal; /* what the controls move */
    sp_camera_pose from; /* what was shown when the goal last jumped */
    float progress;      /* of the transition from one to the other; 1 once it is over */
    float speed_factor;  /* multiplies the speed of flight */
    sp_character body;
    sp_vec3 last_grounded; /* where the body last stood, to which it returns if it falls off */
    float head;            /* the height of the eye, which lags the body on stairs */
    float boom;            /* how far behind the body the follower wants to be */
} sp_rig;

/* What the keys ask for, in the camera's terms: x right, y up and z ahead, each from -1 to 1. */
typedef struct sp_move_input {
    sp_vec3 move;
    bool fast;
} sp_move_input;

void sp_rig_start(sp_rig *rig, const sp_viewpoint *viewpoint, sp_rig_mode mode);

/* Glides to a viewpoint. A walker takes flight. */
void sp_rig_go_to(sp_rig *rig, const sp_viewpoint *viewpoint);

/* False, changing nothing, if there is no ground to walk on. */
bool sp_rig_set_mode(sp_rig *rig, const sp_pack_set *set, sp_rig_mode mode);

/* The mouse. Turns are in radians, to the right and down; pans in heights of the picture. */
void sp_rig_turn(sp_rig *rig, float yaw, float pitch);
void sp_rig_pan(sp_rig *rig, float right, float down);
void sp_rig_zoom(sp_rig *rig, float notches);

/* Adds to all its positions, for when the origin has moved. */
void sp_rig_shift(sp_rig *rig, sp_vec3 shift);

/* Returns whether the camera is still on the move. */
bool sp_rig_advance(sp_rig *rig, const sp_pack_set *set, sp_move_input input, float seconds);

/* What is to be shown now. */
sp_viewpoint sp_rig_viewpoint(const sp_rig *rig);

#endif
