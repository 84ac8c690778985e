/* The text over the picture: help, statistics, the picked object and notices. */
#ifndef SP_SCENEVIEW_HUD_H
#define SP_SCENEVIEW_HUD_H

#include "tools/sceneview/viewer.h"

/* Draws over the whole of the bound render target. */
void sp_hud_draw(sp_viewer *viewer);

#endif
