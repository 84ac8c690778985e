/* Resizing images without changing what they show. */
#ifndef SP_TEXTURE_MIPS_H
#define SP_TEXTURE_MIPS_H

#include "tools/common/model/image.h"

/* Colour is averaged in linear light and weighted by alpha; normals stay of unit length. */
sp_image sp_image_resize(sp_arena *arena, const sp_image *image, sp_texture_use use, uint32_t width,
                         uint32_t height);

/* The share of pixels whose alpha, from 0 to 1, is `cutoff` or more. */
float sp_image_coverage(const sp_image *image, float cutoff);

/* Scales alpha so that the coverage is as near as can be to `wanted`. Without this, averaging thins
 * leaves and fences away with distance. */
void sp_image_keep_coverage(sp_image *image, float cutoff, float wanted);

/* Gives fully transparent pixels next to visible ones their colour, so that filtering draws no
 * dark fringe. */
void sp_image_bleed(sp_image *image);

#endif
