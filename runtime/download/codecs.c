/* Binds the library's decoders to zstd and meshoptimizer. No other file of it includes them. */
#include "runtime/download/codecs.h"

#include <meshoptimizer.h>
#include <zstd.h>

bool sp_codec_zstd(const uint8_t *in, size_t in_size, uint8_t *out, size_t capacity, size_t *size)
{
    *size = ZSTD_decompress(out, capacity, in, in_size);
    return !ZSTD_isError(*size);
}

bool sp_codec_vertices(const uint8_t *in, size_t in_size, uint8_t *out, size_t count, size_t stride)
{
    return meshopt_decodeVertexBuffer(out, count, stride, in, in_size) == 0;
}

bool sp_codec_triangles(const uint8_t *in, size_t in_size, uint32_t *out, size_t count)
{
    return meshopt_decodeIndexBuffer(out, 3 * count, sizeof *out, in, in_size) == 0;
}
