/* What a name says: its tags, and whether a glob matches it. */
#ifndef SP_RULES_NAMES_H
#define SP_RULES_NAMES_H

#include <stdbool.h>
#include <stdint.h>

typedef enum sp_tag {
    SP_TAG_NOIMP,
    SP_TAG_NOCOL,
    SP_TAG_COLONLY,
    SP_TAG_DYN,
    SP_TAG_DOOR,
    SP_TAG_UCX,
    SP_TAG_LOD,
    SP_TAG_COUNT
} sp_tag;

typedef struct sp_tags {
    bool has[SP_TAG_COUNT];
    uint32_t lod_level;
} sp_tags;

extern const char *const sp_tag_spellings[SP_TAG_COUNT];

/* Tags end a name, in any order and case, before any ".001". Only UCX_ starts one. */
sp_tags sp_name_tags(const char *name);

/* `*` is any run of characters, `?` any one, and `[a-c]` or `[!a-c]` one of a set. The whole name
 * must match, in the same case. A name always matches itself, brackets and all. */
bool sp_glob_matches(const char *glob, const char *name);

#endif
