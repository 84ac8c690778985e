/* Finds equal records, with meshoptimizer's hash table. */
#include "tools/common/base/dedupe.h"

#include <meshoptimizer.h>

sp_deduped sp_dedupe(sp_arena *arena, const void *values, size_t count, size_t size, size_t stride)
{
    sp_deduped found = {.numbers = SP_NEW(arena, uint32_t, count)};
    sp_arena_mark mark = sp_arena_save(arena);
    /* It wants whole triangles, so it is given the values in order and then the first again. */
    size_t index_count = (count + 2) / 3 * 3;
    uint32_t *indices = SP_NEW(arena, uint32_t, index_count);
    for (uint32_t i = 0; i < count; i++)
        indices[i] = i;
    const struct meshopt_Stream stream = {values, size, stride};
    found.count = (uint32_t)meshopt_generateVertexRemapMulti(found.numbers, indices, index_count,
                                                             count, &stream, 1);
    sp_arena_rewind(arena, mark);

    found.firsts = SP_NEW(arena, uint32_t, found.count);
    for (size_t i = count; i-- > 0;)
        found.firsts[found.numbers[i]] = (uint32_t)i;
    return found;
}

void sp_group_pairs(sp_arena *scratch, sp_sort_pair *pairs, uint32_t count)
{
    sp_arena_mark mark = sp_arena_save(scratch);
    sp_deduped keys = sp_dedupe(scratch, pairs, count, sizeof pairs->key, sizeof *pairs);
    sp_sort_pair *order = SP_NEW(scratch, sp_sort_pair, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (sp_sort_pair){keys.numbers[i], i};
    sp_sort_pair *before = SP_NEW(scratch, sp_sort_pair, count);
    sp_sort_pairs(order, before, count);
    for (uint32_t i = 0; i < count; i++)
        before[i] = pairs[i];
    for (uint32_t i = 0; i < count; i++)
        pairs[i] = before[order[i].value];
    sp_arena_rewind(scratch, mark);
}
