/* Pictures in files. */
#ifndef SP_SCENEVIEW_PICTURE_H
#define SP_SCENEVIEW_PICTURE_H

#include "tools/sceneview/device.h"
#include "tools/sceneview/shot.h"

/* NULL if a picture of that name can be made, and otherwise why not. `path` may be NULL. */
const char *sp_picture_name_problem(const char *path);

/* Draws the shot, writes its file, and prints a line of JSON about it. */
sp_result sp_picture_take(sp_device *device, sp_pack_set *set, const sp_shot *shot);

/* Writes what the device's render target holds: a PFM if it is linear, and otherwise a PNG. */
sp_result sp_picture_save(sp_build *build, const sp_device *device, const char *path);

#endif
