/* What the five programs share: one table of flags gives the parser, --help, the manual page and
 * shell completion, and messages and progress reach the terminal in one way.
 *
 *     int main(int argc, char **argv) { return sp_command_main(&program, argc, argv); }
 */
#ifndef SP_COMMON_COMMAND_H
#define SP_COMMON_COMMAND_H

#include "tools/common/base/os.h"

typedef struct sp_flag {
    const char *name;  /* "--output" */
    char letter;       /* 'o', or 0 */
    const char *value; /* "FILE", or "lit|albedo" for a choice; NULL if it takes none */
    const char *help;  /* one sentence, without a full stop */
} sp_flag;

/* A program that lists these in its table has them acted on. All have --help and --version. */
/* clang-format off */
#define SP_FLAG_JOBS {"--jobs", 'j', "N", "use N threads; the default is one for each processor"}
#define SP_FLAG_QUIET {"--quiet", 'q', NULL, "print only warnings and errors"}
#define SP_FLAG_FORCE {"--force", 0, NULL, "let an output replace a model, or any other file"}
#define SP_FLAG_WERROR {"--werror", 0, NULL, "fail, with status 1, if there is a warning"}
/* clang-format on */

typedef struct sp_command sp_command;

typedef struct sp_program {
    const char *name;
    const char *summary;  /* "redo a pack's levels of detail" */
    const char *usage;    /* a line for each form: "lodgen IN.spk -o OUT.spk [FLAG...]\n" */
    const char *examples; /* lines of shell, with comments */
    const char *details;  /* lines that follow the flags as they stand, or NULL */
    const sp_flag *flags;
    size_t flag_count;
    sp_result (*run)(sp_command *command);
    const char *(*settings_help)(sp_arena *arena); /* lines about --set's keys, or NULL */
} sp_program;

typedef struct sp_argument {
    const sp_flag *flag;
    const char *value;
} sp_argument;

struct sp_command {
    const sp_program *program;
    sp_build build;    /* prints warnings and errors as they come; `file` starts as the program */
    sp_names operands; /* the arguments that are not flags */
    bool quiet;
    bool werror;
    double started; /* by sp_os_seconds */

    /* The rest is private. */
    SP_LIST(sp_argument) arguments;
    sp_memory_policy memory;
    bool was_dropped; /* Windows gave it only full paths, as when files are dropped on it */
    bool has_color, has_complained;
    struct {
        bool wanted, on_screen;
        double task_started, last_drawn;
        size_t first_done, last_done, total;
    } progress;
};

/* Parses the arguments, where @FILE stands for that file's lines, and calls program->run. Gives
 * the exit status, which is 3 if standard output could not be written. */
int sp_command_main(const sp_program *program, int argc, char **argv);

/* These take a flag's long name, which must be in the table. Its last use counts. */
bool sp_command_has(const sp_command *command, const char *flag);
const char *sp_command_value(const sp_command *command, const char *flag); /* NULL if absent */
sp_names sp_command_values(sp_command *command, const char *flag);         /* of every use */

/* These leave their result alone if the flag is absent, and report a bad value as SP_BAD_USAGE.
 * A choice is an index into the flag's "a|b|c". */
sp_result sp_command_number(sp_command *command, const char *flag, double low, double high,
                            double *number);
sp_result sp_command_integer(sp_command *command, const char *flag, uint32_t low, uint32_t high,
                             uint32_t *integer);
sp_result sp_command_numbers(sp_command *command, const char *flag, char separator, size_t count,
                             double *numbers);
sp_result sp_command_choice(sp_command *command, const char *flag, uint32_t *choice);

/* The only operand. `what` names it in the error if there are none or several: "a pack". */
sp_result sp_command_operand(sp_command *command, const char *what, const char **operand);

/* Reports a mistake on the command line, and gives SP_BAD_USAGE. */
SP_PRINTF(2, 3) sp_result sp_command_misuse(sp_command *command, const char *format, ...);

/* A build for one of several assets, which shows what happens as command->build does. */
sp_build sp_command_new_build(sp_command *command, const char *file);

/* Prints a line on standard error, clear of the progress line, unless --quiet was given. */
SP_PRINTF(2, 3) void sp_command_print(sp_command *command, const char *format, ...);

/* Prints a build's notes in that way, indented. */
void sp_command_print_notes(sp_command *command, const sp_build *build);

/* Under --werror, fails if the build has warned. Call it before writing any output. */
sp_result sp_command_check_warnings(const sp_command *command, sp_build *build);

#endif
