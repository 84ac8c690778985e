/* Drawings of what is otherwise invisible: cells, trees, probes, and markers. */
#ifndef SP_SCENEVIEW_OVERLAY_H
#define SP_SCENEVIEW_OVERLAY_H

#include "tools/sceneview/device.h"

/* Draws the overlay that a painting's look asks for, over that painting. */
void sp_overlay_draw(sp_painter *painter, const sp_world *world, const sp_painting *painting);

/* These add lines to a sketch. */
void sp_overlay_walker(sp_sketch *lines, sp_vec3 feet);
void sp_overlay_frustum(sp_sketch *lines, const sp_world *world, const sp_view *view);
void sp_overlay_pick(sp_sketch *lines, const sp_world_hit *picked, const sp_view *view);

/* Draws lines into the scene, faintly where they are hidden. It uses up the sketch. */
void sp_overlay_draw_lines(sp_painter *painter, sp_sketch *lines, const sp_view *view);

#endif
