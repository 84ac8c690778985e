/* The lines of JSON that the viewer prints on standard output, for scripts to read. */
#ifndef SP_SCENEVIEW_REPORT_H
#define SP_SCENEVIEW_REPORT_H

#include "tools/sceneview/device.h"
#include "tools/sceneview/viewpoint.h"

/* What a picture took to draw. */
void sp_report_picture(const sp_pack_set *set, const sp_frame *frame);

/* The node, material, point and properties of what was picked; the node is null for a miss. */
void sp_report_pick(const sp_pack_set *set, const sp_pack_set_hit *picked);

/* A line that --views takes. */
void sp_report_view(const sp_pack_set *set, const sp_viewpoint *viewpoint, sp_area area,
                    const sp_render_settings *settings);

#endif
