/* Text as people save it: any common encoding, line end, spacing and spelling of numbers. */
#ifndef SP_IMPORT_SCAN_H
#define SP_IMPORT_SCAN_H

#include "tools/common/base/encoding.h"

/* Part of a text, which is used up from the front. A NUL comes at or after `end`. */
typedef struct sp_scan {
    const char *at, *end;
} sp_scan;

/* For printf's "%.*s": the text, or as much of it as suits a message. */
#define SP_SCAN_ARGUMENTS(text)                                                                    \
    (int)((text).end - (text).at < 60 ? (text).end - (text).at : 60), (text).at

sp_scan sp_scan_of(const char *string);
char *sp_scan_copy(sp_arena *arena, sp_scan text);

static inline bool sp_scan_is_empty(sp_scan text)
{
    return text.at == text.end;
}

/* A whole file, in UTF-8. `file` has a NUL after it. */
sp_scan sp_scan_file(sp_arena *arena, sp_bytes file);

static inline char sp_lower_case(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* A name without letter case or Latin accents, for matching it with other spellings. */
char *sp_fold_name(sp_arena *arena, const char *name);

/* Whether `text` is `word` but for the case of ASCII letters. */
bool sp_scan_is(sp_scan text, const char *word);

/* The same for a list of words that ends in NULL. */
bool sp_scan_is_any(sp_scan text, const char *const *words);
#define SP_SCAN_IS_ANY(text, ...) sp_scan_is_any(text, (const char *const[]){__VA_ARGS__, NULL})

/* Whether the text begins with exactly `prefix`, which is then taken. */
bool sp_scan_take(sp_scan *text, const char *prefix);

/* Takes a line and its LF, CR LF or CR. */
sp_scan sp_scan_line(sp_scan *text);

/* Takes a word and the spaces and line ends before it. Empty at the end of the text. */
sp_scan sp_scan_word(sp_scan *text);

sp_scan sp_scan_trim(sp_scan text);

/* Reads a whole word as a number, with a decimal point or comma. NaN and infinity count. */
bool sp_scan_number(sp_scan word, double *number);

/* The number that was typed, such as 0.1, where `number` is the float nearest to that. */
double sp_as_typed(double number);

/* Decodes base64 in either alphabet, skipping white space. False if the text is something else. */
bool sp_scan_base64(sp_arena *arena, sp_scan text, sp_bytes *bytes);

/* The little-endian integer in `size` bytes, at most 8. */
static inline uint64_t sp_little_endian(const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value |= (uint64_t)bytes[i] << (8 * i);
    return value;
}

#endif
