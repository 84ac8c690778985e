/* Lets the tools take a download (.spkz) wherever they take a pack. */
#ifndef SP_COMMON_UNPACK_H
#define SP_COMMON_UNPACK_H

#include "runtime/core/pack/pack.h"
#include "tools/common/base/build.h"

/* By its first bytes, whatever its name. */
bool sp_file_is_download(const char *path);

/* sp_pack_open, after unpacking `file` into `arena` if it is a download. With `partial`, one that
 * is cut short gives its latest preview, and SP_ERR_TRUNCATED only if it has none. */
sp_status sp_open_pack_or_download(sp_arena *arena, sp_bytes file, bool partial, sp_pack *pack);

#endif
