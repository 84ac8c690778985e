/* The steps of a bake of shadow masks.
 *
 * A *beam* is the direct light of one lamp that has passed one set of doorways, as an
 * sp_disk_shadow_channel names it. Rays find the beams that reach each texel sample. Each beam is
 * then given one of the channels, and the channels are written as pages. */
#ifndef SP_LIGHT_SHADOW_BEAMS_H
#define SP_LIGHT_SHADOW_BEAMS_H

#include "tools/scenec/light/shadow_masks.h"

/* A beam where it reaches one sample. */
typedef struct sp_beam_hit {
    uint32_t sample;
    float visibility; /* above 0, and at most 1 */
    float strength; /* the lux that it would give unshadowed, with a wide allowance for its angle */
} sp_beam_hit;

/* Some of one beam's hits. */
typedef struct sp_beam_run {
    sp_disk_shadow_channel beam;
    const sp_beam_hit *hits;
    size_t hit_count;
} sp_beam_run;

typedef SP_LIST(sp_beam_run) sp_beam_runs;

/* Finds every beam's hits, in `arena`. `quality` is the bake's. False if this process is a shard.
 */
bool sp_beams_trace(sp_build *build, sp_arena *arena, const sp_texel_samples *samples,
                    uint32_t quality, const sp_work_store *store, sp_beam_runs *runs);

/* One channel of one sample or texel. */
typedef struct sp_mask_value {
    uint32_t beam; /* or SP_NONE */
    float visibility;
} sp_mask_value;

typedef struct sp_mask_channels {
    SP_LIST(sp_disk_shadow_channel) beams;
    uint32_t count;
    sp_mask_value *values[SP_DISK_MAX_SHADOW_CHANNELS]; /* for each sample */
} sp_mask_channels;

/* Gives each beam a channel, and each channel of each sample to one beam. Reorders `runs`. */
sp_mask_channels sp_beams_assign(sp_arena *arena, const sp_texel_samples *samples,
                                 sp_beam_runs runs);

/* By light, and then by doors. */
static inline int sp_beam_compare(const sp_disk_shadow_channel *a, const sp_disk_shadow_channel *b)
{
    if (a->light != b->light)
        return a->light < b->light ? -1 : 1;
    for (uint32_t i = 0; i < SP_DISK_MAX_SHADOW_DOORS; i++)
        if (a->doors[i] != b->doors[i])
            return a->doors[i] < b->doors[i] ? -1 : 1;
    return 0;
}

static inline sp_disk_shadow_channel sp_beam_of(uint32_t light)
{
    return (sp_disk_shadow_channel){light, {SP_DISK_NONE, SP_DISK_NONE, SP_DISK_NONE}};
}

#endif
