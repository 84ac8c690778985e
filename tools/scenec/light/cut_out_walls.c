/* The baker blends light across leaves as if they were not there, and that would carry daylight
 * through a wall whose windows are holes in its texture. A cut-out material is taken for a wall if
 * most of its area passes the alpha test. */
#include "tools/scenec/light/cut_out_walls.h"

#include "tools/common/geometry/warps.h"

#define MIN_SOLID_SHARE 0.7

/* Each triangle gets at least the first, and each material about the second. */
#define MIN_POINTS_PER_TRIANGLE 2u
#define POINTS_PER_MATERIAL 1024.0

typedef struct coverage {
    double area, solid_area;
} coverage;

typedef struct cut_out_walls {
    const sp_surfaces *surfaces;
    const coverage *materials;
} cut_out_walls;

static bool is_wall(coverage material)
{
    return material.solid_area > MIN_SOLID_SHARE * material.area;
}

/* In its mesh's own space. It is zero unless the triangle is a cut-out that casts shadows. */
static double cut_out_area(const sp_pack *pack, uint32_t triangle)
{
    const uint32_t wanted = SP_TRAIT_CUT_OUT | SP_TRAIT_SHADOW;
    if ((sp_pack_triangle_traits(pack, triangle)->flags & wanted) != wanted)
        return 0;
    sp_vec3 corners[3];
    return sp_v3_length(sp_surface_corners(pack, 0, triangle, corners)) / 2;
}

static double solid_share(const sp_surfaces *surfaces, uint32_t triangle, uint32_t point_count)
{
    double total = 0;
    for (uint32_t i = 0; i < point_count; i++) {
        sp_vec2 at = sp_on_triangle(sp_fibonacci_point(i, point_count));
        sp_surface_point point = {0, triangle, at.x, at.y};
        total += sp_surface_color_at(surfaces, point).alpha;
    }
    return total / point_count;
}

static const coverage *measure_materials(sp_arena *arena, const sp_surfaces *surfaces)
{
    const sp_pack *pack = surfaces->pack;
    coverage *materials = SP_NEW(arena, coverage, SP_COUNT(pack, MATERIALS));
    for (int samples_alpha = 0; samples_alpha < 2; samples_alpha++) {
        for (uint32_t i = 0; i < SP_COUNT(pack, TRIANGLES); i++) {
            double area = cut_out_area(pack, i);
            if (!(area > 0 && area < FLT_MAX))
                continue;
            coverage *of = &materials[surfaces->materials[i]];
            if (samples_alpha) {
                uint32_t share = (uint32_t)(POINTS_PER_MATERIAL * area / of->area);
                of->solid_area += area * solid_share(surfaces, i, MIN_POINTS_PER_TRIANGLE + share);
            } else {
                of->area += area;
            }
        }
    }
    return materials;
}

static bool is_solid_there(void *context, const sp_hit *hit)
{
    const cut_out_walls *walls = context;
    return !(hit->traits & SP_TRAIT_CUT_OUT) ||
           (hit->instance != SP_TERRAIN &&
            is_wall(walls->materials[walls->surfaces->materials[hit->triangle]]) &&
            sp_surface_color_at(walls->surfaces, sp_surface_point_of(hit)).alpha > 0);
}

void sp_admit_cut_out_walls(sp_arena *arena, const sp_surfaces *surfaces, sp_query_options *solids)
{
    if (!(surfaces->flags & SP_TRAIT_CUT_OUT))
        return;
    cut_out_walls *walls = SP_NEW(arena, cut_out_walls, 1);
    *walls = (cut_out_walls){surfaces, measure_materials(arena, surfaces)};
    for (uint32_t i = 0; i < SP_COUNT(surfaces->pack, MATERIALS); i++) {
        if (is_wall(walls->materials[i])) {
            solids->skip_traits &= ~SP_TRAIT_CUT_OUT;
            solids->filter = is_solid_there;
            solids->filter_context = walls;
        }
    }
}
