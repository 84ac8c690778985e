/* Every setting of a build, resolved. The option table says what each means to a user, and gives
 * its default and its range. */
#ifndef SP_COMMON_SETTINGS_H
#define SP_COMMON_SETTINGS_H

#include "tools/common/model/source.h"

/* A number that is chosen from the scene. */
#define SP_AUTO 0

typedef enum sp_up_axis { SP_UP_AUTO, SP_UP_Y, SP_UP_Z } sp_up_axis;

typedef struct sp_input_settings {
    const char *path; /* ready to open */
    const char *name; /* of the node that holds it; NULL for none */
    double position[3];
    double rotation[4]; /* a quaternion: x, y, z, w */
    double scale[3];
} sp_input_settings;

typedef struct sp_import_settings {
    double scale;
    sp_up_axis up;
    SP_LIST(const char *) texture_paths;   /* folders to search */
    SP_LIST(const char *) allowed_folders; /* the scene file's, and those given as inputs */
    uint32_t time_limit;                   /* seconds for one file */
    uint32_t memory_limit;                 /* megabytes for one file */
} sp_import_settings;

typedef struct sp_mesh_settings {
    double smooth_angle; /* generated normals are smooth across edges up to this angle */
} sp_mesh_settings;

typedef enum sp_texture_storage {
    SP_STORE_COMPRESSED,
    SP_STORE_UNCOMPRESSED,
    SP_STORE_REFERENCE
} sp_texture_storage;

typedef struct sp_texture_settings {
    sp_texture_storage storage;
    uint32_t max_size; /* larger images lose their first mips */
} sp_texture_settings;

/* All but the last are the SP_DISK_VOLUME_* of the same name. */
typedef enum sp_tree_volume {
    SP_TREE_VOLUME_BOX,
    SP_TREE_VOLUME_SPHERE,
    SP_TREE_VOLUME_OBB,
    SP_TREE_VOLUME_KDOP,
    SP_TREE_VOLUME_AUTO
} sp_tree_volume;

typedef struct sp_tree_settings {
    uint32_t octree_leaf_triangles;
    uint32_t octree_depth;
    uint32_t octree_nodes;
    uint32_t bsp_nodes; /* for one tree */
    bool spatial_splits;
    sp_tree_volume volume;
} sp_tree_settings;

typedef enum sp_switch { SP_SWITCH_OFF, SP_SWITCH_ON, SP_SWITCH_AUTO } sp_switch;

typedef struct sp_sky_settings {
    bool given;
    double radiance[3];
    SP_LIST(const char *) images; /* none, a panorama, or faces +X -X +Y -Y +Z -Z */
    double intensity;             /* multiplies the images */
    const char *group;            /* its light group; NULL or "" for none */
} sp_sky_settings;

/* One member of light.groups, which has a factor, or of light.hours, which has hours. */
typedef struct sp_group_settings {
    const char *name;
    double factor[3];
    SP_LIST(double) hours;
    const char *file, *place; /* where it was written, as for a rule */
} sp_group_settings;

typedef struct sp_light_settings {
    bool enabled;
    double texels_per_metre; /* or SP_AUTO */
    uint32_t texel_budget;   /* what SP_AUTO may spend */
    uint32_t samples;
    uint32_t bounces;
    bool denoise;
    uint32_t directional;  /* an sp_switch */
    uint32_t shadow_masks; /* an sp_switch */
    uint32_t daylight;     /* an sp_switch */
    double probe_spacing;  /* or SP_AUTO */
    uint32_t probe_budget; /* what SP_AUTO may spend */
    sp_sky_settings sky;
    SP_LIST(sp_sky_settings) skies; /* more, which add to it */
    SP_LIST(sp_source_light) lights;
    SP_LIST(sp_group_settings) groups; /* for the stages, see sp_source.light_groups */
    SP_LIST(sp_group_settings) hours;
    double hour;
} sp_light_settings;

/* In the artist's coordinates. */
typedef struct sp_placed_probe {
    double position[3];
} sp_placed_probe;

typedef struct sp_reflection_settings {
    bool enabled;
    bool everywhere; /* for what the game adds, and not only for the scene's own glossy surfaces */
    uint32_t max_probes;
    uint32_t max_size; /* texels across a probe */
    double max_megabytes;
    SP_LIST(sp_placed_probe) probes;
} sp_reflection_settings;

#define SP_MAX_LOD_RATIOS 31

typedef struct sp_lod_settings {
    bool enabled;
    SP_LIST(double) ratios;
    bool progressive;
} sp_lod_settings;

/* In the artist's coordinates. */
typedef struct sp_view_volume {
    double low[3], high[3];
} sp_view_volume;

typedef struct sp_vis_settings {
    bool enabled;
    double smallest_hole; /* or SP_AUTO */
    SP_LIST(sp_view_volume) view_volumes;
    uint32_t occluders; /* the most triangles kept for run-time occlusion */
    double effort;      /* the share of its usual work that the bake may do */
} sp_vis_settings;

typedef struct sp_terrain_settings {
    const char *heightmap; /* NULL for no terrain */
    double size[2];
    double height[2];
    bool has_height;
    uint32_t samples[2]; /* columns and rows of a headerless file; 0 if not given */
    double position[3];  /* of the first sample, at height 0 */
    double color[3];
    bool has_color;      /* without one it is white under a texture, and otherwise like grass */
    const char *texture; /* or NULL */
    double tile;         /* metres for one repeat of the texture; 0 stretches it over the map */
    const char *surface;
} sp_terrain_settings;

typedef enum sp_fog_setting {
    SP_FOG_SETTING_NONE,
    SP_FOG_SETTING_LINEAR,
    SP_FOG_SETTING_EXPONENTIAL,
    SP_FOG_SETTING_HEIGHT,
    SP_FOG_SETTING_TABLE
} sp_fog_setting;

typedef struct sp_fog_row_settings {
    double distance, share;
} sp_fog_row_settings;

typedef struct sp_fog_volume_settings {
    double low[3], high[3];
    double density;
    bool has_color; /* without one it takes the fog's, or is white if it is lit */
    double color[3];
    bool lit;
    const char *texture; /* or NULL for an even density */
    uint32_t slices;
} sp_fog_volume_settings;

typedef struct sp_fog_settings {
    sp_fog_setting type;
    bool has_color; /* without one it takes the sky's */
    double color[3];
    double start, end;
    double density; /* per metre; for height fog, at `height` */
    double height;
    double falloff; /* metres of climb that thin height fog by a factor of e */
    SP_LIST(sp_fog_row_settings) table;
    SP_LIST(sp_fog_volume_settings) volumes;
} sp_fog_settings;

typedef struct sp_emitter_settings {
    const char *node; /* NULL, or the name of a node that carries it */
    double position[3];
    double radius; /* of the ball that particles start in */
    double rate;   /* particles a second */
    double lifetime;
    double velocity[3];
    double spread; /* the most random speed added, in any direction */
    double acceleration[3];
    SP_LIST(double) size;  /* evenly spaced over a particle's life */
    SP_LIST(double) color; /* the same, four numbers each */
    bool additive;         /* it glows, with `color` in nits; otherwise the scene lights it */
    const char *texture;   /* or NULL for a soft disc */
    uint32_t seed;
} sp_emitter_settings;

typedef struct sp_effect_settings {
    double sky_rotation; /* degrees a second about Y */
    sp_fog_settings fog;
    SP_LIST(sp_emitter_settings) emitters;
} sp_effect_settings;

typedef struct sp_world_settings {
    double tile;   /* the side of a tile; 0 makes one pack */
    double effort; /* the share of the budgets for light and visibility that a tile may spend */
} sp_world_settings;

/* Limits that fail the build. Zero is no limit. */
typedef struct sp_budget_settings {
    double pack_megabytes;
    double triangles;
    double visible_triangles;
} sp_budget_settings;

/* What a rule, a custom property or a name tag can decide. */
typedef enum sp_rule_property {
    SP_RULE_SKIP,
    SP_RULE_DRAW,
    SP_RULE_COLLIDE,
    SP_RULE_OCCLUDE,
    SP_RULE_SHADOW,
    SP_RULE_DYNAMIC,
    SP_RULE_DOOR,
    SP_RULE_TRIGGER,
    SP_RULE_SKY,
    SP_RULE_TWO_SIDED,
    SP_RULE_SWITCH,
    SP_RULE_BILLBOARD,
    SP_RULE_LOD,
    SP_RULE_LIGHTING,
    SP_RULE_LIGHTMAP_SCALE,
    SP_RULE_SURFACE,
    SP_RULE_LAYERS,
    SP_RULE_ALPHA_MODE,
    SP_RULE_EMISSION_SCALE,
    SP_RULE_REFLECTS,
    SP_RULE_REFLECTED,
    SP_RULE_REFLECTION_PROBE,
    SP_RULE_LIGHT_GROUP,
    SP_RULE_BAKE, /* this and the rest are about lamps alone */
    SP_RULE_CANDELA,
    SP_RULE_LUX,
    SP_RULE_LIGHT_SCALE,
    SP_RULE_LIGHT_COLOR,
    SP_RULE_LIGHT_RADIUS,
    SP_RULE_LIGHT_INNER,
    SP_RULE_LIGHT_OUTER,
    SP_RULE_LIGHT_SIZE,
    SP_RULE_PROPERTY_COUNT
} sp_rule_property;

typedef enum sp_lit_by { SP_LIGHTING_LIGHTMAP, SP_LIGHTING_PROBES } sp_lit_by;

typedef enum sp_alpha_override {
    SP_ALPHA_MODE_AUTO,
    SP_ALPHA_MODE_OPAQUE,
    SP_ALPHA_MODE_MASK,
    SP_ALPHA_MODE_BLEND
} sp_alpha_override;

typedef struct sp_rule_value {
    bool given;
    union {
        bool flag;
        uint32_t integer; /* the index of a choice, or a bit for each layer */
        double number;
        double pair[2], color[3];
        const char *text;
    };
} sp_rule_value;

typedef struct sp_rule {
    const char *node, *material; /* globs, or NULL to match any */
    sp_rule_value values[SP_RULE_PROPERTY_COUNT];
    const char *file;  /* where it was written, */
    const char *place; /* such as "line 12, column 5" */
    bool shared;       /* it serves many scenes, so it need not match anything in this one */
} sp_rule;

typedef struct sp_settings {
    SP_LIST(sp_input_settings) inputs;
    sp_import_settings import;
    sp_mesh_settings mesh;
    sp_texture_settings textures;
    sp_tree_settings trees;
    sp_light_settings light;
    sp_reflection_settings reflections;
    sp_lod_settings lod;
    sp_vis_settings vis;
    sp_terrain_settings terrain;
    sp_effect_settings effects;
    SP_LIST(sp_rule) rules;
    sp_world_settings world;
    sp_budget_settings budgets;
} sp_settings;

/* The settings of a build that sets nothing. Lists are allocated from `arena`. */
void sp_settings_defaults(sp_arena *arena, sp_settings *settings);

#endif
