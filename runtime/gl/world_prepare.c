/* Culls a world once, and shares the draw list out among parts, each of which is then prepared as a
 * lone scene's list is. */
#include "runtime/gl/world.h"

#include "runtime/core/base/vec.h"

sp_status sp_gl_world_cull(sp_gl_world *world, const sp_view *view, const sp_cull_options *options,
                           sp_draw_list *list)
{
    sp_gl_renderer *renderer = world->renderer;
    size_t size = sp_world_cull_scratch_size(world->world);
    if (!SP_GL_RESERVE(renderer, world->scratch, world->scratch_capacity, size))
        return SP_ERR_GRAPHICS;
    sp_status status = sp_world_cull(world->world, view, options, world->scratch, size, list);
    if (status != SP_ERR_FULL)
        return status;
    if (!SP_GL_RESERVE(renderer, list->batches, list->batch_capacity, list->batch_count) ||
        !SP_GL_RESERVE(renderer, list->ranges, list->range_capacity, list->range_count) ||
        !SP_GL_RESERVE(renderer, list->instances, list->instance_capacity, list->instance_count))
        return SP_ERR_GRAPHICS;
    return sp_world_cull(world->world, view, options, world->scratch, size, list);
}

/* ---- Parts. These give SP_NONE if memory runs out ---- */

static uint32_t add_part(sp_gl_world *world, const sp_gl_placed *placed)
{
    const GladGLContext *gl = &world->renderer->gl;
    if (!SP_GL_RESERVE(world->renderer, world->parts, world->part_capacity, world->part_count + 1))
        return SP_NONE;
    sp_gl_part *part = &world->parts[world->part_count];
    if (world->part_count == world->made_part_count) {
        *part = (sp_gl_part){0};
        sp_gl_saved_state saved;
        sp_gl_save_state(gl, &saved);
        sp_gl_prepared_init(gl, &part->prepared);
        sp_gl_restore_state(gl, &saved);
        world->made_part_count++;
    }
    part->scene = placed->scene;
    part->host = placed->host;
    part->next = part->last_batch = SP_NONE;
    sp_gl_prepared *prepared = &part->prepared;
    prepared->host = world->placed[placed->host].scene;
    prepared->props_of = placed->is_level ? NULL : world;
    prepared->state = placed->is_level ? placed->state : NULL;
    prepared->patches.count = 0;
    sp_draw_list *list = &prepared->list;
    list->batch_count = list->range_count = list->instance_count = list->first_blended = 0;
    list->counts = (sp_cull_counts){0};
    return world->part_count++;
}

static uint32_t part_of_level(sp_gl_world *world, uint32_t index)
{
    sp_gl_placed *level = &world->placed[index];
    if (level->part == SP_NONE)
        level->part = add_part(world, level);
    return level->part;
}

static uint32_t part_of(sp_gl_world *world, const sp_gl_placed *placed)
{
    uint32_t first = part_of_level(world, placed->host);
    if (placed->is_level || first == SP_NONE)
        return first;
    uint32_t part = world->parts[first].next;
    while (part != SP_NONE && world->parts[part].scene != placed->scene)
        part = world->parts[part].next;
    if (part == SP_NONE && (part = add_part(world, placed)) != SP_NONE) {
        world->parts[part].next = world->parts[first].next;
        world->parts[first].next = part;
    }
    return part;
}

/* ---- Sharing the list out ---- */

/* A part's instances keep their order, so those of any one batch stay together. */
static sp_status share_instances(sp_gl_world *world)
{
    const sp_draw_list *all = &world->list;
    if (!SP_GL_RESERVE(world->renderer, world->shares, world->share_capacity, all->instance_count))
        return SP_ERR_GRAPHICS;
    for (uint32_t i = 0; i < all->instance_count; i++) {
        sp_draw_instance drawn = all->instances[i];
        const sp_gl_placed *placed = &world->placed[drawn.placement.index];
        if (!placed->id.generation)
            return SP_ERR_MISSING;
        uint32_t part = part_of(world, placed);
        sp_draw_list *list = part == SP_NONE ? NULL : &world->parts[part].prepared.list;
        if (!list || !SP_GL_RESERVE(world->renderer, list->instances, list->instance_capacity,
                                    list->instance_count + 1))
            return SP_ERR_GRAPHICS;
        drawn.transform =
            placed->is_level && drawn.instance == 0
                ? sp_transform_identity()
                : sp_transform_multiply(&world->placed[placed->host].to_pack, &drawn.transform);
        world->shares[i] = (sp_gl_share){part, list->instance_count};
        list->instances[list->instance_count++] = drawn;
    }
    return SP_OK;
}

/* Starts a part's copy of one of the world's batches, with no instance yet. */
static bool add_batch(sp_gl_world *world, uint32_t index, sp_gl_share share)
{
    sp_gl_part *part = &world->parts[share.part];
    sp_draw_list *list = &part->prepared.list;
    sp_batch batch = world->list.batches[index];
    if (!SP_GL_RESERVE(world->renderer, list->batches, list->batch_capacity,
                       list->batch_count + 1) ||
        !SP_GL_RESERVE(world->renderer, list->ranges, list->range_capacity,
                       (uint64_t)list->range_count + batch.range_count))
        return false;
    memcpy(&list->ranges[list->range_count], &world->list.ranges[batch.first_range],
           batch.range_count * sizeof *list->ranges);
    batch.first_range = list->range_count;
    batch.first_instance = share.index;
    batch.instance_count = 0;
    list->range_count += batch.range_count;
    list->batches[list->batch_count++] = batch;
    part->last_batch = index;
    if (index < world->list.first_blended) {
        list->first_blended = list->batch_count;
        return true;
    }
    if (world->run_count == 0 || world->runs[world->run_count - 1].part != share.part) {
        if (!SP_GL_RESERVE(world->renderer, world->runs, world->run_capacity, world->run_count + 1))
            return false;
        uint32_t first = list->batch_count - 1 - list->first_blended;
        world->runs[world->run_count++] = (sp_gl_run){share.part, first, first};
    }
    world->runs[world->run_count - 1].end++;
    return true;
}

static sp_status share_batches(sp_gl_world *world)
{
    const sp_draw_list *all = &world->list;
    for (uint32_t index = 0; index < all->batch_count; index++) {
        const sp_batch *batch = &all->batches[index];
        uint64_t triangle_count = 0;
        for (uint32_t i = 0; i < batch->range_count; i++)
            triangle_count += all->ranges[batch->first_range + i].triangle_count;
        for (uint32_t i = 0; i < batch->instance_count; i++) {
            sp_gl_share share = world->shares[batch->first_instance + i];
            sp_gl_part *part = &world->parts[share.part];
            bool goes_on =
                part->last_batch == index && (index < all->first_blended ||
                                              world->runs[world->run_count - 1].part == share.part);
            if (!goes_on && !add_batch(world, index, share))
                return SP_ERR_GRAPHICS;
            sp_draw_list *list = &part->prepared.list;
            list->batches[list->batch_count - 1].instance_count++;
            list->counts.drawn += triangle_count;
        }
    }
    return SP_OK;
}

/* ---- What the list leaves out ---- */

static sp_status select_patches(sp_gl_world *world, uint32_t index, const sp_cull_options *options)
{
    uint32_t part = part_of_level(world, index);
    if (part == SP_NONE)
        return SP_ERR_GRAPHICS;
    sp_gl_patches *patches = &world->parts[part].prepared.patches;
    sp_cull_options own = sp_gl_terrain_options(world->placed[index].scene, *options, patches);
    for (;;) {
        sp_status status =
            sp_world_terrain_select(world->world, world->placed[index].id, &world->view, &own,
                                    patches->items, patches->capacity, &patches->count);
        if (status != SP_ERR_FULL)
            return status;
        if (!SP_GL_RESERVE(world->renderer, patches->items, patches->capacity, patches->count))
            return SP_ERR_GRAPHICS;
    }
}

static bool has_patches(const sp_gl_world *world, const sp_gl_placed *placed)
{
    sp_cull_options coarsest = world->options;
    coarsest.terrain_triangles = 1;
    uint32_t count;
    return placed->scene->terrain.vertex_array &&
           sp_world_terrain_select(world->world, placed->id, &world->view, &coarsest, NULL, 0,
                                   &count) != SP_OK;
}

/* The sky and particles need their levels' parts, even if nothing else of those is seen. */
static sp_status add_terrain_and_effects(sp_gl_world *world)
{
    sp_lod_view lod;
    sp_cull_options options = sp_gl_world_share_budget(world, &lod);
    sp_status status = SP_OK;
    for (uint32_t i = 0; i < world->placed_count && status == SP_OK; i++) {
        const sp_gl_placed *placed = &world->placed[i];
        if (!placed->id.generation)
            continue;
        if (placed->is_level && has_patches(world, placed))
            status = select_patches(world, i, &options);
        else if ((i == world->sky || sp_emitter_count(placed->pack) > 0) &&
                 part_of_level(world, placed->host) == SP_NONE)
            status = SP_ERR_GRAPHICS;
    }
    return status;
}

/* ---- The call ---- */

static sp_status finish_level(sp_gl_world *world, uint32_t first)
{
    uint32_t host = world->parts[first].host;
    sp_vec3 eye = sp_transform_point(&world->placed[host].to_pack, world->view.eye);
    sp_status status = SP_OK;
    for (uint32_t i = first; i != SP_NONE && status == SP_OK; i = world->parts[i].next) {
        sp_gl_part *part = &world->parts[i];
        sp_gl_swap_part(part);
        status = i == first ? sp_gl_ready_host(world, host) : SP_OK;
        status = sp_gl_finish_preparing(part->scene, status, eye, &world->options,
                                        part->scene->progressive);
        sp_gl_swap_part(part);
    }
    return status;
}

static sp_status prepare_parts(sp_gl_world *world, const sp_view *view,
                               const sp_cull_options *options)
{
    sp_status status = sp_gl_world_take_stock(world);
    if (status == SP_OK)
        status = sp_gl_world_cull(world, view, options, &world->list);
    if (status != SP_OK)
        return status;
    world->view = *view;
    world->options = options ? *options : sp_cull_defaults();
    if (world->options.lod) {
        world->lod = *world->options.lod;
        world->options.lod = &world->lod;
    }
    status = share_instances(world);
    if (status == SP_OK)
        status = share_batches(world);
    if (status == SP_OK)
        status = add_terrain_and_effects(world);
    for (uint32_t i = 0; i < world->part_count && status == SP_OK; i++)
        if (!world->parts[i].prepared.props_of)
            status = finish_level(world, i);
    for (uint32_t i = 0; i < world->neighbour_count; i++)
        if (world->placed[world->neighbours[i]].part == SP_NONE)
            sp_gl_shadows_rest(world->placed[world->neighbours[i]].scene);
    return status;
}

sp_status sp_gl_world_prepare(sp_gl_world *world, const sp_view *view,
                              const sp_cull_options *options)
{
    if (!world)
        return SP_ERR_ARGUMENT;
    world->part_count = world->run_count = 0;
    sp_status status = prepare_parts(world, view, options);
    if (status != SP_OK)
        world->part_count = world->run_count = 0;
    return status;
}

sp_gl_stats sp_gl_world_stats(const sp_gl_world *world)
{
    sp_gl_stats total = {.culled = world->list.counts};
    for (uint32_t i = 0; i < world->part_count; i++) {
        const sp_gl_stats *more = &world->parts[i].prepared.stats;
        total.triangles += more->triangles;
        total.batches += more->batches;
        total.draws += more->draws;
        total.shadow_views += more->shadow_views;
        total.shadow_draws += more->shadow_draws;
    }
    return total;
}
