/* Lays the sources of settings over one another. From the weakest: the defaults, the preset, each
 * -c file, the scene file, each --set. */
#ifndef SP_COMMON_SCENE_FILE_H
#define SP_COMMON_SCENE_FILE_H

#include "tools/common/base/os.h"
#include "tools/common/settings/option.h"

/* The settings that come from outside the scene file. Zero changes nothing. */
typedef struct sp_overrides {
    const char *origin;   /* what an error in an assignment is about, such as the program */
    const char *preset;   /* one of SP_PRESET_NAMES, or NULL */
    sp_names files;       /* -c */
    sp_names assignments; /* --set */
} sp_overrides;

/* Whether a path names a scene file, as opposed to a model. */
bool sp_is_scene_file(const char *path);

/* Lays a file's text over `settings`. `bytes` has a NUL after it. `shared` is as in sp_rule. */
sp_result sp_settings_read_text(sp_build *build, const char *path, sp_bytes bytes, bool shared,
                                sp_settings *settings);

/* Lays one KEY=VALUE over `settings`. `origin` is the file that errors are about. */
sp_result sp_settings_assign(sp_build *build, const char *origin, const char *assignment,
                             sp_settings *settings);

/* Lays the overrides over `settings`, with `scene_file` in its place among them
 * unless it is NULL. Files are read afresh, and count as inputs of `build`. */
sp_result sp_settings_resolve(sp_build *build, const sp_overrides *overrides,
                              const char *scene_file, sp_settings *settings);

/* Checks what no single file can get wrong alone: that there is a scene, and that it is complete.
 */
sp_result sp_settings_check(sp_build *build, const sp_settings *settings);

#endif
