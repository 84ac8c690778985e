/* Describes a program from its table of flags, so no description can fall behind the parser. */
#include "tools/common/cli/command_help.h"

#include "scenepack/base.h"
#include "tools/common/base/text.h"

#include <string.h>

enum { HELP_INDENT = 26, HELP_WIDTH = 100 };

static const sp_flag common_flags[] = {
    {"--generate", 0, "man|bash|zsh", "print the manual page, or a shell's completion script"},
    {"--help", 'h', NULL, "print this help"},
    {"--version", 0, NULL, "print the version"},
};

static const char exit_statuses[] =
    "0 done; 1 missing or bad input, or a failed check; 2 bad command line or scene file; "
    "3 the output cannot be written; 4 a bug in Scenepack.";

const sp_flag *sp_program_flag(const sp_program *program, size_t index)
{
    if (index < program->flag_count)
        return &program->flags[index];
    index -= program->flag_count;
    return index < SP_LENGTH(common_flags) ? &common_flags[index] : NULL;
}

static const char *spelling(sp_arena *arena, const sp_flag *flag)
{
    return sp_arena_format(arena, "%s%s%s%s",
                           flag->letter ? sp_arena_format(arena, "-%c, ", flag->letter) : "",
                           flag->name, flag->value ? " " : "", flag->value ? flag->value : "");
}

static const char *replace(sp_arena *arena, const char *string, char old, const char *with)
{
    sp_text text = {0};
    for (; *string; string++)
        sp_text_add(arena, &text, *string == old ? with : string,
                    *string == old ? strlen(with) : 1);
    return sp_text_string(&text);
}

static void add_lines(sp_arena *arena, sp_text *text, const char *prefix, const char *block)
{
    sp_names lines = sp_text_split(arena, block, '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (*lines.items[i] || i + 1 < lines.count)
            sp_text_format(arena, text, "%s%s\n", *lines.items[i] ? prefix : "", lines.items[i]);
}

const char *sp_program_help(sp_arena *arena, const sp_program *program)
{
    sp_text text = {0};
    sp_text_format(arena, &text, "%s: %s\n\nUsage:\n", program->name, program->summary);
    add_lines(arena, &text, "  ", program->usage);
    sp_text_format(arena, &text, "\nExamples:\n");
    add_lines(arena, &text, "  ", program->examples);
    sp_text_format(arena, &text, "\nFlags:\n");
    const sp_flag *flag;
    for (size_t i = 0; (flag = sp_program_flag(program, i)); i++) {
        const char *names = spelling(arena, flag);
        if (strlen(names) + 4 > HELP_INDENT)
            sp_text_format(arena, &text, "  %s\n%*s", names, HELP_INDENT, "");
        else
            sp_text_format(arena, &text, "  %-*s", HELP_INDENT - 2, names);
        sp_text_wrap(arena, &text, flag->help, HELP_INDENT, HELP_WIDTH);
    }
    if (program->details) {
        sp_text_format(arena, &text, "\n");
        add_lines(arena, &text, "", program->details);
    }
    if (program->settings_help) {
        sp_text_format(arena, &text, "\nSettings:\n");
        add_lines(arena, &text, "  ", program->settings_help(arena));
    }
    sp_text_format(arena, &text, "\nExit status:\n  ");
    sp_text_wrap(arena, &text, exit_statuses, 2, HELP_WIDTH);
    return sp_text_string(&text);
}

static const char *roff(sp_arena *arena, const char *string)
{
    string = replace(arena, string, '\\', "\\e");
    string = replace(arena, string, '-', "\\-");
    return replace(arena, string, '\'', "\\(aq");
}

static void add_verbatim_section(sp_arena *arena, sp_text *text, const char *title,
                                 const char *block)
{
    sp_text_format(arena, text, ".SH %s\n.nf\n", title);
    add_lines(arena, text, "\\&", roff(arena, block));
    sp_text_format(arena, text, ".fi\n");
}

const char *sp_program_manual(sp_arena *arena, const sp_program *program)
{
    sp_text text = {0};
    sp_text_format(arena, &text, ".TH %s 1 \"\" \"Scenepack %s\"\n.SH NAME\n%s \\- %s\n",
                   program->name, SP_VERSION, program->name, roff(arena, program->summary));
    add_verbatim_section(arena, &text, "SYNOPSIS", program->usage);
    sp_text_format(arena, &text, ".SH OPTIONS\n");
    const sp_flag *flag;
    for (size_t i = 0; (flag = sp_program_flag(program, i)); i++)
        sp_text_format(arena, &text, ".TP\n\\fB%s\\fR\n\\&%s\n", roff(arena, spelling(arena, flag)),
                       roff(arena, flag->help));
    if (program->details)
        add_verbatim_section(arena, &text, "DESCRIPTION", program->details);
    if (program->settings_help)
        add_verbatim_section(arena, &text, "SETTINGS", program->settings_help(arena));
    add_verbatim_section(arena, &text, "EXAMPLES", program->examples);
    sp_text_format(arena, &text,
                   ".SH EXIT STATUS\n%s\n.SH SEE ALSO\n"
                   "scenec(1), lodgen(1), pvsgen(1), scenedump(1), sceneview(1)\n",
                   exit_statuses);
    return sp_text_string(&text);
}

/* A flag's choices with spaces between them, or NULL if it takes any value. */
static const char *choices(sp_arena *arena, const sp_flag *flag)
{
    return flag->value && strchr(flag->value, '|') ? replace(arena, flag->value, '|', " ") : NULL;
}

const char *sp_program_bash_completion(sp_arena *arena, const sp_program *program)
{
    sp_text text = {0};
    sp_text names = {0};
    sp_text_format(arena, &text, "_%s() {\n    local words=\n    case $3 in\n", program->name);
    const sp_flag *flag;
    for (size_t i = 0; (flag = sp_program_flag(program, i)); i++) {
        sp_text_format(arena, &names, "%s%s", i ? " " : "", flag->name);
        if (choices(arena, flag))
            sp_text_format(arena, &text, "    %s) words='%s' ;;\n", flag->name,
                           choices(arena, flag));
    }
    sp_text_format(arena, &text,
                   "    *) [[ $2 == -* ]] && words='%s' ;;\n    esac\n"
                   "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
                   "complete -o default -F _%s %s\n",
                   sp_text_string(&names), program->name, program->name);
    return sp_text_string(&text);
}

const char *sp_program_zsh_completion(sp_arena *arena, const sp_program *program)
{
    sp_text text = {0};
    sp_text_format(arena, &text, "#compdef %s\n_arguments \\\n", program->name);
    const sp_flag *flag;
    for (size_t i = 0; (flag = sp_program_flag(program, i)); i++) {
        const char *help = replace(arena, replace(arena, flag->help, '\'', "'\\''"), ']', "\\]");
        const char *value = flag->value ? ":value:_files" : "";
        if (choices(arena, flag))
            value = sp_arena_format(arena, ":value:(%s)", choices(arena, flag));
        sp_text_format(arena, &text, "    '*%s[%s]%s' \\\n", flag->name, help, value);
        if (flag->letter)
            sp_text_format(arena, &text, "    '*-%c[%s]%s' \\\n", flag->letter, help, value);
    }
    sp_text_format(arena, &text, "    '*:file:_files'\n");
    return sp_text_string(&text);
}
