/* Switching lamps and doors in the window: by a click, or from a list of the light groups. */
#ifndef SP_SCENEVIEW_SWITCHES_H
#define SP_SCENEVIEW_SWITCHES_H

#include "tools/common/base/text.h"
#include "tools/sceneview/viewer.h"

/* Switches the lamp or the door that a click has met, and says whether there was one.
 * viewer->picked is what `ray` hit. */
bool sp_switches_click(sp_viewer *viewer, sp_ray ray);

/* The commands of the keys. All but the last act on the list's chosen group. */
void sp_switches_choose(sp_viewer *viewer, int next);
void sp_switches_toggle(sp_viewer *viewer, int step);
void sp_switches_dim(sp_viewer *viewer, int brighter);
void sp_switches_change_hour(sp_viewer *viewer, int later);

/* Adds the list's lines, each a label, a tab and a value. */
void sp_switches_describe(sp_arena *arena, sp_text *text, const sp_viewer *viewer);

/* Adds a mark at each lamp that a click can switch, since a lamp need not have a shape. */
void sp_switches_mark_lamps(sp_debug_list *lines, const sp_pack_set *set, const sp_view *view);

#endif
