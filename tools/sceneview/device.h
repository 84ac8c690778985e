/* Draws the world for one view, for the window and for pictures alike. */
#ifndef SP_SCENEVIEW_DEVICE_H
#define SP_SCENEVIEW_DEVICE_H

#include "tools/sceneview/debug_draw.h"
#include "tools/sceneview/pack_set.h"
#include "tools/sceneview/render_settings.h"
#include "tools/sceneview/render_target.h"

typedef struct sp_painter {
    GladGLContext gl;
    sp_gl_renderer *renderer;
    sp_pen pen;
    sp_canvas canvas;
    sp_canvas meter; /* a tiny one, for measuring light */
    bool software;   /* the driver draws on the CPU, so costly niceties are off by default */
} sp_painter;

/* Reports that OpenGL 3.3 is not to be had, and what to do about it. */
sp_result sp_painter_fail(sp_build *build, const char *reason);

/* Sets up for the current context. Close the painter even after a failure. */
sp_result sp_painter_open(sp_build *build, sp_gl_loader *loader, sp_painter *painter);
void sp_painter_close(sp_painter *painter);

/* Binds one of the painter's canvases. */
sp_result sp_painter_begin(sp_build *build, sp_painter *painter, sp_canvas *canvas,
                           sp_canvas_shape shape);

/* Sets a view's near and far distances to what the depth buffer can resolve. */
void sp_painter_fit_depth(const sp_painter *painter, const sp_world *world, sp_view *view);

/* Pixels, from the bottom left corner. */
typedef struct sp_area {
    int x, y, width, height;
} sp_area;

typedef struct sp_painting {
    sp_area area;
    sp_view view;
    sp_view culling_view; /* the same, unless culling is frozen */
    sp_look look;
    bool linear;                /* neither expose nor tone-map */
    sp_lod_history **histories; /* for each pack, to fade levels and small things; or NULL */
    sp_gl_stats stats;          /* set by sp_paint, for all the packs together */
    double cull_seconds;        /* likewise */
} sp_painting;

/* Clears the area of the bound canvas, and draws the world in it. */
sp_result sp_paint(sp_painter *painter, const sp_world *world, sp_painting *painting);

/* The SP_CULL_* that an sp_culling stands for. */
uint32_t sp_culling_methods(uint32_t culling);

/* The same view in a pack's own space. */
sp_view sp_view_in_pack(sp_view view, const sp_world_pack *pack);

#endif
