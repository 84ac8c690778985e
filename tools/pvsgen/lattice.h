/* The lattice and its sparse octree, while they are being built. Places are in spacings from the
 * lattice's origin, so that its points have whole coordinates. */
#ifndef SP_PVSGEN_LATTICE_H
#define SP_PVSGEN_LATTICE_H

#include "runtime/core/vis/cells.h"
#include "tools/pvsgen/rims.h"

#define SP_TILE_SIDE ((int)SP_DISK_VIS_TILE_SIDE)
#define SP_TILE_POINTS (SP_TILE_SIDE * SP_TILE_SIDE * SP_TILE_SIDE)

/* A box of lattice points, `high` included. */
typedef struct sp_points {
    int low[3], high[3];
} sp_points;

/* A leaf is a tile, whose faces may cut its edges, or else it is open, and all one cell. */
typedef struct sp_cube {
    sp_points points; /* those that are within the lattice */
    int side;
    uint32_t children[8]; /* 0 where there is none */
    float priority;       /* for splitting, when the budget cannot split them all */
    bool is_split;
    bool is_tile;
    uint32_t *faces; /* those within SP_VIS_REACH, in order */
    uint32_t face_count;
    uint32_t blocker_count; /* of those that touch the edges that start at its points */
    uint32_t leaf;          /* its place among the leaves */
} sp_cube;

typedef struct sp_lattice {
    const sp_vis_faces *faces;
    const sp_rims *rims;
    sp_disk_vis_grid grid;
    SP_LIST(sp_cube) cubes;   /* the root first */
    SP_LIST(uint32_t) leaves; /* cubes, in depth-first order */
    uint32_t tile_count;
    bool is_partial; /* the budget ran out, so some cubes were left open although they have walls */
} sp_lattice;

/* `spacing` may be 0, to choose it from the scene. False if the scene is too large for it. */
bool sp_lattice_build(const sp_rims *rims, float spacing, sp_arena *arena, sp_lattice *lattice);

/* From world space to a place, and back. */
static inline sp_vec3 sp_lattice_place(const sp_disk_vis_grid *grid, sp_vec3 world)
{
    return sp_v3_scale(sp_v3_sub(world, sp_v3_load(grid->origin)), 1 / grid->spacing);
}

static inline sp_vec3 sp_place_of_point(const int point[3])
{
    return sp_v3((float)point[0], (float)point[1], (float)point[2]);
}

static inline sp_vec3 sp_lattice_point(const sp_disk_vis_grid *grid, sp_vec3 place)
{
    return sp_v3_add_scaled(sp_v3_load(grid->origin), place, grid->spacing);
}

/* A box round the part of a face that is within `margin` of some points; it may be empty. */
sp_box sp_vis_face_within(const sp_disk_vis_grid *grid, const sp_vis_face *face,
                          const sp_points *points, float margin);

/* Places as steps, rounded outward. */
sp_disk_vis_box sp_steps_of_places(const sp_disk_vis_grid *grid, sp_box places);

/* A box in world space as steps, with a spacing to spare on each side. */
sp_disk_vis_box sp_steps_around(const sp_disk_vis_grid *grid, sp_box world);

static inline void sp_steps_union(sp_disk_vis_box *box, const sp_disk_vis_box *more)
{
    for (int i = 0; i < 3; i++) {
        box->low[i] = more->low[i] < box->low[i] ? more->low[i] : box->low[i];
        box->high[i] = more->high[i] > box->high[i] ? more->high[i] : box->high[i];
    }
}

/* Cuts `box` to what it has in common with `other`. False if that is nothing. */
static inline bool sp_steps_intersect(sp_disk_vis_box *box, const sp_disk_vis_box *other)
{
    bool any = true;
    for (int i = 0; i < 3; i++) {
        box->low[i] = other->low[i] > box->low[i] ? other->low[i] : box->low[i];
        box->high[i] = other->high[i] < box->high[i] ? other->high[i] : box->high[i];
        any &= box->low[i] <= box->high[i];
    }
    return any;
}

static inline bool sp_steps_hold(const sp_disk_vis_box *outer, const sp_disk_vis_box *inner)
{
    sp_disk_vis_box both = *outer;
    sp_steps_union(&both, inner);
    return memcmp(&both, outer, sizeof both) == 0;
}

static inline sp_box sp_points_box(const sp_points *points)
{
    return (sp_box){sp_v3((float)points->low[0], (float)points->low[1], (float)points->low[2]),
                    sp_v3((float)points->high[0], (float)points->high[1], (float)points->high[2])};
}

static inline sp_box sp_box_common(sp_box a, sp_box b)
{
    return (sp_box){sp_v3_max(a.low, b.low), sp_v3_min(a.high, b.high)};
}

static inline void sp_points_add(sp_points *points, const int point[3])
{
    for (int i = 0; i < 3; i++) {
        points->low[i] = point[i] < points->low[i] ? point[i] : points->low[i];
        points->high[i] = point[i] > points->high[i] ? point[i] : points->high[i];
    }
}

/* False if they have none in common. */
static inline bool sp_points_common(const sp_points *a, const sp_points *b, sp_points *both)
{
    bool any = true;
    for (int i = 0; i < 3; i++) {
        both->low[i] = a->low[i] > b->low[i] ? a->low[i] : b->low[i];
        both->high[i] = a->high[i] < b->high[i] ? a->high[i] : b->high[i];
        any &= both->low[i] <= both->high[i];
    }
    return any;
}

/* Steps `point`, which starts at points->low, to the next one. False after the last. */
static inline bool sp_points_next(const sp_points *points, int point[3])
{
    for (int i = 0; i < 3; i++) {
        if (++point[i] <= points->high[i])
            return true;
        point[i] = points->low[i];
    }
    return false;
}

#endif
