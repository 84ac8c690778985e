/* The points at which a moving object takes its light: a small irradiance volume (Greger, Shirley,
 * Hubbard and Greenberg, "The Irradiance Volume", 1998) that moves with it.
 *
 * A buried point never leaves the object's bounds while any part of the object is in the open. So a
 * door that slides into an outer wall takes the light of its doorway, and not the daylight that is
 * just beyond the wall. */
#include "runtime/core/light/probe_blend.h"
#include "scenepack/light.h"

/* Metres: about as fine as probes are. */
#define GRID_CELL_SIZE 1.0f

/* Lengths round up from this share of a cell. No artist's size lies on the border, where rounding
 * would change the count as the object turns. */
#define GRID_ROUNDING 0.613f

static void count_cells(const float lengths[3], uint32_t max_points, uint32_t counts[3])
{
    for (int axis = 0; axis < 3; axis++)
        counts[axis] = (uint32_t)sp_clamp(lengths[axis] / GRID_CELL_SIZE + 1 - GRID_ROUNDING, 1,
                                          (float)max_points);
    while (counts[0] * counts[1] * counts[2] > max_points) {
        int most = sp_v3_largest_axis(sp_v3((float)counts[0], (float)counts[1], (float)counts[2]));
        counts[most]--;
    }
}

/* Gives each point that is not in `open`, a bit for each, the place of the nearest that is. */
static void borrow_open_points(uint32_t open, sp_light_grid *grid)
{
    for (uint32_t i = 0; i < grid->point_count; i++) {
        const sp_vec3 buried = grid->points[i];
        float nearest = INFINITY;
        for (uint32_t k = 0; k < grid->point_count && !(open >> i & 1); k++) {
            float distance = sp_v3_distance(buried, grid->points[k]);
            if ((open >> k & 1) && distance < nearest) {
                nearest = distance;
                grid->points[i] = grid->points[k];
            }
        }
    }
}

sp_status sp_light_grid_make(const sp_pack *pack, sp_box bounds, const sp_transform *transform,
                             uint32_t skip_instance, uint32_t max_points, sp_light_grid *grid)
{
    *grid = (sp_light_grid){0};
    if (max_points == 0 || sp_box_is_empty(bounds) ||
        !sp_v3_finite(sp_transform_point(transform, sp_box_extent(bounds))) ||
        !sp_v3_finite(sp_transform_point(transform, sp_box_center(bounds))))
        return SP_ERR_ARGUMENT;
    float sizes[3];
    float lengths[3];
    sp_v3_store(sizes, sp_box_extent(bounds));
    for (int axis = 0; axis < 3; axis++)
        lengths[axis] = sizes[axis] * sp_v3_length(sp_transform_column(transform, axis));
    bool has_probes = sp_probe_count(pack) > 0;
    count_cells(lengths, has_probes ? sp_min_u32(max_points, SP_MAX_LIGHT_GRID_POINTS) : 1,
                grid->counts);
    grid->point_count = grid->counts[0] * grid->counts[1] * grid->counts[2];

    uint32_t open = 0;
    for (uint32_t i = 0; i < grid->point_count; i++) {
        float center[3];
        for (uint32_t axis = 0, rest = i; axis < 3; rest /= grid->counts[axis++])
            center[axis] = sizes[axis] * ((float)(rest % grid->counts[axis]) + 0.5f) /
                           (float)grid->counts[axis];
        sp_vec3 start = sp_v3_add(bounds.low, sp_v3_load(center));
        grid->points[i] = sp_transform_point(transform, start);
        if (has_probes &&
            (sp_probes_emerge(pack, start, bounds, transform, skip_instance, &grid->points[i]) ||
             sp_probes_reach(pack, grid->points[i], skip_instance)))
            open |= 1u << i;
    }
    /* Deep in a thicket, only the top of a tree may be in the open. */
    sp_vec3 middle = sp_box_center(bounds);
    sp_vec3 top = sp_transform_point(transform, sp_v3(middle.x, bounds.high.y, middle.z));
    if (has_probes && !open && sp_probes_reach(pack, top, skip_instance)) {
        grid->points[0] = top;
        open = 1;
    }
    borrow_open_points(open, grid);
    return SP_OK;
}
