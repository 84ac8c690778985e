/* The packs that are being looked at, side by side as their origins place them.
 *
 * The viewer's own positions are relative to the first pack's origin. */
#ifndef SP_SCENEVIEW_PACK_SET_H
#define SP_SCENEVIEW_PACK_SET_H

#include "scenepack_gl.h"
#include "tools/common/base/os.h"

typedef struct sp_world_pack {
    const char *path;
    sp_file_facts file; /* as it was when it was last read */
    sp_arena arena;     /* whatever is sized by the pack */
    sp_pack *pack;
    sp_pack_info info;
    sp_state *state;
    sp_gl_scene *scene;
    sp_vec3 offset; /* from its positions to the viewer's */
    SP_LIST(uint32_t) doors;
    sp_progressive **progressive; /* for each chunk; NULL until they are first wanted */
} sp_world_pack;

typedef struct sp_world {
    sp_build *build;
    sp_gl_renderer *renderer; /* NULL if nothing is to be drawn */
    sp_world_pack *packs;
    size_t pack_count;
    double origin[3];
    sp_box bounds; /* never empty */
} sp_world;

/* Opens the packs, with their doors closed. If they are `watched` they are read into memory rather
 * than mapped, since someone may copy over the files. Close the world even after a failure. */
sp_result sp_world_open(sp_build *build, sp_names paths, bool watched, sp_world *world);

/* Puts them on the GPU. */
sp_result sp_world_upload(sp_world *world, sp_gl_renderer *renderer);

void sp_world_close(sp_world *world);

/* Whether the pack's file is not the one that was last read. */
bool sp_world_pack_changed(const sp_world_pack *pack);

/* Reads a pack again, with its doors closed. If the new file cannot be used, this
 * reports why and keeps the old one. */
sp_result sp_world_reload(sp_world *world, sp_world_pack *pack);

/* Reports a failure of the runtime or the renderer as an error about that pack. */
sp_result sp_world_fail(const sp_world *world, const sp_world_pack *pack, sp_status status);

/* An open door is taken away: it is neither drawn nor solid. */
void sp_world_set_door(sp_world_pack *pack, uint32_t node, bool open);
bool sp_world_door_is_open(const sp_world_pack *pack, uint32_t node);

/* "" for a node that is not there. */
const char *sp_world_node_name(const sp_world_pack *pack, uint32_t node);

/* Whether it changes with time, through particles or a turning sky. */
bool sp_world_is_animated(const sp_world *world);

bool sp_world_has_progressive(const sp_world *world);

/* Brings each of the pack's progressive meshes to that share of its triangles. */
void sp_world_scrub(sp_world_pack *pack, double share);

typedef struct sp_world_hit {
    sp_world_pack *pack; /* NULL for a miss */
    sp_hit hit;          /* its position is the viewer's */
} sp_world_hit;

/* The nearest triangle in any pack that has these SP_TRAIT_*. `flags` are SP_QUERY_*. */
sp_world_hit sp_world_cast(const sp_world *world, sp_ray ray, uint32_t traits, uint32_t flags);

/* Of the node that was hit; empty for a miss. */
sp_box sp_world_hit_bounds(const sp_world_hit *hit);

/* The distance to the nearest drawn triangle, or `limit` if that is less. */
float sp_world_clearance(const sp_world *world, sp_vec3 point, float limit);

#endif
