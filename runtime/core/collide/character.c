/* A kinematic character controller, by collide and slide: an upright capsule that is moved only by
 * sweeps, so it cannot leave a level.
 *
 * On the ground, a stride slides sideways and then settles down again. If a wall held it back, the
 * stride is tried again from higher up, and kept if that gets further and lands on a tread within
 * step height. In the air, it slides sideways and then falls. Sliding only ever removes part of the
 * wanted move, so the character never gains speed; and settling goes straight down, so it does not
 * creep on a slope. */
#include "runtime/core/collide/character.h"

#define MAX_SLIDES 8     /* surfaces met in one stride; a corner needs three or four */
#define MAX_STEP_TRIES 4 /* heights from which a blocked stride is tried again */
#define MAX_PUSHES 8     /* tries at getting out of an overlap */

/* A move may lean this far into a wall, as a sine, and still count as running along it. */
#define ALONG_WALL 1e-5f

/* The tangent of the steepest flight of stairs, 65 degrees. Ladder-like stairs and those of Quake's
 * levels are within it; a battered wall with ledges is not. */
#define MAX_STAIR_GRADIENT 2.15f

/* A cosine: edges within about ten degrees of each other belong to one flight. */
#define PARALLEL_EDGES 0.985f

/* Under a sloping ceiling, a stride over stairs is made in at most so many parts. */
#define MAX_STRIDE_PARTS 16

/* A step must gain this share of the stride over a plain slide, or rounding would decide. */
#define MIN_STEP_GAIN 1e-3f

/* ---- Straight moves ---- */

/* Moves the feet as far as they can go, first out of any overlap. True if something stopped them.
 */
static bool advance(sp_controller *self, sp_vec3 *feet, sp_vec3 move, sp_contact *contact)
{
    for (int push = 0; push < MAX_PUSHES; push++) {
        sp_controller_sweep(self, *feet, move, contact);
        if (contact->depth == 0)
            break;
        /* Straight up out of the ground; and further each time, to work out of a narrow corner. */
        sp_vec3 out = sp_controller_is_walkable(self, contact->normal)
                          ? sp_v3(0, 1 / contact->normal.y, 0)
                          : contact->normal;
        float extra = push < 2 ? 0 : sp_min(contact->depth, self->tolerance) * (float)push / 2;
        *feet = sp_v3_add_scaled(*feet, out, contact->depth + extra);
    }
    *feet = sp_v3_add_scaled(*feet, move, contact->fraction);
    self->ceiling_count += contact->normal.y < -ALONG_WALL;
    return contact->hit.triangle != SP_NONE;
}

/* ---- Sideways ---- */

/* The part of `move` that runs along a surface. */
static sp_vec3 along_surface(sp_vec3 move, sp_vec3 normal)
{
    return sp_v3_add_scaled(move, normal, -sp_v3_dot(move, normal));
}

static bool clears_walls(sp_vec3 move, const sp_vec3 *walls, int count)
{
    float least = -ALONG_WALL * sp_v3_length(move);
    for (int i = 0; i < count; i++)
        if (sp_v3_dot(move, walls[i]) < least)
            return false;
    return true;
}

/* What is left of a sideways move among walls, raised or lowered to follow the ground's plane. */
static sp_vec3 steer(sp_vec3 wanted, sp_vec3 ground, const sp_vec3 *walls, int count)
{
    /* Each wall as seen from above, where it meets the plane: no wall can lift the character. */
    sp_vec3 outlines[MAX_SLIDES];
    for (int i = 0; i < count; i++)
        outlines[i] = sp_v3_normalize(
            sp_sideways(sp_v3_add_scaled(walls[i], ground, -walls[i].y / ground.y)));
    sp_vec3 move = wanted;
    for (int i = count - 1; !clears_walls(move, outlines, count); i--) {
        if (i < 0)
            return sp_v3_splat(0);
        if (sp_v3_dot(wanted, outlines[i]) < 0)
            move = along_surface(wanted, outlines[i]);
    }
    move.y = -sp_v3_dot(move, ground) / ground.y;
    return move;
}

/* Slides the feet by `wanted`, up walkable slopes and along anything steeper. Returns the height
 * at which the lowest wall was touched, or INFINITY if there was none. */
static float slide(sp_controller *self, sp_vec3 *feet, sp_vec3 wanted, sp_vec3 ground)
{
    sp_vec3 walls[MAX_SLIDES];
    int wall_count = 0;
    float lowest = INFINITY;
    for (int i = 0; i < MAX_SLIDES; i++) {
        sp_vec3 move = steer(wanted, ground, walls, wall_count);
        sp_contact contact;
        /* The first is made even if it is nothing, to step out of any overlap. */
        if ((i > 0 && move.x == 0 && move.z == 0) || !advance(self, feet, move, &contact))
            break;
        wanted = sp_v3_scale(wanted, 1 - contact.fraction);
        if (sp_controller_is_walkable(self, contact.normal)) {
            ground = contact.normal;
        } else {
            walls[wall_count++] = contact.normal;
            sp_controller_touch(self, &contact.hit, contact.normal, 0);
            lowest = sp_min(lowest, contact.hit.position.y);
        }
    }
    return lowest;
}

void sp_controller_squirm(sp_controller *self, sp_vec3 *feet, sp_vec3 wanted, sp_vec3 pressure)
{
    /* From under a press, or off a lift, any way will do. */
    sp_vec3 walls[MAX_SLIDES] = {fabsf(pressure.y) < self->min_normal_y ? pressure
                                                                        : sp_v3_splat(0)};
    for (int count = 1; count < MAX_SLIDES; count++) {
        sp_vec3 move = steer(wanted, sp_v3(0, 1, 0), walls, count);
        sp_contact contact;
        bool stopped = sp_controller_sweep(self, *feet, move, &contact);
        *feet = sp_v3_add_scaled(*feet, move, contact.fraction);
        if (!stopped)
            break;
        wanted = sp_v3_scale(wanted, 1 - contact.fraction);
        walls[count] = contact.normal;
    }
}

/* ---- Up and down ---- */

static float stair_gradient(const sp_controller *self)
{
    return sp_max(self->max_gradient, MAX_STAIR_GRADIENT);
}

/* Whether there is room above a tread for the next step of a flight: nothing rises more steeply
 * from it, in the direction `inward`, than stairs do. */
static bool has_stair_room(sp_controller *self, sp_vec3 tread, sp_vec3 inward)
{
    const sp_character_options *options = &self->options;
    float height = sp_max(options->step_height, options->radius);
    sp_ray slope = {.origin = {tread.x, tread.y + self->tolerance, tread.z},
                    .direction = {inward.x, stair_gradient(self), inward.z},
                    .max_distance = sp_min(height / stair_gradient(self), options->radius)};
    sp_hit hit;
    return !sp_controller_raycast(self, &slope, &hit);
}

/* Whether a steep contact is the nose of a step: just beyond it, no higher than `highest`, lies
 * walkable ground. Looking at several distances copes with narrow treads and with bevels. */
static bool is_step_nose(sp_controller *self, sp_vec3 feet, const sp_contact *contact,
                         float highest)
{
    sp_vec3 nose = contact->hit.position;
    if (!(contact->normal.y > 0) || nose.y > highest)
        return false;
    static const float radii_beyond[] = {0.01f, 0.1f, 0.3f, 0.6f};
    sp_vec3 inward = sp_v3_negate(sp_v3_normalize(sp_sideways(contact->normal)));
    const float radius = self->options.radius;
    for (size_t i = 0; i < sizeof radii_beyond / sizeof *radii_beyond; i++) {
        sp_vec3 above =
            sp_v3_add_scaled(sp_v3(nose.x, highest, nose.z), inward, radii_beyond[i] * radius);
        float depth =
            highest - nose.y + self->tolerance + self->max_gradient * radii_beyond[i] * radius;
        sp_ray down = {.origin = above, .direction = {0, -1, 0}, .max_distance = depth};
        sp_hit tread;
        if (!sp_controller_raycast(self, &down, &tread) ||
            fabsf(tread.normal.y) < self->min_normal_y ||
            (i > 0 && tread.position.y < nose.y - self->tolerance))
            continue;
        /* A face hidden inside a wall is no tread. */
        sp_ray across = sp_ray_between(sp_v3(feet.x, highest, feet.z), above);
        sp_hit wall;
        bool hidden = sp_controller_raycast(self, &across, &wall);
        /* Where a far look found the tread, it may be near the next riser already. */
        float back = sp_max(radii_beyond[i] - radii_beyond[1], 0) * radius;
        return !hidden &&
               has_stair_room(self, sp_v3_add_scaled(tread.position, inward, -back), inward);
    }
    return false;
}

/* What is left of a move between the last two surfaces that it met. */
static sp_vec3 deflect(sp_vec3 wanted, sp_vec3 surface, sp_vec3 earlier)
{
    sp_vec3 move = along_surface(wanted, surface);
    if (clears_walls(move, &earlier, 1))
        return move;
    sp_vec3 crease = sp_v3_normalize(sp_v3_cross(surface, earlier));
    return sp_v3_scale(crease, sp_v3_dot(wanted, crease));
}

void sp_controller_glide(sp_controller *self, sp_vec3 *feet, sp_vec3 wanted)
{
    sp_vec3 move = wanted;
    sp_vec3 earlier = sp_v3_splat(0);
    sp_contact contact;
    for (int i = 0; i < MAX_SLIDES && sp_v3_dot(move, move) > 0; i++) {
        if (!advance(self, feet, move, &contact))
            break;
        sp_controller_touch(self, &contact.hit, contact.normal, 0);
        wanted = sp_v3_scale(wanted, 1 - contact.fraction);
        move = deflect(wanted, contact.normal, earlier);
        earlier = contact.normal;
    }
}

static void stand_on(sp_character *character, const sp_contact *contact, sp_vec3 normal)
{
    character->grounded = true;
    character->vertical_speed = 0;
    character->ground = contact->hit;
    character->ground_normal = normal;
}

/* Lowers the character, slipping off whatever is steep, until it stands or has gone `distance`. A
 * step's nose holds it if the tread is no higher than `highest`. So does a crevice. */
static void drop(sp_controller *self, sp_character *character, float distance, float highest)
{
    const float start = character->position.y;
    sp_vec3 wanted = sp_v3(0, -distance, 0);
    sp_vec3 move = wanted;
    sp_vec3 earlier = sp_v3_splat(0);
    sp_contact contact;
    character->grounded = false;
    for (int i = 0; i < MAX_SLIDES; i++) {
        if (!advance(self, &character->position, move, &contact))
            break;
        if (sp_controller_is_walkable(self, contact.normal) ||
            is_step_nose(self, character->position, &contact, highest)) {
            stand_on(character, &contact, contact.normal);
            return;
        }
        wanted = sp_v3_scale(wanted, 1 - contact.fraction);
        move = deflect(wanted, contact.normal, earlier);
        earlier = contact.normal;
        /* Steep faces may leave only a way down that is gentle, or none. */
        bool gentle = -move.y <= self->max_gradient * sp_v3_length(sp_sideways(move));
        if ((i > 0 && gentle) ||
            (i == MAX_SLIDES - 1 && character->position.y > start - self->tolerance)) {
            stand_on(character, &contact, sp_v3(0, 1, 0));
            return;
        }
    }
}

/* Raises the character, slipping past whatever is steep. A ceiling ends the jump. */
static void rise(sp_controller *self, sp_character *character, float distance)
{
    sp_vec3 wanted = sp_v3(0, distance, 0);
    sp_vec3 move = wanted;
    sp_vec3 earlier = sp_v3_splat(0);
    for (int i = 0; i < MAX_SLIDES; i++) {
        sp_contact contact;
        if (!advance(self, &character->position, move, &contact))
            return;
        sp_controller_touch(self, &contact.hit, contact.normal, 0);
        wanted = sp_v3_scale(wanted, 1 - contact.fraction);
        move = deflect(wanted, contact.normal, earlier);
        earlier = contact.normal;
        if (move.y <= self->max_gradient * sp_v3_length(sp_sideways(move)))
            break;
    }
    character->vertical_speed = sp_min(character->vertical_speed, 0);
}

/* ---- Strides ---- */

/* Brings a character that has slid from `from` back down to ground no further than a step from
 * `level`. If there is none, or it could be reached only by gaining speed, it is left in the air.
 */
static void settle(sp_controller *self, sp_character *character, sp_vec3 from, sp_vec3 wanted,
                   float level)
{
    float length = sp_v3_length(wanted);
    float fall = sp_max(self->options.step_height, self->max_gradient * length) + self->tolerance;
    sp_character lowered = *character;
    drop(self, &lowered, sp_max(character->position.y - from.y, 0) + fall,
         level + self->options.step_height + self->tolerance);
    sp_vec3 slipped = sp_sideways(sp_v3_sub(lowered.position, character->position));
    bool gained = sp_v3_length(slipped) > self->tolerance &&
                  sp_v3_length(sp_sideways(sp_v3_sub(lowered.position, from))) > length;
    /* On a slope the round foot touches above its lowest point, which is not a drop. */
    float lowest = level - fall - self->options.radius * (1 - self->min_normal_y);
    if (lowered.grounded && !gained && lowered.ground.position.y >= lowest)
        *character = lowered;
    else
        character->grounded = false;
}

/* Whether a step from one edge to a parallel one is steeper than stairs, as up a ladder's rungs. */
static bool is_too_steep_a_flight(const sp_controller *self, const sp_character *from,
                                  const sp_character *to)
{
    sp_vec3 outward = sp_v3_normalize(sp_sideways(to->ground_normal));
    if (fabsf(sp_v3_dot(from->ground_normal, from->ground.normal)) >= 1 - ALONG_WALL ||
        sp_v3_dot(sp_v3_normalize(sp_sideways(from->ground_normal)), outward) < PARALLEL_EDGES)
        return false;
    sp_vec3 step = sp_v3_sub(to->ground.position, from->ground.position);
    return step.y > stair_gradient(self) * fabsf(sp_v3_dot(step, outward)) + self->tolerance;
}

static void slide_or_step(sp_controller *self, sp_character *character, sp_vec3 wanted)
{
    const sp_character before = *character;
    const sp_vec3 from = before.position;
    const sp_vec3 up = {0, 1, 0};
    /* Perched on a step's nose, the round foot hangs below the level that it stands at. */
    float level = sp_clamp(before.ground.position.y, from.y, from.y + self->options.radius);
    float highest = level + self->options.step_height + self->tolerance;
    const uint32_t touch_count = self->touches.count;
    float wall =
        slide(self, &character->position, wanted,
              sp_controller_is_walkable(self, before.ground_normal) ? before.ground_normal : up);
    settle(self, character, from, wanted, level);
    if (wall == INFINITY)
        return;

    /* First just high enough for what was in the way, which fits under a low lintel. Then the full
     * step; or, if the head was caught, half as high, since the round foot needs less. */
    float height = sp_min(wall + self->tolerance, highest);
    float whole = sp_v3_dot(wanted, wanted);
    sp_touch_list touches = self->touches; /* of the try that is kept */
    for (int i = 0; i < MAX_STEP_TRIES; i++) {
        float enough =
            sp_v3_dot(sp_v3_sub(character->position, from), wanted) + MIN_STEP_GAIN * whole;
        if (enough >= whole)
            break;
        sp_character stepped = before;
        self->touches.count = touch_count;
        sp_contact ceiling;
        uint32_t ceiling_count = self->ceiling_count;
        advance(self, &stepped.position, sp_v3(0, height - from.y, 0), &ceiling);
        float lifted = stepped.position.y;
        slide(self, &stepped.position, wanted, up);
        bool caught = self->ceiling_count != ceiling_count;
        if (sp_v3_dot(sp_v3_sub(stepped.position, from), wanted) > enough) {
            settle(self, &stepped, from, wanted, level);
            if (stepped.grounded && stepped.ground.position.y <= highest &&
                !is_too_steep_a_flight(self, &before, &stepped) &&
                sp_v3_dot(sp_v3_sub(stepped.position, from), wanted) > enough) {
                *character = stepped;
                touches = self->touches;
            }
        }
        if (!caught && (i > 0 || height == highest))
            break;
        height = caught ? (from.y + lifted) / 2 : highest;
    }
    self->touches = touches;
}

/* A ceiling that follows the stairs cuts each step up or down short, so the rest is tried again. */
static void stride_on_ground(sp_controller *self, sp_character *character, sp_vec3 wanted)
{
    const float negligible = MIN_STEP_GAIN * sp_v3_length(wanted);
    for (int part = 0; part < MAX_STRIDE_PARTS; part++) {
        sp_vec3 from = character->position;
        uint32_t ceiling_count = self->ceiling_count;
        slide_or_step(self, character, wanted);
        sp_vec3 moved = sp_v3_sub(character->position, from);
        wanted = sp_v3_sub(wanted, sp_sideways(moved));
        if (self->ceiling_count == ceiling_count || !character->grounded ||
            fabsf(moved.y) <= negligible || sp_v3_length(wanted) <= negligible)
            return;
    }
}

static void stride_in_air(sp_controller *self, sp_character *character, sp_vec3 wanted,
                          float seconds)
{
    float speed_lost = self->options.gravity * seconds;
    float climb = (character->vertical_speed - speed_lost / 2) * seconds;
    character->vertical_speed -= speed_lost;
    slide(self, &character->position, wanted, sp_v3(0, 1, 0));
    if (climb > 0)
        rise(self, character, climb);
    else
        drop(self, character, -climb,
             character->position.y + self->options.step_height + self->tolerance);
}

void sp_controller_stride(sp_controller *self, sp_character *character, sp_vec3 wanted,
                          float seconds)
{
    if (character->vertical_speed > 0) {
        character->grounded = false;
    } else if (!character->grounded && character->vertical_speed == 0) {
        /* It was just put here, or has just walked off an edge. */
        sp_character placed = *character;
        drop(self, &placed, self->tolerance,
             placed.position.y + self->options.step_height + self->tolerance);
        if (placed.grounded)
            *character = placed;
    }
    if (character->grounded)
        stride_on_ground(self, character, wanted);
    else
        stride_in_air(self, character, wanted, seconds);
}
