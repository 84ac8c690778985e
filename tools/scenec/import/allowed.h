/* The folders that a model may name files in. */
#ifndef SP_IMPORT_ALLOWED_H
#define SP_IMPORT_ALLOWED_H

#include "tools/common/settings/settings.h"

typedef enum sp_allowed_reason {
    SP_ALLOWED_OWN = 1,       /* the model's; a linked model has two */
    SP_ALLOWED_NEIGHBOUR = 2, /* its parent, or ../textures */
    SP_ALLOWED_SEARCHED = 4,  /* in import.texture_paths */
    SP_ALLOWED_PROJECT = 8,   /* the scene file's, or one given as an input */

    /* Any bytes will do as a buffer, so those get less reach than images and MTL files. */
    SP_ALLOWED_FOR_BUFFERS = SP_ALLOWED_OWN | SP_ALLOWED_SEARCHED | SP_ALLOWED_PROJECT,
    SP_ALLOWED_FOR_IMAGES = SP_ALLOWED_FOR_BUFFERS | SP_ALLOWED_NEIGHBOUR
} sp_allowed_reason;

typedef struct sp_allowed_folder {
    const char *path; /* real, and ending in a slash */
    const char *name; /* what a pack shows in place of that */
    sp_allowed_reason reason;
} sp_allowed_folder;

/* The model's own come first. */
typedef SP_LIST(sp_allowed_folder) sp_allowed_folders;

sp_allowed_folders sp_list_allowed_folders(sp_arena *arena, const char *model_path,
                                           const sp_import_settings *settings);

/* A name for the file at `path` that shows nothing above the folder that holds it. NULL if it is
 * in no folder that is allowed for one of `reasons`. */
const char *sp_allowed_name(sp_arena *arena, const sp_allowed_folders *all, uint32_t reasons,
                            const char *path);

#endif
