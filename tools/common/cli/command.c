/* Parses a command line against a program's table, and shows its messages and progress.
 *
 * This is the part of each main that the programs have in common, so it may print and exit. */
#include "tools/common/cli/command.h"

#include "scenepack/base.h"
#include "tools/common/base/encoding.h"
#include "tools/common/base/library_memory.h"
#include "tools/common/base/output.h"
#include "tools/common/base/path.h"
#include "tools/common/cli/command_help.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 1024 };

#define REDRAW_SECONDS 0.1   /* as often as the eye can follow */
#define ESTIMATE_SECONDS 1.0 /* a task's rate means little before this */

/* ---- The terminal ---- */

static void clear_progress(sp_command *command)
{
    if (command->progress.on_screen)
        fputs("\r\x1b[K", stderr);
    command->progress.on_screen = false;
}

/* Prints one line in one write, so that parallel builds do not mix theirs. */
static void print_line(sp_command *command, sp_arena *arena, const char *line)
{
    clear_progress(command);
    fputs(sp_arena_format(arena, "%s\n", line), stderr);
    sp_arena_free(arena);
}

void sp_command_print(sp_command *command, const char *format, ...)
{
    if (command->quiet)
        return;
    sp_arena arena = {.policy = &command->memory};
    va_list arguments;
    va_start(arguments, format);
    const char *line = sp_arena_vformat(&arena, format, arguments);
    va_end(arguments);
    print_line(command, &arena, sp_text_printable(&arena, line));
}

void sp_command_print_notes(sp_command *command, const sp_build *build)
{
    for (size_t i = 0; i < build->messages.count; i++)
        if (build->messages.items[i].severity == SP_NOTE)
            sp_command_print(command, "  %s", build->messages.items[i].text);
}

static void show_message(void *context, const sp_message *message)
{
    sp_command *command = context;
    if (message->severity == SP_NOTE)
        return;
    static const char *const words[2][2] = {{"warning", "\x1b[1;33mwarning\x1b[m"},
                                            {"error", "\x1b[1;31merror\x1b[m"}};
    sp_arena arena = {.policy = &command->memory};
    const char *file = message->file && *message->file ? message->file : command->program->name;
    print_line(command, &arena,
               sp_arena_format(&arena, "%s: %s[%s]: %s", sp_text_printable(&arena, file),
                               words[message->severity == SP_ERROR][command->has_color],
                               sp_text_printable(&arena, message->code),
                               sp_text_printable(&arena, message->text)));
    command->has_complained = true;
}

static void draw_progress(sp_command *command, const char *task, size_t done, size_t total)
{
    double now = sp_os_seconds();
    if (total != command->progress.total || done < command->progress.last_done) {
        command->progress.total = total;
        command->progress.task_started = now;
        command->progress.first_done = done;
    }
    command->progress.last_done = done;
    if (done >= total) {
        clear_progress(command);
        return;
    }
    if (total == 1) { /* there is no share to show, and no later call to catch up in */
        fprintf(stderr, "\r%s\x1b[K", task);
        command->progress.on_screen = true;
        return;
    }
    if (now - command->progress.last_drawn < REDRAW_SECONDS)
        return;

    sp_arena arena = {.policy = &command->memory};
    double spent = now - command->progress.task_started;
    const char *estimate = "";
    if (spent > ESTIMATE_SECONDS && done > command->progress.first_done) {
        double left =
            spent * (double)(total - done) / (double)(done - command->progress.first_done);
        estimate = left < 59 ? sp_arena_format(&arena, ", %.0f s left", ceil(left))
                             : sp_arena_format(&arena, ", %s left", sp_text_duration(&arena, left));
    }
    fprintf(stderr, "\r%s: %.0f%%%s\x1b[K", task, floor(100 * (double)done / (double)total),
            estimate);
    sp_arena_free(&arena);
    command->progress.on_screen = true;
    command->progress.last_drawn = now;
}

static bool show_progress(void *context, const char *task, size_t done, size_t total)
{
    sp_command *command = context;
    if (task && command->progress.wanted)
        draw_progress(command, task, done, total);
    return true;
}

static void exit_for_lack_of_memory(void *context, size_t size)
{
    const sp_command *command = context;
    fprintf(stderr, "%s%s: error[out-of-memory]: " SP_OUT_OF_MEMORY_MESSAGE "\n",
            command->progress.on_screen ? "\n" : "", command->program->name, size);
    _Exit(SP_BAD_INPUT);
}

sp_build sp_command_new_build(sp_command *command, const char *file)
{
    return (sp_build){.arena.policy = &command->memory,
                      .scratch.policy = &command->memory,
                      .thread_count = command->build.thread_count,
                      .force = command->build.force,
                      .file = file,
                      .listener = {show_message, show_progress, command}};
}

sp_result sp_command_misuse(sp_command *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = sp_arena_vformat(&command->build.arena, format, arguments);
    va_end(arguments);
    sp_say(&command->build, &(sp_message){SP_ERROR, command->program->name, "usage", text});
    return SP_BAD_USAGE;
}

sp_result sp_command_check_warnings(const sp_command *command, sp_build *build)
{
    return sp_check_warnings(build, command->werror);
}

/* ---- Reading flags ---- */

static const sp_flag *find_flag(const sp_program *program, const char *name)
{
    const sp_flag *flag;
    for (size_t i = 0; (flag = sp_program_flag(program, i)); i++)
        if (strcmp(flag->name, name) == 0 || (flag->letter && flag->letter == name[1] && !name[2]))
            return flag;
    return NULL;
}

static const char *last_value(const sp_command *command, const char *name)
{
    for (size_t i = command->arguments.count; i-- > 0;)
        if (strcmp(command->arguments.items[i].flag->name, name) == 0)
            return command->arguments.items[i].value;
    return NULL;
}

const char *sp_command_value(const sp_command *command, const char *flag)
{
    assert(find_flag(command->program, flag));
    return last_value(command, flag);
}

bool sp_command_has(const sp_command *command, const char *flag)
{
    return sp_command_value(command, flag) != NULL;
}

sp_names sp_command_values(sp_command *command, const char *flag)
{
    sp_names values = {0};
    for (size_t i = 0; i < command->arguments.count; i++)
        if (strcmp(command->arguments.items[i].flag->name, flag) == 0)
            *SP_PUSH(&command->build.arena, values) = command->arguments.items[i].value;
    return values;
}

/* The programs never call setlocale, so a decimal point is always a point. */
static bool parse_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && *end == '\0' && isfinite(*number) && !strpbrk(text, "xX");
}

sp_result sp_command_number(sp_command *command, const char *flag, double low, double high,
                            double *number)
{
    const char *value = sp_command_value(command, flag);
    if (value && !(parse_number(value, number) && *number >= low && *number <= high))
        return sp_command_misuse(command, "%s takes a number from %g to %g, not '%s'", flag, low,
                                 high, value);
    return SP_DONE;
}

sp_result sp_command_integer(sp_command *command, const char *flag, uint32_t low, uint32_t high,
                             uint32_t *integer)
{
    const char *value = sp_command_value(command, flag);
    double number;
    if (!value)
        return SP_DONE;
    if (!parse_number(value, &number) || number < low || number > high || number != floor(number))
        return sp_command_misuse(command, "%s takes a whole number from %u to %u, not '%s'", flag,
                                 low, high, value);
    *integer = (uint32_t)number;
    return SP_DONE;
}

sp_result sp_command_numbers(sp_command *command, const char *flag, char separator, size_t count,
                             double *numbers)
{
    const char *value = sp_command_value(command, flag);
    if (!value)
        return SP_DONE;
    sp_names parts = sp_text_split(&command->build.arena, value, separator);
    bool good = parts.count == count;
    for (size_t i = 0; good && i < count; i++)
        good = parse_number(parts.items[i], &numbers[i]);
    if (!good)
        return sp_command_misuse(command, "%s takes %zu numbers, as %s, not '%s'", flag, count,
                                 find_flag(command->program, flag)->value, value);
    return SP_DONE;
}

sp_result sp_command_choice(sp_command *command, const char *flag, uint32_t *choice)
{
    const char *value = sp_command_value(command, flag);
    if (!value)
        return SP_DONE;
    sp_arena *arena = &command->build.arena;
    sp_names choices = sp_text_split(arena, find_flag(command->program, flag)->value, '|');
    for (uint32_t i = 0; i < choices.count; i++) {
        if (strcmp(choices.items[i], value) == 0) {
            *choice = i;
            return SP_DONE;
        }
    }
    return sp_command_misuse(command, "%s cannot be '%s'; %s", flag, value,
                             sp_text_suggest(arena, value, choices.items, choices.count));
}

sp_result sp_command_operand(sp_command *command, const char *what, const char **operand)
{
    if (command->operands.count == 0)
        return sp_command_misuse(command, "name %s; `%s --help` has examples", what,
                                 command->program->name);
    if (command->operands.count > 1)
        return sp_command_misuse(command, "'%s' is one argument too many; name just %s",
                                 command->operands.items[1], what);
    *operand = command->operands.items[0];
    return SP_DONE;
}

/* ---- Parsing ---- */

/* Adds a response file's lines, less blank ones, comments and surrounding spaces or quotes. */
static sp_result read_response_file(sp_build *build, const char *path, sp_names *words)
{
    sp_bytes bytes;
    SP_TRY(sp_read_input(build, &build->arena, path, &bytes));
    bytes = sp_utf8_file(&build->arena, bytes);
    sp_names lines = sp_text_split(&build->arena, (const char *)bytes.data, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.items[i] + strspn(lines.items[i], " \t");
        size_t length = strlen(line);
        while (length > 0 && strchr(" \t\r", line[length - 1]))
            length--;
        if (length == 0 || line[0] == '#')
            continue;
        size_t quoted = length >= 2 && line[0] == '"' && line[length - 1] == '"';
        const char *word = sp_arena_string(&build->arena, line + quoted, length - 2 * quoted);
        *SP_PUSH(&build->arena, *words) = word;
    }
    return SP_DONE;
}

static sp_result refuse_flag(sp_command *command, const char *name)
{
    sp_names names = {0};
    const sp_flag *flag;
    for (size_t i = 0; (flag = sp_program_flag(command->program, i)); i++)
        *SP_PUSH(&command->build.arena, names) = flag->name;
    const char *nearest = sp_text_nearest(name, names.items, names.count);
    if (nearest)
        return sp_command_misuse(command, "unknown flag %s; did you mean %s?", name, nearest);
    return sp_command_misuse(command, "unknown flag %s; `%s --help` lists them", name,
                             command->program->name);
}

static bool takes_path(const sp_flag *flag)
{
    return strcmp(flag->value, "FILE") == 0 || strcmp(flag->value, "DIR") == 0 ||
           strcmp(flag->value, "PATH") == 0;
}

/* Takes the flag at `*at`, as --name VALUE, --name=VALUE, -n VALUE or -nVALUE. */
static sp_result take_flag(sp_command *command, const sp_names *words, size_t *at)
{
    sp_arena *arena = &command->build.arena;
    const char *word = words->items[*at];
    bool is_long = word[1] == '-';
    size_t length = is_long ? strcspn(word, "=") : 2;
    const char *name = sp_arena_string(arena, word, length);
    const char *value = word[length] ? word + length + is_long : NULL;
    const sp_flag *flag = find_flag(command->program, name);

    /* "-output" is a slip for "--output", and not a request to write "utput". */
    if (!is_long && value &&
        (!flag || !flag->value || find_flag(command->program, sp_arena_format(arena, "-%s", word))))
        return refuse_flag(command, word);
    if (!flag)
        return refuse_flag(command, name);
    if (!flag->value && value)
        return sp_command_misuse(command, "%s takes no value", name);
    if (flag->value && !value && *at + 1 < words->count &&
        strncmp(words->items[*at + 1], "--", 2) != 0)
        value = words->items[++*at];
    if (flag->value && (!value || !*value))
        return sp_command_misuse(command, "%s needs a value: %s %s", name, name, flag->value);
    if (value && takes_path(flag))
        value = sp_path_from_user(arena, value);
    *SP_PUSH(arena, command->arguments) = (sp_argument){flag, value ? value : ""};
    return SP_DONE;
}

static sp_result parse(sp_command *command, const sp_names *given)
{
    sp_build *build = &command->build;
    sp_names words = {0};
    command->was_dropped = sp_os.has_drives && given->count > 0;
    for (size_t i = 0; i < given->count; i++) {
        const char *word = given->items[i];
        const char *path = sp_path_from_user(&build->arena, word);
        command->was_dropped &= sp_path_root_length(path) > 0;
        if (word[0] == '@' && sp_os_file_facts(path).kind == SP_FILE_MISSING)
            SP_TRY(read_response_file(build, path + 1, &words));
        else
            *SP_PUSH(&build->arena, words) = word;
    }
    bool only_operands = false;
    for (size_t at = 0; at < words.count; at++) {
        const char *word = words.items[at];
        if (only_operands || word[0] != '-' || word[1] == '\0')
            sp_os_expand(&build->arena, sp_path_from_user(&build->arena, word), &command->operands);
        else if (strcmp(word, "--") == 0)
            only_operands = true;
        else
            SP_TRY(take_flag(command, &words, &at));
    }
    return SP_DONE;
}

static sp_result generate(sp_command *command)
{
    static const char *(*const generators[])(sp_arena *, const sp_program *) = {
        sp_program_manual, sp_program_bash_completion, sp_program_zsh_completion};
    uint32_t choice = 0;
    SP_TRY(sp_command_choice(command, "--generate", &choice));
    assert(choice < SP_LENGTH(generators));
    fputs(generators[choice](&command->build.arena, command->program), stdout);
    return SP_DONE;
}

static sp_result run(sp_command *command, const sp_names *words)
{
    SP_TRY(parse(command, words));
    if (sp_command_has(command, "--help")) {
        fputs(sp_program_help(&command->build.arena, command->program), stdout);
        return SP_DONE;
    }
    if (sp_command_has(command, "--version")) {
        printf("%s (Scenepack) %s\n", command->program->name, SP_VERSION);
        return SP_DONE;
    }
    if (sp_command_has(command, "--generate"))
        return generate(command);

    if (last_value(command, "--jobs"))
        SP_TRY(sp_command_integer(command, "--jobs", 1, MAX_THREADS, &command->build.thread_count));
    command->quiet = last_value(command, "--quiet") != NULL;
    command->build.force = last_value(command, "--force") != NULL;
    command->werror = last_value(command, "--werror") != NULL;
    command->progress.wanted = !command->quiet && sp_os_is_terminal(stderr);
    return command->program->run(command);
}

int sp_command_main(const sp_program *program, int argc, char **argv)
{
    sp_command command = {.program = program, .started = sp_os_seconds()};
    command.progress.last_drawn = command.started;
    command.memory.exhausted = exit_for_lack_of_memory;
    command.memory.context = &command;
    sp_library_memory_guard(&command.memory);
    command.build = sp_command_new_build(&command, program->name);
    command.build.thread_count = sp_os_processor_count();
    const sp_names words = sp_os_start(&command.build.arena, argc, argv);
    const char *no_color = getenv("NO_COLOR");
    command.has_color = !(no_color && *no_color) && sp_os_is_terminal(stderr);

    sp_result result = run(&command, &words);
    clear_progress(&command);
    if ((fflush(stdout) != 0 || ferror(stdout)) && result == SP_DONE)
        result = sp_fail_output(&command.build, "standard output", "a write failed");
    if (command.has_complained && (command.was_dropped || words.count == 0))
        sp_os_hold_console();
    sp_build_free(&command.build);
    return (int)result;
}
