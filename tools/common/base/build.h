/* What every stage is handed: memory, threads, and somewhere to say what happened.
 *
 * Stages never print. They record messages and progress here, and a main decides how to show them.
 * Call these functions from the thread that runs the stage, never from a job, so that messages
 * come in the same order at any thread count. */
#ifndef SP_COMMON_BUILD_H
#define SP_COMMON_BUILD_H

#include "tools/common/base/arena.h"
#include "tools/common/base/key.h"
#include "tools/common/base/string_map.h"

#include <stdbool.h>
#include <stdint.h>

/* How a piece of work ended. Up to SP_BUG, the values are the programs' exit statuses. */
typedef enum sp_result {
    SP_DONE = 0,
    SP_BAD_INPUT = 1,
    SP_BAD_USAGE = 2,
    SP_BAD_OUTPUT = 3,
    SP_BUG = 4,
    SP_CANCELLED = 5
} sp_result;

/* Returns from the calling function unless `call` gives SP_DONE. */
#define SP_TRY(call)                                                                               \
    do {                                                                                           \
        sp_result tried = (call);                                                                  \
        if (tried != SP_DONE)                                                                      \
            return tried;                                                                          \
    } while (0)

#define SP_OUT_OF_MEMORY_MESSAGE                                                                   \
    "%zu more bytes cannot be had; use fewer threads (-j), lower settings or a smaller scene"

typedef enum sp_severity { SP_NOTE, SP_WARNING, SP_ERROR } sp_severity;

/* Shown as `file: severity[code]: text`. */
typedef struct sp_message {
    sp_severity severity;
    const char *file;
    const char *code; /* lower-case words joined by hyphens */
    const char *text; /* what, where, and the remedy */
} sp_message;

/* How a program shows what happens. Either function may be NULL. */
typedef struct sp_listener {
    void (*message)(void *context, const sp_message *message);
    /* Returning false cancels a compile. */
    bool (*progress)(void *context, const char *task, size_t done, size_t total);
    void *context;
} sp_listener;

typedef enum sp_input_state {
    SP_INPUT_MISSING,
    SP_INPUT_FOLDER,  /* `hash` is of the names in it */
    SP_INPUT_UNREAD,  /* `hash` is of its real path, which decides if a model may read it */
    SP_INPUT_READ,    /* `hash` is of the bytes that were read */
    SP_INPUT_UNSTABLE /* the build saw it in two states */
} sp_input_state;

/* A path that a result depends on, and what the build found there. */
typedef struct sp_input_file {
    const char *path;
    sp_input_state state;
    sp_key hash;
} sp_input_file;

typedef SP_LIST(sp_input_file) sp_input_files;

/* Zero is valid: one thread, and messages are only recorded. */
typedef struct sp_build {
    sp_arena arena;   /* results, which last until the build ends */
    sp_arena scratch; /* whoever uses it rewinds it */
    uint32_t thread_count;
    bool force;       /* outputs may replace any file */
    const char *file; /* the one that messages are about */
    sp_listener listener;
    SP_LIST(sp_message) messages;
    sp_input_files inputs;
    sp_string_map inputs_by_path;
} sp_build;

void sp_build_free(sp_build *build);

/* Records an error and returns `result`. */
SP_PRINTF(4, 5)
sp_result sp_fail(sp_build *build, sp_result result, const char *code, const char *format, ...);

/* The same, about `file` rather than build->file. */
SP_PRINTF(5, 6)
sp_result sp_fail_on(sp_build *build, const char *file, sp_result result, const char *code,
                     const char *format, ...);

SP_PRINTF(3, 4) void sp_warn(sp_build *build, const char *code, const char *format, ...);

/* A fact for the closing summary, such as the value that `auto` came to. */
SP_PRINTF(3, 4) void sp_note(sp_build *build, const char *code, const char *format, ...);

/* Records a copy of a finished message, such as one from a cache or another process. */
void sp_say(sp_build *build, const sp_message *message);

/* Does not return if the listener cancels. */
void sp_progress(sp_build *build, const char *task, size_t done, size_t total);

typedef struct sp_bytes {
    uint8_t *data;
    size_t size;
} sp_bytes;

/* Reads an input into `arena`, with a NUL after it, and adds it to `inputs`. A failure is an error
 * about that file. Every input is read by this call, so that the cache knows its bytes. */
sp_result sp_read_input(sp_build *build, sp_arena *arena, const char *path, sp_bytes *bytes);

/* Adds to `inputs` a file that is looked for, or a folder that is listed. */
void sp_record_input(sp_build *build, const char *path);

/* Adds what the cache or another process recorded. */
void sp_add_input(sp_build *build, const sp_input_file *file);

const sp_input_file *sp_find_input(const sp_build *build, const char *path); /* or NULL */

/* What is at `path` now, without reading a file. */
sp_input_file sp_input_look_at(sp_arena *scratch, const char *path);

/* Whether a build would find it the same now. File times play no part. */
bool sp_input_is_unchanged(sp_arena *scratch, const sp_input_file *file);

/* Under `werror`, fails if the build has warned. Call it before writing any output. */
sp_result sp_check_warnings(sp_build *build, bool werror);

#endif
