/* Draws the level or the movers into one tile of a shadow map.
 *
 * Every face casts a shadow from both its sides, as in the bake. Each instance's transform is
 * multiplied by the tile's here, so the vertex shader needs nothing else. */
#include "runtime/gl/world.h"

#include "runtime/core/base/vec.h"

static const char vertex_source[] = {
#include "shaders/caster.vert.inc"
};
static const char fragment_source[] = {
#include "shaders/caster.frag.inc"
};

enum {
    TRANSFORM_TEXELS = 3,
    PATCH_SIDE = SP_TERRAIN_PATCH_CELLS + 1,
    PATCH_VERTICES = PATCH_SIDE * PATCH_SIDE,
    PATCH_INDICES = 6 * SP_TERRAIN_PATCH_CELLS * SP_TERRAIN_PATCH_CELLS,
    PATCHES_AT_ONCE = 128 /* so that their vertices fit the smallest buffer texture allowed */
};

/* Texels of a tile by which a caster's level of detail may be wrong. */
#define CASTER_ERROR 0.5f
/* Metres. A sun's casters are sought this far beyond the scene, where a mover may have flown. */
#define SKY_HEIGHT 1000.0f
/* Metres across. A mover up to this size with a lamp within it is that lamp's lantern. */
#define MAX_FIXTURE_SIZE 1.5f

typedef struct caster_pass {
    sp_gl_renderer *renderer;
    sp_gl_caster_buffers *buffers;
    const sp_gl_shadow_map *map;
    const sp_gl_tile *tile;
    bool movers;
    const sp_gl_guests *guests; /* while the list is of a world's props; otherwise NULL */
    sp_gl_stats *stats;
    sp_view view; /* for culling */
    sp_lod_view lod;
    sp_cull_options options;
    sp_transform rotation; /* from the world's axes to the tile's, whose edges are at 1 */
} caster_pass;

/* ---- What casts ---- */

static bool is_artists_level(const sp_pack *pack, uint32_t instance_index)
{
    sp_instance instance;
    sp_node node;
    if (sp_instance_get(pack, instance_index, &instance) != SP_OK)
        return false;
    for (uint32_t i = instance.node; sp_node_get(pack, i, &node) == SP_OK; i = node.parent) {
        if (node.kind == SP_NODE_LOD)
            return true;
        if (node.parent >= i)
            break;
    }
    return false;
}

/* Movers and an artist's coarse levels lack SP_TRAIT_SHADOW, since the bake must not see them. */
static bool batch_casts(const caster_pass *pass, const sp_gl_scene *scene, const sp_batch *batch)
{
    if (batch->traits & (SP_TRAIT_SKY | SP_TRAIT_SHADOWLESS))
        return false;
    if (pass->guests)
        return batch->traits & (SP_TRAIT_SHADOW | SP_TRAIT_DRAW);
    if (batch->traits & SP_TRAIT_SHADOW)
        return !pass->movers;
    uint32_t first = pass->buffers->list.instances[batch->first_instance].instance;
    return batch->traits & SP_TRAIT_DRAW &&
           (pass->movers || (batch->level > 0 && is_artists_level(scene->pack, first)));
}

/* A baked lamp shone through whatever stands round it, and must go on doing so. */
static bool is_fixture(const caster_pass *pass, sp_box bounds)
{
    return !pass->map->is_sun && sp_box_holds(bounds, pass->map->position) &&
           sp_v3_length(sp_box_extent(bounds)) < MAX_FIXTURE_SIZE;
}

static bool instance_casts(const caster_pass *pass, const sp_pack *pack,
                           const sp_draw_instance *drawn)
{
    sp_instance instance;
    sp_mesh mesh;
    if (sp_instance_get(pack, drawn->instance, &instance) != SP_OK ||
        (pass->guests
             ? !sp_gl_casts_on(pass->guests->world, drawn->placement.index, pass->guests->host)
             : (bool)(instance.flags & SP_INSTANCE_MOVABLE) != pass->movers))
        return false;
    return !pass->movers || (sp_mesh_get(pack, instance.mesh, &mesh) == SP_OK &&
                             !is_fixture(pass, sp_transform_box(&drawn->transform, mesh.bounds)));
}

/* ---- Drawing ---- */

static sp_transform to_tile(const caster_pass *pass, sp_transform transform)
{
    for (int axis = 0; axis < 3; axis++)
        transform.m[axis][3] -= sp_v3_axis(pass->tile->view.eye, axis);
    return sp_transform_multiply(&pass->rotation, &transform);
}

/* The buffer's first texel describes the tile. This makes room for `count` more. */
static sp_gl_texel *begin_texels(const caster_pass *pass, uint64_t count)
{
    sp_gl_caster_buffers *buffers = pass->buffers;
    if (!SP_GL_RESERVE(pass->renderer, buffers->texels, buffers->texel_capacity, count + 1))
        return NULL;
    buffers->texels[0] = (sp_gl_texel){
        {pass->tile->depth_scale, pass->tile->view.near_distance, pass->tile->view.pixel_height}};
    return buffers->texels + 1;
}

static sp_status use_caster_program(const caster_pass *pass, size_t texel_count,
                                    sp_gl_features features)
{
    if (!sp_gl_use_program(pass->renderer, vertex_source, fragment_source, features))
        return SP_ERR_GRAPHICS;
    return sp_gl_texel_buffer_fill(pass->renderer, &pass->buffers->transforms,
                                   pass->buffers->texels, (texel_count + 1) * sizeof(sp_gl_texel));
}

static sp_status draw_batch(const caster_pass *pass, sp_gl_scene *scene, const sp_batch *batch)
{
    const GladGLContext *gl = &pass->renderer->gl;
    const sp_draw_list *list = &pass->buffers->list;
    if (!sp_gl_batch_fits(scene, list, batch))
        return SP_ERR_CORRUPT;
    const sp_gl_geometry *geometry = &scene->sets[batch->geometry];
    if (batch->instance_count == 0 || !geometry->vertex_array || !batch_casts(pass, scene, batch))
        return SP_OK;
    sp_gl_texel *texels = begin_texels(pass, (uint64_t)batch->instance_count * TRANSFORM_TEXELS);
    if (!texels)
        return SP_ERR_GRAPHICS;
    uint32_t count = 0;
    for (uint32_t i = 0; i < batch->instance_count; i++) {
        const sp_draw_instance *drawn = &list->instances[batch->first_instance + i];
        if (!instance_casts(pass, scene->pack, drawn))
            continue;
        sp_transform transform = to_tile(pass, drawn->transform);
        memcpy(&texels[(size_t)TRANSFORM_TEXELS * count++], &transform, sizeof transform);
    }
    if (count == 0)
        return SP_OK;

    sp_gl_features features = 0;
    if (batch->traits & (SP_TRAIT_CUT_OUT | SP_TRAIT_BLENDED))
        features = (batch->traits & SP_TRAIT_BLENDED ? SP_GL_HAS(BLENDED) : SP_GL_HAS(CUT_OUT)) |
                   (scene->materials.items[batch->material].features & SP_GL_HAS(COLOR_MAP)) |
                   (geometry->features & SP_GL_HAS(VERTEX_COLOR));
    sp_status status = use_caster_program(pass, (size_t)count * TRANSFORM_TEXELS, features);
    if (status != SP_OK)
        return status;
    sp_gl_material_bind(scene, batch->material, features);
    gl->FrontFace(batch->mirrored ? GL_CW : GL_CCW);
    gl->BindVertexArray(geometry->vertex_array);
    gl->BindBuffer(GL_ELEMENT_ARRAY_BUFFER, geometry->indices);
    pass->stats->shadow_draws +=
        sp_gl_draw_ranges(gl, &list->ranges[batch->first_range], batch->range_count, count);
    return SP_OK;
}

static sp_status select_patches(const caster_pass *pass, const sp_pack *pack, uint32_t *count)
{
    sp_gl_caster_buffers *buffers = pass->buffers;
    sp_status status = sp_terrain_select(pack, &pass->view, &pass->options, buffers->patches,
                                         buffers->patch_capacity, count);
    if (status != SP_ERR_FULL)
        return status;
    if (!SP_GL_RESERVE(pass->renderer, buffers->patches, buffers->patch_capacity, *count))
        return SP_ERR_GRAPHICS;
    return sp_terrain_select(pack, &pass->view, &pass->options, buffers->patches,
                             buffers->patch_capacity, count);
}

/* A tile is kept for many frames, so its patches' vertices are simply worked out here. */
static sp_status draw_patches(const caster_pass *pass, sp_gl_scene *scene,
                              const sp_terrain_patch *patches, uint32_t count)
{
    sp_gl_texel *texels = begin_texels(pass, (uint64_t)count * PATCH_VERTICES);
    if (!texels)
        return SP_ERR_GRAPHICS;
    for (uint32_t i = 0; i < count * PATCH_VERTICES; i++) {
        sp_vec3 point = sp_terrain_patch_vertex(&scene->terrain.field, &patches[i / PATCH_VERTICES],
                                                i % PATCH_SIDE, i % PATCH_VERTICES / PATCH_SIDE);
        sp_v3_store(texels[i].parts,
                    sp_transform_vector(&pass->rotation, sp_v3_sub(point, pass->tile->view.eye)));
        texels[i].parts[3] = 1;
    }
    sp_status status = use_caster_program(pass, (size_t)count * PATCH_VERTICES, SP_GL_HAS(PATCHES));
    if (status != SP_OK)
        return status;
    const GladGLContext *gl = &pass->renderer->gl;
    gl->FrontFace(GL_CCW);
    gl->BindVertexArray(scene->terrain.vertex_array);
    gl->DrawElementsInstanced(GL_TRIANGLES, PATCH_INDICES, GL_UNSIGNED_SHORT, NULL, (GLsizei)count);
    pass->stats->shadow_draws++;
    return SP_OK;
}

static sp_status draw_terrain(const caster_pass *pass, sp_gl_scene *scene)
{
    if (!scene->terrain.vertex_array || !(scene->terrain.field.traits.flags & SP_TRAIT_SHADOW))
        return SP_OK;
    uint32_t count = 0;
    sp_status status = select_patches(pass, scene->pack, &count);
    for (uint32_t first = 0; first < count && status == SP_OK; first += PATCHES_AT_ONCE)
        status = draw_patches(pass, scene, &pass->buffers->patches[first],
                              sp_min_u32(count - first, PATCHES_AT_ONCE));
    return status;
}

/* ---- A tile ---- */

/* Keeps the cull to where the movers are, so that it does not walk the level. False if the tile
 * holds none. */
static bool clip_to_movers(const sp_gl_movers *movers, caster_pass *pass)
{
    sp_box bounds = sp_box_empty();
    for (uint32_t i = 0; i < movers->count; i++)
        if (sp_gl_tile_meets_box(pass->tile, movers->items[i].bounds))
            bounds = sp_box_union(bounds, movers->items[i].bounds);
    if (sp_box_is_empty(bounds))
        return false;
    bounds = sp_box_grow(bounds, 0.01f * sp_v3_largest(sp_box_extent(bounds)));
    for (int axis = 0; axis < 3; axis++) {
        sp_vec3 normal = sp_v3((float)(axis == 0), (float)(axis == 1), (float)(axis == 2));
        sp_plane *planes = &pass->options.clip_planes[2 * axis];
        planes[0] = (sp_plane){normal, -sp_v3_axis(bounds.low, axis)};
        planes[1] = (sp_plane){sp_v3_negate(normal), sp_v3_axis(bounds.high, axis)};
    }
    pass->options.clip_plane_count = 6;
    return true;
}

static void aim(caster_pass *pass, sp_box scene_bounds)
{
    sp_view *view = &pass->view;
    *view = pass->tile->view;
    const sp_vec3 rows[3] = {sp_v3_scale(sp_v3_cross(view->forward, view->up), 1 / view->right),
                             sp_v3_scale(view->up, 1 / view->top), view->forward};
    for (int i = 0; i < 3; i++)
        sp_v3_store(pass->rotation.m[i], rows[i]);
    if (view->orthographic)
        view->near_distance = -sp_box_distance(scene_bounds, view->eye) -
                              sp_v3_length(sp_box_extent(scene_bounds)) - SKY_HEIGHT;
    pass->lod = sp_view_lod(view);
    pass->lod.pixel_error = CASTER_ERROR;
    pass->options = sp_cull_defaults();
    pass->options.methods = SP_CULL_FRUSTUM;
    pass->options.traits = 0;
    pass->options.lod = &pass->lod;
}

/* The props in a level are among its movers. */
static sp_status draw_props(caster_pass pass, const sp_gl_guests *guests)
{
    sp_gl_world *world = guests->world;
    const sp_gl_placed *host = &world->placed[guests->host];
    sp_view view = sp_gl_transform_view(&host->to_world, pass.view);
    sp_lod_view lod = sp_view_lod(&view);
    lod.pixel_error = CASTER_ERROR;
    lod.hysteresis = lod.fade_seconds = 0; /* which leaves the placements' histories alone */
    pass.options.lod = &lod;
    for (uint32_t i = 0; i < pass.options.clip_plane_count; i++) {
        sp_plane *plane = &pass.options.clip_planes[i];
        plane->offset += sp_v3_dot(plane->normal, sp_transform_column(&host->to_pack, 3));
        plane->normal = sp_transform_normal(&host->to_pack, plane->normal);
    }
    pass.guests = guests;
    sp_draw_list *list = &pass.buffers->list;
    sp_status status = sp_gl_world_cull(world, &view, &pass.options, list);
    for (uint32_t i = 0; i < list->instance_count && status == SP_OK; i++)
        list->instances[i].transform =
            sp_transform_multiply(&host->to_pack, &list->instances[i].transform);
    for (uint32_t i = 0; i < list->batch_count && status == SP_OK; i++) {
        sp_batch *batch = &list->batches[i];
        const sp_gl_placed *placed =
            &world->placed[list->instances[batch->first_instance].placement.index];
        batch->mirrored ^= sp_transform_determinant(&host->to_world) < 0;
        if (placed->id.generation)
            status = draw_batch(&pass, placed->scene, batch);
    }
    return status;
}

/* Draws a level's own share. The pass is in its space. */
static sp_status draw_level(const caster_pass *pass, sp_gl_scene *scene, const sp_state *state)
{
    sp_draw_list *list = &pass->buffers->list;
    sp_status status = sp_gl_cull(scene, state, &pass->view, &pass->options, list);
    for (uint32_t i = 0; i < list->batch_count && status == SP_OK; i++)
        status = draw_batch(pass, scene, &list->batches[i]);
    return status == SP_OK && !pass->movers ? draw_terrain(pass, scene) : status;
}

/* As if the tile were the neighbour's own, at the same place in the world. */
static sp_status draw_neighbour(const caster_pass *home, const sp_gl_placed *host,
                                const sp_gl_placed *other)
{
    sp_vec3 shift = sp_v3_sub(sp_transform_column(&host->to_world, 3),
                              sp_transform_column(&other->to_world, 3));
    sp_gl_shadow_map map = {.position = sp_v3_add(home->map->position, shift),
                            .is_sun = home->map->is_sun};
    sp_gl_tile tile = *home->tile;
    tile.view.eye = sp_v3_add(tile.view.eye, shift);
    caster_pass pass = *home;
    pass.map = &map;
    pass.tile = &tile;
    aim(&pass, other->scene->info.bounds);
    for (uint32_t i = 0; i < home->options.clip_plane_count; i++) {
        sp_plane plane = home->options.clip_planes[i];
        plane.offset -= sp_v3_dot(plane.normal, shift);
        pass.options.clip_planes[pass.options.clip_plane_count++] = plane;
    }
    return draw_level(&pass, other->scene, other->state);
}

sp_status sp_gl_draw_casters(sp_gl_scene *scene, const sp_gl_shadow_map *map,
                             const sp_gl_tile *tile, bool movers)
{
    sp_gl_shadows *shadows = &scene->shadows;
    caster_pass pass = {.renderer = scene->renderer,
                        .buffers = &shadows->buffers,
                        .map = map,
                        .tile = tile,
                        .movers = movers,
                        .stats = &scene->prepared.stats};
    aim(&pass, scene->info.bounds);
    if (movers && !clip_to_movers(&shadows->movers, &pass))
        return SP_OK;
    sp_gl_bind_texture(&scene->renderer->gl, SP_GL_UNIT_INSTANCES,
                       shadows->buffers.transforms.texture);
    const sp_gl_guests *guests = &scene->guests;
    sp_status status = draw_level(&pass, scene, scene->prepared.state);
    const sp_gl_placed *other;
    for (uint32_t cursor = 0;
         status == SP_OK && (other = sp_gl_next_neighbour(guests, map, tile, &cursor));)
        if (!movers || other->scene->shadows.movable_count > 0)
            status = draw_neighbour(&pass, &guests->world->placed[guests->host], other);
    return status == SP_OK && movers && guests->mover_count > 0 ? draw_props(pass, guests) : status;
}
