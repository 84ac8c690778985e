/* Finds each door's leaf, and the doors along a ray. Light is stopped by the door's own triangles,
 * so it still passes a pane of glass or the bars of a gate. */
#include "tools/scenec/light/doors.h"

#include "runtime/core/base/radix_sort.h"
#include "tools/common/geometry/footprint.h"

/* A door whose rule says "shadow": false stops no light. */
#define NO_SHADOW (SP_TRAIT_SKY | SP_TRAIT_SHADOWLESS)

/* A blended face that is more opaque than this stops more than half of the light. */
#define MIN_STOPPING_ALPHA 0.71f

typedef SP_LIST(sp_vec3) corner_list;

static void add_corners(sp_arena *arena, const sp_pack *pack, uint32_t instance,
                        corner_list *corners)
{
    const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[SP_ARRAY(pack, INSTANCES)[instance].mesh];
    for (uint32_t i = mesh->first_triangle; i < mesh->first_triangle + mesh->triangle_count; i++) {
        uint32_t flags = sp_pack_triangle_traits(pack, i)->flags;
        if ((flags & (SP_TRAIT_DRAW | NO_SHADOW)) == SP_TRAIT_DRAW)
            sp_surface_corners(pack, instance, i, SP_EXTEND(arena, *corners, 3));
    }
}

/* The direction that most of the area faces, either way: a power iteration from the largest face.
 */
static sp_vec3 main_normal(const corner_list *corners)
{
    sp_vec3 normal = {0};
    for (size_t i = 0; i < corners->count; i += 3) {
        sp_vec3 cross = sp_triangle_cross(corners->items + i);
        normal = sp_v3_dot(cross, cross) > sp_v3_dot(normal, normal) ? cross : normal;
    }
    for (int round = 0; round < 8; round++) {
        sp_vec3 sum = {0};
        for (size_t i = 0; i < corners->count; i += 3) {
            sp_vec3 cross = sp_triangle_cross(corners->items + i);
            sum = sp_v3_add_scaled(sum, cross, sp_v3_dot(sp_v3_normalize(cross), normal));
        }
        normal = sp_v3_normalize(sum);
    }
    return normal;
}

/* The rectangle is upright, and lies where most of the area does, wherever the handles reach. */
static sp_disk_light_door fit_leaf(const corner_list *corners, sp_vec3 normal)
{
    sp_vec3 level = sp_v3_cross(sp_v3(0, 1, 0), normal);
    sp_vec3 axes[3] = {sp_v3_length(level) > 0.1f ? sp_v3_normalize(level)
                                                  : sp_v3_perpendicular(normal),
                       {0, 0, 0},
                       normal};
    axes[1] = sp_v3_cross(normal, axes[0]);
    sp_box box = sp_box_empty();
    float area = FLT_MIN;
    float depth = 0;
    for (size_t i = 0; i < corners->count; i++) {
        sp_vec3 offset = sp_v3_sub(corners->items[i], corners->items[0]);
        sp_vec3 local = {sp_v3_dot(offset, axes[0]), sp_v3_dot(offset, axes[1]),
                         sp_v3_dot(offset, axes[2])};
        float weight = fabsf(sp_v3_dot(sp_triangle_cross(corners->items + i / 3 * 3), normal));
        box = sp_box_add_point(box, local);
        area += weight;
        depth += weight * local.z;
    }
    sp_vec3 middle = {sp_box_center(box).x, sp_box_center(box).y, depth / area};
    sp_disk_light_door door = {
        .openness = 1, .half_thickness = sp_max(box.high.z - middle.z, middle.z - box.low.z)};
    sp_vec3 center = corners->items[0];
    for (int k = 0; k < 3; k++)
        center = sp_v3_add_scaled(center, axes[k], sp_v3_axis(middle, k));
    sp_v3_store(door.center, center);
    for (int k = 0; k < 2; k++)
        sp_v3_store(door.half_axes[k], sp_v3_scale(axes[k], sp_v3_axis(sp_box_extent(box), k) / 2));
    return door;
}

static bool is_part_of_a_door(const sp_disk_instance *instance)
{
    return instance->door != SP_NONE && !(instance->flags & SP_DISK_INSTANCE_OFF) &&
           instance->lod_level == 0;
}

sp_doors sp_doors_find(sp_arena *lasting, sp_arena *arena, const sp_surfaces *surfaces)
{
    const sp_pack *pack = surfaces->pack;
    uint32_t count = SP_COUNT(pack, INSTANCES);
    sp_doors doors = {.surfaces = surfaces, .of_instances = SP_NEW(arena, uint32_t, count)};
    sp_sort_pair *parts = SP_NEW(arena, sp_sort_pair, 2 * (size_t)count);
    uint32_t part_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        doors.of_instances[i] = SP_NONE;
        if (is_part_of_a_door(&SP_ARRAY(pack, INSTANCES)[i]))
            parts[part_count++] = (sp_sort_pair){SP_ARRAY(pack, INSTANCES)[i].door, i};
    }
    sp_sort_pairs(parts, parts + count, part_count);

    sp_box_items boxes = {0};
    corner_list corners = {0};
    for (uint32_t first = 0, end = 0; first < part_count; first = end) {
        corners.count = 0;
        for (; end < part_count && parts[end].key == parts[first].key; end++)
            add_corners(arena, pack, parts[end].value, &corners);
        sp_vec3 normal = main_normal(&corners);
        if (corners.count == 0 || !(sp_v3_length(normal) > 0) ||
            doors.list.count == SP_DISK_MAX_LIGHT_DOORS)
            continue;
        sp_box_item item = {sp_box_empty(), (uint32_t)doors.list.count};
        for (size_t i = 0; i < corners.count; i++)
            item.box = sp_box_add_point(item.box, corners.items[i]);
        item.box = sp_box_grow(item.box, sp_ray_offset(surfaces, item.box.high));
        for (uint32_t i = first; i < end; i++)
            doors.of_instances[parts[i].value] = item.id;
        *SP_PUSH(arena, boxes) = item;
        sp_disk_light_door door = fit_leaf(&corners, normal);
        door.node = parts[first].key;
        *SP_PUSH(lasting, doors.list) = door;
    }
    doors.tree = sp_box_tree_make(arena, boxes.items, boxes.count);
    return doors;
}

/* ---- Rays ---- */

typedef struct crossing {
    const sp_doors *doors;
    const sp_ray *ray;
    sp_door_set *crossed;
    sp_door_hit first;
} crossing;

/* How far before the middle of a leaf a ray starts and ends. */
static sp_vec2 depths_of(const sp_disk_light_door *door, const sp_ray *ray)
{
    sp_vec3 normal = sp_door_normal(door);
    float start = sp_v3_dot(sp_v3_sub(ray->origin, sp_v3_load(door->center)), normal);
    float speed = sp_v3_dot(ray->direction, normal);
    return (sp_vec2){start, speed == 0 ? start : start + speed * ray->max_distance};
}

/* The floor under a leaf is inside it, and belongs to the room on its own side of the middle. So a
 * ray may meet the leaf without passing the door, or pass the door without meeting the leaf. */
static bool only_leaves_the_leaf(const sp_disk_light_door *door, const sp_ray *ray)
{
    sp_vec2 depths = depths_of(door, ray);
    return (depths.x < 0) == (depths.y < 0) &&
           sp_min(fabsf(depths.x), fabsf(depths.y)) < door->half_thickness;
}

static bool passes_within_the_leaf(const sp_disk_light_door *door, const sp_ray *ray)
{
    sp_vec2 depths = depths_of(door, ray);
    return (depths.x < 0) != (depths.y < 0) &&
           sp_max(fabsf(depths.x), fabsf(depths.y)) < door->half_thickness;
}

static bool note_door(void *context, const sp_hit *hit)
{
    crossing *c = context;
    uint32_t door = hit->instance == SP_TERRAIN ? SP_NONE : c->doors->of_instances[hit->instance];
    if (door == SP_NONE || only_leaves_the_leaf(&c->doors->list.items[door], c->ray))
        return false;
    sp_surface_color color = sp_surface_color_at(c->doors->surfaces, sp_surface_point_of(hit));
    if (color.alpha < MIN_STOPPING_ALPHA)
        return false;
    sp_door_set_add(c->crossed, sp_door_term(door, false));
    if (hit->distance < c->first.distance)
        c->first = (sp_door_hit){door, hit->distance, color.albedo};
    return false;
}

sp_door_hit sp_doors_cross(const sp_doors *doors, const sp_ray *ray, sp_door_set *crossed)
{
    crossing c = {doors, ray, crossed, {.door = SP_NONE, .distance = INFINITY}};
    sp_box_query near = sp_box_sweep(&doors->tree, (sp_box){ray->origin, ray->origin},
                                     ray->direction, sp_min(ray->max_distance, FLT_MAX));
    bool is_near = false;
    for (uint32_t door; sp_box_query_next(&near, &door); is_near = true) {
        if (passes_within_the_leaf(&doors->list.items[door], ray))
            sp_door_set_add(crossed, sp_door_term(door, false));
    }
    if (!is_near)
        return c.first;
    sp_query_options options = sp_query_defaults();
    options.flags = SP_QUERY_BRIEF;
    options.traits = SP_TRAIT_DRAW;
    options.skip_traits = NO_SHADOW | SP_TRAIT_SHADOW; /* which no movable triangle has */
    options.skip_instance = 0;
    options.filter = note_door;
    options.filter_context = &c;
    bool blocked;
    sp_raycast_any(doors->surfaces->pack, ray, &options, &blocked);
    return c.first;
}
