/* Automatic exposure. */
#ifndef SP_SCENEVIEW_EXPOSURE_H
#define SP_SCENEVIEW_EXPOSURE_H

#include "tools/sceneview/device.h"

/* The exposure that suits a frame, found by drawing it very small. It leaves the meter's render
 * target bound. For SP_GL_DEPTH it is what brings the typical distance to mid-grey. */
sp_result sp_meter_exposure(sp_device *device, const sp_pack_set *set, const sp_frame *frame,
                            double *exposure);

#endif
