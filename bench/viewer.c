/* Opens a context, a device and a pack for a benchmark, and closes them again. */
#define _POSIX_C_SOURCE 200809L

#include "bench/viewer.h"

#include "tools/sceneview/offscreen.h"

#include <stdlib.h>

void bench_view(bench *self, const char *scene, const char *flags, bench_viewing *view)
{
    bench_pack compiled;
    if (!bench_compile(self, scene, flags, &compiled))
        return;
    sp_pack_unmap(&compiled.pack);
    setenv("LP_NUM_THREADS", "0", 1);
    sp_offscreen offscreen;
    const char *problem = sp_offscreen_open(&offscreen);
    if (problem) {
        bench_fail(self, "%s", problem);
        return;
    }

    sp_build build = {.file = scene};
    sp_pack_set set;
    sp_device device = {0};
    if (sp_pack_set_open(&build, (sp_names){&compiled.path, 1, 1}, &set) != SP_DONE ||
        sp_device_open(&build, sp_offscreen_function, &device) != SP_DONE ||
        view(self, &device, &set) != SP_DONE)
        bench_fail(self, "%s", build.messages.items[0].text);
    sp_pack_set_close(&set);
    sp_device_close(&device);
    sp_offscreen_close(&offscreen);
    sp_build_free(&build);
}
