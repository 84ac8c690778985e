/* Non-local exits, by setjmp and longjmp. Each thread has a stack of attempts, linked through their
 * frames. */
#include "tools/common/base/unwind.h"

#include <setjmp.h>

typedef struct attempt {
    jmp_buf exit;
    volatile sp_unwind_cause cause;
    volatile size_t size;
    struct attempt *outer;
} attempt;

static _Thread_local attempt *innermost;

sp_unwinding sp_attempt(void (*body)(void *context), void *context)
{
    attempt current = {.outer = innermost};
    innermost = &current;
    if (setjmp(current.exit) == 0)
        body(context);
    innermost = current.outer;
    return (sp_unwinding){current.cause, current.size};
}

void sp_unwind(sp_unwinding unwinding)
{
    if (!innermost)
        return;
    innermost->cause = unwinding.cause;
    innermost->size = unwinding.size;
    longjmp(innermost->exit, 1);
}
