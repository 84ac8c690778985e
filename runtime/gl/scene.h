/* A pack on the GPU, and what was last prepared from it.
 *
 * The upload functions run between sp_gl_save_state and sp_gl_restore_state. Whatever they leave
 * behind after a failure, the matching free function releases. */
#ifndef SP_GL_SCENE_H
#define SP_GL_SCENE_H

#include "runtime/gl/fog.h"
#include "runtime/gl/probe_light.h"
#include "runtime/gl/reflection.h"
#include "runtime/gl/relight.h"
#include "runtime/gl/renderer.h"
#include "runtime/gl/shadows.h"

/* ---- Geometry ---- */

/* As in shaders/mesh.vert. */
enum {
    SP_GL_POSITION,
    SP_GL_NORMAL,
    SP_GL_TANGENT,
    SP_GL_UV0,
    SP_GL_UV1,
    SP_GL_COLOR,
    SP_GL_TEXEL,
    SP_GL_BACK_SHIFT,
    SP_GL_PAGES,
    SP_GL_PROBE_FRONT,
    SP_GL_PROBE_BACK,
    SP_GL_CHOICES,
    SP_GL_ATTRIBUTE_COUNT
};

enum {
    SP_GL_SET_COUNT = SP_GEOMETRY_SORTED + 1,
    /* In a prepared batch: the vertices of SP_GEOMETRY_LOD, and the progressive meshes' indices. */
    SP_GL_PROGRESSIVE_SET = SP_GL_SET_COUNT
};

typedef struct sp_gl_geometry {
    GLuint vertex_array, indices;
    GLuint buffers[SP_GL_ATTRIBUTE_COUNT]; /* 0 for an attribute that shares the one before */
    uint32_t triangle_count, vertex_count;
    sp_gl_features features; /* those that its streams can serve */
} sp_gl_geometry;

sp_status sp_gl_geometry_upload(sp_gl_scene *scene, sp_geometry_set set, const sp_geometry *source);
void sp_gl_geometry_free(const GladGLContext *gl, sp_gl_geometry *geometry);

/* Adds the streams of per-vertex probe light to a set, whose vertex array is bound, if it needs
 * them. */
sp_status sp_gl_upload_vertex_light(sp_gl_scene *scene, sp_geometry_set set,
                                    const sp_geometry *source);

/* ---- Materials ---- */

/* The maps that are drawn. Each uses the texture unit of its own number. */
enum { SP_GL_MAP_COUNT = SP_GL_UNIT_OCCLUSION + 1 };

typedef struct sp_gl_material {
    GLuint textures[SP_GL_MAP_COUNT], samplers[SP_GL_MAP_COUNT];
    sp_gl_features features; /* its maps and its finish */
    bool unlit;
} sp_gl_material;

typedef struct sp_gl_materials {
    sp_gl_material *items;
    GLuint *textures; /* by the pack's numbers; 0 for one that is not drawn */
    uint32_t count, texture_count;
    GLuint blocks; /* a uniform block for each material */
    size_t block_stride;
} sp_gl_materials;

sp_status sp_gl_materials_upload(sp_gl_scene *scene);
void sp_gl_materials_free(sp_gl_scene *scene);

/* Sets materials.textures[index], unless it is set already. */
sp_status sp_gl_texture_upload(sp_gl_scene *scene, uint32_t index);

/* Binds the material's block, and those of its maps that are among `features`. */
void sp_gl_material_bind(const sp_gl_scene *scene, uint32_t material, sp_gl_features features);

/* ---- Light ---- */

enum { SP_GL_MAX_PAGES = 256 };

typedef struct sp_gl_mesh_light {
    bool uses_probes;       /* for any of its vertices */
    uint32_t sole_instance; /* if it is lit at each vertex; otherwise SP_NONE */
} sp_gl_mesh_light;

typedef struct sp_gl_lighting {
    GLuint lightmap, directions; /* 0 if the pack has none */
    float page_scales[SP_GL_MAX_PAGES];
    float texel_size[2];
    float exposure;
    bool baked; /* the pack has a lightmap or probes */
    sp_gl_mesh_light *meshes;
    sp_gl_probe_light *probe_lights; /* for each instance */
    uint64_t probe_revision;         /* changes when the probes do, and is never another scene's */
    sp_gl_probe_light open_sky;      /* for terrain without a lightmap */
    sp_gl_lamp lamps[SP_GL_MAX_LAMPS];
    uint32_t lamp_count;
    sp_light *added_lamps; /* the host's */
    uint32_t added_count, added_capacity;
    sp_vec3 *lamp_factors; /* for each of the pack's lights; NULL until one is dimmed */
} sp_gl_lighting;

sp_status sp_gl_lighting_upload(sp_gl_scene *scene);
void sp_gl_lighting_free(sp_gl_scene *scene);

/* The probe light of a drawn instance; NULL if the lightmap covers all of it. Adds to `features`
 * the ways in which that light can be had. */
const sp_gl_probe_light *sp_gl_probe_light_of(sp_gl_scene *scene, sp_vec3 eye,
                                              const sp_draw_instance *drawn,
                                              const sp_light_region *region,
                                              sp_gl_features *features);

bool sp_gl_is_billboard(const sp_pack *pack, const sp_instance *instance);

/* The pack's lights, and after them the host's. */
uint32_t sp_gl_lamp_count(const sp_gl_scene *scene);

/* Gets one of those where the state has it, and as bright as it now is. False if it is baked or
 * off. */
bool sp_gl_lamp_get(const sp_gl_scene *scene, const sp_state *state, uint32_t index,
                    sp_light *light);

/* Fills lighting.lamps with the unbaked lights that matter most at `eye`. */
void sp_gl_choose_lamps(sp_gl_scene *scene, const sp_state *state, sp_vec3 eye);

/* ---- The sky and particles ---- */

typedef struct sp_gl_sky {
    sp_sky source; /* zero if it is black */
    sp_atmosphere atmosphere;
    GLuint map, haze; /* 0 where a plain colour will do */
} sp_gl_sky;

sp_status sp_gl_sky_upload(sp_gl_scene *scene);
void sp_gl_sky_free(sp_gl_scene *scene);

typedef struct sp_gl_sprite sp_gl_sprite;

typedef struct sp_gl_particles {
    sp_particle *simulated; /* of one emitter */
    sp_gl_sprite *sprites;  /* of them all */
    uint32_t simulated_capacity, sprite_capacity;
    sp_gl_texel_buffer buffer;
} sp_gl_particles;

sp_status sp_gl_particles_upload(sp_gl_scene *scene);
void sp_gl_particles_free(sp_gl_scene *scene);

/* ---- The instance buffer ----
 * A record for each drawn instance and one for the terrain, then probe light, then patches. */

enum { SP_GL_RECORD_TEXELS = 6, SP_GL_PATCH_TEXELS = 2 };

/* ---- Terrain ---- */

typedef struct sp_gl_terrain {
    sp_terrain field;
    GLuint heights, vertex_array, indices;
    sp_terrain_light light; /* zero if no tiles are drawn */
    sp_gl_texel_buffer light_nodes;
    GLuint height_bounds; /* 0 until it is first drawn by rays */
    bool by_rays;
} sp_gl_terrain;

/* The patches that have been selected. */
typedef struct sp_gl_patches {
    sp_terrain_patch *items;
    uint32_t count, capacity;
    uint32_t record, first_texel; /* where the terrain and they are in the instance buffer */
    bool by_rays;                 /* then a patch only says that some of the terrain is in view */
} sp_gl_patches;

sp_status sp_gl_terrain_upload(sp_gl_scene *scene);
void sp_gl_terrain_free(sp_gl_scene *scene);
sp_status sp_gl_terrain_select(sp_gl_scene *scene, const sp_view *view,
                               const sp_cull_options *options);

/* The options with which to select a scene's `patches`, whose `by_rays` it sets. */
sp_cull_options sp_gl_terrain_options(const sp_gl_scene *scene, sp_cull_options options,
                                      sp_gl_patches *patches);
uint64_t sp_gl_terrain_triangle_count(const sp_gl_patches *patches);

/* The terrain as an instance whose transform takes (column, value, row) to the world. */
sp_draw_instance sp_gl_terrain_instance(const sp_gl_terrain *terrain);

/* Writes the selected patches from `*texel_count` on, and adds to that. */
void sp_gl_terrain_write_patches(sp_gl_patches *patches, uint32_t record, sp_gl_texel *texels,
                                 uint32_t *texel_count);

/* ---- The scene ---- */

typedef struct sp_gl_sorted_instance sp_gl_sorted_instance;
typedef struct sp_gl_placed sp_gl_placed;

/* What the props of a world bring to the scene that lights them. Zero for a lone scene. */
typedef struct sp_gl_guests {
    sp_gl_world *world;
    uint32_t host; /* the index of the scene's placement there */
    /* In the scene's space. They last only through sp_gl_prepare_light. */
    const sp_light *lamps;
    const sp_gl_mover *movers;
    uint32_t lamp_count, mover_count;
} sp_gl_guests;

/* What is to be drawn of a scene. A world keeps one for each part of itself, and lends it to the
 * scene while that part is prepared or drawn. */
typedef struct sp_gl_prepared {
    /* The scene whose probes, lamps, shadows and reflections light it, and in whose space its
     * instances are: the scene itself, unless these are props in a world. */
    sp_gl_scene *host;
    sp_gl_world *props_of; /* NULL unless they are */
    const sp_state *state;
    sp_draw_list list;
    sp_gl_patches patches;
    sp_gl_texel *texels;
    sp_gl_features *features; /* for each of the list's instances, those that it calls for */
    uint32_t texel_capacity, feature_capacity;
    sp_gl_sorted_instance *sorted;
    uint32_t sorted_capacity;
    sp_gl_texel_buffer instances;
    sp_draw_list spare; /* its batches and ranges, for rewriting the list */
    uint32_t *indices;  /* of progressive meshes */
    uint32_t index_capacity;
    GLuint index_buffer;
    sp_plane clip_planes[SP_MAX_CLIP_PLANES];
    uint32_t clip_plane_count;
    sp_gl_stats stats;
} sp_gl_prepared;

struct sp_gl_scene {
    sp_gl_renderer *renderer;
    const sp_pack *pack; /* its lighting's, and not the one that it was made from */
    sp_pack_info info;
    sp_gl_geometry sets[SP_GL_SET_COUNT];
    sp_gl_materials materials;
    sp_gl_lighting lighting;
    sp_gl_relighting relighting;
    sp_gl_reflections reflections;
    sp_gl_masks masks;
    sp_gl_shadows shadows;
    sp_gl_sky sky;
    sp_gl_fog fog;
    sp_gl_particles particles;
    sp_gl_terrain terrain;
    sp_gl_prepared prepared;
    void *scratch; /* for sp_cull */
    size_t scratch_size;

    /* For worlds. */
    sp_gl_scene *older;
    uint64_t serial; /* the renderer's scene_changes once it had been made */
    uint32_t placement_count;
    sp_gl_guests guests;
    sp_progressive *const *progressive;
};

void sp_gl_prepared_init(const GladGLContext *gl, sp_gl_prepared *prepared);
void sp_gl_prepared_free(const GladGLContext *gl, sp_gl_prepared *prepared);

/* Brings what a host lights things by up to date, for a view in its own space. It comes before any
 * instance's light is looked up. */
sp_status sp_gl_prepare_light(sp_gl_scene *scene, const sp_state *state, const sp_view *view,
                              const sp_cull_options *options);

/* Takes a prepared list and patches the rest of the way: checks them, and uploads their instances.
 * `eye` is in the host's space. `options` and `meshes` may be NULL. If `status` is a failure, it
 * only empties them. */
sp_status sp_gl_finish_preparing(sp_gl_scene *scene, sp_status status, sp_vec3 eye,
                                 const sp_cull_options *options, sp_progressive *const *meshes);

/* sp_cull, into a list that grows as it must. */
sp_status sp_gl_cull(sp_gl_scene *scene, const sp_state *state, const sp_view *view,
                     const sp_cull_options *options, sp_draw_list *list);

/* A damaged pack may get a wrong answer from the core, which a GPU must not be given. */
bool sp_gl_batch_fits(const sp_gl_scene *scene, const sp_draw_list *list, const sp_batch *batch);

/* Draws ranges of the bound indices, and returns the number of draw calls. */
uint32_t sp_gl_draw_ranges(const GladGLContext *gl, const sp_draw_range *ranges,
                           uint32_t range_count, uint32_t instance_count);

/* Rewrites the prepared list, which is at level 0, for sp_gl_prepare_progressive. */
sp_status sp_gl_swap_in_progressive(sp_gl_scene *scene, sp_progressive *const *meshes);

#endif
