/* Voxelisation: cuts a tile's lattice edges with its faces, and lists the items near each cell.
 *
 * Each face is rasterised along x, y and z, in doubles and in the whole lattice's coordinates, so
 * that neighbouring faces and neighbouring tiles agree about every edge. */
#include "tools/pvsgen/tile.h"

#include "runtime/core/vis/vis.h"

/* In spacings: faces count as this much wider, which seals the hairline cracks at T-junctions. */
#define CRACK_WIDTH (1.0 / 256)

/* Of the area that this widening adds: a face that shows less than this is seen edge on. */
#define EDGE_ON_SHARE 1e-4

/* Faces that are nearer to parallel make a slot, which gap rays follow from its rims. */
#define MIN_WEDGE_SINE 0.05f

/* A face in the lattice's coordinates. */
typedef struct placed_face {
    double corners[3][3];
    double low[3], high[3];
    const sp_vis_face *face;
} placed_face;

static placed_face place_face(const sp_disk_vis_grid *grid, const sp_vis_face *face)
{
    placed_face placed = {.face = face};
    for (int axis = 0; axis < 3; axis++) {
        placed.low[axis] = DBL_MAX;
        placed.high[axis] = -DBL_MAX;
        for (int i = 0; i < 3; i++) {
            double place =
                ((double)sp_v3_axis(face->corners[i], axis) - grid->origin[axis]) / grid->spacing;
            placed.corners[i][axis] = place;
            placed.low[axis] = place < placed.low[axis] ? place : placed.low[axis];
            placed.high[axis] = place > placed.high[axis] ? place : placed.high[axis];
        }
    }
    return placed;
}

/* ---- Cutting edges ---- */

/* The outermost cuts of an edge that could have open space between them: the lowest by a face that
 * looks up its axis, and the highest by one that looks down it. */
typedef struct edge_cuts {
    uint32_t faces[2]; /* that look down and up */
    float shares[2];   /* of the edge's length */
} edge_cuts;

typedef struct cutter {
    const sp_vis_face *faces;
    const sp_points *points;
    sp_tile *tile;
    sp_arena *arena;
    edge_cuts cuts[SP_TILE_POINTS][3]; /* each is set only where the edge has a stop */
} cutter;

static bool are_parallel(const sp_vis_face *a, const sp_vis_face *b)
{
    sp_vec3 cross = sp_v3_cross(sp_v3_normalize(sp_triangle_cross(a->corners)),
                                sp_v3_normalize(sp_triangle_cross(b->corners)));
    return sp_v3_length(cross) < MIN_WEDGE_SINE;
}

/* `stops` are those that the face is about to add. */
static void note_cut(cutter *c, const sp_vis_face *face, int index, int axis, sp_stops stops,
                     float share)
{
    edge_cuts *cuts = &c->cuts[index][axis];
    sp_stops before = c->tile->stops[index];
    for (int up = 0; up < 2; up++) {
        int bit = 2 * axis + !up;
        if ((stops >> bit & 1) &&
            (!(before >> bit & 1) || (up ? share < cuts->shares[1] : share > cuts->shares[0]))) {
            cuts->faces[up] = (uint32_t)(face - c->faces);
            cuts->shares[up] = share;
        }
    }
    if (((before | stops) & sp_stops_of_axis(axis)) == sp_stops_of_axis(axis) &&
        cuts->shares[0] - cuts->shares[1] > CRACK_WIDTH &&
        !are_parallel(&c->faces[cuts->faces[0]], &c->faces[cuts->faces[1]]))
        sp_bit_set(c->tile->pockets[axis], (size_t)index);
}

static void stop_edge(cutter *c, const sp_vis_face *face, const int point[3], int axis,
                      bool faces_up, float share)
{
    sp_tile *tile = c->tile;
    /* A face whose front looks up an axis stops sight that is heading down it. */
    sp_stops stops = (sp_stops)(1u << (2 * axis + !faces_up));
    if (face->flags & SP_VIS_FACE_TWO_SIDED)
        stops = sp_stops_of_axis(axis);
    int index = sp_tile_index(point);
    if (face->door == SP_NONE) {
        note_cut(c, face, index, axis, stops, share);
        tile->stops[index] |= stops;
        return;
    }
    if (!tile->doors)
        tile->doors = SP_NEW(c->arena, sp_tile_doors, 1);
    /* Of two doors across one edge, the second is ignored. */
    if (!(tile->doors->stops[index] & sp_stops_of_axis(axis)))
        tile->doors->nodes[index][axis] = face->door;
    if (tile->doors->nodes[index][axis] == face->door)
        tile->doors->stops[index] |= stops;
}

static void cut_along_axis(cutter *cut, const placed_face *placed, int axis)
{
    const sp_points *points = cut->points;
    int u = (axis + 1) % 3;
    int v = (axis + 2) % 3;
    sp_points lines;
    for (int i = 0; i < 3; i++) {
        lines.low[i] = i == axis ? points->low[i] : (int)ceil(placed->low[i] - CRACK_WIDTH);
        lines.high[i] = i == axis ? points->low[i] : (int)floor(placed->high[i] + CRACK_WIDTH);
    }
    if (!sp_points_common(&lines, points, &lines))
        return;

    const double(*c)[3] = placed->corners;
    double area =
        (c[1][u] - c[0][u]) * (c[2][v] - c[0][v]) - (c[1][v] - c[0][v]) * (c[2][u] - c[0][u]);
    double slack[3];
    for (int i = 0; i < 3; i++)
        slack[i] = CRACK_WIDTH * (fabs(c[(i + 1) % 3][u] - c[(i + 2) % 3][u]) +
                                  fabs(c[(i + 1) % 3][v] - c[(i + 2) % 3][v]));
    /* Seen edge on, it lies wholly within the slack, and has no depth to speak of. */
    if (fabs(area) <= EDGE_ON_SHARE * (slack[0] + slack[1] + slack[2]))
        return;

    int line[3] = {lines.low[0], lines.low[1], lines.low[2]};
    do {
        double depth = 0;
        double total = 0;
        bool inside = true;
        for (int i = 0; i < 3 && inside; i++) {
            const double *a = c[(i + 1) % 3];
            const double *b = c[(i + 2) % 3];
            double weight =
                (a[u] - line[u]) * (b[v] - line[v]) - (a[v] - line[v]) * (b[u] - line[u]);
            weight = area > 0 ? weight : -weight;
            inside = weight >= -slack[i];
            weight = weight > 0 ? weight : 0;
            depth += weight * c[i][axis];
            total += weight;
        }
        if (!inside || total == 0)
            continue;
        int point[3] = {line[0], line[1], line[2]};
        point[axis] = (int)floor(depth / total);
        if (point[axis] >= points->low[axis] && point[axis] <= points->high[axis])
            stop_edge(cut, placed->face, point, axis, area > 0,
                      (float)(depth / total - point[axis]));
    } while (sp_points_next(&lines, line));
}

static sp_tile *cut_tile(const sp_lattice *lattice, const sp_cube *cube, sp_arena *arena)
{
    cutter c;
    c.faces = lattice->faces->list.items;
    c.points = &cube->points;
    c.tile = SP_NEW(arena, sp_tile, 1);
    c.arena = arena;
    for (uint32_t i = 0; i < cube->face_count; i++) {
        const sp_vis_face *face = &c.faces[cube->faces[i]];
        if (!(face->flags & SP_VIS_FACE_BLOCKS))
            continue;
        placed_face placed = place_face(&lattice->grid, face);
        for (int axis = 0; axis < 3; axis++)
            cut_along_axis(&c, &placed, axis);
    }
    return c.tile;
}

/* ---- Contents ---- */

/* Widens `boxes[label]` to hold `part` for each cell with a point that is within reach of it. */
static void show_part(const sp_vis_leaf *leaf, const sp_disk_vis_grid *grid,
                      const sp_vis_face *face, sp_box part, sp_box *boxes)
{
    if (leaf->cell_count == 1) {
        boxes[0] = sp_box_union(boxes[0], part);
        return;
    }
    sp_points near;
    for (int i = 0; i < 3; i++) {
        near.low[i] = (int)ceilf(sp_v3_axis(part.low, i) - SP_VIS_REACH);
        near.high[i] = (int)floorf(sp_v3_axis(part.high, i) + SP_VIS_REACH);
    }
    if (!sp_points_common(&near, &leaf->cube->points, &near))
        return;

    /* A box has no normal, so every point passes. */
    sp_vec3 normal = sp_triangle_cross(face->corners);
    sp_vec3 corner = sp_lattice_place(grid, face->corners[0]);
    float reach = SP_VIS_REACH * sp_v3_dot(sp_v3_abs(normal), sp_v3_splat(1));
    uint32_t unseen = (1u << leaf->cell_count) - 1;
    int point[3] = {near.low[0], near.low[1], near.low[2]};
    do {
        uint8_t label = leaf->tile->labels[sp_tile_index(point)];
        if (!(unseen >> label & 1))
            continue;
        if (fabsf(sp_v3_dot(normal, sp_v3_sub(sp_place_of_point(point), corner))) > reach)
            continue;
        unseen ^= 1u << label;
        boxes[label] = sp_box_union(boxes[label], part);
    } while (unseen != 0 && sp_points_next(&near, point));
}

static void find_contents(const sp_lattice *lattice, sp_worker *worker, sp_vis_leaf *leaf)
{
    const sp_cube *cube = leaf->cube;
    const sp_vis_face *faces = lattice->faces->list.items;
    sp_box boxes[SP_TILE_LABELS];
    SP_LIST(sp_content) contents = {0};
    for (uint32_t next = 0; next < cube->face_count;) {
        uint32_t item = faces[cube->faces[next]].item;
        if (item == SP_NONE)
            break; /* doors come last */
        for (uint32_t i = 0; i < leaf->cell_count; i++)
            boxes[i] = sp_box_empty();
        for (; next < cube->face_count && faces[cube->faces[next]].item == item; next++) {
            const sp_vis_face *face = &faces[cube->faces[next]];
            sp_box part = sp_vis_face_within(&lattice->grid, face, &cube->points, SP_VIS_REACH);
            if (!sp_box_is_empty(part))
                show_part(leaf, &lattice->grid, face, part, boxes);
        }
        for (uint32_t i = 0; i < leaf->cell_count; i++) {
            sp_box near = sp_box_grow(leaf->cells[i].bounds, SP_VIS_REACH);
            if (sp_box_overlaps(boxes[i], near))
                *SP_PUSH(&worker->scratch, contents) = (sp_content){
                    i, {sp_steps_of_places(&lattice->grid, sp_box_common(boxes[i], near)), item}};
        }
    }
    leaf->contents =
        sp_arena_copy(&worker->results, contents.items, contents.count, sizeof *contents.items);
    leaf->content_count = (uint32_t)contents.count;
}

void sp_vis_leaf_build(const sp_lattice *lattice, const sp_cube *cube, sp_worker *worker,
                       sp_vis_leaf *leaf)
{
    *leaf = (sp_vis_leaf){.cube = cube, .cell_count = 1};
    if (cube->is_tile) {
        leaf->tile = cut_tile(lattice, cube, &worker->results);
        sp_tile_label(&worker->results, leaf);
    } else {
        sp_box whole = sp_points_box(&cube->points);
        leaf->cells = SP_NEW(&worker->results, sp_leaf_cell, 1);
        leaf->cells[0] = (sp_leaf_cell){whole, sp_box_center(whole)};
    }
    find_contents(lattice, worker, leaf);
}
