/* Finds the lamps that reach each texel sample, by adaptive shadow testing (after Ward 1991).
 *
 * A sample tries its lamps from the strongest down, with one ray each, from a random point of the
 * texel to a random point of the lamp. Where two linked samples disagree, both take many more rays,
 * and so does each neighbour of a sample that then proves to be in penumbra. A shadow that is
 * thinner than a texel is thus followed from wherever one ray has met it. */
#include "tools/scenec/light/shadow_beams.h"

#define SAMPLES_PER_ITEM (4 * SP_SAMPLE_BLOCK)

/* A sample tries this many lamps at most, and stops once it has seen enough to fill its channels.
 * Suns are tried first, and do not count as seen: a game may show only one of them at a time. */
#define MAX_TRIED 20u
#define MAX_SEEN 6u

/* A lamp is left out below this share of all the lamps' unshadowed light, and fades in from there
 * to twice as much. */
#define MIN_SHARE 0.004f

/* A highlight is bright where its lamp gives little light, at a grazing angle. So a lamp's strength
 * takes this much from its distance alone. */
#define GRAZING_ALLOWANCE 0.25f

/* Rays through a penumbra, over the quality, for a lamp that gives all of a texel's direct light.
 */
#define PENUMBRA_RAYS 0.4f
#define MIN_PENUMBRA_RAYS 8u

/* Visibilities that differ by less than this agree. */
#define SAME_VISIBILITY 0.03f

#define SHADOW_CACHE_COUNT 64u

/* ---- The lamps ---- */

typedef struct masked_lamps {
    const sp_texel_samples *samples;
    uint32_t quality;
    SP_LIST(sp_baked_light) list; /* the lamps, and then the suns */
    uint32_t lamp_count;
    sp_lamp_tree tree;
    bool has_doors;
} masked_lamps;

static void list_lights(sp_arena *arena, bool suns, masked_lamps *lamps)
{
    const sp_surfaces *surfaces = &lamps->samples->tracer->surfaces;
    for (uint32_t i = 0; i < SP_COUNT(surfaces->pack, LIGHTS); i++) {
        const sp_disk_light *record = &SP_ARRAY(surfaces->pack, LIGHTS)[i];
        if (record->bake == SP_DISK_BAKE_ALL && record->intensity > 0 &&
            (record->type == SP_DISK_LIGHT_SUN) == suns)
            *SP_PUSH(arena, lamps->list) = sp_baked_light_make(surfaces, i);
    }
}

static masked_lamps find_lamps(sp_arena *arena, const sp_texel_samples *samples, uint32_t quality)
{
    masked_lamps lamps = {.samples = samples, .quality = quality};
    list_lights(arena, false, &lamps);
    lamps.lamp_count = (uint32_t)lamps.list.count;
    list_lights(arena, true, &lamps);
    sp_lamp_bounds *bounds = SP_NEW(arena, sp_lamp_bounds, lamps.lamp_count);
    for (uint32_t i = 0; i < lamps.lamp_count; i++)
        bounds[i] = sp_baked_light_bounds(&lamps.list.items[i]);
    lamps.tree = sp_lamp_tree_make(arena, bounds, lamps.lamp_count);
    const sp_pack *pack = samples->tracer->pack;
    for (uint32_t i = 0; i < SP_COUNT(pack, INSTANCES); i++)
        lamps.has_doors |= SP_ARRAY(pack, INSTANCES)[i].door != SP_DISK_NONE;
    return lamps;
}

/* `choice` picks the point of the lamp; an area light's centre is at (0.5, 0.5). */
static sp_light_sample shine(const sp_baked_light *lamp, const sp_shading_point *point,
                             sp_vec2 choice)
{
    const sp_disk_light *record = lamp->record;
    if (record->type != SP_DISK_LIGHT_AREA)
        return sp_punctual_sample(lamp, point, choice);
    sp_vec3 right = sp_v3_load(record->right);
    sp_vec3 up = sp_v3_cross(sp_v3_load(record->direction), right);
    sp_vec3 offset = sp_v3_add_scaled(sp_v3_scale(right, (choice.x - 0.5f) * record->size[0]), up,
                                      (choice.y - 0.5f) * record->size[1]);
    return sp_lamp_shine(lamp, point, offset, offset);
}

static const sp_vec2 middle = {0.5f, 0.5f};

/* ---- One sample ---- */

/* One lamp at one sample. */
typedef struct trial {
    uint32_t lamp;
    float strength;
    float fade;
    float visibility;
    bool refined;
    bool is_named; /* the first ray to arrive gives the beam its doors and its tint */
    sp_beam beam;
} trial;

typedef struct trials {
    trial items[MAX_TRIED]; /* the suns, and then the lamps from the strongest down */
    uint32_t count;
    float seen_strength;
} trials;

typedef struct mask_block {
    const masked_lamps *lamps;
    sp_interval range;
    trials *trials; /* for each of its samples */
    uint32_t *stack;
    sp_sampler sampler;
    sp_shadow_cache caches[SHADOW_CACHE_COUNT]; /* shared by lamps whose numbers differ by that */

    /* While a sample's lamps are being listed: */
    trials *listing;
    sp_shading_point point;
    float threshold;
} mask_block;

static void offer_lamp(void *context, uint32_t index, float estimate, float weight)
{
    mask_block *b = context;
    const masked_lamps *lamps = b->lamps;
    const sp_baked_light *lamp = &lamps->list.items[index];
    if (weight > 1)
        return;
    sp_light_sample light = shine(lamp, &b->point, middle);
    float cosine = sp_max(sp_v3_dot(light.direction, b->point.normal), 0);
    bool is_sun = index >= lamps->lamp_count;
    /* The estimate is not zero beside the edge of a spot, where part of the texel is lit. */
    trial offered = {
        .lamp = index,
        .strength = sp_max(sp_luminance(light.irradiance) * (cosine + GRAZING_ALLOWANCE), estimate),
        .fade = is_sun ? 1 : sp_clamp(estimate / b->threshold - 1, 0, 1),
        .beam =
            sp_beam_of((uint32_t)(lamp->record - SP_ARRAY(lamps->samples->tracer->pack, LIGHTS)))};
    if (!(offered.fade > 0 && offered.strength > 0 && offered.strength < FLT_MAX))
        return;

    trials *list = b->listing;
    uint32_t place = list->count;
    while (place > 0 && !is_sun && list->items[place - 1].lamp < lamps->lamp_count &&
           list->items[place - 1].strength < offered.strength)
        place--;
    if (place == MAX_TRIED)
        return;
    list->count = sp_min_u32(list->count + 1, MAX_TRIED);
    memmove(&list->items[place + 1], &list->items[place],
            (list->count - 1 - place) * sizeof offered);
    list->items[place] = offered;
}

static void list_trials(mask_block *b, uint32_t index)
{
    const masked_lamps *lamps = b->lamps;
    const sp_texel_sample *sample = &lamps->samples->list.items[index];
    b->listing = &b->trials[index - b->range.first];
    b->point = sp_sample_start(lamps->samples, sample, middle);
    b->point.first = true;
    for (uint32_t i = lamps->lamp_count; i < lamps->list.count; i++)
        if (sp_sun_importance(&lamps->list.items[i], &b->point, 0) > 0)
            offer_lamp(b, i, 0, 1);
    float reach = sample->jitter * sp_sample_size(sample);
    b->threshold = MIN_SHARE * sp_lamp_tree_total(&lamps->tree, &b->point, reach) + FLT_MIN;
    sp_lamp_tree_split(&lamps->tree, &b->point, reach, b->threshold, 0.5f, offer_lamp, b);
}

typedef struct door_search {
    const sp_pack *pack;
    uint32_t *doors; /* the lowest-numbered that were met, in order */
} door_search;

static bool note_door(void *context, const sp_hit *hit)
{
    const door_search *search = context;
    const sp_disk_instance *instance = SP_AT(search->pack, INSTANCES, hit->instance);
    uint32_t door = instance ? instance->door : SP_DISK_NONE;
    for (uint32_t i = 0; i < SP_DISK_MAX_SHADOW_DOORS && door != search->doors[i]; i++) {
        uint32_t later = sp_max_u32(door, search->doors[i]);
        search->doors[i] = sp_min_u32(door, search->doors[i]);
        door = later;
    }
    return false;
}

static void find_doors(const sp_tracer *tracer, const sp_ray *ray, sp_beam *beam)
{
    door_search search = {tracer->pack, beam->path.doors};
    sp_query_options options = tracer->casters;
    options.traits = SP_TRAIT_DRAW;
    options.skip_traits = SP_TRAIT_SHADOW | SP_TRAIT_SHADOWLESS | SP_TRAIT_BLENDED;
    options.filter = note_door;
    options.filter_context = &search;
    bool blocked;
    sp_raycast_any(tracer->pack, ray, &options, &blocked);
}

/* Tints are coarse, so that glass whose colour varies a little makes one beam. */
static sp_disk_shadow_tint tint_of(sp_vec3 color)
{
    const int step = 3;
    sp_disk_shadow_tint tint = {0};
    for (int k = 0; k < 3; k++)
        tint.rgb[k] =
            (uint8_t)(step * (int)(sp_v3_axis(color, k) * UINT8_MAX / (float)step + 0.5f));
    return tint;
}

/* The mean of `count` rays, on a shifted Fibonacci lattice over the texel. */
static float measure(mask_block *b, uint32_t index, trial *t, uint32_t count)
{
    const sp_texel_samples *samples = b->lamps->samples;
    const sp_baked_light *lamp = &b->lamps->list.items[t->lamp];
    sp_vec2 shift = {sp_random_unit(&b->sampler.random), sp_random_unit(&b->sampler.random)};
    float sum = 0;
    for (uint32_t i = 0; i < count; i++, b->sampler.index++) {
        sp_shading_point point = sp_sample_start(samples, &samples->list.items[index],
                                                 sp_shifted_fibonacci_point(i, count, shift));
        sp_ray ray = shine(lamp, &point, sp_sampler_2d(&b->sampler, SP_DIM_DIRECTION)).shadow;
        sp_vec3 color =
            sp_transmittance(samples->tracer, ray, &b->caches[t->lamp % SHADOW_CACHE_COUNT]);
        float passed = sp_v3_largest(color);
        if (passed > 0 && !t->is_named) {
            t->is_named = true;
            t->beam.tint = tint_of(sp_v3_scale(color, 1 / passed));
            if (b->lamps->has_doors)
                find_doors(samples->tracer, &ray, &t->beam);
        }
        sum += passed;
    }
    return sum / (float)count;
}

static bool is_in_block(const mask_block *b, uint32_t index)
{
    return index >= b->range.first && index < b->range.end;
}

static uint32_t neighbour_of(const mask_block *b, uint32_t index, uint32_t side)
{
    return b->lamps->samples->links[index].next[side] / 4;
}

static void try_lamps(mask_block *b, uint32_t index)
{
    if (b->lamps->samples->list.items[index].flags & SP_SAMPLE_BURIED)
        return;
    list_trials(b, index);
    /* Where a neighbour is missing, a second ray takes its place. */
    uint32_t ray_count = 1;
    for (uint32_t side = 0; side < 4; side++)
        if (!is_in_block(b, neighbour_of(b, index, side)))
            ray_count = 2;
    trials *list = b->listing;
    uint32_t tried = 0;
    for (uint32_t seen = 0; tried < list->count && seen < MAX_SEEN; tried++) {
        trial *t = &list->items[tried];
        t->visibility = measure(b, index, t, ray_count);
        seen += t->visibility > 0 && t->lamp < b->lamps->lamp_count;
        list->seen_strength += t->strength * t->visibility;
    }
    list->count = tried;
}

/* ---- Penumbras ---- */

static trial *trial_of(const mask_block *b, uint32_t index, uint32_t lamp)
{
    trials *list = is_in_block(b, index) ? &b->trials[index - b->range.first] : NULL;
    for (uint32_t i = 0; list && i < list->count; i++)
        if (list->items[i].lamp == lamp)
            return &list->items[i];
    return NULL;
}

static bool disagree(const trial *a, const trial *b)
{
    return b && fabsf(a->visibility - b->visibility) > SAME_VISIBILITY;
}

/* Measures a sample in full, and follows its penumbra through the block. */
static void refine(mask_block *b, uint32_t start, uint32_t lamp)
{
    b->stack[0] = start;
    trial_of(b, start, lamp)->refined = true;
    for (uint32_t depth = 1; depth > 0;) {
        uint32_t index = b->stack[--depth];
        trial *t = trial_of(b, index, lamp);
        float share =
            t->strength / sp_max(b->trials[index - b->range.first].seen_strength, t->strength);
        float wanted = PENUMBRA_RAYS * (float)b->lamps->quality * sp_power_3_4(share);
        t->visibility = measure(b, index, t, sp_max_u32((uint32_t)wanted, MIN_PENUMBRA_RAYS));
        for (uint32_t side = 0; side < 4; side++) {
            trial *next = trial_of(b, neighbour_of(b, index, side), lamp);
            if (disagree(t, next) && !next->refined) {
                next->refined = true;
                b->stack[depth++] = neighbour_of(b, index, side);
            }
        }
    }
}

static void refine_penumbras(mask_block *b, uint32_t index)
{
    const trials *list = &b->trials[index - b->range.first];
    for (const trial *t = list->items; t < list->items + list->count; t++) {
        /* Half is what two rays give that disagree. */
        bool uneven = fabsf(t->visibility - 0.5f) < SAME_VISIBILITY;
        for (uint32_t side = 0; side < 4 && !uneven; side++)
            uneven = disagree(t, trial_of(b, neighbour_of(b, index, side), t->lamp));
        if (uneven && !t->refined)
            refine(b, index, t->lamp);
    }
}

/* ---- Work items ---- */

/* A renderer takes an area light as its centre, which overstates it from close by. This is the
 * share that makes up for that. */
static float area_correction(const masked_lamps *lamps, uint32_t index, uint32_t lamp)
{
    enum { POINT_COUNT = 16 };
    const sp_baked_light *light = &lamps->list.items[lamp];
    if (light->record->type != SP_DISK_LIGHT_AREA)
        return 1;
    sp_shading_point point =
        sp_sample_start(lamps->samples, &lamps->samples->list.items[index], middle);
    float lux[2] = {0}; /* from all of it, and from its centre */
    for (uint32_t i = 0; i <= POINT_COUNT; i++) {
        sp_light_sample part =
            shine(light, &point, i < POINT_COUNT ? sp_fibonacci_point(i, POINT_COUNT) : middle);
        lux[i / POINT_COUNT] +=
            sp_luminance(part.irradiance) * sp_max(sp_v3_dot(part.direction, point.normal), 0);
    }
    return lux[1] > 0 ? sp_min(lux[0] / POINT_COUNT / lux[1], 1) : 1;
}

/* An item's bytes are runs: each is one of these, and then its hits. */
typedef struct run_header {
    sp_beam beam;
    uint32_t hit_count;
} run_header;

static sp_bytes write_runs(const mask_block *b, sp_arena *arena)
{
    typedef struct growing_run {
        sp_beam beam;
        SP_LIST(sp_beam_hit) hits;
    } growing_run;
    SP_LIST(growing_run) runs = {0};
    for (uint32_t index = b->range.first; index < b->range.end; index++) {
        const trials *list = &b->trials[index - b->range.first];
        for (const trial *t = list->items; t < list->items + list->count; t++) {
            if (!(t->visibility > 0))
                continue;
            size_t run = runs.count;
            while (run > 0 && sp_beam_compare(&runs.items[run - 1].beam, &t->beam) != 0)
                run--;
            if (run == 0)
                SP_PUSH(arena, runs)->beam = t->beam;
            growing_run *found = &runs.items[(run > 0 ? run : runs.count) - 1];
            float share = t->fade * area_correction(b->lamps, index, t->lamp);
            *SP_PUSH(arena, found->hits) =
                (sp_beam_hit){index, sp_min(t->visibility, 1) * share, t->strength};
        }
    }
    SP_LIST(uint8_t) bytes = {0};
    for (size_t i = 0; i < runs.count; i++) {
        run_header header = {runs.items[i].beam, (uint32_t)runs.items[i].hits.count};
        size_t size = header.hit_count * sizeof(sp_beam_hit);
        uint8_t *added = SP_EXTEND(arena, bytes, sizeof header + size);
        memcpy(added, &header, sizeof header);
        memcpy(added + sizeof header, runs.items[i].hits.items, size);
    }
    return (sp_bytes){bytes.items, bytes.count};
}

static sp_bytes trace_masks(void *context, size_t item, sp_worker *worker)
{
    mask_block *b = SP_NEW(&worker->scratch, mask_block, 1);
    b->lamps = context;
    b->range.first = (uint32_t)item * SAMPLES_PER_ITEM;
    b->range.end =
        sp_min_u32(b->range.first + SAMPLES_PER_ITEM, (uint32_t)b->lamps->samples->list.count);
    b->trials = SP_NEW(&worker->scratch, trials, b->range.end - b->range.first);
    b->stack = SP_NEW(&worker->scratch, uint32_t, b->range.end - b->range.first);
    b->sampler = sp_sampler_seeded(sp_seed(SP_SEED_PUNCTUAL, b->range.first, SP_NONE));
    for (uint32_t index = b->range.first; index < b->range.end; index++)
        try_lamps(b, index);
    for (uint32_t index = b->range.first; index < b->range.end; index++)
        refine_penumbras(b, index);
    return write_runs(b, &worker->scratch);
}

bool sp_beams_trace(sp_build *build, sp_arena *arena, const sp_texel_samples *samples,
                    uint32_t quality, const sp_work_store *store, sp_beam_runs *runs)
{
    masked_lamps lamps = find_lamps(arena, samples, quality);
    size_t count = (samples->list.count + SAMPLES_PER_ITEM - 1) / SAMPLES_PER_ITEM;
    sp_bytes *results = SP_NEW(arena, sp_bytes, count);
    if (!sp_work_run(build, store, "tracing shadow masks", count, trace_masks, &lamps, arena,
                     results))
        return false;
    for (size_t item = 0; item < count; item++) {
        for (size_t offset = 0; offset < results[item].size;) {
            const run_header *header = (const run_header *)(results[item].data + offset);
            *SP_PUSH(arena, *runs) =
                (sp_beam_run){header->beam, (const sp_beam_hit *)(header + 1), header->hit_count};
            offset += sizeof *header + header->hit_count * sizeof(sp_beam_hit);
        }
    }
    return true;
}
