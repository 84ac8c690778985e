/* A glob is matched by backing up to its last star only, which takes at most the product of the two
 * lengths. */
#include "tools/scenec/rules/glob.h"

#include <string.h>

/* Steps over one character, and gives a number that sorts as its code point does. */
static uint32_t take_character(const char **text)
{
    uint32_t character = (uint8_t) * (*text)++;
    while (character >= 0x80 && ((uint8_t) * *text & 0xC0) == 0x80)
        character = character << 8 | (uint8_t) * (*text)++;
    return character;
}

/* Steps over one element of a glob, other than a star, and says whether `character` fits it. */
static bool take_element(const char **glob, uint32_t character)
{
    const char *at = *glob;
    bool negated = at[0] == '[' && at[1] == '!';
    const char *end = at[0] == '[' && at[1 + negated] ? strchr(at + 2 + negated, ']') : NULL;
    if (!end) {
        uint32_t wanted = take_character(glob);
        return wanted == '?' || wanted == character;
    }
    bool found = false;
    for (at += 1 + negated; at < end;) {
        uint32_t low = take_character(&at);
        uint32_t high = low;
        if (at[0] == '-' && at + 1 < end) {
            at++;
            high = take_character(&at);
        }
        found = found || (character >= low && character <= high);
    }
    *glob = end + 1;
    return found != negated;
}

bool sp_glob_matches(const char *glob, const char *name)
{
    if (strcmp(glob, name) == 0)
        return true;
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (*name) {
        if (*glob == '*') {
            after_star = ++glob;
            star_end = name;
        } else if (!*glob || !take_element(&glob, take_character(&name))) {
            if (!after_star)
                return false;
            take_character(&star_end);
            glob = after_star;
            name = star_end;
        }
    }
    return glob[strspn(glob, "*")] == '\0';
}
