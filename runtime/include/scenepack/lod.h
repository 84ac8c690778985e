/* Levels of detail and progressive meshes. */
#ifndef SCENEPACK_LOD_H
#define SCENEPACK_LOD_H

#include "scenepack/geometry.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Levels of detail ----
 * Each chunk of each instance picks its own level, and any mix of levels fits together. Culling
 * makes these choices for you; the calls here are for engines that walk the chunks themselves.
 * `chunk` is an index into the pack's chunks, and must be one of the instance's mesh. */

/* One level of a chunk. Lengths are in the mesh's own space. */
typedef struct sp_lod_level {
    float surface_error; /* the largest distance between it and level 0 */
    float visible_error; /* what selection goes by: it also counts sliding colour and light */
    uint32_t triangle_count;
    uint32_t span_count;
    uint32_t reserved[4];
} sp_lod_level;

/* Triangles that share their traits. At level 0 some may lack SP_TRAIT_DRAW. */
typedef struct sp_lod_span {
    sp_traits traits;
    uint32_t geometry; /* the sp_geometry_set that they are in */
    uint32_t first_triangle, triangle_count;
    uint32_t reserved[5];
} sp_lod_span;

/* Level 0 included, so 1 in a pack without levels. 0 if an index is bad. */
SP_API uint32_t sp_lod_level_count(const sp_pack *pack, uint32_t instance, uint32_t chunk);

/* A `level` beyond the coarsest stands for the coarsest. */
SP_API sp_status sp_lod_level_get(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                                  uint32_t level, sp_lod_level *info);
SP_API sp_status sp_lod_span_get(const sp_pack *pack, uint32_t instance, uint32_t chunk,
                                 uint32_t level, uint32_t index, sp_lod_span *span);

/* A parent stands for several chunks of a mesh from afar, with levels that have lost the borders
 * among them. This gives the parent of a chunk or of a parent, or SP_NONE. The calls above and
 * sp_lod_select take a parent in place of `chunk`. Its level 0 has no triangles, and means that
 * those under it choose for themselves; at any other, it is drawn once in place of them all.
 * Culling uses parents; a program that walks the chunks may ignore them. */
SP_API uint32_t sp_lod_parent(const sp_pack *pack, uint32_t chunk);

/* What one view chose before, which hysteresis and cross-fades need. Give each view its own. */
typedef struct sp_lod_history sp_lod_history;

SP_API size_t sp_lod_history_size(const sp_pack *pack);

/* Starts a history in `memory`; call it again after a cut of the camera. `*history` is NULL after a
 * failure. */
SP_API sp_status sp_lod_history_init(const sp_pack *pack, void *memory, size_t size,
                                     sp_lod_history **history);

/* Call it once before each frame, with the time since the last. Returns true if the last frame
 * showed a cross-fade, so a program that draws on demand should draw again. */
SP_API bool sp_lod_history_advance(sp_lod_history *history, float seconds);

/* Who is looking, and how much error they accept. A shadow or mirror view should use the main
 * view's, so that it draws the same triangles. Culling writes to the history, so views that share
 * one must be culled one at a time. */
typedef struct sp_lod_view {
    uint32_t size;
    sp_vec3 eye;
    float pixel_scale;       /* pixels that one metre covers at one metre; see sp_view_lod */
    uint32_t orthographic;   /* 1 if it covers as many at any distance */
    float pixel_error;       /* default 1; 0 is full detail, with nothing hidden */
    float hysteresis;        /* coarsen only once the error is this share below that; default 0.2 */
    float fade_seconds;      /* the length of a cross-fade; default 0.3, and 0 switches at once */
    float hide_pixels;       /* an instance that is narrower than this is not drawn; default 0 */
    float show_pixels;       /* it fades in from there up to this width; default 0 */
    uint32_t forced_level;   /* every chunk takes this level or its coarsest; default SP_NONE */
    sp_lod_history *history; /* NULL, the default, for no hysteresis and no cross-fades */
    uint32_t reserved[8];
} sp_lod_view;

/* The eye is at the origin, with 60 degrees on 1080 pixels. */
SP_API sp_lod_view sp_lod_view_defaults(void);

typedef struct sp_lod_draw {
    uint32_t level;
    float fade; /* 1 unless it is fading; see sp_draw_instance */
} sp_lod_draw;

typedef struct sp_lod_choice {
    uint32_t draw_count;  /* 0 if it is too small to see, and 2 in a cross-fade */
    float allowed_error;  /* in the mesh's space, as sp_progressive_set_error takes it */
    sp_lod_draw draws[2]; /* the level that it is going to comes first */
    uint32_t reserved[6];
} sp_lod_choice;

/* Picks the coarsest level whose visible error covers at most `pixel_error`. `transform` is where
 * the instance is now, or NULL for where it was compiled. Asking twice in a frame gives the same
 * answer. It writes to the history, so threads that share one must ask about different chunks. */
SP_API sp_status sp_lod_select(const sp_pack *pack, const sp_lod_view *view, uint32_t instance,
                               uint32_t chunk, const sp_transform *transform,
                               sp_lod_choice *choice);

/* Steers `pixel_error` so that a cost, such as triangles or milliseconds, stays within a target. */
typedef struct sp_lod_budget {
    float target;    /* in the unit of the costs that you report */
    float min_error; /* pixels: it refines no further, however cheap the frame; default 1 */
    float max_error; /* pixels: it coarsens no further, however dear; default 64 */
    uint32_t reserved[5];
    float private_state[8];
} sp_lod_budget;

SP_API sp_lod_budget sp_lod_budget_defaults(void);

/* Takes what the last frame cost, and returns the `pixel_error` for the next. */
SP_API float sp_lod_budget_update(sp_lod_budget *budget, float cost);

/* ---- Progressive meshes ----
 * A pack built with `lod.progressive` can give a chunk at any triangle count. The vertices stay
 * where they are, in SP_GEOMETRY_LOD; only an index buffer in your memory changes. */

typedef struct sp_progressive sp_progressive;

/* 0 if the chunk has no progressive mesh: draw its levels instead. */
SP_API size_t sp_progressive_size(const sp_pack *pack, uint32_t chunk);

/* Starts at the base mesh. The result lives in `memory` and points to `pack`. SP_ERR_MISSING if
 * the chunk has no progressive mesh. `*mesh` is NULL after a failure. */
SP_API sp_status sp_progressive_init(const sp_pack *pack, uint32_t chunk, void *memory, size_t size,
                                     sp_progressive **mesh);

/* These refine or coarsen, in time proportional to the change: to the finest mesh with at most
 * `count` triangles (or the base mesh), and to the coarsest within `error` (0 is level 0). */
SP_API sp_status sp_progressive_set_triangles(sp_progressive *mesh, uint32_t count);
SP_API sp_status sp_progressive_set_error(sp_progressive *mesh, float error);

typedef struct sp_progressive_info {
    const uint32_t *indices; /* 3 * max_triangles of them; the spans say which are in use */
    float error;             /* visible error, in the mesh's space */
    uint32_t triangle_count, min_triangles, max_triangles;
    uint32_t span_count;
    uint32_t first_vertex, vertex_count;   /* the indices in use lie in this range */
    uint32_t first_changed, changed_count; /* the indices that the last call may have written */
    uint32_t split_count;                  /* how many are applied */
    uint32_t reserved[4];
} sp_progressive_info;

SP_API sp_status sp_progressive_get_info(const sp_progressive *mesh, sp_progressive_info *info);

/* The span's triangles are in sp_progressive_info.indices, and its vertices in SP_GEOMETRY_LOD. */
SP_API sp_status sp_progressive_span_get(const sp_progressive *mesh, uint32_t index,
                                         sp_lod_span *span);

/* Geomorph targets: `targets[i]` is the vertex that vertex `first_vertex + i` turns into when the
 * mesh is coarsened to `triangle_count`. Blend each vertex towards its target, then coarsen, and
 * nothing jumps. `count` is the mesh's `vertex_count`; with SP_ERR_FULL no target is written. */
SP_API sp_status sp_progressive_morph_targets(const sp_progressive *mesh, uint32_t triangle_count,
                                              uint32_t *targets, uint32_t capacity,
                                              uint32_t *count);

#ifdef __cplusplus
}
#endif

#endif
