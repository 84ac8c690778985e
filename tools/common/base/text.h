/* Small tools for text that people read and type. */
#ifndef SP_COMMON_TEXT_H
#define SP_COMMON_TEXT_H

#include "tools/common/base/os.h"

/* A growing string. Zero is empty. */
typedef SP_LIST(char) sp_text;

void sp_text_add(sp_arena *arena, sp_text *text, const char *characters, size_t length);
SP_PRINTF(3, 4) void sp_text_format(sp_arena *arena, sp_text *text, const char *format, ...);
const char *sp_text_string(const sp_text *text); /* valid until the next addition */
sp_bytes sp_text_bytes(const sp_text *text);     /* likewise */

/* Adds `words` in lines of at most `width` columns, all but the first indented by `indent`. The
 * first is taken to start at that column. */
void sp_text_wrap(sp_arena *arena, sp_text *text, const char *words, int indent, int width);

/* The parts between separators; an empty string has none. */
sp_names sp_text_split(sp_arena *arena, const char *string, char separator);

/* "a, b or c". */
const char *sp_text_alternatives(sp_arena *arena, const char *const *names, size_t count);

/* The name that `word` is most likely a slip for, or NULL if none is close. */
const char *sp_text_nearest(const char *word, const char *const *names, size_t count);

/* "did you mean 'x'?" if a name is close, or else `otherwise`. */
const char *sp_text_remedy(sp_arena *arena, const char *word, const char *const *names,
                           size_t count, const char *otherwise);

/* The same, or else "use a, b or c". */
const char *sp_text_suggest(sp_arena *arena, const char *word, const char *const *names,
                            size_t count);

/* These ignore the case of ASCII letters only, so that no locale changes them. */
bool sp_text_starts_with(const char *string, const char *start);
bool sp_text_ends_with(const char *string, const char *ending);
bool sp_text_same(const char *a, const char *b);

/* The bytes that the control character at `utf8` takes, the last being its code; or else 0. */
size_t sp_text_control_length(const char *utf8);

/* `text` as it may be shown on a terminal: each control character, C1 included,
 * becomes \xNN. Names come from artists' files, and must pass through this to be printed. */
const char *sp_text_printable(sp_arena *arena, const char *text);

const char *sp_text_size(sp_arena *arena, uint64_t size);      /* "1.4 MB" */
const char *sp_text_count(sp_arena *arena, uint64_t count);    /* "12,345" */
const char *sp_text_duration(sp_arena *arena, double seconds); /* "0.25 s", "3 min 20 s" */

#endif
