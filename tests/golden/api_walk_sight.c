/* What is seen, and in how much detail: culling, visibility, levels and progressive meshes. */
#include "tests/golden/api_walk.h"

#include <stdlib.h>

enum { CAPACITY = 96, FRAMES = 2 };

static void say_draw_list(api_walk *t, const sp_draw_list *list)
{
    EXACT(t, "cull", (double)list->counts.kept, (double)list->counts.drawn);
    uint32_t sum = 0;
    for (uint32_t i = 0; i < list->batch_count; i++) {
        const sp_batch *batch = &list->batches[i];
        for (uint32_t j = 0; j < batch->instance_count; j++)
            for (uint32_t k = 0; k < batch->range_count; k++)
                sum += list->ranges[batch->first_range + k].triangle_count *
                       (1 + batch->material + 7 * batch->geometry + 31 * batch->mirrored +
                        101 * list->instances[batch->first_instance + j].instance);
    }
    EXACT(t, "batches", sum, list->first_blended < list->batch_count);
}

static void cull(api_walk *t, const sp_view *view)
{
    size_t history_size = sp_lod_history_size(t->pack), size = sp_cull_scratch_size(t->pack);
    void *history = api_walk_memory(history_size), *scratch = api_walk_memory(size);
    sp_lod_view lod = sp_view_lod(view);
    DID(t, sp_lod_history_init, t->pack, history, history_size, &lod.history);
    lod.hide_pixels = 2;
    lod.show_pixels = 8;
    sp_cull_options options = sp_cull_defaults();
    options.lod = api_walk_below(t, 4) ? &lod : NULL;
    options.methods = api_walk_below(t, 2) ? SP_CULL_ALL : api_walk_below(t, SP_CULL_ALL);
    options.clip_plane_count = api_walk_below(t, 8) == 0;
    options.clip_planes[0].normal = api_walk_offset(t, 1);

    sp_batch batches[CAPACITY];
    sp_draw_range ranges[CAPACITY];
    sp_draw_instance instances[CAPACITY];
    for (int frame = 0; scratch && frame < FRAMES; frame++) {
        uint32_t capacity = api_walk_below(t, 8) ? (uint32_t)CAPACITY : 1;
        sp_draw_list list = {0};
        list.batches = batches + CAPACITY - capacity;
        list.ranges = ranges + CAPACITY - capacity;
        list.instances = instances + CAPACITY - capacity;
        list.batch_capacity = list.range_capacity = list.instance_capacity = capacity;
        lod.pixel_error = api_walk_between(t, 0, 16);
        if (lod.history)
            sp_lod_history_advance(lod.history, api_walk_between(t, 0, 0.25f));
        sp_status status = sp_cull(t->pack, t->state, view, &options, scratch, size, &list);
        if (api_walk_did(t, "sp_cull", status) && status == SP_OK)
            say_draw_list(t, &list);
    }
    free(scratch);
    free(history);
}

static void question_sight(api_walk *t, const sp_sight *sight, uint32_t cell_count)
{
    sp_box box = api_walk_box(t);
    uint32_t instance = api_walk_below(t, 2) ? 0 : api_walk_index(t, t->info.instance_count);
    uint32_t cluster = api_walk_index(t, t->info.cluster_count),
             cell = api_walk_index(t, cell_count);
    EXACT(t, "sight", sp_sight_sees_box(sight, box),
          sp_sight_sees_cluster(sight, instance, cluster), sp_sight_reached_cell(sight, cell));
}

static void look(api_walk *t, const sp_view *view)
{
    sp_vis_info info;
    if (!DID(t, sp_vis_get_info, t->pack, &info))
        return;
    sp_cell cell;
    sp_portal portal;
    if (DID(t, sp_cell_get, t->pack, api_walk_index(t, info.cell_count), &cell))
        CLOSE(t, "cell", cell.first_portal, cell.portal_count, cell.zone, cell.has_pvs,
              BOX(cell.bounds), info.smallest_hole, info.zone_count, info.occluder_count);
    if (DID(t, sp_portal_get, t->pack, api_walk_index(t, info.portal_count), &portal))
        CLOSE(t, "portal", portal.cell, portal.door == SP_NONE, BOX(portal.bounds));

    size_t size = sp_sight_size(t->pack);
    void *memory = api_walk_memory(size);
    if (!memory)
        return;
    sp_sight *sight;
    bool seen;
    uint32_t methods = api_walk_below(t, SP_CULL_ALL + 1);
    if (DID(t, sp_sight_from_view, t->pack, t->state, view, methods, memory, size, &sight))
        question_sight(t, sight, info.cell_count);
    if (DID(t, sp_sight_from_point, t->pack, t->state, view->eye, methods, memory, size, &sight))
        question_sight(t, sight, info.cell_count);
    if (DID(t, sp_can_see, t->pack, t->state, view->eye, api_walk_box(t), memory, size, &seen))
        EXACT(t, "can see", seen);
    free(memory);
}

void api_walk_sight(api_walk *t)
{
    sp_view view = api_walk_view(t);
    cull(t, &view);
    look(t, &view);
}

static void pick_level(api_walk *t, uint32_t instance, uint32_t chunk)
{
    uint32_t count = sp_lod_level_count(t->pack, instance, chunk),
             number = api_walk_index(t, count);
    sp_lod_level level;
    sp_lod_span span;
    if (DID(t, sp_lod_level_get, t->pack, instance, chunk, number, &level)) {
        EXACT(t, "level", count, level.surface_error, level.visible_error, level.triangle_count);
        if (DID(t, sp_lod_span_get, t->pack, instance, chunk, number,
                api_walk_index(t, level.span_count), &span))
            EXACT(t, "level span", span.geometry, span.first_triangle, span.triangle_count,
                  span.traits.material, api_walk_text(span.traits.surface));
    }

    sp_lod_budget budget = sp_lod_budget_defaults();
    budget.target = 100;
    sp_lod_view view = sp_lod_view_defaults();
    view.eye = api_walk_offset(t, 50);
    view.pixel_scale = 200;
    view.pixel_error = sp_lod_budget_update(&budget, api_walk_between(t, 0, 400));
    sp_transform place = api_walk_transform(t);
    sp_lod_choice choice;
    if (DID(t, sp_lod_select, t->pack, &view, instance, chunk, t->state ? &place : NULL, &choice))
        CLOSE(t, "choice", choice.draw_count, choice.draws[0].level, choice.allowed_error);
}

static void say_progressive(api_walk *t, const sp_progressive *mesh)
{
    sp_progressive_info info;
    if (!DID(t, sp_progressive_get_info, mesh, &info))
        return;
    uint32_t sum = 0;
    sp_lod_span span;
    for (uint32_t i = 0; i < api_walk_min(info.span_count, API_WALK_MAX_RECORDS); i++)
        if (DID(t, sp_progressive_span_get, mesh, i, &span))
            sum += api_walk_bytes(t, info.indices + (size_t)3 * span.first_triangle,
                                  (size_t)span.triangle_count * 3 * sizeof *info.indices);
    EXACT(t, "progressive", info.triangle_count, info.min_triangles, info.max_triangles,
          info.split_count, info.error, sum);

    size_t size = (size_t)info.vertex_count * sizeof(uint32_t);
    uint32_t *targets = (uint32_t *)api_walk_memory(size), count;
    if (targets && DID(t, sp_progressive_morph_targets, mesh, info.triangle_count / 2, targets,
                       info.vertex_count, &count))
        EXACT(t, "morph", count, api_walk_bytes(t, targets, size));
    free(targets);
}

static void refine(api_walk *t, uint32_t chunk)
{
    size_t size = sp_progressive_size(t->pack, chunk);
    void *memory = api_walk_memory(size);
    sp_progressive *mesh;
    if (DID(t, sp_progressive_init, t->pack, chunk, memory, size, &mesh)) {
        if (DID(t, sp_progressive_set_triangles, mesh, api_walk_index(t, t->info.triangle_count)))
            say_progressive(t, mesh);
        if (DID(t, sp_progressive_set_error, mesh, api_walk_between(t, 0, 0.25f)))
            say_progressive(t, mesh);
    }
    free(memory);
}

void api_walk_detail(api_walk *t)
{
    uint32_t index = api_walk_below(t, 2) ? 0 : api_walk_index(t, t->info.instance_count);
    uint32_t chunk = api_walk_index(t, t->info.chunk_count);
    sp_instance instance;
    sp_mesh mesh;
    if (sp_instance_get(t->pack, index, &instance) == SP_OK &&
        sp_mesh_get(t->pack, instance.mesh, &mesh) == SP_OK)
        chunk = mesh.first_chunk + api_walk_index(t, mesh.chunk_count);
    pick_level(t, index, chunk);
    refine(t, chunk);
}
