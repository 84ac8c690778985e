/* Baked light that changes: light groups, doors, and lamps that leave their places.
 *
 * A pack holds its light as compiled, with every door open, and beside that the *layers* that it is
 * the sum of. A *lighting* sums them again in your memory, and presents the result as another pack:
 *
 *     sp_lighting_set_group(lighting, kitchen, (float[]){0, 0, 0});
 *     sp_lighting_update(lighting, state);
 *     sp_light_at_point(sp_lighting_pack(lighting), point, SP_NONE, &light);
 *
 * So every call that reads light follows, and no shader changes. The result depends only on the
 * present factors and state, never on earlier ones. */
#ifndef SCENEPACK_LIGHTING_H
#define SCENEPACK_LIGHTING_H

#include "scenepack/light.h"
#include "scenepack/state.h"

#ifdef __cplusplus
extern "C" {
#endif

#define SP_MAX_LIGHT_GROUPS 256u

/* Lamps, emissive materials and skies whose light is switched together. */
typedef struct sp_light_group {
    const char *name;
    uint64_t size;   /* bytes of the pack that its layers take */
    float factor[3]; /* on its red, green and blue: as compiled, or as a lighting's pack has it */
    uint32_t light_count, material_count, sky_count;
    uint32_t layer_count;
    uint32_t texel_count, probe_count; /* in those layers */
    uint32_t reserved[7];
} sp_light_group;

SP_API uint32_t sp_light_group_count(const sp_pack *pack);

/* Groups are in order of name. Takes time in proportion to the size of all groups' tables. */
SP_API sp_status sp_light_group_get(const sp_pack *pack, uint32_t index, sp_light_group *group);

/* Each gives a group's index, or SP_NONE. */
SP_API uint32_t sp_light_group_find(const sp_pack *pack, const char *name);
SP_API uint32_t sp_light_group_of_light(const sp_pack *pack, uint32_t light);
SP_API uint32_t sp_light_group_of_material(const sp_pack *pack, uint32_t material);

/* Any number of threads may read a lighting and its pack while none is changing it. */
typedef struct sp_lighting sp_lighting;

/* About the size of what can change: the lightmap, the probes and the sky. A few kilobytes for a
 * pack with no groups and no doors. */
SP_API size_t sp_lighting_size(const sp_pack *pack);

/* Makes a lighting in `memory` that matches the pack as compiled. It points into itself and into
 * the pack's bytes, so it cannot be moved or copied. `*lighting` is NULL after a failure. */
SP_API sp_status sp_lighting_init(const sp_pack *pack, void *memory, size_t size,
                                  sp_lighting **lighting);

/* The pack as of the last update, for any call that takes a pack, and with the same states. Its
 * lightmap, probes, sky, lights and materials lie in the lighting's memory. Neither the pointer nor
 * theirs ever change. */
SP_API const sp_pack *sp_lighting_pack(const sp_lighting *lighting);

/* Sets the factors on a group's red, green and blue, in place of those that it was compiled with.
 * SP_ERR_ARGUMENT for an unknown group, or a factor that is negative or not finite. */
SP_API sp_status sp_lighting_set_group(sp_lighting *lighting, uint32_t group,
                                       const float factor[3]);

/* Time of day. The scene file's light.hours gives some groups the hours at which they are fully on.
 * At each of those hours the other groups that have hours are off, and from one such hour to the
 * next the factors fade linearly.
 *
 * This sets the factor of every group that has hours. `hour` wraps round at 24. SP_ERR_ARGUMENT if
 * it is not finite, and SP_ERR_MISSING if no group has hours. */
SP_API sp_status sp_lighting_set_hour(sp_lighting *lighting, float hour);

/* The factor from 0 to 1 that this gives one group. SP_ERR_MISSING for a group without hours. */
SP_API sp_status sp_light_group_at_hour(const sp_pack *pack, uint32_t group, float hour,
                                        float *factor);

/* Sets the share of the light, from 0 to 1, that an SP_NODE_DOOR passes while the state has it
 * open. It starts at 1. SP_ERR_ARGUMENT for any other node or share. */
SP_API sp_status sp_lighting_set_door(sp_lighting *lighting, uint32_t node, float openness);

/* Sums again whatever has changed since the last update. If nothing has, it takes time only in
 * proportion to the number of layers, doors and groups' members.
 *
 * A door stops light unless `state` has it open or off. NULL has every door open, whereas a new
 * state has them closed. A baked lamp whose node is off or has moved loses its baked light, and its
 * `bake` becomes SP_BAKE_NONE, until it is back. */
SP_API sp_status sp_lighting_update(sp_lighting *lighting, const sp_state *state);

/* Updates that change something are numbered from 1. These are the last to change each part, or 0.
 * Keep `latest` when you upload, and next time upload the parts whose numbers are above it. */
typedef struct sp_lighting_revisions {
    uint64_t latest;
    uint64_t lightmap; /* texels and directions; see sp_lighting_changed_rectangles */
    uint64_t scales;   /* sp_lightmap_scale, which grows when a factor passes 8 */
    uint64_t probes;   /* what sp_light_at_point gives */
    uint64_t sky;
    uint64_t lights;
    uint64_t materials; /* their emission */
    uint64_t reserved[5];
} sp_lighting_revisions;

SP_API sp_lighting_revisions sp_lighting_get_revisions(const sp_lighting *lighting);

/* In texels, within one page of the lightmap. */
typedef struct sp_light_rectangle {
    uint32_t page;
    uint32_t x, y, width, height;
    uint32_t reserved[3];
} sp_light_rectangle;

/* Lists rectangles that do not overlap, and hold every texel that has changed after the revision
 * `since`. With SP_ERR_FULL, `count` is the number needed; uploading whole pages will do too. */
SP_API sp_status sp_lighting_changed_rectangles(const sp_lighting *lighting, uint64_t since,
                                                sp_light_rectangle *rectangles, uint32_t capacity,
                                                uint32_t *count);

/* The share of the light that a door passes: in a lighting's pack as of the last update, and
 * otherwise 1, as it is for any other node. */
SP_API float sp_door_openness(const sp_pack *pack, uint32_t node);

/* The light for an instance that is part of a door, as it now hangs: each face of the leaf takes
 * that of the room on its own side. Given an `eye`, all of a closed door takes the light of the
 * room that it is seen from, so its handles and edges do not glow with the other's. `state` and
 * `eye` may be NULL. SP_ERR_MISSING for any other instance, and for a door that stops no light; use
 * sp_light_at_point for those. */
SP_API sp_status sp_light_on_door(const sp_pack *pack, const sp_state *state, uint32_t instance,
                                  const sp_vec3 *eye, sp_harmonics *light);

#ifdef __cplusplus
}
#endif

#endif
