/* Small services for the steps of a tiled build. */
#include "tools/scenec/pipeline/tiles/tiling.h"
#include "tools/common/base/sort.h"

#include <stdlib.h>

static int compare_indices(const void *left, const void *right)
{
    return SP_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

void sp_indices_sort(sp_indices *indices)
{
    if (indices->count == 0)
        return;
    sp_sort(indices->items, indices->count, sizeof *indices->items, compare_indices);
    size_t count = 1;
    for (size_t i = 1; i < indices->count; i++)
        if (indices->items[i] != indices->items[count - 1])
            indices->items[count++] = indices->items[i];
    indices->count = count;
}

uint32_t sp_indices_find(const sp_indices *indices, uint32_t value)
{
    const uint32_t *found = indices->count == 0 ? NULL
                                                : bsearch(&value, indices->items, indices->count,
                                                          sizeof value, compare_indices);
    return found ? (uint32_t)(found - indices->items) : SP_NONE;
}

sp_indices sp_tiling_find(sp_arena *arena, const sp_box_tree *tree, const sp_dbox *box,
                          double margin)
{
    sp_indices found = {0};
    if (sp_dbox_is_empty(box))
        return found;
    sp_box_query query = sp_box_overlap(tree, sp_dbox_about(box, (const double[3]){0}, margin));
    for (uint32_t id; sp_box_query_next(&query, &id);)
        *SP_PUSH(arena, found) = id;
    sp_indices_sort(&found);
    return found;
}

sp_build sp_tiling_job_build(const sp_tiling *world, uint32_t thread_count)
{
    sp_memory_policy *policy = world->build->arena.policy;
    return (sp_build){.arena.policy = policy,
                      .scratch.policy = policy,
                      .thread_count = thread_count,
                      .file = world->build->file};
}

void sp_tiling_adopt(const sp_tiling *world, const sp_build *job)
{
    for (size_t i = 0; i < job->messages.count; i++)
        sp_say(world->build, &job->messages.items[i]);
    for (size_t i = 0; i < job->inputs.count; i++)
        sp_add_input(world->build, &job->inputs.items[i]);
}

sp_pack sp_tile_file_open(const sp_tile_file *file)
{
    sp_pack pack;
    (void)sp_pack_open(&pack, file->bytes.data, file->bytes.size); /* no file is an empty pack */
    return pack;
}

sp_model sp_tile_file_model(sp_build *build, const sp_tile_file *file)
{
    sp_pack pack = sp_tile_file_open(file);
    sp_model model;
    sp_model_of_pack(build, &pack, &model);
    return model;
}

sp_result sp_tile_file_keep(const sp_tiling *world, sp_build *build, sp_bytes bytes,
                            sp_tile_file *file)
{
    sp_bytes old = file->bytes;
    *file = (sp_tile_file){.bytes = bytes};
    sp_key_add(&file->hash, bytes.data, bytes.size);
    if (bytes.size > 0 && bytes.size <= old.size) {
        file->bytes.data = memcpy(old.data, bytes.data, bytes.size);
        return SP_DONE;
    }
    return sp_spill_move(build, world->spill, &file->bytes);
}
