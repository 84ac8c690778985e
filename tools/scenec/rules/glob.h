/* Glob matching, by UTF-8 character. */
#ifndef SP_RULES_GLOB_H
#define SP_RULES_GLOB_H

#include "tools/common/model/tags.h"

/* `*` is any run of characters, `?` any one, and `[a-c]` or `[!a-c]` one of a set. The whole name
 * must match, in the same case. A name always matches itself, brackets and all. */
bool sp_glob_matches(const char *glob, const char *name);

#endif
