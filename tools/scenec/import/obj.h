/* Between the files of the OBJ reader. */
#ifndef SP_IMPORT_OBJ_H
#define SP_IMPORT_OBJ_H

#include "tools/scenec/import/files.h"
#include "tools/scenec/import/polygons.h"
#include "tools/scenec/import/scan.h"

/* A place in an OBJ or MTL file, and the statement that was last read there. */
typedef struct sp_statements {
    sp_scan text; /* what is left */
    size_t line;  /* from 1 */
    sp_scan keyword;
    sp_scan arguments; /* with continued lines joined, and any comment still on */
} sp_statements;

/* Skips blank lines and comments. False at the end of the text. */
bool sp_next_statement(sp_arena *arena, sp_statements *from);

/* The arguments as a list of values, up to any comment. */
sp_scan sp_statement_values(const sp_statements *from);

/* A name may hold spaces and hashes, as "Material #3" and "Room #A" do, so only a hash with a space
 * on both sides starts a comment after one. */
sp_scan sp_name_before_comment(sp_scan arguments);

/* The shortest name that the arguments can be: up to any hash after a space, but a number's. */
sp_scan sp_name_before_hash(sp_scan arguments);

/* The smoothing groups of one OBJ. Zero is the state before any `s` statement. */
typedef struct sp_smoothing {
    enum { SP_SMOOTHING_UNSTATED, SP_SMOOTHING_OFF, SP_SMOOTHING_ON } state;
    uint32_t group;
    sp_string_map groups; /* from their names */
    uint32_t *newest;     /* for each position, 1 more than its latest index in `normals` */
    SP_LIST(struct sp_group_normal) normals;
} sp_smoothing;

/* Takes the values of an `s` statement. */
void sp_smoothing_select(sp_smoothing *smoothing, sp_arena *arena, sp_scan values);

/* Gives normals to the corners of a face that has none, if the file has said how to smooth it. */
void sp_smoothing_apply(sp_smoothing *smoothing, sp_polygons *polygons, sp_corner *corners,
                        size_t count);

/* The materials of one OBJ. Zero has none. */
typedef struct sp_mtl {
    SP_LIST(struct sp_mtl_definition) definitions;
    sp_string_map exact, folded, stems; /* from ever looser forms of names, into `definitions` */
    sp_string_map libraries;            /* those that were named */
    sp_string_map undefined; /* from the names that are used without a definition, into the scene */
    bool incomplete;         /* a library is missing */
} sp_mtl;

/* Reads the libraries that an `mtllib` statement names, and warns of any that is missing. */
sp_result sp_mtl_load(sp_importer *importer, sp_mtl *mtl, sp_scan names);

/* Adds the definitions in `library->file`. */
void sp_mtl_add(sp_importer *importer, sp_mtl *mtl, const sp_found *library);

/* Gives a material's index in the scene, adding it and its textures on first use. The empty name
 * is the default material. `name` is the statement's arguments, with any comment. */
sp_result sp_mtl_use(sp_importer *importer, sp_mtl *mtl, const char *name, uint32_t *index);

#endif
