/* What it costs for a collapse to break a contact (contacts.h). */
#ifndef SP_LODGEN_CONSTRAINTS_H
#define SP_LODGEN_CONSTRAINTS_H

#include "tools/lodgen/adjacency.h"
#include "tools/lodgen/contacts.h"

/* An array is NULL if the chunk has no contact of that kind. */
typedef struct sp_constraints {
    const sp_adjacency *adjacency;
    float *seam_costs;            /* for each point, of moving it */
    struct sp_cap *caps;          /* for each point */
    bool *is_cap;                 /* for each triangle */
    float *covered_widths;        /* for each triangle, of the layers that it is on top of; or 0 */
    struct sp_witness *witnesses; /* numbered from 1 */
    uint32_t *first_witnesses;    /* for each triangle, the head of its list or 0 */
    uint32_t witness_count;
    float rounding; /* a move this short is none */
} sp_constraints;

sp_constraints sp_constraints_new(const sp_adjacency *adjacency, sp_lod_contacts contacts,
                                  sp_arena *arena);

/* The cost of collapsing the ring onto `target`, at which it must be aimed; 0 if nothing breaks. */
float sp_constraints_cost(const sp_constraints *constraints, const sp_one_ring *ring,
                          uint32_t target);

/* Call this for each collapse that is made. */
void sp_constraints_collapse(sp_constraints *constraints, const sp_one_ring *ring, uint32_t target);

#endif
