/* The reader of FBX takes any bytes, or refuses them with an error. */
#include "tests/fuzz/reader.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(sp_read_fbx, data, size);
}
