/* Places the texel samples, and the points around each at which its paths start. */
#include "tools/scenec/light/texel_samples.h"

#include "tools/scenec/light/terrain_tiles.h"

void sp_samples_place(sp_build *build, sp_arena *arena, const sp_tracer *tracer,
                      sp_texel_samples *samples)
{
    samples->tracer = tracer;
    const sp_disk_light_atlas *atlas = SP_AT(tracer->pack, LIGHT_ATLAS, 0);
    if (!atlas)
        return;
    samples->width = atlas->width;
    samples->height = atlas->height;
    samples->page_count = atlas->page_count;
    size_t texel_count = sp_samples_row_count(samples) * atlas->width;
    samples->texels = SP_NEW(arena, uint32_t, texel_count);
    memset(samples->texels, 0xFF, texel_count * sizeof *samples->texels);
    sp_rasterize_models(build, arena, samples);
    sp_rasterize_terrain(arena, samples);
    sp_samples_relocate(build, samples);
    sp_samples_link(build, arena, samples);
    sp_link_terrain_tiles(build, samples);
    sp_samples_find_hollows(build, samples);
}

sp_shading_point sp_sample_start(const sp_texel_samples *samples, const sp_texel_sample *sample,
                                 sp_vec2 choice)
{
    if (sample->flags & SP_SAMPLE_POOLED) {
        const float side = 3.999f; /* of a square of starts, such that a choice of 1 is inside */
        uint32_t pick = 4 * (uint32_t)(choice.x * side) + (uint32_t)(choice.y * side);
        const sp_pool_start *start =
            &samples->pool_starts[(size_t)sample->pool * SP_POOL_STARTS + pick];
        return (sp_shading_point){.position = start->position, .normal = start->normal};
    }
    sp_vec2 offset = {choice.x + choice.y - 1, choice.x - choice.y};
    sp_vec3 aside = sp_v3_add_scaled(sp_v3_scale(sample->steps[0], offset.x * sample->jitter),
                                     sample->steps[1], offset.y * sample->jitter);
    if (sample->flags & SP_SAMPLE_TERRAIN)
        return sp_ground_start(&samples->tracer->surfaces.terrain, sample, aside);

    /* Starts lie on a cone, so that each is on a straight line from its tip to its rim. */
    float climb = (fabsf(offset.x) + fabsf(offset.y)) * sp_max(sample->climb - sample->rise, 0);
    sp_vec3 start = sp_v3_add_scaled(sample->position, sample->face, sample->rise + climb);
    start = sp_v3_add(start, aside);
    if (sample->flags & SP_SAMPLE_TIGHT) {
        sp_vec3 base = sp_v3_add_scaled(sample->position, sample->face, sample->rise);
        if (!sp_is_in_sight(samples->tracer, base, start))
            start = base;
    }
    return (sp_shading_point){.position = start, .normal = sample->normal};
}
