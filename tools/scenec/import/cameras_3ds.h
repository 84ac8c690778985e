/* The cameras of a 3DS file, which Assimp rolls about the wrong axis. */
#ifndef SP_IMPORT_CAMERAS_3DS_H
#define SP_IMPORT_CAMERAS_3DS_H

#include "tools/scenec/import/importer.h"

/* Gives the scene's cameras the aim and the roll that their own chunks state. One whose node has a
 * parent stays as it is. The scene must still be in the file's axes. */
void sp_aim_3ds_cameras(sp_source *scene, sp_bytes file);

#endif
