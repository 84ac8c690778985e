/* The flow of sight from an eye through portals. Not part of the public API. */
#ifndef SP_CORE_PORTAL_FLOW_H
#define SP_CORE_PORTAL_FLOW_H

#include "runtime/core/vis/cells.h"
#include "runtime/core/vis/vis.h"

/* Directions are grouped by the face of a cube that they pass through: face 2 * axis looks down
 * that axis, and the next looks up it. */
#define SP_FACE_COUNT 6u

/* In steps: stands in for a depth of zero, so that a box round the eye fills the face. */
#define SP_FLOW_MIN_DEPTH 1e-6f

/* A rectangle of directions on one face, as slopes u and v along the two axes that follow the
 * face's. It is stored as (-least u, -least v, most u, most v), so that all four sides widen alike.
 */
typedef struct sp_window {
    float sides[4];
} sp_window;

struct sp_portal_flow {
    /* sp_portal_flow_init sets these, and the caller may then change them. Places are in steps. */
    sp_vec3 eye;
    const sp_state *state; /* for its doors */
    bool open_doors;       /* treat them all as open */
    uint64_t *items;       /* if not NULL, gains a bit for each item that may be seen */
    uint32_t item_count;
    int64_t work_left; /* portals and contents that it may still look at */

    sp_box limit; /* portals wholly beyond it are not followed */
    const sp_pack *pack;
    const sp_disk_vis_grid *grid;
    uint32_t cell_count;
    sp_window *windows; /* for each face and cell: valid where `reached` has a bit */
    uint64_t *reached;  /* for each face, a bit for each cell */
    uint64_t *queued;
    uint32_t *queue;
    uint32_t *order; /* the cells that the latest face reached */
    uint32_t order_count;
};

size_t sp_portal_flow_size(const sp_pack *pack);

/* Starts a flow, which has reached nothing, in sp_portal_flow_size bytes. */
sp_portal_flow *sp_portal_flow_init(const sp_pack *pack, const sp_disk_vis_grid *grid, sp_vec3 eye,
                                    void *memory);

/* The whole of a face. */
static inline sp_window sp_window_full(void)
{
    return (sp_window){{1, 1, 1, 1}};
}

static inline bool sp_window_is_empty(sp_window window)
{
    return !(window.sides[0] + window.sides[2] >= 0 && window.sides[1] + window.sides[3] >= 0);
}

/* Follows the directions in `window` out from some cells. Once for each face at most. False if the
 * portals are damaged or too tangled to finish, when anything may be seen. */
bool sp_portal_flow_run(sp_portal_flow *flow, uint32_t face, sp_window window,
                        const uint32_t *cells, uint32_t count);

/* Runs every face for just the directions to `target`, and no farther than it. */
bool sp_portal_flow_toward(sp_portal_flow *flow, sp_box target, const sp_cell_set *set);

/* Whether any face's run came to a cell. */
bool sp_portal_flow_reached(const sp_portal_flow *flow, uint32_t cell);

/* Whether the runs so far may see into `box`. */
bool sp_portal_flow_sees_box(const sp_portal_flow *flow, sp_box box);

#endif
