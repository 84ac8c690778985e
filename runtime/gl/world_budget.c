/* Shares one triangle budget among a world's terrains, such as its tiles, by finding the least
 * screen error that they can all have. */
#include "runtime/gl/world.h"

#include <math.h>

/* Pixels. The coarsest still keeps the borders of tiles exact. */
#define MAX_ERROR 0x1p14f
#define MIN_ERROR 0x1p-10f

enum { PATCH_TRIANGLES = 2 * SP_TERRAIN_PATCH_CELLS * SP_TERRAIN_PATCH_CELLS, BISECTIONS = 12 };

static bool has_terrain_patches(const sp_gl_placed *placed)
{
    return placed->is_level && placed->scene->terrain.heights && !placed->scene->terrain.by_rays;
}

static bool fits_budget(const sp_gl_world *world, const sp_cull_options *options)
{
    uint64_t patch_count = 0;
    for (uint32_t i = 0; i < world->placed_count; i++) {
        uint32_t count = 0;
        if (has_terrain_patches(&world->placed[i]))
            sp_world_terrain_select(world->world, world->placed[i].id, &world->view, options, NULL,
                                    0, &count);
        patch_count += count;
    }
    return patch_count * PATCH_TRIANGLES <= world->options.terrain_triangles;
}

sp_cull_options sp_gl_world_share_budget(const sp_gl_world *world, sp_lod_view *lod)
{
    sp_cull_options options = world->options;
    uint32_t terrain_count = 0;
    for (uint32_t i = 0; options.terrain_triangles > 0 && i < world->placed_count; i++)
        terrain_count += has_terrain_patches(&world->placed[i]);
    if (terrain_count < 2)
        return options;

    *lod = options.lod ? *options.lod : sp_view_lod(&world->view);
    lod->forced_level = SP_NONE;
    options.lod = lod;
    options.terrain_triangles = 0;
    /* It comes down from the coarsest, so that no trial counts far more patches than fit. */
    float fitting = MAX_ERROR;
    float ratio = 0.5f;
    for (int bisections = 0; bisections < BISECTIONS && fitting > MIN_ERROR;) {
        lod->pixel_error = fitting * ratio;
        bool fits = fits_budget(world, &options);
        fitting = fits ? lod->pixel_error : fitting;
        bisections += !fits || bisections > 0;
        ratio = bisections > 0 ? sqrtf(ratio) : ratio;
    }
    lod->pixel_error = fitting;
    return options;
}
