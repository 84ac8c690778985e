/* Image files of every format, decoded at their own depth. image.h gives them as RGBA. */
#ifndef SP_COMMON_RASTER_H
#define SP_COMMON_RASTER_H

#include "tools/common/base/build.h"

typedef enum sp_sample_type {
    SP_SAMPLE_U8,
    SP_SAMPLE_U16,
    SP_SAMPLE_FLOAT /* linear, and of any size; signed and 32-bit integers become these too */
} sp_sample_type;

/* Top row first, with the channels of a pixel together and no padding. */
typedef struct sp_raster {
    uint32_t width, height;
    uint32_t channel_count; /* grey; grey and alpha; RGB; or RGBA */
    sp_sample_type type;
    bool premultiplied; /* the colour is multiplied by alpha */
    bool lacks_alpha;   /* known from the header, for the commonest formats only */
    void *samples;
} sp_raster;

typedef enum sp_raster_goal {
    SP_RASTER_SIZE,   /* only the size and `lacks_alpha`. The arena may be NULL */
    SP_RASTER_8_BITS, /* integer samples may lose their further bits, where that is faster */
    SP_RASTER_EXACT
} sp_raster_goal;

/* Returns NULL, or why the file cannot be used, as a clause that begins with "it". The caller must
 * have checked the size before it asks for more. Safe in a job. */
typedef const char *sp_raster_decoder(sp_arena *arena, sp_bytes file, sp_raster_goal goal,
                                      sp_raster *raster);

/* The first picks a decoder by the file's signature. */
sp_raster_decoder sp_raster_decode, sp_decode_dds, sp_decode_exr, sp_decode_tiff;

#define SP_RASTER_DAMAGED "it is damaged or cut short"

/* Gives the raster zeroed samples for its size, channels and type. */
void sp_raster_allocate(sp_arena *arena, sp_raster *raster);

/* One pixel as RGBA. Integers become shares of their largest value. */
void sp_raster_pixel(const sp_raster *raster, size_t index, float rgba[4]);

/* The value of an IEEE 754 binary16 number. */
float sp_half_to_float(uint16_t bits);

#endif
