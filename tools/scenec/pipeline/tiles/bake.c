/* Compiles one tile by the ordinary stages, of which those that bake light see its surroundings.
 * The cache key is taken once both are welded, from what the remaining stages can see. */
#include "tools/common/geometry/corners.h"
#include "tools/common/stage/stage_cache.h"
#include "tools/scenec/pipeline/budget.h"
#include "tools/scenec/pipeline/tiles/among.h"
#include "tools/scenec/pipeline/tiles/terrain.h"
#include "tools/scenec/unwrap/density.h"

/* In squares: a tile with this much surface gets the whole of the light's budgets. */
#define FULL_BUDGET_AREA 4.0

/* ---- Settings ---- */

static bool holds_emitter(const sp_tile_baker *self, size_t index)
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

static void choose_emitters(sp_tile_baker *self)
{
    const sp_effect_settings *all = &self->world->settings->effects;
    sp_effect_settings *own = &self->settings.effects;
    own->emitters.items = SP_NEW(&self->build->arena, sp_emitter_settings, all->emitters.count);
    own->emitters.count = 0;
    own->fog.volumes.count = 0; /* the index has them */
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

/* Those that the scene file puts in its square, and those on its nodes. */
static void choose_reflection_probes(sp_tile_baker *self)
{
    const sp_tiling *world = self->world;
    const sp_reflection_settings *all = &world->settings->reflections;
    sp_reflection_settings *own = &self->settings.reflections;
    memset(&own->probes, 0, sizeof own->probes);
    for (size_t i = 0; i < all->probes.count; i++)
        if (sp_square_key(sp_square_at(world->side, all->probes.items[i].position)) ==
            self->tile->key)
            *SP_PUSH(&self->build->arena, own->probes) = all->probes.items[i];
    for (size_t i = 0; i < self->own.nodes.count; i++) {
        const sp_placed_node *placed = &world->nodes.items[self->own.nodes.items[i]];
        sp_node_rules *rules = &self->own.source.nodes.items[i].rules;
        if (rules->reflection_probe && placed->tile == self->tile - world->tiles.items) {
            sp_placed_probe *probe = SP_PUSH(&self->build->arena, own->probes);
            sp_matrix_apply(&placed->world, (const double[3]){0}, 1, probe->position);
        }
        rules->reflection_probe = false;
    }
}

static double lightmapped_area(const sp_tile_baker *self)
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
static void share_budgets(sp_tile_baker *self)
{
    double side = self->world->side;
    double share = fmin(lightmapped_area(self) / (FULL_BUDGET_AREA * side * side), 1);
    double root = sqrt(share);
    sp_light_settings *light = &self->settings.light;
    double effort = self->settings.world.effort;
    light->texel_budget =
        (uint32_t)fmax(light->texel_budget * effort * root * sqrt(sqrt(root)), 1024);
    light->probe_budget =
        (uint32_t)(light->probe_budget * effort * fmax(share, 1 / FULL_BUDGET_AREA));
}

/* ---- The stages ---- */

/* In place of the texture stage. */
static void refer_to_library(sp_tile_baker *self)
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

static void list_shared_meshes(sp_tile_baker *self)
{
    sp_indices shared = {0};
    for (uint32_t i = 0; i < self->welded.mesh_count; i++)
        if (self->welded.meshes[i].is_shared)
            *SP_PUSH(&self->build->arena, shared) = i;
    SP_PUT(self->build, &self->model, SHARED_MESHES, shared.items, shared.count);
}

static bool bakes_light(const sp_stage *stage)
{
    const uint32_t others = SP_DISK_STAGE_GEOMETRY | SP_DISK_STAGE_TEXTURES | SP_DISK_STAGE_TREES |
                            SP_DISK_STAGE_LOD | SP_DISK_STAGE_VISIBILITY | SP_DISK_STAGE_TERRAIN |
                            SP_DISK_STAGE_EFFECTS;
    return stage->reads && (stage->writes & ~others);
}

static sp_result run_stage(sp_tile_baker *self, const sp_stage *stage)
{
    sp_stage_call call = sp_tile_baker_call(self, &self->welded, &self->model);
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
    if (stage == &sp_stage_cluster)
        list_shared_meshes(self);
    if (stage == &sp_stage_lod && is_surrounded)
        SP_TRY(sp_among_pin_vertices(self));
    return bakes_light(stage) && is_surrounded ? sp_among_run(self, stage)
                                               : sp_stage_run_plainly(stage, call);
}

/* Welds, and runs the quick passes that follow. Sets `*next` to the first stage that is left. */
static sp_result prepare(sp_tile_baker *self, const sp_stage *const **next)
{
    self->own = sp_excerpt_of_tile(self->world, &self->build->arena, self->tile);
    choose_emitters(self);
    choose_reflection_probes(self);
    sp_excerpt around = sp_surroundings_gather(&self->own, self->tile);
    SP_TRY(sp_excerpt_weld(&self->own, self->build, &self->welded, &self->model));
    SP_TRY(sp_among_weld(self, &around));
    share_budgets(self);
    refer_to_library(self);
    for (*next = sp_stage_place(&sp_stage_weld) + 1; !(**next)->settings; ++*next)
        SP_TRY(run_stage(self, **next));
    return SP_DONE;
}

static sp_key tile_key(const sp_tile_baker *self)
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
    for (size_t i = 0; i < self->settings.reflections.probes.count; i++)
        sp_key_add(&key, self->settings.reflections.probes.items[i].position, 3 * sizeof(double));
    return key;
}

/* Runs the stages from `first` up to `end`, and keeps the result. `cache` may be NULL. */
static sp_result run_stages(sp_tile_baker *self, const sp_stage *const *first, const sp_stage *end,
                            sp_cache *cache, sp_key key)
{
    sp_build *build = self->build;
    sp_snapshot before = sp_snapshot_take(build, &self->model);
    for (; *first != end; first++)
        SP_TRY(run_stage(self, *first));
    if (!end)
        sp_drop_sky(build, &self->model);
    if (cache)
        sp_cache_store_stage(build, cache, key, &before, &self->model);
    return SP_DONE;
}

/* The cache holds a tile's sections, but not its cut faces and their places in the lightmap, which
 * baking among its surroundings starts from. `prepared` is the model that `first` was given. */
static sp_result unwrap_again(sp_tile_baker *self, const sp_stage *const *first, sp_model prepared)
{
    sp_model baked = self->model;
    self->model = prepared;
    SP_TRY(run_stages(self, first, &sp_stage_cluster, NULL, (sp_key){0}));
    const sp_model_section *corners = sp_model_find(&self->model, SP_SECTION_LIGHT_VERTICES);
    if (corners)
        self->light_corners = *corners;
    self->model = baked;
    return SP_DONE;
}

/* The light groups' factors come in late, so that a new one redoes only the reflections. */
static sp_result compile(sp_tile_baker *self, bool *was_cached)
{
    const sp_source *source = self->world->source;
    sp_cache *cache = self->world->cache.cache;
    const sp_stage *const *next;
    SP_TRY(prepare(self, &next));
    sp_key key = cache ? tile_key(self) : (sp_key){0};
    sp_snapshot prepared = sp_snapshot_take(self->build, &self->model);
    *was_cached = cache && sp_cache_replay_stage(self->build, cache, key, &self->model);
    if (!*was_cached)
        SP_TRY(run_stages(self, next, &sp_stage_light_groups, cache, key));

    const sp_stage *const *late = sp_stage_place(&sp_stage_light_groups);
    if (!sp_model_find(&self->model, SP_SECTION_REFLECTION_PROBES)) {
        self->around = (sp_welded){0}; /* nothing that is left looks at it */
        return run_stages(self, late, NULL, NULL, key);
    }
    sp_key_add_text(&key, sp_stage_light_groups.name);
    for (size_t i = 0; i < source->light_groups.count; i++)
        sp_key_add(&key, source->light_groups.items[i].factor,
                   sizeof source->light_groups.items->factor);
    if (cache && sp_cache_replay_stage(self->build, cache, key, &self->model))
        return SP_DONE;
    if (*was_cached)
        SP_TRY(unwrap_again(self, next, prepared.model));
    *was_cached = false;
    return run_stages(self, late, NULL, cache, key);
}

sp_result sp_tiling_bake(const sp_tiling *world, sp_build *build, sp_tiling_tile *tile,
                         bool *was_cached)
{
    sp_tile_baker self = {
        .world = world, .tile = tile, .build = build, .settings = *world->settings};
    SP_TRY(compile(&self, was_cached));
    if (world->cache.shard_count > 0)
        return SP_DONE;
    SP_TRY(sp_budget_check(build, &world->settings->budgets, &self.model));
    tile->triangle_count = sp_drawn_triangle_count(&self.model);
    return sp_tile_file_keep(world, build, sp_model_encode(&self.model, &build->arena),
                             &tile->file);
}
