/* Doors as light sees them: what they hide, and the light on their two faces. */
#include "runtime/core/light/layers.h"

#include "runtime/core/scene/state.h"

uint32_t sp_light_door_find(const sp_pack *pack, uint32_t node)
{
    for (uint32_t low = 0, high = SP_COUNT(pack, LIGHT_DOORS); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        uint32_t found = SP_ARRAY(pack, LIGHT_DOORS)[middle].node;
        if (found == node)
            return middle;
        if (found < node)
            low = middle + 1;
        else
            high = middle;
    }
    return SP_NONE;
}

float sp_door_openness(const sp_pack *pack, uint32_t node)
{
    const sp_disk_light_door *door = SP_AT(pack, LIGHT_DOORS, sp_light_door_find(pack, node));
    return door ? door->openness : 1;
}

static sp_vec3 light_door_cross(const sp_disk_light_door *door)
{
    return sp_v3_cross(sp_v3_load(door->half_axes[0]), sp_v3_load(door->half_axes[1]));
}

bool sp_is_behind_a_door(const sp_pack *pack, sp_vec3 from, sp_vec3 to)
{
    const float margin = 1.05f; /* covers the gap between a leaf and its frame */
    for (uint32_t i = 0; i < SP_COUNT(pack, LIGHT_DOORS); i++) {
        const sp_disk_light_door *door = &SP_ARRAY(pack, LIGHT_DOORS)[i];
        if (door->openness >= 0.5f)
            continue;
        sp_vec3 cross = light_door_cross(door);
        sp_vec3 start = sp_v3_sub(from, sp_v3_load(door->center));
        sp_vec3 end = sp_v3_sub(to, sp_v3_load(door->center));
        float before = sp_v3_dot(start, cross);
        float after = sp_v3_dot(end, cross);
        bool inside = before * after < 0;
        for (int k = 0; k < 2 && inside; k++) {
            sp_vec3 axis = sp_v3_load(door->half_axes[k]);
            inside = fabsf(sp_v3_dot(sp_v3_lerp(start, end, before / (before - after)), axis)) <
                     margin * sp_v3_dot(axis, axis);
        }
        if (inside)
            return true;
    }
    return false;
}

/* Adds `irradiance` times ((1 + t) / 2)^2, with t the cosine between a normal and `side`. That is
 * nothing on the opposite face, and next to nothing on its mouldings. */
static void add_door_face(sp_harmonics *sum, sp_vec3 side, sp_vec3 irradiance)
{
    static const float factors[SP_HARMONIC_TERMS] = {1 / 3.0f, 0.5f, 0.5f,     0.5f,     0.5f,
                                                     0.5f,     0.5f, 1 / 8.0f, 1 / 24.0f};
    float basis[SP_HARMONIC_TERMS];
    sp_harmonics_basis(side, basis);
    for (int i = 0; i < SP_HARMONIC_TERMS; i++)
        sp_v3_store(sum->terms[i],
                    sp_v3_add_scaled(sp_v3_load(sum->terms[i]), irradiance, basis[i] * factors[i]));
}

/* `eye` may be NULL. */
sp_status sp_light_on_door(const sp_pack *pack, const sp_state *state, uint32_t instance,
                           const sp_vec3 *eye, sp_harmonics *light)
{
    const float clearance = 0.05f; /* metres in front of the leaf */
    *light = (sp_harmonics){0};
    const sp_disk_instance *compiled = SP_AT(pack, INSTANCES, instance);
    const sp_disk_instance *placed = sp_state_instance(pack, state, instance);
    if (!compiled || !placed)
        return SP_ERR_ARGUMENT;
    const sp_disk_light_door *door =
        SP_AT(pack, LIGHT_DOORS, sp_light_door_find(pack, compiled->door));
    if (!door)
        return SP_ERR_MISSING;

    sp_transform back = sp_transform_load(compiled->inverse);
    sp_transform forth = sp_transform_load(placed->transform);
    sp_vec3 center =
        sp_transform_point(&forth, sp_transform_point(&back, sp_v3_load(door->center)));
    sp_vec3 sides[2];
    sides[0] = sp_v3_normalize(
        sp_transform_vector(&forth, sp_transform_vector(&back, light_door_cross(door))));
    sides[1] = sp_v3_negate(sides[0]);
    float faces[2][3];
    for (int i = 0; i < 2; i++) {
        sp_harmonics room;
        sp_vec3 point = sp_v3_add_scaled(center, sides[i], door->half_thickness + clearance);
        if (eye && door->openness == 0 && sp_v3_dot(sp_v3_sub(*eye, center), sides[i]) > 0)
            return sp_light_at_point(pack, point, instance, light);
        sp_status status = sp_light_at_point(pack, point, instance, &room);
        if (status != SP_OK)
            return status;
        sp_harmonics_irradiance(&room, sides[i], faces[i]);
    }
    sp_vec3 shared = sp_v3_min(sp_v3_load(faces[0]), sp_v3_load(faces[1]));
    sp_v3_store(light->terms[0], shared);
    for (int i = 0; i < 2; i++)
        add_door_face(light, sides[i], sp_v3_sub(sp_v3_load(faces[i]), shared));
    return SP_OK;
}
