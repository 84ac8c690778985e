/* Paths as text, with forward slashes. Nothing here looks at the disk. */
#ifndef SP_COMMON_PATH_H
#define SP_COMMON_PATH_H

#include "tools/common/base/arena.h"

/* Of "art/crate.v2.obj": "crate.v2.obj", ".obj", "art/" and "art/crate.v2". Any may be "". */
const char *sp_path_name(const char *path);
const char *sp_path_extension(const char *path);
const char *sp_path_folder(sp_arena *arena, const char *path);
const char *sp_path_without_extension(sp_arena *arena, const char *path);

/* `path` as seen from `folder`, which may be "" and need not end in a slash. */
const char *sp_path_join(sp_arena *arena, const char *folder, const char *path);

#endif
