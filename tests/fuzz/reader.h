/* Runs a model reader, or a filter for Assimp, on a fuzzer's bytes. It opens no files. */
#ifndef SP_FUZZ_READER_H
#define SP_FUZZ_READER_H

#include "tools/scenec/import/importer.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* One of `read` and `filter` is NULL. */
static inline int fuzz_import(sp_model_reader *read, sp_filter *filter, const uint8_t *data,
                              size_t size)
{
    /* Not from an arena, so that a sanitizer sees any read beyond the NUL. */
    sp_bytes file = {calloc(size + 1, 1), size};
    if (!file.data)
        return 0;
    if (size > 0)
        memcpy(file.data, data, size);

    sp_build build = {.file = "fuzzed"};
    sp_importer importer = {.build = &build};
    sp_bytes filtered;
    sp_result result = read ? read(&importer, file) : filter(&importer, file, &filtered);
    if (result == SP_DONE)
        result = sp_check_scene(&importer);
    bool explained = build.messages.count > 0 &&
                     build.messages.items[build.messages.count - 1].severity == SP_ERROR;
    if (result != (explained ? SP_BAD_INPUT : SP_DONE))
        abort();
    sp_build_free(&build);
    free(file.data);
    return 0;
}

static inline int fuzz_reader(sp_model_reader *read, const uint8_t *data, size_t size)
{
    return fuzz_import(read, NULL, data, size);
}

static inline int fuzz_filter(sp_filter *filter, const uint8_t *data, size_t size)
{
    return fuzz_import(NULL, filter, data, size);
}

#endif
