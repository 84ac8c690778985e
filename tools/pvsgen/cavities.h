/* Follows sight across cavities: spaces that are too thin to hold a lattice point. */
#ifndef SP_PVSGEN_CAVITIES_H
#define SP_PVSGEN_CAVITIES_H

#include "tools/pvsgen/repair.h"

/* A way round a rim that has a cavity on at least one side. */
typedef struct sp_opening {
    sp_waypoint outer; /* the nearest with an anchor; none in a link */
    sp_vec3 inner;     /* in world space: the point beside the rim that is in the cavity */
    sp_vec3 beyond;    /* in a link, the point on the rim's far side */
    sp_vec3 stretch;
    uint32_t group; /* the anchor's cell; in a link, a finer place than the key, and a direction */
    uint32_t door;
    uint32_t order;
    float clearance;
    int key[3]; /* `inner`, in half spacings */
} sp_opening;

typedef SP_LIST(sp_opening) sp_opening_list;

typedef enum sp_opening_kind {
    SP_OPENING_ENTRANCE,
    SP_OPENING_EXIT,
    SP_OPENING_LINK, /* from one cavity into another */
    SP_OPENING_KIND_COUNT
} sp_opening_kind;

typedef struct sp_openings {
    sp_opening_list of[SP_OPENING_KIND_COUNT];
} sp_openings;

/* Adds whichever openings a passage is, allocating from repairs->arena. */
void sp_openings_note(sp_openings *openings, sp_repairs *repairs, const sp_passage *passage,
                      const sp_rim_side sides[2], float clearance);

/* Sorts each kind by key, and keeps one for each key and group, which bounds their density. */
void sp_openings_thin(sp_openings *openings);

/* Joins an entrance to the nearby exits that it sees, at once or by way of links. `openings` have
 * been thinned. */
void sp_cavity_cross(const sp_openings *openings, const sp_opening *entrance, const sp_pack *pack,
                     const sp_state *without_doors, sp_repairs *repairs);

#endif
