/* Orbit, fly, walk and follow cameras. Every mode steers the same pose, so a change of mode starts
 * where the last one left off. When the pose jumps (to the ground, or to another camera), the view
 * follows in a short, eased transition. */
#include "tools/sceneview/camera_rig.h"

#include "tools/sceneview/streaming.h"

#define TRANSITION_SECONDS 0.6f
#define TICK_SECONDS (1.0f / 60) /* the longest step of the walker */
#define EYE_HEIGHT 1.65f         /* metres */
#define STEP_HEIGHT 0.57f  /* metres: game levels' stairs are often twice as tall as real ones */
#define WALKING_SPEED 4.0f /* metres a second */
#define JUMPING_SPEED 4.5f /* metres a second: about a metre high */
#define SPRINT_FACTOR 3.0f
#define HEAD_LAG_SECONDS 0.07f
#define SETTLED 0.0005f     /* metres: a head that is this near its place has arrived */
#define DEFAULT_BOOM 4.0f   /* metres */
#define BOOM_CLEARANCE 0.9f /* the share of the way to a wall that the follower may go */
#define BOOM_SPEED 6.0f     /* metres a second, at which it backs off again */
#define MAX_PITCH 1.55f     /* radians; only an orbit goes over the top */
#define ZOOM_PER_NOTCH 1.18f

static const sp_vec3 upward = {0, 1, 0};

/* ---- Poses ---- */

static sp_vec3 rotate(sp_quaternion rotation, float x, float y, float z)
{
    return sp_quaternion_rotate(rotation, sp_v3(x, y, z));
}

static sp_vec3 forward_of(const sp_camera_pose *pose)
{
    return rotate(pose->rotation, 0, 0, -1);
}

static sp_vec3 pivot_of(const sp_camera_pose *pose)
{
    return sp_v3_add_scaled(pose->eye, forward_of(pose), pose->distance);
}

static sp_camera_pose pose_at(const sp_viewpoint *viewpoint)
{
    sp_view view = sp_viewpoint_view(viewpoint, 1, 1);
    return (sp_camera_pose){.eye = viewpoint->eye,
                            .rotation = sp_quaternion_look(view.forward, view.up),
                            .distance = sp_v3_distance(viewpoint->eye, viewpoint->target),
                            .fov = viewpoint->fov,
                            .height = viewpoint->height};
}

static sp_camera_pose current_pose(const sp_rig *rig)
{
    if (rig->progress >= 1)
        return rig->goal;
    float t = rig->progress * rig->progress * (3 - 2 * rig->progress); /* smoothstep */
    return (sp_camera_pose){.eye = sp_v3_lerp(rig->from.eye, rig->goal.eye, t),
                            .rotation =
                                sp_quaternion_slerp(rig->from.rotation, rig->goal.rotation, t),
                            .distance = rig->from.distance * (1 - t) + rig->goal.distance * t,
                            .fov = rig->from.fov * (1 - t) + rig->goal.fov * t};
}

static void start_transition(sp_rig *rig)
{
    rig->from = current_pose(rig);
    rig->progress = 0;
}

sp_viewpoint sp_rig_viewpoint(const sp_rig *rig)
{
    sp_camera_pose pose = current_pose(rig);
    /* A target too near the eye would lose its direction to rounding. */
    pose.distance = sp_max(pose.distance, sp_v3_length(pose.eye));
    return (sp_viewpoint){.eye = pose.eye,
                          .target = pivot_of(&pose),
                          .up = rotate(pose.rotation, 0, 1, 0),
                          .fov = pose.fov,
                          .height = pose.height};
}

void sp_rig_start(sp_rig *rig, const sp_viewpoint *viewpoint, sp_rig_mode mode)
{
    *rig = (sp_rig){.mode = mode,
                    .goal = pose_at(viewpoint),
                    .progress = 1,
                    .speed_factor = 1,
                    .boom = DEFAULT_BOOM};
}

static bool on_foot(sp_rig_mode mode)
{
    return mode == SP_RIG_WALK || mode == SP_RIG_FOLLOW;
}

void sp_rig_go_to(sp_rig *rig, const sp_viewpoint *viewpoint)
{
    start_transition(rig);
    rig->goal = pose_at(viewpoint);
    if (on_foot(rig->mode))
        rig->mode = SP_RIG_FLY;
}

/* ---- Changing mode ---- */

static sp_pack_set_hit ground_under(const sp_pack_set *set, sp_vec3 point)
{
    return sp_pack_set_raycast(set, (sp_ray){point, sp_v3_negate(upward), INFINITY, 0},
                               SP_TRAIT_COLLIDE, SP_QUERY_AS_DRAWN);
}

/* Under the eye; or else under what it looks at; or else wherever the first view would stand. */
static bool place_on_ground(sp_rig *rig, const sp_pack_set *set)
{
    sp_vec3 forward = forward_of(&rig->goal);
    sp_pack_set_hit ground = ground_under(set, rig->goal.eye);
    sp_pack_set_hit seen = sp_pack_set_raycast(set, (sp_ray){rig->goal.eye, forward, INFINITY, 0},
                                               SP_TRAIT_COLLIDE, SP_QUERY_AS_DRAWN);
    if (!ground.pack && seen.pack)
        ground = ground_under(set, sp_v3_add_scaled(seen.hit.position, forward, -EYE_HEIGHT / 2));
    if (!ground.pack)
        ground = ground_under(set, sp_viewpoint_suggest(set, 0, rig->goal.fov, 1).eye);
    if (!ground.pack)
        return false;
    rig->body = (sp_character){.position = ground.hit.position};
    rig->last_grounded = rig->body.position;
    rig->head = rig->body.position.y + EYE_HEIGHT;
    return true;
}

/* Takes out any roll, and brings the pitch within `max_pitch`. */
static sp_quaternion upright(const sp_camera_pose *pose, float max_pitch)
{
    sp_vec3 forward = forward_of(pose);
    sp_vec3 right = rotate(pose->rotation, 1, 0, 0);
    float yaw =
        fabsf(forward.y) < 0.99f ? atan2f(-forward.x, -forward.z) : atan2f(-right.z, right.x);
    float pitch = sp_clamp(asinf(sp_clamp(forward.y, -1, 1)), -max_pitch, max_pitch);
    return sp_quaternion_yaw_pitch(yaw, pitch);
}

bool sp_rig_set_mode(sp_rig *rig, const sp_pack_set *set, sp_rig_mode mode)
{
    bool landing = on_foot(mode) && !on_foot(rig->mode);
    if (landing && !place_on_ground(rig, set))
        return false;
    start_transition(rig);
    rig->mode = mode;
    rig->goal.height = 0;
    if (mode != SP_RIG_ORBIT)
        rig->goal.rotation = upright(&rig->goal, landing ? MAX_PITCH / 6 : MAX_PITCH);
    if (mode == SP_RIG_FOLLOW)
        rig->goal.distance = rig->boom;
    if (mode == SP_RIG_ORBIT) {
        sp_ray ahead = {rig->goal.eye, forward_of(&rig->goal), INFINITY, 0};
        sp_pack_set_hit seen = sp_pack_set_raycast(set, ahead, SP_TRAIT_DRAW, SP_QUERY_AS_DRAWN);
        if (seen.pack && seen.hit.distance > 0)
            rig->goal.distance = seen.hit.distance;
    }
    return true;
}

/* ---- The mouse ---- */

void sp_rig_turn(sp_rig *rig, float yaw, float pitch)
{
    sp_camera_pose *goal = &rig->goal;
    sp_vec3 pivot = pivot_of(goal);
    if (rig->mode != SP_RIG_ORBIT) {
        float now = asinf(sp_clamp(forward_of(goal).y, -1, 1));
        pitch = now - sp_clamp(now - pitch, -MAX_PITCH, MAX_PITCH);
    } else if (rotate(goal->rotation, 0, 1, 0).y < 0) {
        yaw = -yaw; /* upside down, so that the scene still follows the mouse */
    }
    /* Yaw is about the world's axis and pitch about the camera's own, so no roll creeps in. */
    sp_quaternion yawed = sp_quaternion_multiply(sp_quaternion_about(upward, -yaw), goal->rotation);
    goal->rotation = sp_quaternion_multiply(yawed, sp_quaternion_about(sp_v3(1, 0, 0), -pitch));
    if (rig->mode == SP_RIG_ORBIT)
        goal->eye = sp_v3_add_scaled(pivot, forward_of(goal), -goal->distance);
}

void sp_rig_pan(sp_rig *rig, float right, float down)
{
    sp_camera_pose *goal = &rig->goal;
    float span =
        goal->height > 0 ? goal->height : 2 * goal->distance * tanf(sp_radians(goal->fov) / 2);
    if (!on_foot(rig->mode))
        goal->eye = sp_v3_add_scaled(goal->eye, rotate(goal->rotation, -right, down, 0), span);
}

void sp_rig_zoom(sp_rig *rig, float notches)
{
    sp_camera_pose *goal = &rig->goal;
    float factor = powf(ZOOM_PER_NOTCH, -notches);
    if (goal->height > 0) {
        goal->height *= factor;
    } else if (rig->mode == SP_RIG_ORBIT) {
        float distance = sp_clamp(goal->distance * factor, 1e-4f, 1e9f);
        goal->eye = sp_v3_add_scaled(goal->eye, forward_of(goal), goal->distance - distance);
        goal->distance = distance;
    } else if (rig->mode == SP_RIG_FOLLOW) {
        rig->boom = sp_clamp(rig->boom * factor, 1, 100);
    } else {
        rig->speed_factor = sp_clamp(rig->speed_factor / factor, 0.01f, 100);
    }
}

void sp_rig_shift(sp_rig *rig, sp_vec3 shift)
{
    rig->goal.eye = sp_v3_add(rig->goal.eye, shift);
    rig->from.eye = sp_v3_add(rig->from.eye, shift);
    rig->body.position = sp_v3_add(rig->body.position, shift);
    rig->last_grounded = sp_v3_add(rig->last_grounded, shift);
    rig->head += shift.y;
}

/* ---- The keys ---- */

/* The higher above the ground, the faster, so that one pace suits a corridor and a mountain. */
static void fly(sp_rig *rig, const sp_pack_set *set, sp_move_input input, float seconds)
{
    float size = sp_v3_length(sp_box_extent(set->bounds));
    sp_pack_set_hit ground = ground_under(set, rig->goal.eye);
    /* The ground of a tiled world may be there, but not loaded. */
    float otherwise =
        sp_pack_set_is_tiled(set) ? fabsf(rig->goal.eye.y - set->bounds.low.y) : FLT_MAX;
    float altitude = sp_min(ground.pack ? ground.hit.distance : otherwise, size / 2);
    float speed = (sp_min(WALKING_SPEED, size / 4) + altitude) * rig->speed_factor;
    sp_vec3 direction = sp_v3_add_scaled(rotate(rig->goal.rotation, input.move.x, 0, -input.move.z),
                                         upward, input.move.y);
    rig->goal.eye = sp_v3_add_scaled(rig->goal.eye, sp_v3_normalize(direction),
                                     speed * (input.fast ? SPRINT_FACTOR : 1) * seconds);
}

static void move_body(sp_rig *rig, const sp_pack_set *set, sp_vec3 velocity, float seconds)
{
    sp_character *body = &rig->body;
    sp_character_options options = sp_character_defaults();
    options.step_height = STEP_HEIGHT;
    int ticks = (int)ceilf(seconds / TICK_SECONDS);
    for (int i = 0; i < ticks; i++)
        sp_world_character_tick(set->world, body, velocity, seconds / (float)ticks, &options, NULL);

    if (body->grounded) {
        rig->last_grounded = body->position;
    } else if (body->position.y < set->bounds.low.y - 10 * EYE_HEIGHT) {
        start_transition(rig);
        /* A step back from the brink, or it would fall again. */
        sp_vec3 away = sp_v3_sub(body->position, rig->last_grounded);
        away = sp_v3_normalize(sp_v3(away.x, 0, away.z));
        *body =
            (sp_character){.position = sp_v3_add_scaled(rig->last_grounded, away, -options.radius)};
    }
}

static bool walk(sp_rig *rig, const sp_pack_set *set, sp_move_input input, float seconds)
{
    sp_vec3 right = rotate(rig->goal.rotation, 1, 0, 0);
    sp_vec3 direction = sp_v3_add_scaled(sp_v3_scale(right, input.move.x),
                                         sp_v3_cross(upward, right), input.move.z);
    if (input.move.y > 0 && rig->body.grounded)
        rig->body.vertical_speed = JUMPING_SPEED;
    move_body(rig, set,
              sp_v3_scale(sp_v3_normalize(direction),
                          WALKING_SPEED * (input.fast ? SPRINT_FACTOR / 1.5f : 1)),
              seconds);

    float head = rig->body.position.y + EYE_HEIGHT;
    float lag = sp_clamp(rig->head - head, -EYE_HEIGHT / 4, EYE_HEIGHT / 16);
    lag *= expf(-seconds / HEAD_LAG_SECONDS);
    rig->head = head + lag;
    sp_camera_pose *goal = &rig->goal;
    goal->eye = sp_v3(rig->body.position.x, rig->head, rig->body.position.z);
    bool moving = !rig->body.grounded || fabsf(lag) > SETTLED;
    if (rig->mode != SP_RIG_FOLLOW)
        return moving;

    /* A wall pushes the follower in at once, and it backs off slowly. */
    sp_ray behind = {goal->eye, sp_v3_negate(forward_of(goal)), rig->boom / BOOM_CLEARANCE, 0};
    sp_pack_set_hit wall = sp_pack_set_raycast(set, behind, SP_TRAIT_COLLIDE, SP_QUERY_BRIEF);
    float room = wall.pack ? wall.hit.distance * BOOM_CLEARANCE : rig->boom;
    goal->distance = sp_min(room, goal->distance + BOOM_SPEED * seconds);
    goal->eye = sp_v3_add_scaled(goal->eye, behind.direction, goal->distance);
    return moving || goal->distance < room;
}

bool sp_rig_advance(sp_rig *rig, const sp_pack_set *set, sp_move_input input, float seconds)
{
    bool steered = !sp_v3_equal(input.move, sp_v3_splat(0));
    bool moving = steered || rig->progress < 1;
    rig->progress = sp_min(rig->progress + seconds / TRANSITION_SECONDS, 1);
    if (on_foot(rig->mode))
        return walk(rig, set, input, seconds) || moving;
    if (steered)
        fly(rig, set, input, seconds);
    return moving;
}
