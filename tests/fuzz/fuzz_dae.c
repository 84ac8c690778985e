/* The filter for COLLADA, zipped or not, takes any bytes, or refuses them with an error. */
#include "tests/fuzz/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_filter(sp_filter_zae, data, size);
}
