/* Sensors: which triggers a shape has met on its way, and which it is in at the end.
 *
 * The octree gives the triggers near the way. The shape is swept against each one's triangles, so
 * none is too thin to be noticed. A shape that touches no triangle is inside if its centre's
 * generalised winding number is over a half, of either sign (Jacobson, Kavan and Sorkine-Hornung,
 * "Robust Inside-Outside Segmentation Using Generalized Winding Numbers", 2013). So a box with no
 * bottom is still a volume, and a single quad is a trip wire. */
#include "runtime/core/collide/sensor.h"

#include "runtime/core/base/elementary.h"
#include "runtime/core/collide/obstacle.h"
#include "runtime/core/spatial/octree.h"

/* Half of a sphere's 4 pi steradians, and a little more, which a flat trigger never reaches. */
#define INSIDE_ANGLE (2.001 * SP_PI)

/* In slops. The shape is so much larger when it is asked whether it has stayed than when it is
 * asked whether it has entered. Otherwise one that stops exactly on a border would enter twice. */
#define STAYING_MARGIN 2.5f

/* ---- One trigger ---- */

/* What the triangles so far say about the start or the end of the way. */
typedef struct way_end {
    bool may_be_inside; /* the shape's centre is within the trigger's bounds */
    double solid_angle;
    double fraction; /* of the way from there, at which a triangle is first met; above 1 if none */
} way_end;

/* Van Oosterom and Strackee, "The Solid Angle of a Plane Triangle", 1983. */
static double solid_angle_from_origin(const sp_dvec3 corners[3])
{
    sp_dvec3 units[3];
    for (int i = 0; i < 3; i++)
        units[i] = sp_dv3_normalize(corners[i]);
    double cosines = 1;
    for (int i = 0; i < 3; i++)
        cosines += sp_dv3_dot(units[i], units[(i + 1) % 3]);
    return 2 * sp_atan2(sp_dv3_dot(units[0], sp_dv3_cross(units[1], units[2])), cosines);
}

static void sense_triangle(const sp_shape_query *query, const sp_vec3 corners[3], bool is_near,
                           way_end *end)
{
    sp_dtriangle triangle;
    sp_dtriangle_make(corners, query->traversal.path.origin, &triangle);
    if (end->may_be_inside)
        end->solid_angle += solid_angle_from_origin(triangle.corners);
    sp_impact impact;
    if (is_near && sp_dv3_dot(triangle.normal, triangle.normal) > 0 &&
        (query->kind == SP_SHAPE_BOX ? sp_box_impact(&query->body, &triangle, 1, &impact)
                                     : sp_capsule_impact(&query->body, &triangle, 1, &impact)))
        end->fraction = sp_min_double(end->fraction, impact.fraction);
}

/* Gives the fractions at which the moving shape, and the one that has arrived, meet the trigger. */
static sp_status sense_trigger(const sp_sensing *sensing, const sp_trigger_source *source,
                               const sp_disk_instance *instance, const sp_disk_mesh *mesh,
                               float fractions[2])
{
    const sp_pack *pack = source->pack;
    sp_transform transform = sp_transform_load(instance->transform);
    transform = sp_transform_multiply(source->to_world, &transform);
    const sp_box bounds = sp_transform_box(&transform, sp_box_load(&mesh->bounds));
    const sp_shape_query *queries[2] = {&sensing->moving, &sensing->arrived};
    way_end ends[2];
    for (int k = 0; k < 2; k++)
        ends[k] = (way_end){sp_box_holds(bounds, queries[k]->traversal.path.origin), 0, INFINITY};

    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const sp_disk_traits *traits = sp_pack_triangle_traits(pack, mesh->first_triangle + i);
        sp_vec3 corners[3];
        if (!traits || !sp_pack_triangle_corners(pack, mesh->first_triangle + i, corners))
            return SP_ERR_CORRUPT;
        if (!(traits->flags & SP_DISK_TRAIT_TRIGGER) ||
            (source->options->layers != UINT32_MAX && !(traits->layers & source->options->layers)))
            continue;
        for (int k = 0; k < 3; k++)
            corners[k] = sp_transform_point(&transform, corners[k]);
        bool is_near = sp_box_overlaps(sensing->bounds, sp_triangle_box(corners));
        for (int k = 0; k < 2; k++)
            sense_triangle(queries[k], corners, is_near, &ends[k]);
    }
    for (int k = 0; k < 2; k++)
        fractions[k] = fabs(ends[k].solid_angle) > INSIDE_ANGLE ? 0 : (float)ends[k].fraction;
    return SP_OK;
}

/* ---- Events ---- */

/* Ties go by number, so that the order does not depend on any tree. */
static bool enters_before(const sp_trigger_event *a, const sp_trigger_event *b)
{
    if (a->fraction != b->fraction)
        return a->fraction < b->fraction;
    return a->placement.index != b->placement.index ? a->placement.index < b->placement.index
                                                    : a->node < b->node;
}

static void note_trigger(sp_sensing *sensing, sp_trigger_event met, bool is_inside)
{
    sp_sensor *sensor = sensing->sensor;
    sp_trigger_event *events = sensor->events;
    for (uint32_t i = 0; i < sensing->known_count; i++) {
        if (events[i].node == met.node && events[i].placement.index == met.placement.index &&
            events[i].placement.generation == met.placement.generation) {
            events[i].flags = is_inside ? SP_TRIGGER_STAY : SP_TRIGGER_LEAVE;
            return;
        }
    }
    if (!(met.fraction <= 1))
        return;
    if (sensor->count == sensor->capacity) {
        sensing->is_full = true;
        return;
    }
    met.flags = SP_TRIGGER_ENTER | (is_inside ? 0 : SP_TRIGGER_LEAVE);
    uint32_t place = sensor->count++;
    for (; place > sensing->known_count && enters_before(&met, &events[place - 1]); place--)
        events[place] = events[place - 1];
    events[place] = met;
}

bool sp_sensing_begin(sp_sensing *sensing, sp_sensor *sensor, const sp_shape *shape, sp_vec3 move)
{
    *sensing = (sp_sensing){.sensor = sensor};
    sensing->moving.traversal.options = sensing->arrived.traversal.options = sp_query_resolve(NULL);
    sp_shape start = *shape;
    start.center = sp_v3_sub(shape->center, move);
    if (!sp_shape_query_begin(&sensing->moving, &start, move))
        return false;
    const float margin = STAYING_MARGIN * (float)sensing->moving.body.slop;
    sp_shape end = *shape;
    end.radius = (float)sensing->moving.body.radius + margin;
    for (int i = 0; i < 3 && end.kind == SP_SHAPE_BOX; i++)
        end.half_axes[i] =
            sp_v3_add_scaled(end.half_axes[i], sp_v3_normalize(end.half_axes[i]), margin);
    if (!sp_shape_query_begin(&sensing->arrived, &end, sp_v3_splat(0)))
        return false;
    sensing->bounds =
        sp_box_grow(sp_box_union(sp_shape_bounds(&start), sp_shape_bounds(shape)), 2 * margin);
    for (uint32_t i = 0; i < sensor->count; i++) {
        const sp_trigger_event last = sensor->events[i];
        if (!(last.flags & SP_TRIGGER_LEAVE))
            sensor->events[sensing->known_count++] = (sp_trigger_event){
                .node = last.node, .flags = SP_TRIGGER_LEAVE, .placement = last.placement};
    }
    sensor->count = sensing->known_count;
    return true;
}

sp_status sp_sensing_visit(sp_sensing *sensing, const sp_trigger_source *source)
{
    const sp_pack *pack = source->pack;
    sp_octree_iterator nearby = {.pack = pack,
                                 .state = source->options->state,
                                 .box = sp_transform_box(source->to_pack, sensing->bounds),
                                 .skip_instance = source->options->skip_instance};
    for (sp_octree_item item; sp_octree_next(&nearby, &item);) {
        const uint32_t node = item.placed->node;
        const sp_disk_mesh *mesh = SP_AT(pack, MESHES, item.placed->mesh);
        if (node < source->first_node || node >= source->end_node || !mesh ||
            !(mesh->flags & SP_DISK_TRAIT_TRIGGER))
            continue;
        float fractions[2];
        nearby.status = sense_trigger(sensing, source, item.placed, mesh, fractions);
        if (nearby.status != SP_OK || !(fractions[0] <= 1 || fractions[1] <= 1))
            continue;
        sp_trigger_event met = {
            .node = node, .fraction = fractions[0], .placement = source->placement};
        note_trigger(sensing, met, fractions[1] <= 1);
    }
    return nearby.status;
}

sp_status sp_sensing_end(const sp_sensing *sensing, sp_status status)
{
    if (status == SP_OK)
        return sensing->is_full ? SP_ERR_FULL : SP_OK;
    sensing->sensor->count = sensing->known_count;
    for (uint32_t i = 0; i < sensing->known_count; i++)
        sensing->sensor->events[i].flags = SP_TRIGGER_STAY;
    return status;
}

sp_status sp_sensor_update(const sp_pack *pack, sp_sensor *sensor, const sp_shape *shape,
                           sp_vec3 move, const sp_query_options *options)
{
    const sp_transform identity = sp_transform_identity();
    const sp_trigger_source source = {.pack = pack,
                                      .options = sp_query_resolve(options),
                                      .to_world = &identity,
                                      .to_pack = &identity,
                                      .end_node = SP_NONE};
    sp_sensing sensing;
    if (!source.options || !sp_sensor_is_sound(sensor) ||
        !sp_sensing_begin(&sensing, sensor, shape, move))
        return SP_ERR_ARGUMENT;
    return sp_sensing_end(&sensing, sp_sensing_visit(&sensing, &source));
}
