/* The viewer's renderer without a window, for the benchmarks that time whole frames. Mesa's
 * software driver is held to the calling thread; with a GPU, the times are only the processor's
 * part. */
#ifndef SP_BENCH_VIEWER_H
#define SP_BENCH_VIEWER_H

#include "bench/harness.h"

#include "tools/sceneview/device.h"

typedef sp_result bench_viewing(bench *self, sp_device *device, sp_pack_set *set);

/* Compiles `scene` with `flags`, and calls `view` with a device that is open, and the pack that is
 * yet to be uploaded to it. Any failure fails the benchmark. */
void bench_view(bench *self, const char *scene, const char *flags, bench_viewing *view);

#endif
