/* The surroundings are more instances after the tile's own, in a second model. The tile's meshes
 * and lightmap are numbered alike in both, so what a stage writes there holds for the tile alone.
 */
#include "tools/scenec/pipeline/tiles/among.h"

#include "tools/common/stage/stage_cache.h"

/* Marks the surroundings' triangles, for queries that want only those. It is never stored. */
#define TRAIT_FOREIGN (1u << 30)

#define KEPT_FOREIGN_TRAITS                                                                        \
    (SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_SHADOW | SP_DISK_TRAIT_SKY | SP_DISK_TRAIT_TWO_SIDED |     \
     SP_DISK_TRAIT_CUT_OUT | SP_DISK_TRAIT_BLENDED)

sp_result sp_among_weld(sp_tile_baker *self, sp_excerpt *around)
{
    if (around->source.nodes.count == 0)
        return SP_DONE;
    sp_model model;
    SP_TRY(sp_excerpt_weld(around, self->build, &self->around, &model));
    sp_vec3 shift = sp_origin_shift(model.origin, self->model.origin);
    for (uint32_t i = 0; i < self->around.instance_count; i++) {
        sp_disk_instance *instance = &self->around.instances[i];
        sp_transform transform = sp_transform_load(instance->transform);
        sp_transform inverse;
        for (int axis = 0; axis < 3; axis++)
            transform.m[axis][3] += sp_v3_axis(shift, axis);
        (void)sp_transform_invert(&transform, &inverse);
        memcpy(instance->transform, transform.m, sizeof instance->transform);
        memcpy(instance->inverse, inverse.m, sizeof instance->inverse);
        sp_box bounds = sp_box_load(&instance->bounds);
        instance->bounds =
            sp_box_pack((sp_box){sp_v3_add(bounds.low, shift), sp_v3_add(bounds.high, shift)});
        instance->node = SP_NONE;
    }
    sp_disk_traits *traits = sp_arena_copy(&self->build->arena, self->around.traits,
                                           self->around.traits_count, sizeof *traits);
    for (uint32_t i = 0; i < self->around.traits_count; i++)
        traits[i] =
            (sp_disk_traits){.material = traits[i].material,
                             .flags = (traits[i].flags & KEPT_FOREIGN_TRAITS) | TRAIT_FOREIGN,
                             .layers = 1,
                             .lightmap_scale = 1};
    self->around.traits = traits;
    return SP_DONE;
}

static void *join_arrays(sp_arena *arena, const void *first, size_t first_count, const void *second,
                         size_t second_count, size_t size)
{
    uint8_t *joined = sp_arena_alloc(arena, first_count + second_count, size);
    if (first_count > 0)
        memcpy(joined, first, first_count * size);
    if (second)
        memcpy(joined + first_count * size, second, second_count * size);
    return joined;
}

#define JOIN(arena, a, b, field, count)                                                            \
    join_arrays(arena, (a)->field, (a)->count, (b)->field, (b)->count, sizeof *(a)->field)

/* Renumbers the surroundings' triangles in place. */
static sp_welded join_welded(sp_arena *arena, const sp_welded *own, const sp_welded *around)
{
    sp_welded all = *own;
    all.meshes = JOIN(arena, own, around, meshes, mesh_count);
    all.traits = JOIN(arena, own, around, traits, traits_count);
    all.instances = JOIN(arena, own, around, instances, instance_count);
    all.mesh_count += around->mesh_count;
    all.traits_count += around->traits_count;
    for (uint32_t i = 0; i < around->instance_count; i++) {
        sp_disk_instance *instance = &all.instances[all.instance_count];
        *instance = around->instances[i];
        all.instance_count += around->meshes[instance->mesh].triangle_count > 0;
        instance->mesh += own->mesh_count;
    }
    for (uint32_t m = 0; m < around->mesh_count; m++) {
        for (uint32_t t = 0; t < around->meshes[m].triangle_count; t++) {
            around->meshes[m].triangles[t].traits += own->traits_count;
            around->meshes[m].triangles[t].node = SP_NONE;
        }
    }
    return all;
}

/* The surroundings have no place in the lightmap. */
static void extend_lightmap(sp_tile_baker *self, const sp_welded *all)
{
    sp_build *build = self->build;
    const sp_model_section *own = sp_model_find(&self->model, SP_SECTION_LIGHT_REGIONS);
    if (!own)
        return;
    size_t own_count = self->welded.instance_count;
    size_t count = own->entry.count + all->instance_count - own_count;
    sp_disk_light_region *regions =
        join_arrays(&build->arena, own->data, own_count, NULL, count - own_count, sizeof *regions);
    for (size_t i = own_count; i < count; i++)
        regions[i] = i < all->instance_count ? (sp_disk_light_region){.page = SP_NONE}
                                             : ((const sp_disk_light_region *)own->data)[own_count];
    SP_PUT(build, &self->overlay, LIGHT_REGIONS, regions, count);

    size_t added = 0;
    for (uint32_t i = 0; i < self->around.mesh_count; i++)
        added += 3 * (size_t)self->around.meshes[i].triangle_count;
    size_t corner_count = self->light_corners.entry.count;
    SP_PUT(build, &self->overlay, LIGHT_VERTICES,
           join_arrays(&build->arena, self->light_corners.data, corner_count, NULL, added,
                       sizeof(sp_disk_light_vertex)),
           corner_count + added);
}

static sp_result make_overlay(sp_tile_baker *self)
{
    sp_build *build = self->build;
    sp_welded all = join_welded(&build->arena, &self->welded, &self->around);
    SP_PUT(build, &self->overlay, TRAITS, all.traits, all.traits_count);
    extend_lightmap(self, &all);

    sp_settings quick = self->settings;
    quick.trees.spatial_splits = false;
    sp_stage_call call = sp_tile_baker_call(self, &all, &self->overlay);
    call.settings = &quick;
    SP_TRY(sp_stage_run_plainly(&sp_stage_cluster, call));
    SP_TRY(sp_stage_run_plainly(&sp_stage_bvh, call));

    /* The bakers take the scene's extent from these, and must place nothing beyond the tile. */
    const sp_model_section *section = sp_model_find(&self->overlay, SP_SECTION_INSTANCES);
    sp_disk_instance *instances =
        sp_arena_copy(&build->arena, section->data, all.instance_count, sizeof *instances);
    for (uint32_t i = self->welded.instance_count; i < all.instance_count; i++)
        instances[i].bounds = sp_box_pack(sp_box_empty());
    SP_PUT(build, &self->overlay, INSTANCES, instances, all.instance_count);
    return SP_DONE;
}

static bool is_of_bvh(uint32_t kind)
{
    return kind >= SP_SECTION_SBVH_PIECES && kind <= SP_SECTION_SBVH_PARTS;
}

/* The tile's model as it is now, with the overlay in place of its geometry. */
static sp_result model_among(sp_tile_baker *self, sp_model *among)
{
    if (self->overlay.sections.count == 0)
        SP_TRY(make_overlay(self));
    *among = (sp_model){0};
    memcpy(among->origin, self->model.origin, sizeof among->origin);
    for (size_t i = 0; i < self->model.sections.count; i++)
        if (!is_of_bvh(self->model.sections.items[i].entry.kind))
            sp_model_put_section(self->build, among, &self->model.sections.items[i]);
    for (size_t i = 0; i < self->overlay.sections.count; i++)
        sp_model_put_section(self->build, among, &self->overlay.sections.items[i]);
    return SP_DONE;
}

sp_result sp_among_run(sp_tile_baker *self, const sp_stage *stage)
{
    sp_model among;
    SP_TRY(model_among(self, &among));
    sp_snapshot before = sp_snapshot_take(self->build, &among);
    SP_TRY(sp_stage_run_plainly(stage, sp_tile_baker_call(self, &self->welded, &among)));
    for (size_t i = 0; i < before.model.sections.count; i++) {
        uint32_t kind = before.model.sections.items[i].entry.kind;
        if (!sp_model_find(&among, kind))
            sp_model_put(self->build, &self->model, kind, NULL, 0);
    }
    for (size_t i = 0; i < among.sections.count; i++)
        if (!sp_snapshot_has(&before, &among.sections.items[i]))
            sp_model_put_section(self->build, &self->model, &among.sections.items[i]);
    return SP_DONE;
}

static void pin_instance(const sp_pack *pack, const sp_disk_instance *instance, sp_arena *arena,
                         sp_indices *pinned)
{
    sp_query_options foreign = sp_query_defaults();
    foreign.flags = SP_QUERY_BRIEF;
    foreign.traits = TRAIT_FOREIGN | SP_TRAIT_DRAW;
    sp_transform transform = sp_transform_load(instance->transform);
    const sp_disk_mesh *mesh = &SP_ARRAY(pack, MESHES)[instance->mesh];
    for (uint32_t c = 0; c < mesh->chunk_count; c++) {
        const sp_disk_chunk *chunk = &SP_ARRAY(pack, CHUNKS)[mesh->first_chunk + c];
        sp_box box = sp_transform_box(&transform, sp_box_load(&chunk->bounds));
        sp_hit hit;
        (void)sp_closest_point(pack, sp_box_center(box),
                               sp_v3_length(sp_box_extent(box)) / 2 + SP_TOUCH_DISTANCE, &foreign,
                               &hit);
        uint32_t count = hit.triangle == SP_NONE ? 0 : chunk->vertex_count;
        for (uint32_t i = chunk->first_vertex; i < chunk->first_vertex + count; i++) {
            sp_vec3 point =
                sp_transform_point(&transform, sp_v3_load(SP_ARRAY(pack, POSITIONS)[i].xyz));
            (void)sp_closest_point(pack, point, SP_TOUCH_DISTANCE, &foreign, &hit);
            if (hit.triangle != SP_NONE)
                *SP_PUSH(arena, *pinned) = i;
        }
    }
}

sp_result sp_among_pin_vertices(sp_tile_baker *self)
{
    sp_model among;
    sp_pack pack;
    SP_TRY(model_among(self, &among));
    sp_model_view(&among, &pack);
    sp_indices pinned = {0};
    for (uint32_t i = 0; i < self->welded.instance_count; i++)
        if (!(SP_ARRAY(&pack, INSTANCES)[i].flags & SP_DISK_INSTANCE_MOVABLE))
            pin_instance(&pack, &SP_ARRAY(&pack, INSTANCES)[i], &self->build->arena, &pinned);
    sp_indices_sort(&pinned);
    SP_PUT(self->build, &self->model, PINNED_VERTICES, pinned.items, pinned.count);
    return SP_DONE;
}
