/* A kinematic character controller, by collide and slide: an upright capsule that is moved only by
 * sweeps, so it cannot leave a level.
 *
 * On the ground, a stride slides sideways and then settles down again. If a wall held it back, the
 * stride is tried again from higher up, and kept if that gets further and lands on a tread within
 * step height. In the air, it slides sideways and then falls. Sliding only ever removes part of the
 * wanted move, so the character never gains speed; and settling goes straight down, so it does not
 * creep on a slope. */
#include "scenepack/character.h"
#include "runtime/core/base/argument_checks.h"
#include "runtime/core/collide/traversal.h"

#define MAX_SLIDES 8     /* surfaces met in one stride; a corner needs three or four */
#define MAX_STEP_TRIES 4 /* heights from which a blocked stride is tried again */
#define MAX_PUSHES 8     /* tries at getting out of an overlap */
#define MAX_SUBSTEPS 64  /* in one call; beyond this they lengthen, which is safe but rougher */

/* Metres. What a step or a drop may be over its limit, as models are never exact; and the more
 * that it may be for each metre from the origin, which is twice what a sweep allows for rounding.
 */
#define MIN_TOLERANCE 0.002f
#define TOLERANCE_PER_METRE (4 * FLT_EPSILON)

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

typedef struct controller {
    const sp_pack *pack;
    const sp_character_options *options;
    sp_query_options query; /* the options', but always with full hits */
    float min_normal_y;     /* of a walkable normal */
    float max_gradient;     /* of walkable ground, over a metre */
    float stair_gradient;   /* the same, for a flight of steps */
    float tolerance;
    uint32_t ceiling_count; /* of the moves that something overhead has stopped */
    sp_status status;
} controller;

static void note_status(controller *self, sp_status status)
{
    if (self->status == SP_OK)
        self->status = status;
}

static sp_vec3 sideways(sp_vec3 v)
{
    return sp_v3(v.x, 0, v.z);
}

static bool is_walkable(const controller *self, sp_vec3 normal)
{
    return normal.y >= self->min_normal_y;
}

/* ---- Straight moves ---- */

/* Moves the feet as far as they can go, first out of any overlap. True if something stopped them.
 */
static bool advance(controller *self, sp_vec3 *feet, sp_vec3 move, sp_contact *contact)
{
    float radius = self->options->radius;
    float half_height = self->options->height / 2;
    sp_shape capsule = sp_shape_capsule(sp_v3(0, radius - half_height, 0),
                                        sp_v3(0, half_height - radius, 0), radius);
    for (int push = 0; push < MAX_PUSHES; push++) {
        capsule.center = sp_v3(feet->x, feet->y + half_height, feet->z);
        note_status(self, sp_sweep(self->pack, &capsule, move, &self->query, contact));
        if (contact->depth == 0)
            break;
        /* Straight up out of the ground; and further each time, to work out of a narrow corner. */
        sp_vec3 out = is_walkable(self, contact->normal) ? sp_v3(0, 1 / contact->normal.y, 0)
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
        outlines[i] =
            sp_v3_normalize(sideways(sp_v3_add_scaled(walls[i], ground, -walls[i].y / ground.y)));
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
static float slide(controller *self, sp_vec3 *feet, sp_vec3 wanted, sp_vec3 ground)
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
        if (is_walkable(self, contact.normal)) {
            ground = contact.normal;
        } else {
            walls[wall_count++] = contact.normal;
            lowest = sp_min(lowest, contact.hit.position.y);
        }
    }
    return lowest;
}

/* ---- Up and down ---- */

/* Whether there is room above a tread for the next step of a flight: nothing rises more steeply
 * from it, in the direction `inward`, than stairs do. */
static bool has_stair_room(controller *self, sp_vec3 tread, sp_vec3 inward)
{
    const sp_character_options *options = self->options;
    float height = sp_max(options->step_height, options->radius);
    sp_ray slope = {.origin = {tread.x, tread.y + self->tolerance, tread.z},
                    .direction = {inward.x, self->stair_gradient, inward.z},
                    .max_distance = sp_min(height / self->stair_gradient, options->radius)};
    bool blocked;
    note_status(self, sp_raycast_any(self->pack, &slope, &self->query, &blocked));
    return !blocked;
}

/* Whether a steep contact is the nose of a step: just beyond it, no higher than `highest`, lies
 * walkable ground. Looking at several distances copes with narrow treads and with bevels. */
static bool is_step_nose(controller *self, sp_vec3 feet, const sp_contact *contact, float highest)
{
    const sp_query_options *query = &self->query;
    sp_vec3 nose = contact->hit.position;
    if (!(contact->normal.y > 0) || nose.y > highest)
        return false;
    static const float radii_beyond[] = {0.01f, 0.1f, 0.3f, 0.6f};
    sp_vec3 inward = sp_v3_negate(sp_v3_normalize(sideways(contact->normal)));
    const float radius = self->options->radius;
    for (size_t i = 0; i < sizeof radii_beyond / sizeof *radii_beyond; i++) {
        sp_vec3 above =
            sp_v3_add_scaled(sp_v3(nose.x, highest, nose.z), inward, radii_beyond[i] * radius);
        float depth =
            highest - nose.y + self->tolerance + self->max_gradient * radii_beyond[i] * radius;
        sp_ray down = {.origin = above, .direction = {0, -1, 0}, .max_distance = depth};
        sp_hit tread;
        note_status(self, sp_raycast(self->pack, &down, query, &tread));
        if (tread.triangle == SP_NONE || fabsf(tread.normal.y) < self->min_normal_y ||
            (i > 0 && tread.position.y < nose.y - self->tolerance))
            continue;
        /* A face hidden inside a wall is no tread. */
        sp_ray across = sp_ray_between(sp_v3(feet.x, highest, feet.z), above);
        bool hidden;
        note_status(self, sp_raycast_any(self->pack, &across, query, &hidden));
        /* Where a far look found the tread, it may be near the next riser already. */
        float back = sp_max(radii_beyond[i] - radii_beyond[1], 0) * radius;
        return !hidden &&
               has_stair_room(self, sp_v3_add_scaled(tread.position, inward, -back), inward);
    }
    return false;
}

/* What is left of a vertical move between the last two surfaces that it met. */
static sp_vec3 deflect(sp_vec3 wanted, sp_vec3 surface, sp_vec3 earlier)
{
    sp_vec3 move = along_surface(wanted, surface);
    if (clears_walls(move, &earlier, 1))
        return move;
    sp_vec3 crease = sp_v3_normalize(sp_v3_cross(surface, earlier));
    return sp_v3_scale(crease, sp_v3_dot(wanted, crease));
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
static void drop(controller *self, sp_character *character, float distance, float highest)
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
        if (is_walkable(self, contact.normal) ||
            is_step_nose(self, character->position, &contact, highest)) {
            stand_on(character, &contact, contact.normal);
            return;
        }
        wanted = sp_v3_scale(wanted, 1 - contact.fraction);
        move = deflect(wanted, contact.normal, earlier);
        earlier = contact.normal;
        /* Steep faces may leave only a way down that is gentle, or none. */
        bool gentle = -move.y <= self->max_gradient * sp_v3_length(sideways(move));
        if ((i > 0 && gentle) ||
            (i == MAX_SLIDES - 1 && character->position.y > start - self->tolerance)) {
            stand_on(character, &contact, sp_v3(0, 1, 0));
            return;
        }
    }
}

/* Raises the character, slipping past whatever is steep. A ceiling ends the jump. */
static void rise(controller *self, sp_character *character, float distance)
{
    sp_vec3 wanted = sp_v3(0, distance, 0);
    sp_vec3 move = wanted;
    sp_vec3 earlier = sp_v3_splat(0);
    for (int i = 0; i < MAX_SLIDES; i++) {
        sp_contact contact;
        if (!advance(self, &character->position, move, &contact))
            return;
        wanted = sp_v3_scale(wanted, 1 - contact.fraction);
        move = deflect(wanted, contact.normal, earlier);
        earlier = contact.normal;
        if (move.y <= self->max_gradient * sp_v3_length(sideways(move)))
            break;
    }
    character->vertical_speed = sp_min(character->vertical_speed, 0);
}

/* ---- Strides ---- */

/* Brings a character that has slid from `from` back down to ground no further than a step from
 * `level`. If there is none, or it could be reached only by gaining speed, it is left in the air.
 */
static void settle(controller *self, sp_character *character, sp_vec3 from, sp_vec3 wanted,
                   float level)
{
    float length = sp_v3_length(wanted);
    float fall = sp_max(self->options->step_height, self->max_gradient * length) + self->tolerance;
    sp_character lowered = *character;
    drop(self, &lowered, sp_max(character->position.y - from.y, 0) + fall,
         level + self->options->step_height + self->tolerance);
    sp_vec3 slipped = sideways(sp_v3_sub(lowered.position, character->position));
    bool gained = sp_v3_length(slipped) > self->tolerance &&
                  sp_v3_length(sideways(sp_v3_sub(lowered.position, from))) > length;
    /* On a slope the round foot touches above its lowest point, which is not a drop. */
    float lowest = level - fall - self->options->radius * (1 - self->min_normal_y);
    if (lowered.grounded && !gained && lowered.ground.position.y >= lowest)
        *character = lowered;
    else
        character->grounded = false;
}

/* Whether a step from one edge to a parallel one is steeper than stairs, as up a ladder's rungs. */
static bool is_too_steep_a_flight(const controller *self, const sp_character *from,
                                  const sp_character *to)
{
    sp_vec3 outward = sp_v3_normalize(sideways(to->ground_normal));
    if (fabsf(sp_v3_dot(from->ground_normal, from->ground.normal)) >= 1 - ALONG_WALL ||
        sp_v3_dot(sp_v3_normalize(sideways(from->ground_normal)), outward) < PARALLEL_EDGES)
        return false;
    sp_vec3 step = sp_v3_sub(to->ground.position, from->ground.position);
    return step.y > self->stair_gradient * fabsf(sp_v3_dot(step, outward)) + self->tolerance;
}

static void slide_or_step(controller *self, sp_character *character, sp_vec3 wanted)
{
    const sp_character before = *character;
    const sp_vec3 from = before.position;
    const sp_vec3 up = {0, 1, 0};
    /* Perched on a step's nose, the round foot hangs below the level that it stands at. */
    float level = sp_clamp(before.ground.position.y, from.y, from.y + self->options->radius);
    float highest = level + self->options->step_height + self->tolerance;
    float wall = slide(self, &character->position, wanted,
                       is_walkable(self, before.ground_normal) ? before.ground_normal : up);
    settle(self, character, from, wanted, level);

    /* First just high enough for what was in the way, which fits under a low lintel. Then the full
     * step; or, if the head was caught, half as high, since the round foot needs less. */
    float height = sp_min(wall + self->tolerance, highest);
    float whole = sp_v3_dot(wanted, wanted);
    for (int i = 0; i < MAX_STEP_TRIES && wall < INFINITY; i++) {
        float enough =
            sp_v3_dot(sp_v3_sub(character->position, from), wanted) + MIN_STEP_GAIN * whole;
        if (enough >= whole)
            break;
        sp_character stepped = before;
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
                sp_v3_dot(sp_v3_sub(stepped.position, from), wanted) > enough)
                *character = stepped;
        }
        if (!caught && (i > 0 || height == highest))
            break;
        height = caught ? (from.y + lifted) / 2 : highest;
    }
}

/* A ceiling that follows the stairs cuts each step up or down short, so the rest is tried again. */
static void stride_on_ground(controller *self, sp_character *character, sp_vec3 wanted)
{
    const float negligible = MIN_STEP_GAIN * sp_v3_length(wanted);
    for (int part = 0; part < MAX_STRIDE_PARTS; part++) {
        sp_vec3 from = character->position;
        uint32_t ceiling_count = self->ceiling_count;
        slide_or_step(self, character, wanted);
        sp_vec3 moved = sp_v3_sub(character->position, from);
        wanted = sp_v3_sub(wanted, sideways(moved));
        if (self->ceiling_count == ceiling_count || !character->grounded ||
            fabsf(moved.y) <= negligible || sp_v3_length(wanted) <= negligible)
            return;
    }
}

static void stride_in_air(controller *self, sp_character *character, sp_vec3 wanted, float seconds)
{
    float speed_lost = self->options->gravity * seconds;
    float climb = (character->vertical_speed - speed_lost / 2) * seconds;
    character->vertical_speed -= speed_lost;
    slide(self, &character->position, wanted, sp_v3(0, 1, 0));
    if (climb > 0)
        rise(self, character, climb);
    else
        drop(self, character, -climb,
             character->position.y + self->options->step_height + self->tolerance);
}

static void stride(controller *self, sp_character *character, sp_vec3 wanted, float seconds)
{
    if (character->vertical_speed > 0) {
        character->grounded = false;
    } else if (!character->grounded && character->vertical_speed == 0) {
        /* It was just put here, or has just walked off an edge. */
        sp_character placed = *character;
        drop(self, &placed, self->tolerance,
             placed.position.y + self->options->step_height + self->tolerance);
        if (placed.grounded)
            *character = placed;
    }
    if (character->grounded)
        stride_on_ground(self, character, wanted);
    else
        stride_in_air(self, character, wanted, seconds);
}

/* ---- The call ---- */

sp_character_options sp_character_defaults(void)
{
    return (sp_character_options){.size = sizeof(sp_character_options),
                                  .radius = 0.35f,
                                  .height = 1.8f,
                                  .step_height = 0.3f,
                                  .max_slope = 46,
                                  .gravity = 9.81f};
}

static bool character_options_are_sound(const sp_character_options *options)
{
    return SP_OPTIONS_SUIT(options) && options->radius > 0 &&
           options->height >= 2 * options->radius && options->step_height >= 0 &&
           options->max_slope >= 0 && options->max_slope < 90 && options->gravity >= 0 &&
           isfinite(options->height + options->step_height + options->gravity);
}

sp_status sp_character_move(const sp_pack *pack, sp_character *character, sp_vec3 velocity,
                            float seconds, const sp_character_options *options)
{
    const sp_character_options defaults = sp_character_defaults();
    options = options ? options : &defaults;
    sp_vec3 wanted = sp_v3_scale(sideways(velocity), seconds);
    if (!character_options_are_sound(options) || !sp_query_resolve(options->query) ||
        !(seconds >= 0) || !sp_v3_finite(wanted) || !sp_v3_finite(character->position) ||
        !isfinite(character->vertical_speed))
        return SP_ERR_ARGUMENT;

    float slope = sp_radians(options->max_slope);
    /* Just under the cosine, so that ground at exactly the limit is walkable. */
    controller self = {.pack = pack,
                       .options = options,
                       .query = *sp_query_resolve(options->query),
                       .min_normal_y = cosf(slope) * (1 - ALONG_WALL),
                       .max_gradient = tanf(slope),
                       .stair_gradient = sp_max(tanf(slope), MAX_STAIR_GRADIENT),
                       .tolerance =
                           MIN_TOLERANCE +
                           TOLERANCE_PER_METRE * sp_v3_largest(sp_v3_abs(character->position))};
    self.query.flags &= ~SP_QUERY_BRIEF;
    /* Strides of half a radius feel every step and every hole that the capsule would. */
    int strides = (int)sp_clamp(ceilf(2 * sp_v3_length(wanted) / options->radius), 1, MAX_SUBSTEPS);
    sp_character moved = *character;
    for (int i = 0; i < strides && self.status == SP_OK; i++)
        stride(&self, &moved, sp_v3_scale(wanted, 1 / (float)strides), seconds / (float)strides);
    if (!moved.grounded) {
        moved.ground = sp_hit_none();
        moved.ground_normal = sp_v3_splat(0);
    }
    if (self.status == SP_OK)
        *character = moved;
    return self.status;
}
