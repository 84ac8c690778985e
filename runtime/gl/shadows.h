/* Shadows at run time. docs/shadows.md gives the method.
 *
 * A lamp's shadow map is a few *tiles* of one array texture: the six faces of a cube, or a sun's
 * cascades. Each tile is there twice. One holds the level, and is kept until the tile's view
 * changes; the other holds the movers, and is drawn again when one of them moves within it. */
#ifndef SP_GL_SHADOWS_H
#define SP_GL_SHADOWS_H

#include "runtime/gl/lamps.h"
#include "runtime/gl/shadow_reach.h"

#include "scenepack/lighting.h"
#include "scenepack/shadows.h"

enum {
    SP_GL_MAX_SHADOW_MAPS = SP_GL_MAX_LAMPS + SP_GL_MAX_BAKED_SHADOWS,
    SP_GL_MAX_SHADOWED_SUNS = 2, /* baked ones, and as many others: what a time of day blends */
    SP_GL_MAX_TILES = 6          /* of one map */
};

/* How a surface takes the shadows of baked lamps, as shaders/shadows.glsl has it. */
typedef enum sp_gl_receiver {
    SP_GL_KEEPS_LAMPS, /* their light is in its own, and movers' shadows take it away */
    SP_GL_LACKS_LAMPS, /* their light was taken out of its probe light, and is added at each pixel
                        */
    SP_GL_BILLBOARD    /* it faces the eye, but the lamp in a map, so it takes no mover's shadow */
} sp_gl_receiver;

#define SP_GL_MOVER_SHADOWS (SP_GL_HAS(BAKED_SUNS) | SP_GL_HAS(BAKED_CUBES))

/* Any of these in a batch means that some of it has no masks. */
#define SP_GL_PROBE_LIT (SP_GL_HAS(HARMONICS) | SP_GL_HAS(VERTEX_PROBES))

/* ---- What casts shadows ---- */

/* Something that the baked light knows nothing of. */
typedef struct sp_gl_mover {
    sp_transform transform;
    sp_box bounds;
    uint64_t id; /* tells it from another in the same place */
} sp_gl_mover;

typedef struct sp_gl_movers {
    sp_gl_mover *items;
    uint32_t count, capacity;
    uint32_t previous_count; /* while they are being listed */
} sp_gl_movers;

/* ---- Maps ---- */

typedef struct sp_gl_tile {
    sp_view view;
    float depth_scale; /* of a cascade: its depth is the distance from the eye times this */
    bool has_level, has_movers; /* whether each half is up to date */
    uint64_t neighbours;        /* a hash of the other levels that are drawn into it */
    uint64_t all_neighbours;    /* the world's, when that was worked out */
} sp_gl_tile;

typedef struct sp_gl_shadow_map {
    sp_vec3 position; /* for a sun, the direction to it */
    bool is_sun;
    bool is_baked;  /* its second half holds only the movers; otherwise the level as well */
    bool is_halved; /* a sun's has no second half until the scene has had a mover */
    uint32_t first_layer;
    uint32_t tile_count; /* 0 if there is no such map */
    sp_gl_tile tiles[SP_GL_MAX_TILES];
} sp_gl_shadow_map;

/* A lamp that wants a map for this frame. */
typedef struct sp_gl_shadowed_lamp {
    sp_gl_lamp lamp;
    sp_gl_shadow_map *map;
    bool is_baked;
    bool needs_level;
} sp_gl_shadowed_lamp;

/* What one tile's draws need, kept between them. */
typedef struct sp_gl_caster_buffers {
    sp_draw_list list;
    sp_terrain_patch *patches;
    sp_gl_texel *texels;
    uint32_t patch_capacity, texel_capacity;
    sp_gl_texel_buffer transforms;
} sp_gl_caster_buffers;

typedef struct sp_gl_shadows {
    sp_gl_shadow_options options, next_options; /* as of the last and the next sp_gl_prepare */
    sp_box bounds;                              /* that a sun's last cascade holds */
    uint32_t *movable;                          /* the instances that may be movers */
    uint32_t movable_count, movable_capacity;
    sp_gl_movers movers;
    sp_gl_baked_shadows baked;
    float lod_slack; /* metres that drawn surfaces may stray, for each metre from the eye */

    uint32_t cascade_count;
    bool has_had_movers;

    sp_gl_shadow_map maps[SP_GL_MAX_SHADOW_MAPS];
    GLuint texture, framebuffers[2], block;
    uint32_t layer_count;
    uint32_t idle_frames; /* for which most of those layers have been unused */
    sp_gl_caster_buffers buffers;
    sp_gl_shadow_reach reach;
    sp_gl_features features; /* that the last sp_gl_shadows_draw calls for */
} sp_gl_shadows;

sp_status sp_gl_shadows_upload(sp_gl_scene *scene);
void sp_gl_shadows_free(sp_gl_scene *scene);

/* Takes in where the movers now are, and chooses the baked lamps. It comes before the instances'
 * light is looked up. */
sp_status sp_gl_shadows_prepare(sp_gl_scene *scene, const sp_state *state, const sp_view *view,
                                const sp_cull_options *options);

/* Brings the tiles that `view` needs up to date, and binds the maps and the Shadows block. Like the
 * uploads it runs between sp_gl_save_state and sp_gl_restore_state, and before the frame's own
 * bindings are made. */
sp_status sp_gl_shadows_draw(sp_gl_scene *scene, const sp_view *view);

/* Gives each of the lamps a map, and draws those of its tiles that `view` needs and that are out of
 * date. Other maps are dropped. */
sp_status sp_gl_paint_shadow_maps(sp_gl_scene *scene, sp_gl_shadowed_lamp *users, uint32_t count,
                                  const sp_view *view);

/* Where a half of a map starts: in quarters of layers for a cube, and in layers for a sun. */
uint32_t sp_gl_first_tile(const sp_gl_shadow_map *map, bool movers);

/* Counts a frame in which the scene is not drawn. After many of those it gives up its maps. */
void sp_gl_shadows_rest(sp_gl_scene *scene);

/* Marks every tile as out of date. */
void sp_gl_shadows_forget(sp_gl_shadows *shadows);

/* Fills shadows.baked from the movers that matter most at `eye`. */
void sp_gl_choose_baked_shadows(sp_gl_scene *scene, sp_vec3 eye);

/* ---- Tiles ---- */

/* Gives `map`, whose lamp is set, its tiles for an eye at `eye` in a scene within `bounds`. Those
 * whose views change are marked as out of date. `side` is a layer's, in texels. */
void sp_gl_lay_out_tiles(sp_gl_shadow_map *map, sp_box bounds, sp_vec3 eye, uint32_t side);

/* How many cascades a sun needs for such a scene, if nothing of it is within `distance` of the eye.
 */
uint32_t sp_gl_cascade_count(sp_box bounds, float distance);

/* Metres from the eye within which a sun's first cascade serves, and how many times further each
 * next one does. */
#define SP_GL_FIRST_CASCADE 3.0f
float sp_gl_cascade_ratio(sp_box bounds);

/* Whether anything in `box` can cast a shadow into the tile. */
bool sp_gl_tile_meets_box(const sp_gl_tile *tile, sp_box box);

/* Whether `lamp` lights, through one of its faces, anything that `view` may see. */
bool sp_gl_face_is_needed(const sp_gl_tile *face, const sp_gl_lamp *lamp, const sp_view *view);

/* Draws the level, or else the movers, into the viewport of the bound framebuffer. */
sp_status sp_gl_draw_casters(sp_gl_scene *scene, const sp_gl_shadow_map *map,
                             const sp_gl_tile *tile, bool movers);

/* ---- Masks ---- */

enum { SP_GL_SET_TEXELS = 5, SP_GL_LAMP_TEXELS = sizeof(sp_gl_lamp) / sizeof(sp_gl_texel) };

typedef struct sp_gl_masks {
    sp_shadow_masks source; /* zero if the pack has none */
    GLuint texture, set_indices;
    /* For each set its lights, their doors' openness and their tints' three parts; and then an
     * sp_gl_lamp for each of the pack's lights. */
    sp_gl_texel *table;
    uint32_t table_size;
    sp_gl_texel_buffer table_buffer;
    bool known; /* the table is up to date; clear it when a light or a door changes */
} sp_gl_masks;

sp_status sp_gl_masks_upload(sp_gl_scene *scene);
void sp_gl_masks_free(sp_gl_scene *scene);

/* Brings the table up to date with the pack's lights and doors. */
sp_status sp_gl_masks_refresh(sp_gl_scene *scene);

#endif
