/* Where a chunk's surface lies against another, so that a small move would make a large change to
 * the picture: one layer showing through another, or a crack between two modules. */
#ifndef SP_LODGEN_CONTACTS_H
#define SP_LODGEN_CONTACTS_H

#include "tools/lodgen/placements.h"

typedef enum sp_lod_contact_kind {
    SP_CONTACT_LAYER, /* another surface runs close behind the triangle, or close before it */
    SP_CONTACT_CAP,   /* the triangle lies face to face with another part, as a block's end does */
    SP_CONTACT_SEAM   /* one of its edges is an open border that runs along another */
} sp_lod_contact_kind;

/* In the space of the triangle's mesh. */
typedef struct sp_lod_contact {
    uint32_t triangle;      /* the log's */
    uint8_t kind;           /* an sp_lod_contact_kind */
    bool is_on_top;         /* of a layer: it covers the other */
    bool is_with_neighbour; /* with another instance, unless this one merely stands on it */
    uint16_t edge;          /* of a seam: it runs from this corner to the next */
    float size;    /* of the smaller part: its width for a layer, and otherwise its diagonal */
    sp_vec3 point; /* of a layer: half way between the surfaces */
    sp_vec3 side;  /* and the unit direction from there to the triangle */
} sp_lod_contact;

typedef SP_LIST(sp_lod_contact) sp_lod_contacts;

/* A list for each chunk, in `arena`. `logs` are those of all the chunks, with no steps taken. A
 * mesh that other tiles share, and that needs no neighbour here, is placed alone instead, so that
 * its levels come out as they do there. */
sp_lod_contacts *sp_find_contacts(sp_build *build, const sp_pack *pack, const sp_mesh_use *uses,
                                  sp_placements *placements, const sp_collapse_log *logs,
                                  sp_arena *arena);

#endif
