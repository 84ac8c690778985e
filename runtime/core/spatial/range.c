/* Point, sphere and box ranges. The octree gives clusters and instances; an instance's chunks give
 * its clusters. A triangle is in one cluster, and a cluster in one node, so none comes twice.
 * The terrain's triangles come from its quadtree. */
#include "runtime/core/spatial/range.h"

#include "runtime/core/base/triangle.h"
#include "runtime/core/collide/traversal.h"
#include "runtime/core/spatial/octree.h"
#include "runtime/core/spatial/separating_axes.h"
#include "scenepack/spatial.h"
#include "scenepack/terrain.h"

/* ---- The terrain ---- */

typedef struct cell_faces {
    sp_face face;
    sp_face_visitor *visit;
    void *context;
} cell_faces;

static bool visit_cell_faces(void *context, const sp_terrain_cell *cell)
{
    cell_faces *faces = context;
    for (uint32_t i = 0; i < 2; i++) {
        memcpy(faces->face.corners, cell->corners[i], sizeof faces->face.corners);
        faces->face.triangle = cell->first_triangle + i;
        if (!faces->visit(faces->context, &faces->face))
            return false;
    }
    return true;
}

sp_status sp_range_terrain(const sp_pack *pack, const sp_query_options *options, sp_box box,
                           sp_face_visitor *visit, void *context)
{
    sp_heightfield field;
    sp_traversal iterator = {.pack = pack, .options = options};
    if (!sp_traversal_enter_terrain(&iterator, &field))
        return iterator.status;
    sp_box whole = sp_heightfield_box(&field, (sp_quad){.level = field.level_count - 1});
    box = (sp_box){sp_v3_max(box.low, whole.low), sp_v3_min(box.high, whole.high)};
    if (sp_box_is_empty(box))
        return SP_OK;

    const float reach = 0;
    sp_terrain_path path = {.origin = sp_box_center(box),
                            .margin = sp_v3_scale(sp_box_extent(box), 0.5f),
                            .reach = &reach};
    cell_faces faces = {
        {.instance = SP_TERRAIN, .node = field.record->node, .traits = iterator.frame.traits},
        visit,
        context};
    sp_heightfield_walk(&field, &path, visit_cell_faces, &faces);
    return SP_OK;
}

/* ---- Ranges ---- */

typedef struct range_query {
    sp_octree_iterator iterator;
    const sp_query_options *options;
    sp_range volume;
    sp_triangle_id *found;
    uint32_t capacity, count;
} range_query;

static bool range_ball_holds(const sp_range *range, sp_vec3 point)
{
    return sp_v3_distance(point, range->center) <= range->radius;
}

bool sp_range_takes(const sp_range *range, const sp_vec3 corners[3])
{
    sp_box bounds = sp_triangle_box(corners);
    if (!sp_box_overlaps(bounds, range->box))
        return false;
    /* In a fine mesh, one corner or the bounds settle nearly every triangle. */
    if (range->kind == SP_RANGE_SPHERE)
        return range_ball_holds(range, corners[0]) ||
               (sp_box_distance(bounds, range->center) <= range->radius &&
                range_ball_holds(range, sp_triangle_closest(corners, range->center, NULL)));
    return range->kind == SP_RANGE_POINT || sp_box_holds(range->box, corners[0]) ||
           sp_triangle_touches_box(corners, range->box);
}

static void range_offer(range_query *range, const sp_vec3 corners[3], sp_triangle_id id)
{
    if (!sp_range_takes(&range->volume, corners))
        return;
    if (range->count < range->capacity)
        range->found[range->count] = id;
    range->count += range->count < UINT32_MAX;
}

static bool range_face(void *context, const sp_face *face)
{
    range_offer(context, face->corners, (sp_triangle_id){face->instance, face->triangle});
    return true;
}

/* `transform` is NULL for instance 0. */
static void range_cluster(range_query *range, uint32_t instance, const sp_transform *transform,
                          const sp_disk_cluster *cluster)
{
    const sp_pack *pack = range->iterator.pack;
    const sp_disk_traits *traits = cluster ? SP_AT(pack, TRAITS, cluster->traits) : NULL;
    if (!traits || cluster->triangle_count > SP_DISK_MAX_CLUSTER_TRIANGLES) {
        range->iterator.status = SP_ERR_CORRUPT;
        return;
    }
    if (!sp_query_admits(range->options, traits))
        return;
    for (uint32_t i = 0; i < cluster->triangle_count; i++) {
        sp_vec3 corners[3];
        if (!sp_pack_triangle_corners(pack, cluster->first_triangle + i, corners)) {
            range->iterator.status = SP_ERR_CORRUPT;
            return;
        }
        for (int k = 0; k < 3 && transform; k++)
            corners[k] = sp_transform_point(transform, corners[k]);
        range_offer(range, corners, (sp_triangle_id){instance, cluster->first_triangle + i});
    }
}

static bool range_meets(const range_query *range, const sp_transform *transform,
                        const sp_disk_box *bounds)
{
    return sp_box_overlaps(sp_transform_box(transform, sp_box_load(bounds)), range->iterator.box);
}

static void range_instance(range_query *range, const sp_octree_item *item)
{
    const sp_pack *pack = range->iterator.pack;
    const sp_disk_mesh *mesh = SP_AT(pack, MESHES, item->placed->mesh);
    if (!mesh || !SP_HOLDS(pack, CLUSTERS, mesh->first_cluster, mesh->cluster_count)) {
        range->iterator.status = SP_ERR_CORRUPT;
        return;
    }
    sp_transform transform = sp_transform_load(item->placed->transform);
    uint32_t chunk_end = 0;
    for (uint32_t i = mesh->first_cluster; i < mesh->first_cluster + mesh->cluster_count;) {
        const sp_disk_cluster *cluster = &SP_ARRAY(pack, CLUSTERS)[i];
        const sp_disk_chunk *chunk = i >= chunk_end ? SP_AT(pack, CHUNKS, cluster->chunk) : NULL;
        if (chunk) {
            chunk_end = sp_max_u32(chunk->first_cluster + chunk->cluster_count, i + 1);
            if (!range_meets(range, &transform, &chunk->bounds)) {
                i = chunk_end;
                continue;
            }
        }
        if (range_meets(range, &transform, &cluster->bounds))
            range_cluster(range, item->instance, &transform, cluster);
        i++;
    }
}

static sp_status run_range(const sp_pack *pack, range_query range, sp_box box,
                           const sp_query_options *options, uint32_t *count)
{
    *count = 0;
    range.options = sp_query_resolve(options);
    if (!range.options || !sp_v3_finite(range.volume.center) || !(range.volume.radius >= 0))
        return SP_ERR_ARGUMENT;
    if (SP_COUNT(pack, OCTREE) == 0 && SP_COUNT(pack, CORNERS) != 0)
        return SP_ERR_MISSING;
    if (sp_box_is_empty(box))
        return SP_OK;
    range.volume.box = box;
    range.iterator = (sp_octree_iterator){.pack = pack,
                                          .state = range.options->state,
                                          .box = box,
                                          .skip_instance = range.options->skip_instance};
    for (sp_octree_item item; sp_octree_next(&range.iterator, &item);) {
        if (item.instance == 0)
            range_cluster(&range, 0, NULL, SP_AT(pack, CLUSTERS, item.first));
        else
            range_instance(&range, &item);
    }
    if (range.iterator.status == SP_OK)
        range.iterator.status = sp_range_terrain(pack, range.options, box, range_face, &range);
    *count = range.count;
    if (range.iterator.status != SP_OK)
        return range.iterator.status;
    return range.count > range.capacity ? SP_ERR_FULL : SP_OK;
}

sp_status sp_range_point(const sp_pack *pack, sp_vec3 point, const sp_query_options *options,
                         sp_triangle_id *found, uint32_t capacity, uint32_t *count)
{
    range_query range = {
        .volume = {.kind = SP_RANGE_POINT, .center = point}, .found = found, .capacity = capacity};
    return run_range(pack, range, (sp_box){point, point}, options, count);
}

sp_status sp_range_sphere(const sp_pack *pack, sp_vec3 center, float radius,
                          const sp_query_options *options, sp_triangle_id *found, uint32_t capacity,
                          uint32_t *count)
{
    range_query range = {.volume = {.kind = SP_RANGE_SPHERE, .center = center, .radius = radius},
                         .found = found,
                         .capacity = capacity};
    return run_range(pack, range, sp_box_grow((sp_box){center, center}, radius), options, count);
}

sp_status sp_range_box(const sp_pack *pack, sp_box box, const sp_query_options *options,
                       sp_triangle_id *found, uint32_t capacity, uint32_t *count)
{
    *count = 0;
    for (int axis = 0; axis < 3; axis++)
        if (isnan(sp_v3_axis(box.low, axis)) || isnan(sp_v3_axis(box.high, axis)))
            return SP_ERR_ARGUMENT;
    range_query range = {.volume.kind = SP_RANGE_BOX, .found = found, .capacity = capacity};
    return run_range(pack, range, box, options, count);
}
