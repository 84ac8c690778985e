/* Guesses where cameras go, from the geometry alone. */
#ifndef SP_PVSGEN_VIEWPOINTS_H
#define SP_PVSGEN_VIEWPOINTS_H

#include "tools/common/base/random.h"
#include "tools/common/model/model.h"
#include "tools/common/settings/settings.h"
#include "tools/pvsgen/faces.h"

typedef enum sp_surroundings {
    SP_FACING_FRONTS, /* as in a room, or on open ground */
    SP_FACING_BACKS,  /* as inside a wall, or behind the geometry */
    SP_FACING_NOTHING /* too little is in sight to tell */
} sp_surroundings;

sp_surroundings sp_surroundings_of(const sp_pack *pack, sp_vec3 point, sp_random *random);

/* The settings' view volumes, in the pack's coordinates. */
typedef SP_LIST(sp_box) sp_view_boxes;
sp_view_boxes sp_view_boxes_of(const sp_vis_settings *settings, const sp_model *model,
                               sp_arena *arena);

/* True also if there are no volumes. */
bool sp_view_boxes_meet(const sp_view_boxes *volumes, sp_box box);

typedef SP_LIST(sp_vec3) sp_viewpoints;

/* Up to `count` random places among fronts, within the volumes, and at least `clearance` from any
 * wall. Most are at a person's height above a floor. */
sp_viewpoints sp_viewpoints_scatter(const sp_pack *pack, const sp_vis_faces *faces,
                                    const sp_view_boxes *volumes, float clearance, uint32_t count,
                                    sp_random *random, sp_arena *arena);

/* A state in which every door is open and out of the way. */
sp_state *sp_state_without_doors(const sp_pack *pack, sp_arena *arena);

#endif
