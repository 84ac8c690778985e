/* Stores the welded meshes as level 0. Chunks are clustered in parallel, then stored in order. */
#include "tools/scenec/mesh/mesh.h"

#include "tools/common/base/jobs.h"
#include "tools/scenec/mesh/chunk.h"

/* Visibility addresses the clusters of merged geometry, so they should be about a room wide at
 * most. In a scene hundreds of metres across they may grow with it. */
static const float cluster_metres = 6;
static const float clusters_across_scene = 64;

typedef struct chunk_job {
    sp_cluster_input input;
    uint32_t mesh;
    sp_cut_chunk cut;
} chunk_job;

typedef SP_LIST(chunk_job) chunk_jobs;

/* The sections being filled. An optional stream is NULL if no vertex needs it. */
typedef struct level {
    sp_disk_mesh *meshes;
    sp_disk_chunk *chunks;
    sp_disk_span *spans;
    sp_disk_cluster *clusters;
    sp_disk_triangle *triangles;
    sp_disk_corners *corners;
    sp_disk_position *positions;
    sp_disk_direction *normals;
    sp_disk_direction *tangents;
    sp_disk_uv *uvs[2];
    sp_disk_color *colors;
    sp_disk_light_vertex *light;
    uint32_t chunk_count, span_count, cluster_count, triangle_count, vertex_count; /* so far */
} level;

static chunk_jobs plan_chunks(sp_arena *scratch, const sp_welded *welded,
                              const sp_disk_light_vertex *light)
{
    float scene_side = sp_v3_largest(sp_box_extent(sp_box_load(&welded->instances[0].bounds)));
    float merged_side = sp_max(cluster_metres, scene_side / clusters_across_scene);
    chunk_jobs jobs = {0};
    for (uint32_t i = 0; i < welded->mesh_count; i++) {
        const sp_welded_mesh *mesh = &welded->meshes[i];
        sp_center_runs chunks = {0};
        sp_cut_chunks(scratch, mesh, &chunks);
        for (size_t k = 0; k < chunks.count; k++)
            *SP_PUSH(scratch, jobs) = (chunk_job){
                .input = {mesh, light, chunks.items[k], i == 0 ? merged_side : INFINITY},
                .mesh = i};
        if (light)
            light += 3 * (size_t)mesh->triangle_count;
    }
    return jobs;
}

static void cut_chunk(void *context, size_t index, sp_worker *worker)
{
    chunk_job *job = (chunk_job *)context + index;
    job->cut = sp_cut_clusters(&worker->scratch, &worker->results, &job->input);
}

static void allocate_optional_streams(sp_arena *arena, const sp_welded *welded, size_t vertex_count,
                                      level *out)
{
    static const sp_disk_color white = {{UINT16_MAX, UINT16_MAX, UINT16_MAX, UINT16_MAX}};
    for (uint32_t i = 0; i < welded->mesh_count; i++) {
        for (uint32_t k = 0; k < welded->meshes[i].vertex_count; k++) {
            const sp_welded_vertex *vertex = &welded->meshes[i].vertices[k];
            if (!out->tangents && vertex->tangent.xyzw[3] != 0)
                out->tangents = SP_NEW(arena, sp_disk_direction, vertex_count);
            if (!out->colors && memcmp(&vertex->color, &white, sizeof white) != 0)
                out->colors = SP_NEW(arena, sp_disk_color, vertex_count);
            for (int set = 0; set < 2; set++)
                if (!out->uvs[set] && (vertex->uvs[set].uv[0] != 0 || vertex->uvs[set].uv[1] != 0))
                    out->uvs[set] = SP_NEW(arena, sp_disk_uv, vertex_count);
        }
    }
}

static level allocate_level(sp_arena *arena, const sp_welded *welded, const chunk_jobs *jobs,
                            bool lit)
{
    size_t cluster_count = 0;
    size_t triangle_count = 0;
    size_t vertex_count = 0;
    for (size_t i = 0; i < jobs->count; i++) {
        cluster_count += jobs->items[i].cut.cluster_count;
        triangle_count += jobs->items[i].cut.triangle_count;
        vertex_count += jobs->items[i].cut.vertex_count;
    }
    level out = {
        .meshes = SP_NEW(arena, sp_disk_mesh, welded->mesh_count),
        .chunks = SP_NEW(arena, sp_disk_chunk, jobs->count),
        .spans = SP_NEW(arena, sp_disk_span, cluster_count),
        .clusters = SP_NEW(arena, sp_disk_cluster, cluster_count),
        .triangles = SP_NEW(arena, sp_disk_triangle, triangle_count),
        .corners = SP_NEW(arena, sp_disk_corners, triangle_count),
        .positions = SP_NEW(arena, sp_disk_position, vertex_count),
        .normals = SP_NEW(arena, sp_disk_direction, vertex_count),
        .light = lit ? SP_NEW(arena, sp_disk_light_vertex, vertex_count) : NULL,
    };
    allocate_optional_streams(arena, welded, vertex_count, &out);
    return out;
}

static void store_vertices(const chunk_job *job, level *out)
{
    const sp_welded_mesh *mesh = job->input.mesh;
    for (uint32_t i = 0; i < job->cut.vertex_count; i++) {
        uint32_t corner = job->cut.corners[i];
        const sp_welded_vertex *vertex = sp_welded_corner(mesh, corner);
        uint32_t at = out->vertex_count++;
        out->positions[at] = vertex->position;
        out->normals[at] = vertex->normal;
        if (out->tangents)
            out->tangents[at] = vertex->tangent;
        for (int set = 0; set < 2; set++)
            if (out->uvs[set])
                out->uvs[set][at] = vertex->uvs[set];
        if (out->colors)
            out->colors[at] = vertex->color;
        if (out->light)
            out->light[at] = job->input.light[corner];
    }
}

/* Nodes never share a vertex, so any corner tells a triangle's node. */
static void store_cluster(const chunk_job *job, const sp_disk_cluster *cut, uint32_t first_vertex,
                          level *out)
{
    sp_disk_cluster *cluster = &out->clusters[out->cluster_count];
    *cluster = *cut;
    cluster->first_triangle = out->triangle_count;
    cluster->chunk = out->chunk_count;
    for (uint32_t i = 0; i < cut->triangle_count; i++) {
        const uint32_t *indices = job->cut.indices + 3 * (size_t)(cut->first_triangle + i);
        uint32_t node = job->input.mesh->triangles[job->cut.corners[indices[0]] / 3].node;
        out->triangles[out->triangle_count] = (sp_disk_triangle){node, out->cluster_count};
        out->corners[out->triangle_count++] = (sp_disk_corners){
            {first_vertex + indices[0], first_vertex + indices[1], first_vertex + indices[2]}};
    }
    out->cluster_count++;
}

static void store_chunk(const sp_welded *welded, const chunk_job *job, level *out)
{
    sp_disk_mesh *mesh = &out->meshes[job->mesh];
    sp_disk_chunk chunk = {
        .first_span = out->span_count,
        .first_cluster = out->cluster_count,
        .cluster_count = job->cut.cluster_count,
        .first_triangle = out->triangle_count,
        .triangle_count = job->cut.triangle_count,
        .first_vertex = out->vertex_count,
        .vertex_count = job->cut.vertex_count,
        .mesh = job->mesh,
    };
    sp_box box = sp_box_empty();
    for (uint32_t i = 0; i < job->cut.cluster_count; i++) {
        const sp_disk_cluster *cluster = &job->cut.clusters[i];
        if (i == 0 || cluster->traits != cluster[-1].traits)
            out->spans[out->span_count++] = (sp_disk_span){.first_triangle = out->triangle_count,
                                                           .first_cluster = out->cluster_count,
                                                           .traits = cluster->traits};
        out->spans[out->span_count - 1].cluster_count++;
        out->spans[out->span_count - 1].triangle_count += cluster->triangle_count;
        store_cluster(job, cluster, chunk.first_vertex, out);
        box = sp_box_union(box, sp_box_load(&cluster->bounds));
        mesh->flags |= welded->traits[cluster->traits].flags;
    }
    store_vertices(job, out);
    chunk.span_count = out->span_count - chunk.first_span;
    chunk.bounds = sp_box_pack(box);
    out->chunks[out->chunk_count++] = chunk;

    mesh->bounds = sp_box_pack(sp_box_union(sp_box_load(&mesh->bounds), box));
    mesh->chunk_count++;
    mesh->cluster_count += chunk.cluster_count;
    mesh->triangle_count += chunk.triangle_count;
}

static void put_level(sp_build *build, const level *out, uint32_t mesh_count, sp_model *model)
{
    SP_PUT(build, model, MESHES, out->meshes, mesh_count);
    SP_PUT(build, model, CHUNKS, out->chunks, out->chunk_count);
    SP_PUT(build, model, SPANS, out->spans, out->span_count);
    SP_PUT(build, model, CLUSTERS, out->clusters, out->cluster_count);
    SP_PUT(build, model, TRIANGLES, out->triangles, out->triangle_count);
    SP_PUT(build, model, CORNERS, out->corners, out->triangle_count);
    SP_PUT(build, model, POSITIONS, out->positions, out->vertex_count);
    SP_PUT(build, model, NORMALS, out->normals, out->vertex_count);
    SP_PUT(build, model, TANGENTS, out->tangents, out->tangents ? out->vertex_count : 0);
    SP_PUT(build, model, UVS0, out->uvs[0], out->uvs[0] ? out->vertex_count : 0);
    SP_PUT(build, model, UVS1, out->uvs[1], out->uvs[1] ? out->vertex_count : 0);
    SP_PUT(build, model, COLORS, out->colors, out->colors ? out->vertex_count : 0);
    SP_PUT(build, model, LIGHT_VERTICES, out->light, out->light ? out->vertex_count : 0);
}

static sp_result put_instances(sp_build *build, const sp_welded *welded, const sp_disk_mesh *meshes,
                               sp_model *model)
{
    sp_disk_instance *instances =
        sp_arena_copy(&build->arena, welded->instances, welded->instance_count, sizeof *instances);
    uint32_t item_count = 0;
    for (uint32_t i = 0; i < welded->instance_count; i++) {
        instances[i].first_item = item_count;
        item_count += i == 0 ? meshes[0].cluster_count : meshes[instances[i].mesh].chunk_count;
        if (item_count > SP_DISK_MAX_ITEMS)
            return sp_fail(build, SP_BAD_INPUT, "too-large",
                           "the scene has more than %u clusters and instanced chunks; split it "
                           "into several packs",
                           SP_DISK_MAX_ITEMS);
    }
    SP_PUT(build, model, INSTANCES, instances, welded->instance_count);
    return SP_DONE;
}

sp_result sp_mesh_finish(sp_build *build, const sp_welded *welded, sp_model *model)
{
    const sp_model_section *light = sp_model_find(model, SP_SECTION_LIGHT_VERTICES);
    sp_arena_mark mark = sp_arena_save(&build->scratch);
    chunk_jobs jobs = plan_chunks(&build->scratch, welded, light ? light->data : NULL);
    sp_jobs_run(build, "clustering", jobs.count, cut_chunk, jobs.items, &build->scratch);

    level out = allocate_level(&build->arena, welded, &jobs, light != NULL);
    size_t next = 0;
    for (uint32_t i = 0; i < welded->mesh_count; i++) {
        out.meshes[i] = (sp_disk_mesh){
            .bounds = sp_box_pack(sp_box_empty()),
            .first_chunk = out.chunk_count,
            .first_cluster = out.cluster_count,
            .first_triangle = out.triangle_count,
        };
        for (; next < jobs.count && jobs.items[next].mesh == i; next++)
            store_chunk(welded, &jobs.items[next], &out);
    }
    sp_arena_rewind(&build->scratch, mark);
    put_level(build, &out, welded->mesh_count, model);
    return put_instances(build, welded, out.meshes, model);
}
