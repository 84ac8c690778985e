/* The DDS reader and the block decoder take any bytes, or say why not. */
#include "tools/common/model/raster.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sp_arena arena = {0};
    sp_raster raster = {0};
    if (!sp_decode_dds(&arena, (sp_bytes){(uint8_t *)data, size}, SP_RASTER_EXACT, &raster)) {
        float last[4];
        sp_raster_pixel(&raster, (size_t)raster.width * raster.height - 1, last);
    }
    sp_arena_free(&arena);
    return 0;
}
