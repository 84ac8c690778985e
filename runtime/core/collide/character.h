/* What the parts of the character controller share. Not part of the public API.
 *
 * character_tick.c runs a tick, character_movers.c has what moving things do to the character,
 * character.c has how it walks, and character_queries.c how all of them see. */
#ifndef SP_CORE_CHARACTER_H
#define SP_CORE_CHARACTER_H

#include "runtime/core/base/vec.h"
#include "scenepack/character.h"

/* Something rigid that a hit is on: an instance, the terrain or an obstacle. */
typedef struct sp_body {
    sp_transform transform; /* as it stands now */
    bool is_mover;
} sp_body;

/* A pack or a world, as a character sees it. */
typedef struct sp_surroundings {
    const void *scene;
    sp_status (*sweep)(const void *scene, const sp_shape *shape, sp_vec3 move,
                       const sp_query_options *options, sp_contact *contact);
    sp_status (*raycast)(const void *scene, const sp_ray *ray, const sp_query_options *options,
                         sp_hit *hit);
    /* The hit may be an old one. False if its body is gone or off. */
    bool (*find_body)(const void *scene, const sp_query_options *options, const sp_hit *hit,
                      sp_body *body);
    sp_status bad_options, bad_number; /* what to return for those */
} sp_surroundings;

bool sp_pack_find_body(const sp_pack *pack, const sp_state *state, uint32_t instance,
                       sp_body *body);

/* More than this many at once hold a character fast. */
#define SP_MAX_CRUSHERS 4

typedef struct sp_touch_list {
    uint32_t count;
    sp_touch items[SP_MAX_TOUCHES];
} sp_touch_list;

typedef struct sp_controller {
    sp_surroundings around;
    sp_character_options options;
    sp_query_options query; /* the options', but always with full hits */
    float min_normal_y;     /* of a walkable normal */
    float max_gradient;     /* of walkable ground, over a metre */
    float tolerance;        /* metres: what a step or a drop may be over its limit */
    uint32_t ceiling_count; /* of the moves that something overhead has stopped */
    bool met_overlap;       /* in any sweep */
    sp_status status;       /* of the first query to fail; later ones are not made */
    sp_placement_id culprit;
    /* Queries pass through these. */
    bool skips_movers;
    uint32_t crusher_count;
    sp_hit crushers[SP_MAX_CRUSHERS];
    sp_touch_list touches;
} sp_controller;

static inline sp_vec3 sp_sideways(sp_vec3 v)
{
    return sp_v3(v.x, 0, v.z);
}

static inline bool sp_controller_is_walkable(const sp_controller *self, sp_vec3 normal)
{
    return normal.y >= self->min_normal_y;
}

/* ---- Seeing. These return whether something was met. ---- */

bool sp_controller_sweep(sp_controller *self, sp_vec3 feet, sp_vec3 move, sp_contact *contact);
bool sp_controller_raycast(sp_controller *self, const sp_ray *ray, sp_hit *hit);
bool sp_controller_find_body(const sp_controller *self, const sp_hit *hit, sp_body *body);
bool sp_controller_is_mover(const sp_controller *self, const sp_hit *hit);
bool sp_hits_share_a_body(const sp_hit *a, const sp_hit *b);

/* Notes a touch. Unless `flags` has SP_TOUCH_GROUND, the normal decides its kind. */
void sp_controller_touch(sp_controller *self, const sp_hit *hit, sp_vec3 normal, uint32_t flags);

/* ---- Walking ---- */

/* One stride of at most half a radius, on the ground or in the air. */
void sp_controller_stride(sp_controller *self, sp_character *character, sp_vec3 wanted,
                          float seconds);

/* Moves the feet by `wanted`, along whatever they meet, with no regard to the ground. */
void sp_controller_glide(sp_controller *self, sp_vec3 *feet, sp_vec3 wanted);

/* Moves the feet sideways by `wanted`, but never against the unit vector `pressure`. */
void sp_controller_squirm(sp_controller *self, sp_vec3 *feet, sp_vec3 wanted, sp_vec3 pressure);

/* ---- Movers ---- */

/* Takes the character along with its ground, and returns the degrees by which that has turned. */
float sp_controller_ride(sp_controller *self, sp_character *character, float seconds);

/* Steps out of whatever overlaps the character, or sets `crushed`. Queries then pass through the
 * crushers, and `private_vector` is the way that they press. */
void sp_controller_give_way(sp_controller *self, sp_character *character);

/* Notes where on its ground the character stands, for the next ride. */
void sp_controller_anchor(const sp_controller *self, sp_character *character);

/* ---- The calls ---- */

sp_status sp_character_tick_in(const sp_surroundings *around, sp_character *character,
                               sp_vec3 velocity, float seconds, const sp_character_options *options,
                               bool rides, sp_character_report *report);
sp_status sp_character_fits_in(const sp_surroundings *around, sp_vec3 position,
                               const sp_character_options *options, bool *fits);

#endif
