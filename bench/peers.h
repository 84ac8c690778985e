/* Embree and Bullet behind a few calls. Each runs on
 * the calling thread, and meets both sides of every triangle. */
#ifndef SP_BENCH_PEERS_H
#define SP_BENCH_PEERS_H

#include "scenepack.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct embree_scene embree_scene;

typedef enum embree_build {
    EMBREE_DEFAULT,
    EMBREE_HIGH_QUALITY,
    EMBREE_HIGH_QUALITY_ROBUST
} embree_build;

/* `corners` has three for each triangle. */
embree_scene *embree_from_corners(const sp_vec3 *corners, uint32_t triangle_count,
                                  embree_build build);

typedef struct embree_mesh {
    const sp_vec3 *corners;
    uint32_t triangle_count;
    uint32_t copy_count;
} embree_mesh;

/* An instance for each copy of each mesh, which take `transforms` in turn. */
embree_scene *embree_from_instances(const embree_mesh *meshes, uint32_t mesh_count,
                                    const sp_transform *transforms, embree_build build);

/* Imports a model with Assimp and builds over it. NULL if Assimp cannot read it. `seconds` gets the
 * time of those two steps, without Embree's start-up. */
embree_scene *embree_from_model(const char *path, embree_build build, double *seconds);

void embree_free(embree_scene *scene);

/* The distance to the nearest hit, or INFINITY. */
float embree_raycast(const embree_scene *scene, const sp_ray *ray);
bool embree_raycast_any(const embree_scene *scene, const sp_ray *ray);

typedef struct bullet_scene bullet_scene;

/* A collision world with one static triangle mesh. `corners` must outlive it. */
bullet_scene *bullet_from_corners(const sp_vec3 *corners, uint32_t triangle_count);
void bullet_free(bullet_scene *scene);

/* The fraction of `move` that an upright capsule can go. */
float bullet_sweep(const bullet_scene *scene, const sp_shape *capsule, sp_vec3 move);

#ifdef __cplusplus
}
#endif

#endif
