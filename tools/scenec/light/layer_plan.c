/* Decides what is worth keeping of a group's coarse layers, and where they must be baked finely.
 *
 * Every judgement is against the group's own light, since that is all there is when the others are
 * off. A layer of doors is also judged against the light *beneath* it, which is there whenever it
 * is. Light fades out below a threshold rather than ends, so that no edge shows. What a layer of
 * doors loses goes to the others at that place, which keeps the sum with every door open. */
#include "tools/scenec/light/radiosity.h"

#include "runtime/core/base/elementary.h"
#include "runtime/core/base/radix_sort.h"

/* Rounds of blending an element's indirect light with its neighbours'. */
#define SMOOTHING_ROUNDS 5u

/* In the first round, a neighbour that differs by this many variances counts for nothing. */
#define SMOOTHING_TOLERANCE 9.0f

/* A ray's variance is taken to be at least this share of the light squared. */
#define MIN_VARIANCE 0.25f

/* The cut-off is at most this share of the group's typical light. */
#define MAX_CUTOFF_SHARE 0.0004f

/* A layer of doors is dropped below these shares of the light beneath it: if it is there with every
 * door open, and if not. One of several doors is also dropped below a share of all the light. */
#define MIN_OPEN_SHARE 0.01f
#define MIN_CLOSED_SHARE 0.02f
#define MIN_SHARE_OF_ALL 0.015f

/* The most that the layers which are kept are raised for those that are not. */
#define MAX_GAIN 4.0f

/* At the default quality, texels gather their own light from this many times the cut-off; and in a
 * layer of doors, from these shares of the light beneath it and of all the light. */
#define FINE_CUTOFFS 250.0f
#define FINE_SHARE 0.3f
#define FINE_SHARE_OF_ALL 0.15f

/* A scene of fewer samples than this gathers fainter light in proportion, since that takes little
 * time. Its few elements would blur a room into the next. */
#define SMALL_SCENE 100000.0f

typedef struct planner {
    const sp_elements *elements;
    const sp_receiver *receivers;
    sp_arena *arena;
    sp_coarse_layers *layers;
    float cutoff;
    sp_coarse_light *light[2]; /* for each element; zero but for those in `active` */
    bool *is_active;
    sp_sort_pair *active;
    uint32_t active_count;
    float *totals; /* for each receiver, the lux of the layers that are on with every door open */
    float *kept;   /* the same, of what is kept of them */
} planner;

static float lux_of(const sp_coarse_light *light)
{
    return sp_luminance(sp_v3_add(light->direct, light->indirect));
}

/* From 0 at `threshold` to 1 at twice that. */
static float fade_in(float value, float threshold)
{
    if (!(threshold > 0))
        return value > 0 ? 1 : 0;
    float t = sp_clamp(value / threshold - 1, 0, 1);
    return t * t * (3 - 2 * t);
}

/* ---- Smoothing ---- */

static void activate(planner *p, uint32_t element)
{
    if (!p->is_active[element]) {
        p->is_active[element] = true;
        p->active[p->active_count++].key = element;
    }
}

/* Activates the neighbours of the entries from `first` on, and returns where the new ones start. */
static uint32_t grow(planner *p, uint32_t first)
{
    const sp_elements *elements = p->elements;
    uint32_t end = p->active_count;
    for (uint32_t i = first; i < end; i++) {
        const uint32_t *starts = elements->neighbour_starts + p->active[i].key;
        for (uint32_t k = starts[0]; k < starts[1]; k++)
            activate(p, elements->neighbours[k].element);
    }
    return end;
}

/* Of the indirect luminance that the element's own rays measure. */
static float variance_of(const planner *p, const sp_coarse_light *light, uint32_t element)
{
    float mean = sp_luminance(light->indirect);
    return sp_max(light->path_square - mean * mean, MIN_VARIANCE * mean * mean) /
           (float)p->receivers[element].ray_count;
}

/* A neighbour counts only as far as their noise explains their difference, or else a bright room
 * would seep through its doorway. `tolerance` is in variances. */
static sp_coarse_light blend(const planner *p, const sp_coarse_light *all, uint32_t element,
                             float tolerance)
{
    const sp_elements *elements = p->elements;
    const sp_coarse_light *own = &all[element];
    float variance = variance_of(p, own, element);
    sp_coarse_light sum = *own;
    for (uint32_t k = elements->neighbour_starts[element];
         k < elements->neighbour_starts[element + 1]; k++) {
        sp_tap tap = elements->neighbours[k];
        const sp_coarse_light *other = &all[tap.element];
        sp_vec3 step = sp_v3_sub(other->indirect, own->indirect);
        float allowed = tolerance * (variance + variance_of(p, other, tap.element)) + FLT_MIN;
        float weight =
            tap.weight * sp_max(1 - sp_luminance(step) * sp_luminance(step) / allowed, 0);
        sum.indirect = sp_v3_add_scaled(sum.indirect, step, weight);
        sum.direction =
            sp_v3_add_scaled(sum.direction, sp_v3_sub(other->direction, own->direction), weight);
        sum.path_square += (other->path_square - own->path_square) * weight;
        sum.emitter_square += (other->emitter_square - own->emitter_square) * tap.weight;
    }
    return sum;
}

static sp_coarse_light with_level(const sp_elements *elements, const sp_coarse_light *all,
                                  uint32_t element)
{
    sp_coarse_light light = all[element];
    light.receiver = element;
    for (uint32_t k = elements->neighbour_starts[element];
         k < elements->neighbour_starts[element + 1]; k++) {
        const sp_coarse_light *other = &all[elements->neighbours[k].element];
        light.level = sp_max(light.level, lux_of(other));
        light.near_direct |= sp_v3_largest(other->direct) > 0;
    }
    return light;
}

static void smooth_layer(planner *p, sp_coarse_layer *layer)
{
    const sp_coarse_light *old = layer->light.items;
    size_t probe_count = layer->probes.count;
    size_t element_count = layer->light.count - probe_count;
    p->active_count = 0;
    for (size_t i = 0; i < element_count; i++) {
        activate(p, old[i].receiver);
        p->light[0][old[i].receiver] = old[i];
    }
    uint32_t frontier = 0;
    for (uint32_t round = 0; round < SMOOTHING_ROUNDS; round++) {
        frontier = grow(p, frontier);
        for (uint32_t i = 0; i < p->active_count; i++)
            p->light[(round + 1) % 2][p->active[i].key] =
                blend(p, p->light[round % 2], p->active[i].key,
                      SMOOTHING_TOLERANCE / (float)(1 + 2 * round));
    }
    grow(p, frontier);
    sp_sort_pairs(p->active, p->active + p->elements->count, p->active_count);

    sp_coarse_light *light = SP_NEW(p->arena, sp_coarse_light, p->active_count + probe_count);
    for (uint32_t i = 0; i < p->active_count; i++)
        light[i] = with_level(p->elements, p->light[SMOOTHING_ROUNDS % 2], p->active[i].key);
    for (uint32_t i = 0; i < p->active_count; i++) {
        uint32_t element = p->active[i].key;
        p->light[0][element] = p->light[1][element] = (sp_coarse_light){0};
        p->is_active[element] = false;
    }
    for (size_t i = 0; i < probe_count; i++) {
        light[p->active_count + i] = old[element_count + i];
        light[p->active_count + i].level = lux_of(&old[element_count + i]);
    }
    layer->light.items = light;
    layer->light.count = layer->light.capacity = p->active_count + probe_count;
}

/* ---- Judging ---- */

/* The lux at which the group's light is typically received: a geometric mean, weighted by flux. */
static float typical_lux(const planner *p)
{
    double flux = 0;
    double logarithms = 0;
    for (uint32_t e = 0; e < p->elements->first_door; e++) {
        float size = sp_sample_size(sp_element_member(p->elements, e, 0));
        double share = (double)p->totals[e] * size * size * sp_element_size(p->elements, e);
        if (share > 0) {
            flux += share;
            logarithms += share * sp_log(p->totals[e]);
        }
    }
    return flux > 0 ? (float)sp_exp(logarithms / flux) : FLT_MAX;
}

/* Sets each gain by the other layers alone. */
static void weigh_layer(planner *p, sp_coarse_layer *layer)
{
    const sp_coarse_layer *below[SP_MAX_SUBLAYERS];
    uint32_t below_count = sp_sublayers(p->layers, layer, below) - 1;
    bool is_open = sp_door_set_is_open(&layer->doors);
    float share_of_all = sp_door_set_size(&layer->doors) > 1 ? MIN_SHARE_OF_ALL : 0;
    for (size_t i = 0; i < layer->light.count; i++) {
        sp_coarse_light *light = &layer->light.items[i];
        float threshold = share_of_all * p->totals[light->receiver];
        for (uint32_t k = 0; k < below_count && light->level > threshold; k++) {
            const sp_coarse_light *other = SP_FIND_RECEIVER(below[k]->light, light->receiver);
            light->beneath += other ? lux_of(other) : 0;
        }
        threshold += light->beneath * (is_open ? MIN_OPEN_SHARE : MIN_CLOSED_SHARE);
        light->gain = fade_in(light->level, threshold);
        p->kept[light->receiver] += is_open ? light->gain * lux_of(light) : 0;
    }
}

/* `coarseness` is 1 at the default quality, and falls as that rises. */
static void finish_layer(const planner *p, float coarseness, sp_coarse_layer *layer)
{
    bool is_open = sp_door_set_is_open(&layer->doors);
    float share_of_all = sp_door_set_size(&layer->doors) > 1 ? FINE_SHARE_OF_ALL : 0;
    float cutoffs = FINE_CUTOFFS * sp_min((float)p->elements->samples->list.count / SMALL_SCENE, 1);
    for (size_t i = 0; i < layer->light.count; i++) {
        sp_coarse_light *light = &layer->light.items[i];
        float total = p->totals[light->receiver];
        if (is_open && p->kept[light->receiver] > 0)
            light->gain *= sp_min(total / p->kept[light->receiver], MAX_GAIN);
        light->gain *= fade_in(light->level, p->cutoff);
        layer->is_kept |= light->gain > 0;
        /* The final gather's paths pass through doors, and never bounce off them. */
        if (is_open)
            light->fineness = fade_in(light->level, coarseness * (cutoffs * p->cutoff +
                                                                  FINE_SHARE * light->beneath +
                                                                  share_of_all * total));
    }
}

float sp_layers_plan(sp_arena *arena, const sp_group_light *group, uint32_t quality,
                     sp_coarse_layers *layers)
{
    const float usual_quality = 128;
    const sp_elements *elements = group->transport->elements;
    sp_arena work = {.policy = arena->policy};
    planner p = {.elements = elements,
                 .receivers = group->transport->receivers,
                 .arena = arena,
                 .layers = layers,
                 .light = {SP_NEW(&work, sp_coarse_light, elements->count),
                           SP_NEW(&work, sp_coarse_light, elements->count)},
                 .is_active = SP_NEW(&work, bool, elements->count),
                 .active = SP_NEW(&work, sp_sort_pair, 2 * (size_t)elements->count),
                 .totals = SP_NEW(&work, float, group->transport->receiver_count),
                 .kept = SP_NEW(&work, float, group->transport->receiver_count)};
    for (size_t i = 0; i < layers->list.count; i++) {
        sp_coarse_layer *layer = layers->list.items[i];
        smooth_layer(&p, layer);
        for (size_t k = 0; k < layer->light.count && sp_door_set_is_open(&layer->doors); k++)
            p.totals[layer->light.items[k].receiver] += lux_of(&layer->light.items[k]);
    }
    p.cutoff = group->cutoff > 0 ? sp_min(group->cutoff, MAX_CUTOFF_SHARE * typical_lux(&p)) : 0;
    for (size_t i = 0; i < layers->list.count; i++)
        weigh_layer(&p, layers->list.items[i]);
    for (size_t i = 0; i < layers->list.count; i++)
        finish_layer(&p, sp_min(usual_quality / (float)quality, 1), layers->list.items[i]);
    sp_arena_free(&work);
    return p.cutoff;
}
