/* The cameras. Every mode steers the same stance, so a change of mode starts from where the last
 * one left off. When the stance has to leap (to the ground, or to another camera), what is shown
 * glides after it. */
#include "tools/sceneview/camera_rig.h"

#include "runtime/core/base/vec.h"

#include <cglm/struct.h>

#define GLIDE_SECONDS 0.6f
#define TICK_SECONDS (1.0f / 60) /* the longest step of the walker */
#define EYE_HEIGHT 1.65f         /* metres */
#define STEP_HEIGHT 0.57f  /* metres: game levels' stairs are often twice as tall as real ones */
#define WALKING_SPEED 4.0f /* metres a second */
#define JUMPING_SPEED 4.5f /* metres a second: about a metre high */
#define HASTE 3.0f
#define HEAD_LAG_SECONDS 0.07f
#define SETTLED 0.0005f     /* metres: a head that is this near its place has arrived */
#define FIRST_BOOM 4.0f     /* metres */
#define BOOM_CLEARANCE 0.9f /* the share of the way to a wall that the follower may go */
#define BOOM_SPEED 6.0f     /* metres a second, at which it backs off again */
#define STEEPEST_LOOK 1.55f /* radians; only an orbit goes over the top */
#define ZOOM_A_NOTCH 1.18f

static const sp_vec3 upward = {0, 1, 0};

/* ---- Stances ---- */

static sp_vec3 turned(versors turn, float x, float y, float z)
{
    vec3s v = glms_quat_rotatev(turn, (vec3s){{x, y, z}});
    return sp_v3(v.x, v.y, v.z);
}

static sp_vec3 forward_of(const sp_stance *stance)
{
    return turned(stance->turn, 0, 0, -1);
}

static sp_vec3 pivot_of(const sp_stance *stance)
{
    return sp_v3_add_scaled(stance->eye, forward_of(stance), stance->reach);
}

static sp_stance stance_at(const sp_viewpoint *viewpoint)
{
    sp_view view = sp_viewpoint_view(viewpoint, 1, 1);
    mat3s axes;
    sp_v3_store(axes.raw[0], sp_v3_cross(view.forward, view.up));
    sp_v3_store(axes.raw[1], view.up);
    sp_v3_store(axes.raw[2], sp_v3_negate(view.forward));
    return (sp_stance){.eye = viewpoint->eye,
                       .turn = glms_mat3_quat(axes),
                       .reach = sp_v3_distance(viewpoint->eye, viewpoint->target),
                       .fov = viewpoint->fov,
                       .height = viewpoint->height};
}

static sp_stance shown(const sp_rig *rig)
{
    if (rig->progress >= 1)
        return rig->goal;
    float t = glm_smooth(rig->progress);
    return (sp_stance){.eye = sp_v3_lerp(rig->from.eye, rig->goal.eye, t),
                       .turn = glms_quat_nlerp(rig->from.turn, rig->goal.turn, t),
                       .reach = glm_lerp(rig->from.reach, rig->goal.reach, t),
                       .fov = glm_lerp(rig->from.fov, rig->goal.fov, t)};
}

static void start_glide(sp_rig *rig)
{
    rig->from = shown(rig);
    rig->progress = 0;
}

sp_viewpoint sp_rig_viewpoint(const sp_rig *rig)
{
    sp_stance stance = shown(rig);
    /* A target too near the eye would lose its direction to rounding. */
    stance.reach = sp_max(stance.reach, sp_v3_length(stance.eye));
    return (sp_viewpoint){.eye = stance.eye,
                          .target = pivot_of(&stance),
                          .up = turned(stance.turn, 0, 1, 0),
                          .fov = stance.fov,
                          .height = stance.height};
}

void sp_rig_start(sp_rig *rig, const sp_viewpoint *viewpoint, sp_rig_mode mode)
{
    *rig = (sp_rig){
        .mode = mode, .goal = stance_at(viewpoint), .progress = 1, .pace = 1, .boom = FIRST_BOOM};
}

static bool on_foot(sp_rig_mode mode)
{
    return mode == SP_RIG_WALK || mode == SP_RIG_FOLLOW;
}

void sp_rig_go_to(sp_rig *rig, const sp_viewpoint *viewpoint)
{
    start_glide(rig);
    rig->goal = stance_at(viewpoint);
    if (on_foot(rig->mode))
        rig->mode = SP_RIG_FLY;
}

/* ---- Changing mode ---- */

static sp_world_hit ground_under(const sp_world *world, sp_vec3 point)
{
    return sp_world_cast(world, (sp_ray){point, sp_v3_negate(upward), INFINITY, 0},
                         SP_TRAIT_COLLIDE, SP_QUERY_AS_DRAWN);
}

/* Under the eye; or else under what it looks at; or else wherever the first view would stand. */
static bool put_down(sp_rig *rig, const sp_world *world)
{
    sp_vec3 forward = forward_of(&rig->goal);
    sp_world_hit ground = ground_under(world, rig->goal.eye);
    sp_world_hit seen = sp_world_cast(world, (sp_ray){rig->goal.eye, forward, INFINITY, 0},
                                      SP_TRAIT_COLLIDE, SP_QUERY_AS_DRAWN);
    if (!ground.pack && seen.pack)
        ground = ground_under(world, sp_v3_add_scaled(seen.hit.position, forward, -EYE_HEIGHT / 2));
    if (!ground.pack)
        ground = ground_under(world, sp_viewpoint_first(world, rig->goal.fov, 1).eye);
    if (!ground.pack)
        return false;
    rig->body = (sp_character){.position = ground.hit.position};
    rig->footing = rig->body.position;
    rig->head = rig->body.position.y + EYE_HEIGHT;
    return true;
}

/* Takes out any roll, and brings the pitch within `steepest`. */
static versors upright(const sp_stance *stance, float steepest)
{
    sp_vec3 forward = forward_of(stance);
    sp_vec3 right = turned(stance->turn, 1, 0, 0);
    float yaw =
        fabsf(forward.y) < 0.99f ? atan2f(-forward.x, -forward.z) : atan2f(-right.z, right.x);
    float pitch = sp_clamp(asinf(sp_clamp(forward.y, -1, 1)), -steepest, steepest);
    return glms_quat_mul(glms_quat(yaw, 0, 1, 0), glms_quat(pitch, 1, 0, 0));
}

bool sp_rig_set_mode(sp_rig *rig, const sp_world *world, sp_rig_mode mode)
{
    bool landing = on_foot(mode) && !on_foot(rig->mode);
    if (landing && !put_down(rig, world))
        return false;
    start_glide(rig);
    rig->mode = mode;
    rig->goal.height = 0;
    if (mode != SP_RIG_ORBIT)
        rig->goal.turn = upright(&rig->goal, landing ? STEEPEST_LOOK / 6 : STEEPEST_LOOK);
    if (mode == SP_RIG_FOLLOW)
        rig->goal.reach = rig->boom;
    if (mode == SP_RIG_ORBIT) {
        sp_ray ahead = {rig->goal.eye, forward_of(&rig->goal), INFINITY, 0};
        sp_world_hit seen = sp_world_cast(world, ahead, SP_TRAIT_DRAW, SP_QUERY_AS_DRAWN);
        if (seen.pack && seen.hit.distance > 0)
            rig->goal.reach = seen.hit.distance;
    }
    return true;
}

/* ---- The mouse ---- */

void sp_rig_turn(sp_rig *rig, float yaw, float pitch)
{
    sp_stance *goal = &rig->goal;
    sp_vec3 pivot = pivot_of(goal);
    if (rig->mode != SP_RIG_ORBIT) {
        float now = asinf(sp_clamp(forward_of(goal).y, -1, 1));
        pitch = now - sp_clamp(now - pitch, -STEEPEST_LOOK, STEEPEST_LOOK);
    } else if (turned(goal->turn, 0, 1, 0).y < 0) {
        yaw = -yaw; /* upside down, so that the scene still follows the mouse */
    }
    /* Yaw is about the world's axis and pitch about the camera's own, so no roll creeps in. */
    goal->turn = glms_quat_normalize(glms_quat_mul(
        glms_quat_mul(glms_quat(-yaw, 0, 1, 0), goal->turn), glms_quat(-pitch, 1, 0, 0)));
    if (rig->mode == SP_RIG_ORBIT)
        goal->eye = sp_v3_add_scaled(pivot, forward_of(goal), -goal->reach);
}

void sp_rig_pan(sp_rig *rig, float right, float down)
{
    sp_stance *goal = &rig->goal;
    float span =
        goal->height > 0 ? goal->height : 2 * goal->reach * tanf(sp_radians(goal->fov) / 2);
    if (!on_foot(rig->mode))
        goal->eye = sp_v3_add_scaled(goal->eye, turned(goal->turn, -right, down, 0), span);
}

void sp_rig_zoom(sp_rig *rig, float notches)
{
    sp_stance *goal = &rig->goal;
    float factor = powf(ZOOM_A_NOTCH, -notches);
    if (goal->height > 0) {
        goal->height *= factor;
    } else if (rig->mode == SP_RIG_ORBIT) {
        float reach = sp_clamp(goal->reach * factor, 1e-4f, 1e9f);
        goal->eye = sp_v3_add_scaled(goal->eye, forward_of(goal), goal->reach - reach);
        goal->reach = reach;
    } else if (rig->mode == SP_RIG_FOLLOW) {
        rig->boom = sp_clamp(rig->boom * factor, 1, 100);
    } else {
        rig->pace = sp_clamp(rig->pace / factor, 0.01f, 100);
    }
}

/* ---- The keys ---- */

/* The higher above the ground, the faster, so that one pace suits a corridor and a mountain. */
static void fly(sp_rig *rig, const sp_world *world, sp_steering steering, float seconds)
{
    float size = sp_v3_length(sp_box_extent(world->bounds));
    sp_world_hit ground = ground_under(world, rig->goal.eye);
    float altitude = sp_min(ground.pack ? ground.hit.distance : FLT_MAX, size / 2);
    float speed = (sp_min(WALKING_SPEED, size / 4) + altitude) * rig->pace;
    sp_vec3 way = sp_v3_add_scaled(turned(rig->goal.turn, steering.move.x, 0, -steering.move.z),
                                   upward, steering.move.y);
    rig->goal.eye = sp_v3_add_scaled(rig->goal.eye, sp_v3_normalize(way),
                                     speed * (steering.fast ? HASTE : 1) * seconds);
}

/* The body collides with the pack that it is over. */
static void move_body(sp_rig *rig, const sp_world *world, sp_vec3 velocity, float seconds)
{
    sp_character *body = &rig->body;
    sp_world_hit ground = ground_under(world, sp_v3_add_scaled(body->position, upward, 1));
    const sp_world_pack *pack = ground.pack ? ground.pack : world->packs;
    sp_query_options solid = sp_query_defaults();
    solid.state = pack->state;
    sp_character_options options = sp_character_defaults();
    options.step_height = STEP_HEIGHT;
    options.query = &solid;

    int ticks = (int)ceilf(seconds / TICK_SECONDS);
    body->position = sp_v3_sub(body->position, pack->offset);
    for (int i = 0; i < ticks; i++)
        sp_character_move(pack->pack, body, velocity, seconds / (float)ticks, &options);
    body->position = sp_v3_add(body->position, pack->offset);

    if (body->grounded) {
        rig->footing = body->position;
    } else if (body->position.y < world->bounds.low.y - 10 * EYE_HEIGHT) {
        start_glide(rig);
        /* A step back from the brink, or it would fall again. */
        sp_vec3 away = sp_v3_sub(body->position, rig->footing);
        away = sp_v3_normalize(sp_v3(away.x, 0, away.z));
        *body = (sp_character){.position = sp_v3_add_scaled(rig->footing, away, -options.radius)};
    }
}

static bool walk(sp_rig *rig, const sp_world *world, sp_steering steering, float seconds)
{
    sp_vec3 right = turned(rig->goal.turn, 1, 0, 0);
    sp_vec3 way = sp_v3_add_scaled(sp_v3_scale(right, steering.move.x), sp_v3_cross(upward, right),
                                   steering.move.z);
    if (steering.move.y > 0 && rig->body.grounded)
        rig->body.vertical_speed = JUMPING_SPEED;
    move_body(rig, world,
              sp_v3_scale(sp_v3_normalize(way), WALKING_SPEED * (steering.fast ? HASTE / 1.5f : 1)),
              seconds);

    float head = rig->body.position.y + EYE_HEIGHT;
    float lag = sp_clamp(rig->head - head, -EYE_HEIGHT / 4, EYE_HEIGHT / 16);
    lag *= expf(-seconds / HEAD_LAG_SECONDS);
    rig->head = head + lag;
    sp_stance *goal = &rig->goal;
    goal->eye = sp_v3(rig->body.position.x, rig->head, rig->body.position.z);
    bool moving = !rig->body.grounded || fabsf(lag) > SETTLED;
    if (rig->mode != SP_RIG_FOLLOW)
        return moving;

    /* A wall pushes the follower in at once, and it backs off slowly. */
    sp_ray behind = {goal->eye, sp_v3_negate(forward_of(goal)), rig->boom / BOOM_CLEARANCE, 0};
    sp_world_hit wall = sp_world_cast(world, behind, SP_TRAIT_COLLIDE, SP_QUERY_BRIEF);
    float room = wall.pack ? wall.hit.distance * BOOM_CLEARANCE : rig->boom;
    goal->reach = sp_min(room, goal->reach + BOOM_SPEED * seconds);
    goal->eye = sp_v3_add_scaled(goal->eye, behind.direction, goal->reach);
    return moving || goal->reach < room;
}

bool sp_rig_advance(sp_rig *rig, const sp_world *world, sp_steering steering, float seconds)
{
    bool steered = !sp_v3_equal(steering.move, sp_v3_splat(0));
    bool moving = steered || rig->progress < 1;
    rig->progress = sp_min(rig->progress + seconds / GLIDE_SECONDS, 1);
    if (on_foot(rig->mode))
        return walk(rig, world, steering, seconds) || moving;
    if (steered)
        fly(rig, world, steering, seconds);
    return moving;
}
