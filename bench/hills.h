/* Generated terrain, for the benchmarks that need some. */
#ifndef SP_BENCH_HILLS_H
#define SP_BENCH_HILLS_H

#include "bench/harness.h"

/* Writes a scene of 8 km of ground that is rough at every scale, and gives its path. The ground is
 * the same for any `side`, which is the number of samples each way. */
const char *bench_write_hills(bench *self, size_t side);

#endif
