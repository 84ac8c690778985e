/* Finds the samples beside a wall that nobody sees: in a solid, under a floor that lies on their
 * own, or in a house that is smaller than a texel. Their darkness must not pass for that of a room
 * behind the wall, and black out the ground before it. */
#include "tools/common/base/jobs.h"
#include "tools/common/base/union_find.h"
#include "tools/scenec/light/backface_test.h"
#include "tools/scenec/light/texel_samples.h"

/* In metres. A halo of terrain texels this small passes for a contact shadow. */
#define REFINED_TEXEL 0.05f

/* The sample in the next texel on that side if something parts the two, or else SP_NONE. */
static uint32_t sample_cut_off(const sp_texel_samples *samples, uint32_t x, size_t row,
                               uint32_t side)
{
    uint32_t index = samples->texels[row * samples->width + x];
    return samples->links[index].next[side] / 4 == index ? sp_sample_beside(samples, x, row, side)
                                                         : SP_NONE;
}

static bool is_cut_off(const sp_texel_samples *samples, uint32_t x, size_t row)
{
    for (uint32_t side = 0; side < 4; side++) {
        if (sample_cut_off(samples, x, row, side) != SP_NONE)
            return true;
    }
    return false;
}

/* Whether it is cut off, or lies next to one that is: a lookup also blends diagonal neighbours. */
static bool is_near_a_cut(const sp_texel_samples *samples, uint32_t x, size_t row)
{
    const uint32_t xs[4] = {x + 1, x, x - 1, x};
    const size_t rows[4] = {row, row + 1, row, row - 1};
    for (uint32_t side = 0; side < 4; side++) {
        if (sp_sample_beside(samples, x, row, side) != SP_NONE &&
            is_cut_off(samples, xs[side], rows[side]))
            return true;
    }
    return is_cut_off(samples, x, row);
}

static bool is_in_a_smaller_house(const sp_tracer *tracer, const sp_texel_sample *sample)
{
    sp_vec3 eye = sp_sample_eye(sample);
    return sp_is_wider_than_rooms(tracer, sample) &&
           !sp_is_in_sight(
               tracer, eye,
               sp_v3_add_scaled(eye, sample->face, SP_SAMPLE_REACH * sp_sample_size(sample)));
}

/* Where the terrain was refined for a wall, nothing is gained by guessing that a side is unseen. */
static bool is_refined(const sp_texel_sample *sample)
{
    return (sample->flags & SP_SAMPLE_TERRAIN) && sample->steps[0].x <= REFINED_TEXEL;
}

static void look_from_row(void *context, size_t row, sp_worker *worker)
{
    (void)worker;
    const sp_texel_samples *samples = context;
    for (uint32_t x = 0; x < samples->width; x++) {
        uint32_t index = samples->texels[row * samples->width + x];
        if (index == SP_NONE)
            continue;
        sp_texel_sample *sample = &samples->list.items[index];
        if ((sample->flags & (SP_SAMPLE_VERTEX | SP_SAMPLE_BURIED)) ||
            !is_near_a_cut(samples, x, row))
            continue;
        sp_backface_view view = {0};
        if (!(sample->flags & SP_SAMPLE_MOVED))
            view = sp_backface_test(samples->tracer, sp_sample_eye(sample), sample->face);
        bool is_sure = view.is_cramped || view.back_count > SP_MAX_STRAY_BACKS;
        if (view.buried)
            sample->flags |= SP_SAMPLE_BURIED;
        else if (is_in_a_smaller_house(samples->tracer, sample) ||
                 (view.in_shell && is_sure && !is_refined(sample)))
            sample->flags |= SP_SAMPLE_HOLLOW;
        else if (view.in_shell && !is_refined(sample))
            sample->flags |= SP_SAMPLE_IN_SHELL;
    }
}

/* For each sample, the lowest one that links lead to from it. */
static uint32_t *find_components(sp_arena *arena, const sp_texel_samples *samples)
{
    uint32_t count = (uint32_t)samples->list.count;
    uint32_t *sets = SP_NEW(arena, uint32_t, count);
    sp_union_find_init(sets, count);
    for (uint32_t i = 0; i < count; i++) {
        for (uint32_t side = 0; side < 4; side++)
            sp_union_find_join(sets, i, samples->links[i].next[side] / 4);
    }
    for (uint32_t i = 0; i < count; i++)
        sets[i] = sp_union_find_root(sets, i);
    return sets;
}

/* The backs of two-sided faces show the inside of a solid, unless there is a way round to their
 * fronts. They are then a partition, or a room with a doorway. Where solids overlap, a face within
 * them can look like a partition, so it takes a fair share of a place's walls to show a way out. */
static void mark_sealed_shells(sp_arena *arena, const sp_texel_samples *samples)
{
    sp_texel_sample *all = samples->list.items;
    const uint32_t *components = find_components(arena, samples);
    enum { WALLS_PER_PARTITION = 8 };
    int64_t *leads = SP_NEW(arena, int64_t, samples->list.count); /* above 0 for a way out */
    for (size_t row = 0; row < sp_samples_row_count(samples); row++) {
        for (uint32_t x = 0; x < samples->width; x++) {
            uint32_t index = samples->texels[row * samples->width + x];
            if (index == SP_NONE || !(all[index].flags & SP_SAMPLE_IN_SHELL))
                continue;
            for (uint32_t side = 0; side < 4; side++) {
                uint32_t other = sample_cut_off(samples, x, row, side);
                if (other != SP_NONE &&
                    !(all[other].flags & (SP_SAMPLE_IN_SHELL | SP_SAMPLE_HOLLOW)))
                    leads[components[index]] +=
                        components[other] == components[index] ? WALLS_PER_PARTITION : -1;
            }
        }
    }
    for (size_t i = 0; i < samples->list.count; i++) {
        if ((all[i].flags & SP_SAMPLE_IN_SHELL) && leads[components[i]] <= 0)
            all[i].flags |= SP_SAMPLE_HOLLOW;
    }
}

/* At the edge of a cover, a lookup on the bare surface beside it still needs the sample. */
static void mark_covered(const sp_texel_samples *samples)
{
    sp_texel_sample *all = samples->list.items;
    for (size_t i = 0; i < samples->list.count; i++) {
        uint32_t shared = all[i].flags & SP_SAMPLE_COVERED;
        for (uint32_t k = 0; k < 16 && shared; k++) {
            uint32_t next = samples->links[i].next[k / 4] / 4;
            shared &= all[samples->links[next].next[k % 4] / 4].flags & all[next].flags;
        }
        if (shared)
            all[i].flags |= SP_SAMPLE_HOLLOW;
    }
}

void sp_samples_find_hollows(sp_build *build, sp_texel_samples *samples)
{
    sp_jobs_run(build, NULL, sp_samples_row_count(samples), look_from_row, samples, NULL);
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    mark_sealed_shells(&build->scratch, samples);
    sp_arena_rewind(&build->scratch, mark);
    mark_covered(samples);
}
