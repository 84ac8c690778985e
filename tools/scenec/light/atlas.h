/* Maps a point of a model to its texels and their samples. */
#ifndef SP_LIGHT_ATLAS_H
#define SP_LIGHT_ATLAS_H

#include "tools/scenec/light/texel_samples.h"

/* One side of a placed triangle. */
typedef struct sp_atlas_face {
    uint32_t instance;
    uint32_t triangle;
    bool back;
} sp_atlas_face;

/* A point of one, by the weights of its corners. */
typedef struct sp_face_point {
    sp_atlas_face face;
    float weights[3];
} sp_face_point;

static inline sp_face_point sp_face_point_of(const sp_hit *hit)
{
    return (sp_face_point){{hit->instance, hit->triangle, hit->back},
                           {1 - hit->u - hit->v, hit->u, hit->v}};
}

/* SP_DISK_LIT_BY_*; the back of a one-sided triangle counts as lit by probes. */
uint32_t sp_atlas_mode(const sp_pack *pack, sp_atlas_face face);

sp_atlas_point sp_atlas_corner(const sp_pack *pack, sp_atlas_face face, int corner);

/* Where the corners lie in the atlas. Returns the first one's page. */
uint32_t sp_atlas_corners(const sp_pack *pack, sp_atlas_face face, sp_vec2 corners[3]);

/* Where a point's light lies; if it is lit by vertex, that of the nearest corner. */
sp_atlas_point sp_atlas_place(const sp_pack *pack, const sp_face_point *on_face);

/* The unit shading normals at the corners. */
void sp_atlas_corner_normals(const sp_pack *pack, sp_atlas_face face, sp_vec3 normals[3]);

/* The unit shading normal. */
sp_vec3 sp_atlas_normal(const sp_pack *pack, const sp_face_point *on_face);

/* The sample of the texel that holds `point`, or SP_NONE. */
uint32_t sp_atlas_sample(const sp_texel_samples *samples, sp_atlas_point point);

/* For each hit, the sample nearest to it, on a model or on the terrain; or SP_NONE. */
void sp_atlas_samples_of_hits(const sp_texel_samples *samples, const sp_hit *hits, uint32_t count,
                              uint32_t *found);

/* Finds the first drawn surface from `height` above `point` to as far below it. False if there is
 * none, or it has no texels. */
bool sp_atlas_project(const sp_tracer *tracer, sp_vec3 point, sp_vec3 up, float height,
                      sp_face_point *on_face);

#endif
