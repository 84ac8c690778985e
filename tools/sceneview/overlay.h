/* Drawings of what is otherwise invisible: cells, trees, probes, and markers. */
#ifndef SP_SCENEVIEW_OVERLAY_H
#define SP_SCENEVIEW_OVERLAY_H

#include "tools/sceneview/device.h"

/* Draws the overlay that a frame's settings ask for, over that frame. */
void sp_overlay_draw(sp_device *device, const sp_pack_set *set, const sp_frame *frame);

/* These add lines to a list. */
void sp_overlay_walker(sp_debug_list *lines, sp_vec3 feet);
void sp_overlay_frustum(sp_debug_list *lines, const sp_pack_set *set, const sp_view *view);
void sp_overlay_pick(sp_debug_list *lines, const sp_pack_set_hit *picked, const sp_view *view);

/* Draws lines into the scene, faintly where they are hidden. It uses up the list. */
void sp_overlay_draw_lines(sp_device *device, sp_debug_list *lines, const sp_view *view);

void sp_overlay_reflection_probe(sp_debug_list *lines, const sp_reflection_probe *probe,
                                 sp_color color);

#endif
