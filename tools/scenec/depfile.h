/* --depfile: what each pack was made from, for Make, Ninja and CMake. */
#ifndef SP_SCENEC_DEPFILE_H
#define SP_SCENEC_DEPFILE_H

#include "tools/scenec/asset.h"

/* `shared` are the files that every asset depends on, such as response files. */
sp_result sp_depfile_write(sp_build *build, const char *path, const sp_asset *assets, size_t count,
                           const sp_input_files *shared);

#endif
