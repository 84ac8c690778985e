/* The reading of one model file, which happens in a worker process.
 *
 *     file -> our reader, or a filter and Assimp -> units and axes -> checks -> scene
 *
 * docs/importing.md says which formats go which way, and why. */
#ifndef SP_IMPORT_IMPORTER_H
#define SP_IMPORT_IMPORTER_H

#include "tools/common/base/string_map.h"
#include "tools/common/settings/settings.h"

/* The stated limits on one file. */
#define SP_IMPORT_MAX_FILE_SIZE ((size_t)1 << 31)
#define SP_IMPORT_MAX_ELEMENTS 100000000u /* vertices or faces of a mesh */
#define SP_IMPORT_MAX_NODES 2000000u
#define SP_IMPORT_MAX_DEPTH 1024u
#define SP_IMPORT_MAX_COORDINATE 1e12 /* the cube of it still fits a float */

#define SP_IMPORT_MEMORY_MESSAGE                                                                   \
    "reading it needs more than %u MB; if the file is sound, raise import.memory_limit"

/* The colour of a surface whose file gives none. White would bounce light for ever. */
#define SP_IMPORT_GREY 0.8f

/* Transmission is drawn as blending. Clear glass keeps this alpha, so that it can be seen. */
#define SP_CLEAR_GLASS_ALPHA 0.2f

/* The side of an area light whose file gives it no size, in metres. */
#define SP_UNKNOWN_AREA_LIGHT_SIDE 0.25f

/* The name of a material that the file does not define. Its address marks such a material. */
extern const char sp_default_material_name[];

/* What a file has that a pack cannot. */
typedef struct sp_losses {
    size_t lines_and_points;
    size_t not_finite; /* triangles */
    bool skins;
    bool animation;
    bool subdivision;
} sp_losses;

/* With only `build` set it opens no files, and a reader is a function of its bytes alone.
 * Everything is allocated from the build's arena. */
typedef struct sp_importer {
    sp_build *build;
    const char *path;
    const sp_import_settings *settings;
    bool resized; /* the input has a scale of its own, so the model's size is not suspect */
    bool is_from_sketchup, is_maya_obj, is_blender_dae;
    const float *facet_colors; /* of a binary STL: linear RGB for each, or NULL */
    sp_source scene;
    sp_matrix conversion; /* from the scene as it was read to metres with Y up */
    sp_losses losses;
    sp_string_map textures; /* by use and names */
    sp_string_map images;   /* those asked for, by name, into `image_files` */
    SP_LIST(struct sp_found) image_files;
    struct sp_file_search *search; /* made when the model first names a file */
    sp_string_map wrong_guesses;   /* names of images that are not to be guessed at again */
} sp_importer;

/* ---- Formats ---- */

/* Fills `importer->scene` in the file's own unit and axes, and replaces `importer->conversion` if
 * the file states them. `file` has a NUL after it, and may be overwritten. */
typedef sp_result sp_model_reader(sp_importer *importer, sp_bytes file);

sp_model_reader sp_read_gltf, sp_read_fbx, sp_read_obj, sp_read_ply, sp_read_3mf;

/* Checks and mends a file for Assimp. `filtered` is empty if nothing is left for it to read. */
typedef sp_result sp_filter(sp_importer *importer, sp_bytes file, sp_bytes *filtered);

sp_filter sp_filter_stl, sp_filter_dae, sp_filter_zae;

/* What must be known of a format to make sense of Assimp's result. */
typedef enum sp_format_kind {
    SP_FORMAT_PLAIN,  /* Assimp leaves its axes and units alone */
    SP_FORMAT_Z_UP,   /* the same, and Z is up by definition */
    SP_FORMAT_TURNED, /* Z is up, and Assimp turns it */
    SP_FORMAT_3DS,
    SP_FORMAT_DAE,
    SP_FORMAT_STL
} sp_format_kind;

/* Fills `importer->scene` from `importer->path`, in metres with Y up. */
sp_result sp_read_model(sp_importer *importer);

/* The reader of the formats that have none of their own. */
sp_result sp_read_with_assimp(sp_importer *importer, sp_format_kind kind, sp_bytes file);

/* Drops what is empty or unused, refuses what is beyond the limits, and warns of what was lost. */
sp_result sp_check_scene(sp_importer *importer);

/* ---- Building the scene ---- */

/* Each gives the new item's index. `name` must last as long as the scene. */
uint32_t sp_add_node(sp_importer *importer, const char *name, uint32_t parent);
uint32_t sp_add_grey_material(sp_importer *importer, const char *name);
uint32_t sp_add_empty_mesh(sp_importer *importer, uint32_t material);

/* Fails if `count` more nodes would pass the limit. */
sp_result sp_room_for_nodes(sp_importer *importer, size_t count);

/* Gives a node the meshes from `first` on. */
void sp_set_parts(sp_importer *importer, uint32_t node, uint32_t first, uint32_t count);

/* Moves the brightness of `light`'s colour into its intensity, and leaves out a dark light. */
void sp_add_light(sp_importer *importer, sp_source_light light);

/* Gives a node those of its light's custom properties that it does not have itself. Modelling
 * programs let an artist put one on either. */
void sp_adopt_properties(sp_importer *importer, uint32_t node, const sp_source_property *properties,
                         uint32_t count);

/* Outside glTF a light's strength has no unit. This is the intensity, in candela or lux, that a
 * strength of 1 has in a light of that SP_DISK_LIGHT_* type. */
float sp_intensity_of_unit_strength(uint32_t type);

/* The roughness whose highlight is as wide as that of a Phong exponent. */
float sp_roughness_of_phong(float exponent);

/* Takes the file's unit to be `metres`, unless the user gives a scale, which is then meant for the
 * file's bare numbers. */
void sp_suggest_unit(sp_importer *importer, double metres);

/* Multiplies every node without a parent by `matrix`, from the left. */
void sp_transform_roots(sp_source *scene, const sp_matrix *matrix);

/* Scales, turns by a quaternion (x, y, z, w) of any length, and then moves. */
sp_matrix sp_matrix_from_pose(const double position[3], const double rotation[4],
                              const double scale[3]);
sp_matrix sp_matrix_from_scale(double scale);

/* The rotation that brings +Z to +Y. */
extern const sp_matrix sp_z_up_to_y_up;

/* Whether every number is finite and within the limit on coordinates. */
bool sp_within_reach(const double *numbers, size_t count);

/* A box in doubles. Zero is empty. */
typedef struct sp_extent {
    bool any;
    double low[3], high[3];
} sp_extent;

void sp_extent_add(sp_extent *extent, const double point[3]);
double sp_extent_width(const sp_extent *extent);

#endif
