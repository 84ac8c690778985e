/* Vertex splitting, with a double-hashed table from (old vertex, value) to the new vertex. The old
 * vertex alone picks the first slot, which keeps a well-ordered mesh in the cache. The value's hash
 * picks the step, which keeps a vertex of many values from taking quadratic time. */
#include "tools/scenec/mesh/vertex_split.h"

#include <string.h>
#include <xxhash.h>

typedef struct slot {
    uint32_t old_vertex;
    uint32_t new_vertex_plus_one; /* 0 in a free slot */
} slot;

uint32_t sp_split_vertices(sp_arena *arena, uint32_t *indices, size_t corner_count,
                           const void *values, size_t value_size, uint32_t **first_corners)
{
    uint32_t *firsts = SP_NEW(arena, uint32_t, corner_count);
    sp_arena_mark mark = sp_arena_save(arena);
    size_t slot_count = 16;
    while (slot_count < corner_count + corner_count / 4)
        slot_count *= 2;
    slot *slots = SP_NEW(arena, slot, slot_count);

    const char *bytes = values;
    uint32_t vertex_count = 0;
    for (size_t corner = 0; corner < corner_count; corner++) {
        uint32_t old = indices[corner];
        size_t at = (2 * (size_t)old) & (slot_count - 1);
        size_t step = 0;
        while (slots[at].new_vertex_plus_one != 0) {
            size_t first = firsts[slots[at].new_vertex_plus_one - 1];
            if (slots[at].old_vertex == old &&
                (!bytes ||
                 memcmp(bytes + first * value_size, bytes + corner * value_size, value_size) == 0))
                break;
            if (step == 0) /* odd, so that it reaches every slot */
                step = (size_t)XXH3_64bits_withSeed(bytes ? bytes + corner * value_size : "",
                                                    bytes ? value_size : 0, old) |
                       1;
            at = (at + step) & (slot_count - 1);
        }
        if (slots[at].new_vertex_plus_one == 0) {
            firsts[vertex_count++] = (uint32_t)corner;
            slots[at] = (slot){old, vertex_count};
        }
        indices[corner] = slots[at].new_vertex_plus_one - 1;
    }
    sp_arena_rewind(arena, mark);
    *first_corners = firsts;
    return vertex_count;
}
