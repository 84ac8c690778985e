/* Tags are peeled off the end of a name one at a time. A glob is matched by backing up to its last
 * star only, which takes at most the product of the two lengths. */
#include "tools/scenec/rules/names.h"

#include "tools/common/text.h"

#include <stdlib.h>
#include <string.h>

/* More would be an ordinary name, such as a date. */
enum { MAX_LEVEL_DIGITS = 2 };

const char *const sp_tag_spellings[SP_TAG_COUNT] = {"-noimp", "-nocol", "-colonly", "-dyn",
                                                    "-door",  "UCX_",   "_LOD"};

static size_t trailing_digits(const char *name, size_t length)
{
    size_t count = 0;
    while (count < length && name[length - count - 1] >= '0' && name[length - count - 1] <= '9')
        count++;
    return count;
}

static bool ends_in(const char *name, size_t length, const char *ending)
{
    return length >= strlen(ending) && sp_text_starts_with(name + length - strlen(ending), ending);
}

/* The length of the tag or copy number that ends the first `length` bytes, or 0. */
static size_t peel(const char *name, size_t length, sp_tags *tags)
{
    size_t digits = trailing_digits(name, length);
    if (digits > 0 && ends_in(name, length - digits, "."))
        return digits + 1;
    const char *lod = sp_tag_spellings[SP_TAG_LOD];
    if (digits > 0 && digits <= MAX_LEVEL_DIGITS && ends_in(name, length - digits, lod)) {
        tags->has[SP_TAG_LOD] = true;
        tags->lod_level = (uint32_t)strtoul(name + length - digits, NULL, 10);
        return digits + strlen(lod);
    }
    for (sp_tag tag = 0; tag <= SP_TAG_DOOR; tag++) {
        if (ends_in(name, length, sp_tag_spellings[tag])) {
            tags->has[tag] = true;
            return strlen(sp_tag_spellings[tag]);
        }
    }
    return 0;
}

sp_tags sp_name_tags(const char *name)
{
    sp_tags tags = {0};
    tags.has[SP_TAG_UCX] = sp_text_starts_with(name, sp_tag_spellings[SP_TAG_UCX]);
    for (size_t length = strlen(name), peeled; (peeled = peel(name, length, &tags));)
        length -= peeled;
    return tags;
}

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
        uint32_t low = take_character(&at), high = low;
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
    const char *after_star = NULL, *star_end = NULL;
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
