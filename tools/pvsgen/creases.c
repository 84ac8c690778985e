/* Widens portals to hold the sight that runs along a concave crease, as in a gutter or a notch.
 *
 * A portal reaches a spacing beyond its lattice edges, which is enough beside a flat wall. But the
 * tip of a wedge can slip between two neighbouring points and go on, and no rim need be near. The
 * edge between those points then has a pocket, however the wedge's faces are joined. So from each
 * pocket, this looks for the points that the wedge opens on to, and stretches their portals back
 * to it. */
#include "tools/pvsgen/creases.h"

#include "runtime/core/vis/vis.h"

/* In spacings. A deeper wedge is so sharp that gap rays from its rims find the bottom. */
#define MAX_WEDGE_DEPTH 3

static bool has_pocket(sp_lattice_reader *reader, const int point[3], int axis)
{
    const sp_vis_leaf *leaf = sp_lattice_read(reader, point).leaf;
    return leaf && leaf->tile &&
           sp_bit_test(leaf->tile->pockets[axis], (size_t)sp_tile_index(point));
}

/* Makes the portals between `point` and its neighbour up or down `axis` hold `box`, sideways. */
static void widen_edge(sp_repairs *repairs, const int point[3], int axis, bool is_up, sp_box box)
{
    int next[3] = {point[0], point[1], point[2]};
    next[axis] += is_up ? 1 : -1;
    uint32_t heading = 2 * (uint32_t)axis + is_up;
    sp_stops stops = sp_lattice_edge_stops(&repairs->reader, point, heading);
    if (stops == sp_stops_of_axis(axis))
        return;
    uint32_t from = sp_lattice_read(&repairs->reader, point).cell;
    uint32_t to = sp_lattice_read(&repairs->reader, next).cell;
    if (!(stops >> heading & 1))
        sp_repair_portal(repairs, from, to, box);
    if (!(stops >> (heading ^ 1) & 1))
        sp_repair_portal(repairs, to, from, box);
}

/* The pocket is on the edge up `across` from `start`, and the crease crosses a tile's side that is
 * square to `along`. The wedge may open either way along the third axis. */
static void widen_from_pocket(sp_repairs *repairs, const int start[3], int across, int along)
{
    int out = 3 - across - along;
    for (int step = -1; step <= 1; step += 2) {
        int point[3] = {start[0], start[1], start[2]};
        int depth = 0;
        do
            point[out] += step;
        while (++depth <= MAX_WEDGE_DEPTH && has_pocket(&repairs->reader, point, across));
        if (depth > MAX_WEDGE_DEPTH)
            continue;

        sp_points tip = {{start[0], start[1], start[2]}, {start[0], start[1], start[2]}};
        tip.high[across]++;
        (step > 0 ? tip.low : tip.high)[out] -= step;
        /* A wedge that leans opens on to a point further aside. */
        for (point[across]--; point[across] <= start[across] + 2; point[across]++)
            widen_edge(repairs, point, along, start[along] % SP_TILE_SIDE != 0,
                       sp_points_box(&tip));
    }
}

void sp_widen_at_creases(sp_repairs *repairs, const sp_vis_leaf *leaf)
{
    for (int across = 0; across < 3 && leaf->tile; across++) {
        for (int z = 0; z < SP_TILE_SIDE; z++) {
            for (uint64_t left = leaf->tile->pockets[across][z]; left; left &= left - 1) {
                int bit = __builtin_ctzll(left);
                const int *low = leaf->cube->points.low;
                const int start[3] = {low[0] + bit % SP_TILE_SIDE, low[1] + bit / SP_TILE_SIDE,
                                      low[2] + z};
                for (int along = 0; along < 3; along++)
                    if (along != across && (start[along] + 1) % SP_TILE_SIDE < 2)
                        widen_from_pocket(repairs, start, across, along);
            }
        }
    }
}
