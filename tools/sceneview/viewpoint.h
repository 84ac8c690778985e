/* Places to look from: the packs' cameras, and good ones for packs that have none. */
#ifndef SP_SCENEVIEW_VIEWPOINT_H
#define SP_SCENEVIEW_VIEWPOINT_H

#include "tools/sceneview/pack_set.h"

#define SP_DEFAULT_FOV 60.0f
#define SP_SUGGESTION_COUNT 4

typedef struct sp_viewpoint {
    sp_vec3 eye, target, up;
    float fov;        /* vertical */
    float height;     /* of an orthographic view, in metres; 0 for a perspective one */
    const char *name; /* of the camera, or NULL */
} sp_viewpoint;

/* The cameras of all the packs, numbered in order. */
uint32_t sp_viewpoint_camera_count(const sp_pack_set *set);
sp_viewpoint sp_viewpoint_of_camera(const sp_pack_set *set, uint32_t index);

/* One of SP_SUGGESTION_COUNT views that differ, of which 0 is the first view. In order they are:
 * the first camera that shows anything; a view across any terrain, or else views from inside if the
 * scene is an interior; and views from around it. */
sp_viewpoint sp_viewpoint_suggest(const sp_pack_set *set, size_t index, float fov, float aspect);

/* For a picture of so many pixels. */
sp_view sp_viewpoint_view(const sp_viewpoint *viewpoint, int width, int height);

#endif
