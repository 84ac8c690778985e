/* The import stage: from an artist's file to the scene model, in metres with Y up. */
#ifndef SP_IMPORT_IMPORT_H
#define SP_IMPORT_IMPORT_H

#include "tools/common/base/os.h"
#include "tools/common/settings/settings.h"

#define SP_IMPORT_ROLE "import"

/* Appends one input to `source`, at its place. Textures and materials that `source` already has
 * are shared, and so are the meshes of a file that is imported again. The file is read by `worker`,
 * which is started if it is not running, so a crash or a hang is an error about that file. */
sp_result sp_import(sp_build *build, sp_process *worker, const sp_input_settings *input,
                    const sp_import_settings *settings, sp_source *source);

/* The second half of that, for a scene that has been read. It renumbers `scene` in place. Only if
 * it is `repeated` are its meshes looked for in `source`. */
void sp_import_append(sp_build *build, const sp_input_settings *input, sp_source *scene,
                      bool repeated, sp_source *source);

/* The main of a worker with SP_IMPORT_ROLE. */
_Noreturn void sp_import_serve(void);

/* Whether a file found in a folder is a model, judged by its extension alone. */
bool sp_import_is_model(const char *path);

/* Of the library that is running, as 10000 * major + 100 * minor + patch. */
uint32_t sp_assimp_version(void);

#endif
