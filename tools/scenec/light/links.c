/* Links each sample to its four neighbours on the surface. A link never passes through a wall. At
 * the edge of a chart a short ray finds the surface that carries on, whichever chart or instance it
 * belongs to, so whatever follows the links sees no seams. */
#include "tools/scenec/light/atlas.h"

#include "tools/common/base/jobs.h"
#include "tools/scenec/light/backface_test.h"

/* In texels. How far above or below its own plane a sample looks for the next chart. */
#define PROJECTION_HEIGHT 0.5f

static bool sees(const sp_texel_samples *samples, const sp_texel_sample *a,
                 const sp_texel_sample *b)
{
    return !((a->flags ^ b->flags) & SP_SAMPLE_BURIED) &&
           sp_is_in_sight(samples->tracer, sp_sample_eye(a), sp_sample_eye(b));
}

static uint32_t link_across_seam(const sp_texel_samples *samples, uint32_t index, uint32_t side)
{
    const sp_texel_sample *sample = &samples->list.items[index];
    sp_vec3 step = sp_sample_step(sample, side);
    sp_face_point on_face;
    if (!sp_atlas_project(samples->tracer, sp_v3_add(sample->position, step), sample->face,
                          PROJECTION_HEIGHT * sp_sample_size(sample), &on_face))
        return SP_NONE;
    uint32_t found = sp_atlas_sample(samples, sp_atlas_place(samples->tracer->pack, &on_face));
    if (found == SP_NONE || found == index)
        return SP_NONE;
    const sp_texel_sample *other = &samples->list.items[found];
    if (sp_v3_dot(sample->normal, other->normal) < SP_SAME_SURFACE_COSINE ||
        !sees(samples, sample, other))
        return SP_NONE;

    uint32_t onward = 0;
    for (uint32_t i = 1; i < 4; i++) {
        if (sp_v3_dot(sp_sample_step(other, i), step) >
            sp_v3_dot(sp_sample_step(other, onward), step))
            onward = i;
    }
    return 4 * found + onward;
}

/* The sample of the next texel in the atlas, or SP_NONE. */
static uint32_t sample_beside(const sp_texel_samples *samples, uint32_t x, size_t row,
                              uint32_t side)
{
    size_t texel = row * samples->width + x;
    size_t y = row % samples->height;
    const bool inside[4] = {x + 1 < samples->width, y + 1 < samples->height, x > 0, y > 0};
    const size_t beside[4] = {texel + 1, texel + samples->width, texel - 1, texel - samples->width};
    return inside[side] ? samples->texels[beside[side]] : SP_NONE;
}

static uint32_t link_from(const sp_texel_samples *samples, uint32_t x, size_t row, uint32_t side)
{
    uint32_t index = samples->texels[row * samples->width + x];
    uint32_t next = sample_beside(samples, x, row, side);

    const sp_texel_sample *sample = &samples->list.items[index];
    if (next == SP_NONE || (sample->flags & SP_SAMPLE_VERTEX))
        return link_across_seam(samples, index, side);
    const sp_texel_sample *other = &samples->list.items[next];
    bool open = (sample->flags & other->flags & SP_SAMPLE_CLEAR) || sees(samples, sample, other);
    return open ? 4 * next + side : SP_NONE;
}

static void link_row(void *context, size_t row, sp_worker *worker)
{
    (void)worker;
    const sp_texel_samples *samples = context;
    for (uint32_t x = 0; x < samples->width; x++) {
        uint32_t index = samples->texels[row * samples->width + x];
        for (uint32_t side = 0; index != SP_NONE && side < 4; side++) {
            uint32_t link = link_from(samples, x, row, side);
            samples->links[index].next[side] = link != SP_NONE ? link : 4 * index + (side + 2) % 4;
        }
    }
}

/* Whether something parts the sample from the one in the next texel, on any side. */
static bool is_cut_off(const sp_texel_samples *samples, uint32_t x, size_t row)
{
    uint32_t index = samples->texels[row * samples->width + x];
    for (uint32_t side = 0; side < 4; side++) {
        if (samples->links[index].next[side] / 4 == index &&
            sample_beside(samples, x, row, side) != SP_NONE)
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
        if (sample_beside(samples, x, row, side) != SP_NONE &&
            is_cut_off(samples, xs[side], rows[side]))
            return true;
    }
    return is_cut_off(samples, x, row);
}

/* A sample too deep in a solid to find a way out may still border on one that has left. Its
 * darkness must not pass for that of a room behind a thin wall. Nor may the inside of a two-sided
 * rock, or a house that is smaller than a texel, black out the ground around it. */
static void mark_hidden_row(void *context, size_t row, sp_worker *worker)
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
        sp_vec3 eye = sp_sample_eye(sample);
        sp_backface_view view = {0};
        if (!(sample->flags & SP_SAMPLE_MOVED))
            view = sp_backface_test(samples->tracer, eye, sample->face);
        if (view.buried)
            sample->flags |= SP_SAMPLE_BURIED;
        else if (view.in_shell ||
                 (sp_is_wider_than_rooms(samples->tracer, sample) &&
                  !sp_is_in_sight(samples->tracer, eye,
                                  sp_v3_add_scaled(eye, sample->face,
                                                   SP_SAMPLE_REACH * sp_sample_size(sample)))))
            sample->flags |= SP_SAMPLE_HOLLOW;
    }
}

void sp_samples_link(sp_build *build, sp_arena *arena, sp_texel_samples *samples)
{
    samples->links = SP_NEW(arena, sp_links, samples->list.count);
    sp_jobs_run(build, NULL, sp_samples_row_count(samples), link_row, samples, NULL);
    sp_jobs_run(build, NULL, sp_samples_row_count(samples), mark_hidden_row, samples, NULL);
}
