/* Disjoint sets of the numbers below some count. A set is known by its lowest member. */
#ifndef SP_COMMON_UNION_FIND_H
#define SP_COMMON_UNION_FIND_H

#include <stdint.h>

static inline void sp_union_find_init(uint32_t *sets, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        sets[i] = i;
}

static inline uint32_t sp_union_find_root(uint32_t *sets, uint32_t member)
{
    while (sets[member] != member)
        member = sets[member] = sets[sets[member]];
    return member;
}

static inline void sp_union_find_join(uint32_t *sets, uint32_t a, uint32_t b)
{
    a = sp_union_find_root(sets, a);
    b = sp_union_find_root(sets, b);
    sets[a > b ? a : b] = a > b ? b : a;
}

#endif
