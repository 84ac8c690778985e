/* The contacts of an overlap, in the caller's array: it keeps the deepest, and puts them in order.
 * Not part of the public API. */
#ifndef SP_CORE_CONTACT_LIST_H
#define SP_CORE_CONTACT_LIST_H

#include "runtime/core/base/vec.h"
#include "scenepack/collide.h"

/* Set the first two fields, and leave the rest zero. */
typedef struct sp_contact_list {
    sp_contact *items;
    uint32_t capacity;
    uint32_t count;  /* of those added, kept or not */
    float min_depth; /* a shallower one would not be kept, and need only be counted */
} sp_contact_list;

/* Where to make the next contact: in its own place while there is room, and then in `spare`. */
static inline sp_contact *sp_contact_list_next(const sp_contact_list *list, sp_contact *spare)
{
    return list->count < list->capacity ? &list->items[list->count] : spare;
}

/* Puts a contact in the place of the shallowest of a full list, if it is deeper than that. */
void sp_contact_list_displace(sp_contact_list *list, const sp_contact *contact);

/* Adds the contact that was made where sp_contact_list_next said. */
static inline void sp_contact_list_add(sp_contact_list *list, const sp_contact *contact)
{
    if (list->count >= list->capacity)
        sp_contact_list_displace(list, contact);
    list->count += list->count < UINT32_MAX;
}

/* Levels the contacts on inner edges, and sorts them all, the deepest first. `slop` is the shape's.
 */
void sp_contact_list_finish(sp_contact_list *list, float slop);

#endif
