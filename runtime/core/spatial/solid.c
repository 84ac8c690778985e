/* Point-in-solid tests, by a solid-leaf BSP tree (Thibault and Naylor, "Set Operations on Polyhedra
 * Using Binary Space Partitioning Trees", 1987) or else by the winding number.
 *
 * The winding number is counted along an axis, towards the nearest side of the solid's box. Seen
 * along that axis, an edge's two triangles compute the same side test with opposite signs, and a
 * tie goes by the edge's direction. So a ray through an edge or a corner counts exactly once. */
#include "runtime/core/spatial/solid.h"

#include "runtime/core/collide/query.h"

typedef struct crossing_count {
    sp_vec3 point;
    int axis;
    double way; /* 1 or -1 along the axis */
    uint32_t node;
    int winding;
} crossing_count;

static bool count_crossing(void *context, const sp_face *face)
{
    crossing_count *count = context;
    if (count->node != SP_NONE && face->node != count->node)
        return true;
    double at[3][3]; /* by corner: along the ray's axis, then across it */
    for (int corner = 0; corner < 3; corner++)
        for (int i = 0; i < 3; i++)
            at[corner][i] = (double)sp_v3_axis(face->corners[corner], (count->axis + i) % 3) -
                            (double)sp_v3_axis(count->point, (count->axis + i) % 3);

    int left_count = 0;
    double along = 0;
    for (int corner = 0; corner < 3; corner++) {
        const double *a = at[(corner + 1) % 3];
        const double *b = at[(corner + 2) % 3];
        double area = a[1] * b[2] - a[2] * b[1];
        double side = area != 0 ? area : a[2] != b[2] ? a[2] - b[2] : b[1] - a[1];
        left_count += (side > 0) - (side < 0);
        along += area * at[corner][0];
    }
    /* 3 means that the front looks up the axis, and -3 down it; `along` has that sign too. */
    int facing = left_count / 3;
    if (along * facing * count->way > 0)
        count->winding += count->way > 0 ? facing : -facing;
    return true;
}

sp_status sp_solid_count_crossings(const sp_pack *pack, const sp_disk_object *object, sp_vec3 point,
                                   bool *inside)
{
    *inside = false;
    if (!sp_box_holds(sp_box_load(&object->box), point))
        return SP_OK;
    crossing_count count = {.point = point, .node = object->node};
    float shortest = INFINITY;
    for (int side = 0; side < 6; side++) {
        float wall = side % 2 ? object->box.high[side / 2] : object->box.low[side / 2];
        float length = fabsf(wall - sp_v3_axis(point, side / 2));
        if (length < shortest) {
            shortest = length;
            count.axis = side / 2;
            count.way = side % 2 ? 1 : -1;
        }
    }
    sp_disk_box ray = sp_box_pack((sp_box){point, point});
    if (count.way > 0)
        ray.high[count.axis] = object->box.high[count.axis];
    else
        ray.low[count.axis] = object->box.low[count.axis];

    sp_posed_mesh mesh = {object->mesh, sp_transform_identity(), sp_transform_identity()};
    sp_status status =
        sp_traverse_mesh(pack, NULL, &mesh, sp_box_load(&ray), count_crossing, &count);
    *inside = count.winding > 0;
    return status;
}

uint32_t sp_solid_classify(const sp_pack *pack, const sp_disk_object *object,
                           const sp_transform *box)
{
    uint32_t pending[SP_DISK_MAX_BSP_DEPTH + 1] = {object->solid_root};
    uint32_t pending_count = 1;
    uint32_t visits_left = SP_COUNT(pack, SOLID_NODES);
    uint32_t label = SP_DISK_SOLID_UNSURE;
    if (object->solid_root == SP_NONE)
        return label;
    while (pending_count) {
        uint32_t index = pending[--pending_count];
        const sp_disk_solid_node *node = SP_AT(pack, SOLID_NODES, index);
        if (!node) {
            bool is_sure = index == SP_DISK_SOLID_INSIDE || index == SP_DISK_SOLID_OUTSIDE;
            if (!is_sure || (label != SP_DISK_SOLID_UNSURE && label != index))
                return SP_DISK_SOLID_UNSURE;
            label = index;
            continue;
        }
        if (visits_left-- == 0 || pending_count >= SP_DISK_MAX_BSP_DEPTH)
            return SP_DISK_SOLID_UNSURE;
        sp_vec3 normal = sp_v3_load(node->plane);
        float distance = sp_v3_dot(normal, sp_transform_column(box, 3)) + node->plane[3];
        float radius = 0;
        for (int axis = 0; axis < 3; axis++)
            radius += fabsf(sp_v3_dot(normal, sp_transform_column(box, axis)));
        if (distance < radius)
            pending[pending_count++] = node->child[0];
        if (distance >= -radius)
            pending[pending_count++] = node->child[1];
    }
    return label;
}

sp_status sp_solid_holds(const sp_pack *pack, const sp_disk_object *object, sp_vec3 point,
                         bool *inside)
{
    *inside = false;
    if (object->seed_count == 0 || !sp_box_holds(sp_box_load(&object->box), point))
        return SP_OK;
    sp_transform point_box = {{{0, 0, 0, point.x}, {0, 0, 0, point.y}, {0, 0, 0, point.z}}};
    uint32_t label = sp_solid_classify(pack, object, &point_box);
    *inside = label == SP_DISK_SOLID_INSIDE;
    return label == SP_DISK_SOLID_UNSURE ? sp_solid_count_crossings(pack, object, point, inside)
                                         : SP_OK;
}
