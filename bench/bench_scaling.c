/* How a lit compile of the generated hall grows with its triangles, its lamps and its texels.
 * Visibility and most probes are left out, as their steady cost would hide the growth. */
#include "bench/harness.h"
#include "tools/common/base/text.h"

#define MAX_GROWTH 13 /* for ten times the size */

typedef struct hall_size {
    uint32_t triangle_count, lamp_count;
    double texels_per_metre;
} hall_size;

/* The lamps hang at random under the roof. */
static const char *flags_for(bench *self, hall_size size)
{
    sp_text flags = {0};
    sp_text_format(&self->arena, &flags,
                   "--preset draft --no-vis --set light.probe_budget=64 "
                   "--set light.texels_per_metre=%g --set light.lights=[",
                   size.texels_per_metre);
    self->random = 0;
    for (uint32_t i = 0; i < size.lamp_count; i++) {
        float x = bench_uniform(self, 2, 98);
        float z = bench_uniform(self, 2, 98);
        sp_text_format(&self->arena, &flags,
                       "{\"type\":\"point\",\"position\":[%g,9,%g],\"candela\":100},", x, z);
    }
    sp_text_format(&self->arena, &flags, "]");
    return sp_text_string(&flags);
}

static bool compile_hall(bench *self, hall_size size, bench_pack *out)
{
    const char *scene = bench_generate(self, size.triangle_count);
    if (!bench_compile(self, scene, flags_for(self, size), out))
        return false;
    sp_pack_unmap(&out->pack);
    return true;
}

int main(int argc, char **argv)
{
    static const hall_size base = {20000, 30, 1};
    static const struct {
        const char *label;
        hall_size size;
    } grown[] = {{"ten times the triangles: time", {200000, 30, 1}},
                 {"ten times the lamps: time", {20000, 300, 1}},
                 {"ten times the texels: time", {20000, 30, 3.1623}}};
    (void)argc;
    bench self = bench_begin(argv[0], "Scaling");
    bench_pack small;
    bench_pack large;
    if (!compile_hall(&self, base, &small))
        return bench_end(&self);
    bench_figure("a draft of 20,000 triangles and 30 lamps", small.seconds, "s");
    for (size_t i = 0; i < SP_LENGTH(grown) && compile_hall(&self, grown[i].size, &large); i++) {
        bench_at_most(grown[i].label, large.seconds / small.seconds, "times", MAX_GROWTH);
        bench_at_most("  memory", large.memory / small.memory, "times", MAX_GROWTH);
    }
    return bench_end(&self);
}
