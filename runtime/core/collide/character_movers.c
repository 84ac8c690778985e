/* What moving things do to a character: they carry it, push it and crush it.
 *
 * The character keeps a point that is fixed in its ground, and goes where that point has gone.
 *
 * A mover is seen only where it is now. Each overlap with it, and with whatever the character is
 * then pushed into, is a half-space for the character's shift. The least shift within all of them
 * is found by projecting on each in turn (Hildreth, "A Quadratic Programming Procedure", 1957). If
 * there is none, the character is crushed: it stays, and until it is free it is never shifted
 * against the way that it was first pressed. So a mover that goes on regardless passes through the
 * character, and never puts it out on its far side. */
#include "runtime/core/base/elementary.h"
#include "runtime/core/collide/character.h"

#define MAX_HALF_SPACES 10

/* Enough to slip out of a wedge of about ten degrees. A narrower one crushes. */
#define PROJECTION_ROUNDS 24

/* Of the tolerance: each push goes this much further, so that the projections come to an end. */
#define PUSH_MARGIN 0.125f

/* A cosine: a contact's normal is that of its face, and not of an edge. */
#define FACE_ON 0.999f

/* Metres: no mover is thicker. */
#define MAX_THICKNESS 1000.0f

/* ---- Riding ---- */

/* False once the game has put it somewhere else. */
static bool is_at_its_ground(const sp_controller *self, const sp_character *character)
{
    /* The round foot's point of contact is at most the root of two radii from its lowest point. */
    return character->grounded && sp_v3_distance(character->position, character->ground.position) <=
                                      1.5f * self->options.radius + self->tolerance;
}

/* In radians, counter-clockwise about +Y. */
static float heading_of(const sp_transform *transform, int axis)
{
    return sp_atan2f(-transform->m[2][axis], transform->m[0][axis]);
}

void sp_controller_anchor(const sp_controller *self, sp_character *character)
{
    sp_body body;
    sp_transform inverse;
    character->private_axis = 0;
    if (!character->grounded || character->crushed ||
        !sp_controller_find_body(self, &character->ground, &body) ||
        !sp_transform_invert(&body.transform, &inverse))
        return;
    character->private_vector = sp_transform_point(&inverse, character->ground.position);
    /* Rounded as the next tick will round it, so that ground at rest carries by exactly nothing. */
    character->ground.position = sp_transform_point(&body.transform, character->private_vector);
    /* Of two axes at right angles, at least one is nearer to level than to upright. */
    sp_vec3 first = sp_v3_normalize(sp_transform_column(&body.transform, 0));
    int axis = 2 * first.y * first.y < 1 ? 0 : 2;
    character->private_axis = (uint8_t)(axis + 1);
    character->private_heading = heading_of(&body.transform, axis);
}

float sp_controller_ride(sp_controller *self, sp_character *character, float seconds)
{
    if (character->grounded && seconds > 0)
        character->ground_velocity = sp_v3_splat(0);
    sp_body body;
    if (character->private_axis - 1u > 2 || !is_at_its_ground(self, character) ||
        !sp_controller_find_body(self, &character->ground, &body) || !body.is_mover)
        return 0;
    float turn =
        heading_of(&body.transform, character->private_axis - 1) - character->private_heading;
    turn -= 2 * SP_PI * floorf(turn / (2 * SP_PI) + 0.5f);
    sp_vec3 offset = sp_sideways(sp_v3_sub(character->position, character->ground.position));
    sp_vec3 carry = sp_v3_sub(sp_transform_point(&body.transform, character->private_vector),
                              character->ground.position);
    carry = sp_v3_add_scaled(carry, offset, sp_cosf(turn) - 1);
    carry = sp_v3_add_scaled(carry, sp_v3(offset.z, 0, -offset.x), sp_sinf(turn));

    /* The platform's own rails and cargo are already where they are going. So only scenery stops
     * the ride, and movers have their say afterwards. */
    const sp_vec3 from = character->position;
    self->skips_movers = true;
    sp_controller_glide(self, &character->position, carry);
    self->skips_movers = false;
    carry = sp_v3_sub(character->position, from);
    character->ground.position = sp_v3_add(character->ground.position, carry);
    if (seconds > 0)
        character->ground_velocity = sp_v3_scale(carry, 1 / seconds);
    return sp_degrees(turn);
}

/* ---- Giving way ---- */

/* The shifts whose dot product with `normal` is at least `offset`. */
typedef struct half_space {
    sp_vec3 normal;
    float offset;
    float push; /* its share of the shift so far */
} half_space;

static sp_vec3 project_shift(sp_vec3 shift, half_space *spaces, int count)
{
    for (int i = 0; i < PROJECTION_ROUNDS * count; i++) {
        half_space *space = &spaces[i % count];
        float more = sp_max(space->offset - sp_v3_dot(space->normal, shift), -space->push);
        space->push += more;
        shift = sp_v3_add_scaled(shift, space->normal, more);
    }
    return shift;
}

/* Casts a ray from the character's centre, past any surface that the centre lies on. */
static bool look_from_center(sp_controller *self, sp_vec3 feet, sp_vec3 way, float distance,
                             sp_hit *hit)
{
    sp_vec3 center = sp_v3(feet.x, feet.y + self->options.height / 2, feet.z);
    sp_ray ray = {.origin = sp_v3_add_scaled(center, way, self->tolerance),
                  .direction = way,
                  .max_distance = distance - self->tolerance};
    return sp_controller_raycast(self, &ray, hit);
}

/* Whether the first thing that way from the character's centre is the inside of a mover. */
static bool sees_inside(sp_controller *self, sp_vec3 feet, sp_vec3 way, sp_hit *hit)
{
    return look_from_center(self, feet, way, MAX_THICKNESS, hit) && hit->back &&
           sp_controller_is_mover(self, hit);
}

/* A fast mover's face may have got past the character's axis. The way out is then through that
 * face, and not away from it. Returns whether that is so. */
static bool turn_outward(sp_controller *self, sp_vec3 feet, sp_contact *contact)
{
    sp_hit opposite;
    if (!contact->hit.back || (contact->hit.traits & SP_DISK_TRAIT_TWO_SIDED) ||
        sp_v3_dot(contact->normal, contact->hit.normal) > -FACE_ON ||
        !sees_inside(self, feet, contact->normal, &opposite) ||
        !sp_hits_share_a_body(&opposite, &contact->hit))
        return false;
    const float radius = self->options.radius;
    float reach = radius + (self->options.height / 2 - radius) * fabsf(contact->normal.y);
    contact->normal = sp_v3_negate(contact->normal);
    contact->depth = 2 * reach - contact->depth;
    return true;
}

/* Whether the character's centre would pass through a surface. */
static bool crosses_a_surface(sp_controller *self, sp_vec3 feet, sp_vec3 shift, bool from_inside)
{
    const uint32_t flags = self->query.flags;
    self->query.flags |= from_inside ? SP_QUERY_SKIP_BACKS : 0;
    sp_hit hit;
    bool crosses =
        look_from_center(self, feet, sp_v3_normalize(shift), sp_v3_length(shift), &hit) &&
        !(from_inside && hit.back);
    self->query.flags = flags;
    return crosses;
}

/* Shifts the character to where it overlaps nothing, if it can. `*pressure` becomes the push of the
 * first mover that was met, and stays zero if there was none. */
static bool shift_clear(sp_controller *self, sp_character *character, sp_vec3 *pressure)
{
    half_space spaces[MAX_HALF_SPACES + 1];
    int count = 0;
    sp_vec3 shift = {0};
    sp_vec3 feet = character->position;
    sp_contact contact;
    bool from_inside = false;
    while (sp_controller_sweep(self, feet, sp_v3_splat(0), &contact) && count < MAX_HALF_SPACES) {
        from_inside |= turn_outward(self, feet, &contact);
        sp_controller_touch(self, &contact.hit, contact.normal, 0);
        if (sp_v3_dot(*pressure, *pressure) == 0 && sp_controller_is_mover(self, &contact.hit)) {
            *pressure = contact.normal;
            if (character->crushed)
                spaces[count++] = (half_space){.normal = character->private_vector};
        }
        /* Straight up out of the ground, so that a slope does not make it creep. */
        bool is_ground = sp_controller_is_walkable(self, contact.normal);
        sp_vec3 normal = is_ground ? sp_v3(0, 1, 0) : contact.normal;
        float depth = contact.depth / (is_ground ? contact.normal.y : 1);
        spaces[count++] = (half_space){
            normal, sp_v3_dot(normal, shift) + depth + PUSH_MARGIN * self->tolerance, 0};
        shift = project_shift(shift, spaces, count);
        feet = sp_v3_add(character->position, shift);
    }
    if (count > 0 && crosses_a_surface(self, character->position, shift, from_inside))
        return false;
    /* An overlap with scenery alone is worked off in walking, as long as there is a way out. */
    if (sp_v3_dot(*pressure, *pressure) == 0)
        return contact.depth <= self->tolerance;
    if (contact.depth > 0 ||
        (character->crushed && sp_v3_dot(shift, character->private_vector) < -self->tolerance))
        return false;
    character->position = feet;
    return true;
}

static void add_crusher(sp_controller *self, const sp_hit *hit, sp_vec3 pressure)
{
    self->crushers[self->crusher_count++] = *hit;
    sp_controller_touch(self, hit, pressure, SP_TOUCH_CRUSH);
}

void sp_controller_give_way(sp_controller *self, sp_character *character)
{
    const sp_vec3 feet = character->position;
    const sp_vec3 earlier = character->crushed ? character->private_vector : sp_v3_splat(0);
    const bool was_pressed = sp_v3_dot(earlier, earlier) > 0;
    const uint32_t touch_count = self->touches.count;
    sp_vec3 pressure = {0};
    sp_hit around;
    if (was_pressed && sees_inside(self, feet, sp_v3_negate(earlier), &around) &&
        sees_inside(self, feet, earlier, &around)) {
        /* A thick mover has swallowed it, and may no longer touch it at all. */
        add_crusher(self, &around, earlier);
        pressure = earlier;
    } else if (shift_clear(self, character, &pressure)) {
        character->crushed = false;
        return;
    }
    if (self->crusher_count == 0)
        self->touches.count = touch_count;
    pressure = was_pressed && sp_v3_dot(pressure, pressure) > 0 ? earlier : pressure;
    sp_contact contact;
    bool is_in_scenery = false;
    while (!is_in_scenery && self->crusher_count < SP_MAX_CRUSHERS &&
           sp_controller_sweep(self, feet, sp_v3_splat(0), &contact)) {
        is_in_scenery = !sp_controller_is_mover(self, &contact.hit);
        if (is_in_scenery)
            sp_controller_touch(self, &contact.hit, contact.normal, SP_TOUCH_CRUSH);
        else
            add_crusher(self, &contact.hit, self->crusher_count ? contact.normal : pressure);
    }
    /* One that the game has put inside the scenery works its way out as it walks. One that has
     * stood up where there is no room must crouch again. */
    character->crushed = !is_in_scenery || is_at_its_ground(self, character);
    if (character->crushed) {
        character->private_vector = pressure;
        character->vertical_speed = 0;
    } else {
        self->crusher_count = 0;
        self->touches.count = touch_count;
    }
}
