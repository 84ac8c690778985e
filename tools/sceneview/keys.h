/* What the keys do. The table that acts on them also gives the help. */
#ifndef SP_SCENEVIEW_KEYS_H
#define SP_SCENEVIEW_KEYS_H

#include "tools/common/base/text.h"
#include "tools/sceneview/viewer.h"

/* `key` is one of GLFW's. With Shift held, a key that steps through a list steps back. */
void sp_keys_press(sp_viewer *viewer, int key, bool shift, bool repeat);

/* `held` has an entry for each of GLFW's keys. */
sp_move_input sp_keys_move_input(const bool *held);

/* A line for each key: its name, a tab, and what it does. */
void sp_keys_help(sp_arena *arena, sp_text *text);

#endif
