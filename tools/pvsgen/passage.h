/* Follows sight round a rim and along the surfaces on both sides, and notes the lattice points that
 * it meets on the way. */
#ifndef SP_PVSGEN_PASSAGE_H
#define SP_PVSGEN_PASSAGE_H

#include "tools/pvsgen/lattice_search.h"
#include "tools/pvsgen/rims.h"

/* In spacings: the longest narrow passage that is followed from each side of a rim. */
#define SP_MAX_PASSAGE 256

/* Its anchor is a corner of the lattice cube that it is in: one that can see it, before the rim, or
 * one that it can see, after the rim. */
typedef struct sp_waypoint {
    sp_vec3 place;
    int anchor[3];
    bool has_anchor;
    bool is_seen; /* by its anchor, which is not so if that lies behind a one-sided face */
} sp_waypoint;

/* A clear line with bends, whose waypoints are at most a spacing apart along each axis. */
typedef struct sp_passage {
    sp_waypoint waypoints[2 * SP_MAX_PASSAGE];
    uint32_t count;
    uint32_t rim; /* the first waypoint after the rim */
} sp_passage;

/* Each side is followed until it comes to open space, where the lattice can be trusted, or to a
 * dead end.  */
void sp_passage_trace(sp_gap_tracer *tracer, sp_lattice_reader *reader, const sp_rim_side sides[2],
                      sp_passage *passage);

/* Traces the part after the rim again, going `slant` along the rim for each unit away from it. */
void sp_passage_slant(sp_gap_tracer *tracer, sp_lattice_reader *reader, const sp_rim_side *far,
                      float slant, sp_passage *passage);

/* Only for a passage whose rays have met no back. */
void sp_passage_reverse(sp_passage *passage);

/* The lowest corner of the lattice cube that holds a place. */
static inline void sp_cube_of_place(sp_vec3 place, int corner[3])
{
    for (int i = 0; i < 3; i++) {
        float at = sp_v3_axis(place, i);
        corner[i] = (int)at - ((float)(int)at > at);
    }
}

#endif
