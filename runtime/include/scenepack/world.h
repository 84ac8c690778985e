/* A world: many packs, or single nodes of them, that a game places, moves and removes as it runs.
 *
 * A world answers the queries that a pack does, in the same way, and each result names its
 * placement. Every change counts at once. Any number of threads may query a world while none is
 * changing it. Positions in queries and results are floats, relative to the world's origin.
 *
 * These calls never give a bare SP_ERR_ARGUMENT: the status says which argument was wrong. */
#ifndef SCENEPACK_WORLD_H
#define SCENEPACK_WORLD_H

#include "scenepack/cull.h"
#include "scenepack/light.h"
#include "scenepack/spatial.h"
#include "scenepack/state.h"
#include "scenepack/terrain.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Making one ---- */

#define SP_MAX_PLACEMENTS 0x800000u

/* The memory for a world of up to `capacity` placements: about 500 bytes for each. */
SP_API size_t sp_world_size(uint32_t capacity);

/* Makes an empty world, with its origin at zero, in `memory`, which must not move. `*world` is NULL
 * after a failure. */
SP_API sp_status sp_world_init(uint32_t capacity, void *memory, size_t size, sp_world **world);

typedef struct sp_world_info {
    double origin[3];
    sp_box bounds; /* of all placements; may be empty */
    uint32_t capacity;
    uint32_t placement_count;
    uint32_t unloaded_count; /* of those, the ones without a pack */
    uint32_t reserved[11];
} sp_world_info;

SP_API sp_world_info sp_world_get_info(const sp_world *world);

/* Floats hold millimetres within 8 km of the origin, so keep it near the player. Placements stay
 * where they are: subtract the change from the positions that you hold. Takes time in proportion to
 * the number of placements. */
SP_API sp_status sp_world_set_origin(sp_world *world, const double origin[3]);

/* ---- Placements ---- */

/* A placement's `node` for all of its pack. SP_NONE, as from a name that was not found, is an
 * error. */
#define SP_WHOLE_PACK 0xFFFFFFFDu

/* A point p of the pack, in the artist's coordinates, stands at position + transform * p. For a
 * single node, p is taken from the node's compiled position, so it keeps its own turn and scale.
 * What the pointers lead to must stay in place until the placement is changed or removed. */
typedef struct sp_placement {
    uint32_t size;
    uint32_t node;          /* placed with all that is under it, none of which may be merged */
    double position[3];     /* absolute, and so not relative to the world's origin */
    sp_transform transform; /* may stretch, shear and mirror */
    const sp_pack *pack;    /* NULL while it is not loaded */
    sp_state *state;        /* of that pack, or NULL; placements may share one */
    /* Of that pack, or NULL: what gives its levels of detail hysteresis and cross-fades. */
    sp_lod_history *history;
    void *user_data;
    /* While there is no pack: where it will be, in the space that `transform` starts from. */
    sp_box bounds;
    /* A query or a cull that asks for an SP_TRAIT_* that is clear here passes it by. So clear
     * SP_TRAIT_DRAW to hide it, and SP_TRAIT_COLLIDE to make it intangible. Without
     * SP_TRAIT_OCCLUDE it hides nothing, and without SP_TRAIT_LIGHTMAP its own baked light is not
     * used. */
    uint32_t traits;
    uint32_t reserved[9];
} sp_placement;

/* All of `pack`, which may be NULL, where the artist put it, with every trait. */
SP_API sp_placement sp_placement_defaults(const sp_pack *pack);

/* Adds a copy of `placement`, in logarithmic time, or gives SP_ERR_WORLD_FULL. `id` may be NULL; it
 * is zero after a failure. */
SP_API sp_status sp_world_place(sp_world *world, const sp_placement *placement,
                                sp_placement_id *id);

/* From now on its id is SP_ERR_PLACEMENT in every call, even once its index is in use again. */
SP_API sp_status sp_world_remove(sp_world *world, sp_placement_id id);

/* Sets a placement's position and transform. A NULL `position` stands for the world's origin, and a
 * NULL `transform` for the identity. After a failure it is where it was. */
SP_API sp_status sp_world_move(sp_world *world, sp_placement_id id, const double position[3],
                               const sp_transform *transform);

/* Get a placement, change anything, even its pack, and set it. Its id stays the same. */
SP_API sp_status sp_world_get(const sp_world *world, sp_placement_id id, sp_placement *placement);
SP_API sp_status sp_world_set(sp_world *world, sp_placement_id id, const sp_placement *placement);

/* Calls sp_state_update on the placements' states, and takes in the nodes that they have moved.
 * Call it once a tick, after changing states. */
SP_API sp_status sp_world_update(sp_world *world);

/* As sp_state_get_pose, with `world` and `bounds` in the world's space. For SP_WHOLE_PACK, `world`
 * leads from the pack's space to the world's, and `bounds` are the placement's. */
SP_API sp_status sp_world_get_pose(const sp_world *world, sp_placement_id id, uint32_t node,
                                   sp_pose *pose);

/* Steps `*id`, which starts as zero, through the placements by index. False after the last. */
SP_API bool sp_world_next(const sp_world *world, sp_placement_id *id);

/* Lists the placements, loaded or not, whose bounds touch `box`, in no fixed order. With
 * SP_ERR_FULL, `count` is the number needed. */
SP_API sp_status sp_world_find(const sp_world *world, sp_box box, sp_placement_id *found,
                               uint32_t capacity, uint32_t *count);

/* ---- Collision ----
 * Each is the pack's call of the same name, with these differences:
 * - A `max_distance` of 0, as when it is left out, is SP_ERR_MAX_DISTANCE.
 * - Each placement has its own state, so the options' must be NULL. Their `skip_instance` needs a
 *   `skip_placement`. One that has been removed is SP_ERR_PLACEMENT.
 * - If a placement without a pack could change the answer, the status is SP_ERR_NOT_LOADED. Lists
 *   then hold what the others give.
 * - After a failure a hit is a miss, whose `placement` names the one at fault, if any. A sweep's
 *   fraction is then 0. */

SP_API sp_status sp_world_raycast(const sp_world *world, const sp_ray *ray,
                                  const sp_query_options *options, sp_hit *hit);
SP_API sp_status sp_world_raycast_any(const sp_world *world, const sp_ray *ray,
                                      const sp_query_options *options, bool *blocked);
SP_API sp_status sp_world_raycast_batch(const sp_world *world, const sp_ray *rays, uint32_t count,
                                        const sp_query_options *options, sp_hit *hits);
SP_API sp_status sp_world_raycast_any_batch(const sp_world *world, const sp_ray *rays,
                                            uint32_t count, const sp_query_options *options,
                                            bool *blocked);
SP_API sp_status sp_world_raycast_all(const sp_world *world, const sp_ray *ray,
                                      const sp_query_options *options, sp_hit *hits,
                                      uint32_t capacity, uint32_t *count);
SP_API sp_status sp_world_closest_point(const sp_world *world, sp_vec3 point, float max_distance,
                                        const sp_query_options *options, sp_hit *hit);
SP_API sp_status sp_world_sweep(const sp_world *world, const sp_shape *shape, sp_vec3 move,
                                const sp_query_options *options, sp_contact *contact);
SP_API sp_status sp_world_overlap(const sp_world *world, const sp_shape *shape,
                                  const sp_query_options *options, sp_contact *contacts,
                                  uint32_t capacity, uint32_t *count);

/* These give whole triangles, where a pack's ranges give their ids. */
SP_API sp_status sp_world_collect_triangles(const sp_world *world, sp_box box,
                                            const sp_query_options *options, sp_triangle *triangles,
                                            uint32_t capacity, uint32_t *count);
SP_API sp_status sp_world_range_point(const sp_world *world, sp_vec3 point,
                                      const sp_query_options *options, sp_triangle *triangles,
                                      uint32_t capacity, uint32_t *count);
SP_API sp_status sp_world_range_sphere(const sp_world *world, sp_vec3 center, float radius,
                                       const sp_query_options *options, sp_triangle *triangles,
                                       uint32_t capacity, uint32_t *count);
SP_API sp_status sp_world_range_box(const sp_world *world, sp_box box,
                                    const sp_query_options *options, sp_triangle *triangles,
                                    uint32_t capacity, uint32_t *count);

/* The triangle that a hit names, in the world's space. SP_ERR_MISSING if there is no such one. */
SP_API sp_status sp_world_triangle_get(const sp_world *world, sp_placement_id placement,
                                       sp_triangle_id id, sp_triangle *triangle);

/* Finds a solid that holds `point`, and gives its placement and node, or zero and SP_NONE. */
SP_API sp_status sp_world_solid_at(const sp_world *world, sp_vec3 point,
                                   const sp_query_options *options, sp_placement_id *placement,
                                   uint32_t *node);

/* ---- Culling and sight ----
 * The few nearest large placements that have cells or occluders hide all the others. What is not
 * loaded is not drawn, and hides nothing. Sizes change as placements are added, so ask for them
 * each time; that takes constant time. */

SP_API size_t sp_world_cull_scratch_size(const sp_world *world);

/* As sp_cull. A batch is of one pack, which is that of the `placement` of each of its instances,
 * and copies of a pack share batches. Opaque batches come pack by pack; the blended ones of all
 * packs are in one back-to-front order. `options->lod` must have no history, since each placement
 * has its own. A view with neither hysteresis nor fades leaves those alone. */
SP_API sp_status sp_world_cull(const sp_world *world, const sp_view *view,
                               const sp_cull_options *options, void *scratch, size_t scratch_size,
                               sp_draw_list *list);

/* As sp_terrain_select, for a view in the world's space. The patches are in the pack's. */
SP_API sp_status sp_world_terrain_select(const sp_world *world, sp_placement_id id,
                                         const sp_view *view, const sp_cull_options *options,
                                         sp_terrain_patch *patches, uint32_t capacity,
                                         uint32_t *count);

/* What one eye may see. It lasts until the world changes. */
typedef struct sp_world_sight sp_world_sight;

/* The memory for one sight, or for one sp_world_can_see at a time. */
SP_API size_t sp_world_sight_size(const sp_world *world);

SP_API sp_status sp_world_sight_from_view(const sp_world *world, const sp_view *view,
                                          uint32_t methods, void *memory, size_t size,
                                          sp_world_sight **sight);
SP_API sp_status sp_world_sight_from_point(const sp_world *world, sp_vec3 eye, uint32_t methods,
                                           void *memory, size_t size, sp_world_sight **sight);
SP_API bool sp_world_sight_sees_box(const sp_world_sight *sight, sp_box box);
SP_API sp_status sp_world_can_see(const sp_world *world, sp_vec3 eye, sp_box box, void *scratch,
                                  size_t scratch_size, bool *seen);

/* ---- Light ---- */

/* Whether a placement is a level, which lights the others: a whole pack with probes, at least 6 m
 * from corner to corner, that keeps SP_TRAIT_LIGHTMAP. */
SP_API bool sp_world_is_level(const sp_world *world, sp_placement_id id);

/* The placement whose probes, lamps, shadows and reflections apply at `point`: the smallest level
 * whose bounds hold it, or else the nearest. Without a level it is the first loaded placement that
 * sp_world_next gives, and without one of those, zero. */
SP_API sp_placement_id sp_world_level_at(const sp_world *world, sp_vec3 point);

/* As sp_light_at_point in that placement, for normals in the world's space. Only that placement's
 * own geometry hides its probes, so a prop need not be skipped. */
SP_API sp_status sp_world_light_at_point(const sp_world *world, sp_vec3 point, sp_harmonics *light);

/* As sp_light_on_surface. A single node, or a pack without baked light, takes the level's.
 * SP_ERR_PLACEMENT for a miss. */
SP_API sp_status sp_world_light_on_surface(const sp_world *world, const sp_hit *hit,
                                           float irradiance[3]);

#ifdef __cplusplus
}
#endif

#endif
