/* Mutates a pack as a pack. A section's chance goes by how many fields its records have, not by its
 * size, and its words get the values that break indices, counts and floats. The file keeps its
 * size.
 *
 * Damage piles up in a corpus until every query stops at its first check, so most mutations begin
 * by mending some of it from the seed, which is known by its size. */
#include "tests/fuzz/pack_mutator.h"

#include "runtime/core/pack/pack.h"
#include "tools/common/base/random.h"

#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed);

enum { MAX_SEEDS = 16 };
static sp_disk_header *seeds[MAX_SEEDS + 1]; /* up to the first NULL */

/* The seed of that size, or else the place for it. */
static sp_disk_header **find_seed(size_t size)
{
    sp_disk_header **seed = seeds;
    while (*seed && (*seed)->file_size != size)
        seed++;
    return seed;
}

void pack_mutator_notice(const sp_pack *pack)
{
    size_t size = sp_pack_header(pack)->file_size;
    sp_disk_header **seed = find_seed(size);
    if (*seed || seed == seeds + MAX_SEEDS || sp_pack_verify(pack, NULL) != SP_OK)
        return;
    *seed = malloc(size);
    if (*seed)
        memcpy(*seed, sp_pack_header(pack), size);
}

static uint32_t below(sp_random *random, uint64_t limit)
{
    return (uint32_t)(sp_random_bits(random) % limit);
}

/* Restores each section with a chance of `quarters` in four. */
static void mend(sp_random *random, uint8_t *data, const sp_disk_header *seed, uint32_t quarters)
{
    const sp_disk_section *directory = (const sp_disk_section *)(seed + 1);
    for (uint32_t i = 0; i < seed->section_count; i++) {
        const sp_disk_section *entry = &directory[i];
        if (below(random, 4) >= quarters)
            continue;
        memcpy(data + sizeof *seed + i * sizeof *entry, entry, sizeof *entry);
        memcpy(data + entry->offset, (const uint8_t *)seed + entry->offset,
               entry->count * entry->stride);
    }
}

/* `count` is that of some section, which an index must stay below. */
static uint32_t awkward_word(sp_random *random, uint32_t old, uint32_t count)
{
    const uint32_t words[] = {
        0, 1, 2, below(random, 64), old + 1, old - 1, old ^ 1u << below(random, 32), count,
        count - 1, 0u - count, 1u << below(random, 32), 0xFFFF, 0x7FFFFFFF, 0xFFFFFFFE, 0xFFFFFFFF,
        /* As floats: the infinities, the largest, 1e19, 1e-19, and the old value negated. */
        0x7F800000, 0xFF800000, 0x7F7FFFFF, 0xFF7FFFFF, 0x5F0AC723, 0x1FEC1E4A, old ^ 0x80000000};
    return words[below(random, sizeof words / sizeof *words)];
}

static void mutate_records(sp_random *random, uint8_t *records, const sp_disk_section *section,
                           uint32_t other_count)
{
    size_t stride = section->stride, width = stride < 4 ? stride : 4;
    uint8_t *record = records + below(random, section->count) * stride;
    const uint8_t *other = records + below(random, section->count) * stride;
    size_t field = below(random, stride / width) * width;
    uint32_t word = 0;
    memcpy(&word, record + field, width);
    word = awkward_word(random, word, below(random, 2) ? other_count : (uint32_t)section->count);
    switch (below(random, 8)) {
    case 0:
        memmove(record, other, stride);
        break;
    case 1:
        memmove(record + field, other + field, width);
        break;
    case 2:
        LLVMFuzzerMutate(record + field, width, width);
        break;
    case 3:
    case 4:
        for (size_t i = 0; i < section->count; i++)
            memcpy(records + i * stride + field, &word, width);
        break;
    default:
        memcpy(record + field, &word, width);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most_size, unsigned seed)
{
    sp_random random = {seed};
    sp_disk_header *header = (sp_disk_header *)data;
    sp_disk_section *directory = (sp_disk_section *)(header + 1);
    if (size < sizeof *header || header->section_count == 0 ||
        header->section_count > (size - sizeof *header) / sizeof *directory)
        return LLVMFuzzerMutate(data, size, most_size);

    const sp_disk_header *sound = *find_seed(size);
    if (sound)
        mend(&random, data, sound, below(&random, 4));
    if (below(&random, 2)) {
        header->reserved[0] = below(&random, UINT32_MAX);
        header->reserved[1] = below(&random, UINT32_MAX);
    }
    uint32_t other_count = (uint32_t)directory[below(&random, header->section_count)].count;
    sp_disk_section *section = &directory[below(&random, header->section_count)];
    sp_disk_section *rival = &directory[below(&random, header->section_count)];
    if (rival->stride > section->stride && below(&random, 4) > 0)
        section = rival;
    uint32_t choice = below(&random, 128);
    if (choice == 0)
        LLVMFuzzerMutate(data, sizeof *header, sizeof *header);
    else if (choice == 1 || section->count == 0 || section->stride == 0 || section->offset > size ||
             section->count > (size - section->offset) / section->stride)
        LLVMFuzzerMutate((uint8_t *)section, sizeof *section, sizeof *section);
    else if (choice < 8)
        section->count = choice < 5 ? section->count - 1 : below(&random, section->count);
    else
        mutate_records(&random, data + section->offset, section, other_count);
    return size;
}
