/* Memory for the tools: allocate freely, release everything at once or back to a mark.
 *
 * An allocation never returns NULL. When memory runs out the arena unwinds to the thread's
 * sp_attempt, or outside any calls its policy's handler. Outputs are written by rename, so nothing
 * is lost. An arena belongs to one thread at a time. */
#ifndef SP_COMMON_ARENA_H
#define SP_COMMON_ARENA_H

#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#ifdef __MINGW32__
#define SP_PRINTF_DIALECT gnu_printf /* there, plain "printf" means Microsoft's of 1998 */
#else
#define SP_PRINTF_DIALECT printf
#endif
#define SP_PRINTF(format_at, arguments_at)                                                         \
    __attribute__((format(SP_PRINTF_DIALECT, format_at, arguments_at)))
#define SP_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define SP_COMPARE(a, b) (((a) > (b)) - ((a) < (b))) /* the sign of a - b, for qsort */

/* Shared by all the arenas of a program, or of one compile. */
typedef struct sp_memory_policy {
    void (*exhausted)(void *context, size_t size); /* must not return */
    void *context;
    bool tracks_blocks; /* for sp_memory_release */
    atomic_bool is_locked;
    struct sp_arena_block *blocks;
} sp_memory_policy;

/* Frees what the policy's arenas still hold, such as those that an unwinding left behind. */
void sp_memory_release(sp_memory_policy *policy);

/* Zero is a valid, empty arena, which aborts when memory runs out. */
typedef struct sp_arena {
    sp_memory_policy *policy;
    struct sp_arena_block *blocks; /* the newest first */
    char *next, *end;              /* what is left of the block for small allocations */
} sp_arena;

typedef struct sp_arena_mark {
    struct sp_arena_block *blocks;
    char *next, *end;
} sp_arena_mark;

/* `count` zeroed elements, aligned to 16 bytes; to 64 if `size` is a multiple of 64. */
__attribute__((returns_nonnull)) void *sp_arena_alloc(sp_arena *arena, size_t count, size_t size);
#define SP_NEW(arena, type, count) ((type *)sp_arena_alloc(arena, count, sizeof(type)))

void *sp_arena_copy(sp_arena *arena, const void *data, size_t count, size_t size);
char *sp_arena_string(sp_arena *arena, const char *text, size_t length); /* adds the NUL */
SP_PRINTF(2, 3) char *sp_arena_format(sp_arena *arena, const char *format, ...);
SP_PRINTF(2, 0) char *sp_arena_vformat(sp_arena *arena, const char *format, va_list arguments);

/* For a library whose own allocation of `size` bytes failed. */
_Noreturn void sp_arena_run_out(const sp_arena *arena, size_t size);

sp_arena_mark sp_arena_save(const sp_arena *arena);
void sp_arena_rewind(sp_arena *arena, sp_arena_mark mark);
void sp_arena_free(sp_arena *arena); /* leaves it empty and usable */

/* Gives `arena` everything in `other`, which is left empty. */
void sp_arena_adopt(sp_arena *arena, sp_arena *other);

/* A growing array: `SP_LIST(sp_vec3) points = {0}; *SP_PUSH(arena, points) = point;`. Growing
 * moves the items. The macros evaluate `list` more than once. */
#define SP_LIST(type)                                                                              \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Adds `more` items and gives the first. They are zero unless `count` was lowered before. */
#define SP_EXTEND(arena, list, more)                                                               \
    ((list).items = sp_list_extend(arena, (list).items, &(list).count, &(list).capacity, more,     \
                                   sizeof *(list).items),                                          \
     (list).items + ((list).count - (more)))
#define SP_PUSH(arena, list) SP_EXTEND(arena, list, 1)

__attribute__((returns_nonnull)) void *sp_list_extend(sp_arena *arena, void *items, size_t *count,
                                                      size_t *capacity, size_t more, size_t size);

#endif
