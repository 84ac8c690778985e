/* Shooting radiosity (Cohen et al. 1988) over the stored rays, one bounce a round. Only elements
 * that have light shoot any, so a group costs what it lights, however large the scene.
 *
 * Light is kept apart by the set of doors that it depends on. A ray that met a door hands its light
 * to the layer that has that door too. So light that passes two doors needs both open, and every
 * layer is positive: a closed room is exactly dark, with nothing to cancel. */
#include "tools/scenec/light/radiosity.h"

#include "runtime/core/base/radix_sort.h"
#include "tools/scenec/light/encode.h"

/* An element does not pass on light below this share of the cut-off, */
#define SHOT_CUTOFF_SHARE 0.1f
/* nor a layer of several doors below this share of all its light, which bounds the layers. */
#define SHOT_SHARE 0.005f

/* Light off a closed door is a small part, and is followed through one other door at most. */
#define MAX_CLOSED_SET_SIZE 2u

/* ---- The table of layers ---- */

static size_t slot_of(const sp_coarse_layers *layers, const sp_door_set *doors)
{
    uint64_t halves[2];
    memcpy(halves, doors, sizeof halves);
    size_t slot = (size_t)sp_random_bits(&(sp_random){halves[0] + 3 * halves[1]});
    for (;; slot++) {
        uint32_t entry = layers->slots[slot % layers->slot_count];
        if (entry == 0 || sp_door_sets_equal(&layers->list.items[entry - 1]->doors, doors))
            return slot % layers->slot_count;
    }
}

uint32_t sp_coarse_layer_find(const sp_coarse_layers *layers, const sp_door_set *doors)
{
    return layers->slots[slot_of(layers, doors)] - 1;
}

uint32_t sp_coarse_layer_get(sp_arena *arena, sp_coarse_layers *layers, const sp_door_set *doors)
{
    if (2 * layers->list.count >= layers->slot_count) {
        layers->slot_count = layers->slot_count > 0 ? 4 * layers->slot_count : 64;
        layers->slots = SP_NEW(arena, uint32_t, layers->slot_count);
        for (uint32_t i = 0; i < layers->list.count; i++)
            layers->slots[slot_of(layers, &layers->list.items[i]->doors)] = i + 1;
    }
    uint32_t *entry = &layers->slots[slot_of(layers, doors)];
    if (*entry == 0) {
        sp_coarse_layer *layer = SP_NEW(arena, sp_coarse_layer, 1);
        layer->doors = *doors;
        *SP_PUSH(arena, layers->list) = layer;
        *entry = (uint32_t)layers->list.count;
    }
    return *entry - 1;
}

uint32_t sp_sublayers(const sp_coarse_layers *layers, const sp_coarse_layer *layer,
                      const sp_coarse_layer *found[SP_MAX_SUBLAYERS])
{
    uint32_t size = sp_door_set_size(&layer->doors);
    uint32_t count = 0;
    for (uint32_t mask = 0; mask < 1u << size; mask++) {
        sp_door_set subset = {0};
        for (uint32_t i = 0, taken = 0; i < size; i++) {
            if (mask >> i & 1)
                subset.terms[taken++] = layer->doors.terms[i];
        }
        uint32_t index = sp_coarse_layer_find(layers, &subset);
        if (index != SP_NONE)
            found[count++] = layers->list.items[index];
    }
    return count;
}

const void *sp_find_receiver(const void *records, size_t count, size_t size, uint32_t receiver)
{
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const uint32_t *record = (const void *)((const char *)records + middle * size);
        if (*record == receiver)
            return record;
        if (*record < receiver)
            low = middle + 1;
        else
            high = middle;
    }
    return NULL;
}

/* ---- Receiving ---- */

/* What the solver keeps for a layer. */
typedef struct flow {
    SP_LIST(sp_arrival) first;   /* from sp_first_arrivals */
    SP_LIST(sp_arrival) pending; /* through doors, in this round */
    sp_irradiances unshot;
} flow;

typedef struct solver {
    const sp_group_light *group;
    const sp_transport *transport;
    sp_arena *arena;
    sp_arena work; /* lasts for the solution */
    sp_coarse_layers layers;
    SP_LIST(flow *) flows;
    float *ray_shares; /* for each receiver: 1 over its rays */
    float *totals;     /* for each element, the lux of all the layers so far */

    /* One layer's light, which is zero but for the receivers in `touched`. */
    sp_coarse_light *sums;
    sp_harmonics *harmonics;
    bool *is_touched;
    sp_sort_pair *touched;
    uint32_t touched_count;
} solver;

static flow *flow_of(solver *s, const sp_door_set *doors)
{
    uint32_t index = sp_coarse_layer_get(s->arena, &s->layers, doors);
    if (index == s->flows.count)
        *SP_PUSH(&s->work, s->flows) = SP_NEW(&s->work, flow, 1);
    return s->flows.items[index];
}

static inline sp_coarse_light *touch(solver *s, uint32_t receiver)
{
    if (!s->is_touched[receiver]) {
        s->is_touched[receiver] = true;
        s->touched[s->touched_count++].key = receiver;
    }
    return &s->sums[receiver];
}

static inline void receive(solver *s, const sp_arrival *arrival)
{
    sp_coarse_light *sum = touch(s, arrival->receiver);
    uint32_t element_count = s->transport->elements->count;
    if (arrival->receiver >= element_count) {
        sp_harmonics_receive(&s->harmonics[arrival->receiver - element_count], arrival->direction,
                             arrival->color);
    } else if (arrival->is_direct) {
        sum->direct = sp_v3_add(sum->direct, arrival->color);
        sum->emitter_square += arrival->square;
    } else {
        sum->indirect = sp_v3_add(sum->indirect, arrival->color);
        sum->direction =
            sp_v3_add_scaled(sum->direction, arrival->direction, sp_luminance(arrival->color));
        sum->path_square += arrival->square;
    }
}

/* Probes reflect nothing, so they wait for the last round. */
static void receive_all(solver *s, const sp_arrival *arrivals, size_t count, bool is_last)
{
    for (size_t i = 0; i < count; i++) {
        if (is_last || arrivals[i].receiver < s->transport->elements->count)
            receive(s, &arrivals[i]);
    }
}

static void sort_touched(solver *s)
{
    sp_sort_pairs(s->touched, s->touched + s->transport->receiver_count, s->touched_count);
}

static sp_coarse_light take_sum(solver *s, uint32_t receiver)
{
    sp_coarse_light sum = s->sums[receiver];
    s->sums[receiver] = (sp_coarse_light){0};
    s->is_touched[receiver] = false;
    sum.receiver = receiver;
    return sum;
}

/* Empties the sums into `list`, after what it has. */
static void take_irradiances(solver *s, sp_arena *arena, sp_irradiances *list)
{
    sort_touched(s);
    for (uint32_t i = 0; i < s->touched_count; i++) {
        sp_coarse_light sum = take_sum(s, s->touched[i].key);
        *SP_PUSH(arena, *list) =
            (sp_irradiance_at){sum.receiver, sp_v3_add(sum.direct, sum.indirect)};
    }
    s->touched_count = 0;
}

static void take_light(solver *s, sp_coarse_layer *layer)
{
    uint32_t element_count = s->transport->elements->count;
    sort_touched(s);
    for (uint32_t i = 0; i < s->touched_count; i++) {
        sp_coarse_light sum = take_sum(s, s->touched[i].key);
        if (sum.receiver >= element_count) {
            sp_harmonics *light = &s->harmonics[sum.receiver - element_count];
            sum.indirect = sp_v3_load(light->terms[0]);
            *SP_PUSH(s->arena, layer->probes) = *light;
            *light = (sp_harmonics){0};
        }
        *SP_PUSH(s->arena, layer->light) = sum;
    }
    s->touched_count = 0;
}

/* ---- Shooting ---- */

static inline sp_arrival arrival_along(const solver *s, const sp_transfer *transfer,
                                       const sp_irradiance_at *from)
{
    uint32_t element_count = s->transport->elements->count;
    sp_vec3 direction = sp_transfer_direction(transfer);
    sp_vec3 color = from->receiver < element_count
                        ? from->irradiance
                        : sp_v3_scale(sp_sky_clamped(&s->group->tracer->sky, direction), SP_PI);
    color = sp_v3_mul(color, sp_transfer_reflectance(transfer));
    float share = s->ray_shares[transfer->receiver];
    float luminance = sp_luminance(color);
    return (sp_arrival){transfer->receiver, false, sp_v3_scale(color, share), direction,
                        luminance * luminance * share};
}

static void shoot_through_doors(solver *s, const sp_door_set *doors, const sp_irradiance_at *from,
                                bool is_last)
{
    const uint32_t *starts = s->transport->gated_starts + 2 * (size_t)from->receiver;
    for (uint32_t i = starts[0]; i < starts[1 + is_last]; i++) {
        const sp_gated_transfer *gated = &s->transport->gated[i];
        sp_door_set both = *doors;
        if (!sp_door_set_join(&both, &gated->doors) ||
            (!sp_door_set_is_open(&both) && sp_door_set_size(&both) > MAX_CLOSED_SET_SIZE))
            continue;
        flow *to = flow_of(s, &both);
        *SP_PUSH(&s->work, to->pending) = arrival_along(s, &gated->transfer, from);
    }
}

static void shoot(solver *s, const sp_irradiance_at *from, bool is_last)
{
    const uint32_t *starts = s->transport->plain_starts + 2 * (size_t)from->receiver;
    for (uint32_t i = starts[0]; i < starts[1 + is_last]; i++) {
        sp_arrival arrival = arrival_along(s, &s->transport->plain[i], from);
        receive(s, &arrival);
    }
}

static void drop_faint_light(const solver *s, size_t layer)
{
    sp_irradiances *unshot = &s->flows.items[layer]->unshot;
    float share = sp_door_set_size(&s->layers.list.items[layer]->doors) > 1 ? SHOT_SHARE : 0;
    size_t kept = 0;
    for (size_t i = 0; i < unshot->count; i++) {
        sp_irradiance_at at = unshot->items[i];
        if (sp_luminance(at.irradiance) >
            SHOT_CUTOFF_SHARE * s->group->cutoff + share * s->totals[at.receiver])
            unshot->items[kept++] = at;
    }
    unshot->count = kept;
}

/* Shoots each layer's unshot light. The first round and the last also take in the sources' own. */
static void run_round(solver *s, bool is_first, bool is_last)
{
    for (size_t i = 0, count = s->flows.count; i < count; i++)
        drop_faint_light(s, i);
    if ((is_first || is_last) && s->group->tracer->sky.map.texels)
        *SP_PUSH(&s->work, s->flows.items[0]->unshot) =
            (sp_irradiance_at){.receiver = s->transport->elements->count};
    for (size_t i = 0, count = s->flows.count; i < count; i++) {
        const sp_irradiances *unshot = &s->flows.items[i]->unshot;
        for (size_t k = 0; k < unshot->count; k++)
            shoot_through_doors(s, &s->layers.list.items[i]->doors, &unshot->items[k], is_last);
    }
    for (size_t i = 0; i < s->flows.count; i++) {
        flow *f = s->flows.items[i];
        sp_coarse_layer *layer = s->layers.list.items[i];
        for (size_t k = 0; k < f->unshot.count; k++)
            shoot(s, &f->unshot.items[k], is_last);
        receive_all(s, f->pending.items, f->pending.count, is_last);
        if (is_first || is_last)
            receive_all(s, f->first.items, f->first.count, is_last);
        f->unshot.count = f->pending.count = 0;
        if (is_last)
            take_light(s, layer);
        else
            take_irradiances(s, &s->work, &f->unshot);
        for (size_t k = 0; k < f->unshot.count; k++) {
            s->totals[f->unshot.items[k].receiver] += sp_luminance(f->unshot.items[k].irradiance);
            *SP_PUSH(s->arena, layer->reflected) = f->unshot.items[k];
        }
    }
}

/* Sums each layer's rounds, all of which the last round shoots together. */
static void merge_rounds(solver *s)
{
    for (size_t i = 0; i < s->flows.count; i++) {
        sp_irradiances *reflected = &s->layers.list.items[i]->reflected;
        sp_irradiances *unshot = &s->flows.items[i]->unshot;
        for (size_t k = 0; k < reflected->count; k++) {
            sp_coarse_light *sum = touch(s, reflected->items[k].receiver);
            sum->indirect = sp_v3_add(sum->indirect, reflected->items[k].irradiance);
        }
        reflected->count = unshot->count = 0;
        take_irradiances(s, s->arena, reflected);
        for (size_t k = 0; k < reflected->count; k++)
            *SP_PUSH(&s->work, *unshot) = reflected->items[k];
    }
}

sp_coarse_layers sp_radiosity_solve(sp_build *build, sp_arena *arena, const sp_group_light *group)
{
    const sp_transport *transport = group->transport;
    uint32_t count = transport->receiver_count;
    solver s = {group, transport, arena, .work = {.policy = arena->policy}};
    s.ray_shares = SP_NEW(&s.work, float, count);
    s.totals = SP_NEW(&s.work, float, count);
    s.sums = SP_NEW(&s.work, sp_coarse_light, count);
    s.harmonics = SP_NEW(&s.work, sp_harmonics, transport->probes->count);
    s.is_touched = SP_NEW(&s.work, bool, count);
    s.touched = SP_NEW(&s.work, sp_sort_pair, 2 * (size_t)count);
    /* A probe's rays cover four times the projected solid angle that a surface's do. */
    for (uint32_t i = 0; i < count; i++)
        s.ray_shares[i] = (i < transport->elements->count ? 1.0f : 4.0f) /
                          (float)sp_max_u32(transport->receivers[i].ray_count, 1);

    flow_of(&s, &(sp_door_set){0});
    sp_gated_arrivals first = sp_first_arrivals(build, &s.work, group);
    for (size_t i = 0; i < first.count; i++) {
        flow *to = flow_of(&s, &first.items[i].doors);
        *SP_PUSH(&s.work, to->first) = first.items[i].arrival;
    }
    for (uint32_t round = 0; round < group->bounces; round++)
        run_round(&s, round == 0, false);
    merge_rounds(&s);
    run_round(&s, false, true);
    sp_arena_free(&s.work);
    return s.layers;
}
