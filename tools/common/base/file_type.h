/* What a file is to a user: enough to know what would be lost by replacing it. */
#ifndef SP_COMMON_FILE_TYPE_H
#define SP_COMMON_FILE_TYPE_H

#include "tools/common/base/arena.h"

typedef enum sp_file_type {
    SP_TYPE_OTHER,
    SP_TYPE_PACK,
    SP_TYPE_DOWNLOAD,
    SP_TYPE_MODEL,      /* in any format, whether or not we read it */
    SP_TYPE_MODEL_PART, /* a buffer or a material library */
    SP_TYPE_EXPORT,     /* a model or a part that has our exporter's mark */
    SP_TYPE_IMAGE,
    SP_TYPE_SCENE_FILE,
    SP_TYPE_BUILD_SCRIPT, /* of Make, Ninja or CMake */
    SP_TYPE_DEPFILE
} sp_file_type;

/* A glb that we export has this as its generator. A text file has it in a comment on line 1. */
#define SP_EXPORT_MARK "Scenepack "

/* By its extension alone. */
sp_file_type sp_file_type_of_name(const char *path);

/* Of a regular file: by its first bytes, or else its name or that of the file it links to. */
sp_file_type sp_file_type_of(sp_arena *scratch, const char *path);

#endif
