/* The welded geometry that stands still, as the cutting of faces looks at it. */
#ifndef SP_UNWRAP_STATIC_SCENE_H
#define SP_UNWRAP_STATIC_SCENE_H

#include "tools/common/base/build.h"
#include "tools/scenec/unwrap/density.h"
#include "tools/scenec/unwrap/smoothing_groups.h"

typedef struct sp_static_mesh {
    sp_welded_mesh geometry; /* as it was before any cut */
    sp_smoothing_groups groups;
    /* In its own space, weighted by sp_texels_per_area: of the faces, each counted by the squares
     * of its normal's parts. */
    double axis_areas[3];
    float largest_group; /* its diagonal, in the same space */
    uint32_t instance_count;
    uint32_t largest_instance; /* among the static ones; it stands for those that share the mesh */
} sp_static_mesh;

typedef struct sp_static_instance {
    uint32_t index; /* among the welded instances */
    const sp_static_mesh *mesh;
    sp_transform transform, inverse;
    sp_box bounds;
    double area;   /* in texels, at one texel a metre */
    bool cuttable; /* it is its mesh's only instance, or the mesh is cheap to copy */
    bool is_sole;  /* it is the only instance here of a mesh that other tiles have too */
    bool is_door;  /* it stands where it is closed, as a wall with no lightmap */
} sp_static_instance;

typedef struct sp_static_scene {
    const sp_disk_traits *traits;
    sp_static_mesh *meshes; /* for each welded mesh; zero for one with no static instance */
    uint32_t mesh_count;
    SP_LIST(sp_static_instance) instances;
    double area; /* of them all */
} sp_static_scene;

/* The result is in build->scratch. */
sp_static_scene sp_static_scene_make(sp_build *build, const sp_welded *welded);

static inline const sp_disk_traits *sp_static_traits(const sp_static_scene *scene,
                                                     const sp_static_mesh *mesh, uint32_t triangle)
{
    return &scene->traits[mesh->geometry.triangles[triangle].traits];
}

/* A triangle's corners in world space. Returns the normal of its front, as long as twice its area.
 */
sp_vec3 sp_static_corners(const sp_static_instance *instance, uint32_t triangle,
                          sp_vec3 corners[3]);

static inline const sp_smoothing_group *sp_static_group(const sp_static_mesh *mesh,
                                                        uint32_t triangle)
{
    return &mesh->groups.items[mesh->groups.of_triangle[triangle]];
}

#endif
