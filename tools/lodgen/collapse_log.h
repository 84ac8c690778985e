/* The collapse log: a chunk's drawn triangles, and every step of their simplification.
 *
 * A *point* is a position, and a *vertex* (a wedge) is a point with attributes; several vertices
 * share a point along a seam. Simplifying never invents attribute values. A vertex names, for each
 * group of attributes, the level-0 vertex that it takes them from.
 *
 * Simplifying is a sequence of *steps*, each of which gives some corners other vertices and removes
 * some triangles. A level is a prefix of the sequence, and a progressive mesh is its reverse. */
#ifndef SP_LODGEN_COLLAPSE_LOG_H
#define SP_LODGEN_COLLAPSE_LOG_H

#include "runtime/core/base/vec.h"
#include "tools/common/base/dedupe.h"
#include "tools/lodgen/geometry.h"

/* Costs and visible errors are lengths: the size of a pixel at which a change stops showing. A
 * surface or a texture that moves counts for this share of its furthest move. Few places move that
 * far, and fewer move across the line of sight. */
#define SP_VISIBLE_SHARE 0.5f

typedef struct sp_log_vertex {
    sp_vec3 position;
    uint32_t point;
    sp_attribute_sources sources; /* equal values have equal sources */
    uint32_t parent; /* the vertex that replaces it once no triangle uses it; perhaps itself */
} sp_log_vertex;

typedef struct sp_log_edit {
    uint32_t corner; /* 3 * triangle + 0, 1 or 2 */
    uint32_t coarse; /* the vertex that it gets */
} sp_log_edit;

/* The counts are totals, this step included. */
typedef struct sp_log_step {
    float estimate; /* of the visible error: the highest cost so far */
    uint32_t edit_count;
    uint32_t removed_count;
} sp_log_step;

typedef struct sp_collapse_log {
    const sp_pack *pack;
    sp_arena *arena; /* where the lists grow, while a job is simplifying it */

    uint32_t triangle_count;
    uint32_t free_count; /* of triangles that may be simplified */
    uint32_t *triangles; /* the pack's index of each */
    uint32_t *traits;    /* of each; equal ones are consecutive */
    uint32_t *corners;   /* at level 0 */

    uint32_t point_count;
    bool *locked;      /* points that another chunk, or a triangle that must stay, also has */
    uint32_t *targets; /* for each point, the one that it collapses onto, or SP_NONE */
    SP_LIST(sp_log_vertex) vertices; /* the chunk's own come first */

    SP_LIST(sp_log_step) steps; /* step 0 is level 0, and changes nothing */
    SP_LIST(sp_log_edit) edits;
    SP_LIST(uint32_t) removed;
    uint32_t stopped_by; /* SP_DISK_LOD_STOPPED_BY_* */
} sp_collapse_log;

/* Numbers the distinct positions. It turns -0 into 0 in them. */
sp_deduped sp_weld_points(sp_vec3 *positions, size_t count, sp_arena *arena);

/* Sets `shared[v]` for each of the mesh's vertices whose position is drawn by several chunks. */
void sp_find_chunk_borders(const sp_pack *pack, const sp_disk_mesh *mesh, sp_arena *scratch,
                           bool *shared);

/* A log with no steps taken. `shared` is indexed by the pack's vertices. */
sp_collapse_log sp_log_load(const sp_pack *pack, const sp_disk_chunk *chunk, const bool *shared,
                            sp_arena *arena, sp_arena *scratch);

/* Making a log by hand: begin it, add its vertices and lock its points, add its triangles, and
 * finish it. `triangle` is the pack's index, and `corners` are the log's vertices. */
sp_collapse_log sp_log_begin(const sp_pack *pack, uint32_t triangle_limit, uint32_t point_count,
                             sp_arena *arena);
void sp_log_add_triangle(sp_collapse_log *log, uint32_t triangle, uint32_t traits,
                         const uint32_t corners[3]);
void sp_log_finish(sp_collapse_log *log, sp_arena *scratch);

/* How many triangles are left after a step. */
static inline uint32_t sp_log_count_at(const sp_collapse_log *log, uint32_t step)
{
    return log->triangle_count - log->steps.items[step].removed_count;
}

sp_lod_vertex sp_log_vertex_values(const sp_collapse_log *log, uint32_t index);

/* Closes the step that the edits and removals since the last one make. */
void sp_log_end_step(sp_collapse_log *log, float estimate);

/* The chunk at some step. A removed triangle keeps the corners that it last had. */
typedef struct sp_log_state {
    uint32_t step;
    uint32_t *corners;
    bool *gone;
} sp_log_state;

sp_log_state sp_log_start(const sp_collapse_log *log, sp_arena *arena);
void sp_log_advance(const sp_collapse_log *log, sp_log_state *state, uint32_t step);

/* The point that a corner has at level 0. */
static inline uint32_t sp_log_point(const sp_collapse_log *log, uint32_t corner)
{
    return log->vertices.items[log->corners[corner]].point;
}

/* The positions of a triangle's corners, given the corners of all. */
static inline void sp_log_triangle(const sp_collapse_log *log, const uint32_t *corners,
                                   uint32_t triangle, sp_vec3 positions[3])
{
    for (uint32_t i = 0; i < 3; i++)
        positions[i] = log->vertices.items[corners[3 * triangle + i]].position;
}

#endif
