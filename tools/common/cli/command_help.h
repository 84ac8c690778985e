/* A program's table of flags as --help, a manual page and shell completion. */
#ifndef SP_COMMON_COMMAND_HELP_H
#define SP_COMMON_COMMAND_HELP_H

#include "tools/common/cli/command.h"

/* The program's own flags, then those that every program has. NULL past the last. */
const sp_flag *sp_program_flag(const sp_program *program, size_t index);

const char *sp_program_help(sp_arena *arena, const sp_program *program);
const char *sp_program_manual(sp_arena *arena, const sp_program *program); /* in roff */
const char *sp_program_bash_completion(sp_arena *arena, const sp_program *program);
const char *sp_program_zsh_completion(sp_arena *arena, const sp_program *program);

#endif
