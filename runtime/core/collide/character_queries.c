/* How a character sees: its pack or world and the game's obstacles together, less whatever it is
 * passing through. */
#include "runtime/core/collide/character.h"
#include "runtime/core/collide/obstacle.h"
#include "runtime/core/collide/traversal.h"

bool sp_hits_share_a_body(const sp_hit *a, const sp_hit *b)
{
    return a->instance == b->instance && a->placement.index == b->placement.index &&
           (a->instance != SP_OBSTACLE || a->triangle == b->triangle);
}

bool sp_controller_find_body(const sp_controller *self, const sp_hit *hit, sp_body *body)
{
    if (hit->instance != SP_OBSTACLE)
        return self->around.find_body(self->around.scene, &self->query, hit, body);
    if (hit->triangle >= self->options.obstacle_count)
        return false;
    const sp_shape *obstacle = &self->options.obstacles[hit->triangle];
    *body = (sp_body){sp_transform_identity(), true};
    for (int row = 0; row < 3; row++) {
        for (int axis = 0; axis < 3 && obstacle->kind == SP_SHAPE_BOX; axis++)
            body->transform.m[row][axis] = sp_v3_axis(obstacle->half_axes[axis], row);
        body->transform.m[row][3] = sp_v3_axis(obstacle->center, row);
    }
    return true;
}

bool sp_controller_is_mover(const sp_controller *self, const sp_hit *hit)
{
    sp_body body;
    return sp_controller_find_body(self, hit, &body) && body.is_mover;
}

static bool is_solid_to_character(const sp_controller *self, const sp_hit *hit)
{
    for (uint32_t i = 0; i < self->crusher_count; i++)
        if (sp_hits_share_a_body(hit, &self->crushers[i]))
            return false;
    return !self->skips_movers || !sp_controller_is_mover(self, hit);
}

static bool filter_for_character(void *context, const sp_hit *hit)
{
    const sp_controller *self = context;
    return is_solid_to_character(self, hit) &&
           (!self->query.filter || self->query.filter(self->query.filter_context, hit));
}

/* A ray is a sphere of no size to the obstacles. */
static bool look(sp_controller *self, const sp_ray *ray, const sp_shape *shape, sp_vec3 move,
                 sp_contact *contact)
{
    const sp_surroundings *around = &self->around;
    sp_query_options query = self->query;
    if (self->skips_movers || self->crusher_count > 0) {
        query.filter = filter_for_character;
        query.filter_context = self;
    }
    *contact = (sp_contact){.hit = sp_hit_none()};
    if (self->status != SP_OK)
        return false;
    self->status = ray ? around->raycast(around->scene, ray, &query, &contact->hit)
                       : around->sweep(around->scene, shape, move, &query, contact);
    if (self->status != SP_OK) {
        self->culprit = contact->hit.placement;
        *contact = (sp_contact){.hit = sp_hit_none()};
        return false;
    }
    if (ray)
        contact->fraction =
            contact->hit.triangle == SP_NONE ? 1 : contact->hit.distance / ray->max_distance;

    sp_hit obstacle = {.instance = SP_OBSTACLE};
    for (; obstacle.triangle < self->options.obstacle_count; obstacle.triangle++)
        if (obstacle.triangle != self->options.skip_obstacle &&
            is_solid_to_character(self, &obstacle))
            sp_sweep_obstacle(shape, move, &self->options.obstacles[obstacle.triangle],
                              obstacle.triangle, contact);
    return contact->hit.triangle != SP_NONE;
}

bool sp_controller_sweep(sp_controller *self, sp_vec3 feet, sp_vec3 move, sp_contact *contact)
{
    sp_shape capsule = sp_character_shape(feet, &self->options);
    bool met = look(self, NULL, &capsule, move, contact);
    self->met_overlap |= contact->depth > 0;
    return met;
}

bool sp_controller_raycast(sp_controller *self, const sp_ray *ray, sp_hit *hit)
{
    sp_shape point = sp_shape_sphere(ray->origin, 0);
    sp_contact contact = {.hit = sp_hit_none()};
    bool met = ray->max_distance > 0 &&
               look(self, ray, &point, sp_v3_scale(ray->direction, ray->max_distance), &contact);
    *hit = contact.hit;
    return met;
}

void sp_controller_touch(sp_controller *self, const sp_hit *hit, sp_vec3 normal, uint32_t flags)
{
    if (!(flags & SP_TOUCH_GROUND))
        flags |= sp_controller_is_walkable(self, normal)                 ? SP_TOUCH_GROUND
                 : sp_controller_is_walkable(self, sp_v3_negate(normal)) ? SP_TOUCH_CEILING
                                                                         : SP_TOUCH_WALL;
    sp_touch_list *list = &self->touches;
    for (uint32_t i = 0; i < list->count; i++) {
        const sp_touch *known = &list->items[i];
        if (known->flags == flags && known->hit.node == hit->node &&
            sp_hits_share_a_body(&known->hit, hit))
            return;
    }
    /* The last place goes to the latest, which is the ground in the end. */
    list->count = sp_min_u32(list->count + 1, SP_MAX_TOUCHES);
    list->items[list->count - 1] = (sp_touch){.hit = *hit, .normal = normal, .flags = flags};
}
