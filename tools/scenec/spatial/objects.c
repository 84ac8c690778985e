/* Each object's bounding volumes and solid-leaf BSP tree (Thibault and Naylor 1987), a job each.
 *
 * A solid's BSP leaves are labelled by counting crossings from a point within each, and not by the
 * side of the last plane, so the tree is right for meshes that pass through themselves. A tree is
 * only a short cut, so a solid that is too large for the budget simply goes without. */
#include "tools/scenec/spatial/objects.h"

#include "runtime/core/spatial/solid.h"
#include "tools/common/base/jobs.h"
#include "tools/scenec/spatial/bsp.h"
#include "tools/scenec/spatial/volumes.h"
#include "tools/scenec/spatial/watertight.h"

/* A solid tries for a tree if it has this many nodes to spend on each triangle. */
#define NODES_PER_TRIANGLE 4u

/* All the objects that try have at most this many trees' worth of triangles between them. */
#define TREES_IN_BUDGET 128u

/* In thicknesses of a plane: rounding could put a point in a narrower cell on the wrong side. */
#define MIN_CLEARANCE 8

typedef struct object_job {
    sp_disk_object object;
    uint32_t first_triangle; /* in `triangles` */
    uint32_t vertex_limit;
    sp_vec3 *points; /* the hull's, then the seeds */
    sp_disk_solid_node *nodes;
    uint32_t node_count;
} object_job;

typedef struct builder {
    const sp_pack *pack;
    SP_LIST(object_job) jobs;
    uint32_t *triangles; /* every level-0 triangle, grouped by object */
    uint32_t node_limit;
    uint32_t tree_triangle_limit;
} builder;

/* ---- One object ---- */

/* The label of the empty cell on one side of a node. */
static uint32_t label_cell(const sp_pack *pack, const sp_disk_object *object, const sp_bsp *tree,
                           const sp_bsp_node *node, int side)
{
    /* Beside the middle of one of the node's fragments, and nearer to it than any other wall of the
     * cell is. The fragment with the most room is used. */
    sp_vec3 middle = sp_v3_splat(0);
    float room = 0;
    for (uint32_t i = 0; i < node->fragment_count; i++) {
        const sp_vec3 *corners = tree->fragments.items[node->first_fragment + i].corners;
        sp_vec3 tried = sp_v3_lerp(sp_v3_lerp(corners[0], corners[1], 0.5f), corners[2], 1 / 3.0f);
        float clear = object->sphere[3];
        for (uint32_t up = node->parent; up != SP_NONE; up = tree->nodes.items[up].parent) {
            sp_plane wall = tree->nodes.items[up].plane;
            clear = sp_min(clear, fabsf(sp_v3_dot(wall.normal, tried) + wall.offset));
        }
        if (clear > room) {
            room = clear;
            middle = tried;
        }
    }
    bool inside = false;
    sp_vec3 point = sp_v3_add_scaled(middle, node->plane.normal, side ? room / 2 : -room / 2);
    if (room < MIN_CLEARANCE * tree->thickness ||
        sp_solid_count_crossings(pack, object, point, &inside) != SP_OK)
        return SP_DISK_SOLID_UNSURE;
    return inside ? SP_DISK_SOLID_INSIDE : SP_DISK_SOLID_OUTSIDE;
}

static void build_solid_tree(const builder *b, object_job *job, const uint32_t *triangles,
                             uint32_t count, sp_worker *worker)
{
    sp_bsp tree = sp_bsp_build(&worker->scratch, b->pack, triangles, count, b->node_limit);
    if (tree.unsorted_count)
        return;
    job->node_count = (uint32_t)tree.nodes.count;
    job->nodes = SP_NEW(&worker->results, sp_disk_solid_node, job->node_count);
    for (uint32_t i = 0; i < job->node_count; i++) {
        const sp_bsp_node *node = &tree.nodes.items[i];
        sp_v3_store(job->nodes[i].plane, node->plane.normal);
        job->nodes[i].plane[3] = node->plane.offset;
        for (int side = 0; side < 2; side++)
            job->nodes[i].child[side] = node->child[side] != SP_NONE
                                            ? node->child[side]
                                            : label_cell(b->pack, &job->object, &tree, node, side);
    }
}

static void describe_object(void *context, size_t index, sp_worker *worker)
{
    const builder *b = context;
    object_job *job = &b->jobs.items[index];
    sp_disk_object *object = &job->object;
    uint32_t *triangles = b->triangles + job->first_triangle;
    size_t point_limit = 3 * (size_t)object->triangle_count;
    if (point_limit > job->vertex_limit)
        point_limit = job->vertex_limit;

    /* The topology gets every point but only the colliding triangles, which move to the front. */
    sp_topology topology = sp_topology_make(&worker->scratch, point_limit, object->triangle_count);
    for (uint32_t i = 0; i < object->triangle_count; i++) {
        const sp_disk_traits *traits = sp_pack_triangle_traits(b->pack, triangles[i]);
        sp_vec3 corners[3] = {{0, 0, 0}};
        sp_pack_triangle_corners(b->pack, triangles[i], corners);
        if (traits->flags & SP_DISK_TRAIT_COLLIDE) {
            object->layers |= traits->layers;
            triangles[topology.triangle_count] = triangles[i];
            sp_topology_add_triangle(&topology, corners);
        } else {
            for (int k = 0; k < 3; k++)
                sp_topology_add_point(&topology, corners[k]);
        }
    }
    sp_vec3 *hull = sp_volumes_fit(&worker->scratch, topology.points, topology.point_count, object);
    SP_LIST(sp_vec3) points = {0};
    memcpy(SP_EXTEND(&worker->scratch, points, object->hull_point_count), hull,
           object->hull_point_count * sizeof *hull);

    if (sp_topology_is_solid(&topology, &worker->scratch)) {
        uint32_t *components = sp_topology_components(&topology, &worker->scratch);
        bool *seeded = SP_NEW(&worker->scratch, bool, topology.point_count);
        for (size_t i = 0; i < topology.triangle_count; i++) {
            uint32_t root = components[topology.corners[3 * i]];
            if (!seeded[root])
                *SP_PUSH(&worker->scratch, points) = topology.points[root];
            seeded[root] = true;
        }
        object->seed_count = (uint32_t)points.count - object->hull_point_count;
        if (object->triangle_count <= b->tree_triangle_limit)
            build_solid_tree(b, job, triangles, topology.triangle_count, worker);
    }
    job->points = sp_arena_copy(&worker->results, points.items, points.count, sizeof(sp_vec3));
}

/* ---- All of them ---- */

static uint32_t add_job(builder *b, sp_arena *scratch, uint32_t mesh, uint32_t node)
{
    *SP_PUSH(scratch, b->jobs) =
        (object_job){.object = {.mesh = mesh, .node = node, .solid_root = SP_NONE}};
    return (uint32_t)b->jobs.count - 1;
}

/* An object for each merged node and each other mesh, in the order of their first nodes. Returns
 * each mesh's, plus 1. */
static uint32_t *number_objects(builder *b, sp_arena *scratch, sp_disk_subtree *subtrees)
{
    const sp_pack *pack = b->pack;
    bool *is_merged = SP_NEW(scratch, bool, SP_COUNT(pack, NODES));
    for (uint32_t i = 0; i < SP_ARRAY(pack, MESHES)[0].triangle_count; i++)
        is_merged[SP_ARRAY(pack, TRIANGLES)[i].node] = true;

    uint32_t *mesh_objects = SP_NEW(scratch, uint32_t, SP_COUNT(pack, MESHES));
    for (uint32_t node = 0; node < SP_COUNT(pack, NODES); node++) {
        const sp_disk_instance *placed =
            SP_AT(pack, INSTANCES, SP_ARRAY(pack, NODES)[node].instance);
        subtrees[node].object = is_merged[node] ? add_job(b, scratch, 0, node) : SP_NONE;
        if (!placed || placed->mesh == 0 || !SP_ARRAY(pack, MESHES)[placed->mesh].triangle_count)
            continue;
        if (!mesh_objects[placed->mesh])
            mesh_objects[placed->mesh] = add_job(b, scratch, placed->mesh, SP_NONE) + 1;
        subtrees[node].object = mesh_objects[placed->mesh] - 1;
    }
    return mesh_objects;
}

/* A counting sort of the triangles by object: the first round counts and the second places. */
static void group_triangles(builder *b, const sp_disk_subtree *subtrees,
                            const uint32_t *mesh_objects)
{
    const sp_pack *pack = b->pack;
    for (int round = 0; round < 2; round++) {
        uint32_t first = 0;
        for (size_t i = 0; i < b->jobs.count; i++) {
            b->jobs.items[i].first_triangle = first;
            first += b->jobs.items[i].object.triangle_count;
            b->jobs.items[i].object.triangle_count = 0;
        }
        for (uint32_t c = 0; c < SP_COUNT(pack, CHUNKS); c++) {
            const sp_disk_chunk *chunk = &SP_ARRAY(pack, CHUNKS)[c];
            for (uint32_t i = 0; i < chunk->triangle_count; i++) {
                uint32_t triangle = chunk->first_triangle + i;
                uint32_t object = chunk->mesh
                                      ? mesh_objects[chunk->mesh] - 1
                                      : subtrees[SP_ARRAY(pack, TRIANGLES)[triangle].node].object;
                if (object >= b->jobs.count)
                    continue;
                object_job *job = &b->jobs.items[object];
                b->triangles[job->first_triangle + job->object.triangle_count++] = triangle;
            }
        }
    }
}

/* The size up to which objects try for a tree, halved until they fit the stage's budget. */
static uint32_t choose_tree_triangle_limit(const builder *b)
{
    uint32_t limit = b->node_limit / NODES_PER_TRIANGLE;
    uint64_t budget = (uint64_t)limit * TREES_IN_BUDGET;
    for (; limit > 0; limit /= 2) {
        uint64_t total = 0;
        for (size_t i = 0; i < b->jobs.count; i++)
            if (b->jobs.items[i].object.triangle_count <= limit)
                total += b->jobs.items[i].object.triangle_count;
        if (total <= budget)
            break;
    }
    return limit;
}

static void put_objects(sp_build *build, const builder *b, sp_model *model)
{
    sp_disk_object *objects = SP_NEW(&build->arena, sp_disk_object, b->jobs.count);
    SP_LIST(sp_disk_position) points = {0};
    SP_LIST(sp_disk_solid_node) nodes = {0};
    for (size_t i = 0; i < b->jobs.count; i++) {
        const object_job *job = &b->jobs.items[i];
        sp_disk_object *object = &objects[i];
        *object = job->object;
        object->first_hull_point = (uint32_t)points.count;
        object->first_seed = object->first_hull_point + object->hull_point_count;
        for (uint32_t k = 0; k < object->hull_point_count + object->seed_count; k++)
            sp_v3_store(SP_PUSH(&build->arena, points)->xyz, job->points[k]);

        if (job->node_count)
            object->solid_root = (uint32_t)nodes.count;
        for (uint32_t k = 0; k < job->node_count; k++) {
            sp_disk_solid_node node = job->nodes[k];
            for (int side = 0; side < 2; side++)
                node.child[side] +=
                    node.child[side] < SP_DISK_SOLID_UNSURE ? object->solid_root : 0;
            *SP_PUSH(&build->arena, nodes) = node;
        }
    }
    SP_PUT(build, model, OBJECTS, objects, b->jobs.count);
    SP_PUT(build, model, OBJECT_POINTS, points.items, points.count);
    SP_PUT(build, model, SOLID_NODES, nodes.items, nodes.count);
}

void sp_objects_build(sp_build *build, const sp_pack *pack, uint32_t node_limit,
                      sp_disk_subtree *subtrees, sp_model *model)
{
    sp_arena scratch = {.policy = build->scratch.policy};
    builder b = {.pack = pack,
                 .triangles = SP_NEW(&scratch, uint32_t, SP_COUNT(pack, TRIANGLES)),
                 .node_limit = node_limit};
    group_triangles(&b, subtrees, number_objects(&b, &scratch, subtrees));
    b.tree_triangle_limit = choose_tree_triangle_limit(&b);

    uint32_t *vertex_counts = SP_NEW(&scratch, uint32_t, SP_COUNT(pack, MESHES));
    for (uint32_t i = 0; i < SP_COUNT(pack, CHUNKS); i++)
        vertex_counts[SP_ARRAY(pack, CHUNKS)[i].mesh] += SP_ARRAY(pack, CHUNKS)[i].vertex_count;
    for (size_t i = 0; i < b.jobs.count; i++)
        b.jobs.items[i].vertex_limit = vertex_counts[b.jobs.items[i].object.mesh];

    sp_jobs_run(build, NULL, b.jobs.count, describe_object, &b, &scratch);
    put_objects(build, &b, model);
    sp_arena_free(&scratch);
}
