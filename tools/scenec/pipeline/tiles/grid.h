/* The squares of a tiled world, and boxes in the artist's coordinates. */
#ifndef SP_TILES_GRID_H
#define SP_TILES_GRID_H

#include "runtime/core/base/vec.h"
#include "tools/scenec/mesh/scene_graph.h"

#define SP_MAX_TILES (1u << 18)

typedef struct sp_square {
    int32_t column, row;
} sp_square;

/* Coordinates are at most 1e9 and a side at least 1, so the result fits. */
static inline sp_square sp_square_at(double side, const double point[3])
{
    return (sp_square){(int32_t)floor(point[0] / side), (int32_t)floor(point[2] / side)};
}

/* Its place in Morton order, in which the squares under any node of a quadtree are consecutive. */
static inline uint64_t sp_square_key(sp_square square)
{
    uint32_t column = (uint32_t)square.column ^ 0x80000000u;
    uint32_t row = (uint32_t)square.row ^ 0x80000000u;
    uint64_t key = 0;
    for (uint32_t bit = 0; bit < 32; bit++)
        key |= (uint64_t)((column >> bit & 1) | (row >> bit & 1) << 1) << 2 * bit;
    return key;
}

/* The whole metre nearest to its middle, so that moving between two tiles' origins is exact. */
static inline void sp_square_origin(double side, sp_square square, double origin[3])
{
    origin[0] = round((square.column + 0.5) * side);
    origin[1] = 0;
    origin[2] = round((square.row + 0.5) * side);
}

typedef struct sp_dbox {
    double low[3], high[3];
} sp_dbox;

static inline sp_dbox sp_dbox_empty(void)
{
    return (sp_dbox){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

static inline bool sp_dbox_is_empty(const sp_dbox *box)
{
    return !(box->low[0] <= box->high[0]);
}

static inline void sp_dbox_add_box(sp_dbox *box, const sp_dbox *other)
{
    for (int axis = 0; axis < 3; axis++) {
        box->low[axis] = fmin(box->low[axis], other->low[axis]);
        box->high[axis] = fmax(box->high[axis], other->high[axis]);
    }
}

static inline sp_dbox sp_dbox_of_point(const double point[3])
{
    return (sp_dbox){{point[0], point[1], point[2]}, {point[0], point[1], point[2]}};
}

static inline void sp_dbox_center(const sp_dbox *box, double center[3])
{
    for (int axis = 0; axis < 3; axis++)
        center[axis] = (box->low[axis] + box->high[axis]) / 2;
}

/* The longer of its sides on the ground. */
static inline double sp_dbox_width(const sp_dbox *box)
{
    return fmax(box->high[0] - box->low[0], box->high[2] - box->low[2]);
}

static inline double sp_dbox_diagonal(const sp_dbox *box)
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++)
        sum += (box->high[axis] - box->low[axis]) * (box->high[axis] - box->low[axis]);
    return sqrt(sum);
}

/* Between their nearest points. */
static inline double sp_dbox_distance(const sp_dbox *a, const sp_dbox *b)
{
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        double gap = fmax(fmax(a->low[axis] - b->high[axis], b->low[axis] - a->high[axis]), 0);
        sum += gap * gap;
    }
    return sqrt(sum);
}

static inline sp_matrix sp_matrix_translation(const double by[3])
{
    return (sp_matrix){{{1, 0, 0, by[0]}, {0, 1, 0, by[1]}, {0, 0, 1, by[2]}}};
}

/* Around `box` where `matrix` puts it. */
static inline sp_dbox sp_dbox_place(const sp_matrix *matrix, sp_box box)
{
    sp_dbox placed = sp_dbox_empty();
    for (int corner = 0; corner < 8 && !sp_box_is_empty(box); corner++) {
        const double local[3] = {corner & 1 ? box.high.x : box.low.x,
                                 corner & 2 ? box.high.y : box.low.y,
                                 corner & 4 ? box.high.z : box.low.z};
        double point[3];
        sp_matrix_apply(matrix, local, 1, point);
        sp_dbox around = sp_dbox_of_point(point);
        sp_dbox_add_box(&placed, &around);
    }
    return placed;
}

/* As floats about `origin`, larger by `margin` and rounded outward. */
static inline sp_box sp_dbox_about(const sp_dbox *box, const double origin[3], double margin)
{
    if (sp_dbox_is_empty(box))
        return sp_box_empty();
    float low[3];
    float high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = nextafterf((float)(box->low[axis] - margin - origin[axis]), -INFINITY);
        high[axis] = nextafterf((float)(box->high[axis] + margin - origin[axis]), INFINITY);
    }
    return (sp_box){sp_v3_load(low), sp_v3_load(high)};
}

/* What to add to a point about the origin `from` to have it about `to`. */
static inline sp_vec3 sp_origin_shift(const double from[3], const double to[3])
{
    return sp_v3((float)(from[0] - to[0]), (float)(from[1] - to[1]), (float)(from[2] - to[2]));
}

#endif
