/* The viewer's OpenGL objects, and the drawing of one frame, for the window and for pictures. */
#ifndef SP_SCENEVIEW_DEVICE_H
#define SP_SCENEVIEW_DEVICE_H

#include "tools/sceneview/debug_draw.h"
#include "tools/sceneview/pack_set.h"
#include "tools/sceneview/render_settings.h"
#include "tools/sceneview/render_target.h"

typedef struct sp_device {
    GladGLContext gl;
    sp_gl_renderer *renderer;
    sp_debug_renderer debug;
    sp_render_target target;
    sp_render_target meter; /* a tiny one, for measuring light */
    bool software;          /* the driver draws on the CPU, so costly niceties are off by default */
} sp_device;

/* Reports that OpenGL 3.3 is not to be had, and what to do about it. */
sp_result sp_device_fail(sp_build *build, const char *reason);

/* Sets up for the current context. Close the device even after a failure. */
sp_result sp_device_open(sp_build *build, sp_gl_loader *loader, sp_device *device);
void sp_device_close(sp_device *device);

/* Binds one of the device's render targets. */
sp_result sp_device_begin(sp_build *build, sp_device *device, sp_render_target *target,
                          sp_target_format format);

/* Sets a view's near and far distances to what the depth buffer can resolve. */
void sp_device_fit_depth(const sp_device *device, const sp_pack_set *set, sp_view *view);

/* Pixels, from the bottom left corner. */
typedef struct sp_area {
    int x, y, width, height;
} sp_area;

typedef struct sp_frame {
    sp_area area;
    sp_view view;
    sp_view culling_view; /* the same, unless culling is frozen */
    sp_render_settings settings;
    bool linear;         /* neither expose nor tone-map */
    bool fades;          /* between levels, and small things away, by the packs' histories */
    int pane;            /* whose histories */
    sp_gl_stats stats;   /* set by sp_render_frame, for all the packs together */
    double cull_seconds; /* likewise */
} sp_frame;

/* Clears the area of the bound render target, and draws the packs in it. */
sp_result sp_render_frame(sp_device *device, const sp_pack_set *set, sp_frame *frame);

/* What the frame's levels of detail are chosen by. */
sp_lod_view sp_frame_lod(const sp_frame *frame);

/* The SP_CULL_* that an sp_culling stands for. */
uint32_t sp_culling_methods(uint32_t culling);

/* The same view in a pack's own space. */
sp_view sp_view_in_pack(sp_view view, const sp_loaded_pack *pack);

/* Through a point of the picture, given in shares of it from the bottom left. */
sp_ray sp_view_ray_at(const sp_view *view, float across, float above);

#endif
