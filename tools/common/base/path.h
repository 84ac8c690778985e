/* Paths as text, with forward slashes. Nothing here looks at the disk. */
#ifndef SP_COMMON_PATH_H
#define SP_COMMON_PATH_H

#include "tools/common/base/arena.h"

/* Of "art/crate.v2.obj": "crate.v2.obj", ".obj", "art/" and "art/crate.v2". Any may be "". */
const char *sp_path_name(const char *path);
const char *sp_path_extension(const char *path);
const char *sp_path_folder(sp_arena *arena, const char *path);
const char *sp_path_without_extension(sp_arena *arena, const char *path);

/* The length of "/", or where there are drives also of "C:/" or "//server/share/"; 0 if the path is
 * relative. */
size_t sp_path_root_length(const char *path);

/* A path as a user of this system types it, with forward slashes. */
const char *sp_path_from_user(sp_arena *arena, const char *path);

/* Like strcmp, but 0 for names that this system takes for the same. Only ASCII's case is known. */
int sp_path_compare(const char *a, const char *b);

/* `path` as seen from `folder`, which may be "" and need not end in a slash. */
const char *sp_path_join(sp_arena *arena, const char *folder, const char *path);

#endif
