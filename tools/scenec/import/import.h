/* The import stage: from an artist's file to the scene model, in metres with Y up. */
#ifndef SP_IMPORT_IMPORT_H
#define SP_IMPORT_IMPORT_H

#include "tools/common/settings/settings.h"

/* Appends one input to `source`, at its place. Textures and materials that `source` already has
 * are shared, and so are the meshes of a file that is imported again. The file is read in a child
 * process, so a crash or a hang is an error about it. Every file read goes into `files_read`. */
sp_result sp_import(sp_build *build, const sp_input_settings *input,
                    const sp_import_settings *settings, sp_source *source);

/* Whether a file found in a folder is a model, judged by its extension alone. */
bool sp_import_is_model(const char *path);

#endif
