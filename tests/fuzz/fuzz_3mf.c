/* The 3MF reader takes any bytes, or refuses them with an error. */
#include "tests/fuzz/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(sp_read_3mf, data, size);
}
