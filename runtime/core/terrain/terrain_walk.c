/* Finds the cells of the heightfield that a swept box may touch: a front-to-back descent of the
 * min-max quadtree, then a grid traversal within each leaf.
 *
 * In a leaf the path is followed a row of cells at a time, and within the row a cell at a time,
 * comparing its height there with the cell's. The work is done in samples and in doubles. The box
 * is grown by more than the rounding of the cells' corners in world space, so no cell is missed. */
#include "runtime/core/base/dvec3.h"
#include "runtime/core/terrain/terrain.h"

/* Of the largest coordinate in play: the corners' rounding and the triangle test's together. */
#define FIELD_PADDING (8 * (double)FLT_EPSILON)

/* Stands in for a direction's zero part, whose inverse would turn a zero distance into a NaN. */
#define FIELD_MIN_SLOPE 1e-60

/* The path along one axis, in samples. */
typedef struct field_axis {
    double origin, slope, inverse, margin;
} field_axis;

typedef struct field_interval {
    double from, to; /* of t; empty if `from` is the greater */
} field_interval;

typedef struct field_walker {
    const sp_heightfield *field;
    field_axis x, y, z;
    const float *reach;
    sp_cell_visitor *visit;
    void *context;
} field_walker;

/* The part of `whole` in which the box touches the slab from `low` to `high`. */
static field_interval clip_to_slab(const field_axis *axis, double low, double high,
                                   field_interval whole)
{
    double a = (low - axis->margin - axis->origin) * axis->inverse;
    double b = (high + axis->margin - axis->origin) * axis->inverse;
    return (field_interval){sp_max_double(sp_min_double(a, b), whole.from),
                            sp_min_double(sp_max_double(a, b), whole.to)};
}

static bool is_in_reach(const field_walker *walker, field_interval interval)
{
    return interval.from <= interval.to && interval.from <= *walker->reach;
}

/* Consecutive cells along an axis, in the order that the path meets them. */
typedef struct field_cells {
    uint32_t first, count, step; /* a step of UINT32_MAX goes backward */
} field_cells;

/* Those of the cells from `low` to `high` that the box covers during `interval`. */
static field_cells cells_under(const field_axis *axis, field_interval interval, uint32_t low,
                               uint32_t high)
{
    double a = axis->origin + axis->slope * interval.from;
    double b = axis->origin + axis->slope * interval.to;
    uint32_t first =
        (uint32_t)sp_min_double(sp_max_double(sp_min_double(a, b) - axis->margin, low), high);
    uint32_t last =
        (uint32_t)sp_min_double(sp_max_double(sp_max_double(a, b) + axis->margin, first), high);
    return axis->slope < 0 ? (field_cells){last, last - first + 1, UINT32_MAX}
                           : (field_cells){first, last - first + 1, 1};
}

static bool walk_field_row(const field_walker *walker, uint32_t row, field_cells columns,
                           field_interval interval)
{
    const sp_heightfield *field = walker->field;
    for (uint32_t i = 0, column = columns.first; i < columns.count; i++, column += columns.step) {
        uint32_t a = sp_heightfield_height(field, column, row);
        uint32_t b = sp_heightfield_height(field, column + 1, row);
        uint32_t c = sp_heightfield_height(field, column, row + 1);
        uint32_t d = sp_heightfield_height(field, column + 1, row + 1);
        field_interval inside = clip_to_slab(&walker->x, column, column + 1, interval);
        inside = clip_to_slab(&walker->y, sp_min_u32(sp_min_u32(a, b), sp_min_u32(c, d)),
                              sp_max_u32(sp_max_u32(a, b), sp_max_u32(c, d)), inside);
        if (!is_in_reach(walker, inside))
            continue;
        sp_terrain_cell cell = sp_heightfield_cell(field, column, row);
        if (!walker->visit(walker->context, &cell))
            return false;
    }
    return true;
}

static bool walk_field_leaf(const field_walker *walker, sp_quad leaf, field_interval interval)
{
    uint32_t left = leaf.x * SP_DISK_TERRAIN_PATCH;
    uint32_t top = leaf.z * SP_DISK_TERRAIN_PATCH;
    uint32_t right = sp_min_u32(left + SP_DISK_TERRAIN_PATCH, walker->field->last_column) - 1;
    uint32_t bottom = sp_min_u32(top + SP_DISK_TERRAIN_PATCH, walker->field->last_row) - 1;
    field_cells rows = cells_under(&walker->z, interval, top, bottom);
    for (uint32_t i = 0, row = rows.first; i < rows.count; i++, row += rows.step) {
        field_interval inside = clip_to_slab(&walker->z, row, row + 1, interval);
        if (is_in_reach(walker, inside) &&
            !walk_field_row(walker, row, cells_under(&walker->x, inside, left, right), inside))
            return false;
    }
    return true;
}

static field_interval clip_to_quad(const field_walker *walker, sp_quad quad, field_interval whole)
{
    const sp_heightfield *field = walker->field;
    const sp_disk_terrain_node *node = &field->nodes[sp_heightfield_index(field, quad)];
    uint32_t cells = sp_quad_cells(quad.level);
    whole = clip_to_slab(&walker->x, quad.x * cells,
                         sp_min_u32((quad.x + 1) * cells, field->last_column), whole);
    whole = clip_to_slab(&walker->z, quad.z * cells,
                         sp_min_u32((quad.z + 1) * cells, field->last_row), whole);
    return clip_to_slab(&walker->y, node->low, node->high, whole);
}

static field_axis field_axis_of(const sp_heightfield *field, const sp_terrain_path *path, int axis,
                                double padding)
{
    double per_metre = 1 / (double)field->record->scale[axis];
    double slope = sp_v3_axis(path->direction, axis) * per_metre;
    return (field_axis){
        .origin =
            ((double)sp_v3_axis(path->origin, axis) - field->record->corner[axis]) * per_metre,
        .slope = slope,
        .inverse = 1 / (fabs(slope) > FIELD_MIN_SLOPE ? slope : FIELD_MIN_SLOPE),
        .margin = (sp_v3_axis(path->margin, axis) + padding) * per_metre,
    };
}

bool sp_heightfield_walk(const sp_heightfield *field, const sp_terrain_path *path,
                         sp_cell_visitor *visit, void *context)
{
    sp_quad root = {field->level_count - 1, 0, 0};
    sp_box bounds = sp_heightfield_box(field, root);
    sp_vec3 farthest = sp_v3_max(sp_v3_abs(bounds.low), sp_v3_abs(bounds.high));
    double padding =
        FIELD_PADDING * ((double)sp_v3_largest(farthest) + sp_v3_largest(sp_v3_abs(path->origin)));
    const field_walker walker = {field,
                                 field_axis_of(field, path, 0, padding),
                                 field_axis_of(field, path, 1, padding),
                                 field_axis_of(field, path, 2, padding),
                                 path->reach,
                                 visit,
                                 context};
    uint32_t nearest_child = (walker.x.slope < 0 ? 1u : 0u) | (walker.z.slope < 0 ? 2u : 0u);

    struct {
        sp_quad quad;
        field_interval interval;
    } stack[3 * SP_TERRAIN_MAX_LEVELS + 1];
    stack[0].quad = root;
    stack[0].interval = clip_to_quad(&walker, root, (field_interval){path->start, *path->reach});
    for (size_t count = 1; count > 0;) {
        sp_quad quad = stack[--count].quad;
        field_interval interval = stack[count].interval;
        if (!is_in_reach(&walker, interval))
            continue;
        if (quad.level == 0 && !walk_field_leaf(&walker, quad, interval))
            return false;
        for (uint32_t i = 4; quad.level > 0 && i-- > 0;) {
            sp_quad child = sp_quad_child(quad, i ^ nearest_child);
            if (!sp_heightfield_has(field, child))
                continue;
            stack[count].quad = child;
            stack[count].interval = clip_to_quad(&walker, child, interval);
            count += is_in_reach(&walker, stack[count].interval);
        }
    }
    return true;
}
