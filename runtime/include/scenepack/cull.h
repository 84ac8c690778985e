/* Views and draw lists.
 *
 * sp_cull turns a view into a draw list that any renderer can consume. Views share nothing but the
 * pack and the state, so each may be culled on a thread of its own. */
#ifndef SCENEPACK_CULL_H
#define SCENEPACK_CULL_H

#include "scenepack/lod.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A camera. Fill it in, or start from sp_view_perspective or sp_view_orthographic. */
typedef struct sp_view {
    sp_vec3 eye;
    sp_vec3 forward; /* a unit vector */
    sp_vec3 up;      /* a unit vector at right angles to it; right is forward x up */
    /* The picture's edges along right and up: at a distance of 1 from the eye, or in metres if the
     * view is orthographic. They need not be symmetric. */
    float left, right, bottom, top;
    float near_distance;
    float far_distance; /* 0 for no limit */
    float pixel_height; /* of the picture, which level of detail needs */
    uint32_t orthographic;
    uint32_t reserved[7];
} sp_view;

/* A picture of `width` by `height` pixels. `fov` is vertical; `up` need only be roughly up. The
 * near distance is 5 cm, and there is no far limit. */
SP_API sp_view sp_view_perspective(sp_vec3 eye, sp_vec3 target, sp_vec3 up, float fov, float width,
                                   float height);

/* The same for a parallel view that is `metres` high. It starts at the eye. */
SP_API sp_view sp_view_orthographic(sp_vec3 eye, sp_vec3 target, sp_vec3 up, float metres,
                                    float width, float height);

/* The default level of detail, for this view's eye and pixels. */
SP_API sp_lod_view sp_view_lod(const sp_view *view);

/* Keeps the points where dot(normal, point) + offset is 0 or more. */
typedef struct sp_plane {
    sp_vec3 normal;
    float offset;
} sp_plane;

/* A method that the pack has no data for removes nothing. A shadow view wants only the frustum; a
 * mirror's view, whose eye is behind the wall, wants the frustum, cones and a clip plane. */
#define SP_CULL_FRUSTUM 1u
#define SP_CULL_PVS 2u
#define SP_CULL_PORTALS 4u
#define SP_CULL_OCCLUSION 8u
#define SP_CULL_CONES 16u /* clusters of one-sided triangles that all face away */
#define SP_CULL_ALL 31u

#define SP_MAX_CLIP_PLANES 8

typedef struct sp_cull_options {
    uint32_t size;
    uint32_t methods;          /* SP_CULL_*; by default all */
    uint32_t traits;           /* SP_TRAIT_* that a triangle must all have; SP_TRAIT_DRAW */
    uint32_t clip_plane_count; /* with any, the PVS, portals and occlusion are not used */
    sp_plane clip_planes[SP_MAX_CLIP_PLANES];
    const sp_lod_view *lod; /* see sp_view_lod; NULL, the default, is full detail */
    /* A budget for the terrain's triangles, in place of the error and the level in `lod`; see
     * sp_terrain_select. 0, the default, is none. */
    uint32_t terrain_triangles;
    uint32_t reserved[7];
} sp_cull_options;

SP_API sp_cull_options sp_cull_defaults(void);

/* Consecutive triangles of a geometry set: indices from 3 * first_triangle on. */
typedef struct sp_draw_range {
    uint32_t first_triangle, triangle_count;
} sp_draw_range;

/* Sixty-four bytes that can go into a vertex buffer as they are. */
typedef struct sp_draw_instance {
    sp_transform transform; /* to world space, as the state has it; a billboard is turned */
    uint32_t instance;
    /* 1 draws it whole. Given a dither value d in [0, 1) for each pixel, keep the pixel if d < fade
     * when fade is positive, and if d >= -fade when it is negative: two levels that are crossing
     * get f and -f, and so share the pixels. */
    float fade;
    sp_placement_id placement; /* in a world */
} sp_draw_instance;

/* One render state. Draw each of its ranges for each of its instances. */
typedef struct sp_batch {
    uint32_t geometry; /* an sp_geometry_set */
    uint32_t material;
    uint32_t traits;   /* SP_TRAIT_* */
    uint32_t mirrored; /* 1 if the instances turn the winding round */
    uint32_t level;    /* of detail; 0 is the finest */
    uint32_t first_range, range_count;
    uint32_t first_instance, instance_count; /* batches may share instances */
    uint32_t reserved[3];
} sp_batch;

/* In triangles, with instances expanded. All but `drawn` are at level 0 and whatever their traits.
 * A branch of the octree that is removed whole is counted as it was compiled. */
typedef struct sp_cull_counts {
    uint64_t frustum; /* clip planes included */
    uint64_t pvs;
    uint64_t portals;
    uint64_t occlusion;
    uint64_t cones;
    uint64_t tiny; /* too small on screen */
    uint64_t kept;
    uint64_t drawn; /* what the batches hold, at their levels */
    uint64_t reserved[4];
} sp_cull_counts;

/* Start from zero, and set the three arrays and their capacities. sp_cull sets the rest. */
typedef struct sp_draw_list {
    sp_batch *batches;
    sp_draw_range *ranges;
    sp_draw_instance *instances;
    uint32_t batch_capacity, range_capacity, instance_capacity;
    uint32_t batch_count, range_count, instance_count;
    /* Batches before this one are sorted by render state: cut-outs last, then by material, traits,
     * geometry set and mirroring. From it on they are blended, and in back-to-front order. */
    uint32_t first_blended;
    uint32_t reserved[5];
    sp_cull_counts counts;
} sp_draw_list;

/* The scratch memory that one sp_cull at a time needs. It keeps nothing between calls. */
SP_API size_t sp_cull_scratch_size(const sp_pack *pack);

/* Finds what `view` sees, terrain aside. `state` and `options` may be NULL. After SP_ERR_FULL the
 * three counts are capacities that will do, and the arrays are not fit to draw: grow them and call
 * again. Capacities of 0 just ask. */
SP_API sp_status sp_cull(const sp_pack *pack, const sp_state *state, const sp_view *view,
                         const sp_cull_options *options, void *scratch, size_t scratch_size,
                         sp_draw_list *list);

#ifdef __cplusplus
}
#endif

#endif
