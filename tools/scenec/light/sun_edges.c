/* A sunlit patch in a room is many times brighter than white on the screen. The edge that shows is
 * then where a lookup has only a few percent of a lit texel, and that contour is a staircase
 * however exactly each texel is covered. It is straight only if the logarithm of the light changes
 * evenly from texel to texel. So such edges are blurred, mostly by their geometric mean, which
 * keeps the patch from growing as an arithmetic blur would make it. */
#include "tools/scenec/light/sun_edges.h"

#include "runtime/core/base/elementary.h"
#include "tools/common/base/jobs.h"
#include "tools/scenec/light/shelters.h"

/* At an edge, one texel has this many times the sunlight of the next. */
#define EDGE_CONTRAST 3.0f

/* A room's other light is taken to be this share of the sunlight. */
#define AMBIENT_SHARE 0.04f

/* The cosine of 10 degrees. Round a tighter curve, a step is no shadow's edge. */
#define FLAT_COSINE 0.985f

/* Of each neighbour along an axis. */
#define ARITHMETIC_WEIGHT 0.08f
#define GEOMETRIC_WEIGHT 0.25f

typedef struct smoother {
    const sp_texel_samples *samples;
    sp_vec3 *sunlight;
    bool *is_listed; /* for each sample */
    SP_LIST(uint32_t) near_edges;
} smoother;

/* The sample itself where there is none that it may be blended with. */
static uint32_t neighbour(const sp_texel_samples *samples, uint32_t sample, uint32_t side)
{
    const uint32_t unfit = SP_SAMPLE_VERTEX | SP_SAMPLE_BURIED | SP_SAMPLE_HOLLOW;
    uint32_t other = samples->links[sample].next[side] / 4;
    const sp_texel_sample *a = &samples->list.items[sample];
    const sp_texel_sample *b = &samples->list.items[other];
    return ((a->flags | b->flags) & unfit) || sp_v3_dot(a->normal, b->normal) < FLAT_COSINE ? sample
                                                                                            : other;
}

/* An edge is judged from its lit side, since its dark side may lie under something. */
static void find_edges(void *context, size_t block, sp_worker *worker)
{
    (void)worker;
    const smoother *s = context;
    sp_interval range = sp_samples_block(s->samples, block);
    for (uint32_t i = range.first; i < range.end; i++) {
        float darker = sp_luminance(s->sunlight[i]) / EDGE_CONTRAST;
        bool is_edge = false;
        for (uint32_t side = 0; side < 4 && darker > 0 && !is_edge; side++)
            is_edge = sp_luminance(s->sunlight[s->samples->links[i].next[side] / 4]) < darker &&
                      neighbour(s->samples, i, side) != i;
        s->is_listed[i] = is_edge && sp_space_around(s->samples->tracer,
                                                     &s->samples->list.items[i]) == SP_SPACE_ROOM;
    }
}

static void list_near_edges(sp_arena *arena, smoother *s)
{
    for (uint32_t i = 0; i < s->samples->list.count; i++) {
        if (s->is_listed[i])
            *SP_PUSH(arena, s->near_edges) = i;
    }
    size_t next = 0;
    for (int ring = 0; ring < SP_SUN_EDGE_REACH; ring++) {
        for (size_t end = s->near_edges.count; next < end; next++) {
            for (uint32_t side = 0; side < 4; side++) {
                uint32_t other = neighbour(s->samples, s->near_edges.items[next], side);
                if (!s->is_listed[other])
                    *SP_PUSH(arena, s->near_edges) = other;
                s->is_listed[other] = true;
            }
        }
    }
}

/* Blends a sample with its two neighbours along an axis. With an `ambient` above 0 it takes the
 * geometric mean of the light with that much added. */
static sp_vec3 blend(const smoother *s, uint32_t sample, uint32_t axis, float ambient)
{
    sp_vec3 taps[3] = {[2] = s->sunlight[sample]};
    for (uint32_t k = 0; k < 2; k++) {
        uint32_t other = neighbour(s->samples, sample, axis + 2 * k);
        taps[k] = s->sunlight[s->is_listed[other] ? other : sample];
    }
    float weight = ambient > 0 ? GEOMETRIC_WEIGHT : ARITHMETIC_WEIGHT;
    const float weights[3] = {weight, weight, 1 - 2 * weight};
    sp_vec3 mean = sp_v3_blend(taps, weights);
    if (ambient == 0 || sp_luminance(mean) == 0)
        return mean;
    double sum = 0;
    for (int k = 0; k < 3; k++)
        sum += weights[k] * sp_log((double)ambient + sp_luminance(taps[k]));
    return sp_v3_scale(mean, sp_clamp((float)((sp_exp(sum) - ambient) / sp_luminance(mean)), 0, 1));
}

/* The most sunlight within two links. */
static float peak_around(const smoother *s, uint32_t sample)
{
    float peak = sp_luminance(s->sunlight[sample]);
    for (uint32_t side = 0; side < 4; side++) {
        uint32_t next = s->samples->links[sample].next[side] / 4;
        peak = sp_max(peak, sp_luminance(s->sunlight[next]));
        for (uint32_t k = 0; k < 4; k++)
            peak = sp_max(peak, sp_luminance(s->sunlight[s->samples->links[next].next[k] / 4]));
    }
    return peak;
}

void sp_smooth_sun_edges(sp_build *build, const sp_texel_samples *samples, sp_vec3 *sunlight)
{
    sp_arena *scratch = &build->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    smoother s = {.samples = samples,
                  .sunlight = sunlight,
                  .is_listed = SP_NEW(scratch, bool, samples->list.count)};
    sp_jobs_run(build, NULL, sp_samples_block_count(samples), find_edges, &s, NULL);
    list_near_edges(scratch, &s);
    const uint32_t *listed = s.near_edges.items;
    float *ambients = SP_NEW(scratch, float, s.near_edges.count);
    for (size_t i = 0; i < s.near_edges.count; i++)
        ambients[i] = AMBIENT_SHARE * peak_around(&s, listed[i]);
    sp_vec3 *blended = SP_NEW(scratch, sp_vec3, s.near_edges.count);
    for (uint32_t pass = 0; pass < 4; pass++) {
        for (size_t i = 0; i < s.near_edges.count; i++)
            blended[i] = blend(&s, listed[i], pass % 2, pass < 2 ? 0 : ambients[i]);
        for (size_t i = 0; i < s.near_edges.count; i++)
            sunlight[listed[i]] = blended[i];
    }
    sp_arena_rewind(scratch, mark);
}
