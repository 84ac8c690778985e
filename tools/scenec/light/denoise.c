/* An edge-avoiding a-trous wavelet transform (Dammertz et al. 2010) with Wiener shrinkage.
 *
 * Each level blends a sample with the two that lie 1, 2, 4... links away, along one axis and then
 * the other. Following a link twice gives the next level's links; where the surface ends, it is
 * mirrored. A neighbour counts only if it differs by no more than their noise explains, so a shadow
 * takes nothing from the sunlight beside it.
 *
 * What a level takes away is its *detail*. The estimates' noise goes through the same filter, and
 * so tells how much detail noise alone would make. Where there is more than that, the detail is put
 * back in proportion. So light is blurred only at the scales at which it is mostly noise. */
#include "tools/scenec/light/denoise.h"

#include "tools/common/base/jobs.h"

/* A neighbour counts for nothing if its normal differs by this much, as 1 less the cosine, or its
 * clearance by this share of their sum. */
#define MAX_BEND 0.2f
#define MAX_CLEARANCE_STEP 0.15f

/* How far outliers are blurred, and the most that they may then add to a sample's other light. */
#define OUTLIER_LEVELS 3u
#define MAX_OUTLIER_SHARE 0.5f

/* The two halves may agree by chance, and a blot of noise would then pass for an edge. So a level
 * is taken to leave at least this share of the variance. */
#define VARIANCE_LEFT 0.15f

#define ROUGH_QUALITY 64u

/* Noisy light comes from rare bright paths, so its noise is itself poorly known, and detail that is
 * kept by mistake shows as specks. Between these shares of noise, taken over FIRMNESS_LEVELS of
 * blur, the filter goes from its gentle strength to its firm one. */
#define GENTLE_NOISE 0.06f
#define FIRM_NOISE 0.095f
#define FIRMNESS_LEVELS 3u

/* Between these clearances, at which faces are some 7 and 17 texels away, it does the same for the
 * indirect light. That has no fine detail so far from anything, so all that would be kept is
 * specks. */
#define GENTLE_CLEARANCE 0.7f
#define FIRM_CLEARANCE 0.85f

typedef struct strength {
    float tolerance;       /* a neighbour this many standard deviations away counts for nothing */
    float distrust;        /* detail is kept from this many times the energy of its noise */
    float detail_variance; /* the least share of the variance that is taken to be in the detail */
    float steepness; /* from 0 for Wiener's rule to 1 for its cube, which spares strong detail */
} strength;

typedef struct filter {
    sp_build *build;
    const sp_texel_samples *samples;
    const sp_links *links; /* of this level */
    sp_links *next_links;
    uint32_t axis;
    float max_contrast; /* of this level, or 0 for no limit */
    float own_weight;   /* in a pool, beside 1 for each neighbour */

    sp_channels *channels, *spare_channels;
    const sp_estimate *from;
    sp_estimate *to;
    sp_estimate *kept; /* the sum of the detail that has been put back */
    strength gentle, firm;
    const float *firmness; /* for each sample, from 0 to 1; NULL is 0 for all */
    const float *clearances;
    sp_vec3 *normals;
} filter;

static void run_pass(filter *f, sp_job *pass)
{
    sp_jobs_run(f->build, NULL, sp_samples_block_count(f->samples), pass, f, NULL);
}

/* The sample itself where there is none. */
static uint32_t neighbour(const filter *f, uint32_t sample, uint32_t side)
{
    return f->links[sample].next[side] / 4;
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

/* `spare` has room for the links of two levels. */
static void next_level(filter *f, sp_links *spare)
{
    f->next_links = f->links == spare ? spare + f->samples->list.count : spare;
    run_pass(f, double_links);
    f->links = f->next_links;
}

/* ---- Plain blurs ---- */

static void pool_block(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const filter *f = context;
    sp_interval range = sp_samples_block(f->samples, block);
    float scale = 1 / (4 + f->own_weight);
    for (uint32_t i = range.first; i < range.end; i++) {
        sp_channels sum = f->channels[i];
        for (int k = 0; k < 4; k++)
            sum.values[k] *= f->own_weight;
        for (uint32_t side = 0; side < 4; side++) {
            sp_channels other = f->channels[neighbour(f, i, side)];
            for (int k = 0; k < 4; k++)
                sum.values[k] += other.values[k];
        }
        for (int k = 0; k < 4; k++)
            sum.values[k] *= scale;
        f->spare_channels[i] = sum;
    }
}

static const float evenly[2] = {1, 1};

/* The first pass leaves no chequers and the second no stripes, which later levels would not touch.
 */
static const float smoothly[2] = {4, 0};

/* Averages the channels with their neighbours' twice, which reaches 13 samples. */
static void pool(filter *f, const float own_weights[2])
{
    for (int i = 0; i < 2; i++) {
        f->own_weight = own_weights[i];
        run_pass(f, pool_block);
        sp_channels *written = f->spare_channels;
        f->spare_channels = f->channels;
        f->channels = written;
    }
}

void sp_blur(sp_build *build, const sp_texel_samples *samples, uint32_t level_count,
             sp_channels *channels)
{
    size_t count = samples->list.count;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_links *spare_links = SP_NEW(&build->scratch, sp_links, 2 * count);
    filter f = {.build = build,
                .samples = samples,
                .links = samples->links,
                .channels = channels,
                .spare_channels = SP_NEW(&build->scratch, sp_channels, count)};
    for (uint32_t level = 0; level < level_count; level++) {
        if (level > 0)
            next_level(&f, spare_links);
        pool(&f, smoothly);
    }
    sp_arena_rewind(&build->scratch, mark);
}

/* On a face too small to spread it over, a bright outlier is cut down to a share of the other
 * light. Dim ones may be most of the light that their place has, and are kept whole. */
void sp_spread_outliers(sp_build *build, const sp_texel_samples *samples, int kind,
                        const sp_vec3 *outliers, sp_estimate *light)
{
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_channels *layer = SP_NEW(&build->scratch, sp_channels, samples->list.count);
    for (size_t i = 0; i < samples->list.count; i++) {
        sp_v3_store(layer[i].values, outliers[i]);
        layer[i].values[3] = sp_luminance(light[i].color);
    }
    sp_blur(build, samples, OUTLIER_LEVELS, layer);
    for (size_t i = 0; i < samples->list.count; i++) {
        /* A place that is darker than its surroundings takes less in proportion, or a dim room
         * would get the outliers of the bright one next door. */
        float own = sp_luminance(light[i].color);
        float around = layer[i].values[3];
        sp_vec3 spread = sp_v3_scale(sp_v3_load(layer[i].values), own < around ? own / around : 1);
        float most = MAX_OUTLIER_SHARE * own;
        float share = kind == SP_OUTLIER_DIM ? 1 : most / (sp_luminance(spread) + FLT_MIN);
        light[i].color = sp_v3_add_scaled(light[i].color, spread, sp_min(share, 1));
    }
    sp_arena_rewind(&build->scratch, mark);
}

/* ---- One level ---- */

enum { VARIANCE, DETAIL, DETAIL_NOISE };

static float energy(sp_vec3 color)
{
    return sp_luminance(sp_v3_mul(color, color));
}

static void measure_variance(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const filter *f = context;
    sp_interval range = sp_samples_block(f->samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        float expected = VARIANCE_LEFT * f->channels[i].values[VARIANCE];
        f->channels[i] =
            (sp_channels){.values[VARIANCE] = sp_max(energy(f->from[i].noise), expected)};
    }
}

static const float *measure_firmness(sp_build *build, const sp_texel_samples *samples,
                                     const sp_estimate *light, const float *clearances)
{
    size_t count = samples->list.count;
    float *firmness = SP_NEW(&build->scratch, float, count);
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    sp_channels *energies = SP_NEW(&build->scratch, sp_channels, count);
    for (size_t i = 0; i < count; i++) {
        float nearness = clearances ? 1 - clearances[i] : 1;
        float squared = nearness * nearness;
        energies[i] =
            (sp_channels){{energy(light[i].noise), energy(light[i].color), squared * squared}};
    }
    sp_blur(build, samples, FIRMNESS_LEVELS, energies);
    for (size_t i = 0; i < count; i++) {
        float noise = sqrtf(energies[i].values[0] / (energies[i].values[1] + FLT_MIN));
        firmness[i] = sp_clamp((noise - GENTLE_NOISE) / (FIRM_NOISE - GENTLE_NOISE), 0, 1);
        /* Open ground beside a crate is mostly clear, but has its shade. So the sample goes by the
         * least clearance around it, for which a mean of fourth powers stands. */
        float clearance = 1 - sqrtf(sqrtf(energies[i].values[2]));
        firmness[i] = sp_clamp((clearance - GENTLE_CLEARANCE) / (FIRM_CLEARANCE - GENTLE_CLEARANCE),
                               firmness[i], 1);
    }
    sp_arena_rewind(&build->scratch, mark);
    return firmness;
}

/* Two bright paths, one in each half, make a spike that shows no noise. Bounced light has no peaks
 * of one texel, so whatever stands above all four neighbours is noise. */
static void doubt_spikes(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const filter *f = context;
    sp_interval range = sp_samples_block(f->samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        sp_estimate *own = &f->to[i];
        float height = sp_luminance(own->color);
        float around = 0;
        for (uint32_t side = 0; side < 4; side++)
            around = sp_max(around, sp_luminance(f->to[neighbour(f, i, side)].color));
        if (height - around > fabsf(sp_luminance(own->noise)))
            own->noise = sp_v3_scale(own->color, 1 - around / height);
    }
}

static strength strength_at(const filter *f, uint32_t sample)
{
    if (!f->firmness)
        return f->gentle;
    float t = f->firmness[sample];
    strength a = f->gentle;
    strength b = f->firm;
    return (strength){a.tolerance + t * (b.tolerance - a.tolerance),
                      a.distrust + t * (b.distrust - a.distrust),
                      a.detail_variance + t * (b.detail_variance - a.detail_variance),
                      a.steepness + t * (b.steepness - a.steepness)};
}

/* Tukey's biweight, which comes to an end. */
static float edge_weight(float tolerance, sp_vec3 difference, float variance)
{
    float weight = sp_max(1 - energy(difference) / (tolerance * tolerance * variance + FLT_MIN), 0);
    return weight * weight;
}

/* Noise can hide a groove or a bevel in the light, but not in the geometry. */
static float shape_weight(const filter *f, uint32_t a, uint32_t b)
{
    float unlike = (1 - sp_v3_dot(f->normals[a], f->normals[b])) / MAX_BEND;
    if (f->clearances) {
        float step = (f->clearances[a] - f->clearances[b]) /
                     (MAX_CLEARANCE_STEP * (f->clearances[a] + f->clearances[b]) + FLT_MIN);
        unlike += step * step;
    }
    float weight = sp_max(1 - unlike, 0);
    return weight * weight;
}

static float contrast_weight(const filter *f, const sp_estimate *own, const sp_estimate *other)
{
    if (f->max_contrast == 0)
        return 1;
    float a = sp_luminance(own->color);
    float b = sp_luminance(other->color);
    float unlike = (a - b) / (f->max_contrast * fabsf(a + b) + FLT_MIN);
    float weight = sp_max(1 - unlike * unlike, 0);
    return weight * weight;
}

static void blend_block(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const filter *f = context;
    sp_interval range = sp_samples_block(f->samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        const sp_estimate *own = &f->from[i];
        float variance = f->channels[i].values[VARIANCE];
        float tolerance = strength_at(f, i).tolerance;
        const sp_estimate *sides[2];
        float variances[2];
        float shapes[2];
        for (uint32_t k = 0; k < 2; k++) {
            uint32_t other = neighbour(f, i, f->axis + 2 * k);
            sides[k] = &f->from[other];
            shapes[k] = shape_weight(f, i, other) * contrast_weight(f, own, sides[k]);
            variances[k] = f->channels[other].values[VARIANCE];
        }
        /* Both neighbours count if their mean does, which lets a steep, even slope be smoothed. */
        sp_vec3 mean = sp_v3_lerp(sides[0]->color, sides[1]->color, 0.5f);
        float both = edge_weight(tolerance, sp_v3_sub(own->color, mean),
                                 variance + (variances[0] + variances[1]) / 4);
        sp_estimate sum = {0};
        float left = 1;
        for (uint32_t k = 0; k < 2; k++) {
            float alone = edge_weight(tolerance, sp_v3_sub(own->color, sides[k]->color),
                                      variance + variances[k]);
            float weight = sp_max(alone, both) * shapes[k] / 4;
            sp_estimate_add(&sum, sides[k], weight);
            left -= weight;
        }
        sp_estimate_add(&sum, own, left);
        f->to[i] = sum;
    }
}

/* Both energies are relative, so that a bright neighbour does not decide for a dark one. */
static void measure_detail(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const filter *f = context;
    sp_interval range = sp_samples_block(f->samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        float *values = f->channels[i].values;
        float scale =
            1 / (energy(f->to[i].color) + energy(f->from[i].color) + values[VARIANCE] + FLT_MIN);
        values[DETAIL] = energy(sp_v3_sub(f->from[i].color, f->to[i].color)) * scale;
        values[DETAIL_NOISE] = sp_max(energy(sp_v3_sub(f->from[i].noise, f->to[i].noise)),
                                      strength_at(f, i).detail_variance * values[VARIANCE]) *
                               scale;
    }
}

static void keep_detail(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const filter *f = context;
    sp_interval range = sp_samples_block(f->samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        const float *values = f->channels[i].values;
        strength by = strength_at(f, i);
        float doubt = sp_min(by.distrust * values[DETAIL_NOISE] / (values[DETAIL] + FLT_MIN), 1);
        float share = 1 - doubt * (1 - by.steepness * (1 - doubt * doubt));
        if (share > 0) {
            sp_estimate detail = f->from[i];
            sp_estimate_add(&detail, &f->to[i], -1);
            sp_estimate_add(&f->kept[i], &detail, share);
        }
    }
}

static bool has_noise(const sp_estimate *light, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (energy(light[i].noise) > 0)
            return true;
    }
    return false;
}

/* A rough bake knows all its noise roughly, and specks would be worse there than blur. */
static const struct {
    uint32_t level_count; /* it reaches 2^level_count - 1 links */
    strength gentle, rough;
} parts[SP_LIGHT_PARTS] = {[SP_LIGHT_DIRECT] = {3, {3, 1.1f, 0, 0}, {3, 2, 0.1f, 0}},
                           [SP_LIGHT_INDIRECT] = {4, {4, 1.1f, 0, 0}, {9, 3, 0.3f, 0}}};

/* For each level, the difference over the sum at which a neighbour counts for nothing, however
 * noisy it is. The noise of a bright room could otherwise explain all the darkness of the next. */
static const float max_contrasts[] = {0, 0, 0.5f, 0.3f};

static const strength firm[SP_LIGHT_PARTS] = {
    [SP_LIGHT_DIRECT] = {5, 4, 0.3f, 1}, [SP_LIGHT_INDIRECT] = {9, 6, 0.3f, 1}};

void sp_denoise(sp_build *build, const sp_texel_samples *samples, const float *clearances, int part,
                uint32_t quality, sp_estimate *light)
{
    size_t count = samples->list.count;
    if (!has_noise(light, count))
        return;
    sp_arena *scratch = &build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_links *spare_links = SP_NEW(scratch, sp_links, 2 * count);
    bool is_rough = quality < ROUGH_QUALITY;
    sp_estimate *fine = light;
    sp_estimate *between = SP_NEW(scratch, sp_estimate, count);
    sp_estimate *coarse = SP_NEW(scratch, sp_estimate, count);
    filter f = {.build = build,
                .samples = samples,
                .links = samples->links,
                .channels = SP_NEW(scratch, sp_channels, count),
                .spare_channels = SP_NEW(scratch, sp_channels, count),
                .kept = SP_NEW(scratch, sp_estimate, count),
                .gentle = is_rough ? parts[part].rough : parts[part].gentle,
                .firm = firm[part],
                .clearances = clearances,
                .normals = SP_NEW(scratch, sp_vec3, count)};
    bool is_seen = clearances != NULL; /* unlike the irradiance cache */
    if (part == SP_LIGHT_INDIRECT ? !is_rough : is_seen)
        f.firmness =
            measure_firmness(build, samples, light, part == SP_LIGHT_INDIRECT ? clearances : NULL);
    else if (part == SP_LIGHT_INDIRECT && is_seen)
        f.gentle = f.firm;
    if (part == SP_LIGHT_INDIRECT && is_seen) {
        f.to = light;
        run_pass(&f, doubt_spikes);
    }
    for (size_t i = 0; i < count; i++)
        f.normals[i] = samples->list.items[i].normal;
    for (uint32_t level = 0; level < parts[part].level_count; level++) {
        if (level > 0)
            next_level(&f, spare_links);
        f.max_contrast = is_seen ? max_contrasts[level] : 0;
        f.from = fine;
        run_pass(&f, measure_variance);
        pool(&f, evenly);
        for (f.axis = 0; f.axis < 2; f.axis++) {
            f.from = f.axis == 0 ? fine : between;
            f.to = f.axis == 0 ? between : coarse;
            run_pass(&f, blend_block);
        }
        f.from = fine;
        run_pass(&f, measure_detail);
        pool(&f, evenly);
        run_pass(&f, keep_detail);
        coarse = fine;
        fine = f.to;
    }
    for (size_t i = 0; i < count; i++) {
        light[i] = fine[i];
        sp_estimate_add(&light[i], &f.kept[i], 1);
        light[i].color = sp_v3_max(light[i].color, sp_v3_splat(0));
    }
    sp_arena_rewind(scratch, mark);
}
