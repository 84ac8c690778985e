/* Finding the files that a model names, and turning its images into textures. */
#ifndef SP_IMPORT_FILES_H
#define SP_IMPORT_FILES_H

#include "tools/common/model/image.h"
#include "tools/scenec/import/importer.h"

typedef struct sp_found {
    const char
        *name; /* for the pack: relative to the model, or to the allowed folder that holds it */
    const char *path; /* ready to open; NULL for what is embedded in the model */
    sp_bytes file;    /* once read. An image with none is missing or unusable, and was warned of */
    const char *guessed_for; /* the relative name that it matches but for folders, or NULL */
    bool outside;            /* it was not found because it lies outside the allowed folders */
} sp_found;

/* What follows the last slash or backslash. */
const char *sp_base_name(const char *path);

/* The model's file name without its folder and extension. */
const char *sp_model_stem(sp_importer *importer);

/* Looks for the image or MTL file that `referrer` calls `name`, within the allowed folders. A NULL
 * `referrer` is the model itself. */
bool sp_find_file(sp_importer *importer, const sp_found *referrer, const char *name,
                  sp_found *found);

/* The same for raw data, which fewer folders are allowed for. */
bool sp_find_buffer(sp_importer *importer, const char *name, sp_found *found);

/* After either has failed: the cause and the remedy, to follow the file's name in a message. */
const char *sp_why_not_found(const sp_found *found);

/* Whether the file at `path` exists, in a folder that is allowed for raw data. */
bool sp_may_read(sp_importer *importer, const char *path);

/* Once the model is read: enters in `importer->wrong_guesses` each image that was found by dropping
 * folders from its name, and belongs to another name. If there are any, read the model again. */
bool sp_list_wrong_guesses(sp_importer *importer);

/* After the last reading: warns of the guesses, and fails if a buffer's was wrong. */
sp_result sp_report_guesses(sp_importer *importer);

/* Reads `found->path` into `found->file`, unless it is above the limit on size. */
sp_result sp_read_found(sp_importer *importer, sp_found *found);

/* These two warn of an image that is missing or unreadable, once for each name, and fail for one
 * that is too large. */
sp_result sp_find_image(sp_importer *importer, const sp_found *referrer, const char *name,
                        sp_found *image);
sp_result sp_embedded_image(sp_importer *importer, const char *name, sp_bytes file,
                            sp_found *image);

/* An image that the importer has computed. Equal ones are held once. */
sp_found sp_made_image(sp_importer *importer, const char *name, const sp_image *pixels);

/* Whether sp_find_image has read the file. */
bool sp_is_read_image(sp_importer *importer, const sp_found *found);

/* Points one of a material's maps (an SP_DISK_MAP_*) at `image`, if that is usable. */
void sp_set_map(sp_importer *importer, sp_disk_material *material, uint32_t map,
                const sp_found *image);

/* Sets the colour map, and cuts it out with `opacity`. Either may be unusable; without a colour
 * image the map is placed as `opacity_map` says. */
void sp_set_color_map(sp_importer *importer, sp_disk_material *material, const sp_found *color,
                      const sp_found *opacity, const sp_disk_map *opacity_map);

/* Older formats keep normal maps and height maps in one slot. This sets the normal map if `image`
 * looks like one, and otherwise warns. */
void sp_set_bump_map(sp_importer *importer, sp_disk_material *material, const sp_found *image);

/* Where an emission map replaces the colour, exporters leave that black. This makes it white. */
void sp_whiten_mapped_emission(sp_disk_material *material);

#endif
