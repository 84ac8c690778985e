/* Generates terrain from crossed waves. */
#include "bench/hills.h"

#include "tools/common/base/output.h"

#include <string.h>

/* Twelve octaves of crossed waves, each of which is 0.55 times as high as the last. */
static uint16_t *make_hills(bench *self, size_t side)
{
    bench own = *self; /* which leaves the next call the same random numbers */
    float *heights = SP_NEW(&self->arena, float, side *side);
    float *across = SP_NEW(&self->arena, float, 2 * side);
    for (int octave = 0; octave < 12; octave++) {
        float pace = 0.002f * powf(1.83f, (float)octave) * (4096 / (float)(side - 1));
        float phase = bench_uniform(&own, 0, 2 * SP_PI);
        for (size_t column = 0; column < 2 * side; column++)
            across[column] = sinf(pace * (float)column + phase);
        for (size_t row = 0; row < side; row++) {
            float down = powf(0.55f, (float)octave) * cosf(pace * (float)row - phase);
            for (size_t column = 0; column < side; column++)
                heights[row * side + column] += down * across[column + row / 3];
        }
    }
    uint16_t *values = SP_NEW(&self->arena, uint16_t, side * side);
    for (size_t i = 0; i < side * side; i++)
        values[i] = (uint16_t)(32768 + 14000 * heights[i]);
    return values;
}

const char *bench_write_hills(bench *self, size_t side)
{
    const char *name = sp_arena_format(&self->arena, "hills%zu", side);
    const char *scene =
        sp_arena_format(&self->arena,
                        "{\"terrain\": {\"heightmap\": \"%s.r16\", \"size\": [8192, 8192], "
                        "\"height\": [0, 1500]}}",
                        name);
    sp_build build = {0};
    const char *path = sp_arena_format(&self->arena, "%s/%s.json", self->folder, name);
    sp_bytes map = {(uint8_t *)make_hills(self, side), 2 * side * side};
    if (sp_write_output(&build, sp_arena_format(&self->arena, "%s/%s.r16", self->folder, name),
                        SP_TYPE_IMAGE, map) != SP_DONE ||
        sp_write_output(&build, path, SP_TYPE_SCENE_FILE,
                        (sp_bytes){(uint8_t *)scene, strlen(scene)}) != SP_DONE)
        bench_fail(self, "cannot write %s", path);
    sp_build_free(&build);
    return path;
}
