/* Places to look from: the packs' cameras, and good ones for packs that have none. */
#ifndef SP_SCENEVIEW_VIEWPOINT_H
#define SP_SCENEVIEW_VIEWPOINT_H

#include "tools/sceneview/pack_set.h"

#define SP_DEFAULT_FOV 60.0f

typedef struct sp_viewpoint {
    sp_vec3 eye, target, up;
    float fov;        /* vertical */
    float height;     /* of an orthographic view, in metres; 0 for a perspective one */
    const char *name; /* of the camera, or NULL */
} sp_viewpoint;

/* The cameras of all the packs, numbered in order. */
uint32_t sp_viewpoint_camera_count(const sp_pack_set *set);
sp_viewpoint sp_viewpoint_of_camera(const sp_pack_set *set, uint32_t index);

/* Looks along the unit vector `forward` from just far enough to see all of `box`. `aspect` is the
 * picture's width over its height. */
sp_viewpoint sp_viewpoint_framing(sp_box box, sp_vec3 forward, float fov, float aspect);

/* The whole world from the front, a little to the right and from above. */
sp_viewpoint sp_viewpoint_overview(const sp_pack_set *set, float fov, float aspect);

/* The first camera; failing that, a view across any terrain, or a standing place with a long view
 * if the world is an interior; and otherwise the overview. */
sp_viewpoint sp_viewpoint_first(const sp_pack_set *set, float fov, float aspect);

/* For a picture of so many pixels. */
sp_view sp_viewpoint_view(const sp_viewpoint *viewpoint, int width, int height);

#endif
