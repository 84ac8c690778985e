/* The doors that some light depends on. */
#ifndef SP_LIGHT_DOOR_SET_H
#define SP_LIGHT_DOOR_SET_H

#include "runtime/core/light/layers.h"

#include <string.h>

/* As in a stored layer: values of sp_door_term in ascending order, and then zeros. A path has a
 * term for each doorway that it crosses, and for each closed door that reflects it. */
typedef struct sp_door_set {
    uint16_t terms[SP_DISK_LAYER_DOORS];
} sp_door_set;

static inline uint32_t sp_door_set_size(const sp_door_set *set)
{
    uint32_t size = 0;
    while (size < SP_DISK_LAYER_DOORS && set->terms[size] != 0)
        size++;
    return size;
}

static inline bool sp_door_sets_equal(const sp_door_set *a, const sp_door_set *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

static inline bool sp_door_set_has(const sp_door_set *set, uint16_t term)
{
    for (uint32_t i = 0; i < SP_DISK_LAYER_DOORS; i++) {
        if (set->terms[i] == term)
            return true;
    }
    return false;
}

static inline bool sp_door_set_holds(const sp_door_set *set, const sp_door_set *subset)
{
    for (uint32_t i = 0; i < SP_DISK_LAYER_DOORS && subset->terms[i] != 0; i++) {
        if (!sp_door_set_has(set, subset->terms[i]))
            return false;
    }
    return true;
}

/* Whether its light is there when every door is open. */
static inline bool sp_door_set_is_open(const sp_door_set *set)
{
    for (uint32_t i = 0; i < SP_DISK_LAYER_DOORS; i++) {
        if (set->terms[i] % 2)
            return false;
    }
    return true;
}

/* False if a door would have to be both open and closed. A full set stays as it is. */
static inline bool sp_door_set_add(sp_door_set *set, uint16_t term)
{
    uint32_t place = sp_door_set_size(set);
    if (sp_door_set_has(set, term ^ 1))
        return false;
    if (place == SP_DISK_LAYER_DOORS || sp_door_set_has(set, term))
        return true;
    for (; place > 0 && set->terms[place - 1] > term; place--)
        set->terms[place] = set->terms[place - 1];
    set->terms[place] = term;
    return true;
}

static inline bool sp_door_set_join(sp_door_set *set, const sp_door_set *more)
{
    for (uint32_t i = 0; i < SP_DISK_LAYER_DOORS && more->terms[i] != 0; i++) {
        if (!sp_door_set_add(set, more->terms[i]))
            return false;
    }
    return true;
}

#endif
