/* Decides which cells are worth storing, and which of those get a row of the PVS.
 *
 * A wrong guess costs time and never pixels: from a cell without a row the runtime follows portals,
 * and from one that is not stored it hides nothing. */
#include "tools/common/base/union_find.h"
#include "tools/pvsgen/lattice_search.h"
#include "tools/pvsgen/viewpoints.h"

/* A connected region is behind the geometry if this many times more of its cells face backs. */
#define BACKS_MAJORITY 8

/* Such a region with this many cells is not stored even if it can be seen into. */
#define LARGE_REGION 1000

typedef struct survey {
    sp_cell_graph *graph;
    sp_pack pack;
    sp_view_boxes volumes;
} survey;

static bool is_outdoors(const sp_pack *pack, sp_vec3 point)
{
    sp_query_options options = sp_blocker_query(NULL, 0);
    options.skip_traits = SP_TRAIT_SKY;
    bool covered = true;
    for (int up = -1; up <= 1 && covered; up += 2)
        sp_raycast_any(pack, &(sp_ray){point, {0, (float)up, 0}, INFINITY, 0}, &options, &covered);
    return !covered;
}

/* Whether any of a tile's cell's points has an uncut edge along each axis. */
static bool has_room(const sp_cell_graph *graph, uint32_t cell)
{
    sp_lattice_reader reader = {.graph = graph};
    const sp_points *points = &graph->cells[cell].leaf->cube->points;
    int point[3] = {points->low[0], points->low[1], points->low[2]};
    do {
        bool is_roomy = sp_lattice_read(&reader, point).cell == cell;
        for (uint32_t axis = 0; axis < 3 && is_roomy; axis++)
            is_roomy = !sp_lattice_edge_stops(&reader, point, 2 * axis) ||
                       !sp_lattice_edge_stops(&reader, point, 2 * axis + 1);
        if (is_roomy)
            return true;
    } while (sp_points_next(points, point));
    return false;
}

/* Whether walls face a point from both sides, less than a spacing apart along some axis. */
static bool is_hemmed_in(const sp_pack *pack, sp_vec3 point, float spacing)
{
    sp_query_options options = sp_blocker_query(NULL, SP_QUERY_AS_DRAWN);
    static const sp_vec3 axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    bool is_hemmed = false;
    for (int i = 0; i < 3 && !is_hemmed; i++) {
        sp_hit hit;
        if (sp_raycast(pack, &(sp_ray){point, axes[i], spacing, 0}, &options, &hit) != SP_OK ||
            hit.triangle == SP_NONE)
            continue;
        sp_ray back = {point, sp_v3_negate(axes[i]), spacing - hit.distance, 0};
        sp_raycast_any(pack, &back, &options, &is_hemmed);
    }
    return is_hemmed;
}

static void survey_cell(void *context, size_t index, sp_worker *worker)
{
    (void)worker;
    const survey *s = context;
    const sp_disk_vis_grid *grid = &s->graph->lattice.grid;
    uint32_t cell = (uint32_t)index + SP_DISK_VIS_FIRST_CELL;
    const sp_leaf_cell *shape = sp_cell_graph_shape(s->graph, cell);
    sp_box bounds = {sp_lattice_point(grid, shape->bounds.low),
                     sp_lattice_point(grid, shape->bounds.high)};
    sp_vec3 middle = sp_lattice_point(grid, shape->middle);
    sp_random random = {index};
    s->graph->cells[cell].is_outdoors = is_outdoors(&s->pack, middle);
    s->graph->cells[cell].is_in_slot = s->graph->cells[cell].leaf->tile &&
                                       !has_room(s->graph, cell) &&
                                       is_hemmed_in(&s->pack, middle, grid->spacing);
    s->graph->cells[cell].surroundings = sp_surroundings_of(&s->pack, middle, &random);
    s->graph->cells[cell].wants_row =
        s->graph->cells[cell].surroundings != SP_FACING_BACKS &&
        sp_view_boxes_meet(&s->volumes, sp_box_grow(bounds, grid->spacing));
}

/* A few stray fronts round the back of a sealed level do not make a place for cameras. */
static void vote_by_region(sp_cell_graph *graph)
{
    uint32_t *regions = SP_NEW(graph->arena, uint32_t, graph->cell_count);
    sp_union_find_init(regions, graph->cell_count);
    for (size_t i = 0; i < graph->portals.count; i++)
        if (graph->portals.items[i].is_clear)
            sp_union_find_join(regions, graph->portals.items[i].from, graph->portals.items[i].to);
    int64_t *votes = SP_NEW(graph->arena, int64_t, graph->cell_count);
    for (uint32_t i = 0; i < graph->cell_count; i++) {
        sp_surroundings facing = graph->cells[i].surroundings;
        votes[sp_union_find_root(regions, i)] +=
            BACKS_MAJORITY * (facing == SP_FACING_FRONTS) - (facing == SP_FACING_BACKS);
    }
    for (uint32_t i = 0; i < graph->cell_count; i++) {
        int64_t margin = -votes[sp_union_find_root(regions, i)];
        if (margin > 0) {
            graph->cells[i].surroundings = SP_FACING_BACKS;
            graph->cells[i].wants_row = false;
        }
        graph->cells[i].is_behind_geometry = margin >= LARGE_REGION;
    }
}

void sp_cell_graph_classify(sp_build *build, const sp_vis_settings *settings, const sp_model *model,
                            sp_cell_graph *graph)
{
    survey s = {.graph = graph, .volumes = sp_view_boxes_of(settings, model, graph->arena)};
    sp_model_view(model, &s.pack);

    sp_jobs_run(build, "camera cells", graph->cell_count - SP_DISK_VIS_FIRST_CELL, survey_cell, &s,
                NULL);
    vote_by_region(graph);
}

/* From behind the geometry, sight passes the backs of the walls into every room in its way. So one
 * cell that lists every item gives nearly the same answer as all the cells there. */
static void collapse_behind_geometry(sp_cell_graph *graph)
{
    bool is_seen = false;
    for (size_t i = 0; i < graph->portals.count; i++) {
        sp_graph_portal *portal = &graph->portals.items[i];
        if (!graph->cells[portal->to].is_behind_geometry ||
            graph->cells[portal->from].is_behind_geometry)
            continue;
        portal->to = SP_DISK_VIS_BEHIND_GEOMETRY;
        is_seen = true;
    }
    const sp_vis_faces *faces = graph->lattice.faces;
    for (uint32_t i = 0; i < faces->item_count && is_seen; i++)
        if (faces->items[i].triangle_count > 0)
            *SP_PUSH(graph->arena, graph->contents) =
                (sp_content){SP_DISK_VIS_BEHIND_GEOMETRY,
                             {sp_steps_around(&graph->lattice.grid, faces->items[i].bounds), i}};
    if (is_seen)
        sp_cell_graph_dedupe(graph);
}

void sp_cell_graph_prune(sp_cell_graph *graph)
{
    collapse_behind_geometry(graph);
    uint32_t *stack = SP_NEW(graph->arena, uint32_t, graph->cell_count);
    uint32_t height = 0;
    for (uint32_t i = 0; i < graph->cell_count; i++) {
        sp_graph_cell *cell = &graph->cells[i];
        cell->is_kept = i < SP_DISK_VIS_FIRST_CELL ||
                        (cell->wants_row && cell->surroundings == SP_FACING_FRONTS);
        if (cell->is_kept)
            stack[height++] = i;
    }
    while (height > 0) {
        const sp_graph_cell *cell = &graph->cells[stack[--height]];
        for (uint32_t i = 0; i < cell->portal_count; i++) {
            uint32_t next = graph->portals.items[cell->first_portal + i].to;
            if (!graph->cells[next].is_kept)
                stack[height++] = next;
            graph->cells[next].is_kept = true;
        }
    }
}
