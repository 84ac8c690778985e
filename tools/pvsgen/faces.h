/* The scene as the visibility stage sees it: a flat list of faces in world space. */
#ifndef SP_PVSGEN_FACES_H
#define SP_PVSGEN_FACES_H

#include "runtime/core/base/vec.h"
#include "runtime/core/pack/pack.h"
#include "scenepack/collide.h"
#include "tools/common/base/jobs.h"
#include "tools/common/model/pvs_summary.h"

#define SP_VIS_FACE_BLOCKS 1u /* sight, from its front */
#define SP_VIS_FACE_TWO_SIDED 2u
#define SP_VIS_FACE_BOX 4u /* stands for a whole item: two of its corners span the item's box */

typedef struct sp_vis_face {
    sp_vec3 corners[3]; /* counter-clockwise from the front */
    uint32_t item;      /* or SP_NONE in a door */
    uint32_t door;      /* or SP_NONE */
    uint32_t flags;     /* SP_VIS_FACE_* */
} sp_vis_face;

typedef struct sp_vis_faces {
    SP_LIST(sp_vis_face) list; /* an item's faces are together */
    sp_item *items;
    uint32_t item_count;
    uint32_t drawn_item_count;
    uint32_t blocker_count;
    sp_box bounds;
    float effort; /* the share of its usual work that a bake of them may do */
} sp_vis_faces;

/* Gathers what is still and drawn, and the doors, closed. */
void sp_vis_faces_gather(const sp_pack *pack, sp_arena *arena, sp_vis_faces *faces);

/* Options for a ray that meets what blocks sight, with doors as `state` has them. */
sp_query_options sp_blocker_query(const sp_state *state, uint32_t flags);

/* The item that a hit belongs to, or SP_NONE if it can move. */
uint32_t sp_item_of_hit(const sp_pack *pack, const sp_hit *hit);

/* A block of `size` bytes for each of the build's workers. */
void **sp_memory_for_workers(const sp_build *build, size_t size, sp_arena *arena);

#endif
