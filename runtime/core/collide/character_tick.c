/* A character's tick: it rides, gives way, and then walks. The calls for a pack are here too. */
#include "runtime/core/base/argument_checks.h"
#include "runtime/core/base/elementary.h"
#include "runtime/core/collide/character.h"
#include "runtime/core/collide/obstacle.h"
#include "runtime/core/collide/traversal.h"
#include "runtime/core/scene/state.h"
#include "scenepack/terrain.h"

#define MAX_STRIDES 64 /* in one tick; beyond this they lengthen, which is safe but rougher */

/* Metres. What a step or a drop may be over its limit, as models are never exact; and the more
 * that it may be for each metre from the origin, which is twice what a sweep allows for rounding.
 */
#define MIN_TOLERANCE 0.002f
#define TOLERANCE_PER_METRE (4 * FLT_EPSILON)

/* Relative: just under the cosine, so that ground at exactly the limit is walkable. */
#define SLOPE_SLACK 1e-5f

sp_character_options sp_character_defaults(void)
{
    return (sp_character_options){.size = sizeof(sp_character_options),
                                  .radius = 0.35f,
                                  .height = 1.8f,
                                  .step_height = 0.3f,
                                  .max_slope = 46,
                                  .gravity = 9.81f,
                                  .skip_obstacle = SP_NONE};
}

sp_shape sp_character_shape(sp_vec3 position, const sp_character_options *options)
{
    const sp_character_options given = options ? *options : sp_character_defaults();
    const float half_height = given.height / 2;
    return (sp_shape){.kind = SP_SHAPE_CAPSULE,
                      .radius = given.radius,
                      .center = {position.x, position.y + half_height, position.z},
                      .half_axes = {{0, half_height - given.radius, 0}}};
}

static bool character_options_are_sound(const sp_character_options *options)
{
    return options->radius > 0 && options->height >= 2 * options->radius &&
           options->step_height >= 0 && options->max_slope >= 0 && options->max_slope < 90 &&
           options->gravity >= 0 &&
           isfinite(options->height + options->step_height + options->gravity) &&
           sp_query_resolve(options->query) && (options->obstacles || !options->obstacle_count);
}

static sp_status begin_controller(sp_controller *self, const sp_surroundings *around,
                                  const sp_character_options *options, sp_vec3 position)
{
    if (!SP_OPTIONS_SUIT(options) || (options && !character_options_are_sound(options)))
        return around->bad_options;
    *self = (sp_controller){.around = *around,
                            .options = options ? *options : sp_character_defaults(),
                            .query = *sp_query_resolve(options ? options->query : NULL),
                            .tolerance = MIN_TOLERANCE +
                                         TOLERANCE_PER_METRE * sp_v3_largest(sp_v3_abs(position))};
    self->query.flags &= ~SP_QUERY_BRIEF;
    float slope = sp_radians(self->options.max_slope);
    self->min_normal_y = sp_cosf(slope) * (1 - SLOPE_SLACK);
    self->max_gradient = sp_tanf(slope);
    for (uint32_t i = 0; i < self->options.obstacle_count; i++)
        if (!sp_v3_finite(sp_box_extent(sp_shape_bounds(&self->options.obstacles[i]))))
            return around->bad_number;
    return sp_v3_finite(position) ? SP_OK : around->bad_number;
}

static void walk(sp_controller *self, sp_character *character, sp_vec3 wanted, float seconds)
{
    if (character->crushed) {
        if (self->crusher_count > 0)
            sp_controller_squirm(self, &character->position, wanted, character->private_vector);
        return;
    }
    /* Strides of half a radius feel every step and every hole that the capsule would. */
    float strides =
        sp_clamp(ceilf(2 * sp_v3_length(wanted) / self->options.radius), 1, MAX_STRIDES);
    for (int i = 0; i < (int)strides && self->status == SP_OK; i++)
        sp_controller_stride(self, character, sp_v3_scale(wanted, 1 / strides), seconds / strides);
}

/* Most ticks start clear, and a walk's first sweep shows whether this one does. */
static void give_way_and_walk(sp_controller *self, sp_character *character, sp_vec3 wanted,
                              float seconds)
{
    const sp_character before = *character;
    const uint32_t touch_count = self->touches.count;
    walk(self, character, wanted, seconds);
    if (!self->met_overlap && !before.crushed)
        return;
    *character = before;
    self->touches.count = touch_count;
    sp_controller_give_way(self, character);
    walk(self, character, wanted, seconds);
}

static void fill_report(const sp_controller *self, sp_vec3 moved, float turned,
                        sp_character_report *report)
{
    report->moved = moved;
    report->turned = turned;
    report->touch_count = self->touches.count;
    for (uint32_t i = 0; i < report->touch_count; i++) {
        report->touches[i] = self->touches.items[i];
        report->flags |= report->touches[i].flags;
    }
}

sp_status sp_character_tick_in(const sp_surroundings *around, sp_character *character,
                               sp_vec3 velocity, float seconds, const sp_character_options *options,
                               bool rides, sp_character_report *report)
{
    if (report)
        *report = (sp_character_report){0};
    sp_controller self;
    sp_status status = begin_controller(&self, around, options, character->position);
    if (status != SP_OK)
        return status;
    if (rides && !character->grounded)
        velocity = sp_v3_add(velocity, character->ground_velocity);
    sp_vec3 wanted = sp_v3_scale(sp_sideways(velocity), seconds);
    if (!(seconds >= 0) || !sp_v3_finite(wanted) || !isfinite(character->vertical_speed))
        return around->bad_number;

    sp_character moved = *character;
    float turned = rides ? sp_controller_ride(&self, &moved, seconds) : 0;
    if (rides && moved.grounded && moved.vertical_speed > 0) /* a jump from a rising lift */
        moved.vertical_speed += sp_max(moved.ground_velocity.y, 0);
    give_way_and_walk(&self, &moved, wanted, seconds);
    if (moved.grounded) {
        sp_controller_touch(&self, &moved.ground, moved.ground_normal, SP_TOUCH_GROUND);
    } else {
        moved.ground = sp_hit_none();
        moved.ground_normal = sp_v3_splat(0);
    }
    sp_controller_anchor(&self, &moved);

    if (report)
        report->culprit = self.culprit;
    if (self.status != SP_OK)
        return self.status;
    if (report)
        fill_report(&self, sp_v3_sub(moved.position, character->position), turned, report);
    *character = moved;
    return SP_OK;
}

sp_status sp_character_fits_in(const sp_surroundings *around, sp_vec3 position,
                               const sp_character_options *options, bool *fits)
{
    *fits = false;
    sp_controller self;
    sp_status status = begin_controller(&self, around, options, position);
    if (status != SP_OK)
        return status;
    sp_contact contact;
    *fits = !sp_controller_sweep(&self, position, sp_v3_splat(0), &contact) && self.status == SP_OK;
    return self.status;
}

/* ---- On a pack ---- */

bool sp_pack_find_body(const sp_pack *pack, const sp_state *state, uint32_t instance, sp_body *body)
{
    *body = (sp_body){.transform = sp_transform_identity()};
    const sp_disk_instance *record = sp_state_instance(pack, state, instance);
    if (!record)
        return instance == SP_TERRAIN;
    *body = (sp_body){sp_transform_load(record->transform),
                      (record->flags & SP_DISK_INSTANCE_MOVABLE) != 0};
    return sp_instance_is_on(record);
}

static sp_status sweep_in_pack(const void *pack, const sp_shape *shape, sp_vec3 move,
                               const sp_query_options *options, sp_contact *contact)
{
    return sp_sweep(pack, shape, move, options, contact);
}

static sp_status raycast_in_pack(const void *pack, const sp_ray *ray,
                                 const sp_query_options *options, sp_hit *hit)
{
    return sp_raycast(pack, ray, options, hit);
}

static bool find_body_in_pack(const void *pack, const sp_query_options *options, const sp_hit *hit,
                              sp_body *body)
{
    return sp_pack_find_body(pack, options->state, hit->instance, body);
}

static sp_surroundings pack_surroundings(const sp_pack *pack)
{
    return (sp_surroundings){
        pack, sweep_in_pack, raycast_in_pack, find_body_in_pack, SP_ERR_ARGUMENT, SP_ERR_ARGUMENT};
}

sp_status sp_character_tick(const sp_pack *pack, sp_character *character, sp_vec3 velocity,
                            float seconds, const sp_character_options *options,
                            sp_character_report *report)
{
    const sp_surroundings around = pack_surroundings(pack);
    return sp_character_tick_in(&around, character, velocity, seconds, options, true, report);
}

sp_status sp_character_move(const sp_pack *pack, sp_character *character, sp_vec3 velocity,
                            float seconds, const sp_character_options *options)
{
    const sp_surroundings around = pack_surroundings(pack);
    return sp_character_tick_in(&around, character, velocity, seconds, options, false, NULL);
}

sp_status sp_character_fits(const sp_pack *pack, sp_vec3 position,
                            const sp_character_options *options, bool *fits)
{
    const sp_surroundings around = pack_surroundings(pack);
    return sp_character_fits_in(&around, position, options, fits);
}
