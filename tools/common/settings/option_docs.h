/* The option table, for people and for editors. */
#ifndef SP_COMMON_OPTION_DOCS_H
#define SP_COMMON_OPTION_DOCS_H

#include "tools/common/base/arena.h"

/* Lines for --help about one group's keys, or about all if `group` is NULL. */
const char *sp_settings_help(sp_arena *arena, const char *group);

/* A Markdown table for each group, and one of the presets. */
const char *sp_settings_reference(sp_arena *arena);

/* The scene file's JSON Schema, draft 7. */
const char *sp_settings_schema(sp_arena *arena);

#endif
