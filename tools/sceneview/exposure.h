/* Automatic exposure. */
#ifndef SP_SCENEVIEW_EXPOSURE_H
#define SP_SCENEVIEW_EXPOSURE_H

#include "tools/sceneview/device.h"

/* The exposure that suits a painting, found by drawing it very small. It leaves the meter's canvas
 * bound. For SP_GL_DEPTH it is what brings the typical distance to mid-grey. */
sp_result sp_meter(sp_painter *painter, const sp_world *world, const sp_painting *painting,
                   double *exposure);

#endif
