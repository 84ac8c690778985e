/* An edge-avoiding a-trous wavelet filter (Dammertz et al. 2010), steered by variance, along the
 * samples' links.
 *
 * Each level blends a sample with the two that lie 1, 2, 4... links away, along one axis and then
 * the other. Following a link twice gives the next level's links, so the filter crosses seams and
 * never walls, at any reach; where the surface ends, it is mirrored. A neighbour counts only if it
 * differs by no more than their noise explains. Two neighbours also count if their mean does, which
 * lets a steep, even slope be smoothed.
 *
 * A firefly, which is one rare path of great weight, would still leave a blotch. So what stands out
 * of it is first skimmed into a layer that is blurred much further, and none of its light is lost.
 */
#include "tools/scenec/light/estimate.h"

#include "tools/common/base/jobs.h"

/* One lucky batch alone makes a variance of the light squared. A sample near that is a firefly, and
 * keeps no more than this many times the light of its surroundings. */
#define FIREFLY_VARIANCE 0.4f
#define FIREFLY_LIMIT 2.5f

/* Beside an obstacle, neighbouring rows reach different places and part in streaks. So the finest
 * levels are run once more at the end. */
#define POLISH_LEVELS 2u

typedef struct strength {
    uint32_t level_count; /* it reaches 2^level_count - 1 links */
    float tolerance;      /* a neighbour this many standard deviations away counts for nothing */
} strength;

static const strength direct_strength = {3, 3.5f};
static const strength indirect_strength = {4, 5.5f};
static const strength surroundings_strength = {3, 1};
static const strength firefly_strength = {5, 1};

typedef struct filter {
    const sp_texel_samples *samples;
    sp_links *links, *next_links;
    sp_estimate *from, *to;
    uint32_t axis;
    float tolerance;
} filter;

static const sp_estimate *neighbour(const filter *f, uint32_t sample, uint32_t side)
{
    uint32_t other = f->links[sample].next[side] / 4;
    return other == sample ? NULL : &f->from[other];
}

/* A few batches give a rough variance, and its mean over the neighbours a better one. */
static void pool_variance(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const filter *f = context;
    sp_interval range = sp_samples_block(f->samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        float sum = f->from[i].variance;
        for (uint32_t side = 0; side < 4; side++) {
            const sp_estimate *other = neighbour(f, i, side);
            sum += (other ? other : &f->from[i])->variance;
        }
        f->to[i] = f->from[i];
        f->to[i].variance = sum / 5;
    }
}

static float edge_weight(sp_vec3 a, sp_vec3 b, float variance, float tolerance)
{
    sp_vec3 difference = sp_v3_sub(a, b);
    float square = sp_luminance(sp_v3_mul(difference, difference));
    /* Tukey's biweight, which comes to an end: a shadow takes nothing from the sunlight beside it.
     */
    float weight = sp_max(1 - square / (tolerance * tolerance * variance + FLT_MIN), 0);
    return weight * weight;
}

static sp_estimate blend(const sp_estimate *own, const sp_estimate *const sides[2], float tolerance)
{
    float both = 0;
    if (sides[0] && sides[1])
        both =
            edge_weight(own->color, sp_v3_lerp(sides[0]->color, sides[1]->color, 0.5f),
                        own->variance + (sides[0]->variance + sides[1]->variance) / 4, tolerance);
    sp_estimate sum = {0};
    float left = 1;
    for (int i = 0; i < 3; i++) {
        const sp_estimate *tap = i < 2 ? sides[i] : own;
        if (!tap)
            continue;
        float weight = left;
        if (i < 2)
            weight = sp_max(edge_weight(own->color, tap->color, own->variance + tap->variance,
                                        tolerance),
                            both) /
                     4;
        left -= weight;
        sp_estimate_add(&sum, tap, weight);
        sum.variance += weight > 0 ? tap->variance * weight * weight : 0;
    }
    return sum;
}

static void blend_block(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const filter *f = context;
    sp_interval range = sp_samples_block(f->samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        const sp_estimate *sides[2] = {neighbour(f, i, f->axis), neighbour(f, i, f->axis + 2)};
        f->to[i] = blend(&f->from[i], sides, f->tolerance);
    }
}

static void double_links(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const filter *f = context;
    sp_interval range = sp_samples_block(f->samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        for (uint32_t side = 0; side < 4; side++) {
            uint32_t link = f->links[i].next[side];
            f->next_links[i].next[side] = f->links[link / 4].next[link % 4];
        }
    }
}

static void run_pass(sp_build *build, filter *f, sp_job *pass)
{
    sp_jobs_run(build, NULL, sp_samples_block_count(f->samples), pass, f, NULL);
    sp_estimate *written = f->to;
    f->to = f->from;
    f->from = written;
}

/* Filters `light` in place. Where its variance is infinite, that is a plain blur. */
static void smooth(sp_build *build, const sp_texel_samples *samples, sp_estimate *light,
                   strength by)
{
    size_t count = samples->list.count;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_links *spare_links = SP_NEW(&build->scratch, sp_links, 2 * count);
    filter f = {.samples = samples,
                .links = samples->links,
                .from = light,
                .tolerance = by.tolerance,
                .to = SP_NEW(&build->scratch, sp_estimate, count)};
    /* Passes come in pairs, so the last one writes to `light`. */
    run_pass(build, &f, pool_variance);
    run_pass(build, &f, pool_variance);
    for (uint32_t level = 0; level < by.level_count + POLISH_LEVELS; level++) {
        if (level == by.level_count)
            f.links = samples->links;
        for (f.axis = 0; f.axis < 2; f.axis++)
            run_pass(build, &f, blend_block);
        f.next_links = spare_links + level % 2 * count;
        sp_jobs_run(build, NULL, sp_samples_block_count(samples), double_links, &f, NULL);
        f.links = f.next_links;
    }
    sp_arena_rewind(&build->scratch, mark);
}

/* Bounced light has no detail of one texel. A sample that is brighter than all its neighbours was
 * lucky in every batch, so its variance is raised to say so. */
static void raise_spike_variance(const sp_texel_samples *samples, sp_estimate *light, size_t sample)
{
    float around = 0;
    for (int side = 0; side < 4; side++) {
        uint32_t other = samples->links[sample].next[side] / 4;
        if (other != sample)
            around = sp_max(around, sp_luminance(light[other].color));
    }
    float spike = sp_max(sp_luminance(light[sample].color) - around, 0);
    light[sample].variance = sp_max(light[sample].variance, spike * spike);
}

/* Moves the part of a firefly that stands above `limit` to `excess`. */
static void skim(sp_estimate *light, float limit, sp_estimate *excess)
{
    float luminance = sp_luminance(light->color);
    if (luminance <= limit || light->variance < FIREFLY_VARIANCE * luminance * luminance)
        return;
    float kept = limit / luminance;
    sp_estimate_add(excess, light, 1 - kept);
    *light = (sp_estimate){sp_v3_scale(light->color, kept), limit * limit,
                           sp_v3_scale(light->direction, kept)};
}

void sp_denoise(sp_build *build, const sp_texel_samples *samples,
                sp_estimate *const parts[SP_LIGHT_PARTS])
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_estimate *layer = SP_NEW(&build->scratch, sp_estimate, samples->list.count);
    for (size_t i = 0; i < samples->list.count; i++) {
        raise_spike_variance(samples, parts[SP_LIGHT_INDIRECT], i);
        layer[i].variance = INFINITY;
        for (int part = 0; part < SP_LIGHT_PARTS; part++)
            sp_estimate_add(&layer[i], &parts[part][i], 1);
    }
    smooth(build, samples, layer, surroundings_strength);

    for (size_t i = 0; i < samples->list.count; i++) {
        float limit = FIREFLY_LIMIT * sp_luminance(layer[i].color);
        layer[i] = (sp_estimate){.variance = INFINITY};
        for (int part = 0; part < SP_LIGHT_PARTS; part++)
            skim(&parts[part][i], limit, &layer[i]);
    }
    smooth(build, samples, layer, firefly_strength);
    smooth(build, samples, parts[SP_LIGHT_DIRECT], direct_strength);
    smooth(build, samples, parts[SP_LIGHT_INDIRECT], indirect_strength);
    for (size_t i = 0; i < samples->list.count; i++)
        sp_estimate_add(&parts[SP_LIGHT_INDIRECT][i], &layer[i], 1);
    sp_arena_rewind(&build->scratch, mark);
}
