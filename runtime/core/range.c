/* Point, sphere and box ranges. The octree gives clusters and instances; an instance's chunks give
 * its clusters. A triangle is in one cluster, and a cluster in one node, so none comes twice. */
#include "runtime/core/octree.h"
#include "runtime/core/query.h"
#include "runtime/core/separation.h"
#include "runtime/core/triangle.h"

typedef enum range_kind { RANGE_POINT, RANGE_SPHERE, RANGE_BOX } range_kind;

typedef struct range_query {
    sp_octree_walk walk;
    const sp_query_options *options;
    range_kind kind;
    sp_vec3 center;
    float radius;
    sp_triangle_id *found;
    uint32_t capacity, count;
} range_query;

static bool range_ball_holds(const range_query *range, sp_vec3 point)
{
    return sp_v3_distance(point, range->center) <= range->radius;
}

static bool range_takes(const range_query *range, const sp_vec3 corners[3])
{
    sp_box bounds = sp_triangle_box(corners);
    if (!sp_box_overlaps(bounds, range->walk.box))
        return false;
    /* In a fine mesh, one corner or the bounds settle nearly every triangle. */
    if (range->kind == RANGE_SPHERE)
        return range_ball_holds(range, corners[0]) ||
               (sp_box_distance(bounds, range->center) <= range->radius &&
                range_ball_holds(range, sp_triangle_closest(corners, range->center, NULL)));
    return range->kind == RANGE_POINT || sp_box_holds(range->walk.box, corners[0]) ||
           sp_triangle_touches_box(corners, range->walk.box);
}

/* `transform` is NULL for instance 0. */
static void range_cluster(range_query *range, uint32_t instance, const sp_transform *transform,
                          const sp_disk_cluster *cluster)
{
    const sp_pack *pack = range->walk.pack;
    const sp_disk_traits *traits = cluster ? SP_AT(pack, TRAITS, cluster->traits) : NULL;
    if (!traits || cluster->triangle_count > SP_DISK_MAX_CLUSTER_TRIANGLES) {
        range->walk.status = SP_ERR_CORRUPT;
        return;
    }
    if (!sp_query_admits(range->options, traits))
        return;
    for (uint32_t i = 0; i < cluster->triangle_count; i++) {
        sp_vec3 corners[3];
        if (!sp_pack_triangle_corners(pack, cluster->first_triangle + i, corners)) {
            range->walk.status = SP_ERR_CORRUPT;
            return;
        }
        for (int k = 0; k < 3 && transform; k++)
            corners[k] = sp_transform_point(transform, corners[k]);
        if (!range_takes(range, corners))
            continue;
        if (range->count < range->capacity)
            range->found[range->count] = (sp_triangle_id){instance, cluster->first_triangle + i};
        range->count += range->count < UINT32_MAX;
    }
}

static bool range_meets(const range_query *range, const sp_transform *transform,
                        const sp_disk_box *bounds)
{
    return sp_box_overlaps(sp_transform_box(transform, sp_box_load(bounds)), range->walk.box);
}

static void range_instance(range_query *range, const sp_octree_find *find)
{
    const sp_pack *pack = range->walk.pack;
    const sp_disk_mesh *mesh = SP_AT(pack, MESHES, find->placed->mesh);
    if (!mesh || !SP_HOLDS(pack, CLUSTERS, mesh->first_cluster, mesh->cluster_count)) {
        range->walk.status = SP_ERR_CORRUPT;
        return;
    }
    sp_transform transform = sp_transform_load(find->placed->transform);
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
            range_cluster(range, find->instance, &transform, cluster);
        i++;
    }
}

static sp_status run_range(const sp_pack *pack, range_query range, sp_box box,
                           const sp_query_options *options, uint32_t *count)
{
    *count = 0;
    range.options = sp_query_resolve(options);
    if (!range.options || !sp_v3_finite(range.center) || !(range.radius >= 0))
        return SP_ERR_ARGUMENT;
    if (SP_COUNT(pack, OCTREE) == 0 && SP_COUNT(pack, CORNERS) != 0)
        return SP_ERR_MISSING;
    if (sp_box_is_empty(box))
        return SP_OK;
    range.walk = (sp_octree_walk){.pack = pack,
                                  .state = range.options->state,
                                  .box = box,
                                  .skip_instance = range.options->skip_instance};
    for (sp_octree_find find; sp_octree_next(&range.walk, &find);) {
        if (find.instance == 0)
            range_cluster(&range, 0, NULL, SP_AT(pack, CLUSTERS, find.first));
        else
            range_instance(&range, &find);
    }
    *count = range.count;
    if (range.walk.status != SP_OK)
        return range.walk.status;
    return range.count > range.capacity ? SP_ERR_FULL : SP_OK;
}

sp_status sp_range_point(const sp_pack *pack, sp_vec3 point, const sp_query_options *options,
                         sp_triangle_id *found, uint32_t capacity, uint32_t *count)
{
    range_query range = {
        .kind = RANGE_POINT, .center = point, .found = found, .capacity = capacity};
    return run_range(pack, range, (sp_box){point, point}, options, count);
}

sp_status sp_range_sphere(const sp_pack *pack, sp_vec3 center, float radius,
                          const sp_query_options *options, sp_triangle_id *found, uint32_t capacity,
                          uint32_t *count)
{
    range_query range = {.kind = RANGE_SPHERE,
                         .center = center,
                         .radius = radius,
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
    range_query range = {.kind = RANGE_BOX, .found = found, .capacity = capacity};
    return run_range(pack, range, box, options, count);
}
