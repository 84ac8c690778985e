/* Sweeps: the first triangle in the way of a moving shape. */
#include "runtime/core/collide/shape_query.h"

typedef struct sweep_search {
    sp_shape_query query;
    sp_contact *first; /* so far */
    double rank;       /* of that contact */
} sweep_search;

/* The lowest rank wins, and it is in metres. The first impact ranks lowest, and of those at the
 * start, the deepest. In a near tie a face beats an edge, which may be that of a hidden face
 * between two modules. */
static double rank_impact(const sp_shape_query *query, const sp_impact *impact)
{
    double rank =
        impact->fraction > 0 ? impact->fraction * query->length + query->body.slop : impact->gap;
    return impact->on_face ? rank - query->body.slop / 4 : rank;
}

static bool keep_first_contact(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes)
{
    sweep_search *search = (sweep_search *)traversal;
    sp_shape_query *query = &search->query;
    for (; lanes; lanes &= lanes - 1) {
        sp_face face;
        sp_dtriangle triangle;
        sp_impact impact;
        sp_traversal_corners(traversal, leaf, sp_lowest_bit(lanes), face.corners);
        if (!sp_shape_query_test(query, leaf, sp_lowest_bit(lanes), &face, &triangle, &impact))
            continue;
        double rank = rank_impact(query, &impact);
        if (!(rank <= search->rank))
            continue;
        sp_contact contact;
        sp_shape_query_describe(query, &face, &triangle, &impact, &contact);
        if ((rank == search->rank && !sp_hit_numbered_before(&contact.hit, &search->first->hit)) ||
            !sp_query_accepts(traversal->options, &contact.hit))
            continue;
        *search->first = contact;
        search->rank = rank;
        if (query->length > 0) /* leaving room for a near tie */
            traversal->t_max = sp_min(
                1, (float)(impact.fraction * (1 + FLT_EPSILON) + query->body.slop / query->length));
    }
    return true;
}

sp_status sp_sweep_in(const sp_pack *pack, sp_scope *scope, const sp_shape *shape, sp_vec3 move,
                      const sp_query_options *options, sp_contact *contact)
{
    *contact = (sp_contact){.hit = sp_hit_none(), .fraction = 1};
    sweep_search search = {.query.traversal = {.pack = pack,
                                               .scope = scope,
                                               .options = sp_query_resolve(options),
                                               .visit = keep_first_contact,
                                               .t_max = 1},
                           .first = contact,
                           .rank = INFINITY};
    if (!sp_shape_query_begin(&search.query, shape, move))
        return SP_ERR_ARGUMENT;
    return sp_traverse_scene(&search.query.traversal);
}

sp_status sp_sweep(const sp_pack *pack, const sp_shape *shape, sp_vec3 move,
                   const sp_query_options *options, sp_contact *contact)
{
    return sp_sweep_in(pack, NULL, shape, move, options, contact);
}
