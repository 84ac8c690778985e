/* The few instances of each mesh at which its surroundings are probed. */
#ifndef SP_LODGEN_PLACEMENTS_H
#define SP_LODGEN_PLACEMENTS_H

#include "tools/lodgen/ratios.h"

typedef struct sp_placements {
    const sp_pack *scene; /* to query, and that has the instances. Its triangles are the pack's */
    SP_LIST(uint32_t) instances;
} sp_placements;

/* A list for each mesh. */
sp_placements *sp_choose_placements(const sp_pack *pack, const sp_mesh_use *uses, sp_arena *arena);

/* The mesh in its own space, as the only thing in a scene. */
sp_placements sp_place_alone(const sp_pack *pack, uint32_t mesh, const sp_mesh_use *use,
                             sp_arena *arena);

/* One triangle of one instance, in world space. */
typedef struct sp_placed_triangle {
    uint32_t instance, index;
    sp_vec3 corners[3];
} sp_placed_triangle;

sp_placed_triangle sp_place_triangle(const sp_pack *pack, uint32_t instance, uint32_t index);

/* The unit normal of its front, which a mirrored instance has on the other side. */
sp_vec3 sp_placed_normal(const sp_pack *pack, const sp_placed_triangle *triangle);

/* The most that an instance enlarges its mesh. */
float sp_instance_stretch(const sp_pack *pack, uint32_t instance);

/* Whether two instances lie together for good. What can move has no lasting contact with anything
 * else, and terrain has no triangles to hold. */
bool sp_stays_beside(const sp_pack *pack, uint32_t instance, uint32_t other);

/* How near surfaces must be to touch, around a placed chunk; in metres. */
float sp_touch_distance(const sp_pack *pack, uint32_t instance, const sp_disk_chunk *chunk);

#endif
