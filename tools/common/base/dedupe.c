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
