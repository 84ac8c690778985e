/* Overlaps: a contact for each triangle that a shape is sunk in, the deepest first.
 *
 * In a dense mesh there are hundreds, so the cost is in making and ordering them. A sphere has its
 * own test, and the contacts are ordered by small keys and then moved once. */
#include "runtime/core/base/top_k.h"
#include "runtime/core/collide/shape_query.h"

/* How many faces of an overlap can cover other contacts. */
#define MAX_COVERING_FACES 16u

typedef struct overlap_search {
    sp_shape_query query;
    sp_top_k deepest;
} overlap_search;

/* ---- Finding contacts ---- */

static bool contact_is_deeper(const void *a, const void *b)
{
    const sp_contact *first = a;
    const sp_contact *second = b;
    return first->depth != second->depth ? first->depth > second->depth
                                         : sp_hit_numbered_before(&first->hit, &second->hit);
}

/* Where to make the next contact: in its place in the caller's array, while that has room. */
static sp_contact *next_contact(const overlap_search *search, sp_contact *spare)
{
    const sp_top_k *deepest = &search->deepest;
    return deepest->count < deepest->capacity ? (sp_contact *)deepest->items + deepest->count
                                              : spare;
}

static void offer_contact(overlap_search *search, const sp_contact *contact)
{
    if (!sp_query_accepts(search->query.traversal.options, &contact->hit))
        return;
    if (search->deepest.count < search->deepest.capacity)
        search->deepest.count++;
    else
        sp_top_k_offer(&search->deepest, contact);
}

static bool list_contacts(sp_traversal *traversal, sp_leaf leaf, uint32_t lanes)
{
    overlap_search *search = (overlap_search *)traversal;
    for (; lanes; lanes &= lanes - 1) {
        sp_face face;
        sp_dtriangle triangle;
        sp_impact impact;
        if (!sp_shape_query_test(&search->query, leaf, sp_lowest_bit(lanes), &face, &triangle,
                                 &impact))
            continue;
        sp_contact spare;
        sp_contact *contact = next_contact(search, &spare);
        sp_shape_query_describe(&search->query, &face, &triangle, &impact, contact);
        offer_contact(search, contact);
    }
    return true;
}

/* ---- Inner edges ---- */

static bool contact_is_on_face(const sp_contact *contact)
{
    return sp_v3_equal(contact->normal,
                       sp_v3_scale(contact->hit.normal, contact->hit.back ? -1 : 1));
}

/* Whether a deeper contact, on a face, covers this one: it is on an edge that lies in that face's
 * plane, or is buried behind the plane, as the hidden side of a module is. */
static bool contact_is_covered(const sp_contact *contact, const sp_contact *face, float slop)
{
    float height = sp_v3_dot(sp_v3_sub(contact->hit.position, face->hit.position), face->normal);
    return height <= (contact_is_on_face(contact) ? -2.0f : 2.0f) * slop;
}

/* A shape sunk in a flat floor also reaches the triangles around the one under it, and at their
 * edges the normals lean. Gives each covered contact the normal and depth of the one that covers
 * it, and returns whether there were any. */
static bool level_inner_edges(sp_contact *contacts, uint32_t count, float slop)
{
    const sp_contact *faces[MAX_COVERING_FACES];
    uint32_t face_count = 0;
    bool changed = false;
    for (sp_contact *contact = contacts; contact < contacts + count; contact++) {
        bool is_new = contact_is_on_face(contact);
        for (uint32_t i = 0; i < face_count; i++) {
            is_new &= !sp_v3_equal(contact->normal, faces[i]->normal);
            if (contact_is_covered(contact, faces[i], slop)) {
                contact->normal = faces[i]->normal;
                contact->depth = faces[i]->depth;
                changed = true;
                is_new = false;
                break;
            }
        }
        if (is_new && face_count < MAX_COVERING_FACES)
            faces[face_count++] = contact;
    }
    return changed;
}

sp_status sp_overlap(const sp_pack *pack, const sp_shape *shape, const sp_query_options *options,
                     sp_contact *contacts, uint32_t capacity, uint32_t *count)
{
    *count = 0;
    overlap_search search = {
        .query.traversal = {.pack = pack,
                            .options = sp_query_resolve(options),
                            .visit = list_contacts,
                            .any_order = true},
        .deepest = {contacts, sizeof *contacts, contact_is_deeper, capacity, 0}};
    if (!sp_shape_query_begin(&search.query, shape, sp_v3_splat(0)))
        return SP_ERR_ARGUMENT;
    sp_status status = sp_traverse_scene(&search.query.traversal);
    *count = search.deepest.count;
    uint32_t kept = sp_top_k_sort(&search.deepest);
    if (kept > 1 && level_inner_edges(contacts, kept, (float)search.query.body.slop))
        sp_top_k_sort(&search.deepest);
    return status == SP_OK && *count > capacity ? SP_ERR_FULL : status;
}
