/* Point location in the lattice's octree, and breadth-first search in a small box of its points. */
#include "tools/pvsgen/lattice_search.h"

#include "runtime/core/vis/vis.h"

static bool points_hold(const sp_points *points, const int point[3])
{
    return point[0] >= points->low[0] && point[0] <= points->high[0] &&
           point[1] >= points->low[1] && point[1] <= points->high[1] &&
           point[2] >= points->low[2] && point[2] <= points->high[2];
}

static const sp_vis_leaf *find_leaf(const sp_cell_graph *graph, const int point[3])
{
    const sp_cube *cube = graph->lattice.cubes.items;
    if (!points_hold(&cube->points, point))
        return NULL;
    while (cube->is_split) {
        int half = cube->side / 2;
        int child =
            (point[0] & half ? 1 : 0) + (point[1] & half ? 2 : 0) + (point[2] & half ? 4 : 0);
        cube = &graph->lattice.cubes.items[cube->children[child]];
    }
    return &graph->leaves[cube->leaf];
}

sp_point_facts sp_lattice_read(sp_lattice_reader *reader, const int point[3])
{
    const sp_vis_leaf **recent =
        &reader->recent[(point[0] & SP_TILE_SIDE ? 1 : 0) + (point[1] & SP_TILE_SIDE ? 2 : 0) +
                        (point[2] & SP_TILE_SIDE ? 4 : 0)];
    if (!*recent || !points_hold(&(*recent)->cube->points, point))
        *recent = find_leaf(reader->graph, point);
    const sp_vis_leaf *leaf = *recent;
    if (!leaf || !leaf->tile)
        return (sp_point_facts){leaf ? leaf->first_cell : SP_DISK_VIS_OUTSIDE, 0, leaf};
    int index = sp_tile_index(point);
    sp_stops stops = leaf->tile->stops[index];
    if (leaf->tile->doors && !reader->open_doors)
        stops |= leaf->tile->doors->stops[index];
    return (sp_point_facts){leaf->first_cell + leaf->tile->labels[index], stops, leaf};
}

sp_stops sp_lattice_edge_stops(sp_lattice_reader *reader, const int point[3], uint32_t heading)
{
    int start[3] = {point[0], point[1], point[2]};
    start[heading / 2] -= heading % 2 == 0;
    return sp_lattice_read(reader, start).stops & sp_stops_of_axis((int)heading / 2);
}

/* With a NULL `to` it goes on to the end, and takes only edges that are clear both ways. */
static bool search_box(sp_lattice_reader *reader, const sp_points *box, const int from[3],
                       const int *to, sp_lattice_search *search)
{
    int64_t strides[4] = {1};
    int64_t start = 0;
    for (int i = 0; i < 3; i++) {
        strides[i + 1] = strides[i] * (box->high[i] - box->low[i] + 1);
        start += strides[i] * (from[i] - box->low[i]);
    }
    search->steps[0] = (struct sp_search_step){.point = {from[0], from[1], from[2]}};
    search->count = 1;
    if (strides[3] > SP_SEARCH_POINTS)
        return false;
    uint64_t reached[SP_SEARCH_POINTS / 64] = {0};
    uint16_t places[SP_SEARCH_POINTS];
    sp_bit_set(reached, places[0] = (uint16_t)start);

    for (uint32_t head = 0; head < search->count; head++) {
        const int *point = search->steps[head].point;
        for (uint32_t heading = 0; heading < SP_DISK_VIS_ANY_HEADING; heading++) {
            uint32_t axis = heading / 2;
            int step = heading % 2 ? 1 : -1;
            uint16_t place = (uint16_t)(places[head] + step * strides[axis]);
            if (point[axis] == (step > 0 ? box->high : box->low)[axis] ||
                sp_bit_test(reached, place))
                continue;
            sp_stops stops = sp_lattice_edge_stops(reader, point, heading);
            if (to ? stops >> heading & 1 : stops != 0)
                continue;
            sp_bit_set(reached, places[search->count] = place);
            struct sp_search_step *next = &search->steps[search->count++];
            *next = (struct sp_search_step){
                {point[0], point[1], point[2]}, (uint16_t)head, (uint8_t)heading};
            next->point[axis] += step;
            if (to && memcmp(next->point, to, sizeof next->point) == 0)
                return true;
        }
    }
    return false;
}

bool sp_lattice_find_path(sp_lattice_reader *reader, const sp_points *box, const int from[3],
                          const int to[3], sp_lattice_search *search)
{
    if (memcmp(from, to, 3 * sizeof *to) != 0)
        return search_box(reader, box, from, to, search);
    search->count = 1;
    return true;
}

void sp_lattice_flood(sp_lattice_reader *reader, const sp_points *box, const int from[3],
                      sp_lattice_search *search)
{
    search_box(reader, box, from, NULL, search);
}
