/* The parts of a chunk, which are its connected components, and their open borders. */
#ifndef SP_LODGEN_PARTS_H
#define SP_LODGEN_PARTS_H

#include "tools/lodgen/collapse_log.h"

/* What is known about one triangle. */
typedef struct sp_part_triangle {
    uint32_t number; /* in its chunk's log */
    uint32_t part;   /* the pack's index of one of its part's triangles */
    float diagonal;  /* of its part's bounds */
    float width;     /* its part's area over that diagonal */
    uint8_t borders; /* bit k is set if no other triangle has the edge from corner k to the next */
    bool in_card;    /* its part is a card of foliage; set by the caller */
} sp_part_triangle;

/* For each point of a chunk, the lowest-numbered point of its part. */
uint32_t *sp_find_parts(const sp_collapse_log *log, sp_arena *arena);

/* The area, at the start of a log, of the parts that have no triangles left after `step`, and of
 * all its parts. */
typedef struct sp_part_areas {
    double vanished, whole;
} sp_part_areas;

sp_part_areas sp_measure_parts(const sp_collapse_log *log, uint32_t step, sp_arena *scratch);

/* Sets the entries of `triangles`, which is indexed as the pack's are, for one chunk. */
void sp_describe_parts(const sp_collapse_log *log, sp_part_triangle *triangles, sp_arena *scratch);

/* For each point, the diagonal of its part if that is a lattice, such as a net or a grille; or 0.
 */
float *sp_find_lattice_spans(const sp_collapse_log *log, sp_arena *arena);

#endif
