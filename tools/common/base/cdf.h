/* Picks among weighted things, given the sum of the weights up to and including each. */
#ifndef SP_COMMON_CDF_H
#define SP_COMMON_CDF_H

#include <stddef.h>

/* The first whose sum is above `wanted`, or else the last. `count` is at least 1. */
static inline size_t sp_cdf_search(const double *sums, size_t count, double wanted)
{
    size_t low = 0;
    for (size_t high = count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (sums[middle] > wanted)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

#endif
