/* Reads SP_FLAGS_SETTINGS. */
#include "tools/common/cli/settings_flags.h"

sp_result sp_command_overrides(sp_command *command, sp_overrides *overrides)
{
    uint32_t preset;
    *overrides = (sp_overrides){.origin = command->program->name,
                                .preset = sp_command_value(command, "--preset"),
                                .files = sp_command_values(command, "--config"),
                                .assignments = sp_command_values(command, "--set")};
    return sp_command_choice(command, "--preset", &preset);
}
