/* The world that is being looked at: packs side by side as their origins place them, and whatever
 * has been spawned among them. Its origin starts at the first pack's. */
#ifndef SP_SCENEVIEW_PACK_SET_H
#define SP_SCENEVIEW_PACK_SET_H

#include "scenepack_gl.h"
#include "tools/common/base/os.h"
#include "tools/common/cli/spawn.h"
#include "tools/common/model/light_choice.h"
#include "tools/common/model/tile_set.h"

enum { SP_MAX_PANES = 4 };

typedef struct sp_loaded_pack {
    const char *path;
    sp_file_facts file;      /* as it was when it was last read */
    sp_file_facts last_seen; /* and when it was last polled */
    sp_arena arena;          /* whatever is sized by the pack */
    sp_pack *pack;
    sp_pack_info info;
    sp_state *state;
    sp_gl_scene *scene;
    sp_placement_id placement; /* whose user data is this; zero for a pack that is spawned */
    sp_vec3 offset;            /* from its positions to the viewer's */
    SP_LIST(uint32_t) doors;
    sp_progressive **progressive;            /* for each chunk; NULL until they are first wanted */
    sp_lod_history *histories[SP_MAX_PANES]; /* likewise */
    sp_tile_set tiles;                       /* zero unless it is an index */
    struct sp_tile_reads *reads;             /* likewise */
} sp_loaded_pack;

/* A door of a tile that is not loaded. Names and origins hold when the world is compiled again. */
typedef struct sp_kept_door {
    double tile_origin[3];
    const char *name;
    uint32_t namesakes; /* among the doors before it */
} sp_kept_door;

typedef struct sp_pack_set {
    sp_build *build;
    sp_gl_renderer *renderer; /* NULL if nothing is to be drawn */
    sp_loaded_pack *packs;    /* those that were named, and then the tiles that are loaded */
    size_t named_count, pack_count, pack_capacity;
    uint64_t tile_budget;              /* bytes, for each index */
    bool tiles_are_open;               /* how the doors of a tile are when it is loaded */
    SP_LIST(sp_kept_door) other_doors; /* those that were left the other way */
    sp_world *world;
    sp_gl_world *gl_world;
    SP_LIST(sp_loaded_pack *) spawned_packs; /* each is read once */
    SP_LIST(sp_placement_id) spawned;
    double origin[3];
    sp_box bounds;         /* never empty */
    sp_light_choice light; /* every frame gives it to every pack */
} sp_pack_set;

/* Reads the packs, with their doors closed. Close the set even after a failure. */
sp_result sp_pack_set_open(sp_build *build, sp_names paths, sp_pack_set *set);

/* Puts them on the GPU. */
sp_result sp_pack_set_upload(sp_pack_set *set, sp_gl_renderer *renderer);

/* Places these instead of what was spawned before. The set must be on the GPU. */
sp_result sp_pack_set_spawn(sp_pack_set *set, sp_spawn_list spawns);

void sp_pack_set_close(sp_pack_set *set);

/* Makes `origin` the viewer's. Subtract the change from the positions that you hold. */
void sp_pack_set_move_origin(sp_pack_set *set, const double origin[3]);

/* Fills in what follows from `pack->pack`, but for its scene, placement and offset. */
sp_status sp_loaded_pack_prepare(sp_loaded_pack *pack);
void sp_loaded_pack_set_offset(sp_loaded_pack *pack, const double origin[3]);
void sp_loaded_pack_unload(sp_loaded_pack *pack);

/* Whether the pack's file has changed since it was read, but not since the last poll. */
bool sp_loaded_pack_poll(sp_loaded_pack *pack);

/* Reads a pack again, and opens the doors that were open. If the new file cannot be used, this
 * reports why and keeps the old one. */
sp_result sp_pack_set_reload(sp_pack_set *set, sp_loaded_pack *pack);

/* Reports a failure of the runtime or the renderer as an error about that pack. */
sp_result sp_pack_set_fail(const sp_pack_set *set, const sp_loaded_pack *pack, sp_status status);

/* An open door is taken away: it is neither drawn nor solid. */
void sp_loaded_pack_set_door(sp_loaded_pack *pack, uint32_t node, bool open);
bool sp_loaded_pack_door_is_open(const sp_loaded_pack *pack, uint32_t node);

/* The light groups of all the packs, in scratch memory. */
sp_light_names sp_pack_set_light_names(const sp_pack_set *set);

/* Gives set->light to every pack's scene, for its next frame. */
void sp_pack_set_apply_light(const sp_pack_set *set);

/* "" for a node that is not there. */
const char *sp_loaded_pack_node_name(const sp_loaded_pack *pack, uint32_t node);

/* Whether it changes with time, through particles or a turning sky. */
bool sp_pack_set_is_animated(const sp_pack_set *set);

bool sp_pack_set_has_progressive(const sp_pack_set *set);

/* Brings each of the pack's progressive meshes to that share of its triangles. */
void sp_loaded_pack_set_progressive(sp_loaded_pack *pack, double share);

typedef struct sp_pack_set_hit {
    sp_loaded_pack *pack; /* NULL for a miss */
    sp_hit hit;
    sp_box bounds; /* of the node that was hit; empty for a miss */
} sp_pack_set_hit;

/* The nearest triangle in any pack that has these SP_TRAIT_*. `flags` are SP_QUERY_*. */
sp_pack_set_hit sp_pack_set_raycast(const sp_pack_set *set, sp_ray ray, uint32_t traits,
                                    uint32_t flags);

/* The distance to the nearest drawn triangle, or `limit` if that is less. */
float sp_pack_set_clearance(const sp_pack_set *set, sp_vec3 point, float limit);

#endif
