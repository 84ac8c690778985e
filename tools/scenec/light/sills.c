/* The lightmap is not cut where a door stands, since the door is not always there. So while it is
 * closed, the texels under it take the light of its darker side, as those under a thin wall do. The
 * rest of their light moves to the layer in which that door is open. */
#include "tools/scenec/light/sills.h"

/* A sill is left alone unless it is this many times brighter than one side. */
#define SILL_CONTRAST 1.5f

/* Links that are followed to get clear of a door. */
#define MAX_STEPS 4

/* In metres, along the door's normal. */
static float depth_of(const sp_disk_light_door *door, const sp_texel_sample *sample)
{
    return sp_v3_dot(sp_v3_sub(sample->position, sp_v3_load(door->center)), sp_door_normal(door));
}

/* How far along the door's normal a lookup reaches from the sample. */
static float reach_of(const sp_disk_light_door *door, const sp_texel_sample *sample)
{
    sp_vec3 normal = sp_door_normal(door);
    return fabsf(sp_v3_dot(sample->steps[0], normal)) + fabsf(sp_v3_dot(sample->steps[1], normal));
}

static bool straddles(const sp_disk_light_door *door, const sp_texel_sample *sample)
{
    return fabsf(depth_of(door, sample)) < reach_of(door, sample);
}

static bool is_in_doorway(const sp_disk_light_door *door, const sp_texel_sample *sample)
{
    sp_vec3 offset = sp_v3_sub(sample->position, sp_v3_load(door->center));
    for (int k = 0; k < 2; k++) {
        sp_vec3 axis = sp_v3_load(door->half_axes[k]);
        if (fabsf(sp_v3_dot(offset, sp_v3_normalize(axis))) >
            sp_v3_length(axis) + SP_SAMPLE_REACH * sp_sample_size(sample))
            return false;
    }
    return true;
}

/* Follows the links toward one side of the door, as far as they go or until they are clear of it.
 */
static uint32_t walk_out(const sp_texel_samples *samples, const sp_disk_light_door *door,
                         uint32_t index, float sign)
{
    const sp_texel_sample *all = samples->list.items;
    for (int step = 0; step < MAX_STEPS && straddles(door, &all[index]); step++) {
        uint32_t furthest = index;
        for (uint32_t side = 0; side < 4; side++) {
            uint32_t next = samples->links[index].next[side] / 4;
            if (sign * depth_of(door, &all[next]) > sign * depth_of(door, &all[furthest]))
                furthest = next;
        }
        index = furthest;
    }
    return index;
}

static void add_sill(sp_arena *arena, sp_texel_samples *samples, const sp_doors *doors,
                     sp_sill sill, sp_sills *sills)
{
    const sp_disk_light_door *door = &doors->list.items[sill.door];
    sp_texel_sample *all = samples->list.items;
    sp_texel_sample *own = &all[sill.sample];
    own->jitter = sp_min(own->jitter, fabsf(depth_of(door, own)) / reach_of(door, own));
    for (uint32_t side = 0; side < 4; side++) {
        uint32_t next = samples->links[sill.sample].next[side] / 4;
        if ((depth_of(door, &all[next]) < 0) != (depth_of(door, own) < 0))
            sills->links[sill.sample].next[side] = 4 * sill.sample + (side + 2) % 4;
    }
    for (int k = 0; k < 2; k++)
        sill.beyond[k] = walk_out(samples, door, sill.sample, k == 0 ? -1 : 1);
    *SP_PUSH(arena, sills->list) = sill;
}

sp_sills sp_sills_find(sp_arena *arena, sp_texel_samples *samples, const sp_doors *doors)
{
    sp_sills sills = {.links = samples->links};
    if (doors->list.count == 0)
        return sills;
    sills.links = sp_arena_copy(arena, samples->links, samples->list.count, sizeof(sp_links));
    for (uint32_t i = 0; i < samples->list.count; i++) {
        const sp_texel_sample *sample = &samples->list.items[i];
        sp_box around = sp_box_grow((sp_box){sample->position, sample->position},
                                    SP_SAMPLE_REACH * sp_sample_size(sample));
        sp_box_query near = sp_box_overlap(&doors->tree, around);
        for (uint32_t door; sp_box_query_next(&near, &door);) {
            if (straddles(&doors->list.items[door], sample) &&
                is_in_doorway(&doors->list.items[door], sample))
                add_sill(arena, samples, doors, (sp_sill){.sample = i, .door = door}, &sills);
        }
    }
    return sills;
}

void sp_sills_darken(sp_arena *arena, const sp_sills *sills, const sp_door_set *doors,
                     sp_estimate *light, sp_sill_lights *taken)
{
    for (size_t i = 0; i < sills->list.count; i++) {
        const sp_sill *sill = &sills->list.items[i];
        uint16_t open = sp_door_term(sill->door, false);
        float own = sp_luminance(light[sill->sample].color);
        float darker = sp_min(sp_luminance(light[sill->beyond[0]].color),
                              sp_luminance(light[sill->beyond[1]].color));
        if (own <= SILL_CONTRAST * sp_max(darker, 0) || sp_door_set_has(doors, open) ||
            sp_door_set_size(doors) == SP_DISK_LAYER_DOORS)
            continue;
        sp_sill_light excess = {.doors = *doors, .sample = sill->sample};
        sp_estimate_add(&excess.light, &light[sill->sample], 1 - sp_max(darker, 0) / own);
        sp_estimate_add(&light[sill->sample], &excess.light, -1);
        if (sp_door_set_add(&excess.doors, open))
            *SP_PUSH(arena, *taken) = excess;
    }
}
