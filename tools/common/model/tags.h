/* The tags that artists put in a node's name. */
#ifndef SP_COMMON_TAGS_H
#define SP_COMMON_TAGS_H

#include "tools/common/base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum sp_tag {
    SP_TAG_NOIMP,
    SP_TAG_NOCOL,
    SP_TAG_COLONLY,
    SP_TAG_DYN,
    SP_TAG_TRIGGER,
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

/* The name without the tags that end it: "Rock.001" for "Rock_LOD1-nocol.001". */
const char *sp_name_stem(sp_arena *arena, const char *name);

#endif
