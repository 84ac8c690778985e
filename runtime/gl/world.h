/* A world as the renderer draws it.
 *
 * A placement is a *level*, which is drawn in its own space by its own light, or a *prop*, which is
 * drawn in the space of the level that it stands in, its *host*, and by that one's light. So the
 * shaders, the shadow maps and the reflections know only of one pack's space. */
#ifndef SP_GL_WORLD_H
#define SP_GL_WORLD_H

#include "runtime/gl/frame.h"
#include "scenepack/world.h"

/* What one instance of a prop has taken from its host. */
typedef struct sp_gl_prop_instance {
    sp_gl_probe_light light;
    sp_gl_kept_choice choice;
} sp_gl_prop_instance;

/* What is kept of a placement from frame to frame. */
struct sp_gl_placed {
    sp_placement_id id; /* zero unless it has a scene */
    const sp_world *world;
    const sp_pack *pack;
    sp_gl_scene *scene;
    const sp_state *state;
    uint32_t traits;
    bool is_whole, is_level;
    sp_transform to_world;
    sp_box bounds;
    uint32_t host; /* its index; a level's is its own */

    /* Of a level. */
    sp_transform to_pack;
    uint32_t part; /* or SP_NONE */
    bool is_neighbour;

    /* Of a prop: its instances from `first_instance` on, and the host's probes that lit them. */
    sp_gl_prop_instance *instances;
    uint32_t first_instance, instance_count;
    uint64_t light_revision;
};

/* What is drawn of a level, or of the copies of one pack that stand in it. */
typedef struct sp_gl_part {
    sp_gl_scene *scene;
    uint32_t host;
    uint32_t next;       /* a level's part leads to those of its props; SP_NONE ends them */
    uint32_t last_batch; /* of the world's list, that it has a share of */
    sp_gl_prepared prepared;
} sp_gl_part;

/* Blended batches that follow each other both in a part and in the world's order. */
typedef struct sp_gl_run {
    uint32_t part;
    uint32_t first, end; /* counted from the part's first blended batch */
} sp_gl_run;

/* Where one of the world's drawn instances has gone. */
typedef struct sp_gl_share {
    uint32_t part, index;
} sp_gl_share;

struct sp_gl_world {
    sp_gl_renderer *renderer;
    const sp_world *world;

    sp_gl_placed *placed; /* by index */
    uint32_t placed_count, placed_capacity;
    uint32_t level_count;
    uint32_t sky;           /* the level that gives it, or SP_NONE if there is no level */
    uint64_t scene_changes; /* the renderer's, when the placements' scenes were looked up */
    uint64_t levels_hash;   /* when the props' hosts were */

    uint32_t *neighbours; /* their indices */
    uint32_t neighbour_count, neighbour_capacity;
    uint64_t neighbours_hash;

    sp_view view; /* as prepared, and the options too */
    sp_cull_options options;
    sp_lod_view lod;
    char *scratch;
    uint32_t scratch_capacity;
    sp_draw_list list;
    sp_gl_share *shares;
    sp_gl_part *parts;
    sp_gl_run *runs;
    uint32_t share_capacity;
    uint32_t part_count, made_part_count, part_capacity;
    uint32_t run_count, run_capacity;

    /* What the props bring to the host that was last got ready. */
    sp_light *lamps;
    sp_gl_mover *movers;
    uint32_t lamp_capacity, mover_capacity;
};

/* Brings `placed` up to date with the world. */
sp_status sp_gl_world_take_stock(sp_gl_world *world);

/* As sp_gl_cull. */
sp_status sp_gl_world_cull(sp_gl_world *world, const sp_view *view, const sp_cull_options *options,
                           sp_draw_list *list);

/* A view in another space. It is exact unless `transform` stretches or shears. */
sp_view sp_gl_transform_view(const sp_transform *transform, sp_view view);

/* Lends a part's prepared to its scene, and with a second call takes it back. */
static inline void sp_gl_swap_part(sp_gl_part *part)
{
    sp_gl_prepared own = part->scene->prepared;
    part->scene->prepared = part->prepared;
    part->prepared = own;
}

/* ---- Neighbours: the levels of a tiled world ---- */

sp_status sp_gl_list_neighbours(sp_gl_world *world);

/* The next neighbour of the guests' host that may cast a shadow into a tile of its map, or NULL.
 * `*cursor` starts at 0. */
const sp_gl_placed *sp_gl_next_neighbour(const sp_gl_guests *guests, const sp_gl_shadow_map *map,
                                         const sp_gl_tile *tile, uint32_t *cursor);

/* Marks the tile as out of date if one of those has come or gone. */
void sp_gl_follow_neighbours(const sp_gl_guests *guests, const sp_gl_shadow_map *map,
                             sp_gl_tile *tile);

/* Whether something that moves, with these bounds in the world, may cast a shadow on a level. */
bool sp_gl_shadow_reaches(sp_box mover, const sp_gl_placed *host);

/* ---- Props ---- */

/* Gets a level's scene ready to light that level and its props. Its part must be lent to it. */
sp_status sp_gl_ready_host(sp_gl_world *world, uint32_t index);

/* Whether a node, which may be SP_NONE, is part of a placement. */
bool sp_gl_placed_has_node(const sp_gl_placed *placed, uint32_t node);

/* Whether a placement is a prop that casts shadows on a level. */
bool sp_gl_casts_on(const sp_gl_world *world, uint32_t index, uint32_t host);

/* Whether a prop shows its own pack's lightmap. */
bool sp_gl_prop_keeps_lightmap(const sp_gl_world *world, sp_placement_id id);

/* NULL if memory runs out. */
sp_gl_prop_instance *sp_gl_prop_instance_of(sp_gl_world *world, const sp_draw_instance *drawn);

/* As sp_gl_probe_light_of, from the host's probes. */
const sp_gl_probe_light *sp_gl_prop_light(sp_gl_world *world, const sp_draw_instance *drawn,
                                          const sp_light_region *region, sp_gl_features *features);

void sp_gl_forget_prop_light(sp_gl_placed *placed);

/* The options with which to select each terrain's patches, so that together they keep to the
 * world's budget. They may point to `lod`. */
sp_cull_options sp_gl_world_share_budget(const sp_gl_world *world, sp_lod_view *lod);

#endif
