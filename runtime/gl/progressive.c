/* Draws progressive meshes in place of the chunks that they stand for.
 *
 * The list is culled at level 0. Each solid batch then loses the triangles of those chunks, and a
 * twin batch, with the same instances, gains their progressive spans of the same material. */
#include "runtime/gl/scene.h"

#include "runtime/core/base/vec.h"

typedef struct rewrite {
    sp_gl_scene *scene;
    sp_progressive *const *meshes;
    sp_draw_list *list; /* the one being made */
    uint32_t triangle_count;
} rewrite;

/* Chunks are in the order of their triangles. SP_NONE if no chunk holds that one. */
static uint32_t find_chunk(const sp_gl_scene *scene, uint32_t triangle, sp_chunk *chunk)
{
    uint32_t low = 0;
    uint32_t high = scene->info.chunk_count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (sp_chunk_get(scene->pack, middle, chunk) != SP_OK)
            return SP_NONE;
        if (triangle < chunk->first_triangle)
            high = middle;
        else if (triangle - chunk->first_triangle >= chunk->triangle_count)
            low = middle + 1;
        else
            return middle;
    }
    return SP_NONE;
}

static sp_status add_range(rewrite *job, uint32_t first, uint32_t count)
{
    sp_draw_list *list = job->list;
    if (!SP_GL_RESERVE(job->scene->renderer, list->ranges, list->range_capacity,
                       list->range_count + 1))
        return SP_ERR_GRAPHICS;
    list->ranges[list->range_count++] = (sp_draw_range){first, count};
    return SP_OK;
}

static sp_status add_indices(rewrite *job, const uint32_t *indices, uint32_t triangle_count)
{
    sp_gl_prepared *prepared = &job->scene->prepared;
    uint64_t first = 3 * (uint64_t)job->triangle_count;
    uint64_t count = 3 * (uint64_t)triangle_count;
    if (!SP_GL_RESERVE(job->scene->renderer, prepared->indices, prepared->index_capacity,
                       first + count))
        return SP_ERR_GRAPHICS;
    for (uint64_t i = 0; i < count; i++) {
        if (indices[i] >= job->scene->sets[SP_GEOMETRY_LOD].vertex_count)
            return SP_ERR_CORRUPT;
        prepared->indices[first + i] = indices[i];
    }
    job->triangle_count += triangle_count;
    return SP_OK;
}

static sp_status add_spans(rewrite *job, const sp_batch *batch, const sp_progressive *mesh)
{
    sp_progressive_info info;
    sp_status status = sp_progressive_get_info(mesh, &info);
    for (uint32_t i = 0; status == SP_OK && i < info.span_count; i++) {
        sp_lod_span span;
        status = sp_progressive_span_get(mesh, i, &span);
        if (status == SP_OK && span.traits.material == batch->material &&
            span.traits.flags == batch->traits)
            status = add_indices(job, info.indices + 3 * (size_t)span.first_triangle,
                                 span.triangle_count);
    }
    return status;
}

/* `last_chunk` is the one whose spans were added last; a batch meets each chunk in one run. */
static sp_status divide_range(rewrite *job, const sp_batch *batch, sp_draw_range range,
                              uint32_t *last_chunk)
{
    sp_status status = SP_OK;
    while (range.triangle_count > 0 && status == SP_OK) {
        sp_chunk chunk;
        uint32_t index = find_chunk(job->scene, range.first_triangle, &chunk);
        if (index == SP_NONE)
            return SP_ERR_CORRUPT;
        uint32_t count =
            sp_min_u32(range.triangle_count,
                       chunk.triangle_count - (range.first_triangle - chunk.first_triangle));
        if (!job->meshes[index])
            status = add_range(job, range.first_triangle, count);
        else if (index != *last_chunk)
            status = add_spans(job, batch, job->meshes[index]);
        *last_chunk = index;
        range = (sp_draw_range){range.first_triangle + count, range.triangle_count - count};
    }
    return status;
}

/* Ends a batch whose ranges are those added since `first_range`. There is room for it. */
static void end_batch(sp_draw_list *list, sp_batch batch, uint32_t first_range)
{
    batch.first_range = first_range;
    batch.range_count = list->range_count - first_range;
    for (uint32_t i = first_range; i < list->range_count; i++)
        list->counts.drawn += (uint64_t)list->ranges[i].triangle_count * batch.instance_count;
    if (batch.range_count > 0)
        list->batches[list->batch_count++] = batch;
}

static sp_status rewrite_batch(rewrite *job, sp_batch batch, const sp_draw_range *ranges,
                               bool solid)
{
    uint32_t first_range = job->list->range_count;
    uint32_t first_triangle = job->triangle_count;
    uint32_t last_chunk = SP_NONE;
    sp_status status = SP_OK;
    for (uint32_t i = 0; i < batch.range_count && status == SP_OK; i++)
        status = solid && batch.geometry == SP_GEOMETRY_BASE
                     ? divide_range(job, &batch, ranges[i], &last_chunk)
                     : add_range(job, ranges[i].first_triangle, ranges[i].triangle_count);
    end_batch(job->list, batch, first_range);
    if (status != SP_OK || job->triangle_count == first_triangle)
        return status;

    first_range = job->list->range_count;
    status = add_range(job, first_triangle, job->triangle_count - first_triangle);
    batch.geometry = SP_GL_PROGRESSIVE_SET;
    batch.level = 1;
    end_batch(job->list, batch, first_range);
    return status;
}

sp_status sp_gl_swap_in_progressive(sp_gl_scene *scene, sp_progressive *const *meshes)
{
    sp_gl_prepared *prepared = &scene->prepared;
    sp_draw_list *old = &prepared->list;
    sp_draw_list made = *old;
    made.batches = prepared->spare.batches;
    made.batch_capacity = prepared->spare.batch_capacity;
    made.ranges = prepared->spare.ranges;
    made.range_capacity = prepared->spare.range_capacity;
    made.batch_count = made.range_count = made.first_blended = 0;
    made.counts.drawn = 0;

    rewrite job = {.scene = scene, .meshes = meshes, .list = &made};
    sp_status status = SP_GL_RESERVE(scene->renderer, made.batches, made.batch_capacity,
                                     2 * (uint64_t)old->batch_count)
                           ? SP_OK
                           : SP_ERR_GRAPHICS;
    for (uint32_t i = 0; i < old->batch_count && status == SP_OK; i++) {
        bool solid = i < old->first_blended;
        status =
            rewrite_batch(&job, old->batches[i], &old->ranges[old->batches[i].first_range], solid);
        if (solid)
            made.first_blended = made.batch_count;
    }
    prepared->spare = *old;
    prepared->list = made;
    if (status == SP_OK)
        sp_gl_stream(&scene->renderer->gl, prepared->index_buffer, prepared->indices,
                     3 * (size_t)job.triangle_count * sizeof *prepared->indices);
    return status;
}
