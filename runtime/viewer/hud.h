/* The text over the picture: help, statistics, the picked object and notices. */
#ifndef SP_VIEWER_HUD_H
#define SP_VIEWER_HUD_H

#include "runtime/viewer/viewer.h"

/* Draws over the whole of the bound canvas. */
void sp_hud_draw(sp_viewer *viewer);

#endif
