/* Non-local exits, for the two events that can stop any line of a stage: memory runs out, or the
 * caller cancels. So no stage checks for either. Everything else returns an sp_result. */
#ifndef SP_COMMON_UNWIND_H
#define SP_COMMON_UNWIND_H

#include <stddef.h>

typedef enum sp_unwind_cause {
    SP_UNWIND_NONE,
    SP_UNWIND_CANCELLED,
    SP_UNWIND_OUT_OF_MEMORY
} sp_unwind_cause;

typedef struct sp_unwinding {
    sp_unwind_cause cause;
    size_t size; /* of the allocation that failed */
} sp_unwinding;

/* Calls `body`, and says what cut it short, if anything did. The arenas of the functions that were
 * left are not freed; sp_memory_release does that. */
sp_unwinding sp_attempt(void (*body)(void *context), void *context);

/* Leaves this thread's innermost attempt. It returns only if there is none. */
void sp_unwind(sp_unwinding unwinding);

#endif
