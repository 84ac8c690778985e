/* A radix sort, least significant byte first, that skips the bytes in which no keys differ. */
#include "runtime/core/base/radix_sort.h"

#include <string.h>

static void sort_by_byte(const sp_sort_pair *from, sp_sort_pair *to, uint32_t count, int shift)
{
    uint32_t next[256] = {0};
    for (uint32_t i = 0; i < count; i++)
        next[from[i].key >> shift & 255]++;
    uint32_t total = 0;
    for (int digit = 0; digit < 256; digit++) {
        uint32_t share = next[digit];
        next[digit] = total;
        total += share;
    }
    for (uint32_t i = 0; i < count; i++)
        to[next[from[i].key >> shift & 255]++] = from[i];
}

void sp_sort_pairs(sp_sort_pair *pairs, sp_sort_pair *spare, uint32_t count)
{
    uint32_t differing = 0;
    for (uint32_t i = 1; i < count; i++)
        differing |= pairs[i].key ^ pairs[0].key;

    sp_sort_pair *from = pairs;
    for (int shift = 0; shift < 32; shift += 8) {
        if (!(differing >> shift & 255))
            continue;
        sp_sort_pair *to = from == pairs ? spare : pairs;
        sort_by_byte(from, to, count, shift);
        from = to;
    }
    if (from != pairs)
        memcpy(pairs, from, count * sizeof *pairs);
}

uint32_t sp_sort_key(float number)
{
    uint32_t bits;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 31 ? ~bits : bits | 0x80000000u;
}
