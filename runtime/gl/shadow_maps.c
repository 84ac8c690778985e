/* Gives lamps their shadow maps, and draws the tiles that are out of date.
 *
 * A map is known by where its lamp is, so it survives any change of colour or brightness. */
#include "runtime/gl/world.h"

#include "runtime/core/base/vec.h"

/* A cube's face is a quarter of a layer, and a cascade a whole one. */
enum { FACES_IN_LAYER = 4 };

/* Unused layers are kept this long, since views may take turns, and an eye may turn back. */
enum { MAX_IDLE_FRAMES = 240 };

/* ---- Layers ---- */

static uint32_t layers_of(const sp_gl_shadow_map *map)
{
    return (map->is_halved ? 1 : 2) * map->tile_count / (map->is_sun ? 1 : FACES_IN_LAYER);
}

uint32_t sp_gl_first_tile(const sp_gl_shadow_map *map, bool movers)
{
    return map->first_layer * (map->is_sun ? 1 : FACES_IN_LAYER) + (movers ? map->tile_count : 0);
}

/* First fit. */
static uint32_t find_layers(const sp_gl_shadows *shadows, uint32_t count)
{
    uint32_t first = 0;
    for (uint32_t i = 0; i < SP_GL_MAX_SHADOW_MAPS;) {
        const sp_gl_shadow_map *map = &shadows->maps[i++];
        uint32_t end = map->first_layer + layers_of(map);
        if (first < end && map->first_layer < first + count) {
            first = end;
            i = 0;
        }
    }
    return first;
}

static sp_gl_shadow_map *find_map(sp_gl_shadows *shadows, const sp_gl_shadow_map *wanted)
{
    for (sp_gl_shadow_map *map = shadows->maps; map < shadows->maps + SP_GL_MAX_SHADOW_MAPS; map++)
        if (map->tile_count == wanted->tile_count && map->is_sun == wanted->is_sun &&
            map->is_baked == wanted->is_baked && map->is_halved == wanted->is_halved &&
            sp_v3_equal(map->position, wanted->position))
            return map;
    return NULL;
}

static sp_gl_shadow_map describe_map(const sp_gl_shadows *shadows, const sp_gl_shadowed_lamp *user)
{
    bool is_sun = user->lamp.is_local == 0;
    return (sp_gl_shadow_map){.position = user->lamp.position,
                              .is_sun = is_sun,
                              .is_baked = user->is_baked,
                              .is_halved = is_sun && !shadows->has_had_movers,
                              .tile_count = is_sun ? shadows->cascade_count : SP_GL_MAX_TILES};
}

/* Lamps that have stayed in place keep their maps. The others take the room that is left. */
static void assign_maps(sp_gl_shadows *shadows, sp_gl_shadowed_lamp *users, uint32_t count)
{
    bool kept[SP_GL_MAX_SHADOW_MAPS] = {0};
    for (uint32_t i = 0; i < count; i++) {
        sp_gl_shadow_map wanted = describe_map(shadows, &users[i]);
        const sp_gl_shadow_map *found = find_map(shadows, &wanted);
        if (found)
            kept[found - shadows->maps] = true;
    }
    for (uint32_t i = 0; i < SP_GL_MAX_SHADOW_MAPS; i++)
        if (!kept[i])
            shadows->maps[i] = (sp_gl_shadow_map){0};
    for (uint32_t i = 0; i < count; i++) {
        sp_gl_shadow_map wanted = describe_map(shadows, &users[i]);
        users[i].map = find_map(shadows, &wanted);
        if (users[i].map)
            continue;
        wanted.first_layer = find_layers(shadows, layers_of(&wanted));
        users[i].map = find_map(shadows, &(sp_gl_shadow_map){0});
        *users[i].map = wanted;
    }
}

void sp_gl_shadows_forget(sp_gl_shadows *shadows)
{
    for (uint32_t i = 0; i < SP_GL_MAX_SHADOW_MAPS; i++)
        memset(shadows->maps[i].tiles, 0, sizeof shadows->maps[i].tiles);
}

static void drop_idle_layers(const GladGLContext *gl, sp_gl_shadows *shadows, uint32_t needed)
{
    shadows->idle_frames = 2 * needed < shadows->layer_count ? shadows->idle_frames + 1 : 0;
    if (shadows->idle_frames < MAX_IDLE_FRAMES)
        return;
    /* A texture lasts as long as a framebuffer holds it. */
    gl->DeleteFramebuffers(2, shadows->framebuffers);
    gl->GenFramebuffers(2, shadows->framebuffers);
    gl->DeleteTextures(1, &shadows->texture);
    shadows->texture = 0;
    shadows->layer_count = 0;
}

void sp_gl_shadows_rest(sp_gl_scene *scene)
{
    drop_idle_layers(&scene->renderer->gl, &scene->shadows, 0);
}

static void make_room(const GladGLContext *gl, sp_gl_shadows *shadows)
{
    uint32_t needed = 0;
    for (uint32_t i = 0; i < SP_GL_MAX_SHADOW_MAPS; i++)
        needed = sp_max_u32(needed, shadows->maps[i].first_layer + layers_of(&shadows->maps[i]));
    drop_idle_layers(gl, shadows, needed);
    if (needed <= shadows->layer_count)
        return;
    gl->DeleteTextures(1, &shadows->texture);
    shadows->texture = sp_gl_make_texture(gl, SP_GL_UNIT_SHADOW_MAPS);
    GLsizei side = (GLsizei)shadows->options.side;
    gl->TexImage3D(GL_TEXTURE_2D_ARRAY, 0, GL_DEPTH_COMPONENT16, side, side, (GLsizei)needed, 0,
                   GL_DEPTH_COMPONENT, GL_UNSIGNED_SHORT, NULL);
    gl->TexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    gl->TexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_FUNC, GL_LEQUAL);
    shadows->layer_count = needed;
    sp_gl_shadows_forget(shadows);
}

/* ---- Drawing ---- */

/* The host's target is set aside only once there is a tile to draw, which most frames have not. */
typedef struct map_painter {
    sp_gl_scene *scene;
    sp_gl_saved_target host;
    bool has_begun;
} map_painter;

static void begin_painting(map_painter *painter)
{
    const GladGLContext *gl = &painter->scene->renderer->gl;
    if (painter->has_begun)
        return;
    painter->has_begun = true;
    sp_gl_save_target(gl, &painter->host);
    gl->Enable(GL_SCISSOR_TEST);
    gl->Enable(GL_DEPTH_TEST);
    gl->DepthFunc(GL_LESS);
    gl->DepthMask(GL_TRUE);
    for (int i = 0; i < 2; i++) {
        gl->BindFramebuffer(GL_FRAMEBUFFER, painter->scene->shadows.framebuffers[i]);
        gl->DrawBuffer(GL_NONE);
        gl->ReadBuffer(GL_NONE);
    }
}

typedef struct square {
    GLint x, y, side;
} square;

/* Binds a tile's layer to `target`, which is the draw or the read framebuffer. */
static square attach_tile(const sp_gl_scene *scene, GLenum target, const sp_gl_shadow_map *map,
                          uint32_t index, bool movers)
{
    const GladGLContext *gl = &scene->renderer->gl;
    const sp_gl_shadows *shadows = &scene->shadows;
    GLint tile = (GLint)(sp_gl_first_tile(map, movers) + index);
    GLint side = (GLint)shadows->options.side;
    gl->BindFramebuffer(target, shadows->framebuffers[target == GL_READ_FRAMEBUFFER]);
    gl->FramebufferTextureLayer(target, GL_DEPTH_ATTACHMENT, shadows->texture, 0,
                                map->is_sun ? tile : tile / FACES_IN_LAYER);
    return map->is_sun ? (square){0, 0, side}
                       : (square){tile % 2 * (side / 2), tile / 2 % 2 * (side / 2), side / 2};
}

static sp_status paint_tile(map_painter *painter, const sp_gl_shadow_map *map, uint32_t index,
                            bool movers)
{
    sp_gl_scene *scene = painter->scene;
    const GladGLContext *gl = &scene->renderer->gl;
    begin_painting(painter);
    square to = attach_tile(scene, GL_DRAW_FRAMEBUFFER, map, index, movers);
    if (gl->CheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE)
        return sp_gl_fail(scene->renderer, "the driver has no room for the shadow maps");
    gl->Viewport(to.x, to.y, to.side, to.side);
    gl->Scissor(to.x, to.y, to.side, to.side);
    if (movers && !map->is_baked) {
        square from = attach_tile(scene, GL_READ_FRAMEBUFFER, map, index, false);
        gl->BlitFramebuffer(from.x, from.y, from.x + from.side, from.y + from.side, to.x, to.y,
                            to.x + to.side, to.y + to.side, GL_DEPTH_BUFFER_BIT, GL_NEAREST);
    } else {
        gl->ClearBufferfv(GL_DEPTH, 0, &(GLfloat){1});
    }
    scene->prepared.stats.shadow_views++;
    return sp_gl_draw_casters(scene, map, &map->tiles[index], movers);
}

static sp_status paint_map(map_painter *painter, const sp_gl_shadowed_lamp *user,
                           const sp_view *view)
{
    const sp_gl_shadows *shadows = &painter->scene->shadows;
    sp_gl_shadow_map *map = user->map;
    sp_gl_lay_out_tiles(map, shadows->bounds, view->eye, shadows->options.side);
    sp_status status = SP_OK;
    for (uint32_t i = 0; i < map->tile_count && status == SP_OK; i++) {
        sp_gl_tile *tile = &map->tiles[i];
        if (!map->is_sun && !sp_gl_face_is_needed(tile, &user->lamp, view))
            continue;
        sp_gl_follow_neighbours(&painter->scene->guests, map, tile);
        if (!tile->has_level && user->needs_level) {
            status = paint_tile(painter, map, i, false);
            tile->has_level = status == SP_OK;
        }
        if (!tile->has_movers && shadows->movers.count > 0 && status == SP_OK) {
            status = paint_tile(painter, map, i, true);
            tile->has_movers = status == SP_OK;
        }
    }
    return status;
}

sp_status sp_gl_paint_shadow_maps(sp_gl_scene *scene, sp_gl_shadowed_lamp *users, uint32_t count,
                                  const sp_view *view)
{
    const GladGLContext *gl = &scene->renderer->gl;
    assign_maps(&scene->shadows, users, count);
    make_room(gl, &scene->shadows);
    map_painter painter = {.scene = scene};
    sp_status status = SP_OK;
    for (uint32_t i = 0; i < count && status == SP_OK; i++)
        status = paint_map(&painter, &users[i], view);
    if (painter.has_begun)
        sp_gl_restore_target(gl, &painter.host);
    return status;
}
