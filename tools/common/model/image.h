/* Decoding and writing images. */
#ifndef SP_COMMON_IMAGE_H
#define SP_COMMON_IMAGE_H

#include "tools/common/model/source.h"

/* RGBA, a byte each, top row first. */
typedef struct sp_image {
    uint32_t width, height;
    uint8_t *pixels;
} sp_image;

/* Reads the size from an encoded image's header. Returns NULL, or why it cannot be used: an
 * unknown format, or a side above SP_DISK_MAX_TEXTURE_SIDE, in which case the size is still set. */
const char *sp_image_measure(sp_bytes file, uint32_t *width, uint32_t *height);

/* The decoders return NULL, or why the image cannot be used. They are safe in a job. */

/* Floats are linear, so they are encoded as sRGB if they are used as colour. */
const char *sp_image_decode_as(sp_arena *arena, sp_bytes file, sp_texture_use use, sp_image *image);
const char *sp_image_decode(sp_arena *arena, sp_bytes file, sp_image *image); /* as data */
const char *sp_image_decode_texture(sp_arena *arena, const sp_source_texture *texture,
                                    sp_image *image);

/* RGB in linear light, finite and not negative, top row first. */
typedef struct sp_linear_image {
    uint32_t width, height;
    sp_vec3 *pixels;
} sp_linear_image;

/* Integer samples are taken as sRGB. Alpha is ignored. */
const char *sp_image_decode_linear(sp_arena *arena, sp_bytes file, sp_linear_image *image);

bool sp_image_is_opaque(const sp_image *image);

sp_bytes sp_image_encode_png(sp_arena *arena, const sp_image *image);

/* Uncompressed, for an image that is made at import and soon decoded again. */
sp_bytes sp_image_encode_tga(sp_arena *arena, const sp_image *image);

/* Between 0..1 in sRGB and 0..1 in linear light. */
float sp_srgb_to_linear(float encoded);
float sp_linear_to_srgb(float linear);

#endif
