/* Learns where the light comes from, and sends more paths that way. */
#ifndef SP_LIGHT_PATH_GUIDE_H
#define SP_LIGHT_PATH_GUIDE_H

#include "tools/common/geometry/footprint.h"

#define SP_GUIDE_SIDE 16

/* A map over the square of choices that sp_on_hemisphere takes. Zero is one that knows nothing. */
typedef struct sp_path_guide {
    float seen[SP_GUIDE_SIDE][SP_GUIDE_SIDE]; /* the light found, with older finds fading */
    float sample_count;                       /* that `seen` was found with, fading likewise */
    /* Running sums of the density: along each row, and of the rows. Each starts with 0. */
    float cells[SP_GUIDE_SIDE][SP_GUIDE_SIDE + 1];
    float rows[SP_GUIDE_SIDE + 1];
    bool active; /* false while the light is even, or unknown */
} sp_path_guide;

/* Brings the density up to date, before `sample_count` more samples. */
void sp_path_guide_update(sp_path_guide *guide, uint32_t sample_count);

/* Moves an even choice to a guided one. Returns the weight that makes up for that. */
float sp_path_guide_warp(const sp_path_guide *guide, sp_vec2 *choice);

/* Records the luminance, with its weight, that a guided choice found. */
void sp_path_guide_record(sp_path_guide *guide, sp_vec2 choice, float luminance);

#endif
