/* The flags that change settings. */
#ifndef SP_COMMON_SETTINGS_FLAGS_H
#define SP_COMMON_SETTINGS_FLAGS_H

#include "tools/common/cli/command.h"
#include "tools/common/settings/scene_file.h"

/* clang-format off */
#define SP_FLAGS_SETTINGS                                                                          \
    {"--preset", 0, SP_PRESET_NAMES, "start from a set of settings"},                              \
    {"--config", 'c', "FILE", "take settings from a file like a scene file; may be repeated"},     \
    {"--set", 0, "KEY=VALUE", "set one key, to a JSON value or else a string; may be repeated"}
/* clang-format on */

sp_result sp_command_overrides(sp_command *command, sp_overrides *overrides);

#endif
