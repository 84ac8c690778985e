/* How the packs are to be drawn, in the window or in a picture. */
#ifndef SP_SCENEVIEW_RENDER_SETTINGS_H
#define SP_SCENEVIEW_RENDER_SETTINGS_H

#include "scenepack_gl.h"

/* The names of the choices, in the order of their values. */
#define SP_MODE_NAMES                                                                              \
    "lit|albedo|light|depth|normals|texels|levels|overdraw|specular" /* sp_gl_mode */
#define SP_CULLING_NAMES "none|frustum|pvs|portals|all"
#define SP_TERRAIN_NAMES "patches|rays" /* sp_gl_terrain_method */
#define SP_OVERLAY_NAMES "none|wireframe|cells|portals|octree|bvh|probes|reflections"

typedef enum sp_culling {
    SP_CULLING_NONE,
    SP_CULLING_FRUSTUM,
    SP_CULLING_PVS,
    SP_CULLING_PORTALS,
    SP_CULLING_ALL
} sp_culling;

typedef enum sp_overlay {
    SP_OVERLAY_NONE,
    SP_OVERLAY_WIREFRAME,
    SP_OVERLAY_CELLS,
    SP_OVERLAY_PORTALS,
    SP_OVERLAY_OCTREE,
    SP_OVERLAY_BVH,
    SP_OVERLAY_PROBES,
    SP_OVERLAY_REFLECTIONS
} sp_overlay;

typedef struct sp_render_settings {
    uint32_t mode;            /* an sp_gl_mode */
    uint32_t culling;         /* an sp_culling */
    uint32_t overlay;         /* an sp_overlay */
    uint32_t terrain;         /* an sp_gl_terrain_method */
    double terrain_triangles; /* a budget in place of the error; 0 for none */
    double lod_error;         /* pixels; 0 is full detail */
    double lod;               /* the level that everything takes; negative to go by the error */
    double progressive; /* the share of their triangles that progressive meshes keep; or negative */
    double exposure;    /* 0 to meter it */
    double samples;     /* for each pixel */
    double seconds;     /* of the clock that effects follow */
} sp_render_settings;

#endif
