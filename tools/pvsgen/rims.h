/* Rims: the edges at which a blocking surface ends or bends away. Every gap, however narrow, is
 * bordered by one, so the gaps can be found by going along them. */
#ifndef SP_PVSGEN_RIMS_H
#define SP_PVSGEN_RIMS_H

#include "tools/pvsgen/faces.h"

/* In metres: the narrowest gap that default settings keep open. */
#define SP_DEFAULT_GAP 0.005f

/* Rays pass this share of the narrowest gap from a surface. Narrower cracks count as sealed. */
#define SP_CLEARANCE_PER_GAP 0.4f

/* Sight comes along the near side of a rim, goes round it, and leaves along the far side. Seen
 * from in front of the near side, the surface is on the left of the way from `start` to `end`. */
typedef struct sp_rim {
    sp_vec3 start, end;
    sp_vec3 normals[2]; /* near and far; they are opposite where the surface ends */
    bool is_two_way;    /* sp_rim_reversed is a rim too, and is not listed */
    bool is_door;
} sp_rim;

typedef struct sp_rims {
    const sp_vis_faces *faces;
    SP_LIST(struct sp_rim_record) list;
    double length; /* of them all, in metres */
} sp_rims;

sp_rims sp_rims_find(const sp_vis_faces *faces, sp_arena *arena);
sp_rim sp_rims_get(const sp_rims *rims, size_t index);

static inline sp_rim sp_rim_reversed(sp_rim rim)
{
    return (sp_rim){rim.end, rim.start, {rim.normals[1], rim.normals[0]}, true, rim.is_door};
}

/* Casts the rays that go round rims and along the surfaces behind them. */
typedef struct sp_gap_tracer {
    const sp_pack *pack;
    const sp_state *state; /* NULL if the doors are closed */
    float clearance;       /* in metres */
    uint32_t door;         /* the first that a ray has met, or SP_NONE */
    bool met_back; /* of a one-sided face, so that sight in the opposite direction may differ */
} sp_gap_tracer;

/* A tracer for gaps `gap` wide at a rim; wider only where floats are too coarse for that. */
sp_gap_tracer sp_gap_tracer_make(const sp_pack *pack, const sp_rim *rim, float gap);

/* Whether anything blocks `ray`. `flags` are SP_QUERY_*. */
bool sp_gap_trace(sp_gap_tracer *tracer, sp_ray ray, uint32_t flags, sp_hit *hit);

/* Shares of a rim's length. */
typedef SP_LIST(float) sp_rim_breaks;

/* Where other triangles begin and cease to touch a rim, in ascending order from 0 to 1. Between two
 * neighbours the rim is either exposed all along or covered all along. */
sp_rim_breaks sp_rim_find_breaks(const sp_gap_tracer *tracer, const sp_rim *rim, sp_arena *arena);

/* One side of a clear way round a rim. */
typedef struct sp_rim_side {
    sp_vec3 point;  /* just off the rim */
    sp_vec3 normal; /* of the surface on this side */
    sp_vec3 inward; /* along that surface, away from the rim */
} sp_rim_side;

/* Whether sight can go round the rim at a share of its length, from sides[0] to sides[1]. */
bool sp_rim_go_round(sp_gap_tracer *tracer, const sp_rim *rim, float share, sp_rim_side sides[2]);

#endif
