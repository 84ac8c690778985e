/* Connected-component labelling of a tile's points, by flood fill on bits: a word holds the 64
 * points of one layer in z, so each pass spreads along every edge of the layer at once. */
#include "runtime/core/base/radix_sort.h"
#include "tools/pvsgen/tile.h"

_Static_assert(SP_TILE_SIDE == 8, "a layer is one 64-bit word");

/* Bit x + 8 * y of word z. */
typedef struct point_set {
    uint64_t layers[SP_TILE_SIDE];
} point_set;

static point_set set_of_box(int x_count, int y_count, int z_count)
{
    point_set set = {{0}};
    uint64_t layer = 0;
    for (int y = 0; y < y_count; y++)
        layer |= (((uint64_t)1 << x_count) - 1) << 8 * y;
    for (int z = 0; z < z_count; z++)
        set.layers[z] = layer;
    return set;
}

/* Takes out of `open[axis]` the points whose edge up that axis is cut. */
static void remove_cut_edges(const sp_stops stops[SP_TILE_POINTS], point_set open[3])
{
    for (int row = 0; row < SP_TILE_SIDE * SP_TILE_SIDE; row++) {
        uint64_t bytes;
        memcpy(&bytes, stops + SP_TILE_SIDE * row, sizeof bytes);
        bytes |= bytes >> 1;
        for (int axis = 0; axis < 3 && bytes; axis++) {
            /* The product gathers the lowest bit of each byte into the top byte. */
            uint64_t cut = (bytes >> 2 * axis & 0x0101010101010101u) * 0x0102040810204080u >> 56;
            open[axis].layers[row / SP_TILE_SIDE] &= ~(cut << 8 * (row % SP_TILE_SIDE));
        }
    }
}

static void flood(point_set *set, const point_set open[3])
{
    for (bool grew = true; grew;) {
        grew = false;
        for (int z = 0; z < SP_TILE_SIDE; z++) {
            uint64_t layer = set->layers[z];
            layer |= z > 0 ? set->layers[z - 1] & open[2].layers[z - 1] : 0;
            layer |= z + 1 < SP_TILE_SIDE ? set->layers[z + 1] & open[2].layers[z] : 0;
            for (uint64_t before = 0; layer != before;) {
                before = layer;
                layer |= (layer & open[0].layers[z]) << 1 | (layer >> 1 & open[0].layers[z]);
                layer |= (layer & open[1].layers[z]) << 8 | (layer >> 8 & open[1].layers[z]);
            }
            grew |= layer != set->layers[z];
            set->layers[z] = layer;
        }
    }
}

/* Returns how many there are. */
static uint32_t find_components(const sp_vis_leaf *leaf, point_set components[SP_TILE_POINTS])
{
    int counts[3];
    for (int i = 0; i < 3; i++)
        counts[i] = leaf->cube->points.high[i] - leaf->cube->points.low[i] + 1;
    point_set open[3];
    for (int i = 0; i < 3; i++)
        open[i] = set_of_box(counts[0] - (i == 0), counts[1] - (i == 1), counts[2] - (i == 2));
    remove_cut_edges(leaf->tile->stops, open);
    if (leaf->tile->doors)
        remove_cut_edges(leaf->tile->doors->stops, open);

    point_set left = set_of_box(counts[0], counts[1], counts[2]);
    uint32_t count = 0;
    for (int z = 0; z < SP_TILE_SIDE; z++) {
        for (; left.layers[z]; count++) {
            components[count] = (point_set){{0}};
            components[count].layers[z] = left.layers[z] & (0 - left.layers[z]);
            flood(&components[count], open);
            for (int k = z; k < SP_TILE_SIDE; k++)
                left.layers[k] &= ~components[count].layers[k];
        }
    }
    return count;
}

/* The largest keep a label each, and the rest share the last. */
static void merge_smallest(point_set *components, uint32_t count)
{
    sp_sort_pair order[SP_TILE_POINTS];
    sp_sort_pair spare[SP_TILE_POINTS];
    for (uint32_t i = 0; i < count; i++) {
        order[i] = (sp_sort_pair){SP_TILE_POINTS, i};
        for (int z = 0; z < SP_TILE_SIDE; z++)
            order[i].key -= (uint32_t)__builtin_popcountll(components[i].layers[z]);
    }
    sp_sort_pairs(order, spare, count);
    point_set merged[SP_TILE_LABELS] = {{{0}}};
    for (uint32_t i = 0; i < count; i++)
        for (int z = 0; z < SP_TILE_SIDE; z++)
            merged[sp_min_u32(i, SP_TILE_LABELS - 1)].layers[z] |=
                components[order[i].value].layers[z];
    memcpy(components, merged, sizeof merged);
}

static sp_points bounds_of_set(const point_set *set)
{
    uint64_t any = 0;
    uint32_t used[3] = {0}; /* a bit for each coordinate */
    for (int z = 0; z < SP_TILE_SIDE; z++) {
        any |= set->layers[z];
        used[2] |= (uint32_t)(set->layers[z] != 0) << z;
    }
    for (int y = 0; y < SP_TILE_SIDE; y++, any >>= 8) {
        used[0] |= (uint8_t)any;
        used[1] |= (uint32_t)((uint8_t)any != 0) << y;
    }
    sp_points bounds;
    for (int i = 0; i < 3; i++) {
        bounds.low[i] = __builtin_ctz(used[i]);
        bounds.high[i] = 31 - __builtin_clz(used[i]);
    }
    return bounds;
}

static sp_leaf_cell make_cell(const point_set *set, uint8_t label, const sp_vis_leaf *leaf)
{
    sp_points bounds = bounds_of_set(set);
    int squares[3][SP_TILE_SIDE]; /* of twice the distance from the centre */
    for (int i = 0; i < 3 * SP_TILE_SIDE; i++) {
        int offset =
            2 * (i % SP_TILE_SIDE) - bounds.low[i / SP_TILE_SIDE] - bounds.high[i / SP_TILE_SIDE];
        squares[i / SP_TILE_SIDE][i % SP_TILE_SIDE] = offset * offset;
    }
    int best = INT32_MAX; /* a distance, then an index */
    for (int z = 0; z < SP_TILE_SIDE; z++) {
        for (uint64_t left = set->layers[z]; left; left &= left - 1) {
            int bit = __builtin_ctzll(left);
            leaf->tile->labels[64 * z + bit] = label;
            int rank =
                (squares[0][bit & 7] + squares[1][bit >> 3] + squares[2][z]) * SP_TILE_POINTS +
                64 * z + bit;
            best = rank < best ? rank : best;
        }
    }
    sp_vec3 corner = sp_place_of_point(leaf->cube->points.low);
    sp_box box = sp_points_box(&bounds);
    const int middle[3] = {best & 7, best >> 3 & 7, best >> 6 & 7};
    return (sp_leaf_cell){{sp_v3_add(corner, box.low), sp_v3_add(corner, box.high)},
                          sp_v3_add(corner, sp_place_of_point(middle))};
}

void sp_tile_label(sp_arena *arena, sp_vis_leaf *leaf)
{
    point_set components[SP_TILE_POINTS];
    uint32_t count = find_components(leaf, components);
    if (count > SP_TILE_LABELS)
        merge_smallest(components, count);
    leaf->cell_count = sp_min_u32(count, SP_TILE_LABELS);
    leaf->cells = SP_NEW(arena, sp_leaf_cell, leaf->cell_count);
    for (uint32_t i = 0; i < leaf->cell_count; i++)
        leaf->cells[i] = make_cell(&components[i], (uint8_t)i, leaf);
}
