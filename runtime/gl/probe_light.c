/* Looks up the light at the points of an object's grid, and lays it out for the shaders. */
#include "runtime/gl/probe_light.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

/* A position in the mesh, times the first and plus the second, counts cells from the first centre.
 * The third has the number of cells. */
enum { GRID_HEADER_TEXELS = 3 };

static void write_grid_header(sp_box bounds, const sp_light_grid *grid, sp_gl_texel *texels)
{
    float header[GRID_HEADER_TEXELS][4] = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        float count = (float)grid->counts[axis];
        header[0][axis] = count > 1 ? count / sp_v3_axis(sp_box_extent(bounds), axis) : 0;
        header[1][axis] = -sp_v3_axis(bounds.low, axis) * header[0][axis] - 0.5f;
        header[2][axis] = count;
    }
    memcpy(texels, header, sizeof header);
}

static bool same_transform(const sp_transform *a, const sp_transform *b)
{
    for (int column = 0; column < 4; column++)
        if (!sp_v3_equal(sp_transform_column(a, column), sp_transform_column(b, column)))
            return false;
    return true;
}

static bool same_lamps(const sp_gl_baked_shadows *a, const sp_gl_baked_shadows *b)
{
    for (int i = 0; i < SP_GL_MAX_BAKED_SHADOWS; i++)
        if (a->lights[i] != b->lights[i] || a->strengths[i] != b->strengths[i])
            return false;
    return true;
}

static void take_out_lamps(const sp_pack *pack, sp_vec3 point, uint32_t skip_instance,
                           const sp_gl_baked_shadows *lamps, sp_harmonics *light)
{
    sp_harmonics direct[SP_GL_MAX_BAKED_SHADOWS];
    if (lamps->count == 0 || sp_direct_light_at_point(pack, point, skip_instance, lamps->lights,
                                                      lamps->count, direct) != SP_OK)
        return;
    for (uint32_t i = 0; i < lamps->count; i++)
        for (size_t term = 0; term < sizeof light->terms / sizeof *light->terms; term++)
            for (int k = 0; k < 3; k++)
                light->terms[term][k] -= direct[i].terms[term][k] * lamps->strengths[i];
}

void sp_gl_probe_light_update(sp_gl_renderer *renderer, const sp_pack *pack, sp_box bounds,
                              const sp_transform *transform, uint32_t skip_instance,
                              uint32_t max_points, const sp_gl_baked_shadows *without,
                              sp_gl_probe_light *kept)
{
    sp_gl_baked_shadows lamps = without ? *without : (sp_gl_baked_shadows){0};
    if (kept->known && same_transform(&kept->transform, transform) &&
        same_lamps(&kept->without, &lamps))
        return;
    kept->without = lamps;
    kept->receiver = without ? SP_GL_LACKS_LAMPS : SP_GL_KEEPS_LAMPS;
    sp_light_grid grid;
    kept->known =
        sp_light_grid_make(pack, bounds, transform, skip_instance, max_points, &grid) == SP_OK;
    kept->transform = *transform;
    kept->light = (sp_harmonics){0};
    /* Without the memory for a grid, the mean still lights the object. */
    uint32_t texel_count = GRID_HEADER_TEXELS + grid.point_count * SP_GL_HARMONICS_TEXELS;
    bool has_grid = grid.point_count > 1 &&
                    SP_GL_RESERVE(renderer, kept->grid, kept->grid_capacity, texel_count);
    kept->grid_count = has_grid ? texel_count : 0;
    if (has_grid)
        write_grid_header(bounds, &grid, kept->grid);

    for (uint32_t i = 0; i < grid.point_count; i++) {
        sp_harmonics light;
        sp_light_at_point(pack, grid.points[i], skip_instance, &light);
        take_out_lamps(pack, grid.points[i], skip_instance, &lamps, &light);
        for (size_t term = 0; term < sizeof light.terms / sizeof *light.terms; term++)
            for (int k = 0; k < 3; k++)
                kept->light.terms[term][k] += light.terms[term][k] / (float)grid.point_count;
        if (has_grid)
            memcpy(&kept->grid[GRID_HEADER_TEXELS + i * SP_GL_HARMONICS_TEXELS], &light,
                   SP_GL_HARMONICS_TEXELS * sizeof(sp_gl_texel));
    }
}

void sp_gl_probe_light_free(sp_gl_probe_light *kept)
{
    free(kept->grid);
    *kept = (sp_gl_probe_light){0};
}
