/* Records a build's messages, and hands them and its progress to the listener. */
#include "tools/common/base/build.h"

#include "tools/common/base/unwind.h"

#include <string.h>

void sp_build_free(sp_build *build)
{
    sp_arena_free(&build->arena);
    sp_arena_free(&build->scratch);
    memset(&build->messages, 0, sizeof build->messages);
    build->inputs = (sp_input_files){0};
    build->inputs_by_path = (sp_string_map){0};
}

static const char *keep(sp_build *build, const char *text)
{
    return text ? sp_arena_string(&build->arena, text, strlen(text)) : "";
}

void sp_say(sp_build *build, const sp_message *message)
{
    sp_message copy = {message->severity, keep(build, message->file), keep(build, message->code),
                       keep(build, message->text)};
    *SP_PUSH(&build->arena, build->messages) = copy;
    if (build->listener.message)
        build->listener.message(build->listener.context, &copy);
}

SP_PRINTF(4, 0)
static void say(sp_build *build, sp_severity severity, const char *code, const char *format,
                va_list arguments)
{
    const char *text = sp_arena_vformat(&build->arena, format, arguments);
    sp_say(build, &(sp_message){severity, build->file, code, text});
}

sp_result sp_fail(sp_build *build, sp_result result, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(build, SP_ERROR, code, format, arguments);
    va_end(arguments);
    return result;
}

void sp_warn(sp_build *build, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(build, SP_WARNING, code, format, arguments);
    va_end(arguments);
}

void sp_note(sp_build *build, const char *code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(build, SP_NOTE, code, format, arguments);
    va_end(arguments);
}

sp_result sp_fail_on(sp_build *build, const char *file, sp_result result, const char *code,
                     const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = sp_arena_vformat(&build->arena, format, arguments);
    va_end(arguments);
    sp_say(build, &(sp_message){SP_ERROR, file, code, text});
    return result;
}

void sp_progress(sp_build *build, const char *task, size_t done, size_t total)
{
    const sp_listener *listener = &build->listener;
    if (listener->progress && !listener->progress(listener->context, task, done, total))
        sp_unwind((sp_unwinding){.cause = SP_UNWIND_CANCELLED});
}

sp_result sp_check_warnings(sp_build *build, bool werror)
{
    size_t count = 0;
    for (size_t i = 0; i < build->messages.count; i++)
        count += build->messages.items[i].severity == SP_WARNING;
    if (!werror || count == 0)
        return SP_DONE;
    return sp_fail(build, SP_BAD_INPUT, "werror", "%zu warning%s, and --werror allows none", count,
                   count == 1 ? "" : "s");
}
