/* The steps of a bake of shadow masks.
 *
 * A *beam* is the direct light of one lamp that has passed one set of doorways, and has one colour.
 * Rays find the beams that reach each texel sample. Each beam is then given one of the channels,
 * and the channels are written as pages. */
#ifndef SP_LIGHT_SHADOW_BEAMS_H
#define SP_LIGHT_SHADOW_BEAMS_H

#include "tools/scenec/light/shadow_masks.h"

typedef struct sp_beam {
    sp_disk_shadow_channel path;
    sp_disk_shadow_tint tint;
} sp_beam;

/* A beam where it reaches one sample. */
typedef struct sp_beam_hit {
    uint32_t sample;
    float visibility; /* above 0, and at most 1 */
    float strength; /* the lux that it would give unshadowed, with a wide allowance for its angle */
} sp_beam_hit;

/* Some of one beam's hits. */
typedef struct sp_beam_run {
    sp_beam beam;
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
    SP_LIST(sp_beam) beams;
    uint32_t count;
    sp_mask_value *values[SP_DISK_MAX_SHADOW_CHANNELS]; /* for each sample */
} sp_mask_channels;

/* Gives each beam a channel, and each channel of each sample to one beam. Reorders `runs`. */
sp_mask_channels sp_beams_assign(sp_arena *arena, const sp_texel_samples *samples,
                                 sp_beam_runs runs);

/* By light, then by doors, and then by tint. */
static inline int sp_beam_compare(const sp_beam *a, const sp_beam *b)
{
    if (a->path.light != b->path.light)
        return a->path.light < b->path.light ? -1 : 1;
    for (uint32_t i = 0; i < SP_DISK_MAX_SHADOW_DOORS; i++)
        if (a->path.doors[i] != b->path.doors[i])
            return a->path.doors[i] < b->path.doors[i] ? -1 : 1;
    return memcmp(a->tint.rgb, b->tint.rgb, sizeof a->tint.rgb);
}

static inline sp_beam sp_beam_of(uint32_t light)
{
    return (sp_beam){{light, {SP_DISK_NONE, SP_DISK_NONE, SP_DISK_NONE}},
                     {.rgb = {UINT8_MAX, UINT8_MAX, UINT8_MAX}}};
}

#endif
