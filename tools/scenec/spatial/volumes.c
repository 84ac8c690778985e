/* Bounding volumes, in a few passes over the points however many there are.
 *
 * The hull of a small object is exact. That of a large one starts from its extreme points along 25
 * axes; each face is then pushed out until it clears every point, and the corners of the result are
 * read off the dual hull. All this happens in a frame that makes the object a cube, where a plank
 * is as well conditioned as a ball and a flat object can be given a thickness. The oriented box
 * tries the frame of each face and edge of that hull, and the sphere's centre comes from Badoiu and
 * Clarkson's iteration (2003). Whatever chose a volume, its size is measured on all the points. */
#include "tools/scenec/spatial/volumes.h"

#include "tools/scenec/spatial/frames.h"
#include "tools/scenec/spatial/hull.h"
#include "tools/scenec/spatial/watertight.h"

#define MAX_EXACT_HULL_POINTS 128u
#define EXTREME_AXIS_COUNT 25
#define SPHERE_STEPS 128

/* In half sides of the cube: points this little outside a face are on it but for rounding. */
#define ON_FACE (16 * FLT_EPSILON)

static const float dop_axes[SP_DISK_DOP_AXIS_COUNT][3] = SP_DISK_DOP_AXES;

static sp_vec3 from_cube(const sp_frame *cube, sp_vec3 point)
{
    sp_vec3 placed = cube->center;
    for (int i = 0; i < 3; i++)
        placed = sp_v3_add_scaled(placed, cube->axes[i], sp_v3_axis(point, i) * cube->half[i]);
    return placed;
}

/* ---- The hull ---- */

/* The points in a cube from -1 to 1. If they are flat, each appears on both flat sides of it. */
static sp_point_set into_cube(sp_arena *scratch, sp_point_set of, float rounding, sp_frame *cube)
{
    *cube = sp_fit_frame_to_diameter(of);
    bool flat = cube->half[2] <= rounding;
    for (int i = 0; i < 3; i++)
        cube->half[i] = sp_max(cube->half[i], sp_max(rounding, FLT_MIN));

    sp_point_set inside = {SP_NEW(scratch, sp_vec3, (size_t)of.count * (flat ? 2 : 1)), 0};
    for (uint32_t i = 0; i < of.count; i++) {
        float xyz[3];
        for (int k = 0; k < 3; k++)
            xyz[k] =
                sp_v3_dot(sp_v3_sub(of.points[i], cube->center), cube->axes[k]) / cube->half[k];
        inside.points[inside.count++] = sp_v3(xyz[0], xyz[1], flat ? 1 : xyz[2]);
        if (flat)
            inside.points[inside.count++] = sp_v3(xyz[0], xyz[1], -1);
    }
    return inside;
}

/* The three of a box, the ten of a DOP, and the twelve orders and signs of (2, 1, 0). */
static sp_vec3 extreme_axis(int index)
{
    if (index < SP_DISK_DOP_AXIS_COUNT)
        return sp_v3_load(dop_axes[index]);
    index -= SP_DISK_DOP_AXIS_COUNT;
    float xyz[3] = {0};
    xyz[index % 3] = 2;
    if (index >= 3)
        xyz[(index + 1 + index / 3 % 2) % 3] = index < 9 ? 1 : -1;
    return sp_v3_load(xyz);
}

static sp_point_set extreme_points(sp_arena *scratch, sp_point_set of)
{
    sp_topology distinct = sp_topology_make(scratch, 2 * EXTREME_AXIS_COUNT, 0);
    for (int i = 0; i < EXTREME_AXIS_COUNT; i++) {
        sp_projection along = sp_project_points(of, extreme_axis(i));
        sp_topology_add_point(&distinct, of.points[along.lowest]);
        sp_topology_add_point(&distinct, of.points[along.highest]);
    }
    return (sp_point_set){distinct.points, distinct.point_count};
}

/* The corners of `hull`, which is of `chosen`, once its faces clear `all`. None after a failure. */
static sp_point_set push_out_hull(sp_arena *scratch, const sp_hull *hull, sp_point_set chosen,
                                  sp_point_set all)
{
    sp_point_set corners = {SP_NEW(scratch, sp_vec3, hull->vertex_count), hull->vertex_count};
    sp_vec3 middle = sp_v3_splat(0);
    for (uint32_t i = 0; i < corners.count; i++) {
        corners.points[i] = chosen.points[hull->vertices[i]];
        middle = sp_v3_add_scaled(middle, corners.points[i], 1 / (float)corners.count);
    }
    if (chosen.count == all.count)
        return corners;

    /* A plane at distance d from the middle is dual to the point normal / d. The cube's own faces
     * join in, so that pushing cannot draw a sharp corner out into a spike. */
    uint32_t plane_count = hull->face_count + 6;
    sp_vec3 *duals = SP_NEW(scratch, sp_vec3, plane_count);
    bool pushed = false;
    for (uint32_t i = 0; i < plane_count; i++) {
        float xyz[3] = {0};
        xyz[i % 3] = i % 2 ? 1 : -1;
        sp_vec3 normal = i < 6 ? sp_v3_load(xyz) : hull->faces[i - 6].plane.normal;
        float reach = sp_project_points(all, normal).high;
        pushed = pushed || (i >= 6 && reach + hull->faces[i - 6].plane.offset > ON_FACE);
        duals[i] = sp_v3_scale(normal, 1 / (reach + ON_FACE - sp_v3_dot(normal, middle)));
    }
    sp_hull dual;
    if (!pushed)
        return corners;
    if (!sp_hull_build(scratch, duals, plane_count, &dual))
        return (sp_point_set){0};
    sp_topology distinct = sp_topology_make(scratch, dual.face_count, 0);
    for (uint32_t i = 0; i < dual.face_count; i++) {
        sp_plane plane = dual.faces[i].plane;
        sp_topology_add_point(&distinct, sp_v3_add_scaled(middle, plane.normal, -1 / plane.offset));
    }
    return (sp_point_set){distinct.points, distinct.point_count};
}

/* ---- The oriented box and the sphere ---- */

static sp_frame fit_oriented_box(const sp_hull *hull, sp_point_set chosen, sp_point_set all)
{
    sp_frame best = sp_fit_frame(chosen, sp_v3(1, 0, 0), sp_v3(0, 1, 0));
    for (uint32_t i = 0; i < 3 * hull->face_count; i++) {
        const uint32_t *corners = hull->faces[i / 3].corners;
        sp_vec3 start = chosen.points[corners[i % 3]];
        sp_frame tried = sp_fit_frame(chosen, sp_v3_sub(chosen.points[corners[(i + 1) % 3]], start),
                                      sp_v3_sub(chosen.points[corners[(i + 2) % 3]], start));
        if (sp_frame_area(&tried) < sp_frame_area(&best))
            best = tried;
    }
    best = sp_fit_frame(all, best.axes[0], best.axes[1]);
    sp_frame upright = sp_fit_frame(all, sp_v3(1, 0, 0), sp_v3(0, 1, 0));
    return sp_frame_area(&best) < sp_frame_area(&upright) ? best : upright;
}

/* `start` is a good guess, and the answer for a symmetric object. */
static sp_vec3 fit_sphere_center(sp_point_set chosen, sp_point_set all, sp_vec3 start)
{
    sp_vec3 center = start;
    for (int step = 0; step < SPHERE_STEPS; step++)
        center = sp_v3_lerp(center, sp_farthest_point(chosen, center, sp_v3_splat(0)),
                            1 / (float)(step + 4));
    return sp_radius_about(all, center) < sp_radius_about(all, start) ? center : start;
}

static void store_volumes(sp_point_set all, const sp_frame *oriented, sp_vec3 center,
                          float rounding, sp_disk_object *object)
{
    sp_v3_store(object->sphere, center);
    object->sphere[3] = sp_radius_about(all, center) + rounding;
    for (int row = 0; row < 3; row++) {
        for (int i = 0; i < 3; i++)
            object->oriented[4 * row + i] =
                sp_v3_axis(oriented->axes[i], row) * (oriented->half[i] + 2 * rounding);
        object->oriented[4 * row + 3] = sp_v3_axis(oriented->center, row);
    }
    for (int i = 0; i < SP_DISK_DOP_AXIS_COUNT; i++) {
        sp_projection along = sp_project_points(all, sp_v3_load(dop_axes[i]));
        object->dop[i][0] = along.low - rounding;
        object->dop[i][1] = along.high + rounding;
    }
}

sp_vec3 *sp_volumes_fit(sp_arena *scratch, const sp_vec3 *points, uint32_t count,
                        sp_disk_object *object)
{
    sp_point_set all = {(sp_vec3 *)points, count};
    sp_box box = sp_box_empty();
    for (uint32_t i = 0; i < count; i++)
        box = sp_box_add_point(box, points[i]);
    object->box = sp_box_pack(box);
    float rounding = sp_rounding_within(box);

    sp_frame cube;
    sp_point_set inside = into_cube(scratch, all, rounding, &cube);
    sp_point_set chosen =
        inside.count > MAX_EXACT_HULL_POINTS ? extreme_points(scratch, inside) : inside;
    sp_hull hull;
    sp_point_set corners = {0};
    if (sp_hull_build(scratch, chosen.points, chosen.count, &hull))
        corners = push_out_hull(scratch, &hull, chosen, inside);
    if (corners.count == 0 || corners.count > SP_DISK_MAX_HULL_POINTS) {
        corners = (sp_point_set){SP_NEW(scratch, sp_vec3, 8), 8};
        for (int i = 0; i < 8; i++)
            corners.points[i] = sp_v3(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i & 4 ? 1 : -1);
    }
    for (uint32_t i = 0; i < corners.count; i++)
        corners.points[i] = from_cube(&cube, corners.points[i]);
    for (uint32_t i = 0; i < chosen.count; i++)
        chosen.points[i] = from_cube(&cube, chosen.points[i]);

    sp_frame oriented = fit_oriented_box(&hull, chosen, all);
    store_volumes(all, &oriented, fit_sphere_center(chosen, all, oriented.center), rounding,
                  object);
    object->hull_point_count = corners.count;
    return corners.points;
}
