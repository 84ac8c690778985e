/* Most floors are cut under a door, and their samples need only keep to their own sides of it.
 *
 * Where there is no cut, the texels under a closed door take the light of its darker side, as those
 * under a thin wall do. The rest of their light moves to the layer in which that door is open. */
#include "tools/scenec/light/sills.h"

/* A sill is left alone unless it is this many times brighter than one side. */
#define SILL_CONTRAST 1.5f

/* Links that are followed to get clear of a door. */
#define MAX_STEPS 4

/* In metres: how far a cut may be from the middle of its door, if the leaf is thick enough to hide
 * that. */
#define CUT_SLACK 0.01f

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

/* Clear of the middle by more than rounding, wherever in its jitter a path starts. */
static void keep_to_side(const sp_tracer *tracer, const sp_disk_light_door *door, float sign,
                         sp_texel_sample *sample)
{
    float margin =
        sp_ray_offset(&tracer->surfaces, sample->position) +
        sp_max(sample->rise, sample->climb) * fabsf(sp_v3_dot(sample->face, sp_door_normal(door)));
    float spare = sign * depth_of(door, sample) - margin;
    if (spare < 0)
        sample->position = sp_v3_add_scaled(sample->position, sp_door_normal(door), -sign * spare);
    sample->jitter = sp_clamp(spare / reach_of(door, sample), 0, sample->jitter);
}

static void cut_links(const sp_disk_light_door *door, uint32_t index, sp_sills *sills)
{
    const sp_texel_sample *all = sills->samples->list.items;
    for (uint32_t side = 0; side < 4; side++) {
        uint32_t next = sills->links[index].next[side] / 4;
        if ((depth_of(door, &all[next]) < 0) != (depth_of(door, &all[index]) < 0))
            sills->links[index].next[side] = 4 * index + (side + 2) % 4;
    }
}

/* The least and the greatest depth of the samples that a lookup blends with that of a texel. */
static sp_vec2 depths_around(const sp_texel_samples *samples, const sp_disk_light_door *door,
                             sp_texel texel)
{
    sp_vec2 range = {FLT_MAX, -FLT_MAX};
    for (uint32_t i = 0; i < 9; i++) {
        uint32_t x = texel.x + i % 3 - 1;
        uint32_t row = texel.row + i / 3 - 1;
        if (x >= samples->width || row >= sp_samples_row_count(samples))
            continue;
        uint32_t index = samples->texels[(size_t)row * samples->width + x];
        if (index == SP_NONE)
            continue;
        float depth = depth_of(door, &samples->list.items[index]);
        range = (sp_vec2){sp_min(range.x, depth), sp_max(range.y, depth)};
    }
    return range;
}

/* A sample in a doorway. */
typedef struct threshold {
    sp_sill sill;
    bool straddles;
    float sign;  /* of the side that it belongs to */
    bool is_cut; /* its chart ends under the door, so it shows on that side alone */
} threshold;

typedef SP_LIST(threshold) threshold_list;

static threshold judge(const sp_texel_samples *samples, const sp_disk_light_door *door,
                       sp_texel texel, sp_sill sill)
{
    const sp_texel_sample *sample = &samples->list.items[sill.sample];
    threshold found = {sill, straddles(door, sample), depth_of(door, sample) < 0 ? -1 : 1, false};
    if (!found.straddles || (sample->flags & SP_SAMPLE_VERTEX))
        return found;
    sp_vec2 range = depths_around(samples, door, texel);
    float slack = sp_min(CUT_SLACK, door->half_thickness / 2) +
                  sp_ray_offset(&samples->tracer->surfaces, sample->position);
    bool behind = range.x < -slack;
    bool before = range.y > slack;
    found.is_cut = behind != before;
    if (found.is_cut)
        found.sign = before ? 1 : -1;
    return found;
}

static threshold_list find_thresholds(sp_arena *arena, const sp_texel_samples *samples,
                                      const sp_doors *doors)
{
    threshold_list found = {0};
    for (size_t i = 0; i < sp_samples_row_count(samples) * samples->width; i++) {
        uint32_t index = samples->texels[i];
        if (index == SP_NONE)
            continue;
        const sp_texel_sample *sample = &samples->list.items[index];
        sp_texel texel = {(uint32_t)(i % samples->width), (uint32_t)(i / samples->width)};
        sp_box around = sp_box_grow((sp_box){sample->position, sample->position},
                                    SP_SAMPLE_REACH * sp_sample_size(sample));
        sp_box_query near = sp_box_overlap(&doors->tree, around);
        for (uint32_t door; sp_box_query_next(&near, &door);) {
            if (is_in_doorway(&doors->list.items[door], sample))
                *SP_PUSH(arena, found) = judge(samples, &doors->list.items[door], texel,
                                               (sp_sill){.sample = index, .door = door});
        }
    }
    return found;
}

sp_sills sp_sills_find(sp_arena *arena, sp_texel_samples *samples, const sp_doors *doors)
{
    sp_sills sills = {.doors = doors, .samples = samples, .links = samples->links};
    if (doors->list.count == 0)
        return sills;
    sills.of_samples = SP_NEW(arena, uint32_t, samples->list.count);
    sills.links = sp_arena_copy(arena, samples->links, samples->list.count, sizeof(sp_links));
    threshold_list all = find_thresholds(arena, samples, doors);
    for (size_t i = 0; i < all.count; i++) {
        const threshold *at = &all.items[i];
        sp_texel_sample *sample = &samples->list.items[at->sill.sample];
        if (at->straddles)
            keep_to_side(samples->tracer, &doors->list.items[at->sill.door], at->sign, sample);
        sample->flags |= at->is_cut ? SP_SAMPLE_AT_DOOR : 0;
    }
    for (size_t i = 0; i < all.count; i++) {
        sp_sill sill = all.items[i].sill;
        const sp_disk_light_door *door = &doors->list.items[sill.door];
        cut_links(door, sill.sample, &sills);
        if (!all.items[i].straddles || all.items[i].is_cut)
            continue;
        for (int k = 0; k < 2; k++)
            sill.beyond[k] = walk_out(samples, door, sill.sample, k == 0 ? -1 : 1);
        *SP_PUSH(arena, sills.list) = sill;
        sills.of_samples[sill.sample] = (uint32_t)sills.list.count;
    }
    return sills;
}

uint32_t sp_sills_resolve(const sp_sills *sills, uint32_t sample, const sp_ray *ray, float distance)
{
    if (!sills || !sills->of_samples || sample == SP_NONE || sills->of_samples[sample] == 0)
        return sample;
    const sp_sill *sill = &sills->list.items[sills->of_samples[sample] - 1];
    const sp_disk_light_door *door = &sills->doors->list.items[sill->door];
    const sp_texel_sample *all = sills->samples->list.items;
    sp_texel_sample end = {.position = sp_v3_add_scaled(ray->origin, ray->direction, distance)};
    bool is_before = depth_of(door, &end) >= 0;
    if ((depth_of(door, &all[sample]) >= 0) == is_before)
        return sample;
    uint32_t other = sill->beyond[is_before];
    return (depth_of(door, &all[other]) >= 0) == is_before ? other : SP_NONE;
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
