/* Reads JSON that people write: comments and trailing commas are allowed, every value knows its
 * line and column, and a mistake is explained. cJSON, which the tools use for other JSON, does
 * neither. */
#ifndef SP_COMMON_JSONC_H
#define SP_COMMON_JSONC_H

#include "tools/common/base/build.h"

typedef enum sp_jsonc_type {
    SP_JSONC_NULL,
    SP_JSONC_BOOLEAN,
    SP_JSONC_NUMBER,
    SP_JSONC_STRING,
    SP_JSONC_ARRAY,
    SP_JSONC_OBJECT
} sp_jsonc_type;

typedef struct sp_jsonc_place {
    size_t offset;
    size_t line, column; /* from 1, in characters */
} sp_jsonc_place;

typedef struct sp_jsonc sp_jsonc;
struct sp_jsonc {
    sp_jsonc_type type;
    double number;    /* finite; 0 or 1 for a boolean */
    const char *text; /* of a string */
    const char *key;  /* of an object's member */
    sp_jsonc *parent, *first, *last, *next;
    size_t count; /* of its children */
    sp_jsonc_place place, key_place;
    size_t end; /* the offset after its last character */
};

typedef struct sp_jsonc_error {
    sp_jsonc_place place;
    const char *text;
} sp_jsonc_error;

/* `text` is UTF-8 with a NUL after its `size` bytes. Gives NULL and fills `error` on a mistake. */
sp_jsonc *sp_jsonc_parse(sp_arena *arena, const char *text, size_t size, sp_jsonc_error *error);

/* An object's first member of that name, or NULL. */
const sp_jsonc *sp_jsonc_member(const sp_jsonc *object, const char *key);

#endif
