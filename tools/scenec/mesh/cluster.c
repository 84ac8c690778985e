/* Meshlet clustering. A chunk is sorted by traits, split into the leaves of a k-d tree, and each
 * leaf into meshoptimizer's meshlets, which are ordered for the vertex cache. Vertices follow in
 * the order of first use.
 *
 * The k-d split comes first because a meshlet that runs out of neighbours jumps to the nearest free
 * triangle however far it is, and visibility can be no tighter than a cluster's box. */
#include "tools/scenec/mesh/chunk.h"

#include "tools/common/base/dedupe.h"
#include "tools/scenec/mesh/vertex_split.h"

#include <meshoptimizer.h>

enum {
    MAX_LEAF_TRIANGLES = 2048,
    MAX_MESHLET_VERTICES = 255 /* meshoptimizer's own limit */
};

/* Favours flat clusters, which their normal cones can cull, at little cost in compactness. */
static const float cone_weight = 0.25f;

/* A leaf is not split if it has this few triangles and is at most this many times as long as the
 * longest of them: its halves would be no smaller. */
enum { FEW_TRIANGLES = 8 };
static const float max_unsplit_extent = 1.5f;

typedef struct clusterer {
    const sp_cluster_input *input;
    sp_arena *scratch;
    uint32_t *indices; /* final order so far; they name entries of `corners` */
    uint32_t *corners; /* a welded corner for each vertex of each leaf */
    uint32_t triangle_count;
    uint32_t vertex_count;
    sp_disk_cluster *clusters;
    uint32_t cluster_count;
} clusterer;

/* Numbers the distinct vertices of some welded corners, and leaves a corner of each in `corners`.
 */
static uint32_t number_vertices(sp_arena *scratch, const sp_cluster_input *input, uint32_t *corners,
                                size_t count, uint32_t *numbers)
{
    sp_disk_light_vertex *light =
        input->light ? SP_NEW(scratch, sp_disk_light_vertex, count) : NULL;
    for (size_t i = 0; i < count; i++) {
        numbers[i] = input->mesh->triangles[corners[i] / 3].vertex[corners[i] % 3];
        if (light)
            light[i] = input->light[corners[i]];
    }
    uint32_t *firsts = NULL;
    uint32_t vertex_count =
        sp_split_vertices(scratch, numbers, count, light, sizeof *light, &firsts);
    for (uint32_t i = 0; i < vertex_count; i++)
        corners[i] = corners[firsts[i]];
    return vertex_count;
}

static void measure_cluster(const uint32_t *indices, const sp_vec3 *positions,
                            sp_disk_cluster *cluster)
{
    /* Covers the rounding of the normals and of the sine, so that the cone is never too narrow. */
    const float cone_slack = 0.002f;
    sp_vec3 normals[SP_DISK_MAX_CLUSTER_TRIANGLES];
    sp_box box = sp_box_empty();
    sp_vec3 axis = sp_v3_splat(0);
    for (uint32_t i = 0; i < cluster->triangle_count; i++) {
        const uint32_t *corners = indices + 3 * i;
        const sp_vec3 points[3] = {positions[corners[0]], positions[corners[1]],
                                   positions[corners[2]]};
        box = sp_box_union(box, sp_triangle_box(points));
        normals[i] = sp_v3_normalize(sp_triangle_cross(points));
        axis = sp_v3_add(axis, normals[i]);
    }
    axis = sp_v3_normalize(axis);
    float cosine = 1;
    for (uint32_t i = 0; i < cluster->triangle_count; i++)
        cosine = sp_min(cosine, sp_v3_dot(axis, normals[i]));
    cluster->bounds = sp_box_pack(box);
    sp_v3_store(cluster->cone_axis, axis);
    cluster->cone_sine = cosine > 0 ? sp_min(sqrtf(1 - cosine * cosine) + cone_slack, 1) : 1;
}

static void add_meshlet(clusterer *work, const struct meshopt_Meshlet *meshlet,
                        const uint32_t *vertices, const uint8_t *triangles,
                        const sp_vec3 *positions, uint32_t traits)
{
    uint32_t local[3 * SP_DISK_MAX_CLUSTER_TRIANGLES] = {0};
    size_t count = 3 * (size_t)meshlet->triangle_count;
    for (size_t i = 0; i < count; i++)
        local[i] = triangles[meshlet->triangle_offset + i];
    uint32_t *indices = work->indices + 3 * (size_t)work->triangle_count;
    meshopt_optimizeVertexCache(indices, local, count, meshlet->vertex_count);
    for (size_t i = 0; i < count; i++)
        indices[i] = vertices[meshlet->vertex_offset + indices[i]];

    sp_disk_cluster *cluster = &work->clusters[work->cluster_count++];
    *cluster = (sp_disk_cluster){.first_triangle = work->triangle_count,
                                 .triangle_count = meshlet->triangle_count,
                                 .traits = traits};
    measure_cluster(indices, positions, cluster);
    for (size_t i = 0; i < count; i++)
        indices[i] += work->vertex_count;
    work->triangle_count += meshlet->triangle_count;
}

static void add_leaf(clusterer *work, sp_center_run leaf)
{
    const sp_welded_mesh *mesh = work->input->mesh;
    sp_arena *scratch = work->scratch;
    sp_arena_mark mark = sp_arena_save(scratch);
    size_t count = 3 * leaf.count;
    uint32_t *corners = work->corners + work->vertex_count;
    for (size_t i = 0; i < count; i++)
        corners[i] = 3 * leaf.centers[i / 3].id + (uint32_t)(i % 3);
    uint32_t *indices = SP_NEW(scratch, uint32_t, count);
    uint32_t vertex_count = number_vertices(scratch, work->input, corners, count, indices);
    sp_vec3 *positions = SP_NEW(scratch, sp_vec3, vertex_count);
    for (uint32_t i = 0; i < vertex_count; i++)
        positions[i] = sp_v3_load(sp_welded_corner(mesh, corners[i])->position.xyz);

    size_t max_meshlets =
        meshopt_buildMeshletsBound(count, MAX_MESHLET_VERTICES, SP_DISK_MAX_CLUSTER_TRIANGLES);
    struct meshopt_Meshlet *meshlets = SP_NEW(scratch, struct meshopt_Meshlet, max_meshlets);
    uint32_t *vertices = SP_NEW(scratch, uint32_t, max_meshlets * MAX_MESHLET_VERTICES);
    uint8_t *triangles = SP_NEW(scratch, uint8_t, max_meshlets * 3 * SP_DISK_MAX_CLUSTER_TRIANGLES);
    size_t meshlet_count = meshopt_buildMeshlets(
        meshlets, vertices, triangles, indices, count, &positions->x, vertex_count,
        sizeof *positions, MAX_MESHLET_VERTICES, SP_DISK_MAX_CLUSTER_TRIANGLES, cone_weight);
    for (size_t i = 0; i < meshlet_count; i++)
        add_meshlet(work, &meshlets[i], vertices, triangles, positions,
                    mesh->triangles[leaf.centers[0].id].traits);
    work->vertex_count += vertex_count;
    sp_arena_rewind(scratch, mark);
}

static sp_cut decide_leaf(const void *context, sp_center_run run)
{
    const sp_cluster_input *input = context;
    if (run.count > MAX_LEAF_TRIANGLES)
        return SP_CUT_EVENLY;
    sp_box whole = sp_box_empty();
    float longest_triangle = 0;
    for (size_t i = 0; i < run.count; i++) {
        sp_box box = sp_welded_triangle_box(input->mesh, run.centers[i].id);
        whole = sp_box_union(whole, box);
        longest_triangle = sp_max(longest_triangle, sp_v3_largest(sp_box_extent(box)));
    }

    float side = sp_v3_largest(sp_box_extent(whole));
    bool futile = run.count <= FEW_TRIANGLES && side <= max_unsplit_extent * longest_triangle;
    return side > input->longest_side && !futile ? SP_CUT_MIDWAY : SP_CUT_NONE;
}

/* Each tile numbers traits in its own way, so a shared mesh takes them in order of first use. */
static void sort_by_traits(sp_arena *scratch, const sp_welded_mesh *mesh, sp_center_run run)
{
    sp_sort_pair *order = SP_NEW(scratch, sp_sort_pair, 2 * run.count);
    for (uint32_t i = 0; i < run.count; i++)
        order[i] = (sp_sort_pair){mesh->triangles[run.centers[i].id].traits, i};
    if (mesh->is_shared)
        sp_group_pairs(scratch, order, (uint32_t)run.count);
    else
        sp_sort_pairs(order, order + run.count, (uint32_t)run.count);
    const sp_center *before = sp_arena_copy(scratch, run.centers, run.count, sizeof *run.centers);
    for (size_t i = 0; i < run.count; i++)
        run.centers[i] = before[order[i].value];
}

sp_cut_chunk sp_cut_clusters(sp_arena *scratch, sp_arena *results, const sp_cluster_input *input)
{
    const sp_welded_triangle *triangles = input->mesh->triangles;
    sp_center_run all = input->triangles;
    sort_by_traits(scratch, input->mesh, all);
    sp_center_runs leaves = {0};
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count &&
               triangles[all.centers[end].id].traits == triangles[all.centers[first].id].traits)
            end++;
        sp_partition(scratch, (sp_center_run){all.centers + first, end - first}, decide_leaf, input,
                     &leaves);
    }
    size_t corner_count = 3 * all.count;
    clusterer work = {
        .input = input,
        .scratch = scratch,
        .indices = SP_NEW(scratch, uint32_t, corner_count),
        .corners = SP_NEW(scratch, uint32_t, corner_count),
        .clusters = SP_NEW(scratch, sp_disk_cluster, all.count),
    };
    for (size_t i = 0; i < leaves.count; i++)
        add_leaf(&work, leaves.items[i]);

    /* Numbering once more joins the vertices that leaves share. */
    sp_cut_chunk chunk = {.triangle_count = work.triangle_count,
                          .cluster_count = work.cluster_count};
    uint32_t *corners = work.indices;
    for (size_t i = 0; i < corner_count; i++)
        corners[i] = work.corners[work.indices[i]];
    chunk.indices = SP_NEW(results, uint32_t, corner_count);
    chunk.vertex_count = number_vertices(scratch, input, corners, corner_count, chunk.indices);
    chunk.corners = sp_arena_copy(results, corners, chunk.vertex_count, sizeof *corners);
    chunk.clusters =
        sp_arena_copy(results, work.clusters, work.cluster_count, sizeof *work.clusters);
    return chunk;
}
