/* Views of a scene from around it. */
#ifndef SP_SCENEVIEW_OVERVIEW_H
#define SP_SCENEVIEW_OVERVIEW_H

#include "tools/sceneview/detail.h"
#include "tools/sceneview/viewpoint.h"

/* Looks along the unit vector `forward` from just far enough to see all of `box`. `aspect` is the
 * picture's width over its height. */
sp_viewpoint sp_overview_framing(sp_box box, sp_vec3 forward, float fov, float aspect);

/* One of SP_SUGGESTION_COUNT views of `box`: from the front, from the back, closer from the left,
 * and from above. */
sp_viewpoint sp_overview_of_box(sp_box box, size_t index, float fov, float aspect);

/* The same of the detail's subject, but from another side if that one shows little, as the back of
 * a diorama does. `relief` gets the share of the detail that is in the view, lit and not level. */
sp_viewpoint sp_overview(const sp_pack_set *set, const sp_detail *detail, size_t index, float fov,
                         float aspect, float *relief);

#endif
