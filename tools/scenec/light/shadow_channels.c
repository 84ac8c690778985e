/* Gives each beam one channel, by greedy graph colouring with weighted conflicts.
 *
 * Beams choose in the order of how much they light, and each takes the channel in which it meets
 * the least light of others. Where two beams of a channel do meet, the stronger has the texel, and
 * fades out as the other comes to equal it. So a mask is zero wherever its channel changes hands,
 * and no highlight or shadow ends in a line. */
#include "tools/scenec/light/shadow_beams.h"

#include "tools/common/base/sort.h"

enum { CHANNELS = SP_DISK_MAX_SHADOW_CHANNELS };

/* A beam's mask is whole where it is this many times as strong as any other in its channel. */
#define CLEAR_LEAD 1.6f

/* It takes at least this many texels to fade. */
#define FADE_TEXELS 10u

/* The cost of lying beside another beam, as a share of that of lying under it. One lamp's light on
 * the two sides of a doorway is two beams, which touch but do not overlap. */
#define TOUCHING_COST 0.5f

/* How many links away a vertex in shadow finds the beam that its channel is named for. */
#define VERTEX_REACH 2

typedef struct beam_extent {
    const sp_beam_run *runs;
    size_t run_count;
    double weight; /* the samples that it lights, each by its share of their direct light */
} beam_extent;

/* The two strongest beams in a channel of a sample. */
typedef struct contest {
    float first, second;
} contest;

typedef struct colouring {
    const sp_texel_samples *samples;
    float *totals; /* for each sample, the strength of all that reaches it */
    contest *contests[CHANNELS];
    sp_mask_channels channels;
} colouring;

static int by_beam(const void *a, const void *b)
{
    const sp_beam_run *first = a;
    const sp_beam_run *second = b;
    int order = sp_beam_compare(&first->beam, &second->beam);
    return order != 0 ? order : first->hits->sample < second->hits->sample ? -1 : 1;
}

static int heavier_first(const void *a, const void *b)
{
    const beam_extent *first = a;
    const beam_extent *second = b;
    if (first->weight != second->weight)
        return first->weight > second->weight ? -1 : 1;
    return sp_beam_compare(&first->runs->beam, &second->runs->beam);
}

static beam_extent *list_beams(sp_arena *arena, colouring *c, sp_beam_runs runs, size_t *count)
{
    sp_sort(runs.items, runs.count, sizeof *runs.items, by_beam);
    for (const sp_beam_run *run = runs.items; run < runs.items + runs.count; run++)
        for (const sp_beam_hit *hit = run->hits; hit < run->hits + run->hit_count; hit++)
            c->totals[hit->sample] += hit->strength;

    beam_extent *beams = SP_NEW(arena, beam_extent, runs.count);
    *count = 0;
    for (const sp_beam_run *run = runs.items; run < runs.items + runs.count; run++) {
        if (run == runs.items || sp_beam_compare(&run[-1].beam, &run->beam) != 0)
            beams[(*count)++].runs = run;
        beam_extent *beam = &beams[*count - 1];
        beam->run_count++;
        for (const sp_beam_hit *hit = run->hits; hit < run->hits + run->hit_count; hit++)
            beam->weight += hit->visibility * hit->strength / c->totals[hit->sample];
    }
    sp_sort(beams, *count, sizeof *beams, heavier_first);
    return beams;
}

static double conflict(const colouring *c, const beam_extent *beam, uint32_t channel)
{
    const contest *held = c->contests[channel];
    double sum = 0;
    for (const sp_beam_run *run = beam->runs; run < beam->runs + beam->run_count; run++) {
        for (const sp_beam_hit *hit = run->hits; hit < run->hits + run->hit_count; hit++) {
            float other = held[hit->sample].first;
            for (int side = 0; side < 4; side++) {
                uint32_t next = c->samples->links[hit->sample].next[side] / 4;
                other = sp_max(other, TOUCHING_COST * held[next].first);
            }
            sum += sp_min(other, hit->strength) / c->totals[hit->sample];
        }
    }
    return sum;
}

/* The lowest of the cheapest, so that a scene has no more channels than it needs. */
static uint32_t choose_channel(const colouring *c, const beam_extent *beam)
{
    uint32_t best = 0;
    double least = DBL_MAX;
    for (uint32_t channel = 0; channel < CHANNELS && least > 0; channel++) {
        double cost = channel < c->channels.count ? conflict(c, beam, channel) : 0;
        if (cost < least) {
            least = cost;
            best = channel;
        }
    }
    return best;
}

static void open_channel(sp_arena *arena, colouring *c)
{
    size_t count = c->samples->list.count;
    sp_mask_value *values = SP_NEW(arena, sp_mask_value, count);
    for (size_t i = 0; i < count; i++)
        values[i].beam = SP_NONE;
    c->contests[c->channels.count] = SP_NEW(arena, contest, count);
    c->channels.values[c->channels.count++] = values;
}

static bool is_sunlight(const colouring *c, uint32_t beam)
{
    return beam != SP_NONE &&
           SP_ARRAY(c->samples->tracer->pack, LIGHTS)[c->channels.beams.items[beam].path.light]
                   .type == SP_DISK_LIGHT_SUN;
}

/* Two suns are about as strong as each other everywhere, so both would fade. The first stays. */
static void enter(colouring *c, const beam_extent *extent, uint32_t beam, uint32_t channel)
{
    bool is_sun = is_sunlight(c, beam);
    for (const sp_beam_run *run = extent->runs; run < extent->runs + extent->run_count; run++) {
        for (const sp_beam_hit *hit = run->hits; hit < run->hits + run->hit_count; hit++) {
            contest *held = &c->contests[channel][hit->sample];
            sp_mask_value *value = &c->channels.values[channel][hit->sample];
            float strength = hit->strength;
            if (is_sun && is_sunlight(c, value->beam))
                continue;
            if (strength > held->first)
                *value = (sp_mask_value){beam, hit->visibility};
            held->second = sp_max(held->second, sp_min(held->first, strength));
            held->first = sp_max(held->first, strength);
        }
    }
}

/* From 0 where a rival is as strong, or has the next sample and is stronger, up to 1. */
static float lead_of(const colouring *c, uint32_t channel, uint32_t sample)
{
    const contest *held = c->contests[channel];
    const sp_mask_value *values = c->channels.values[channel];
    for (int side = 0; side < 4; side++) {
        uint32_t next = c->samples->links[sample].next[side] / 4;
        if (values[next].beam != values[sample].beam && held[next].first >= held[sample].first &&
            !(is_sunlight(c, values[next].beam) && is_sunlight(c, values[sample].beam)))
            return 0;
    }
    return held[sample].first >= CLEAR_LEAD * held[sample].second
               ? 1
               : (held[sample].first / held[sample].second - 1) / (CLEAR_LEAD - 1);
}

/* A lead may grow only slowly from texel to texel. Otherwise a weak lamp would show through in the
 * shape of its rival's shadows. */
static void fade_near_rivals(sp_arena *arena, const colouring *c, uint32_t channel)
{
    uint32_t count = (uint32_t)c->samples->list.count;
    sp_mask_value *values = c->channels.values[channel];
    sp_arena_mark mark = sp_arena_save(arena);
    float *leads = SP_NEW(arena, float, count);
    for (uint32_t i = 0; i < count; i++)
        leads[i] = values[i].beam == SP_NONE ? 1 : lead_of(c, channel, i);
    bool changed = true;
    for (uint32_t sweep = 0; sweep < FADE_TEXELS && changed; sweep++) {
        changed = false;
        for (uint32_t step = 0; step < count; step++) {
            uint32_t i = sweep % 2 ? count - 1 - step : step;
            for (int side = 0; side < 4 && leads[i] < 1; side++) {
                uint32_t next = c->samples->links[i].next[side] / 4;
                float most = leads[i] + 1.0f / FADE_TEXELS;
                if (values[next].beam == values[i].beam && leads[next] > most) {
                    leads[next] = most;
                    changed = true;
                }
            }
        }
    }
    for (uint32_t i = 0; i < count; i++)
        values[i].visibility *= leads[i] * leads[i] * (3 - 2 * leads[i]);
    sp_arena_rewind(arena, mark);
}

/* A triangle that is lit by vertex takes its set from one corner, which may be the one in shadow.
 */
static void name_shadowed_vertices(const sp_texel_samples *samples, sp_mask_value *values)
{
    for (int round = 0; round < VERTEX_REACH; round++)
        for (size_t i = 0; i < samples->list.count; i++)
            for (int side = 0; side < 4 && values[i].beam == SP_NONE &&
                               (samples->list.items[i].flags & SP_SAMPLE_VERTEX);
                 side++)
                values[i].beam = values[samples->links[i].next[side] / 4].beam;
}

sp_mask_channels sp_beams_assign(sp_arena *arena, const sp_texel_samples *samples,
                                 sp_beam_runs runs)
{
    colouring c = {.samples = samples, .totals = SP_NEW(arena, float, samples->list.count)};
    size_t count;
    const beam_extent *beams = list_beams(arena, &c, runs, &count);
    for (uint32_t i = 0; i < count; i++) {
        /* If each can have a channel to itself, one set serves every texel. */
        uint32_t channel = count <= CHANNELS ? i : choose_channel(&c, &beams[i]);
        if (channel == c.channels.count)
            open_channel(arena, &c);
        *SP_PUSH(arena, c.channels.beams) = beams[i].runs->beam;
        enter(&c, &beams[i], i, channel);
    }
    for (uint32_t channel = 0; channel < c.channels.count; channel++) {
        if (count > c.channels.count)
            fade_near_rivals(arena, &c, channel);
        name_shadowed_vertices(samples, c.channels.values[channel]);
    }
    return c.channels;
}
