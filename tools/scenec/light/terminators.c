/* All the paths of a texel have one normal, so the kink of the cosine at a terminator is sampled at
 * points, and shows as a sawtooth. One step of diffusion along the links takes that out. */
#include "tools/scenec/light/terminators.h"

/* Neighbours lie on a curve if their normals are between about 4 and 45 degrees apart. */
#define MAX_COSINE 0.9975f
#define MIN_COSINE 0.7f

/* Of their difference, the share that passes between them where one is black. It goes with the
 * contrast, so the smooth light before the terminator stays as it is. */
#define FLOW 0.17f

static float flow_between(const sp_texel_samples *samples, const sp_estimate *direct, uint32_t a,
                          uint32_t b)
{
    const sp_texel_sample *all = samples->list.items;
    float cosine = sp_v3_dot(all[a].normal, all[b].normal);
    if (cosine > MAX_COSINE || cosine < MIN_COSINE ||
        ((all[a].flags | all[b].flags) &
         (SP_SAMPLE_VERTEX | SP_SAMPLE_TERRAIN | SP_SAMPLE_BURIED | SP_SAMPLE_HOLLOW)))
        return 0;
    float first = sp_luminance(direct[a].color);
    float second = sp_luminance(direct[b].color);
    return FLOW * fabsf(first - second) / (sp_max(first, second) + FLT_MIN);
}

void sp_soften_terminators(sp_build *build, const sp_texel_samples *samples, sp_estimate *direct)
{
    typedef struct change {
        uint32_t sample;
        sp_estimate light;
    } change;
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    SP_LIST(change) changes = {0};
    for (uint32_t i = 0; i < samples->list.count; i++) {
        change *made = NULL;
        for (uint32_t side = 0; side < 4; side++) {
            uint32_t other = samples->links[i].next[side] / 4;
            float flow = flow_between(samples, direct, i, other);
            if (flow == 0)
                continue;
            if (!made)
                *(made = SP_PUSH(&build->scratch, changes)) = (change){i, direct[i]};
            sp_estimate_add(&made->light, &direct[other], flow);
            sp_estimate_add(&made->light, &direct[i], -flow);
        }
    }
    for (size_t i = 0; i < changes.count; i++)
        direct[changes.items[i].sample] = changes.items[i].light;
    sp_arena_rewind(&build->scratch, mark);
}
