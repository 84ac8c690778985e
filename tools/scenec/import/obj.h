/* Between the files of the OBJ reader. */
#ifndef SP_IMPORT_OBJ_H
#define SP_IMPORT_OBJ_H

#include "tools/scenec/import/files.h"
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

/* The arguments as one name, which may hold spaces and, as in "Material #3", a hash. */
sp_scan sp_statement_name(const sp_statements *from);

/* The materials of one OBJ. Zero has none. */
typedef struct sp_mtl {
    SP_LIST(struct sp_mtl_definition) definitions;
    sp_string_map exact, folded; /* from names into `definitions` */
    sp_string_map libraries;     /* those that were named */
    sp_string_map used;          /* from names into the scene */
    bool incomplete;             /* a library is missing */
} sp_mtl;

/* Reads the libraries that an `mtllib` statement names, and warns of any that is missing. */
sp_result sp_mtl_load(sp_importer *importer, sp_mtl *mtl, sp_scan names);

/* Adds the definitions in `library->file`. */
void sp_mtl_add(sp_importer *importer, sp_mtl *mtl, const sp_found *library);

/* Gives a material's index in the scene, adding it and its textures on first use. The empty name
 * is the default material. */
sp_result sp_mtl_use(sp_importer *importer, sp_mtl *mtl, const char *name, uint32_t *index);

#endif
