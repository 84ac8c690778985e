/* Path guiding: learns where the light comes from, and sends more paths there. */
#ifndef SP_LIGHT_PATH_GUIDE_H
#define SP_LIGHT_PATH_GUIDE_H

#include "tools/scenec/light/sampling.h"

#define SP_GUIDE_SIDE 16

/* A map over the square of choices that sp_on_hemisphere takes. Zero is one that knows nothing. */
typedef struct sp_path_guide {
    float seen[SP_GUIDE_SIDE][SP_GUIDE_SIDE]; /* the light found, with older finds fading */
    float sample_count;                       /* that `seen` was found with, fading likewise */
    /* Running sums of the pdf: along each row, and of the rows. Each starts with 0. */
    float cells[SP_GUIDE_SIDE][SP_GUIDE_SIDE + 1];
    float rows[SP_GUIDE_SIDE + 1];
    bool active; /* false while the light is even, or unknown */
} sp_path_guide;

/* Brings the pdf up to date, after `sample_count` more samples. */
void sp_path_guide_update(sp_path_guide *guide, uint32_t sample_count);

/* Starts a zeroed `guide` from what `parent` has seen. Each map lies in its own frame. */
void sp_path_guide_inherit(sp_path_guide *guide, const sp_frame *frame, const sp_path_guide *parent,
                           const sp_frame *parent_frame);

/* Moves an even choice to a guided one. Returns the weight that makes up for that. */
float sp_path_guide_warp(const sp_path_guide *guide, sp_vec2 *choice);

/* Records the luminance, with its weight, that a guided choice found. */
void sp_path_guide_record(sp_path_guide *guide, sp_vec2 choice, float luminance);

#endif
