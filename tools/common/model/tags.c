/* Reads the tags in a node's name, taking them off its end one at a time. */
#include "tools/common/model/tags.h"

#include "tools/common/base/text.h"

#include <stdlib.h>
#include <string.h>

/* More would be an ordinary name, such as a date. */
enum { MAX_LEVEL_DIGITS = 2 };

const char *const sp_tag_spellings[SP_TAG_COUNT] = {"-noimp",   "-nocol", "-colonly", "-dyn",
                                                    "-trigger", "-door",  "UCX_",     "_LOD"};

/* Godot's further spellings, for what means the same here. */
static const struct {
    const char *spelling;
    sp_tag tag;
} synonyms[] = {{"-convcolonly", SP_TAG_COLONLY},
                {"_convcolonly", SP_TAG_COLONLY},
                {"_colonly", SP_TAG_COLONLY},
                {"-occonly", SP_TAG_NOIMP},
                {"-navmesh", SP_TAG_NOIMP}};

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
    for (size_t i = 0; i < SP_LENGTH(synonyms); i++) {
        if (ends_in(name, length, synonyms[i].spelling)) {
            tags->has[synonyms[i].tag] = true;
            return strlen(synonyms[i].spelling);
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

const char *sp_name_stem(sp_arena *arena, const char *name)
{
    char *stem = sp_arena_string(arena, name, strlen(name));
    sp_tags tags = {0};
    for (size_t length = strlen(name), peeled; (peeled = peel(name, length, &tags));) {
        char *end = stem + length;
        length -= peeled;
        if (name[length] != '.')
            memmove(stem + length, end, strlen(end) + 1);
    }
    return stem;
}
