/* Makes a download (.spkz) of a pack. */
#ifndef SP_SCENEDUMP_DOWNLOAD_ENCODE_H
#define SP_SCENEDUMP_DOWNLOAD_ENCODE_H

#include "tools/common/model/model.h"

/* `pack` was opened from bytes and verified. The file is in build->arena, and is the same at any
 * count of threads. */
sp_result sp_encode_download(sp_build *build, const sp_pack *pack, sp_bytes *file);

#endif
