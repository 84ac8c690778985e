/* Every material of any MTL library can be read. */
#include "tests/fuzz/reader.h"
#include "tools/scenec/import/obj.h"

static sp_result use_every_material(sp_importer *importer, sp_bytes file)
{
    sp_arena *arena = &importer->build->arena;
    sp_mtl mtl = {0};
    sp_mtl_add(importer, &mtl, &(sp_found){"fuzzed.mtl", "fuzzed.mtl", .file = file});
    sp_statements from = {.text = sp_scan_file(arena, file)};
    uint32_t index;
    while (sp_next_statement(arena, &from))
        SP_TRY(
            sp_mtl_use(importer, &mtl, sp_scan_copy(arena, sp_scan_trim(from.arguments)), &index));
    return SP_DONE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(use_every_material, data, size);
}
