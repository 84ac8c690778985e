/* Growing strings, spelling suggestions, and quantities as people read them. */
#include "tools/common/base/text.h"

#include "tools/common/base/encoding.h"

#include <inttypes.h>
#include <string.h>

/* Only this much of a word is compared when looking for a slip. */
enum { MAX_WORD_LENGTH = 63 };

void sp_text_add(sp_arena *arena, sp_text *text, const char *characters, size_t length)
{
    char *room = SP_EXTEND(arena, *text, length + 1);
    memcpy(room, characters, length);
    room[length] = '\0';
    text->count--;
}

void sp_text_format(sp_arena *arena, sp_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *part = sp_arena_vformat(arena, format, arguments);
    va_end(arguments);
    sp_text_add(arena, text, part, strlen(part));
}

const char *sp_text_string(const sp_text *text)
{
    return text->items ? text->items : "";
}

void sp_text_wrap(sp_arena *arena, sp_text *text, const char *words, int indent, int width)
{
    int column = indent;
    while (*words) {
        int length = (int)strcspn(words, " ");
        if (column > indent && column + 1 + length > width) {
            sp_text_format(arena, text, "\n%*s", indent, "");
            column = indent;
        } else if (column > indent) {
            sp_text_add(arena, text, " ", 1);
            column++;
        }
        sp_text_add(arena, text, words, (size_t)length);
        column += length;
        words += length;
        words += strspn(words, " ");
    }
    sp_text_add(arena, text, "\n", 1);
}

sp_names sp_text_split(sp_arena *arena, const char *string, char separator)
{
    sp_names parts = {0};
    for (const char *at = *string ? string : NULL; at;) {
        const char *end = strchr(at, separator);
        const char *part = sp_arena_string(arena, at, end ? (size_t)(end - at) : strlen(at));
        *SP_PUSH(arena, parts) = part;
        at = end ? end + 1 : NULL;
    }
    return parts;
}

const char *sp_text_alternatives(sp_arena *arena, const char *const *names, size_t count)
{
    sp_text text = {0};
    for (size_t i = 0; i < count; i++)
        sp_text_format(arena, &text, "%s%s", i == 0 ? "" : i + 1 < count ? ", " : " or ", names[i]);
    return sp_text_string(&text);
}

static int lower(char character)
{
    return character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character;
}

bool sp_text_starts_with(const char *string, const char *start)
{
    while (*start && lower(*string) == lower(*start)) {
        string++;
        start++;
    }
    return *start == '\0';
}

bool sp_text_ends_with(const char *string, const char *ending)
{
    size_t length = strlen(string);
    size_t ending_length = strlen(ending);
    return length >= ending_length && sp_text_starts_with(string + length - ending_length, ending);
}

bool sp_text_same(const char *a, const char *b)
{
    return strlen(a) == strlen(b) && sp_text_starts_with(a, b);
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = smaller(strlen(a), MAX_WORD_LENGTH);
    size_t b_length = smaller(strlen(b), MAX_WORD_LENGTH);
    size_t rows[3][MAX_WORD_LENGTH + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        const size_t *two_above = rows[(i + 1) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            size_t replaced = above[j - 1] + (lower(a[i - 1]) != lower(b[j - 1]));
            row[j] = smaller(replaced, smaller(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && lower(a[i - 1]) == lower(b[j - 2]) &&
                lower(a[i - 2]) == lower(b[j - 1]))
                row[j] = smaller(row[j], two_above[j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

const char *sp_text_nearest(const char *word, const char *const *names, size_t count)
{
    /* A third of the letters may be wrong. One name that begins the other counts as just that. */
    size_t letters = strlen(word + strspn(word, "-"));
    size_t allowed = letters < 3 ? 0 : (letters + 2) / 3;
    size_t best_distance = allowed + 1;
    const char *best = NULL;
    for (size_t i = 0; i < count; i++) {
        size_t distance = edit_distance(word, names[i]);
        if (letters >= 3 &&
            (sp_text_starts_with(names[i], word) || sp_text_starts_with(word, names[i])))
            distance = smaller(distance, allowed);
        if (distance < best_distance) {
            best_distance = distance;
            best = names[i];
        }
    }
    return best;
}

const char *sp_text_remedy(sp_arena *arena, const char *word, const char *const *names,
                           size_t count, const char *otherwise)
{
    const char *nearest = sp_text_nearest(word, names, count);
    return nearest ? sp_arena_format(arena, "did you mean '%s'?", nearest) : otherwise;
}

const char *sp_text_suggest(sp_arena *arena, const char *word, const char *const *names,
                            size_t count)
{
    return sp_text_remedy(
        arena, word, names, count,
        sp_arena_format(arena, "use %s", sp_text_alternatives(arena, names, count)));
}

const char *sp_text_size(sp_arena *arena, uint64_t size)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB"};
    if (size < 1000)
        return sp_arena_format(arena, "%" PRIu64 " bytes", size);
    double amount = (double)size / 1000;
    size_t unit = 0;
    for (; amount >= 999.95 && unit + 1 < SP_LENGTH(units); unit++)
        amount /= 1000;
    return sp_arena_format(arena, "%.1f %s", amount, units[unit]);
}

const char *sp_text_count(sp_arena *arena, uint64_t count)
{
    const char *digits = sp_arena_format(arena, "%" PRIu64, count);
    sp_text text = {0};
    for (size_t left = strlen(digits); left > 0; left--) {
        sp_text_add(arena, &text, digits++, 1);
        if (left > 1 && left % 3 == 1)
            sp_text_add(arena, &text, ",", 1);
    }
    return sp_text_string(&text);
}

const char *sp_text_duration(sp_arena *arena, double seconds)
{
    if (seconds < 59.5)
        return sp_arena_format(arena, "%.*f s", seconds < 10 ? 2 : 0, seconds);
    uint64_t whole = (uint64_t)(seconds + 0.5);
    if (whole < 3600)
        return sp_arena_format(arena, "%" PRIu64 " min %" PRIu64 " s", whole / 60, whole % 60);
    return sp_arena_format(arena, "%" PRIu64 " h %" PRIu64 " min", whole / 3600, whole / 60 % 60);
}

sp_bytes sp_text_bytes(const sp_text *text)
{
    return (sp_bytes){(uint8_t *)sp_text_string(text), text->count};
}

size_t sp_text_control_length(const char *utf8)
{
    const uint8_t *bytes = (const uint8_t *)utf8;
    if (bytes[0] == 0xC2)
        return bytes[1] >= 0x80 && bytes[1] < 0xA0 ? 2 : 0;
    return bytes[0] < ' ' || bytes[0] == 0x7F;
}

const char *sp_text_printable(sp_arena *arena, const char *text)
{
    sp_text shown = {0};
    for (const char *at = sp_utf8_name(arena, text); *at; at++) {
        size_t length = sp_text_control_length(at);
        at += length == 2;
        if (length > 0)
            sp_text_format(arena, &shown, "\\x%02x", (uint8_t)*at);
        else
            sp_text_add(arena, &shown, at, 1);
    }
    return sp_text_string(&shown);
}
