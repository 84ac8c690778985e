/* Bounds the triangles that footings add. Rocks, roots and leaves that pass through each other have
 * many short footings, each of which costs as much as a long one and mends far less. */
#include "tools/scenec/unwrap/footings.h"

#include "runtime/core/base/radix_sort.h"

/* Footings come in two kinds, each with an allowance of its own. Those of walls with two faces are
 * nearly always architecture, and get the larger. */
static const struct {
    double triangles; /* that one footing adds, about; a wall's two faces share one cut */
    double share;     /* of the scene's triangles */
} kinds[2] = {{3, 1.0 / 32}, {1.25, 1.0 / 2}};

/* Each kind may add this many triangles more, and one for this many texels. That many take about
 * twenty-five times a triangle's room in the pack. */
#define MIN_ALLOWANCE 1024.0
#define TEXELS_PER_TRIANGLE 1500.0

/* A footing of this worth is of a long, plain wall, at whose foot a leak would be plain to see.
 * These have an allowance of their own to spend first, of one triangle for so many texels. */
#define LONG_WALL_WORTH 2.0f
#define TEXELS_PER_LONG_WALL_TRIANGLE 20.0

static bool has_two_faces(const sp_footing *footing)
{
    return footing->thickness > 0;
}

void sp_footings_ration(sp_arena *scratch, const sp_static_scene *scene,
                        const sp_sizing_field *field, sp_footings *lists)
{
    SP_LIST(sp_footing *) all = {0};
    for (size_t i = 0; i < scene->instances.count; i++) {
        for (size_t k = 0; k < lists[i].count; k++)
            *SP_PUSH(scratch, all) = &lists[i].items[k];
    }
    uint32_t count = (uint32_t)all.count;
    sp_sort_pair *order = SP_NEW(scratch, sp_sort_pair, 2 * (size_t)count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = (sp_sort_pair){sp_sort_key(-all.items[i]->worth), i};
    sp_sort_pairs(order, order + count, count);

    double texels = scene->area * field->uniform_density * field->uniform_density;
    double allowances[2];
    for (int kind = 0; kind < 2; kind++) {
        allowances[kind] = MIN_ALLOWANCE + texels / TEXELS_PER_TRIANGLE;
        for (uint32_t i = 0; i < scene->mesh_count; i++)
            allowances[kind] += kinds[kind].share * scene->meshes[i].geometry.triangle_count;
    }
    double for_long_walls = texels / TEXELS_PER_LONG_WALL_TRIANGLE;
    for (uint32_t i = 0; i < count; i++) {
        sp_footing *footing = all.items[order[i].value];
        bool kind = has_two_faces(footing);
        double *allowance = &allowances[kind];
        if (footing->worth >= LONG_WALL_WORTH && for_long_walls >= kinds[kind].triangles)
            allowance = &for_long_walls;
        *allowance -= kinds[kind].triangles;
        if (*allowance < 0)
            footing->worth = 0;
    }
    for (size_t i = 0; i < scene->instances.count; i++) {
        size_t kept_count = 0;
        for (size_t k = 0; k < lists[i].count; k++) {
            if (lists[i].items[k].worth > 0)
                lists[i].items[kept_count++] = lists[i].items[k];
        }
        lists[i].count = kept_count;
    }
}
