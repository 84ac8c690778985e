/* libFuzzer target: any bytes as a pack, opened and walked without being verified.
 *
 * The header's checksum is repaired, so that mutations get past sp_pack_open. Each section is then
 * copied to a block of its own, so that a read from one into the next is seen. The header's
 * reserved words choose the API walk's arguments and the SIMD path. */
#include "runtime/core/pack/pack.h"
#include "tests/fuzz/pack_mutator.h"
#include "tests/golden/api_walk.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void *copy_of(const void *data, size_t size)
{
    void *copy = malloc(size); /* NOLINT(clang-analyzer-optin.portability.UnixAPI): 0 is meant */
    return size > 0 && copy ? memcpy(copy, data, size) : copy;
}

static void walk_apart(sp_pack pack, const sp_disk_header *header)
{
    for (uint32_t kind = 0; kind < SP_KIND_LIMIT; kind++)
        if (pack.private_data[kind])
            pack.private_data[kind] = copy_of(pack.private_data[kind],
                                              pack.private_count[kind] * sp_section_stride(kind));
    const uint32_t paths[] = {~0u, SP_FEATURE_SIMD4, 0};
    pack.private_features &= paths[header->reserved[1] % API_WALK_LENGTH(paths)];
    api_walk_run(
        &(api_walk){.pack = &pack, .random = header->reserved[0], .rounds = 1, .wild = true});

    /* Without a container there are no checksums to stop verification short of the records. */
    pack.private_bytes = NULL;
    sp_pack_verify(&pack, NULL);
    for (uint32_t kind = 0; kind < SP_KIND_LIMIT; kind++)
        if (pack.private_data[kind])
            free((void *)pack.private_data[kind]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    sp_disk_header *header = copy_of(data, size);
    if (size >= sizeof *header &&
        header->section_count <= (size - sizeof *header) / sizeof(sp_disk_section))
        header->checksum = sp_head_checksum(header);
    sp_pack pack;
    if (sp_pack_open(&pack, header, size) == SP_OK) {
        pack_mutator_notice(&pack);
        walk_apart(pack, header);
        if (header->reserved[0] % 16 == 0)
            sp_pack_verify(&pack, NULL);
    } else {
        api_walk_run(&(api_walk){.pack = &pack, .rounds = 1, .wild = true});
    }
    free(header);
    return 0;
}
