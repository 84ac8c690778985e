/* The syntax of FBX: a tree of records, each with a name and values.
 *
 * A record's numbers and its strings are kept apart, each in the file's order. So an array reads
 * the same whether it was stored as one value (version 7) or as many (before), in text or in
 * binary. */
#ifndef SP_IMPORT_FBX_RECORD_H
#define SP_IMPORT_FBX_RECORD_H

#include "tools/common/base/build.h"
#include "tools/scenec/import/scan.h"

typedef struct sp_fbx_array {
    const double *items;
    size_t count;
} sp_fbx_array;

typedef struct sp_fbx_record {
    sp_scan name;
    sp_fbx_array numbers;
    const sp_scan *strings; /* which may hold any bytes */
    size_t string_count;
    int64_t ids[2]; /* the first two numbers again, since an object's id does not fit a double */
    struct sp_fbx_record *parent, *children, *next;
    size_t end_offset; /* in a binary file */
} sp_fbx_record;

/* ---- Reading the tree. A NULL record is empty. ---- */

bool sp_fbx_is(sp_scan text, const char *word); /* in the same case */

/* The first record of that name among the children of `parent`, or the siblings after `record`. */
const sp_fbx_record *sp_fbx_child(const sp_fbx_record *parent, const char *name);
const sp_fbx_record *sp_fbx_next(const sp_fbx_record *record, const char *name);

#define SP_FBX_EACH(child, parent, name)                                                           \
    for (const sp_fbx_record *child = sp_fbx_child(parent, name); (child);                         \
         (child) = sp_fbx_next(child, name))

/* Empty past the last. */
sp_scan sp_fbx_string(const sp_fbx_record *record, size_t index);
double sp_fbx_first_number(const sp_fbx_record *record, double otherwise);

/* The numbers, or the first string, of the child of that name. */
sp_fbx_array sp_fbx_child_numbers(const sp_fbx_record *parent, const char *name);
sp_scan sp_fbx_child_string(const sp_fbx_record *parent, const char *name);

/* `array[at]` as an index below `limit`, or else SP_NONE. */
uint32_t sp_fbx_index(sp_fbx_array array, size_t at, size_t limit);

/* ---- Building the tree ---- */

/* Start with `build` set, and `parent` an empty root. The lists are in the scratch arena. */
typedef struct sp_fbx_parser {
    sp_build *build;
    sp_fbx_record *parent;   /* of the next record */
    sp_fbx_record *previous; /* its last child so far, or NULL */
    SP_LIST(double) numbers; /* the values of `previous` that are not yet stored in it */
    SP_LIST(sp_scan) strings;
} sp_fbx_parser;

void sp_fbx_begin_record(sp_fbx_parser *parser, sp_scan name);
void sp_fbx_add_number(sp_fbx_parser *parser, double number, int64_t id);
void sp_fbx_add_string(sp_fbx_parser *parser, sp_scan string);
void sp_fbx_store_values(sp_fbx_parser *parser);
void sp_fbx_open_children(sp_fbx_parser *parser);  /* of `previous` */
void sp_fbx_close_children(sp_fbx_parser *parser); /* of `parent`, which is not the root */

/* The records point into `file`. `version` is 7400 for FBX 7.4, and 0 if the text does not say. */
sp_result sp_fbx_parse_binary(sp_fbx_parser *parser, sp_bytes file, uint32_t *version);
sp_result sp_fbx_parse_text(sp_fbx_parser *parser, sp_bytes file, uint32_t *version);

#endif
