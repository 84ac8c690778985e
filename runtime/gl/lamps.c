/* The lamps that are added at each pixel: those of the pack that were not baked, then the host's
 * own. The ones that matter most are chosen for each view. */
#include "runtime/gl/scene.h"

#include "runtime/core/base/vec.h"

/* Metres. No lamp is taken to be nearer, as in sp_light_incident. */
#define MIN_LAMP_DISTANCE 0.01f
/* The least gap between the cosines of a spot's two angles, as in sp_light_incident. */
#define MIN_CONE_GAP 1e-4f

/* ---- What the host sets ---- */

sp_light sp_gl_light_defaults(void)
{
    return (sp_light){.name = "",
                      .node = SP_NONE,
                      .type = SP_LIGHT_POINT,
                      .bake = SP_BAKE_NONE,
                      .direction = {0, -1, 0},
                      .right = {1, 0, 0},
                      .color = {1, 1, 1},
                      .intensity = 100,
                      .outer = 45,
                      .size = {1, 1}};
}

static bool are_amounts(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(values[i] >= 0 && values[i] <= FLT_MAX))
            return false;
    return true;
}

static bool is_sound(const sp_gl_scene *scene, const sp_light *lamp)
{
    const float amounts[] = {lamp->intensity,
                             lamp->inner,
                             lamp->outer,
                             lamp->radius,
                             lamp->size[0],
                             lamp->size[1],
                             lamp->range,
                             sp_v3_length(lamp->position),
                             sp_v3_length(lamp->direction),
                             sp_v3_length(lamp->right)};
    return lamp->type <= SP_LIGHT_AREA && are_amounts(lamp->color, 3) &&
           are_amounts(amounts, sizeof amounts / sizeof *amounts) &&
           (lamp->type == SP_LIGHT_POINT || sp_v3_length(lamp->direction) > 0) &&
           (lamp->node == SP_NONE || lamp->node < scene->info.node_count);
}

sp_status sp_gl_scene_set_lights(sp_gl_scene *scene, const sp_light *lights, uint32_t count)
{
    if (!scene || (count > 0 && !lights) || count > UINT32_MAX - scene->info.light_count)
        return SP_ERR_ARGUMENT;
    for (uint32_t i = 0; i < count; i++)
        if (!is_sound(scene, &lights[i]))
            return SP_ERR_ARGUMENT;
    sp_gl_lighting *lighting = &scene->lighting;
    if (!SP_GL_RESERVE(scene->renderer, lighting->added_lamps, lighting->added_capacity, count))
        return SP_ERR_GRAPHICS;
    for (uint32_t i = 0; i < count; i++) {
        sp_light *kept = &lighting->added_lamps[i];
        *kept = lights[i];
        kept->name = "";
        kept->bake = SP_BAKE_NONE;
        kept->direction = sp_v3_normalize(kept->direction);
    }
    lighting->added_count = count;
    return SP_OK;
}

sp_status sp_gl_scene_set_light_factor(sp_gl_scene *scene, uint32_t light, const float factor[3])
{
    if (!scene || light >= scene->info.light_count || !factor || !are_amounts(factor, 3))
        return SP_ERR_ARGUMENT;
    sp_gl_lighting *lighting = &scene->lighting;
    if (!lighting->lamp_factors) {
        lighting->lamp_factors =
            sp_gl_allocate(scene->renderer, scene->info.light_count, sizeof(sp_vec3));
        if (!lighting->lamp_factors)
            return SP_ERR_GRAPHICS;
        for (uint32_t i = 0; i < scene->info.light_count; i++)
            lighting->lamp_factors[i] = sp_v3_splat(1);
    }
    lighting->lamp_factors[light] = sp_v3_load(factor);
    return SP_OK;
}

/* ---- A lamp as it is now ---- */

/* Undoes sp_transform_vector by Cramer's rule. Zero if the transform flattens space. */
static sp_vec3 inverse_transform_vector(const sp_transform *transform, sp_vec3 vector)
{
    float determinant = sp_transform_determinant(transform);
    float parts[3] = {0};
    for (int axis = 0; axis < 3 && determinant != 0; axis++) {
        sp_vec3 across = sp_v3_cross(sp_transform_column(transform, (axis + 1) % 3),
                                     sp_transform_column(transform, (axis + 2) % 3));
        parts[axis] = sp_v3_dot(across, vector) / determinant;
    }
    return sp_v3_load(parts);
}

/* Carries a light along with its node. False if the node is off. */
static bool follow_node(const sp_pack *pack, const sp_state *state, sp_light *light)
{
    sp_pose pose;
    sp_node node;
    if (light->node == SP_NONE || sp_state_get_pose(pack, state, light->node, &pose) != SP_OK)
        return true;
    if (pose.flags & SP_POSE_MOVED && sp_node_get(pack, light->node, &node) == SP_OK) {
        sp_vec3 offset = sp_v3_sub(light->position, sp_transform_column(&node.world, 3));
        light->position =
            sp_transform_point(&pose.world, inverse_transform_vector(&node.world, offset));
        light->direction = sp_v3_normalize(sp_transform_vector(
            &pose.world, inverse_transform_vector(&node.world, light->direction)));
    }
    return pose.flags & SP_POSE_ON;
}

uint32_t sp_gl_lamp_count(const sp_gl_scene *scene)
{
    return scene->info.light_count + scene->lighting.added_count;
}

/* Keeps the colour's largest part 1. False if no light is left. */
static bool apply_factor(sp_light *light, sp_vec3 factor)
{
    sp_vec3 color = sp_v3_mul(sp_v3_load(light->color), factor);
    float largest = sp_v3_largest(color);
    light->intensity = sp_min(light->intensity * largest, FLT_MAX);
    if (!(light->intensity > 0))
        return false;
    sp_v3_store(light->color, sp_v3(color.x / largest, color.y / largest, color.z / largest));
    return true;
}

bool sp_gl_lamp_get(const sp_gl_scene *scene, const sp_state *state, uint32_t index,
                    sp_light *light)
{
    const sp_gl_lighting *lighting = &scene->lighting;
    sp_vec3 factor = sp_v3_splat(1);
    if (index >= scene->info.light_count)
        *light = lighting->added_lamps[index - scene->info.light_count];
    else if (sp_light_get(scene->pack, index, light) != SP_OK ||
             (light->bake == SP_BAKE_ALL && lighting->baked))
        return false;
    else if (lighting->lamp_factors)
        factor = lighting->lamp_factors[index];
    return apply_factor(light, factor) && follow_node(scene->pack, state, light);
}

/* ---- Choosing ---- */

sp_gl_lamp sp_gl_lamp_make(const sp_light *light, sp_vec3 eye)
{
    sp_gl_lamp lamp = {.position = light->position,
                       .is_local = 1,
                       .color = sp_v3_scale(sp_v3_load(light->color), light->intensity),
                       .radius = sp_max(light->radius, MIN_LAMP_DISTANCE),
                       .direction = light->direction,
                       .cone_offset = 1};
    if (light->range > 0 && light->type != SP_LIGHT_SUN)
        lamp.inverse_range_squared = 1 / (light->range * light->range);
    float distance = sp_v3_distance(light->position, eye);
    lamp.weight = light->intensity / (1 + distance * distance);

    if (light->type == SP_LIGHT_SUN) {
        lamp.position = sp_v3_negate(light->direction);
        lamp.is_local = 0;
        lamp.radius = sp_min(sp_radians(light->radius), 1);
        lamp.weight = light->intensity;
    } else if (light->type == SP_LIGHT_SPOT) {
        float outer = cosf(sp_radians(light->outer));
        lamp.is_spot = 1;
        lamp.cone_scale = 1 / sp_max(cosf(sp_radians(light->inner)) - outer, MIN_CONE_GAP);
        lamp.cone_offset = -outer * lamp.cone_scale;
    } else if (light->type == SP_LIGHT_AREA) {
        lamp.cone_scale = 1;
        lamp.cone_offset = 0;
    }
    return lamp;
}

void sp_gl_choose_lamps(sp_gl_scene *scene, const sp_state *state, sp_vec3 eye)
{
    sp_gl_lighting *lighting = &scene->lighting;
    lighting->lamp_count = 0;
    const uint32_t own_count = sp_gl_lamp_count(scene);
    for (uint32_t i = 0; i < own_count + scene->guests.lamp_count; i++) {
        sp_light light;
        if (i >= own_count)
            light = scene->guests.lamps[i - own_count];
        else if (!sp_gl_lamp_get(scene, state, i, &light))
            continue;
        sp_gl_lamp lamp = sp_gl_lamp_make(&light, eye);
        if (lighting->lamp_count < SP_GL_MAX_LAMPS) {
            lighting->lamps[lighting->lamp_count++] = lamp;
            continue;
        }
        sp_gl_lamp *weakest = lighting->lamps;
        for (int k = 1; k < SP_GL_MAX_LAMPS; k++)
            if (lighting->lamps[k].weight < weakest->weight)
                weakest = &lighting->lamps[k];
        if (lamp.weight > weakest->weight)
            *weakest = lamp;
    }
    /* Suns come first, since the shaders look up their shadows in a loop of their own. */
    for (uint32_t i = 0, sun_count = 0; i < lighting->lamp_count; i++) {
        sp_gl_lamp lamp = lighting->lamps[i];
        if (lamp.is_local != 0)
            continue;
        lighting->lamps[i] = lighting->lamps[sun_count];
        lighting->lamps[sun_count++] = lamp;
    }
}
