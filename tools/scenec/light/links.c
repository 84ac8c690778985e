/* Links each sample to its four neighbours on the surface. A link never passes through a wall. At
 * the edge of a chart a short ray finds the surface that carries on, whichever chart or instance it
 * belongs to, so whatever follows the links sees no seams. */
#include "tools/scenec/light/atlas.h"

#include "tools/common/base/jobs.h"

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

static uint32_t link_from(const sp_texel_samples *samples, uint32_t x, size_t row, uint32_t side)
{
    uint32_t index = samples->texels[row * samples->width + x];
    uint32_t next = sp_sample_beside(samples, x, row, side);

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

void sp_samples_link(sp_build *build, sp_arena *arena, sp_texel_samples *samples)
{
    samples->links = SP_NEW(arena, sp_links, samples->list.count);
    sp_jobs_run(build, NULL, sp_samples_row_count(samples), link_row, samples, NULL);
}
