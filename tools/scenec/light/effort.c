/* Neyman allocation: for a given time, the error is least if each texel's samples go with the
 * relative standard deviation that the denoiser will leave of one. The forecast comes from a few
 * rays, so it is mixed with a prior and followed less than in full. */
#include "tools/scenec/light/effort.h"

/* Counts over the quality, at a relative deviation of 1. */
#define PATH_GAIN 0.8f
#define EMITTER_GAIN 1.0f

/* Their limits, over the quality. */
#define MIN_PATHS 0.0625f
#define MIN_EMITTER_SAMPLES 0.016f
#define MAX_SAMPLES 1.25f
#define MAX_HIDDEN_SAMPLES 0.25f

/* With fewer paths than this, the denoiser cannot tell their noise from detail. */
#define USABLE_PATHS 8u

/* Saving paths in a small bake gains no time worth having, so every bake takes as many as this many
 * hard texels would. */
#define SMALL_SCENE 8000.0f

/* A path's variance is taken to be at least this share of the indirect light squared. */
#define PRIOR_VARIANCE 0.5f

/* The denoiser blends only so many texels, however open the face, and fewer for direct light. */
#define MIN_ROUGHNESS 0.05f
#define MIN_EMITTER_ROUGHNESS 0.25f

/* Errors are relative, but not to less than this share of the typical light. */
#define DARK_SHARE 0.03f

/* Below these opennesses a texel is hidden, and may be enclosed. */
#define HIDDEN_OPENNESS 0.02f
#define DOUBTFUL_OPENNESS 0.25f

uint32_t sp_even_count(float wanted, uint32_t least, uint32_t most)
{
    uint32_t count = (uint32_t)sp_clamp(wanted + 1, (float)least, (float)sp_max_u32(least, most));
    return sp_max_u32(count & ~1u, 2);
}

/* Below the default, the work that does not depend on the setting outweighs the paths that it
 * saves, while the noise grows fast. So a low setting is raised half way to its geometric mean with
 * that. */
uint32_t sp_quality_of(uint32_t samples)
{
    const float usual = 128;
    float raised = ((float)samples + sqrtf((float)samples * usual)) / 2;
    return sp_max_u32(samples, (uint32_t)raised);
}

/* Only a sample with something beside it can take another's light for being enclosed. */
static uint32_t paths_to_judge(const sp_texel_sample *sample, bool doubtful, uint32_t quality)
{
    if (sample->flags & SP_SAMPLE_CLEAR)
        return 0;
    return sp_max_u32(SP_ENCLOSURE_PATHS, doubtful ? quality / 4 : 0);
}

sp_effort sp_effort_for(const sp_texel_sample *sample, const sp_forecast *forecast,
                        const sp_effort_scale *bake)
{
    uint32_t quality = bake->quality;
    float scale = (float)quality;
    bool hidden = forecast->openness < HIDDEN_OPENNESS;
    if (sample->flags & SP_SAMPLE_BURIED)
        return (sp_effort){.path_count = 2, .emitter_count = 2};
    if (hidden && forecast->brightness == 0)
        return (sp_effort){.path_count =
                               sp_even_count(0, paths_to_judge(sample, false, quality), 0),
                           .emitter_count = 2};

    float brightness = forecast->brightness + DARK_SHARE * bake->typical + FLT_MIN;
    float left = forecast->roughness + MIN_ROUGHNESS;
    float prior = PRIOR_VARIANCE * forecast->indirect * forecast->indirect;
    float path_deviation = sqrtf((forecast->path_variance + prior) * left) / brightness;
    float emitter_deviation =
        sqrtf(forecast->emitter_square * (forecast->roughness + MIN_EMITTER_ROUGHNESS)) /
        brightness;
    uint32_t most = (uint32_t)(scale * (hidden ? MAX_HIDDEN_SAMPLES : MAX_SAMPLES));
    float affordable = sp_min(SMALL_SCENE / (float)bake->sample_count, 1);
    uint32_t least =
        sp_max_u32(sp_max_u32((uint32_t)(scale * sp_max(MIN_PATHS, affordable)),
                              sp_min_u32(quality / 4, USABLE_PATHS)),
                   paths_to_judge(sample, forecast->openness < DOUBTFUL_OPENNESS, quality));
    return (sp_effort){brightness,
                       sp_even_count(scale * PATH_GAIN * sp_power_3_4(path_deviation), least, most),
                       sp_even_count(scale * EMITTER_GAIN * sp_power_3_4(emitter_deviation),
                                     (uint32_t)(scale * MIN_EMITTER_SAMPLES), most),
                       forecast->brightness, 0};
}
