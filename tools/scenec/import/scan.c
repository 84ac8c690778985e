/* Splitting text into lines, words and numbers. Nothing here depends on the locale. */
#include "tools/scenec/import/scan.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

sp_scan sp_scan_of(const char *string)
{
    return (sp_scan){string, string + strlen(string)};
}

char *sp_scan_copy(sp_arena *arena, sp_scan text)
{
    return sp_arena_string(arena, text.at, (size_t)(text.end - text.at));
}

sp_scan sp_scan_file(sp_arena *arena, sp_bytes file)
{
    sp_bytes text = sp_utf8_file(arena, file);
    return (sp_scan){(const char *)text.data, (const char *)text.data + text.size};
}

char *sp_fold_name(sp_arena *arena, const char *name)
{
    static const char from_0xC0[] = "aaaaaaaceeeeiiiidnooooo*ouuuuyts"
                                    "aaaaaaaceeeeiiiidnooooo/ouuuuyty";
    char *folded = sp_utf8_name(arena, name);
    char *to = folded;
    for (const char *from = folded; *from; from++) {
        if ((uint8_t)*from == 0xC3)
            *to++ = from_0xC0[*++from & 0x3F];
        else if ((uint8_t)*from == 0xCC) /* a combining accent, as macOS spells file names */
            from++;
        else
            *to++ = sp_lower_case(*from);
    }
    *to = '\0';
    return folded;
}

bool sp_scan_is(sp_scan text, const char *word)
{
    for (; text.at < text.end && *word; text.at++, word++)
        if (sp_lower_case(*text.at) != sp_lower_case(*word))
            return false;
    return text.at == text.end && !*word;
}

bool sp_scan_is_any(sp_scan text, const char *const *words)
{
    while (*words && !sp_scan_is(text, *words))
        words++;
    return *words != NULL;
}

bool sp_scan_take(sp_scan *text, const char *prefix)
{
    size_t length = strlen(prefix);
    if ((size_t)(text->end - text->at) < length || memcmp(text->at, prefix, length) != 0)
        return false;
    text->at += length;
    return true;
}

sp_scan sp_scan_line(sp_scan *text)
{
    sp_scan line = {text->at, text->at};
    while (line.end < text->end && *line.end != '\n' && *line.end != '\r')
        line.end++;
    text->at = line.end;
    sp_scan_take(text, "\r");
    sp_scan_take(text, "\n");
    return line;
}

/* The length of the space at `at`, or 0. Control characters and the no-break space count. */
static size_t space_length(const char *at, const char *end)
{
    if ((uint8_t)*at <= ' ')
        return 1;
    return (uint8_t)at[0] == 0xC2 && end - at > 1 && (uint8_t)at[1] == 0xA0 ? 2 : 0;
}

static void skip_spaces(sp_scan *text)
{
    while (text->at < text->end && space_length(text->at, text->end))
        text->at += space_length(text->at, text->end);
}

sp_scan sp_scan_word(sp_scan *text)
{
    skip_spaces(text);
    const char *start = text->at;
    while (text->at < text->end && !space_length(text->at, text->end))
        text->at++;
    return (sp_scan){start, text->at};
}

sp_scan sp_scan_trim(sp_scan text)
{
    skip_spaces(&text);
    while (text.at < text.end && (uint8_t)text.end[-1] <= ' ')
        text.end--;
    return text;
}

/* Reads the usual case, a sign and up to 15 digits around a point. The digits and the power of ten
 * are both exact in a double, so their quotient is rounded as strtod would round it. */
static bool read_short_decimal(sp_scan word, double *number)
{
    bool negative = *word.at == '-';
    bool in_fraction = false;
    double digits = 0;
    double divisor = 1;
    int digit_count = 0;
    for (const char *at = word.at + negative; at < word.end; at++) {
        if (*at == '.' && !in_fraction) {
            in_fraction = true;
        } else if (*at >= '0' && *at <= '9' && ++digit_count <= 15) {
            digits = 10 * digits + (*at - '0');
            divisor *= in_fraction ? 10 : 1;
        } else {
            return false;
        }
    }
    *number = (negative ? -digits : digits) / divisor;
    return digit_count > 0;
}

bool sp_scan_number(sp_scan word, double *number)
{
    char spelling[400]; /* room for any double printed with %f */
    if (sp_scan_is_empty(word) || word.end - word.at >= (ptrdiff_t)sizeof spelling)
        return false;
    if (read_short_decimal(word, number))
        return true;

    size_t length = 0;
    if (sp_scan_take(&word, "\xE2\x88\x92")) /* a typeset minus */
        spelling[length++] = '-';
    for (; word.at < word.end; word.at++)
        spelling[length++] = (char)(*word.at == ',' ? '.' : *word.at);
    spelling[length] = '\0';
    char *end;
    *number = strtod(spelling, &end);
    if (end != spelling && *end == '#') { /* 1.#INF and 1.#QNAN, from Microsoft's printf */
        *number = NAN;
        return true;
    }
    return end == spelling + length;
}

double sp_as_typed(double number)
{
    if (!(fabs(number) <= FLT_MAX) || (float)number != number || number == floor(number))
        return number;
    char digits[32];
    snprintf(digits, sizeof digits, "%.7g", number);
    return strtof(digits, NULL) == number ? strtod(digits, NULL) : number;
}

bool sp_scan_base64(sp_arena *arena, sp_scan text, sp_bytes *bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t values[256] = {['-'] = 62 + 1, ['_'] = 63 + 1}; /* each digit's value, plus 1 */
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = i + 1;

    *bytes = (sp_bytes){SP_NEW(arena, uint8_t, (size_t)(text.end - text.at) / 4 * 3 + 3), 0};
    uint32_t bits = 0;
    int bit_count = 0;
    for (; text.at < text.end && *text.at != '='; text.at++) {
        uint8_t value = values[(uint8_t)*text.at];
        if ((uint8_t)*text.at <= ' ')
            continue;
        if (value == 0)
            return false;
        bits = (bits & 0xFF) << 6 | (value - 1u);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes->data[bytes->size++] = (uint8_t)(bits >> bit_count);
        }
    }
    return true;
}
