/* Compiles one tile by the ordinary stages.
 *
 * The stages that bake light run on a second model, which has the surroundings as more instances
 * after the tile's own. The tile's meshes and lightmap are numbered alike in both, so what those
 * stages write is simply moved across. The cache key is taken once both are welded, from what the
 * remaining stages can see. */
#include "tools/common/geometry/corners.h"
#include "tools/common/stage/stage_cache.h"
#include "tools/scenec/pipeline/budget.h"
#include "tools/scenec/pipeline/tiles/surroundings.h"
#include "tools/scenec/pipeline/tiles/terrain.h"
#include "tools/scenec/unwrap/density.h"

/* Marks the surroundings' triangles, for queries that want only those. It is never stored. */
#define TRAIT_FOREIGN (1u << 30)

#define KEPT_FOREIGN_TRAITS                                                                        \
    (SP_DISK_TRAIT_DRAW | SP_DISK_TRAIT_SHADOW | SP_DISK_TRAIT_SKY | SP_DISK_TRAIT_TWO_SIDED |     \
     SP_DISK_TRAIT_CUT_OUT | SP_DISK_TRAIT_BLENDED)

/* In squares: a tile with this much surface gets the whole of the light's budgets. */
#define FULL_BUDGET_AREA 4.0

typedef struct tile_baker {
    const sp_tiling *world;
    const sp_tiling_tile *tile;
    sp_build *build;
    sp_settings settings;
    sp_excerpt own;
    sp_welded welded;
    sp_model model;
    sp_welded around;               /* about the model's origin */
    sp_model_section light_corners; /* LIGHT_VERTICES as the unwrapper left them */
    sp_model among;                 /* empty until it is first needed */
} tile_baker;

static sp_stage_call call_on(tile_baker *self, sp_welded *welded, sp_model *model)
{
    return (sp_stage_call){self->build, &self->settings, &self->own.source, welded, model, NULL};
}

/* ---- Settings ---- */

static bool holds_emitter(const tile_baker *self, size_t index)
{
    const sp_tiling *world = self->world;
    const char *name = world->settings->effects.emitters.items[index].node;
    if (!name)
        return world->emitter_tiles[index] == self->tile - world->tiles.items;
    for (size_t i = 0; i < self->tile->nodes.count; i++) {
        const sp_source_node *node = world->nodes.items[self->tile->nodes.items[i]].source;
        if (node->name && strcmp(node->name, name) == 0)
            return true;
    }
    return false;
}

static void choose_emitters(tile_baker *self)
{
    const sp_effect_settings *all = &self->world->settings->effects;
    sp_effect_settings *own = &self->settings.effects;
    own->emitters.items = SP_NEW(&self->build->arena, sp_emitter_settings, all->emitters.count);
    own->emitters.count = 0;
    uint32_t *textures = SP_NEW(&self->build->arena, uint32_t, all->emitters.count);
    for (size_t i = 0; i < all->emitters.count; i++) {
        if (!holds_emitter(self, i))
            continue;
        textures[own->emitters.count] =
            sp_excerpt_texture(&self->own, self->world->source->emitter_textures[i]);
        own->emitters.items[own->emitters.count++] = all->emitters.items[i];
    }
    self->own.source.emitter_textures = textures;
}

static double lightmapped_area(const tile_baker *self)
{
    const sp_welded *welded = &self->welded;
    double *areas = SP_NEW(&self->build->arena, double, welded->mesh_count);
    for (uint32_t m = 0; m < welded->mesh_count; m++) {
        const sp_welded_mesh *mesh = &welded->meshes[m];
        for (uint32_t t = 0; t < mesh->triangle_count; t++) {
            sp_vec3 corners[3];
            sp_welded_triangle_points(mesh, t, corners);
            areas[m] += sp_v3_length(sp_triangle_cross(corners)) / 2 *
                        sp_texels_per_area(&welded->traits[mesh->triangles[t].traits]);
        }
    }
    double area = welded->terrain_node == SP_NONE ? 0 : self->world->side * self->world->side;
    for (uint32_t i = 0; i < welded->instance_count; i++) {
        const sp_disk_instance *instance = &welded->instances[i];
        area += areas[instance->mesh] * sp_instance_scale(instance) * sp_instance_scale(instance);
    }
    return area;
}

/* A smaller scene gets finer texels, by the rule in density.h. Cutting the budget by the inverse of
 * that rule gives all but the densest tiles the same density. */
static void share_budgets(tile_baker *self)
{
    double side = self->world->side;
    double share = fmin(lightmapped_area(self) / (FULL_BUDGET_AREA * side * side), 1);
    double root = sqrt(share);
    sp_light_settings *light = &self->settings.light;
    light->texel_budget = (uint32_t)fmax(light->texel_budget * root * sqrt(sqrt(root)), 1024);
    light->probe_budget = (uint32_t)(light->probe_budget * fmax(share, 1 / FULL_BUDGET_AREA));
}

/* ---- The surroundings ---- */

static sp_result weld_surroundings(tile_baker *self, sp_excerpt *around)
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
static void extend_lightmap(tile_baker *self, const sp_welded *all)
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
    SP_PUT(build, &self->among, LIGHT_REGIONS, regions, count);

    size_t added = 0;
    for (uint32_t i = 0; i < self->around.mesh_count; i++)
        added += 3 * (size_t)self->around.meshes[i].triangle_count;
    size_t corner_count = self->light_corners.entry.count;
    SP_PUT(build, &self->among, LIGHT_VERTICES,
           join_arrays(&build->arena, self->light_corners.data, corner_count, NULL, added,
                       sizeof(sp_disk_light_vertex)),
           corner_count + added);
}

static sp_result make_among(tile_baker *self)
{
    sp_build *build = self->build;
    if (self->among.sections.count > 0)
        return SP_DONE;
    self->among = sp_snapshot_take(build, &self->model).model;
    self->among.sections.capacity = self->among.sections.count;
    for (uint32_t kind = SP_SECTION_SBVH_PIECES; kind <= SP_SECTION_SBVH_PARTS; kind++)
        sp_model_put(build, &self->among, kind, NULL, 0);
    sp_welded all = join_welded(&build->arena, &self->welded, &self->around);
    SP_PUT(build, &self->among, TRAITS, all.traits, all.traits_count);
    extend_lightmap(self, &all);

    sp_settings quick = self->settings;
    quick.trees.spatial_splits = false;
    sp_stage_call call = call_on(self, &all, &self->among);
    call.settings = &quick;
    SP_TRY(sp_stage_run_plainly(&sp_stage_cluster, call));
    SP_TRY(sp_stage_run_plainly(&sp_stage_bvh, call));

    /* The bakers take the scene's extent from these, and must place nothing beyond the tile. */
    const sp_model_section *section = sp_model_find(&self->among, SP_SECTION_INSTANCES);
    sp_disk_instance *instances =
        sp_arena_copy(&build->arena, section->data, all.instance_count, sizeof *instances);
    for (uint32_t i = self->welded.instance_count; i < all.instance_count; i++)
        instances[i].bounds = sp_box_pack(sp_box_empty());
    SP_PUT(build, &self->among, INSTANCES, instances, all.instance_count);
    return SP_DONE;
}

static bool bakes_light(const sp_stage *stage)
{
    const uint32_t others = SP_DISK_STAGE_GEOMETRY | SP_DISK_STAGE_TEXTURES | SP_DISK_STAGE_TREES |
                            SP_DISK_STAGE_LOD | SP_DISK_STAGE_VISIBILITY | SP_DISK_STAGE_TERRAIN |
                            SP_DISK_STAGE_EFFECTS;
    return stage->reads && (stage->writes & ~others);
}

static sp_result run_among_surroundings(tile_baker *self, const sp_stage *stage)
{
    SP_TRY(make_among(self));
    sp_snapshot before = sp_snapshot_take(self->build, &self->among);
    SP_TRY(sp_stage_run_plainly(stage, call_on(self, &self->welded, &self->among)));
    for (size_t i = 0; i < self->among.sections.count; i++)
        if (!sp_snapshot_has(&before, &self->among.sections.items[i]))
            sp_model_put_section(self->build, &self->model, &self->among.sections.items[i]);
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

/* A neighbour picks its own level of detail, so what touches it must never move. */
static sp_result pin_vertices(tile_baker *self)
{
    SP_TRY(make_among(self));
    sp_pack pack;
    sp_model_view(&self->among, &pack);
    sp_indices pinned = {0};
    for (uint32_t i = 0; i < self->welded.instance_count; i++)
        if (!(SP_ARRAY(&pack, INSTANCES)[i].flags & SP_DISK_INSTANCE_MOVABLE))
            pin_instance(&pack, &SP_ARRAY(&pack, INSTANCES)[i], &self->build->arena, &pinned);
    sp_indices_sort(&pinned);
    SP_PUT(self->build, &self->model, PINNED_VERTICES, pinned.items, pinned.count);
    return SP_DONE;
}

/* ---- The stages ---- */

/* In place of the texture stage. */
static void refer_to_library(tile_baker *self)
{
    sp_build *build = self->build;
    size_t count = self->own.textures.count;
    if (count == 0)
        return;
    const sp_disk_texture *named = sp_model_find(&self->model, SP_SECTION_TEXTURES)->data;
    sp_disk_texture *records = SP_NEW(&build->arena, sp_disk_texture, count);
    uint64_t *keys = SP_NEW(&build->arena, uint64_t, count);
    for (size_t i = 0; i < count; i++) {
        const sp_tiling_texture *texture = &self->world->textures[self->own.textures.items[i]];
        keys[i] = texture->key;
        records[i] = (sp_disk_texture){.name = named[i].name,
                                       .format = SP_DISK_TEXTURE_REFERENCE,
                                       .flags = texture->record.flags,
                                       .width = texture->record.width,
                                       .height = texture->record.height};
    }
    SP_PUT(build, &self->model, TEXTURES, records, count);
    SP_PUT(build, &self->model, TEXTURE_KEYS, keys, count);
}

static sp_result run_stage(tile_baker *self, const sp_stage *stage)
{
    sp_stage_call call = call_on(self, &self->welded, &self->model);
    bool is_surrounded = self->around.mesh_count > 0;
    if (stage == &sp_stage_textures || !sp_stage_is_enabled(stage, &self->settings))
        return SP_DONE;
    if (stage == &sp_stage_terrain) {
        sp_tiling_terrain_put(self->world, &self->tile->terrain, &call);
        return SP_DONE;
    }
    const sp_model_section *corners = sp_model_find(&self->model, SP_SECTION_LIGHT_VERTICES);
    if (stage == &sp_stage_cluster && corners)
        self->light_corners = *corners;
    if (stage == &sp_stage_lod && is_surrounded)
        SP_TRY(pin_vertices(self));
    return bakes_light(stage) && is_surrounded ? run_among_surroundings(self, stage)
                                               : sp_stage_run_plainly(stage, call);
}

/* Welds, and runs the quick passes that follow. Sets `*next` to the first stage that is left. */
static sp_result prepare(tile_baker *self, const sp_stage *const **next)
{
    self->own = sp_excerpt_of_tile(self->world, &self->build->arena, self->tile);
    choose_emitters(self);
    sp_excerpt around = sp_surroundings_gather(&self->own, self->tile);
    SP_TRY(sp_excerpt_weld(&self->own, self->build, &self->welded, &self->model));
    SP_TRY(weld_surroundings(self, &around));
    share_budgets(self);
    refer_to_library(self);
    for (*next = sp_stage_place(&sp_stage_weld) + 1; !(**next)->settings; ++*next)
        SP_TRY(run_stage(self, **next));
    return SP_DONE;
}

static sp_key tile_key(const tile_baker *self)
{
    const sp_snapshot common = {.model = self->world->common};
    const sp_source *source = &self->own.source;
    sp_key key = self->world->common_key;
    sp_key_add(&key, self->model.origin, sizeof self->model.origin);
    for (size_t i = 0; i < self->model.sections.count; i++)
        if (!sp_snapshot_has(&common, &self->model.sections.items[i]))
            sp_key_add_section(&key, &self->model.sections.items[i]);
    sp_key_add_welded(&key, &self->welded);
    sp_key_add_welded(&key, &self->around);
    sp_key_add_images(&key, source);
    return key;
}

static sp_result compile(tile_baker *self, bool *was_cached)
{
    sp_build *build = self->build;
    sp_cache *cache = self->world->cache.cache;
    const sp_stage *const *next;
    SP_TRY(prepare(self, &next));
    sp_key key = cache ? tile_key(self) : (sp_key){0};
    sp_snapshot before = sp_snapshot_take(build, &self->model);
    *was_cached = cache && sp_cache_replay_stage(build, cache, key, &self->model);
    for (; *next != &sp_stage_light_groups && !*was_cached; next++)
        SP_TRY(run_stage(self, *next));
    if (cache && !*was_cached)
        sp_cache_store_stage(build, cache, key, &before, &self->model);
    return SP_DONE;
}

sp_result sp_tiling_bake(const sp_tiling *world, sp_build *build, sp_tiling_tile *tile,
                         bool *was_cached)
{
    tile_baker self = {.world = world, .tile = tile, .build = build, .settings = *world->settings};
    SP_TRY(compile(&self, was_cached));
    if (world->cache.shard_count > 0)
        return SP_DONE;
    sp_drop_sky(build, &self.model);
    for (const sp_stage *const *last = sp_stage_place(&sp_stage_light_groups); *last; last++)
        SP_TRY(run_stage(&self, *last));
    SP_TRY(sp_budget_check(build, &world->settings->budgets, &self.model));
    tile->triangle_count = sp_drawn_triangle_count(&self.model);
    return sp_tile_file_keep(world, build, sp_model_encode(&self.model, &build->arena),
                             &tile->file);
}
