/* A scene's shadows from frame to frame: where its movers are, which lamps have maps, and the
 * Shadows block that tells the shaders. */
#include "runtime/gl/scene.h"

#include "runtime/core/base/vec.h"

#include <stdlib.h>

enum { MIN_SIDE = 64 };

/* The most that lookups are lifted for the view's level of detail, over their distance. Beyond that
 * a shadow would leave its caster. */
#define MAX_LOD_SLACK 0.004f

/* A scene keeps its fine cascades until it is this many times further than they reach. */
#define CASCADE_HYSTERESIS 1.25f

/* ---- Options ---- */

sp_gl_shadow_options sp_gl_shadow_defaults(void)
{
    return (sp_gl_shadow_options){.size = sizeof(sp_gl_shadow_options),
                                  .side = 1024,
                                  .max_lights = SP_GL_MAX_LAMPS,
                                  .max_baked_lights = SP_GL_MAX_BAKED_SHADOWS};
}

sp_status sp_gl_scene_set_shadows(sp_gl_scene *scene, const sp_gl_shadow_options *options)
{
    sp_gl_shadow_options given = sp_gl_shadow_defaults();
    if (!scene || (options && options->size < sizeof *options))
        return SP_ERR_ARGUMENT;
    given = options ? *options : given;
    if ((given.side > 0 && given.side < MIN_SIDE) || (given.side & (given.side - 1)) != 0 ||
        given.max_lights > SP_GL_MAX_LAMPS || given.max_baked_lights > SP_GL_MAX_BAKED_SHADOWS)
        return SP_ERR_ARGUMENT;
    given.side = sp_min_u32(given.side, (uint32_t)scene->renderer->max_texture_side);
    scene->shadows.next_options = given;
    return SP_OK;
}

static void apply_options(const GladGLContext *gl, sp_gl_shadows *shadows)
{
    if (shadows->next_options.side != shadows->options.side) {
        gl->DeleteTextures(1, &shadows->texture);
        shadows->texture = 0;
        shadows->layer_count = 0;
    }
    shadows->options = shadows->next_options;
}

/* ---- Making and freeing ---- */

static bool moves_and_casts(const sp_pack *pack, uint32_t index)
{
    sp_instance instance;
    sp_mesh mesh;
    return sp_instance_get(pack, index, &instance) == SP_OK &&
           instance.flags & SP_INSTANCE_MOVABLE && instance.lod_level == 0 &&
           sp_mesh_get(pack, instance.mesh, &mesh) == SP_OK && mesh.traits & SP_TRAIT_DRAW;
}

sp_status sp_gl_shadows_upload(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_shadows *shadows = &scene->shadows;
    sp_gl_scene_set_shadows(scene, NULL);
    shadows->reach.wanted = sp_gl_is_software(gl);
    gl->GenFramebuffers(2, shadows->framebuffers);
    gl->GenBuffers(1, &shadows->block);
    sp_gl_texel_buffer_init(gl, &shadows->buffers.transforms);
    for (uint32_t i = 0; i < scene->info.instance_count; i++) {
        if (!moves_and_casts(scene->pack, i))
            continue;
        if (!SP_GL_RESERVE(scene->renderer, shadows->movable, shadows->movable_capacity,
                           shadows->movable_count + 1))
            return SP_ERR_GRAPHICS;
        shadows->movable[shadows->movable_count++] = i;
    }
    return SP_OK;
}

void sp_gl_shadows_free(sp_gl_scene *scene)
{
    const GladGLContext *gl = &scene->renderer->gl;
    sp_gl_shadows *shadows = &scene->shadows;
    gl->DeleteTextures(1, &shadows->texture);
    gl->DeleteFramebuffers(2, shadows->framebuffers);
    gl->DeleteBuffers(1, &shadows->block);
    sp_gl_texel_buffer_free(gl, &shadows->buffers.transforms);
    free(shadows->buffers.list.batches);
    free(shadows->buffers.list.ranges);
    free(shadows->buffers.list.instances);
    free(shadows->buffers.patches);
    free(shadows->buffers.texels);
    free(shadows->movers.items);
    free(shadows->movable);
    free(shadows->reach.parts[0].items);
    free(shadows->reach.parts[1].items);
}

/* ---- Movers ---- */

static void disturb(sp_gl_shadows *shadows, sp_box box)
{
    for (sp_gl_shadow_map *map = shadows->maps; map < shadows->maps + SP_GL_MAX_SHADOW_MAPS; map++)
        for (sp_gl_tile *tile = map->tiles; tile < map->tiles + map->tile_count; tile++)
            tile->has_movers = tile->has_movers && !sp_gl_tile_meets_box(tile, box);
}

static bool same_mover(const sp_gl_mover *a, const sp_gl_mover *b)
{
    for (int column = 0; column < 4; column++)
        if (!sp_v3_equal(sp_transform_column(&a->transform, column),
                         sp_transform_column(&b->transform, column)))
            return false;
    return a->id == b->id;
}

/* Movers come in the same order each frame, so each is compared with the one in its place. */
static bool add_mover(sp_gl_renderer *renderer, sp_gl_shadows *shadows, const sp_gl_mover *mover)
{
    sp_gl_movers *movers = &shadows->movers;
    if (!SP_GL_RESERVE(renderer, movers->items, movers->capacity, movers->count + 1))
        return false;
    bool replaces = movers->count < movers->previous_count;
    sp_gl_mover *kept = &movers->items[movers->count++];
    if (replaces && same_mover(kept, mover))
        return true;
    if (replaces)
        disturb(shadows, kept->bounds);
    disturb(shadows, mover->bounds);
    *kept = *mover;
    return true;
}

/* False if it is off. */
static bool place_mover(const sp_pack *pack, const sp_state *state, uint32_t index,
                        sp_gl_mover *mover)
{
    sp_instance instance;
    sp_mesh mesh;
    sp_pose pose;
    if (sp_instance_get(pack, index, &instance) != SP_OK ||
        sp_mesh_get(pack, instance.mesh, &mesh) != SP_OK ||
        sp_state_get_pose(pack, state, instance.node, &pose) != SP_OK || !(pose.flags & SP_POSE_ON))
        return false;
    *mover = (sp_gl_mover){pose.world, pose.bounds, index};
    return !sp_box_is_empty(pose.bounds);
}

static void count_cascades(sp_gl_shadows *shadows, sp_vec3 eye)
{
    float distance = sp_box_is_empty(shadows->bounds) ? 0 : sp_box_distance(shadows->bounds, eye);
    for (uint32_t i = 0; i < shadows->movers.count; i++)
        distance = sp_min(distance, sp_box_distance(shadows->movers.items[i].bounds, eye));
    shadows->cascade_count = sp_gl_cascade_count(
        shadows->bounds, shadows->cascade_count > 1 ? distance / CASCADE_HYSTERESIS : distance);
}

sp_status sp_gl_shadows_prepare(sp_gl_scene *scene, const sp_state *state, const sp_view *view,
                                const sp_cull_options *options)
{
    sp_gl_shadows *shadows = &scene->shadows;
    apply_options(&scene->renderer->gl, shadows);
    shadows->bounds = scene->info.bounds;
    const sp_lod_view *lod = options ? options->lod : NULL;
    shadows->lod_slack = lod && !lod->orthographic && lod->pixel_scale > 0
                             ? sp_min(lod->pixel_error / lod->pixel_scale, MAX_LOD_SLACK)
                             : 0;
    if (options && options->terrain_triangles > 0 && scene->terrain.heights) /* of any error */
        shadows->lod_slack = MAX_LOD_SLACK;

    sp_gl_movers *movers = &shadows->movers;
    movers->previous_count = movers->count;
    movers->count = 0;
    bool complete = true;
    sp_gl_mover mover;
    for (uint32_t i = 0; i < shadows->movable_count && complete; i++)
        if (place_mover(scene->pack, state, shadows->movable[i], &mover))
            complete = add_mover(scene->renderer, shadows, &mover);
    for (uint32_t i = 0; i < scene->guests.mover_count && complete; i++)
        complete = add_mover(scene->renderer, shadows, &scene->guests.movers[i]);
    for (uint32_t i = movers->count; i < movers->previous_count; i++)
        disturb(shadows, movers->items[i].bounds);
    shadows->has_had_movers |= movers->count > 0;
    count_cascades(shadows, view->eye);
    sp_gl_choose_baked_shadows(scene, view->eye);
    return complete ? sp_gl_masks_refresh(scene) : SP_ERR_GRAPHICS;
}

/* ---- The block ---- */

typedef struct map_block {
    float tile, level_tile; /* the first of each half; negative if there is no map */
    float light;            /* of a baked lamp */
    float padding;
} map_block;

typedef struct sun_block {
    sp_plane axes[3];
    sp_plane cascades[SP_GL_MAX_TILES]; /* each one's eye along those axes, and its inverse size */
} sun_block;

/* As in shaders/common.glsl, by the std140 rules. */
typedef struct shadow_block {
    float texel_size;
    float lod_slack;
    float cascade_scale, cascade_offset, last_cascade;
    int32_t baked_count, baked_sun_count, added_sun_count, first_lamp_texel, padding[3];
    sp_gl_texel only_set[SP_GL_SET_TEXELS];
    sp_gl_lamp masked_lamps[SP_MAX_SHADOW_CHANNELS];
    sp_gl_lamp baked_lamps[SP_GL_MAX_BAKED_SHADOWS];
    map_block baked_maps[SP_GL_MAX_BAKED_SHADOWS];
    map_block lamp_maps[SP_GL_MAX_LAMPS];
    sun_block suns[2][SP_GL_MAX_SHADOWED_SUNS]; /* the added ones, and the baked */
} shadow_block;

typedef struct shadow_frame {
    sp_gl_scene *scene;
    sp_vec3 eye;
    shadow_block block;
    sp_gl_shadowed_lamp users[SP_GL_MAX_SHADOW_MAPS];
    map_block *entries[SP_GL_MAX_SHADOW_MAPS]; /* for each of those, in the block */
    uint32_t user_count;
} shadow_frame;

static sp_gl_lamp seen_from(sp_gl_lamp lamp, sp_vec3 eye)
{
    lamp.position = sp_v3_add_scaled(lamp.position, eye, -lamp.is_local);
    return lamp;
}

static void describe_masks(shadow_frame *frame)
{
    const sp_gl_masks *masks = &frame->scene->masks;
    shadow_block *block = &frame->block;
    if (!masks->texture)
        return;
    block->first_lamp_texel = (int32_t)(masks->source.set_count * SP_GL_SET_TEXELS);
    memcpy(block->only_set, masks->table, sizeof block->only_set);
    for (int i = 0; i < SP_MAX_SHADOW_CHANNELS; i++) {
        float light = block->only_set[0].parts[i];
        sp_gl_lamp lamp = {.radius = 1};
        if (light >= 0)
            memcpy(&lamp, &masks->table[block->first_lamp_texel + SP_GL_LAMP_TEXELS * (int)light],
                   sizeof lamp);
        block->masked_lamps[i] = seen_from(lamp, frame->eye);
    }
}

static void ask_for_map(shadow_frame *frame, sp_gl_shadowed_lamp user, map_block *entry)
{
    if (sp_box_is_empty(frame->scene->shadows.bounds) || !sp_v3_finite(user.lamp.position) ||
        (user.lamp.is_local == 0 && sp_v3_length(user.lamp.position) < 0.5f))
        return;
    frame->entries[frame->user_count] = entry;
    frame->users[frame->user_count++] = user;
}

static bool draws_probe_light(const sp_gl_prepared *prepared)
{
    for (uint32_t i = 0; prepared->list.batch_count > 0 && i < prepared->list.instance_count; i++)
        if (prepared->features[i] & SP_GL_PROBE_LIT)
            return true;
    return false;
}

static void list_baked_lamps(shadow_frame *frame)
{
    const sp_gl_scene *scene = frame->scene;
    const sp_gl_baked_shadows *baked = &scene->shadows.baked;
    bool needs_level = !scene->masks.texture || draws_probe_light(&scene->prepared) ||
                       scene->guests.mover_count > 0;
    shadow_block *block = &frame->block;
    for (uint32_t i = 0; i < 2 * baked->count; i++) { /* the suns, and then the others */
        uint32_t choice = i < baked->count ? i : i - baked->count;
        sp_light light;
        sp_light_get(scene->pack, baked->lights[choice], &light);
        if ((light.type == SP_LIGHT_SUN) != (i < baked->count))
            continue;
        sp_gl_lamp lamp = sp_gl_lamp_make(&light, frame->eye);
        lamp.weight = baked->strengths[choice];
        map_block *entry = &block->baked_maps[block->baked_count];
        entry->light = (float)baked->lights[choice];
        block->baked_lamps[block->baked_count++] = seen_from(lamp, frame->eye);
        block->baked_sun_count += light.type == SP_LIGHT_SUN;
        ask_for_map(frame, (sp_gl_shadowed_lamp){lamp, NULL, true, needs_level}, entry);
    }
}

/* If there are too many, those that matter most at the eye get the maps. */
static void list_added_lamps(shadow_frame *frame)
{
    const sp_gl_lighting *lighting = &frame->scene->lighting;
    const sp_gl_shadow_options *options = &frame->scene->shadows.options;
    for (uint32_t i = 0; i < lighting->lamp_count; i++) {
        uint32_t ahead = 0;
        for (uint32_t k = 0; k < lighting->lamp_count; k++)
            ahead += k < i ? lighting->lamps[k].weight >= lighting->lamps[i].weight
                           : lighting->lamps[k].weight > lighting->lamps[i].weight;
        frame->block.lamp_maps[i] = (map_block){.tile = -1, .level_tile = -1};
        bool is_sun = lighting->lamps[i].is_local == 0;
        frame->block.added_sun_count += is_sun;
        if (options->side > 0 && ahead < options->max_lights &&
            (!is_sun || i < SP_GL_MAX_SHADOWED_SUNS))
            ask_for_map(frame, (sp_gl_shadowed_lamp){lighting->lamps[i], NULL, false, true},
                        &frame->block.lamp_maps[i]);
    }
}

static void describe_sun(const sp_gl_shadow_map *map, sp_vec3 eye, sun_block *sun)
{
    const sp_view *view = &map->tiles[0].view;
    const sp_vec3 axes[3] = {sp_v3_cross(view->forward, view->up), view->up, view->forward};
    for (int i = 0; i < 3; i++)
        sun->axes[i].normal = axes[i];
    for (uint32_t i = 0; i < map->tile_count; i++) {
        sp_vec3 offset = sp_v3_sub(map->tiles[i].view.eye, eye);
        sun->cascades[i] = (sp_plane){
            {sp_v3_dot(offset, axes[0]), sp_v3_dot(offset, axes[1]), sp_v3_dot(offset, axes[2])},
            1 / map->tiles[i].view.top};
    }
}

static void describe_maps(shadow_frame *frame)
{
    sp_gl_shadows *shadows = &frame->scene->shadows;
    shadow_block *block = &frame->block;
    float doublings = log2f(sp_gl_cascade_ratio(shadows->bounds));
    block->texel_size = 1 / (float)sp_max_u32(shadows->options.side, 1);
    block->lod_slack = shadows->lod_slack;
    block->cascade_scale = 0.5f / doublings;
    block->cascade_offset = 1 - log2f(SP_GL_FIRST_CASCADE) / doublings;
    block->last_cascade = (float)(shadows->cascade_count - 1);

    for (uint32_t i = 0; i < frame->user_count; i++) {
        const sp_gl_shadow_map *map = frame->users[i].map;
        map_block *entry = frame->entries[i];
        entry->tile = (float)sp_gl_first_tile(map, shadows->movers.count > 0);
        entry->level_tile = (float)sp_gl_first_tile(map, false);
        ptrdiff_t place = entry - (map->is_baked ? block->baked_maps : block->lamp_maps);
        if (map->is_sun)
            describe_sun(map, frame->eye, &block->suns[map->is_baked][place]);
    }
}

static sp_gl_features features_of(const shadow_frame *frame)
{
    const shadow_block *block = &frame->block;
    sp_gl_features features =
        (block->baked_sun_count > 0 ? SP_GL_HAS(BAKED_SUNS) : 0) |
        (block->baked_count > block->baked_sun_count ? SP_GL_HAS(BAKED_CUBES) : 0);
    if (frame->user_count > 0 && !frame->users[frame->user_count - 1].is_baked)
        features |= (block->added_sun_count > 0 ? SP_GL_HAS(ADDED_SUNS) : 0) |
                    (frame->scene->lighting.lamp_count > (uint32_t)block->added_sun_count
                         ? SP_GL_HAS(ADDED_CUBES)
                         : 0);
    bool has_suns = features & (SP_GL_HAS(BAKED_SUNS) | SP_GL_HAS(ADDED_SUNS));
    return has_suns && block->baked_sun_count <= 1 && block->added_sun_count <= 1
               ? features | SP_GL_HAS(ONE_SUN)
               : features;
}

static void bound_shadows(const shadow_frame *frame)
{
    sp_gl_shadows *shadows = &frame->scene->shadows;
    sp_gl_shadow_reach *reach = &shadows->reach;
    reach->count = 0;
    reach->bounded = reach->wanted;
    for (uint32_t i = 0; i < frame->user_count && frame->users[i].is_baked; i++) {
        const sp_gl_shadow_map *map = frame->users[i].map;
        for (uint32_t k = 0; k < shadows->movers.count && reach->bounded; k++)
            sp_gl_reach_add(reach, map->position, map->is_sun, shadows->movers.items[k].bounds,
                            frame->eye, frame->block.texel_size);
    }
}

sp_status sp_gl_shadows_draw(sp_gl_scene *scene, const sp_view *view)
{
    const GladGLContext *gl = &scene->renderer->gl;
    shadow_frame frame = {.scene = scene, .eye = view->eye};
    describe_masks(&frame);
    list_baked_lamps(&frame);
    list_added_lamps(&frame);
    sp_status status = sp_gl_paint_shadow_maps(scene, frame.users, frame.user_count, view);
    if (status != SP_OK)
        return status;
    describe_maps(&frame);
    bound_shadows(&frame);
    scene->shadows.features = features_of(&frame);
    gl->BindBufferBase(GL_UNIFORM_BUFFER, SP_GL_BLOCK_SHADOWS, scene->shadows.block);
    gl->BufferData(GL_UNIFORM_BUFFER, sizeof frame.block, &frame.block, GL_STREAM_DRAW);
    sp_gl_bind_texture(gl, SP_GL_UNIT_SHADOW_MAPS, scene->shadows.texture);
    sp_gl_bind_texture(gl, SP_GL_UNIT_MASKS, scene->masks.texture);
    sp_gl_bind_texture(gl, SP_GL_UNIT_MASK_SETS, scene->masks.set_indices);
    sp_gl_bind_texture(gl, SP_GL_UNIT_MASK_TABLE, scene->masks.table_buffer.texture);
    return SP_OK;
}
