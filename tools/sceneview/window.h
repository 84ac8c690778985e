/* The window. */
#ifndef SP_SCENEVIEW_WINDOW_H
#define SP_SCENEVIEW_WINDOW_H

#include "tools/sceneview/shot.h"

/* Shows the world, starting from `shot`, until the user has had enough. Closes the set, which
 * must go before the window's context does. */
sp_result sp_window_run(sp_command *command, sp_pack_set *set, const sp_shot *shot);

#endif
