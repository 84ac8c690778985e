/* The three decoders that the library takes from others. codecs.c binds them to zstd and
 * meshoptimizer; a port may link a file of its own in its place.
 *
 * Each must be safe on any input, and returns false if that is not a valid encoding. */
#ifndef SP_DOWNLOAD_CODECS_H
#define SP_DOWNLOAD_CODECS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A zstd frame that states its content's size and uses no dictionary. */
bool sp_codec_zstd(const uint8_t *in, size_t in_size, uint8_t *out, size_t capacity, size_t *size);

/* meshoptimizer's vertex codec, version 0. `count` is above 0, and `stride` is a multiple of 4 up
 * to 256. */
bool sp_codec_vertices(const uint8_t *in, size_t in_size, uint8_t *out, size_t count,
                       size_t stride);

/* meshoptimizer's index codec, version 1. `count` is of triangles, and above 0. */
bool sp_codec_triangles(const uint8_t *in, size_t in_size, uint32_t *out, size_t count);

#endif
