/* What a probe sees. Looking is kept apart from lighting, so that one look serves any number of
 * light groups. */
#ifndef SP_REFLECTION_VIEW_H
#define SP_REFLECTION_VIEW_H

#include "tools/common/geometry/surfaces.h"
#include "tools/scenec/reflection/reflection.h"

enum { SP_VIEW_LAMPS = 8 };

/* A surface that shows in a texel. */
typedef struct sp_seen_surface {
    sp_hit hit;
    sp_vec3 albedo;
    float share; /* of the texel */
    uint32_t texel;
} sp_seen_surface;

/* Some texels of an octahedral map. */
typedef struct sp_probe_view {
    sp_vec3 eye;
    bool sees_only_sky;                       /* and what casts no shadow, such as a painted one */
    const sp_disk_reflection_probe *outdoors; /* its probe, if most of that one's box is open */
    SP_LIST(sp_seen_surface) surfaces;
    float *sky;                    /* for each texel of the map, the share that shows the sky */
    uint32_t lamps[SP_VIEW_LAMPS]; /* the brightest at the eye of those that are not fully baked */
    uint32_t lamp_count;
} sp_probe_view;

/* An empty view from one of the pack's probes. */
sp_probe_view sp_view_begin(sp_arena *arena, const sp_pack *pack, size_t probe, uint32_t side);

/* Adds what one ray meets, as `share` of a texel. It passes through whatever may move but doors. */
void sp_view_look(sp_arena *arena, const sp_surfaces *surfaces, sp_probe_view *view, uint32_t texel,
                  sp_vec3 direction, float share);

/* Adds to `map` the radiance of the view's surfaces, as diffuse ones, by the light of their pack.
 */
void sp_view_light(const sp_surfaces *surfaces, const sp_probe_view *view, sp_vec3 *map);

/* The pack's sky as an octahedral map, in which each texel is the mean of all that it covers. */
sp_vec3 *sp_sky_map(sp_build *build, sp_arena *arena, const sp_pack *pack, uint32_t side);

static inline void sp_view_add_sky(const sp_probe_view *view, const sp_vec3 *sky, uint32_t side,
                                   sp_vec3 *map)
{
    for (uint32_t i = 0; i < side * side; i++)
        map[i] = sp_v3_add_scaled(map[i], sky[i], view->sky[i]);
}

#endif
