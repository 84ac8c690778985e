/* Quadric simplification (Garland and Heckbert 1997), by meshoptimizer, once for the whole world.
 *
 * A tile's surroundings cover many times its own area, so in full they would take most of its time
 * and memory. A proxy keeps its mesh's open borders, so no light gets in where two meshes meet. */
#include "tools/scenec/pipeline/tiles/proxies.h"

#include "tools/common/base/jobs.h"

#include <meshoptimizer.h>

/* Simplifying a smaller mesh would save next to nothing. */
#define MIN_TRIANGLES 64u

/* Of a mesh's extent: what the first proxy may be off by. Each further one has four times that. */
#define FIRST_ERROR (1.0f / 512)

/* Meshes are simplified side by side, about this many triangles at a time. */
#define BATCH_TRIANGLES 500000u

typedef struct mesh_proxies {
    sp_source_mesh meshes[SP_PROXY_COUNT]; /* without triangles where too little was saved */
    float errors[SP_PROXY_COUNT];
} mesh_proxies;

typedef struct batch {
    const sp_source *source;
    const bool *is_used; /* for each mesh */
    size_t first, count;
    mesh_proxies *results;
} batch;

static float *remap_stream(sp_arena *arena, const float *stream, size_t width, size_t old_count,
                           size_t new_count, const uint32_t *remap)
{
    float *remapped = stream ? SP_NEW(arena, float, width *new_count) : NULL;
    if (stream)
        meshopt_remapVertexBuffer(remapped, stream, old_count, width * sizeof(float), remap);
    return remapped;
}

/* Those triangles of the mesh, with only their own vertices, and no normals or tangents. */
static sp_source_mesh compact(const sp_source_mesh *mesh, const uint32_t *indices, size_t count,
                              sp_worker *worker)
{
    sp_arena *arena = &worker->results;
    size_t all = mesh->vertex_count;
    uint32_t *remap = SP_NEW(&worker->scratch, uint32_t, all);
    size_t used = meshopt_optimizeVertexFetchRemap(remap, indices, count, all);
    sp_source_mesh kept = {.material = mesh->material,
                           .vertex_count = (uint32_t)used,
                           .triangle_count = (uint32_t)(count / 3),
                           .indices = SP_NEW(arena, uint32_t, count),
                           .positions = remap_stream(arena, mesh->positions, 3, all, used, remap),
                           .uvs = {remap_stream(arena, mesh->uvs[0], 2, all, used, remap),
                                   remap_stream(arena, mesh->uvs[1], 2, all, used, remap)},
                           .colors = remap_stream(arena, mesh->colors, 4, all, used, remap)};
    meshopt_remapIndexBuffer(kept.indices, indices, count, remap);
    return kept;
}

/* A proxy has no seams in its texture coordinates, which would move a cut-out's holes and the
 * bright parts of an emission map. */
static bool may_simplify(const sp_source *source, const sp_source_mesh *mesh)
{
    const sp_disk_material *material = &source->materials.items[mesh->material].record;
    return mesh->triangle_count >= MIN_TRIANGLES && material->alpha == SP_DISK_ALPHA_OPAQUE &&
           material->maps[SP_DISK_MAP_EMISSION].texture == SP_NONE;
}

static void simplify(void *context, size_t index, sp_worker *worker)
{
    const batch *self = context;
    const sp_source_mesh *mesh = &self->source->meshes.items[self->first + index];
    if (!self->is_used[self->first + index] || !may_simplify(self->source, mesh))
        return;
    const size_t stride = sizeof(sp_vec3);
    size_t count = 3 * (size_t)mesh->triangle_count;
    uint32_t *indices = SP_NEW(&worker->scratch, uint32_t, count);
    meshopt_generateShadowIndexBuffer(indices, mesh->indices, count, mesh->positions,
                                      mesh->vertex_count, stride, stride);
    float extent = meshopt_simplifyScale(mesh->positions, mesh->vertex_count, stride);
    float total_error = 0;
    size_t last_kept = count;
    for (uint32_t level = 0; level < SP_PROXY_COUNT; level++) {
        uint32_t *fewer = SP_NEW(&worker->scratch, uint32_t, count);
        float error = 0;
        count = meshopt_simplify(fewer, indices, count, mesh->positions, mesh->vertex_count, stride,
                                 0, FIRST_ERROR * (float)(1u << 2 * level),
                                 meshopt_SimplifyLockBorder, &error);
        if (count == 0)
            return;
        indices = fewer;
        total_error += error * extent;
        if (2 * count > last_kept)
            continue;
        last_kept = count;
        self->results[index].meshes[level] = compact(mesh, indices, count, worker);
        self->results[index].errors[level] = total_error;
    }
}

static sp_result spill_mesh(sp_tiling *world, sp_source_mesh *mesh)
{
    sp_bytes bytes = {(uint8_t *)mesh->indices, mesh->triangle_count * sizeof(sp_disk_corners)};
    SP_TRY(sp_spill_move(world->build, world->spill, &bytes));
    mesh->indices = (void *)bytes.data;
    float **streams[] = {&mesh->positions, &mesh->uvs[0], &mesh->uvs[1], &mesh->colors};
    const size_t widths[] = {3, 2, 2, 4};
    for (size_t i = 0; i < SP_LENGTH(streams); i++) {
        bytes = (sp_bytes){(uint8_t *)*streams[i],
                           *streams[i] ? widths[i] * sizeof(float) * mesh->vertex_count : 0};
        SP_TRY(sp_spill_move(world->build, world->spill, &bytes));
        *streams[i] = (void *)bytes.data;
    }
    return SP_DONE;
}

static sp_result keep_results(sp_tiling *world, const batch *done)
{
    for (size_t i = 0; i < done->count; i++) {
        for (uint32_t level = 0; level < SP_PROXY_COUNT; level++) {
            sp_source_mesh *mesh = &done->results[i].meshes[level];
            if (mesh->triangle_count == 0)
                continue;
            SP_TRY(spill_mesh(world, mesh));
            world->proxies[done->first + i][level] =
                (sp_proxy){(uint32_t)world->source->meshes.count, done->results[i].errors[level]};
            *SP_PUSH(&world->build->arena, world->source->meshes) = *mesh;
        }
    }
    return SP_DONE;
}

/* By what stands still in a tile. That leaves out a mesh that was cut, which may be vast. */
static const bool *find_used_meshes(const sp_tiling *world)
{
    bool *is_used = SP_NEW(&world->build->arena, bool, world->source->meshes.count);
    for (size_t i = 0; i < world->nodes.count; i++) {
        const sp_placed_node *node = &world->nodes.items[i];
        if (node->is_static && node->tile != SP_NONE)
            for (uint32_t k = 0; k < node->source->part_count; k++)
                is_used[node->source->parts[k].mesh] = true;
    }
    return is_used;
}

sp_result sp_proxies_make(sp_tiling *world)
{
    size_t mesh_count = world->source->meshes.count;
    world->proxies = sp_arena_alloc(&world->build->arena, mesh_count, sizeof *world->proxies);
    if (!world->settings->light.enabled || world->tiles.count == 1)
        return SP_DONE;
    batch next = {.source = world->source, .is_used = find_used_meshes(world)};
    for (; next.first < mesh_count; next.first += next.count, next.count = 0) {
        for (size_t size = 0; size < BATCH_TRIANGLES && next.first + next.count < mesh_count;)
            size += world->source->meshes.items[next.first + next.count++].triangle_count + 1;
        sp_arena arena = {.policy = world->build->arena.policy};
        next.results = SP_NEW(&arena, mesh_proxies, next.count);
        sp_jobs_run(world->build, NULL, next.count, simplify, &next, &arena);
        sp_result result = keep_results(world, &next);
        sp_arena_free(&arena);
        sp_spill_page_out(world->spill);
        SP_TRY(result);
    }
    return SP_DONE;
}

uint32_t sp_proxy_within(const sp_tiling *world, uint32_t mesh, double tolerance)
{
    for (uint32_t level = SP_PROXY_COUNT; level-- > 0 && tolerance > 0;) {
        const sp_proxy *proxy = &world->proxies[mesh][level];
        if (proxy->mesh != 0 && proxy->error <= tolerance)
            return proxy->mesh;
    }
    return mesh;
}
