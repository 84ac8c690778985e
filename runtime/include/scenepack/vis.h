/* What an eye may see: sights, cells and portals.
 *
 * sp_cull uses all this for drawing. These calls are for everything else: your own moving objects,
 * a server's network updates, a guard's eyes. "No" is a promise, for openings no narrower than
 * sp_vis_info.smallest_hole; "yes" means perhaps. From an eye that is outside the cells, or in a
 * pack that has none, the answer is always yes. A near plane more than twice sp_vis_info.spacing
 * away may cut a wall away unnoticed. */
#ifndef SCENEPACK_VIS_H
#define SCENEPACK_VIS_H

#include "scenepack/cull.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What one eye may see. It refers to its pack, and any number of threads may read it. */
typedef struct sp_sight sp_sight;

/* The memory for one sight, or for one sp_can_see at a time. It needs no preparing. */
SP_API size_t sp_sight_size(const sp_pack *pack);

/* Makes a sight in `memory` for a camera. `methods` has any of SP_CULL_PVS, SP_CULL_PORTALS and
 * SP_CULL_OCCLUSION. Only portals heed doors; only the PVS ignores the camera's direction. An
 * orthographic view sees everything. `state` may be NULL. `*sight` is NULL after a failure. */
SP_API sp_status sp_sight_from_view(const sp_pack *pack, const sp_state *state, const sp_view *view,
                                    uint32_t methods, void *memory, size_t size, sp_sight **sight);

/* The same for an eye that looks in every direction, to which occlusion does not apply. */
SP_API sp_status sp_sight_from_point(const sp_pack *pack, const sp_state *state, sp_vec3 eye,
                                     uint32_t methods, void *memory, size_t size, sp_sight **sight);

/* Whether any part of something within `box` may be seen. */
SP_API bool sp_sight_sees_box(const sp_sight *sight, sp_box box);

/* Whether a cluster of an instance's mesh may be seen, by the PVS and the portals. A movable
 * instance is always seen: ask about its box. */
SP_API bool sp_sight_sees_cluster(const sp_sight *sight, uint32_t instance, uint32_t cluster);

/* Whether `eye` may see any part of `box`. It follows only the portals between the two, so for a
 * few pairs it is quicker than making a sight. */
SP_API sp_status sp_can_see(const sp_pack *pack, const sp_state *state, sp_vec3 eye, sp_box box,
                            void *scratch, size_t scratch_size, bool *seen);

typedef struct sp_vis_info {
    sp_box bounds;       /* that the cells lie in */
    float smallest_hole; /* 0 in a pack without cells */
    uint32_t cell_count;
    uint32_t portal_count;
    uint32_t zone_count; /* groups of neighbouring cells */
    uint32_t occluder_count;
    float spacing; /* of the lattice that the cells are made of */
    uint32_t reserved[4];
} sp_vis_info;

SP_API sp_status sp_vis_get_info(const sp_pack *pack, sp_vis_info *info);

/* A piece of connected space. Cells 0 and 1 have empty bounds: they stand for what lies outside the
 * rest, and behind the scenery. */
typedef struct sp_cell {
    sp_box bounds; /* they may overlap those of the cells across a wall */
    uint32_t first_portal, portal_count;
    uint32_t zone;
    uint32_t has_pvs; /* 1 if it has a row of the PVS */
    uint32_t reserved[6];
} sp_cell;

/* Sight leaves a cell through this box, and enters `cell`. */
typedef struct sp_portal {
    sp_box bounds;
    uint32_t cell;
    uint32_t door; /* the node that shuts it, or SP_NONE */
    uint32_t reserved[4];
} sp_portal;

SP_API sp_status sp_cell_get(const sp_pack *pack, uint32_t index, sp_cell *cell);
SP_API sp_status sp_portal_get(const sp_pack *pack, uint32_t index, sp_portal *portal);

/* Whether the portal query came to a cell. Always false for a sight that made no such query. */
SP_API bool sp_sight_reached_cell(const sp_sight *sight, uint32_t cell);

#ifdef __cplusplus
}
#endif

#endif
