/* Adaptive shadow testing (after Ward 1991), with the lamp tree to cull the faint lamps.
 *
 * A lamp's light is known but for its shadow, and most texels are wholly lit or wholly shadowed. So
 * rays are spent by the *share* of a texel's brightness that the lamp could give:
 *
 *   faint     it is picked now and then, and stands for all the faint lamps
 *   minor     two rays, or fewer where it has been hidden
 *   major     a ray from each corner of the texel, and many more only if those disagree
 *
 * A shadow thinner than a texel can pass between the corners, so a texel in penumbra also makes its
 * neighbours look more closely. A block is lit one light at a time, which keeps each light's part
 * separate and its shadow cache warm. */
#include "tools/scenec/light/direct.h"

#include "runtime/core/base/radix_sort.h"

/* Shares, times the quality, below which a light is faint and minor. */
#define FAINT_SHARE 1.5f
#define MINOR_SHARE 6.0f

#define SYSTEMATIC_NOISE 0.7f

/* After this many texels in a row at which a lamp was hidden, it plays Russian roulette, with a
 * survivor standing for up to a minor share. */
#define HIDDEN_RUN 6u

/* No texel counts as dimmer than this share of its lamps' unshadowed light, which bounds its rays.
 */
#define MIN_LIT_SHARE 0.12f

/* For the irradiance cache, lamps are faint below this share of that light. */
#define ROUGH_SHARE 0.07f

/* Rays through a penumbra, over the quality, for a light that gives all of a texel's brightness. */
#define PENUMBRA_RAYS 0.75f
#define MIN_PENUMBRA_RAYS 8u

/* Shares of those, for a closer look and for a first look at the terrain. */
#define EXAMINE_DIVISOR 8u
#define TERRAIN_DIVISOR 4u

/* From this many, every texel gets the closer look, so that a bake converges. */
#define THOROUGH_RAYS 192u

/* In radii. The square of the corner rays then holds nearly all of a light's disc. */
#define CORNER_RADII 1.3f

/* Rays agree if their transmittances, and their lights, differ by less than these shares. */
#define SAME_TRANSMITTANCE 0.02f
#define SAME_LIGHT 0.4f

/* One light at one texel. Its *strength* is the light's share, up to 1; or else, for a faint lamp,
 * its weight, which is above 1. A block may have a hundred thousand, so each is packed in a word.
 */
typedef struct task {
    uint32_t local; /* the texel's place in the block */
    float strength;
} task;

#define STRENGTH_BITS 23u
_Static_assert(SP_SAMPLE_BLOCK <= 1u << (32 - STRENGTH_BITS), "a task fits a word");

typedef union float_bits {
    float value;
    uint32_t bits;
} float_bits;

static uint32_t pack_task(task t)
{
    return t.local << STRENGTH_BITS | (float_bits){t.strength}.bits >> (31 - STRENGTH_BITS);
}

static task unpack_task(uint32_t word)
{
    float_bits strength = {.bits = word % (1u << STRENGTH_BITS) << (31 - STRENGTH_BITS)};
    return (task){word >> STRENGTH_BITS, strength.value};
}

typedef enum progress { ABSENT, TESTED, EXAMINED, INTEGRATED } progress;

typedef struct block {
    const sp_texel_samples *samples;
    sp_interval range;
    uint32_t quality; /* 0 for the irradiance cache */
    sp_arena *scratch;
    sp_sample_light *light;

    SP_LIST(sp_sort_pair) order; /* a light and a packed task */
    uint32_t sample;             /* whose tasks are being listed, */
    float brightness;            /* and its lux */

    const sp_baked_light *source; /* the light that is being added */
    sp_shadow_cache cache;
    uint32_t hidden_run;
    sp_sampler sampler;
    /* For each texel at which it is major: */
    uint8_t progress[SP_SAMPLE_BLOCK];
    float shares[SP_SAMPLE_BLOCK];
    sp_estimate found[SP_SAMPLE_BLOCK];
} block;

static sp_shading_point start_at(const block *b, uint32_t sample, sp_vec2 choice)
{
    sp_shading_point point = sp_sample_start(b->samples, &b->samples->list.items[sample], choice);
    point.first = b->quality > 0;
    return point;
}

static const sp_vec2 middle = {0.5f, 0.5f};

/* ---- Listing the lights ---- */

static void add_task(void *context, uint32_t light, float estimate, float weight)
{
    block *b = context;
    task t = {b->sample - b->range.first,
              weight > 1 ? weight : sp_min(estimate / b->brightness, 1)};
    *SP_PUSH(b->scratch, b->order) = (sp_sort_pair){light, pack_task(t)};
}

static void list_lights(block *b, uint32_t index, const sp_effort *effort)
{
    const sp_punctual_lights *lights = &b->samples->tracer->punctual;
    const sp_texel_sample *sample = &b->samples->list.items[index];
    sp_shading_point point = start_at(b, index, middle);
    float reach = sample->jitter * sp_sample_size(sample);
    float unshadowed = sp_lamp_tree_total(&lights->tree, &point, reach);
    /* A texel that is hidden and black can only be a little wrong. */
    bool buried = !effort || effort->brightness == 0;
    b->sample = index;
    b->brightness =
        FLT_MIN + (buried ? unshadowed : sp_max(effort->brightness, MIN_LIT_SHARE * unshadowed));
    float faint = effort ? FAINT_SHARE / (float)b->quality : ROUGH_SHARE;
    sp_lamp_tree_split(&lights->tree, &point, reach, faint * b->brightness,
                       sp_fraction(index * 2654435769u), add_task, b);

    /* The normal changes within a texel of the terrain, and within a pool. */
    float slack = sample->flags & SP_SAMPLE_POOLED    ? 1
                  : sample->flags & SP_SAMPLE_TERRAIN ? 0.5f
                                                      : 0;
    for (uint32_t i = lights->lamp_count; i < lights->list.count; i++) {
        float importance = sp_sun_importance(&lights->list.items[i], &point, slack);
        if (importance > 0)
            add_task(b, i, importance, 1);
    }
}

/* ---- One light at one texel ---- */

/* What some rays have found. */
typedef struct tally {
    sp_estimate sum;
    float least_passed, most_passed; /* the transmittances of those that had light to pass */
    float dimmest, brightest;        /* lux, before shadows */
} tally;

static const tally no_rays = {.least_passed = 1, .dimmest = FLT_MAX};

/* `half` is 1 or -1 for the half of the rays that this is in, or 0 if it adds no noise. */
static void cast(block *b, const sp_shading_point *point, sp_light_sample sample, float weight,
                 float half, tally *t)
{
    float cosine = sp_max(sp_v3_dot(sample.direction, point->normal), 0);
    float facing = sp_luminance(sample.irradiance);
    t->dimmest = sp_min(t->dimmest, facing * cosine);
    t->brightest = sp_max(t->brightest, facing * cosine);
    if (!(facing * cosine > 0))
        return;
    sp_vec3 arrived = sp_shadowed(b->samples->tracer, point, &sample, &b->cache);
    float passed = sp_luminance(arrived) / facing;
    t->least_passed = sp_min(t->least_passed, passed);
    t->most_passed = sp_max(t->most_passed, passed);
    sp_estimate_receive(&t->sum, sample.direction, sp_v3_scale(arrived, weight), cosine, half);
}

static bool is_penumbra(const tally *t)
{
    return t->most_passed - t->least_passed > SAME_TRANSMITTANCE;
}

/* Near a lamp, or at the edge of a spot, the light itself changes within a texel. */
static bool is_uneven(const tally *t)
{
    return is_penumbra(t) ||
           (t->most_passed > 0 && t->brightest - t->dimmest > SAME_LIGHT * t->brightest);
}

/* Casts `count` rays from a shifted Fibonacci lattice over the texel. */
static tally integrate(block *b, uint32_t sample, uint32_t count, float weight)
{
    tally t = no_rays;
    sp_vec2 shift = {sp_random_unit(&b->sampler.random), sp_random_unit(&b->sampler.random)};
    float half = sp_sampler_bits(&b->sampler) >> 31 ? 1 : -1;
    for (uint32_t i = 0; i < count; i++, b->sampler.index++) {
        sp_shading_point point = start_at(b, sample, sp_shifted_fibonacci_point(i, count, shift));
        sp_vec2 on_disc = sp_sampler_2d(&b->sampler, SP_DIM_DIRECTION);
        cast(b, &point, sp_punctual_sample(b->source, &point, on_disc), weight / (float)count,
             i % 2 ? half : -half, &t);
    }
    return t;
}

/* Where on the light's disc the rays from the first two corners end. Each leans outward, as its
 * corner does, so that the four rays enclose nearly all others. */
static void lean_outward(const block *b, const sp_texel_sample *sample, sp_vec3 asides[2])
{
    sp_vec3 direction = sp_punctual_direction(b->source, sample->position);
    sp_vec3 sideways[2] = {sp_v3_cross(direction, sample->steps[0]),
                           sp_v3_cross(direction, sample->steps[1])};
    int wider = sp_v3_dot(sideways[1], sideways[1]) > sp_v3_dot(sideways[0], sideways[0]);
    sp_vec3 other = sp_v3_scale(sp_v3_normalize(sideways[wider]), CORNER_RADII);
    asides[wider] = sp_v3_cross(other, direction);
    asides[!wider] = sp_v3_dot(other, sample->steps[!wider]) < 0 ? sp_v3_negate(other) : other;
}

/* The weights of the corners and the middle integrate any cubic over the texel exactly. */
static tally test_corners(block *b, uint32_t sample)
{
    static const sp_vec2 corners[4] = {{1, 1}, {1, 0}, {0, 0}, {0, 1}}; /* sides 0 to 3 */
    sp_vec3 asides[2] = {0};
    if (b->source->record->radius > 0)
        lean_outward(b, &b->samples->list.items[sample], asides);
    tally t = no_rays;
    for (uint32_t i = 0; i < 4; i++) {
        sp_shading_point point = start_at(b, sample, corners[i]);
        sp_vec3 aside = i < 2 ? asides[i] : sp_v3_negate(asides[i - 2]);
        cast(b, &point, sp_punctual_shine(b->source, &point, aside), 1.0f / 12, 0, &t);
    }
    sp_shading_point point = start_at(b, sample, middle);
    cast(b, &point, sp_punctual_shine(b->source, &point, sp_v3_splat(0)), 2.0f / 3, 0, &t);
    return t;
}

static uint32_t penumbra_rays(const block *b, uint32_t local)
{
    float wanted = PENUMBRA_RAYS * (float)b->quality * sp_power_3_4(b->shares[local]);
    return sp_max_u32((uint32_t)wanted & ~1u, MIN_PENUMBRA_RAYS);
}

/* Looks closely for a shadow that the corners missed. */
static bool hides_a_shadow(block *b, uint32_t local)
{
    b->progress[local] = EXAMINED;
    tally t =
        integrate(b, b->range.first + local, penumbra_rays(b, local) / EXAMINE_DIVISOR + 1, 1);
    bool was_lit = sp_luminance(b->found[local].color) > 0;
    return is_penumbra(&t) || was_lit != (t.most_passed > 0);
}

/* Takes a first estimate of a major light. */
static bool needs_refining(block *b, uint32_t local)
{
    uint32_t index = b->range.first + local;
    const sp_texel_sample *sample = &b->samples->list.items[index];
    sp_vec3 cell = b->samples->tracer->surfaces.terrain.scale;
    if ((sample->flags & SP_SAMPLE_TERRAIN) && sp_sample_size(sample) > sp_min(cell.x, cell.z)) {
        /* Its texel may hold many bumps. Over wide country, this is all that it gets. */
        tally found = integrate(b, index, (penumbra_rays(b, local) / TERRAIN_DIVISOR) & ~1u, 1);
        b->found[local] = found.sum;
        return is_uneven(&found) && !sp_is_wider_than_rooms(b->samples->tracer, sample);
    }
    if (sample->flags & SP_SAMPLE_POOLED) {
        b->found[local] = integrate(b, index, SP_POOL_STARTS, 1).sum;
        return false;
    }
    tally found = test_corners(b, index);
    b->found[local] = found.sum;
    return is_uneven(&found) ||
           (penumbra_rays(b, local) >= THOROUGH_RAYS && hides_a_shadow(b, local));
}

/* Integrates a texel in full, and follows its penumbra through the block. */
static void refine(block *b, uint32_t start)
{
    uint16_t stack[SP_SAMPLE_BLOCK] = {(uint16_t)start};
    b->progress[start] = INTEGRATED;
    for (uint32_t depth = 1; depth > 0;) {
        uint32_t local = stack[--depth];
        tally t = integrate(b, b->range.first + local, penumbra_rays(b, local), 1);
        b->found[local] = t.sum;
        for (uint32_t side = 0; side < 4 && is_penumbra(&t); side++) {
            uint32_t next =
                b->samples->links[b->range.first + local].next[side] / 4 - b->range.first;
            if (next < SP_SAMPLE_BLOCK && b->progress[next] == TESTED && hides_a_shadow(b, next)) {
                b->progress[next] = INTEGRATED;
                stack[depth++] = (uint16_t)next;
            }
        }
    }
}

/* ---- One light over a block ---- */

static void add_faint_or_minor(block *b, task t)
{
    bool faint = t.strength > 1;
    float survival = 1;
    if (b->hidden_run >= HIDDEN_RUN && b->quality > 0) {
        survival = (faint ? FAINT_SHARE : sp_max(t.strength * (float)b->quality, FAINT_SHARE)) /
                   MINOR_SHARE;
        if (sp_random_unit(&b->sampler.random) >= survival)
            return;
    }
    uint32_t ray_count = faint || survival < 1 || b->quality == 0 ? 1 : 2;
    tally found =
        integrate(b, b->range.first + t.local, ray_count, (faint ? t.strength : 1) / survival);
    b->hidden_run = found.most_passed > 0 ? 0 : b->hidden_run + 1;
    /* The cache's one ray is nearly always right, and its shadows need no smoothing. */
    if (!faint && b->quality == 0)
        found.sum.noise = sp_v3_splat(0);
    /* Faint lamps are picked systematically, which makes less noise than their halves show. */
    if (faint)
        found.sum.noise = sp_v3_scale(found.sum.noise, SYSTEMATIC_NOISE);
    /* That noise hides their shadows, so they join the indirect part. A minor lamp passes from one
     * part to the other gradually, since a step in both would not survive their two filters. */
    float direct = b->quality == 0 ? 1
                                   : (t.strength * (float)b->quality - FAINT_SHARE) /
                                         (MINOR_SHARE - FAINT_SHARE);
    direct = faint ? 0 : sp_clamp(direct, 0, 1);
    sp_estimate_add(&b->light[t.local].parts[SP_LIGHT_DIRECT], &found.sum, direct);
    sp_estimate_add(&b->light[t.local].parts[SP_LIGHT_INDIRECT], &found.sum, 1 - direct);
}

static void add_light(block *b, const sp_sort_pair *order, size_t count)
{
    b->source = &b->samples->tracer->punctual.list.items[order->key];
    b->cache = (sp_shadow_cache){0};
    b->hidden_run = 0;
    b->sampler = sp_sampler_seeded(sp_seed(SP_SEED_PUNCTUAL, b->range.first, order->key));
    bool is_sun = order->key >= b->samples->tracer->punctual.lamp_count;
    uint16_t majors[SP_SAMPLE_BLOCK];
    bool uneven[SP_SAMPLE_BLOCK];
    uint32_t major_count = 0;
    for (size_t i = 0; i < count; i++) {
        task t = unpack_task(order[i].value);
        if (t.strength > 1 || t.strength * (float)b->quality < MINOR_SHARE) {
            add_faint_or_minor(b, t);
            continue;
        }
        uint32_t local = t.local;
        b->shares[local] = t.strength;
        uneven[major_count] = needs_refining(b, local);
        b->hidden_run = sp_luminance(b->found[local].color) > 0 ? 0 : b->hidden_run;
        majors[major_count++] = (uint16_t)local;
    }
    for (uint32_t i = 0; i < major_count; i++)
        b->progress[majors[i]] = uneven[i] ? INTEGRATED : TESTED;
    for (uint32_t i = 0; i < major_count; i++) {
        if (uneven[i])
            refine(b, majors[i]);
    }
    for (uint32_t i = 0; i < major_count; i++) {
        sp_estimate_add(&b->light[majors[i]].parts[SP_LIGHT_DIRECT], &b->found[majors[i]], 1);
        if (is_sun)
            b->light[majors[i]].sunlight =
                sp_v3_add(b->light[majors[i]].sunlight, b->found[majors[i]].color);
        b->progress[majors[i]] = ABSENT;
    }
}

void sp_add_punctual(const sp_texel_samples *samples, sp_interval range, const sp_effort *efforts,
                     uint32_t quality, sp_arena *scratch, sp_sample_light *light)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    block *b = SP_NEW(scratch, block, 1);
    b->samples = samples;
    b->range = range;
    b->quality = quality;
    b->scratch = scratch;
    b->light = light;
    for (uint32_t i = range.first; i < range.end; i++)
        list_lights(b, i, efforts ? &efforts[i] : NULL);
    sp_sort_pair *order = b->order.items;
    sp_sort_pairs(order, SP_NEW(scratch, sp_sort_pair, b->order.count), (uint32_t)b->order.count);
    for (size_t first = 0, end = 0; first < b->order.count; first = end) {
        while (end < b->order.count && order[end].key == order[first].key)
            end++;
        add_light(b, order + first, end - first);
    }
    sp_arena_rewind(scratch, mark);
}

void sp_add_punctual_roughly(const sp_texel_samples *samples, sp_interval range, sp_arena *scratch,
                             sp_sample_light *light)
{
    sp_add_punctual(samples, range, NULL, 0, scratch, light);
}

/* ---- Emitters ---- */

void sp_add_emitters(const sp_texel_samples *samples, uint32_t index, sp_effort effort, bool first,
                     sp_sampler *sampler, sp_estimate *light)
{
    const sp_tracer *tracer = samples->tracer;
    if (tracer->emitters.tree.nodes.count == 0 && tracer->sky.peaks.count == 0)
        return;
    for (uint32_t i = 0; i < effort.emitter_count; i++) {

        sp_shading_point point = sp_sample_start(samples, &samples->list.items[index],
                                                 sp_sampler_2d(sampler, SP_DIM_JITTER));
        point.first = first;
        const sp_light_sample found[2] = {
            sp_emitters_sample(&tracer->emitters, &point, sp_effort_ratio(effort), sampler),
            sp_sky_sample_peak(&tracer->sky, &point, sampler)};
        for (int k = 0; k < 2; k++) {
            sp_vec3 arrived = sp_shadowed(tracer, &point, &found[k], NULL);
            sp_estimate_receive(light, found[k].direction,
                                sp_v3_scale(arrived, 1 / (float)effort.emitter_count),
                                sp_v3_dot(found[k].direction, point.normal), sp_half_sign(i));
        }
        sampler->index++;
    }
}
